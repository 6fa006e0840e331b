"""Three kinds of column, and the scale that suits each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.columns import dense
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.algebra import reciprocal, squared_lengths, take

MOST_LEVELS = 32
# Cells this many deviations out are strays, such as typing slips, if the rest vary this many times less.
STRAY, NARROWER = 5, 20
FARTHEST = 10


@dataclass
class Counts:
    """Word counts and the like, as sublinear TF-IDF in rows of unit length."""

    columns: Ints
    weights: Floats
    # Trades TF-IDF's stress on rare words for a stress on common ones, which mark the broad topics.
    breadth: Floats

    @classmethod
    def of(cls, X: Matrix, columns: Ints) -> Self:
        counts = sparse.csr_array(take(X, columns))
        rows = np.bincount(counts.indices[np.abs(counts.data) > 0], minlength=len(columns))
        share = (rows + 1) / (X.shape[0] + 1)
        idf = 1 - np.log(share)
        shared = rows > (X.shape[0] > 10)  # A word of one row links it to no other.
        return cls(columns, idf * shared, np.sqrt(1 - share) * share**0.1 / idf)

    def apply(self, X: Matrix) -> Matrix:
        counts = sparse.csr_array(take(X, self.columns))
        values = np.where(np.isnan(counts.data), 0, counts.data)
        repeated = np.flatnonzero(np.abs(values) > 1)
        values[repeated] = np.copysign(1 + np.log(np.abs(values[repeated])), values[repeated])
        values *= self.weights[counts.indices]
        rows = sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
        rows.data *= np.repeat(reciprocal(np.sqrt(squared_lengths(rows))), np.diff(rows.indptr))
        return rows


@dataclass
class Profiles:
    """Many measurements in one unit, such as genes: each row on its own log-like scale.

    Columns that vary most count most, since the rest hold mainly noise.
    """

    columns: Ints
    centre: Floats
    weights: Floats

    @classmethod
    def of(cls, X: Matrix, columns: Ints) -> Self:
        columns = columns[_varies(dense(take(X, columns)))]
        centre, spread = _moments(_relative(dense(take(X, columns))))
        return cls(columns, centre, spread * reciprocal(np.sqrt((spread**4).sum())))

    def apply(self, X: Matrix) -> Floats:
        values = _relative(dense(take(X, self.columns)))
        values -= self.centre
        values *= self.weights
        values[np.isnan(values)] = 0
        return values


@dataclass
class Measures:
    """Ordinary columns, each in its own unit: standardised, with long tails drawn in.

    A nominal column appears once for each of its common levels. `levels` is -1 for a numeric one.
    """

    columns: Ints
    levels: Ints
    centre: Floats
    weights: Floats

    @classmethod
    def of(cls, X: Matrix, columns: Ints, n_levels: Ints) -> Self:
        kept = [_common_levels(X[:, j]) if n_levels[j] else [-1] for j in columns]
        columns = np.repeat(columns, [len(levels) for levels in kept])
        levels = np.array([level for levels in kept for level in levels], dtype=np.intp)
        values = _indicators(X, columns, levels)
        centre, spread = _moments_without_strays(values)
        live = _varies(values)
        return cls(columns[live], levels[live], centre[live], reciprocal(spread[live]))

    def apply(self, X: Matrix) -> Floats:
        values = _indicators(X, self.columns, self.levels) - self.centre
        values *= self.weights
        values[np.isnan(values)] = 0
        root = np.square(values)
        root += 1
        values /= np.sqrt(np.sqrt(root, out=root), out=root)  # Linear near 0, a square root far from it.
        np.clip(values, -FARTHEST, FARTHEST, out=values)
        if (nominal := self.levels >= 0).any():
            values[:, nominal] *= np.sqrt(0.5)  # Two rows that differ do so in two indicators.
        return values


def _relative(values: Floats) -> Floats:
    """Linear below the row's typical size and logarithmic above, so that depth or brightness drops out."""
    sizes = np.abs(values)
    sizes *= reciprocal(_mean(np.sqrt(sizes), axis=1) ** 2)[:, None] / 2
    sizes += 1
    return np.copysign(np.log(sizes, out=sizes), values, out=sizes)


def _indicators(X: Matrix, columns: Ints, levels: Ints) -> Floats:
    values = dense(take(X, columns))
    if (levels < 0).all():
        return values
    return np.where((levels < 0) | np.isnan(values), values, values == levels)


def _common_levels(codes: Floats) -> list[int]:
    """Levels that several rows share. Those tied at the limit all go, so that their names decide nothing."""
    rows = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=MOST_LEVELS + 1)
    return np.flatnonzero(rows > max(np.sort(rows)[-MOST_LEVELS - 1], len(codes) > 10)).tolist()


def _varies(values: Floats) -> np.ndarray:
    return np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)


def _mean(values: Floats, axis: int) -> Floats:
    """The mean of the cells that are present, and 0 if none is."""
    total = values.sum(axis=axis)
    if not np.isnan(total).any():
        return total / max(values.shape[axis], 1)
    present = ~np.isnan(values)
    return values.sum(axis=axis, where=present) * reciprocal(present.sum(axis=axis))


def _moments(values: Floats) -> tuple[Floats, Floats]:
    centre = _mean(values, axis=0)
    deviations = values - centre
    return centre, np.sqrt(_mean(np.square(deviations, out=deviations), axis=0))


def _moments_without_strays(values: Floats) -> tuple[Floats, Floats]:
    centre, spread = _moments(values)
    near = np.abs(values - centre) <= STRAY * spread
    suspects = np.flatnonzero(~near.all(axis=0))
    rest = np.where(near[:, suspects], values[:, suspects], np.nan)
    rest_centre, rest_spread = _moments(rest)
    swayed = _varies(rest) & (NARROWER * rest_spread < spread[suspects])
    centre[suspects[swayed]], spread[suspects[swayed]] = rest_centre[swayed], rest_spread[swayed]
    return centre, spread
