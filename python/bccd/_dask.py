"""Discovery on a Dask frame: the workers reduce its partitions to summaries, and the search runs on those.

Every intermediate is a task's result, never scattered data, so Dask rebuilds whatever a dead worker held.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import count
from typing import Any, TypeAlias

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from dask.system import CPU_COUNT
from distributed import default_client
from numpy.typing import NDArray

from . import _native
from ._columns import Column, named_cells
from ._errors import Error, naming
from ._jobs import Job, Search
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
    started, report = time.monotonic(), job.progress or (lambda *_: None)

    def remaining() -> Search:
        spent = time.monotonic() - started
        return search if search.time_limit is None else replace(search, time_limit=search.time_limit - spent)

    report("typing the columns", 0, 1)
    names = [name for name, _ in named_cells(frame._meta, how.names)]
    blank = _infer(frame, names, how).persist()
    outline: Encoding = blank.without_ranks().compute()
    # This refuses bad knowledge before the long passes.
    known = Known(outline.knowledge_text(search).splitlines())

    tidy = [_native.tidy(name) for name in names]
    kept = frame[[frame.columns[tidy.index(name)] for name in outline.names()]]
    partitions = kept.to_delayed()
    encoding = blank
    for number in count(1):
        report(f"counting the rows and their ranks, pass {number}", 0, 1)
        censuses = [_task(_census, encoding, each, at, how) for at, each in enumerate(partitions)]
        encoding = _task(Encoding.refined, encoding, _merge(_merged, censuses)).persist()
        if settled := encoding.settled().compute():
            break
    rows, missing_cells = settled
    if missing_cells and rows <= BLOCK_ROWS and rows * len(names) <= TALLY_CELLS:
        # The table is one block, and few rows need the several completions that discovery in memory draws.
        return _native.discover(source(frame, how), remaining(), job)[0]

    outline = encoding.without_ranks().compute()
    report("summarising the rows", 0, 1)
    parts = [_task(_encode, encoding, each, how) for each in partitions]
    if missing_cells:
        parts = _completed(parts, outline, rows, replace(search, knowledge=known, time_limit=None))
    if not outline.is_discrete():
        scatter = _merge(_merged, [_task(_scatter, outline, part) for part in parts]).compute()
        return outline.discover(scatter, remaining(), job)

    tasks = max(_threads(), math.ceil(rows * len(outline.names()) / COUNT_CELLS))
    tallies = [_task(_tally, outline, part) for part in parts]
    held = dask.persist(
        *(_merge(Tally.merge_all, tallies[at::tasks]) for at in range(min(tasks, len(tallies))))
    )
    if whole := _merge(partial(_merged_if_small, TALLY_CELLS), held).compute():
        return outline.discover(whole, remaining(), job)

    def count_on_workers(sets: list[list[int]]) -> list[Counts]:
        # Dask would search a list for tasks, element by element.
        request = delayed(sets, traverse=False)
        return list(_merge(_merged_each, [_task(Tally.count, tally, request) for tally in held]).compute())

    counted = sum(dask.compute(*(_task(Tally.rows, tally) for tally in held)))
    return outline.discover(
        (counted, count_on_workers), remaining(), Job(job.threads or COUNTING_THREADS, job.progress)
    )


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
    try:
        return int(sum(default_client().nthreads().values()))
    except ValueError:
        return CPU_COUNT


def _infer(frame: dd.DataFrame, names: list[str], how: Reading) -> Delayed:
    """A task for the first encoding, from a bounded sample that stays on the workers."""
    size = min(SAMPLE_ROWS, SAMPLE_CELLS // max(len(names), 1))
    quota, named = math.ceil(size / frame.npartitions), replace(how, names=names)
    samples = [_task(_sample, each, at, quota, named) for at, each in enumerate(frame.to_delayed())]
    return _task(_encoding, _merge(partial(_merged_samples, named), samples), named)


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
    return _with_witnesses(dd.dispatch.concat([each for each in samples if len(each)] or samples[:1]), how)


def _encoding(sample: pd.DataFrame, how: Reading) -> Encoding:
    return Encoding.infer(_cells(sample, how), how)


def _census(encoding: Encoding, partition: pd.DataFrame, number: int, how: Reading) -> _native.Census:
    with naming(f"partition {number}"):
        return encoding.census(_cells(partition, replace(how, names=encoding.names())))


def _encode(encoding: Encoding, partition: pd.DataFrame, how: Reading) -> Part:
    return _part(encoding, encoding.encode(_cells(partition, replace(how, names=encoding.names()))))


def _part(encoding: Encoding, cells: bytes) -> Part:
    return np.frombuffer(cells, np.int16).reshape(len(encoding.names()), -1)


def _scatter(encoding: Encoding, part: Part) -> _native.Scatter:
    return encoding.scatter(part.ravel())


def _tally(encoding: Encoding, part: Part) -> Tally:
    return encoding.tally(part.ravel())


def _completed(parts: list[Delayed], encoding: Encoding, rows: int, search: Search) -> list[Delayed]:
    """Deals the rows into blocks at random, since a partition may be one site or one year, and completes each."""
    meta = _dealt(np.empty((len(encoding.names()), 0), np.int16), 0, search.seed)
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
    cells = block.drop(columns="lot").to_numpy().T.ravel()
    return _part(encoding, encoding.complete(cells, search, Job(threads=1)))
