"""Tetrad's text format, in which the peers' graphs are stored. No name may hold a space."""

from collections.abc import Iterable

from kit.cases import Json
from kit.graphs import ARROW, CIRCLE, TAIL


def edge(a: str, mark_a: str, mark_b: str, b: str) -> str:
    """Marks are '-', 'o' or '>'; a lone arrowhead goes on the right, as Tetrad writes it."""
    if "-o>".index(mark_a) > "-o>".index(mark_b):
        return edge(b, mark_b, mark_a, a)
    return f"{a} {mark_a.replace('>', '<')}-{mark_b} {b}"


def write_graph(nodes: Iterable[str], edges: Iterable[str]) -> str:
    lines = "".join(f"{i}. {text}\n" for i, text in enumerate(sorted(edges), 1))
    return f"Graph Nodes:\n{';'.join(nodes)}\n\nGraph Edges:\n{lines}"


def read_edges(text: str) -> list[Json]:
    mark = {"-": TAIL, "<": ARROW, ">": ARROW, "o": CIRCLE}
    rows = [line.split() for line in text.partition("Graph Edges:")[2].splitlines()]
    return [
        {"a": r[1], "b": r[3], "mark_a": mark[r[2][0]], "mark_b": mark[r[2][2]]}
        for r in rows
        if len(r) >= 4 and r[0].rstrip(".").isdigit()
    ]
