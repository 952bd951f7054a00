"""Running plans, and whole studies, on a network or on the user's own function."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from . import _native
from ._answers import Comparison, Model, Plan, Resolution, do_cell, draw_settings
from ._columns import Coded, Column, spell
from ._errors import Error, ExperimentError, check_whole, naming
from ._experiments import Levels, limits, spell_levels
from ._jobs import Watch, running
from ._network import Network, network
from ._report import Report, frame
from ._result import Discovery
from ._tables import FilePath, Names, Reading, Source, Table, source

Simulator: TypeAlias = Callable[[pd.DataFrame], Table]


class _System:
    """Runs plans on the user's function, an experiment at a time."""

    def __init__(self, function: Simulator, levels: Levels | None, seed: int, do_column: str) -> None:
        if not isinstance(levels, Mapping):
            raise Error("a function needs `levels`: each variable's values, as in {'dose': [0, 1], ...}")
        self._function, self._do_column, self._random = function, do_column, np.random.default_rng(seed)
        self._names = {_native.tidy(spell(name)): name for name in levels}
        self._values = {
            name: {_native.tidy(spell(value)): value for value in levels[given]}
            for name, given in self._names.items()
        }
        self.levels = spell_levels(self._values)
        if not all(self._values.values()):
            raise Error("a function needs at least one value of each variable in `levels`")
        if do_column in self._names:
            raise ExperimentError(f"a variable is named {do_column!r}; give `do_column` another name")

    def run(self, plan: str) -> pd.DataFrame:
        tables = [
            self._experiment(each) for each in draw_settings(json.loads(plan), self._random) if len(each)
        ]
        return pd.concat(tables, ignore_index=True).astype({self._do_column: "category"})

    def _experiment(self, settings: pd.DataFrame) -> pd.DataFrame:
        own = {self._names[name]: self._own_values(name, settings[name]) for name in settings.columns}
        returned = self._function(pd.DataFrame(own, index=settings.index))
        with naming("the system's answer"):
            content = source(returned, Reading()).content
            if not isinstance(content, list):
                raise ExperimentError("it is a path; return the rows themselves")
            found = {_native.tidy(column.name): column for column in content}
            table = {name: self._recorded(name, found.get(name), settings) for name in self._values}
        return pd.DataFrame(table | {self._do_column: do_cell(list(settings.columns))})

    def _own_values(self, name: str, levels: "pd.Series[Any]") -> "pd.Series[Any]":
        return (
            pd.Series(list(self._values[name].values()))
            .take(levels.cat.codes.to_numpy())
            .reset_index(drop=True)
        )

    def _recorded(self, name: str, column: Column | None, settings: pd.DataFrame) -> Any:
        """A column of the function's answer, checked against the levels and against what was set."""
        levels = list(self._values[name])
        if column is None and name in settings:
            return settings[name]
        if column is None:
            raise ExperimentError(
                f"it has no column {name!r}; return every variable in `levels` that was not set"
            )
        codes, distinct = (
            (column.codes, column.texts) if isinstance(column, Coded) else pd.factorize(column.numbers)
        )
        if len(codes) != len(settings):
            raise ExperimentError(
                f"it has {len(codes)} rows; return one for each of the {len(settings)} settings"
            )
        texts = [_native.tidy(spell(value)) for value in distinct]
        # Python counts True as 1, and so do simulators.
        same = {"True": "1", "False": "0", "1": "True", "0": "False"}
        positions = {same[level]: at for at, level in enumerate(levels) if level in same}
        positions |= {level: at for at, level in enumerate(levels)}
        if strays := [texts[code] for code in np.unique(codes) if code >= 0 and texts[code] not in positions]:
            raise ExperimentError(
                f"{name!r} is {strays[0]!r}, and its levels are {', '.join(levels)}; add it to `levels`"
            )
        codes = np.array([*(positions.get(text, -1) for text in texts), -1])[codes]
        if name in settings and (codes != settings[name].cat.codes).any():
            raise ExperimentError(
                f"{name!r} is not as it was set; take it from the settings whenever they have it"
            )
        return pd.Categorical.from_codes(codes, pd.Index(levels))


def simulate(
    model: Network | FilePath | Simulator,
    *,
    rows: int | None = None,
    plan: "Plan | Table | None" = None,
    hide: Names = (),
    levels: Levels | None = None,
    seed: int = 1,
    do_column: str = "do",
    progress: Watch = None,
) -> pd.DataFrame:
    """Samples a network or your own function, by observation or under a plan.

    Args:
        model: A `Network`, the path of its file, or a function as `study` describes it.
        rows: Observe this many rows.
        plan: Or run these experiments: a `Plan`, its frame, or its file.
        hide: The network's variables to leave out, as hidden causes.
        levels: The values that each of a function's variables can take.
        seed: The same model, plan and seed give the same rows; use another seed for a fresh sample. For a
            function, it seeds only the randomised settings.
        do_column: The name of the column that lists the variables set in each row.
        progress: As for `discover`.

    Returns:
        A frame of categories and numbers. Under a plan, it also has `do_column`.
    """
    if (rows is None) == (plan is None):
        raise Error("give either `rows` to observe, or a `plan` to run")
    check_whole("rows", rows, 1)
    check_whole("seed", seed, 0)
    table = (
        None
        if plan is None
        else source(plan.to_frame() if isinstance(plan, Plan) else plan, Reading(), "the plan")
    )
    if not callable(model):
        with running(progress) as job:
            columns = network(model, hide)._network.simulate(table or rows or 0, seed, do_column, job)
        return pd.DataFrame(
            {
                name: _categorical(texts, cells) if texts else np.frombuffer(cells)
                for name, texts, cells in columns
            }
        )
    system = _System(model, levels, seed, do_column)
    observed = system.run(_native.read_plan(table or source({"rows": [rows]}, Reading()), system.levels))
    return observed.drop(columns=do_column) if plan is None else observed


def _categorical(texts: list[str], codes: bytes) -> pd.Categorical:
    positions, categories = pd.factorize(pd.Index(texts))
    return pd.Categorical.from_codes(positions[np.frombuffer(codes, np.uint32)], categories)


class Study(Report):
    """What a whole study found.

    Attributes:
        discovery: The PAG from the observed rows.
        graph: The graph after the last round of experiments.
        model: The learned model, if the graph was resolved.
        test: Fresh experiments on the system, compared with the model.
    """

    rows: int

    def __init__(self, parts: "_native.Studied") -> None:
        report, discovery, graph, model, test = parts
        super().__init__(report)
        self.discovery, self.graph = Discovery(discovery), Resolution(graph)
        self.model = None if model is None else Model(model)
        self.test = None if test is None else Comparison(test)

    @property
    def rounds(self) -> pd.DataFrame:
        """The steps that took samples, and the edges that each left untested."""
        return frame(self._fields["rounds"], step=str, experiments=int, rows=int, untested=int)


class Rehearsal(Study):
    """A study of a known network, scored against the truth."""

    errors: dict[str, Any]
    worst_query: dict[str, Any] | None
    distance: float | None


def study(
    system: Simulator,
    levels: Levels,
    *,
    rows: int = 80_000,
    observed_rows: int | None = None,
    max_rounds: int = 6,
    max_targets: int | None = None,
    cannot_set: Names = (),
    epsilon: float = 0.1,
    seed: int = 1,
    progress: Watch = None,
) -> Study:
    """Runs a whole study on your own function: observe, discover, plan and resolve, learn, and test.

        def lamp(settings):
            switch = settings.get("switch", random.integers(2, size=len(settings)))
            light = settings.get("light", switch * (random.random(len(settings)) < 0.9))
            return {"switch": switch, "light": light}

        bccd.study(lamp, {"switch": [0, 1], "light": [0, 1]})

    Args:
        system: It is called once for each experiment, on the calling thread, with a frame of settings: a row
            for each sample, and a column for each variable to set. It returns a table with those rows and a
            column for every variable. Whatever it raises comes through.
        levels: The values that each variable can take. Settings hold these very values.
        rows: The rows of each step.
        observed_rows: The rows of the first step, which only observes, if they are to differ.
        max_rounds: The most rounds of resolving.
        max_targets: The most variables that one experiment can set.
        cannot_set: The variables that no experiment can set.
        epsilon: The distance within which the last step counts the system as equal to the learned model.
        seed: The seed of every random choice, except the function's own.
        progress: As for `discover`.
    """
    options = _studying(rows, observed_rows, max_rounds, limits(max_targets, cannot_set), epsilon, seed)
    # Nobody sees this column, so it takes a name that no variable will have.
    do_column = "(variables set)"
    runner = _System(system, levels, seed, do_column)

    def run(plan: str) -> Source:
        return source(runner.run(plan), Reading(), "the system's answer")

    with running(progress) as job:
        return Study(_native.study(run, runner.levels, do_column, options, job))


def rehearse(
    model: Network | FilePath,
    *,
    hide: Names = (),
    rows: int = 80_000,
    observed_rows: int | None = None,
    max_rounds: int = 6,
    max_targets: int | None = None,
    cannot_set: Names = (),
    epsilon: float = 0.1,
    seed: int = 1,
    progress: Watch = None,
) -> Rehearsal:
    """Runs `study` on a network, and scores it against the truth. Vary `rows` to size a real study."""
    options = _studying(rows, observed_rows, max_rounds, limits(max_targets, cannot_set), epsilon, seed)
    with running(progress) as job:
        return Rehearsal(_native.rehearse(network(model, hide)._network, options, job))


def _studying(
    rows: int, observed_rows: int | None, max_rounds: int, feasible: object, epsilon: float, seed: int
) -> dict[str, object]:
    counts = {"rows": rows, "observed_rows": observed_rows, "max_rounds": max_rounds}
    for name, count in counts.items():
        check_whole(name, count, 1)
    check_whole("seed", seed, 0)
    return {**counts, "limits": feasible, "epsilon": epsilon, "seed": seed}
