"""The arithmetic of Weka's naive Bayes: fitted to some columns, and scored for many views at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ssac.attributes.extents import Extents
from ssac.core.compiled import compiled, inlined, vectorized
from ssac.core.scans import Cells, cells_of, writable
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints, Matrix

# Weka's: the precision of a constant column, the least deviation in steps, and the least likelihood.
_CONSTANT_PRECISION = 0.01
_LEAST_DEVIATION = 1 / 6
_LEAST_LOG_MASS = math.log(1e-75)
_SERIES_DEVIATION = 20.0  # From here up, a step is so narrow that three terms give its log mass within 1e-5.
_ROWS_AT_ONCE = 256  # A block stays in the processor's cache while every class and view reads it.
_REMEMBERED_STEPS = 64  # Of those around the mean, where most values fall.


class BayesModel(NamedTuple):
    """Class distributions of some columns. Values round to whole steps of their column's `precisions`.

    `means` and `deviations` are columns by classes, and count in steps. A nominal column has instead the rows
    of `level_logs` from its entry in `level_starts` to the next.
    """

    columns: Ints
    log_priors: Floats
    precisions: Floats
    means: Floats
    deviations: Floats
    level_starts: Ints
    level_logs: Floats

    @classmethod
    def fit(cls, X: Matrix, y: Ints, n_classes: int, n_levels: Ints, columns: Ints, extents: Extents) -> Self:
        """Fit to the rows whose `y` is not -1. `extents` are those of `columns` over these rows."""
        rows, class_starts = _by_class(y, n_classes)
        precisions, origins, level_starts = _steps(*extents, n_levels[columns])
        sums = np.zeros((n_classes, 3, len(columns)))
        level_logs = np.zeros((level_starts[-1], n_classes))
        given = rows, class_starts, columns, precisions, origins, sums
        if isinstance(X, np.ndarray):
            X = writable(X)
            in_parts(lambda p: _sum_dense(X, p.start, p.stop, *given), n_classes, len(rows) * len(columns) // 8)
            if len(level_logs):
                _fit_levels(X, rows, class_starts, columns, level_starts, level_logs)
        else:
            _sum_sparse(cells_of(X), X.shape[1], *given)
        totals = class_starts[1:] - class_starts[:-1] + 1
        log_priors = np.log(totals / (len(rows) + n_classes))
        return cls(columns, log_priors, precisions, *_normals(sums, origins), level_starts, level_logs)

    def log_scores(self, X: Matrix, rows: Ints, members: Floats) -> Floats:
        """Views by classes by rows. `members` says, views by `columns`, which columns each view holds."""
        if isinstance(X, np.ndarray):
            return _score_dense(writable(X), rows, members, *self)
        normals = self.precisions, self.means, self.deviations
        return _score_sparse(*cells_of(X[rows][:, self.columns]), members, self.log_priors, *normals)


def share_columns(views: Sequence[Ints], n_columns: int) -> tuple[Ints, Floats]:
    """The columns that any view holds, in order of first use, and a table of which view holds which."""
    return _share_columns(np.concatenate(views), np.array([len(view) for view in views]), n_columns)


@compiled
def _share_columns(listed: Ints, sizes: Ints, n_columns: int) -> tuple[Ints, Floats]:
    places, columns, count = np.full(n_columns, -1), np.empty(len(listed), dtype=np.intp), 0
    for column in listed:
        if places[column] < 0:
            places[column], columns[count] = count, column
            count += 1
    members, first = np.zeros((len(sizes), count)), 0
    for view in range(len(sizes)):
        for column in listed[first : first + sizes[view]]:
            members[view, places[column]] = 1
        first += sizes[view]
    return columns[:count], members


@compiled
def _by_class(y: Ints, n_classes: int) -> tuple[Ints, Ints]:
    """The labelled rows, class after class, and where each class starts."""
    ends = np.zeros(n_classes + 2, dtype=np.intp)  # Rows with no label go first, so that no branch is needed.
    for label in y:
        ends[np.uintp(label + 2)] += 1
    for c in range(n_classes + 1):
        ends[c + 1] += ends[c]
    rows = np.empty(len(y), dtype=np.intp)
    for row in range(len(y)):
        group = np.uintp(y[row] + 1)
        rows[np.uintp(ends[group])] = row
        ends[group] += 1
    first = ends[0]
    for c in range(n_classes + 1):
        ends[c] -= first
    return rows[first:], ends[:-1]


@compiled
def _steps(
    lows: Floats, highs: Floats, n_distinct: Floats, middles: Floats, n_levels: Ints
) -> tuple[Floats, Floats, Ints]:
    """Each column's precision, which is the mean gap between its values; its middle step; and its first level."""
    precisions, origins, level_starts = np.ones(len(lows)), np.zeros(len(lows)), np.zeros(len(lows) + 1, dtype=np.intp)
    for i in range(len(lows)):
        level_starts[i + 1] = level_starts[i] + n_levels[i]
        if not n_levels[i]:
            precisions[i] = (highs[i] - lows[i]) / (n_distinct[i] - 1) if n_distinct[i] > 1 else _CONSTANT_PRECISION
            origins[i] = np.rint(middles[i] / precisions[i])
    return precisions, origins, level_starts


@vectorized
def _sum_dense(
    X: Floats,
    first_class: int,
    end_class: int,
    rows: Ints,
    class_starts: Ints,
    columns: Ints,
    precisions: Floats,
    origins: Floats,
    sums: Floats,
) -> None:
    """Fill `sums`, by class, with the number of known cells, the sum of their steps from `origins`, and of squares."""
    block = _new_block(len(columns), len(rows))
    for c in range(first_class, end_class):
        for first in range(class_starts[c], class_starts[c + 1], _ROWS_AT_ONCE):
            batch = rows[first : min(first + _ROWS_AT_ONCE, class_starts[c + 1])]
            _gather(X, batch, columns, block)
            for i in range(len(columns)):
                precision, origin, n_known, total, squares = precisions[i], origins[i], 0, 0.0, 0.0
                for r in range(len(batch)):
                    step = np.rint(block[i, r] / precision) - origin
                    n_known += int(not np.isnan(step))
                    step = 0.0 if np.isnan(step) else step
                    total, squares = total + step, squares + step * step
                _add_sums(sums, c, i, float(n_known), total, squares)


@compiled
def _sum_sparse(
    cells: Cells,
    width: int,
    rows: Ints,
    class_starts: Ints,
    columns: Ints,
    precisions: Floats,
    origins: Floats,
    sums: Floats,
) -> None:
    """As `_sum_dense`. The cells that are not stored are zeros."""
    (values, row_starts, stored_columns), places = cells, np.full(width, -1)
    for i, j in enumerate(columns):
        places[j] = i
    for c in range(len(sums)):
        zeros = np.full(len(columns), class_starts[c + 1] - class_starts[c])
        for row in rows[class_starts[c] : class_starts[c + 1]]:
            for cell in range(row_starts[row], row_starts[row + 1]):
                i = places[stored_columns[cell]]
                if i >= 0:
                    zeros[i] -= 1
                    step = np.rint(values[cell] / precisions[i]) - origins[i]
                    if not np.isnan(step):
                        _add_sums(sums, c, i, 1.0, step, step * step)
        for i, origin in enumerate(origins):
            _add_sums(sums, c, i, float(zeros[i]), -zeros[i] * origin, zeros[i] * origin * origin)


@inlined
def _add_sums(sums: Floats, c: int, i: int, size: float, total: float, squares: float) -> None:
    sums[c, 0, i] += size
    sums[c, 1, i] += total
    sums[c, 2, i] += squares


@compiled
def _normals(sums: Floats, origins: Floats) -> tuple[Floats, Floats]:
    means, deviations = np.empty((len(origins), len(sums))), np.empty((len(origins), len(sums)))
    for i, origin in enumerate(origins):
        for c in range(len(sums)):
            size, total, squares = sums[c, 0, i], sums[c, 1, i], sums[c, 2, i]
            variance = squares / size - (total / size) ** 2 if size else 0.0
            means[i, c] = origin + total / size if size else 0.0
            deviations[i, c] = np.sqrt(max(variance, _LEAST_DEVIATION**2))
    return means, deviations


@compiled
def _fit_levels(X: Floats, rows: Ints, class_starts: Ints, columns: Ints, level_starts: Ints, logs: Floats) -> None:
    for c in range(logs.shape[1]):
        for row in rows[class_starts[c] : class_starts[c + 1]]:
            for i, j in enumerate(columns):
                if level_starts[i + 1] > level_starts[i] and not np.isnan(X[row, j]):
                    logs[level_starts[i] + int(X[row, j]), c] += 1
        for i in range(len(columns)):
            counts, total = logs[level_starts[i] : level_starts[i + 1], c], 0.0
            for count in counts:
                total += count + 1
            for level in range(len(counts)):
                counts[level] = np.log(counts[level] + 1) - np.log(total)


@compiled
def _log_mass(offset: float, deviation: float) -> float:
    """The log of the normal mass within half a step of a value that is `offset` steps from the mean."""
    scale = 1 / (deviation * math.sqrt(2))
    near, far = (abs(offset) - 0.5) * scale, (abs(offset) + 0.5) * scale
    if near > 14:  # erfc is then below the least likelihood.
        return _LEAST_LOG_MASS
    return max(np.log((math.erfc(near) - math.erfc(far)) / 2), _LEAST_LOG_MASS)


@inlined
def _normal_terms(steps: Floats, mean: float, deviation: float, memory: Floats, places: Ints, terms: Floats) -> None:
    """Fill `terms` with the log mass of each step, and 0 for a gap."""
    if deviation >= _SERIES_DEVIATION:
        width = 1 / deviation**2
        constant = -np.log(deviation * math.sqrt(2 * math.pi)) - width / 24 + width**2 / 1440
        linear, quadratic = (-0.5 + width / 24 - width**2 / 720) * width, -(width**4) / 2880
        for i in range(len(steps)):
            square = (steps[i] - mean) ** 2
            term = constant + square * (linear + square * quadratic)
            terms[i] = 0.0 if np.isnan(term) else max(term, _LEAST_LOG_MASS)
        return
    # Wide steps are few, so those near the mean are worked out once. No log mass is exactly 0.
    spare = len(memory) - 1  # This entry stays 0, for gaps and for steps further out.
    lowest, low, high, n_far = np.rint(mean) - spare // 2, np.int32(spare), np.int32(-1), 0
    for i in range(len(steps)):
        offset = steps[i] - lowest
        is_near = (offset >= 0) & (offset < spare)
        places[i] = place = np.int32(offset if is_near else spare)
        low, high = min(low, place), max(high, place if is_near else np.int32(-1))
        n_far += int((offset < 0) | (offset >= spare))
    for k in range(low, high + 1):
        memory[k] = memory[k] or _log_mass(lowest + k - mean, deviation)
    for i in range(len(steps)):
        terms[i] = memory[places[i]]
    for i in range(len(steps) if n_far else 0):
        if places[i] == spare and not np.isnan(steps[i]):
            terms[i] = _log_mass(steps[i] - mean, deviation)


@compiled
def _score_dense(
    X: Floats,
    rows: Ints,
    members: Floats,
    columns: Ints,
    log_priors: Floats,
    precisions: Floats,
    means: Floats,
    deviations: Floats,
    level_starts: Ints,
    level_logs: Floats,
) -> Floats:
    """Each column is scored once, and added to every view that holds it."""
    n_views, n_classes = len(members), len(log_priors)
    scores = np.empty((n_views, n_classes, len(rows)))
    memory = np.zeros((len(columns), n_classes, min(_REMEMBERED_STEPS, len(rows)) + 1))
    block = _new_block(len(columns), len(rows))
    places, terms = np.empty(_ROWS_AT_ONCE, dtype=np.uint32), np.empty(_ROWS_AT_ONCE)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, len(rows) - first)
        _gather(X, rows[first : first + size], columns, block)
        for c in range(n_classes):
            scores[:, c, first : first + size] = log_priors[c]
        for i in range(len(columns)):
            levels = level_logs[level_starts[i] : level_starts[i + 1]]
            normals = precisions[i], means[i], deviations[i], memory[i]
            _add_column(block[i, :size], normals, levels, members[:, i], places, terms, scores, first)
    return scores


@compiled
def _new_block(n_columns: int, n_rows: int) -> Floats:
    """Padded, since rows a power of two apart would compete for the same cache lines."""
    return np.empty((n_columns, min(_ROWS_AT_ONCE, n_rows) + 8))


@inlined
def _gather(X: Floats, rows: Ints, columns: Ints, block: Floats) -> None:
    """Fill `block`, columns by rows. With rows as the inner loop, the processor fetches many from memory at once."""
    for first in range(0, len(rows), 64):
        batch = rows[first : first + 64]
        for i in range(len(columns)):
            j, cells = np.uintp(columns[i]), block[i, first:]
            for r in range(len(batch)):
                cells[r] = X[np.uintp(batch[r]), j]


@inlined
def _add_column(
    steps: Floats,
    normals: tuple[float, Floats, Floats, Floats],
    level_logs: Floats,
    in_view: Floats,
    places: Ints,
    terms: Floats,
    scores: Floats,
    first: int,
) -> None:
    """Add one column's terms to the scores of the rows from `first`. `steps` comes as their values."""
    precision, means, deviations, memory = normals
    for r in range(len(steps)):
        steps[r] = np.rint(steps[r] / precision)
    for c in range(len(means)):
        if len(level_logs):
            for r in range(len(steps)):
                terms[r] = 0.0 if np.isnan(steps[r]) else level_logs[int(steps[r]), c]
        else:
            _normal_terms(steps, means[c], deviations[c], memory[c], places, terms)
        for view in range(len(in_view)):
            if in_view[view]:
                totals = scores[view, c, first:]
                for r in range(len(steps)):
                    totals[r] += terms[r]


@compiled
def _score_sparse(
    values: Floats,
    row_starts: Ints,
    places: Ints,
    members: Floats,
    log_priors: Floats,
    precisions: Floats,
    means: Floats,
    deviations: Floats,
) -> Floats:
    """Scores a row of zeros, then corrects it for each stored cell. Sparse columns are all numeric."""
    n_views, n_classes, n_rows = len(members), len(log_priors), len(row_starts) - 1
    scores, at_zero = np.empty((n_views, n_classes, n_rows)), np.empty(len(precisions))
    for c in range(n_classes):
        empty_row = np.full(n_views, log_priors[c])
        for i in range(len(precisions)):
            at_zero[i] = _log_mass(means[i, c], deviations[i, c])
            for view in range(n_views):
                empty_row[view] += members[view, i] * at_zero[i]
        for r in range(n_rows):
            for view in range(n_views):
                scores[view, c, r] = empty_row[view]
            for cell in range(row_starts[r], row_starts[r + 1]):
                i = places[cell]
                offset = np.rint(values[cell] / precisions[i]) - means[i, c]
                term = 0.0 if np.isnan(offset) else _log_mass(offset, deviations[i, c])
                for view in range(n_views):
                    scores[view, c, r] += members[view, i] * (term - at_zero[i])
    return scores
