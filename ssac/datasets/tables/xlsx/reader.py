"""Reads the table in a workbook. A cell keeps its value and its number format."""

from dataclasses import dataclass, replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa

from ssac.core.wording import some
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.header import HEAD_ROWS, split_head, title_guess
from ssac.datasets.tables.guesses.layout import HEADING, find_table
from ssac.datasets.tables.limits import TableError, check_expansion
from ssac.datasets.tables.table import Dialect, Table
from ssac.datasets.tables.xlsx.cells import BLANK, GENERAL, Cell, Range, Style, check_size, spell, spell_all
from ssac.datasets.tables.xlsx.formulas import doubt_formulas, formula_rows, summary_rows
from ssac.datasets.tables.xlsx.merged import copied_down, header_rows, heading_rows, spread
from ssac.datasets.tables.xlsx.sheet import Rows, SheetReader
from ssac.datasets.tables.xlsx.units import unit_guesses
from ssac.datasets.tables.xlsx.workbook import SheetEntry, Workbook, reporting_damage


@dataclass(frozen=True)
class XlsxOrigin:
    """The workbook that a table was read from."""

    data: bytes
    sheet: SheetEntry
    merged: list[Range]
    width: int
    """The number of columns up to the last that is in use."""
    headers: dict[int, str]
    """The table's columns, by place."""
    header_style: Style
    name_rows: dict[int, int]
    """By place, the row that holds the column's own name."""
    names_row: int
    """The row for new names. Of a header's several rows it is the one that was found, and so will be found again."""


def read(data: bytes, dialect: Dialect) -> Table:
    with reporting_damage("it is empty, damaged or no xlsx workbook ({}). Save it again as xlsx."):
        workbook = Workbook(data)
        entry, guesses = _choose_sheet(workbook, dialect.sheet)
        sheet = SheetReader(workbook, entry.part)
        rows = dict(sheet.rows())
    guesses += doubt_formulas(sheet, rows)
    dialect = replace(dialect, sheet=entry.name)
    _check_text(rows, len(data))
    names_row, header, header_guesses = _find_header(rows, sheet.merged, dialect)
    marked = {"formulas over other rows": summary_rows(sheet, rows)}
    if sheet.merged:  # Only now, so that a merged title was still one cell when the header was sought.
        marked[HEADING] = heading_rows(rows, sheet.merged)
        spread(rows, sheet.merged, header.start)
        _check_text(rows, len(data))
    table = _table(rows, header, dialect, marked)
    if table.decimal == "," and not dialect.decimal:
        # Text cells with decimal commas settle the mark, and then true numbers are spelt with it too.
        table = replace(_table(rows, header, table.dialect, marked), guesses=table.guesses)
    origin = XlsxOrigin(
        data,
        entry,
        sheet.merged,
        max([sheet.width, *(block.right + 1 for block in sheet.merged if block.bottom >= table.header_number)]),
        {column.place: column.header for column in table.columns if column.place is not None},
        rows[names_row][-1][1] if header else GENERAL,
        {place: n for n in header for place, (value, _) in enumerate(rows.get(n, ())) if value != ""},
        names_row,
    )
    guesses += [*header_guesses, *table.guesses, *unit_guesses(table, workbook)]
    return replace(table, origin=origin, formulas=formula_rows(sheet), guesses=tuple(guesses))


def _choose_sheet(workbook: Workbook, name: str | None) -> tuple[SheetEntry, list[Guess]]:
    """The named sheet, or else the only visible one that holds a table."""
    sheets = workbook.sheets
    if name is not None:
        if fits := [sheet for sheet in sheets if sheet.name.casefold() == name.casefold()]:
            return fits[0], []
        raise TableError(f"no sheet is named {name!r}. Choose with --sheet: {_names(sheets)}.")
    if len(sheets) == 1:
        return sheets[0], []
    sizes = {sheet: _row_sizes(workbook, sheet) for sheet in sheets}
    used = [sheet for sheet in sheets if sizes[sheet]]
    visible = [sheet for sheet in used if sheet.is_visible]
    fits = [sheet for sheet in visible if sum(size > 1 for size in sizes[sheet]) > 1]
    if len(fits) > 1:
        raise TableError(f"several sheets hold a table. Choose with --sheet: {_names(fits)}.")
    chosen = (fits or visible or used or sheets)[0]
    others = [repr(sheet.name) for sheet in used if sheet != chosen]
    taken = f"the table is on sheet {chosen.name!r}, not on {some(others)}"
    return chosen, [Guess(taken, "--sheet NAME")] if others else []


def _names(sheets: list[SheetEntry]) -> str:
    return ", ".join(repr(sheet.name) for sheet in sheets)


def _row_sizes(workbook: Workbook, sheet: SheetEntry) -> list[int]:
    """How many values each of the first rows holds."""
    head = islice(SheetReader(workbook, sheet.part).rows(), HEAD_ROWS)
    return [sum(value != "" for value, _ in row) for _, row in head]


def _find_header(rows: Rows, merged: list[Range], dialect: Dialect) -> tuple[int, range, list[Guess]]:
    """The header's main row, and all its rows. With no header, the range is empty and starts at the data."""
    shown = (item for item in rows.items() if any(str(value).strip() for value, _ in item[1]))
    first_rows = copied_down(dict(islice(shown, HEAD_ROWS)), merged)
    head = [(n, [spell(cell, dialect.decimal or ".") for cell in row]) for n, row in first_rows.items()]
    number = split_head(head, dialect)[0]
    if not number:
        return 0, range(head[0][0], head[0][0]), []
    header = header_rows(rows, merged, number, is_given=dialect.header_row is not None)
    guesses = list(title_guess(head, header.start, dialect))
    if len(header) > 1 and dialect.header_row is None:
        guesses.append(Guess(f"rows {header[0]} to {header[-1]} together name the columns", "--header-row N"))
    return number, header, guesses


def _check_text(rows: Rows, file_size: int) -> None:
    """Many cells may share one long string."""
    check_expansion(file_size, sum(len(value) for row in rows.values() for value, _ in row if type(value) is str))


def _table(rows: Rows, header: range, dialect: Dialect, marked: dict[str, list[int]]) -> Table:
    decimal = dialect.decimal or "."
    numbers = range(header.stop, max(rows) + 1)
    width = max(len(row) for number, row in rows.items() if number >= header.start)
    check_size(len(numbers), width, (len(header) + len(numbers)) * width)
    names = [f"V{j + 1}" for j in range(width)]
    if header:
        stacks = zip_longest(*(rows.get(number, ()) for number in header), fillvalue=BLANK)
        names = [" ".join(filter(None, dict.fromkeys(spell(cell, decimal) for cell in stack))) for stack in stacks]
    by_column = zip_longest(*(rows.get(number, ()) for number in numbers), fillvalue=BLANK)
    columns = [
        _column(name or "", cells or (BLANK,) * len(numbers), decimal) for name, cells in zip_longest(names, by_column)
    ]
    return find_table(columns, np.arange(numbers.start, numbers.stop), header[-1] if header else 0, dialect, marked)


def _column(name: str, cells: tuple[Cell, ...], decimal: str) -> Column:
    text = pa.chunked_array([spell_all(cells, decimal)], pa.string())
    return Column(name, text, originals=np.fromiter(cells, object, len(cells)))
