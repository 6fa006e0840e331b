"""Puts new cells in a sheet's XML, and leaves the rest of it as it is."""

from collections.abc import Mapping

from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.xlsx.cells import GENERAL, Cell, Range, Style, address, cell_xml
from ssac.datasets.tables.xlsx.markup import Element, Splice, elements, spliced, start_tag
from ssac.datasets.tables.xlsx.sheet import number_of, place_of


class SheetEditor:
    def __init__(self, cells: dict[int, dict[int, Cell]], styles: Mapping[str | None, Style]) -> None:
        self.cells, self.styles = cells, styles
        self.splices: list[Splice] = []
        self.others: dict[str, Element] = {}
        """What the sheet holds beside its rows, by name."""
        self._width = 1
        self._computed_to: dict[int, int] = {}
        """By place, the last row that an array formula fills."""

    def edit(self, xml: bytes) -> None:
        """Note in `splices` what puts the cells in."""
        waiting, number = sorted(self.cells, reverse=True), 0
        for element in elements(xml, ("worksheet", "sheetData")):
            if element.name != "row":
                self.others[element.name] = element
                continue
            number = number_of(element.attributes.get("r"), number)
            while waiting and waiting[-1] <= number:
                if (absent := waiting.pop()) < number:
                    row = self._row_xml(absent, {}, {}, element.prefix)
                    self.splices.append((element.start, element.start, row))
            self._edit_row(element, number)
        if dimension := self.others.get("dimension"):
            self.splices.append(dimension.with_attributes(ref=str(Range(1, 0, number, self._width - 1))))

    def _edit_row(self, row: Element, number: int) -> None:
        old, place = {}, -1
        for cell in row.all("c"):
            place = place_of(cell.attributes.get("r"), place)
            old[place] = cell
            for formula in cell.all("f"):
                is_array = formula.attributes.get("t") in ("array", "dataTable")
                block = Range.of(formula.attributes["ref"]) if is_array else Range(number, place, number, place)
                self._computed_to |= dict.fromkeys(block.places, block.bottom)
        if self.cells.get(number):
            extras = b"".join(row.xml[child.start : child.stop] for child in row.children if child.name != "c")
            self.splices.append((row.start, row.stop, self._row_xml(number, row.attributes, old, row.prefix, extras)))
        else:
            self._width = max(self._width, place + 1)

    def _row_xml(
        self, number: int, attributes: dict[str, str], old: dict[int, Element], prefix: str, extras: bytes = b""
    ) -> bytes:
        new = self.cells[number]
        cells = {place: _addressed(cell, number, place) for place, cell in old.items() if place not in new}
        for place, (value, style) in new.items():
            reference = address(number, place)
            if self._computed_to.get(place, 0) >= number:
                raise TableError(
                    f"cell {reference} holds a formula, which a new value would replace. "
                    "Leave its column out with --ignore, turn its formulas into values, or write CSV."
                )
            if value != "":
                cells[place] = cell_xml(reference, value, self._style(old.get(place), style).id, prefix).encode()
        self._width = max(self._width, max(cells, default=0) + 1)
        # `spans` is an optional hint at the columns in use, which may no longer be right.
        attributes = {name: value for name, value in attributes.items() if name != "spans"} | {"r": str(number)}
        content = b"".join(cells[place] for place in sorted(cells))
        return start_tag(f"{prefix}row", attributes).encode() + content + extras + f"</{prefix}row>".encode()

    def _style(self, old: Element | None, usual: Style) -> Style:
        """The cell's own style, unless it has none or that would turn a number into a date."""
        own = self.styles.get(old.attributes.get("s"), GENERAL) if old else GENERAL
        return own if own.id and own.is_date == usual.is_date else usual


def _addressed(cell: Element, number: int, place: int) -> bytes:
    """The cell's XML, with an address so that it stays in place when its neighbours change."""
    xml = cell.xml[cell.start : cell.stop]
    if "r" in cell.attributes:
        return xml
    start, stop, tag = cell.with_attributes(r=address(number, place))
    return spliced(xml, [(0, stop - start, tag)])
