"""Holds discovery to its targets on the benchmark and on public tables. Needs numpy and pandas.

Usage: python checks/discovery.py BCCD [SHARED]

Without the public data in SHARED/data, it runs the simulated families alone.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean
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
BEST_PEERS_ON_WORLDS = {
    "w-bent": 0.27,
    "w-bent-many-rows": 0.26,
    "w-cohort": 0.30,
    "w-counts": 0.32,
    "w-curved": 0.32,
    "w-interacting": 0.35,
    "w-likert": 0.43,
    "w-non-gaussian": 0.33,
    "w-precise": 0.14,
    "w-uneven": 0.22,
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


def light_tunnel(desk: Desk, data: Path) -> None:
    """Its settings were drawn at random, so nothing causes them."""
    colours = {"red", "green", "blue"}
    for seed in range(1, 6):
        result = desk.json("discover", data / "light-tunnel" / "reference.csv", "--seed", str(seed))
        names = [variable["name"] for variable in result["variables"]]
        settings = colours | {name for name in names if name.startswith(("pol_", "l_"))}
        sure = [each for each in result["statements"] if each["kind"] == "cause" and each["p"] >= 0.9]
        false = [each for each in sure if each["to"][0] in settings]
        false += [e for e in result["edges"] if {e["a"], e["b"]} <= settings and e["p_adjacent"] >= 0.9]
        ends = [(e[x], e[y], e[f"mark_{y}"]) for e in result["edges"] for x, y in ("ab", "ba")]
        heads = sum(x in colours and y not in settings and mark == "arrow" for x, y, mark in ends)
        claim = f"light tunnel, seed {seed}: {len(false)} false claims, {heads} arrowheads from colours"
        desk.expect(not false and heads >= 19, claim)


def conditions(desk: Desk, data: Path) -> None:
    arrows = [("Author", "Bar"), ("Author", "V6"), ("Author", "V8"), ("Bar", "Ctrl"), ("Bar", "V5")]
    arrows += [("V5", "V6"), ("V5", "V8"), ("V6", "V7")]

    def causes(x: str, y: str) -> bool:
        return any(a == x and (b == y or causes(b, y)) for a, b in arrows)

    command = ["discover", data / "pcalg" / "gmInt.csv", "--do-column", "target"]
    whole, confounded = desk.json(*command), desk.json(*command, "--ignore", "Author")
    desk.expect([(e["a"], e["b"]) for e in whole["edges"]] == arrows, "gmInt has its true edges")
    still_open = [(e["a"], e["b"]) for e in whole["edges"] if e["mark_b"] != "arrow"]
    desk.expect(still_open == [("Author", "Bar")], "gmInt has every arrowhead that its experiments decide")
    for name, result in ("gmInt", whole), ("gmInt without Author", confounded):
        ends = [(e[x], e[y], e[f"mark_{x}"]) for e in result["edges"] for x, y in ("ab", "ba")]
        claims = [(x, y, mark == "tail") for x, y, mark in ends if mark != "circle"]
        sure = [s for s in result["statements"] if s["p"] >= 0.9 and len(s["to"]) == 1]
        claims += [(s["from"], s["to"][0], s["kind"] == "cause") for s in sure]
        false = sum(causes(x, y) != is_cause for x, y, is_cause in claims)
        desk.expect(len(claims) > 10 and not false, f"{name}: {false} of {len(claims)} claims are false")

    lines = (data / "sachs" / "all_conditions.csv").read_text().splitlines(keepends=True)
    desk.write("sachs.csv", "".join(line for line in lines if line.split(",")[-1].strip() != "ly"))
    contexts = desk.json("discover", "sachs.csv", "--context", "condition")["contexts"]
    first = {context["name"]: context["acts_on"][0]["variable"] for context in contexts}
    desk.expect(first["u0126"] in ("Mek", "Erk"), f"Sachs: u0126 acts most clearly on {first['u0126']}")


def script(desk: Desk, name: str, *arguments: object) -> str:
    command = [sys.executable, "-B", str(BENCHES / name), *map(str, arguments)]
    return subprocess.check_output(command, cwd=desk.folder, text=True)


def figures(desk: Desk, suite: str, out: str, *flags: str) -> Any:
    script(desk, "run.py", desk.binary, suite, out, "--", *flags)
    return json.loads(script(desk, "score.py", suite, out, "--json"))[out]


def benchmark(desk: Desk, data: Path | None) -> None:
    families = [family for family in BEST_PEERS if data or family not in NETWORKS]
    script(desk, "suites.py", ".", "main", "--only", ",".join(families), *(["--data", data] if data else []))
    script(desk, "suites.py", ".", "worlds", "--only", "w-*")
    script(desk, "suites.py", "set", "worlds", "--only", "e-*")
    local, default = figures(desk, "main", "local", "--no-refine"), figures(desk, "main", "default")
    worlds = figures(desk, "worlds", "realistic")
    experiments = figures(desk, "set/worlds", "experiments")
    for name, pooled, limits in (
        ("--no-refine", local["all"], {"error": 0.45}),
        ("default", default["all"], {"error": 0.28, "false": 0.07, "sure": 0.012, "ece": 0.03}),
        ("w-*", worlds["all"], {"error": 0.17, "loss": 0.28, "false": 0.06, "sure": 0.02}),
        ("e-*", experiments["all"], {"loss": 0.23, "false": 0.04, "sure": 0.02}),
    ):
        desk.expect(pooled["done"] == pooled["cases"] and pooled["legal"] == 1, f"{name}: every PAG is legal")
        for figure, limit in limits.items():
            desk.expect(pooled[figure] <= limit, f"{name}: {figure} is {pooled[figure]:.3f}, at most {limit}")
    for found, peers, margin in (
        (default, {family: BEST_PEERS[family] for family in families}, 0.03),
        (worlds, BEST_PEERS_ON_WORLDS, 0.05),
    ):
        for family, peer in peers.items():
            error = found[family]["error"]
            desk.expect(error <= peer + margin, f"{family}: error is {error:.3f}, the best peer's {peer}")


def dependent_rows(desk: Desk) -> None:
    script(desk, "suites.py", "rows", "worlds", "--only", "r-*")
    # The search's seed moves a family's loss by about 0.02.
    runs = [figures(desk, "rows/worlds", f"dependent-{seed}", "--seed", seed) for seed in "123"]
    for family, limit in ("r-series", 0.16), ("r-sites", 0.37), ("r-visits", 0.35), ("r-selected", 0.45):
        loss = fmean(found[family]["loss"] for found in runs)
        desk.expect(loss <= limit, f"{family}: loss is {loss:.3f}, at most {limit}")
    false = fmean(found["r-selected"]["false"] for found in runs)
    desk.expect(false <= 0.08, f"r-selected: {false:.1%} of the marks are false, at most 8%")


def main() -> None:
    data = Path(sys.argv[2]).resolve() / "data" if len(sys.argv) > 2 else None
    with open_desk(sys.argv[1]) as desk:
        if data:
            public_tables(desk, data)
            light_tunnel(desk, data)
            conditions(desk, data)
        benchmark(desk, data)
        dependent_rows(desk)


if __name__ == "__main__":
    main()
