"""The result of discovery, and the answers that it gives."""

import base64
import html
import json
import warnings
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, Unpack

import pandas as pd

from . import _native
from ._columns import spell
from ._effect import Effect, EffectOptions, estimate
from ._errors import CUT_SHORT, Error, Note, choice
from ._report import Report, Stored, add_hidden_causes, frame, symbol
from ._tables import FilePath, Table

if TYPE_CHECKING:
    import networkx as nx
    from causallearn.graph.GeneralGraph import GeneralGraph

Convention: TypeAlias = Literal["pcalg", "causal-learn"]
# A notebook shows the summary of a graph with more edges: its picture would be too small to read.
_MOST_DRAWN = 300


class Explanation(Report):
    """What a result claims about two variables, how likely that is, and why."""

    title: str
    meaning: str
    findings: list[dict[str, Any]]


class Discovery(Stored):
    """A partial ancestral graph (PAG) with its probabilities and reasons. It draws itself in a notebook.

    At each end of an edge, a tail says that this variable causes the other, directly or not. An arrowhead
    says that it does not, and a circle that the data leave it open. Variables are sorted by name.
    """

    def __init__(self, result: _native.Discovery, data_file: Path | None = None) -> None:
        self._result, self._data_file = result, data_file

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Reads what `to_json` or the command wrote. `bccd.load` reads a file."""
        return cls(_native.Discovery(text))

    @property
    def names(self) -> list[str]:
        """The variables' names."""
        return [variable["name"] for variable in self._fields["variables"]]

    @property
    def variables(self) -> pd.DataFrame:
        """Each variable's `name` and `type`, and its `levels` if it is discrete."""
        rows = ({"levels": None} | variable for variable in self._fields["variables"])
        return frame(rows, name=str, type=str, levels=object)

    @property
    def model(self) -> pd.DataFrame:
        """What was fitted for each variable: its `scale`, and the lists of docs/result-format.md."""
        lists = ("curves", "interactions", "spread_by", "computed_from", "function_of")
        rows = ({key: [] for key in lists} | model for model in self._fields.get("model", []))
        return frame(rows, name=str, scale=str, **dict.fromkeys(lists, object))

    @property
    def edges(self) -> pd.DataFrame:
        """A row for each edge: its marks, their probabilities, and what backs them.

        In a time series each edge holds at every step, and is listed with its later end in the present.
        """
        lags = self.time["lags"] if self.time else 0
        past = tuple(f"[t-{lag + 1}]" for lag in range(lags))
        edges = (edge for edge in self._fields["edges"] if not all(edge[end].endswith(past) for end in "ab"))
        stated = {
            (each["kind"], each["from"], each["to"][0]): each["p"] for each in self._fields["statements"]
        }

        def chance(edge: dict[str, Any], at: str, other: str) -> Any:
            if edge[f"basis_{at}"] == "knowledge":
                return None
            if edge[f"mark_{at}"] == "circle":
                return edge.get(f"p_mark_{at}", {}).get("circle")
            return stated.get(
                ("cause" if edge[f"mark_{at}"] == "tail" else "not_cause", edge[at], edge[other])
            )

        def row(edge: dict[str, Any]) -> dict[str, Any]:
            chances = {"p_mark_a": chance(edge, "a", "b"), "p_mark_b": chance(edge, "b", "a")}
            return edge | chances | {"edge": symbol(edge["mark_a"], edge["mark_b"])}

        return frame(
            map(row, edges),
            **dict.fromkeys(["a", "edge", "b", "mark_a", "mark_b"], str),
            **dict.fromkeys(["p_adjacent", "p_mark_a", "p_mark_b"], float),
            **dict.fromkeys(["basis_a", "basis_b"], str),
        )

    @property
    def statements(self) -> pd.DataFrame:
        """Claims about ancestry, the most probable first. Only the kind `cause_either` has an `or_to`."""
        rows = (
            statement | dict(zip(("to", "or_to"), [*statement["to"], None], strict=False))
            for statement in self._fields["statements"]
        )
        return frame(rows, **{"kind": str, "from": str, "to": str, "or_to": object, "p": float})

    @property
    def non_edges(self) -> pd.DataFrame:
        """Pairs without an edge: what separates them, and how far the data support that."""
        rows = self._fields["non_edges"]
        return frame(
            rows, a=str, b=str, p_adjacent=float, verdict=str, separator=object, largest_effect=float
        )

    @property
    def set_aside(self) -> pd.DataFrame:
        """The columns that took no part, with the reasons."""
        return frame(self._fields["set_aside"], name=str, reason=str)

    @property
    def missing(self) -> pd.DataFrame:
        """The `name` of each column that has missing `cells`, and their number."""
        return frame(self._fields.get("missing", []), name=str, cells=int)

    @property
    def targets(self) -> pd.DataFrame:
        """Each `variable` that experiments set, and in how many `rows`."""
        return frame(self._fields.get("targets", []), variable=str, rows=int)

    @property
    def contexts(self) -> pd.DataFrame:
        """A row for each `context` and each `variable` that it may act on, with `p` and `strength`."""
        contexts = self._fields.get("contexts", [])
        rows = ({"context": each["name"]} | action for each in contexts for action in each["acts_on"])
        return frame(rows, context=str, variable=str, p=float, strength=float)

    @property
    def groups(self) -> dict[str, Any] | None:
        """How the rows were grouped, if they were: the fields of docs/result-format.md."""
        return dict(self._fields["groups"]) if "groups" in self._fields else None

    @property
    def time(self) -> dict[str, Any] | None:
        """How they were placed in time, if they were, with the `lags`."""
        return dict(self._fields["time"]) if "time" in self._fields else None

    @property
    def next_experiments(self) -> pd.DataFrame:
        """The variables most worth randomising, and the neighbours to watch."""
        return frame(
            json.loads(self._result.next_experiments()), target=str, watch=object, expected_circles=float
        )

    @property
    def complete(self) -> bool:
        """False if a time limit cut the run short."""
        return bool(self._fields["complete"])

    @property
    def rows(self) -> int:
        """The number of rows analysed."""
        return int(self._fields["rows"])

    @property
    def notes(self) -> list[str]:
        """What you should know, such as columns set aside and knowledge that the data contradict."""
        return self._result.cautions()

    @property
    def assumptions(self) -> list[str]:
        """What the result takes for granted."""
        return list(self._fields["assumptions"])

    def explain(self, a: Hashable, b: Hashable) -> Explanation:
        """Says what the result claims about two variables, with or without an edge, and why."""
        return Explanation(self._result.explain(spell(a), spell(b)))

    def effect(
        self, of: Hashable, on: Hashable, data: "Table | None" = None, **options: Unpack[EffectOptions]
    ) -> Effect:
        """Estimates the total effect of `of` on `on` from `data`. `bccd.effect` describes the options."""
        return estimate(self._result, of, on, data, **options)

    def to_json(self) -> str:
        """The whole result, byte for byte as the command writes it."""
        return self.render("json")

    def render(
        self, format: str = "text", *, title: str | None = None, effects: Iterable[Effect] = ()
    ) -> str:
        """The result in any of the command's formats, such as "full", "tetrad", "svg" or "causal-learn".

        The summary and the report call the data `title`, or else by their file. The report shows `effects`.
        """
        if title is None and self._data_file is not None:
            title = self._data_file.name.split(".")[0]
        stored = [effect.to_json() for effect in effects]
        return self._result.render(choice("format", format, _native.FORMATS), title, stored)

    def save(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        title: str | None = None,
        effects: Iterable[Effect] = (),
    ) -> None:
        """Writes a file in the format of its extension. Only .json holds everything, and can be loaded."""
        path = Path(path).expanduser()
        if path.resolve() == self._data_file:
            raise Error(f"{path} holds the data, and would be overwritten; give another name")
        _native.write_text(path, self.render(format or _native.format_of(path), title=title, effects=effects))

    def to_networkx(self, edges: Literal["all", "causal", "possible"] = "all") -> "nx.Graph[str]":
        """The graph for networkx. An edge between variables has `p_adjacent`, and `marks` by its ends.

        In the directed graphs each hidden cause is a node of its own, with the attribute `latent=True`.

        Args:
            edges: `"all"` gives an undirected graph. `"causal"` gives a DAG for DoWhy: one of the graphs that
                the result stands for, with all the hidden causes that it can have. `"possible"` has an arc
                from A to B wherever A may cause B, so `A o-o B` has two, and a hidden cause for each `<->`.
        """
        import networkx as nx

        if edges not in ("all", "causal", "possible"):
            raise Error(f"edges is {edges!r}; give 'all', 'causal' or 'possible'")
        graph: nx.Graph[str] = nx.Graph() if edges == "all" else nx.DiGraph()
        result = self._exported().to_dict()
        graph.graph["complete"] = self.complete
        graph.add_nodes_from((variable.pop("name"), variable) for variable in result["variables"])
        arrows, hidden = self._result.most_confounded() if edges == "causal" else ([], [])
        chosen = set(arrows)
        for edge in result["edges"]:
            pair, marks = (edge["a"], edge["b"]), {edge["a"]: edge["mark_a"], edge["b"]: edge["mark_b"]}
            for arc in pair, pair[::-1]:
                if arc in chosen or edges == "all" or (edges == "possible" and marks[arc[0]] != "arrow"):
                    graph.add_edge(*arc, marks=marks, p_adjacent=edge["p_adjacent"])
            if edges == "possible" and set(marks.values()) == {"arrow"}:
                hidden.append(pair)
        add_hidden_causes(graph, hidden)
        return graph

    def to_causal_learn(self) -> "GeneralGraph":
        """The graph as a `GeneralGraph`, with nodes in the order of `names`. Needs causal-learn."""
        from causallearn.graph.Edge import Edge
        from causallearn.graph.Endpoint import Endpoint
        from causallearn.graph.GeneralGraph import GeneralGraph
        from causallearn.graph.GraphNode import GraphNode

        nodes = {name: GraphNode(name) for name in self._exported().names}
        graph = GeneralGraph(list(nodes.values()))
        for edge in self._fields["edges"]:
            ends = (Endpoint[edge[mark].upper()] for mark in ("mark_a", "mark_b"))
            graph.add_edge(Edge(nodes[edge["a"]], nodes[edge["b"]], *ends))
        return graph

    def to_matrix(self, convention: Convention) -> pd.DataFrame:
        """The adjacency matrix in one of two conventions, which differ in both index and code.

        In pcalg's, entry (i, j) is the mark at j: 1 circle, 2 arrowhead, 3 tail. In causal-learn's, it is the
        mark at i: -1 tail, 1 arrowhead, 2 circle.
        """
        is_pcalg = choice("convention", convention, Convention) == "pcalg"
        return pd.DataFrame(self._exported()._result.matrix(is_pcalg), index=self.names, columns=self.names)

    def _exported(self) -> Self:
        """Warns of a run that was cut short, where the result is turned into something that cannot say so."""
        if not self.complete:
            warnings.warn(CUT_SHORT, Note, stacklevel=3)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return self.render("text").rstrip("\n")

    def _repr_svg_(self) -> str | None:
        return self.render("svg") if len(self._fields["edges"]) <= _MOST_DRAWN else None

    def _repr_html_(self) -> str | None:
        """The picture with the notes under it, since it alone would not show that a column is absent."""
        if not self.notes or (svg := self._repr_svg_()) is None:
            return None
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f'<img src="{source}" alt="The graph" style="max-width: 100%"><ul>{notes}</ul>'
