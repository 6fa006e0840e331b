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
    """Arrow casts the cells that end in a digit, if it can. The others, mostly gaps, are tidied first."""
    if not len(cells):
        return np.empty(0), np.empty(0, bool)
    _, offsets, text = pa.concat_arrays(cells.chunks).buffers()
    if decimal == ",":
        text = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        gaps = [gap.translate(_SWAP_MARKS) for gap in (*NO_NUMBER, *gaps)]
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1)
    last = np.frombuffer(text or b" ", np.uint8)[bounds[1:] - 1]
    is_plain = (last >= ord("0")) & (last <= ord("9")) & (bounds[1:] > bounds[:-1])
    plain = pa.Array.from_buffers(pa.string(), len(cells), [pa.array(is_plain).buffers()[1], offsets, text])
    values, unread = np.empty(len(cells)), np.zeros(len(cells), bool)
    try:
        plain[:100].cast(pa.float64())  # Arrow is slow to fail on many cells.
        values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        is_plain[:] = False
    if len(others := np.flatnonzero(~is_plain)):
        spellings = pa.Array.from_buffers(pa.string(), len(cells), [None, offsets, text]).take(others)
        coded = spellings.dictionary_encode()
        values[others], unread[others] = (part[coded.indices] for part in _parse_untidy(coded.dictionary, gaps))
    return values, unread


def _parse_untidy(cells: pa.Array, gaps: Collection[str]) -> tuple[Floats, Bools]:
    cells = pc.utf8_trim_whitespace(cells)
    is_gap = pc.is_in(pc.utf8_lower(cells), pa.array([*NO_NUMBER, *(gap.lower() for gap in gaps)]))
    scale = np.where(pc.ends_with(cells, "%"), 100, 1)
    if not pc.all(pc.or_(is_gap, is_number := pc.match_substring_regex(cells, f"^{PLAIN}$"))).as_py():
        cells = _undress(cells)
        is_number = pc.match_substring_regex(cells, f"^{PLAIN}$")
    values = pc.if_else(pc.and_not(is_number, is_gap), cells, "nan").cast(pa.float64()).to_numpy()
    return values / scale, ~np.asarray(pc.or_(is_number, is_gap))


def _undress(cells: pa.Array) -> pa.Array:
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
