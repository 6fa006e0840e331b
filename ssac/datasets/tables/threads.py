"""Shares Arrow's and NumPy's work on a table among cores, without the slow imports of `core.threads`."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4


def in_order(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`. Threads work only a few items ahead, so that the results need not all fit in memory."""
    n_threads = min(_MOST_THREADS, pa.cpu_count(), len(items))
    if n_threads < 2:
        yield from map(work, items)
        return
    waiting = deque[Future[Result]]()
    with ThreadPoolExecutor(n_threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > n_threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
