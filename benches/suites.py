"""Writes the suites that the other benchmarks run on, with the benchmark kit's generators.

Usage: PYTHONPATH=KIT python benches/suites.py WORK [SEED]

WORK/main is the kit's suite, WORK/missing the same with a tenth of the cells blanked at random, and
WORK/shapes holds models that the kit lacks.
"""

import shutil
import sys
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import make_suite as kit
import numpy as np
import pandas as pd

Parents = dict[str, list[str]]
Rng = np.random.Generator
ROWS = 2000


def plain(observed: int, hidden: int, degree: float, rng: Rng) -> Parents:
    parents: Parents = kit.random_dag(rng, observed, hidden, degree)
    return parents


def with_hub(observed: int, hidden: int, effects: int, is_hidden: bool, rng: Rng) -> Parents:
    parents = plain(observed, hidden, 2, rng)
    names = [name for name in parents if name.startswith("X")]
    hub = "H1" if is_hidden else names[3]
    for effect in rng.choice(names[4:], effects, replace=False):
        parents[effect] = sorted({*parents[effect], hub})
    return parents


def gaussian_noise(rng: Rng) -> np.ndarray:
    return rng.normal(size=ROWS)


def other_noise(rng: Rng) -> np.ndarray:
    kinds: list[Callable[..., np.ndarray]] = [rng.uniform, rng.exponential, rng.laplace, rng.lognormal]
    return np.asarray(kit.standard(kinds[rng.integers(len(kinds))](size=ROWS)))


def bent(x: np.ndarray, rng: Rng) -> np.ndarray:
    curves = [np.tanh(2 * x), x + x * x / 2, np.sign(x) * np.abs(x) ** 1.5, np.sin(1.5 * x) + 0.3 * x]
    return np.asarray(kit.standard(curves[rng.integers(len(curves))]))


def additive(
    graph: Callable[[Rng], Parents],
    rng: Rng,
    noise: Callable[[Rng], np.ndarray] = gaussian_noise,
    link: Callable[[np.ndarray, Rng], np.ndarray] = lambda x, _: x,
) -> tuple[str, Parents, dict[str, np.ndarray]]:
    parents = graph(rng)
    data: dict[str, np.ndarray] = {}
    for name, causes in parents.items():
        data[name] = kit.standard(sum(kit.weight(rng) * link(data[c], rng) for c in causes) + noise(rng))
    return "gaussian", parents, data


USUAL = partial(plain, 20, 4, 2.5)
SHAPES = {
    "no-hidden": (10, partial(additive, partial(plain, 20, 0, 3))),
    "many-hidden": (10, partial(additive, partial(plain, 20, 10, 1.5))),
    "observed-hub": (10, partial(additive, partial(with_hub, 30, 3, 12, False))),
    "hidden-hub": (10, partial(additive, partial(with_hub, 20, 2, 6, True))),
    "non-gaussian": (10, partial(additive, USUAL, noise=other_noise)),
    "non-linear": (10, partial(additive, USUAL, link=bent)),
}


def blank_cells(source: Path, target: Path) -> None:
    for case in source.glob("*.*"):
        if not case.name.startswith("scale-"):
            shutil.copytree(case, target / case.name, dirs_exist_ok=True)
            table = pd.read_csv(case / "data.csv", dtype=str)
            blank = np.random.default_rng(zlib.crc32(case.name.encode())).random(table.shape) < 0.1
            table.mask(blank).to_csv(target / case.name / "data.csv", index=False)


def main() -> None:
    work, seed = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1
    kit.write_suite(kit.FAMILIES, work / "main", seed)
    kit.write_suite(SHAPES, work / "shapes", seed)
    blank_cells(work / "main", work / "missing")


if __name__ == "__main__":
    main()
