"""Whatever users pass as a graph, and the questions that any graph answers."""

import os
import re
import warnings
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import pandas as pd

from . import _native
from ._answers import Resolution
from ._columns import spell
from ._effect import Effect, EffectOptions, estimate
from ._errors import CUT_SHORT, Note
from ._network import Network
from ._report import Report, frame
from ._result import Discovery
from ._tables import FilePath, Table

if TYPE_CHECKING:
    import networkx as nx

GraphLike: TypeAlias = "Discovery | Resolution | Network | nx.DiGraph[Any] | FilePath"


def graph_text(graph: GraphLike) -> str:
    """The graph as a file would hold it. It warns of a result whose run was cut short."""
    text = _text(graph)
    if _native.is_cut_short(text):
        warnings.warn(CUT_SHORT, Note, stacklevel=3)
    return text


def _text(graph: GraphLike) -> str:
    if isinstance(graph, Discovery | Resolution):
        return graph.to_json()
    if isinstance(graph, Network):
        return _dagitty(graph.levels, graph.directed, graph.bidirected)
    if isinstance(graph, str) and ("{" in graph or "\n" in graph) and not os.path.exists(graph):
        return graph
    if isinstance(graph, str | os.PathLike):
        return _native.read_text(Path(graph).expanduser())
    import networkx as nx

    if not isinstance(graph, nx.DiGraph):
        raise TypeError(
            f"a {type(graph).__name__} is no causal graph; give a result of `discover` or `resolve`, "
            "dagitty text such as 'dag { A -> B  A <-> C }', a networkx DiGraph or a file's path"
        )
    latent = [node for node in graph if graph.nodes[node].get("latent")]
    return _dagitty(graph.nodes, graph.edges(), [], latent)


def _dagitty(
    nodes: Iterable[object],
    directed: Iterable[tuple[object, object]],
    bidirected: Iterable[tuple[object, object]],
    latent: Iterable[object] = (),
) -> str:
    def quoted(node: object) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", _native.tidy(spell(node))) + '"'

    lines = [*map(quoted, nodes), *(f"{quoted(node)} [latent]" for node in latent)]
    lines += [f"{quoted(a)} -> {quoted(b)}" for a, b in directed]
    lines += [f"{quoted(a)} <-> {quoted(b)}" for a, b in bidirected]
    return "\n".join(["dag {", *lines, "}"])


class GraphComparison(Report):
    """How one graph differs from a reference."""

    wrong_marks: int
    error: float
    false_claims: int | None
    adjacencies: dict[str, Any]
    arrowheads: dict[str, Any]
    tails: dict[str, Any]
    notes: list[str]

    @property
    def differences(self) -> pd.DataFrame:
        """The pairs on which the two differ, with the edge that each has."""
        return frame(self._fields["differences"], a=str, b=str, found=object, reference=object)


def compare(graph: GraphLike, reference: GraphLike) -> GraphComparison:
    """Scores a graph against one that is taken as true. Either may also be Tetrad's text."""
    return GraphComparison(_native.compare(graph_text(graph), graph_text(reference)))


def effect(
    graph: GraphLike,
    of: Hashable,
    on: Hashable,
    data: "Table | None" = None,
    **options: Unpack[EffectOptions],
) -> Effect:
    """Estimates the total effect of `of` on `on`, and says what that rests on.

    Args:
        graph: A result of `discover` or `resolve`, dagitty text such as `"dag { Z -> X -> Y  Z -> Y }"`, a
            networkx DiGraph, or the path of a file with any of these.
        data: The table, or new rows. Only the columns that bear on the effect are read, into memory, and in
            the way that discovery read them. Without it, you get the adjustment set and no estimate.
        **options: `adjust` lists your own adjustment set. `baseline` is the level of `of` that the others are
            compared with. `on_treated` is the level whose rows the effect is about, or True where that is 1,
            yes or true. `randomised` and `knowledge` add to what the graph knows. These and the rest are as
            for `discover`.
    """
    return estimate(graph._result if isinstance(graph, Discovery) else _text(graph), of, on, data, **options)
