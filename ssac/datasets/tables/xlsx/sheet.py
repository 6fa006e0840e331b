"""Reads the cells of one sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.cell import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import from_excel, from_ISO8601

from ssac.datasets.tables.xlsx.cells import BLANK, GENERAL, Cell, Range, Style, check_size, unescaped
from ssac.datasets.tables.xlsx.workbook import Workbook

Rows = dict[int, list[Cell]]
"""The rows that are not empty, by number, each without the blanks at its end."""

_STATISTIC = re.compile(
    r"(?i)\b(?:SUM|AVERAGE|STDEV|VAR|MEDIAN|MIN|MAX|COUNT|SUBTOTAL|AGGREGATE|QUARTILE|PERCENTILE|GEOMEAN)[A-Z.]*\("
)
_COLUMN_RANGE = re.compile(r"(?<![!\w$])\$?([A-Z]+)\$?\d+:\$?\1\$?\d+")
_is_duration = cache(is_timedelta_format)


def place_of(reference: str | None, previous: int) -> int:
    """A cell that gives no address follows the one before it."""
    return column_index_from_string(reference.rstrip("0123456789")) - 1 if reference else previous + 1


def number_of(reference: str | None, previous: int) -> int:
    number = int(float(reference)) if reference else previous + 1
    if number <= previous:
        raise ValueError("The rows are out of order.")
    return number


def _is_summary(formula: str, place: int) -> bool:
    """As `AVERAGE(B2:B21)` is in column B, and `SUBTOTAL(109,Trial[age])` under an Excel table."""
    if not _STATISTIC.search(formula):
        return False
    is_table_total = formula.startswith("SUBTOTAL(") and "[" in formula and "#This Row" not in formula
    return is_table_total or get_column_letter(place + 1) in _COLUMN_RANGE.findall(formula)


class SheetReader:
    """Its attributes are complete once `rows` has run to the end."""

    def __init__(self, workbook: Workbook, part: str) -> None:
        self.workbook, self.part = workbook, part
        self.merged: list[Range] = []
        self.formulas: list[tuple[int, int, Any]] = []
        """The row, place and saved value of each formula. The value is None if none was saved."""
        self.arrays: list[Range] = []
        """The cells that each array formula fills."""
        self.summaries = Counter[int]()
        """By row, how many formulas give a statistic of their own column."""
        self._shared: dict[str, bool] = {}
        self.width = 0
        """The number of columns up to the last with a value or a formula."""

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        number = n_cells = 0
        row_tag, merged_tag = self.workbook.namespace + "row", self.workbook.namespace + "mergeCell"
        for element in self.workbook.elements(self.part, "sheetData", "mergeCells"):
            if element.tag == merged_tag:
                self.merged.append(Range.of(element.attrib["ref"]))
            if element.tag != row_tag:
                continue
            number = number_of(element.get("r"), number)
            cells = self._cells(element, number)
            n_cells += len(cells)
            self.width = max(self.width, len(cells))
            check_size(number, self.width, n_cells)
            if any(value != "" for value, _ in cells):
                yield number, cells

    def _cells(self, row: Element, number: int) -> list[Cell]:
        namespace, styles = self.workbook.namespace, self.workbook.styles
        value_tag, formula_tag = namespace + "v", namespace + "f"
        cells: list[Cell] = []
        place = -1
        for element in row.findall(namespace + "c"):
            place = place_of(element.get("r"), place)
            style, kind = styles.get(element.get("s", "0"), GENERAL), element.get("t", "n")
            text = formula = None
            for child in element[:]:  # A list is quicker to go through than an element.
                if child.tag == value_tag:
                    text = child.text or ""
                elif child.tag == formula_tag:
                    formula = child
            if text and kind == "n":
                value = float(text) if "." in text or not text.lstrip("-").isdecimal() else int(text)
                cell = self._date(value, style) if style.is_date else value, style
            else:
                cell = self._other_value(element, kind, text), style
            if formula is not None:
                self.formulas.append((number, place, cell[0]))
                self._note_formula(formula, number, place)
                self.width = max(self.width, place + 1)
            if cell[0] is None:
                continue
            if place == len(cells):
                cells.append(cell)
            else:
                cells += [BLANK] * (place + 1 - len(cells))
                cells[place] = cell
        return cells

    def _note_formula(self, formula: Element, number: int, place: int) -> None:
        is_summary = _is_summary(formula.text or "", place)
        if formula.get("t") == "shared":  # Only the first of a run of copies has the text.
            is_summary = self._shared.setdefault(formula.get("si", ""), is_summary)
        elif formula.get("t") in ("array", "dataTable"):
            self.arrays.append(Range.of(formula.attrib["ref"]))
        if is_summary:
            self.summaries[number] += 1

    def _other_value(self, cell: Element, kind: str, text: str | None) -> Any:
        """Of a cell that holds no number."""
        if kind == "inlineStr":
            item = cell.find(self.workbook.namespace + "is")
            return None if item is None else self.workbook.text_of(item)
        if not text:
            return text if kind == "str" else None
        if kind == "s":
            return self.workbook.strings[int(text)]
        if kind == "b":
            return text in ("1", "true")
        return from_ISO8601(text) if kind == "d" else unescaped(text)

    def _date(self, number: float, style: Style) -> Any:
        try:
            return from_excel(number, self.workbook.epoch, timedelta=_is_duration(style.number_format))
        except (OverflowError, ValueError):  # Past the year 9999.
            return number
