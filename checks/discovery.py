"""Holds discovery to its targets on the benchmark and on public tables. Needs numpy and pandas.

Usage: python checks/discovery.py BCCD [SHARED]

Without the public data in SHARED/data, it runs the simulated families alone.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from desk import Desk, open_desk

BENCHES = Path(__file__).resolve().parent.parent / "benches"
# The error of the best peer on each family of seed 1.
BEST_PEERS = {
    "alarm": 0.269,
    "binary-12": 0.307,
    "binary-6": 0.473,
    "child": 0.391,
    "gauss-10": 0.504,
    "gauss-20": 0.302,
    "gauss-20-dense": 0.270,
    "gauss-20-few-rows": 0.566,
    "gauss-20-many-rows": 0.222,
    "gauss-50": 0.122,
    "insurance": 0.537,
    "mixed-15": 0.297,
    "skewed-20": 0.430,
}
NETWORKS = {"alarm", "child", "insurance"}


def public_tables(desk: Desk, data: Path) -> None:
    with (data / "sachs" / "graph_20.csv").open() as file:
        known = {frozenset(row) for row in csv.reader(file)}
    for name, flags, fewest in (("default", [], 5), ("--no-refine", ["--no-refine"], 6)):
        text = desk.run("discover", data / "pcalg" / "gmL.csv", "--format", "tetrad", *flags)
        desk.expect(
            text.split() == (data / "pcalg" / "gmL.pag.txt").read_text().split(), f"{name}: gmL is exact"
        )
        edges = desk.json("discover", data / "sachs" / "observational.csv", *flags)["edges"]
        found = sum(frozenset((edge["a"], edge["b"])) in known for edge in edges)
        claim = f"{name}: Sachs has {found} known adjacencies and {len(edges) - found} others"
        desk.expect(found >= fewest and len(edges) <= found + 1, claim)


def benchmark(desk: Desk, data: Path | None) -> None:
    def script(name: str, *arguments: object) -> str:
        command = [sys.executable, "-B", str(BENCHES / name), *map(str, arguments)]
        return subprocess.check_output(command, cwd=desk.folder, text=True)

    def figures(out: str, *flags: str) -> Any:
        script("run.py", desk.binary, "main", out, "--", *flags)
        return json.loads(script("score.py", "main", out, "--json"))[out]

    families = [family for family in BEST_PEERS if data or family not in NETWORKS]
    script("suites.py", ".", "main", "--only", ",".join(families), *(["--data", data] if data else []))
    local, default = figures("local", "--no-refine"), figures("default")
    for name, pooled, limits in (
        ("--no-refine", local["all"], {"error": 0.45}),
        ("default", default["all"], {"error": 0.30, "false": 0.07, "ece": 0.03}),
    ):
        desk.expect(pooled["done"] == pooled["cases"] and pooled["legal"] == 1, f"{name}: every PAG is legal")
        for figure, limit in limits.items():
            desk.expect(pooled[figure] <= limit, f"{name}: {figure} is {pooled[figure]:.3f}, at most {limit}")
    for family in families:
        error, peer = default[family]["error"], BEST_PEERS[family]
        desk.expect(error <= peer + 0.03, f"{family}: error is {error:.3f}, the best peer's {peer}")


def main() -> None:
    data = Path(sys.argv[2]).resolve() / "data" if len(sys.argv) > 2 else None
    with open_desk(sys.argv[1]) as desk:
        if data:
            public_tables(desk, data)
        benchmark(desk, data)


if __name__ == "__main__":
    main()
