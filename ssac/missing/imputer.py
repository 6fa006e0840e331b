"""What every imputer shares: only gaps change, and the table comes back in the form it came in."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils.validation import check_is_fitted

from ssac.core.containers import as_table, is_frame, with_fills
from ssac.core.matrices import dense
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Floats, Ints, Matrix
from ssac.core.wording import some
from ssac.encoding.estimator import Transformer
from ssac.encoding.frames import new_matrix, new_table
from ssac.missing.frame_columns import blanked, by_names, unfillable_columns, with_named

_CELLS_AT_ONCE = 1 << 21  # Filling in blocks keeps the memory near that of the one copy which is returned.


class EmptyColumnWarning(UserWarning):
    """A column has no known cell, so its gaps stay."""


class PassedColumnWarning(UserWarning):
    """A column holds free text, dates or identifiers, so its gaps stay."""


class Imputer(OneToOneFeatureMixin, Transformer, ABC):
    """A subclass learns from the encoded matrix and fills dense blocks of it."""

    _matched_names: pd.Index | None = None  # A loaded model finds its columns by these.

    @abstractmethod
    def _fit(self, X: Matrix, y: Ints) -> Ints:
        """`y` holds class codes, and -1 for no label. Returns the number of known cells in each column."""

    @abstractmethod
    def _fill(self, block: Floats, y: Ints) -> Floats:
        """The block with its gaps filled, but for those of an empty column."""

    def _uses_labels(self, y: Any) -> bool:
        return False

    def _check_work(self, n_rows: int) -> None:
        """Refuse to fill this many rows, if that would take too long."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the known cells of `X`."""
        self._learn(X, y)
        return self

    def transform(self, X: Any) -> Any:
        """A copy of `X` with its gaps filled. It needs no labels."""
        names = self._matched_names
        if names is None or not is_frame(X) or self._output_container() != "default":
            return self._transform(X)
        table = as_table(X)
        own = by_names(table, names)
        filled = self._transform(own.to_numpy(float) if self.columns_.names is None else own)
        return with_fills(X, table, with_named(table, pd.DataFrame(filled, table.index, names)))

    def _transform(self, X: Any) -> Any:
        if not hasattr(self, "passed_columns_"):
            check_is_fitted(self, "passed_columns_")
        matrix = new_matrix(self, blanked(X, self.passed_columns_))
        return self._complete(X, matrix, np.full(matrix.shape[0], -1))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from `X` and fill its gaps. Only here can a concept method use the class of the row it fills."""
        return self._complete(X, *self._learn(X, y))

    def _learn(self, X: Any, y: Any) -> tuple[Matrix, Ints]:
        y = y if y is not None and self._uses_labels(y) else None
        self.passed_columns_, self._matched_names = unfillable_columns(X), None
        matrix = self._fit_matrix(blanked(X, self.passed_columns_), y)
        n_rows = matrix.shape[0]
        codes = np.full(n_rows, -1) if y is None else self._fit_labels(y, n_rows)
        n_known = self._fit(matrix, codes)
        self.empty_columns_ = np.flatnonzero(n_known == 0)
        if len(self.passed_columns_):
            self.empty_columns_ = np.setdiff1d(self.empty_columns_, self.passed_columns_)
            self._warn_of_passed(as_table(X).iloc[:, self.passed_columns_])
        self.n_filled_ = np.where(n_known, n_rows - n_known, 0)
        if len(self.empty_columns_):
            names = self.get_feature_names_out()[self.empty_columns_].tolist()
            listed = some(list(map(repr, names)), 5)
            warnings.warn(f"No cell is known in {listed}, so those gaps stay.", EmptyColumnWarning, stacklevel=4)
        return matrix, codes

    @staticmethod
    @warning_filters_lock()
    def _warn_of_passed(passed: pd.DataFrame) -> None:
        if names := list(map(repr, passed.columns[passed.isna().any()])):
            remedy = "To fill such a column, make it categorical."
            message = f"Free text, dates and identifiers are not filled: {some(names, 5)}. {remedy}"
            warnings.warn(message, PassedColumnWarning, stacklevel=6)

    def _complete(self, X: Any, matrix: Matrix, y: Ints) -> Any:
        return self._like(X, self._fill_rows(matrix, y))

    def _like(self, X: Any, filled: Matrix) -> Any:
        """The encoded cells `filled` in the container and types of `X`. A NaN among them stays a gap."""
        table, levels = new_table(self, X), self.columns_.levels
        if isinstance(table, pd.DataFrame):
            is_plain = not levels and not len(self.passed_columns_)
            frame = _fill_frame(table, dense(filled), levels, is_plain)
            return self._for_output(with_fills(X, table, frame), levels)
        if levels:
            return _fill_frame(pd.DataFrame(dense(table)), filled, levels).to_numpy()
        if sparse.issparse(X):
            return type(X)(filled, dtype=X.dtype)
        if isinstance(table, np.ndarray) and table.dtype.kind in "iub":
            return np.array(X)  # It can hold no gap, and floats would round its largest numbers.
        return filled.astype(X.dtype, copy=False) if isinstance(X, np.ndarray) and X.dtype.kind == "f" else filled

    def _fill_rows(self, X: Matrix, y: Ints) -> Matrix:
        """A copy of `X`, whose rows with gaps are filled a block at a time."""
        rows = rows_with_gaps(X)
        self._check_work(len(rows))
        filled, step = X.copy(), max(16, _CELLS_AT_ONCE // X.shape[1])
        for first in range(0, len(rows), step):
            batch = rows[first : first + step]
            if not sparse.issparse(X):
                filled[batch] = self._fill(X[batch], y[batch])
                continue
            block = X[batch].toarray()
            stored = filled.data[X.indptr[batch[0]] : X.indptr[batch[-1] + 1]]
            stored[np.isnan(stored)] = self._fill(block, y[batch])[np.isnan(block)]
        return filled


def rows_with_gaps(X: Matrix) -> Ints:
    if sparse.issparse(X):
        return np.unique(np.searchsorted(X.indptr, np.flatnonzero(np.isnan(X.data)), "right") - 1)
    return np.flatnonzero(np.isnan(X).any(axis=1))


@warning_filters_lock()
def _fill_frame(
    frame: pd.DataFrame, filled: Floats, levels: dict[int, list[Any]], is_plain: bool = False
) -> pd.DataFrame:
    if is_plain and (frame.dtypes == np.float64).all():
        return pd.DataFrame(filled, frame.index, frame.columns, copy=False)
    columns = [_fill_column(column, filled[:, j], levels.get(j)) for j, (_, column) in enumerate(frame.items())]
    return pd.concat(columns, axis=1).set_axis(frame.columns, axis=1)


def _fill_column(column: pd.Series, filled: Floats, levels: list[Any] | None) -> pd.Series:
    # An unseen level is encoded as a gap too, but it is a known cell and stays.
    gaps = column.isna().to_numpy() & ~np.isnan(filled)
    if not gaps.any():
        return column
    if isinstance(column.dtype, pd.SparseDtype):
        return _fill_column(column.sparse.to_dense(), filled, levels).astype(column.dtype)
    values: Any = filled[gaps]
    if levels:
        values = pd.Index(levels, tupleize_cols=False)[values.astype(np.intp)]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.add_categories(values.difference(column.cat.categories, sort=False))
        elif column.dtype.kind in "iuf" and values.dtype.kind not in "iuf":
            column = column.astype(object)  # All gaps in this batch, which pandas reads as numbers.
    elif column.dtype.kind in "iuf":
        values = pd.array(values if column.dtype.kind == "f" else values.round(), dtype=column.dtype)
    else:
        column = column.astype(object)
    column = column.copy()
    column.iloc[np.flatnonzero(gaps)] = values
    return column
