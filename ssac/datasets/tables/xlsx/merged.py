"""What merged cells mean in a table: a value for several rows, or a header of several rows."""

from collections import defaultdict

from ssac.datasets.tables.xlsx.cells import BLANK, Cell, Range, check_size
from ssac.datasets.tables.xlsx.sheet import Rows

_MAX_HEADER_ROWS = 3


def header_rows(rows: Rows, merged: list[Range], number: int, is_given: bool) -> range:
    """The rows of the header in row `number`. There are several if it has groups of columns."""
    near = [
        block
        for block in merged
        if max(abs(block.top - number) + 1, len(block.rows)) <= _MAX_HEADER_ROWS and _first_cell(rows, block)[0] != ""
    ]
    crossing = [block for block in near if number in block.rows]
    top = min((block.top for block in crossing), default=number)
    bottom = max((block.bottom for block in crossing), default=number)
    if bottom == top and not is_given:
        if any(_heads_names(rows, block) for block in crossing):
            bottom += 1
        elif any(b.bottom == top - 1 and not _is_alone(rows, b) and _heads_names(rows, b) for b in near):
            top -= 1
    # A lower name stands under a group, or under nothing. Other values there are data, beside a merged note.
    grouped = {j for b in near if b.right > b.left and top <= b.top < bottom for j in b.places}
    named = _filled_places(rows, number) - grouped
    is_header = not any(named & _filled_places(rows, n) for n in range(number + 1, bottom + 1))
    return range(top, (bottom if is_header else number) + 1)


def _filled_places(rows: Rows, number: int) -> set[int]:
    return {j for j, (value, _) in enumerate(rows.get(number, ())) if value != ""}


def copied_down(rows: Rows, merged: list[Range]) -> Rows:
    """A copy in which a name that spans a header's rows stands in each, so that none looks as bare as a title."""
    copy = {number: list(row) for number, row in rows.items()}
    for block in merged:
        if block.left == block.right and len(block.rows) <= _MAX_HEADER_ROWS and _first_cell(rows, block)[0] != "":
            for row in (copy[number] for number in block.rows if number in copy):
                row += [BLANK] * (block.left + 1 - len(row))
                row[block.left] = _first_cell(rows, block)
    return copy


def heading_rows(rows: Rows, merged: list[Range]) -> list[int]:
    """The rows that hold only words, in a cell that spans columns."""
    wide = ((block, _first_cell(rows, block)[0]) for block in merged if block.right > block.left)
    return [block.top for block, value in wide if value and isinstance(value, str) and _is_alone(rows, block)]


def _heads_names(rows: Rows, block: Range) -> bool:
    """Whether different words stand under each of the block's columns, and numbers under those."""
    names, values = ([v for v, _ in rows.get(block.bottom + i, [])[block.left : block.right + 1]] for i in (1, 2))
    are_names = len({name for name in names if isinstance(name, str) and name}) == len(block.places) > 1
    return are_names and not all(isinstance(value, str) for value in values)


def spread(rows: Rows, merged: list[Range], first_row: int) -> None:
    """Give each merged cell's value to all that it covers, from `first_row` down.

    One that spans columns and has its row to itself is a note or a heading, and stays one cell.
    """
    last_row, n_cells = max(rows), 0
    by_top = defaultdict(list)
    for block in merged:
        if block.top >= first_row and _first_cell(rows, block)[0] != "":
            by_top[block.top].append(block)
    for top, blocks in sorted(by_top.items()):
        is_alone = _is_alone(rows, blocks[0])
        for block in blocks:
            if is_alone and block.right > block.left:
                continue
            cells = [_first_cell(rows, block)] * len(block.places)
            for number in range(top, min(block.bottom, last_row) + 1):
                row = rows.setdefault(number, [])
                n_cells += max(len(cells), block.right + 1 - len(row))
                check_size(number, block.right + 1, n_cells)
                row += [BLANK] * (block.left - len(row))
                row[block.left : block.right + 1] = cells


def _is_alone(rows: Rows, block: Range) -> bool:
    return sum(value != "" for value, _ in rows[block.top]) == 1


def _first_cell(rows: Rows, block: Range) -> Cell:
    row = rows.get(block.top, [])
    return row[block.left] if block.left < len(row) else BLANK
