"""Finds the row that names the columns, under any title."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high

from ssac.core.wording import cut
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.numbers import NO_NUMBER, looks_numeric
from ssac.datasets.tables.table import Dialect

HEAD_ROWS = 100
NOTE = r"(?i)^\s*(?:[#*†‡©]|\(\d+ rows?\b|(?:data )?(?:sources?|notes?|footnotes?|legend|abbreviations)\s*:)"
Row = list[str]
Head = list[tuple[int, Row]]
"""The first rows that are not empty, each with its number."""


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
    lower = [row for _, row in head[len(head) // 2 :] if not re.match(NOTE, row[0])] or [head[-1][1]]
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
