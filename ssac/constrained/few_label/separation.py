"""Counts the clumps of rows that have empty space between them. A table has at least as many groups."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from ssac.constrained.few_label.partitions import kmeans
from ssac.core.indicators import one_hot
from ssac.core.types import Floats, Ints

# In deviations, along the line between two centres. Halves of a normal cloud are 2.7 apart, and of a uniform one 3.5.
LEAST_SEPARATION = 4.0
SMALL_PIECE = 8  # A piece of this many rows needs twice the squared distance, since k-means finds gaps by luck.
LEAST_ROWS, LEAST_CLUMP_SHARE = 5, 0.015  # Fewer are outliers.


def count_clumps(columns: Floats, counts: Sequence[int], rng: np.random.Generator) -> int:
    """The most that show when k-means cuts the rows into each number of pieces, and pieces that touch are joined."""
    if not columns.size:
        return 1
    points = np.nan_to_num((columns - np.nanmean(columns, axis=0)) / np.nanstd(columns, axis=0))
    return max(_clumps(points, kmeans(points, k, rng).labels) for k in counts)


def _clumps(points: Floats, labels: Ints) -> int:
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    means = one_hot(labels, len(sizes)).T / sizes[:, None]
    centers = means @ points
    offsets, lines = points - centers[labels], centers[:, None] - centers
    squares = np.sum(lines**2, axis=2)
    # Both are variances times the squared distance. A flat piece counts as round, so that thin slices stay joined.
    along = means @ np.einsum("id,ijd->ij", offsets, lines[labels]) ** 2
    spread = np.maximum(along, np.mean(offsets**2) * squares)
    luck = 1 + SMALL_PIECE / np.minimum.outer(sizes, sizes)
    touching = squares**2 <= LEAST_SEPARATION**2 * luck * (spread + spread.T) / 2
    clump_sizes = np.bincount(connected_components(touching, directed=False)[1], sizes)
    return max(int(np.count_nonzero(clump_sizes >= max(LEAST_ROWS, LEAST_CLUMP_SHARE * len(points)))), 1)
