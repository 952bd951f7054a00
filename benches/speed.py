"""Times the whole bccd process: beside each peer's search, on two threads, and on ever more rows.

Usage: PYTHONPATH=KIT python benches/speed.py BCCD WORK [peers] [threads] [sizes]

Each time is the median of three to nine runs, except that a peer runs once on a large case.
The peers need what the kit's peers.py lists.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean, median_low

import make_suite as kit
import numpy as np
import pandas as pd
import score
import suites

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


def once(binary: Path, data: Path, out: Path, flags: list[str]) -> tuple[float, float]:
    """Seconds, and megabytes of memory, which are never less than this script's own."""
    start = time.perf_counter()
    child = subprocess.Popen([binary, "discover", data, "-o", out, *flags], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, data
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def timed(binary: Path, data: Path, out: Path, flags: list[str]) -> tuple[float, float]:
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 or (len(runs) < 9 and sum(run[0] for run in runs) < 8):
        runs.append(once(binary, data, out, ["--threads", "1", *flags]))
    return median_low(runs)


def peer_seconds(peer: str, suite: Path, out: Path, family: str) -> tuple[float, float]:
    """The mean seconds of its search, and its error. Both are infinite if it gives no answer."""
    script = Path(kit.__file__).with_name("peers.py")
    command = [sys.executable, str(script), peer, str(suite), str(out), "--only", family]
    rows = []
    for _ in range(1 if family.startswith("scale-") else 3):
        subprocess.run([*command, "--timeout", str(PEER_TIMEOUT)], check=True, capture_output=True)
        rows += [
            (row["wall_s"], row["error"])
            for name, row in score.score(suite, out, family).items()
            if name == family
        ]
    return median_low(rows or [(np.inf, np.inf)])


def peers(binary: Path, work: Path) -> None:
    suite, out = work / "main", work / "timed"
    for family, flags, peer in RACES:
        cases = sorted(suite.glob(f"{family}.*"))
        runs = [timed(binary, case / "data.csv", out / f"{case.name}.json", flags) for case in cases]
        ours, row = fmean(run[0] for run in runs), score.score(suite, out, family)[family]
        print(
            family,
            *flags,
            f"{ours:.3f} s, {max(run[1] for run in runs):.0f} MB, error {row['error']:.3f},",
            end=" ",
        )
        print(f"legal {row['legal']:.0%};", end=" ", flush=True)
        theirs, error = peer_seconds(peer, suite, work / peer, family)
        print(f"{peer} {theirs:.3f} s, error {error:.3f}; {theirs / ours:.1f} times", flush=True)


def threads(binary: Path, work: Path) -> None:
    for data in sorted(work.glob("main/scale-*/data.csv")):
        # In turns, so that a drift in the machine's speed touches both alike.
        out = work / "timed" / "last.json"
        pairs = [[once(binary, data, out, ["--threads", count])[0] for count in "12"] for _ in range(5)]
        one, two = (median_low(times) for times in zip(*pairs, strict=True))
        print(f"{data.parent.name}: {one:.2f} s on one thread, {two:.2f} s on two; {one / two:.2f} times")


def sizes(binary: Path, work: Path) -> None:
    rng = np.random.default_rng(1)
    one_factor = {"H1": []} | {f"X{v}": ["H1"] for v in range(30)}
    complete = {f"X{v}": [f"X{u}" for u in range(v)] for v in range(30)}
    cases = {
        "5000 variables": lambda: kit.gaussian(5000, 500, 2.5, 2000, rng),
        "hub of degree 30": lambda: suites.additive(lambda rng: suites.with_hub(100, 8, 30, False, rng), rng),
        "30 columns of one factor": lambda: suites.additive(lambda _: one_factor, rng),
        "30 columns of a complete DAG": lambda: suites.additive(lambda _: complete, rng),
    }
    for kind, generate in (("continuous", kit.gaussian), ("binary", kit.binary)):
        for rows in (10**5, 10**6, 10**7):
            cases[f"{rows} rows of 8 {kind}"] = partial(generate, 8, 1, 2, rows, np.random.default_rng(1))
    for name, case in cases.items():
        data = work / f"{name}.csv"
        if not data.exists():
            columns = {v: x for v, x in case()[2].items() if v.startswith("X")}
            pd.DataFrame(columns).round(5).to_csv(data, index=False)
        seconds, megabytes = timed(binary, data, work / "timed" / "last.json", [])
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


def main() -> None:
    binary, work = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    (work / "timed").mkdir(exist_ok=True)
    for part in (peers, threads, sizes):
        if part.__name__ in sys.argv[3:] or len(sys.argv) == 3:
            part(binary, work)


if __name__ == "__main__":
    main()
