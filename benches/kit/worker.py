"""Keeps a peer in a child process, since native and Java code cannot be interrupted."""

import multiprocessing
import os
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import numpy as np
import pandas as pd

from kit.adapters import PEERS, Options, Unsupported, pick, prepared
from kit.cases import Case
from kit.tetrad_text import write_graph

# For start-up, warm-up and loading, which the search's own limit does not cover.
SETUP_SECONDS = 120
# "done" with the graph and its times, or what went wrong with the reason.
Outcome = tuple[str, Any]


def toy_data(kind: str) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(1000, 10))
    for i in range(3, 10):
        values[:, i] += 0.7 * values[:, i - 1] - 0.6 * values[:, i - 3]
    data = pd.DataFrame(values, columns=[f"V{i}" for i in range(10)])
    cut = pick(kind, gaussian=[], discrete=data.columns, mixed=data.columns[::2])
    return data.assign(**{c: np.where(data[c] > 0, "s1", "s0") for c in cut})


def serve(peer: str, options: Options, pipe: Connection) -> None:
    """The child process: for each case, reports "started" and then the outcome."""
    quiet = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(quiet, stream.fileno())
    warm: set[str] = set()
    while case := pipe.recv():
        try:
            kind = case.truth()["kind"]
            for _ in range(0 if kind in warm or peer in ("camuv", "lpcmci") else 3):
                with suppress(Exception):  # a real fault shows again below
                    PEERS[peer](toy_data(kind), kind, options)[0]()
            warm.add(kind)
            data = prepared(peer, pd.read_csv(case.table, keep_default_na=False))
            search, read = PEERS[peer](data, kind, options)
            pipe.send(("started", ""))
            wall, cpu = time.perf_counter(), time.process_time()
            result = search()
            seconds = f"{time.perf_counter() - wall:.6f} {time.process_time() - cpu:.6f}\n"
            pipe.send(("done", (write_graph(data.columns, read(result)), seconds)))
        except Unsupported as error:
            pipe.send(("unsupported", str(error)))
        except Exception as error:
            pipe.send(("error", f"{type(error).__name__}: {error}"))


class Worker:
    def __init__(self, peer: str, options: Options) -> None:
        self.arguments = (peer, options)
        self.process: BaseProcess | None = None

    def run(self, case: Case, timeout: float) -> Outcome:
        if self.process is None:
            # The child reads these when it imports numpy.
            for pool in ("OMP", "OPENBLAS", "MKL", "RAYON"):
                os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
            context = multiprocessing.get_context("spawn")
            self.pipe, far_end = context.Pipe()
            self.process = context.Process(target=serve, args=(*self.arguments, far_end))
            self.process.start()
            far_end.close()
        try:
            self.pipe.send(case)
            for limit in (SETUP_SECONDS, timeout):
                if not self.pipe.poll(limit):
                    self.stop()
                    return "timeout", f"no answer in {limit:g} s"
                reply: Outcome = self.pipe.recv()
                if reply[0] != "started":
                    break
            return reply
        except (EOFError, OSError):
            return "crash", f"exit code {self.stop()}"

    def stop(self) -> int | None:
        process, self.process = self.process, None
        if process is None:
            return None
        process.kill()
        process.join()
        return process.exitcode
