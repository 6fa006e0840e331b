"""One column of a table, as its file held it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Ints
from ssac.datasets.tables.guesses.levels import Spelling
from ssac.datasets.tables.vectors import is_number_list, spell_lists

_SHORT_CHUNK = 1000
_CHUNKS_MERGED = 1000


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    cells: pa.ChunkedArray
    """Text, or values of the type that Parquet or a computation gave them."""
    kind: str | None = None
    """The kind that the file declares."""
    levels: tuple[str, ...] = ()
    spelling: Spelling | None = None
    declaration: str = ""
    """The type as an ARFF file spells it."""
    rows: Ints | None = None
    """In a sparse column, the rows that `cells` stand for. The others hold 0."""
    originals: np.ndarray | None = None
    """What the file's own format needs to write each cell as it was, and None for a changed cell."""
    place: int | None = None
    """Its position in the file, from 0, and None for a column that was added."""
    skipped: "Column | None" = None
    """Its cells in the table's skipped rows."""
    is_written: bool = True
    """False for vectors from a .npy file, and for genes beside results. They stay in their own file."""
    is_gene: bool = False
    """Whether it belongs to an expression matrix, in which every number is a measurement."""
    annotation_row: int | None = None
    """Its row in the table's `annotations`."""
    unused: str = ""
    """Why it is not learnt from unless the user names it."""
    gaps: tuple[str, ...] = ()
    """The cells that the file declares as missing."""
    kept_gaps: tuple[str, ...] = ()
    """Those of `gaps` that are not to be filled."""
    variable: Any = None
    """Its `Variable`, if it comes from SPSS or Stata."""

    @classmethod
    def of(cls, header: str, values: Any) -> Self:
        """A column of computed values, in which NaN and None are blank. Each row of a matrix is one cell."""
        cells = _to_arrow(values)
        is_text = cells.type in (pa.null(), pa.large_string(), pa.string_view())
        column = cls(header, cells.cast(pa.string()) if is_text else cells)
        return replace(column, cells=column.cells.fill_null("")) if column.is_text else column

    @classmethod
    def of_texts(cls, headers: Iterable[str], texts: Iterable[pa.ChunkedArray]) -> list[Self]:
        """Copies of one column, since `__init__` would cost more than reading a short column does."""
        model = cls("", pa.chunked_array([], pa.string())).marked(is_text=True, is_number=False)
        return [model.marked(header=header, cells=cells) for header, cells in zip(headers, texts, strict=True)]

    @cached_property
    def is_text(self) -> bool:
        return self.cells.type == pa.string()

    @cached_property
    def is_number(self) -> bool:
        return pa.types.is_floating(self.cells.type) or pa.types.is_integer(self.cells.type)

    def marked(self, **roles: Any) -> Self:
        """As `replace`, for fields that have no bearing on the cells. It is quicker, and loads none."""
        column = object.__new__(type(self))
        vars(column).update(vars(self), **roles)
        return column

    def dense(self, n_rows: int, omitted: str = "0") -> Self:
        if self.rows is None:
            return self
        places = np.full(n_rows, len(self.rows))
        places[self.rows] = np.arange(len(self.rows))
        cells = pa.chunked_array([*self.cells.chunks, pa.array([omitted]).cast(self.cells.type)])
        return replace(self, cells=cells.take(places), rows=None)

    def spelt(self, decimal: str = ".", start: int = 0, length: int | None = None) -> pa.ChunkedArray:
        """The cells, or a stretch of them, as text. A blank is empty text."""
        is_whole = length is None or (not start and length >= len(self.cells))
        cells = self.cells if is_whole else self.cells.slice(start, length)
        if self.is_text:
            return cells.fill_null("") if cells.null_count else cells
        try:
            text = spell_lists(cells) if is_number_list(cells.type) else cells.cast(pa.string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, records and raw bytes.
            text = pa.chunked_array([[v if v is None else str(v) for v in cells.to_pylist()]], pa.string())
        if pa.types.is_floating(cells.type):
            text = pc.if_else(pc.is_nan(cells), "", text)
        if decimal != "." and (self.is_number or pa.types.is_decimal(cells.type)):
            text = pc.replace_substring(text, ".", decimal)
        return text.fill_null("")

    def take(self, rows: Ints) -> Self:
        """These rows of a dense column."""
        originals = None if self.originals is None else self.originals[rows]
        is_stretch = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all()
        cells = self.cells.slice(rows[0], len(rows)) if is_stretch else self.cells.take(rows)
        return replace(self, cells=cells, originals=originals)

    def with_skipped(self, places: Ints, decimal: str) -> Self:
        """A dense column's cells and then its skipped ones, in the order of `places`."""
        skipped = self.skipped or Column(self.header, pa.chunked_array([], self.cells.type))
        absent = places >= len(self.cells) + len(skipped.cells)  # An added column has no skipped cells.
        own = self.spelt(decimal) if skipped.cells.type != self.cells.type else self.cells
        cells = pa.chunked_array([*own.chunks, *skipped.cells.chunks], own.type).take(pa.array(places, mask=absent))
        originals = None
        if self.originals is not None and skipped.originals is not None:
            originals = np.concatenate([self.originals, skipped.originals])[places]
        return replace(self, cells=cells, originals=originals, skipped=None)

    def filled(self, rows: Ints, values: Any, decimal: str) -> Self:
        """A dense column with new values in these rows. It keeps its type if the values fit in it."""
        new = Column.of(self.header, values)
        old_cells, new_cells = self._in_one_type(new, decimal)
        places = np.arange(len(old_cells))
        places[rows] = len(old_cells) + np.arange(len(new_cells))
        cells = pa.chunked_array([*old_cells.chunks, *new_cells.chunks], old_cells.type).take(places)
        originals = None if self.originals is None else self.originals.copy()
        if originals is not None:
            originals[rows] = None
        return replace(self, cells=cells, originals=originals)

    def _in_one_type(self, new: "Column", decimal: str) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
        wider = [pa.float64()] if self.is_number else []
        for cell_type in [] if self.is_text else [self.cells.type, *wider]:
            try:
                return self.cells.cast(cell_type), new.cells.cast(cell_type)
            except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
                continue
        return self.cells if self.is_text else self.spelt(decimal), new.spelt(decimal)  # A null stays one.


def _to_arrow(values: Any) -> pa.ChunkedArray:
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return pa.chunked_array([pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])])
    try:
        cells = values if isinstance(values, pa.ChunkedArray) else pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Values of several types are taken as a text file would hold them.
        cells = pa.array([_as_text(value) for value in values], pa.string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _as_text(value: Any) -> str | None:
    import pandas as pd

    if isinstance(value, np.ndarray):
        return str(value.tolist())
    return None if pd.isna(value) is True else str(value)


def is_blank(cells: pa.ChunkedArray) -> Bools:
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy()


def joined(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Columns of one type end to end, so that one call to Arrow serves them all.

    Short ones are copied together, since Arrow has a cost for each chunk too.
    """
    if len(parts) == 1:
        return parts[0]
    chunks = [chunk for part in parts for chunk in part.chunks]
    cells = pa.chunked_array(chunks, parts[0].type if parts else pa.string())
    if len(cells) >= _SHORT_CHUNK * len(chunks):
        return cells
    starts = range(0, len(chunks), _CHUNKS_MERGED)
    return pa.chunked_array([pa.concat_arrays(chunks[start : start + _CHUNKS_MERGED]) for start in starts])


def text_of(chunks: list[pa.Array]) -> bytes:
    """The bytes of all these cells, in which a search is far faster than one cell by cell."""
    return pa.concat_arrays(chunks).buffers()[2].to_pybytes()


def split(cells: pa.ChunkedArray, n_rows: int, n_columns: int) -> list[pa.ChunkedArray]:
    """The columns of cells that come row after row."""
    by_column = cells.take(np.arange(n_rows * n_columns).reshape(n_rows, n_columns).T.ravel())
    return [by_column.slice(j * n_rows, n_rows) for j in range(n_columns)]
