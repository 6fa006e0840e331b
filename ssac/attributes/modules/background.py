"""A factor that moves nearly every column, such as a library's size or a batch, is background and no module."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.scaling import unit_columns
from ssac.attributes.modules.search import leading_directions, search_modules
from ssac.core.matrices import column_moments, reciprocal, unit_rows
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

    def on(self, values: Floats) -> Floats:
        """Its value on each row of scaled columns."""
        return values[:, self.columns] @ self.weights

    def slopes(self, values: Floats, of: Floats) -> Floats:
        """How much of it to take off each column `of`, which has the rows of `values`."""
        factor = self.on(values)
        return self.share * (factor @ of) / (factor @ factor)

    def removed_from(self, columns: UnitColumns) -> UnitColumns:
        vectors = unit_rows(columns.less(self.direction, self.share))
        # Rows that it alone made outlying get their weight back.
        vectors, row_weights = unit_columns((vectors / columns.row_weights).T, columns.known)
        return replace(columns, vectors=vectors, row_weights=row_weights)


def find_background(columns: UnitColumns, raw: Floats, log_spreads: Floats | None) -> Background | None:
    """The leading factor would take in the largest modules, so it is estimated again without their columns.

    Counts and shares come with `log_spreads`, the standard deviations of their logs.
    """
    columns, counts = columns.take(slice(MOST_COLUMNS)), log_spreads is not None
    first = _widest_factor(columns, np.arange(len(columns)), counts)
    if first is None:
        return None
    labels = search_modules(first.removed_from(columns)).labels
    free = np.flatnonzero(labels < 0)
    second = _widest_factor(columns, free, counts) if len(free) >= FEWEST_FREE * len(columns) else None
    if second is None:
        return None
    if log_spreads is None:
        log_spreads = _as_expression(second, columns, raw[:, :MOST_COLUMNS])
    if log_spreads is not None and _is_library_size(second, columns, np.flatnonzero(labels >= 0), log_spreads):
        return second
    return second if not counts and _is_background(second, columns) else None


def _as_expression(factor: Background, columns: UnitColumns, raw: Floats) -> Floats | None:
    """The columns' spreads on a log scale, if they look like logged counts or like intensities.

    Their levels then differ more than their rows do, and the factor shifts most of them by about the same amount.
    A few measurements that grow with body size would look so too, so it takes many columns to show it.
    """
    count = len(factor.columns)
    if count < len(columns) / 2:
        return None
    means, variances = column_moments(raw)
    scales = [(means, np.sqrt(variances))]
    if (means > 0).all():
        scales.append((np.log(means), np.sqrt(np.log1p(variances * reciprocal(means**2)))))
    loadings = factor.loadings * np.sign(factor.weights * factor.weights.sum())
    for levels, spreads in scales:
        low, high = np.quantile(loadings * spreads[factor.columns], [0.25, 0.75])
        if low > (0.1 + 20 / count) * high > 0 and np.ptp(np.quantile(levels, [0.1, 0.9])) > np.median(spreads):
            return spreads
    return None


def _is_library_size(factor: Background, columns: UnitColumns, members: Ints, log_spreads: Floats) -> bool:
    """Library size multiplies all columns alike. A factor that leaves the modules' members still is a module too."""
    if not len(members):
        return True
    slope = np.median(factor.loadings * log_spreads[factor.columns])
    expected = np.median((slope / log_spreads[members]).clip(max=1))
    moved = np.median(columns.vectors[members] @ factor.direction) * np.sign(factor.weights.sum())
    return bool(moved > min(expected / 3, expected - 2.5 / columns.vectors.shape[1] ** 0.5))


def _is_background(factor: Background, columns: UnitColumns) -> bool:
    """Or else it is a large module, or only the first of many factors."""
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
    weights: np.ndarray = np.ones(len(among), np.float32)
    if not counts:
        candidates = leading_directions(vectors, min(N_CANDIDATES, len(among) // 20 + 1)) @ vectors.T
        weights = candidates[np.median(abs(candidates), axis=1).argmax()]
    signs, loadings = np.sign(weights), _loadings(vectors, weights)
    skews = abs(columns.skews[among]) * counts  # Columns of low counts can show little of it.
    low, usual = np.quantile((loadings * signs)[skews <= max(1, np.quantile(skews, 0.2))], [0.2, 0.5])
    error = vectors.shape[1] ** -0.5
    if usual < max(1.2 * error, 0.1) or (counts and low < 0.3 * error):
        return None
    # Weighted by precision, or its own error would be what the most precise columns have left in common.
    for _ in range(2):
        weights = (loadings.clip(0) if counts else loadings) / (1 - loadings**2)
        loadings = _loadings(vectors, weights)
    # Taking all of it off would leave a few columns correlated negatively. It is cut to the size of their noise.
    share = 1 - 1 / float(np.sqrt(1 + np.sum(loadings**2 / (1 - loadings**2))))
    return Background(among, weights, unit_rows((weights @ vectors)[None])[0], share, loadings * signs)


def _loadings(vectors: Floats, weights: Floats) -> Floats:
    """Each column's correlation with the weighted sum of the others."""
    total = weights @ vectors
    products = vectors @ total
    rest = np.sqrt(np.maximum(total @ total - 2 * weights * products + weights**2, 1e-6))
    return ((products - weights) / rest).clip(-0.999, 0.999)
