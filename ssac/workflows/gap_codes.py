"""Notices values such as -99 that look like a code for a gap, which only the user can confirm."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.types import Floats
from ssac.core.wording import some

_NUMBERS = (-9999, -999, -99, -98, -97, -88, -77, -9, -1, 99, 999, 9999)
_WORDS = {"na", "n/a", "nan", "null", *(str(number) for number in _NUMBERS if number < -9)}


def hide_likely_codes(X: Any, names: list[str]) -> tuple[Any, list[str]]:
    """`X` with gaps for such numbers, so that they spoil no other cell's fill, and a line on each code."""
    if not isinstance(X, np.ndarray | pd.DataFrame):
        return X, []
    trusted, hidden, levels = X, defaultdict(list), defaultdict(list)
    for j, column in _suspects(X):
        if isinstance(column, pd.Index):
            for level in (level for level in column if level.casefold() in _WORDS):
                levels[level].append(names[j])
        elif codes := _codes_in(column):
            trusted = X.copy() if trusted is X else trusted
            getattr(trusted, "iloc", trusted)[np.isin(column, codes), j] = np.nan
            for code in codes:
                hidden[code].append(names[j])
    lines = [(f"{code} in {some(at)} is neither filled nor learnt from", code) for code, at in hidden.items()]
    lines += [(f"{code} in {some(at)} is taken as a level", code) for code, at in levels.items()]
    return trusted, [f"{line}. If it means a gap, add --gap={code}" for line, code in lines]


def _suspects(X: Any) -> list[tuple[int, Any]]:
    """The levels of each nominal column, and the values of each numeric one whose range ends in a code."""
    if isinstance(X, pd.DataFrame):
        columns = (column for _, column in X.items())
        return list(enumerate(c.to_numpy() if c.dtype.kind == "f" else c.cat.categories for c in columns))
    ends = np.isin([np.fmin.reduce(X), np.fmax.reduce(X)], _NUMBERS).any(axis=0)
    return [(int(j), X[:, j]) for j in np.flatnonzero(ends)]


def _codes_in(column: Floats) -> list[int]:
    """Those that stand well apart from the column's other values."""
    is_code = np.isin(column, _NUMBERS)
    others = column[~is_code & ~np.isnan(column)]
    if not is_code.any() or not len(others) or (low := others.min()) == (high := others.max()):
        return []
    apart = [code for code in _NUMBERS if max(low - code, code - high) > high - low or (code < -9 and low >= 0)]
    return [code for code in apart if code in column]
