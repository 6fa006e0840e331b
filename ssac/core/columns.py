"""Turns arrays, sparse matrices and mixed frames into the one matrix form that algorithms take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from ssac.core.errors import SsacError
from ssac.core.types import Floats, Ints, Matrix

LARGEST = 1e100  # Sums of squares must stay finite.


@dataclass
class Columns:
    """The levels of each nominal column, by position. Categorical, text and boolean columns are nominal."""

    count: int
    levels: dict[int, list[Any]]

    @classmethod
    def of(cls, X: Any, count: int) -> Self:
        if not isinstance(X, pd.DataFrame):
            return cls(count, {})
        nominal = (j for j, dtype in enumerate(X.dtypes) if dtype.kind not in "iufc")
        found = {j: _levels(X.iloc[:, j]) for j in nominal}
        return cls(count, {j: levels for j, levels in found.items() if levels})

    @property
    def n_levels(self) -> Ints:
        """The number of levels of each column, and 0 for a numeric one."""
        counts = np.zeros(self.count, dtype=np.intp)
        counts[list(self.levels)] = [len(levels) for levels in self.levels.values()]
        return counts

    def encode(self, X: Any) -> Matrix:
        """Floats, dense or CSR. A nominal cell becomes its level's index; a gap or unseen level, NaN."""
        if self.levels or (isinstance(X, pd.DataFrame) and not all(map(_is_plain, X.dtypes))):
            X = self._encode_frame(pd.DataFrame(X))
        if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or not X.size:
            X = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            if not X.has_canonical_format:
                X = X.copy()
                X.sum_duplicates()
        _refuse_huge(X)
        return X

    def _encode_frame(self, frame: pd.DataFrame) -> Floats:
        matrix = np.empty(frame.shape)
        for j, (name, column) in enumerate(frame.items()):
            if j in self.levels:
                codes = pd.Index(self.levels[j], dtype=object).get_indexer(column.astype(object))
                matrix[:, j] = np.where(codes < 0, np.nan, codes)
                continue
            try:
                matrix[:, j] = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise SsacError(f"Column {name!r} held no text in fit, but does now: {error}") from None
        return matrix


def fit_matrix(estimator: BaseEstimator, X: Any) -> Matrix:
    """Encode `X` in `fit`, and note `columns_`, `n_features_in_` and `feature_names_in_` on `estimator`."""
    columns = Columns.of(X, X.shape[1] if isinstance(X, pd.DataFrame) else 0)
    matrix = columns.encode(X)
    columns.count = matrix.shape[1]
    _check_names(estimator, X, matrix, reset=True)
    estimator.columns_ = columns
    return matrix


def new_matrix(estimator: BaseEstimator, X: Any) -> Matrix:
    """Encode `X` as `fit` did, and refuse other columns."""
    if not hasattr(estimator, "columns_"):
        check_is_fitted(estimator, "columns_")
    if isinstance(X, pd.DataFrame):
        validate_data(estimator, X, reset=False, skip_check_array=True)
        return estimator.columns_.encode(X)
    matrix = estimator.columns_.encode(X)
    _check_names(estimator, X, matrix, reset=False)
    return matrix


def dense(X: Matrix) -> Floats:
    return X.toarray() if sparse.issparse(X) else X


def has_gaps(X: Matrix) -> bool:
    return bool(np.isnan(X.data if sparse.issparse(X) else X).any())


def _check_names(estimator: BaseEstimator, X: Any, matrix: Matrix, reset: bool) -> None:
    # scikit-learn's search for column names costs more than a small fit, and plain arrays have none.
    if type(X) is np.ndarray and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = matrix.shape[1]
        if estimator.n_features_in_ == matrix.shape[1]:
            return
    validate_data(estimator, X if hasattr(X, "shape") else matrix, reset=reset, skip_check_array=True)


def _is_plain(dtype: Any) -> bool:
    """Whether scikit-learn can convert a column of this type."""
    return dtype.kind in "iufc" and getattr(dtype, "fill_value", 0) == 0


def _levels(column: pd.Series) -> list[Any]:
    """The column's levels, or none if it holds numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories.tolist()
    if column.dtype.kind in "mM":
        raise SsacError(f"Column {column.name!r} holds dates or durations. Turn it into numbers, or drop it.")
    if pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return []
    return sorted(column.dropna().unique().tolist(), key=str)


def _refuse_huge(X: Matrix) -> None:
    values = X.data if sparse.issparse(X) else X
    if np.fmax.reduce(values, None, initial=0) > LARGEST or np.fmin.reduce(values, None, initial=0) < -LARGEST:
        place = tuple(np.argwhere(abs(values) > LARGEST)[0])
        column = X.indices[place] if sparse.issparse(X) else place[1]
        found = "infinity" if np.isinf(values[place]) else f"{values[place]:g}, beyond the limit of {LARGEST:g}"
        raise SsacError(f"Column {column} of X holds {found}. Replace it with a number, or NaN for a gap.")
