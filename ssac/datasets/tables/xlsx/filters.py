"""Keeps Excel's filters and table objects in step with the columns.

Added columns must join them: sorting by a filter moves only the cells in its range, and would part rows from results.
"""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape

from openpyxl.utils.cell import absolute_coordinate

from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.xlsx.cells import Range, escaped, unescaped
from ssac.datasets.tables.xlsx.markup import Element, Splice, parse, spliced, start_tag


def refitted(block: Range, headers: dict[int, str]) -> Range:
    """The range with the columns that are added at its right, and without those that are gone from there."""
    right = block.right
    while headers.get(right + 1):
        right += 1
    while right > block.left and headers.get(right) == "":
        right -= 1
    return block._replace(right=right)


def edit_filter(element: Element, right: int) -> Iterator[Splice]:
    """Move the right edge of a filter or a table object, and drop criteria that it leaves outside."""
    block = Range.of(element.attributes["ref"])
    if right == block.right:
        return
    yield element.with_attributes(ref=str(block._replace(right=right)))
    for child in element.children:
        if child.name == "autoFilter":
            yield from edit_filter(child, right)
        is_outside = child.name == "filterColumn" and block.left + int(child.attributes["colId"]) > right
        if is_outside or (child.name == "sortState" and right < block.right):
            yield child.replaced("")


def edit_filter_name(workbook: Element, position: int, block: Range) -> Iterator[Splice]:
    """The workbook repeats the range of each sheet's filter under a hidden name."""
    wanted = {"name": "_xlnm._FilterDatabase", "localSheetId": str(position)}
    for names in workbook.all("definedNames"):
        for name in names.children:
            mark = name.xml.rfind(b"!", name.content_start, name.content_stop)
            if wanted.items() <= name.attributes.items() and mark >= 0:
                yield mark + 1, name.content_stop, absolute_coordinate(str(block)).encode()


def edit_table(xml: bytes, header_number: int, headers: dict[int, str], formulas: list[bytes]) -> bytes:
    """A table object repeats its header cells, and Excel refuses a file in which the two differ.

    `formulas` are the parts in which a formula may name one of its columns.
    """
    table = parse(xml)
    block, title = Range.of(table.attributes["ref"]), table.attributes["displayName"]
    if block.top != header_number or table.attributes.get("headerRowCount") == "0":
        return xml
    is_linked = table.attributes.get("tableType", "worksheet") != "worksheet"  # Its source sets its columns.
    fitted = block if is_linked else refitted(block, headers)
    (listing,) = table.all("tableColumns")
    columns = dict(zip(block.places, listing.all("tableColumn"), strict=True))
    old = {place: unescaped(column.attributes["name"]) for place, column in columns.items()}
    new = {place: (headers if place in headers else old)[place] for place in fitted.places}
    if new == old:
        return xml
    remedy = "In Excel, convert the table to a range; or write CSV."
    if len({name.casefold() for name in new.values() if name}) < len(new):
        raise TableError(f"the Excel table {title!r} would have a column with no name of its own. {remedy}")
    splices = [*edit_filter(table, fitted.right), listing.with_attributes(count=str(len(new)))]
    for place, column in columns.items():
        if new.get(place) == old[place]:
            continue
        if any(_names_column(part, title, old[place]) for part in formulas):
            raise TableError(f"a formula uses {title}[{old[place]}], which would be renamed or removed. {remedy}")
        splices.append(column.with_attributes(name=_name(new[place])) if place in new else column.replaced(""))
    first_id = max(int(column.attributes["id"]) for column in columns.values()) + 1
    for i, place in enumerate(range(block.right + 1, fitted.right + 1), first_id):
        tag = start_tag(f"{listing.prefix}tableColumn", {"id": str(i), "name": _name(new[place])}, is_empty=True)
        splices.append((listing.content_stop, listing.content_stop, tag.encode()))
    return spliced(xml, splices)


def _name(header: str) -> str:
    return escaped(header).replace("\n", "_x000a_")


def _names_column(xml: bytes, table: str, column: str) -> bool:
    reference = escape("[" + re.sub(r"[][#']", r"'\g<0>", column) + "]")
    return reference.encode() in xml and f"{table}[".encode() in xml
