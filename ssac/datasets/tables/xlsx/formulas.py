"""What a sheet's formulas tell: which values can't be trusted, and which rows summarise others."""

from collections import Counter, defaultdict

from ssac.core.wording import counted
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.xlsx.cells import BLANK, address
from ssac.datasets.tables.xlsx.sheet import Rows, SheetReader

_RECALCULATE = "recalculate the workbook in a spreadsheet, and save it"


def doubt_formulas(sheet: SheetReader, rows: Rows) -> list[Guess]:
    """Say which formulas have no value to trust. Those whose value is only a placeholder are blanked in `rows`."""
    unsaved = [(number, place) for number, place, value in sheet.formulas if value is None]
    is_stale = sheet.workbook.awaits_calculation and len(unsaved) < len(sheet.formulas)
    if is_stale and all(value in (None, 0) and value is not False for _, _, value in sheet.formulas):
        for number, place, value in sheet.formulas:  # XlsxWriter, which calculates nothing, saves 0 for each.
            if value is not None:
                rows[number][place] = BLANK
        unsaved, is_stale = [(number, place) for number, place, _ in sheet.formulas], False
    guesses = []
    if unsaved:
        taken = f"a gap stands for {counted(len(unsaved), 'formula')} with no saved value, from {address(*unsaved[0])}"
        guesses.append(Guess(taken, _RECALCULATE))
    if is_stale:
        guesses.append(Guess("the formulas' saved values hold, though cells may have changed since", _RECALCULATE))
    return guesses


def summary_rows(sheet: SheetReader, rows: Rows) -> list[int]:
    """The rows with more formulas over their own columns than typed numbers. A record may have one, to fill a gap."""
    computed = {(number, place) for number, place, _ in sheet.formulas if number in sheet.summaries}
    n_typed = Counter(
        number
        for number in sheet.summaries
        for place, (value, _) in enumerate(rows.get(number, ()))
        if isinstance(value, int | float) and (number, place) not in computed
    )
    found = [number for number, count in sheet.summaries.items() if count > n_typed[number] and number in rows]
    return found if len(found) < len(rows) / 2 else []  # Else each row is computed from those before it.


def formula_rows(sheet: SheetReader) -> dict[int, list[range]]:
    """By place, the numbers of the rows that formulas compute."""
    found = defaultdict(list)
    for number, place, _ in sheet.formulas:
        found[place].append(range(number, number + 1))
    for block in sheet.arrays:
        for place in range(block.left, min(block.right + 1, sheet.width)):
            found[place].append(block.rows)
    return dict(found)
