"""Puts back what pyreadstat does not write of a Stata file: storage types, notes, and the names of value labels."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

import numpy as np

from ssac.datasets.tables.labelled.stata_parts import (
    BYTE,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    MISSING,
    NAME,
    STRL,
    TYPES,
    StataParts,
    record,
)


def of_file(data: bytes, notes: Sequence[str]) -> tuple[tuple[str, ...], bytes]:
    """What can't be written again, and the file without its cells, for `restored`."""
    old = StataParts.of(data)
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
    new, old = StataParts.of(written), StataParts.of(source)
    assert new
    names = new.names("varnames")
    before = dict(zip(old.names("varnames"), old.types, strict=False)) if old else {}
    by_storage: Mapping[str | None, int] = {"int8": BYTE, "int16": INT, "int32": LONG, "float": FLOAT}
    _narrow(new, [by_storage.get(kind) or before.get(name) for name, kind in zip(names, storage, strict=True)])
    if old and (old.release > 117 or old.parts["value_labels"].isascii()):
        _restore_labels(new, old, {name.encode() for name in relabelled})
    if old and old.release > 117:
        new.parts["characteristics"] = old.parts["characteristics"]
    if old and same_rows:
        kind = "<u4" if old.release == 119 else "<u2"
        places = takewhile(bool, np.frombuffer(old.parts["sortlist"], kind))
        keys = [old.names("varnames")[j - 1] for j in places if j <= len(before)]
        if all(key in names and key.decode(errors="replace") not in changed for key in keys):
            order = np.zeros(len(names) + 1, "<u4" if new.release == 119 else "<u2")
            order[: len(keys)] = [names.index(key) + 1 for key in keys]
            new.parts["sortlist"] = order.tobytes()
    return new.joined()


def _narrow(file: StataParts, wanted: Sequence[int | None]) -> None:
    """pyreadstat writes every number as a double, and each string as wide as its longest cell."""
    types = file.types
    rows = np.frombuffer(file.parts["data"], record(types))
    columns = []
    for j, goal in enumerate(wanted):
        cells = rows[f"f{j}"]
        if goal and types[j] == DOUBLE and goal > DOUBLE:
            (dot, step), (narrow_dot, narrow_step) = MISSING[DOUBLE], MISSING[goal]
            bits = cells.view("<i8")
            is_missing = bits >= dot
            values = np.where(is_missing, 0, cells)
            with np.errstate(all="ignore"):
                narrow = values.astype(TYPES[goal])
            narrow_bits = narrow.view(f"<i{narrow.itemsize}")
            is_legal = (
                narrow_bits < narrow_dot if goal == FLOAT else (narrow < narrow_dot) & (values >= -narrow_dot - 26)
            )
            if (is_legal & (narrow == values)).all():
                narrow_bits[is_missing] = narrow_dot + (bits[is_missing] - dot) // step * narrow_step
                cells, types[j] = narrow, goal
        elif goal and types[j] < goal < STRL:
            types[j] = goal
        columns.append(cells)
    file.parts["data"] = np.rec.fromarrays(columns, record(types)).tobytes()
    file.parts["variable_types"] = np.array(types, "<u2").tobytes()


def _restore_labels(new: StataParts, old: StataParts, relabelled: Collection[bytes]) -> None:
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
    new.parts["value_label_names"] = b"".join(name.ljust(NAME, b"\0") for name in chosen)
    new.parts["value_labels"] = b"".join(
        b"<lbl>%s%s%s</lbl>" % (len(table).to_bytes(4, "little"), name.ljust(NAME + 3, b"\0"), table)
        for name, table in sets.items()
    )
