"""Any library's columns as the plain arrays that the extension module reads."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ._errors import DataError


@dataclass(frozen=True)
class Numbers:
    name: str
    numbers: NDArray[np.float64]


@dataclass(frozen=True)
class Coded:
    """Each cell's index in `texts`, or -1 for a null."""

    name: str
    texts: list[str]
    codes: NDArray[np.int32]
    is_categorical: bool = False
    is_ordered: bool = False


Column: TypeAlias = Numbers | Coded


def spell(value: object) -> str:
    """A name or level as a result spells it. A whole number has no decimals, whatever its type."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if is_whole else str(value)


def named_cells(data: object, names: Iterable[object] | None) -> list[tuple[str, Any]]:
    """The columns of a table in memory, as yet unconverted. An index is no column."""
    found: list[tuple[object, Any]]
    if isinstance(data, pd.DataFrame | Mapping):
        found = list(data.items())
    elif isinstance(data, np.ndarray) and data.dtype.names:
        found = [(name, data[name]) for name in data.dtype.names]
    elif isinstance(data, np.ndarray | list | tuple):
        found = [(f"X{at + 1}", cells) for at, cells in enumerate(_matrix(data).T)]
    elif hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        table = pa.table(data)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        found = [pair for pair in zip(table.column_names, table.columns, strict=True) if pair[0] not in index]
    else:
        raise TypeError(
            f"a {type(data).__name__} is no table; give a pandas, polars or Dask frame, an Arrow table, "
            "a two-dimensional array, a dict of columns or a file's path"
        )
    names = [name for name, _ in found] if names is None else list(names)
    if len(names) != len(found):
        raise DataError(f"`names` has {len(names)} names, but the table has {len(found)} columns")
    return [(spell(name), cells) for name, (_, cells) in zip(names, found, strict=True)]


def _matrix(data: Any) -> NDArray[Any]:
    matrix = np.asarray(data, dtype=object) if isinstance(data, list | tuple) else data
    if matrix.ndim != 2:
        raise DataError(
            f"the array's shape is {matrix.shape}; give a row for each observation and a column for each "
            "variable"
        )
    return matrix if isinstance(matrix, np.ma.MaskedArray) else np.asarray(matrix)


def convert(name: str, cells: Any) -> Column:
    """Numbers stay numbers. Everything else becomes the text that a CSV file would hold."""
    if isinstance(getattr(cells, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(cells)
        levels = [spell(level) for level in categorical.categories]
        return Coded(name, levels, categorical.codes.astype(np.int32), True, bool(categorical.ordered))
    if isinstance(cells, str | bytes) or not hasattr(cells, "__len__"):
        raise DataError(f"column {name!r} is a {type(cells).__name__}; give a list or an array of its cells")
    try:
        array = cells if isinstance(cells, pa.Array | pa.ChunkedArray) else pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        # Arrow has no type for a mixture, such as numbers with a stray word among them.
        array = pa.array([_spell_cell(cell) for cell in cells], pa.large_string())
    try:
        if not isinstance(array, pa.ChunkedArray):
            return _from_arrow(name, array)
        column = _from_arrow(name, array.combine_chunks())
        return _sorted(column) if isinstance(column, Coded) and _declare_no_order(array) else column
    except pa.ArrowException:
        raise DataError(
            f"column {name!r} holds {array.type}, and not numbers or text; leave it out with `ignore`"
        ) from None


def _spell_cell(cell: Any) -> str | None:
    if isinstance(cell, list | tuple | set | frozenset):
        return "+".join(sorted(map(spell, cell)))
    return None if cell is np.ma.masked or pd.isna(cell) is True else spell(cell)


def _from_arrow(name: str, array: pa.Array) -> Column:
    kind = array.type
    if pa.types.is_dictionary(kind):
        levels = ["" if level is None else spell(level) for level in array.dictionary.to_pylist()]
        column = Coded(name, levels, _codes(array), True, kind.ordered)
        return column if kind.ordered else _in_lasting_order(column)
    if pa.types.is_boolean(kind):
        return Coded(name, ["False", "True"], pc.fill_null(array.cast(pa.int32()), -1).to_numpy())
    if pa.types.is_duration(kind):
        array = pc.divide(array.cast(pa.int64()).cast(pa.float64(), safe=False), _PER_SECOND[kind.unit])
    elif pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        # By way of its digits, 0.1 stays 0.1: levels are named, and rounding is recognised, as in a file.
        array = array.cast(pa.large_string()).cast(pa.float64())
    # Long identifiers go by their digits, which a float would lose.
    is_whole = pa.types.is_integer(array.type) and (pc.max(array).as_py() or 0) < 10**16
    if is_whole or pa.types.is_floating(array.type) or pa.types.is_null(array.type):
        numbers = array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return Numbers(name, np.require(numbers, requirements="A"))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        array = pa.array([_spell_cell(cell) for cell in array.to_pylist()], pa.large_string())
    elif isinstance(kind, pa.BaseExtensionType):
        # Periods, intervals and UUIDs, whose storage would pass for numbers or bytes.
        return convert(name, [_spell_cell(cell) for cell in array.to_pandas()])
    coded = array.cast(pa.large_string()).dictionary_encode()
    texts = coded.dictionary.to_pylist()
    return _in_lasting_order(Coded(name, texts, _codes(coded), _are_labels(texts)))


def _declare_no_order(chunks: pa.ChunkedArray) -> bool:
    """Whether each has categories of its own."""
    is_unordered = pa.types.is_dictionary(chunks.type) and not chunks.type.ordered
    return is_unordered and any(chunk.dictionary != chunks.chunk(0).dictionary for chunk in chunks.chunks)


def _are_labels(texts: list[str]) -> bool:
    """Whether reading a few texts as numbers would join some, as it would "1.1" and "1.10"."""
    if len(texts) > _FEW_LABELS:
        return False
    return bool(pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").dropna().duplicated().any())


def _in_lasting_order(column: Coded) -> Coded:
    """Sorts categories that are only in their order of appearance, so that the rows' order cannot matter."""
    codes = column.codes
    is_by_chance = column.is_categorical and np.array_equal(
        pd.unique(codes[codes >= 0]), range(len(column.texts))
    )
    return _sorted(column) if is_by_chance else column


def _sorted(column: Coded) -> Coded:
    order = np.argsort(column.texts)
    places = np.append(np.argsort(order), -1).astype(np.int32)
    return replace(column, texts=[column.texts[at] for at in order], codes=places[column.codes])


def aligned(columns: Mapping[Any, Any]) -> Any:
    """A dict's Series are paired by their index, as pandas pairs them."""
    if not any(isinstance(cells, pd.Series) for cells in columns.values()):
        return columns
    try:
        return pd.DataFrame(dict(columns))
    except ValueError as error:
        raise DataError(f"the columns cannot be paired by their index: {error}") from None


_FEW_LABELS = 100
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def _codes(array: pa.DictionaryArray) -> NDArray[np.int32]:
    codes: NDArray[np.int32] = pc.fill_null(array.indices.cast(pa.int32()), -1).to_numpy()
    return np.require(codes, requirements="A")
