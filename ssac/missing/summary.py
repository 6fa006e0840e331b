"""The plain facts of each column's known cells, from one pass over a dense or sparse matrix."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.cells import cells_of
from ssac.core.compiled import compiled
from ssac.core.types import Bools, Floats, Ints, Matrix


class Summary(NamedTuple):
    """By column. An empty column has NaN for its mean, least and greatest."""

    n_known: Ints
    means: Floats
    lows: Floats
    highs: Floats
    is_whole: Bools


def summarise(X: Matrix) -> Summary:
    n_gaps, n_stored, sums, lows, highs, fractions = _scan(*cells_of(X), X.shape[1])
    n_known = X.shape[0] - n_gaps.astype(np.intp)
    # The zeros that a sparse matrix leaves out count, and an empty column has no figure.
    extra = np.where(n_stored < X.shape[0], 0, np.nan)
    means = sums * (X.shape[0] / np.where(n_known, n_known, np.nan))
    lows, highs = (np.where(n_known, ends, np.nan) for ends in (np.fmin(lows, extra), np.fmax(highs, extra)))
    return Summary(n_known, means.clip(lows, highs), lows, highs, fractions == 0)


@compiled
def _scan(values: Floats, row_starts: Ints, columns: Ints, width: int) -> Floats:
    facts, share = np.zeros((6, width)), 1 / (len(row_starts) - 1)
    for j in range(width):
        facts[3, j], facts[4, j] = np.inf, -np.inf
    for row in range(len(row_starts) - 1):
        for at in range(row_starts[row], row_starts[row + 1]):
            j, value = columns[at] if len(columns) else at - row_starts[row], values[at]
            facts[1, j] += 1
            if np.isnan(value):
                facts[0, j] += 1
                continue
            facts[2, j] += value * share  # Scaled as it goes, so that no sum overflows.
            facts[3, j], facts[4, j] = min(facts[3, j], value), max(facts[4, j], value)
            facts[5, j] += value != np.floor(value)
    return facts
