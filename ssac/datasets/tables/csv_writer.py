"""Writes CSV, TSV and other delimited text."""

import io
from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.csv_reader import Margins
from ssac.datasets.tables.table import Table

_BATCH_BYTES = 2**23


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
        for start in range(0, table.n_rows, step):
            cells = [_quoted(table, c.spelt(table.decimal, start, step), c.place, separator) for c in columns]
            ends = pc.binary_repeat(dialect.newline, n_ends[start : start + step])
            lines = pc.binary_join_element_wise(ends, pc.binary_join_element_wise(*cells, separator), "")
            out.write("".join(lines.to_pylist()))
        out.write(margins.end if margins else dialect.newline)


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


def _quoted(table: Table, cells: pa.ChunkedArray, place: int | None, separator: str) -> pa.ChunkedArray:
    if table.dialect.quotes_text:
        bare_gap = "|NA" if "NA" in table.gaps else ""
        number = "" if place in table.dialect.quoted_places else rf"-?\d+(?:[{table.decimal}]\d+)?(?:e[+-]?\d+)?"
        is_bare = pc.match_substring_regex(cells, f"^(?:|{number}{bare_gap})$")
        if not pc.all(is_bare).as_py():
            is_bare = pc.and_not(is_bare, pc.match_substring(cells, separator))
            return pc.if_else(is_bare, cells, _quote(cells))
    if separator == " " or len(table.columns) == 1:  # A blank would vanish.
        return pc.if_else(pc.equal(cells, ""), '""', _quote_special(cells, separator, table.dialect.quotes))
    return _quote_special(cells, separator, table.dialect.quotes)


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
    """Those of the characters that any cell holds. The raw bytes tell that far faster than the cells do."""
    content = pa.concat_arrays(cells.chunks).buffers()[2].to_pybytes()
    return [byte for byte in characters.encode() if byte in content]
