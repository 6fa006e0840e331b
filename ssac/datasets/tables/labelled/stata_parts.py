"""The layout of a Stata file, from which its numbers are read directly.

Formats 117 to 119 (Stata 13 and later) are tagged parts, with a map of where each starts.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

_TAGS = (
    "map", "variable_types", "varnames", "sortlist", "formats", "value_label_names", "variable_labels",
    "characteristics", "data", "strls", "value_labels",
)  # fmt: skip
_START = re.compile(rb"<stata_dta><header><release>(11[789])</release><byteorder>LSF</byteorder>")
_END = b"</stata_dta>"
STRL, DOUBLE, FLOAT, LONG, INT, BYTE = 32768, 65526, 65527, 65528, 65529, 65530
TYPES = {STRL: "V8", DOUBLE: "<f8", FLOAT: "<f4", LONG: "<i4", INT: "<i2", BYTE: "i1"}
# As an integer of the same bits: the missing value `.`, and the step from there to `.a` and each later letter.
MISSING = {
    DOUBLE: (0x7FE << 52, 1 << 40),
    FLOAT: (0x7F << 24, 1 << 11),
    LONG: (2**31 - 27, 1),
    INT: (2**15 - 27, 1),
    BYTE: (101, 1),
}
_LONGEST_STRING = 2045
NAME = 129  # The bytes of a name, from format 118 on.


@dataclass
class StataParts:
    header: bytes
    release: int
    parts: dict[str, bytes]

    @classmethod
    def of(cls, data: bytes) -> Self | None:
        """None for an older format, or one whose map is wrong."""
        if not (start := _START.match(data)) or (place := data.find(b"</header><map>") + 9) < 9:
            return None
        bounds = [int.from_bytes(data[at : at + 8], "little") for at in range(place + 13, place + 109, 8)]
        parts = {}
        for tag, a, b in zip(_TAGS, bounds, bounds[1:], strict=False):
            if not (data.startswith(f"<{tag}>".encode(), a) and data.endswith(f"</{tag}>".encode(), a, b)):
                return None
            parts[tag] = data[a + len(tag) + 2 : b - len(tag) - 3]
        return cls(data[:place], int(start[1]), parts)

    def joined(self) -> bytes:
        sizes = [len(self.header), *(len(self.parts[tag]) + 2 * len(tag) + 5 for tag in _TAGS), len(_END)]
        parts = self.parts | {"map": np.cumsum([0, *sizes], dtype="<u8").tobytes()}
        pieces = (piece for tag in _TAGS for piece in (f"<{tag}>".encode(), parts[tag], f"</{tag}>".encode()))
        return b"".join([self.header, *pieces, _END])

    @property
    def types(self) -> list[int]:
        return [int(code) for code in np.frombuffer(self.parts["variable_types"], "<u2")]

    def names(self, tag: str) -> list[bytes]:
        width, part = 33 if self.release == 117 else NAME, self.parts[tag]
        return [part[at : at + width].partition(b"\0")[0] for at in range(0, len(part), width)]

    def label_sets(self) -> dict[bytes, bytes]:
        """Each set's table of values and texts."""
        width, part, at, found = 33 if self.release == 117 else NAME, self.parts["value_labels"], 0, {}
        while part.startswith(b"<lbl>", at):
            start = at + 9 + width + 3
            stop = start + int.from_bytes(part[at + 5 : at + 9], "little")
            found[part[at + 9 : start - 3].partition(b"\0")[0]], at = part[start:stop], stop + 6
        return found


def record(types: Sequence[int]) -> np.dtype:
    return np.dtype([(f"f{j}", TYPES.get(code, f"S{code}")) for j, code in enumerate(types)])


def numbers(data: bytes, n_rows: int) -> dict[int, np.ndarray]:
    """By place, the numeric variables that hold none of `.a` to `.z`. An old or damaged file gives none."""
    file = StataParts.of(data)
    if not file or not all(code in TYPES or 0 < code <= _LONGEST_STRING for code in file.types):
        return {}
    row_type, found = record(file.types), {}
    if not n_rows * row_type.itemsize == len(file.parts["data"]) > 0:
        return {}
    rows = np.frombuffer(file.parts["data"], row_type)
    for place, code in enumerate(file.types):
        if code in MISSING:
            cells = np.ascontiguousarray(rows[f"f{place}"])
            bits, (dot, _) = cells.view(f"<i{cells.itemsize}"), MISSING[code]
            if bits.max() <= dot:
                found[place] = cells.astype(float, copy=not cells.flags.writeable)
                found[place][bits == dot] = np.nan
    return found
