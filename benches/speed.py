"""Times the whole bccd process: beside each peer's search, on two threads, and on ever more rows.

Each time is the median of three to nine runs, except that a peer runs once on a large case.
"""

from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path
from statistics import fmean, median_low

import numpy as np
import pandas as pd

from kit.cases import Case, find_cases, is_for_timing
from kit.dags import Dag, WithHub, observed_in
from kit.graphs import Parents
from kit.mechanisms import binary, gaussian
from kit.options import add_names, command_line, is_at_hand
from kit.process import Cost, discover
from kit.scoring import score
from kit.worlds import World, continuous, sampled
from peers import run_peer

RACES = [
    ("gauss-50", ["--no-refine"], "port-gfci"),
    ("alarm", ["--no-refine"], "andrey-fci"),
    ("scale-gauss-200", ["--no-refine"], "port-gfci"),
    ("gauss-50", [], "tetrad-fcit"),
    ("insurance", [], "tetrad-fcit"),
    ("scale-gauss-200", [], "tetrad-fcit"),
    ("scale-gauss-1000", [], "andrey-gfci"),
    ("scale-hepar2", [], "andrey-fci"),
]
PEER_TIMEOUT = 150


def timed(bccd: Path, table: Path, result: Path, flags: list[str]) -> Cost:
    runs: list[Cost] = []
    while len(runs) < 3 or (len(runs) < 9 and sum(run.seconds for run in runs) < 8):
        runs.append(discover(bccd, table, result, ["--threads", "1", *flags]))
    return median_low(runs)


def peer_seconds(peer: str, cases: list[Case], out: Path) -> tuple[float, float]:
    """The mean seconds of its search on one family, and its error. Both are infinite without an answer."""
    family, rows = cases[0].family, []
    for _ in range(1 if is_for_timing(family) else 3):
        run_peer(peer, {}, cases, out, PEER_TIMEOUT)
        if row := score(cases, out).get(family):
            rows.append((row["wall_s"], row["error"]))
    return median_low(rows or [(inf, inf)])


def peers(bccd: Path, work: Path) -> None:
    suite, out = work / "main", work / "timed"
    for family, flags, peer in RACES:
        if not is_at_hand(family, suite / f"{family}.00"):
            continue
        cases = find_cases(suite, family)
        runs = [timed(bccd, case.table, case.output(out, "json"), flags) for case in cases]
        ours, megabytes = fmean(run.seconds for run in runs), max(run.megabytes for run in runs)
        row = score(cases, out)[family]
        print(family, *flags, f"{ours:.3f} s, {megabytes:.0f} MB, error {row['error']:.3f},", end=" ")
        print(f"legal {row['legal']:.0%};", end=" ", flush=True)
        theirs, error = peer_seconds(peer, cases, work / peer)
        print(f"{peer} {theirs:.3f} s, error {error:.3f}; {theirs / ours:.1f} times", flush=True)


def threads(bccd: Path, work: Path) -> None:
    for case in find_cases(work / "main", "scale-*"):
        once = partial(discover, bccd, case.table, work / "timed" / "last.json")
        # In turns, so that a drift in the machine's speed touches both alike.
        pairs = [[once(["--threads", count]).seconds for count in "12"] for _ in range(5)]
        one, two = (median_low(times) for times in zip(*pairs, strict=True))
        print(f"{case.name}: {one:.2f} s on one thread, {two:.2f} s on two; {one / two:.2f} times")


def large_worlds() -> dict[str, Callable[[], World]]:
    rng = np.random.default_rng(1)
    one_factor: Parents = {"H1": []} | {f"X{v}": ["H1"] for v in range(30)}
    complete = {f"X{v}": [f"X{u}" for u in range(v)] for v in range(30)}
    linear = partial(continuous, gaussian)
    worlds: dict[str, Callable[[], World]] = {
        "5000 variables": partial(linear, Dag(5000, 500, 2.5), 2000, rng),
        "hub of degree 30": partial(linear, WithHub(Dag(100, 8, 2), 30), 2000, rng),
        "30 columns of one factor": partial(linear, lambda _: one_factor, 2000, rng),
        "30 columns of a complete DAG": partial(linear, lambda _: complete, 2000, rng),
    }
    for kind, generate in (("continuous", linear), ("binary", partial(sampled, "discrete", binary))):
        for rows in (10**5, 10**6, 10**7):
            worlds[f"{rows} rows of 8 {kind}"] = partial(
                generate, Dag(8, 1, 2), rows, np.random.default_rng(1)
            )
    return worlds


def write_table(world: World, table: Path) -> None:
    table.parent.mkdir(parents=True, exist_ok=True)
    columns = {v: world.columns[v] for v in observed_in(world.parents)}
    pd.DataFrame(columns).round(5).to_csv(table, index=False)


def sizes(bccd: Path, work: Path) -> None:
    for name, generate in large_worlds().items():
        table = work / f"{name}.csv"
        if not table.exists():
            write_table(generate(), table)
        cost = timed(bccd, table, work / "timed" / "last.json", [])
        print(f"{name}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB", flush=True)


def main() -> None:
    parts = {"peers": peers, "threads": threads, "sizes": sizes}
    parser = command_line(__doc__, "bccd", "work")
    add_names(parser, parts)
    args = parser.parse_args()
    for name in args.names:
        parts[name](args.bccd, args.work)


if __name__ == "__main__":
    main()
