"""A factor that moves nearly every column, such as a library's size or a batch, is background and no module."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.modules.mixture import UnitColumns
from ssac.attributes.modules.search import leading_directions, search_modules
from ssac.core.matrices import unit_rows
from ssac.core.types import Floats, Ints

MOST_COLUMNS = 2000  # Enough to estimate it.
UNMOVED = 0.2  # The share of the columns that it may leave alone, less its sampling error.
UNMOVED_COUNTS = 0.3  # Library size is to be expected, and moves all columns the same way.
FEWEST_FREE = 0.2  # It is estimated from the columns in no module, which must be this share of all.
STRONG = 0.65  # Columns that follow it so closely are a module, unless they are counts.


class Background(NamedTuple):
    """`direction` is over the rows: the sum of the `columns`, by their `weights`. `share` of it is taken off."""

    columns: Ints
    weights: Floats
    direction: Floats
    share: float

    def removed_from(self, columns: UnitColumns) -> UnitColumns:
        vectors = columns.vectors - np.outer(self.share * (columns.vectors @ self.direction), self.direction)
        return UnitColumns(unit_rows(vectors).astype(np.float32), columns.n_known, columns.sources)


def find_background(columns: UnitColumns, counts: bool) -> Background | None:
    """The leading factor would take in the largest modules, so it is estimated again without their columns."""
    columns = columns.take(slice(MOST_COLUMNS))
    first = _pervasive_factor(columns, np.arange(len(columns)), counts)
    if first is None:
        return None
    found = search_modules(first.removed_from(columns))
    free = np.flatnonzero(found.labels < 0)
    second = _pervasive_factor(columns, free, counts) if len(free) >= FEWEST_FREE * len(columns) else None
    if second is None or counts:
        return second
    # If the rest is still correlated, the factor is only the first of many.
    explains_all = np.array_equal(found.columns.n_known, columns.n_known)
    is_weak = np.median(abs(columns.vectors[free] @ second.direction)) < STRONG
    return second if len(found.sizes) and explains_all and is_weak else None


def _pervasive_factor(columns: UnitColumns, among: Ints, counts: bool) -> Background | None:
    if len(among) < 3:
        return None
    vectors = columns.vectors[among]
    weights = np.ones(len(among), np.float32) if counts else vectors @ leading_directions(vectors, 1)[0]
    total = weights @ vectors
    products, square = vectors @ total, float(total @ total)
    # A column's own part in the factor is no sign that the factor moves it.
    r = (products - weights) / np.sqrt(np.maximum(square - 2 * weights * products + weights**2, 1e-6))
    share = UNMOVED_COUNTS if counts else max(0, UNMOVED - 0.6 / len(among) ** 0.5)
    if np.quantile(r * np.sign(weights), share) < max(0.8 / np.sqrt(vectors.shape[1]), 0.05):
        return None
    variance = float(products @ products) / square
    # Taking all of it off would leave a few columns correlated negatively. It is cut to the size of their noise.
    noise = max(len(among) - variance, 0) / (min(vectors.shape) - 1)
    return Background(among, weights, total / square**0.5, 1 - min(1, (min(noise, 1) / variance) ** 0.5))
