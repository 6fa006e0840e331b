"""Numbers the distinct values of every column with one sort, which never visits a zero that is not listed."""

import numpy as np

from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

# Each distinct value of each column has a number from 1 up, rising with column and value. These are the value and
# the column of each number, and for each column the number of its zero and of its gap, which is its last.
Values = tuple[Floats, Ints, Ints, Ints]


def number_cells(places: Ints, values: Floats, n_rows: int, width: int, for_tree: bool) -> tuple[Ints, Values]:
    """Sort cells given as (tag, column) pairs into (tag, value number) pairs. A gap's value is infinity.

    A column that lists fewer cells than it has rows holds zero too. A tree needs more: a number for zero in every
    column, and one pair (row, 0) for each row in front, so that a node's pairs also list its rows.
    """
    return _number(places, values, values.argsort(), n_rows, width, for_tree)


@compiled
def _number(places: Ints, values: Floats, order: Ints, n_rows: int, width: int, for_tree: bool) -> tuple[Ints, Values]:
    front = n_rows if for_tree else 0
    ends = np.zeros(width + 1, np.intp)
    for at in range(len(values)):
        ends[places[at, 1] + 1] += 1
    for column in range(width):
        ends[column + 1] += ends[column]
    cells = np.empty((front + len(values), 2), np.uint32)
    for row in range(front):
        cells[row, 0], cells[row, 1] = row, 0
    in_order = np.empty(len(values))
    for at in order:
        column = places[at, 1]
        cells[front + ends[column], 0] = places[at, 0]
        in_order[ends[column]] = values[at]
        ends[column] += 1

    value_of = np.empty(len(values) + 2 * width + 1)
    column_of = np.empty(len(value_of), np.uint32)
    zero_of, gap_of = np.zeros(width, np.intp), np.empty(width, np.intp)
    at, number = 0, 0
    for column in range(width):
        value, has_zero = -np.inf, for_tree or ends[column] - at < n_rows
        while value < np.inf:
            following = in_order[at] if at < ends[column] else np.inf
            value = 0.0 if has_zero and value < 0 < following else following
            number += 1
            value_of[number], column_of[number] = value, column
            if value == 0:
                zero_of[column] = number
            while at < ends[column] and in_order[at] == value:
                cells[front + at, 1] = number
                at += 1
        gap_of[column] = number
    return cells, (value_of, column_of, zero_of, gap_of)
