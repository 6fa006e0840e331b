"""Turns columns into features that a linear model suits, and back."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from ssac.core.indicators import commonest_levels, level_counts
from ssac.core.matrices import blocks
from ssac.core.threads import map_in_threads
from ssac.core.types import Bools, Floats, Ints

MOST_INDICATORS = 12  # The models' cost is cubic in the features, so rarer levels get none.
_N_QUANTILES = 128  # The logarithm is chosen on quantiles, so its cost does not grow with the rows.
_OFFSETS = (100, 3, 1, 0.3, 0.1)  # Of the logarithm, in standard deviations: the first changes nothing.
_MOST_SKEW = 0.8  # Less skew than this is left in.
_LEAST_VARIANCE = 0.04  # Of an indicator, so that the rare levels of a nearly constant column are not blown up.
_CACHED_CELLS = 1 << 16
_FENCE = 10  # A value is an outlier this many times the central nine tenths' width beyond them.


@dataclass
class FeatureTransform:
    """A numeric column gives one standardised feature, through the mildest logarithm that takes out its skew.

    A nominal column gives an indicator for each of its commonest `levels` but one. Every array is by column.
    """

    n_levels: Ints
    is_whole: Bools
    typical: Floats
    lows: Floats
    highs: Floats
    origins: Floats
    steps: Floats
    offsets: Floats
    centres: Floats
    scales: Floats
    levels: Floats
    shares: Floats
    """Of the `levels`, and 0 past a column's last."""

    @classmethod
    def of(cls, X: Floats, n_levels: Ints) -> Self:
        """Every column needs a known cell."""
        most_levels = min(n_levels.max(), MOST_INDICATORS + 1)
        parts = map_in_threads(
            lambda some: cls._of_some(X[:, some], n_levels[some], most_levels),
            blocks(X.shape[1], max(len(X), _N_QUANTILES), _CACHED_CELLS),
        )
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    @classmethod
    def _of_some(cls, X: Floats, n_levels: Ints, most_levels: int) -> Self:
        in_order, each = np.sort(np.ascontiguousarray(X.T)), np.arange(X.shape[1])
        last = (in_order == in_order).sum(axis=1) - 1
        typical = (in_order[each, last // 2] + in_order[each, (last + 1) // 2]) / 2
        quantiles = in_order[each, (np.linspace(0, 1, _N_QUANTILES)[:, None] * last).round().astype(np.intp)]
        low, high = quantiles[[_N_QUANTILES // 20, -1 - _N_QUANTILES // 20]]
        reach = np.where(high > low, _FENCE * (high - low), np.inf)
        lows = in_order[each, (in_order < (low - reach)[:, None]).sum(axis=1)]
        highs = in_order[each, (in_order <= (high + reach)[:, None]).sum(axis=1) - 1]
        origins, steps, offsets, centres, scales = _logarithms(quantiles.clip(lows, highs), lows, highs)
        levels, shares = np.zeros((2, X.shape[1], most_levels))
        for j in np.flatnonzero(n_levels).tolist():
            counts = level_counts(X[:, j])
            found = commonest_levels(X[:, j], MOST_INDICATORS + 1)[: np.count_nonzero(counts)]
            levels[j], typical[j] = found[0], found[0]
            levels[j, : len(found)], shares[j, : len(found)] = found, counts[found] / counts.sum()
            scales[j] = np.sqrt(max(shares[j, 0] * (1 - shares[j, 0]), _LEAST_VARIANCE))
        is_whole = np.asarray(~(in_order > np.floor(in_order)).any(axis=1))
        return cls(n_levels, is_whole, typical, lows, highs, origins, steps, offsets, centres, scales, levels, shares)

    def take(self, columns: Ints | slice) -> Self:
        return type(self)(*(getattr(self, part.name)[columns] for part in fields(self)))

    @cached_property
    def widths(self) -> Ints:
        return np.maximum((self.shares > 0).sum(axis=1) - 1, 1)

    @cached_property
    def starts(self) -> Ints:
        """Each column's first feature."""
        return self.widths.cumsum() - self.widths

    @cached_property
    def owners(self) -> Ints:
        """Each feature's column."""
        return np.arange(len(self.widths)).repeat(self.widths)

    def encode(self, X: Floats) -> Floats:
        """Rows by features, with NaN for gaps."""
        Z = (
            np.log((X.clip(self.lows, self.highs) - self.origins) / self.steps + self.offsets) - self.centres
        ) / self.scales
        if not self.n_levels.any():
            return Z
        Z, nominal = Z.take(self.owners, axis=1), np.flatnonzero(self.n_levels[self.owners])
        columns = self.owners[nominal]
        place, cells = (columns, nominal - self.starts[columns]), X.take(columns, axis=1)
        Z[:, nominal] = ((cells == self.levels[place]) - self.shares[place]) / self.scales[columns] + 0 * cells
        return Z

    def numbers(self, features: Floats, columns: Ints) -> Floats:
        """Undo `encode` for cells of numeric columns."""
        logs = np.minimum(features * self.scales[columns] + self.centres[columns], 10)
        values = (np.exp(logs) - self.offsets[columns]) * self.steps[columns] + self.origins[columns]
        return values.clip(self.lows[columns], self.highs[columns])

    def level_scores(self, Z: Floats, rows: Ints, columns: Ints) -> Floats:
        """Undo `encode` for cells of nominal columns: something like a probability for each of their `levels`."""
        shares, places = self.shares[columns], np.arange(self.shares.shape[1])
        last = (shares > 0).sum(axis=1, keepdims=True) - 1
        shifts = Z[rows[:, None], np.minimum(self.starts[columns, None] + places, Z.shape[1] - 1)]
        shifts *= (places < last) * self.scales[columns, None]
        rest = shifts.sum(axis=1, keepdims=True) / (1 - (shares * (places < last)).sum(axis=1, keepdims=True))
        return shares + shifts - (places == last) * shares * rest


def _logarithms(quantiles: Floats, lows: Floats, highs: Floats) -> tuple[Floats, ...]:
    spans = _or_one(highs - lows)
    _, deviations, skews = _shape((quantiles - lows) / spans)
    # A column that is skewed left is mirrored.
    origins, steps = np.where(skews < -1e-9, highs, lows), np.where(skews < -1e-9, -spans, spans) * _or_one(deviations)
    units, left = (quantiles - origins) / steps, np.arange(len(lows))
    offsets, centres, scales = np.empty((3, len(lows)))
    for offset in _OFFSETS:
        offsets[left], (centres[left], scales[left], skews) = offset, _shape(np.log(units[:, left] + offset))
        left = left[skews >= _MOST_SKEW]
    return origins, steps, offsets, centres, np.where(highs > lows, _or_one(scales), 1)


def _shape(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, standard deviation and skew."""
    means = values.sum(axis=0) / len(values)
    centred = values - means
    squares = centred * centred
    deviations = np.sqrt(squares.sum(axis=0) / len(values))
    return means, deviations, np.einsum("ij,ij->j", squares, centred) / len(values) / _or_one(deviations**3)


def _or_one(values: Floats) -> Floats:
    return np.where(values > 0, values, 1)
