"""Arithmetic on rows and columns, for dense and CSR matrices alike.

Nothing here is compiled, so a command that needs no more than this does not wait for Numba to load.
"""

import numpy as np
from scipy import sparse

from ssac.core.types import Bools, Floats, Ints, Matrix

TINY = 1e-9  # A relative difference below this is taken for rounding error.
_CHUNK_ROWS = 64, 8192
_BLAS_GAIN, _FEW_PRODUCTS = (
    200,
    10_000,
)  # How much faster BLAS adds a term than SciPy, and where parting the columns pays.


def dense(X: Matrix) -> Floats:
    return X.toarray() if sparse.issparse(X) else X


def has_gaps(X: Matrix) -> bool:
    return bool(np.isnan(X.data if sparse.issparse(X) else X).any())


def reciprocal(values: Floats) -> Floats:
    """One over each positive value, and 0 for the others."""
    return 1 / np.where(values > 0, values, np.inf)


def nearest_of(choices: Floats, values: Floats) -> Floats:
    """For each value, the nearest of the sorted `choices`."""
    return choices[np.searchsorted((choices[1:] + choices[:-1]) / 2, values)]


def select_columns(X: Matrix, columns: Ints) -> Matrix:
    """The columns, with no copy if they are all of them."""
    if len(columns) == X.shape[1] and (columns == np.arange(len(columns))).all():
        return X
    if not len(columns):
        return np.empty((X.shape[0], 0))
    return X[:, columns] if sparse.issparse(X) else X.take(columns, axis=1)


def row_chunks(X: Matrix, n_cells: int) -> list[slice]:
    """Even slices of the rows with about `n_cells` stored cells each, within bounds on their rows."""
    n_rows = X.shape[0]
    step = min(max(n_cells * n_rows // max(X.size, 1), _CHUNK_ROWS[0]), _CHUNK_ROWS[1])
    return blocks(n_rows, 1, step)


def blocks(length: int, width: int, most_cells: int = 1 << 22) -> list[slice]:
    """Even slices of `length` lines of `width` cells: one slice at least, and one line at least in each."""
    count = max(-(-length // max(most_cells // max(width, 1), 1)), 1)
    return [slice(length * k // count, length * (k + 1) // count) for k in range(count)]


def row_slice(X: Matrix, rows: slice) -> Matrix:
    """A view of these rows. SciPy's own slices are copies."""
    if rows.stop - rows.start == X.shape[0]:
        return X
    if not sparse.issparse(X):
        return X[rows]
    starts = X.indptr[rows.start : rows.stop + 1]
    cells = slice(starts[0], starts[-1])
    return sparse.csr_array((X.data[cells], X.indices[cells], starts - starts[0]), (len(starts) - 1, X.shape[1]))


def with_values(X: Matrix, values: Floats) -> Matrix:
    """A CSR matrix that shares the layout of `X`, and stores `values` in its cells."""
    return sparse.csr_array((values, X.indices, X.indptr), X.shape)


def squared(X: Matrix) -> Matrix:
    return with_values(X, X.data**2) if sparse.issparse(X) else X * X


def scale_rows(X: Matrix, factors: Floats) -> Matrix:
    return with_values(X, X.data * factors.repeat(np.diff(X.indptr))) if sparse.issparse(X) else X * factors[:, None]


def scale_columns(X: Matrix, factors: Floats) -> Matrix:
    return with_values(X, X.data * factors[X.indices]) if sparse.issparse(X) else X * factors


def squared_lengths(X: Matrix) -> Floats:
    """Of the rows."""
    return squared(X) @ np.ones(X.shape[1]) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def inner_products(A: Matrix, B: Matrix) -> Floats:
    """Of each row of `A` with each of `B`. Sparse columns that many rows hold, such as "the", go through BLAS."""
    if not (sparse.issparse(A) and sparse.issparse(B)) or A.shape[0] * B.shape[0] < _FEW_PRODUCTS:
        return dense(A @ B.T)
    n_terms = np.bincount(A.indices, minlength=A.shape[1]) * np.bincount(B.indices, minlength=B.shape[1])
    is_common = n_terms > A.shape[0] * B.shape[0] / _BLAS_GAIN + A.shape[0] + B.shape[0]
    products = dense(A[:, ~is_common] @ B[:, ~is_common].T)
    common = dense(A[:, is_common])
    return products + common @ (common if B is A else dense(B[:, is_common])).T


def unit_rows(X: Matrix) -> Matrix:
    """Each row over its length. A row of zeros stays."""
    return scale_rows(X, reciprocal(np.sqrt(squared_lengths(X))))


def count_nonzero(X: Matrix) -> Ints:
    """How many cells of each column hold neither zero nor a gap."""
    if sparse.issparse(X):
        return np.bincount(X.indices[np.abs(X.data) > 0], minlength=X.shape[1])
    return ((X > 0) | (X < 0)).sum(axis=0)


def column_varies(X: Floats) -> Bools:
    """Which columns of a dense matrix hold two different values."""
    return np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0)


def column_means(X: Matrix, weights: Floats | None = None) -> Floats:
    """The mean of each column's known cells, and 0 if it has none. `weights` are the rows'."""
    sums = _column_sums(X, weights)
    total = X.shape[0] if weights is None else weights.sum()
    if not np.isnan(sums).any():
        return sums / (total or 1)
    if sparse.issparse(X):
        gaps = np.isnan(X.data)
        known = total - _column_sums(with_values(X, gaps.astype(float)), weights)
        return _column_sums(with_values(X, np.where(gaps, 0, X.data)), weights) * reciprocal(known)
    is_known = ~np.isnan(X)
    sums = X.sum(axis=0, where=is_known) if weights is None else weights @ np.where(is_known, X, 0)
    return sums * reciprocal(_column_sums(is_known, weights))


def column_moments(X: Matrix, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The mean and the variance of each column's known cells, and 0 if it has none. `weights` are the rows'."""
    means = column_means(X, weights)
    if sparse.issparse(X):  # Centring would fill it, and a column that is mostly zeros has no offset to lose digits to.
        return means, np.maximum(column_means(squared(X), weights) - means**2, 0)
    deviations = X - means
    if weights is None and not np.isnan(squares := squared_lengths(deviations.T)).any():
        return means, squares / max(len(X), 1)
    return means, column_means(np.square(deviations, out=deviations), weights)


def leading_eigenpairs(symmetric: Floats, most: int) -> tuple[Floats, Floats]:
    """Up to `most` eigenvalues above zero, largest first, and their vectors."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > TINY * values.max(initial=TINY))[::-1][:most]
    return values[kept], vectors[:, kept]


def log_odds(log_scores: Floats) -> Floats:
    """Each class against all the others."""
    n_classes = log_scores.shape[1]
    if n_classes <= 2:
        return log_scores - log_scores[:, ::-1]
    others = np.full((2, *log_scores.shape), -np.inf)
    others[0, :, 1:] = np.logaddexp.accumulate(log_scores[:, :-1], axis=1)
    others[1, :, :-1] = np.logaddexp.accumulate(log_scores[:, :0:-1], axis=1)[:, ::-1]
    return log_scores - np.logaddexp(*others)


def _column_sums(X: Matrix, weights: Floats | None) -> Floats:
    return X.sum(axis=0) if weights is None else weights @ X
