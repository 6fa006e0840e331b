"""Reads the cells of one sheet."""

from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_excel, from_ISO8601

from ssac.datasets.tables.xlsx.cells import BLANK, GENERAL, Cell, Range, Style, check_size, unescaped
from ssac.datasets.tables.xlsx.workbook import Workbook

Rows = dict[int, list[Cell]]
"""The rows that are not empty, by number, each without the blanks at its end."""

_is_duration = cache(is_timedelta_format)


def place_of(reference: str | None, previous: int) -> int:
    """A cell that gives no address follows the one before it."""
    return column_index_from_string(reference.rstrip("0123456789")) - 1 if reference else previous + 1


def number_of(reference: str | None, previous: int) -> int:
    number = int(float(reference)) if reference else previous + 1
    if number <= previous:
        raise ValueError("The rows are out of order.")
    return number


class SheetReader:
    """Its attributes are complete once `rows` has run to the end."""

    def __init__(self, workbook: Workbook, part: str) -> None:
        self.workbook, self.part = workbook, part
        self.merged: list[Range] = []
        self.formulas: list[tuple[int, int, Any]] = []
        """The row, place and saved value of each formula. The value is None if none was saved."""
        self.width = 0
        """The number of columns up to the last with a value or a formula."""

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        number = n_cells = 0
        for element in self.workbook.elements(self.part, "row", "mergeCell"):
            if element.tag.endswith("mergeCell"):
                self.merged.append(Range.of(element.attrib["ref"]))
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
            style = styles.get(element.get("s", "0"), GENERAL)
            value = self._value(element, element.findtext(value_tag), style)
            if element.find(formula_tag) is not None:
                self.formulas.append((number, place, value))
                self.width = max(self.width, place + 1)
            if value is not None:
                if place >= len(cells):
                    cells += [BLANK] * (place + 1 - len(cells))
                cells[place] = value, style
        return cells

    def _value(self, cell: Element, text: str | None, style: Style) -> Any:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            item = cell.find(self.workbook.namespace + "is")
            return None if item is None else self.workbook.text_of(item)
        if not text:
            return text if kind == "str" else None
        if kind == "n":
            number = int(text) if text.lstrip("-").isdecimal() else float(text)
            return self._date(number, style) if style.is_date else number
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
