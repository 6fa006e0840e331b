"""The columns in which a blank is an answer, and no gap to fill: tick boxes and notes."""

import re
from collections import defaultdict
from collections.abc import Mapping

from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.table import Table

_NOTES_NAME = re.compile(r"(?i)(?:^|[\W_])(?:note|comment|remark|memo)s?(?:$|[\W_\d])")


def meant_blank(table: Table, counts: Mapping[int, Mapping[str | float, int]]) -> tuple[set[int], list[Guess]]:
    """Which of these columns to leave alone. `counts` tells how often each of a column's values occurs."""
    found = defaultdict(list)
    for j, values in counts.items():
        if _are_notes(table.names[j], values, table.n_rows):
            found["notes or one-off entries"].append(j)
        elif len(values) == 1:
            found["one value, as a tick box has"].append(j)
    guesses = []
    for reason, js in found.items():
        names = [table.names[j] for j in js]
        taken = f"the blanks in {some(names)} are meant ({reason}), and are not filled"
        guesses.append(Guess(taken, option("--nominal", names)))
    return {j for js in found.values() for j in js}, guesses


def _are_notes(name: str, counts: Mapping[str | float, int], n_rows: int) -> bool:
    """Words in few rows, which are named as notes, seldom repeat or are phrases."""
    texts = [value for value in counts if isinstance(value, str)]
    n_filled = sum(counts.values())
    if not texts:
        return False
    if _NOTES_NAME.search(name):
        return n_filled < 0.9 * n_rows
    if n_filled >= n_rows / 2:
        return False
    n_phrases = sum(len(text.split()) > 2 for text in texts)
    return len(texts) > max(2, n_filled / 2) or (n_phrases >= len(texts) / 2 and n_filled < n_rows / 4)
