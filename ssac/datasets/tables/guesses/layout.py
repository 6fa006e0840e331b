"""Finds the table in a grid of cells: past a title, and without empty rows or columns."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Ints
from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.numbers import NO_NUMBER, customary_decimal, looks_numeric, shown_decimal
from ssac.datasets.tables.table import Dialect, Table

HEAD_ROWS = 100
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
    lower = [row for _, row in head[len(head) // 2 :]]
    width = max(median_high(map(extent, lower)), min(2, median_high(map(len, lower))))
    found = next((i for i in range(len(head)) if not _is_title(head[i : i + 3], width)), 0)
    (number, names), *body = head[found:]
    if _holds_data(names, [row for _, row in body]):
        raise TableError(f"row {number} holds data, but must name the columns. Add a row of names.")
    if not body:
        raise TableError(f"it has column names in row {number}, but is empty of data. Add the rows.")
    return number, names, body


def _is_title(rows: Head, width: int) -> bool:
    """Whether the first of these rows is too short for a header, or shorter than a header under it."""
    (number, row), *below = rows
    length, n_filled = extent(row), sum(map(bool, row))
    if length < max(width - 1, min(width, 2)) or 2 * n_filled < width:
        return True
    if not below:
        return False
    shortfall = extent(below[0][1]) - length
    if shortfall < 0 or (shortfall == 0 and not row[0].startswith("#")) or _has_number(below[0][1]):
        return False
    return shortfall > 1 or below[0][0] > number + 1 or _has_number(below[-1][1])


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


def find_table(columns: list[Column], row_numbers: Ints, header_number: int, dialect: Dialect) -> Table:
    """The table without empty rows and nameless empty columns, and with its decimal mark settled."""
    columns[:] = [replace(c, place=j) for j, c in enumerate(columns) if c.header.strip() or not _blank(c.cells).all()]
    empty = np.ones(len(row_numbers), bool)
    for column in columns:
        if empty.any():
            empty &= _blank(column.cells)
    if empty.any():
        kept = np.flatnonzero(~empty)
        row_numbers = row_numbers[kept]
        for j in range(len(columns)):  # In place, so that the table is never held twice.
            columns[j] = columns[j].take(kept)
    if len(row_numbers) > 2:
        _refuse_totals(columns[:2], row_numbers)
    dialect = replace(dialect, decimal=_decimal(columns, dialect))
    return Table(columns, row_numbers, dialect=dialect, header_number=header_number)


def _refuse_totals(columns: list[Column], row_numbers: Ints) -> None:
    for cells in (column.cells for column in columns):
        is_total = re.fullmatch(r"(?i) *(grand )?totals?:? *", cells[-1].as_py())
        if is_total and pc.index(cells, cells[-1]).as_py() == len(cells) - 1:
            raise TableError(f"row {row_numbers[-1]} holds totals, which would count as data. Remove it.")


def _blank(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.or_(pc.is_in(cells, pa.array(["", "-"])), pc.utf8_is_space(cells)).to_numpy()


def _decimal(columns: list[Column], dialect: Dialect) -> str:
    if dialect.decimal or not columns:
        return dialect.decimal or "."
    sample = columns[:: len(columns) // 1000 + 1]
    shown = shown_decimal(joined([column.cells.slice(0, 50_000 // len(sample)) for column in sample]))
    if shown or dialect.separator == ",":
        return shown or "."
    cells = joined([column.cells for column in columns])
    cells = cells.filter(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))
    return shown_decimal(cells) or customary_decimal(cells, dialect.separator or "")
