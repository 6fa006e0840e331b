"""Rows as points: nominal columns become indicators, and gaps are noted so that distances skip them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from ssac.core.containers import as_table
from ssac.core.indicators import NUMERIC, Indicators, commonest_levels
from ssac.core.matrices import dense, has_gaps, with_values
from ssac.core.scans import scan_moments
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.frames import read_matrix

MAX_LEVELS = 100  # Each costs a dense column, so rarer levels are not told apart.
# Two indicators differ between unlike levels, so with this value a mismatch is a distance of 1.
INDICATOR_VALUE = np.sqrt(0.5)


@dataclass(frozen=True)
class Points:
    """`values` holds the column's `mean` in each cell that the sparse mask `gaps` marks. With none, it is None."""

    values: Matrix
    gaps: Matrix
    mean: Floats
    variance: Floats

    def __len__(self) -> int:
        return self.values.shape[0]

    def __getitem__(self, rows: Ints) -> Self:
        values = self.values[rows] if sparse.issparse(self.values) else self.values.take(rows, axis=0)
        return type(self)(values, None if self.gaps is None else self.gaps[rows], self.mean, self.variance)

    def row_range(self, start: int, stop: int) -> Self:
        gaps = None if self.gaps is None else _row_range(self.gaps, start, stop)
        return type(self)(_row_range(self.values, start, stop), gaps, self.mean, self.variance)

    @classmethod
    def of(cls, X: Matrix) -> Self:
        """Measure the columns of a numeric matrix, and fill its gaps."""
        X = X if sparse.issparse(X) else np.ascontiguousarray(X)
        mean, variance, n_gaps = scan_moments(X)
        points = cls(X, None, mean, variance)
        return points._filled() if n_gaps else points

    def ranges(self) -> Floats:
        """Exactly 0 for a constant column, whatever rounding does to its variance."""
        ranges = np.ravel(dense(self.values.max(axis=0)) - dense(self.values.min(axis=0)))
        return np.where(ranges > 1e-14 * np.abs(self.mean), ranges, 0)

    def centred(self) -> Matrix:
        """The values about their mean, for precision, unless that would fill a sparse matrix."""
        return self.values if sparse.issparse(self.values) else self.values - self.mean

    def columns(self, chosen: Ints) -> Self:
        values = self.values[:, chosen] if sparse.issparse(self.values) else self.values.take(chosen, axis=1)
        gaps = None if self.gaps is None else self.gaps[:, chosen]
        return type(self)(values, gaps, self.mean[chosen], self.variance[chosen])

    def _filled(self) -> Self:
        if not has_gaps(X := self.values):
            return self
        if not sparse.issparse(X):
            missing = np.isnan(X)
            return replace(self, values=np.where(missing, self.mean, X), gaps=sparse.csr_array(missing).astype(float))
        missing = np.isnan(X.data)
        values, gaps = X.copy(), with_values(X, missing).astype(float)
        values.data[missing] = self.mean[X.indices[missing]]
        gaps.eliminate_zeros()
        return replace(self, values=values, gaps=gaps)


class PointEncoder:
    """Turns new rows into points just as it turned the training rows."""

    def fit(self, X: Matrix, n_levels: Ints) -> Points:
        nominal = n_levels.nonzero()[0].tolist()
        levels = {j: np.sort(commonest_levels(X[:, j], MAX_LEVELS, n_levels[j])) for j in nominal}
        self.indicators, self._any_nominal = Indicators.of(np.arange(X.shape[1]), levels), bool(levels)
        points = Points.of(self._with_indicators(X))
        self.mean, self.variance = points.mean, points.variance
        return points

    def read(self, X: Any) -> Points:
        """`fit`, for input that no estimator has checked."""
        columns, matrix = read_matrix(as_table(X))
        return self.fit(matrix, columns.n_levels)

    def encode(self, X: Matrix) -> Points:
        return Points(self._with_indicators(X), None, self.mean, self.variance)._filled()

    def _with_indicators(self, X: Matrix) -> Matrix:
        if not self._any_nominal:
            return X
        values = self.indicators.expand(X)
        values *= np.where(self.indicators.levels == NUMERIC, 1, INDICATOR_VALUE)
        return values


def as_numbers(X: Any) -> Matrix:
    """A copy of `X` for a clusterer that takes only numbers: with our indicators, and its column's mean in each gap."""
    return PointEncoder().read(X).values.copy()


def _row_range(X: Matrix, start: int, stop: int) -> Matrix:
    if not sparse.issparse(X):
        return X[start:stop]
    # SciPy's own slicing tests every cell's column, and takes as long as the product that follows.
    starts = X.indptr[start : stop + 1]
    cells = slice(starts[0], starts[-1])
    return sparse.csr_array((X.data[cells], X.indices[cells], starts - starts[0]), (stop - start, X.shape[1]))
