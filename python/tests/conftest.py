import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bccd


@pytest.fixture(scope="session")
def datasets():
    return Path(__file__).parents[2] / "datasets"


@pytest.fixture
def command(tmp_path):
    """Runs the command in a scratch folder, and returns its output, or its message if it is meant to fail."""

    def run(*arguments, fails=False):
        done = subprocess.run(
            [sys.executable, "-m", "bccd", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == (2 if fails else 0), done.stderr
        return done.stderr.removeprefix("error: ").rstrip("\n") if fails else done.stdout

    return run


@pytest.fixture
def beach(datasets):
    return pd.read_csv(datasets / "beach.csv")


@pytest.fixture(scope="session")
def result(datasets):
    return bccd.discover(datasets / "beach.csv")


@pytest.fixture(scope="session")
def clinic():
    """Makes a mixed table whose PAG is age o-> dose <-o ward, dose --> lab --> sick, with noise apart."""

    def make(rows, seed=0, decimals=2):
        random = np.random.default_rng(seed)
        age, ward = random.normal(size=rows), random.integers(3, size=rows)
        dose = 0.8 * age + 0.9 * (ward == 1) - 0.7 * (ward == 2) + random.normal(size=rows)
        lab = 0.7 * dose + random.normal(size=rows)
        columns = {
            "age": 50 + 10 * age,
            "ward": np.array(["east", "north", "west"])[ward],
            "dose": dose,
            "lab": np.exp(lab / 2) * 10,
            "sick": 0.5 * lab + random.normal(size=rows) > 0,
            "noise": random.uniform(0, 100, size=rows),
        }
        return pd.DataFrame(columns).round(decimals)

    return make


@pytest.fixture(scope="session")
def wide():
    """A table that takes many seconds."""
    random = np.random.default_rng(0)
    cells = random.normal(size=(2000, 500))
    for at in range(10, 500):
        cells[:, at] += cells[:, random.choice(at, 4, replace=False)].sum(axis=1) * 0.35
        cells[:, at] /= cells[:, at].std()
    return cells
