"""Writes a workbook: the one that the table came from, with its changes, or else a new one."""

import io
from typing import IO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.cell import get_column_letter
from openpyxl.xml.constants import ARC_CONTENT_TYPES, SHEET_MAIN_NS, XLSM, XLSX

from ssac.datasets.tables.citations.fields import is_citations
from ssac.datasets.tables.citations.long_cells import with_cells_cut
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Table
from ssac.datasets.tables.xlsx.cells import GENERAL, MAX_CHARACTERS, Cell, Range, cell_xml, check_size
from ssac.datasets.tables.xlsx.changes import computed_cells
from ssac.datasets.tables.xlsx.editor import changed_parts
from ssac.datasets.tables.xlsx.reader import XlsxOrigin
from ssac.datasets.tables.xlsx.workbook import Workbook, reporting_damage


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    if isinstance(table.origin, XlsxOrigin):
        workbook = Workbook(table.origin.data)
        with reporting_damage("a part of the input is damaged or unusual ({}). Save it again as xlsx, or write CSV."):
            content = workbook.packed(changed_parts(table, table.origin, workbook) | _file_type(workbook, extension))
    elif in_place:
        raise TableError("writing over it would lose all that it holds beside these cells. Choose another name.")
    else:
        table = with_cells_cut(table, MAX_CHARACTERS) if is_citations(table) else table
        workbook, parts = _new_workbook(table.with_skipped())
        content = workbook.packed(parts | _file_type(workbook, extension))
    stream.write(content)


def _file_type(workbook: Workbook, extension: str) -> dict[str, bytes]:
    """Excel refuses a workbook whose declared type is not that of its extension."""
    if extension == ".xlsx" and workbook.related(workbook.part, "vbaProject"):
        raise TableError("an xlsx file has no room for the input's macros. End the name in .xlsm.")
    other, wanted = (XLSX, XLSM) if extension == ".xlsm" else (XLSM, XLSX)
    return {ARC_CONTENT_TYPES: workbook.archive.read(ARC_CONTENT_TYPES).replace(other.encode(), wanted.encode())}


def _new_workbook(table: Table) -> tuple[Workbook, dict[str, bytes]]:
    """An empty workbook with the table's number formats, and the sheet to put in it."""
    width = len(table.columns)
    check_size(table.n_rows + 1, width, (table.n_rows + 1) * width)
    table = table.dense()
    columns = [_cells(table, j) for j in range(width)]
    empty, content = openpyxl.Workbook(), io.BytesIO()
    empty.active.title = table.dialect.sheet or "Sheet"
    styles = {}
    for number_format in dict.fromkeys(style.number_format for cells in columns for _, style in cells):
        sample = WriteOnlyCell(empty.active)
        sample.number_format = number_format
        styles[number_format] = sample.style_id
    empty.save(content)
    workbook = Workbook(content.getvalue())
    return workbook, {workbook.sheets[0].part: _sheet_xml(columns, styles)}


def _cells(table: Table, j: int) -> list[Cell]:
    """The column's header and cells."""
    column = table.columns[j]
    cells = computed_cells(column, table.decimal)
    if table.dialect.extension in (".xlsx", ".xlsm") and column.originals is not None:
        cells = [original or cell for original, cell in zip(column.originals, cells, strict=True)]
    return [(column.header, GENERAL), *cells]


def _sheet_xml(columns: list[list[Cell]], styles: dict[str, int]) -> bytes:
    """openpyxl's own writer rounds numbers to 16 digits, and refuses control characters."""
    letters = [get_column_letter(place + 1) for place in range(len(columns))]
    used = Range(1, 0, len(columns[0]), len(columns) - 1)
    xml = io.BytesIO()
    xml.write(f'<worksheet xmlns="{SHEET_MAIN_NS}"><dimension ref="{used}"/><sheetData>'.encode())
    for number, row in enumerate(zip(*columns, strict=True), 1):
        cells = "".join(
            cell_xml(f"{letter}{number}", value, styles[style.number_format])
            for letter, (value, style) in zip(letters, row, strict=True)
            if value != ""
        )
        xml.write(f'<row r="{number}">{cells}</row>'.encode())
    xml.write(b"</sheetData></worksheet>")
    return xml.getvalue()
