"""Writes CSV, TSV and other delimited text."""

import io
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.table import Table

_BATCH_CELLS = 2**20


def write(table: Table, stream: IO[bytes], extension: str) -> None:
    table, dialect = table.dense(), table.dialect
    separator = _separator(table, extension)
    names = [column.header for column in table.columns]
    if dialect.short_header and not names[0]:
        del names[0]
    header = pa.chunked_array([names], pa.string())
    header = _quote(header) if dialect.quotes_text else _quote_special(header, separator)
    columns = [_quoted_cells(table, j, separator) for j in range(len(table.columns))]
    with io.TextIOWrapper(stream, dialect.encoding, newline="") as out:
        out.write(separator.join(header.to_pylist()) + dialect.newline)
        step = max(_BATCH_CELLS // len(columns), 256)
        for start in range(0, table.n_rows, step):
            lines = pc.binary_join_element_wise(*(cells.slice(start, step) for cells in columns), separator)
            out.write(dialect.newline.join(lines.to_pylist()) + dialect.newline)


def _separator(table: Table, extension: str) -> str:
    """The input's own separator, unless a change of extension asks for another."""
    if table.dialect.separator and table.dialect.extension == extension:
        return table.dialect.separator
    if extension == ".csv":
        return ";" if table.decimal == "," else ","
    return "\t"


def _quoted_cells(table: Table, j: int, separator: str) -> pa.ChunkedArray:
    cells = table.spelt(j)
    if table.dialect.quotes_text:
        bare_gap = "|NA" if "NA" in table.gaps else ""
        is_bare = pc.match_substring_regex(cells, rf"^(?:|-?\d+(?:[{table.decimal}]\d+)?(?:e[+-]?\d+)?{bare_gap})$")
        if not pc.all(is_bare).as_py():
            is_bare = pc.and_not(is_bare, pc.match_substring(cells, separator))
            return pc.if_else(is_bare, cells, _quote(cells))
    if separator == " " or len(table.columns) == 1:  # A blank would vanish.
        return pc.if_else(pc.equal(cells, ""), '""', _quote_special(cells, separator))
    return _quote_special(cells, separator)


def _quote_special(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    special = f'{separator}"\r\n'.encode()
    # Most columns need no quotes, and a look at their raw bytes shows that many times faster.
    contents = (pa.concat_arrays([chunk]).buffers()[2].to_pybytes() for chunk in cells.chunks)
    if not any(byte in content for content in contents for byte in special):
        return cells
    pattern = "".join(f"\\x{byte:02x}" for byte in special)
    return pc.if_else(pc.match_substring_regex(cells, f"[{pattern}]"), _quote(cells), cells)


def _quote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
