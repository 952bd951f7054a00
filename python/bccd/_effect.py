"""The size of an effect."""

import base64
import html
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

import pandas as pd

from . import _native
from ._columns import spell
from ._errors import Error
from ._jobs import Watch, running
from ._knowledge import KnowledgeLike, Known
from ._report import Report, frame
from ._tables import Names, Table, TableOptions, is_dask, listed, reading, source


class Effect(Report):
    """A total effect: whether the graph identifies it, its size with a 95% interval, and what that rests on.

    `save("effect.svg")` draws it. docs/result-format.md describes every field.
    """

    identified: bool
    verdict: Literal[
        "zero", "not_detected", "adjustment", "instrument", "front_door", "assumed", "not_identified"
    ]
    adjustment: list[str] | None
    instruments: list[str] | None
    mediators: list[str] | None
    assumes: str | None
    estimate: float | None
    interval: list[float] | None
    treated: str | None
    rows: int | None
    free_variance: float | None
    sensitivity: dict[str, float] | None
    valid_share: float | None
    p_cause: float | None
    experiment: str | None
    warnings: list[str] | None
    notes: list[str]

    @property
    def contrasts(self) -> pd.DataFrame:
        """Every estimate: the change in the outcome's mean, or in the probability of its `level`."""
        rows = _with_ends(self._fields["contrasts"])
        return frame(rows, change=object, level=object, estimate=float, low=float, high=float)

    @property
    def possible(self) -> pd.DataFrame:
        """If the effect is not identified, its estimate under each assumption, the likeliest first."""
        rows = _with_ends(self._fields.get("possible", []))
        return frame(rows, estimate=float, low=float, high=float, share=float, assumes=str)

    @property
    def dose_response(self) -> pd.DataFrame:
        """For a continuous cause, the outcome's mean if everyone were given each dose."""
        rows = _with_ends(self._fields.get("dose_response", {}).get("points", []))
        return frame(rows, dose=float, mean=float, low=float, high=float)

    @property
    def response(self) -> pd.DataFrame:
        """In a time series, the change in the outcome so many steps (`lag`) after the cause is set once."""
        rows = _with_ends(self._fields.get("response", []))
        return frame(rows, lag=int, estimate=float, low=float, high=float, identified=bool, p_cause=float)

    def _repr_svg_(self) -> None:
        """The picture alone would lack the notes."""

    def _repr_html_(self) -> str | None:
        if not self._fields.keys() & {"dose_response", "response"}:
            return None
        picture = f"data:image/svg+xml;base64,{base64.b64encode(self._forms['svg'].encode()).decode()}"
        return f'<pre>{html.escape(repr(self))}</pre><img src="{picture}" alt="The response curve">'


def _with_ends(entries: Iterable[Mapping[str, Any]]) -> Iterable[dict[str, Any]]:
    return ({**entry, "low": entry["interval"][0], "high": entry["interval"][1]} for entry in entries)


@dataclass(frozen=True)
class Question:
    of: str
    on: str
    adjust: list[str] | None
    knowledge: Known
    baseline: str | None
    on_treated: bool
    treated: str | None


class EffectOptions(TableOptions, total=False):
    adjust: Names
    baseline: Hashable
    on_treated: Hashable
    randomised: Names
    knowledge: KnowledgeLike
    discrete: Names
    continuous: Names
    progress: Watch


def estimate(
    graph: _native.Discovery | str,
    of: Hashable,
    on: Hashable,
    data: "Table | None",
    *,
    adjust: Names = None,
    baseline: Hashable = None,
    on_treated: Hashable = False,
    randomised: Names = (),
    knowledge: KnowledgeLike = None,
    discrete: Names = (),
    continuous: Names = (),
    progress: Watch = None,
    **options: Unpack[TableOptions],
) -> Effect:
    question = Question(
        spell(of),
        spell(on),
        None if adjust is None else listed(adjust),
        Known(knowledge, randomised),
        None if baseline is None else spell(baseline),
        on_treated is not False and on_treated is not None,
        None if on_treated is None or isinstance(on_treated, bool) else spell(on_treated),
    )
    how = reading((), discrete, continuous, **options)
    with running(progress) as job:
        inquiry = _native.Inquiry(graph, question, job)
        if data is None:
            return Effect(inquiry.answer(None, job))
        needed, optional, scales = inquiry.columns()
        is_whole = how.rows is not None or inquiry.is_of_matrix()
        typed = replace(how, continuous=[*how.continuous, *scales])
        named = [*how.discrete, *how.continuous, *how.group, *how.time]
        table = source(data, typed, only=None if is_whole else [*needed, *optional, *named])
        if inquiry.is_open_to_groups() and not is_dask(data):
            # A column that cannot be read is no group, and must not be in the way.
            with suppress(Error):
                table = source(data, typed)
        return Effect(inquiry.answer(replace(table, reading=how), job))
