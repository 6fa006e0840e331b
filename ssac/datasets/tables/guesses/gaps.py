"""Cells that may or may not be gaps: codes such as -99, words such as NA, and dashes among numbers."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Floats
from ssac.core.wording import some
from ssac.datasets.tables.column import joined
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.levels import GAP_WORDS
from ssac.datasets.tables.numbers import ERRORS, parse_numbers
from ssac.datasets.tables.table import Table

_NEGATIVE_CODES = (-999999, -99999, -9999, -999, -998, -99, -98, -97, -88, -77, -9, -8, -7, -1)
_LONG_CODES = [10**n_digits - less for n_digits in range(4, 11) for less in (1, 2)]  # 9999, 9998, 99999 and so on.
_CODES = np.array([*_NEGATIVE_CODES, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 7777, *_LONG_CODES])
_DASHES = frozenset({"-", "--", ".", "\u2013", "\u2014"})
_MAY_BE_ZERO = _DASHES - {"."} | {"none"}
_LONGEST_SCALE = 10
_NEAR = 10


def hide_codes(
    table: Table, js: Sequence[int | None], numbers: Floats, trusted: Collection[int], ranges: Floats | None = None
) -> list[Guess]:
    """Puts NaN for each code for no answer in `numbers`, the values of the columns `js`, unless they are `trusted`.

    A code is judged against its column's other values or, for a model's columns, its `ranges`: lows and highs.
    """
    gaps = np.isnan(numbers)
    gappy = {place: j for place in np.flatnonzero(gaps.any(axis=0)).tolist() if (j := js[place]) is not None}
    guesses = _word_guesses(table, gappy, gaps) + _ordinary_code_guesses(table, gappy, numbers)
    hidden = defaultdict(list)
    lows, highs = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    ends = np.isin([lows, highs], _CODES)
    ends[0] &= ~np.isin(lows, _ordinary_lows(lows)) | (highs <= _LONGEST_SCALE)
    for place in np.flatnonzero(ends.any(axis=0)).tolist():
        column, j = numbers[:, place], js[place]
        if j is None or j in trusted or table.columns[j].is_gene:
            continue
        if codes := _codes_in(column, None if ranges is None else ranges[:, place]):
            column[np.isin(column, codes)] = np.nan
            hidden[codes].append(table.names[j])
    return guesses + [
        Guess(
            f"{', '.join(map(str, codes))} in {some(at)} {'are codes' if codes[1:] else 'is a code'} for no answer, "
            f"and not learnt from ({' '.join(gap_option(at, code) for code in codes)} makes such cells gaps)",
            option("--numeric", at),
        )
        for codes, at in hidden.items()
    ]


def _ordinary_lows(lows: Floats) -> list[int]:
    """Among many signed measurements, some column ends at -97 by chance, as others do at -96 and -103."""
    others = lows[(lows < 0) & (lows == lows.round()) & ~np.isin(lows, _CODES)]
    n_near = {code: np.count_nonzero(np.abs(others - code) <= _NEAR) for code in _NEGATIVE_CODES}
    return [code for code, n in n_near.items() if n >= _NEAR and n >= np.count_nonzero(lows == code)]


def gap_option(names: list[str], code: object) -> str:
    """For these columns alone, if they are few enough to list."""
    if len(names) > 8 or (names[1:] and any("," in name for name in names)):
        return f"--gap={shlex.quote(str(code))}"
    return "--gap " + shlex.quote(f"{','.join(names)}={code}")


def _codes_in(column: Floats, others: Floats | None) -> tuple[int, ...]:
    found, counts = np.unique(column[np.isin(column, _CODES)], return_counts=True)
    if others is None:
        others = column[~np.isin(column, _CODES) & ~np.isnan(column)]
        # A one-digit code that continues the others, as 8 and 9 do a scale of 1 to 7, is a value.
        for code in sorted(found[np.abs(found) < 10], key=abs):
            if len(others) and others.min() - 1 <= code <= others.max() + 1:
                others = np.append(others, code)
    if not len(others) or not (low := others.min()) < (high := others.max()):
        return ()
    if _are_prices(column[~np.isin(column, found[np.abs(found) > 9]) & ~np.isnan(column)]):
        found, counts = (part[(found < 0) | (found > 100 * high)] for part in (found, counts))
    is_whole = bool((others == others.round()).all())
    return tuple(int(c) for c, count in zip(found, counts, strict=True) if _is_code(c, count, low, high, is_whole))


def _are_prices(values: Floats) -> bool:
    """Among 9, 19 and 29.99, a 99 is one more price."""
    distinct = np.unique(values)
    return len(distinct) > 1 and bool((np.floor(distinct) % 10 == 9).mean() > 0.7)


def _is_code(code: float, count: int, low: float, high: float, is_whole: bool) -> bool:
    distance, span = max(low - code, code - high), high - low
    if code < 0:
        return (code < -9 and low >= 0) or (is_whole and (distance > span or (low > 0 and count > 1 and span > 1)))
    if code < 10:  # Counts start at 0, and have long tails. Ratings start at 1.
        return is_whole and low == 1 and distance >= 3 and count > 1
    return distance > span and (count > 1 or (is_whole and span <= _LONGEST_SCALE) or distance > 10 * span)


def level_guesses(table: Table, js: Iterable[int]) -> list[Guess]:
    """For nominal columns: the spellings that were merged or kept apart, and the levels that look like gaps."""
    guesses, like_gaps = [], defaultdict(list)
    for j in js:
        column, name = table.columns[j], table.names[j]
        if column.levels or column.spelling == "exact":
            continue
        levels = table.spellings(j)
        if merged := [" = ".join(spellings) for spellings in levels if spellings[1:]]:
            guesses.append(Guess(f"in {name}, {some(merged, 50)}", option("--exact", [name])))
        by_case = defaultdict(list)
        for level, *_ in levels:
            by_case[level.casefold()].append(level)
        if apart := [" / ".join(spellings) for spellings in by_case.values() if spellings[1:]]:
            guesses.append(Guess(f"in {name}, letter case matters: {some(apart)}", option("--ignore-case", [name])))
        for key in by_case.keys() & (GAP_WORDS | {"-99", "-999"} | (set() if "+" in by_case else _DASHES)):
            like_gaps[by_case[key][0]].append(name)
    for level, at in sorted(like_gaps.items()):
        guesses.append(Guess(f"{level} in {some(at)} is a level, and no gap", gap_option(at, level)))
    return guesses


def _word_guesses(table: Table, gappy: dict[int, int], gaps: Bools) -> list[Guess]:
    """Accountants write a dash for 0, and a spreadsheet's error may need mending. `gappy` maps places to columns."""
    found = defaultdict(list)
    texts = {j: place for place, j in gappy.items() if table.columns[j].is_text}

    def words_in(js: list[int]) -> set[str]:
        cells = joined([table.spelt(j) for j in js]).filter(gaps.T[[texts[j] for j in js]].ravel())
        return {cell.strip().casefold() for cell in pc.unique(cells).to_pylist()} & (_MAY_BE_ZERO | ERRORS)

    for j in (j for batch in table.batches(texts) if words_in(batch) for j in batch):
        for word in sorted(words_in([j]) - set(map(str.casefold, table.gaps_of(j)))):
            found[word].append(table.names[j])
    return [
        Guess(f"the error {word.upper()} in {some(at)} is a gap", f"mend it, or {option('--ignore', at)}")
        if word in ERRORS
        else Guess(
            f"{word!r} among the numbers of {some(at)} is a gap, and not 0", f"write 0, or {option('--nominal', at)}"
        )
        for word, at in found.items()
    ]


def _ordinary_code_guesses(table: Table, gappy: dict[int, int], numbers: Floats) -> list[Guess]:
    """A code that was named for all columns, such as 9 for a scale of 1 to 5, may be a value on one of 0 to 10."""
    codes = parse_numbers(pa.chunked_array([table.gaps], pa.string()), table.decimal)[0]
    guesses = []
    for gap, code in zip(table.gaps, codes, strict=True):
        if np.isnan(code):
            continue
        lows, highs = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
        js = [j for place, j in gappy.items() if lows[place] <= code <= highs[place] + 1]
        if at := [table.names[j] for j, values, _ in replace(table, gaps=()).parsed(js) if code in values]:
            taken = f"{gap} is a gap in {some(at)} too, though it lies among the other values there"
            guesses.append(Guess(taken, f"name the columns that have the code, as in {gap_option(['COLUMNS'], gap)}"))
    return guesses
