"""Discovers on a large Parquet data set with Dask, and compares the graph with the one in memory.

The cluster is two local worker processes. The client's peak memory includes the scheduler, which runs in it.

Usage: python checks/large_parquet.py [--rows 20000000] [--table mixed|discrete|nulls]
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import bccd

MOST_CLIENT_MEGABYTES = 500
PARTITION_ROWS = 500_000


def mixed(random: np.random.Generator, rows: int) -> pd.DataFrame:
    """Ten columns, with a hidden cause, skewed and bounded scales, ties and categories."""

    def noise() -> np.typing.NDArray[np.float64]:
        return random.normal(size=rows)

    age, diet, hidden, ward = noise(), noise(), noise(), random.integers(3, size=rows)
    dose = 0.7 * age + 0.2 * (ward == 1) + 0.6 * hidden + noise()
    weight = 0.5 * diet + 0.6 * hidden + noise()
    lab = 0.6 * dose + noise()
    pulse = 0.4 * lab + 0.5 * weight + noise()
    stay = 0.5 * pulse + 0.02 * age + noise()
    return pd.DataFrame(
        {
            "age": (50 + 10 * age).round(1),
            "diet": diet,
            "ward": pd.Categorical.from_codes(ward, pd.Index(["east", "north", "west"])),
            "dose": np.exp(dose),
            "weight": 70 + 9 * weight,
            "lab": np.tanh(lab / 3),
            "pulse": pulse,
            "stay": stay**3,
            "room": random.random(rows),
            "insured": random.random(rows) < 0.8,
        }
    )


def nulls(random: np.random.Generator, rows: int) -> pd.DataFrame:
    """The same, with a tenth of `lab` missing, mostly where the dose is low."""
    table = mixed(random, rows)
    return table.assign(lab=table.lab.mask(random.random(rows) < np.where(table.dose < 1, 0.18, 0.02)))


def discrete(random: np.random.Generator, rows: int) -> pd.DataFrame:
    """Twenty columns of three levels. Nearly all rows are distinct, so they are counted on the workers."""
    columns: list[np.typing.NDArray[np.int8]] = []
    for at in range(20):
        column = random.integers(3, size=rows, dtype=np.int8)
        for parent in [] if at % 5 < 2 else [at - 1, at - 2 - at // 5]:
            column = np.where(random.random(rows) < 0.25, columns[parent], column)
        columns.append(column)
    return pd.DataFrame({f"x{at:02}": column for at, column in enumerate(columns)})


TABLES = {"mixed": mixed, "discrete": discrete, "nulls": nulls}


def write_partition(first_row: int, table: str, rows: int, folder: Path) -> None:
    partition = TABLES[table](np.random.default_rng(first_row), min(PARTITION_ROWS, rows - first_row))
    partition.to_parquet(folder / f"{first_row:012}.parquet")


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--table", choices=TABLES, default="mixed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with Client(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as client:
            starts = range(0, options.rows, PARTITION_ROWS)
            client.gather(client.map(write_partition, starts, **vars(options), folder=Path(folder)))
            idle, started = peak_megabytes(), time.monotonic()
            found = bccd.discover(dd.read_parquet(folder), progress=False)
        peak = peak_megabytes()
        print(
            f"Dask: {time.monotonic() - started:.0f} s, client {peak:.0f} MB ({idle:.0f} MB before the call)"
        )
        started = time.monotonic()
        expected = bccd.discover(folder, progress=False)
        print(f"in memory: {time.monotonic() - started:.0f} s, {peak_megabytes():.0f} MB")
    difference = bccd.compare(found, expected)
    print(f"{found.rows} rows, {len(found.edges)} edges, {difference.wrong_marks} marks differ")
    print("the JSON is", "identical" if found == expected else "not identical")
    if difference.wrong_marks or found.rows != options.rows or found.edges.empty:
        sys.exit(f"the graphs differ:\n{difference}")
    if peak >= MOST_CLIENT_MEGABYTES:
        sys.exit(f"the client went past {MOST_CLIENT_MEGABYTES} MB")


if __name__ == "__main__":
    main()
