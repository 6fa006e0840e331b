"""Reads and writes one sheet of an Excel workbook. A cell keeps its value and its number format."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import islice, zip_longest
from typing import IO, Any

import numpy as np
import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.guesses.layout import HEAD_ROWS, find_table, split_head
from ssac.datasets.tables.limits import TableError, check_expansion
from ssac.datasets.tables.table import Dialect, Table

MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_CHARACTERS = 1_048_576, 16_384, 20_000_000, 32_767
Cell = tuple[Any, str]
"""A value and its number format."""
_BLANK: Cell = ("", "General")


def read(data: bytes, dialect: Dialect) -> Table:
    try:
        rows, dialect = _load(data, dialect)
    except (TableError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part makes its parsers raise.
        cause = type(error).__name__
        raise TableError(f"it is empty, damaged or no xlsx workbook ({cause}). Save it again as xlsx.") from None
    table = _table(rows, dialect)
    # Text cells with decimal commas settle the mark, and then true numbers are spelt with it too.
    return _table(rows, table.dialect) if table.decimal == "," and not dialect.decimal else table


def _table(rows: list[tuple[int, list[Cell]]], dialect: Dialect) -> Table:
    decimal = dialect.decimal or "."
    head = [(number, [_spell(cell, decimal) for cell in row]) for number, row in rows[:HEAD_ROWS]]
    header_number, header, _ = split_head(head, dialect)
    body = [(number, row) for number, row in rows if number > header_number]
    _check_size(len(body), max(len(row) for _, row in rows))
    by_column = zip_longest(*(row for _, row in body), fillvalue=_BLANK)
    columns = [
        _column(name or "", cells or (_BLANK,) * len(body), decimal) for name, cells in zip_longest(header, by_column)
    ]
    return find_table(columns, np.array([number for number, _ in body]), header_number, dialect)


def _load(data: bytes, dialect: Dialect) -> tuple[list[tuple[int, list[Cell]]], Dialect]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile
    check_expansion(len(data), sum(part.file_size for part in parts))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles and drawings.
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        with closing(workbook):
            sheet = _choose_sheet(workbook.worksheets, dialect.sheet)
            has_others = len(workbook.sheetnames) > 1
            return list(_rows(sheet)), replace(dialect, sheet=sheet.title, has_other_sheets=has_others)


def _choose_sheet(sheets: list[Any], name: str | None) -> Any:
    """The named sheet, or else the only visible one that holds a table."""
    if name is not None:
        fits = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
    else:
        sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        fits = sheets if len(sheets) == 1 else list(filter(_holds_table, sheets)) or sheets[:1]
    if len(fits) != 1:
        problem = "several sheets hold a table" if name is None else f"no sheet is named {name!r}"
        raise TableError(f"{problem}. Choose with --sheet: {', '.join(repr(s.title) for s in fits or sheets)}.")
    return fits[0]


def _holds_table(sheet: Any) -> bool:
    rows = (row for _, row in islice(_rows(sheet), HEAD_ROWS))
    return sum(len(row) - row.count(_BLANK) > 1 for row in rows) > 1


def _rows(sheet: Any) -> Iterator[tuple[int, list[Cell]]]:
    """The rows that are not empty, each with its number."""
    sheet.reset_dimensions()  # The declared size is often wrong, and may be absurd.
    n_cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        n_cells += len(row)
        if number > MAX_ROWS or n_cells > MAX_CELLS:
            _check_size(number, 1, n_cells)
        cells = [_BLANK if cell.value is None else (cell.value, cell.number_format) for cell in row]
        while cells and cells[-1] is _BLANK:
            cells.pop()
        if any(str(value).strip() for value, _ in cells):
            yield number, cells


def _check_size(n_rows: int, n_columns: int, n_cells: int = 0) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or max(n_cells, n_rows * n_columns) > MAX_CELLS:
        raise TableError(
            f"a sheet may have {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells, "
            "and this table has more. Use CSV or Parquet."
        )


def _column(name: str, cells: tuple[Cell, ...], decimal: str) -> Column:
    text = pa.chunked_array([[_spell(cell, decimal) for cell in cells]], pa.string())
    return Column(name, text, originals=np.fromiter(cells, object, len(cells)))


def _spell(cell: Cell, decimal: str) -> str:
    """The cell as text, with the zeros that its format pads it with, but never rounded."""
    value, number_format = cell
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    if (padding := _padding(number_format)) and abs(value) < 1e15 and float(padded := format(value, padding)) == value:
        return padded.replace(".", decimal)
    return repr(value).replace(".", decimal)


@cache
def _padding(number_format: str) -> str | None:
    match = re.fullmatch(r"(0{1,20})(?:\.(0{1,20}))?", number_format)
    return match and f"0{len(number_format)}.{len(match[2] or '')}f"


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    if in_place and table.dialect.has_other_sheets:
        raise TableError("writing over it would lose its other sheets. Choose another name.")
    _check_size(table.n_rows + 1, len(table.columns))
    table = table.dense()
    columns = [_cells(table, j) for j in range(len(table.columns))]
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet(table.dialect.sheet)
    for row in zip(*columns, strict=True):
        sheet.append([_sheet_cell(sheet, *cell) for cell in row])
    workbook.save(stream)


def _cells(table: Table, j: int) -> list[Cell]:
    """The column's header and cells."""
    column = table.columns[j]
    if column.is_number or pa.types.is_boolean(column.cells.type):
        values = column.cells.to_pylist()
        cells = [_BLANK if v is None or v != v else (v if abs(v) < 1e15 else str(v), "General") for v in values]
    else:
        cells = [_typed(text, table.decimal) for text in table.spelt(j).to_pylist()]
    if table.dialect.extension == ".xlsx" and column.originals is not None:
        cells = [original or cell for original, cell in zip(column.originals, cells, strict=True)]
    cells.insert(0, (column.header, "General"))
    for row, (value, _) in enumerate(cells):
        if isinstance(value, str) and (len(value) > MAX_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(value)):
            place = table.place(row - 1, j) if row else f"the name of column {j + 1}"
            raise TableError(
                f"{place} holds a control character or over {MAX_CHARACTERS:,} characters, "
                "which xlsx can't store. Use CSV or Parquet."
            )
    return cells


def _typed(text: str, decimal: str) -> Cell:
    """A number in a format that shows it as it was spelt, or else text."""
    match = re.fullmatch(rf"-?(?:0|[1-9][0-9]{{0,14}})(?:[{decimal}]([0-9]{{1,20}}))?", text)
    if not match:
        return text, "General"
    if not match[1]:
        return int(text), "General"
    return float(text.replace(decimal, ".")), "0." + "0" * len(match[1]) if text.endswith("0") else "General"


def _sheet_cell(sheet: Any, value: Any, number_format: str) -> Any:
    is_text = isinstance(value, str)
    if number_format == "General" and not (is_text and value.startswith(("=", "#"))):
        return None if value == "" else value
    cell = WriteOnlyCell(sheet, value)
    cell.number_format = number_format
    if is_text:
        cell.data_type = "s"  # Not a formula.
    return cell
