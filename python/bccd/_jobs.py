"""How a search is run: its settings, its threads and its progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ._errors import Error, check_whole, choice
from ._knowledge import Known

Score: TypeAlias = Literal["pooled", "sparse-qnml", "qnml", "bdeu"]
Progress: TypeAlias = Callable[[str, int, int], object]
Watch: TypeAlias = bool | Progress | None

# A shorter run shows no bar.
_QUIET_SECONDS = 1.0


@dataclass(frozen=True)
class Search:
    knowledge: Known
    refine: bool
    score: Score
    seed: int
    selection: bool = False
    time_limit: float | None = None

    def __post_init__(self) -> None:
        check_whole("seed", self.seed, 0)
        object.__setattr__(self, "score", choice("score", self.score, Score))


@dataclass(frozen=True)
class Job:
    threads: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        check_whole("threads", self.threads, 1, 1024)


def check_time_limit(seconds: float | None) -> None:
    if seconds is not None and not seconds >= 0:
        raise Error(f"time_limit is {seconds}; give a number of seconds, such as 30 or 0.5")


def _is_watched() -> bool:
    """Whether this is a notebook's kernel, or writes to a terminal."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def running(progress: Watch, threads: int | None = None) -> Iterator[Job]:
    """A job that reports to a function, or draws a bar, as it does by default in notebooks and terminals."""
    if callable(progress):
        yield Job(threads, progress)
    elif progress or (progress is None and _is_watched()):
        # The plain bar, since the widget needs a further package and warns without it.
        from tqdm import tqdm

        layout = "{elapsed} {bar:30} {percentage:3.0f}% {desc}"
        with tqdm(total=1, leave=False, delay=_QUIET_SECONDS, miniters=0, bar_format=layout) as bar:

            def draw(stage: str, done: int, total: int) -> None:
                bar.set_description_str(stage, refresh=False)
                bar.total = max(total, 1)
                bar.update(done - bar.n)

            yield Job(threads, draw)
    else:
        yield Job(threads)
