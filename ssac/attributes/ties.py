"""Breaks ties by content. Position would leak labels whenever rows or columns arrive sorted."""

from functools import cached_property

import numpy as np

from ssac.core.compiled import compiled
from ssac.core.matrices import column_varies
from ssac.core.scans import cells_of
from ssac.core.types import Bools, Floats, Ints, Matrix

_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples spread evenly between whole numbers, as random draws would.
_FIRST_ROWS = 16  # In most tables of measurements these show that every column varies, which saves a pass.


class TieBreaker:
    """Keys that depend on no position and no unit. Computed only when asked for."""

    def __init__(self, X: Matrix) -> None:
        self._X = X

    def class_order(self, y: Ints) -> Ints:
        """The classes, largest first, in an order that their names do not affect."""
        rows = np.flatnonzero(y >= 0)
        sizes = np.bincount(y[rows])
        if len(set(sizes.tolist())) == len(sizes):
            return np.argsort(-sizes)
        return np.lexsort((np.bincount(y[rows], TieBreaker(self._X[rows]).row_keys).round(7), -sizes))

    @cached_property
    def _moments(self) -> Floats:
        return _moments(*cells_of(self._X), self._X.shape[1])

    @cached_property
    def column_keys(self) -> Floats:
        """Larger for columns with more non-zero cells, then for those that spread their mass more evenly."""
        non_zero, sums, squares = self._moments[:3]
        evenness = np.divide(sums**2, squares * non_zero, out=np.zeros_like(sums), where=squares > 0)
        return non_zero + evenness.round(7) / 2

    @cached_property
    def column_order(self) -> Ints:
        """An order for the columns, for learners that would otherwise favour the first."""
        return np.argsort(-self.column_keys, kind="stable")

    @cached_property
    def column_sampling_keys(self) -> Floats:
        """A draw by content: the lowest keys mark a sample of the columns, weighted by their non-zero cells."""
        return -np.log1p(-(self.column_keys * 1e7 * _GOLDEN_RATIO % 1)) / self._moments[0].clip(1)

    @cached_property
    def column_varies(self) -> Bools:
        """Which columns hold two different values. If none does, all count."""
        if isinstance(self._X, np.ndarray) and (varies := column_varies(self._X[:_FIRST_ROWS])).all():
            return varies
        non_zero, _, _, lowest, highest, gaps = self._moments
        varies = (lowest < highest) | ((non_zero > 0) & (non_zero + gaps < self._X.shape[0]))
        return varies if varies.any() else ~varies

    @cached_property
    def row_keys(self) -> Floats:
        """Equal for equal rows, and all but never for others."""
        largest = np.maximum(-self._moments[3], self._moments[4]).clip(0)
        weights = np.divide(2 + np.sin(self.column_keys * 1e4), largest, out=largest * 0, where=largest > 0)
        return _weighted_sums(*cells_of(self._X), weights)


@compiled
def _moments(values: Floats, row_starts: Ints, columns: Ints, n_columns: int) -> Floats:
    """For each column: its non-zero cells, the sums of their sizes and squares, its range, and its gaps."""
    moments = np.zeros((6, n_columns))
    moments[3], moments[4] = np.inf, -np.inf
    for i in range(len(row_starts) - 1):
        row = values[row_starts[i] : row_starts[i + 1]]
        for cell in range(len(row)):
            j = np.uintp(columns[row_starts[i] + cell] if len(columns) else cell)
            value = row[cell]
            if np.isnan(value):
                moments[5, j] += 1
                continue
            moments[0, j] += int(value != 0)
            moments[1, j] += abs(value)
            moments[2, j] += value * value
            moments[3, j], moments[4, j] = min(moments[3, j], value), max(moments[4, j], value)
    return moments


@compiled
def _weighted_sums(values: Floats, row_starts: Ints, columns: Ints, weights: Floats) -> Floats:
    sums = np.zeros(len(row_starts) - 1)
    for i in range(len(sums)):
        row, total = values[row_starts[i] : row_starts[i + 1]], 0.0
        for cell in range(len(row)):
            j = np.uintp(columns[row_starts[i] + cell] if len(columns) else cell)
            total += 0.0 if np.isnan(row[cell]) else row[cell] * weights[j]
        sums[i] = total
    return sums
