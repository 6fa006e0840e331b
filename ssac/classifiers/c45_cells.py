"""Sorts a matrix once, so that no node of a tree sorts again or visits a zero."""

import numpy as np
from scipy import sparse

from ssac.core.compiled import compiled
from ssac.core.scans import cells_of
from ssac.core.types import Floats, Ints, Matrix

# A matrix's `Cells`, each row's in column order, and its width.
Rows = tuple[Floats, Ints, Ints, int]
# Each distinct value of each column has a number from 1 up, rising with column and value. These are the value and
# the column of each number, and for each column the number of its zero and of its gap, which is its last.
Values = tuple[Floats, Ints, Ints, Ints]


def as_rows(X: Matrix) -> Rows:
    if sparse.issparse(X) and not X.has_sorted_indices:
        X = X.sorted_indices()
    return *cells_of(X), X.shape[1]


def sorted_cells(X: Rows) -> tuple[Ints, Values]:
    """The cells that are not zero as (row, value number) pairs, in order of number.

    They follow one pair (row, 0) for each row, so that a node's pairs also list its rows.
    """
    places, values = _nonzeros(*X)
    return _number(places, values, values.argsort(), len(X[1]) - 1, X[3])


@compiled
def _nonzeros(data: Floats, starts: Ints, indices: Ints, width: int) -> tuple[Ints, Floats]:
    size = 0
    for value in data:
        size += value != 0
    places = np.empty((size + 1, 2), np.uint32)
    values = np.empty(size + 1)
    size = 0
    for row in range(len(starts) - 1):
        start, end = starts[row], starts[row + 1]
        for at in range(start, end):
            places[size, 0] = row
            places[size, 1] = at - start if end - start == width else indices[at]
            values[size] = np.inf if np.isnan(data[at]) else data[at]  # NaN would slow the sort.
            size += data[at] != 0
    return places[:size], values[:size]


@compiled
def _number(places: Ints, values: Floats, order: Ints, n_rows: int, width: int) -> tuple[Ints, Values]:
    ends = np.zeros(width + 1, np.intp)
    for at in range(len(values)):
        ends[places[at, 1] + 1] += 1
    for column in range(width):
        ends[column + 1] += ends[column]
    cells = np.empty((n_rows + len(values), 2), np.uint32)
    for row in range(n_rows):
        cells[row, 0], cells[row, 1] = row, 0
    in_order = np.empty(len(values))
    for at in order:
        column = places[at, 1]
        cells[n_rows + ends[column], 0] = places[at, 0]
        in_order[ends[column]] = values[at]
        ends[column] += 1

    value_of = np.empty(len(values) + 2 * width + 1)
    column_of = np.empty(len(value_of), np.uint32)
    zero_of, gap_of = np.empty(width, np.intp), np.empty(width, np.intp)
    at, number = 0, 0
    for column in range(width):
        value = -np.inf
        while value < np.inf:
            following = in_order[at] if at < ends[column] else np.inf
            value = 0.0 if value < 0 < following else following
            number += 1
            value_of[number], column_of[number] = value, column
            if value == 0:
                zero_of[column] = number
            while at < ends[column] and in_order[at] == value:
                cells[n_rows + at, 1] = number
                at += 1
        gap_of[column] = number
    return cells, (value_of, column_of, zero_of, gap_of)
