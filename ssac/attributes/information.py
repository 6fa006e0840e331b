"""Entropies of pairs of attributes, given the class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ssac.attributes.similarity import common_levels
from ssac.core.columns import dense
from ssac.core.compiled import compiled
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Floats, Ints, Matrix

_BINS = 4


class Entropies(NamedTuple):
    """For each pair X, Y, in bits and given the class: H(X, Y), and H(X | Y) + H(Y | X)."""

    joint: Floats
    unshared: Floats


@warning_filters_lock()
def bin_columns(X: Matrix, n_levels: Ints) -> Ints:
    """Columns by rows: a number's quartile by mid-rank, or a level's place among the common ones. A gap is -1."""
    values = dense(X)
    frame = pd.DataFrame(values)
    bins = ((frame.rank() - 0.5) * _BINS // frame.count()).to_numpy(copy=True)
    for j in np.flatnonzero(n_levels):
        bins[:, j] = pd.Index(common_levels(values[:, j])).get_indexer(values[:, j]) + 1
    return np.where(np.isnan(values), -1, bins).T.astype(np.int8, order="C")


def entropies(left: Ints, right: Ints, y: Ints) -> Entropies:
    """From two results of `bin_columns`. Each pair uses the rows where both, and the class, are known."""
    sizes = np.arange(len(y) + 1.0)
    width = max(left.max(), right.max()) + 2
    return Entropies(*_entropies(left, right, y.astype(np.intp), y.max() + 1, width, sizes * np.log2(sizes.clip(1))))


@compiled
def _entropies(left: Ints, right: Ints, y: Ints, n_classes: int, width: int, xlogx: Floats) -> Floats:
    result = np.zeros((2, len(left), len(right)))
    table = np.empty((n_classes + 1, width, width), dtype=np.intp)  # Place 0 of each axis takes the unknowns.
    for i in range(len(left)):
        for j in range(len(right)):
            table[:] = 0
            for r in range(len(y)):
                table[np.uintp(y[r] + 1), np.uintp(left[i, r] + 1), np.uintp(right[j, r] + 1)] += 1
            n_rows, classes, margins, cells = 0, 0.0, 0.0, 0.0
            for c in range(1, n_classes + 1):
                in_class = 0
                for a in range(1, width):
                    across = down = 0
                    for b in range(1, width):
                        across += table[c, a, b]
                        down += table[c, b, a]
                        cells += xlogx[table[c, a, b]]
                    margins += xlogx[across] + xlogx[down]
                    in_class += across
                classes += xlogx[in_class]
                n_rows += in_class
            if n_rows:
                result[0, i, j], result[1, i, j] = (classes - cells) / n_rows, (margins - 2 * cells) / n_rows
    return result
