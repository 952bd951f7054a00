"""The suites. Each family has a number of cases and a source for them.

`Dag` takes the observed nodes, the hidden nodes and the mean degree. The number after it is the rows.
"""

from collections.abc import Callable
from functools import partial

from kit import awkward
from kit import mechanisms as m
from kit.cases import is_for_timing
from kit.dags import Dag, Rng, WithHub
from kit.networks import Network
from kit.worlds import World, continuous, experiments, grouped, likert, sampled, selected, series, skewed

Families = dict[str, tuple[int, Callable[[Rng], World] | Network]]

MAIN: Families = {
    "binary-6": (20, partial(sampled, "discrete", m.binary, Dag(6, 1, 2), 2_000)),
    "binary-12": (10, partial(sampled, "discrete", m.binary, Dag(12, 2, 2.5), 10_000)),
    "gauss-10": (20, partial(continuous, m.gaussian, Dag(10, 2, 2), 500)),
    "gauss-20-few-rows": (10, partial(continuous, m.gaussian, Dag(20, 4, 2.5), 200)),
    "gauss-20": (10, partial(continuous, m.gaussian, Dag(20, 4, 2.5), 1_000)),
    "gauss-20-many-rows": (10, partial(continuous, m.gaussian, Dag(20, 4, 2.5), 20_000)),
    "gauss-20-dense": (10, partial(continuous, m.gaussian, Dag(20, 3, 4.5), 2_000)),
    "gauss-50": (5, partial(continuous, m.gaussian, Dag(50, 8, 3), 2_000)),
    "skewed-20": (10, partial(skewed, Dag(20, 4, 2.5), 1_000)),
    "mixed-15": (10, partial(sampled, "mixed", m.mixed, Dag(15, 3, 2.5), 2_000)),
    "child": (4, Network("child", 1, 5_000)),
    "insurance": (4, Network("insurance", 2, 5_000)),
    "alarm": (4, Network("alarm", 3, 5_000)),
    "scale-gauss-200": (1, partial(continuous, m.gaussian, Dag(200, 30, 3), 2_000)),
    "scale-gauss-1000": (1, partial(continuous, m.gaussian, Dag(1_000, 100, 2.5), 2_000)),
    "scale-hepar2": (1, Network("hepar2", 4, 100_000)),
}

SHAPES: Families = {
    "no-hidden": (10, partial(continuous, m.gaussian, Dag(20, 0, 3), 2_000)),
    "many-hidden": (10, partial(continuous, m.gaussian, Dag(20, 10, 1.5), 2_000)),
    "observed-hub": (10, partial(continuous, m.gaussian, WithHub(Dag(30, 3, 2), 12), 2_000)),
    "hidden-hub": (10, partial(continuous, m.gaussian, WithHub(Dag(20, 2, 2), 6, is_hidden=True), 2_000)),
    "non-gaussian": (10, partial(continuous, m.textbook_noise, Dag(20, 4, 2.5), 2_000)),
    "non-linear": (10, partial(continuous, m.non_linear, Dag(20, 4, 2.5), 2_000)),
}

# w-* have realistic mechanisms, r-* have grouped, serial or selected rows, and e-* have experiments.
WORLDS: Families = {
    "w-bent": (8, partial(continuous, m.bent, Dag(15, 3, 2.5), 2_000)),
    "w-bent-many-rows": (6, partial(continuous, m.bent, Dag(15, 3, 2.5), 50_000)),
    "w-cohort": (8, partial(sampled, "mixed", m.cohort, Dag(20, 3, 2.5), 5_000)),
    "w-counts": (8, partial(sampled, "gaussian", m.counts, Dag(15, 3, 2.5), 5_000)),
    "w-curved": (8, partial(continuous, m.curved, Dag(15, 3, 2.5), 2_000)),
    "w-interacting": (8, partial(continuous, m.interacting, Dag(15, 3, 2.5), 5_000)),
    "w-likert": (8, partial(likert, Dag(15, 3, 2.5), 5_000)),
    "w-non-gaussian": (8, partial(continuous, m.non_gaussian, Dag(15, 3, 2.5), 5_000)),
    "w-precise": (8, partial(continuous, m.precise, Dag(15, 1, 2.5), 2_000)),
    "w-uneven": (8, partial(continuous, m.uneven, Dag(15, 3, 2.5), 5_000)),
    "r-selected": (8, partial(selected, Dag(12, 2, 2), 5_000)),
    "r-series": (8, partial(series, Dag(8, 2, 2), 1_000)),
    "r-sites": (8, partial(grouped, "site", 30, Dag(12, 2, 2.5), 3_000)),
    "r-visits": (8, partial(grouped, "patient_id", 500, Dag(12, 2, 2.5), 2_500)),
    "e-bent": (8, partial(experiments, m.bent, Dag(12, 3, 2.5))),
    "e-binary": (8, partial(experiments, m.yes_no, Dag(12, 3, 2.5))),
    "e-gauss": (8, partial(experiments, m.normal, Dag(12, 3, 2.5))),
    "e-unknown-targets": (8, partial(experiments, m.normal, Dag(12, 3, 2.5), is_hard=False)),
    "scale-curved-200": (1, partial(continuous, m.curved, Dag(200, 25, 2.5), 5_000)),
}

AWKWARD: Families = {
    "a-computed": (6, partial(awkward.computed, Dag(12, 1, 2.5), 1_000)),
    "a-corrupt": (6, partial(awkward.corrupt, Dag(12, 2, 2.5), 2_000)),
    "a-few-rows": (6, partial(continuous, m.curved, Dag(12, 2, 2.5), 300)),
    "a-multiplicative": (6, partial(sampled, "gaussian", awkward.multiplicative, Dag(12, 2, 2.5), 3_000)),
    "a-network": (6, partial(continuous, awkward.network, Dag(12, 2, 2.5), 3_000)),
    "a-questionnaire": (2, partial(awkward.questionnaire, 2_000)),
    "a-saturating": (6, partial(continuous, awkward.saturating, Dag(12, 2, 2.5), 3_000)),
    "a-single-index": (6, partial(continuous, awkward.single_index, Dag(12, 2, 2.5), 3_000)),
    "a-sparse-tables": (6, partial(awkward.sparse_tables, Dag(12, 2, 2.5), 1_000)),
    "a-spreading": (6, partial(continuous, awkward.spreading, Dag(12, 2, 2.5), 3_000)),
    "a-steps": (6, partial(continuous, awkward.steps, Dag(12, 2, 2.5), 3_000)),
}

# Each suite's families, and the share of its cells that are blank.
SUITES: dict[str, tuple[Families, float]] = {
    "main": (MAIN, 0),
    "missing": ({name: family for name, family in MAIN.items() if not is_for_timing(name)}, 0.1),
    "shapes": (SHAPES, 0),
    "worlds": (WORLDS, 0),
    "awkward": (AWKWARD, 0),
}
