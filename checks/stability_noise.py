"""Counts the edges that resamples of independent noise show, with and without their repeated rows.

Usage: python checks/stability_noise.py
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import bccd

TABLES, RESAMPLES, ROWS, COLUMNS = 10, 10, 1000, 10


def main() -> None:
    random = np.random.default_rng(1)
    draws: dict[str, Callable[[int], np.typing.NDArray[Any]]] = {
        "normal": lambda rows: random.normal(size=(rows, COLUMNS)),
        "three levels": lambda rows: random.integers(3, size=(rows, COLUMNS)),
    }
    print("| Columns | `stability` | Repeats kept | Fresh samples of 632 rows |")
    for kind, draw in draws.items():
        ours, repeated, fresh = [], [], []
        for _ in range(TABLES):
            noise = draw(ROWS)
            ours.append(bccd.stability(noise, RESAMPLES, progress=False).edges.frequency.sum())
            for _ in range(RESAMPLES):
                repeated.append(len(bccd.discover(noise[random.integers(ROWS, size=ROWS)]).edges))
                fresh.append(len(bccd.discover(draw(round(0.632 * ROWS))).edges))
        print(f"| {kind} | {np.mean(ours):.2f} | {np.mean(repeated):.2f} | {np.mean(fresh):.2f} |")
        if np.mean(ours) > 2 * np.mean(fresh) + 0.1:
            sys.exit("resamples show more false edges than fresh samples do")


if __name__ == "__main__":
    main()
