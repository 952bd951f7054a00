"""Runs `bccd discover` on the cases of a suite, and leaves each result and its times in OUT for score.py.

Whatever follows `--` goes to bccd, as in `-- --no-refine --threads 1`.
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from kit.cases import Case, find_cases
from kit.options import add_only, command_line
from kit.process import DiscoveryError, discover


def run(binary: Path, cases: Iterable[Case], out: Path, flags: Sequence[str]) -> None:
    for case in cases:
        try:
            cost = discover(binary, case.table, case.output(out, "json"), [*case.truth()["flags"], *flags])
        except DiscoveryError as error:
            print(error, file=sys.stderr)
        else:
            case.output(out, "time").write_text(f"{cost.seconds} {cost.cpu_seconds}")


def main() -> None:
    parser = command_line(__doc__, "bccd", "suite", "out")
    add_only(parser)
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:cut])
    run(args.bccd, find_cases(args.suite, args.only), args.out, sys.argv[cut + 1 :])


if __name__ == "__main__":
    main()
