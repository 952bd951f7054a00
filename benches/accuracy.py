"""Prints the errors of discovery on the suites in WORK, and draws its reliability diagram.

Usage: PYTHONPATH=KIT python benches/accuracy.py BCCD WORK DIAGRAM.svg
"""

import json
import sys
from pathlib import Path

import graphs
import matplotlib.pyplot as plt
import numpy as np
import run
import score

RUNS = {
    "default": ("main", []),
    "--no-refine": ("main", ["--no-refine"]),
    "qNML": ("main", ["--score", "qnml"]),
    "BDeu": ("main", ["--score", "bdeu"]),
    "10% missing": ("missing", []),
    "other shapes": ("shapes", []),
}


def measure(binary: Path, suite: Path, out: Path, flags: list[str]) -> dict[str, dict[str, float]]:
    truths = {path.parent.stem: json.loads(path.read_text()) for path in suite.glob("*/truth.json")}
    for family, truth in truths.items():
        if not family.startswith("scale-") and (truth["kind"] == "discrete" or "--score" not in flags):
            run.run(binary, suite, out, family, flags)
    return dict(score.score(suite, out))


def outcomes(suite: Path, out: Path) -> np.ndarray:
    """Each statement about an adjacent pair, as its probability and whether it is true."""
    found = []
    for path in sorted(out.glob("*.json")):
        result = json.loads(path.read_text())
        ancestors = graphs.ancestors(json.loads((suite / path.stem / "truth.json").read_text())["parents"])
        adjacent = {frozenset((edge["a"], edge["b"])) for edge in result["edges"]}
        for statement in result["statements"]:
            if statement["p"] >= 0.5 and frozenset((statement["from"], *statement["to"])) in adjacent:
                is_cause = statement["from"] in ancestors[statement["to"][0]]
                found.append((statement["p"], is_cause == (statement["kind"] == "cause")))
    return np.array(found)


def draw_reliability(work: Path, diagram: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "bccd"})
    figure, axes = plt.subplots(figsize=(4.8, 4.4), layout="constrained")
    axes.plot([0.5, 1], [0.5, 1], color="grey", linewidth=0.8)
    for name in ("default", "10% missing", "--no-refine"):
        stated, true = outcomes(work / RUNS[name][0], work / "results" / name).T
        bands = np.digitize(stated, [0.6, 0.7, 0.8, 0.9, 0.97])
        counts = np.bincount(bands)
        x, y = np.bincount(bands, stated) / counts, np.bincount(bands, true) / counts
        axes.errorbar(x, y, np.sqrt(y * (1 - y) / counts), marker="o", markersize=4, label=name)
        print(name, *(f"{a:.3f}:{b:.3f} ({n})" for a, b, n in zip(x, y, counts, strict=True)))
    axes.set(xlabel="stated probability", ylabel="share that is true")
    axes.legend(frameon=False)
    figure.savefig(diagram, metadata={"Date": None, "Creator": None})


def main() -> None:
    binary, work, diagram = (Path(argument).resolve() for argument in sys.argv[1:])
    for name, (suite, flags) in RUNS.items():
        print(f"\n{name}")
        for family, row in measure(binary, work / suite, work / "results" / name, flags).items():
            figures = (f"{column} {row[column]:.3f}" for column in ("error", "false", "ece", "legal"))
            print(f"  {family:20}", *figures, flush=True)
    draw_reliability(work, diagram)


if __name__ == "__main__":
    main()
