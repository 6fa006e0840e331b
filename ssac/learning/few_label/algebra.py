"""Small steps of linear algebra that take dense and sparse rows alike."""

import numpy as np
from scipy import sparse

from ssac.core.types import Floats, Ints, Matrix

TINY = 1e-9


def take(X: Matrix, columns: Ints) -> Matrix:
    """The columns, with no copy if they are all of them."""
    if len(columns) == X.shape[1] and (columns == np.arange(len(columns))).all():
        return X
    if not len(columns):
        return np.empty((X.shape[0], 0))
    return X[:, columns] if sparse.issparse(X) else X.take(columns, axis=1)


def squared_lengths(rows: Matrix) -> Floats:
    if sparse.issparse(rows):
        squares = sparse.csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
        return squares @ np.ones(rows.shape[1])
    return np.einsum("ij,ij->i", rows, rows)


def reciprocal(values: Floats) -> Floats:
    """One over each value, and 0 for 0."""
    return (values > 0) / np.where(values > 0, values, 1)


def unit(vectors: Floats) -> Floats:
    return vectors * reciprocal(np.sqrt(squared_lengths(vectors)))[:, None]


def leading(symmetric: Floats, most: int) -> tuple[Floats, Floats]:
    """Up to `most` eigenvalues above zero, largest first, and their vectors."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > TINY * values.max(initial=TINY))[::-1][:most]
    return values[kept], vectors[:, kept]


def variances(rows: Matrix) -> Floats:
    if not sparse.issparse(rows):
        offsets = rows - rows.mean(axis=0)
        return np.einsum("ij,ij->j", offsets, offsets) / len(rows)
    squares = np.bincount(rows.indices, rows.data**2, rows.shape[1]) / rows.shape[0]
    return np.maximum(squares - (rows.sum(axis=0) / rows.shape[0]) ** 2, 0)
