"""Finds the totals, means and notes under a table."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from ssac.core.types import Floats, Ints
from ssac.datasets.tables.column import Column, is_blank
from ssac.datasets.tables.guesses.header import NOTE
from ssac.datasets.tables.numbers import NO_NUMBER, looks_numeric, parse_numbers

SUMMARY = re.compile(
    r"(?i)(?:(?:grand|overall|column) )?(?:totals?|sum|mean|average|avg|median|std\.? ?dev|stdev)\.?"
    r"(?: ranks?| scores?)?:?"
)
_STATISTIC = re.compile(r"(?i)(?:s\.?[de]|std|sem|min(?:imum)?|max(?:imum)?|range|count|n)\.?:?")
_FOOT_ROWS = 30
_NAME_WORDS = 3  # A column with more words in a cell holds text, and no names.
_MOST_CHANCE = 1e-3  # That a record holds its columns' means.


def footer_length(columns: list[Column], rows: Ints, decimal: str) -> int:
    """How many of the last `rows` are totals and notes. Under a sure one, so is a lone cell, or a row such as SD."""
    length = 0
    for place in range(len(rows) - 1, 1, -1)[:_FOOT_ROWS]:
        row, above = int(rows[place]), rows[:place]
        first_cells = dict(islice(filled_cells(columns, row), 2))
        is_alone = list(first_cells) == [0]
        if _is_total(columns, row) or _is_note(columns, row, is_alone) or _summarises(columns, row, above, decimal):
            length = len(rows) - place
        elif not (is_alone or _STATISTIC.fullmatch(first_cells.get(0, ""))):
            break
    return length


def only_named_as_total(columns: list[Column], row: int, above: Ints, decimal: str) -> bool:
    """Whether a word such as Average is rather a level, beside Good and Poor, in a row of ordinary values."""
    if not _is_total(columns, row):
        return False
    (j, word), *cells = filled_cells(columns, row)
    if " " in word or word.endswith(":") or pc.count_distinct(columns[j].cells.take(above)).as_py() > len(above) / 3:
        return False
    n_ordinary = n_central = 0
    for k, _ in cells:
        value, others = _value_and_others(columns[k], row, above, decimal)
        if np.isnan(value) or not len(others):
            continue
        margin = np.ptp(others) / 4
        if not others.min() - margin <= value <= others.max() + margin:
            return False
        if min(abs(value - others.mean()), abs(value - np.median(others))) <= others.std() / 10:
            n_central += 1
        else:
            n_ordinary += 1
    return n_ordinary > n_central


def filled_cells(columns: list[Column], row: int) -> Iterator[tuple[int, str]]:
    return ((j, cell) for j, column in enumerate(columns) if (cell := column.cells[row].as_py().strip()))


def _holds(column: Column, n_rows: int, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(column.cells.slice(0, n_rows), pattern)).as_py()


def _is_total(columns: list[Column], row: int) -> bool:
    """Starts with a word such as Total, which its column holds nowhere else, and goes on with numbers."""
    cells = filled_cells(columns, row)
    j, word = next(cells)
    if j > 1 or not SUMMARY.fullmatch(word) or _holds(columns[j], row, rf"(?i)^\s*{re.escape(word)}\s*$"):
        return False
    return all(looks_numeric(cell) or cell.lower() in NO_NUMBER for _, cell in cells)


def _is_note(columns: list[Column], row: int, is_alone: bool) -> bool:
    """Marked as a note, or a sentence alone under short names or numbers. Under free text, it is one more text."""
    first, cell = columns[0], columns[0].cells[row].as_py().strip()
    is_marked, n_words = bool(re.match(NOTE, cell)), len(cell.split())
    if len(columns) == 1 or not (is_marked or (is_alone and n_words > 1 and re.search(r"[^\W\d]{2}", cell))):
        return False
    if len(columns) > 2 and all(column.cells[row].as_py().strip() for column in columns[:3]) and n_words == 1:
        return False  # A record whose id is #12.
    above = first.cells.slice(max(0, row - 1000), min(row, 1000))
    words = pc.count_substring_regex(above, r"\S+|\p{Han}").to_numpy()
    usual = np.quantile(words, 0.75)
    if is_marked:
        return bool(usual <= _NAME_WORDS and pc.match_substring_regex(above, NOTE).to_numpy().mean() < 0.5)
    is_longer = n_words > 2 * words.max() + 1 or not _holds(first, row, r"\pL")
    # Beside a column of labels, a row with a text alone is a row with no label.
    is_odd_alone = is_blank(columns[1].cells.slice(0, row)).mean() < (0.5 if len(columns) > 2 else 0.1)
    return bool(is_longer and usual <= _NAME_WORDS and is_odd_alone)


def _summarises(columns: list[Column], row: int, above: Ints, decimal: str) -> bool:
    """Whether the row's numbers are all the sums of their columns, or all their means. It may have one word."""
    are_sums = are_means = has_no_word = True
    n_sums, chance = 0, 1.0
    for j, cell in filled_cells(columns, row):
        if not looks_numeric(cell):
            if not has_no_word:
                return False
            has_no_word = False
            continue
        value, others = _value_and_others(columns[j], row, above, decimal)
        if not len(others):
            return False
        are_sums = are_sums and bool(np.isclose(others.sum(), value, rtol=1e-3))  # The terms may be rounded.
        if np.count_nonzero(others) > 2:
            n_sums += 1
        step, spread = _last_digit(cell, decimal), others.std()
        is_fine = step < spread / 5  # Many a rating is its column's mean, once that is rounded.
        are_means = are_means and bool(np.isclose(others.mean(), value, rtol=1e-9, atol=step / 2 if is_fine else 0))
        if not (are_sums or are_means):
            return False
        if is_fine:
            chance *= step / spread
    return (are_sums and n_sums > 1) or (are_means and chance < _MOST_CHANCE and len(above) > 4 and len(columns) > 1)


def _value_and_others(column: Column, row: int, above: Ints, decimal: str) -> tuple[float, Floats]:
    values = parse_numbers(column.cells.slice(0, row + 1), decimal)[0]
    others = values[above]
    return values[row], others[np.isfinite(others)]


def _last_digit(cell: str, decimal: str) -> float:
    """What 1 in the last place of this number is worth."""
    n_decimals = len(re.split(r"\D", cell.partition(decimal)[2])[0])
    return 10.0**-n_decimals / (100 if cell.endswith("%") else 1)
