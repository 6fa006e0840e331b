"""How delimited text is cut: its separator, and whether its quotes enclose cells."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ssac.core.types import Ints
from ssac.datasets.tables.csv_text import Record, Text
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.header import HEAD_ROWS
from ssac.datasets.tables.limits import TableError

# A tie goes to the first, which is the least likely to stand inside a cell.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_USUAL = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_TOO_MANY_FOR_CHANCE = 4


def guess_separator(data: bytes, extension: str) -> tuple[str, list[Guess]]:
    """The separator that cuts most of the first rows into the same number of cells."""
    start = data[: Text(data, ",").offset(2 * HEAD_ROWS)]
    scores = {s: _agreement(Text(start, s).head()) for s in _SEPARATORS if s != " " and s.encode() in start}
    if "\t" in scores:
        scores["\t"] = max(scores["\t"], _agreement(Text(start, "\t", quotes=False).head()))
    best = max(scores, key=lambda s: scores[s]) if any(scores.values()) else _USUAL.get(extension, " ")
    if best == _USUAL.get(extension) or (best != " " and sum(score > 0 for score in scores.values()) == 1):
        return best, []
    return best, [Guess(f"cells are separated by {_SEPARATORS[best]}", "--separator CHARACTER")]


def _agreement(head: list[Record]) -> float:
    """The share of rows that have the usual length, or 0 if most rows are one cell."""
    lengths = Counter(len(record.cells) for record in head if not record.cells[0].startswith("#"))
    if lengths[1] > lengths.total() * 2 / 3 or not lengths:
        return 0
    single = lengths.pop(1, 0)
    return (max(lengths.values()) + lengths.total()) / (lengths.total() + single)


def guess_quotes(text: Text) -> tuple[Text, list[Guess]]:
    """Many writers of TSV quote nothing. Their quotes then stand in places where CSV allows none."""
    if text.separator != "\t" or text.is_standard:
        return text, []
    return replace(text, quotes=False), [Guess("quotes are part of the text, and enclose no cells", "--quotes")]


def refuse_swallowed_rows(text: Text, firsts: Ints, stops: Ints, width: int) -> None:
    """Asks if a quoted cell runs over lines that each look like a row. A row has the lines `firsts` up to `stops`."""
    long = np.flatnonzero(stops - firsts > 1)
    if not len(long) or width < 2:
        return
    n_odd = np.append(0, np.cumsum(text.count_by_line(text.separator) != width - 1))
    like_rows = n_odd[stops - 1] == n_odd[firsts - 1]
    by_chance = (stops - firsts - 1) * (width - 1) < _TOO_MANY_FOR_CHANCE
    # A writer that quotes properly leaves other such cells, which look like no rows.
    suspects = long[like_rows[long]]
    if not like_rows.all():
        suspects = suspects[~by_chance[suspects]] if 2 * len(suspects) >= len(long) else suspects[:0]
    if len(suspects):
        raise TableError(
            f"line {firsts[suspects[0]]} opens a quote that closes on line {stops[suspects[0]] - 1}, but each of those "
            "lines looks like a row. Add --no-quotes if quotes are only text, or --quotes if the lines are one cell."
        )
