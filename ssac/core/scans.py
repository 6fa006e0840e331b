"""Compiled passes over a dense or CSR matrix, which find the facts of its columns without a copy of it.

`ssac.core.matrices` has the same moments in NumPy, for code that should not wait for Numba to load.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ssac.core.compiled import compiled
from ssac.core.types import Bools, Floats, Ints, Matrix


class Cells(NamedTuple):
    """Stored cells, row after row, so that a compiled loop is written once for dense and sparse matrices.

    `columns` is empty for a dense matrix, whose rows store every column.
    """

    values: Floats
    row_starts: Ints
    columns: Ints


def cells_of(X: Matrix) -> Cells:
    if sparse.issparse(X):
        return Cells(writable(X.data), X.indptr.astype(np.intp), X.indices.astype(np.intp))
    return Cells(writable(X).ravel(), np.arange(X.shape[0] + 1) * X.shape[1], np.empty(0, dtype=np.intp))


def writable(values: np.ndarray) -> Floats:
    """C-ordered, writable floats: any other layout would be compiled for again."""
    return np.require(values, np.float64, ("C", "W"))


class ColumnSummary(NamedTuple):
    """By column. An empty column has NaN for its mean, least and greatest."""

    n_known: Ints
    means: Floats
    lows: Floats
    highs: Floats
    is_whole: Bools


def summarise(X: Matrix) -> ColumnSummary:
    n_gaps, n_stored, sums, lows, highs, fractions = _scan(*cells_of(X), X.shape[1])
    n_known = X.shape[0] - n_gaps.astype(np.intp)
    # The zeros that a sparse matrix leaves out count, and an empty column has no figure.
    extra = np.where(n_stored < X.shape[0], 0, np.nan)
    means = sums * (X.shape[0] / np.where(n_known, n_known, np.nan))
    lows, highs = (np.where(n_known, ends, np.nan) for ends in (np.fmin(lows, extra), np.fmax(highs, extra)))
    return ColumnSummary(n_known, means.clip(lows, highs), lows, highs, fractions == 0)


def scan_moments(X: Matrix) -> tuple[Floats, Floats, int]:
    """The mean and the variance of each column's known cells, 0 if it has none, and the number of gaps in `X`."""
    if sparse.issparse(X):
        return _sparse_moments(X.indices, X.data, *X.shape)
    return _dense_moments(np.ascontiguousarray(X))


@compiled
def _scan(values: Floats, row_starts: Ints, columns: Ints, width: int) -> Floats:
    facts, share = np.zeros((6, width)), 1 / (len(row_starts) - 1)
    for j in range(width):
        facts[3, j], facts[4, j] = np.inf, -np.inf
    for row in range(len(row_starts) - 1):
        for at in range(row_starts[row], row_starts[row + 1]):
            j, value = columns[at] if len(columns) else at - row_starts[row], values[at]
            facts[1, j] += 1
            if np.isnan(value):
                facts[0, j] += 1
                continue
            facts[2, j] += value * share  # Scaled as it goes, so that no sum overflows.
            facts[3, j], facts[4, j] = min(facts[3, j], value), max(facts[4, j], value)
            facts[5, j] += int(value != np.floor(value))
    return facts


@compiled
def _sparse_moments(columns: Ints, values: Floats, n_rows: int, width: int) -> tuple[Floats, Floats, int]:
    mean, variance, gaps, stored = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    for cell in range(len(values)):
        stored[columns[cell]] += 1
        if values[cell] == values[cell]:
            mean[columns[cell]] += values[cell]
        else:
            gaps[columns[cell]] += 1
    n_gaps = 0
    for j in range(width):
        n_gaps += int(gaps[j])
        mean[j] /= max(n_rows - gaps[j], 1)
        variance[j] = (n_rows - stored[j]) * mean[j] ** 2
    for cell in range(len(values)):
        if values[cell] == values[cell]:
            variance[columns[cell]] += (values[cell] - mean[columns[cell]]) ** 2
    for j in range(width):
        variance[j] /= max(n_rows - gaps[j], 1)
    return mean, variance, n_gaps


@compiled
def _dense_moments(X: Floats) -> tuple[Floats, Floats, int]:
    """One pass, measured from each column's first value so that a large offset costs no precision."""
    n_rows, width = X.shape
    origin, sums, squares, counts = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    for j in range(width):
        for i in range(n_rows):
            if X[i, j] == X[i, j]:
                origin[j] = X[i, j]
                break
    for i in range(n_rows):
        for j in range(width):
            known = X[i, j] == X[i, j]
            offset = X[i, j] - origin[j] if known else 0.0
            sums[j] += offset
            squares[j] += offset * offset
            counts[j] += 1.0 if known else 0.0
    n_gaps = 0
    for j in range(width):
        n_gaps += n_rows - int(counts[j])
        shift = sums[j] / max(counts[j], 1.0)
        origin[j] += shift
        squares[j] = abs(squares[j] / max(counts[j], 1.0) - shift * shift)
    return origin, squares, n_gaps
