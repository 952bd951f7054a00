"""Prints the errors of discovery on the suites in WORK, and draws its reliability diagram as SVG."""

from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from kit.cases import find_cases, is_for_timing
from kit.graphs import CIRCLE, TAIL
from kit.options import command_line
from kit.scoring import (
    Figures,
    counted,
    read_result,
    score,
    stated_causation,
    statement_outcomes,
    true_causation,
)
from run import run

RUNS = {
    "default": ("main", []),
    "--no-refine": ("main", ["--no-refine"]),
    "sparse qNML": ("main", ["--score", "sparse-qnml"]),
    "qNML": ("main", ["--score", "qnml"]),
    "BDeu": ("main", ["--score", "bdeu"]),
    "10% missing": ("missing", []),
    "other shapes": ("shapes", []),
    "realistic mechanisms": ("worlds", []),
    "awkward mechanisms": ("awkward", []),
}
COLUMNS = ("error", "loss", "false", "sure", "sure_n", "ece", "legal")


def measure(binary: Path, suite: Path, out: Path, flags: list[str]) -> dict[str, Figures]:
    cases = [case for case in find_cases(suite) if not is_for_timing(case.family)]
    if suite.name == "worlds":
        cases = [case for case in cases if case.matches("w-*")]
    if "--score" in flags:
        cases = [case for case in cases if case.truth()["kind"] == "discrete"]
    run(binary, cases, out, flags)
    return score(cases, out)


def outcomes(suite: Path, out: Path) -> list[tuple[float, bool]]:
    results = ((case.truth(), read_result(case, out)) for case in find_cases(suite))
    return [outcome for truth, result in results if result for outcome in statement_outcomes(truth, result)]


def show_marks(name: str, suite: Path, out: Path) -> None:
    """The mean probability and the share that is true: of decided marks, and of a cause at a circle."""
    decided, circled = [], []
    for case in find_cases(suite):
        if result := read_result(case, out):
            causes, stated = true_causation(case.truth()), stated_causation(result)
            for e, (x, y) in product(counted(result["edges"]), [("a", "b"), ("b", "a")]):
                p, holds = stated.get((e[x], e[y]), 0.5), causes(e[x], e[y])
                if e[f"mark_{x}"] != CIRCLE:
                    decided.append((p, holds) if e[f"mark_{x}"] == TAIL else (1 - p, not holds))
                elif e[f"mark_{y}"] != CIRCLE:
                    circled.append((p, holds))
    print(
        name, "marks", np.mean(decided, axis=0).round(2), "circles of o->", np.mean(circled, axis=0).round(2)
    )


def draw_reliability(work: Path, diagram: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "bccd"})
    figure, axes = plt.subplots(figsize=(4.8, 4.4), layout="constrained")
    axes.plot([0.5, 1], [0.5, 1], color="grey", linewidth=0.8)
    for name in ("default", "10% missing", "realistic mechanisms", "--no-refine"):
        stated, true = np.array(outcomes(work / RUNS[name][0], work / "results" / name)).T
        bands = np.digitize(stated, [0.6, 0.7, 0.8, 0.9, 0.97])
        counts = np.bincount(bands)
        x, y = np.bincount(bands, stated) / counts, np.bincount(bands, true) / counts
        axes.errorbar(x, y, np.sqrt(y * (1 - y) / counts), marker="o", markersize=4, label=name)
        print(name, *(f"{a:.3f}:{b:.3f} ({n})" for a, b, n in zip(x, y, counts, strict=True)))
    axes.set(xlabel="stated probability", ylabel="share that is true")
    axes.legend(frameon=False)
    figure.savefig(diagram, metadata={"Date": None, "Creator": None})


def main() -> None:
    args = command_line(__doc__, "bccd", "work", "diagram").parse_args()
    binary, work = args.bccd, args.work
    for name, (suite, flags) in RUNS.items():
        print(f"\n{name}")
        for family, row in measure(binary, work / suite, work / "results" / name, flags).items():
            figures = (f"{column} {row[column]:.3f}" for column in COLUMNS)
            print(f"  {family:20}", *figures, flush=True)
    for name in ("default", "realistic mechanisms"):
        show_marks(name, work / RUNS[name][0], work / "results" / name)
    draw_reliability(work, args.diagram)


if __name__ == "__main__":
    main()
