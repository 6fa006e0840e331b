"""Decides which columns of a table are learnt from, and says why the others are not."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from ssac.core.types import Floats
from ssac.core.wording import some
from ssac.datasets.source import Source, find_all
from ssac.datasets.tables import Table
from ssac.datasets.tables.citations.decisions import note_columns
from ssac.datasets.tables.citations.names import TYPE
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.gaps import hide_codes, level_guesses
from ssac.datasets.tables.guesses.kinds import guess_kinds, kind_guesses
from ssac.datasets.tables.guesses.results import copied_results, earlier_results
from ssac.datasets.tables.guesses.subject import details_among, subject_columns
from ssac.datasets.tables.guesses.unassigned import unassigned_reads

LEARNT = ("numeric", "nominal", "text", "vector")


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
        cls,
        table: Table,
        source: Source,
        reserved: Mapping[int, str] | None = None,
        classes: Sequence[str] = (),
        by_subject: bool = False,
    ) -> Self:
        """`reserved` gives the reason for each column that has another part to play, such as "the target".

        With `by_subject`, only what tells of a row's subject is learnt from: not its file, or a citation's volume.
        """
        table, given = source.with_spellings(table), source.kinds(table)
        earlier = earlier_results(table, classes)
        reasons = dict(reserved or {}) | dict.fromkeys(earlier, "results of ssac")
        reasons = dict.fromkeys(source.left_out(table), "left out as asked") | reasons
        if copies := [j for j in copied_results(table, classes, earlier) if j not in reasons and j not in given]:
            reasons |= dict.fromkeys(copies, "earlier predictions")
            taken = f"earlier predictions are not learnt from: {some([table.names[j] for j in copies])}"
            table = table.assuming(Guess(taken, "--numeric or --nominal COLUMNS"))
        named = {*given, *find_all(table, source.use)}
        if unused := {
            j: c.unused for j, c in enumerate(table.columns) if c.unused and j not in named and j not in reasons
        }:
            reasons |= unused
            taken = "only the genes are learnt from, since annotations such as clusters could give the labels away"
            table = table.assuming(Guess(taken, "--numeric or --nominal COLUMNS"))
        if by_subject and (totals := [j for j in unassigned_reads(table) if j not in named and j not in reasons]):
            reasons |= dict.fromkeys(totals, "reads in no gene")
            names = [table.names[j] for j in totals]
            table = table.assuming(
                Guess(f"totals of unassigned reads are not genes: {some(names)}", option("--numeric", names))
            )
        texts = dict[int, str]()
        if by_subject:
            reasons = dict.fromkeys(note_columns(table), "holds decisions") | reasons
            texts = dict.fromkeys(subject_columns(table), "text")
        kinds = guess_kinds(table, texts | given)
        if by_subject and not source.use:
            free = [j for j, kind in enumerate(kinds) if kind.name != "vector" and j not in reasons and j not in given]
            details, about_details = details_among(table, free)
            reasons, table = details | reasons, table.assuming(*about_details)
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

    def account(self) -> tuple[list[str], list[Guess]]:
        """How the table was taken, and what was assumed on the way."""
        lines = [*self.describe(), "To change these, name columns with --numeric, --nominal, --text or --ignore."]
        return lines + self.notes, list(
            dict.fromkeys([*self.guesses, *level_guesses(self.table, self.of_kind("nominal"))])
        )

    def row_names(self, rows: Iterable[int]) -> list[str]:
        given = next((j for j, kind in self.given.items() if kind == "identifier"), None)
        return row_names(self.table, self.kinds, given, rows)


def row_names(table: Table, kinds: Sequence[str], id_column: int | None, rows: Iterable[int]) -> list[str]:
    """How to point a person to these rows: by id if the table has one, and else by place."""
    if id_column is None and not table.has(TYPE):  # In an export, a volume is an identifier.
        ids = [j for j, kind in enumerate(kinds) if kind == "identifier"]
        id_column = min(ids, key=lambda j: not table.columns[j].header.strip(), default=None)  # Not pandas' index.
    cells = None if id_column is None else table.trimmed(id_column)
    return [(cells and cells[row].as_py()) or table.row_place(row) for row in map(int, rows)]
