"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. Division follows NumPy, and the GIL is released.

    Numba watches only the function's own file, so compiled code calls compiled code of its own file alone.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vectorized(function: Function) -> Function:
    """As `compiled`, and sums may be reordered so that the processor adds several terms at once."""
    return cast(
        Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})(function)
    )
