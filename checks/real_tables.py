"""Runs discovery on public tables, each with its knowledge file, and takes auto-mpg through to an effect.

Usage: python checks/real_tables.py BCCD SHARED
"""

import re
import sys
from itertools import product
from pathlib import Path
from typing import Any

from desk import Desk, open_desk

# Each table's knowledge file, rows, variables and discrete columns.
TABLES: dict[str, tuple[str | None, int, int, set[str]]] = {
    "auto-mpg.data.mixed.max.3.categories.txt": ("auto-mpg.knowledge.txt", 392, 8, {"origin"}),
    "airfoil-self-noise.continuous.txt": ("airfoil-self-noise.knowledge.txt", 1503, 6, set()),
    "winequality-red.continuous.txt": ("wine.quality.knowledge.txt", 1599, 12, set()),
    "cites.cov.txt": ("cites.knowledge.txt", 164, 7, set()),
    "college-plans.discrete.txt": (None, 10318, 5, {"sex", "iq", "cp", "pe", "ses"}),
    "abalone.mixed.maximum.3.txt": (None, 4177, 9, {"Sex"}),
}


def disobeyed(result: Any, knowledge: str) -> list[tuple[str, str]]:
    """The edges from a later tier to an earlier one that lack their arrowhead."""
    tiers = [names.split() for names in re.findall(r"^\s*\d+\*?[ \t]+(.*)$", knowledge, re.MULTILINE)]
    assert len(tiers) > 1
    marks = {(e[at], e[other]): e[f"mark_{at}"] for e in result["edges"] for at, other in ("ab", "ba")}
    later = [
        (b, a) for at, tier in enumerate(tiers) for rest in tiers[at + 1 :] for a, b in product(tier, rest)
    ]
    return [pair for pair in later if marks.get(pair, "arrow") != "arrow"]


def tables(desk: Desk, folder: Path) -> None:
    for name, (knowledge, rows, variables, discrete) in TABLES.items():
        result = desk.json(
            "discover", folder / name, *(["--knowledge", folder / knowledge] if knowledge else [])
        )
        types = {variable["name"] for variable in result["variables"] if variable["type"] == "discrete"}
        found = (result["rows"], len(result["variables"]), types, result["complete"])
        desk.expect(
            found == (rows, variables, discrete, True), f"{name}: {rows} rows of {variables} variables"
        )
        if knowledge:
            desk.expect(
                not disobeyed(result, (folder / knowledge).read_text()), f"{name}: the tiers are obeyed"
            )
    edges = desk.json("discover", folder / "college-plans.discrete.txt")["edges"]
    of_sex = {edge[end] for edge in edges if "sex" in (edge["a"], edge["b"]) for end in "ab"}
    desk.expect(not of_sex & {"iq", "ses"}, "college-plans: sex has no edge to what it is independent of")
    done = desk.attempt(
        "discover", folder / "abalone.mixed.maximum.3.txt", "--knowledge", folder / "abalone.knowledge.txt"
    )
    wrong = ['"Len" (did you mean "Length"?)', '"Hei"', '"WhW"', '"ShkW"', '"ShlW"', '"VisW"']
    desk.expect(
        done.returncode == 2 and all(name in done.stderr for name in wrong),
        "abalone.knowledge.txt: its six wrong names are refused",
    )


def walk_through(desk: Desk, folder: Path) -> None:
    table, knowledge = (next(folder.glob(f"auto-mpg.{kind}*")) for kind in ("data", "knowledge"))
    desk.run("discover", table, "--knowledge", knowledge, "-o", "cars.json", "-o", "cars.svg")
    desk.expect(">horsepower</text>" in (desk.folder / "cars.svg").read_text(), "auto-mpg: a picture")
    why = " ".join(desk.run("explain", "cars.json", "weight", "mpg").split())
    desk.expect("mpg is in a later tier than weight" in why, "auto-mpg: an explained edge")
    effect = desk.json("effect", "cars.json", table, "--of", "weight", "--on", "mpg")
    is_answered = effect["estimate"] < 0 if effect["identified"] else bool(effect["obstacles"])
    desk.expect(is_answered, f"auto-mpg: the effect of weight on mpg, or why not ({effect['verdict']})")


def main() -> None:
    folder = Path(sys.argv[2]).resolve() / "data" / "real"
    with open_desk(sys.argv[1]) as desk:
        tables(desk, folder)
        walk_through(desk, folder)


if __name__ == "__main__":
    main()
