"""Whether a table's cases are in its columns, as samples are in a table of genes."""

from collections.abc import Collection, Iterable

import numpy as np

from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.kinds import column_kinds
from ssac.datasets.tables.table import Table


def names_in_first_column(table: Table, names: Iterable[str]) -> bool:
    """Whether more of these names stand in the first column than in the header."""
    wanted = set(map(str.casefold, names))
    in_header = len(wanted.intersection(map(str.casefold, table.names)))
    return 2 * in_header < len(wanted) and len(wanted.intersection(map(str.casefold, table.text(0)))) > in_header


def transposition(reason: str) -> Guess:
    return Guess(f"each column of the file is a case, since {reason}", "--no-transpose")


def annotation_columns(table: Table, ignored: Collection[int]) -> tuple[list[int], list[Guess]]:
    """The columns of words that describe the rows, such as a gene's name, and so are no cases."""
    words = {j for j, kind in enumerate(column_kinds(table)) if j and kind not in ("numeric", "empty")} - {*ignored}
    js = [j for j in sorted(words) if not any(_alike(table, j, k) for k in words & {j - 1, j + 1})]
    taken = f"the words in {some([table.names[j] for j in js])} describe the rows, and are no case"
    return js, [Guess(taken, "--use COLUMNS")] if js else []


def _alike(table: Table, j: int, k: int) -> bool:
    """Two cases often give the same answer, as with genotypes, or give numbers in the same rows."""
    first, second = table.text(j), table.text(k)
    (_, values, unread), (_, _, also_unread) = table.parsed([j, k])
    agree = np.mean((first == second) & (first != "")) > 0.1
    return bool(agree or (np.isfinite(values).any() and np.mean(unread == also_unread) > 0.9))
