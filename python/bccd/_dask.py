"""Discovery on a Dask frame: the workers reduce its partitions to summaries, and the search runs on those.

Every intermediate is a task's result, never scattered data, so Dask rebuilds whatever a dead worker held.
"""

import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import count
from typing import Any, TypeAlias

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import compute, get_scheduler, persist
from dask.callbacks import Callback
from dask.delayed import Delayed, delayed
from dask.system import CPU_COUNT
from numpy.typing import NDArray

from . import _native
from ._columns import Column, named_cells
from ._errors import Error, naming
from ._jobs import Job, Progress, Search
from ._knowledge import Known
from ._native import Counts, Encoding, Tally
from ._tables import Reading, columns, source

# The random rows that, with each partition's witnesses, decide the columns' types.
SAMPLE_ROWS = 1 << 16
SAMPLE_CELLS = 1 << 22
# Missing cells are drawn within random blocks of about this many rows.
BLOCK_ROWS = 200_000
# The most cells of distinct rows that come to the client. Past that, they are counted on the workers.
TALLY_CELLS = 1 << 24
# The cells of one task when counting on the workers.
COUNT_CELLS = 1 << 26
# Threads that wait for counts cost nothing, and the more there are, the more sets share a round trip.
COUNTING_THREADS = 32
# The summaries that one task merges.
FAN_IN = 8

# Encoded rows, as a row of the array for each variable.
Part: TypeAlias = NDArray[np.int16]


def discover(frame: dd.DataFrame, how: Reading, search: Search, job: Job) -> _native.Discovery:
    if how.rows is not None:
        raise Error("`rows` marks a covariance matrix, which needs no cluster; give it as a pandas frame")
    is_dated = isinstance(frame._meta.index, pd.DatetimeIndex | pd.PeriodIndex) and not how.independent_rows
    if is_dated or how.group or how.time or how.lags is not None:
        raise Error(
            "groups and time cannot be allowed for in a Dask frame; bring it into memory with `compute()`, "
            "or take the rows as independent with `independent_rows=True`"
        )
    started, follow = time.monotonic(), partial(_follow, job.progress or (lambda *_: None))

    def remaining() -> Search:
        spent = time.monotonic() - started
        return search if search.time_limit is None else replace(search, time_limit=search.time_limit - spent)

    names = [name for name, _ in named_cells(frame._meta, how.names)]
    encoding = _infer(frame, replace(how, names=names), follow)
    outline: Encoding = encoding.without_ranks().compute()
    # This refuses bad knowledge before the long passes.
    known = Known([outline.knowledge_text(search)])

    labels = dict(zip(map(_native.tidy, names), frame.columns, strict=True))
    partitions = frame[[labels[name] for name in outline.names()]].to_delayed()
    for number in count(1):
        censuses = [_task(_census, encoding, each, at, how) for at, each in enumerate(partitions)]
        refined = _task(Encoding.refined, encoding, _merge(_merged, censuses))
        [encoding] = follow(f"counting rows and ranks, pass {number}", censuses, refined)
        outline, settled = compute(encoding.without_ranks(), encoding.settled())
        if settled:
            break
    rows, missing_cells = settled
    if missing_cells and rows <= BLOCK_ROWS and rows * len(names) <= TALLY_CELLS:
        # The table is one block, and few rows need the several completions that discovery in memory draws.
        return _native.discover([source(frame, how)], remaining(), job)[0]

    parts = [_task(_encode, encoding, each, how) for each in partitions]
    if missing_cells:
        parts = _completed(
            parts, encoding, len(outline.names()), rows, replace(search, knowledge=known, time_limit=None)
        )
    if not outline.is_counted():
        scatters = [_task(_scatter, encoding, part) for part in parts]
        [scatter] = follow("summarising the rows", scatters, _merge(_merged, scatters))
        return outline.discover(scatter.compute(), remaining(), job)

    tallies = [_task(_tally, encoding, part) for part in parts]
    tasks = min(len(tallies), max(_threads(), math.ceil(rows * len(outline.names()) / COUNT_CELLS)))
    held = follow(
        "summarising the rows", tallies, *(_merge(Tally.merge_all, tallies[at::tasks]) for at in range(tasks))
    )
    if whole := _merge(partial(_merged_if_small, TALLY_CELLS), held).compute():
        return outline.discover(whole, remaining(), job)
    counted = sum(compute(*(_task(Tally.rows, tally) for tally in held)))
    waiting = Job(job.threads or COUNTING_THREADS, job.progress)
    return outline.discover((counted, partial(_count, held)), remaining(), waiting)


def _count(tallies: list[Delayed], sets: list[list[int]]) -> list[Counts]:
    """One trip to the workers."""
    # Dask would search a list for tasks, element by element.
    request = delayed(sets, traverse=False)
    return list(_merge(_merged_each, [_task(Tally.count, tally, request) for tally in tallies]).compute())


def _follow(report: Progress, stage: str, steps: list[Delayed], *wanted: Delayed) -> list[Delayed]:
    """Computes `wanted` and leaves it on the workers, reporting each of the `steps` that lead to it."""
    # Waiting on the steps themselves would keep them all in memory.
    marks, done = [_task(id, step) for step in steps], count()
    keys = {mark.key for mark in marks}

    def advance() -> None:
        report(stage, next(done), len(steps))

    advance()
    # A local scheduler calls back while it works. A cluster returns futures at once.
    with Callback(posttask=lambda key, *_: advance() if key in keys else None):
        held = persist(*wanted, *marks)
    if (distributed := sys.modules.get("distributed")) and (
        futures := distributed.futures_of(held[len(wanted) :])
    ):
        for _ in distributed.as_completed(futures, with_results=True):
            advance()
    return list(held[: len(wanted)])


def _task(function: Callable[..., Any], *arguments: object) -> Delayed:
    return delayed(function, pure=False)(*arguments)  # type: ignore[no-any-return]


def _merge(merge: Callable[[list[Any]], Any], summaries: Sequence[Delayed]) -> Delayed:
    """A tree of merges, so that no task holds more than a few summaries."""
    merged = [_task(merge, list(summaries[at : at + FAN_IN])) for at in range(0, len(summaries), FAN_IN)]
    return merged[0] if len(merged) == 1 else _merge(merge, merged)


def _merged(summaries: Sequence[Any]) -> Any:
    return reduce(lambda ours, theirs: ours.merge(theirs), summaries)


def _merged_each(replies: list[list[Counts]]) -> list[Counts]:
    return [_merged(counts) for counts in zip(*replies, strict=True)]


def _merged_if_small(most_cells: int, tallies: list[Tally | None]) -> Tally | None:
    small = [tally for tally in tallies if tally and tally.cells() <= most_cells]
    whole = Tally.merge_all(small) if len(small) == len(tallies) else None
    return whole if whole and whole.cells() <= most_cells else None


def _threads() -> int:
    client = getattr(get_scheduler(), "__self__", None)
    return int(sum(client.nthreads().values())) if client else CPU_COUNT


def _infer(frame: dd.DataFrame, how: Reading, follow: Callable[..., list[Delayed]]) -> Delayed:
    """The first encoding, from a bounded sample that stays on the workers."""
    size = min(SAMPLE_ROWS, SAMPLE_CELLS // max(len(frame.columns), 1))
    quota = math.ceil(size / frame.npartitions)
    samples = [_task(_sample, each, at, quota, how) for at, each in enumerate(frame.to_delayed())]
    encoding = _task(_encoding, _merge(partial(_merged_samples, how), samples), how)
    return follow("typing the columns", samples, encoding)[0]


def _cells(rows: pd.DataFrame, how: Reading) -> list[Column]:
    return columns(named_cells(rows, how.names), how)


def _sample(partition: pd.DataFrame, number: int, quota: int, how: Reading) -> pd.DataFrame:
    """Some random rows and the witnesses. The index says which are the random ones."""
    is_drawn = np.zeros(len(partition), bool)
    is_drawn[
        np.random.default_rng(number).choice(len(partition), min(quota, len(partition)), replace=False)
    ] = True
    return _with_witnesses(partition.set_axis(is_drawn), how)


def _with_witnesses(rows: pd.DataFrame, how: Reading) -> pd.DataFrame:
    is_kept = rows.index.to_numpy(bool, copy=True)
    is_kept[_native.witnesses(_cells(rows, how), how)] = True
    return rows.loc[is_kept]


def _merged_samples(how: Reading, samples: list[pd.DataFrame]) -> pd.DataFrame:
    # Unlike that of pandas, this `concat` keeps a column categorical when the partitions' categories differ.
    samples = [each for each in samples if len(each)] or samples[:1]
    merged = dd.dispatch.concat(samples)
    for name, kind in merged.dtypes.items():
        # They then declare no order, and which partition comes first must not matter.
        is_unordered = isinstance(kind, pd.CategoricalDtype) and not kind.ordered
        if is_unordered and any(not each[name].cat.categories.equals(kind.categories) for each in samples):
            merged[name] = merged[name].cat.reorder_categories(kind.categories.sort_values())
    return _with_witnesses(merged, how)


def _encoding(sample: pd.DataFrame, how: Reading) -> Encoding:
    return Encoding.infer(_cells(sample, how), how)


def _census(encoding: Encoding, partition: pd.DataFrame, number: int, how: Reading) -> _native.Census:
    with naming(f"partition {number}"):
        return encoding.census(_cells(partition, replace(how, names=encoding.names())))


def _encode(encoding: Encoding, partition: pd.DataFrame, how: Reading) -> Part:
    return _part(encoding, encoding.encode(_cells(partition, replace(how, names=encoding.names()))))


def _part(encoding: Encoding, cells: bytes) -> Part:
    return np.frombuffer(cells, np.int16).reshape(len(encoding.names()), -1)


def _flat(part: Part) -> Part:
    """An array that came from another worker may start at an odd address."""
    return np.require(part.ravel(), requirements="A")


def _scatter(encoding: Encoding, part: Part) -> _native.Scatter:
    return encoding.scatter(_flat(part))


def _tally(encoding: Encoding, part: Part) -> Tally:
    return encoding.tally(_flat(part))


def _completed(
    parts: list[Delayed], encoding: Delayed, variables: int, rows: int, search: Search
) -> list[Delayed]:
    """Completes the rows in blocks. They are dealt at random, since a partition may be one site or year."""
    meta = _dealt(np.empty((variables, 0), np.int16), 0, search.seed)
    dealt = dd.from_delayed([_task(_dealt, part, at, search.seed) for at, part in enumerate(parts)], meta)
    blocks = dealt.shuffle("lot", npartitions=max(rows // BLOCK_ROWS, 1), ignore_index=True).to_delayed()
    return [
        _task(_complete, encoding, block, replace(search, seed=(search.seed + at) % 2**64))
        for at, block in enumerate(blocks)
    ]


def _dealt(part: Part, number: int, seed: int) -> pd.DataFrame:
    lots = np.random.default_rng([seed, number]).integers(2**31, size=part.shape[1], dtype=np.int32)
    return pd.DataFrame(part.T).rename(columns=str).assign(lot=lots)


def _complete(encoding: Encoding, block: pd.DataFrame, search: Search) -> Part:
    cells = _flat(block.drop(columns="lot").to_numpy().T)
    return _part(encoding, encoding.complete(cells, search, Job(threads=1)))
