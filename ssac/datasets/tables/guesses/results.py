"""Tells the columns that an earlier run of ssac wrote from a user's own columns of the same names."""

import re
from collections.abc import Sequence

import numpy as np

from ssac.core.types import Floats
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.table import Table

PREDICTED, CONFIDENCE, LABEL_NEXT, OUTSIDE_RANGE = NAMES = ("predicted", "confidence", "label_next", "outside_range")
SHARE = "p_"
_ROUNDING = 0.011  # A spreadsheet may have saved two decimals.


def named_as_results(table: Table, classes: Sequence[str] = ()) -> list[int]:
    """The columns that bear the names of results, or did until they made way for them."""
    reserved = {*NAMES, *(level_key(SHARE + name) for name in classes)}
    names = (re.sub(r" \(input(?: \d+)?\)$", "", name) for name in table.given_names)
    return [j for j, name in enumerate(names) if name.casefold() in reserved]


def earlier_results(table: Table, classes: Sequence[str] = ()) -> list[int]:
    """Names prove nothing: the cells must fit together as results do. A column that the user edited is theirs."""
    places = {name: j for j, name in enumerate(table.given_names) if name in NAMES or name.startswith(SHARE)}
    if not places.keys() & set(NAMES):
        return []
    shares = _shares(table, places, classes)
    has_order = LABEL_NEXT in places and _is_order(_numbers(table, places[LABEL_NEXT]))
    found = [*shares, *([places[LABEL_NEXT]] if has_order else [])]
    values = np.array(list(shares.values())).reshape(len(shares), table.n_rows)
    top = np.fmax.reduce(values, initial=np.nan)
    if (j := places.get(CONFIDENCE)) is not None and (confidence := _numbers(table, j)) is not None:
        agrees = np.allclose(confidence, top, atol=_ROUNDING, equal_nan=True)
        if (shares and agrees) or (has_order and not shares and j + 1 == places[LABEL_NEXT]):
            found.append(j)
    if (j := places.get(PREDICTED)) is not None:
        fits = _is_likeliest(table, j, shares, top) if shares else has_order and _holds_only(table, j, classes)
        found += [j] * fits
    if not has_order and not set(found) - set(shares):
        return []  # Probabilities alone may be another program's.
    return sorted([*found, *([places[OUTSIDE_RANGE]] if OUTSIDE_RANGE in places else [])])


def _numbers(table: Table, j: int) -> Floats | None:
    if table.columns[j].rows is not None:
        table = table.without(k for k in range(len(table.columns)) if k != j).dense()
        j = 0
    _, values, unread = next(table.parsed([j]))
    return None if unread.any() else values


def _shares(table: Table, places: dict[str, int], classes: Sequence[str]) -> dict[int, Floats]:
    """The columns of probabilities that sum to 1: those of `classes`, or if one was renamed, those in a row."""
    named = {j: _numbers(table, j) for name, j in places.items() if name.startswith(SHARE)}
    numeric = {j: values for j, values in named.items() if values is not None}
    run, j = [], places.get(CONFIDENCE, -2) + 1
    while j in numeric:
        run.append(j)
        j += 1
    keys = set(map(level_key, classes))
    of_classes = [j for j in numeric if level_key(table.given_names[j].removeprefix(SHARE)) in keys]
    for js in (of_classes, *(run[:stop] for stop in range(len(run), 0, -1)), list(numeric)):
        values = np.array([numeric[j] for j in js]).reshape(len(js), table.n_rows)
        blank = np.isnan(values).all(axis=0)
        if js and np.allclose(values[:, ~blank].sum(axis=0), 1, atol=_ROUNDING * len(js) / 2):
            rest = [k for k in run if k not in js and not np.nan_to_num(numeric[k]).any()]  # Classes with no share.
            return {j: numeric[j] for j in (*js, *rest)}
    return {}


def _is_order(ranks: Floats | None) -> bool:
    if ranks is None:
        return False
    ranks = ranks[~np.isnan(ranks)]
    return bool((ranks >= 1).all() and (ranks == ranks.round()).all() and len(np.unique(ranks)) == len(ranks))


def _is_likeliest(table: Table, j: int, shares: dict[int, Floats], top: Floats) -> bool:
    codes, levels = table.with_spelling([j], "exact").codes(j)
    by_key = {key(table.given_names[k].removeprefix(SHARE)): shares[k] for key in (level_key, str) for k in shares}
    own = np.full(table.n_rows, np.nan)
    for code, level in enumerate(levels):
        if (share := by_key.get(level, by_key.get(level_key(level)))) is None:
            return False
        own[codes == code] = np.nan_to_num(share[codes == code], nan=-1)
    return np.allclose(own, top, atol=_ROUNDING, equal_nan=True)


def _holds_only(table: Table, j: int, classes: Sequence[str]) -> bool:
    return set(map(level_key, table.codes(j)[1])) <= set(map(level_key, classes))
