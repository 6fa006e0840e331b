"""The range of each column and the number of its distinct values, from which naive Bayes takes its steps."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.binning import in_column_chunks, transpose_into
from ssac.core.compiled import compiled
from ssac.core.types import Floats


class Extents(NamedTuple):
    """By column. `middles` are values typical enough that sums about them lose no digits."""

    lows: Floats
    highs: Floats
    n_distinct: Floats
    middles: Floats


def dense_extents(X: Floats) -> Extents:
    """Over every row. A `Tally` has them for its labelled rows, but must also learn where each value came from."""
    found = np.zeros((4, X.shape[1]))

    def work(own: slice, space: Floats) -> None:
        transpose_into(X, own.start, space[0])
        space[0].sort()
        _measure(space[0], own.start, found)

    in_column_chunks(work, X, n_copies=1)
    return Extents(*found)


@compiled
def _measure(in_order: Floats, first_column: int, found: Floats) -> None:
    for j in range(len(in_order)):
        values, count, last = in_order[j], np.uintp(0), -np.inf
        for i in range(len(values)):  # Packs the distinct values at the front. Gaps come last, and exceed nothing.
            values[count] = value = values[i]
            count += np.uintp(value > last)
            last = value
        if count:
            n, facts = np.intp(count), found[:, first_column + j]
            facts[0], facts[1], facts[2], facts[3] = values[0], values[n - 1], n, values[n // 2]
