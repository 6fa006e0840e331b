"""Cells that may or may not be gaps: codes such as -99, words such as NA, and dashes among numbers."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow.compute as pc

from ssac.core.types import Bools, Floats
from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.levels import GAP_WORDS
from ssac.datasets.tables.table import Table

_NEGATIVE_CODES = (-99999, -9999, -999, -998, -99, -98, -97, -88, -77, -9, -8, -7, -1)
_CODES = np.array([*_NEGATIVE_CODES, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 7777, 9998, 9999, 99999])
_DASHES = frozenset({"-", "--", ".", "\u2013", "\u2014"})
_MAY_BE_ZERO = _DASHES - {"."} | {"none"}
_LONGEST_SCALE = 10


def hide_codes(
    table: Table, js: Sequence[int | None], numbers: Floats, trusted: Collection[int], ranges: Floats | None = None
) -> list[Guess]:
    """Puts NaN for each code for no answer in `numbers`, the values of the columns `js`, unless they are `trusted`.

    A code is judged against its column's other values or, for a model's columns, its `ranges`: lows and highs.
    """
    guesses = _dash_guesses(table, js, np.isnan(numbers))
    hidden = defaultdict(list)
    ends = np.isin([np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)], _CODES)
    for place in np.flatnonzero(ends.any(axis=0)).tolist():
        column, j = numbers[:, place], js[place]
        if j is None or j in trusted:
            continue
        if codes := _codes_in(column, None if ranges is None else ranges[:, place]):
            column[np.isin(column, codes)] = np.nan
            hidden[codes].append(table.names[j])
    return guesses + [
        Guess(
            f"{' and '.join(map(str, codes))} in {some(at)} {'are codes' if codes[1:] else 'is a code'} for no answer, "
            f"and not learnt from ({' '.join(f'--gap={code}' for code in codes)} makes such cells gaps)",
            option("--numeric", at),
        )
        for codes, at in hidden.items()
    ]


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
    is_whole = bool((others == others.round()).all())
    return tuple(int(c) for c, count in zip(found, counts, strict=True) if _is_code(c, count, low, high, is_whole))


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
        guesses.append(Guess(f"{level} in {some(at)} is a level, and no gap", f"--gap={shlex.quote(level)}"))
    return guesses


def _dash_guesses(table: Table, js: Sequence[int | None], gaps: Bools) -> list[Guess]:
    """Accountants write a dash for 0."""
    found = defaultdict(list)
    for place in np.flatnonzero(gaps.any(axis=0)).tolist():
        if (j := js[place]) is None or not table.columns[j].is_text:
            continue
        spellings = pc.unique(table.spelt(j).filter(gaps[:, place])).to_pylist()
        for word in sorted({cell.strip().casefold() for cell in spellings} & _MAY_BE_ZERO - set(table.gaps)):
            found[word].append(table.names[j])
    return [
        Guess(f"{word!r} among the numbers of {some(at)} is a gap, and not 0", f"write 0, or {option('--nominal', at)}")
        for word, at in found.items()
    ]
