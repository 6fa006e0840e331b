"""Times ssac beside its peers.

A topic module lists its contests in `races()` and its scaling checks in `growths()`.
"""

import subprocess
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

Job = Callable[[], object]


@dataclass
class Race:
    """One job on one input. `prepare` makes the input, untimed, and returns the entrants, "ssac" first."""

    job: str
    input: str
    prepare: Callable[[], dict[str, Job]]
    target: float = 2


@dataclass
class Growth:
    """The cost of ten times the input. `prepare(scale)` returns the job at scale 1 or 10."""

    job: str
    input: str
    prepare: Callable[[int], Job]


@dataclass
class Process:
    """A job that is a whole process, so that start-up counts and memory is the resident peak."""

    arguments: Sequence[str | Path]
    environment: dict[str, str] | None = None
    peak_bytes: int = 0

    def __call__(self) -> None:
        self.peak_bytes = 0
        with psutil.Popen(self.arguments, env=self.environment, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                self.peak_bytes = max(self.peak_bytes, _resident(process))
                time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, self.arguments)


def seconds(job: Job, budget: float = 0.5) -> float:
    """The best of as many runs as fit in the budget, after one to warm up. A job of over 15 seconds runs once."""
    runs: list[float] = []
    while not runs or (runs[0] < 15 and sum(runs[1:]) < budget):
        start = time.perf_counter()
        job()
        runs.append(time.perf_counter() - start)
    return min(runs)


def peak_megabytes(job: Job) -> float:
    """What the job allocates at its peak, beyond its input; for a process, the resident peak of its last run."""
    if isinstance(job, Process):
        return job.peak_bytes / 1e6
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _resident(process: psutil.Process) -> int:
    try:
        return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
    except psutil.Error:  # It ended between the poll and the reading.
        return 0
