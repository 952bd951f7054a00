"""Mechanisms that no score of ours fits exactly. They show what a misfit costs."""

import numpy as np

from kit.dags import DrawDag, Rng, observed_in
from kit.mechanisms import Column, curve, linear, normal, standard, weight, weighted_sum
from kit.worlds import World, continuous, sampled


def multiplicative(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Amounts whose noise grows with their mean."""
    mean = 0.3 + sum((abs(weight(rng)) * x / x.mean() for x in causes), np.zeros(rows))
    return np.asarray(mean * rng.lognormal(0, 0.45, rows))


def single_index(rng: Rng, causes: list[Column], rows: int) -> Column:
    """One curve of the sum of the causes."""
    total = linear(rng, causes, rows)
    return (standard(standard(total) + curve(rng, total)) if causes else total) + 0.7 * rng.normal(size=rows)


def network(rng: Rng, causes: list[Column], rows: int) -> Column:
    """A small neural network."""
    units = [np.tanh(2 * linear(rng, causes, rows) + rng.normal()) for _ in range(4 if causes else 0)]
    signal = linear(rng, units, rows)
    return (standard(signal) if causes else signal) + 0.7 * rng.normal(size=rows)


def steps(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Each cause acts by a threshold or a hinge."""

    def link(x: Column) -> Column:
        beyond = x - np.quantile(x, rng.uniform(0.25, 0.75))
        return standard(np.sign(beyond) if rng.random() < 0.5 else np.maximum(beyond, 0))

    return weighted_sum(rng, causes, rows, link) + 0.8 * rng.normal(size=rows)


def spreading(rng: Rng, causes: list[Column], rows: int) -> Column:
    """A third of the causes act on the spread alone."""
    count = int(rng.binomial(len(causes), 1 / 3))
    spread = np.exp(0.9 * np.tanh(linear(rng, causes[:count], rows)))
    return linear(rng, causes[count:], rows) + spread * rng.normal(size=rows)


def saturating(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Instruments with a floor and a ceiling."""
    x = linear(rng, causes, rows) + 0.5 * rng.normal(size=rows)
    return np.asarray(np.clip(x, *np.quantile(x, [rng.uniform(0, 0.3), rng.uniform(0.7, 1)])))


def corrupt(dag: DrawDag, rows: int, rng: Rng) -> World:
    """One cell in 200 is far off."""
    kind, parents, columns = continuous(normal, dag, rows, rng)
    slips = {v: (rng.random(rows) < 0.005) * rng.normal(0, 15, rows) for v in columns}
    return World(kind, parents, {v: x + slips[v] for v, x in columns.items()})


def computed(dag: DrawDag, rows: int, rng: Rng) -> World:
    """Rounded records. Half of those with two or three recorded causes are their product or ratio."""
    parents, columns = dag(rng), dict[str, Column]()
    for v, causes in parents.items():
        logs = [np.log(columns[p]) for p in causes]
        if len(causes) in (2, 3) and {v, *causes} <= {*observed_in(parents)} and rng.random() < 0.5:
            x = np.exp(sum(rng.choice([-1, 1]) * x for x in logs))
            columns[v] = np.round(x, 4 - int(np.log10(x.mean())))
        else:
            columns[v] = np.round(30 * np.exp(0.2 * standard(normal(rng, logs, rows))), 1)
    return World("gaussian", parents, columns)


def sparse_tables(dag: DrawDag, rows: int, rng: Rng) -> World:
    """Three to six categories, of which each combination of the causes allows few."""

    def mechanism(rng: Rng, causes: list[Column], rows: int) -> Column:
        levels = int(rng.integers(3, 7))
        # Each cause has its own effect too, so that no edge is hidden by chance.
        logits = sum((rng.normal(0, 2, (6, levels))[x] for x in causes), np.zeros((rows, levels)))
        return np.asarray((logits + rng.gumbel(size=(rows, levels))).argmax(axis=1))

    return sampled("discrete", mechanism, dag, rows, rng)


def questionnaire(rows: int, rng: Rng) -> World:
    """Three correlated hidden traits, each behind five items."""
    parents = {"H0": [], "H1": ["H0"], "H2": ["H1"]} | {f"X{i}": [f"H{i // 5}"] for i in range(15)}

    def loaded(rng: Rng, causes: list[Column], rows: int) -> Column:
        return sum((rng.uniform(0.7, 1.3) * x for x in causes), rng.normal(size=rows))

    return continuous(loaded, lambda _: parents, rows, rng)
