"""Runs the examples in README.md and docs/, and follows the links between those pages.

Every line that starts with `bccd ` in a ```sh block is run by the shell. Each page's lines run in order, in a
scratch folder of their own that holds a copy of datasets/.

Usage: python checks/doc_examples.py BCCD [PAGE...]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def commands(text: str) -> list[str]:
    blocks = [body.replace("\\\n", " ") for language, body in BLOCK.findall(text) if language == "sh"]
    return [line for block in blocks for line in block.splitlines() if line.startswith("bccd ")]


def first_failure(lines: list[str], binary: Path) -> str | None:
    with tempfile.TemporaryDirectory() as tools, tempfile.TemporaryDirectory() as folder:
        (Path(tools) / "bccd").symlink_to(binary)
        shutil.copytree(ROOT / "datasets", Path(folder) / "datasets")
        environment = os.environ | {"PATH": tools + os.pathsep + os.environ["PATH"]}
        for line in lines:
            shell = ["bash", "-o", "pipefail", "-c", line]
            done = subprocess.run(
                shell, cwd=folder, env=environment, capture_output=True, text=True, check=False
            )
            if done.returncode != 0:
                return f"`{line}` exits with {done.returncode}: {done.stderr.strip()}"
    return None


def broken_links(page: Path, text: str) -> list[str]:
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", BLOCK.sub("", text))
    return [f"{target} does not exist" for target in targets if not (page.parent / target).exists()]


def main() -> None:
    binary = Path(sys.argv[1]).resolve(strict=True)
    pages = [Path(page) for page in sys.argv[2:]] or [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
    examples = failures = 0
    for page in pages:
        text = page.read_text(encoding="utf-8")
        lines = commands(text)
        problems = [*filter(None, [first_failure(lines, binary)]), *broken_links(page, text)]
        print(
            "FAIL" if problems else "ok  ",
            f"{page.name}: {len(lines)} examples",
            *problems,
            sep=" ",
            flush=True,
        )
        examples, failures = examples + len(lines), failures + len(problems)
    if failures or not examples:
        sys.exit(1)


if __name__ == "__main__":
    main()
