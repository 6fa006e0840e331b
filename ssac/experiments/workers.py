"""Hands batches of fits to workers, and carries on when one of them dies."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Protocol

from ssac.experiments.fits import Evaluator, Fit, Outcome

CRASH = "Its worker process died twice on one fit: a crash, or too little memory."


class WorkerLost(Exception):
    """The worker died before it answered."""


@dataclass(frozen=True)
class Batch:
    evaluator: Evaluator
    fits: list[Fit]
    # How many workers died on these fits. A fit fails after one death in its batch and two by itself.
    deaths: int = 0


class Worker(Protocol):
    def run(self, batch: Batch) -> list[Outcome]:
        """Block until the batch is done. The evaluator is sent only if the worker does not hold it."""


class WorkerPool(Protocol):
    def workers(self) -> list[Any]:
        """The live workers: at least one."""

    def close(self) -> None: ...


def execute(batches: Iterator[Batch], pool: WorkerPool | None) -> Generator[list[Outcome], None, None]:
    """Yield each batch's outcomes as it ends. With no pool, work in this process."""
    if pool is None:
        yield from (batch.evaluator.run(batch.fits) for batch in batches)
        return
    running: dict[Future[list[Outcome]], tuple[Worker, Batch]] = {}
    queue, threads = _Queue(batches), ThreadPoolExecutor(max_workers=4096)
    try:
        while queue.peek() or running:
            busy = [worker for worker, _ in running.values()]
            for worker in pool.workers() if queue.peek() else []:
                if worker not in busy and (batch := queue.pop()):
                    running[threads.submit(worker.run, batch)] = worker, batch
            queue.peek()  # Load the next data set while the workers are busy.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                _, batch = running.pop(future)
                try:
                    yield future.result()
                except WorkerLost:
                    queue.retry(batch)
            if abandoned := queue.abandoned():
                yield abandoned
    finally:
        pool.close()
        threads.shutdown()


class _Queue:
    """The batches to run. A lost one comes back as single fits, to find out if one of them is to blame."""

    def __init__(self, batches: Iterator[Batch]) -> None:
        self._batches = batches
        self._next: deque[Batch] = deque()
        self._fatal: set[tuple[str, str]] = set()
        self._abandoned: list[Outcome] = []

    def peek(self) -> bool:
        if not self._next and (batch := next(self._batches, None)):
            self._next.append(batch)
        return bool(self._next)

    def pop(self) -> Batch | None:
        while self.peek():
            batch = self._next.popleft()
            # A cell with one failed fit stays blank, so its other fits are not worth more deaths.
            self._abandoned += [Outcome(fit.key, failure=CRASH) for fit in batch.fits if _cell(fit) in self._fatal]
            if fits := [fit for fit in batch.fits if _cell(fit) not in self._fatal]:
                return replace(batch, fits=fits)
        return None

    def retry(self, batch: Batch) -> None:
        if batch.deaths == 2:
            self._fatal.add(_cell(batch.fits[0]))
        self._next.extendleft(Batch(batch.evaluator, [fit], batch.deaths + 1) for fit in reversed(batch.fits))

    def abandoned(self) -> list[Outcome]:
        outcomes, self._abandoned = self._abandoned, []
        return outcomes


def _cell(fit: Fit) -> tuple[str, str]:
    return fit.draw.dataset, f"{fit.method!r} {fit.settings!r}"


class LocalPool:
    """Processes on this computer, each started when it is first needed."""

    def __init__(self, size: int) -> None:
        self._workers = [_LocalWorker() for _ in range(size)]

    def workers(self) -> list["_LocalWorker"]:
        return self._workers

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _LocalWorker:
    """One process with its own pipe.

    In the pools of concurrent.futures and loky, one death fails every fit that is under way, which hides the
    cause, and workers outlive a killed parent.
    """

    def __init__(self) -> None:
        self._process: Any = None
        self._held: Evaluator | None = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, batch: Batch) -> list[Outcome]:
        with self._lock:
            if self._process is None and not self._closed:
                self._start()
        try:
            self._pipe.send((None if batch.evaluator is self._held else batch.evaluator, batch.fits))
            self._held = batch.evaluator
            return self._pipe.recv()
        except (EOFError, OSError):
            self._stop()
            self._pipe.close()
            raise WorkerLost from None

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,))
        # Ctrl-C is for the parent, which stops its workers. They inherit this thread's mask.
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self._process.start()
        far_end.close()

    def _stop(self) -> None:
        with self._lock:
            if self._process is not None:
                self._process.kill()
                self._process.join()
            self._process = self._held = None


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    held: Any = None
    with suppress(EOFError, ConnectionError):
        while True:
            evaluator, fits = pipe.recv()
            held = evaluator or held
            pipe.send(held.run(fits))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
