"""Groups, time and selection, as pandas holds them."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import bccd


@pytest.fixture(scope="module")
def log():
    """a remembers its past, and raises b by 0.5 a day later."""
    a, b = np.random.default_rng(0).normal(size=(2, 1200))
    for t in range(1, len(a)):
        a[t] += 0.6 * a[t - 1]
        b[t] += 0.5 * a[t - 1]
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=len(a)), "a": a, "b": b})


@pytest.fixture(scope="module")
def sites():
    """Three measures that share only their site's level."""
    random, site = np.random.default_rng(0), np.repeat(np.arange(30), 40)
    cells = 2 * random.normal(size=(30, 1))[site] + random.normal(size=(1200, 3))
    return pd.DataFrame(cells, columns=list("abc")).assign(site=site)


def pairs(result):
    return sorted(" ".join(sorted(pair)) for pair in result.edges[["a", "b"]].values)


def test_the_time_may_be_a_column_an_index_or_the_order(log):
    results = [
        bccd.discover(log),
        bccd.discover(log.set_index("date").sample(frac=1, random_state=0)),
        bccd.discover(log.assign(date=log.date.dt.tz_localize("Europe/Paris")), time="date"),
        bccd.discover(log[["a", "b"]], lags=1),
        bccd.discover(log.astype({"date": str}).set_index("date")[::-1]),
    ]
    for result in results:
        assert pairs(result) == ["a a[t-1]", "a[t-1] b"]
        assert result.time["lags"] == 1
    assert bccd.discover(log, independent_rows=True).time is None


def test_the_response_over_time_is_a_frame(log):
    response = bccd.discover(log).effect("a", "b", log).response
    assert list(response.estimate[:4]) == pytest.approx([0, 0.5, 0.3, 0.18], abs=0.07)


def test_a_series_is_resampled_in_blocks(log):
    edges = bccd.stability(log, resamples=10).edges
    assert edges[edges.frequency > 0.5][["a", "b", "frequency"]].values.tolist() == [
        ["a", "a[t-1]", 1],
        ["a[t-1]", "b", 1],
    ]


def test_groups_are_found_for_your_own_graph_too(sites):
    low, high = bccd.effect("dag { a -> b }", "a", "b", sites).interval
    assert low < 0 < high < 0.2


def test_groups_may_be_a_column_or_an_index(sites):
    long_numbers = sites.assign(site=pd.factorize(sites.site)[0] + 9 * 10**17)
    indexed = sites.set_index("site")
    for result in [*map(bccd.discover, [sites, indexed, long_numbers]), bccd.discover(indexed, group="site")]:
        assert (pairs(result), result.groups["columns"], result.groups["count"]) == ([], ["site"], 30)
    assert bccd.stability(sites, resamples=5).edges.empty


def test_an_index_that_places_no_rows_is_no_variable(beach):
    indexed = beach.set_index(pd.Index(beach.index**2 / 7, name="record"))
    assert bccd.discover(indexed).variables.equals(bccd.discover(beach).variables)


def test_selection_gives_the_answer_of_the_command(beach, command, tmp_path):
    beach.to_csv(tmp_path / "beach.csv", index=False)
    command("discover", "beach.csv", "--selection", "-o", "selected.json")
    edges = bccd.discover(beach, selection=True).edges
    pd.testing.assert_frame_equal(edges, bccd.load(tmp_path / "selected.json").edges)
    assert not edges.equals(bccd.discover(beach).edges)


def test_dask_refuses_rows_that_are_not_independent(log, sites):
    for frame, said in [(log, {}), (log.set_index("date"), {}), (sites, {}), (sites, {"group": "site"})]:
        with pytest.raises(bccd.Error, match="independent_rows=True"):
            bccd.discover(dd.from_pandas(frame, npartitions=3), **said)
    assert bccd.discover(dd.from_pandas(sites, npartitions=3), independent_rows=True).groups is None
