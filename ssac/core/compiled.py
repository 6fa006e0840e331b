"""The one way in which loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., object])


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
    try:
        return compile_for(signature)
    except (EOFError, OSError, UnpicklingError):
        name = f"{Path(dispatcher.py_func.__code__.co_filename).stem}.{dispatcher.py_func.__qualname__}"
        for path in Path(dispatcher.stats.cache_path).glob(f"{name}-*.nb[ic]"):
            path.unlink(missing_ok=True)
    try:
        return compile_for(signature)
    except OSError:
        return compile_for(signature)  # Numba keeps the code before it writes it, so this call finds it in memory.
