"""Times the whole bccd process: beside each peer's search, on two threads, and on ever more rows.

Each time is the median of three to nine runs. A run of over a minute, and a peer on a large case, run once.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from math import inf
from pathlib import Path
from statistics import fmean, median_low

import numpy as np
import pandas as pd

from kit.cases import Case, find_cases, is_for_timing
from kit.dags import Dag, Rng, WithHub, observed_in
from kit.graphs import Parents
from kit.mechanisms import binary, curved, gaussian
from kit.options import add_names, add_only, command_line
from kit.process import Cost, discover
from kit.scoring import Figures, score
from kit.worlds import World, continuous, sampled
from peers import run_peer

RACES = [
    ("main", "gauss-50", ["--no-refine"], "port-gfci"),
    ("main", "alarm", ["--no-refine"], "andrey-fci"),
    ("main", "scale-gauss-200", ["--no-refine"], "port-gfci"),
    ("main", "gauss-50", [], "tetrad-fcit"),
    ("main", "insurance", [], "tetrad-fcit"),
    ("main", "scale-gauss-200", [], "tetrad-fcit"),
    ("main", "scale-gauss-1000", [], "andrey-gfci"),
    ("main", "scale-hepar2", [], "andrey-fci"),
    ("worlds", "w-*", [], "tetrad-fcit-basis"),
    ("worlds", "scale-curved-200", [], "tetrad-fcit-basis"),
]
PEER_TIMEOUT = 150
BLANKED = " with a tenth blank"


def timed(bccd: Path, table: Path, result: Path, flags: list[str]) -> Cost:
    runs: list[Cost] = []
    while sum(run.seconds for run in runs) < (60 if len(runs) < 3 else 1) and len(runs) < 9:
        runs.append(discover(bccd, table, result, ["--threads", "1", *flags]))
    return median_low(runs)


def pooled(cases: list[Case], out: Path) -> Figures | None:
    rows = score(cases, out)
    return rows.get("all") or rows.get(cases[0].family)


def peer_seconds(peer: str, cases: list[Case], out: Path) -> tuple[float, float]:
    """The mean seconds of its search on these cases, and its error. Both are infinite without an answer."""
    rows = []
    for _ in range(1 if is_for_timing(cases[0].family) else 3):
        run_peer(peer, {}, cases, out, PEER_TIMEOUT)
        if row := pooled(cases, out):
            rows.append((row["wall_s"], row["error"]))
    return median_low(rows or [(inf, inf)])


def peers(bccd: Path, work: Path, only: str) -> None:
    out = work / "timed"
    for suite, families, flags, peer in RACES:
        cases = [case for case in find_cases(work / suite, families) if case.matches(only)]
        if not cases:
            print(f"Skipped {families}.", file=sys.stderr)
            continue
        runs = [timed(bccd, case.table, case.output(out, "json"), flags) for case in cases]
        ours, megabytes = fmean(run.seconds for run in runs), max(run.megabytes for run in runs)
        row = pooled(cases, out)
        assert row
        print(families, *flags, f"{ours:.3f} s, {megabytes:.0f} MB, error {row['error']:.3f},", end=" ")
        print(f"legal {row['legal']:.0%};", end=" ", flush=True)
        theirs, error = peer_seconds(peer, cases, work / peer)
        print(f"{peer} {theirs:.3f} s, error {error:.3f}; {theirs / ours:.1f} times", flush=True)


def threads(bccd: Path, work: Path, only: str) -> None:
    large = [case for suite in ("main", "worlds") for case in find_cases(work / suite, "scale-*")]
    for case in (case for case in large if case.matches(only)):
        once = partial(discover, bccd, case.table, work / "timed" / "last.json")
        # In turns, so that a drift in the machine's speed touches both alike.
        pairs = [[once(["--threads", count]).seconds for count in "12"] for _ in range(5)]
        one, two = (median_low(times) for times in zip(*pairs, strict=True))
        print(f"{case.name}: {one:.2f} s on one thread, {two:.2f} s on two; {one / two:.2f} times")


def large_worlds() -> dict[str, Callable[[Rng], World]]:
    one_factor: Parents = {"H1": []} | {f"X{v}": ["H1"] for v in range(30)}
    complete = {f"X{v}": [f"X{u}" for u in range(v)] for v in range(30)}
    linear = partial(continuous, gaussian)
    worlds: dict[str, Callable[[Rng], World]] = {
        "10000 variables": partial(linear, Dag(10_000, 1_000, 2.5), 2000),
        "hub of degree 30": partial(linear, WithHub(Dag(100, 8, 2), 30), 2000),
        "30 columns of one factor": partial(linear, lambda _: one_factor, 2000),
        "30 columns of a complete DAG": partial(linear, lambda _: complete, 2000),
    }
    for rows in (10**5, 10**6):
        worlds[f"{rows} rows of 15 curved"] = partial(continuous, curved, Dag(15, 3, 2.5), rows)
    for kind, generate in (("continuous", linear), ("binary", partial(sampled, "discrete", binary))):
        for rows in (10**5, 10**6, 10**7):
            worlds[f"{rows} rows of 8 {kind}"] = partial(generate, Dag(8, 1, 2), rows)
        for ending in ("", BLANKED):
            worlds[f"200000 rows of 20 {kind}{ending}"] = partial(generate, Dag(20, 4, 2.5), 200_000)
    return worlds


def write_table(name: str, table: Path) -> None:
    world = large_worlds()[name](np.random.default_rng(1))
    table.parent.mkdir(parents=True, exist_ok=True)
    cells = pd.DataFrame({v: world.columns[v] for v in observed_in(world.parents)}).round(5)
    if table.stem.endswith(BLANKED):
        cells = cells.convert_dtypes().mask(np.random.default_rng(0).random(cells.shape) < 0.1)
    cells.to_csv(table, index=False)


def sizes(bccd: Path, work: Path, only: str) -> None:
    for name in large_worlds():
        if not any(fnmatch(name, glob) for glob in only.split(",")):
            continue
        table = work / f"{name}.csv"
        if not table.exists():
            # Made here, the table would raise this script's peak memory, which bccd's process inherits.
            with ProcessPoolExecutor(1) as apart:
                apart.submit(write_table, name, table).result()
        cost = timed(bccd, table, work / "timed" / "last.json", [])
        print(f"{name}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB", flush=True)


def main() -> None:
    parts = {"peers": peers, "threads": threads, "sizes": sizes}
    parser = command_line(__doc__, "bccd", "work")
    add_names(parser, parts)
    add_only(parser)
    args = parser.parse_intermixed_args()
    for name in args.names:
        parts[name](args.bccd, args.work, args.only)


if __name__ == "__main__":
    main()
