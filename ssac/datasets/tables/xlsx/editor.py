"""Writes a table back into the workbook that it came from.

Only the XML of changed cells is replaced. Loading and saving with openpyxl would lose charts, pictures, pivot tables
and the saved values of formulas.
"""

import re

from ssac.datasets.tables.table import Table
from ssac.datasets.tables.xlsx.cells import Range
from ssac.datasets.tables.xlsx.changes import find_changes
from ssac.datasets.tables.xlsx.filters import edit_filter, edit_filter_name, edit_table, refitted
from ssac.datasets.tables.xlsx.markup import Element, Splice, parse, spliced, start_tag
from ssac.datasets.tables.xlsx.reader import XlsxOrigin
from ssac.datasets.tables.xlsx.sheet_editor import SheetEditor
from ssac.datasets.tables.xlsx.workbook import Workbook

_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def changed_parts(table: Table, origin: XlsxOrigin, workbook: Workbook) -> dict[str, bytes]:
    changes = find_changes(table, origin)
    if not changes.cells:
        return {}
    read, part = workbook.archive.read, origin.sheet.part
    xml, root = read(part), parse(read(workbook.part))
    sheet = SheetEditor(changes.cells, workbook.styles)
    sheet.edit(xml)
    calculating = [other for entry in workbook.sheets if _FORMULA.search(other := read(entry.part))]
    root_splices = [_recalculation(root)] if calculating and not workbook.awaits_calculation else []
    element = sheet.others.get("autoFilter")
    if element and "ref" in element.attributes:
        block = Range.of(element.attributes["ref"])
        if block.top <= table.header_number <= block.bottom and (fitted := refitted(block, changes.headers)) != block:
            sheet.splices += edit_filter(element, fitted.right)
            root_splices += edit_filter_name(root, origin.sheet.position, fitted)
    parts = {part: spliced(xml, sheet.splices), workbook.part: spliced(root.xml, root_splices)}
    for name in workbook.related(part, "table").values():
        parts[name] = edit_table(read(name), table.header_number, changes.headers, [*calculating, root.xml])
    return parts


def _recalculation(root: Element) -> Splice:
    """Ask for the formulas to be calculated on opening, since some may depend on the new cells."""
    if settings := root.all("calcPr"):
        return settings[0].with_attributes(fullCalcOnLoad="1")
    start = max(child.stop for child in root.children if child.name in _BEFORE_CALCULATION)
    return start, start, start_tag(f"{root.prefix}calcPr", {"fullCalcOnLoad": "1"}, is_empty=True).encode()
