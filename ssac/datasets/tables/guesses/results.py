"""Tells the columns that an earlier run of ssac wrote from a user's own columns of the same names."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from ssac.core.types import Floats
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.table import Table

PREDICTED, CONFIDENCE, LABEL_NEXT, OUTSIDE_RANGE = NAMES = ("predicted", "confidence", "label_next", "outside_range")
SHARE = "p_"
# These are everyday words, so a user's column of such a name stays theirs, and ssac's own then gets the suffix.
AUDIT, SUSPECT, NOVEL = "audit", "suspect", "novel"
SUFFIX = " (ssac)"
# These hold what can't be computed again, so each run carries them on. The first shows that the others are ssac's.
CARRIED = "ssac_record", "duplicate_of", "decision_order", "ssac_positive"
RECORD, DUPLICATE_OF, DECISION_ORDER, POSITIVE = CARRIED
GROUP, GROUP_CONFIDENCE, GROUP_UNUSUAL = "ssac_group", "ssac_confidence", "ssac_unusual"
_RESULT_NAME = re.compile(rf"(?i){PREDICTED}|{CONFIDENCE}|{LABEL_NEXT}|(?:^|[\W_]){SHARE}")
_ROUNDING = 0.011  # A spreadsheet may have saved two decimals.


def named_as_results(table: Table, classes: Sequence[str] = ()) -> list[int]:
    """The columns that bear the names of results, or did until they made way for them."""
    reserved = {*NAMES, *CARRIED, *(level_key(SHARE + name) for name in classes)}
    names = (re.sub(r" \(input(?: \d+)?\)$", "", name) for name in table.given_names)
    return [j for j, name in enumerate(names) if name.casefold() in reserved]


def earlier_results(table: Table, classes: Sequence[str] = ()) -> list[int]:
    """Names prove nothing: the cells must fit together as results do. A column that the user edited is theirs."""
    carried = carried_columns(table)
    marks = _marks(table, classes, carried.get(RECORD, len(table.columns)))
    audit = [marks[AUDIT]] if AUDIT in marks else []  # It can't be drawn again, so it counts with no other result too.
    return sorted({*_predictions(table, classes), *carried.values(), *audit})


def earlier_groups(table: Table) -> list[int]:
    """The columns of `ssac group`. Without the groups, or with other cells, the others are the user's own."""
    places = {name: j for j, name in enumerate(table.given_names)}
    if GROUP not in places:
        return []
    found = [places[GROUP]]
    for name in GROUP_CONFIDENCE, GROUP_UNUSUAL:
        j = places.get(name + SUFFIX, places.get(name, -1))
        if j > places[GROUP] and (name != GROUP_CONFIDENCE or _are_shares(_numbers(table, j))):
            found.append(j)
    return found


def carried_columns(table: Table) -> dict[str, int]:
    """Where an earlier run wrote each of the `CARRIED`."""
    if RECORD not in table.given_names:
        return {}
    places = {name: j for j, name in enumerate(table.given_names)}
    return {name: j for name in CARRIED if (j := places.get(name + SUFFIX, places.get(name))) is not None}


def _predictions(table: Table, classes: Sequence[str]) -> list[int]:
    places = _places(table)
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
    predicts = False
    if (j := places.get(PREDICTED)) is not None:
        predicts = _is_likeliest(table, j, shares, top) if shares else has_order and _holds_only(table, j, classes)
        if predicts:
            found.append(j)
    if not has_order and not set(found) - set(shares):
        return []  # Probabilities alone may be another program's.
    found += _marks(table, classes, min(found)).values()
    if OUTSIDE_RANGE in places:
        found.append(places[OUTSIDE_RANGE])
    predicted = table.with_spelling([places[PREDICTED]], "exact").codes(places[PREDICTED])[1] if predicts else []
    return sorted(set(found) - set(_renamed(table, shares, classes, predicted)))


def _marks(table: Table, classes: Sequence[str], first_result: int) -> dict[str, int]:
    """One that stands before the other results was moved there, or is the user's: only an audit shows which."""
    places, found = {name: j for j, name in enumerate(table.given_names)}, {}
    for name, fits in MARKS.items():
        if (j := places.get(name + SUFFIX, places.get(name))) is None:
            continue
        is_placed = j > first_result or name + SUFFIX in places
        if (is_placed and fits(table, j, classes)) or (name == AUDIT and _is_draw(_numbers(table, j))):
            found[name] = j
    return found


def _is_draw(ranks: Floats | None) -> bool:
    if ranks is None or not _is_order(ranks):
        return False
    return bool(1 < (n_drawn := np.count_nonzero(~np.isnan(ranks))) < len(ranks) and np.nanmax(ranks) == n_drawn)


def _are_groups(values: Floats | None) -> bool:
    return values is not None and _is_order(np.unique(values))


MARKS: dict[str, Callable[[Table, int, Sequence[str]], bool]] = {
    AUDIT: lambda table, j, classes: _is_order(_numbers(table, j)),
    SUSPECT: lambda table, j, classes: _holds_only(table, j, [*classes, *_classes_of_shares(table)]),
    NOVEL: lambda table, j, classes: _are_groups(_numbers(table, j)),
}
"""The columns that mark some rows, each with the test of what it may hold."""


def _classes_of_shares(table: Table) -> list[str]:
    return [name.removeprefix(SHARE) for name in table.given_names if name.startswith(SHARE)]


def _renamed(table: Table, shares: Iterable[int], classes: Sequence[str], predicted: Sequence[str]) -> list[int]:
    """The columns of probabilities that the user renamed. If `predicted` still fits them, rather a class was."""
    known = set(map(level_key, [*classes, *predicted]))
    keys = {j: level_key(table.given_names[j].removeprefix(SHARE)) for j in shares}
    return [j for j, key in keys.items() if key not in known and (not predicted or any(k in key for k in known))]


def copied_results(table: Table, classes: Sequence[str], earlier: Collection[int]) -> list[int]:
    """Earlier results that were kept under other names, such as `predicted_round1` and `old_p_yes`."""
    names = {j: name for j, name in enumerate(table.given_names) if j not in earlier and _RESULT_NAME.search(name)}
    last_shares = (table.given_names[j].removeprefix(SHARE) for j in earlier if table.given_names[j].startswith(SHARE))
    classes = [*classes, *last_shares]
    of_class = re.compile(rf"(?i)(?:^|[\W_]){SHARE}(?:{'|'.join(map(re.escape, classes))})(?:$|[\W_]|(?<!\d)\d)")
    found = [j for j, name in names.items() if classes and of_class.search(name) and _are_shares(_numbers(table, j))]
    found += [j for j, name in names.items() if PREDICTED in name.casefold() and _holds_only(table, j, classes)]
    for j in (j for j in earlier if table.given_names[j] == CONFIDENCE):
        shares = _shares(table, _places(table), classes)
        found += [k for k in shares if k not in earlier]
        is_beside = j > 0 and j - 1 not in earlier and bool(shares)
        if is_beside and _names_top_share(table, j - 1, shares):
            found.append(j - 1)
    if found:  # A column such as `confidence_score` is otherwise the user's own.
        found += [j for j, name in names.items() if CONFIDENCE in name.casefold() and _are_shares(_numbers(table, j))]
    found += [j for j, name in names.items() if LABEL_NEXT in name.casefold() and _is_order(_numbers(table, j))]
    return sorted({*found, *earlier_groups(table)[1:]})


def _places(table: Table) -> dict[str, int]:
    return {name: j for j, name in enumerate(table.given_names) if name in NAMES or name.startswith(SHARE)}


def _are_shares(values: Floats | None) -> bool:
    return values is not None and not ((values < 0) | (values > 1)).any()


def _names_top_share(table: Table, j: int, shares: dict[int, Floats]) -> bool:
    """Whether each level goes with one column of the largest probability, whatever their names."""
    values = np.nan_to_num(np.array(list(shares.values())))
    codes, levels = table.codes(j)
    if len(levels) > len(shares) or ((codes >= 0) != values.any(axis=0)).any():
        return False
    is_top = values >= values.max(axis=0) - _ROUNDING
    return all(is_top[:, codes == code].all(axis=1).any() for code in range(len(levels)))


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
