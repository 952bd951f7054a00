"""A Dask frame gives the answer in memory, on a real cluster that loses a worker."""

import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import bccd
from bccd import _dask


def graph(result):
    return [" ".join(edge) for edge in result.edges[["a", "edge", "b"]].values]


@pytest.fixture
def trips(monkeypatch):
    """Makes every tally too large for the client, and lists the trips to the workers."""
    monkeypatch.setattr(_dask, "TALLY_CELLS", 0)
    made, count = [], _dask._count

    def counted(tallies, sets):
        made.append(sets)
        return count(tallies, sets)

    monkeypatch.setattr(_dask, "_count", counted)
    return made


@pytest.fixture(scope="module")
def chain():
    """Twelve variables with five levels: too many for one table of counts. No sum of effects fits them."""
    random = np.random.default_rng(0)
    cells = random.integers(5, size=(4000, 12))
    for at in range(2, 12):
        source = cells[:, at - 1] * cells[:, at - 2] % 5
        cells[:, at] = np.where(random.random(4000) < 0.5 * (at % 4 > 0), source, cells[:, at])
    return pd.DataFrame(np.array(list("abcde"))[cells]).add_prefix("v")


@pytest.mark.parametrize("partitions", [1, 20])
def test_a_mixed_table_gives_the_same_bytes(partitions, clinic, client):
    table = clinic(5000).assign(site="A", patient_id=range(5000), seen=pd.date_range("2000", periods=5000))
    options = {"seed": 3, "ignore": "noise", "knowledge": {"nothing_causes": ["age", "site"]}}
    found = bccd.discover(dd.from_pandas(table, npartitions=partitions), **options)
    assert found.to_json() == bccd.discover(table, **options).to_json()


def test_a_curved_table_gives_the_same_bytes(curved, client):
    found = bccd.discover(dd.from_pandas(curved, npartitions=4))
    assert graph(found) == ["a o-> c", "b o-> c", "c --> d"]
    assert found.to_json() == bccd.discover(curved).to_json()


def test_a_discrete_table_gives_the_same_bytes(beach, result, client):
    assert bccd.discover(dd.from_pandas(beach, npartitions=5)).to_json() == result.to_json()


@pytest.mark.parametrize("scheduler", ["threads", "distributed"])
def test_progress_counts_the_partitions(scheduler, beach, client):
    seen = []
    with dask.config.set(scheduler=scheduler):
        bccd.discover(dd.from_pandas(beach, npartitions=3), progress=lambda *report: seen.append(report))
    stages = ["typing the columns", "counting rows and ranks, pass 1", "summarising the rows"]
    assert seen[:12] == [(stage, done, 3) for stage in stages for done in range(4)]


def test_many_distinct_values_give_the_same_graph_however_they_are_split(clinic, client):
    table = clinic(150_000, decimals=9).sort_values("lab", ignore_index=True)
    few, many = (bccd.discover(dd.from_pandas(table, npartitions=count)) for count in (2, 9))
    assert few == many
    expected = bccd.discover(table)
    assert graph(few) == graph(expected)
    assert few.non_edges.largest_effect.to_numpy() == pytest.approx(
        expected.non_edges.largest_effect, abs=2e-4
    )


def test_no_task_returns_more_than_a_sample_of_the_rows(clinic, monkeypatch):
    monkeypatch.setattr(_dask, "SAMPLE_ROWS", 300)
    table, sizes = clinic(20_000), []
    frame = dd.from_pandas(table, npartitions=20)
    record = lambda key, value, *_: sizes.append(len(value) if isinstance(value, pd.DataFrame) else 0)  # noqa: E731
    with dask.callbacks.Callback(posttask=record):
        assert bccd.discover(frame) == bccd.discover(table)
    assert max(sizes) == 1000


def test_types_come_from_all_rows_and_not_only_from_the_sample(clinic, monkeypatch):
    monkeypatch.setattr(_dask, "SAMPLE_ROWS", 200)
    table = clinic(6000).sort_values("ward", ignore_index=True)
    table = table.assign(rare=0, grade=np.arange(6000) % 3, text=table.noise.astype(str)).drop(
        columns="noise"
    )
    table.loc[5000, ["ward", "rare"]] = "south", 1
    table.loc[[17, 4000, 5900], "grade"] = 3, 4, 5
    table.loc[3, "ward"] = "East"
    frame = dd.from_pandas(table, npartitions=7).repartition(divisions=[0, 100, 3000, 5999])
    emptied = dd.concat([frame, frame[frame.age > 1000]])
    assert bccd.discover(emptied).to_json() == bccd.discover(table).to_json()


def test_parquet_categories_stay_categorical(clinic, client, tmp_path):
    table = clinic(3000).assign(grade=pd.Categorical((np.arange(3000) // 150).astype(str)))
    for at in range(3):
        part = table[at * 1000 : at * 1000 + 1000]
        part.assign(grade=part.grade.cat.remove_unused_categories()).to_parquet(tmp_path / f"{at}.parquet")
    found = bccd.discover(dd.read_parquet(tmp_path))
    assert found == bccd.discover(table) == bccd.discover(tmp_path)
    assert len(found.variables.set_index("name").levels["grade"]) == 20


def test_counting_on_the_workers_gives_the_same_bytes(chain, trips):
    assert bccd.discover(dd.from_pandas(chain, npartitions=3)).to_json() == bccd.discover(chain).to_json()
    assert len(trips) > 1


def test_a_small_table_with_nulls_gives_the_same_bytes(clinic, client):
    table = clinic(800)
    table.loc[::50, "dose"] = None
    assert bccd.discover(dd.from_pandas(table, npartitions=3)) == bccd.discover(table)


@pytest.mark.parametrize("kind", ["mixed", "discrete"])
def test_nulls_that_depend_on_other_cells_make_no_edges(kind, clinic, datasets, client, monkeypatch):
    monkeypatch.setattr(_dask, "BLOCK_ROWS", 15_000)
    if kind == "mixed":
        table = clinic(45_000).drop(columns="sick").sort_values("ward", ignore_index=True)
        column, is_lost = "lab", (table.age > 50) ^ (table.noise > 50)
    else:
        table = bccd.simulate(datasets / "beach.bif", hide="heat", rows=45_000)
        column, is_lost = "headline", (table.sea == "rough") ^ (table.holiday == "yes")
    is_lost &= np.random.default_rng(0).random(len(table)) < 0.6
    holed = table.assign(**{column: table[column].mask(is_lost)})
    found = bccd.discover(dd.from_pandas(holed, npartitions=6))
    assert graph(found) == graph(bccd.discover(table)) != graph(bccd.discover(holed.dropna()))
    assert f"({is_lost.sum()} in all). Each was drawn once" in found.assumptions[-1]


def test_parts_may_arrive_at_odd_addresses(clinic, beach, monkeypatch):
    def shifted(encoding, cells):
        return np.frombuffer(b" " + cells, np.int16, offset=1).reshape(len(encoding.names()), -1)

    monkeypatch.setattr(_dask, "_part", shifted)
    for table in clinic(300), beach:
        assert bccd.discover(dd.from_pandas(table, npartitions=2)) == bccd.discover(table)


def test_a_worker_dies_while_it_reads(clinic, mortal, tmp_path):
    table, marker = clinic(5000), tmp_path / "died"

    def read(part, partition_info):
        if partition_info["number"] == 5 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    frame = dd.from_pandas(table, npartitions=8)
    assert bccd.discover(frame.map_partitions(read, meta=frame._meta)) == bccd.discover(table)
    assert marker.exists()


def test_a_worker_dies_with_the_merged_quantiles(clinic, kill_worker):
    def watch(stage, done, total):
        if (stage, done) == ("summarising the rows", 2):
            kill_worker()

    table = clinic(5000)
    assert bccd.discover(dd.from_pandas(table, npartitions=8), progress=watch) == bccd.discover(table)


def test_a_worker_dies_with_rows_that_are_being_counted(chain, trips, kill_worker):
    at_death = []

    def watch(stage, done, total):
        if trips:
            at_death.append(len(trips))
            kill_worker()

    table = chain.iloc[:, :8]
    assert bccd.discover(dd.from_pandas(table, npartitions=4), progress=watch) == bccd.discover(table)
    assert at_death[0] < len(trips)


def test_a_failure_while_counting_comes_through(chain, trips, monkeypatch):
    monkeypatch.setattr(_dask, "_merged_each", lambda replies: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bccd.discover(dd.from_pandas(chain, npartitions=2))


def test_faults_are_reported_from_the_workers(clinic, client, monkeypatch):
    monkeypatch.setattr(_dask, "SAMPLE_ROWS", 100)
    table = clinic(20_000, decimals=6).astype({"noise": str})
    with pytest.raises(bccd.KnowledgeError, match="age"):
        bccd.discover(dd.from_pandas(table, npartitions=2), knowledge="nothing causes aeg")
    with pytest.raises(bccd.DataError, match="collinear"):
        bccd.discover(dd.from_pandas(table.assign(total=table.age + table.dose), npartitions=2))
    table.loc[19_000, "noise"] = "oops"
    with pytest.raises(bccd.DataError, match=r"partition 1: row 9001: .*oops"):
        bccd.discover(dd.from_pandas(table, npartitions=2))
    with pytest.raises(bccd.DataError, match="no rows"):
        bccd.discover(dd.from_pandas(table[:0], npartitions=1))


def test_effects_read_only_the_columns_that_they_need(result, beach):
    frame = dd.from_pandas(beach, npartitions=3)
    assert result.effect("swimmers", "rescues", frame) == result.effect("swimmers", "rescues", beach)
