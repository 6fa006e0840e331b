"""What a comma among digits means: a decimal mark, a thousands mark, or a list of answers."""

from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.column import Column, joined, text_of
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.numbers import CURRENCY, SPACES
from ssac.datasets.tables.table import Dialect

_MOST_OPTIONS = 20  # Of one question.


def guess_decimal(columns: list[Column], dialect: Dialect) -> tuple[str, list[Guess]]:
    """The file's one decimal mark. A sample usually proves it."""
    if dialect.decimal:
        return dialect.decimal, []
    some_columns = columns[:: len(columns) // 1000 + 1]
    parts = [column.cells.slice(0, 50_000 // len(some_columns)) for column in some_columns]
    mark = _shown_beside_lists(parts)
    if not mark and dialect.separator == ",":
        if thousands := _doubtful(joined(parts), ","):
            return ".", [Guess(f"the comma in {thousands!r} marks thousands", "--decimal ,")]
        return ".", []
    if not mark:
        parts = [column.cells for column in columns]
        marked = _with_marks(joined(parts))
        mark = _shown_beside_lists(parts) if len(marked) else None
        if not mark:
            mark = _customary_decimal(marked, dialect.separator or "")
            if not _doubtful(marked, ","):
                return mark, []
    return mark, [Guess("the decimal mark is a comma", "--decimal .")] if mark == "," else []


def _with_marks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = [chunk for chunk in cells.chunks if b"." in (text := text_of([chunk])) or b"," in text]
    cells = pa.chunked_array(chunks, pa.string())
    return cells.filter(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))


def _shown_beside_lists(parts: list[pa.ChunkedArray]) -> str | None:
    mark = shown_decimal(_with_marks(joined(parts)))
    if mark != ",":
        return mark
    return shown_decimal(_with_marks(joined([cells for cells in parts if not lists_answers(cells)])))


def lists_answers(cells: pa.ChunkedArray) -> bool:
    """Whether the cells are like 2 and 1,3 and 2,4,5: the options ticked, always in rising order."""
    if not pc.all(pc.match_substring_regex(cells, r"^[^0-9]*$|^ *[1-9]\d?(?:, ?[1-9]\d?)* *$")).as_py():
        return False
    lists = pc.unique(cells.filter(pc.match_substring_regex(cells, r"\d,"))).to_pylist()
    answers = [list(map(int, cell.split(","))) for cell in lists]
    if any(len(answer) > 2 for answer in answers):
        return True
    rises = all(a < b <= _MOST_OPTIONS for answer in answers for a, b in pairwise(answer))
    return rises and len({answer[-1] for answer in answers}) > 1  # Halves, such as 1,5 and 2,5, rise too.


def shown_decimal(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark that most of the cells prove, if any does. 1,234 proves nothing."""
    point, comma = (pc.sum(pc.match_substring_regex(cells, _proof(*m))).as_py() for m in (".,", ",."))
    return None if not (point or comma) else "," if comma > point else "."


def _proof(mark: str, other: str) -> str:
    decimals = rf"\d*[{mark}](?:\d\d?|\d{{4,}}|\d+[eE][+-]?\d+)|(?:0|\d{{4,}})[{mark}]\d+"
    grouped = rf"\d{{1,3}}(?:[{other}'{SPACES}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{other}]\d{{3}}){{2,}}"
    return f"^[-+(\u2212{CURRENCY} ]*(?:{decimals}|{grouped})[%){CURRENCY}{SPACES}]*$"


def _customary_decimal(cells: pa.ChunkedArray, separator: str) -> str:
    """The mark that goes with the separator, unless a cell such as 1,234 leaves real doubt."""
    mark, other = ",." if separator == ";" else ".,"
    if doubtful := _doubtful(cells, other):
        raise TableError(
            f"{doubtful!r} may be in thousands or have three decimals. "
            "Name the decimal mark with --decimal . or --decimal ,"
        )
    return mark


def _doubtful(cells: pa.ChunkedArray, mark: str) -> str | None:
    """The first cell in which this mark could be of either kind."""
    found = cells.filter(pc.match_substring_regex(cells, rf"^ *-?[1-9]\d{{0,2}}[{mark}]\d{{3}} *$"))
    return found[0].as_py() if len(found) else None
