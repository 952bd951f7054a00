"""Every kind of table gives the command's answer."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bccd


@pytest.fixture(scope="module")
def awkward(clinic):
    """With nulls in every type of column, and columns that are set aside."""
    table, random = clinic(600), np.random.default_rng(1)
    table = table.assign(visits=random.integers(3, size=600)).astype({"sick": "boolean", "visits": "Int64"})
    table = table.mask(random.random(table.shape) < 0.005)
    days = pd.date_range("2020-01-01", periods=600)
    return table.assign(
        patient_id=range(600), seen=days, site="A", **{"größe (m)": random.normal(size=600).round(3)}
    )


def written(suffix, write):
    def save(table, folder):
        write(table, folder / f"table{suffix}")
        return folder / f"table{suffix}"

    return save


FORMS = {
    "pandas": lambda table, _: table,
    "objects": lambda table, _: table.astype(object),
    "arrow-backed": lambda table, _: table.convert_dtypes(dtype_backend="pyarrow"),
    "float32": lambda table, _: table.astype({"age": "float32", "lab": "float32"}),
    "shuffled": lambda table, _: table.sample(frac=1, random_state=0).iloc[:, ::-1],
    "polars": lambda table, _: pl.from_pandas(table),
    "lazy": lambda table, _: pl.from_pandas(table).lazy(),
    "arrow": lambda table, _: pa.table(table.sample(frac=1, random_state=0)),
    "chunks": lambda table, _: pa.Table.from_batches(pa.table(table).to_batches(77)),
    "dict": lambda table, _: {name: list(cells) for name, cells in table.items()},
    "records": lambda table, _: table.to_records(index=False),
    "csv": written(".csv", lambda table, path: table.to_csv(path, index=False)),
    "parquet": written(".parquet", lambda table, path: table.sample(frac=1, random_state=0).to_parquet(path)),
    "feather": written(".feather", pd.DataFrame.to_feather),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_commands_bytes(form, awkward, command, tmp_path):
    awkward.to_csv(tmp_path / "clean.csv", index=False)
    found = bccd.discover(FORMS[form](awkward, tmp_path), seed=5)
    assert found.to_json() == command("discover", "clean.csv", "--seed", 5, "--format", "json")
    assert list(found.set_aside.name) == ["patient_id", "seen", "site"]


def test_options_mean_what_the_flags_do(beach, datasets, command):
    found = bccd.discover(beach, ignore="litter", refine=False, score="bdeu", threads=1)
    flags = ["--ignore", "litter", "--no-refine", "--score", "bdeu", "--format", "json"]
    assert found.to_json() == command("discover", datasets / "beach.csv", *flags)


def test_arrays_are_named_as_a_file_without_a_header_is(clinic, command, tmp_path):
    cells = clinic(300)[["age", "dose", "lab"]].to_numpy()
    np.savetxt(tmp_path / "bare.csv", cells, delimiter=",", fmt="%.2f")
    expected = command("discover", "bare.csv", "--header", 0, "--format", "json")
    expected = expected.replace('  "reading": {\n    "header": 0\n  },\n', "")
    for form in cells, np.asfortranarray(cells), cells.astype(">f8"), cells.tolist():
        assert bccd.discover(form).to_json() == expected
    assert bccd.discover(cells, names=["b", "a", 7]).names == ["7", "a", "b"]


def test_masks_and_codes_are_missing_cells(clinic):
    cells = clinic(300)[["age", "dose", "lab"]].to_numpy(copy=True)
    cells[:2, 1] = -999
    expected = bccd.discover(np.where(cells == -999, np.nan, cells))
    assert bccd.discover(np.ma.masked_equal(cells, -999)) == bccd.discover(cells, missing=-999) == expected
    assert "(2 in all)" in " ".join(expected.assumptions)


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "parquet"])
def test_categorical_columns_stay_categorical(form, clinic, tmp_path):
    table = clinic(900)[["age", "dose", "ward"]]
    table["ward"] = pd.Categorical(table.ward.replace("north", "NA"), ["west", "unused", "NA", "east"])
    table["grade"] = (np.arange(900) % 20).astype(str)
    found = bccd.discover(FORMS[form](table.astype({"grade": "category"}), tmp_path))
    levels = found.variables.set_index("name").levels
    assert levels["ward"] == (["NA", "east", "west"] if form == "polars" else ["west", "NA", "east"])
    assert levels["grade"] == sorted(str(grade) for grade in range(20))
    assert not any("missing" in assumption for assumption in found.assumptions)
    assert bccd.discover(table).variables.set_index("name").type["grade"] == "continuous"


def test_ordered_categories_can_be_a_scale(clinic):
    table = clinic(500)[["age", "dose", "lab"]]
    ordered = pd.qcut(table.dose, 5, ["least", "low", "middle", "high", "top"])
    found = bccd.discover(table.assign(dose=ordered), continuous="dose")
    assert found == bccd.discover(table.assign(dose=ordered.cat.codes), continuous="dose")


def test_a_scale_of_categories_keeps_its_labels():
    random = np.random.default_rng(0)
    dose = 10 * random.integers(4, size=800)
    table = pd.DataFrame(
        {"dose": pd.Categorical(dose, ordered=True), "y": 0.5 * dose + random.normal(size=800)}
    )
    found = bccd.discover(table, continuous="dose", randomised="dose")
    assert found.effect("dose", "y", table).estimate == pytest.approx(0.5, abs=0.02)
    words = table.assign(dose=table.dose.cat.rename_categories(["none", "low", "high", "refused"]))
    counted = bccd.discover(words, continuous="dose", missing=["refused", 0]).missing
    assert counted.values.tolist() == [["dose", (dose == 30).sum()]]


def test_the_first_category_is_the_baseline():
    random = np.random.default_rng(0)
    arm = random.integers(2, size=500)
    labels = pd.Categorical.from_codes(arm, ["placebo", "drug"])
    table = pd.DataFrame({"arm": labels, "y": 2 * arm + random.normal(size=500)})
    for tables in table, [table[:200], table[200:]]:
        found = bccd.discover(tables, randomised="arm")
        assert found.variables.levels[0] == ["placebo", "drug"]
        assert found.effect("arm", "y", table).estimate == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("labels", [["1.1", "1.10"], ["EU", "NA"]])
@pytest.mark.parametrize("dtype", ["category", "str"])
def test_labels_are_not_parsed(labels, dtype, clinic):
    table = clinic(200)[["age", "dose"]].assign(kind=pd.Series(labels * 100, dtype=dtype))
    assert bccd.discover(table).variables.levels[2] == labels


def test_a_dict_of_series_is_paired_by_the_index(clinic):
    table = clinic(300)[["age", "dose"]]
    assert bccd.discover(
        {"age": table.age, "dose": table.dose.sample(frac=1, random_state=0)}
    ) == bccd.discover(table)
    with pytest.raises(bccd.DataError, match="paired by their index"):
        bccd.discover({"age": table.age.set_axis([0] * 300), "dose": table.dose})


def test_polars_wide_integers_are_numbers(clinic):
    table = pl.from_pandas((100 * clinic(300)[["age", "dose"]]).astype(int))
    assert bccd.discover(table.cast({"age": pl.Int128})) == bccd.discover(table)


def test_other_types_of_cell(clinic):
    table = clinic(200)
    exotic = {
        "age": [decimal.Decimal(str(age)) for age in table.age],
        "dose": pd.to_timedelta(table.dose, unit="h"),
        "lab": pd.cut(table.lab, [0, 10, 1000]),
        "day": [datetime.date(2020, 1, 1) + datetime.timedelta(days) for days in range(200)],
        "month": pd.period_range("2000-01", periods=200, freq="M"),
        "empty": [None] * 200,
    }
    found = bccd.discover(pd.DataFrame(exotic))
    assert list(found.variables.levels) == [None, None, ["(0, 10]", "(10, 1000]"]]
    assert list(found.set_aside.reason) == ["dates or times", "empty", "dates or times"]


def test_a_column_that_cannot_be_read_can_be_ignored(beach):
    table = beach.assign(extra=[{"a": 1}] * len(beach))
    with pytest.raises(bccd.DataError, match=r"'extra' holds struct.*`ignore`"):
        bccd.discover(table)
    assert bccd.discover(table, ignore="extra").edges.equals(bccd.discover(beach).edges)


def test_a_covariance_matrix(clinic, command, tmp_path):
    matrix = clinic(500)[["age", "dose", "lab", "noise"]].cov()
    matrix.to_csv(tmp_path / "matrix.csv")
    found = bccd.discover(matrix, rows=500)
    assert found.to_json() == command("discover", "matrix.csv", "--rows", 500, "--format", "json")
    assert found.effect("dose", "lab", matrix, rows=500).identified is False
    assert found.effect("dose", "lab", matrix) == found.effect("dose", "lab", matrix, rows=500)
    with pytest.raises(bccd.Error, match="is a square of numbers"):
        bccd.discover(clinic(50), rows=500)
    with pytest.raises(bccd.DataError, match=r"(?s)correlation matrix.*`rows`"):
        bccd.discover(matrix)


def test_a_file_with_a_layout_of_its_own(clinic, tmp_path):
    table = clinic(300).replace("east", "süd")
    text = "A title\n\n" + table.to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "german.csv").write_text(text, "cp1252")
    with pytest.warns(bccd.Note, match="line"):
        found = bccd.discover(
            tmp_path / "german.csv", separator="semicolon", decimal="comma", encoding="windows-1252"
        )
    assert found == bccd.discover(table)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame(), "no columns"),
        (pd.DataFrame({"a": [], "b": []}), "no rows"),
        (pd.DataFrame([[1.5, 2], [2.5, 7]], columns=["a", "a"]), "more than one column is named"),
        ({"a": [1, 2, 3], "b": [1, 2]}, "has 3 cells, but"),
        ({"a": 1, "b": 2}, "give a list or an array"),
        ({"a": [*np.arange(30.0), np.inf], "b": np.arange(31) % 7}, "row 31: column .a. holds numbers"),
        ({"a": [*np.arange(30.0), "oops"], "b": np.arange(31) % 7}, "row 31: .*oops"),
        (np.zeros(5), "shape is"),
    ],
)
def test_bad_tables_are_refused(data, message):
    with pytest.raises(bccd.DataError, match=message):
        bccd.discover(data)


def test_errors_give_the_commands_cause_and_a_remedy_in_keywords(datasets, command, tmp_path):
    path = datasets / "beach.csv"
    with pytest.raises(bccd.DataError) as raised:
        bccd.discover(path, ignore="swimers")
    cause, remedy = command("discover", path, "--ignore", "swimers", fails=True).split("\n")
    assert (str(raised.value), remedy) == (f"{cause}\nHelp: correct `ignore`", "help: correct --ignore")
    for name in "absent.csv", "absent.parquet":
        with pytest.raises(FileNotFoundError, match=name):
            bccd.discover(tmp_path / name)
    (tmp_path / "text.parquet").write_text("a,b\n1,2\n")
    with pytest.raises(bccd.DataError, match=r"text\.parquet: cannot read"):
        bccd.discover(tmp_path / "text.parquet")


@pytest.mark.parametrize(
    "option",
    [{"seed": -1}, {"seed": 0.5}, {"threads": 0}, {"time_limit": -1}, {"score": "bic"}, {"decimal": "x"}],
)
def test_bad_options_are_named(option, beach):
    with pytest.raises(bccd.Error, match=f"^{next(iter(option))} is"):
        bccd.discover(beach, **option)


def test_wrong_types_are_type_errors(beach):
    with pytest.raises(TypeError, match="Series is no table"):
        bccd.discover(beach.sea)
    with pytest.raises(TypeError, match="unexpected keyword argument 'sede'"):
        bccd.discover(beach, sede=1)
