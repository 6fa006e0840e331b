"""Points out a column whose number formats show different units."""

import re

from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.numbers import SIGNS
from ssac.datasets.tables.table import Table
from ssac.datasets.tables.xlsx.workbook import Workbook


def unit_guesses(table: Table, workbook: Workbook) -> list[Guess]:
    signs = {style.number_format: _sign(style.number_format) for style in workbook.styles.values()}
    guesses = []
    for name, column in zip(table.names, table.columns, strict=True) if any(signs.values()) else ():
        assert column.originals is not None
        numbers = ((value, style) for value, style in column.originals if type(value) in (int, float) and value)
        # A bare 0.24 beside 25% has only lost its format.
        found = {sign for value, style in numbers if (sign := signs.get(style.number_format, "")) or abs(value) > 1}
        if len(found - {""}) > 1 or found == {"%", ""}:
            shown = " and ".join(sign or "no sign" for sign in sorted(found, reverse=True))
            taken = f"the numbers in {name} are in one unit, though they are shown with {shown}"
            guesses.append(Guess(taken, f"convert them, or {option('--ignore', [name])}"))
    return guesses


def _sign(number_format: str) -> str:
    """In `[$€-407]` the dollar only starts a locale."""
    found = re.search(f"[{SIGNS}]", number_format.replace("[$", "["))
    return found[0] if found else ""
