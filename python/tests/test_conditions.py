"""Discovery from experiments and contexts."""

import numpy as np
import pandas as pd
import pytest

import bccd


def chain(seed, shift=0.0, is_set=False):
    a, b, c = np.random.default_rng(seed).normal(size=(3, 800))
    b = b + shift + (0 if is_set else a)
    return pd.DataFrame({"a": a, "b": b, "c": b + c})


def test_a_list_of_tables_is_read_as_one():
    tables = [chain(1), chain(2, is_set=True).assign(set="b")]
    result = bccd.discover(tables, do_column="set")
    assert list(result.edges["edge"]) == ["o->", "-->"]
    assert result.targets.to_dict("records") == [{"variable": "b", "rows": 800}]
    assert result == bccd.discover(pd.concat(tables), do_column="set")
    assert "800 rows in which something was set" in str(result.effect("b", "c", pd.concat(tables)))


def test_contexts_say_what_they_act_on():
    table = pd.concat([chain(1), chain(2, shift=1).assign(arm="drug")])
    actions = bccd.discover(table, context="arm").contexts.query("p > 0.5")
    assert actions[["context", "variable"]].to_numpy().tolist() == [["drug", "b"]]


def test_what_needs_plain_observations_refuses_conditions():
    dd = pytest.importorskip("dask.dataframe")
    table = pd.concat([chain(1), chain(2, is_set=True).assign(do="b")], ignore_index=True)
    with pytest.raises(bccd.DataError, match="only observed"):
        bccd.stability(table, resamples=2)
    with pytest.raises(bccd.DataError, match="only observed"):
        bccd.discover(dd.from_pandas(table, npartitions=2))


def test_the_best_experiment_on_a_chain_sets_its_middle():
    plan = bccd.plan(bccd.discover(chain(1)), best=1, rows=100)
    assert list(plan.to_frame().iloc[0] == "?") == [False, True, False, False]
