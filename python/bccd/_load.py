"""Reading stored results."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _native
from ._answers import Model, Resolution
from ._errors import GraphError, naming
from ._result import Discovery
from ._stability import Stability
from ._tables import FilePath

_READERS: dict[str, Callable[[str], object]] = {
    "bccd-result": Discovery.from_json,
    "bccd-graph": Resolution.from_json,
    "bccd-model": Model.from_json,
    "bccd-stability": Stability.from_json,
}


def load(path: FilePath) -> Any:
    """Reads a `Discovery`, `Resolution`, `Model` or `Stability` from its JSON file."""
    text = _native.read_text(Path(path).expanduser())
    with naming(path):
        try:
            read = _READERS[json.loads(text)["format"].split("/")[0]]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise GraphError(
                "this is no JSON file of `discover`, `resolve`, `learn` or `stability`"
            ) from None
        return read(text)
