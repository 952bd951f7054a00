"""Random causal graphs, in topological order. Nodes named X* are observed, and H* hidden."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kit.graphs import Parents

Rng = np.random.Generator
DrawDag = Callable[[Rng], Parents]


def observed_in(parents: Parents) -> list[str]:
    return [v for v in parents if v.startswith("X")]


@dataclass(frozen=True)
class Dag:
    """Each hidden node is a cause of two or three observed ones. The degree is the mean among those."""

    observed: int
    hidden: int
    degree: float

    def __call__(self, rng: Rng) -> Parents:
        names = [f"X{i + 1}" for i in rng.permutation(self.observed)]
        hidden = [f"H{i + 1}" for i in range(self.hidden)]
        parents: Parents = {v: [] for v in hidden + names}
        low, high = np.triu_indices(self.observed, 1)
        for k in rng.choice(len(low), round(self.observed * self.degree / 2), replace=False):
            parents[names[high[k]]].append(names[low[k]])
        for cause in hidden:
            for child in rng.choice(names, rng.integers(2, 4), replace=False):
                parents[child].append(cause)
        return parents


@dataclass(frozen=True)
class WithHub:
    """One early node gets more effects."""

    dag: Dag
    effects: int
    is_hidden: bool = False

    def __call__(self, rng: Rng) -> Parents:
        parents = self.dag(rng)
        names = observed_in(parents)
        hub = "H1" if self.is_hidden else names[3]
        for effect in rng.choice(names[4:], self.effects, replace=False):
            parents[effect] = sorted({*parents[effect], hub})
        return parents
