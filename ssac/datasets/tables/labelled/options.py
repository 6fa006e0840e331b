"""Applies the user's options to variables of SPSS and Stata: labels or codes, and which missing codes stay."""

from collections.abc import Iterable
from dataclasses import replace

from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.gaps import gap_option
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.labelled.variable import column_of, edited
from ssac.datasets.tables.table import Table


def respelt(table: Table, js: Iterable[int], as_labels: bool) -> Table:
    """These columns by their labels or by their codes. One that was edited stays as it is."""
    columns = list(table.columns)
    for j in js:
        column = columns[j]
        if (
            column.variable
            and column.originals is not None
            and bool(column.levels) != as_labels
            and not edited(column).any()
        ):
            new = column_of(column.header, column.variable, column.originals, as_labels)
            columns[j] = replace(new, place=column.place)
    return replace(table, columns=columns)


def with_gaps(table: Table, keep_codes: bool) -> Table:
    """A code that --gap names is a gap to fill, also where its label is shown. The guesses tell of the others."""
    columns, filled, kept = list(table.columns), list[str](), dict[str, str]()
    for j, column in enumerate(columns):
        if not (variable := column.variable):
            continue
        given = set(map(level_key, table.gaps_of(j)[: -len(column.gaps) or None]))
        names = variable.names() if column.levels else {code: variable.spelt(code) for code in variable.value_labels}
        named = [
            name for code, name in names.items()
            if given & {level_key(variable.spelt(code)), level_key(variable.value_labels[code])}
        ]  # fmt: skip
        stay = [
            gap
            for gap in (column.gaps if keep_codes else column.kept_gaps)
            if gap not in named and level_key(gap) not in given
        ]
        columns[j] = replace(column, gaps=tuple(dict.fromkeys([*column.gaps, *named])), kept_gaps=tuple(stay))
        held = set(column.spelt().unique().to_pylist()).intersection(column.gaps) if column.gaps else set()
        filled += [table.names[j]] * bool(held.difference(stay))
        if not keep_codes and held.intersection(stay):
            kept[table.names[j]] = min(held.intersection(stay))
    guesses = []
    if filled:
        taken = f"the missing codes that the file declares are gaps, which `impute` fills, in {some(filled)}"
        guesses.append(Guess(taken, "--keep-codes"))
    if kept:
        name, gap = next(iter(kept.items()))
        taken = (
            f"the codes for a question that does not apply are neither learnt from nor filled, in {some(list(kept))}"
        )
        guesses.append(Guess(taken, gap_option([name], gap)))
    return replace(table, columns=columns).assuming(*guesses)
