"""Puts columns on one footing, since a distance adds them up whatever their units."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.constrained.engine.points import Points
from ssac.core.containers import as_table, with_numbers
from ssac.core.errors import SsacError
from ssac.core.matrices import count_nonzero, dense, reciprocal, scale_columns
from ssac.core.types import Floats, Matrix
from ssac.encoding.frames import read_matrix
from ssac.encoding.tfidf import smooth_idf, tfidf

# A topic accounts for about 1% of the variance of text, so at full weight any one column would outweigh it.
BESIDE_TEXT = 0.15


def comparable(X: Any, n_words: int | None = None, *, like: Any = None) -> Any:
    """Scale the numeric columns of an array, a frame or a sparse matrix. Gaps and nominal columns stay.

    The first `n_words` columns of a sparse matrix are word counts, and become TF-IDF rows of unit length.
    None means all of them, if the matrix holds nothing but whole numbers from 0 up.

    For new rows, give the first table, unscaled, as `like`. They then get its centres, units and word weights.
    """
    first = X if like is None else like
    if sparse.issparse(first):
        rows, fitted = (sparse.csr_array(part, dtype=float) for part in (X, first))
        _check_columns(rows, fitted)
        return _sparse(rows, fitted, n_words)
    columns, fitted = read_matrix(table := as_table(first))
    if like is not None:
        _check_columns(new := as_table(X, columns.levels), table)
    matrix = fitted if like is None else dense(columns.encode(pd.DataFrame(new) if columns.levels else new))
    if not isinstance(table if like is None else new, pd.DataFrame):
        return _dense(matrix, dense(fitted))
    numeric = np.flatnonzero(columns.n_levels == 0)
    if not len(numeric):
        return copy(X)
    return with_numbers(X, numeric, _dense(dense(matrix[:, numeric]), dense(fitted[:, numeric])))


def _check_columns(new: Any, first: Any) -> None:
    are_frames = isinstance(new, pd.DataFrame) and isinstance(first, pd.DataFrame)
    if np.shape(new)[1:] != np.shape(first)[1:] or (are_frames and not new.columns.equals(first.columns)):
        raise SsacError("X must have the columns of `like`, in the same order.")


def _dense(X: Floats, first: Floats) -> Floats:
    """Two deviations make a unit, so a column weighs as much as a nominal one with two even levels.

    Half the central range does if that is more, so that a column that is nearly constant is not blown up.
    """
    points = Points.of(first)
    low, high = np.quantile(points.values, [0.01, 0.99], axis=0)
    ranges = np.where(high > low, high - low, points.ranges())
    scaled = X - points.mean
    scaled *= reciprocal(np.maximum(2 * np.sqrt(points.variance), ranges / 2))
    return scaled


def _sparse(X: Matrix, first: Matrix, n_words: int | None) -> Matrix:
    if n_words is None:
        n_words = X.shape[1] if ((first.data >= 0) & (first.data == first.data.round())).all() else 0
    parts = []
    if n_words:
        counts, fitted = X[:, :n_words], first[:, :n_words]
        counts.eliminate_zeros()
        fitted.eliminate_zeros()
        parts.append(tfidf(counts, smooth_idf(count_nonzero(fitted), fitted.shape[0])))
    if n_words < X.shape[1]:
        others = X[:, n_words:]
        points = Points.of(first[:, n_words:])
        units = np.maximum(2 * np.sqrt(points.variance), points.ranges() / 2)
        parts.append(scale_columns(others, reciprocal(units) * (BESIDE_TEXT if n_words else 1)))
    return sparse.hstack(parts, format="csr")
