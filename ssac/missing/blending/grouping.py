"""Splits a table into groups of up to about a hundred related columns, and a group into small clusters."""

import numpy as np
from scipy.special import betaincinv

from ssac.attributes.balanced import balanced_clusters, similarity_tree
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.features import FeatureTransform

# Sizes count features, in which a model's cost is cubic. A table up to the first is one group.
_ONE_GROUP, _MOST_TARGETS, _MOST_PREDICTORS = 128, 80, 24
_SKETCH_ROWS = 512  # Grouping needs only rough correlations.
_COLUMNS_AT_ONCE = 1024
# With few rows, small clusters that refill their own gaps predict better: the wide model's fills are rough.
_CLUSTER_SIZE, _SMALL_CLUSTER_SIZE, FEW_ROWS = 8, 6, 48
_FALSE_POSITIVE_RATE = 0.01  # How often a column that is related to none may pass for related.


def column_groups(X: Floats, features: FeatureTransform) -> list[tuple[Ints, int]]:
    """Each group's columns, and how many of them it fills. The others only help to predict."""
    if features.widths.sum() <= _ONE_GROUP:
        return [(np.arange(X.shape[1]), X.shape[1])]
    clusters = balanced_clusters(_sketch(X, features), features.widths, _MOST_TARGETS, _MOST_PREDICTORS)
    pairs = zip(clusters.by_cluster(), clusters.neighbours, strict=True)
    return [(np.concatenate([targets, predictors]), len(targets)) for targets, predictors in pairs]


def _sketch(X: Floats, features: FeatureTransform) -> Floats:
    """A unit vector for each column, whose products are roughly correlations."""
    stride, parts = -(-len(X) // _SKETCH_ROWS), []
    for first in range(0, X.shape[1], _COLUMNS_AT_ONCE):
        part = features.take(some := slice(first, first + _COLUMNS_AT_ONCE))
        parts.append(part.encode(X[::stride, some]).T[part.starts])
    sketch = np.concatenate(parts)
    sketch[np.isnan(sketch)] = 0
    sketch -= sketch.mean(axis=1, keepdims=True)
    # Not `unit_rows`, which would blow up the rounding error of a constant column.
    return sketch / np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1e-9)


def cluster_labels(similarity: Floats, n_rows: int) -> Ints:
    n_clusters = round(len(similarity) / (_CLUSTER_SIZE if n_rows > FEW_ROWS else _SMALL_CLUSTER_SIZE))
    if n_clusters < 2:
        return np.zeros(len(similarity), np.intp)
    # Each column climbs to its last merge. SciPy's `fcluster` takes longer to check the tree than it took to grow.
    merges, roots = similarity_tree(similarity)[: 1 - n_clusters, :2].astype(np.intp), np.arange(2 * len(similarity))
    roots[merges] = len(similarity) + np.arange(len(merges))[:, None]
    for _ in range(len(merges).bit_length()):
        roots = roots[roots]
    return np.unique(roots[: len(similarity)], return_inverse=True)[1]


def correlations(Z: Floats, starts: Ints) -> tuple[Floats, Bools]:
    """For each group of a stack: how strongly its columns correlate, and whether each does beyond chance."""
    is_known = Z == Z
    Z, known = np.where(is_known, Z, 0), is_known.astype(float)
    Z -= known * (Z.sum(axis=1) / known.sum(axis=1))[:, None]
    squares, sizes = (Z * Z).mT @ known, (known.mT @ known).astype(np.intp)
    spreads = np.sqrt(squares * squares.mT)
    similarity = (abs(Z.mT @ Z) / np.where(spreads > 1e-9, spreads, np.inf)).round(9)
    thresholds = np.ones(Z.shape[1] + 1)
    counts = np.flatnonzero(np.bincount(sizes.ravel()))
    level = _FALSE_POSITIVE_RATE / Z.shape[2]
    thresholds[counts] = np.sqrt(1 - betaincinv(np.maximum(counts - 2, 1e-9) / 2, 0.5, level))
    is_significant = similarity > thresholds.take(sizes)
    if len(starts) < Z.shape[2]:
        similarity, is_significant = (
            np.maximum.reduceat(np.maximum.reduceat(pairs, starts, axis=1), starts, axis=2)
            for pairs in (similarity, is_significant)
        )
    return similarity, np.asarray((is_significant & ~np.eye(len(starts), dtype=bool)).any(axis=2))
