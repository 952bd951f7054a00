"""Gives DoWhy the graphs that bccd exports for it, and sees that they keep the confounding.

Usage: python checks/dowhy_exports.py BCCD
"""

import sys
import warnings
from itertools import permutations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from dowhy import CausalModel

import bccd
from desk import Desk, open_desk

BEACH = Path(__file__).resolve().parent.parent / "datasets" / "beach.csv"


def exports(desk: Desk, table: pd.DataFrame, *flags: str) -> dict[str, Any]:
    table.to_csv(desk.folder / "table.csv", index=False)
    desk.run("discover", "table.csv", *flags, "-o", "result.json", "-o", "graph.gml")
    graph = bccd.load(desk.folder / "result.json").to_networkx("causal")
    return {"GML": str(desk.folder / "graph.gml"), "networkx": graph}


def estimate(table: pd.DataFrame, graph: Any, method: str) -> float | None:
    """DoWhy's effect of x on y, if it finds it identified in this way."""
    model = CausalModel(table, "x", "y", graph=graph)
    estimand = model.identify_effect()
    if not estimand.estimands[method.split(".")[0]]:
        return None
    return float(model.estimate_effect(estimand, method_name=method).value)


def simulated(desk: Desk) -> None:
    """The effect of x on y is 0.5, and their plain slope is far from it."""
    random = np.random.default_rng(1)
    v, w, common = random.normal(size=(3, 5000))
    x = v + w + common + random.normal(size=5000)
    table = pd.DataFrame({"v": v, "w": w, "x": x, "y": 0.5 * x + 2 * common + random.normal(size=5000)})
    backdoor, instrument = "backdoor.linear_regression", "iv.instrumental_variable"

    measured = table.assign(**{'Größe "&lt;"': common})
    for name, graph in exports(desk, measured).items():
        found = estimate(measured, graph, backdoor)
        desk.expect(
            found is not None and abs(found - 0.5) < 0.05, f"{name}: DoWhy adjusts for a confounder ({found})"
        )

    desk.write("known.txt", "v, w are randomised\nv, w do not directly cause y")
    for name, graph in exports(desk, table, "--knowledge", "known.txt").items():
        desk.expect(
            estimate(table, graph, backdoor) is None, f"{name}: DoWhy finds no set against a hidden cause"
        )
        found = estimate(table, graph, instrument)
        desk.expect(
            found is not None and abs(found - 0.5) < 0.1, f"{name}: DoWhy uses the instruments ({found})"
        )


def beach(desk: Desk) -> None:
    """DoWhy finds a set for just those effects that bccd identifies by adjustment."""
    table = pd.read_csv(BEACH)
    for name, graph in exports(desk, table).items():
        result = bccd.load(desk.folder / "result.json")
        dag = result.to_networkx("causal")
        pairs = [(x, y) for x, y in permutations(table, 2) if nx.has_path(dag, x, y)]
        ours = {pair for pair in pairs if result.effect(*pair).verdict == "adjustment"}
        theirs = {
            pair
            for pair in pairs
            if CausalModel(table, *pair, graph=graph).identify_effect().estimands["backdoor"]
        }
        desk.expect(
            ours == theirs and 0 < len(ours) < len(pairs),
            f"{name}: both identify {len(ours)} of {len(pairs)} effects",
        )


def main() -> None:
    # DoWhy warns of each node that is no column.
    warnings.filterwarnings("ignore", module="dowhy")
    with open_desk(sys.argv[1]) as desk:
        simulated(desk)
        beach(desk)


if __name__ == "__main__":
    main()
