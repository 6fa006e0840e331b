"""A grid as booktabs floats that fit the page, at a size that can be read.

The page is not known here, so the layout is for the narrowest of the standard ones, in one column or two.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ssac.reports.latex_text import escape, width, words, wrap

if TYPE_CHECKING:
    from ssac.reports.grid import Grid

# In digits and lines of \footnotesize: the least that the article class has, from 10 to 12 points.
PAGE_WIDTH, COLUMN_WIDTH, PAGE_LINES = 77, 45, 45
_WIDEST_PAGE = 94  # Of those that hold only PAGE_LINES. A table that shrinks even there needs fewer of them.
_LEAST_SCALE = 0.7  # To keep every method in one row, a table may shrink this far: to about 6 points.
_CAPTION_SIZE = 1.3  # Its letters and lines, beside the table's.
_GAP, _BOLD, _SMALL = 1.2, 1.16, 0.94
_LABELS_WIDTH, _HEADING_WIDTH = 32, 18
_LINE = 2.3  # A line's height, in digits.
_RULES = 1.5  # The lines that a tabular's rules take.
_MAX_WAITING = 15  # LaTeX holds only so many floats that it has yet to place.
_OPENING = r"""\centering\footnotesize\setlength{\tabcolsep}{0.3em}
\providecommand{\resizebox}[3]{#3}\providecommand{\rotatebox}[2]{#2}"""
_MINUS = re.compile(r"(?:(?<!\S)|(?<=\de))-(?=\d|inf)")  # A sign, and not the hyphens of 8-0-0.
_BREAK = r"\hfil\penalty500\hfilneg{}"  # The line may end short here.
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


@dataclass(frozen=True)
class _Cell:
    code: str
    width: float
    lines: float


def latex(grids: Sequence["Grid"]) -> str:
    """A file to \\input. A very wide grid is cut into groups of columns, and a long one goes on in further floats."""
    floats = [code for grid in grids for code in _floats(grid)]
    breaks = ["\\clearpage\n" * (place > 0 and place % _MAX_WAITING == 0) for place in range(len(floats))]
    return "% Needs \\usepackage{booktabs,graphicx}\n" + "\n".join(map(str.__add__, breaks, floats))


def _floats(grid: "Grid") -> Iterator[str]:
    cells, groups = _layout(grid)
    need = sum(_widths(cells)) - _GAP if len(groups) == 1 else PAGE_WIDTH
    kind, line = ("table", COLUMN_WIDTH) if need <= COLUMN_WIDTH else ("table*", PAGE_WIDTH)
    caption = grid.legend
    listed = f"[{{{_breakable(grid.caption)}}}]" if grid.note else ""
    label = [rf"\label{{{grid.label}}}"] if grid.label else []
    heading = [rf"\caption{listed}{{{_breakable(caption)}}}", *label, r"\medskip"]
    caption_lines = len(wrap(f"Table 10: {caption}", line / _CAPTION_SIZE))
    first, later = ((PAGE_LINES - 1 - _CAPTION_SIZE * n) * max(1, need / _WIDEST_PAGE) for n in (caption_lines, 1))
    for page in _pages(grid, cells, groups, first, later):
        body = "\n\\par\\medskip\n".join(_tabular(grid, cells, columns, rows) for columns, rows in page)
        yield "\n".join([rf"\begin{{{kind}}}[tp]", _OPENING, *heading, body, rf"\end{{{kind}}}", ""])
        heading = [r"{\normalsize\tablename~\thetable, continued\par}\medskip"]


def _layout(grid: "Grid") -> tuple[list[list[_Cell]], list[list[int]]]:
    """The cells and their groups of columns: the plainest layout that keeps every method in one row, if any does."""
    layouts = [_cells(grid, *style) for style in product([False, True], ["wide", "tight", "upright"])]
    needs = [sum(_widths(cells)) - _GAP for cells in layouts]
    # Upright headings are the last resort, and shrinking a little is better than they are.
    limits = [PAGE_WIDTH, PAGE_WIDTH / 0.9, 0, PAGE_WIDTH, PAGE_WIDTH / 0.9, 0]
    fitting = [cells for cells, need, limit in zip(layouts, needs, limits, strict=True) if need <= limit]
    if fitting or min(needs) <= PAGE_WIDTH / _LEAST_SCALE:
        return (fitting or [layouts[needs.index(min(needs))]])[0], [list(range(len(grid.header)))]
    return min(((cells, _column_groups(cells, grid.labels)) for cells in layouts[:2]), key=lambda pair: len(pair[1]))


def _cells(grid: "Grid", stacked: bool, headings: str) -> list[list[_Cell]]:
    """The header and the rows. Tight headings take more lines, so as not to widen their columns."""
    rooms = _label_rooms(grid)
    rows = [
        [
            _text(text, rooms[j], "tl") if j < grid.labels else _figure(text, (i, j) in grid.bold, stacked)
            for j, text in enumerate(row)
        ]
        for i, row in enumerate(grid.rows)
    ]
    header = [_text(name, room, "bl") for name, room in zip(grid.header, rooms, strict=False)]
    for j, name in list(enumerate(grid.header))[grid.labels :]:
        least = max(width(name) / 2.5, *map(width, words(name)), *(row[j].width for row in rows))
        flat = _text(name, min(least, _HEADING_WIDTH) if headings == "tight" else _HEADING_WIDTH, "br")
        header.append(_upright(name) if headings == "upright" else flat)
    return [header, *rows]


def _label_rooms(grid: "Grid") -> list[float]:
    """Narrow columns of text keep their width, and the wide ones share the rest."""
    wanted = [max(width(row[j]) for row in [grid.header, *grid.rows]) for j in range(grid.labels)]
    left: float = _LABELS_WIDTH if grid.labels < len(grid.header) else PAGE_WIDTH - _GAP * grid.labels
    rooms = list(wanted)
    for done, j in enumerate(sorted(range(grid.labels), key=wanted.__getitem__)):
        rooms[j] = min(wanted[j], left / (grid.labels - done))
        left -= rooms[j]
    return rooms


def _text(text: str, room: float, alignment: str) -> _Cell:
    lines = wrap(text, room)
    return _Cell(_stack(list(map(escape, lines)), alignment), max(map(width, lines)), len(lines))


def _upright(text: str) -> _Cell:
    flat = _text(text, _HEADING_WIDTH, "bl")
    return _Cell(rf"\rotatebox{{90}}{{{flat.code}}}", flat.lines * _LINE, flat.width / _LINE)


def _figure(text: str, bold: bool, stacked: bool) -> _Cell:
    mean, _, spread = _MINUS.sub("\u2212", text).partition(" ± ")
    code = escape(mean)
    room = width(mean) * (_BOLD if bold else 1)
    code = rf"\textbf{{{code}}}" if bold else code
    if not spread:
        return _Cell(code, room, 1)
    small, more = rf"{{\scriptsize$\pm${escape(spread)}}}", width(f"±{spread}") * _SMALL
    if stacked:
        return _Cell(_stack([code, f"[-0.4ex]{small}"], "tr"), max(room, more), 2)
    return _Cell(rf"{code}\,{small}", room + more + 0.4, 1)


def _stack(lines: list[str], alignment: str) -> str:
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[{alignment[0]}]{{@{{}}{alignment[1]}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


def _breakable(text: str) -> str:
    """A caption, whose very long words may break."""
    return " ".join(_BREAK.join(map(escape, wrap(word, COLUMN_WIDTH / 2))) for word in text.split())


def _widths(cells: list[list[_Cell]]) -> list[float]:
    return [max(cell.width for cell in column) + _GAP for column in zip(*cells, strict=True)]


def _column_groups(cells: list[list[_Cell]], n_labels: int) -> list[list[int]]:
    """The fewest even groups of columns that fit. Each repeats the labels."""
    widths, labels = _widths(cells), list(range(n_labels))
    figures = range(n_labels, len(widths))
    for count in range(1, len(figures) + 1):
        groups = [[*labels, *part.tolist()] for part in np.array_split(figures, count)]
        if count == len(figures) or all(sum(widths[j] for j in group) - _GAP <= PAGE_WIDTH for group in groups):
            return groups
    return [labels]


def _pages(
    grid: "Grid", cells: list[list[_Cell]], groups: list[list[int]], room: float, later_room: float
) -> Iterator[list[tuple[list[int], range]]]:
    """The columns and rows of each tabular of each float. Only a group that fills a page is cut."""
    page: list[tuple[list[int], range]] = []
    for columns in groups:
        head, *heights = (
            max(row[j].lines for j in columns) + 0.5 * (i in grid.rules) for i, row in enumerate(cells, -1)
        )
        start = 0
        while True:
            rest = head + _RULES + sum(heights[start:])
            if rest <= room or (not page and start >= len(heights) - 1):
                page.append((columns, range(start, len(heights))))
                room -= rest + 0.6
                break
            if not page:
                end = _cut(heights, start, room - head - _RULES)
                page, start = [(columns, range(start, end))], end
            yield page
            page, room = [], later_room
    yield page


def _cut(heights: list[float], start: int, room: float) -> int:
    """The end of the first of as few even parts as fit, so that no row is left on a page of its own."""
    total = sum(heights[start:])
    share = min(room, total / -(-total // max(room, 1)) + max(heights))
    end, used = start + 1, heights[start]
    while end < len(heights) - 1 and (used := used + heights[end]) <= share:
        end += 1
    return end


def _tabular(grid: "Grid", cells: list[list[_Cell]], columns: list[int], rows: range) -> str:
    def line(row: list[_Cell]) -> str:
        text = " & ".join(row[j].code for j in columns) + r" \\"
        return "{}" + text if text.startswith("(") else text

    header = list(cells[0])
    if len(rows) < len(grid.rows):  # Each part of a long table gets the same width, and so the same scale.
        for j, room in enumerate(_widths(cells)[: grid.labels]):
            header[j] = replace(header[j], code=rf"\makebox[{(room - _GAP) / 2:.1f}em][l]{{{header[j].code}}}")
    align = "".join("l" if j < grid.labels else "r" for j in columns)
    body = ["\\midrule\n" * (i in grid.rules and i > rows.start) + line(cells[i + 1]) for i in rows]
    opening = [_SHRINK, rf"\begin{{tabular}}{{@{{}}{align}@{{}}}}", r"\toprule", line(header), r"\midrule"]
    return "\n".join([*opening, *body, r"\bottomrule", r"\end{tabular}}"])
