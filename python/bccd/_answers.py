"""What the steps of a study return."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from . import _native
from ._columns import spell
from ._report import Report, Stored, add_hidden_causes, frame, save_form
from ._tables import FilePath, Names, listed

if TYPE_CHECKING:
    import networkx as nx

Settings: TypeAlias = Mapping[Any, Hashable]


def draw_settings(plan: Mapping[str, Any], random: np.random.Generator) -> list[pd.DataFrame]:
    """For each experiment, a row for each sample and a column for each variable that it sets."""
    drawn = []
    for experiment in plan["experiments"]:
        rows, columns = experiment["rows"], dict[str, Any]()
        for target in experiment["set"]:
            variable, level = plan["variables"][target["variable"]], target["level"]
            if variable["type"] == "continuous":
                columns[variable["name"]] = np.full(rows, target.get("number", "?"), dtype=object)
                continue
            codes = (
                random.integers(len(variable["levels"]), size=rows) if level is None else np.full(rows, level)
            )
            columns[variable["name"]] = pd.Categorical.from_codes(codes, variable["levels"])
        drawn.append(pd.DataFrame(columns, index=pd.RangeIndex(rows)))
    return drawn


class Plan(Report):
    """Experiments to run, and what each is for. `save` writes the command's .csv."""

    goal: Literal["resolve", "best", "cover", "unknown_graph", "top_up"]
    uncovered: list[str]
    notes: list[str]

    def to_frame(self) -> pd.DataFrame:
        """A row for each experiment, with its `rows` and each variable's level, `?` (random) or "" (free).

        `simulate` takes such a frame, edited or not, as its plan.
        """
        header, *rows = _native.plan_cells(self.to_json())
        return pd.DataFrame(rows, columns=header).astype({"rows": int})

    @property
    def experiments(self) -> pd.DataFrame:
        """A row for each experiment: what to `set` (None means at random), its `rows` and its `purpose`."""

        def setting(target: dict[str, Any]) -> tuple[str, str | None]:
            variable, level = self._fields["variables"][target["variable"]], target["level"]
            return variable["name"], None if level is None else variable["levels"][level]

        rows = (each | {"set": dict(map(setting, each["set"]))} for each in self._fields["experiments"])
        return frame(rows, set=object, rows=int, purpose=str)

    def worksheet(self, seed: int = 1) -> pd.DataFrame:
        """A row for each sample, with the random levels drawn and `do` filled in. Measure the empty cells.

        A number to be randomised is left as `?`: draw it from the range that you can set.
        """
        drawn = draw_settings(self._fields, np.random.default_rng(seed))
        sheet = pd.concat([settings.astype(object) for settings in drawn], ignore_index=True)
        sheet = sheet.reindex(columns=[variable["name"] for variable in self._fields["variables"]]).astype(
            object
        )
        targets = [do_cell(list(settings.columns)) for settings in drawn]
        sheet.insert(sheet.shape[1], "do", np.repeat(targets, list(map(len, drawn))), allow_duplicates=True)
        return sheet


def do_cell(names: list[str]) -> str:
    """The cell of the `do` column for these targets, with quotes around any name that could be misread."""
    is_plain = all(name.isidentifier() and name.lower() not in ("na", "nan", "null") for name in names)
    return "+".join(name if is_plain else '"' + name.replace('"', '""') + '"' for name in names)


class Resolution(Report):
    """A graph as experiments have settled it so far. It draws itself in a notebook."""

    resolved: bool
    rows: int
    notes: list[str]

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Reads what `to_json` or the command wrote. `bccd.load` reads a file."""
        return cls(_native.read_resolution(text))

    @property
    def directed(self) -> list[tuple[str, str]]:
        """The arrows, as (cause, effect)."""
        return [(a, b) for a, b in self._fields["directed"]]

    @property
    def bidirected(self) -> list[tuple[str, str]]:
        """The pairs that share a hidden cause."""
        return [(a, b) for a, b in self._fields["bidirected"]]

    @property
    def edges(self) -> pd.DataFrame:
        """Every candidate arrow and confounder, with its `status` and `probability`."""
        rows = self._fields["edges"]
        return frame(rows, kind=str, a=str, b=str, status=str, probability=float, rows=int, origin=str)

    def to_networkx(self) -> "nx.DiGraph[str]":
        """A DAG in which each hidden cause is a node of its own, with the attribute `latent=True`."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(
            (each["name"], {"levels": each.get("levels", [])}) for each in self.to_dict()["variables"]
        )
        graph.add_edges_from(self.directed)
        add_hidden_causes(graph, self.bidirected)
        return graph


class Check(Report):
    """Whether experiments reject a causal graph, and at which `variables`."""

    verdict: Literal["rejected", "not_rejected"]
    variables: list[str]
    failures: list[dict[str, Any]]
    notes: list[str]


class Comparison(Report):
    """Whether two systems respond alike to every intervention, and at which `variables` they differ."""

    verdict: Literal["differ", "equal", "inconclusive"]
    variables: list[str]
    differences: list[dict[str, Any]]
    compared: Literal["tables", "equations"]
    bound: float | None
    estimated_bound: float | None
    rows_needed: int | None
    notes: list[str]


class Answer(Report):
    """The answer to a query."""

    no_data: list[dict[str, Any]]
    notes: list[str]

    @property
    def distribution(self) -> pd.DataFrame:
        """The probability `p` of each discrete outcome with its 95% interval, indexed by their levels."""
        outcomes = self._fields["distribution"]
        if not outcomes:
            return pd.DataFrame(columns=["p", "low", "high"])
        names = [name for name in self._fields["query"]["outcomes"] if name in outcomes[0]["values"]]
        index = pd.MultiIndex.from_frame(pd.DataFrame([outcome["values"] for outcome in outcomes])[names])
        return pd.DataFrame(
            [[outcome["p"], *outcome["interval"]] for outcome in outcomes],
            index=index if len(names) > 1 else index.get_level_values(0),
            columns=["p", "low", "high"],
        )

    @property
    def numbers(self) -> pd.DataFrame:
        """Each continuous outcome's `mean`, its 95% interval from `low` to `high`, `sd` and quantiles."""

        def row(number: dict[str, Any]) -> dict[str, float]:
            low, high = number["interval"]
            quantiles = {f"{quantile['p']:.0%}": quantile["value"] for quantile in number["quantiles"]}
            return {"mean": number["mean"], "low": low, "high": high, "sd": number["sd"]} | quantiles

        rows = {number["variable"]: row(number) for number in self._fields.get("numbers", [])}
        return pd.DataFrame.from_dict(rows, orient="index")


class Model(Stored):
    """A causal model learned from experiments, which answers any interventional query."""

    def __init__(self, model: _native.Model) -> None:
        self._model = model

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Reads what `to_json` or the command wrote. `bccd.load` reads a file."""
        return cls(_native.Model(text))

    @property
    def levels(self) -> dict[str, list[str]]:
        """The levels of each variable. A continuous one has none."""
        return dict(self._model.levels())

    @property
    def summary(self) -> Report:
        """How well it was learned: its `rows`, the `bound` on its error, and any `starved` tables."""
        return Report(self._model.summary())

    def query(self, outcomes: Names, *, do: Settings | None = None, given: Settings | None = None) -> Answer:
        """The distribution of `outcomes` when the variables in `do` are set and those in `given` are seen.

        model.query("rescues", do={"ice_cream": "few"}, given={"holiday": "yes"})
        """

        def pairs(settings: Settings | None) -> list[tuple[str, str]]:
            return [
                (_native.tidy(spell(name)), _native.tidy(spell(level)))
                for name, level in (settings or {}).items()
            ]

        return Answer(self._model.query(list(map(_native.tidy, listed(outcomes))), pairs(do), pairs(given)))

    def to_json(self) -> str:
        """The model, byte for byte as the command writes it."""
        return self._model.to_json()

    def save(self, path: FilePath) -> None:
        """Writes the model as .json, or its summary as .txt."""
        save_form(path, {"json": self.to_json(), "txt": f"{self}\n"})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return repr(self.summary)
