"""Background knowledge as ordinary Python values."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeAlias

from ._columns import spell
from ._errors import KnowledgeError
from ._native import tidy
from ._tables import FilePath, Names, listed

Pairs: TypeAlias = Iterable[tuple[Hashable, Hashable]] | Mapping[Any, Names]


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """What is known before the data are seen. Discovery obeys it, and reports where the data disagree.

    A relation is a list of (cause, effect) pairs, or a dict from a cause to one effect or several. A `*` in
    a name matches any characters. Only the last three attributes rule out a hidden common cause.

        bccd.Knowledge(tiers=[["age", "sex"], "dose", "lab*"], causes={"dose": "lab1"})

    Attributes:
        tiers: Groups of names in order of time: nothing causes a member of an earlier one.
        causes: A directed path leads from the cause to the effect.
        does_not_cause: No directed path does.
        directly_causes: The arrow is there.
        does_not_directly_cause: The arrow is not; a longer path may be.
        nothing_causes: No other column causes these.
        causes_nothing: These cause no other column.
        randomised: These were assigned at random: nothing causes them, hidden or not.
        no_hidden_cause: No hidden cause confounds the pair.
        not_adjacent: No edge joins the pair.
    """

    tiers: Iterable[Names] = ()
    causes: Pairs = ()
    does_not_cause: Pairs = ()
    directly_causes: Pairs = ()
    does_not_directly_cause: Pairs = ()
    nothing_causes: Names = ()
    causes_nothing: Names = ()
    randomised: Names = ()
    no_hidden_cause: Pairs = ()
    not_adjacent: Pairs = ()


KnowledgeLike: TypeAlias = Knowledge | Mapping[str, Any] | FilePath | Iterable[str] | None


class Known:
    """Knowledge in the one form that the extension module reads."""

    def __init__(self, knowledge: KnowledgeLike, randomised: Names = ()) -> None:
        self.file: Path | None = None
        self.text = ""
        values = Knowledge()
        if isinstance(knowledge, Knowledge):
            values = knowledge
        elif isinstance(knowledge, Mapping):
            keys = [field.name for field in fields(Knowledge)]
            if unknown := [key for key in knowledge if key not in keys]:
                raise KnowledgeError(f"the knowledge has the key {unknown[0]!r}; use {', '.join(keys)}")
            values = Knowledge(**knowledge)
        elif isinstance(knowledge, str) and not _is_path(knowledge):
            self.text = knowledge
        elif isinstance(knowledge, str | os.PathLike):
            self.file = Path(knowledge).expanduser()
        elif knowledge is not None:
            self.text = "\n".join(map(_sentence, knowledge))
        if isinstance(values.tiers, str | Mapping | set | frozenset):
            raise KnowledgeError(
                "tiers have an order; give a list of them, such as [['age', 'sex'], ['dose']]"
            )
        self.tiers = [_names(tier) for tier in values.tiers]
        self.causes = _pairs("causes", values.causes)
        self.does_not_cause = _pairs("does_not_cause", values.does_not_cause)
        self.directly_causes = _pairs("directly_causes", values.directly_causes)
        self.does_not_directly_cause = _pairs("does_not_directly_cause", values.does_not_directly_cause)
        self.nothing_causes = _names(values.nothing_causes)
        self.causes_nothing = _names(values.causes_nothing)
        self.randomised = _names(values.randomised) + _names(randomised)
        self.no_hidden_cause = _pairs("no_hidden_cause", values.no_hidden_cause)
        self.not_adjacent = _pairs("not_adjacent", values.not_adjacent)


def _is_path(text: str) -> bool:
    """Every sentence has several words."""
    return len(text.split()) == 1 or os.path.isfile(os.path.expanduser(text))


def _sentence(item: object) -> str:
    if not isinstance(item, str):
        raise KnowledgeError(
            f"the knowledge holds {item!r}, which is no sentence; say what it means, as in "
            "{'causes': [('A', 'B')]} or {'tiers': [['A'], ['B']]}"
        )
    return item


def _names(names: Names) -> list[str]:
    return [tidy(name) for name in listed(names)]


def _pairs(relation: str, pairs: Pairs) -> list[tuple[str, str]]:
    if isinstance(pairs, Mapping):
        return [
            (tidy(spell(cause)), effect) for cause, effects in pairs.items() for effect in _names(effects)
        ]
    found = []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise KnowledgeError(f"{relation} holds {pair!r}; give a list of pairs, such as [('A', 'B')]")
        found += [(cause, effect) for cause in _names(pair[0]) for effect in _names(pair[1])]
    return found
