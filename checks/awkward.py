"""The beach table under column names that are markup, formulas or syntax in one format or another."""

import csv
from pathlib import Path

DATASETS = Path(__file__).resolve().parent.parent / "datasets"
NAMES = [
    "<b>",
    "% Größe",
    "blood pressure",
    "=1+1",
    "</script><img src=x>",
    'say "hi" &amp;',
    "a;b,c",
    "back\\n",
]


def write_table(path: Path, names: list[str] = NAMES) -> None:
    with (DATASETS / "beach.csv").open(newline="") as source:
        rows = list(csv.reader(source))[1:]
    with path.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([names, *rows])
