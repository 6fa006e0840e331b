"""Breaks ties by content. Position would leak labels whenever rows or columns arrive sorted."""

from functools import cached_property

import numpy as np

from ssac.attributes.cells import cells_of
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints, Matrix


class TieBreaker:
    """Keys for rows and columns that use no label, no position and no unit. Computed only if a tie occurs."""

    def __init__(self, X: Matrix) -> None:
        self._X = X

    @cached_property
    def _moments(self) -> Floats:
        return _moments(*cells_of(self._X), self._X.shape[1])

    @cached_property
    def column_keys(self) -> Floats:
        """Larger for columns with more non-zero cells, then for those that spread their mass more evenly."""
        non_zero, sums, squares, _ = self._moments
        evenness = np.divide(sums**2, squares * non_zero, out=np.zeros_like(sums), where=squares > 0)
        return non_zero + evenness.round(7) / 2

    @cached_property
    def column_order(self) -> Ints:
        """An order for the columns, for learners that would otherwise favour the first."""
        return np.argsort(-self.column_keys, kind="stable")

    @cached_property
    def row_keys(self) -> Floats:
        """Equal for equal rows, and all but never for others."""
        largest = self._moments[3]
        weights = np.divide(2 + np.sin(self.column_keys * 1e4), largest, out=largest * 0, where=largest > 0)
        return _weighted_sums(*cells_of(self._X), weights)


@compiled
def _moments(values: Floats, row_starts: Ints, columns: Ints, n_columns: int) -> Floats:
    """For each column: its non-zero cells, and the sum, sum of squares and largest of their sizes."""
    moments = np.zeros((4, n_columns))
    for i in range(len(row_starts) - 1):
        row = values[row_starts[i] : row_starts[i + 1]]
        for cell in range(len(row)):
            j = columns[row_starts[i] + cell] if len(columns) else cell
            size = 0.0 if np.isnan(row[cell]) else abs(row[cell])
            moments[0, j] += size > 0
            moments[1, j] += size
            moments[2, j] += size * size
            moments[3, j] = max(moments[3, j], size)
    return moments


@compiled
def _weighted_sums(values: Floats, row_starts: Ints, columns: Ints, weights: Floats) -> Floats:
    sums = np.zeros(len(row_starts) - 1)
    for i in range(len(sums)):
        row, total = values[row_starts[i] : row_starts[i + 1]], 0.0
        for cell in range(len(row)):
            j = columns[row_starts[i] + cell] if len(columns) else cell
            total += 0.0 if np.isnan(row[cell]) else row[cell] * weights[j]
        sums[i] = total
    return sums
