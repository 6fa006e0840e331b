"""The labels that a user has given: in a column of the table, or in a second file that is joined by id."""

import re
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.core.wording import counted, some
from ssac.datasets.source import Names, Source, split_names
from ssac.datasets.tables import Table, column_kinds
from ssac.datasets.tables.citations.decisions import holds_decisions, merged_decisions, note_columns, with_decisions
from ssac.datasets.tables.citations.fields import name_key
from ssac.datasets.tables.citations.names import INCLUDED, TAGS, TYPE
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.classes import guess_classes, slip_between
from ssac.datasets.tables.guesses.ids import HEADER, Ids, id_columns, match_ids
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.guesses.orientation import names_in_first_column, transposition
from ssac.datasets.tables.guesses.results import NAMES, earlier_results
from ssac.datasets.tables.labelled.options import respelt, with_gaps

_MOST_CODES = 20  # A partly labelled column with more is a quantity.
_ALIKE = 0.82  # `outcom` and `diagnos` are past it, and `include` beside `exclude` is not.


@dataclass
class Labels:
    table: Table
    column: int
    codes: Ints
    """Each row's index among `classes`, and -1 for no label."""
    classes: list[str]
    notes: list[str] = field(default_factory=list)
    holds_whole_file: bool = False
    """Whether the table has all that the file of labels had, and so may replace it."""
    second_file: Table | None = None

    @property
    def name(self) -> str:
        return self.table.names[self.column]

    def tally(self) -> str:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))
        return some([f"{name} ({count:,})" for name, count in zip(self.classes, counts, strict=True)], 12)


def read_labels(source: Source, target: str | None, labels_file: Path | None = None, may_add: bool = True) -> Labels:
    """A file with the samples in columns is transposed if the ids or the target show that it must be.

    With no `target`, the last column is taken. With `may_add`, an absent one is added, unless its name is a slip.
    """
    table, notes, is_whole = source.read(), list[str](), False
    if target is None:
        target = table.names[-1]
        table = table.assuming(Guess(f"the last column, {target}, holds the classes", "--target COLUMN"))
    table = _by_labels(table, target)
    if is_included := target.strip().casefold() == INCLUDED:
        table = with_decisions(table)
    elif holds_decisions(table) and not table.has(target):
        notes.append(f"The decisions that the file holds are not used. To use them, give --target {INCLUDED}.")
    if second_file := _read_second_file(source, labels_file) if labels_file else None:
        table, notes, is_whole = _joined(source, table, second_file, target)
    elif source.transpose is None and names_in_first_column(table, [target]):
        table = source.turned(table).assuming(transposition(f"{target!r} names a row"))
    if may_add and not table.has(target):
        _refuse_near_miss(table, target)
        table = table.with_columns({target: [""] * table.n_rows})
        table = replace(table, has_decisions=table.has_decisions or is_included)
        notes.append(f"The column {target!r} is added, for your labels.")
    table = source.with_spellings(table)
    j = table.find(target)
    if table.names[j].casefold() in NAMES:
        raise SsacError(f"{table.path}: column {table.names[j]!r} has the name of a result. Rename it.")
    if j in note_columns(table):
        raise SsacError(
            f"{table.path}: column {table.names[j]!r} holds a screening tool's notes. "
            f"Give --target {INCLUDED}, for the decisions in them."
        )
    codes, classes, guesses = _classes(source, table, j)
    if table.has_decisions and is_included and table.columns[j].spelling != "exact":
        codes, classes, merges = merged_decisions(codes, classes)
        guesses += merges
    return Labels(table.assuming(*guesses), j, codes, classes, notes, is_whole, second_file)


def _by_labels(table: Table, target: str) -> Table:
    """In SPSS and Stata, the classes are the value labels, also where some codes have none."""
    if not any(column.variable for column in table.columns) or not table.has(target):
        return table
    variable = table.columns[j := table.find(target)].variable
    is_labelled = variable and not all(map(variable.is_missing, variable.value_labels))
    if not is_labelled or len(table.spellings(j)) > _MOST_CODES:
        return table
    table = respelt(table, [j], as_labels=True)
    return replace(with_gaps(table, keep_codes=False), guesses=table.guesses)


def _refuse_near_miss(table: Table, target: str) -> None:
    """A column that was meant would be passed over, with its labels. `custom2` beside `custom1` is meant."""
    if not target.strip():
        table.find(target)
    key = name_key(target)
    for name in (name for name in table.names if name.casefold() not in NAMES):
        other = name_key(name)
        is_numbered = key != other and re.sub(r"\d", "", key) == re.sub(r"\d", "", other)
        is_like = key[:1] == other[:1] and SequenceMatcher(None, key, other).ratio() > _ALIKE
        is_tag = table.has(TYPE) and TAGS.get(name) == target.upper()
        if is_tag or (is_like and not is_numbered) or slip_between(level_key(target), level_key(name)):
            raise SsacError(
                f"{table.path}: no column is named {target!r}. Did you mean {name!r}? "
                "For a new column of labels, choose a name that is less like it."
            )


def _classes(source: Source, table: Table, j: int) -> tuple[Ints, list[str], list[Guess]]:
    """The options name columns of the main table, of which a file of labels has few."""

    def is_named(names: Names) -> bool:
        return table.names[j].casefold() in map(str.casefold, split_names(table, names))

    return guess_classes(
        table.with_spelling([j], "exact") if is_named(source.exact) else table, j, is_named(source.nominal)
    )


def _read_second_file(source: Source, path: Path) -> Table:
    try:
        return Source(path, source.encoding, decimal=source.decimal or ".", gap=source.gap).read()
    except SsacError as error:
        cause, _, remedy = str(error).rpartition(". ")
        if "--" not in remedy or "--encoding" in remedy:
            raise
        # The options for a file's layout apply to the main table alone.
        raise SsacError(
            f"{cause}. Give the labels as one plain table, under a row of names such as id,label."
        ) from None


def _joined(source: Source, table: Table, given: Table, target: str) -> tuple[Table, list[str], bool]:
    j = given.find(target)
    ours, theirs = _id_columns(source, table, given, j)
    guesses = [Guess(f"in {given.path}, {guess.taken}", "edit that file") for guess in given.guesses]
    if ours.column == HEADER:
        table = source.turned(table).assuming(transposition(f"{given.path} names its columns"))
        ours = Ids(0, table.names[0], table.text(0).tolist())
    elif not source.id:
        guesses.append(Guess(f"the ids in {given.path} are those of column {table.names[ours.column]}", "--id COLUMN"))
    source.id = table.names[ours.column]
    found, lost, cells = np.full(table.n_rows, "", object), [], given.text(j)
    codes, classes, about_classes = _classes(source, given, j)
    for row in np.flatnonzero(codes >= 0):
        rows = ours.rows(theirs.values[row])
        if not rows:
            lost.append(theirs.values[row] or "(blank)")
        elif found[rows[0]] and level_key(found[rows[0]]) != level_key(cells[row]):
            place = f"{given.path}: {given.place(int(row), j)}"
            raise SsacError(f"{place}: {theirs.values[row]!r} has another label further up. Keep one.")
        found[rows] = cells[row]
    notes = [f"Labels come from {given.path}, by its column {given.names[theirs.column]!r}."]
    if lost:
        notes.append(f"{counted(len(lost), 'id')} there matched no row: {some(lost, 100)}")
    is_whole = (
        len({j, theirs.column, *earlier_results(given, classes)}) == len(given.columns)
        and all(map(ours.rows, theirs.values))
        and given.dialect.extension not in (".xlsx", ".xlsm")
        and not (given.skipped or given.header_number > 1)
    )
    return _with_labels(table.assuming(*guesses, *about_classes), given.names[j], found), notes, is_whole


def _id_columns(source: Source, table: Table, given: Table, target: int) -> tuple[Ids, Ids]:
    results = {target, *earlier_results(given)}
    named = split_names(table, [source.id]) if source.id else []
    theirs = [ids for ids in id_columns(given, column_kinds(given), named) if ids.column not in results]
    if source.id:
        ours = [Ids(j := table.find(source.id), table.columns[j].header.strip(), table.text(j).tolist())]
    else:
        ours = id_columns(table, column_kinds(table), [ids.name for ids in theirs])
    ours += [Ids(HEADER, "", ["", *table.names[1:]])] * (source.transpose is None and not table.has_genes)
    if not (match := match_ids(table, ours, given, theirs)):
        raise SsacError(
            f"{given.path}: none of its ids, such as {some(given.text(0).tolist(), 3)}, names a row or column of "
            f"{table.path}. Spell them alike, or name the table's column of ids with --id."
        )
    return match


def _with_labels(table: Table, name: str, labels: np.ndarray) -> Table:
    """The labels go in a new column, or in the blanks of one that is there."""
    if not table.has(name):
        return table.with_columns({name: labels})
    j = table.find(name)
    if (variable := table.columns[j].variable) and table.columns[j].levels:  # A label may be given by its code.
        by_code = {variable.spelt(code): level for code, level in variable.names().items()}
        labels = np.array([new if new in by_code.values() else by_code.get(new, new) for new in labels], object)
    codes, levels = table.codes(j)
    for row in np.flatnonzero((codes >= 0) & (labels != "")):
        if level_key(levels[codes[row]]) != level_key(labels[row]):
            raise SsacError(
                f"{table.path}: {table.place(int(row), j)} says {levels[codes[row]]!r}, "
                f"but the file of labels says {labels[row]!r}. Make them agree."
            )
    rows = np.flatnonzero((codes < 0) & (labels != ""))
    declared = table.columns[j].levels
    by_key = {level_key(level): level for level in declared} | {level: level for level in declared}
    new = [by_key.get(label, by_key.get(level_key(label), label)) for label in map(str, labels[rows])]
    table = table.filled({j: (rows, new)})
    if declared and (undeclared := sorted(set(new) - set(declared))):
        table.columns[j] = replace(table.columns[j], levels=(*declared, *undeclared), declaration="")
    return table
