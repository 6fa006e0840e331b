"""Sorts each column once, and divides its rows into bins of neighbouring values."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ssac.attributes.numbering import number_cells
from ssac.core.compiled import compiled, inlined
from ssac.core.scans import Cells
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints

# These sizes affect speed alone.
_BIN_ROWS = 32
_SHORT_COLUMN = 1000  # Up to here, reading every row costs less than ruling bins out.
_COMMON_VALUE = 12  # A value in this many rows has a bin to itself, so its rows are never read.
_CELLS_AT_ONCE = 1 << 16  # What is being sorted stays in the processor's cache.
_LEAST_COLUMNS = 8  # They share a cache line.


class BinnedColumns(NamedTuple):
    """Column j lists its rows by value, gaps last, in `order` from `order_starts[j]` to the next column's start.

    An entry is twice the row, plus one if its value differs from the last. One entry, for the row after the last,
    stands for all the zeros that a sparse column leaves out.

    The column's bins run from `starts[j]` to `starts[j + 1]`, and the last is for gaps. Each has an edge, where it
    begins in the column's order, and a number of distinct values. No value is in two bins, and a nominal level or a
    sparse column's zero is alone in its own. `middles` is the median of each column's distinct values.
    """

    order: Ints
    order_starts: Ints
    starts: Ints
    edges: Ints
    n_values: Ints
    middles: Floats


def bin_dense(X: Floats, n_levels: Ints) -> BinnedColumns:
    n_rows, n_columns = X.shape
    order, order_starts = np.empty((n_columns, n_rows), dtype=np.uint32), np.arange(n_columns + 1) * n_rows
    n_bins, middles = np.zeros(n_columns + 1, dtype=np.intp), np.zeros(n_columns)
    found = {}

    def work(own: slice, space: Floats) -> None:
        values = _sort_columns(X, own.start, order[own], *space)
        outputs = n_bins[1:][own], middles[own]
        found[own.start] = _bin(values.ravel(), order[own].ravel(), order_starts, n_levels[own], False, *outputs)

    in_column_chunks(work, X, n_copies=2)
    edges, n_values = np.concatenate([found[first] for first in sorted(found)], axis=1)
    return BinnedColumns(order.ravel(), order_starts, n_bins.cumsum(), edges, n_values, middles)


def bin_sparse(cells: Cells, n_levels: Ints) -> BinnedColumns:
    n_rows, n_columns = len(cells.row_starts) - 1, len(n_levels)
    sizes = np.bincount(cells.columns, minlength=n_columns)
    with_zeros = np.flatnonzero(sizes < n_rows)
    sizes[with_zeros] += 1
    places = np.empty((sizes.sum(), 2), dtype=np.uint32)
    places[:, 0] = np.arange(n_rows + 1).repeat(np.append(np.diff(cells.row_starts), len(with_zeros)))
    places[:, 1] = np.append(cells.columns, with_zeros)
    values = np.append(np.where(np.isnan(cells.values), np.inf, cells.values), np.zeros(len(with_zeros)))
    in_order, (value_of, _, _, gap_of) = number_cells(places, values, n_rows, n_columns, for_tree=False)
    value_of[gap_of] = np.nan
    order, order_starts = in_order[:, 0].copy(), np.append(0, sizes.cumsum())
    n_bins, middles = np.zeros(n_columns + 1, dtype=np.intp), np.zeros(n_columns)
    edges, n_values = _bin(value_of[in_order[:, 1]], order, order_starts, n_levels, True, n_bins[1:], middles)
    return BinnedColumns(order, order_starts, n_bins.cumsum(), edges, n_values, middles)


def in_column_chunks(work: Callable[[slice, Floats], None], X: Floats, n_copies: int) -> None:
    """Call `work` on a few columns at a time, with space for `n_copies` of them, each columns by rows."""
    n_rows, n_columns = X.shape
    step = max(_LEAST_COLUMNS, _CELLS_AT_ONCE // max(1, n_rows))

    def work_on(part: slice) -> None:
        space = np.empty((n_copies, min(step, part.stop - part.start), n_rows))
        for first in range(part.start, part.stop, step):
            end = min(first + step, part.stop)
            work(slice(first, end), space[:, : end - first])

    in_parts(work_on, n_columns, X.size)


@compiled
def transpose_into(X: Floats, first_column: int, by_column: Floats) -> None:
    for first in range(0, len(X), 64):
        rows = X[first : first + 64]
        for j in range(len(by_column)):
            column = by_column[j, first:]
            for r in range(len(rows)):
                column[r] = rows[r, np.uintp(first_column + j)]


def _sort_columns(X: Floats, first_column: int, rows: Ints, by_column: Floats, values: Floats) -> Floats:
    """Fill and return `values`, columns by rows and sorted, and note in `rows` where each came from.

    NumPy sorts several times as fast as it argsorts, so each key carries its row in place of its last bits.
    """
    keys, row_mask = values.view(np.int64), (1 << len(X).bit_length()) - 1
    transpose_into(X, first_column, by_column)
    _pack(by_column, by_column.view(np.int64), row_mask, keys)
    keys.sort()
    for j in _unpack(keys, row_mask, by_column, rows, values).nonzero()[0]:
        mended = values[j].argsort(kind="stable")  # Which is quick when little is out of order.
        rows[j], values[j] = rows[j, mended], values[j, mended]
    return values


@compiled
def _pack(values: Floats, bits: Ints, row_mask: int, keys: Ints) -> None:
    """Make whole numbers that sort as the values do, with gaps last and -0 as 0. `bits` is a view of `values`."""
    largest = np.iinfo(np.int64).max
    for j in range(len(keys)):
        for r in range(keys.shape[1]):
            size = bits[j, r] & largest
            key = largest if np.isnan(values[j, r]) else -size if bits[j, r] < 0 else size
            keys[j, r] = key & ~row_mask | r


@compiled
def _unpack(keys: Ints, row_mask: int, by_column: Floats, rows: Ints, values: Floats) -> Ints:
    """Gives, by column, how often the lost bits left a value below the last. `values` may overwrite `keys`."""
    descents = np.zeros(len(keys), dtype=np.intp)
    for j in range(len(keys)):
        for at in range(keys.shape[1]):
            rows[j, at] = keys[j, at] & row_mask
        last, count = -np.inf, 0
        for at in range(keys.shape[1]):
            values[j, at] = value = by_column[j, rows[j, at]]
            count += int(value < last)
            last = value
        descents[j] = count
    return descents


@compiled
def _bin(
    values: Floats, order: Ints, order_starts: Ints, n_levels: Ints, is_sparse: bool, n_bins: Ints, middles: Floats
) -> Ints:
    """The edges and the numbers of values of the bins of sorted columns. Turns the rows in `order` into entries."""
    bins, count = np.empty((2, len(values) + len(n_levels)), dtype=np.uint32), 0
    for j in range(len(n_levels)):
        column, entries = values[order_starts[j] : order_starts[j + 1]], order[order_starts[j] : order_starts[j + 1]]
        common = 1 if n_levels[j] else _COMMON_VALUE
        n_bins[j], middles[j] = _bin_column(column, entries, common, is_sparse, bins[0, count:], bins[1, count:])
        count += n_bins[j]
    return bins[:, :count].copy()


@inlined
def _bin_column(
    values: Floats, order: Ints, common: int, is_sparse: bool, edges: Ints, n_values: Ints
) -> tuple[int, float]:
    """Gives the number of bins and the middle value. A value in `common` rows is alone in its bin."""
    n_known = len(values)
    while n_known and np.isnan(values[n_known - 1]):
        n_known -= 1
    for at in range(len(order)):
        order[at] = 2 * order[at] + 1
    n_distinct, later, entries = int(n_known > 0), values[1:n_known], order[1:]
    for at in range(len(later)):
        entries[at] -= int(later[at] == values[at])
        n_distinct += int(later[at] != values[at])
    capacity = _SHORT_COLUMN if n_known <= _SHORT_COLUMN else _BIN_ROWS
    if n_distinct == n_known > 0 and common > 1 and not is_sparse:  # The same bins as below, with no pass.
        count = (n_known + capacity - 1) // capacity
        for b in range(count + 1):
            edges[b], n_values[b] = min(b * capacity, n_known), max(0, min(capacity, n_known - b * capacity))
        return count + 1, values[n_known // 2]
    count = first = room = seen = 0
    middle = 0.0
    for end in range(1, n_known + 1):
        if end < n_known and not order[np.uintp(end)] & 1:
            continue
        value = values[np.uintp(first)]
        is_alone = end - first >= common or (is_sparse and value == 0)
        if is_alone or end - first > room:
            edges[count], n_values[count], room = first, 0, 0 if is_alone else capacity
            count += 1
        n_values[np.uintp(count - 1)] += 1
        middle = value if seen == n_distinct // 2 else middle
        first, room, seen = end, room - (end - first), seen + 1
    edges[count], n_values[count] = n_known, 0
    return count + 1, middle
