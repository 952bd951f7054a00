"""Holds `bccd effect` to published studies and to simulations, and replays the study in docs/study.md.

Usage: python checks/studies.py BCCD SHARED
"""

import re
import shlex
import sys
from pathlib import Path

import pandas as pd

from desk import Desk, open_desk

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "benches"))
import effects  # noqa: E402

TRIAL_EFFECT = 1794
BASELINE = "age,educ,black,hisp,marr,nodegree,re74,re75"


def lalonde(desk: Desk, folder: Path) -> None:
    question = ("--of", "treat", "--on", "re78")
    trial, survey = folder / "lalonde-trial.csv", folder / "lalonde-survey.csv"
    told = ["--randomised", "treat"]
    for command, early, late in ("discover", told, []), ("effect", [], told):
        desk.run("discover", trial, *early, "-o", "trial.json")
        found = desk.json("effect", "trial.json", trial, *question, *late)
        holds = 1400 < found["estimate"] < 2100 and found["interval"][0] > 0
        desk.expect(holds, f"lalonde-trial, with --randomised for {command}: {found['interval']}")
    desk.write("known.txt", "addtemporal\n1 *\n2 treat\n3 re78\ntreat and * share no hidden cause")
    ways = {"an own set": ([], ["--adjust", BASELINE]), "knowledge": (["--knowledge", "known.txt"], [])}
    for way, (early, late) in ways.items():
        desk.run("discover", survey, *early, "-o", "survey.json")
        low, high = desk.json("effect", "survey.json", survey, *question, "--on-treated", *late)["interval"]
        desk.expect(
            low < TRIAL_EFFECT < high < low + 6000, f"lalonde-survey, by {way}: {low:.0f} to {high:.0f}"
        )


def thornton(desk: Desk, table: Path) -> None:
    desk.run("discover", table, "--randomised", "tinc,distvct", "-o", "thornton.json")
    found = desk.json("effect", "thornton.json", table, "--of", "tinc", "--on", "got")
    desk.expect(found["identified"] and found["interval"][0] > 0, f"thornton: {found['interval']}")


def nhefs(desk: Desk, table: Path) -> None:
    found = []
    for seed in range(1, 6):
        desk.run(
            "discover",
            table,
            "--knowledge",
            table.with_suffix(".knowledge.txt"),
            "--seed",
            seed,
            "-o",
            "n.json",
        )
        found.append(desk.json("effect", "n.json", table, "--of", "qsmk", "--on", "wt82_71")["estimate"])
    desk.expect(3.0 < min(found) <= max(found) < min(3.7, min(found) + 0.2), f"nhefs, five seeds: {found}")


def overclaims(desk: Desk, folder: Path) -> None:
    for name, cause, outcome, truth in ("rct_zero", "treat", "y", 0.25), ("weak", "v0", "v1", 0.2):
        desk.run("discover", folder / f"{name}.csv", "-o", "result.json")
        low, high = desk.json(
            "effect", "result.json", folder / f"{name}.csv", "--of", cause, "--on", outcome
        )["interval"]
        desk.expect(low < truth < high, f"{name}: {low:.2f} to {high:.2f} holds {truth}")
    desk.run("discover", folder / "overlap.csv", "-o", "result.json")
    text = desk.run("effect", "result.json", folder / "overlap.csv", "--of", "t", "--on", "y")
    desk.expect(
        "754 of the 4,000 rows" in text.splitlines()[0], "overlap: the headline says whom it is about"
    )


def walk_through(desk: Desk, table: Path) -> None:
    """Each `$` line of the page is run, and must print the lines that follow it."""
    page = (ROOT / "docs" / "study.md").read_text()
    columns = re.findall(r'columns = "(.*)"', page)[0].split()
    pd.read_csv(table)[columns].to_csv(desk.folder / "nhefs.csv", index=False)
    desk.write("known.txt", re.findall(r"```text\n(addtemporal.*?)```", page, re.DOTALL)[0])
    for command, shown in re.findall(r"^\$ bccd (.*)\n((?:(?!\$|```).*\n)*)", page, re.MULTILINE):
        printed = desk.run(*shlex.split(command)).splitlines()
        absent = [line for line in shown.splitlines() if line not in [*printed, "..."]]
        desk.expect(not absent, f"study.md: {command} {absent or ''}")


def main() -> None:
    shared = Path(sys.argv[2]).resolve()
    folder = shared / "data" / "studies"
    with open_desk(sys.argv[1]) as desk:
        lalonde(desk, folder)
        thornton(desk, folder / "thornton.csv")
        nhefs(desk, folder / "nhefs.csv")
        overclaims(desk, shared / "faults" / "files")
        walk_through(desk, folder / "nhefs.csv")
        covered = effects.measure(str(desk.binary), list(effects.FAMILIES), runs=25, seed=1).covered.mean()
        desk.expect(covered >= 0.9, f"simulations, from table to interval: {covered:.1%} covered")


if __name__ == "__main__":
    main()
