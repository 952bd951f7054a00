"""From a table to a PAG."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, cast

from . import _native
from ._errors import CUT_SHORT, Note
from ._jobs import Score, Search, Watch, check_time_limit, running
from ._knowledge import KnowledgeLike, Known
from ._result import Discovery
from ._tables import Names, Table, TableOptions, are_tables, is_dask, reading, source, sources


def discover(
    data: "Table | Sequence[Table]",
    *,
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
    time_limit: float | None = None,
    progress: Watch = None,
    **options: Unpack[TableOptions],
) -> Discovery:
    """Finds what causes what in a table, allowing for hidden common causes.

    The same data, options and seed give the same result as `bccd discover`, whatever the threads. Other
    Python threads keep running, and Ctrl-C raises `KeyboardInterrupt` at once.

    Args:
        data: A pandas or polars frame, an Arrow table, a two-dimensional NumPy array, a dict of columns, or
            the path of a CSV, Excel, Parquet or Feather file. Nulls are missing cells, and categorical
            columns are discrete. A Dask frame is summarised on its workers. A list of tables with the same
            columns is read as one.
        knowledge: A `Knowledge`, a dict of its fields, sentences such as `"dose causes lab"`, or the path
            of a knowledge file.
        randomised: Columns that were assigned at random.
        ignore: Columns to leave out.
        discrete: Columns to take as categories.
        continuous: Columns to take as numbers. Ordered categories become a scale.
        selection: Whether the variables may affect which rows were recorded.
        refine: False stops after local evidence and ranked logic, as the BCCD paper does: quicker, with more
            errors.
        score: The score of a table whose columns are all discrete.
        seed: The seed of every random choice.
        threads: The number of threads. The default is one per processor.
        time_limit: After this many seconds, return the best result so far, marked incomplete.
        progress: Whether to draw a bar, or a function to call with (stage, done, total). By default,
            notebooks and terminals get a bar.
        **options: `names` names an array's columns, which are otherwise X1, X2 and so on. `missing` lists
            further spellings of a missing cell, such as -999. `rows` marks the data as a covariance matrix
            with this sample size. `separator`, `decimal`, `encoding`, `sheet` and `header` describe a file.
            `do_column` names the column that lists the variables set in each row, if that is not `do`.
            `context` names a column of conditions whose targets are unknown or inexact.
            Groups and time are recognised unless `independent_rows` is true. `group` and `time` name their
            columns, or levels of a pandas index, and `lags` is the longest delay of a cause in steps.

    Raises:
        DataError: The table cannot be read or analysed.
        KnowledgeError: The knowledge names an unknown column, or contradicts itself.
    """
    check_time_limit(time_limit)
    how = reading(ignore, discrete, continuous, **options)
    search = Search(Known(knowledge, randomised), refine, score, seed, bool(selection), time_limit)
    with running(progress, threads) as job:
        notes: list[str] = []
        if is_dask(data):
            from . import _dask

            found = _dask.discover(data, how, search, job)
        else:
            tables = sources(data, how) if are_tables(data) else [source(cast(Table, data), how)]
            found, notes = _native.discover(tables, search, job)
    result = Discovery(
        found, Path(data).expanduser().resolve() if isinstance(data, str | os.PathLike) else None
    )
    if time_limit is not None and not result.complete:
        notes.append(CUT_SHORT)
    for note in notes:
        warnings.warn(note, Note, stacklevel=2)
    return result
