"""Numbers as people spell them."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Floats

ERRORS = frozenset({"#div/0!", "#value!", "#num!", "#null!"})
# These mean a gap only among numbers. Among words, "NA" may be a region and "None" an answer.
NO_NUMBER = frozenset(
    {"", "?", ".", "-", "--", "\u2013", "\u2014", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "\\n"}
    | {"<null>", "#n/a", *ERRORS}
)
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
SPACES = " \u00a0\u202f\u2009"
CURRENCY = "$€£¥₹"
SIGNS = f"%{CURRENCY}"
Signs = npt.NDArray[np.int8]
"""For each cell, the place of its sign in `SIGNS`, from 1, or 0 for none."""
_LOOSE = re.compile(rf"[-+(\u2212{CURRENCY} ]*[.,]?\d[\d.,'{SPACES}]*(?:[eE][+-]?\d+)?[%){CURRENCY}]?")
_FORM = re.compile(
    rf"(?P<sign>[-+(\u2212]?)(?P<before>[{CURRENCY}][{SPACES}]?|)-?(?P<whole>\d(?:[\d,'\u2019{SPACES}]*\d)?)"
    rf"(?:\.(?P<fraction>\d+))?(?P<after>[{SPACES}]?[%{CURRENCY}]|)\)?"
)


def looks_numeric(cell: str) -> bool:
    """Whether one cell could be a number, under either decimal mark."""
    return bool(_LOOSE.fullmatch(cell.strip()))


def parse_numbers(cells: pa.ChunkedArray, decimal: str, gaps: Collection[str] = ()) -> tuple[Floats, Bools]:
    """Each cell's value, NaN for a gap, and which cells are neither a finite number nor a gap."""
    return parse_with_signs(cells, decimal, gaps)[:2]


def parse_with_signs(cells: pa.ChunkedArray, decimal: str, gaps: Collection[str]) -> tuple[Floats, Bools, Signs]:
    """As `parse_numbers`, with the per cent and currency signs."""
    if cells.type != pa.string() or not len(cells):
        values = cells.cast(pa.float64(), safe=False).to_numpy()
        unread, signs = np.zeros(len(cells), bool), np.zeros(len(cells), np.int8)
    else:
        values, unread, signs = _parse_text(cells, decimal, gaps)
    if codes := [float(code) for gap in gaps if re.fullmatch(PLAIN, code := gap.replace(",", "."))]:
        values = np.where(np.isin(values, codes), np.nan, values)
    return values, unread | np.isinf(values), signs


def _parse_text(cells: pa.ChunkedArray, decimal: str, gaps: Collection[str]) -> tuple[Floats, Bools, Signs]:
    """Arrow casts the cells that end in a digit, if it can. The others, mostly gaps, are tidied first."""
    _, offsets, text = pa.concat_arrays(cells.chunks).buffers()
    if decimal == ",":
        text = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        gaps = [gap.translate(_SWAP_MARKS) for gap in (*NO_NUMBER, *gaps)]
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1)
    last = np.frombuffer(text or b" ", np.uint8).take(bounds[1:] - 1)
    is_filled = bounds[1:] > bounds[:-1]
    is_plain = (last >= ord("0")) & (last <= ord("9")) & is_filled
    validity = pa.py_buffer(np.packbits(is_plain, bitorder="little"))
    plain = pa.Array.from_buffers(pa.string(), len(cells), [validity, offsets, text])
    unread, signs = np.zeros(len(cells), bool), np.zeros(len(cells), np.int8)
    try:
        plain[:100].cast(pa.float64())  # Arrow is slow to fail on many cells.
        values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        values, is_plain[:] = np.full(len(cells), np.nan), False
    if len(others := np.flatnonzero(is_filled & ~is_plain)):
        spellings = pa.Array.from_buffers(pa.string(), len(cells), [None, offsets, text]).take(others)
        coded = spellings.dictionary_encode()
        parts = _parse_untidy(coded.dictionary, gaps)
        values[others], unread[others], signs[others] = (part[coded.indices] for part in parts)
    return values, unread, signs


def _parse_untidy(cells: pa.Array, gaps: Collection[str]) -> tuple[Floats, Bools, Signs]:
    cells = pc.utf8_trim_whitespace(cells)
    is_gap = pc.is_in(pc.utf8_lower(cells), pa.array([*NO_NUMBER, *(gap.lower() for gap in gaps)]))
    scale = np.where(pc.ends_with(cells, "%"), 100, 1)
    signs = np.zeros(len(cells), np.int8)
    if not pc.all(pc.or_(is_gap, is_number := pc.match_substring_regex(cells, f"^{PLAIN}$"))).as_py():
        found = pc.extract_regex(cells, f"(?P<sign>[{SIGNS}])").field("sign")
        signs[:] = pc.index_in(found, pa.array(list(SIGNS))).fill_null(-1).to_numpy() + 1
        cells = _undress(cells)
        is_number = pc.match_substring_regex(cells, f"^{PLAIN}$")
    values = pc.if_else(pc.and_not(is_number, is_gap), cells, "nan").cast(pa.float64()).to_numpy()
    return values / scale, ~np.asarray(pc.or_(is_number, is_gap)), signs


def _undress(cells: pa.Array) -> pa.Array:
    """Remove currency and per cent signs and thousands marks, and spell the minus plainly."""
    signs = f"[{SPACES}]?[{CURRENCY}][{SPACES}]?|[{SPACES}]?%$|^\\+"
    cells = pc.replace_substring_regex(cells, signs, "")
    cells = pc.replace_substring_regex(cells, "^(?:\\((.+)\\)|\u2212(.+)|(.+)-)$", r"-\1\2\3")
    mark = f"[,'\u2019{SPACES}]"
    grouped = pc.match_substring_regex(cells, rf"^-?[1-9]\d{{0,2}}(?:(?:,\d\d)*{mark}\d{{3}})+(?:\.\d*)?$")
    return pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)


def spell_like(values: Floats, examples: list[str], decimal: str) -> list[str]:
    """The values in the commonest form of a column's cells: its signs, thousands marks and padding."""
    forms = [match for cell in examples if (match := _FORM.fullmatch(cell.strip().translate(_to_point(decimal))))]
    if not forms:
        return [repr(value).removesuffix(".0").replace(".", decimal) for value in values.tolist()]
    before, after = Counter((form["before"], form["after"]) for form in forms).most_common(1)[0][0]
    forms = [form for form in forms if (form["before"], form["after"]) == (before, after)]
    marks = Counter(re.sub(r"\d", "", form["whole"])[:1] for form in forms if len(form["whole"]) > 3)
    mark = marks.most_common(1)[0][0] if marks else ""
    n_decimals = [len(form["fraction"] or "") for form in forms]
    width = min(len(form["whole"]) for form in forms) if any(re.match(r"0\d", f["whole"]) for f in forms) else 0
    is_bracketed = any(form["sign"] == "(" for form in forms)
    spelt = []
    for value in values * (100 if "%" in after else 1):
        digits = np.format_float_positional(abs(value), precision=15, fractional=False, trim="-")
        whole, _, fraction = digits.partition(".")
        whole = f"{int(whole):,}".replace(",", mark) if mark else whole.zfill(width)
        fraction = fraction.ljust(min(n_decimals), "0")
        number = f"{whole}.{fraction}".rstrip(".").translate(_to_point(decimal))
        cell = f"{before}{number}{after}"
        spelt.append(cell if value >= 0 else f"({cell})" if is_bracketed else f"-{cell}")
    return spelt


def _to_point(decimal: str) -> dict[int, int]:
    """Swaps the two marks if the decimal one is a comma, and so also swaps them back."""
    return str.maketrans(".,", ",.") if decimal == "," else {}
