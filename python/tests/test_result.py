"""What a result of discovery can do."""

import copy
import io
import json
import pickle
from itertools import permutations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

import bccd

DIALECT = {
    "bccd plan": "bccd.plan",
    "bccd effect": "bccd.effect",
    "bccd explain": "result.explain",
    ">--knowledge<": ">knowledge<",
    "--knowledge": "`knowledge`",
    "give --format full. -o FILE.html writes a report, and -o FILE.json a result for the other commands.": (
        'print `render("full")`. `save("report.html")` writes a report.'
    ),
}


def in_python(text):
    """The command's words as Python spells them. Their lengths differ, so lines break elsewhere."""
    text = " ".join(text.split())
    for in_command, keyword in DIALECT.items():
        text = text.replace(in_command, keyword)
    return text.split()


@pytest.fixture
def stored(result, tmp_path):
    result.save(tmp_path / "result.json")
    return tmp_path / "result.json"


def test_the_beach_is_found(result, datasets):
    assert bccd.compare(result, datasets / "beach.pag.txt").wrong_marks == 0
    assert ("ice_cream", "<->", "swimmers") in set(result.edges[["a", "edge", "b"]].itertuples(index=False))


def test_frames_hold_what_the_json_does(result):
    stored = json.loads(result.to_json())
    fields = ["a", "b", "mark_a", "mark_b", "p_adjacent"]
    assert result.edges[fields].to_dict("records") == [
        {key: edge[key] for key in fields} for edge in stored["edges"]
    ]
    table = pd.read_csv(io.StringIO(result.render("csv"))).to_dict("records")
    shown = {(row[x], row[y]): row[f"p_mark_{x}"] for row in table for x, y in permutations(["from", "to"])}
    assert list(result.edges.p_mark_b) == [shown[edge["b"], edge["a"]] for edge in stored["edges"]]
    rows = [
        (kind, cause, [to] + [or_to] * (kind == "cause_either"), p)
        for kind, cause, to, or_to, p in result.statements.values
    ]
    assert rows == [(each["kind"], each["from"], each["to"], each["p"]) for each in stored["statements"]]
    assert len(result.edges) + len(result.non_edges) == 8 * 7 / 2
    assert set(result.next_experiments.target) == {"discount", "holiday", "sea"}
    assert (result.rows, result.complete) == (3000, True)


def test_the_model_says_what_was_fitted(curved):
    assert list(bccd.discover(curved).model.curves) == [[], [], ["a", "b"], ["c"]]
    assert bccd.discover(curved.corr(), rows=len(curved)).model.empty


def test_frames_keep_their_columns_without_rows(result):
    empty = bccd.discover(np.random.default_rng(0).normal(size=(500, 2)))
    assert empty.edges.empty
    assert empty.edges.dtypes.equals(result.edges.dtypes)
    assert list(empty.to_networkx()) == ["X1", "X2"]


def test_saving_loading_and_pickling(result, stored):
    for again in bccd.load(stored), pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert again.to_json() == result.to_json()
        assert again.explain("sea", "rescues") == result.explain("sea", "rescues")
    effect = result.effect("swimmers", "rescues")
    assert pickle.loads(pickle.dumps(effect)).adjustment == effect.adjustment


@pytest.mark.parametrize(
    "name", ["g.svg", "g.html", "g.txt", "g.csv", "g.dot", "g.pcalg.txt", "g.summary.txt"]
)
def test_files_are_the_commands(name, result, stored, command, tmp_path):
    result.save(tmp_path / f"ours.{name}")
    command("show", stored, "--title", "beach", "-o", name)
    ours, theirs = ((tmp_path / file).read_bytes() for file in (f"ours.{name}", name))
    if name in ("g.html", "g.summary.txt"):
        ours, theirs = ours.decode().split(), in_python(theirs.decode())
    assert ours == theirs


def test_bad_files_are_refused(result, stored, datasets, tmp_path):
    with pytest.raises(bccd.Error, match="names no format"):
        result.save(tmp_path / "graph.png")
    with pytest.raises(FileNotFoundError):
        result.save(tmp_path / "absent" / "graph.json")
    with pytest.raises(bccd.GraphError, match=r"beach\.csv: this is no JSON file"):
        bccd.load(datasets / "beach.csv")
    stored.write_text(result.to_json().replace('"a":"discount"', '"a":"nobody"', 1))
    with pytest.raises(bccd.GraphError, match=r"result\.json: the file is damaged"):
        bccd.load(stored)


def test_the_data_are_not_saved_over(beach, tmp_path):
    beach.to_csv(tmp_path / "days.csv", index=False)
    with pytest.raises(bccd.Error, match="holds the data"):
        bccd.discover(tmp_path / "days.csv").save(tmp_path / "days.csv")


def test_it_prints_and_draws_itself(result, stored, command):
    assert str(result).split() == in_python(command("show", stored, "--title", "beach"))
    assert set(result.names) <= set(ElementTree.fromstring(result._repr_svg_()).itertext())


def test_a_notebook_shows_the_notes_as_text(result, beach):
    assert result._repr_html_() is None
    page = bccd.discover(beach.assign(**{"<b>site": 1}))._repr_html_()
    assert "<img" in page
    assert "Set aside: &lt;b&gt;site (constant)" in page


def test_explain(result, stored, command):
    found = result.explain("ice_cream", "rescues")
    assert f"{found}\n" == command("explain", stored, "ice_cream", "rescues")
    assert found.to_json() == command("explain", stored, "ice_cream", "rescues", "--format", "json")
    with pytest.raises(bccd.GraphError) as raised:
        result.explain("icecream", "sea")
    assert str(raised.value) == command("explain", stored, "icecream", "sea", fails=True)
    with pytest.raises(AttributeError, match="titel"):
        _ = found.titel


@pytest.mark.parametrize(
    ("of", "on"), [("swimmers", "rescues"), ("ice_cream", "rescues"), ("sea", "rescues")]
)
def test_effects_are_the_commands(of, on, result, stored, beach, datasets, command):
    expected = command("effect", stored, datasets / "beach.csv", "--of", of, "--on", on, "--format", "json")
    for data in beach, datasets / "beach.csv", beach.assign(junk=[{"a": 1}] * len(beach)):
        assert result.effect(of, on, data).to_json() == expected


def test_an_effect_has_its_true_size(clinic):
    table = clinic(5000).assign(lab=lambda table: 2 * np.log(table.lab / 10))
    result = bccd.discover(table)
    effect = result.effect(of="dose", on="lab", data=table)
    assert effect.interval[0] < 0.7 < effect.interval[1] < effect.interval[0] + 0.1
    assert list(effect.contrasts.iloc[0][["low", "high"]]) == effect.interval
    assert result.effect("dose", "lab").estimate is None
    with pytest.raises(bccd.DataError, match='no column is named "lab"'):
        result.effect("dose", "lab", table.drop(columns="lab"))


def test_an_effect_takes_what_the_command_takes(result, beach, stored, command, datasets):
    def typed(graph, *flags):
        question = ("--of", "discount", "--on", "ice_cream", "--format", "json")
        return command("effect", graph, datasets / "beach.csv", *question, *flags)

    def ask(graph, **options):
        return bccd.effect(graph, "discount", "ice_cream", beach, **options)

    assert ask(result).possible.share.sum() <= 1 and len(ask(result).possible) > 1
    assert ask(result, randomised="discount").to_json() == typed(stored, "--randomised", "discount")
    known = {"no_hidden_cause": [("discount", "ice_cream")]}
    assert ask(result, knowledge=known).to_json() == typed(
        stored, "--no-hidden-cause", "discount", "ice_cream"
    )
    own = ask(result, adjust=[], on_treated="no")
    assert own.to_json() == typed(stored, "--adjust", "", "--on-treated", "no") and own.treated == "no"
    graph = nx.DiGraph([("holiday", "discount"), ("holiday", "ice_cream"), ("discount", "ice_cream")])
    assert ask(graph).to_json() == typed("dag { holiday -> discount -> ice_cream  holiday -> ice_cream }")
    assert bccd.discover(beach, randomised="discount").effect("discount", "ice_cream").identified


def test_an_effect_remembers_the_missing_codes_and_draws_its_curve(clinic, tmp_path):
    table = clinic(1000)
    coded = table.assign(lab=table.lab.mask(table.index % 10 == 0, 12.5))
    effect = bccd.discover(coded, missing=12.5).effect("dose", "lab", coded, adjust="age")
    assert (
        effect.rows == (coded[["dose", "lab", "age"]].notna().all(axis=1) & (coded.lab != 12.5)).sum() <= 900
    )
    assert effect.dose_response["mean"].iloc[-1] > effect.dose_response["mean"].iloc[0]
    effect.save(tmp_path / "curve.svg")
    assert "<polyline" in (tmp_path / "curve.svg").read_text() and "<img" in effect._repr_html_()


def test_networkx(result):
    assert result.to_networkx().edges["sea", "rescues"]["marks"] == {"sea": "circle", "rescues": "arrow"}
    assert result.to_networkx().number_of_edges() == len(result.edges)
    causal, hidden = result.to_networkx("causal"), "hidden cause of ice_cream and swimmers"
    assert nx.is_directed_acyclic_graph(causal) and causal.nodes[hidden]["latent"]
    assert set(causal.edges) == set(nx.parse_gml(result.render("gml")).edges)
    assert causal.has_edge("sea", "rescues") and causal.has_edge("hidden cause of rescues and sea", "sea")
    assert nx.ancestors(result.to_networkx("possible"), "headline") == {
        hidden,
        "rescues",
        "swimmers",
        "sea",
        "holiday",
    }


def test_causal_learn_agrees_with_its_own_reader(result, tmp_path):
    result.save(tmp_path / "tetrad.txt")
    theirs, ours = txt2generalgraph(str(tmp_path / "tetrad.txt")), result.to_causal_learn()
    assert ours.get_node_names() == theirs.get_node_names() == result.names
    assert (ours.graph == theirs.graph).all()
    assert (result.to_matrix("causal-learn").to_numpy() == theirs.graph).all()
    pcalg = result.to_matrix("pcalg")
    assert (pcalg.loc["rescues", "headline"], pcalg.loc["headline", "rescues"]) == (2, 3)


SENTENCES = ["nothing causes holiday", "sea causes rescues", "discount directly causes ice_cream"]
VALUES = {
    "nothing_causes": "holiday",
    "causes": {"sea": "rescues"},
    "directly_causes": [("discount", "ice_cream")],
}


def test_knowledge_in_every_form_is_the_commands(beach, datasets, command, tmp_path):
    path = tmp_path / "what we know.txt"
    path.write_text("\n".join(SENTENCES))
    expected = command("discover", datasets / "beach.csv", "--knowledge", path, "--format", "json")
    for knowledge in SENTENCES, "\n".join(SENTENCES), VALUES, bccd.Knowledge(**VALUES), path, str(path):
        assert bccd.discover(beach, knowledge=knowledge).to_json() == expected


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (
            {"tiers": [["sea", "holiday"], "*", "headline"]},
            "/knowledge\naddtemporal\n1 sea holiday\n2 *\n3 headline",
        ),
        (
            {"does_not_cause": {"sea": ["rescues", "litter"]}},
            ["sea does not cause rescues", "sea does not cause litter"],
        ),
        ({"does_not_directly_cause": [["sea", "rescues"]]}, "sea does not directly cause rescues"),
        ({"causes_nothing": ["sea"]}, "sea causes nothing"),
    ],
)
def test_each_relation_is_its_sentence(values, text, beach):
    assert bccd.discover(beach, knowledge=values) == bccd.discover(beach, knowledge=text)


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"causes": [("sea", "rescues"), ("rescues", "sea")]}, "contradicts itself"),
        ({"nothing_causes": "see"}, "sea"),
        ({"cause": []}, "has the key 'cause'"),
        ({"causes": ("sea", "rescues")}, "give a list of pairs"),
        ({"tiers": {"sea", "rescues"}}, "tiers have an order"),
        ([("sea", "rescues")], "no sentence"),
    ],
)
def test_bad_knowledge_is_refused(knowledge, message, beach):
    with pytest.raises(bccd.KnowledgeError, match=message) as raised:
        bccd.discover(beach, knowledge=knowledge)
    again = pickle.loads(pickle.dumps(raised.value))
    assert (type(again), str(again)) == (bccd.KnowledgeError, str(raised.value))


def test_a_report_has_a_title_and_effects(beach, tmp_path):
    result = bccd.discover(beach)
    effect = result.effect("swimmers", "rescues", beach)
    result.save(tmp_path / "report.html", title="the town", effects=[effect])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<h1>What causes what in the town</h1>" in page and f"{effect.estimate:+.2f}" in page
    assert "For a methods section" in result.render("full") and 'render("full")' in repr(result)
