"""Gives the command input past each stated limit, under a cap on memory and on processor time.

Usage: python checks/limits.py BCCD
"""

import gzip
import os
import random
import resource
import sys

from desk import Desk, open_desk

MEMORY_BYTES = 3_000_000_000
PROCESSOR_SECONDS = 20


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


def write_inputs(desk: Desk) -> None:
    def names(count: int) -> list[str]:
        return [f"x{v}" for v in range(count)]

    def coin(name: str, parents: str = "") -> str:
        table = f"probability ({name} {parents}) {{ default 0.5, 0.5; }}"
        return f"variable {name} {{ type discrete [2] {{ a, b }}; }} {table}\n"

    desk.write("small.csv", "a,b\n" + "no,no\nno,yes\nyes,yes\n" * 10)
    desk.write("wide.csv", ",".join(names(10_001)) + "\n" + "1," * 10_000 + "1\n")
    desk.write("levels.csv", "a,b\n" + "".join(f"{name},{len(name)}\n" for name in names(1_001) * 2))
    chance = random.Random(1)
    rows = [names(1_000)] + [[f"{chance.random():.4f}" for _ in range(1_000)] for _ in range(30)]
    desk.write("thousand.csv", "".join(",".join(row) + "\n" for row in rows))
    # Members of a gzip file simply follow each other, so a long file is cheap to make.
    (desk.folder / "long.gz").write_bytes(
        gzip.compress(b"a,b\n") + gzip.compress(b"0,1\n1,1\n" * 500_000) * 51
    )
    (desk.folder / "line.gz").write_bytes(gzip.compress(b"x" * 10_000_000) * 1_000)
    (desk.folder / "quote.gz").write_bytes(
        gzip.compress(b'a,b\n1,"') + gzip.compress(b"1,2\n" * 1_000_000) * 500
    )
    for name, start in (("huge.csv", b"a,b\n"), ("huge.xlsx", b"PK\3\4"), ("huge.json", b"{")):
        (desk.folder / name).write_bytes(start)
        os.truncate(desk.folder / name, 600_000_000 if name.endswith("xlsx") else 21_000_000_000)
    desk.write("required.txt", "x* causes x*\n")
    desk.write("nodes.txt", f"dag {{ {' '.join(names(10_001))} }}")
    causes, effects = " ".join(names(4_000)[:2_000]), " ".join(names(4_000)[2_000:])
    desk.write("edges.txt", f"dag {{ {{{causes}}} -> {{{effects}}} }}")
    desk.write("nested.txt", "dag " + "{" * 100_000)
    desk.write("tetrad.txt", f"Graph Nodes:\n{';'.join(names(10_001))}\nGraph Edges:\n")
    desk.write("component.txt", f"dag {{ {' <-> '.join(names(40))} }}")
    desk.write("forty.bif", "".join(map(coin, names(40))))
    desk.write("table.bif", "".join(map(coin, names(40))) + coin("y", "| " + ", ".join(names(40))))
    desk.write("nodes.bif", "".join(map(coin, names(10_001))))
    desk.write("plan.csv", "x0,rows\na,900000000000\n")


REFUSALS = {
    "discover wide.csv": "the limit is 10000",
    "discover long.gz": "50000000 rows",
    "discover levels.csv --discrete a": "1000 categories",
    "discover line.gz": "16 MB",
    "discover quote.gz": "quote",
    "discover huge.csv": "20 GB",
    "discover huge.xlsx": "500 MB",
    "discover small.csv --knowledge huge.json": "32 MB",
    "discover thousand.csv --knowledge required.txt": "100000 pairs",
    "show huge.json": "1000 MB",
    "plan nodes.txt": "10000 variables",
    "plan tetrad.txt": "10000 variables",
    "plan edges.txt": "1000000 edges",
    "plan nested.txt": "nested",
    "plan component.txt --levels forty.bif": "too large to tabulate",
    "plan component.txt --levels forty.bif --unknown-graph --max-component 5 --max-parents 5": "experiments",
    "simulate table.bif --rows 1": "cells",
    "simulate nodes.bif --rows 1": "10000 variables",
    "simulate forty.bif --plan plan.csv": "rows were asked for",
}


def main() -> None:
    with open_desk(sys.argv[1]) as desk:
        write_inputs(desk)
        for command, words in REFUSALS.items():
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            done = desk.attempt(*command.split(), preexec_fn=cap)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            is_refused = done.returncode == 2 and words in done.stderr
            desk.expect(
                is_refused, f"{seconds:5.2f} s  {command}{'' if is_refused else ': ' + done.stderr[:300]}"
            )


if __name__ == "__main__":
    main()
