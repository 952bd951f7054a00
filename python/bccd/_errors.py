"""Exceptions and warnings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args


class Error(ValueError):
    """Bad input. The message names the cause and the remedy."""


class DataError(Error):
    """A table cannot be read or analysed."""


class KnowledgeError(Error):
    """Background knowledge names an unknown column, or contradicts itself."""


class GraphError(Error):
    """A result, graph or network cannot be read, or lacks a variable that was asked about."""


class ExperimentError(Error):
    """A step of a study with experiments cannot be taken."""


class MissingFileError(Error, FileNotFoundError):
    """A file or its folder does not exist."""


CUT_SHORT = "the run was cut short, so the result is incomplete"


class Note(UserWarning):
    """What the command would print as a note: a line of a file was passed over, or a run was cut short."""


# Tracebacks and pickles then use the public names.
for _public in (Error, *Error.__subclasses__(), Note):
    _public.__module__ = "bccd"


@contextmanager
def naming(place: str | os.PathLike[str]) -> Iterator[None]:
    """Puts the place of a fault before its message."""
    try:
        yield
    except Error as error:
        raise type(error)(f"{os.fspath(place)}: {error}") from None


def check_whole(name: str, value: int | None, least: int, most: int = 2**64 - 1) -> None:
    if value is not None and not (hasattr(value, "__index__") and least <= value <= most):
        span = f"of at least {least}" if most >= 2**63 else f"from {least} to {most}"
        raise Error(f"{name} is {value!r}; give a whole number {span}")


def choice(name: str, value: str, options: Any) -> str:
    """The member of a list or a `Literal` type that was meant, whatever its case."""
    meant, options = str(value).lower().replace("_", "-"), get_args(options) or options
    if meant not in options:
        raise Error(f"{name} is {value!r}; give one of {', '.join(map(repr, options))}")
    return meant
