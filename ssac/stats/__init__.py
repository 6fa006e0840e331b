"""Rank tests for methods scored on several data sets."""

from ssac.stats.ranks import MIN_DATASETS, Comparison, compare

__all__ = ["MIN_DATASETS", "Comparison", "compare"]
