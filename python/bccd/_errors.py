"""Exceptions and warnings. Their messages are those of the command."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

_FLAG = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)")


class Error(ValueError):
    """Bad input. The message names the cause and the remedy."""

    __module__ = "bccd"

    def __init__(self, message: str) -> None:
        super().__init__(message)
        if flags := dict.fromkeys(_FLAG.findall(message)):
            keywords = (f"--{flag} is the keyword argument `{flag.replace('-', '_')}`" for flag in flags)
            self.add_note(f"In Python, {', and '.join(keywords)}.")


class DataError(Error):
    """A table cannot be read or analysed."""

    __module__ = "bccd"


class KnowledgeError(Error):
    """Background knowledge names an unknown column, or contradicts itself."""

    __module__ = "bccd"


class GraphError(Error):
    """A result, graph or network cannot be read, or lacks a variable that was asked about."""

    __module__ = "bccd"


class ExperimentError(Error):
    """A step of a study with experiments cannot be taken."""

    __module__ = "bccd"


class MissingFileError(Error, FileNotFoundError):
    """A file or its folder does not exist."""

    __module__ = "bccd"


class Note(UserWarning):
    """What the command would print as a note: a line of a file was passed over, or a run was cut short."""

    __module__ = "bccd"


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
