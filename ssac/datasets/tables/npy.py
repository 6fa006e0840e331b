"""Reads a matrix that NumPy saved, as a vector for each row."""

import io
import warnings
from dataclasses import replace
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy_format

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.table import Dialect, Table


def read(data: bytes, dialect: Dialect) -> Table:
    matrix = _load(data)
    rows = np.arange(len(matrix))
    columns = [
        replace(Column.of("row", rows), kind="identifier"),
        replace(Column.of("vector", matrix), kind="vector", is_written=False),
        Column.of("label", [""] * len(rows)),
    ]
    return Table(columns, rows, dialect=replace(dialect, decimal=".", header=True))


def _load(data: bytes) -> np.ndarray:
    """Nothing is unpickled, and no memory is taken on the header's word."""
    stream = io.BytesIO(data)
    try:
        is_first_version = npy_format.read_magic(stream) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, is_by_column, dtype = read_header(stream)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError):
        raise TableError("it is empty, damaged or no NumPy file. Save it again with numpy.save.") from None
    if dtype.kind not in "fiub":
        held = "pickled objects, which ssac does not load" if dtype.hasobject else "no plain numbers"
        raise TableError(f"it holds {held}. Save a matrix of floats, as numpy.stack makes.")
    if len(shape) != 2 or min(shape) < 1:
        raise TableError(f"its array has the shape {shape}. Save a matrix with one row for each case.")
    n_rows, width = shape
    check_shape(n_rows, width)
    if len(data) - stream.tell() != n_rows * width * dtype.itemsize:
        raise TableError(f"its size is not that of one array of shape {shape}. Copy or save it again.")
    matrix = np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape, order="F" if is_by_column else "C")
    return matrix.astype(np.float32 if np.can_cast(dtype, np.float32) else np.float64, order="C", copy=False)
