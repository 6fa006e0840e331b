"""Splits a wide table into groups of related columns, in time that is linear in the columns."""

from collections.abc import Iterator

import numpy as np

from ssac.attributes.balanced import MOST_COMPARED, balanced_clusters
from ssac.core.types import Floats, Ints
from ssac.missing.features import MOST_INDICATORS, Features

# Sizes count features. A table up to the first is one group.
_ONE_GROUP, _MOST_TARGETS, _MOST_GUESTS = 128, 64, 32
_SKETCH_ROWS = 512


def column_groups(X: Floats, n_levels: Ints) -> Iterator[tuple[Ints, int]]:
    """Each group's columns, and how many of them it fills. The others are guests, which only help to predict."""
    widths = (n_levels - 1).clip(1, MOST_INDICATORS)
    if widths.sum() <= _ONE_GROUP:
        yield np.arange(len(widths)), len(widths)
        return
    clusters = balanced_clusters(_sketch(X, n_levels), widths, _MOST_TARGETS, _MOST_GUESTS)
    for targets, guests in zip(clusters.by_cluster(), clusters.neighbours, strict=True):
        yield np.concatenate([targets, guests]), len(targets)


def _sketch(X: Floats, n_levels: Ints) -> Floats:
    """A unit vector for each column, whose products are roughly correlations."""
    stride, parts = -(-len(X) // _SKETCH_ROWS), []
    for first in range(0, X.shape[1], MOST_COMPARED):
        some = slice(first, first + MOST_COMPARED)
        features = Features(X[:, some], n_levels[some])
        parts.append(np.nan_to_num(features.encode(X[::stride, some])[:, features.starts[:-1]]).T)
    sketch = np.concatenate(parts)
    sketch -= sketch.mean(axis=1, keepdims=True)
    return sketch / np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1e-9)
