"""Runs the experiment commands on public data: the Sachs experiments and six published networks.

Usage: python checks/experiments.py BCCD SHARED
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


class Desk:
    """A scratch folder in which to run the command."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder
        self.failures = 0

    def run(self, *arguments: object) -> str:
        command = [str(self.binary), *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--format", "json"))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def expect(self, holds: bool, claim: str) -> None:
        print("ok  " if holds else "FAIL", claim)
        self.failures += not holds


def read_rows(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def sachs(desk: Desk, folder: Path) -> None:
    table = folder / "interventional_discrete.csv"
    arrows = read_rows(folder / "graph_17.csv")[1:]
    desk.write("sachs.txt", "dag {\n" + "".join(f"{a} -> {b}\n" for a, b in arrows) + "}\n")
    check = desk.json("check", "sachs.txt", table, "--do-column", "INT")
    placed = {failure["variable"] for failure in check["failures"]}
    desk.expect(
        check["verdict"] == "rejected" and len(placed) == 11,
        f"Sachs: the consensus graph is {check['verdict']} at {len(placed)} of 11 variables",
    )

    desk.run("learn", "sachs.txt", table, "--do-column", "INT", "-o", "sachs.json")
    header, *rows = read_rows(table)
    answer = desk.json("query", "sachs.json", "Erk", "--do", "Mek=1", "--do", "PKA=2")
    erk, mek, pka = (header.index(name) for name in ("Erk", "Mek", "PKA"))
    seen = [row[erk] for row in rows if (row[mek], row[pka]) == ("1", "2")]
    counted = [(seen.count(level) + 0.5) / (len(seen) + 1.5) for level in "123"]
    error = max(abs(outcome["p"] - p) for outcome, p in zip(answer["distribution"], counted, strict=True))
    desk.expect(error < 1e-12, "Sachs: P(Erk | do(Mek, PKA)) equals a direct count")
    desk.expect(any("reject" in note for note in answer["notes"]), "Sachs: the answer says that the graph is rejected")

    splits, alarms = 100, 0
    for seed in range(splits):
        random.Random(seed).shuffle(rows)
        for name, half in (("a.csv", rows[::2]), ("b.csv", rows[1::2])):
            desk.write(name, "".join(",".join(row) + "\n" for row in [header, *half]))
        alarms += desk.json("test", "sachs.txt", "a.csv", "b.csv", "--do-column", "INT")["verdict"] == "differ"
    # At a true rate of 0.05, more than 10 has chance 0.011.
    desk.expect(alarms <= 10, f"Sachs: {alarms} of {splits} random half-splits raise an alarm")


def network(desk: Desk, model: Path, hidden: str) -> None:
    """Takes the true graph from a rehearsal, and tests the network against itself on it."""
    short = ("--rows", 2000, "--max-rounds", 1)
    truth = desk.json("rehearse", model, "--hide", hidden, *short)
    names = " ".join(f'"{variable["name"]}"' for variable in truth["resolution"]["variables"])
    edges = [f'"{a}" -> "{b}"' for a, b in truth["truth"]["directed"]]
    edges += [f'"{a}" <-> "{b}"' for a, b in truth["truth"]["bidirected"]]
    desk.write("true.txt", f"dag {{ {names} {' '.join(edges)} }}")
    levels = ("--levels", model)
    desk.run("plan", "true.txt", *levels, "--rows", 20000, "-o", "plan.csv")
    desk.run("simulate", model, "--hide", hidden, "--plan", "plan.csv", "-o", "rows.csv")
    check = desk.json("check", "true.txt", "rows.csv", *levels, "--alpha", 0.005)
    desk.expect(check["verdict"] == "not_rejected", f"{model.name}: its graph passes {check['tests']} tests")
    test = desk.json("test", "true.txt", "rows.csv", "--model", model, "--hide", hidden, "--alpha", 0.005)
    desk.expect(test["verdict"] != "differ", f"{model.name}: its rows fit it in {test['tests']} tests")


def main() -> None:
    binary, shared = (Path(argument).resolve() for argument in sys.argv[1:])
    hidden = {
        "asia": "smoke",
        "child": "LungParench",
        "insurance": "RuggedAuto",
        "alarm": "HYPOVOLEMIA",
        "hepar2": "diabetes",
        "win95pts": "PrtPScript",
    }
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(binary, Path(folder))
        sachs(desk, shared / "data" / "sachs")
        for name, variable in hidden.items():
            network(desk, shared / "data" / "networks" / f"{name}.bif", variable)
    sys.exit(1 if desk.failures else 0)


if __name__ == "__main__":
    main()
