"""Says why a column's cells can't be taken together as numbers, and what to do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.types import Floats
from ssac.datasets.tables.numbers import Signs, looks_numeric

if TYPE_CHECKING:
    from ssac.datasets.tables.table import Table

_LAST_ROWS = 30
_FIRST_COLUMNS = 50
_SUMMARY = re.compile(r"(?i)(?:mean|median|average|total|sum|summary|range)\b|[\d.,]+%? ?(?:±|\(\d)")


def no_number(table: Table, j: int, stored: int) -> SsacError:
    """For the cell at this place among those that the column stores."""
    row, cell = _row_and_cell(table, j, stored)
    start = f"{table.path}: {table.place(row, j)}: {cell!r}"
    if looks_numeric(cell):
        if re.fullmatch(r"-?\d+[.,]\d+", cell) and (other := _with_decimal_mark(table, j)):
            return SsacError(f"{start} has another decimal mark than {other}. Write all numbers with the same mark.")
        return SsacError(f"{start} is not a number. Mend it, or name the decimal mark with --decimal.")
    if first := _footer_start(table, row):
        last = table.row_numbers[-1]
        spans = [*(str(n) for n in table.skipped if not first <= n <= last), _span(first, last)]
        rows = ",".join(spans) if len(spans) <= 10 else f"ROWS, with {spans[-1]} among them"
        return SsacError(f"{start} is not a number. If it is part of a summary, add --skip-rows {rows}; else mend it.")
    return SsacError(f"{start} is not a number. Mend it, or name it with --gap.")


def refuse_mixed_signs(table: Table, j: int, values: Floats, signs: Signs) -> None:
    """A bare 24 may be 24% or 2400%. Beside $25 it can only be dollars, and 0 is 0 in any unit."""
    counted = np.nan_to_num(values) != 0
    found = [sign for sign in np.unique(signs[counted]) if sign]
    if found == [1] and (signs[counted] == 0).any():
        found.append(0)
    if len(found) > 1:
        first, second = (_row_and_cell(table, j, int((counted & (signs == sign)).argmax())) for sign in found[:2])
        raise SsacError(
            f"{table.path}: column {table.names[j]!r} has {first[1]!r} in {table.row_place(first[0])}, but "
            f"{second[1]!r} in {table.row_place(second[0])}. Write all its numbers in one unit and with one sign, "
            "or leave it out with --ignore."
        )


def _row_and_cell(table: Table, j: int, stored: int) -> tuple[int, str]:
    column = table.columns[j]
    return stored if column.rows is None else column.rows[stored], column.spelt()[stored].as_py().strip()[:40]


def _with_decimal_mark(table: Table, j: int) -> str | None:
    """A cell that needs the table's decimal mark, and its place: from this column, if it has one."""
    for k in (j, *range(len(table.columns))[:_FIRST_COLUMNS]):
        if table.columns[k].is_text:
            needs_mark = pc.match_substring_regex(table.spelt(k), rf"^ *-?\d+[{table.decimal}](?:\d\d?|\d{{4,}}) *$")
            if (row := pc.index(needs_mark, True).as_py()) >= 0:
                return f"{table.spelt(k)[row].as_py().strip()!r} in {table.place(row, k)}"
    return None


def _footer_start(table: Table, row: int) -> int | None:
    """The number of the first row of a summary under the data, if this row has no number and seems part of one."""
    cells = [table.spelt(j)[row].as_py().strip() for j in range(len(table.columns))[:_FIRST_COLUMNS]]
    if row < max(table.n_rows - _LAST_ROWS, table.n_rows / 2) or any(map(looks_numeric, cells)):
        return None
    number = int(table.row_numbers[row])
    for above in range(number - 1, number - 4, -1):
        if table.skipped.get(above):  # An empty row.
            return above
    return number if any(map(_SUMMARY.match, cells)) else None


def _span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)
