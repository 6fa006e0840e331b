"""Numbers as people spell them."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Floats
from ssac.datasets.tables.limits import TableError

# These mean a gap only among numbers. Among words, "NA" may be a region and "None" an answer.
NO_NUMBER = frozenset(
    {"", "?", ".", "-", "--", "\u2013", "\u2014", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "\\n"}
    | {"<null>", "#n/a", "#div/0!", "#value!", "#num!", "#null!"}
)
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_SPACES = " \u00a0\u202f\u2009"
_CURRENCY = "$€£¥₹"
_LOOSE = re.compile(rf"[-+(\u2212{_CURRENCY} ]*[.,]?\d[\d.,'{_SPACES}]*(?:[eE][+-]?\d+)?[%){_CURRENCY}]?")


def looks_numeric(cell: str) -> bool:
    """Whether one cell could be a number, under either decimal mark."""
    return bool(_LOOSE.fullmatch(cell.strip()))


def parse_numbers(cells: pa.ChunkedArray, decimal: str, gaps: Collection[str] = ()) -> tuple[Floats, Bools]:
    """Each cell's value, NaN for a gap, and which cells are neither a finite number nor a gap."""
    if cells.type != pa.string():
        values, unread = cells.cast(pa.float64(), safe=False).to_numpy(), np.zeros(len(cells), bool)
    else:
        values, unread = _parse_text(cells, decimal, gaps)
    if codes := [float(code) for gap in gaps if re.fullmatch(PLAIN, code := gap.replace(",", "."))]:
        values = np.where(np.isin(values, codes), np.nan, values)
    return values, unread | np.isinf(values)


def _parse_text(cells: pa.ChunkedArray, decimal: str, gaps: Collection[str]) -> tuple[Floats, Bools]:
    """Tidy the text in steps of rising cost, and stop as soon as all of it is numbers."""
    unread = np.zeros(len(cells), bool)
    if decimal == ",":
        cells = _swap_marks(cells)
        gaps = [gap.translate(_SWAP_MARKS) for gap in (*NO_NUMBER, *gaps)]
    if (values := _cast(cells)) is not None:
        return values, unread
    cells = pc.utf8_trim_whitespace(cells)
    words = pa.array([*NO_NUMBER, *(gap.lower() for gap in gaps)])
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), words), "nan", cells)
    if (values := _cast(cells)) is not None:
        return values, unread
    scale = np.where(pc.ends_with(cells, "%").to_numpy(), 100, 1)
    cells = _undress(cells)
    readable = pc.match_substring_regex(cells, f"^(?:{PLAIN}|nan)$")
    return pc.if_else(readable, cells, "nan").cast(pa.float64()).to_numpy() / scale, ~readable.to_numpy()


def _cast(cells: pa.ChunkedArray) -> Floats | None:
    try:
        cells[:100].cast(pa.float64())  # Arrow is slow to fail on many cells.
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _swap_marks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = []
    for chunk in cells.chunks:
        compact = pa.concat_arrays([chunk])  # A slice would bring its parent's whole buffer.
        valid, offsets, text = compact.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        chunks.append(pa.Array.from_buffers(pa.string(), len(compact), [valid, offsets, swapped]))
    return pa.chunked_array(chunks, pa.string())


def _undress(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Remove currency and per cent signs and thousands marks, and spell the minus plainly."""
    signs = f"[{_SPACES}]?[{_CURRENCY}][{_SPACES}]?|[{_SPACES}]?%$|^\\+"
    cells = pc.replace_substring_regex(cells, signs, "")
    cells = pc.replace_substring_regex(cells, "^(?:\\((.+)\\)|\u2212(.+)|(.+)-)$", r"-\1\2\3")
    mark = f"[,'\u2019{_SPACES}]"
    grouped = pc.match_substring_regex(cells, rf"^-?[1-9]\d{{0,2}}(?:(?:,\d\d)*{mark}\d{{3}})+(?:\.\d*)?$")
    return pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)


def shown_decimal(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark that most of the cells prove, if any does. 1,234 proves nothing."""
    point, comma = (pc.sum(pc.match_substring_regex(cells, _proof(*m))).as_py() for m in (".,", ",."))
    return None if not (point or comma) else "," if comma > point else "."


def _proof(mark: str, other: str) -> str:
    decimals = rf"\d*[{mark}](?:\d\d?|\d{{4,}}|\d+[eE][+-]?\d+)|(?:0|\d{{4,}})[{mark}]\d+"
    grouped = rf"\d{{1,3}}(?:[{other}'{_SPACES}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{other}]\d{{3}}){{2,}}"
    return f"^[-+(\u2212{_CURRENCY} ]*(?:{decimals}|{grouped})[%){_CURRENCY}{_SPACES}]*$"


def customary_decimal(cells: pa.ChunkedArray, separator: str) -> str:
    """The mark that goes with the separator, unless a cell such as 1,234 leaves real doubt."""
    mark, other = ",." if separator == ";" else ".,"
    doubtful = cells.filter(pc.match_substring_regex(cells, rf"^ *-?[1-9]\d{{0,2}}[{other}]\d{{3}} *$"))
    if len(doubtful):
        raise TableError(
            f"{doubtful[0].as_py()!r} may be in thousands or have three decimals. "
            "Name the decimal mark with --decimal . or --decimal ,"
        )
    return mark
