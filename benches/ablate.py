"""Takes each constant of src/tuning.rs away in turn, or the named ones, and prints what changes.

It builds a copy of bccd in WORK that reads the constants from the environment, and runs it on the suites in
WORK/*/, which should be of other seeds than 1. NAME=VALUE tries another value, in JSON, and A+B takes two
away together.
"""

import json
import os
import re
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from math import hypot
from pathlib import Path

from kit.cases import Case, find_cases, read_json
from kit.neutral import NEUTRAL
from kit.options import command_line
from kit.process import discover
from kit.scoring import Tally, add_to, tally

ROOT = Path(__file__).resolve().parent.parent
COPIED = ("src", "rules", "python", "benches", "tests", "datasets", "askama.toml", "Cargo.toml", "Cargo.lock")
CONSTANT = re.compile(r"pub const (\w+): (.+?) = (.+);")
SETTABLE = r"""pub static \1: std::sync::LazyLock<\2> = std::sync::LazyLock::new(|| {
    std::env::var("BCCD_\1").map_or(\3, |text| serde_json::from_str(&text).unwrap())
});"""
Settings = tuple[tuple[str, str], ...]


def build(copy: Path) -> Path:
    for name in COPIED:
        for source in [ROOT / name, *(ROOT / name).rglob("*")]:
            if source.is_file():
                content, target = source.read_bytes(), copy / source.relative_to(ROOT)
                if source.name == "tuning.rs":
                    content = CONSTANT.sub(SETTABLE, content.decode()).encode()
                elif source.suffix == ".rs":
                    content = re.sub(rb"tuning::[A-Z_]+", rb"(*\g<0>)", content)
                elif source == ROOT / "Cargo.toml":
                    content += b'[lints.rust]\nunused_parens = "allow"\n'
                # Cargo rebuilds whatever is written anew.
                if not target.exists() or target.read_bytes() != content:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content)
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=copy, check=True)
    return copy / "target" / "release" / "bccd"


def cases_of(work: Path, families: str) -> list[Case]:
    """A family is taken from the suite `missing` only if it is named with it, as in missing/alarm."""
    found = [
        case
        for suite in sorted({path.parents[1] for path in work.glob("*/*/*/truth.json")})
        for case in find_cases(suite)
    ]
    prefix = {True: "missing/", False: ""}
    return [c for c in found if prefix[c.folder.parent.name == "missing"] + c.family in families.split(",")]


def measure(binary: Path, settings: Settings, seeds: int, case: Case) -> dict[str | tuple[str, int], float]:
    """The case's counts, summed over the seeds of the search, which are not independent evidence."""
    os.environ.update({f"BCCD_{name}": value for name, value in settings})
    result = binary.with_name(f"{os.getpid()}.json")
    truth, total = case.truth(), Tally(int)
    for seed in range(1, seeds + 1):
        flags = ["--threads", "1", "--seed", str(seed), *truth.get("flags", [])]
        total["cpu"] += discover(binary, case.table, result, flags).cpu_seconds
        add_to(total, tally(truth, read_json(result)))
    return dict(total)


@cache
def measure_all(binary: Path, settings: Settings, seeds: int, cases: tuple[Case, ...]) -> list[Tally]:
    with ProcessPoolExecutor() as pool:
        return [Tally(int, found) for found in pool.map(partial(measure, binary, settings, seeds), cases)]


def changes(before: list[Tally], after: list[Tally]) -> list[str]:
    """In the error and the Brier score, with standard errors; in false sure claims; and in time."""

    def total(key: str) -> list[float]:
        return [sum(t[key] for t in side) for side in (before, after)]

    def change(key: str) -> str:
        each = [(new[key] - old[key]) / total("true")[0] for old, new in zip(before, after, strict=True)]
        return f"{sum(each):+.3f} ± {hypot(*each):.3f}"

    false, cpu = total("sure_false"), total("cpu")
    return [change("wrong"), change("squares"), f"{false[0]} → {false[1]}", f"{cpu[1] / cpu[0]:.1f}"]


def main() -> None:
    known = {name: (families, value) for families, own in NEUTRAL.items() for name, value in own.items()}
    parser = command_line(__doc__, "work")
    parser.add_argument("names", nargs="*", default=list(known))
    parser.add_argument("--only", metavar="FAMILIES", help="other families than each constant's own")
    parser.add_argument(
        "--seeds", type=int, default=1, help="how many seeds of the search each case runs with"
    )
    args = parser.parse_intermixed_args()
    binary = build(args.work / "copy")
    for trial in args.names:
        parts = [part.partition("=") for part in trial.split("+")]
        settings = tuple((name, value or json.dumps(known[name][1])) for name, _, value in parts)
        cases = tuple(cases_of(args.work, args.only or known[parts[0][0]][0]))
        cells = changes(*(measure_all(binary, side, args.seeds, cases) for side in ((), settings)))
        print(
            f"| `{trial}` |", " | ".join([", ".join(value for _, value in settings), *cells]), "|", flush=True
        )


if __name__ == "__main__":
    main()
