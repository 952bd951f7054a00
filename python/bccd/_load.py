"""Reading stored results."""

import json
from collections.abc import Callable
from typing import Any

from ._answers import Model, Resolution
from ._errors import GraphError
from ._report import parse_file
from ._result import Discovery
from ._stability import Stability
from ._tables import FilePath

_READERS: dict[str, Callable[[str], object]] = {
    "bccd-result": Discovery.from_json,
    "bccd-graph": Resolution.from_json,
    "bccd-model": Model.from_json,
    "bccd-equations": Model.from_json,
    "bccd-stability": Stability.from_json,
}


def load(path: FilePath) -> Any:
    """Reads a `Discovery`, `Resolution`, `Model` or `Stability` from its JSON file."""
    return parse_file(path, _from_json)


def _from_json(text: str) -> object:
    try:
        read = _READERS[json.loads(text)["format"].split("/")[0]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise GraphError("this is no JSON file of `discover`, `resolve`, `learn` or `stability`") from None
    return read(text)
