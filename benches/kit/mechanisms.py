"""How a variable follows from its causes.

The order of the random draws fixes the suites: to change it changes every published figure.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kit.dags import Rng

Column = NDArray[Any]
# Takes the causes and the number of rows. Floats are measurements, and integers are categories.
Mechanism = Callable[[Rng, list[Column], int], Column]


def weight(rng: Rng) -> float:
    return float(rng.choice([-1, 1]) * rng.uniform(0.3, 0.9))


def standard(x: Column) -> Column:
    return np.asarray((x - x.mean()) / x.std())


def draw(rng: Rng, odds: Column) -> Column:
    """A category for each row of odds."""
    cumulative = odds.cumsum(axis=1)
    return np.asarray((rng.random(len(cumulative))[:, None] * cumulative[:, -1:] > cumulative).sum(axis=1))


def softmax_draw(rng: Rng, logits: list[Column]) -> Column:
    """The logits are against a first category."""
    return draw(rng, np.exp(np.stack([np.zeros(len(logits[0])), *logits], axis=1)))


def cut(rng: Rng, x: Column, levels: int) -> Column:
    """Grades from 1, with random shares of the rows."""
    shares = rng.dirichlet(np.full(levels, 5)).cumsum()[:-1]
    return 1.0 + np.searchsorted(np.quantile(x, shares), x)


def curve(rng: Rng, x: Column) -> Column:
    """A random smooth function, which need not be monotone."""
    x = standard(x)
    waves = np.cos(np.outer(x, rng.normal(size=6)) + rng.uniform(0, 2 * np.pi, 6))
    return standard(waves @ rng.normal(size=6))


def fixed_curve(rng: Rng, x: Column) -> Column:
    """One of four fixed curves, which mostly rise."""
    curves = [np.tanh(2 * x), x + x * x / 2, np.sign(x) * np.abs(x) ** 1.5, np.sin(1.5 * x) + 0.3 * x]
    return standard(curves[rng.integers(len(curves))])


def noise_among(rng: Rng, kinds: list[Callable[..., Column]], rows: int) -> Column:
    return standard(kinds[rng.integers(len(kinds))](size=rows))


def odd_noise(rng: Rng, rows: int) -> Column:
    sign = int(rng.choice([-1, 1]))
    student: Callable[..., Any] = partial(rng.standard_t, 5)
    return sign * noise_among(rng, [rng.uniform, rng.laplace, rng.exponential, rng.gumbel, student], rows)


def weighted_sum(rng: Rng, causes: list[Column], rows: int, link: Callable[[Column], Column]) -> Column:
    return sum((weight(rng) * link(x) for x in causes), np.zeros(rows))


def linear(rng: Rng, causes: list[Column], rows: int) -> Column:
    return weighted_sum(rng, causes, rows, standard)


def gaussian(rng: Rng, causes: list[Column], rows: int) -> Column:
    """For causes that are standard already."""
    return weighted_sum(rng, causes, rows, np.asarray) + rng.normal(size=rows)


def normal(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Linear Gaussian, for causes on any scale."""
    return linear(rng, causes, rows) + rng.normal(size=rows)


def binary(rng: Rng, causes: list[Column], rows: int) -> Column:
    """A table of uniformly random chances."""
    context = sum((x << i for i, x in enumerate(causes)), np.zeros(rows, int))
    return draw(rng, rng.dirichlet([1, 1], 2 ** len(causes))[context])


def mixed(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Linear Gaussian, or as often a multinomial logit with two or three unordered levels."""

    def number(x: Column) -> Column:
        return x if x.dtype.kind == "f" else standard(rng.normal(size=3)[x])

    signal = partial(weighted_sum, rng, causes, rows, number)
    if rng.random() < 0.5:
        return standard(signal() + rng.normal(size=rows))
    return softmax_draw(rng, [2 * signal() for _ in range(rng.integers(1, 3))])


def non_linear(rng: Rng, causes: list[Column], rows: int) -> Column:
    return weighted_sum(rng, causes, rows, partial(fixed_curve, rng)) + rng.normal(size=rows)


def textbook_noise(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Linear, with noise that is not Gaussian and never skewed to the left."""
    kinds: list[Callable[..., Column]] = [rng.uniform, rng.exponential, rng.laplace, rng.lognormal]
    return weighted_sum(rng, causes, rows, np.asarray) + noise_among(rng, kinds, rows)


def non_gaussian(rng: Rng, causes: list[Column], rows: int) -> Column:
    return linear(rng, causes, rows) + odd_noise(rng, rows)


def curved(rng: Rng, causes: list[Column], rows: int) -> Column:
    return sum((1.3 * weight(rng) * curve(rng, x) for x in causes), rng.normal(size=rows))


def bent(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Nearly linear, as much real data is."""
    terms = (weight(rng) * standard(standard(x) + 0.35 * curve(rng, x)) for x in causes)
    return sum(terms, 0.7 * rng.normal(size=rows) + 0.5 * odd_noise(rng, rows))


def interacting(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Each cause changes how strongly the one before it acts."""
    products = (weight(rng) * standard(a) * np.tanh(standard(b)) for a, b in pairwise(causes))
    return sum(products, linear(rng, causes, rows) + rng.normal(size=rows))


def uneven(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Causes change the spread as well as the mean."""
    spread = np.exp(np.tanh(linear(rng, causes, rows)))
    return linear(rng, causes, rows) + spread * rng.normal(size=rows)


def precise(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Settings drawn from a range, and instruments with little noise."""
    return linear(rng, causes, rows) + 0.12 * rng.normal(size=rows) if causes else rng.uniform(size=rows)


def yes_no(rng: Rng, causes: list[Column], rows: int) -> Column:
    return (1.7 * linear(rng, causes, rows) + rng.logistic(size=rows) > 0).astype(int)


def counts(rng: Rng, causes: list[Column], rows: int) -> Column:
    """Overdispersed, and often zero."""
    mean = np.exp(rng.uniform(-0.5, 1.5) + 0.8 * linear(rng, [np.log1p(x) for x in causes], rows))
    return rng.poisson(mean * rng.gamma(4, 0.25, rows)).astype(float)


def cohort(rng: Rng, causes: list[Column], rows: int) -> Column:
    """A yes or no, a category, a grade, an amount that is often zero, or a measurement."""
    inputs = [x if x.dtype.kind == "f" else standard(np.sin(2.0 * x + rng.uniform(0, 6))) for x in causes]
    inputs = [np.log1p(x) if x.min() >= 0 else x for x in inputs]

    def link(x: Column) -> Column:
        return curve(rng, x) if rng.random() < 0.2 else standard(x)

    signal = partial(weighted_sum, rng, inputs, rows, link)
    match rng.integers(7):
        case 0 | 1:
            return (1.7 * signal() + rng.logistic(size=rows) > rng.uniform(0, 2)).astype(int)
        case 2:
            return softmax_draw(rng, [1.7 * signal(), 1.7 * signal()])
        case 3:
            return cut(rng, signal() + rng.normal(size=rows), 5)
        case 4:
            return np.maximum(np.exp(standard(signal() + rng.normal(size=rows))) - 0.7, 0)
    return standard(signal() + odd_noise(rng, rows))
