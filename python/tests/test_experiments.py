"""The steps of a study give the command's answers, and run against a user's function."""

import io
import pickle
import threading
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import bccd


@pytest.fixture(scope="module")
def town(datasets):
    return bccd.Network.read(datasets / "beach.bif", hide="heat")


@pytest.fixture(scope="module")
def covered(town):
    return bccd.simulate(town, plan=bccd.plan(town, cover="full", rows=40_000))


def test_every_step_is_the_commands(result, town, beach, datasets, command, tmp_path):
    bif, as_json = [datasets / "beach.bif", "--hide", "heat"], ["--format", "json"]
    graph, tables, files = result, [], []
    graph.save(tmp_path / "graph0.json")
    while not (isinstance(graph, bccd.Resolution) and graph.resolved):
        before, after = f"graph{len(tables)}.json", f"graph{len(tables) + 1}.json"
        plan = bccd.plan(graph, rows=20_000)
        plan.save(tmp_path / "plan.csv")
        assert (tmp_path / "plan.csv").read_text() == command("plan", before, "--rows", 20_000)
        tables.append(bccd.simulate(town, plan=plan))
        files.append(f"round{len(tables)}.csv")
        command("simulate", *bif, "--plan", "plan.csv", "-o", files[-1])
        assert tables[-1].to_csv(index=False, lineterminator="\n") == (tmp_path / files[-1]).read_text()
        graph = bccd.resolve(graph, tables)
        command("resolve", before, *files, "-o", after)
        assert graph == bccd.load(tmp_path / after)
        assert len(tables) < 4
    assert bccd.compare(graph, town).wrong_marks == 0
    assert graph.bidirected == [("ice_cream", "swimmers")]

    assert bccd.check(graph, tables).to_json() == command("check", after, *files, *as_json)
    model = bccd.learn(graph, [beach, *tables])
    command("learn", after, datasets / "beach.csv", *files, "-o", "model.json")
    assert model == bccd.load(tmp_path / "model.json") == pickle.loads(pickle.dumps(model))
    answer = bccd.query(model, ["rescues", "litter"], do={"discount": "no"}, given={"holiday": "yes"})
    flags = ["--do", "discount=no", "--given", "holiday=yes", *as_json]
    assert answer.to_json() == command("query", "model.json", "rescues,litter", *flags)
    assert answer.distribution.index.names == ["rescues", "litter"]
    for second, flags in (
        (town, ["--model", *bif]),
        (model, ["--model", "model.json"]),
        (beach, [datasets / "beach.csv"]),
    ):
        assert bccd.test(graph, tables[0], second).to_json() == command(
            "test", after, files[0], *flags, *as_json
        )


def test_rehearsing_is_the_commands(datasets, command, tmp_path):
    found = bccd.rehearse(datasets / "beach.bif", hide="heat")
    assert found.to_json() == command(
        "rehearse", datasets / "beach.bif", "--hide", "heat", "--format", "json"
    )
    assert pickle.loads(pickle.dumps(found)).model == found.model
    assert found.rounds.rows.sum() == found.rows
    found.save(tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text()


def test_observing_gives_the_stored_days(town, beach):
    assert bccd.simulate(town, rows=3000).astype(str).equals(beach.astype(str))


def test_every_form_of_graph_is_one(town, covered, datasets):
    graph = nx.DiGraph([*town.directed, ("heat", "ice_cream"), ("heat", "swimmers")])
    graph.nodes["heat"]["latent"] = True
    path = datasets / "beach.dag.txt"
    resolved = bccd.rehearse(town).graph
    forms = [town, graph, path, str(path), path.read_text(), resolved, resolved.to_networkx()]
    assert len({bccd.learn(form, covered, levels=town) for form in forms}) == 1
    assert "ice_cream" in resolved._repr_svg_()
    with pytest.raises(TypeError, match="Graph is no causal graph"):
        bccd.learn(graph.to_undirected(), covered)


def test_every_form_of_table_is_one(town, covered, tmp_path):
    covered.to_parquet(tmp_path / "rows.parquet")
    covered.to_csv(tmp_path / "rows.csv", index=False)
    lists = covered.assign(do=[cell.split("+") if cell else [] for cell in covered.do])
    forms = [pl.from_pandas(covered), pd.read_csv(tmp_path / "rows.csv"), lists, *tmp_path.iterdir()]
    assert {bccd.learn(town, form) for form in forms} == {bccd.learn(town, covered)}
    assert bccd.learn(town, covered.rename(columns={"do": "set"}), do_column="set") == bccd.learn(
        town, covered
    )
    with pytest.raises(bccd.ExperimentError, match="no table has the column"):
        bccd.learn(town, covered, do_column="set")


def test_plans_as_frames(town):
    plan = bccd.plan("dag { sea -> rescues <- swimmers }", levels=town, cover="full", rows=600)
    assert plan.experiments.rows.sum() == len(plan.worksheet()) == 600
    sheet = plan.worksheet()
    assert all((sheet[name].notna() == sheet.do.str.contains(name)).all() for name in ["sea", "swimmers"])
    by_hand = pd.DataFrame({"sea": ["rough", "?", None], "rows": [10, 200, 5]})
    rows = bccd.simulate(town, plan=by_hand)
    assert list(rows.do) == ["sea"] * 210 + [""] * 5
    assert (set(rows.sea[:10]), set(rows.sea[10:210])) == ({"rough"}, set(town.levels["sea"]))
    assert rows.equals(bccd.simulate(town, plan=pd.read_csv(io.StringIO(by_hand.to_csv(index=False)))))


def test_refusals_give_the_commands_cause_and_a_remedy_in_python(result, beach, datasets, command, tmp_path):
    result.save(tmp_path / "pag.json")
    with pytest.raises(bccd.ExperimentError) as raised:
        bccd.test(result, beach, beach)
    message = command("test", "pag.json", *[datasets / "beach.csv"] * 2, fails=True)
    assert "help: get experiments from `bccd plan`" in message
    assert str(raised.value) == message.replace("help:", "Help:").replace("`bccd ", "`bccd.")
    with pytest.raises(bccd.Error, match="either `rows` to observe, or a `plan`"):
        bccd.simulate(datasets / "beach.bif")
    with pytest.raises(bccd.Error, match="needs both bounds"):
        bccd.plan(result, unknown_graph=True)


LEVELS = {"switch": [0, 1], "lamp": [False, True], "heat + dust": ["low", "high"], 7: [0.5, 1.5]}


def workshop(seed, strength=0.6):
    """switch -> lamp -> heat + dust <-> 7"""
    random = np.random.default_rng(seed)

    def run(settings):
        def chance(p):
            return random.random(len(settings)) < p

        summer = chance(0.5)
        switch = settings.get("switch", chance(0.5).astype(int))
        lamp = settings.get("lamp", chance(0.2 + strength * switch))
        heat = settings.get("heat + dust", np.where(chance(0.1 + 0.4 * lamp + 0.4 * summer), "high", "low"))
        return {
            "switch": switch,
            "lamp": lamp,
            "heat + dust": heat,
            7: settings.get(7, 0.5 + chance(0.1 + 0.8 * summer)),
        }

    return run


def test_a_whole_study_runs_against_a_function():
    threads, system = set(), workshop(0)

    def watched(settings):
        threads.add(threading.current_thread())
        return system(settings)

    found = bccd.study(watched, LEVELS, rows=20_000)
    assert threads == {threading.current_thread()}
    assert found.graph.directed == [("lamp", "heat + dust"), ("switch", "lamp")]
    assert found.graph.bidirected == [("7", "heat + dust")]
    assert found.test.verdict == "equal"
    answer = found.model.query("heat + dust", do={"lamp": True, 7: 1.5}).distribution
    assert answer.p["high"] == pytest.approx(0.7, abs=0.02)


def test_single_steps_run_against_a_function():
    graph = 'dag { switch -> lamp -> "heat + dust" <-> "7" }'
    plan = bccd.plan(graph, levels=LEVELS, cover="full")
    first, second = (bccd.simulate(workshop(*each), plan=plan, levels=LEVELS) for each in [(1,), (2, 0.3)])
    assert bccd.check(graph, first).verdict == "not_rejected"
    differ = bccd.test(graph, first, second)
    assert (differ.verdict, differ.variables) == ("differ", ["lamp"])
    assert bccd.simulate(workshop(1), rows=5, levels=LEVELS).shape == (5, 4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows, _: rows.iloc[1:], "rows; return one for each"),
        (lambda rows, _: rows.drop(columns="lamp"), "no column 'lamp'"),
        (lambda rows, _: rows.assign(switch=rows.switch * 2), "'switch' is '2', and its levels are 0, 1"),
        (lambda _, settings: workshop(0)(settings[[]]), "not as it was set"),
    ],
)
def test_a_faulty_function_is_told_why(spoil, message):
    system = workshop(0)
    with pytest.raises(bccd.ExperimentError, match=message):
        bccd.study(lambda settings: spoil(pd.DataFrame(system(settings)), settings), LEVELS, rows=2000)


@pytest.mark.parametrize("raised", [ZeroDivisionError, KeyboardInterrupt])
def test_what_the_function_raises_comes_through(raised):
    def broken(settings):
        raise raised

    with pytest.raises(raised):
        bccd.study(broken, LEVELS)


def test_numbers_go_through_every_step(tmp_path):
    greenhouse = bccd.Network.read(Path(__file__).parents[2] / "datasets" / "greenhouse.json", hide="sun")
    plan = bccd.plan(greenhouse, rows=4000)
    assert set(plan.worksheet()["water"].dropna()) == {"?"}
    rows = bccd.simulate(greenhouse, plan=plan)
    assert rows["growth"].dtype == float and list(rows["soil"].cat.categories) == ["sand", "clay"]
    rows.loc[0, "growth"] = rows.loc[1, "growth"]
    assert bccd.check(greenhouse, rows).verdict == "not_rejected"
    assert bccd.test(greenhouse, rows, rows.assign(harvest=rows["harvest"] + 1)).variables == ["harvest"]
    assert bccd.resolve(greenhouse, rows).edges["probability"].max() > 0.99
    bccd.learn(greenhouse, rows).save(tmp_path / "model.json")
    answer = bccd.load(tmp_path / "model.json").query(["moisture", "mould"], do={"water": 18})
    assert answer.numbers.loc["moisture", "mean"] == pytest.approx(5 + 1.5 * 18 + 2.5, abs=0.2)
    assert list(answer.distribution.index) == ["no", "yes"]
