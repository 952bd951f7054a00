"""What the checks share: a scratch folder in which to run the command, and a tally of claims."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Desk:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder
        self.failures = 0

    def attempt(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        command = [str(self.binary), *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False, **options
        )

    def run(self, *arguments: object) -> str:
        done = self.attempt(*arguments)
        if done.returncode != 0:
            sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--format", "json"))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def expect(self, holds: bool, claim: str) -> None:
        print("ok  " if holds else "FAIL", claim, flush=True)
        self.failures += not holds


@contextmanager
def open_desk(binary: str) -> Iterator[Desk]:
    """Exits with a failure afterwards, if any claim failed."""
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(Path(binary).resolve(), Path(folder))
        yield desk
    if desk.failures:
        sys.exit(1)
