"""A sheet's cells: their addresses, their spelling as text, and their XML."""

import datetime
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, Self
from xml.sax.saxutils import escape as escape_xml

from openpyxl.utils.cell import get_column_letter, range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape

from ssac.datasets.tables.limits import TableError

MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_CHARACTERS = 1_048_576, 16_384, 20_000_000, 32_767
_NUMBERS = frozenset({int, float})
_CONTROL = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(rf"[{_CONTROL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_CONTROL}])")


class Style(NamedTuple):
    number_format: str = "General"
    id: int = 0
    """Its position among the workbook's styles."""
    is_date: bool = False


Cell = tuple[Any, Style]
GENERAL = Style()
BLANK: Cell = ("", GENERAL)


class Range(NamedTuple):
    """A block of cells, with its edges. Rows count from 1, as in the sheet, and columns from 0, as `Column.place`."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, reference: str) -> Self:
        left, top, right, bottom = range_boundaries(reference)
        return cls(top or 1, (left or 1) - 1, bottom or MAX_ROWS, (right or MAX_COLUMNS) - 1)

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def places(self) -> range:
        return range(self.left, self.right + 1)

    def __str__(self) -> str:
        return f"{address(self.top, self.left)}:{address(self.bottom, self.right)}"


def address(row: int, place: int) -> str:
    return f"{get_column_letter(place + 1)}{row}"


def check_size(n_rows: int, n_columns: int, n_cells: int) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or n_cells > MAX_CELLS:
        raise TableError(
            f"a sheet may have {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells, "
            "and this table has more. Use CSV or Parquet."
        )


def spell(cell: Cell, decimal: str) -> str:
    """The cell as text, with the zeros that its format pads it with, but never rounded."""
    value, style = cell
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta) and value.days > 0:  # As 30:00:00, which is no sentence.
        hours, rest = str(value - datetime.timedelta(value.days)).split(":", 1)
        return f"{24 * value.days + int(hours)}:{rest}"
    if not isinstance(value, int | float):
        return str(value)
    padding = _padding(style.number_format)
    if padding and abs(value) < 1e15 and float(padded := format(value, padding)) == value:
        return padded.replace(".", decimal)
    return repr(value).replace(".", decimal)


def spell_all(cells: Iterable[Cell], decimal: str) -> list[str]:
    """As `spell`, which is not called for the usual cell: a number that its format does not pad."""
    return [
        repr(cell[0]).replace(".", decimal)
        if type(cell[0]) in _NUMBERS and not _padding(cell[1].number_format)
        else spell(cell, decimal)
        for cell in cells
    ]


@cache
def _padding(number_format: str) -> str | None:
    match = re.fullmatch(r"(0{1,20})(?:\.(0{1,20}))?", number_format)
    return match and f"0{len(number_format)}.{len(match[2] or '')}f"


def typed(text: str, decimal: str) -> Cell:
    """A number in a format that shows it as it was spelt, or else text."""
    match = re.fullmatch(rf"-?(?:0|[1-9][0-9]{{0,14}})(?:[{decimal}]([0-9]{{1,20}}))?", text)
    if not match:
        return text, GENERAL
    if not match[1]:
        return int(text), GENERAL
    return float(text.replace(decimal, ".")), Style("0." + "0" * len(match[1])) if text.endswith("0") else GENERAL


def escaped(text: str) -> str:
    """With `_x000B_` for a character that XML has no room for, and `_x005F_` before text that looks like that."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins the halves of emoji.


def cell_xml(reference: str, value: Any, style: int, prefix: str = "") -> str:
    """Text is stored in the cell itself, where nothing takes it for a formula. `prefix` is the sheet's namespace."""
    start = f'<{prefix}c r="{reference}" s="{style}"' if style else f'<{prefix}c r="{reference}"'
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise TableError(
                f"cell {reference} would hold over {MAX_CHARACTERS:,} characters, which xlsx can't store. "
                "Use CSV or Parquet."
            )
        text = escape_xml(escaped(value), {"\r": "&#13;"})
        content = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
        return f'{start} t="inlineStr">{content}</{prefix}c>'
    if isinstance(value, bool):
        start, value = f'{start} t="b"', int(value)
    number = value if isinstance(value, int | float) else to_excel(value)
    return f"{start}><{prefix}v>{number!r}</{prefix}v></{prefix}c>"
