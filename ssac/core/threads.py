"""Shares a compiled loop among the processor's cores. Each item is worked out alone, so results never vary."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

_LEAST_CELLS_A_THREAD = 25_000  # Less work than this does not pay for waking a thread.


def in_parts(work: Callable[[slice], object], n_items: int, n_cells: int) -> None:
    """Call `work` on slices that cover `n_items`, on as many threads as `n_cells` of work deserve."""
    n_parts = min(_n_threads(), n_items, n_cells // _LEAST_CELLS_A_THREAD)
    if n_parts < 2:
        work(slice(0, n_items))
        return
    parts = [slice(n_items * i // n_parts, n_items * (i + 1) // n_parts) for i in range(n_parts)]
    others = [_pool(os.getpid()).submit(work, part) for part in parts[1:]]
    try:
        work(parts[0])
    finally:
        wait(others)
    for other in others:
        other.result()


def single_threaded_blas() -> AbstractContextManager[object]:
    """For small products between calls of `in_parts`: BLAS's idle threads would spin on the cores it needs."""
    return _thread_pools().limit(limits=1, user_api="blas")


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
