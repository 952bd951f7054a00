"""Runs the experiment commands on public data: Sachs, the light tunnel and six published networks.

Usage: python checks/experiments.py BCCD SHARED
"""

import csv
import random
import re
import sys
from pathlib import Path
from statistics import fmean

from desk import Desk, open_desk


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
    desk.expect(
        any("reject" in note for note in answer["notes"]), "Sachs: the answer says that the graph is rejected"
    )

    splits, alarms = 100, 0
    for seed in range(splits):
        random.Random(seed).shuffle(rows)
        for name, half in (("a.csv", rows[::2]), ("b.csv", rows[1::2])):
            desk.write(name, "".join(",".join(row) + "\n" for row in [header, *half]))
        alarms += (
            desk.json("test", "sachs.txt", "a.csv", "b.csv", "--do-column", "INT")["verdict"] == "differ"
        )
    # At a true rate of 0.05, more than 10 has chance 0.011.
    desk.expect(alarms <= 10, f"Sachs: {alarms} of {splits} random half-splits raise an alarm")


def light_tunnel(desk: Desk, folder: Path) -> None:
    """Learns from the reference rows, and predicts each sensor where a colour is far beyond them."""
    arrows = [row[:2] for row in read_rows(folder / "truth.csv")[1:]]
    desk.write("tunnel.txt", "dag {\n" + "".join(f"{a} -> {b}\n" for a, b in arrows) + "}\n")
    desk.run("learn", "tunnel.txt", folder / "reference.csv", "-o", "tunnel.json")
    header, *rows = read_rows(folder / "all_conditions.csv")

    def mean(name: str, condition: str) -> float:
        cell, label = header.index(name), header.index("condition")
        return fmean(float(row[cell]) for row in rows if row[label] == condition)

    errors = []
    for colour in ("red", "green", "blue"):
        strong, sensors = f"{colour}_strong", ",".join(b for a, b in arrows if a == colour)
        for number in desk.json("query", "tunnel.json", sensors, "--do", f"{colour}={mean(colour, strong)}")[
            "numbers"
        ]:
            seen = mean(number["variable"], strong)
            errors.append(abs((number["mean"] - seen) / (seen - mean(number["variable"], "reference"))))
    desk.expect(
        max(errors) <= 0.1,
        f"light tunnel: {len(errors)} means miss {fmean(errors):.1%} of their shift, up to {max(errors):.1%}",
    )


def network(desk: Desk, model: Path, hidden: str) -> None:
    """Tests the network against itself, on its own graph."""
    families = re.findall(r"probability \( (\S+) (?:\| (.*?) )?\)", model.read_text())
    arrows = " ".join(f"{{{parents}}} -> {child}" for child, parents in families)
    desk.write("true.txt", f"dag {{ {hidden} [latent] {arrows} }}")
    levels = ("--levels", model)
    desk.run("plan", "true.txt", *levels, "--rows", 20000, "-o", "plan.csv")
    desk.run("simulate", model, "--hide", hidden, "--plan", "plan.csv", "-o", "rows.csv")
    check = desk.json("check", "true.txt", "rows.csv", *levels, "--alpha", 0.005)
    desk.expect(check["verdict"] == "not_rejected", f"{model.name}: its graph passes {check['tests']} tests")
    test = desk.json("test", "true.txt", "rows.csv", "--model", model, "--hide", hidden, "--alpha", 0.005)
    desk.expect(test["verdict"] != "differ", f"{model.name}: its rows fit it in {test['tests']} tests")


def main() -> None:
    binary, shared = sys.argv[1], Path(sys.argv[2]).resolve()
    hidden = {
        "asia": "smoke",
        "child": "LungParench",
        "insurance": "RuggedAuto",
        "alarm": "HYPOVOLEMIA",
        "hepar2": "diabetes",
        "win95pts": "PrtPScript",
    }
    with open_desk(binary) as desk:
        sachs(desk, shared / "data" / "sachs")
        light_tunnel(desk, shared / "data" / "light-tunnel")
        for name, variable in hidden.items():
            network(desk, shared / "data" / "networks" / f"{name}.bif", variable)


if __name__ == "__main__":
    main()
