"""Response style: some people rate every item higher, whatever it says, which parts reversed items from their scale.

A scale with reversed items measures it. Between the mean of its plain items and that of its reversed ones, the trait
cancels and the style remains.
"""

from dataclasses import replace

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.factors import Factor
from ssac.attributes.modules.mixture import Mixture
from ssac.attributes.modules.search import search_modules
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import dense, reciprocal, squared_lengths, unit_rows
from ssac.core.types import Floats, Ints

FEWEST_ITEMS, WIDEST_SCALE = 4, 100  # The widest is a slider's.
LEAST_VARIANCE = 0.015  # As a share of an item's. Less would part no scale.
LEAST_ERRORS = 3.0
LEAST_RAISED = 0.85  # Of the items. A trait would raise only some.


def find_style(columns: UnitColumns, raw: Floats) -> list[Factor]:
    """One factor or none. `raw` holds the columns as they were given."""
    items = _ratings(raw)
    if len(items) < FEWEST_ITEMS:
        return []
    ratings = columns.take(items)
    # Each row's mean has some of the traits in it too, but without it the scales are whole.
    centred = replace(ratings, vectors=unit_rows(ratings.less(unit_rows(ratings.vectors.sum(axis=0)[None]))))
    found = search_modules(centred)
    balances = _balances(Mixture(ratings, found.labels, found.signs))
    outside = balances == 0
    if not outside.any():
        return []
    # The style is all that a balance shares with the items outside its scale.
    measures = balances @ ratings.vectors
    variances = squared_lengths(measures)
    precisions = reciprocal(variances)
    by_row = precisions @ (measures * (outside @ ratings.vectors))
    products, overlaps = (
        precisions @ (outside * (balances @ part @ part.T)) for part in (ratings.vectors, ratings.coverage)
    )
    if products.sum() <= max(LEAST_VARIANCE * overlaps.sum(), LEAST_ERRORS * by_row.std() * len(by_row) ** 0.5):
        return []
    if np.mean(products[overlaps > 0] > 0) < LEAST_RAISED:
        return []
    variance = products.sum() / overlaps.sum()
    precisions = reciprocal(np.maximum(variances - variance, variances / 10))
    return [Factor.of(columns, items, precisions @ balances, variance * precisions.sum())]


def _ratings(raw: Floats) -> Ints:
    """Whole numbers on a scale of three points or more that several columns share. Some may miss one of its ends."""
    whole = np.flatnonzero(~(abs(raw - np.rint(raw)) > 0).any(axis=0))
    lowest, highest = np.nanmin(raw[:, whole], axis=0), np.nanmax(raw[:, whole], axis=0)
    ends, counts = np.unique(np.column_stack([lowest, highest]), axis=0, return_counts=True)
    lows, highs = ends[counts >= FEWEST_ITEMS].T[..., None]
    spans = highest - lowest
    fits = (lowest >= lows) & (highest <= highs) & (spans > (highs - lows) / 2)
    return whole[fits.any(axis=0) & (spans >= 2) & (spans <= WIDEST_SCALE)]


def _balances(scales: Mixture) -> Floats:
    """For each scale whose two sides correlate negatively, weights of the items that sum to 1 and cancel its trait."""
    count = len(scales.sizes)
    sides = dense(sparse_one_hot(scales.sides, 2 * count).T).reshape(2, count, len(scales.labels))
    sizes = sides.sum(axis=2)
    averaging = sides * reciprocal(sizes)[..., None]
    means = averaging @ scales.columns.vectors
    variances, between = (means**2).sum(axis=2), (means[0] * means[1]).sum(axis=1)
    within = (sizes**2 * variances - sizes).sum(axis=0) * reciprocal((sizes * (sizes - 1)).sum(axis=0))
    # Less the items' own noise, each side's covariance with the two sides' difference is in step with its loading.
    loadings = variances - (1 - within) * reciprocal(sizes) - between
    balances = (loadings[::-1, :, None] * averaging).sum(axis=0) * reciprocal(loadings.sum(axis=0))[:, None]
    return balances[(between < 0) & (loadings > 0).all(axis=0)]
