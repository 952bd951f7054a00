"""What the scripts' command lines have in common."""

import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Collection
from pathlib import Path


def command_line(description: str | None, *paths: str) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    for name in paths:
        parser.add_argument(name, type=Path)
    return parser


def add_names(parser: ArgumentParser, known: Collection[str]) -> None:
    """Any of the known names, or else all. Before Python 3.12, `choices` refuses an empty list."""

    def name(text: str) -> str:
        if text not in known:
            parser.error(f"{text} is none of {', '.join(known)}")
        return text

    parser.add_argument("names", nargs="*", type=name, default=list(known), help=", ".join(known))


def add_only(parser: ArgumentParser) -> None:
    explanation = "families or cases, as in 'w-*' or 'alarm,gauss-10.0[01]'"
    parser.add_argument("--only", default="*", metavar="GLOBS", help=explanation)


def add_data(parser: ArgumentParser) -> None:
    explanation = "the folder of public data that benches/README.md describes (data)"
    parser.add_argument("--data", type=Path, default=Path("data"), help=explanation)


def is_at_hand(name: str, path: Path) -> bool:
    """Says that `name` is skipped, if the file that it needs is absent."""
    if not path.exists():
        print(f"Skipped {name}: there is no {path}. See benches/README.md.", file=sys.stderr)
    return path.exists()
