"""Holds discovery to its targets on public tables and on the benchmark. Needs numpy and pandas.

Usage: python checks/discovery.py BCCD SHARED
"""

import csv
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from desk import Desk, open_desk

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


def benchmark(desk: Desk, kit: Path) -> None:
    def script(name: str, *arguments: object) -> str:
        command = [sys.executable, "-B", str(kit / name), *map(str, arguments)]
        return subprocess.check_output(command, cwd=desk.folder, text=True)

    def figures(out: str, *flags: str) -> Any:
        script("run.py", desk.binary, "suite", out, "--", *flags)
        return json.loads(script("score.py", "suite", out, "--json"))[out]

    for families in ("[!s]*", "skewed-*"):
        script("make_suite.py", "suite", "--only", families)
    local, default = figures("local", "--no-refine"), figures("default")
    for name, pooled, limits in (
        ("--no-refine", local["all"], {"error": 0.45}),
        ("default", default["all"], {"error": 0.30, "false": 0.07, "ece": 0.03}),
    ):
        desk.expect(pooled["done"] == pooled["cases"] and pooled["legal"] == 1, f"{name}: every PAG is legal")
        for figure, limit in limits.items():
            desk.expect(pooled[figure] <= limit, f"{name}: {figure} is {pooled[figure]:.3f}, at most {limit}")
    for family, peer in BEST_PEERS.items():
        error = default[family]["error"]
        desk.expect(error <= peer + 0.03, f"{family}: error is {error:.3f}, the best peer's {peer}")


def main() -> None:
    shared = Path(sys.argv[2]).resolve()
    with open_desk(sys.argv[1]) as desk:
        public_tables(desk, shared / "data")
        benchmark(desk, shared / "bench")


if __name__ == "__main__":
    main()
