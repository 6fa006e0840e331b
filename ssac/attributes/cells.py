"""One flat form for dense and sparse matrices, so that a compiled loop is written once for both."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ssac.core.types import Floats, Ints, Matrix


class Cells(NamedTuple):
    """Stored cells, row after row. `columns` is empty for a dense matrix, whose rows store every column."""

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
