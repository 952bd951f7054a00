"""Runs the examples in the READMEs and docs/, and follows their links to files and to headings.

The shell runs every line that starts with `bccd ` in a ```sh block, and every line after `$ ` in a ```console
block. The latter must print the lines that follow it, where `...` stands for any lines. Each page's examples
run in order, in a scratch folder of their own that holds a copy of datasets/.

Usage: python checks/doc_examples.py BCCD [PAGE...]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]*))?\)")
PAGES = ("*.md", "docs/*.md", "benches/README.md", "datasets/README.md")
SESSION = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
# Its table is not in the repository, so checks/studies.py replays it.
STUDY = ROOT / "docs" / "study.md"


class Example(NamedTuple):
    command: str
    shown: list[str]


def examples_in(text: str) -> Iterator[Example]:
    for language, body in BLOCK.findall(text):
        if language == "sh":
            lines = body.replace("\\\n", " ").splitlines()
            yield from (Example(line, []) for line in lines if line.startswith("bccd "))
        elif language == "console":
            yield from (Example(command, shown.splitlines()) for command, shown in SESSION.findall(body))


def failures_of(examples: list[Example], binary: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as tools, tempfile.TemporaryDirectory() as folder:
        (Path(tools) / "bccd").symlink_to(binary)
        shutil.copytree(ROOT / "datasets", Path(folder) / "datasets")
        environment = os.environ | {"PATH": tools + os.pathsep + os.environ["PATH"]}
        for command, shown in examples:
            shell = ["bash", "-o", "pipefail", "-c", command]
            done = subprocess.run(
                shell, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
            )
            if done.returncode != 0:
                yield f"`{command}` exits with {done.returncode}: {done.stderr.strip()}"
                return
            # Looking a line up uses the iterator up to there, so the order counts too.
            printed = iter(done.stdout.splitlines())
            absent = next((line for line in shown if line != "..." and line not in printed), None)
            if absent is not None:
                yield f"`{command}` does not print `{absent}`"


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives to the page's headings. It numbers those that recur."""
    headings = HEADING.findall(BLOCK.sub("", page.read_text(encoding="utf-8")))
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def broken_links(page: Path, text: str) -> list[str]:
    problems = []
    for file, anchor in LINK.findall(BLOCK.sub("", text)):
        target = page.parent / file if file else page
        if not target.exists():
            problems.append(f"{file} does not exist")
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            problems.append(f"{target.name} has no heading #{anchor}")
    return problems


def main() -> None:
    binary = Path(sys.argv[1]).resolve(strict=True)
    every_page = [page for pattern in PAGES for page in sorted(ROOT.glob(pattern))]
    pages = [Path(page) for page in sys.argv[2:]] or every_page
    run = failures = 0
    for page in pages:
        text = page.read_text(encoding="utf-8")
        examples = [] if page.resolve() == STUDY else list(examples_in(text))
        problems = [*failures_of(examples, binary), *broken_links(page, text)]
        verdict = "FAIL" if problems else "ok  "
        heading = f"{verdict} {os.path.relpath(page, ROOT)}: {len(examples)} examples"
        print(heading, *problems, sep="\n     ", flush=True)
        run, failures = run + len(examples), failures + len(problems)
    if failures or not run:
        sys.exit(1)


if __name__ == "__main__":
    main()
