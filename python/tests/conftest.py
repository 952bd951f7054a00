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
def wide():
    """A table that takes many seconds."""
    random = np.random.default_rng(0)
    cells = random.normal(size=(2000, 500))
    for at in range(10, 500):
        cells[:, at] += cells[:, random.choice(at, 4, replace=False)].sum(axis=1) * 0.35
        cells[:, at] /= cells[:, at].std()
    return cells


@pytest.fixture(scope="session")
def cluster():
    """Two worker processes on loopback, each restarted if it dies."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


@pytest.fixture
def kill_worker(client):
    """Kills a worker that holds results, once, and checks afterwards that it did."""
    killed = []

    def kill():
        if not killed:
            holdings = client.has_what()
            address = max(holdings, key=lambda address: len(holdings[address]))
            killed.append(address)
            os.kill(client.run(os.getpid, workers=[address])[address], signal.SIGKILL)

    yield kill
    assert killed
    assert killed[0] not in client.nthreads()
