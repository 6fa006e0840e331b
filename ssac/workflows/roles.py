"""Decides which columns of a table are learnt from, and says why the others are not."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from ssac.core.types import Floats
from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.gaps import hide_codes, level_guesses
from ssac.datasets.tables.guesses.kinds import guess_kinds, kind_guesses
from ssac.datasets.tables.guesses.results import earlier_results
from ssac.reports.summary import Summary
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
    guesses: list[Guess]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, table: Table, source: Source, reserved: Mapping[int, str] | None = None, classes: Sequence[str] = ()
    ) -> Self:
        """`reserved` gives the reason for each column that has another part to play, such as "the target"."""
        table, given = source.with_spellings(table), source.kinds(table)
        reasons = dict(reserved or {}) | dict.fromkeys(earlier_results(table, classes), "results of ssac")
        reasons = dict.fromkeys(source.left_out(table), "left out as asked") | reasons
        kinds = guess_kinds(table, given)
        guesses = [*table.guesses, *kind_guesses(table, kinds, (j for j in range(len(kinds)) if j not in reasons))]
        reasons = {j: kind.name for j, kind in enumerate(kinds) if kind.name not in LEARNT} | reasons
        return cls(table, [kind.name for kind in kinds], reasons, given, guesses)

    def of_kind(self, *kinds: str) -> list[int]:
        """The columns of these kinds that are learnt from."""
        return [j for j, kind in enumerate(self.kinds) if kind in kinds and j not in self.reasons]

    def set_aside(self, js: Iterable[int], reason: str) -> None:
        self.reasons |= dict.fromkeys(js, reason)

    def hide_codes(self, numbers: Floats, js: Sequence[int]) -> None:
        """Puts gaps in `numbers`, the values of the columns `js`, for codes such as -99."""
        self.guesses += hide_codes(self.table, js, numbers, self.given)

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
        ]

    def summary(self, remark: str = "") -> Summary:
        """The start of a command's summary: how the table was taken."""
        lines = [*self.describe(), "To change these: --numeric, --nominal, --text or --ignore COLUMNS", *self.notes]
        guesses = dict.fromkeys([*self.guesses, *level_guesses(self.table, self.of_kind("nominal"))])
        return Summary(f"{self.table.path}: {counted(self.table.n_rows, 'row')}{remark}", lines, list(guesses))

    def row_names(self, rows: Iterable[int]) -> list[str]:
        """How to point a person to these rows: by id if the table has one, and else by place."""
        table, extension = self.table, self.table.dialect.extension
        guessed = {} if extension == ".ris" else dict(enumerate(self.kinds))  # There a volume is an identifier.
        ids = [j for kinds in (self.given, guessed) for j, kind in kinds.items() if kind == "identifier"]
        named = [j for j in ids if table.columns[j].header.strip()] or ids  # A nameless one may be pandas' index.
        cells = table.trimmed(named[0]) if named else None
        unit = "line" if extension in (".arff", ".ris") else "row"
        return [(cells and cells[row].as_py()) or f"{unit} {table.row_numbers[row]}" for row in map(int, rows)]
