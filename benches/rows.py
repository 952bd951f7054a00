#!/usr/bin/env python3
"""Small models with groups or times, at default settings. Needs numpy and pandas.

usage: rows.py BCCD [NAME...] [--tables N]

  false    tables with a false edge at p >= 0.9, or a false claim of a cause at p >= 0.95
  missed   the share of the true edges that are lacking
  lags     the mean of the lags that were chosen
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rng = np.random.Generator
Array = NDArray[Any]
# A table, and its true edges as "cause>effect" or, for a hidden cause, "a~b".
Case = tuple[dict[str, Any], str]

# a remembers its past and acts on b a step later, and b on c at once. d and e only remember.
CHAIN = "a[t-1]>a a[t-1]>b b[t-1]>b b>c d[t-1]>d e[t-1]>e"


def chain(rng: Rng, steps: int, series: int = 1, memory: float = 0.6) -> Array:
    x = rng.normal(size=(steps + 50, 5, series))
    for t in range(1, len(x)):
        x[t] += np.array([memory, 0.4, 0, memory, memory])[:, None] * x[t - 1]
        x[t, 1] += 0.5 * x[t - 1, 0]
        x[t, 2] += 0.7 * x[t, 1]
    return x[50:].transpose(1, 2, 0)


def dated(columns: Array, step: str = "D") -> dict[str, Any]:
    dates = pd.date_range("2001-01-01", periods=columns.shape[-1], freq=step)
    return {"date": dates} | dict(zip("abcdefgh", columns, strict=False))


def series(rng: Rng, step: str = "D") -> Case:
    return dated(chain(rng, 1000)[:, 0], step), CHAIN


def undated(rng: Rng) -> Case:
    return dict(zip("abcde", chain(rng, 1000, memory=0.8)[:, 0], strict=True)), CHAIN


def walks(rng: Rng, drift: float = 0) -> Case:
    """With a steep drift they are running totals, whose rises have no memory."""
    truth = " ".join(f"{v}[t-1]>{v}" for v in "abcdefgh" if drift < 2)
    return dated((drift + rng.normal(size=(8, 500))).cumsum(axis=1)), truth


def growing_walks(rng: Rng) -> Case:
    table, truth = walks(rng, drift=0.3)
    return table | {name: np.exp(table[name] / 30) for name in "abcdefgh"}, truth


def driven_walks(rng: Rng) -> Case:
    return dated(chain(rng, 1000, memory=1)[:, 0]), CHAIN


def trends(rng: Rng) -> Case:
    t = np.linspace(0, 1, 1000)
    return dated(chain(rng, 1000)[:, 0] + rng.normal(0, 10, (5, 2)) @ np.stack([t, t * t])), CHAIN


def seasons(rng: Rng) -> Case:
    t = np.arange(1100)
    year = 4 * np.sin(2 * np.pi * t / 365.25 + rng.uniform(0, 2, (5, 1)))
    return dated(chain(rng, 1100)[:, 0] + year + rng.normal(size=(5, 7))[:, t % 7]), CHAIN


def months(rng: Rng) -> Case:
    t = np.arange(360)
    return dated(chain(rng, 360)[:, 0] + rng.normal(0, 2, (5, 12))[:, t % 12] + t / 50, "MS"), CHAIN


def gaps(rng: Rng, share: float) -> Case:
    table, truth = series(rng)
    kept = rng.random(1000) > share
    return {name: np.asarray(cells)[kept] for name, cells in table.items()}, truth


def holes(model: Callable[[Rng], Case], rng: Rng) -> Case:
    table, truth = model(rng)
    for name in filter(lambda name: len(name) == 1, table):
        table[name] = np.where(rng.random(len(table[name])) < 0.1, np.nan, table[name])
    return table, truth


def late_confounder(rng: Rng) -> Case:
    """A hidden shock reaches a at once, and b a step later."""
    x, hidden = rng.normal(size=(2, 2000)), rng.normal(size=2000)
    for t in range(1, 2000):
        x[:, t] += 0.6 * x[:, t - 1] + hidden[[t, t - 1]]
    return dated(x), "a[t-1]>a b[t-1]>b a[t-1]~b a[t-2]~b"


def shared_shock(rng: Rng) -> Case:
    x = rng.normal(size=(6, 1500)) + rng.normal(size=1500)
    for t in range(1, 1500):
        x[:, t] += 0.5 * x[:, t - 1]
    pairs = [f"{a}[t-1]>{a}" if a == b else f"{a}~{b}" for a in "abcdef" for b in "abcdef" if a <= b]
    return dated(x), " ".join(pairs)


def curved_series(rng: Rng) -> Case:
    a, *_, d, e = chain(rng, 1000)[:, 0]
    b, c = np.roll(a, 1) ** 2 + rng.normal(size=(2, 1000))
    return dated(np.stack([a, b, c, d, e])), "a[t-1]>a a[t-1]>b a[t-1]>c d[t-1]>d e[t-1]>e"


def panel(rng: Rng, firms: int, years: int, memory: float = 0.6, spread: float = 2) -> Case:
    """The firms' levels are correlated, and all firms share the events of a year."""
    levels = spread * (rng.normal(size=(5, firms, 1)) + rng.normal(size=(firms, 1)))
    x = chain(rng, years, firms, memory) + levels + (firms > 10) * rng.normal(size=(5, 1, years))
    labels = {"firm": np.repeat([f"F{i}" for i in range(firms)], years), "year": np.tile(range(years), firms)}
    return labels | dict(zip("abcde", x.reshape(5, -1), strict=True)), CHAIN


def sites(rng: Rng, groups: int = 30, size: int = 60, bend: float = 0) -> Case:
    """The sites' levels are correlated, as in Simpson's paradox."""
    site = np.repeat(np.arange(groups), size)
    levels = 1.5 * (rng.normal(size=(5, groups)) + rng.normal(size=groups))
    a, b, c, d, e = levels[:, site] + rng.normal(size=(5, len(site)))
    b += 0.6 * a + bend * a * a
    c += 0.6 * a + bend * a * a
    return {"site": site + 1, "a": a, "b": b, "c": c, "d": d, "e": e}, "a>b a>c"


def constants(rng: Rng, groups: int, size: int) -> Case:
    """x, y and z are properties of a site. Only z has an effect."""
    table, truth = sites(rng, groups, size)
    x, y, z = rng.normal(size=(3, groups))[:, table["site"] - 1]
    return table | {"x": x, "y": y > 0, "z": z, "d": table["d"] + 3 * z}, truth + " z>d"


def yes_no_sites(rng: Rng) -> Case:
    table, truth = sites(rng, 200, 10)
    return table | {name: np.where(table[name] > 0, "yes", "no") for name in "de"}, truth


def many_series(rng: Rng) -> Case:
    """50 series of 10,000 steps. Each remembers, and has a lagged cause and perhaps one at once."""
    x, names = rng.normal(size=(10_000, 50)), [f"s{v}" for v in range(50)]
    weights = np.zeros((3, 50, 50))
    weights[1] = 0.4 * np.eye(50)
    for v in range(2, 50):
        early, late = rng.choice(v, 2, replace=False)
        weights[rng.integers(1, 3), early, v], weights[0, late, v] = rng.choice([-0.3, 0.3], 2) * [1, v % 2]
    at_once = np.linalg.inv(np.eye(50) - weights[0])
    for t in range(2, len(x)):
        x[t] = (x[t] + x[t - 1] @ weights[1] + x[t - 2] @ weights[2]) @ at_once
    truth = [f"s{a}{f'[t-{lag}]' * bool(lag)}>s{b}" for lag, a, b in np.argwhere(weights)]
    return {"t": np.arange(len(x))} | dict(zip(names, x.round(4).T, strict=True)), " ".join(truth)


def sorted_rows(rng: Rng) -> Case:
    a, b, c = rng.normal(size=(3, 1000)).cumsum(axis=0)
    return {name: cells[np.argsort(b)] for name, cells in zip("abc", (a, b, c), strict=True)}, "a>b b>c"


MODELS: dict[str, Callable[[Rng], Case]] = {
    "series": series,
    "weekdays": partial(series, step="B"),
    "undated": undated,
    "walks": walks,
    "drifting-walks": partial(walks, drift=0.3),
    "steep-walks": partial(walks, drift=1),
    "growing-walks": growing_walks,
    "totals": partial(walks, drift=5),
    "driven-walks": driven_walks,
    "trends": trends,
    "seasons": seasons,
    "months": months,
    "few-gaps": partial(gaps, share=0.05),
    "many-gaps": partial(gaps, share=0.4),
    "series-with-holes": partial(holes, series),
    "trends-with-holes": partial(holes, trends),
    "late-confounder": late_confounder,
    "shared-shock": shared_shock,
    "curved-series": curved_series,
    "panel-300x5": partial(panel, firms=300, years=5),
    "panel-200x10": partial(panel, firms=200, years=10),
    "panel-200x10-alike": partial(panel, firms=200, years=10, spread=0),
    "panel-200x10-walks": partial(panel, firms=200, years=10, memory=1),
    "panel-40x40": partial(panel, firms=40, years=40),
    "panel-4x300": partial(panel, firms=4, years=300),
    "panel-with-holes": partial(holes, partial(panel, firms=200, years=10)),
    "sites": sites,
    "curved-sites": partial(sites, bend=0.3),
    "sites-with-holes": partial(holes, partial(sites, groups=400, size=5)),
    "yes-no-sites": yes_no_sites,
    "constants-20": partial(constants, groups=20, size=100),
    "constants-400": partial(constants, groups=400, size=5),
    "sorted": sorted_rows,
    "50-long-series": many_series,
}


def judged(result: dict[str, Any], truth: str) -> tuple[list[str], float]:
    """The false claims, and the share of the true edges that is missed."""
    arrows = {tuple(edge.split(">")) for edge in truth.split() if ">" in edge}
    true = {frozenset(edge.replace("~", ">").split(">")) for edge in truth.split()}
    edges = [edge for edge in result["edges"] if "[" not in edge["a"] or "[" not in edge["b"]]
    found = {frozenset((edge["a"], edge["b"])): edge["p_adjacent"] for edge in edges}
    false = ["-".join(sorted(pair)) for pair, p in found.items() if p >= 0.9 and pair not in true]
    sure = [(s["from"], s["to"][0]) for s in result["statements"] if s["kind"] == "cause" and s["p"] >= 0.95]
    false += [
        ">".join(pair) for pair in sure if frozenset(pair) in true & found.keys() and pair not in arrows
    ]
    return false, len(true - found.keys()) / max(len(true), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bccd")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--tables", type=int, default=10)
    args = parser.parse_args()
    print(f"{'':20}{'false':>7}{'missed':>8}{'lags':>6}{'seconds':>9}")
    for name in args.names or MODELS:
        false, missed, lags, started = [], [], [], time.perf_counter()
        for seed in range(args.tables):
            table, truth = MODELS[name](np.random.default_rng(seed))
            command = [args.bccd, "discover", "-", "--format", "json"]
            text = pd.DataFrame(table).to_csv(index=False)
            result = json.loads(
                subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
            )
            claims, share = judged(result, truth)
            false += [claims] * bool(claims)
            missed.append(share)
            lags.append(result.get("time", {}).get("lags", 0))
        seconds = (time.perf_counter() - started) / args.tables
        example = " ".join(false[0][:5]) if false else ""
        print(
            f"{name:20}{len(false):7}{np.mean(missed):8.2f}{np.mean(lags):6.1f}{seconds:9.2f}  {example}",
            flush=True,
        )


if __name__ == "__main__":
    main()
