"""Turns each kind of table that users hold into a pandas frame, and gives results back in the kind that came in."""

import sys
from collections.abc import Container, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Bools, Floats, Ints, Matrix

# An array of text has no other way to hold a gap. NumPy writes the last two for NaN and pd.NA.
TEXT_GAPS = ("", "nan", "<NA>")
# Among words these can be levels.
_GAPS_AMONG_NUMBERS = ("none", "null", "na", "n/a", "nan", "?")
# As pandas infers them.
NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")


def as_table(X: Any, nominal: Container[int] | None = None) -> Any:
    """A pandas frame, if the columns of `X` can differ in type. Arrays of numbers and sparse matrices stay so.

    In an array or list of nothing but text, a column of numerals is numeric. `nominal`, if known, names by position
    the columns that are not.
    """
    return X if type(X) is np.ndarray and X.dtype.kind in "biuf" else _convert(X, nominal)


def is_polars(X: Any) -> bool:
    return "polars" in sys.modules and isinstance(X, sys.modules["polars"].DataFrame)


def is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or is_polars(X) or _is_arrow(X)


def count_rows(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)


@warning_filters_lock()
def is_reordered(index: pd.Index, other: pd.Index) -> bool:
    """Whether both hold the same names, in different orders."""
    return len(index) == len(other) and not index.equals(other) and set(index) == set(other)


@warning_filters_lock()
def like(X: Any, numbers: Matrix, names: np.ndarray) -> Any:
    """New columns for the rows of `X`: as its kind of frame, if it is one and they are dense."""
    if not isinstance(numbers, np.ndarray):
        return numbers
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(numbers, X.index, names)
    if is_polars(X):
        return type(X)(numbers, schema=names.tolist(), orient="row").fill_nan(None)
    return type(X).from_pandas(pd.DataFrame(numbers, columns=names)) if _is_arrow(X) else numbers


@warning_filters_lock()
def take_columns(X: Any, columns: Ints) -> Any:
    """Those columns of a frame, or of an array or list of rows."""
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, columns]
    if _is_arrow(X):
        return X.select(_arrow_columns(X)[columns].tolist())
    return X[:, columns.tolist()] if is_polars(X) or isinstance(X, np.ndarray) else _as_array(X)[:, columns]


@warning_filters_lock()
def with_numbers(X: Any, columns: Ints, numbers: Floats) -> Any:
    """A copy of a frame, or of an array or list of rows, in which `numbers` replace those columns."""
    if isinstance(X, pd.DataFrame):
        X = X.copy()
        X.isetitem(columns.tolist(), numbers)
        return X
    if is_polars(X):
        return X.with_columns(like(X, numbers, np.take(X.columns, columns)))
    if _is_arrow(X):
        columns = _arrow_columns(X)[columns]
        new = like(X, numbers, np.take(X.column_names, columns))
        for j, field, column in zip(columns.tolist(), new.schema, new.columns, strict=True):
            X = X.set_column(j, field, column)
        return X
    return _with_cells(X, np.s_[:, columns], numbers)


@warning_filters_lock()
def with_fills(X: Any, table: pd.DataFrame, filled: pd.DataFrame) -> Any:
    """`filled` in the container of `X`, of which `table` is the pandas form. Known cells come from `X` itself."""
    if isinstance(X, pd.DataFrame):
        return filled
    is_fill = table.isna().to_numpy() & filled.notna().to_numpy()
    if is_polars(X):
        return X.with_columns(_fill_polars(X.to_series(j), *fills) for j, *fills in _by_column(filled, is_fill))
    if _is_arrow(X):
        places = _arrow_columns(X).tolist()
        for j, *fills in _by_column(filled, is_fill):
            place = places[j]
            column = _fill_arrow(X.column(place), *fills)
            X = X.set_column(place, X.field(place).with_type(column.type), column)
        return X
    return _with_cells(X, is_fill, filled.to_numpy(object)[is_fill])


@warning_filters_lock()
def _convert(X: Any, nominal: Container[int] | None) -> Any:
    if "polars" in sys.modules and isinstance(X, sys.modules["polars"].LazyFrame):
        raise SsacError("X is a lazy frame. Pass X.collect().")
    if is_polars(X):
        polars = sys.modules["polars"]
        # The levels of a polars Categorical come in the order first seen, which would let the order of rows matter.
        return X.with_columns(polars.col(polars.Categorical).cast(polars.String)).to_pandas()
    if _is_arrow(X):
        return X.select(_arrow_columns(X).tolist()).to_pandas(ignore_metadata=True)
    if not isinstance(X, np.ndarray | list | tuple):
        return X
    cells = _as_array(X)
    if cells.ndim != 2 or not cells.size:
        return X
    if cells.dtype.kind != "O":
        return pd.DataFrame(cells) if cells.dtype.kind in "mM" else cells
    if _is_text(cells):
        columns = (_read_text(column, None if nominal is None else j in nominal) for j, column in enumerate(cells.T))
        return pd.DataFrame(dict(enumerate(columns)))
    gaps = pd.isna(cells)
    if pd.api.types.infer_dtype(cells[~gaps]) in NUMBER_TYPES:
        return np.where(gaps, np.nan, cells).astype(float)
    return pd.DataFrame(cells).infer_objects()


def _is_arrow(X: Any) -> bool:
    return "pyarrow" in sys.modules and isinstance(X, sys.modules["pyarrow"].Table)


def _arrow_columns(X: Any) -> Ints:
    """The positions of all columns but those that hold a pandas index."""
    index = (X.schema.pandas_metadata or {}).get("index_columns", [])
    return np.flatnonzero([name not in index for name in X.column_names])


def _as_array(X: Any) -> np.ndarray:
    """Text and lists become objects, since NumPy would make text of a list's numbers. A masked cell becomes NaN."""
    if not isinstance(X, np.ndarray):
        return np.array(X, dtype=object)
    if X.dtype.kind in "SUT":
        X = (np.char.decode(X) if X.dtype.kind == "S" else X).astype(object)
    if isinstance(X, np.ma.MaskedArray):
        return np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    return X


def _is_text(cells: np.ndarray) -> bool:
    return pd.api.types.infer_dtype(cells[~pd.isna(cells)]) == "string"


def _read_text(cells: np.ndarray, is_nominal: bool | None) -> pd.Series:
    words = pd.Series(cells, dtype=object)
    words = words.mask(words.isin(TEXT_GAPS))
    if is_nominal:
        return words
    numerals = words.mask(words.astype(str).str.strip().str.lower().isin(("", *_GAPS_AMONG_NUMBERS)))
    if is_nominal is None and numerals.isna().all():
        return words
    try:
        pd.to_numeric(numerals)  # Python's own reading is exact, but takes "1_2" for 12.
    except ValueError:
        return words
    return numerals.fillna(np.nan).astype(float)


def _with_cells(X: Any, places: Any, values: np.ndarray) -> np.ndarray:
    """An array of text stays one, and widens as needed."""
    cells = _as_array(X).astype(object)
    cells[places] = values.astype(str) if _is_text(cells) else values
    kind = X.dtype.kind if isinstance(X, np.ndarray) else "O"
    if kind == "S":
        return np.char.encode(cells.astype(str))
    return cells if kind == "O" else cells.astype(X.dtype if kind == "T" else kind)


def _by_column(filled: pd.DataFrame, is_fill: Bools) -> Iterator[tuple[int, Any, Any]]:
    """Each column that has fills, their values, and each row's place in the column followed by those values."""
    for j in np.flatnonzero(is_fill.any(axis=0)).tolist():
        rows = is_fill[:, j]
        yield j, filled.iloc[rows, j].tolist(), np.where(rows, len(rows) + rows.cumsum() - 1, np.arange(len(rows)))


def _fill_polars(column: Any, values: list[Any], places: Ints) -> Any:
    import polars

    fills = polars.Series(column.name, values)
    if column.dtype.is_integer() and fills.dtype.is_float():
        fills = fills.round()
    if (fitted := fills.cast(column.dtype, strict=False)).has_nulls():
        column, fitted = column.cast(fills.dtype), fills  # The column's type cannot hold a fill.
    return polars.concat([column, fitted]).gather(places)


def _fill_arrow(column: Any, values: list[Any], places: Ints) -> Any:
    import pyarrow

    fills = pyarrow.array(values)
    if pyarrow.types.is_integer(column.type) and pyarrow.types.is_floating(fills.type):
        fills = pyarrow.array(np.round(values))
    try:
        fills = fills.cast(column.type)
    except (pyarrow.ArrowInvalid, pyarrow.ArrowNotImplementedError):
        column = column.cast(fills.type)  # The column's type cannot hold a fill.
    return pyarrow.chunked_array([*column.chunks, fills]).take(places)
