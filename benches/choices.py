"""Compares three experiments from `bccd plan --best` with three on random variables, by the loss removed.

Each system is linear, with 12 variables and 3 hidden causes. It has 1,000 observations, and an experiment has
500 rows.
"""

import json
import subprocess
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kit.dags import Dag, Rng, observed_in
from kit.graphs import Parents, dag_to_mag, to_edges
from kit.mechanisms import Column, weight
from kit.scoring import figures, tally

OBSERVED, ROWS_EACH, EXPERIMENTS = 1000, 500, 3


class System:
    def __init__(self, parents: Parents, rng: Rng) -> None:
        self.weights = {v: {p: weight(rng) for p in causes} for v, causes in parents.items()}
        self.names = sorted(observed_in(parents))
        self.scales: dict[str, float] = {}

    def rows(self, count: int, target: str, rng: Rng) -> pd.DataFrame:
        """The first call fixes the units, in which every variable is standard."""
        columns: dict[str, Column] = {}
        for v, weights in self.weights.items():
            x = sum((w * columns[p] for p, w in weights.items()), rng.normal(size=count))
            x = x / self.scales.setdefault(v, float(x.std()))
            columns[v] = 1 + rng.normal(size=count) if v == target else x
        return pd.DataFrame({v: columns[v] for v in self.names}).assign(do=target)


def ask(binary: Path, *arguments: object) -> Any:
    return json.loads(subprocess.check_output([binary, *map(str, arguments), "--format", "json"]))


def losses(binary: Path, seed: int, number: int) -> list[float]:
    """After observing, after the best experiments, and after random ones."""
    rng = np.random.default_rng([seed, number])
    parents = Dag(12, 3, 2.5)(rng)
    system = System(parents, rng)
    truth = {"observed": system.names, "parents": parents, "mag": to_edges(dag_to_mag(parents, system.names))}
    seen = system.rows(OBSERVED, "", rng)
    with tempfile.TemporaryDirectory() as folder:
        table, stored = Path(folder, "rows.csv"), Path(folder, "result.json")

        def after(targets: list[str]) -> Any:
            tables = [seen, *(system.rows(ROWS_EACH, target, rng) for target in targets)]
            pd.concat(tables).to_csv(table, index=False, float_format="%.6g")
            return ask(binary, "discover", table, "--threads", 1)

        first = after([])
        stored.write_text(json.dumps(first))
        plan = ask(binary, "plan", stored, "--best", EXPERIMENTS)
        best = [plan["variables"][each["set"][0]["variable"]]["name"] for each in plan["experiments"]]
        random = [str(v) for v in rng.choice(system.names, EXPERIMENTS, replace=False)]
        return [figures(tally(truth, result))["loss"] for result in (first, after(best), after(random))]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("bccd", type=Path)
    parser.add_argument("--systems", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(partial(losses, args.bccd.resolve(), args.seed), range(args.systems)))
    before, best, random = np.mean(found, axis=0)
    print(
        f"Loss: {before:.3f} observed, {best:.3f} after the best experiments, {random:.3f} after random ones."
    )
    print(f"The best remove {(before - best) / (before - random):.2f} times as much.")


if __name__ == "__main__":
    main()
