"""Shares a loop among the processor's cores. Each item is worked out alone, so results never vary."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_LEAST_CELLS_A_THREAD = 25_000  # Less work than this does not pay for waking a thread.
_limiting_blas = threading.Lock()
_filter_locks: dict[int, threading.RLock] = {}  # By process, since a fork may copy one that is held.


def in_parts(work: Callable[[slice], object], n_items: int, n_cells: int) -> None:
    """Call `work` on slices that cover `n_items`, on as many threads as `n_cells` of work deserve."""
    n_parts = min(_n_threads(), n_items, n_cells // _LEAST_CELLS_A_THREAD)
    if n_parts < 2:
        work(slice(0, n_items))
        return
    parts = [slice(n_items * i // n_parts, n_items * (i + 1) // n_parts) for i in range(n_parts)]
    # The context holds NumPy's `errstate`.
    others = [_pool(os.getpid()).submit(copy_context().run, work, part) for part in parts[1:]]
    try:
        work(parts[0])
        # To wait for a part that has not begun could be to wait for good: `work` may itself call `in_parts`.
        for part, other in zip(parts[1:], others, strict=True):
            if other.cancel():
                work(part)
    finally:
        begun = [other for other in others if not other.cancel()]
        wait(begun)
    for other in begun:
        other.result()


def map_in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For NumPy's work on items that are each worth a thread."""
    if len(items) < 2:
        return list(map(work, items))
    results: list[Any] = [None] * len(items)

    def work_on(part: slice) -> None:
        results[part] = map(work, items[part])

    with single_threaded_blas():
        in_parts(work_on, len(items), len(items) * _LEAST_CELLS_A_THREAD)
    return results


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """For small products between calls of `in_parts`: BLAS's idle threads would spin on the cores it needs.

    The limit is process-wide, so one thread at a time sets it. A second would later restore the first's limit.
    """
    if not _limiting_blas.acquire(blocking=False):
        yield
        return
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting_blas.release()


@contextmanager
def warning_filters_lock() -> Iterator[None]:
    """For converting frames: pandas and scikit-learn then swap the process's filters, which threads would mix up."""
    with _filter_locks.setdefault(os.getpid(), threading.RLock()):
        yield


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork keeps the pool but not its threads."""
    return ThreadPoolExecutor(thread_name_prefix="ssac")


def _n_threads() -> int:
    """joblib and Dask set OMP_NUM_THREADS in their workers, as users do to limit scikit-learn."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdigit() else _n_cores()


_n_cores = cache(joblib.cpu_count)
_thread_pools = cache(ThreadpoolController)
