"""The one way in which loops are compiled."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., object])
_LONGEST_WAIT = 60  # In seconds. The worker that holds the turn may have been suspended.


class _Compilations(event.Listener):
    """Counts those under way. They nest, and Numba runs them in one thread at a time."""

    running = 0

    def on_start(self, _: event.Event) -> None:
        self.running += 1

    def on_end(self, _: event.Event) -> None:
        self.running -= 1


compilations = _Compilations()
event.register("numba:compile", compilations)


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk, if a folder is writable. Division follows NumPy, and the GIL is released.

    Numba watches only the function's own file, so compiled code calls compiled code of its own file alone.
    """
    return _jit(function)


def vectorized(function: Function) -> Function:
    """As `compiled`, and sums may be reordered so that the processor adds several terms at once."""
    return _jit(function, fastmath={"reassoc", "nsz"})


def inlined(function: Function) -> Function:
    """As `compiled`, for a step of an inner loop. It may make no array, and so counts no references to any."""
    return _jit(function, forceinline=True, _nrt=False)


def _jit(function: Function, **options: Any) -> Function:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if dispatcher is not function:  # They are one under NUMBA_DISABLE_JIT.
        with suppress(RuntimeError):  # No folder is writable.
            dispatcher.enable_caching()
            # Numba calls this method for each new signature, from Python and from other compiled code alike.
            dispatcher.compile = partial(_compile_despite_cache, dispatcher, dispatcher.compile)
    return cast(Function, dispatcher)


def _compile_despite_cache(dispatcher: Any, compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Discard the function's cache files if they cannot be read, and go on if they cannot be written."""
    name = f"{Path(dispatcher.py_func.__code__.co_filename).stem}.{dispatcher.py_func.__qualname__}"
    folder = Path(dispatcher.stats.cache_path)
    with _in_turn(folder / f"{name}.lock"):
        try:
            return compile_for(signature)
        except (AttributeError, EOFError, OSError, UnpicklingError):  # The first: it names a class that is gone.
            for path in folder.glob(f"{name}-*.nb[ic]"):
                path.unlink(missing_ok=True)
        try:
            return compile_for(signature)
        except OSError:
            return compile_for(signature)  # Numba keeps the code before it writes it, so this call finds it in memory.


@contextmanager
def _in_turn(path: Path) -> Iterator[None]:
    """Worker processes take turns at a function, so that one compiles it and the others read it from the cache."""
    with ExitStack() as held:
        if multiprocessing.parent_process():
            held.enter_context(global_compiler_lock)  # First, or two threads could each wait for the other's lock.
            with suppress(OSError, NotImplementedError):  # The wait timed out, or the disk has no locks.
                held.enter_context(_file_lock(path, os.getpid()))
        yield


@cache
def _file_lock(path: Path, process: int) -> Any:
    """One for each process, which may take it again while it holds it."""
    from filelock import FileLock

    return FileLock(path, timeout=_LONGEST_WAIT)
