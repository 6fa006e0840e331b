"""Chooses the rows and columns to search, and orders them by content, so that their positions decide nothing."""

import numpy as np
from scipy import sparse

from ssac.core.matrices import blocks, count_nonzero, dense, select_columns, with_values
from ssac.core.types import Floats, Ints, Matrix

ALWAYS_SEARCHED = 1000  # The commonest columns. Another must be non-zero in RARE of the rows, and in three.
RARE = 0.01
MOST_CELLS, ROW_LIMITS = 5_000_000, (2000, 20_000)  # 2,000 rows give a correlation to within 0.02.
_CELLS_AT_ONCE = 1 << 16


def searched_columns(X: Matrix) -> Ints:
    if X.shape[1] <= ALWAYS_SEARCHED:
        return np.arange(X.shape[1])
    counts = count_nonzero(X)
    first_left_out = np.sort(counts)[-ALWAYS_SEARCHED - 1]
    return np.flatnonzero((counts > first_left_out) | (counts >= max(3, RARE * X.shape[0])))


def sample_table(X: Matrix) -> tuple[Ints, Ints, Floats]:
    """Rows, columns, and their dense table."""
    columns = searched_columns(X)
    X = select_columns(X, columns)
    rows, row_keys = sample_rows(X)
    table = dense(X[rows])
    order = _row_keys(table.T, row_keys).argsort(kind="stable")
    return rows, columns[order], table.take(order, axis=1)


def sample_rows(X: Matrix) -> tuple[Ints, np.ndarray]:
    """The rows, and their hashes."""
    n_rows, width = X.shape
    keys = _row_keys(X, _row_keys(X.T, np.ones(n_rows, np.uint64)))
    count = min(n_rows, int(np.clip(MOST_CELLS // max(width, 1), *ROW_LIMITS)))
    rows = keys.argsort()[np.arange(count) * n_rows // count]  # Even steps keep the shares of repeated rows.
    return rows, keys[rows]


def _row_keys(X: Matrix, column_keys: np.ndarray) -> np.ndarray:
    """A hash of each row. Sums of integers are exact in any order, and a zero adds nothing."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        keys = with_values(X, _bits(X.data)) @ column_keys
    elif X.flags.c_contiguous:
        keys = np.concatenate([_bits(X[part]) @ column_keys for part in blocks(len(X), X.shape[1], _CELLS_AT_ONCE)])
    else:
        keys = sum(_bits(X[:, part]) @ column_keys[part] for part in blocks(X.shape[1], len(X), _CELLS_AT_ONCE))
    keys = (keys ^ keys >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return keys ^ keys >> np.uint64(29) | np.uint64(1)


def _bits(values: Floats) -> np.ndarray:
    bits = np.add(values, 0.0, dtype=float).view(np.uint64)  # Adding zero makes -0.0 into 0.0.
    return bits ^ bits >> np.uint64(32)
