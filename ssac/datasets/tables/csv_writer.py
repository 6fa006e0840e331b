"""Writes CSV, TSV and other delimited text."""

import io
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Ints
from ssac.datasets.tables.column import Column, joined, text_of
from ssac.datasets.tables.csv_reader import Margins
from ssac.datasets.tables.table import Table
from ssac.datasets.tables.threads import in_order

_BATCH_BYTES = 2**22
_QUOTED_AT_ONCE = 2**14


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    """A new file holds the table alone, for other programs to read. Its own file keeps its title and layout too."""
    table = table.dense().with_skipped()
    dialect, separator = table.dialect, separator_for(table, extension)
    margins = table.origin if in_place and isinstance(table.origin, Margins) else None
    if separator != dialect.separator:
        table = replace(table, dialect=replace(dialect, quotes=True))
    columns = _with_empty_sides(table, margins) if margins else table.columns
    size = sum(column.cells.nbytes for column in columns[:100]) * max(1, len(columns) // 100)
    step = max(1000, _BATCH_BYTES * table.n_rows // (size + 1))
    # Each row starts with the line ends that stand before it.
    n_ends = np.diff(table.row_numbers, prepend=table.header_number) if margins else np.ones(table.n_rows, int)
    with io.TextIOWrapper(stream, dialect.encoding, newline="") as out:
        out.write(margins.title if margins else "")
        if dialect.header or any(column.place is None for column in table.columns):
            out.write(_header(table, columns, separator))
        else:
            n_ends[0] -= 1
        for text in in_order(partial(_lines, table, columns, separator, n_ends, step), range(0, table.n_rows, step)):
            out.write(text)
        out.write(margins.end if margins else dialect.newline)


def _lines(table: Table, columns: list[Column], separator: str, n_ends: Ints, step: int, start: int) -> str:
    """Short columns are quoted together, since a call to Arrow costs more than such a column does."""
    ends, cells = pc.binary_repeat(table.dialect.newline, n_ends[start : start + step]), []
    n_rows, decimal, quoted_places = len(ends), table.decimal, table.dialect.quoted_places
    width = _QUOTED_AT_ONCE // n_rows + 1
    for first in range(0, len(columns), width):
        for quotes_numbers, alike in groupby(columns[first : first + width], lambda c: c.place in quoted_places):
            parts = [column.spelt(decimal, start, step) for column in alike]
            quoted = _quoted(table, plain := joined(parts), quotes_numbers, separator)
            cells += parts if quoted is plain else [quoted.slice(j * n_rows, n_rows) for j in range(len(parts))]
    cells[0] = pc.binary_join_element_wise(ends, cells[0], "")
    return text_of(pc.binary_join_element_wise(*cells, separator).chunks).decode()


def _with_empty_sides(table: Table, margins: Margins) -> list[Column]:
    empty = Column("", pa.chunked_array([pa.repeat("", table.n_rows)]))
    columns = [*[empty] * (table.columns[0].place or 0), *table.columns]
    return [*columns, *[empty] * min(margins.width - len(columns), margins.n_empty_right)]


def _header(table: Table, columns: list[Column], separator: str) -> str:
    names = [column.header for column in columns]
    if table.dialect.short_header and not names[0]:
        del names[0]
    header = pa.chunked_array([names], pa.string())
    quoted = _quote(header) if table.dialect.quotes_text else _quote_special(header, separator, table.dialect.quotes)
    return separator.join(quoted.to_pylist())


def separator_for(table: Table, extension: str) -> str:
    """The input's own separator, unless a change of extension asks for another."""
    if table.dialect.separator and table.dialect.extension == extension:
        return table.dialect.separator
    if extension == ".csv":
        return ";" if table.decimal == "," else ","
    return "\t"


def _quoted(table: Table, cells: pa.ChunkedArray, quotes_numbers: bool, separator: str) -> pa.ChunkedArray:
    bare_gap = "|NA" if "NA" in table.gaps else ""
    number = "" if quotes_numbers else rf"-?\d+(?:[{table.decimal}]\d+)?(?:e[+-]?\d+)?"
    is_bare = pc.match_substring_regex(cells, f"^(?:|{number}{bare_gap})$") if table.dialect.quotes_text else None
    if is_bare is None or pc.all(is_bare).as_py():
        cells = _quote_special(cells, separator, table.dialect.quotes)
    else:
        cells = pc.if_else(pc.and_not(is_bare, pc.match_substring(cells, separator)), cells, _quote(cells))
    would_vanish = separator == " " or len(table.columns) == 1
    return pc.if_else(pc.equal(cells, ""), '""', cells) if would_vanish else cells


def _quote_special(cells: pa.ChunkedArray, separator: str, quotes: bool | None) -> pa.ChunkedArray:
    """In a file whose quotes are only text, they stay as they are."""
    special = f"{separator}\r\n" if quotes is False else f'{separator}\r\n"'
    if not (found := _found(cells, special)):
        return cells
    pattern = "".join(f"\\x{byte:02x}" for byte in found)
    return pc.if_else(pc.match_substring_regex(cells, f"[{pattern}]"), _quote(cells), cells)


def _quote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    doubled = pc.replace_substring(cells, '"', '""') if _found(cells, '"') else cells
    return pc.binary_join_element_wise('"', doubled, '"', "")


def _found(cells: pa.ChunkedArray, characters: str) -> list[int]:
    """Those of the characters that any cell holds."""
    content = text_of(cells.chunks)
    return [byte for byte in characters.encode() if byte in content]
