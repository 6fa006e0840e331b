"""Works out which cells of its sheet a table changes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count, product
from typing import Any

import pyarrow as pa

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.numbers import PLAIN
from ssac.datasets.tables.table import Table
from ssac.datasets.tables.xlsx.cells import BLANK, GENERAL, Cell, Range, check_size, typed
from ssac.datasets.tables.xlsx.reader import XlsxOrigin


@dataclass
class Changes:
    cells: dict[int, dict[int, Cell]]
    """By row and place, the new value, and the style for a cell that has none."""
    headers: dict[int, str]
    """By place, each header that is new, and empty text for a column that is gone."""


def find_changes(table: Table, origin: XlsxOrigin) -> Changes:
    numbers = table.row_numbers.tolist()
    vacated = sorted(origin.headers.keys() - {column.place for column in table.columns})
    added = [column for column in table.columns if column.place is None]
    cells: dict[int, dict[int, Cell]] = defaultdict(dict)
    headers = dict.fromkeys(vacated, "")
    for number, place in product(numbers, vacated):
        cells[number][place] = BLANK
    for place, column in zip(_places(added, vacated, origin), added, strict=True):
        check_size(table.n_rows, place + 1, table.n_rows * len(table.columns))
        headers[place] = column.header
        for number, cell in zip(numbers, _added_cells(column, table.decimal), strict=True):
            cells[number][place] = cell
    for column in table.columns:
        if column.place is not None:
            if column.header != origin.headers[column.place]:
                headers[column.place] = column.header
            for row, cell in _filled_cells(column, table.decimal).items():
                cells[numbers[row]][column.place] = cell
    if table.header_number:
        for place, header in headers.items():
            cells[origin.name_rows.get(place, origin.names_row)][place] = header, origin.header_style
    _fit_merged(cells, origin.merged, table.header_number)
    return Changes(dict(cells), headers)


def _places(added: list[Column], vacated: list[int], origin: XlsxOrigin) -> list[int]:
    """Where earlier results stood, and then right of all cells in use."""
    earlier = {origin.headers[place]: place for place in vacated}
    if sorted(earlier) == sorted(column.header for column in added):  # Each stays where the user has moved it.
        return [earlier[column.header] for column in added]
    free = count(origin.width)
    return [vacated[i] if i < len(vacated) else next(free) for i in range(len(added))]


def computed_cells(column: Column, decimal: str) -> list[Cell]:
    """The cells of a column that is not from a workbook."""
    if column.is_number or pa.types.is_boolean(column.cells.type):
        values = column.cells.to_pylist()
        return [BLANK if v is None or v != v else (v if abs(v) < 1e15 else str(v), GENERAL) for v in values]
    return [typed(text, decimal) for text in column.spelt(decimal).to_pylist()]


def _added_cells(column: Column, decimal: str) -> list[Cell]:
    """A class such as 3.50 stays text, since the workbook may have no style that shows it so."""
    pairs = zip(computed_cells(column, decimal), column.spelt(decimal).to_pylist(), strict=True)
    return [cell if cell[1] is GENERAL else (text, GENERAL) for cell, text in pairs]


def _filled_cells(column: Column, decimal: str) -> dict[int, Cell]:
    """By row, each fill in the type and the commonest style of the column's other cells."""
    assert column.originals is not None
    rows = [row for row, original in enumerate(column.originals) if original is None]
    if not rows:
        return {}
    texts = column.spelt(decimal).to_pylist()
    known = [(text, cell) for text, cell in zip(texts, column.originals, strict=True) if text and cell]
    style = Counter(style for _, (_, style) in known).most_common(1)[0][0] if known else GENERAL
    values = {text: value for text, (value, _) in known if isinstance(value, str | int | float)}
    has_numbers = not all(isinstance(value, str) for value in values.values())

    def value_of(text: str) -> Any:
        if text in values:
            return values[text]
        if has_numbers and re.fullmatch(PLAIN, number := text.replace(decimal, ".")):
            return int(number) if number.isdecimal() else float(number)
        return text if known else typed(text, decimal)[0]

    return {row: (value_of(texts[row]), style) for row in rows}


def _fit_merged(cells: dict[int, dict[int, Cell]], merged: list[Range], header_number: int) -> None:
    """A merged range takes one value, in its first cell."""
    last_row, n_cells = max(cells, default=0), 0
    for block in merged:
        rows = range(block.top, min(block.bottom, last_row) + 1)
        n_cells += len(rows) * len(block.places)
        check_size(0, 0, n_cells)
        new = [cells[n].pop(place) for n in rows if n in cells for place in block.places if place in cells[n]]
        if not new:
            continue
        n_covered = len(block.places) * (1 if block.bottom == header_number else len(block.rows))
        if len(new) < n_covered or len({value for value, _ in new}) > 1:
            raise TableError(
                f"the cells {block} are merged, and would need different values. Unmerge them, or write CSV."
            )
        cells[block.top][block.left] = new[0]
