"""Turns arrays, sparse matrices and mixed frames into the one matrix form that algorithms take."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from ssac.core.containers import NUMBER_TYPES, as_table, is_reordered
from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Floats, Ints, Matrix

LARGEST = 1e100  # Sums of squares must stay finite.
_DATE_TYPES = ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64", "period")


@dataclass
class Columns:
    """The levels of each nominal column, by position. Categorical, text and boolean columns are nominal."""

    count: int
    levels: dict[int, list[Any]]
    names: pd.Index | None = field(default=None, compare=False)

    @classmethod
    def of(cls, X: Any, count: int) -> Self:
        if not isinstance(X, pd.DataFrame):
            return cls(count, {})
        with warning_filters_lock():
            found = {j: _levels(X.iloc[:, j]) for j, dtype in enumerate(X.dtypes) if dtype.kind not in "iufc"}
        return cls(count, {j: levels for j, levels in found.items() if levels}, X.columns)

    @property
    def n_levels(self) -> Ints:
        """The number of levels of each column, and 0 for a numeric one."""
        counts = np.zeros(self.count, dtype=np.intp)
        counts[list(self.levels)] = [len(levels) for levels in self.levels.values()]
        return counts

    def encode(self, X: Any) -> Matrix:
        """Floats, dense or CSR. A nominal cell becomes its level's index; a gap or unseen level, NaN."""
        if self.levels or type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or not X.size:
            X = self._as_floats(X)
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            if not X.has_canonical_format:
                X = X.copy()
                X.sum_duplicates()
        _refuse_huge(X)
        return X

    @warning_filters_lock()
    def _as_floats(self, X: Any) -> Matrix:
        if self.levels or (isinstance(X, pd.DataFrame) and not all(map(_is_plain, X.dtypes))):
            X = self._encode_frame(pd.DataFrame(X))
            if X.size:
                return X
        return check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)

    def _encode_frame(self, frame: pd.DataFrame) -> Floats:
        matrix = np.empty(frame.shape)
        for j, (name, column) in enumerate(frame.items()):
            if j in self.levels:
                matrix[:, j] = _codes(column, self.levels[j])
                continue
            _refuse_dates(column)
            try:
                matrix[:, j] = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise SsacError(f"Column {name!r} held no text in fit, but does now: {error}") from None
        return matrix


def read_matrix(table: Any) -> tuple[Columns, Matrix]:
    """The columns of what `as_table` gives, and its cells encoded."""
    columns = Columns.of(table, table.shape[1] if isinstance(table, pd.DataFrame) else 0)
    matrix = columns.encode(table)
    columns.count = matrix.shape[1]
    return columns, matrix


def fit_matrix(estimator: BaseEstimator, X: Any) -> Matrix:
    """Encode `X` in `fit`, and note `columns_`, `n_features_in_` and `feature_names_in_` on `estimator`."""
    table = as_table(X)
    columns, matrix = read_matrix(table)
    if columns.names is not None and len(set(columns.names)) < columns.count:
        twin = columns.names[columns.names.duplicated()].tolist()[0]
        raise SsacError(f"Two columns of X are named {twin!r}, so they could be mistaken for each other. Rename one.")
    _check_names(estimator, table, matrix, reset=True)
    estimator.columns_ = columns
    return matrix


def new_table(estimator: BaseEstimator, X: Any) -> Any:
    """`as_table`, with the kinds of column that `fit` found."""
    if not hasattr(estimator, "columns_"):
        check_is_fitted(estimator, "columns_")
    return as_table(X, estimator.columns_.levels)


def new_matrix(estimator: BaseEstimator, X: Any) -> Matrix:
    """Encode `X` as `fit` did, and refuse other columns."""
    table, columns = new_table(estimator, X), estimator.columns_
    if not isinstance(table, pd.DataFrame):
        if not columns.levels:
            matrix = columns.encode(table)
            _check_names(estimator, table, matrix, reset=False)
            return matrix
        table = pd.DataFrame(dense(Columns(columns.count, {}).encode(table)))
    validate_data(estimator, table, reset=False, skip_check_array=True)
    # scikit-learn compares names only if they are text.
    if table is X and columns.names is not None and is_reordered(X.columns, columns.names):
        raise SsacError("The columns of X are not in the order that they had in fit. Put them in that order.")
    return columns.encode(table)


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
    _refuse_dates(column)
    if pd.api.types.infer_dtype(column.dropna()) in NUMBER_TYPES:
        return []
    try:
        return sorted(column.dropna().unique().tolist(), key=str)
    except TypeError:
        raise TypeError(
            f"Column {column.name!r} holds lists or the like. Each cell of the argument must be a string or a number."
        ) from None


def _codes(column: pd.Series, levels: list[Any]) -> Floats:
    """Each cell's index among the levels, or NaN."""
    cells = column.to_numpy(object)
    codes = pd.Index(levels, dtype=object, tupleize_cols=False).get_indexer(pd.Index(cells, dtype=object))
    if (unseen := (codes < 0) & ~pd.isna(cells)).any():
        # A reader gives 1 for one file and "1" for the next, by what else is in the column.
        by_value = {_value(level): code for code, level in enumerate(levels)}
        if column.dtype.kind in "iuf" and all(isinstance(value, str) for value in by_value):
            raise SsacError(
                f"Column {column.name!r} held levels such as {levels[0]!r} in fit, but holds numbers now. "
                "Give the levels themselves."
            )
        places, distinct = pd.factorize(cells[unseen])
        found = [by_value.get(_value(cell), -1) for cell in distinct]
        # Two texts, such as "01" and "1", are two levels.
        found = [-1 if type(cell) is type(levels[code]) else code for cell, code in zip(distinct, found, strict=True)]
        codes[unseen] = np.take(found, places)
    return np.where(codes < 0, np.nan, codes)


def _value(level: Any) -> float | str:
    """The number that a level spells, or else its text."""
    try:
        return float({"True": 1, "False": 0}.get(str(level), level))
    except (TypeError, ValueError):
        return str(level)


def _refuse_dates(column: pd.Series) -> None:
    if column.dtype.kind in "mM" or pd.api.types.infer_dtype(column) in _DATE_TYPES:
        raise SsacError(f"Column {column.name!r} holds dates or durations. Turn it into numbers, or drop it.")


def _refuse_huge(X: Matrix) -> None:
    values = X.data if sparse.issparse(X) else X
    if np.fmax.reduce(values, None, initial=0) > LARGEST or np.fmin.reduce(values, None, initial=0) < -LARGEST:
        place = tuple(np.argwhere(abs(values) > LARGEST)[0])
        column = X.indices[place] if sparse.issparse(X) else place[1]
        found = "infinity" if np.isinf(values[place]) else f"{values[place]:g}, beyond the limit of {LARGEST:g}"
        raise SsacError(f"Column {column} of X holds {found}. Replace it with a number, or NaN for a gap.")
