"""The labels that a user has given: in a column of the table, or in a second file that is joined by id."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.datasets.tables.numbers import looks_numeric
from ssac.datasets.tables.table import level_key
from ssac.workflows.results import NAMES
from ssac.workflows.source import Source

MAX_CLASSES = 200
_ID_COLUMNS = 20  # An id is sought among the first columns only.


@dataclass
class Labels:
    table: Table
    column: int
    codes: Ints
    """Each row's index among `classes`, and -1 for no label."""
    classes: list[str]
    notes: list[str]

    @property
    def name(self) -> str:
        return self.table.names[self.column]

    def tally(self) -> str:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))
        return some([f"{name} ({count:,})" for name, count in zip(self.classes, counts, strict=True)], 12)


class _Ids(NamedTuple):
    """A column of ids. The header counts as column -1."""

    column: int
    values: list[str]


def read_labels(source: Source, target: str, labels_file: Path | None = None) -> Labels:
    """A file with the samples in columns is transposed if the ids or the target show that it must be."""
    table = source.read()
    notes: list[str] = []
    if labels_file:
        given = Source(labels_file, source.encoding, gap=source.gap).read()
        table, notes = _joined(source, table, given, given.find(target))
    elif not source.transpose and not _has(table, target) and target in table.text(0):
        table = source.turned(table)
    column = table.find(target)
    codes, levels = table.codes(column)
    used = np.unique(codes[codes >= 0])  # ARFF declares classes that no row may hold.
    labels = Labels(table, column, np.where(codes < 0, -1, used.searchsorted(codes)), [levels[c] for c in used], notes)
    _check(labels)
    return labels


def _has(table: Table, name: str) -> bool:
    return name.casefold() in map(str.casefold, table.names)


def _check(labels: Labels) -> None:
    classes, place = labels.classes, f"{labels.table.path}: column {labels.name!r}"
    if labels.name.casefold() in NAMES:
        raise SsacError(f"{place} has the name of a result, which is replaced on each run. Rename it.")
    has_fractions = all(map(looks_numeric, classes)) and not all(level_key(c).lstrip("-").isdigit() for c in classes)
    if len(classes) > MAX_CLASSES or (has_fractions and len(classes) > 10):
        raise SsacError(
            f"{place} holds {len(classes):,} different values, such as {some(classes, 3)}. "
            f"Give --target a column of classes, {MAX_CLASSES} at most, and not one of measurements."
        )


def _joined(source: Source, table: Table, given: Table, target: int) -> tuple[Table, list[str]]:
    ours, theirs = _best_match(source, table, given, target)
    if ours.column < 0:
        table = source.turned(table)
        ours = _Ids(0, table.text(0).tolist())
    source.id = table.names[ours.column]
    # Letter case is overlooked only where it tells no two ids apart.
    key = level_key if len(set(map(level_key, ours.values))) == len(set(ours.values)) else str
    codes, levels = given.codes(target)
    by_id: dict[str, str] = {}
    for row in np.flatnonzero(codes >= 0):
        if by_id.setdefault(key(theirs.values[row]), levels[codes[row]]) != levels[codes[row]] and theirs.values[row]:
            place = f"{given.path}: {given.place(int(row), target)}"
            raise SsacError(f"{place}: {theirs.values[row]!r} has another label further up. Keep one.")
    found = np.array([by_id.get(key(value), "") if value else "" for value in ours.values], object)
    known = set(map(key, filter(None, ours.values)))
    lost = [
        theirs.values[row] or "(blank)" for row in np.flatnonzero(codes >= 0) if key(theirs.values[row]) not in known
    ]
    notes = [f"Labels come from {given.path}, by its column {given.names[theirs.column]!r}."]
    if lost:
        notes.append(f"{counted(len(lost), 'id')} there matched no row: {some(lost, 100)}")
    return _with_labels(table, given.names[target], found), notes


def _best_match(source: Source, table: Table, given: Table, target: int) -> tuple[_Ids, _Ids]:
    """The two columns that share most ids. Row numbers match by chance, so they come last."""
    theirs = [ids for ids in _columns(given) if ids.column != target]
    ours = [ids for ids in _columns(table) if _all_differ(ids.values)]
    if not source.transpose:
        ours.append(_Ids(-1, ["", *table.names[1:]]))
    if source.id:
        ours = [_Ids(j := table.find(source.id), table.text(j).tolist())]
    keys = {id(ids): set(map(level_key, filter(None, ids.values))) for ids in [*ours, *theirs]}

    def merit(pair: tuple[_Ids, _Ids]) -> tuple[bool, bool, int]:
        shared = len(keys[id(pair[0])] & keys[id(pair[1])])
        return shared > 0, not _counts_rows(pair[1].values), shared

    best = max(product(ours, theirs), key=merit, default=None)
    if not best or not merit(best)[0]:
        raise SsacError(
            f"{given.path}: none of its ids, such as {some(given.text(0).tolist(), 3)}, names a row or column of "
            f"{table.path}. Spell them alike, or name the table's column of ids with --id."
        )
    return best


def _columns(table: Table) -> Iterator[_Ids]:
    last = [j for j, name in enumerate(table.names) if j >= _ID_COLUMNS and name.casefold().endswith("id")][-3:]
    return (_Ids(j, table.text(j).tolist()) for j in [*range(min(len(table.columns), _ID_COLUMNS)), *last])


def _all_differ(values: list[str]) -> bool:
    filled = list(filter(None, values))
    return len(set(filled)) == len(filled)


def _counts_rows(values: list[str]) -> bool:
    return any(all(value == str(row) for row, value in enumerate(values, start)) for start in (0, 1))


def _with_labels(table: Table, name: str, labels: np.ndarray) -> Table:
    """The labels go in a new column, or in the blanks of one that is there."""
    if not _has(table, name):
        return table.with_columns({name: labels})
    j = table.find(name)
    codes, levels = table.codes(j)
    for row in np.flatnonzero((codes >= 0) & (labels != "")):
        if level_key(levels[codes[row]]) != level_key(labels[row]):
            raise SsacError(
                f"{table.path}: {table.place(int(row), j)} says {levels[codes[row]]!r}, "
                f"but the file of labels says {labels[row]!r}. Make them agree."
            )
    rows = np.flatnonzero((codes < 0) & (labels != ""))
    table = table.filled({j: (rows, labels[rows])})
    declared = table.columns[j].levels
    if declared and (new := sorted(set(labels[rows]) - set(declared))):
        table.columns[j] = replace(table.columns[j], levels=(*declared, *new), declaration="")
    return table
