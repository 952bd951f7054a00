"""From what users pass as data to what the extension module reads."""

import os
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeGuard, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
from numpy.typing import NDArray

from ._columns import Column, Numbers, aligned, convert, named_cells, spell
from ._errors import DataError, Error, MissingFileError, check_whole
from ._native import tidy

if TYPE_CHECKING:
    import dask.dataframe as dd
    import polars as pl


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


FilePath: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = (
    "pd.DataFrame | dd.DataFrame | pl.LazyFrame | ArrowStream | NDArray[Any] | Mapping[Any, Any] | FilePath"
)
Names: TypeAlias = Hashable | Iterable[Hashable]


class Layout(TypedDict, total=False):
    """What the command's flags of the same names say about a file."""

    missing: Names
    not_missing: Names
    separator: str
    decimal: str
    encoding: str
    sheet: str
    header: int


class TableOptions(Layout, total=False):
    names: Sequence[Hashable]
    rows: int
    do_column: Hashable
    context: Hashable
    group: Names
    time: Names
    lags: int
    independent_rows: bool


@dataclass(frozen=True)
class Reading:
    ignore: list[str] = field(default_factory=list)
    discrete: list[str] = field(default_factory=list)
    continuous: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    not_missing: list[str] = field(default_factory=list)
    names: list[str] | None = None
    rows: int | None = None
    do_column: str | None = None
    context: str | None = None
    group: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    lags: int | None = None
    independent_rows: bool = False
    index: list[str] = field(default_factory=list)
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: int | None = None


@dataclass(frozen=True)
class Source:
    label: str
    content: Path | list[Column]
    reading: Reading


_ALIASES = {
    "separator": {"tab": "\t", "space": " ", "comma": ",", "semicolon": ";"},
    "decimal": {".": "point", ",": "comma"},
}


def listed(names: Names) -> list[str]:
    """One name or several, as a list."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [spell(name) for name in names]
    return [] if names is None else [spell(names)]


def reading(
    ignore: Names = (), discrete: Names = (), continuous: Names = (), **options: Unpack[TableOptions]
) -> Reading:
    if unknown := options.keys() - TableOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    lists = {"missing", "not_missing", "names", "group", "time"}
    given |= {name: listed(given[name]) for name in given.keys() & lists}
    given |= {name: spell(given[name]) for name in given.keys() & {"do_column", "context"}}
    given |= {name: _ALIASES[name].get(given[name], given[name]) for name in given.keys() & _ALIASES.keys()}
    found = Reading(listed(ignore), listed(discrete), listed(continuous), **given)
    if found.separator is not None and len(found.separator) != 1:
        raise Error(f"separator is {found.separator!r}; give one character, 'tab' or 'space'")
    if found.decimal not in (None, "point", "comma"):
        raise Error(f"decimal is {found.decimal!r}; give 'point' or 'comma'")
    check_whole("rows", found.rows, 0)
    check_whole("lags", found.lags, 0)
    check_whole("header", found.header, 0)
    return found


def is_dask(data: object) -> TypeGuard["dd.DataFrame"]:
    return is_instance(data, "dask.dataframe", "DataFrame")


def is_instance(value: object, module: str, name: str) -> bool:
    """Nothing can be of a type whose module was never imported, so optional packages need not be."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def source(data: Table, how: Reading, label: str = "the table", only: Sequence[str] | None = None) -> Source:
    """Text files and workbooks are left to the library. `only` limits any other table to those columns."""
    table: Any = data
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        label, table = str(path), _read_columnar(path)
        if table is None:
            if how.names is not None:
                raise Error("`names` is for tables in memory; a text file names its own columns")
            return Source(label, path, how)
    elif is_dask(data):
        is_wanted = [
            only is None or how.names is not None or tidy(spell(name)) in only for name in data.columns
        ]
        table = data[list(data.columns[is_wanted])].compute()
    elif is_instance(data, "polars", "LazyFrame") or is_instance(data, "polars", "DataFrame"):
        table = table.lazy().collect()
        # Arrow has no integers of 128 bits.
        table = table.cast(
            {name: float for name, kind in table.schema.items() if str(kind).endswith("Int128")}
        )
    elif isinstance(data, Mapping):
        table = aligned(data)
    cells = named_cells(table, how.names)
    index = _index_levels(table, how, [name for name, _ in cells])
    wanted = {*how.group, *how.time, *(only or ())}
    how = replace(how, index=[tidy(name) for name, _ in index if name not in wanted])
    cells += index
    if only is not None:
        cells = [(name, column) for name, column in cells if tidy(name) in only]
    return Source(label, columns(cells, how), how)


def _index_levels(table: object, how: Reading, taken: list[str]) -> list[tuple[str, Any]]:
    """The levels of a pandas index that may give the rows' time or groups: those of times, or with a name."""
    if not isinstance(table, pd.DataFrame) or how.independent_rows or how.rows is not None:
        return []
    levels = [table.index.get_level_values(at) for at in range(table.index.nlevels)]
    timed = pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex
    levels = [level for level in levels if level.name is not None or isinstance(level, timed)]
    named = {"date" if level.name is None else spell(level.name): level for level in levels}
    return [(name, pd.Series(level)) for name, level in named.items() if name not in taken]


def columns(cells: Iterable[tuple[str, Any]], how: Reading) -> list[Column]:
    ignored = set(map(tidy, how.ignore))

    def column(name: str, cells: Any) -> Column:
        if tidy(name) in ignored:
            # The result lists it, and nothing in it may be in the way.
            return Numbers(name, np.zeros(len(cells)))
        return convert(name, cells)

    return [column(*pair) for pair in cells]


def _read_columnar(path: Path) -> pa.Table | None:
    """A Parquet file or folder, or a Feather file."""
    if path.suffix.lower() in (".feather", ".arrow", ".ipc"):
        read = pyarrow.feather.read_table
    elif path.suffix.lower() in (".parquet", ".parq", ".pq") or path.is_dir():
        read = pyarrow.parquet.read_table
    else:
        return None
    if not path.exists():
        raise MissingFileError(f"{path}: cannot read the file: it does not exist")
    try:
        return read(path)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path}: cannot read the file: {error}") from None


def are_tables(data: object) -> bool:
    """Whether this is a list of tables, and not of one table's rows."""

    def is_table(item: Any) -> bool:
        is_frame = hasattr(item, "__arrow_c_stream__") and not hasattr(item, "dtype")
        is_array = isinstance(item, np.ndarray) and item.ndim == 2
        return (
            is_frame
            or is_array
            or is_dask(item)
            or isinstance(item, pd.DataFrame | Mapping | str | os.PathLike)
        )

    return isinstance(data, list | tuple) and any(map(is_table, data[:1]))


def sources(tables: "Table | Sequence[Table]", how: Reading, noun: str = "table") -> list[Source]:
    """One table or a list of them."""
    several: Sequence[Any] = tables if isinstance(tables, list | tuple) else [tables]
    labels = [f"{noun} {at + 1}" for at in range(len(several))] if len(several) > 1 else [f"the {noun}"]
    if not several:
        raise DataError(f"the list is empty; give at least one {noun}")
    return [source(table, how, label) for table, label in zip(several, labels, strict=True)]
