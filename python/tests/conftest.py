import functools
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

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
def curved():
    """A table whose PAG is a o-> c <-o b, c --> d, with no monotone relation."""
    a, b, *noise = np.random.default_rng(0).normal(size=(4, 3000))
    c = a * a + 2 * np.cos(2 * b) + noise[0]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": 2 * np.sin(c) + noise[1]}).round(3)


@pytest.fixture(scope="session")
def wide():
    """A table that takes many seconds."""
    random = np.random.default_rng(0)
    cells = random.normal(size=(2000, 500))
    for at in range(10, 500):
        cells[:, at] += cells[:, random.choice(at, 4, replace=False)].sum(axis=1) * 0.35
        cells[:, at] /= cells[:, at].std()
    return cells


def two_workers():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    return LocalCluster(n_workers=2, threads_per_worker=1, **options)


@pytest.fixture(scope="session")
def cluster():
    with two_workers() as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        yield client


@pytest.fixture
def mortal():
    """The client of a cluster that is to lose a worker. It is not shared, since Dask may not replace that."""
    with two_workers() as cluster, Client(cluster) as client:
        workers = set(client.nthreads())
        yield client
        assert len(workers - set(client.nthreads())) == 1


@pytest.fixture
def kill_worker(mortal):
    """Kills the worker that holds the most results. Later calls do nothing."""

    @functools.cache
    def kill():
        holdings = mortal.has_what()
        address = max(holdings, key=lambda address: len(holdings[address]))
        os.kill(mortal.run(os.getpid, workers=[address])[address], signal.SIGKILL)

    return kill
