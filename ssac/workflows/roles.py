"""Decides which columns of a table are learnt from, and says why the others are not."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from ssac.core.wording import some
from ssac.datasets.tables import Table, column_kinds
from ssac.workflows.results import earlier_results
from ssac.workflows.source import Source

LEARNT = ("numeric", "nominal", "text")


@dataclass
class Roles:
    table: Table
    kinds: list[str]
    reasons: dict[int, str]
    """Why a column is not learnt from."""
    given: dict[int, str]
    """The kinds that the user set."""
    notes: list[str]

    @classmethod
    def of(cls, table: Table, source: Source, reserved: Mapping[int, str] | None = None) -> Self:
        """`reserved` gives the reason for each column that has another part to play, such as "the target"."""
        given = source.kinds(table)
        reasons = dict.fromkeys(source.left_out(table), "left out as asked")
        reasons |= dict.fromkeys(earlier_results(table), "results of ssac") | dict(reserved or {})
        kinds = column_kinds(table, {table.names[j]: kind for j, kind in given.items()})
        for j, kind in enumerate(kinds):
            if kind not in LEARNT:
                reasons.setdefault(j, kind)
        return cls(table, kinds, reasons, given, list(source.notes))

    def of_kind(self, *kinds: str) -> list[int]:
        """The columns of these kinds that are learnt from."""
        return [j for j, kind in enumerate(self.kinds) if kind in kinds and j not in self.reasons]

    def set_aside(self, js: Iterable[int], reason: str) -> None:
        self.reasons |= dict.fromkeys(js, reason)

    def describe(self) -> list[str]:
        """A line for each kind of column that is used, and one for each reason to use none."""
        names = self.table.names
        used = {kind: [names[j] for j in self.of_kind(kind)] for kind in LEARNT}
        unused = defaultdict(list)
        for j, reason in sorted(self.reasons.items()):
            unused[reason].append(names[j])
        return [
            *(f"{kind.capitalize()} ({len(found):,}): {some(found)}" for kind, found in used.items() if found),
            *(f"Not used ({reason}): {some(found)}" for reason, found in unused.items()),
            *self.notes,
        ]

    def row_names(self, rows: Iterable[int]) -> list[str]:
        """How to point a person to these rows: by id if the table has one, and else by place."""
        table, extension = self.table, self.table.dialect.extension
        guessed = {} if extension == ".ris" else dict(enumerate(self.kinds))  # There a volume is an identifier.
        ids = [j for kinds in (self.given, guessed) for j, kind in kinds.items() if kind == "identifier"]
        cells = table.trimmed(ids[0]) if ids else None
        unit = "line" if extension in (".arff", ".ris") else "row"
        return [(cells and cells[row].as_py()) or f"{unit} {table.row_numbers[row]}" for row in map(int, rows)]
