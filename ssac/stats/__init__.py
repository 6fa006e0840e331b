"""Tests for methods scored on several data sets, a test of when to stop screening, and Rubin's rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ssac.stats.comparison import PairedComparison, compare
from ssac.stats.paired import PairedTest
from ssac.stats.pooling import PooledEstimate, pool
from ssac.stats.ranks import MIN_DATASETS, Comparison

if TYPE_CHECKING:
    from ssac.stats.stopping import excludes_to_stop, first_stop, recall_test

__all__ = [
    "MIN_DATASETS",
    "Comparison",
    "PairedComparison",
    "PairedTest",
    "PooledEstimate",
    "compare",
    "excludes_to_stop",
    "first_stop",
    "pool",
    "recall_test",
]


def __getattr__(name: str) -> Any:
    """The stopping rule needs Numba, which `compare` and a cached run should not wait for."""
    if name in __all__:
        return getattr(import_module("ssac.stats.stopping"), name)
    raise AttributeError(f"module 'ssac.stats' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
