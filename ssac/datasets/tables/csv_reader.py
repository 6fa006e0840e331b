"""Reads CSV, TSV and other delimited text."""

import csv
import io
import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ssac.core.types import Ints
from ssac.core.wording import counted
from ssac.datasets.tables.arrow_input import arrow_input
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.csv_text import Record, Text
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.dialect import guess_quotes, guess_separator, refuse_swallowed_rows
from ssac.datasets.tables.guesses.header import Head, Row, extent, split_head, title_guess
from ssac.datasets.tables.guesses.layout import find_table
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.streams import count_of
from ssac.datasets.tables.table import Dialect, Table

_FIRST_ROWS = 10
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?(?=[\r\n])')


@dataclass(frozen=True)
class Margins:
    """What stands around the table in its file."""

    title: str
    width: int
    """The number of cells in a row, with the empty ones at its sides."""
    n_empty_right: int
    end: str
    """The last row's line end, and the empty rows after it."""


@dataclass
class _Body:
    columns: list[Column]
    numbers: Ints
    lines: tuple[Ints, Ints] | None = None
    """Each row's first line, and the line after its last. None if each row is one line."""
    short_rows: tuple[Record, ...] = ()


def read(data: bytes, dialect: Dialect) -> Table:
    n_ends = {end: count_of(end, data) for end in (b"\n", b"\r")}
    check_shape(n_ends[b"\n"] or n_ends[b"\r"], 1)
    text, guesses = _delimited(data, dialect)
    records = {record.number: record for record in text.head()}
    head = [(number, record.cells) for number, record in records.items()]
    header_number, header, below = split_head(head, dialect)
    short = dialect.header and _lacks_first_name(header, below)
    names = ["", *header] if short else header
    header_lines = records[header_number].lines if dialect.header else range(1, 1)
    body = _read_body(text, names, header_number + 1, header_lines.stop, n_ends)
    if body.lines and dialect.quotes is None:
        refuse_swallowed_rows(text, *body.lines, len(names))
    dialect = replace(
        dialect,
        separator=text.separator,
        newline=line_end[0].decode() if (line_end := re.search(rb"\r\n?|\n", data)) else "\n",
        short_header=short,
        quotes=text.quotes,
        quotes_text=dialect.header and text.quotes and text.is_standard and _quotes_text(text, header_lines),
    )
    if dialect.quotes_text:
        first_rows = [records[number] for number, _ in below[:_FIRST_ROWS]]
        dialect = replace(dialect, quoted_places=_quoted_places(text, first_rows))
    table = find_table(body.columns, body.numbers, header_number, dialect)
    for record in body.short_rows:
        if record.number not in table.skipped:
            raise _ragged(record, extent(names))
    if short:
        _check_row_names(table)
    title = data[: replace(text, data=data).offset(header_lines.start)].decode()
    return replace(
        table,
        # R quotes all text, and so its bare NA is a gap. A region called NA would be quoted.
        gaps=("NA",) if dialect.quotes_text and b'"NA"' not in data else (),
        origin=Margins(
            title, len(names), len(names) - 1 - max((c.place or 0 for c in table.columns), default=0), _end(text)
        ),
        guesses=(*guesses, *title_guess(head, header_number, dialect), *table.guesses),
    )


def _delimited(data: bytes, dialect: Dialect) -> tuple[Text, list[Guess]]:
    separator, guesses = dialect.separator, list[Guess]()
    if declared := _SEPARATOR_LINE.match(data):
        separator, data = separator or declared[1].decode(), data[declared.end() :]
    if not separator:
        separator, guesses = guess_separator(data, dialect.extension)
    if separator == " ":
        data = re.sub(rb'(?m)("[^"]*")|^ +| +(?=\r?$)|( ) +', rb"\1\2", data)
    if dialect.quotes is not None:
        return Text(data, separator, dialect.quotes), guesses
    text, about_quotes = guess_quotes(Text(data, separator))
    return text, [*guesses, *about_quotes]


def _lacks_first_name(header: Row, body: Head) -> bool:
    """Whether the rows start with a name that has no cell in the header, as R writes them."""
    longer = [row for _, row in body if len(row) == len(header) + 1]
    return len(longer) > max(1, len(body) / 2) and any(row[-1].strip() for row in longer)


def _check_row_names(table: Table) -> None:
    if table.columns and pc.count_distinct(table.columns[0].cells).as_py() < table.n_rows / 2:
        raise TableError(
            f"line {table.row_numbers[0]} has {len(table.columns)} cells, one more than the header, "
            "and the first cells are no row names. Name every column."
        )


def _quotes_text(text: Text, header_lines: range) -> bool:
    """Whether every name in the header is quoted, needed or not, and some cells are too."""
    end = text.offset(header_lines.stop)
    header = text.data[text.offset(header_lines.start) : end].strip()
    all_quoted = re.fullmatch(rb'(?:"[^"]*"%s?)++' % re.escape(text.separator).encode(), header)
    return bool(all_quoted) and text.data.find(b'"', end) >= 0


def _quoted_places(text: Text, records: list[Record]) -> frozenset[int]:
    """The columns in which these rows quote a number, though it holds no separator."""
    separator = text.separator.encode()
    start = text.offset(records[0].lines.start)
    places, place = set(), 0
    # In standard text, every second piece between quotes lies inside a cell.
    for n, piece in enumerate(text.data[start : text.offset(records[-1].lines.stop)].split(b'"')):
        if n % 2 == 0:
            *ended, last = re.split(rb"[\r\n]", piece)
            place = (0 if ended else place) + last.count(separator)
        elif re.fullmatch(rb"-?\d[\d.,]*", piece) and separator not in piece:
            places.add(place)
    return frozenset(places)


def _end(text: Text) -> str:
    for size in (2**12, 2**24):
        tail = text.data[-size:]
        if filled := tail.rstrip(f"{text.separator} \r\n".encode()):
            break
    return tail[len(filled) :].decode().lstrip(f"{text.separator} ")


def _read_body(text: Text, header: Row, first_number: int, first_line: int, n_ends: dict[bytes, int]) -> _Body:
    """The rows under the header. Arrow reads those that are standard and of one width. `n_ends` are of all the text."""
    start = text.offset(first_line)
    n_lines = max(n - text.data.count(end, 0, start) for end, n in n_ends.items())
    if text.data[-1] not in b"\r\n":
        n_lines += 1
    check_shape(n_lines, len(header), min(n_lines * len(header), len(text.data)))
    if text.is_standard:
        try:
            quoted = text.quotes and b'"' in text.data
            columns = _parse(pa.py_buffer(text.data).slice(start), text.separator, header, quoted)
        except pa.ArrowInvalid:
            pass
        else:
            if len(columns[0].cells) == n_lines:
                return _Body(columns, first_number + np.arange(n_lines))
            return _numbered(columns, text, first_number, first_line)
    return _mended(text, header, first_number)


def _numbered(columns: list[Column], text: Text, first_number: int, first_line: int) -> _Body:
    """Finds the rows among empty lines and cells of several lines."""
    starts = text.line_starts[first_line - 1 : -1]
    n_quotes = text.count_by_line('"')[first_line - 1 :] if text.quotes else np.zeros(len(starts), np.intp)
    lines = np.flatnonzero((np.cumsum(n_quotes) - n_quotes) % 2 == 0)
    is_row = ~np.isin(np.frombuffer(text.data, np.uint8)[starts[lines]], list(b"\r\n"))
    rows, bounds = np.flatnonzero(is_row), first_line + np.append(lines, len(starts))
    return _Body(columns, first_number + rows, (bounds[rows], bounds[rows + 1]))


def _mended(text: Text, header: Row, first_number: int) -> _Body:
    """Rewrites the rows as standard CSV of one width. Only a footer may be shorter than the header."""
    out, places, short_rows, n_named = io.StringIO(), [], list[Record](), extent(header)
    writer = csv.writer(out)
    for record in text.records():
        if record.number < first_number:
            continue
        if any(map(str.strip, record.cells[len(header) :])):
            raise _ragged(short_rows[0] if short_rows else record, n_named)
        if len(record.cells) < n_named and any(map(str.strip, record.cells)):
            short_rows.append(record)
        writer.writerow(record.cells[: len(header)] + [""] * (len(header) - len(record.cells)))
        places.append((record.number, record.lines.start, record.lines.stop))
        check_shape(len(places), len(header))
    body = out.getvalue().encode()
    numbers, firsts, stops = np.array(places).T
    columns = _parse(pa.py_buffer(body), ",", header, quoted=True, block_size=len(body))
    return _Body(columns, numbers, (firsts, stops), tuple(short_rows))


def _ragged(record: Record, n_named: int) -> TableError:
    n_cells = len(record.cells)
    remedy = "Add the missing cells" if n_cells < n_named else "Quote any cell that holds the separator"
    return TableError(
        f"line {record.lines.start} has {counted(n_cells, 'cell')}, but the header has {n_named}. "
        f"{remedy}, or remove the line."
    )


def _parse(body: pa.Buffer, separator: str, header: Row, quoted: bool, block_size: int = 0) -> list[Column]:
    names = list(map(str, range(len(header))))
    block_size = min(max(block_size, 2**22, 4096 * len(header)), 2**30)
    content = pyarrow.csv.read_csv(
        arrow_input(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
        pyarrow.csv.ParseOptions(delimiter=separator, quote_char=quoted and '"', newlines_in_values=quoted),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=[],
            true_values=[],
            false_values=[],
        ),
    )
    return Column.of_texts(header, content.columns)
