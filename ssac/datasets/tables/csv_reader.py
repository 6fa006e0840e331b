"""Reads CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ssac.core.types import Ints
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.guesses.layout import HEAD_ROWS, Head, Row, extent, find_table, split_head
from ssac.datasets.tables.limits import MAX_COLUMNS, TableError, check_shape
from ssac.datasets.tables.streams import lines_of
from ssac.datasets.tables.table import Dialect, Table

_SEPARATORS = "\t;|,"  # A tie goes to the first, which is the least likely to stand inside a cell.
_HEAD_CELLS = 100_000
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?(?=[\r\n])')

csv.field_size_limit(2**30)


@dataclass(frozen=True)
class _Text:
    """Delimited text. It is `standard` if every quote opens or closes a cell, or is doubled inside one."""

    data: bytes
    separator: str
    standard: bool = True

    def rows(self, strict: bool = True) -> Iterator[tuple[int, Row]]:
        """The rows that are not empty, each with the number of its first line."""
        plain_tabs = self.separator == "\t" and not self.standard
        reader = csv.reader(
            lines_of(self.data),
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if plain_tabs else csv.QUOTE_MINIMAL,
            skipinitialspace=not (self.standard or plain_tabs or self.separator == " "),
            strict=strict,
        )
        line = 1
        try:
            for row in reader:
                if len(row) > MAX_COLUMNS:
                    check_shape(1, len(row))
                if row and any(map(str.strip, row)):
                    yield line, row
                line = reader.line_num + 1
        except csv.Error:
            raise TableError(
                f"line {line} opens a quote that does not close at the end of its cell. "
                'Close it, and double each quote inside the cell ("").'
            ) from None

    def head(self) -> Head:
        head: Head = []
        for line, row in islice(self.rows(strict=False), HEAD_ROWS):
            head.append((line, row))
            if len(head) >= 8 and len(head) * len(row) > _HEAD_CELLS:
                break
        return head


def read(data: bytes, dialect: Dialect) -> Table:
    n_lines = data.count(b"\n") or data.count(b"\r")
    check_shape(n_lines, 1)
    text = _delimited(data, dialect)
    header_line, header, body = split_head(text.head(), dialect)
    short = dialect.header and _lacks_first_name(header, body)
    first_line = body[0][0]
    columns, row_numbers = _columns(text, ["", *header] if short else header, first_line, n_lines)
    dialect = replace(
        dialect,
        separator=text.separator,
        newline="\r\n" if b"\r\n" in data[: _offset(data, 2)] else "\n",
        short_header=short,
        quotes_text=dialect.header and text.standard and _quotes_text(text, header_line, first_line),
    )
    table = find_table(columns, row_numbers, header_line, dialect)
    if short:
        _check_row_names(table)
    # R quotes all text, and so its bare NA is a gap. A region called NA would be quoted.
    return replace(table, gaps=("NA",)) if dialect.quotes_text and b'"NA"' not in data else table


def _delimited(data: bytes, dialect: Dialect) -> _Text:
    separator = dialect.separator
    if declared := _SEPARATOR_LINE.match(data):
        separator, data = separator or declared[1].decode(), data[declared.end() :]
    separator = separator or _find_separator(data, dialect.extension)
    if separator == " ":
        data = re.sub(rb'(?m)("[^"]*")|^ +| +(?=\r?$)|( ) +', rb"\1\2", data)
    return _Text(data, separator, _has_standard_quotes(data, separator))


def _find_separator(data: bytes, extension: str) -> str:
    """The separator that cuts most of the first rows into the same number of cells."""
    start = data[: _offset(data, 2 * HEAD_ROWS)]
    scores = {s: _agreement(_Text(start, s).head()) for s in _SEPARATORS if s.encode() in start}
    if any(scores.values()):
        return max(scores, key=lambda separator: scores[separator])
    return {".csv": ",", ".tsv": "\t"}.get(extension, " ")


def _agreement(head: Head) -> float:
    """The share of rows that have the usual length, or 0 if most rows are one cell."""
    lengths = Counter(len(row) for _, row in head if not row[0].startswith("#"))
    if lengths[1] > lengths.total() * 2 / 3 or not lengths:
        return 0
    single = lengths.pop(1, 0)
    return (max(lengths.values()) + lengths.total()) / (lengths.total() + single)


def _has_standard_quotes(data: bytes, separator: str) -> bool:
    if b'"' not in data:
        return True
    characters = np.frombuffer(data, np.uint8)
    is_edge = np.zeros(256, bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    n_quotes = 0
    for start in range(0, len(data), 2**22):
        quotes = start + np.flatnonzero(characters[start : start + 2**22] == ord('"'))
        closes = (n_quotes + np.arange(len(quotes))) % 2
        if not is_edge[characters.take(quotes + 2 * closes - 1, mode="clip")].all():
            return False
        n_quotes += len(quotes)
    return n_quotes % 2 == 0


def _lacks_first_name(header: Row, body: Head) -> bool:
    """Whether the rows start with a name that has no cell in the header, as R writes them."""
    longer = [row for _, row in body if len(row) == len(header) + 1]
    return len(longer) > max(1, len(body) / 2) and any(row[-1].strip() for row in longer)


def _check_row_names(table: Table) -> None:
    if pc.count_distinct(table.columns[0].cells).as_py() < table.n_rows / 2:
        raise TableError(
            f"line {table.row_numbers[0]} has {len(table.columns)} cells, one more than the header, "
            "and the first cells are no row names. Name every column."
        )


def _quotes_text(text: _Text, header_line: int, first_line: int) -> bool:
    """Whether every name in the header is quoted, needed or not, and some cells are too."""
    end = _offset(text.data, first_line)
    header = text.data[_offset(text.data, header_line) : end].strip()
    all_quoted = re.fullmatch(rb'(?:"[^"]*"%s?)++' % re.escape(text.separator).encode(), header)
    return bool(all_quoted) and text.data.find(b'"', end) >= 0


def _offset(data: bytes, line: int) -> int:
    """Where a line starts, or the end of the data if it has fewer lines."""
    if line == 1:
        return 0
    line_end = next(islice(re.finditer(rb"\r\n?|\n", data), line - 2, None), None)
    return line_end.end() if line_end else len(data)


def _columns(text: _Text, header: Row, first_line: int, n_lines: int) -> tuple[list[Column], Ints]:
    """The columns under the header, and the number of each row."""
    mostly_empty_lines = n_lines * len(header) > 2 * len(text.data)  # Arrow would give each a full row.
    check_shape(n_lines, len(header), 0 if mostly_empty_lines else None)
    if text.standard and not mostly_empty_lines:
        try:
            body = pa.py_buffer(text.data).slice(_offset(text.data, first_line))
            columns = _parse(body, text.separator, header, quoted=b'"' in text.data)
            return columns, first_line + np.arange(len(columns[0].cells))
        except pa.ArrowInvalid:
            pass  # Some row has another length.
    body, lines = _mended(text, header, first_line)
    return _parse(pa.py_buffer(body), ",", header, quoted=True, block_size=len(body)), lines


def _mended(text: _Text, header: Row, first_line: int) -> tuple[bytes, Ints]:
    """The rows as standard CSV of one width. A row that can't be made so is an error."""
    out, lines, n_named = io.StringIO(), [], extent(header)
    writer = csv.writer(out)
    for line, row in text.rows():
        if line < first_line:
            continue
        if len(row) < n_named or any(map(str.strip, row[len(header) :])):
            remedy = "Add the missing cells" if len(row) < n_named else "Quote any cell that holds the separator"
            raise TableError(
                f"line {line} has {len(row)} cell{'s' * (len(row) != 1)}, but the header has {n_named}. "
                f"{remedy}, or remove the line."
            )
        writer.writerow(row[: len(header)] + [""] * (len(header) - len(row)))
        lines.append(line)
    return out.getvalue().encode(), np.array(lines)


def _parse(body: pa.Buffer, separator: str, header: Row, quoted: bool, block_size: int = 0) -> list[Column]:
    names = list(map(str, range(len(header))))
    block_size = min(max(block_size, 2**22, 4096 * len(header)), 2**30)
    content = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=[],
            true_values=[],
            false_values=[],
        ),
    )
    return list(map(Column, header, content.columns))
