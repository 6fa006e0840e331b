"""Reads ARFF, dense or sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.arff_syntax import (
    TOKEN,
    level_tokens,
    split_at_separators,
    tokens_and_blanks_of,
    tokens_of,
    unquote,
    without_comment,
)
from ssac.datasets.tables.column import Column, joined, split
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.numbers import PLAIN
from ssac.datasets.tables.streams import lines_of
from ssac.datasets.tables.table import Dialect, Table

Lines = Iterator[tuple[int, str]]

KEEL_KEYWORDS = ("@inputs", "@input", "@outputs", "@output")
_ATTRIBUTE = re.compile(rf"(?i)@attribute[\s,]*+((?>{TOKEN.pattern}))[\s,]*+(.+)")
_SPARSE_ROW = re.compile(rb"[\r\n][ \t,]*+\{")
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "date": "date", "string": None}
_NO_CELLS = pa.chunked_array([], pa.string())


@dataclass
class ArffOrigin:
    """The file that a table was read from. Lines go by number."""

    data: bytes
    is_sparse: bool
    attribute_lines: list[int] = field(default_factory=list)
    weights: dict[int, str] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)
    tokens: list[Column] = field(default_factory=list)
    """The columns as the file spells them, with quotes, and without the cells that sparse rows omit."""


def read(data: bytes, dialect: Dialect) -> Table:
    origin = ArffOrigin(data, is_sparse=bool(_SPARSE_ROW.search(data, 0, data.rfind(b"{") + 1)))
    lines = _content_lines(data)
    columns = _read_header(lines, origin)
    numbers: list[int] = []
    origin.tokens, columns = (_sparse_columns if origin.is_sparse else _dense_columns)(columns, lines, origin, numbers)
    table = Table(columns, np.array(numbers), dialect=replace(dialect, decimal="."), origin=origin)
    origin.columns = [_checked(table, j) for j in range(len(columns))]
    guess = Guess("all rows count the same, and only ARFF output keeps their weights", "repeat the heavier rows")
    return replace(table, columns=list(origin.columns), guesses=(guess,) if origin.weights else ())


def _content_lines(data: bytes) -> Lines:
    for number, line in enumerate(lines_of(data), 1):
        line = without_comment(line).lstrip(" \t")
        if line.strip(", \t\f\x1a"):
            yield number, line


def _read_header(lines: Lines, origin: ArffOrigin) -> list[Column]:
    columns: list[Column] = []
    for number, line in lines:
        keyword = "".join(tokens_of(line)[:1]).lower()
        if keyword == "@data" and columns:
            if len(tokens_of(line)) > 1:
                raise TableError(f"line {number} holds more than @data. Start the rows on the next line.")
            return columns
        if keyword not in ("@relation", *KEEL_KEYWORDS):
            columns.append(_read_attribute(number, line, len(columns)))
            origin.attribute_lines.append(number)
            check_shape(0, len(columns))
    raise TableError("it is empty, or has no @data line. An ARFF file needs @attribute lines, then @data.")


def _read_attribute(number: int, line: str, place: int) -> Column:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise TableError(f"line {number} must read `@attribute NAME TYPE`, or be the @data line after those.")
    column = Column(unquote(match[1]), _NO_CELLS, declaration=match[2], place=place)
    if match[2].startswith("{") and "}" in tokens_of(match[2]):
        levels = dict.fromkeys(unquote(token).strip() for token in level_tokens(match[2]))
        return replace(column, kind="nominal", levels=tuple(levels))
    type_name = re.split(r"\W", match[2], maxsplit=1)[0].lower()
    if type_name not in _KINDS:
        raise TableError(f"line {number}: the type must be numeric, string, date, or levels in braces.")
    return replace(column, kind=_KINDS[type_name])


def _row(number: int, line: str, width: int, origin: ArffOrigin) -> tuple[Sequence[int], list[str]]:
    """The places and tokens of a row's cells."""
    tokens = tokens_of(line)
    if len(tokens) > 3 and tokens[-1] == "}" and tokens[-3] == "{" and re.fullmatch(PLAIN, tokens[-2]):
        origin.weights[number] = tokens[-2]
        del tokens[-3:]
    if origin.is_sparse and tokens[:1] == ["{"]:
        return _sparse_row(tokens, width, number)
    if len(tokens) < width:
        tokens = tokens_and_blanks_of(line)
    if len(tokens) != width or ("{" in line and "{" in tokens) or ("}" in line and "}" in tokens):
        raise _misfit(number, width)
    return range(width), tokens


def _sparse_row(tokens: list[str], width: int, number: int) -> tuple[list[int], list[str]]:
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    try:
        places = list(map(int, indices))
    except ValueError:
        raise _misfit(number, width) from None
    is_whole = tokens[-1] == "}" and len(set(places)) == len(places) == len(values)
    if not is_whole or "{" in values or "}" in values or (places and not 0 <= min(places) <= max(places) < width):
        raise _misfit(number, width)
    return places, values


def _misfit(number: int, width: int) -> TableError:
    return TableError(
        f"line {number} does not have the {width} declared attributes. "
        "Mend it, and quote each value that holds a space, comma, brace or quote."
    )


def _values(tokens: pa.ChunkedArray) -> pa.ChunkedArray:
    """The tokens without their quotes. A bare `?` is a gap, and becomes blank."""
    is_coded = pc.or_(pc.equal(tokens, "?"), pc.or_(pc.starts_with(tokens, "'"), pc.starts_with(tokens, '"')))
    coded = tokens.filter(is_coded).combine_chunks().dictionary_encode()
    if not len(coded):
        return tokens
    values = pa.array(["" if token == "?" else unquote(token) for token in coded.dictionary.to_pylist()], pa.string())
    replaced = pc.replace_with_mask(tokens.combine_chunks(), is_coded.combine_chunks(), values.take(coded.indices))
    return pa.chunked_array([replaced])


def _dense_columns(
    columns: list[Column], lines: Lines, origin: ArffOrigin, numbers: list[int]
) -> tuple[list[Column], list[Column]]:
    """The columns of tokens, and those of values. Notes the number of each row's line in `numbers`."""
    blocks, width = [], len(columns)
    while block := list(islice(lines, max(1, 2**18 // width))):
        numbers += [number for number, _ in block]
        rows, is_whole = split_at_separators([line for _, line in block], width)
        if len(others := np.flatnonzero(~is_whole)):
            mended = pa.array([_row(*block[i], width, origin)[1] for i in others.tolist()], rows.type)
            places = np.where(is_whole, np.arange(len(block)), len(block) + (~is_whole).cumsum() - 1)
            rows = pa.concat_arrays([rows, mended]).take(places)
        blocks.append(rows.flatten())
        check_shape(len(numbers), width)
    n_rows = len(numbers)
    parts = split(pa.chunked_array(blocks, pa.string()), n_rows, width)
    tokens, values = (
        [replace(column, cells=part) for column, part in zip(columns, parts, strict=True)],
        _values(joined(parts)),
    )
    return tokens, [replace(column, cells=values.slice(j * n_rows, n_rows)) for j, column in enumerate(columns)]


def _sparse_columns(
    columns: list[Column], lines: Lines, origin: ArffOrigin, numbers: list[int]
) -> tuple[list[Column], list[Column]]:
    places: list[int] = []
    spellings: list[str] = []
    lengths = []
    for number, line in lines:
        row_places, row_tokens = _row(number, line, len(columns), origin)
        numbers.append(number)
        places += row_places
        spellings += row_tokens
        lengths.append(len(row_places))
    n_full = sum(not _stays_sparse(column) for column in columns)
    check_shape(len(lengths), len(columns), len(places) + 10 * n_full * len(lengths))
    order = np.argsort(np.array(places, dtype=np.int32), kind="stable")
    spelt = pa.chunked_array([spellings], pa.string()).take(order)
    cells = _values(spelt)
    row_of = np.repeat(np.arange(len(lengths)), lengths)[order]
    starts = np.cumsum([0, *np.bincount(places, minlength=len(columns))]).tolist()
    tokens, values = [], []
    for column, start, stop in zip(columns, starts, starts[1:], strict=False):
        tokens.append(replace(column, cells=spelt.slice(start, stop - start), rows=row_of[start:stop]))
        column = replace(tokens[-1], cells=cells.slice(start, stop - start))
        values.append(replace(column, kind="numeric") if _stays_sparse(column) else _in_full(column, len(lengths)))
    return tokens, values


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
