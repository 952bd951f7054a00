"""How often each edge and mark recurs in bootstrap resamples."""

import os
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self, Unpack

import pandas as pd

from . import _native
from ._errors import Note, check_whole
from ._jobs import Job, Score, Search, Watch, running
from ._knowledge import KnowledgeLike, Known
from ._report import Report, frame, symbol
from ._tables import Names, Table, TableOptions, is_instance, reading, source

if TYPE_CHECKING:
    from distributed import Client


class Stability(Report):
    """How often each edge and mark recurs. In a notebook it draws the edges of most resamples."""

    names: list[str]
    rows: int
    resamples: int

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Reads what `to_json` wrote. `bccd.load` reads a file."""
        return cls(_native.read_stability(text))

    @property
    def edges(self) -> pd.DataFrame:
        """A row for each pair that ever has an edge, the most frequent first, in shares of the resamples.

        `frequency` is that of any edge, and `edge_frequency` that of the commonest, `edge`. The columns
        `tail_a` to `circle_b` give each mark at each end. `all_rows` is the edge from the whole table, or "".
        """
        marks = [(mark, end) for end in "ab" for mark in ("tail", "arrow", "circle")]

        def row(edge: dict[str, Any]) -> dict[str, Any]:
            return edge | {
                "edge": symbol(*edge["commonest"]),
                "edge_frequency": edge["commonest_frequency"],
                "all_rows": symbol(*edge["all_rows"]) if edge["all_rows"] else "",
                **{f"{mark}_{end}": edge[f"marks_{end}"][mark] for mark, end in marks},
            }

        shares = dict.fromkeys(["frequency", "edge_frequency", *map("_".join, marks)], float)
        return frame(map(row, self._fields["edges"]), a=str, edge=str, b=str, **shares, all_rows=str)


class _Stop(threading.Event):
    """Stops the resamples that are running in this process. A copy in another process is never set."""

    def __call__(self, *_progress: object) -> None:
        if self.is_set():
            raise CancelledError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


def _resample(bootstrap: _native.Bootstrap, index: int, stop: _Stop) -> str:
    # The executor provides the parallelism.
    return bootstrap.run(index, Job(threads=1, progress=stop))


def _share(bootstrap: _native.Bootstrap) -> _native.Bootstrap:
    return bootstrap


def stability(
    data: Table,
    resamples: int = 100,
    *,
    executor: "Executor | Client | None" = None,
    knowledge: KnowledgeLike = None,
    randomised: Names = (),
    ignore: Names = (),
    discrete: Names = (),
    continuous: Names = (),
    selection: bool = False,
    refine: bool = True,
    score: Score = "pooled",
    seed: int = 1,
    threads: int | None = None,
    progress: Watch = None,
    **options: Unpack[TableOptions],
) -> Stability:
    """Repeats discovery on bootstrap resamples, and reports how often each edge and mark recurs.

    A row that a resample draws several times counts once, since repeats would pass for evidence and turn
    noise into edges. Grouped rows are drawn as whole groups, and a time series in blocks.
    The answer depends on the data, the options and the seed, never on the executor.

    Args:
        data: As for `discover`, as are the other arguments. Each resample needs the table in memory, so a
            Dask frame is computed first.
        resamples: The number of resamples.
        executor: Any `concurrent.futures` executor, or a Dask `Client`. It is left open. The default is a
            pool of `threads` local threads.
    """
    check_whole("resamples", resamples, 1, 100_000)
    how, search = (
        reading(ignore, discrete, continuous, **options),
        Search(Known(knowledge, randomised), refine, score, seed, bool(selection)),
    )
    if is_instance(executor, "distributed", "Client"):
        executor = executor.get_executor(pure=False)  # type: ignore[union-attr]
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"a {type(executor).__name__} is no executor; give one of concurrent.futures, or a Dask client"
        )
    with running(progress, threads) as job, ExitStack() as cleanup:
        bootstrap, result, notes = _native.prepare_bootstrap(source(data, how), search, job)
        for note in notes:
            warnings.warn(note, Note, stacklevel=2)
        executor = executor or cleanup.enter_context(ThreadPoolExecutor(threads or os.cpu_count()))
        found = []
        for future in _run(executor, bootstrap, resamples, cleanup):
            found.append(future.result())
            if job.progress:
                job.progress("resampling", len(found), resamples)
    return Stability(_native.tally_resamples(result, found))


def _run(executor: Executor, bootstrap: Any, resamples: int, cleanup: ExitStack) -> Iterator[Future[str]]:
    """Submits the resamples. However `cleanup` ends, none is left waiting."""
    if is_instance(executor, "distributed.cfexecutor", "ClientExecutor"):
        # The table travels once. Unlike scattered data, a task's result outlives the worker that held it.
        bootstrap = executor._client.submit(_share, bootstrap, pure=False)  # type: ignore[attr-defined]
    stop = _Stop()
    futures: list[Future[str]] = []
    cleanup.callback(stop.set)
    cleanup.callback(lambda: [future.cancel() for future in futures])
    futures.extend(executor.submit(_resample, bootstrap, index, stop) for index in range(resamples))
    return as_completed(futures)
