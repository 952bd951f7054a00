"""Samples of published Bayesian networks, with some of their common causes hidden."""

import re
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kit.dags import Rng
from kit.graphs import Parents
from kit.mechanisms import Column, draw
from kit.worlds import Columns, World


def network_file(data: Path, name: str) -> Path:
    return data / "networks" / f"{name}.bif"


def read_bif(text: str) -> tuple[Parents, dict[str, Column]]:
    """Each variable's table has an axis for each parent, and then one for itself."""

    def items(listing: str) -> list[str]:
        return [s.strip() for s in listing.split(",") if s.strip()]

    states = {v: items(s) for v, s in re.findall(r"variable\s+(\S+)\s*\{[^{]*\{([^}]*)\}", text)}
    parents: Parents = {}
    tables: dict[str, Column] = {}
    for head, body in re.findall(r"probability\s*\(([^)]*)\)\s*\{([^}]*)\}", text):
        v, _, given = (s.strip() for s in head.partition("|"))
        parents[v] = items(given)
        tables[v] = np.zeros([len(states[u]) for u in [*parents[v], v]])
        for context, numbers in re.findall(r"(?:table|\(([^)]*)\))([^;]*);", body):
            at = tuple(states[p].index(s) for p, s in zip(parents[v], items(context), strict=True))
            tables[v][at] = [float(x) for x in items(numbers)]
    return parents, tables


class Network(NamedTuple):
    name: str
    hidden: int
    rows: int

    def sample(self, data: Path, rng: Rng) -> World:
        parents, tables = read_bif(network_file(data, self.name).read_text(encoding="utf-8"))
        columns: Columns = {}
        for v in TopologicalSorter(parents).static_order():
            chances = tables[v][tuple(columns[p] for p in parents[v])]
            columns[v] = draw(rng, np.broadcast_to(chances, (self.rows, tables[v].shape[-1])))
        common = sorted(v for v in parents if sum(v in causes for causes in parents.values()) >= 2)
        chosen = list(rng.choice(common, self.hidden, replace=False))
        new = {v: f"H{chosen.index(v) + 1}" if v in chosen else f"X_{v}" for v in parents}
        renamed = {new[v]: [new[p] for p in causes] for v, causes in parents.items()}
        return World("discrete", renamed, {new[v]: x for v, x in columns.items()})
