"""Finds the table in a grid of cells: under its title, and without totals, notes and empty rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice, pairwise, takewhile
from statistics import median_high

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Ints
from ssac.core.wording import cut, some
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.decimal import guess_decimal
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.numbers import NO_NUMBER, looks_numeric, parse_numbers
from ssac.datasets.tables.table import Dialect, Table

HEAD_ROWS = 100
_FOOT_ROWS = 30
_MOST_UNIT_ROWS = 3
_FIRST_COLUMNS = 50
_NAME_WORDS = 3  # A column with more words in a cell holds text, and no names.
Row = list[str]
Head = list[tuple[int, Row]]
"""The first rows that are not empty, each with its number."""

SUMMARY = re.compile(
    r"(?i)(?:(?:grand|overall|column) )?(?:totals?|sum|mean|average|avg|median|std\.? ?dev|stdev)\.?"
    r"(?: ranks?| scores?)?:?"
)
_NOTE = r"(?i)^\s*(?:[#*†‡©]|\(\d+ rows?\b|(?:data )?(?:sources?|notes?|footnotes?|legend|abbreviations)\s*:)"
_SUBTOTALS = pa.array([spelling(word) for word in ("subtotal", "sub-total") for spelling in (str, str.capitalize)])


def extent(row: Row) -> int:
    """The length of the row without the blank cells at its end."""
    return next((j + 1 for j in reversed(range(len(row))) if row[j].strip()), 0)


def split_head(head: Head, dialect: Dialect) -> tuple[int, Row, Head]:
    """The header's number, its names, and the rows under it. What stands above it is a title."""
    if not head:
        raise TableError("it is empty. Give a table with a row of column names and rows of data.")
    if not dialect.header:
        return 0, [f"V{j + 1}" for j in range(max(extent(row) for _, row in head))], head
    found = _find_header(head) if dialect.header_row is None else _named_header(head, dialect.header_row)
    (number, names), *body = head[found:]
    if dialect.header_row is None and _holds_data(names, [row for _, row in body]):
        raise TableError(
            f"row {number} holds data, but must name the columns. Add a row of names, "
            f"or --no-header; if these are names, --header-row {number}."
        )
    if not body:
        raise TableError(f"it has column names in row {number}, but is empty of data. Add the rows.")
    return number, names, body


def _named_header(head: Head, number: int) -> int:
    numbers = [number for number, _ in head]
    if number not in numbers:
        raise TableError(f"row {number} is empty, or not among the first {HEAD_ROWS}. Name another with --header-row.")
    return numbers.index(number)


def _find_header(head: Head) -> int:
    lower = [row for _, row in head[len(head) // 2 :] if not re.match(_NOTE, row[0])] or [head[-1][1]]
    width = max(median_high(map(extent, lower)), min(2, median_high(map(len, lower))))
    return next((i for i in range(len(head)) if not _is_title(head[i:], width)), 0)


def _is_title(rows: Head, width: int) -> bool:
    """Whether the first of these rows is too short for a header, or stands above a better one."""
    (number, row), *below = rows
    length, n_filled = extent(row), sum(map(bool, row))
    if length < max(width - 1, min(width, 2)) or 2 * n_filled < width:
        return True
    if not below:
        return False
    if row[0].startswith("#") and (plain := [other for _, other in below if not other[0].startswith("#")]):
        # A header may itself start with #, as VCF's does. Then data follows it.
        is_last_comment = plain[0] is below[0][1]
        return not is_last_comment or length < extent(plain[0]) - 1 or _names_columns(plain[0], plain[1:], row)
    shortfall = extent(below[0][1]) - length
    if shortfall <= 0 or _has_number(below[0][1]):
        return False
    return shortfall > 1 or below[0][0] > number + 1 or _has_number(below[:2][-1][1])


def _names_columns(row: Row, below: list[Row], comment: Row) -> bool:
    """Whether the row under a comment is the header, rather than the comment itself."""
    return not _has_number(row) and (extent(comment) != extent(row) or any(map(_has_number, below[:5])))


def _has_number(row: Row) -> bool:
    return any(looks_numeric(cell) or cell.lower() in NO_NUMBER for cell in row if cell)


def _holds_data(row: Row, below: list[Row]) -> bool:
    """Whether the row has numbers, and no word but those that its column repeats."""
    if not row[0] or (below and len(row) < len(below[0])):
        return False  # The corner above row names is blank or absent.
    for j, cell in enumerate(row):
        is_word = cell.strip().lower() not in NO_NUMBER and not looks_numeric(cell)
        if is_word and not any(other[j : j + 1] == [cell] for other in below):
            return False
    numbers = [cell for cell in row if looks_numeric(cell)]
    if all(cell.isdecimal() and len(cell) < 10 for cell in numbers) and len(numbers) > 2:
        return {int(b) - int(a) for a, b in pairwise(numbers)} != {1}  # Columns may be numbered, or be years.
    return bool(numbers)


def title_guess(head: Head, header_number: int, dialect: Dialect) -> Iterator[Guess]:
    title = [(number, row) for number, row in head if number < header_number]
    if title and dialect.header_row is None:
        start = cut(" ".join(" ".join(title[0][1]).split()), 30)
        taken = f"row {header_number} names the columns, and what stands above it ({start!r}) is a title"
        yield Guess(taken, "--header-row N")


def find_table(columns: list[Column], row_numbers: Ints, header_number: int, dialect: Dialect) -> Table:
    """The table in these columns, which hold every row under the header. Rows that are no data become `skipped`.

    The empty rows at the end, and the empty columns with no name at either side, are no part of it.
    """
    columns[:] = [replace(column, place=j) for j, column in enumerate(columns)]
    for side in (-1, 0):
        while columns and not columns[side].header.strip() and _blank(columns[side].cells).all():
            del columns[side]
    empty = np.ones(len(row_numbers), bool)
    for column in columns:
        if empty.any():
            empty &= _blank(column.cells)
    filled = np.flatnonzero(~empty)
    if not len(filled):
        return Table([], filled, dialect=dialect)
    inside = np.arange(len(empty)) <= filled[-1]
    decimal, guesses = guess_decimal(columns, dialect)
    if dialect.skip_rows is None:
        kinds = {"empty": empty & inside, **_rows_that_are_no_data(columns, filled, decimal, len(empty))}
        skipped = np.any(list(kinds.values()), axis=0)
        guesses += [_skip_guess(row_numbers[rows], kind) for kind, rows in kinds.items() if rows.any()]
    else:
        skipped = inside & _within(row_numbers, dialect.skip_rows)
    data, aside = np.flatnonzero(inside & ~skipped), np.flatnonzero(skipped)
    if len(data) < len(row_numbers):
        for j in range(len(columns)):  # In place, so that the table is never held twice.
            columns[j] = replace(columns[j].take(data), skipped=columns[j].take(aside) if len(aside) else None)
    return Table(
        columns,
        row_numbers[data],
        dialect=replace(dialect, decimal=decimal),
        header_number=header_number,
        skipped=dict(zip(row_numbers[aside].tolist(), empty[aside].tolist(), strict=True)),
        guesses=tuple(guesses),
    )


def _within(numbers: Ints, ranges: Iterable[range]) -> Bools:
    found = np.zeros(len(numbers), bool)
    for rows in ranges:
        found |= (numbers >= rows.start) & (numbers < rows.stop)
    return found


def _skip_guess(numbers: Ints, kind: str) -> Guess:
    subject = f"row {numbers[0]} is" if len(numbers) == 1 else f"rows {_spans(numbers.tolist())} are"
    return Guess(f"{subject} no data ({kind})", "--skip-rows ROWS, or --skip-rows none")


def _spans(numbers: Iterable[int]) -> str:
    """Rising numbers, as in 3, 7-9."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return some([str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs])


def _blank(cells: pa.ChunkedArray) -> Bools:
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy()


def _rows_that_are_no_data(columns: list[Column], filled: Ints, decimal: str, n_rows: int) -> dict[str, Bools]:
    repeats = np.full(n_rows, len(columns) > 1)
    for column in columns:
        if repeats.any():
            repeats &= pc.equal(column.cells, column.header).to_numpy()
    footer = np.zeros(n_rows, bool)
    footer[filled[len(filled) - _footer_length(columns, filled, decimal) :]] = True
    subtotals = np.any([pc.is_in(column.cells, _SUBTOTALS).to_numpy() for column in columns[:2]], axis=0)
    units = np.zeros(n_rows, bool)
    units[filled[: _n_unit_rows(columns, filled)]] = True
    return {
        "units or more names": units,
        "the header again": repeats,
        "a subtotal": subtotals,
        "a footer": footer & ~subtotals,
    }


def _n_unit_rows(columns: list[Column], filled: Ints) -> int:
    """How many of the first rows hold no number, but words above columns of numbers: kg, or a survey's questions."""
    first, below = filled[:_MOST_UNIT_ROWS].tolist(), filled[:HEAD_ROWS]
    n_rows = len(list(takewhile(lambda row: not any(looks_numeric(c) for _, c in _filled_cells(columns, row)), first)))
    for column in columns[:_FIRST_COLUMNS] if n_rows else []:
        cells = [cell.strip().lower() for cell in column.cells.take(below).to_pylist()]
        words, rest = ([cell for cell in part if cell not in NO_NUMBER] for part in (cells[:n_rows], cells[n_rows:]))
        if rest[1:] and all(map(looks_numeric, rest)) and words and cells[n_rows - 1] not in NO_NUMBER:
            return n_rows if _shares_no_level(columns, first[0], below[n_rows:]) else 0
    return 0


def _shares_no_level(columns: list[Column], row: int, below: Ints) -> bool:
    """A row that shares a level with the rows below is a record with a slip among its numbers."""
    cells = islice(_filled_cells(columns, row), _FIRST_COLUMNS)
    return not any(
        cell in columns[j].cells.take(below).to_pylist() for j, cell in cells if cell.lower() not in NO_NUMBER
    )


def _footer_length(columns: list[Column], filled: Ints, decimal: str) -> int:
    """How many of the last rows are totals and notes. Under a sure one, a lone cell is a note as well."""
    length = 0
    for n_rows, row in enumerate(filled[:1:-1][:_FOOT_ROWS].tolist(), 1):
        is_alone = [j for j, _ in islice(_filled_cells(columns, row), 2)] == [0]
        if _is_total(columns, row) or _is_note(columns, row, is_alone) or _adds_up(columns, row, decimal):
            length = n_rows
        elif not is_alone:
            break
    return length


def _filled_cells(columns: list[Column], row: int) -> Iterator[tuple[int, str]]:
    return ((j, cell) for j, column in enumerate(columns) if (cell := column.cells[row].as_py().strip()))


def _holds(column: Column, n_rows: int, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(column.cells.slice(0, n_rows), pattern)).as_py()


def _is_total(columns: list[Column], row: int) -> bool:
    """Starts with a word such as Total, which its column holds nowhere else, and goes on with numbers."""
    cells = _filled_cells(columns, row)
    j, word = next(cells)
    if j > 1 or not SUMMARY.fullmatch(word) or _holds(columns[j], row, rf"(?i)^\s*{re.escape(word)}\s*$"):
        return False
    return all(looks_numeric(cell) or cell.lower() in NO_NUMBER for _, cell in cells)


def _is_note(columns: list[Column], row: int, is_alone: bool) -> bool:
    """Marked as a note, or a sentence alone under short names or numbers. Under free text, it is one more text."""
    first, cell = columns[0], columns[0].cells[row].as_py().strip()
    is_marked, n_words = bool(re.match(_NOTE, cell)), len(cell.split())
    if len(columns) == 1 or not (is_marked or (is_alone and n_words > 1 and re.search(r"[^\W\d]{2}", cell))):
        return False
    if columns[2:] and all(column.cells[row].as_py().strip() for column in columns[:3]) and n_words == 1:
        return False  # A record whose id is #12.
    above = first.cells.slice(max(0, row - 1000), min(row, 1000))
    words = pc.count_substring_regex(above, r"\S+|\p{Han}").to_numpy()
    usual = np.quantile(words, 0.75)
    if is_marked:
        return bool(usual <= _NAME_WORDS and pc.match_substring_regex(above, _NOTE).to_numpy().mean() < 0.5)
    is_longer = n_words > 2 * words.max() + 1 or not _holds(first, row, r"\pL")
    # Beside a column of labels, a row with a text alone is a row with no label.
    is_odd_alone = _blank(columns[1].cells.slice(0, row)).mean() < (0.5 if columns[2:] else 0.1)
    return bool(is_longer and usual <= _NAME_WORDS and is_odd_alone)


def _adds_up(columns: list[Column], row: int, decimal: str) -> bool:
    """Whether two or more cells are the sums of their columns, as are all its numbers. It may have one word."""
    n_sums = n_words = 0
    for column in columns:
        cell = column.cells[row].as_py().strip()
        n_words += bool(cell) and not looks_numeric(cell)
        if n_words > 1:
            return False
        if looks_numeric(cell):
            values = np.nan_to_num(parse_numbers(column.cells.slice(0, row + 1), decimal)[0])
            if not np.isclose(values[:-1].sum(), values[-1], rtol=1e-3):  # The terms may be rounded.
                return False
            n_sums += int(np.count_nonzero(values[:-1]) > 2)
    return n_sums > 1
