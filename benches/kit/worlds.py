"""Simulated systems, and the ways in which their rows come to be recorded."""

from typing import Literal, NamedTuple

import numpy as np

from kit.dags import DrawDag, Rng, observed_in
from kit.graphs import Parents
from kit.mechanisms import Column, Mechanism, cut, gaussian, linear, normal, standard, weight, yes_no

# Which test and score a peer is given.
Kind = Literal["gaussian", "discrete", "mixed"]
Columns = dict[str, Column]


class World(NamedTuple):
    """Nodes named X* are observed, H* hidden and S* selected on. Lower-case columns describe the rows."""

    kind: Kind
    parents: Parents
    columns: Columns


def sampled(kind: Kind, mechanism: Mechanism, dag: DrawDag, rows: int, rng: Rng) -> World:
    parents = dag(rng)
    columns: Columns = {}
    for v, causes in parents.items():
        columns[v] = mechanism(rng, [columns[p] for p in causes], rows)
    return World(kind, parents, columns)


def continuous(mechanism: Mechanism, dag: DrawDag, rows: int, rng: Rng) -> World:
    """Every variable is standardised, so that its scale does not give the order away."""
    return sampled("gaussian", lambda *inputs: standard(mechanism(*inputs)), dag, rows, rng)


def skewed(dag: DrawDag, rows: int, rng: Rng) -> World:
    """Gaussian mechanisms measured on monotone scales, as concentrations and incomes are."""
    kind, parents, columns = continuous(gaussian, dag, rows, rng)
    scales = [np.exp, np.sinh, np.tanh, np.positive]
    return World(kind, parents, {v: standard(scales[rng.integers(4)](x)) for v, x in columns.items()})


def likert(dag: DrawDag, rows: int, rng: Rng) -> World:
    """Linear traits, each recorded on a scale of three to five points. The truth is about the traits."""
    kind, parents, columns = continuous(normal, dag, rows, rng)
    return World(kind, parents, {v: cut(rng, x, int(rng.integers(3, 6))) for v, x in columns.items()})


def grouped(name: str, groups: int, dag: DrawDag, rows: int, rng: Rng) -> World:
    """Every variable has a level of its own in each group."""
    group = np.sort(rng.integers(groups, size=rows))

    def shifted(rng: Rng, causes: list[Column], rows: int) -> Column:
        return 1.3 * linear(rng, causes, rows) + rng.normal(size=groups)[group] + rng.normal(size=rows)

    kind, parents, columns = continuous(shifted, dag, rows, rng)
    return World(kind, parents, columns | {name: group + 1})


def lagged_links(now: Parents, rng: Rng) -> dict[str, list[tuple[str, int, float]]]:
    """Each node's causes, with their lags and weights."""
    links: dict[str, list[tuple[str, int, float]]] = {v: [] for v in now}
    for v, causes in now.items():
        for p in causes:
            links[v].append((p, 0 if p[0] == "H" else rng.choice([0, 1, 1, 2]), 0.7 * weight(rng)))
        links[v] += [(v, 1, rng.uniform(0.3, 0.9))] * (v[0] == "X")
    for _ in range(2):  # Over time, feedback is allowed.
        a, b = rng.choice(observed_in(now), 2, replace=False)
        links[b].append((a, 1, 0.5 * weight(rng)))
    return links


def series(dag: DrawDag, rows: int, rng: Rng) -> World:
    """Each X remembers its past, and acts on others at once or after one or two steps."""
    now, past, window, burn_in = dag(rng), 8, 2, 200
    while True:  # Until the process is stable.
        links = lagged_links(now, rng)
        columns: Columns = {v: rng.normal(size=rows + burn_in) for v in now}
        for t in range(window, rows + burn_in):
            for v, terms in links.items():
                columns[v][t] += sum(w * columns[p][t - lag] for p, lag, w in terms)
        if max(np.abs(x).max() for x in columns.values()) < 50:
            break

    def at(v: str, lag: int) -> str:
        return v if lag == 0 else f"{'H' if lag > window else ''}{v}[t-{lag}]"

    parents = {
        at(v, k): sorted({at(p, k + lag) for p, lag, _ in terms if k + lag <= past})
        for k in range(past + 1)
        for v, terms in links.items()
    }
    dates = np.datetime64("2020-01-01") + np.arange(rows).astype("timedelta64[D]")
    kept = {v: standard(x[burn_in:]) for v, x in columns.items()}
    return World("gaussian", parents, kept | {"date": dates})


def selected(dag: DrawDag, rows: int, rng: Rng) -> World:
    """Whether a row is recorded depends on three of its variables."""
    kind, parents, columns = continuous(normal, dag, 6 * rows, rng)
    parents["S"] = [str(v) for v in rng.choice(observed_in(parents), 3, replace=False)]
    total = sum((columns[v] for v in parents["S"]), np.zeros(6 * rows))
    kept = 3 * standard(total) + rng.logistic(size=6 * rows) > 1.5
    return World(kind, parents, {v: x[kept][:rows] for v, x in columns.items()})


def experiments(mechanism: Mechanism, dag: DrawDag, rng: Rng, *, is_hard: bool = True) -> World:
    """1,000 observations, then four experiments of 500 rows.

    A hard experiment sets a variable that it names. Any other shifts one that it does not name.
    """
    parents = dag(rng)
    target = np.repeat(["", "", *rng.choice(observed_in(parents), 4, replace=False)], 500)
    columns: Columns = {}
    for v, causes in parents.items():
        x = mechanism(rng, [columns[p] for p in causes], len(target))
        if mechanism is yes_no:
            columns[v] = np.where(target == v, rng.integers(2, size=len(x)), x)
        else:
            x = standard(x)
            columns[v] = np.where(target == v, 1 + (rng.normal(size=len(x)) if is_hard else x), x)
    labels = {"do": target} if is_hard else {"context": np.repeat(list("aabcde"), 500)}
    return World("discrete" if mechanism is yes_no else "gaussian", parents, columns | labels)
