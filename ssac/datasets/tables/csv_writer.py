"""Writes CSV, TSV and other delimited text."""

import io
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.table import Table

_BATCH_BYTES = 2**23


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table, dialect = table.dense(), table.dialect
    separator = _separator(table, extension)
    names = [column.header for column in table.columns]
    if dialect.short_header and not names[0]:
        del names[0]
    header = pa.chunked_array([names], pa.string())
    header = _quote(header) if dialect.quotes_text else _quote_special(header, separator)
    size = sum(column.cells.nbytes for column in table.columns[:100]) * max(1, len(table.columns) // 100)
    step = max(1000, _BATCH_BYTES * table.n_rows // (size + 1))
    with io.TextIOWrapper(stream, dialect.encoding, newline="") as out:
        out.write(separator.join(header.to_pylist()) + dialect.newline)
        for start in range(0, table.n_rows, step):
            columns = [_quoted(table, c.spelt(table.decimal, start, step), separator) for c in table.columns]
            lines = pc.binary_join_element_wise(*columns, separator)
            out.write(dialect.newline.join([*lines.to_pylist(), ""]))


def _separator(table: Table, extension: str) -> str:
    """The input's own separator, unless a change of extension asks for another."""
    if table.dialect.separator and table.dialect.extension == extension:
        return table.dialect.separator
    if extension == ".csv":
        return ";" if table.decimal == "," else ","
    return "\t"


def _quoted(table: Table, cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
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
    if not (found := _found(cells, f'{separator}"\r\n')):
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
