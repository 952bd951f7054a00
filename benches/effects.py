"""How often the interval of `bccd effect` holds the true effect, from table to interval, discovery included.

python benches/effects.py target/release/bccd [--runs 100] [--seed 1] [FAMILY...]
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Column = NDArray[np.float64]
CURVES: list[Callable[[Column], Column]] = [
    lambda z: (z * z - 1) / 1.4,
    lambda z: 1.4 * np.sin(2 * z),
    lambda z: 1.3 * np.tanh(2 * z),
    lambda z: 1.6 * (np.abs(z) - 0.8),
    lambda z: np.exp(0.7 * z) - 1.3,
]


@dataclass(frozen=True)
class Case:
    """A table with the columns `x` and `y`, and the effect of one unit of `x`."""

    table: pd.DataFrame
    truth: float


def strong(random: np.random.Generator) -> float:
    return float(random.choice([-1, 1]) * random.uniform(0.4, 1.0))


def weak(random: np.random.Generator, rows: int) -> float:
    """Up to four standard errors, so that discovery mostly misses the edge."""
    return float(random.uniform(-4, 4) / np.sqrt(rows))


def treatment(random: np.random.Generator, drive: Column, is_binary: bool) -> Column:
    if is_binary:
        return (1.3 * drive + random.logistic(size=len(drive)) > 0).astype(float)
    return drive + random.normal(size=len(drive))


def study(random: np.random.Generator, weak_edges: str = "", is_curved: bool = False) -> Case:
    """`z` confounds, `v` and `w` cause only `x`, and `p` only `y`, but for the weak edges that are named."""
    rows, is_binary = int(random.choice([300, 1000, 3000])), bool(random.random() < 0.5)
    v, w, z, p = random.normal(size=(4, rows))
    slight = {name: weak(random, rows) if name in weak_edges else 0.0 for name in ("wy", "px", "xp")}
    curve = CURVES[random.integers(len(CURVES))] if is_curved else lambda z: z
    drive = strong(random) * v + strong(random) * w + strong(random) * curve(z) + slight["px"] * p
    x = treatment(random, drive, is_binary)
    unit = 2.0 if is_binary else 1.0
    p = p + unit * slight["xp"] * x
    direct, by_p = unit * (weak(random, rows) if "xy" in weak_edges else strong(random)), strong(random)
    y = direct * x + strong(random) * curve(z) + by_p * p + slight["wy"] * w + random.normal(size=rows)
    table = pd.DataFrame({"v": v, "w": w, "z": z, "p": p, "x": x, "y": y})
    return Case(table, direct + unit * slight["xp"] * by_p)


def random_graph(random: np.random.Generator, hidden: int = 0) -> Case:
    """Ten variables, a third of whose edges are weak. Half are curved, unless they lie below `x`."""
    rows, nodes = int(random.choice([300, 1000, 3000])), 10
    cause = int(random.integers(3, nodes - 1))
    outcome = int(random.integers(cause + 1, nodes))
    shared = np.zeros((nodes, rows))
    for _ in range(hidden):
        common = random.normal(size=rows)
        for node in random.choice(nodes, 2, replace=False):
            shared[node] += strong(random) * common
    columns: list[Column] = []
    slopes = np.zeros(nodes)
    for node in range(nodes):
        drive = shared[node]
        for parent in range(node):
            if random.random() < (0.6 if (parent, node) == (cause, outcome) else 0.3):
                weight = weak(random, rows) if random.random() < 1 / 3 else strong(random)
                standard = (columns[parent] - columns[parent].mean()) / columns[parent].std()
                is_curved = slopes[parent] == 0 and random.random() < 0.5
                drive = drive + weight * (CURVES[random.integers(4)](standard) if is_curved else standard)
                slopes[node] += weight * slopes[parent] / columns[parent].std()
        columns.append(treatment(random, drive, node == cause and random.random() < 0.5))
        slopes[node] += node == cause
    names = {cause: "x", outcome: "y"}
    table = pd.DataFrame({names.get(node, f"v{node}"): column for node, column in enumerate(columns)})
    return Case(table, float(slopes[outcome]))


FAMILIES: dict[str, Callable[[np.random.Generator], Case]] = {
    "strong": study,
    "curved": partial(study, is_curved=True),
    "weak-effect": partial(study, weak_edges="xy"),
    "weak-effect-curved": partial(study, weak_edges="xy", is_curved=True),
    "weak-confounders": partial(study, weak_edges="wy px"),
    "weak-mediator": partial(study, weak_edges="xy xp", is_curved=True),
    "random": random_graph,
    "random-hidden": partial(random_graph, hidden=2),
}


def ask(bccd: str, family: str, seed: int, run: int) -> dict[str, Any]:
    case = FAMILIES[family](np.random.default_rng([seed, run, *family.encode()]))
    with tempfile.TemporaryDirectory() as folder:
        data, result = Path(folder, "data.csv"), Path(folder, "result.json")
        case.table.to_csv(data, index=False, float_format="%.6g")
        subprocess.run(
            [bccd, "discover", data, "-o", result, "--threads", "1"], check=True, capture_output=True
        )
        question = [bccd, "effect", str(result), str(data), "--of", "x", "--on", "y", "--format", "json"]
        effect = json.loads(subprocess.run(question, check=True, capture_output=True).stdout)
    return scored(effect, case.truth) | {"family": family}


def scored(effect: dict[str, Any], truth: float) -> dict[str, Any]:
    def holds(interval: list[float]) -> bool:
        return interval[0] <= truth <= interval[1]

    row = {"verdict": effect["verdict"], "answered": "interval" in effect}
    if "interval" not in effect:
        return row | {"possible": float(any(holds(each["interval"]) for each in effect.get("possible", [])))}
    interval = effect["interval"]
    narrow = (effect["contrasts"] or [{}])[0].get("given_graph", interval)
    widening = np.ptp(interval) / np.ptp(narrow) if np.ptp(narrow) > 0 else np.nan
    return row | {
        "covered": float(holds(interval)),
        "given graph": float(holds(narrow)),
        "widening": widening,
    }


def measure(bccd: str, families: list[str], runs: int, seed: int) -> pd.DataFrame:
    """A row for each table."""
    with ThreadPoolExecutor(2) as pool:
        rows = [pool.submit(ask, bccd, family, seed, run) for family in families for run in range(runs)]
        columns = ["family", "verdict", "answered", "covered", "given graph", "widening", "possible"]
        return pd.DataFrame([row.result() for row in rows], columns=columns)


def summary(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    means = dict.fromkeys(["answered", "covered", "given graph", "possible"], "mean")
    groups = pd.concat([rows, rows.assign(**{by: "all"})]).groupby(by, sort=False)
    return groups.agg(means | {"widening": "median"}).assign(tables=groups.size()).round(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bccd")
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rows = measure(given.bccd, given.families, given.runs, given.seed)
    print(summary(rows, "family").to_string(), summary(rows, "verdict").to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
