"""A factor that moves nearly every column, such as a library's size or a batch, is background and no module."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.factors import Factor, rest_correlations, signal_ratio, without
from ssac.attributes.modules.mixture import Mixture
from ssac.attributes.modules.search import leading_directions, search_modules
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import column_moments, reciprocal
from ssac.core.types import Floats, Ints

FEWEST_FREE = 0.2  # It is estimated from the columns in no module, which must be this share of all.
N_CANDIDATES = 4  # Large modules may come before it among the leading factors.
# Of loadings that are normal about zero, the lowest quintile is a fifth of the highest. A module among noise has less.
LEAST_QUINTILE_RATIO = 0.15
LEAST_SHARE = 0.7  # It moves the members of modules by this share of what it moves the other columns.


class WideFactor(NamedTuple):
    """`loadings` are its columns' correlations with the rest of the factor, turned by their weights' signs."""

    factor: Factor
    loadings: Floats


def find_background(columns: UnitColumns, raw: Floats, log_spreads: Floats | None) -> list[Factor]:
    """One factor or none. The leading one would take in the largest modules, so it is estimated again without them.

    Counts and shares come with `log_spreads`, the standard deviations of their logs.
    """
    counts = log_spreads is not None
    first = _widest_factor(columns, np.arange(len(columns)), counts)
    if first is None:
        return []
    labels = search_modules(without(columns, [first.factor])).labels
    free = np.flatnonzero(labels < 0)
    second = _widest_factor(columns, free, counts) if len(free) >= FEWEST_FREE * len(columns) else None
    if second is None:
        return []
    if log_spreads is None:
        log_spreads = _as_expression(second, columns, raw)
    if log_spreads is not None and _is_library_size(second, columns, np.flatnonzero(labels >= 0), log_spreads):
        return [second.factor]
    return [second.factor] if not counts and _is_background(second, columns) else []


def cancel_out(found: Mixture, moved: Floats) -> bool:
    """If factors are only what correlated modules share, then what they leave of the modules cancels out.

    `moved` is the members' loadings, by factors.
    """
    parts = moved.T @ sparse_one_hot(found.homes, len(found.sizes), found.signs[found.members])
    return bool(np.sum((parts @ found.scores) ** 2) < np.sum(parts**2) / 2)


def _as_expression(candidate: WideFactor, columns: UnitColumns, raw: Floats) -> Floats | None:
    """The columns' spreads on a log scale, if they look like logged counts or like intensities.

    Their levels then differ more than their rows do, and the factor shifts most of them by about the same amount.
    A few measurements that grow with body size would look so too, so it takes many columns to show it.
    """
    factor, loadings = candidate
    count = len(factor.columns)
    if count < len(columns) / 2:
        return None
    means, variances = column_moments(raw)
    scales = [(means, np.sqrt(variances))]
    if (means > 0).all():
        scales.append((np.log(means), np.sqrt(np.log1p(variances * reciprocal(means**2)))))
    loadings = loadings * np.sign(factor.weights * factor.weights.sum())
    for levels, spreads in scales:
        low, high = np.quantile(loadings * spreads[factor.columns], [0.25, 0.75])
        if low > (0.1 + 20 / count) * high > 0 and np.ptp(np.quantile(levels, [0.1, 0.9])) > np.median(spreads):
            return spreads
    return None


def _is_library_size(candidate: WideFactor, columns: UnitColumns, members: Ints, log_spreads: Floats) -> bool:
    """Library size multiplies all columns alike. A factor that leaves the modules' members still is a module too."""
    if not len(members):
        return True
    factor, loadings = candidate
    slope = np.median(loadings * log_spreads[factor.columns])
    expected = np.median((slope / log_spreads[members]).clip(max=1))
    moved = np.median(columns.vectors[members] @ factor.direction) * np.sign(factor.weights.sum())
    return bool(moved > min(expected / 3, expected - 2.5 / columns.vectors.shape[1] ** 0.5))


def _is_background(candidate: WideFactor, columns: UnitColumns) -> bool:
    """Or else it is a large module, or only the first of many factors."""
    factor, loadings = candidate
    count, n_rows = len(factor.columns), columns.vectors.shape[1]
    low, usual, high = np.quantile(loadings, [max(0, 0.2 - 0.6 / count**0.5), 0.5, 0.8])
    if low < LEAST_QUINTILE_RATIO * high + (20 / count - 0.5) / n_rows**0.5:  # A few columns must all show it.
        return False
    found = search_modules(without(columns, [factor]))
    if len(found.sizes) < 2 or found.columns.inflation > 1:
        return False
    moved = columns.vectors[found.members] @ factor.direction
    return bool(not cancel_out(found, moved[:, None]) and np.median(abs(moved)) > LEAST_SHARE * usual)


def _widest_factor(columns: UnitColumns, among: Ints, counts: bool) -> WideFactor | None:
    """The leading factor that moves the median column most, if that is beyond chance. Counts all move one way."""
    if len(among) < 3:
        return None
    vectors = columns.vectors[among]
    weights: np.ndarray = np.ones(len(among), np.float32)
    if not counts:
        candidates = leading_directions(vectors, min(N_CANDIDATES, len(among) // 20 + 1)) @ vectors.T
        weights = candidates[np.median(abs(candidates), axis=1).argmax()]
    signs, loadings = np.sign(weights), rest_correlations(vectors, weights)
    skews = abs(columns.skews[among]) * counts  # Columns of low counts can show little of it.
    low, usual = np.quantile((loadings * signs)[skews <= max(1, np.quantile(skews, 0.2))], [0.2, 0.5])
    error = vectors.shape[1] ** -0.5
    if usual < max(1.2 * error, 0.1) or (counts and low < 0.3 * error):
        return None
    # Weighted by precision, or its own error would be what the most precise columns have left in common.
    for _ in range(2):
        weights = (loadings.clip(0) if counts else loadings) / (1 - loadings**2)
        loadings = rest_correlations(vectors, weights)
    return WideFactor(Factor.of(columns, among, weights, signal_ratio(loadings)), loadings * signs)
