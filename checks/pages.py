"""The reports that checks/report.py opens, each with the JSON that it shows."""

import csv
import json
import random
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import awkward

LONG_NAMES = [
    f"{name}_as_recorded_by_the_harbour_master_on_the_morning_of_each_day_in_the_season"
    for name in ("discount", "headline", "holiday", "icecream", "litter", "rescues", "sea", "swimmers")
]
KNOWLEDGE = "/knowledge\naddtemporal\n1 sea holiday\n2 swimmers\n3 rescues\n\ndiscount is randomised\n"
COMMANDS = """
discover beach.csv -o beach.json -o beach.html
discover long.csv --knowledge long.txt -o long.json -o long.html
discover beach.csv --knowledge knowledge.txt -o known.json -o known.html
discover pond.csv -o pond.json
effect pond.json pond.csv --of nitrate --on algae -o effect.json -o effect.html
show pond.json --effect effect.json -o pond.html
discover 8.csv -o 8.json -o 8.html -o 8.svg
discover 30.csv -o 30.json -o 30.html -o 30.svg
discover 200.csv -o 200.json -o 200.html -o 200.svg
simulate beach.bif --hide heat --rows 3000 -o seen.csv
discover seen.csv -o seen.json
plan seen.json --rows 60 -o plan.csv
simulate beach.bif --hide heat --plan plan.csv -o few.csv
resolve seen.json few.csv -o resolve.html -o resolve.json
plan seen.json -o plan.csv
simulate beach.bif --hide heat --plan plan.csv -o round.csv
discover seen.csv round.csv -o set.json -o set.html
test beach.dag.txt round.csv --model other.bif -o test.html -o test.json
rehearse beach.bif --hide heat --cannot-set sea,holiday -o rehearse.html -o rehearse.json
"""


@dataclass
class Page:
    binary: Path
    path: Path

    @property
    def result(self) -> Any:
        return json.loads(self.path.with_suffix(".json").read_text(encoding="utf-8"))

    def explain(self, a: str, b: str) -> Any:
        stored = str(self.path.with_suffix(".json"))
        command = [str(self.binary), "explain", stored, "--format", "json", "--", a, b]
        return json.loads(subprocess.check_output(command))


def write_linear_table(path: Path, variables: int) -> None:
    """500 rows from a random linear model, with some edges weak enough to be in doubt."""
    chance = random.Random(variables)
    columns: list[list[float]] = []
    for index in range(variables):
        parents = chance.sample(columns, min(index, chance.choice([0, 1, 2, 2])))
        weights = [chance.uniform(0.12, 0.7) for _ in parents]
        signal = [sum(w * p[row] for w, p in zip(weights, parents, strict=True)) for row in range(500)]
        columns.append([round(value + chance.gauss(0, 1), 4) for value in signal])
    with path.open("w", newline="") as table:
        csv.writer(table).writerows([[f"x{v}" for v in range(variables)], *zip(*columns, strict=True)])


def make(binary: Path, folder: Path, shared: Path | None) -> dict[str, Page]:
    shutil.copytree(awkward.DATASETS, folder, dirs_exist_ok=True)
    awkward.write_table(folder / "8.csv")
    awkward.write_table(folder / "long.csv", LONG_NAMES)
    for variables in (30, 200):
        write_linear_table(folder / f"{variables}.csv", variables)
    (folder / "knowledge.txt").write_text(KNOWLEDGE)
    (folder / "long.txt").write_text(f"{LONG_NAMES[0]} is randomised\n")
    # The same model with `headline`'s levels swapped: only that variable's mechanism differs.
    model = (folder / "beach.bif").read_text()
    swapped = re.sub(r"(variable headline .*?\{ )(\w+), (\w+)", r"\1\3, \2", model, count=1, flags=re.S)
    (folder / "other.bif").write_text(swapped)
    for command in COMMANDS.strip().splitlines():
        subprocess.run([binary, *command.split()], cwd=folder, check=True, capture_output=True)
    if shared:
        table, knowledge = (
            next(shared.glob(f"data/real/auto-mpg.{part}*")) for part in ("data", "knowledge")
        )
        outputs = ["-o", str(folder / "mpg.json"), "-o", str(folder / "mpg.html")]
        subprocess.run(
            [binary, "discover", table, "--knowledge", knowledge, *outputs], check=True, capture_output=True
        )
    return {path.stem: Page(binary, path) for path in folder.glob("*.html")}
