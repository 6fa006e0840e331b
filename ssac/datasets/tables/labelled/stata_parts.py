"""The parts of a Stata file that pyreadstat reads slowly (numbers) or does not write (types, notes, sets of labels).

Formats 117 to 119 (Stata 13 and later) are tagged parts, with a map of where each starts.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

_TAGS = (
    "map", "variable_types", "varnames", "sortlist", "formats", "value_label_names", "variable_labels",
    "characteristics", "data", "strls", "value_labels",
)  # fmt: skip
_START = re.compile(rb"<stata_dta><header><release>(11[789])</release><byteorder>LSF</byteorder>")
_END = b"</stata_dta>"
_STRL, _DOUBLE, _FLOAT, _LONG, _INT, _BYTE = 32768, 65526, 65527, 65528, 65529, 65530
_TYPES = {_STRL: "V8", _DOUBLE: "<f8", _FLOAT: "<f4", _LONG: "<i4", _INT: "<i2", _BYTE: "i1"}
# As an integer of the same bits: the missing value `.`, and the step from there to `.a` and each later letter.
_MISSING = {
    _DOUBLE: (0x7FE << 52, 1 << 40),
    _FLOAT: (0x7F << 24, 1 << 11),
    _LONG: (2**31 - 27, 1),
    _INT: (2**15 - 27, 1),
    _BYTE: (101, 1),
}
_LONGEST_STRING = 2045
_NAME = 129  # The bytes of a name, from format 118 on.


@dataclass
class _Parts:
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
        width, part = 33 if self.release == 117 else _NAME, self.parts[tag]
        return [part[at : at + width].partition(b"\0")[0] for at in range(0, len(part), width)]

    def label_sets(self) -> dict[bytes, bytes]:
        """Each set's table of values and texts."""
        width, part, at, found = 33 if self.release == 117 else _NAME, self.parts["value_labels"], 0, {}
        while part.startswith(b"<lbl>", at):
            start = at + 9 + width + 3
            stop = start + int.from_bytes(part[at + 5 : at + 9], "little")
            found[part[at + 9 : start - 3].partition(b"\0")[0]], at = part[start:stop], stop + 6
        return found


def numbers(data: bytes, n_rows: int) -> dict[int, np.ndarray]:
    """By place, the numeric variables that hold none of `.a` to `.z`. An old or damaged file gives none."""
    file = _Parts.of(data)
    if not file or not all(code in _TYPES or 0 < code <= _LONGEST_STRING for code in file.types):
        return {}
    record, found = _record(file.types), {}
    if not n_rows * record.itemsize == len(file.parts["data"]) > 0:
        return {}
    rows = np.frombuffer(file.parts["data"], record)
    for place, code in enumerate(file.types):
        if code in _MISSING:
            cells = np.ascontiguousarray(rows[f"f{place}"])
            bits, (dot, _) = cells.view(f"<i{cells.itemsize}"), _MISSING[code]
            if bits.max() <= dot:
                found[place] = cells.astype(float, copy=not cells.flags.writeable)
                found[place][bits == dot] = np.nan
    return found


def survey(data: bytes, notes: Sequence[str]) -> tuple[tuple[str, ...], bytes]:
    """What can't be written again, and the file without its cells, for `restored`."""
    old = _Parts.of(data)
    if old is None or old.release == 117:
        has_more = (
            bool(notes) or bool(old and old.parts["characteristics"]) or bool(re.search(rb"\0_dta\0", data[: 2**22]))
        )
        extras = ("the notes and characteristics of a format before Stata 14",) * has_more
    else:
        extras = ()
    if old:
        old.parts |= {"data": b"", "strls": b""}
    return extras, old.joined() if old else b""


def restored(
    written: bytes,
    source: bytes,
    storage: Sequence[str | None],
    changed: Collection[str],
    relabelled: Collection[str],
    same_rows: bool,
) -> bytes:
    """`written` with the details of `source`, and each variable in its `storage` type if its values fit."""
    new, old = _Parts.of(written), _Parts.of(source)
    assert new
    names = new.names("varnames")
    before = dict(zip(old.names("varnames"), old.types, strict=False)) if old else {}
    by_storage: Mapping[str | None, int] = {"int8": _BYTE, "int16": _INT, "int32": _LONG, "float": _FLOAT}
    _narrow(new, [by_storage.get(kind) or before.get(name) for name, kind in zip(names, storage, strict=True)])
    if old and (old.release > 117 or old.parts["value_labels"].isascii()):
        _restore_labels(new, old, {name.encode() for name in relabelled})
    if old and old.release > 117:
        new.parts["characteristics"] = old.parts["characteristics"]
    if old and same_rows:
        kind = "<u4" if old.release == 119 else "<u2"
        keys = [
            old.names("varnames")[j - 1]
            for j in np.frombuffer(old.parts["sortlist"], kind).cumprod(dtype=bool)
            * np.frombuffer(old.parts["sortlist"], kind)
            if 0 < j <= len(before)
        ]
        if all(key in names and key.decode(errors="replace") not in changed for key in keys):
            order = np.zeros(len(names) + 1, "<u4" if new.release == 119 else "<u2")
            order[: len(keys)] = [names.index(key) + 1 for key in keys]
            new.parts["sortlist"] = order.tobytes()
    return new.joined()


def _narrow(file: _Parts, wanted: Sequence[int | None]) -> None:
    """pyreadstat writes every number as a double, and each string as wide as its longest cell."""
    types = file.types
    rows = np.frombuffer(file.parts["data"], _record(types))
    columns = []
    for j, goal in enumerate(wanted):
        cells = rows[f"f{j}"]
        if goal and types[j] == _DOUBLE and goal > _DOUBLE:
            (dot, step), (narrow_dot, narrow_step) = _MISSING[_DOUBLE], _MISSING[goal]
            bits = cells.view("<i8")
            is_missing = bits >= dot
            values = np.where(is_missing, 0, cells)
            with np.errstate(all="ignore"):
                narrow = values.astype(_TYPES[goal])
            narrow_bits = narrow.view(f"<i{narrow.itemsize}")
            is_legal = (
                narrow_bits < narrow_dot if goal == _FLOAT else (narrow < narrow_dot) & (values >= -narrow_dot - 26)
            )
            if (is_legal & (narrow == values)).all():
                narrow_bits[is_missing] = narrow_dot + (bits[is_missing] - dot) // step * narrow_step
                cells, types[j] = narrow, goal
        elif goal and types[j] < goal < _STRL:
            types[j] = goal
        columns.append(cells)
    file.parts["data"] = np.rec.fromarrays(columns, _record(types)).tobytes()
    file.parts["variable_types"] = np.array(types, "<u2").tobytes()


def _record(types: Sequence[int]) -> np.dtype:
    return np.dtype([(f"f{j}", _TYPES.get(code, f"S{code}")) for j, code in enumerate(types)])


def _restore_labels(new: _Parts, old: _Parts, relabelled: Collection[bytes]) -> None:
    """Variables may share a set, and a set may be unused. A variable that gained a label gets a set of its own."""
    own = dict(zip(old.names("varnames"), old.names("value_label_names"), strict=False))
    sets, written, chosen = old.label_sets(), new.label_sets(), []
    for name, set_name in zip(new.names("varnames"), new.names("value_label_names"), strict=True):
        if name in own and name not in relabelled:
            set_name = own[name]
        elif set_name:
            table, is_sole = written[set_name], bool(own.get(name)) and list(own.values()).count(own[name]) == 1
            set_name = own[name] if is_sole else set_name
            while not is_sole and set_name in sets:
                set_name = b"_" + set_name[:31]
            sets[set_name] = table
        chosen.append(set_name)
    new.parts["value_label_names"] = b"".join(name.ljust(_NAME, b"\0") for name in chosen)
    new.parts["value_labels"] = b"".join(
        b"<lbl>%s%s%s</lbl>" % (len(table).to_bytes(4, "little"), name.ljust(_NAME + 3, b"\0"), table)
        for name, table in sets.items()
    )
