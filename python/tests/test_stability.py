"""Bootstrap discoveries: right on noise, and the same on every executor."""

import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import bccd

OPTIONS = {"resamples": 12, "seed": 4, "knowledge": {"nothing_causes": "age"}}


@pytest.fixture(scope="module")
def table(clinic):
    return clinic(250)


@pytest.fixture(scope="module")
def expected(table):
    return bccd.stability(table, **OPTIONS)


@pytest.mark.parametrize("levels", [None, 3])
def test_repeated_rows_do_not_turn_noise_into_edges(levels):
    random = np.random.default_rng(0)
    ours, naive = [], []
    for _ in range(5):
        noise = random.normal(size=(300, 12)) if levels is None else random.integers(levels, size=(300, 12))
        ours.append(bccd.stability(noise, 10, refine=False).edges.frequency.sum())
        naive += [
            len(bccd.discover(noise[random.integers(300, size=300)], refine=False).edges) for _ in range(10)
        ]
    fresh = (
        random.normal(size=(190, 12)) if levels is None else random.integers(levels, size=(190, 12))
        for _ in range(50)
    )
    # Resamples should show as many false edges as fresh samples of their size do.
    chance = np.mean([len(bccd.discover(noise, refine=False).edges) for noise in fresh])
    assert np.mean(ours) <= 1.5 * chance + 0.2 < np.mean(naive)


def test_true_edges_and_marks_recur(beach, result):
    found = bccd.stability(beach, 100)
    edges = found.edges.set_index(["a", "b"])
    true = edges.loc[list(zip(result.edges.a, result.edges.b, strict=True))]
    assert list(true.all_rows) == list(true.edge) == list(result.edges.edge)
    assert true.frequency.min() >= 0.9
    assert (edges.drop(true.index).frequency < 0.3).all()
    assert edges.arrow_a["ice_cream", "swimmers"] >= 0.8
    for end in "ab":
        assert edges[[f"tail_{end}", f"arrow_{end}", f"circle_{end}"]].sum(
            axis=1
        ).to_numpy() == pytest.approx(edges.frequency)


def test_curved_edges_recur(curved):
    edges = bccd.stability(curved, resamples=5).edges
    firm = edges[edges.edge_frequency >= 0.8]
    assert [" ".join(edge) for edge in firm[["a", "edge", "b"]].values] == ["a o-> c", "b o-> c", "c --> d"]


def test_resamples_differ_and_obey_the_knowledge(table, expected):
    assert expected.edges.edge_frequency.between(0.01, 0.99).any()
    assert expected != bccd.stability(table, **OPTIONS | {"seed": 5})
    pair = table[["age", "dose"]]
    assert list(bccd.stability(pair, 5).edges.edge) == ["o-o"]
    assert list(bccd.stability(pair, 5, knowledge="dose causes age").edges.edge) == ["<--"]


def test_the_order_of_rows_and_columns_changes_nothing(table, expected):
    assert (
        bccd.stability(table.sample(frac=1, random_state=0).iloc[:, ::-1], threads=1, **OPTIONS) == expected
    )


def test_threads_and_processes_agree(table, expected):
    with (
        ThreadPoolExecutor(3) as threads,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes,
    ):
        for executor in threads, processes:
            assert bccd.stability(table, executor=executor, **OPTIONS).to_json() == expected.to_json()
            assert executor.submit(abs, -1).result() == 1


def test_a_dask_client_agrees(table, expected, client):
    assert bccd.stability(table, executor=client.get_executor(), **OPTIONS) == expected
    assert bccd.stability(dd.from_pandas(table, npartitions=3), executor=client, **OPTIONS) == expected


def test_a_worker_dies_part_way(table, mortal, kill_worker):
    def watch(stage, done, total):
        if (stage, done) == ("resampling", 2):
            kill_worker()

    options = OPTIONS | {"resamples": 30}
    assert bccd.stability(table, executor=mortal, progress=watch, **options) == bccd.stability(
        table, **options
    )


def test_an_interrupt_leaves_nothing_running(table):
    def interrupt(stage, done, total):
        if stage == "resampling":
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        bccd.stability(table, 20_000, progress=interrupt)
    assert not [thread for thread in set(threading.enumerate()) - before if "ThreadPool" in thread.name]


def test_nulls_and_columns_that_a_resample_makes_constant(table):
    rare = table[["age", "dose"]].assign(rare=np.arange(250) == 7)
    rare.loc[:1, "dose"] = None
    assert bccd.stability(rare, 10, knowledge="nothing causes rare").edges.frequency[0] == 1
    assert bccd.stability(rare[["age", "rare"]], 10).resamples == 10


def test_it_prints_draws_saves_and_pickles(expected, tmp_path):
    expected.save(tmp_path / "stability.json")
    for again in bccd.load(tmp_path / "stability.json"), pickle.loads(pickle.dumps(expected)):
        assert (again, str(again), again._repr_svg_()) == (expected, str(expected), expected._repr_svg_())
        pd.testing.assert_frame_equal(again.edges, expected.edges)
    assert "12 resamples of 250 rows" in str(expected)
    assert "dose" in expected._repr_svg_()


def test_bad_input_is_refused(table):
    with pytest.raises(bccd.Error, match="resamples is 0"):
        bccd.stability(table, 0)
    with pytest.raises(TypeError, match="no executor"):
        bccd.stability(table, executor="threads")
    with pytest.raises(bccd.DataError, match="no rows to resample"):
        bccd.stability(table[["age", "dose"]].cov(), rows=250)
