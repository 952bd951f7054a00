"""What every answer can do: print, save, pickle and show its fields."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from . import _native
from ._errors import Error, naming
from ._tables import FilePath

if TYPE_CHECKING:
    import networkx as nx

T = TypeVar("T")


class Stored(ABC):
    """Whatever has a JSON file. Two are equal if their files are, but for how a table was read."""

    @abstractmethod
    def to_json(self) -> str:
        """The JSON, byte for byte as the command writes it."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON, parsed."""
        return dict(json.loads(self.to_json()))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    def _findings(self) -> str:
        return json.dumps(self._fields | {"reading": None}, sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stored) and self._findings() == other._findings()

    def __hash__(self) -> int:
        return hash(self._findings())


class Report(Stored):
    """An answer. It prints as the command's summary, and each field of the command's JSON is an attribute."""

    def __init__(self, report: "_native.Report") -> None:
        self._forms = dict(report)

    def to_json(self) -> str:
        """The JSON that the command writes."""
        return self._forms["json"]

    def save(self, path: FilePath) -> None:
        """Writes a file in the format of its extension: .json, .txt and, for some, .html, .svg or .csv."""
        save_form(path, self._forms)

    def __getattr__(self, name: str) -> Any:
        # The JSON leaves out a field that has no value, so the class's annotations count too.
        if not name.startswith("_") and (name in self._fields or name in type(self).__annotations__):
            return self._fields.get(name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._fields}

    def __repr__(self) -> str:
        return self._forms["txt"].rstrip("\n")

    def _repr_svg_(self) -> str | None:
        return self._forms.get("svg")


def parse_file(path: FilePath, parse: Callable[[str], T]) -> T:
    """Reads a text file and parses it, naming the file in any error."""
    text = _native.read_text(Path(path).expanduser())
    with naming(path):
        return parse(text)


def save_form(path: FilePath, forms: Mapping[str, str]) -> None:
    path = Path(path).expanduser()
    if (text := forms.get(path.suffix.lower()[1:])) is None:
        raise Error(f"{path}: the extension names no format; use .{' or .'.join(forms)}")
    _native.write_text(path, text)


def frame(records: Iterable[Mapping[str, Any]], **columns: type) -> pd.DataFrame:
    """A frame that has these columns, with these types, even if it has no rows."""
    return pd.DataFrame(list(records), columns=list(columns)).astype(columns)


def add_hidden_causes(graph: "nx.Graph[str]", pairs: Iterable[tuple[str, str]]) -> None:
    """Adds a node for each pair's hidden cause. `observed` is DoWhy's name for the attribute."""
    for a, b in pairs:
        hidden = f"hidden cause of {a} and {b}"
        graph.add_node(hidden, latent=True, observed="no")
        graph.add_edges_from([(hidden, a), (hidden, b)])


def symbol(mark_a: str, mark_b: str) -> str:
    """An edge as Tetrad writes it, such as `o->`."""
    left, right = {"tail": "-", "circle": "o", "arrow": "<"}, {"tail": "-", "circle": "o", "arrow": ">"}
    return f"{left[mark_a]}-{right[mark_b]}"
