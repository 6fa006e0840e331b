"""The arithmetic of Weka's naive Bayes: fitted from a tally, and scored for many views at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ssac.attributes.tally import Tally
from ssac.core.compiled import compiled, inlined, vectorized
from ssac.core.scans import cells_of, writable
from ssac.core.threads import in_parts
from ssac.core.types import Bools, Floats, Ints, Matrix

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
    def fit(cls, tally: Tally, columns: Ints) -> Self:
        totals = tally.class_totals + 1
        level_starts = np.zeros(len(columns) + 1, dtype=np.intp)
        tally.n_levels[columns].cumsum(out=level_starts[1:])
        precisions, (means, deviations) = np.ones(len(columns)), np.zeros((2, len(columns), len(totals)))
        level_logs = np.zeros((level_starts[-1], len(totals)))

        def work(part: slice) -> None:
            own = columns[part], precisions[part], means[part], deviations[part], level_starts[part.start :]
            _fit(tally.values, tally.starts, tally.counts, tally.held, *own, level_logs)

        in_parts(work, len(columns), tally.counts.size * len(columns) // len(tally.n_levels))
        return cls(columns, np.log(totals / totals.sum()), precisions, means, deviations, level_starts, level_logs)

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
def _fit(
    values: Floats,
    starts: Ints,
    counts: Ints,
    held: Bools,
    columns: Ints,
    precisions: Floats,
    means: Floats,
    deviations: Floats,
    level_starts: Ints,
    level_logs: Floats,
) -> None:
    for i in range(len(columns)):
        first, end = starts[columns[i]], starts[columns[i] + 1] - 1
        if level_starts[i + 1] > level_starts[i]:
            _fit_levels(values, counts, first, end, level_logs[level_starts[i] : level_starts[i + 1]])
            continue
        precisions[i] = _precision(values[first:end], held[first:end])
        _fit_normals(values[first:end], counts, first, precisions[i], means[i], deviations[i])


@compiled
def _precision(values: Floats, seen: Bools) -> float:
    """The mean gap between the distinct values that labelled rows hold."""
    n_distinct, lowest, highest = np.int32(0), 0, len(seen) - 1
    for slot in range(len(seen)):
        n_distinct = np.int32(n_distinct + seen[slot])  # Narrow sums vectorise wider.
    if n_distinct < 2:
        return _CONSTANT_PRECISION
    while not seen[lowest]:
        lowest += 1
    while not seen[highest]:
        highest -= 1
    return (values[highest] - values[lowest]) / (n_distinct - 1)


@compiled
def _fit_levels(values: Floats, counts: Ints, first: int, end: int, logs: Floats) -> None:
    for c in range(len(counts)):
        total = len(logs)
        for slot in range(first, end):
            logs[int(values[slot]), c] = np.log(counts[c, slot] + 1)
            total += counts[c, slot]
        for level in range(len(logs)):
            logs[level, c] -= np.log(total)


@vectorized
def _fit_normals(values: Floats, counts: Ints, first: int, precision: float, means: Floats, deviations: Floats) -> None:
    """Two classes share each pass, and so the division, which is most of its cost."""
    origin = np.rint(values[len(values) // 2] / precision) if len(values) else 0.0
    for c in range(0, len(counts), 2):
        other = min(c + 1, len(counts) - 1)
        own_counts, other_counts = counts[c, first:], counts[other, first:]
        size = total = squares = other_size = other_total = other_squares = 0.0
        for slot in range(len(values)):
            step = np.rint(values[slot] / precision) - origin
            size += own_counts[slot]
            total += own_counts[slot] * step
            squares += own_counts[slot] * step * step
            other_size += other_counts[slot]
            other_total += other_counts[slot] * step
            other_squares += other_counts[slot] * step * step
        means[c], deviations[c] = _normal(origin, size, total, squares)
        means[other], deviations[other] = _normal(origin, other_size, other_total, other_squares)


@compiled
def _normal(origin: float, size: float, total: float, squares: float) -> tuple[float, float]:
    if not size:
        return 0.0, _LEAST_DEVIATION
    return origin + total / size, np.sqrt(max(squares / size - (total / size) ** 2, _LEAST_DEVIATION**2))


@compiled
def _log_mass(offset: float, deviation: float) -> float:
    """The log of the normal mass within half a step of a value that is `offset` steps from the mean."""
    scale = 1 / (deviation * math.sqrt(2))
    near, far = (abs(offset) - 0.5) * scale, (abs(offset) + 0.5) * scale
    if near > 14:  # erfc is then below the least likelihood.
        return _LEAST_LOG_MASS
    return max(np.log((math.erfc(near) - math.erfc(far)) / 2), _LEAST_LOG_MASS)


@inlined
def _normal_terms(steps: Floats, mean: float, deviation: float, memory: Floats, terms: Floats) -> None:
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
    lowest = np.rint(mean) - len(memory) // 2
    for i in range(len(steps)):
        place = steps[i] - lowest
        if 0 <= place < len(memory):
            term = memory[np.uint32(place)]
            if term == 0:
                term = memory[np.uint32(place)] = _log_mass(steps[i] - mean, deviation)
            terms[i] = term
        else:
            terms[i] = 0.0 if np.isnan(place) else _log_mass(steps[i] - mean, deviation)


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
    memory = np.zeros((len(columns), n_classes, min(_REMEMBERED_STEPS, len(rows))))
    # Padded, since rows a power of two apart would compete for the same cache lines.
    block = np.empty((len(columns), min(_ROWS_AT_ONCE, len(rows)) + 8))
    terms = np.empty(_ROWS_AT_ONCE)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, len(rows) - first)
        for r in range(size):
            row = X[rows[first + r]]
            for i in range(len(columns)):
                block[i, r] = row[np.uintp(columns[i])]
        for c in range(n_classes):
            scores[:, c, first : first + size] = log_priors[c]
        for i in range(len(columns)):
            levels = level_logs[level_starts[i] : level_starts[i + 1]]
            normals = precisions[i], means[i], deviations[i], memory[i]
            _add_column(block[i, :size], normals, levels, members[:, i], terms, scores, first)
    return scores


@inlined
def _add_column(
    steps: Floats,
    normals: tuple[float, Floats, Floats, Floats],
    level_logs: Floats,
    in_view: Floats,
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
            _normal_terms(steps, means[c], deviations[c], memory[c], terms)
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
