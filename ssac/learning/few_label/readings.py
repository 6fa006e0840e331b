"""The ways in which plain columns may be read, and how likely each is before any label is seen.

No width or density switches from one reading to another. Between two, both are kept, and the labels weigh them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.matrices import count_nonzero, dense, select_columns, unit_rows
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.encoding.mixed import MixedRows
from ssac.learning.few_label.scaling import Scaling

# Each pair is where a reading starts to be possible, and where it is sure.
COUNT_COLUMNS, COUNT_DENSITY = (50, 200), (0.4, 0.15)
PROFILE_COLUMNS = (150, 1500)
# Profiles are in one unit: their columns' quartiles of size differ by less than this factor, or they are this many.
PROFILE_SPREAD, ANY_SPREAD_COLUMNS = (100, 10), (2000, 5000)
# A column with hardly a zero is a measurement, unless its mean and its maximum are within these factors of a count's.
FULLEST_COUNT, COMMON_WORD = 0.9, (10, 3)
ODD_SIZE = 100  # A column this many times as large as nearly all others is in a unit of its own.
# This many unrelated columns weigh as much as a text or a profile. Beside a text, two that correlate fully count for
# twice `DEPENDENCE` more: they measure something, where a lone column may be noise.
EQUAL_COLUMNS, DEPENDENCE = 40, 8
MAJORITY_POWER = 1.5  # Of the numbers of flags and of graded columns, in their shares. A lone flag then counts little.
_SAMPLE_ROWS = 3000

Readings = Iterator[tuple[Scaling, float]]


def column_readings(rows: MixedRows, count_columns: Any) -> Readings:
    """Each scaling of the plain columns, with its share."""
    filled, has_others = count_nonzero(rows.matrix), bool(rows.texts or rows.vectors)
    is_used = (filled > 0) | (rows.n_levels > 0)
    is_count, as_counts = _counts(rows, filled, count_columns)
    if as_counts:
        yield Scaling.fit(rows.matrix, rows.n_levels, counts=np.flatnonzero(is_count)), as_counts
        yield from _numbers(rows, np.flatnonzero(is_used & ~is_count), as_counts, beside_others=True)
    if as_counts < 1:
        yield from _numbers(rows, np.flatnonzero(is_used), 1 - as_counts, has_others)


def _counts(rows: MixedRows, filled: Ints, count_columns: Any) -> tuple[Bools, float]:
    """The columns that could count words or the like, and the share of that reading."""
    X = rows.matrix
    if not isinstance(count_columns, str):
        return (mask := _mask(count_columns, X)), float(mask.any())
    could = (rows.n_levels == 0) & (filled > 0)
    if could.sum() > COUNT_COLUMNS[0]:
        density = filled / np.maximum(X.shape[0] - (0 if sparse.issparse(X) else np.isnan(X).sum(axis=0)), 1)
        if (is_count := could & (density < FULLEST_COUNT)).any():
            share = _ramp(is_count.sum(), COUNT_COLUMNS) * _ramp(density[is_count].mean(), COUNT_DENSITY)
            if share and (could & ~is_count).any():
                is_count |= could & _is_no_larger(X, is_count)
            return is_count, share
    return could, 0


def _is_no_larger(X: Matrix, is_count: Bools) -> Bools:
    """The columns whose values are of the counts' size. Some words are in nearly every text."""
    cells = abs(X) if sparse.issparse(X) else np.nan_to_num(np.abs(X))
    means, highs = cells.mean(axis=0), dense(cells.max(axis=0)).ravel()
    return (means <= COMMON_WORD[0] * means[is_count].max()) & (highs <= COMMON_WORD[1] * highs[is_count].max())


def _numbers(rows: MixedRows, columns: Ints, share: float, beside_others: bool) -> Readings:
    """As one profile beside any odd columns, and as ordinary measurements."""
    profile, as_profile = _profile(rows.matrix, columns[rows.n_levels[columns] == 0])
    if as_profile:
        yield Scaling.fit(rows.matrix, rows.n_levels, profiles=profile), share * as_profile
        yield from _measures(rows, np.setdiff1d(columns, profile), share * as_profile, beside_others=True)
    if as_profile < 1:
        yield from _measures(rows, columns, share * (1 - as_profile), beside_others)


def _profile(X: Matrix, columns: Ints) -> tuple[Ints, float]:
    """The columns that one instrument could have made, and how likely it is that one did."""
    if len(columns) <= PROFILE_COLUMNS[0]:
        return columns, 0
    values = dense(select_columns(X, columns))
    high, low = np.fmax.reduce(values, axis=0), np.fmin.reduce(values, axis=0)
    columns, sizes = columns[high > low], np.maximum(high, -low)[high > low]
    if not len(sizes):
        return columns, 0
    small, large, largest = np.quantile(sizes, [0.25, 0.75, 0.95])
    in_one_unit = max(_ramp(large / small, PROFILE_SPREAD), _ramp(len(sizes), ANY_SPREAD_COLUMNS))
    # Where sizes spread widely, as those of genes do, a very large one is no surprise.
    return columns[sizes < ODD_SIZE * largest * (largest / small)], in_one_unit * _ramp(len(sizes), PROFILE_COLUMNS)


def _measures(rows: MixedRows, columns: Ints, share: float, beside_others: bool) -> Readings:
    """Levels and flags are also read apart from graded columns, since one flag would cut their graph in two."""
    if beside_others and not len(columns):
        return
    whole = Scaling.fit(rows.matrix, rows.n_levels, measures=columns)
    columns = np.unique(whole.measures.columns)
    if beside_others:
        n_columns = float(len(columns))
        if rows.texts or rows.vectors:
            sample = rows.matrix[:: rows.matrix.shape[0] // _SAMPLE_ROWS + 1]
            n_columns += DEPENDENCE * _dependence(whole.apply(sample), whole.measures.columns)
        share *= 2 * n_columns / (n_columns + EQUAL_COLUMNS)
    is_flag = (rows.n_levels[columns] > 0) | ~_is_graded(rows.matrix, columns)
    weights = np.array([is_flag.sum(), (~is_flag).sum()]) ** MAJORITY_POWER
    if weights.all():
        weights = weights / weights.sum()
        if joint := 4 * weights.prod() * (1 - 1 / is_flag.sum()) ** 2:  # Many flags are as good as graded.
            yield whole, share * joint
        for part, weight in zip((is_flag, ~is_flag), weights, strict=True):
            yield whole.of_measures(columns[part]), share * weight * (1 - joint)
    elif share:
        yield whole, share


def _is_graded(X: Matrix, columns: Ints) -> Bools:
    """Which columns hold three values or more. Most show it in their first rows."""
    is_graded = np.zeros(len(columns), bool)
    for rows in (X[:100], X):
        values = dense(select_columns(rows, columns[~is_graded]))
        is_graded[~is_graded] = ((values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))).any(axis=0)
    return is_graded


def _dependence(scaled: Floats, sources: Ints) -> float:
    """The sum of the squared correlations between different columns, less what chance gives."""
    unit = unit_rows((scaled - scaled.mean(axis=0)).T)
    squares = (unit @ unit.T) ** 2 - 1 / max(len(scaled) - 1, 1)
    return max(0.0, float(squares[sources[:, None] != sources].sum()))


def _ramp(value: float, ends: tuple[float, float]) -> float:
    """From 0 at the first end to 1 at the second, evenly on a log scale."""
    return float(np.clip(np.log(value / ends[0]) / np.log(ends[1] / ends[0]), 0, 1))


def _mask(count_columns: Any, X: Matrix) -> Bools:
    mask = np.zeros(X.shape[1], dtype=bool)
    try:
        mask[np.asarray(count_columns) if len(count_columns) else []] = True
    except IndexError:
        raise SsacError(
            f"count_columns must be 'auto', or positions among the {X.shape[1]} columns of X, or a mask."
        ) from None
    return mask
