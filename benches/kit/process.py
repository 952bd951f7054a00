"""Runs `bccd discover` and measures the whole process."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Never less than the calling script's own, from which the process is forked.
    megabytes: float


class DiscoveryError(Exception):
    """bccd gave no result."""


def discover(binary: Path, table: Path, result: Path, flags: Sequence[str] = ()) -> Cost:
    command = [str(binary.absolute()), "discover", str(table), "-o", str(result), *flags]
    result.parent.mkdir(parents=True, exist_ok=True)
    result.unlink(missing_ok=True)
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as child:
        assert child.stderr
        messages = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise DiscoveryError(f"{table}: exit {child.returncode}: {messages.strip()}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
