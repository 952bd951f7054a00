"""A known system, to stand in for a laboratory."""

from typing import Any, Self

from . import _native
from ._report import parse_file
from ._tables import FilePath, Names, listed


class Network:
    """A Bayesian network or a system of equations, some of whose variables may be hidden.

    As a `graph` argument it stands for the true causal graph over the visible variables.
    """

    def __init__(self, bif: str, hide: Names = ()) -> None:
        """Parses text in the Bayesian Interchange Format (BIF), or equations in JSON."""
        self._bif, self._hidden = bif, listed(hide)
        self._network = _native.Network(bif, self._hidden)

    @classmethod
    def read(cls, path: FilePath, hide: Names = ()) -> Self:
        """Reads a BIF file, or a JSON file of equations."""
        return parse_file(path, lambda text: cls(text, hide))

    def hide(self, names: Names) -> Self:
        """The same network with these variables hidden too."""
        return type(self)(self._bif, self._hidden + listed(names))

    @property
    def levels(self) -> dict[str, list[str]]:
        """The levels of each visible variable. A continuous one has none."""
        return dict(self._network.levels())

    @property
    def directed(self) -> list[tuple[str, str]]:
        """The arrows among the visible variables, as (cause, effect)."""
        return self._network.edges()[0]

    @property
    def bidirected(self) -> list[tuple[str, str]]:
        """The pairs of visible variables that share a hidden cause."""
        return self._network.edges()[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._bif, self._hidden)

    def __repr__(self) -> str:
        hidden = f"; hidden: {', '.join(self._hidden)}" if self._hidden else ""
        return f"<bccd.Network over {', '.join(self.levels)}{hidden}>"


def network(model: Network | FilePath, hide: Names) -> Network:
    if isinstance(model, Network):
        return model.hide(hide) if listed(hide) else model
    return Network.read(model, hide)
