"""Runs another learner, a peer, on the cases of a suite. benches/README.md says what to install.

For each case it leaves in OUT the graph (.txt) and the times of the search alone (.time), for score.py,
or else the reason why there is none (.failed).
"""

import json
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kit.adapters import PEERS, Options
from kit.cases import Case, find_cases
from kit.options import add_only, command_line
from kit.worker import Worker


def run_peer(
    peer: str, options: Options, cases: Iterable[Case], out: Path, timeout: float, give_up: int = 2
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    worker, timeouts = Worker(peer, options), Counter[str]()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that the child is stopped too.
    try:
        for case in cases:
            graph, seconds, failed = (case.output(out, ending) for ending in ("txt", "time", "failed"))
            for stale in (graph, seconds, failed):
                stale.unlink(missing_ok=True)
            if timeouts[case.family] >= give_up:
                status, detail = "skipped", f"{timeouts[case.family]} timeouts in this family"
            else:
                status, detail = worker.run(case, timeout)
            timeouts[case.family] += status == "timeout"
            if status == "done":
                graph.write_text(detail[0])
                seconds.write_text(detail[1])
            else:
                failed.write_text(f"{status}: {detail}\n")
                print(f"{peer} {case.name} {status}: {detail}", file=sys.stderr)
    finally:
        worker.stop()


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    with suppress(ValueError):
        value = json.loads(value)
    return name, value


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("peer", choices=PEERS, metavar="peer", help=", ".join(PEERS))
    parser.add_argument("suite", type=Path)
    parser.add_argument("out", type=Path)
    add_only(parser)
    parser.add_argument("--timeout", type=float, default=30, metavar="S", help="seconds per search (30)")
    parser.add_argument("--give-up", type=int, default=2, metavar="N", help="timeouts that end a family (2)")
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="NAME=VALUE")
    args = parser.parse_args()
    cases = find_cases(args.suite, args.only)
    run_peer(args.peer, dict(args.set), cases, args.out, args.timeout, args.give_up)


if __name__ == "__main__":
    main()
