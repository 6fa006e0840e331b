"""Tells whether new numbers are on the scale of those that a model learnt from."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import dense
from ssac.core.types import Bools, Floats, Matrix

MANY_ROWS = 10  # Fewer may all be odd by chance.
_SAMPLE_CELLS = 5_000_000
_SIZE_MARGIN = 3  # Libraries of raw counts differ this much in depth; logs and counts differ more.
_MILD_CHANGE = 1.4  # A smaller factor is common between two samples of one population.
_LEAST_COLUMNS = 20  # With fewer, the size of a row is that of its one largest column.


@dataclass
class Scale:
    """Each column's range and mean absolute value. Sparse counts have no scale, and these are then empty."""

    lows: Floats
    highs: Floats
    sizes: Floats
    row_sizes: Floats
    """The least and the greatest size of a row, as a multiple of the mean."""

    @classmethod
    def of(cls, numbers: Matrix) -> Self:
        if sparse.issparse(numbers) or not numbers.size:
            return cls(*np.empty((4, 0)))
        sample = np.abs(_sample(numbers))
        sizes = _mean_sizes(sample)
        rows = _row_sizes(sample, sizes)
        return cls(np.fmin.reduce(numbers), np.fmax.reduce(numbers), sizes, np.array([rows.min(), rows.max()]))

    def compare(self, numbers: Matrix) -> tuple[str | None, Bools]:
        """What is plainly wrong with the whole table, if anything, and the columns that seem to be in other units."""
        if not len(self.sizes):
            return None, np.zeros(numbers.shape[1], bool)
        sample, spans = dense(_sample(numbers)), self.highs - self.lows
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # An absent column has no median.
            middles = np.nanmedian(sample, axis=0)
        judged = (spans > 0) & ~np.isnan(middles)
        beyond = np.maximum(self.lows - middles, middles - self.highs)
        shrunk = (middles > 0) & (middles < self.lows / 10)
        all_small = (len(sample) >= MANY_ROWS) & (middles > 0) & (np.fmax.reduce(sample) < self.sizes / _SIZE_MARGIN)
        outside = judged & ((beyond > spans / 2) | shrunk | all_small)
        problem = self._size_problem(sample) if judged.sum() >= _LEAST_COLUMNS else None
        for check in (_sign_problem, _count_problem):
            problem = problem or check(sample[:, judged], self.lows[judged], self.highs[judged])
        # A few odd values are no evidence of other units: they may be what the model is to find.
        if outside.sum() > judged.sum() / 2 and np.count_nonzero(~np.isnan(sample[:, outside])) >= MANY_ROWS:
            problem = f"in {outside.sum():,} of {judged.sum():,} columns, values lie far outside the model's range"
        has_many = np.count_nonzero(~np.isnan(sample), axis=0) >= MANY_ROWS
        return problem, judged & has_many & ((beyond > 3 * spans) | shrunk | all_small)

    def outside(self, numbers: Matrix) -> Bools:
        """Which values lie further from their column's range than it is wide, or are a tenth of its lowest."""
        if not len(self.sizes):
            return np.zeros((numbers.shape[0], 0), bool)
        spans = self.highs - self.lows
        is_far = (numbers < self.lows - spans) | (numbers > self.highs + spans)
        return (spans > 0) & (is_far | ((numbers > 0) & (numbers < self.lows / 10)))

    def mild_change(self, numbers: Matrix) -> float | None:
        """How many times larger most columns are, if that could be other units as well as other cases."""
        if not len(self.sizes) or numbers.shape[0] < MANY_ROWS:
            return None
        sizes = _mean_sizes(np.abs(_sample(numbers)))
        judged = (sizes > 0) & (self.sizes > 0)
        ratio = float(np.median(sizes[judged] / self.sizes[judged])) if judged.any() else 1
        return None if 1 / _MILD_CHANGE < ratio < _MILD_CHANGE else ratio

    def _size_problem(self, sample: Floats) -> str | None:
        size = np.median(_row_sizes(np.abs(sample), self.sizes))
        if self.row_sizes[0] / _SIZE_MARGIN <= size <= self.row_sizes[1] * _SIZE_MARGIN:
            return None
        return f"its values are about {size:.2g} times as large as the model's"


def _sign_problem(sample: Floats, lows: Floats, highs: Floats) -> str | None:
    """Standardising makes values negative, and undoing logs makes them all positive."""
    unsigned, signed = lows >= 0, lows < -highs / 2
    if unsigned.sum() > len(lows) / 2 and sample.size >= _LEAST_COLUMNS and np.mean(sample[:, unsigned] < 0) > 0.25:
        return "many of its values are negative, and the model's were not"
    if signed.sum() > max(len(lows) / 2, _LEAST_COLUMNS) and sample.size >= 200 and not (sample < 0).any():
        return "none of its values is negative, and many of the model's were"
    return None


def _count_problem(sample: Floats, lows: Floats, highs: Floats) -> str | None:
    """Counts that were scaled or logged, by however little, are no longer whole."""
    were_counts = len(lows) >= _LEAST_COLUMNS and not (np.append(lows, highs) % 1).any() and np.ptp(highs) > 0
    if were_counts and (sample % 1 > 0).any(axis=0).mean() > 0.5:
        return "it has fractions where the model had whole numbers"
    return None


def _mean_sizes(magnitudes: Floats) -> Floats:
    return np.nansum(magnitudes, axis=0) / np.maximum(1, np.count_nonzero(magnitudes >= 0, axis=0))


def _sample(numbers: Matrix) -> Matrix:
    return numbers[:: numbers.shape[0] * numbers.shape[1] // _SAMPLE_CELLS + 1]


def _row_sizes(magnitudes: Floats, sizes: Floats) -> Floats:
    """Each row's sum, over what the same columns sum to in a usual row."""
    usual = (magnitudes >= 0) @ sizes
    return np.nansum(magnitudes, axis=1)[usual > 0] / usual[usual > 0] if usual.any() else np.ones(1)
