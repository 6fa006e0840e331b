"""Parts a table's data from the rows that are none: units, headings, subtotals and footers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby, islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Ints
from ssac.core.wording import some
from ssac.datasets.tables.column import Column, is_blank
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.decimal import guess_decimal
from ssac.datasets.tables.guesses.footer import filled_cells, footer_length, only_named_as_total
from ssac.datasets.tables.guesses.header import HEAD_ROWS
from ssac.datasets.tables.numbers import NO_NUMBER, looks_numeric
from ssac.datasets.tables.table import Dialect, Table

HEADING = "a heading"
_MOST_UNIT_ROWS = 3
_FIRST_COLUMNS = 50
_SUBTOTALS = pa.array(["subtotal", "Subtotal", "sub-total", "Sub-total"])


def find_table(
    columns: list[Column],
    row_numbers: Ints,
    header_number: int,
    dialect: Dialect,
    marked: Mapping[str, list[int]] | None = None,
) -> Table:
    """The table in these columns, which hold every row under the header. Rows that are no data become `skipped`.

    `marked` gives the numbers of those that the format itself shows, under the reason. The empty rows at the end, and
    the empty columns with no name at either side, are no part of the table.
    """
    columns[:] = [column.marked(place=j) for j, column in enumerate(columns)]
    for side in (-1, 0):
        while columns and not columns[side].header.strip() and is_blank(columns[side].cells).all():
            del columns[side]
    bare = _blank_in_all(columns[1:], np.ones(len(row_numbers), bool))
    empty = _blank_in_all(columns[:1], bare)
    if empty.all():
        return Table([], row_numbers[:0], dialect=dialect)
    inside = np.arange(len(empty)) <= np.flatnonzero(~empty)[-1]
    decimal, guesses = guess_decimal(columns, dialect)
    if dialect.skip_rows is None:
        found = {"empty": empty & inside, **_rows_among_data(columns, np.flatnonzero(~empty))}
        found |= {reason: np.isin(row_numbers, numbers) for reason, numbers in (marked or {}).items()}
        rest = np.flatnonzero(inside & ~np.any(list(found.values()), axis=0))
        found["a footer"], about_footer = _footer(columns, rest, row_numbers, decimal)
        found[HEADING] = found.get(HEADING, False) | _headings(columns, bare & ~empty, ~bare & ~found["a footer"])
        skipped = np.zeros(len(empty), bool)
        for reason, rows in found.items():
            if (new := rows & ~skipped).any():
                guesses.append(_skip_guess(row_numbers[new], reason))
                skipped |= new
        guesses += about_footer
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


def side_notes(table: Table) -> list[int]:
    """The columns beyond an empty one with no name that fill only a short stretch of rows, as a legend does."""
    if all(column.header.strip() for column in table.columns[1:]):
        return []
    columns = [(j, column) for j, column in enumerate(table.columns) if column.is_text and column.place is not None]
    spacers = (j for j, column in columns if j and not column.header.strip() and is_blank(column.spelt()).all())
    if (spacer := next(spacers, None)) is None:
        return []
    filled = {j: np.flatnonzero(~is_blank(column.spelt())) for j, column in columns if j > spacer}
    return [j for j, rows in filled.items() if len(rows) and np.ptp(rows) < table.n_rows / 2]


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


def _blank_in_all(columns: list[Column], rows: Bools) -> Bools:
    for column in columns:
        if not rows.any():
            break
        rows = rows & is_blank(column.cells)
    return rows


def _rows_among_data(columns: list[Column], filled: Ints) -> dict[str, Bools]:
    n_rows = len(columns[0].cells)
    repeats = np.full(n_rows, len(columns) > 1)
    for column in columns:
        if not repeats.any():
            break
        repeats &= pc.equal(column.cells, column.header).to_numpy()
    subtotals = np.any([pc.is_in(column.cells, _SUBTOTALS).to_numpy() for column in columns[:2]], axis=0)
    units = np.zeros(n_rows, bool)
    units[filled[: _n_unit_rows(columns, filled)]] = True
    return {"units or more names": units, "the header again": repeats, "a subtotal": subtotals}


def _footer(columns: list[Column], rows: Ints, row_numbers: Ints, decimal: str) -> tuple[Bools, list[Guess]]:
    start, guesses = len(rows) - footer_length(columns, rows, decimal), []
    if start < len(rows) and only_named_as_total(columns, rows[start], rows[:start], decimal):
        number, word = row_numbers[rows[start]], next(filled_cells(columns, rows[start]))[1]
        taken = f"row {number} is data, since its values are no {word.lower()} of the rows above"
        guesses.append(Guess(taken, f"--skip-rows ROWS, with {number} among them"))
        start += 1
    footer = np.zeros(len(row_numbers), bool)
    footer[rows[start:]] = True
    return footer, guesses


def _headings(columns: list[Column], alone: Bools, records: Bools) -> Bools:
    """The rows with words `alone` in the first column, unlike the ids or levels there, and with records under them."""
    headings = np.zeros(len(alone), bool)
    if len(columns) < 3 or not 0 < alone.sum() <= records.sum() / 2:
        return headings
    cells = columns[0].cells
    usual = cells.filter(records & ~is_blank(cells))
    if not len(usual):
        return headings
    levels = pc.unique(usual)
    are_ids = pc.match_substring_regex(levels, r"^\s*\S*\d\S*\s*$|^[\d\W]+$").true_count >= 0.9 * len(levels)
    if are_ids or len(levels) <= len(usual) / 3:
        rows = np.flatnonzero(alone[: np.flatnonzero(records)[-1]])
        words = cells.take(rows)
        has_a_word = pc.match_substring_regex(words, r"(?:^|\s)\pL{2,}:?(?:\s|$)").to_numpy()
        is_gap = pc.is_in(pc.utf8_lower(words), pa.array(list(NO_NUMBER))).to_numpy()
        headings[rows] = has_a_word & ~is_gap & ~pc.is_in(words, levels).to_numpy()
    return headings


def _n_unit_rows(columns: list[Column], filled: Ints) -> int:
    """How many of the first rows hold no number, but words above columns of numbers: kg, or a survey's questions."""
    first, below = filled[:_MOST_UNIT_ROWS].tolist(), filled[:HEAD_ROWS]
    if _has_dashes_for_units(columns, first[0], below[1:]):
        return 1
    n_rows = len(list(takewhile(lambda row: not any(looks_numeric(c) for _, c in filled_cells(columns, row)), first)))
    for column in columns[:_FIRST_COLUMNS] if n_rows else []:
        cells = [cell.strip().lower() for cell in column.cells.take(below).to_pylist()]
        words, rest = ([cell for cell in part if cell not in NO_NUMBER] for part in (cells[:n_rows], cells[n_rows:]))
        if len(rest) > 1 and all(map(looks_numeric, rest)) and words and cells[n_rows - 1] not in NO_NUMBER:
            return n_rows if _shares_no_level(columns, first[0], below[n_rows:]) else 0
    return 0


def _has_dashes_for_units(columns: list[Column], row: int, below: Ints) -> bool:
    """Whether the row has no id, and nothing but a dash above each of several columns of numbers."""
    cells = dict(islice(filled_cells(columns, row), _FIRST_COLUMNS))
    if 0 in cells or len(cells) < 2 or set(cells.values()) != {"-"}:
        return False
    return all(any(map(looks_numeric, columns[j].cells.take(below).to_pylist())) for j in cells)


def _shares_no_level(columns: list[Column], row: int, below: Ints) -> bool:
    """A row that shares a level with the rows below is a record with a slip among its numbers."""
    cells = islice(filled_cells(columns, row), _FIRST_COLUMNS)
    return not any(
        cell in columns[j].cells.take(below).to_pylist() for j, cell in cells if cell.lower() not in NO_NUMBER
    )
