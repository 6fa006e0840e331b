"""Reads ARFF. liac-arff cuts the rows into cells; the header is read here, as it refuses many real ones."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import arff
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.column import Column, split
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.streams import lines_of
from ssac.datasets.tables.table import Dialect, Table

Lines = Iterator[tuple[int, str]]

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_IN_QUOTES = rf"""{_QUOTED}|['"].*"""  # An open quote runs to the end, so that no line is scanned twice.
_BEFORE_COMMENT = re.compile(rf"""(?:[^'"%]++|{_IN_QUOTES})*+""")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_LEVEL = re.compile(rf"{_QUOTED}|[^,\s][^,]*")
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "date": "date", "string": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NO_CELLS = pa.chunked_array([], pa.string())


def read(data: bytes, dialect: Dialect) -> Table:
    lines = _content_lines(data)
    columns = _read_header(lines)
    first = list(islice(lines, 1))
    is_sparse = bool(first) and first[0][1].startswith("{")
    numbers: list[int] = []
    rows = _decode(chain(first, lines), len(columns), is_sparse, numbers)
    columns = _sparse_columns(columns, rows) if is_sparse else _dense_columns(columns, rows)
    table = Table(columns, np.array(numbers), dialect=replace(dialect, decimal="."))
    return replace(table, columns=[_checked(table, j) for j in range(len(columns))])


def _content_lines(data: bytes) -> Lines:
    for number, line in enumerate(lines_of(data), 1):
        if "%" in line:
            line = next(_BEFORE_COMMENT.finditer(line))[0]
        if line := line.strip():
            yield number, line


def _read_header(lines: Lines) -> list[Column]:
    columns: list[Column] = []
    for number, line in lines:
        keyword = line.split(None, 1)[0].lower()
        if keyword == "@data" and columns:
            return columns
        if keyword not in ("@relation", "@inputs", "@input", "@outputs", "@output"):
            columns.append(_read_attribute(number, line))
            check_shape(0, len(columns))
    raise TableError("it is empty, or has no @data line. An ARFF file needs @attribute lines, then @data.")


def _read_attribute(number: int, line: str) -> Column:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise TableError(f"line {number} must read `@attribute NAME TYPE`, or be the @data line after those.")
    name, declaration = _unquote(match[1]), match[2]
    if declaration.startswith("{") and declaration.endswith("}"):
        levels = dict.fromkeys(_unquote(level.strip()).strip() for level in _LEVEL.findall(declaration[1:-1]))
        return Column(name, _NO_CELLS, "nominal", tuple(levels))
    type_name = re.split(r"\W", declaration, maxsplit=1)[0].lower()
    if type_name not in _KINDS:
        raise TableError(f"line {number}: the type must be numeric, string, date, or levels in braces.")
    kind = _KINDS[type_name]
    return Column(name, _NO_CELLS, kind, declaration="numeric" if kind == "numeric" else declaration)


def _unquote(word: str) -> str:
    if not re.fullmatch(_QUOTED, word):
        return word
    return re.sub(r"\\([0-7]{3}|.)", _unescape, word[1:-1])


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 8)) if len(match[1]) == 3 else _ESCAPES.get(match[1], match[1])


def _decode(lines: Lines, width: int, is_sparse: bool, numbers: list[int]) -> Iterator[Any]:
    """Each row as a list, or a dictionary if sparse. Notes the number of each line in `numbers`."""

    def rows() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            if line.startswith("{") != is_sparse:
                raise TableError(f"line {number}: sparse and dense rows are mixed. Write all in one form.")
            yield line if is_sparse else _tidy_row(line, width)

    # Declared as text, no cell is rounded or respelt.
    header = ["@relation r", *(f"@attribute a{j} string" for j in range(width)), "@data"]
    form = arff.LOD_GEN if is_sparse else arff.DENSE_GEN
    try:
        for row in arff.load(chain(header, rows()), return_type=form)["data"]:
            if is_sparse and max(row, default=0) >= width:  # liac-arff lets this pass if the value is a gap.
                raise arff.BadDataFormat("")
            yield row
    except TableError:
        raise
    except arff.BadDataFormat:
        raise TableError(f"line {numbers[-1]} does not have the {width} declared attributes. Mend it.") from None
    except (arff.ArffException, ValueError, OverflowError):
        raise TableError(
            f"line {numbers[-1]} is not an ARFF row. Quote each value that holds a space, comma or quote."
        ) from None


def _tidy_row(line: str, width: int) -> str:
    """Without the spaces before commas and the comma at the end, which Weka allows."""
    if " ," in line or "\t," in line:
        line = re.sub(rf"({_IN_QUOTES})|(?<!\s)\s++(?=,)", r"\1", line)
    if line.endswith(",") and re.sub(_IN_QUOTES, "", line).count(",") == width:
        return line[:-1]
    return line


def _dense_columns(columns: list[Column], rows: Iterator[list[str | None]]) -> list[Column]:
    blocks, n_rows = [], 0
    while block := list(islice(rows, max(1, 2**18 // len(columns)))):
        blocks.append(pa.array(list(chain.from_iterable(block)), pa.string()))
        n_rows += len(block)
        check_shape(n_rows, len(columns))
    parts = split(pa.chunked_array(blocks, pa.string()).fill_null(""), n_rows, len(columns))
    return [replace(column, cells=cells) for column, cells in zip(columns, parts, strict=True)]


def _sparse_columns(columns: list[Column], rows: Iterator[dict[int, str | None]]) -> list[Column]:
    places: list[int] = []
    values: list[str | None] = []
    lengths = []
    for row in rows:
        places += row
        values += row.values()
        lengths.append(len(row))
    n_full = sum(not _stays_sparse(column) for column in columns)
    check_shape(len(lengths), len(columns), len(values) + 10 * n_full * len(lengths))
    order = np.argsort(np.array(places, dtype=np.int32), kind="stable")
    cells = pa.chunked_array([values], pa.string()).fill_null("").take(order)
    row_of = np.repeat(np.arange(len(lengths)), lengths)[order]
    starts = np.cumsum([0, *np.bincount(places, minlength=len(columns))]).tolist()
    filled = []
    for column, start, stop in zip(columns, starts, starts[1:], strict=False):
        column = replace(column, cells=cells.slice(start, stop - start), rows=row_of[start:stop])
        filled.append(replace(column, kind="numeric") if _stays_sparse(column) else _in_full(column, len(lengths)))
    return filled


def _stays_sparse(column: Column) -> bool:
    return column.kind == "numeric" or column.levels == ("0", "1")


def _in_full(column: Column, n_rows: int) -> Column:
    """A row that omits a nominal attribute holds its first level."""
    return column.dense(n_rows, column.levels[0] if column.levels else "")


def _checked(table: Table, j: int) -> Column:
    """The column with its levels trimmed, if all are declared."""
    column = table.columns[j]
    if not column.levels:
        return column
    cells = pc.utf8_trim_whitespace(column.cells)
    first = pc.index(pc.is_in(cells, pa.array(["", *column.levels])), False).as_py()
    if first >= 0:
        place = table.place(first if column.rows is None else column.rows[first], j)
        raise TableError(f"{place}: {cells[first].as_py()[:40]!r} is not a declared level. Add it, or mend it.")
    return replace(column, cells=cells)
