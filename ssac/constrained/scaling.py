"""Puts columns on one footing, since a distance adds them up whatever their units."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.constrained.engine.points import Points
from ssac.core.containers import as_table, with_numbers
from ssac.core.matrices import dense, reciprocal, scale_columns
from ssac.core.types import Floats, Matrix
from ssac.encoding.frames import read_matrix
from ssac.encoding.tfidf import tfidf

# A topic accounts for about 1% of the variance of text, so at full weight any one column would outweigh it.
BESIDE_TEXT = 0.15


def comparable(X: Any, n_words: int | None = None) -> Any:
    """Scale the numeric columns of an array, a frame or a sparse matrix. Gaps and nominal columns stay.

    The first `n_words` columns of a sparse matrix are word counts, and become TF-IDF rows of unit length.
    None means all of them, if the matrix holds nothing but whole numbers from 0 up.
    """
    if sparse.issparse(X):
        return _sparse(sparse.csr_array(X, dtype=float), n_words)
    columns, matrix = read_matrix(table := as_table(X))
    if not isinstance(table, pd.DataFrame):
        return _dense(matrix)
    numeric = np.flatnonzero(columns.n_levels == 0)
    return with_numbers(X, numeric, _dense(dense(matrix[:, numeric]))) if len(numeric) else copy(X)


def _dense(X: Floats) -> Floats:
    """Two deviations make a unit, so a column weighs as much as a nominal one with two even levels.

    Half the central range does if that is more, so that a column that is nearly constant is not blown up.
    """
    points = Points.of(X)
    low, high = np.quantile(points.values, [0.01, 0.99], axis=0)
    ranges = np.where(high > low, high - low, points.ranges())
    scaled = X - points.mean
    scaled *= reciprocal(np.maximum(2 * np.sqrt(points.variance), ranges / 2))
    return scaled


def _sparse(X: Matrix, n_words: int | None) -> Matrix:
    if n_words is None:
        n_words = X.shape[1] if ((X.data >= 0) & (X.data == X.data.round())).all() else 0
    parts = []
    if n_words:
        counts = X[:, :n_words]
        counts.eliminate_zeros()
        parts.append(tfidf(counts))
    if n_words < X.shape[1]:
        others = X[:, n_words:]
        points = Points.of(others)
        units = np.maximum(2 * np.sqrt(points.variance), points.ranges() / 2)
        parts.append(scale_columns(others, reciprocal(units) * (BESIDE_TEXT if n_words else 1)))
    return sparse.hstack(parts, format="csr")
