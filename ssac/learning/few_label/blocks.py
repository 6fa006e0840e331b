"""Three kinds of column, and the scale that suits each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.indicators import NUMERIC, Indicators, level_counts
from ssac.core.matrices import (
    column_means,
    column_moments,
    column_varies,
    count_nonzero,
    dense,
    reciprocal,
    select_columns,
)
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.tfidf import smooth_idf, tfidf

MOST_LEVELS = 32  # Indicators are dense, so this bounds the memory that one nominal column takes.
# Cells this many deviations out are outliers, such as typing slips, if the rest vary this many times less.
OUTLIER_DEVIATIONS, OUTLIER_INFLATION = 5, 20
LARGEST_SCORE = 10  # Standard scores are clipped here, so that one cell cannot outweigh its row.
COMMON_WORD_POWER = 0.1  # Of a word's share of the rows, in `topic_weights`: a mild lean towards common words.
TINY_TABLE = 10  # With no more rows than this, a word or level of a single row is kept.
# Of a profile's variance, in one column. A larger one is more likely in a unit of its own than the best gene.
MOST_PROFILE_SHARE, _CAPPING_ROUNDS = 0.03, 4


@dataclass
class CountScaler:
    """Word counts and the like, as sublinear TF-IDF in rows of unit length."""

    columns: Ints
    weights: Floats
    # For clustering: trades TF-IDF's weight on rare words for one on common words, which mark the broad topics.
    topic_weights: Floats

    @classmethod
    def fit(cls, X: Matrix, columns: Ints) -> Self:
        documents = count_nonzero(select_columns(X, columns))
        idf, share = smooth_idf(documents, X.shape[0]), (documents + 1) / (X.shape[0] + 1)
        weights = np.where(documents >= _fewest_rows(X.shape[0]), idf, 0)
        return cls(columns, weights, np.sqrt(1 - share) * share**COMMON_WORD_POWER / idf)

    def apply(self, X: Matrix) -> Matrix:
        return tfidf(sparse.csr_array(select_columns(X, self.columns)), self.weights)


@dataclass
class ProfileScaler:
    """Many measurements in one unit, such as genes: each row on its own log-like scale.

    Columns that vary most count most, since the rest hold mainly noise.
    """

    columns: Ints
    centre: Floats
    weights: Floats

    @classmethod
    def fit(cls, X: Matrix, columns: Ints) -> Self:
        columns = columns[column_varies(dense(select_columns(X, columns)))]
        centre, variances = column_moments(_relative(dense(select_columns(X, columns))))
        capped = variances
        for _ in range(_CAPPING_ROUNDS):
            capped = np.minimum(variances, np.sqrt(MOST_PROFILE_SHARE * (capped**2).sum()))
        return cls(columns, centre, capped * reciprocal(np.sqrt(variances * (capped**2).sum())))

    def apply(self, X: Matrix) -> Floats:
        values = _relative(dense(select_columns(X, self.columns)))
        values -= self.centre
        values *= self.weights
        values[np.isnan(values)] = 0
        return values


@dataclass
class MeasureScaler(Indicators):
    """Ordinary columns, each in its own unit: standardised, with long tails drawn in.

    A nominal column appears once for each of its common levels.
    """

    centre: Floats
    weights: Floats

    @classmethod
    def fit(cls, X: Matrix, columns: Ints, n_levels: Ints) -> Self:
        kept = Indicators.of(columns, {j: _common_levels(X[:, j]) for j in columns[n_levels[columns] > 0].tolist()})
        values = dense(kept.expand(X))
        centre, spread = _robust_moments(values)
        varies = column_varies(values)
        return cls(kept.columns[varies], kept.levels[varies], centre[varies], reciprocal(spread[varies]))

    def apply(self, X: Matrix) -> Floats:
        values = dense(self.expand(X)) - self.centre
        values *= self.weights
        values[np.isnan(values)] = 0
        root = np.square(values)
        root += 1
        values /= np.sqrt(np.sqrt(root, out=root), out=root)  # Linear near 0, a square root far from it.
        np.clip(values, -LARGEST_SCORE, LARGEST_SCORE, out=values)
        if self.any_nominal:
            values[:, self.levels != NUMERIC] *= np.sqrt(0.5)  # Two rows that differ do so in two indicators.
        return values


def typical_sizes(values: Floats) -> Floats:
    """Of each row: the square of its cells' mean root, which a few large cells hardly move."""
    return column_means(np.sqrt(np.abs(values)).T) ** 2


def _relative(values: Floats) -> Floats:
    """Linear below the row's typical size and logarithmic above, so that depth or brightness drops out."""
    sizes = np.abs(values)
    sizes *= reciprocal(typical_sizes(values))[:, None] / 2
    sizes += 1
    return np.copysign(np.log(sizes, out=sizes), values, out=sizes)


def _fewest_rows(n_rows: int) -> int:
    """How many rows must hold a word or level. One that a single row holds links it to no other."""
    return 2 if n_rows > TINY_TABLE else 1


def _common_levels(codes: Floats) -> Ints:
    """Levels tied at the limit all go, so that their names decide nothing."""
    counts = level_counts(codes, MOST_LEVELS + 1)
    return np.flatnonzero((counts > np.sort(counts)[-MOST_LEVELS - 1]) & (counts >= _fewest_rows(len(codes))))


def _robust_moments(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and deviation, without its outliers if those account for nearly all of the deviation."""
    means, variances = column_moments(values)
    is_near = np.abs(values - means) <= OUTLIER_DEVIATIONS * np.sqrt(variances)
    suspects = np.flatnonzero(~is_near.all(axis=0))
    rest = np.where(is_near[:, suspects], values[:, suspects], np.nan)
    rest_means, rest_variances = column_moments(rest)
    inflated = column_varies(rest) & (OUTLIER_INFLATION**2 * rest_variances < variances[suspects])
    means[suspects[inflated]], variances[suspects[inflated]] = rest_means[inflated], rest_variances[inflated]
    return means, np.sqrt(variances)
