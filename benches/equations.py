"""Measures `check`, `test` and `query` on continuous and mixed systems that the product did not simulate.

A system has six variables, each with one or two parents, and a hidden cause of two of them. `straight` ones
are linear and normal. `bent` ones have waves, saturation, products, skewed or heavy noise, and uneven
spreads. `mixed` ones are bent, with two variables cut into categories.
"""

import json
import subprocess
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kit.dags import Rng
from kit.mechanisms import Column, weight

NAMES = list("ABCDEF")
CURVES: list[Callable[[Column], Column]] = [
    lambda x: x,
    lambda x: 1.5 * np.tanh(1.5 * x),
    lambda x: x / 2 + np.sin(2 * x),
    lambda x: np.sqrt(1 + 2 * x * x) - 1.5,
]
NOISES: list[Callable[[Rng, int], Column]] = [
    lambda rng, rows: rng.normal(size=rows),
    lambda rng, rows: rng.exponential(size=rows) - 1,
    lambda rng, rows: rng.standard_t(5, size=rows) * 0.77,
]
# What happens to the changed variable's noise, whose spread is about 1, given its first parent.
CHANGES: dict[str, Callable[[Column, Column], Column]] = {
    "shift": lambda noise, _: noise + 0.25,
    "slope": lambda noise, cause: noise + 0.25 * cause,
    "spread": lambda noise, _: noise * 1.25,
}


class System:
    def __init__(self, family: str, rng: Rng) -> None:
        def kind(count: int) -> int:
            return 0 if family == "straight" else int(rng.integers(count))

        self.rng = rng
        self.parents = {
            v: {
                NAMES[u]: (weight(rng), CURVES[kind(len(CURVES))])
                for u in rng.permutation(at)[: rng.integers(1, 3)]
            }
            for at, v in enumerate(NAMES)
        }
        self.forms = {v: (NOISES[kind(len(NOISES))], 0.3 * kind(2), 0.4 * kind(2)) for v in NAMES}
        self.pair = sorted(map(str, rng.choice(NAMES, 2, replace=False)))
        self.categories = list(map(str, rng.choice(NAMES, 2, replace=False))) if family == "mixed" else []
        arrows = " ".join(f"{u} -> {v}" for v, causes in self.parents.items() for u in causes)
        self.graph = f"dag {{ {arrows} {' <-> '.join(self.pair)} }}"

    def draw(
        self, rows: int, settings: Mapping[str, str], change: tuple[str, str] | None = None
    ) -> pd.DataFrame:
        rng, values = self.rng, dict[str, Column]()
        hidden = 0.8 * rng.normal(size=rows)
        for v, causes in self.parents.items():
            if v in settings:
                is_random = settings[v] == "?"
                values[v] = rng.uniform(-2, 2, rows) if is_random else np.full(rows, float(settings[v]))
                continue
            law, product, unevenness = self.forms[v]
            inputs = [values[u] for u in causes]
            noise = law(rng, rows) * (1 + unevenness * np.tanh(inputs[0]) if inputs else 1)
            if change and change[0] == v:
                noise = CHANGES[change[1]](noise, inputs[0])
            total = (
                sum(w * curve(values[u]) for u, (w, curve) in causes.items())
                + noise
                + hidden * (v in self.pair)
            )
            total += product * inputs[0] * np.tanh(inputs[1]) if len(inputs) == 2 else 0
            values[v] = np.digitize(total, [-0.5, 0.5]) - 1.0 if v in self.categories else total
        return pd.DataFrame(values).assign(do="+".join(settings))

    def run(self, plan: pd.DataFrame, change: tuple[str, str] | None = None) -> pd.DataFrame:
        settings = [{v: row[v] for v in NAMES if row[v]} for _, row in plan.iterrows()]
        return pd.concat(
            self.draw(int(rows), own, change) for rows, own in zip(plan["rows"], settings, strict=True)
        )


def trial(binary: Path, family: str, rows: int, seed: int) -> dict[str, bool]:
    system = System(family, np.random.default_rng([rows, seed]))
    with tempfile.TemporaryDirectory() as scratch:

        def bccd(*arguments: object) -> Any:
            command = [str(binary), *map(str, arguments), "--format", "json"]
            done = subprocess.run(command, cwd=scratch, capture_output=True, check=True, text=True)
            return json.loads(done.stdout)

        def saved(name: str, table: pd.DataFrame) -> str:
            table.to_csv(Path(scratch, name), index=False, float_format="%.5g")
            return name

        def planned(cover: str) -> pd.DataFrame:
            bccd("plan", system.graph, "--levels", seen, "--cover", cover, "--rows", rows, "-o", "plan.csv")
            return pd.read_csv(Path(scratch, "plan.csv"), dtype=str, keep_default_na=False)

        def changed(second: pd.DataFrame) -> list[str]:
            return list(bccd("test", system.graph, first, saved("second.csv", second))["variables"])

        seen = saved("seen.csv", system.draw(300, {}))
        lean, full = planned("lean"), planned("full")
        first, both = (
            saved("first.csv", system.run(lean)),
            saved("both.csv", pd.concat([system.run(lean), system.run(full)])),
        )
        bccd("learn", system.graph, first, "-o", "model.json")
        fresh = saved("fresh.csv", system.run(lean))
        found = {
            "check": bccd("check", system.graph, both)["verdict"] == "rejected",
            "test": bool(changed(system.run(lean))),
            "test, other plan": bool(changed(system.run(full))),
            "test, learned model": bool(
                bccd("test", system.graph, fresh, "--model", "model.json")["variables"]
            ),
        }
        numbers = [v for v in NAMES if v not in system.categories]
        target = next(v for v in numbers[1:] if system.parents[v])
        blamed = {change: changed(system.run(lean, (target, change))) for change in CHANGES}
        found |= {f"{change} found": target in variables for change, variables in blamed.items()}
        found["another blamed"] = bool(set(blamed["shift"]) - {target, *system.pair})
        unconfounded = system.graph.replace(" <-> ", " ")
        found["hidden cause missed, rejected"] = bccd("check", unconfounded, both)["verdict"] == "rejected"
        cause = next(iter(system.parents[numbers[-1]]))
        low, high = bccd("query", "model.json", numbers[-1], "--do", f"{cause}=1")["interval"]
        found["interval holds"] = low <= system.draw(400_000, {cause: "1"})[numbers[-1]].mean() <= high
        return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rows", type=int, nargs="+", default=[400, 4000])
    parser.add_argument("--families", nargs="+", default=["straight", "bent", "mixed"])
    options = parser.parse_args()
    shares = {}
    with ProcessPoolExecutor() as pool:
        for family in options.families:
            for rows in options.rows:
                trials = pool.map(partial(trial, options.binary.resolve(), family, rows), range(options.runs))
                shares[family, rows] = pd.DataFrame(trials).mean()
    print(pd.DataFrame(shares).round(3).to_string())


if __name__ == "__main__":
    main()
