"""Tests for methods scored on several data sets, and a test of when to stop screening."""

from ssac.stats.comparison import PairedComparison, compare
from ssac.stats.paired import PairedTest
from ssac.stats.ranks import MIN_DATASETS, Comparison
from ssac.stats.stopping import excludes_to_stop, first_stop, recall_test

__all__ = [
    "MIN_DATASETS",
    "Comparison",
    "PairedComparison",
    "PairedTest",
    "compare",
    "excludes_to_stop",
    "first_stop",
    "recall_test",
]
