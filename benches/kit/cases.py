"""A suite on disk: SUITE/<family>.<number>/ holds data.csv and truth.json."""

import json
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Case:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def family(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def table(self) -> Path:
        return self.folder / "data.csv"

    def truth(self) -> Json:
        return read_json(self.folder / "truth.json")

    def output(self, out: Path, extension: str) -> Path:
        return out / f"{self.name}.{extension}"

    def matches(self, globs: str) -> bool:
        """A glob with a dot is for the names of cases, and any other for those of families."""
        return any(fnmatch(self.name if "." in glob else self.family, glob) for glob in globs.split(","))


def read_json(path: Path) -> Json:
    content: Json = json.loads(path.read_text(encoding="utf-8"))
    return content


def find_cases(suite: Path, only: str = "*") -> list[Case]:
    cases = [Case(path.parent) for path in sorted(suite.glob("*/truth.json"))]
    if not cases:
        raise SystemExit(f"{suite} holds no cases. benches/suites.py writes them.")
    return [case for case in cases if case.matches(only)]


def is_for_timing(family: str) -> bool:
    """Such a family has one large case, and is left out of pooled figures."""
    return family.startswith("scale-")
