"""A factor that moves nearly every column, such as a library's size or a batch, is background and no module."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.modules.mixture import UnitColumns
from ssac.attributes.modules.scaling import unit_columns
from ssac.attributes.modules.search import leading_directions, search_modules
from ssac.core.matrices import unit_rows
from ssac.core.types import Floats, Ints

MOST_COLUMNS = 2000  # Enough to estimate it.
FEWEST_FREE = 0.2  # It is estimated from the columns in no module, which must be this share of all.
N_CANDIDATES = 4  # Large modules may come before it among the leading factors.
# Of loadings that are normal about zero, the lowest quintile is a fifth of the highest. A module among noise has less.
LEAST_QUINTILE_RATIO = 0.15
LEAST_SHARE = 0.7  # It moves the members of modules by this share of what it moves the other columns.


class Background(NamedTuple):
    """`direction` is over the rows: the sum of the `columns`, by their `weights`. `share` of it is taken off.

    `loadings` are the columns' correlations with the rest of it, turned by their weights' signs.
    """

    columns: Ints
    weights: Floats
    direction: Floats
    share: float
    loadings: Floats

    def removed_from(self, columns: UnitColumns) -> UnitColumns:
        vectors = columns.vectors - np.outer(self.share * (columns.vectors @ self.direction), self.direction)
        # Rows that it alone made outlying get their weight back.
        return UnitColumns(
            *unit_columns((unit_rows(vectors) / columns.row_weights).T), columns.n_known, columns.sources
        )


def find_background(columns: UnitColumns, counts: bool) -> Background | None:
    """The leading factor would take in the largest modules, so it is estimated again without their columns."""
    columns = columns.take(slice(MOST_COLUMNS))
    first = _widest_factor(columns, np.arange(len(columns)), counts)
    if first is None:
        return None
    free = np.flatnonzero(search_modules(first.removed_from(columns)).labels < 0)
    second = _widest_factor(columns, free, counts) if len(free) >= FEWEST_FREE * len(columns) else None
    return second if second is None or counts or _is_background(second, columns) else None


def _is_background(factor: Background, columns: UnitColumns) -> bool:
    """Or else it is a large module, or only the first of many factors. Library size needs no such proof."""
    count, n_rows = len(factor.columns), columns.vectors.shape[1]
    low, usual, high = np.quantile(factor.loadings, [max(0, 0.2 - 0.6 / count**0.5), 0.5, 0.8])
    if low < LEAST_QUINTILE_RATIO * high + (20 / count - 0.5) / n_rows**0.5:  # A few columns must all show it.
        return False
    found = search_modules(factor.removed_from(columns))
    if len(found.sizes) < 2 or not np.array_equal(found.columns.n_known, columns.n_known):
        return False
    moved = columns.vectors[found.members] @ factor.direction
    # If it is only what correlated modules share, then what it leaves of them cancels out.
    parts = np.bincount(found.homes, moved * found.signs[found.members])
    cancels = np.sum((parts @ found.scores) ** 2) < parts @ parts / 2
    return bool(not cancels and np.median(abs(moved)) > LEAST_SHARE * usual)


def _widest_factor(columns: UnitColumns, among: Ints, counts: bool) -> Background | None:
    """The leading factor that moves the median column most, if that is beyond chance. Counts all move one way."""
    if len(among) < 3:
        return None
    vectors = columns.vectors[among]
    weights = np.ones(len(among), np.float32)
    if not counts:
        candidates = leading_directions(vectors, min(N_CANDIDATES, len(among) // 20 + 1)) @ vectors.T
        weights = candidates[np.median(abs(candidates), axis=1).argmax()]
    total = weights @ vectors
    products, square = vectors @ total, float(total @ total)
    rest = np.sqrt(np.maximum(square - 2 * weights * products + weights**2, 1e-6))
    loadings = (products - weights) / rest * np.sign(weights)
    if np.median(loadings) < max(1.2 / np.sqrt(vectors.shape[1]), 0.1):
        return None
    # Taking all of it off would leave a few columns correlated negatively. It is cut to the size of their noise.
    variance = float(products @ products) / square
    noise = min(1, max(len(among) - variance, 0) / (min(vectors.shape) - 1))
    return Background(among, weights, total / square**0.5, 1 - min(1, (noise / variance) ** 0.5), loadings)
