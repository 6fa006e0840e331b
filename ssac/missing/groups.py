"""Splits a wide table into groups of related columns, in time that is linear in the columns."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from ssac.attributes.clustering import complete_linkage
from ssac.core.types import Floats, Ints
from ssac.missing.features import MOST_INDICATORS, Features

# Sizes count features. A table up to the first is one group.
_ONE_GROUP, _MOST_TARGETS, _MOST_GUESTS = 128, 64, 32
_MOST_COMPARED = 1024  # Columns are compared pair by pair only within pools of this size.
_SKETCH_ROWS = 512


def column_groups(X: Floats, n_levels: Ints) -> Iterator[tuple[Ints, int]]:
    """Each group's columns, and how many of them it fills. The others are guests, which only help to predict."""
    widths = (n_levels - 1).clip(1, MOST_INDICATORS)
    if widths.sum() <= _ONE_GROUP:
        yield np.arange(len(widths)), len(widths)
        return
    sketch = _sketch(X, n_levels)
    for pool in _pools(sketch, np.arange(len(widths))):
        alike = abs(sketch[pool] @ sketch[pool].T).round(9)
        order = leaves_list(complete_linkage(1 - alike.clip(max=1)))
        ends = widths[pool][order].cumsum()
        group_of = (ends - 1) * -(-ends[-1] // _MOST_TARGETS) // ends[-1]
        for group in np.unique(group_of):
            targets, others = order[group_of == group], order[group_of != group]
            guests = others[np.argsort(-alike[targets].max(axis=0)[others], kind="stable")]
            guests = guests[widths[pool][guests].cumsum() <= _MOST_GUESTS]
            yield pool[np.concatenate([targets, guests])], len(targets)


def _sketch(X: Floats, n_levels: Ints) -> Floats:
    """A unit vector for each column, whose products are roughly correlations."""
    stride, parts = -(-len(X) // _SKETCH_ROWS), []
    for first in range(0, X.shape[1], _MOST_COMPARED):
        some = slice(first, first + _MOST_COMPARED)
        features = Features(X[:, some], n_levels[some])
        parts.append(np.nan_to_num(features.encode(X[::stride, some])[:, features.starts[:-1]]).T)
    sketch = np.concatenate(parts)
    sketch -= sketch.mean(axis=1, keepdims=True)
    return sketch / np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1e-9)


def _pools(sketch: Floats, columns: Ints) -> Iterator[Ints]:
    """Halve the columns by which of two lines each lies nearer to, until they are few enough to compare."""
    if len(columns) <= _MOST_COMPARED:
        yield columns
        return
    vectors, middle = sketch[columns], len(columns) // 2
    lines = np.linalg.eigh(vectors.T @ vectors)[1][:, [-1, -min(2, sketch.shape[1])]]
    for _ in range(5):
        along = vectors @ lines
        order = np.argsort(along**2 @ [1, -1], kind="stable")
        along[order[:middle], 0] = along[order[middle:], 1] = 0
        lines = vectors.T @ along
        lines /= np.maximum(np.linalg.norm(lines, axis=0), 1e-9)
    yield from _pools(sketch, columns[order[:middle]])
    yield from _pools(sketch, columns[order[middle:]])
