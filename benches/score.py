"""Scores folders of results against a suite, family by family. benches/README.md defines the figures.

It needs only the standard library.
"""

import json
from pathlib import Path

from kit.cases import find_cases
from kit.options import add_only, command_line
from kit.scoring import Figures, score

COLUMNS = ["error", "loss", "adjF1", "decided", "false", "sure", "sure_n", "legal", "ece", "cpu_s"]


def print_table(scores: dict[str, dict[str, Figures]]) -> None:
    print(f"{'family':20}{'tool':24}{'done':>6}" + "".join(f"{c:>8}" for c in COLUMNS))
    for family in sorted({f for by_family in scores.values() for f in by_family}):
        rows = [(s[family], tool) for tool, s in scores.items() if family in s]
        for row, tool in sorted(rows, key=lambda r: r[0]["loss"]):
            done = f"{row['done']}/{row['cases']}"
            print(f"{family:20}{tool:24}{done:>6}" + "".join(f"{row[c]:8.3f}" for c in COLUMNS))


def main() -> None:
    parser = command_line(__doc__, "suite")
    parser.add_argument("out", type=Path, nargs="+")
    add_only(parser)
    parser.add_argument("--json", action="store_true", help="print {tool: {family: figures}}")
    args = parser.parse_args()
    cases = find_cases(args.suite, args.only)
    scores = {out.name: score(cases, out) for out in args.out}
    if args.json:
        print(json.dumps(scores, indent=1))
    else:
        print_table(scores)


if __name__ == "__main__":
    main()
