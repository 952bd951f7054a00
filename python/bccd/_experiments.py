"""The steps of a study with experiments."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, Unpack, cast

from . import _native
from ._answers import Answer, Check, Comparison, Model, Plan, Resolution, Settings
from ._columns import spell
from ._errors import Error, check_whole, choice
from ._graphs import GraphLike, graph_text
from ._jobs import Job, Watch, running
from ._network import Network, network
from ._report import parse_file
from ._tables import FilePath, Layout, Names, Reading, Source, Table, listed, reading, source, sources

Tables: TypeAlias = "Table | Sequence[Table]"
Method: TypeAlias = Literal["pooled", "paper"]
Cover: TypeAlias = Literal["lean", "full", "random", "resampled"]
Levels: TypeAlias = Mapping[Any, Iterable[Any]]


class GraphOptions(Layout, total=False):
    """How tables are matched to a graph, and how the work is followed."""

    levels: "Levels | Network | Table"
    continuous: Names
    bins: int
    do_column: str
    progress: Watch


@dataclass(frozen=True)
class Graph:
    text: str
    levels: list[tuple[str, list[str]]] | None
    levels_of: Source | None
    continuous: list[str]
    bins: int | None
    do_column: str
    job: Job


def spell_levels(levels: Levels) -> list[tuple[str, list[str]]]:
    return [(spell(name), list(dict.fromkeys(listed(values)))) for name, values in levels.items()]


def limits(max_targets: int | None, cannot_set: Names) -> dict[str, object]:
    check_whole("max_targets", max_targets, 0)
    return {"max_targets": max_targets, "cannot_set": listed(cannot_set)}


def _has_suffix(value: object, suffix: str) -> bool:
    return isinstance(value, str | os.PathLike) and Path(value).suffix.lower() == suffix


@contextmanager
def _graph(graph: GraphLike, options: GraphOptions) -> Iterator[tuple[Graph, Reading]]:
    levels: Any = options.pop("levels", graph if isinstance(graph, Network) else None)
    bins, do_column = options.pop("bins", None), options.pop("do_column", "do")
    continuous = listed(options.pop("continuous", ()))
    check_whole("bins", bins, 0)
    with running(options.pop("progress", None)) as job:
        how = reading(**cast(Layout, options))
        if isinstance(levels, Network) or _has_suffix(levels, ".bif") or _has_suffix(levels, ".json"):
            levels = network(levels, ()).levels
        named = spell_levels(levels) if isinstance(levels, Mapping) else None
        table = None if levels is None or named is not None else source(levels, how, "levels")
        yield Graph(graph_text(graph), named, table, continuous, bins, do_column, job), how


def plan(
    graph: GraphLike,
    *,
    rows: int | None = None,
    best: int | None = None,
    cover: Cover = "lean",
    max_targets: int | None = None,
    cannot_set: Names = (),
    unknown_graph: bool = False,
    max_component: int | None = None,
    max_parents: int | None = None,
    top_up: "Tables | None" = None,
    seed: int = 1,
    **options: Unpack[GraphOptions],
) -> Plan:
    """Proposes the experiments that a graph needs next.

    While anything in the graph is open, they are experiments that settle it. Once it is a causal graph, they
    are a covering set for `test` and `learn`.

    Args:
        graph: A result of `discover` or `resolve`, dagitty text such as `"dag { A -> B  A <-> C }"`, a
            `Network`, a networkx DiGraph whose hidden nodes have `latent=True`, or a file's path.
        rows: The rows to share among the experiments: by default 10,000, or 200 each if that is more.
        best: Propose only so many experiments, those that should teach the most about a result of `discover`.
            Each sets one variable, or up to `max_targets`.
        cover: The kind of covering set.
        max_targets: The most variables that one experiment can set.
        cannot_set: The variables that no experiment can set.
        unknown_graph: Use only the graph's variables, and cover every graph within the next two bounds.
        max_component: The most variables that hidden causes tie together.
        max_parents: The most parents of a variable.
        top_up: Propose only what fills the tables that these experiments starved.
        seed: The seed of the random choices.
        **options: `levels` gives the variables' levels, as a dict of lists (empty for a number), a table or
            a network. `bins` cuts each continuous column into that many bins. `do_column` names the column
            that lists what each row set. `missing`, `separator`, `decimal`, `encoding`, `sheet` and `header`
            describe a file. `continuous` names variables that are numbers, however few values they have.
            `progress` is as for `discover`.
    """
    bounds = _bounds(unknown_graph, max_component, max_parents)
    if unknown_graph and (max_component is None or max_parents is None):
        raise Error("unknown_graph needs both bounds; give max_component and max_parents")
    if top_up is not None and (unknown_graph or cover != "lean"):
        raise Error("top_up makes a plan of its own kind; leave out cover and unknown_graph")
    if best is not None and (unknown_graph or cover != "lean" or top_up is not None):
        raise Error("best makes a plan of its own kind; leave out cover, top_up and unknown_graph")
    check_whole("rows", rows, 0)
    check_whole("best", best, 1)
    check_whole("seed", seed, 0)
    planning = {
        "best": best,
        "cover": choice("cover", cover, Cover),
        "rows": rows,
        "limits": limits(max_targets, cannot_set),
        "unknown_graph": bounds if unknown_graph else None,
        "seed": seed,
    }
    with _graph(graph, options) as (hypothesis, how):
        return Plan(_native.plan(hypothesis, [] if top_up is None else sources(top_up, how), planning))


def _bounds(unknown_graph: bool, max_component: int | None, max_parents: int | None) -> dict[str, int | None]:
    check_whole("max_component", max_component, 0)
    check_whole("max_parents", max_parents, 0)
    if not unknown_graph and (max_component, max_parents) != (None, None):
        raise Error("max_component and max_parents bound an unknown graph; give unknown_graph=True too")
    return {"max_component": max_component, "max_parents": max_parents}


def resolve(
    graph: GraphLike,
    experiments: Tables,
    *,
    alpha: float = 0.01,
    max_targets: int | None = None,
    cannot_set: Names = (),
    **options: Unpack[GraphOptions],
) -> Resolution:
    """Settles a graph's arrows and hidden causes. Alternate `plan` and `resolve` until it is `resolved`.

    Args:
        graph: As for `plan`, as are the limits and `options`.
        experiments: Every table so far. Its column `do` lists the variables that were set in each row, as
            `"a+b"` or as a list.
        alpha: An edge with a probability of 1 - alpha needs no further round. Also the final check's level.
    """
    resolving = {"alpha": alpha, "limits": limits(max_targets, cannot_set)}
    with _graph(graph, options) as (hypothesis, how):
        return Resolution(_native.resolve(hypothesis, sources(experiments, how), resolving))


def check(
    graph: GraphLike, experiments: Tables, *, alpha: float = 0.05, **options: Unpack[GraphOptions]
) -> Check:
    """Tests a causal graph against experiments, and says where it fails.

    Args:
        graph: As for `plan`, as are the `options`.
        experiments: One table or several, best with an observational run and not those that chose the graph.
        alpha: The chance of rejecting a correct graph.
    """
    with _graph(graph, options) as (hypothesis, how):
        return Check(_native.check(hypothesis, sources(experiments, how), alpha))


def test(
    graph: GraphLike,
    first: Tables,
    second: "Tables | Model | Network",
    *,
    hide: Names = (),
    epsilon: float = 0.1,
    alpha: float = 0.05,
    method: Method = "pooled",
    unknown_graph: bool = False,
    max_component: int | None = None,
    max_parents: int | None = None,
    max_targets: int | None = None,
    cannot_set: Names = (),
    **options: Unpack[GraphOptions],
) -> Comparison:
    """Tests whether two systems, or a system and a model, respond alike to every intervention.

    Args:
        graph: As for `plan`, as are the bounds, the limits and `options`.
        first: Experiments on the first system.
        second: Experiments on the second, best under the same plan; or a `Model`, a `Network`, or the path
            of either.
        hide: The network's hidden variables. Those that the graph lacks are hidden anyway.
        epsilon: The total variation distance within which systems count as equal.
        alpha: The chance of a false "differ", and of a false "equal".
        method: Which rows count towards a local table.
        unknown_graph: Use only the graph's variables, and compare every small set of them.
    """
    testing = _bounds(unknown_graph, max_component, max_parents) | {
        "alpha": alpha,
        "epsilon": epsilon,
        "method": choice("method", method, Method),
        "unknown_graph": unknown_graph,
        "limits": limits(max_targets, cannot_set),
    }
    with _graph(graph, options) as (hypothesis, how):
        tables = sources(first, how, "first table")
        reference: _native.Model | _native.Network | int = len(tables)
        if isinstance(second, Model) or _has_suffix(second, ".json"):
            reference = _model(cast("Model | FilePath", second))._model
        elif isinstance(second, Network) or _has_suffix(second, ".bif"):
            reference = network(cast("Network | FilePath", second), hide)._network
        else:
            tables += sources(second, how, "second table")
        return Comparison(_native.test(hypothesis, tables, reference, testing))


# Otherwise pytest would collect it from any test module that imports it.
test.__test__ = False  # type: ignore[attr-defined]


def learn(
    graph: GraphLike, experiments: Tables, *, method: Method = "pooled", **options: Unpack[GraphOptions]
) -> Model:
    """Learns a model that answers any interventional query.

    Args:
        graph: As for `plan`, as are the `options`. While it is open, the model averages over what is open.
        experiments: One table or several. Observations count too.
        method: Which rows count towards a local table.
    """
    with _graph(graph, options) as (hypothesis, how):
        return Model(_native.learn(hypothesis, sources(experiments, how), choice("method", method, Method)))


def query(
    model: Model | FilePath, outcomes: Names, *, do: Settings | None = None, given: Settings | None = None
) -> Answer:
    """Asks a learned model, or its file, what happens if something is set. See `Model.query`."""
    return _model(model).query(outcomes, do=do, given=given)


def _model(model: Model | FilePath) -> Model:
    return model if isinstance(model, Model) else parse_file(model, Model.from_json)
