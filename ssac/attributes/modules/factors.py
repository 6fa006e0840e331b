"""Factors that are no modules, and how they are taken off the columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.scaling import unit_columns
from ssac.core.matrices import unit_rows
from ssac.core.types import Floats, Ints

LEAST_KNOWN = 0.25  # A row with less of a factor's columns is scaled up no further.


class Factor(NamedTuple):
    """`direction` is over the rows: the sum of the `columns`, by their `weights`. `error` is its share of noise."""

    columns: Ints
    weights: Floats
    direction: Floats
    error: float

    @property
    def share(self) -> float:
        """How much to take off. All would leave a few columns correlated negatively, so it is cut to their noise."""
        return 1 - self.error**0.5

    @classmethod
    def of(cls, columns: UnitColumns, among: Ints, weights: Floats, signal: float) -> Self:
        """`signal` is the ratio of the factor's variance in the sum to that of the columns' own noise."""
        total = weights @ columns.vectors[among]
        if columns.known is not None:  # Or it would seem weaker in the rows with more gaps.
            present = weights**2 @ columns.coverage[among] / columns.row_weights
            total = total / np.maximum(present / present.max(), LEAST_KNOWN)
        return cls(among, weights, unit_rows(total[None])[0].astype(np.float32), 1 / (1 + float(signal)))


class Removal(NamedTuple):
    """The same for any rows of scaled columns. `weights` is columns by factors, and `slopes` factors by columns."""

    weights: Floats
    slopes: Floats

    @classmethod
    def fit(cls, factors: Sequence[Factor], values: Floats) -> Self:
        """Each factor is measured on, and taken off, what those before it leave."""
        weights, slopes = np.zeros((values.shape[1], len(factors))), np.zeros((len(factors), values.shape[1]))
        for k, factor in enumerate(factors):
            weights[factor.columns, k] = factor.weights
            weights[:, k] -= weights @ (slopes @ weights[:, k])
            scores = values @ weights
            own = scores[:, k]
            slopes[k] = factor.share * (own @ values - own @ scores @ slopes) / (own @ own)
        return cls(weights, slopes)

    def apply(self, values: Floats) -> Floats:
        return values - values @ self.weights @ self.slopes if len(self.slopes) else values


def without(columns: UnitColumns, factors: Sequence[Factor]) -> UnitColumns:
    """The factors were found together, in these columns."""
    if not factors:
        return columns
    for factor in factors:
        columns = replace(columns, vectors=columns.less(factor.direction, factor.share))
    # Rows that they alone made outlying get their weight back.
    vectors, row_weights = unit_columns((unit_rows(columns.vectors) / columns.row_weights).T, columns.known)
    return replace(columns, vectors=vectors, row_weights=row_weights)


def rest_correlations(vectors: Floats, weights: Floats) -> Floats:
    """Each column's correlation with the weighted sum of the others."""
    total = weights @ vectors
    products = vectors @ total
    rest = np.sqrt(np.maximum(total @ total - 2 * weights * products + weights**2, 1e-6))
    return ((products - weights) / rest).clip(-0.999, 0.999)


def signal_ratio(loadings: Floats) -> float:
    """Of the best sum of columns that have these correlations with a factor."""
    return float(np.sum(loadings**2 / (1 - loadings**2)))
