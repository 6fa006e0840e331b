"""Finds clumps of rows that have empty space between them, however unequal their sizes."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from ssac.constrained.few_label.partitions import kmeans
from ssac.constrained.few_label.spaces import main_axes
from ssac.core.indicators import one_hot
from ssac.core.matrices import TINY
from ssac.core.types import Floats, Ints

# In deviations, along the line between two centres. Halves of a normal cloud are 2.7 apart, and of a uniform one 3.5.
LEAST_SEPARATION = 3.8
SMALL_PIECE = 8  # A piece of this many rows needs twice the squared distance, since k-means finds gaps by luck.
LEAST_ROWS, LEAST_CLUMP_SHARE = 5, 0.005  # Fewer are outliers.
PIECES, ROWS_A_PIECE, MOST_AXES = (2, 3, 5, 8, 12, 16, 20, 30), 4, 16
MOST_KURTOSIS = 4.5  # Of a typical column within the clumps. A normal one has 3.
FEW_VALUES = 12  # A column with no more is a rating or a code, whose peaks are no groups.
MOST_TIED = 0.25  # A column with one value in more of its rows is partly a flag.


def find_clumps(columns: Floats, rng: np.random.Generator) -> Ints:
    """Each row's clump, or -1 for an outlier. K-means cuts the rows into pieces, and those that touch are joined."""
    columns = columns[:, [j for j, column in enumerate(columns.T) if _is_continuous(column)]]
    found: list[Ints] = [np.zeros(len(columns), np.intp)]
    if columns.size:
        steps = [np.median(np.diff(np.unique(column[~np.isnan(column)]))) for column in columns.T]
        columns = columns + steps * rng.random(columns.shape)  # Rounding leaves gaps that part no groups.
        points = np.nan_to_num((columns - np.nanmean(columns, axis=0)) / np.nanstd(columns, axis=0))
        # Clumps in a row along one column are lost among the others, once all have one spread. That one is flattest.
        for axes in points @ main_axes(points, MOST_AXES), points[:, [np.mean(points**4, axis=0).argmin()]]:
            tried = (_joined(axes, kmeans(axes, k, rng).labels) for k in PIECES if k * ROWS_A_PIECE <= len(points))
            found += [clumps for clumps in tried if clumps.max() > 0 and _has_short_tails(points, clumps)]
    return max(found, key=np.max)


def within_clumps(points: Floats, clumps: Ints) -> Floats:
    """Each row less its clump's mean. Outliers are left out."""
    points, clumps = points[clumps >= 0], clumps[clumps >= 0]
    members = one_hot(clumps, clumps.max() + 1)
    return points - (members.T @ points / members.sum(axis=0)[:, None])[clumps]


def _has_short_tails(points: Floats, clumps: Ints) -> bool:
    """The far end of a long tail has gaps too, and is no group."""
    squares, clumps = within_clumps(points, clumps) ** 2, clumps[clumps >= 0]
    squares /= (np.bincount(clumps, squares.sum(axis=1)) / np.bincount(clumps))[clumps, None] + TINY
    return bool(np.median(np.mean(squares**2, axis=0) / (squares.mean(axis=0) ** 2 + TINY)) < MOST_KURTOSIS)


def _is_continuous(column: Floats) -> bool:
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return len(counts) > FEW_VALUES and counts.max() + np.isnan(column).sum() <= MOST_TIED * len(column)


def _joined(points: Floats, pieces: Ints) -> Ints:
    _, pieces, sizes = np.unique(pieces, return_inverse=True, return_counts=True)
    means = one_hot(pieces, len(sizes)).T / sizes[:, None]
    centers = means @ points
    offsets, squares = points - centers[pieces], np.sum((centers[:, None] - centers) ** 2, axis=2)
    # Both are variances times the squared distance. A flat piece counts as round, so that thin slices stay joined.
    along = means @ (offsets @ centers.T - np.vecdot(offsets, centers[pieces])[:, None]) ** 2
    spread = np.maximum(along, np.mean(offsets**2) * squares)
    luck = 1 + SMALL_PIECE / np.minimum.outer(sizes, sizes)
    luck *= 1 + 1 / points.shape[1] ** 3  # On a single axis, no row can lie round a gap.
    touching = squares**2 <= LEAST_SEPARATION**2 * luck * np.maximum(spread, spread.T)
    clumps = connected_components(touching, directed=False)[1]
    is_large = np.bincount(clumps, sizes) >= max(LEAST_ROWS, LEAST_CLUMP_SHARE * len(points))
    return np.where(is_large, is_large.cumsum() - 1, -1)[clumps[pieces]]
