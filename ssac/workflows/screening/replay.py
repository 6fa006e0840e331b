"""Applies the journals of `ssac review` to a table, which may have been sorted or edited since."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.guesses.results import RECORD
from ssac.encoding.target import Labels
from ssac.workflows.screening.earlier import EarlierRun
from ssac.workflows.screening.journal import JournalEntry, JournalHeader, digest, journal_path, read_journal
from ssac.workflows.sought import class_code


@dataclass
class Replay:
    labels: Labels
    orders: dict[int, float] = field(default_factory=dict)
    """For each row that a journal changed, its `decision_order`."""
    applied: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Notices of the decisions that were not applied."""

    @classmethod
    def of(cls, labels: Labels, id_column: str | None, files: Iterable[Path | None]) -> "Replay":
        replay = cls(labels)
        for file in filter(None, files):
            if journal := read_journal(journal_path(file)):
                replay._apply(file, *journal, EarlierRun(labels, id_column))
        return replay

    def _apply(self, file: Path, header: JournalHeader, entries: list[JournalEntry], earlier: EarlierRun) -> None:
        labels, journal = self.labels, journal_path(file)
        if header.target.casefold() != labels.name.casefold():
            self.problems.append(f"{journal} holds decisions for the column {header.target!r}, which are not used.")
            return
        finder = RowFinder(labels.table, header, earlier.numbers(RECORD))
        were = {entry.record: entry.was for entry in reversed(entries)}
        changes, lost, taken = dict[int, str](), list[str](), set[int]()
        for entry in {entry.record: entry for entry in entries}.values():
            was, row = were[entry.record], finder.find(entry.record, entry.cells, taken)
            if row is None:
                lost += [f"{entry.label or 'undone'!r} for {entry.name!r}, which is gone"] * (entry.label != was)
                continue
            taken.add(row)
            now = [*labels.classes, ""][labels.codes[row]]
            if level_key(now) not in (level_key(was), level_key(entry.label)):
                told = f"{entry.label or 'undone'!r} at {labels.table.row_place(row)}, which now says {now!r}"
                lost += [told] * (entry.label != was)
                continue
            self.orders[row] = np.nan if entry.order is None else entry.order
            if level_key(now) != level_key(entry.label):
                changes[row] = entry.label
        if changes:
            self.labels = relabelled(labels, changes)
            self.applied.append(f"{counted(len(changes), 'decision')} of `ssac review` came from {journal}.")
        if lost:
            self.problems.append(f"Left out of {journal}, as the file has changed: {some(lost, 20, '; ', None)}.")


@dataclass
class RowFinder:
    """By its number while half of its cells are as they were, and else by all of its cells."""

    table: Table
    header: JournalHeader
    records: np.ndarray

    def find(self, record: int, cells: list[str], taken: set[int]) -> int | None:
        kept, row = self._kept(cells), self._by_record.get(record)
        if row is not None and row not in taken and (kept or not self.header.columns):
            agree = [ours == theirs for ours, theirs in zip(kept, self.digests(row), strict=False) if ours or theirs]
            if 2 * sum(agree) >= len(agree):
                return row
        alike = self._by_cells.get(kept, []) if any(kept) else []
        if len(alike) > 1 and not (self.header.is_whole_row and len(kept) == len(cells)):
            return None
        return next((row for row in alike if row not in taken), None)

    def holds(self, cells: list[str]) -> bool:
        return any(kept := self._kept(cells)) and kept in self._by_cells

    def _kept(self, cells: list[str]) -> tuple[str, ...]:
        return tuple(cell for cell, name in zip(cells, self.header.columns, strict=False) if name in self.table.names)

    def digests(self, row: int) -> list[str]:
        return [digest(cells[row].as_py()) for cells in self._columns]

    @cached_property
    def _columns(self) -> list:
        names = self.table.names
        return [self.table.trimmed(names.index(name)) for name in self.header.columns if name in names]

    @cached_property
    def _by_record(self) -> dict[float, int]:
        return {record: row for row, record in reversed(list(enumerate(self.records.tolist())))}

    @cached_property
    def _by_cells(self) -> dict[tuple[str, ...], list[int]]:
        rows: dict[tuple[str, ...], list[int]] = {}
        for row, cells in enumerate(zip(*(map(digest, cells.to_pylist()) for cells in self._columns), strict=True)):
            rows.setdefault(cells, []).append(row)
        return rows


def relabelled(labels: Labels, changes: Mapping[int, str]) -> Labels:
    """With new labels in these rows, and in their cells. An empty one clears the cell."""
    names, table, j = np.array([*labels.classes, ""], object)[labels.codes], labels.table, labels.column
    for row, name in changes.items():
        code = class_code(labels.classes, name)
        names[row] = name if code is None else labels.classes[code]
    rows = np.array(list(changes))
    cleared, rows = rows[names[rows] == ""], rows[names[rows] != ""]
    for some_rows, cells in (cleared, np.full(len(cleared), np.nan)), (rows, names[rows].tolist()):
        table = table.filled({j: (some_rows, cells)}) if len(some_rows) else table
    classes = sorted(set(names) - {""}, key=lambda name: (level_key(name), name))
    if (declared := table.columns[j].levels) and (new := [name for name in classes if name not in declared]):
        table.columns[j] = replace(table.columns[j], levels=(*declared, *new), declaration="")
    codes = {name: code for code, name in enumerate(classes)}
    return replace(labels, table=table, classes=classes, codes=np.array([codes.get(name, -1) for name in names]))
