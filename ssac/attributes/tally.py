"""Class counts over bins of each column's values, kept up to date as rows get labels."""

from typing import Any

import numpy as np
from scipy import sparse

from ssac.attributes.binning import BinnedColumns, bin_dense, bin_sparse
from ssac.attributes.extents import Extents
from ssac.core.compiled import compiled, inlined
from ssac.core.scans import cells_of
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints, Matrix


class Tally:
    """What relevance and naive Bayes need to know of the labelled rows.

    `y` holds each row's class, or -1. `counts` has a row for each of the `bins`: the count of each class, and then the
    number of distinct values that labelled rows hold. `class_sums` and `squares` add up each column's known values
    about a centre. `n_values` is the number of distinct values in all columns, labelled or not.
    """

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints | None = None) -> None:
        n_rows, n_columns = X.shape
        self.n_levels = np.zeros(n_columns, dtype=np.intp) if n_levels is None else n_levels
        self._cells = cells_of(X)
        self._sparse = sparse.issparse(X)
        if self._sparse:
            self.bins = bin_sparse(self._cells, self.n_levels)
            self._bin_of, self._zero_bins = _locate_sparse(self.bins, self._cells.row_starts)
        else:
            self.bins = bin_dense(self._cells.values.reshape(X.shape), self.n_levels)
            is_small = np.diff(self.bins.starts).max(initial=0) < 1 << 16
            self._bin_of = np.empty((n_columns, n_rows), dtype=np.uint16 if is_small else np.uint32)
            in_parts(lambda p: _locate(self.bins, p.start, p.stop, self._bin_of), n_columns, X.size // 4)
        self.n_values = int(self.bins.n_values.sum())
        self.y = np.full(n_rows + 1, -1, dtype=np.int32)  # The last stands for a sparse column's zeros.
        self.counts = np.zeros((self.bins.starts[-1], n_classes + 1), dtype=np.uint32)
        self.class_totals = np.zeros(n_classes, dtype=np.intp)

        # Sums are taken about a middle value, so that a large offset costs no digits.
        self._centres = np.zeros(n_columns) if self._sparse else self.bins.middles
        self.class_sums = np.zeros((n_classes, n_columns))
        self.squares = np.zeros(n_columns)
        self._ranges = np.repeat([[np.inf], [-np.inf]], n_columns, axis=1)

    def add(self, rows: Ints, labels: Ints) -> None:
        """Count these rows, which must be new."""
        self.y[rows] = labels
        self.class_totals += np.bincount(labels, minlength=len(self.class_totals))
        state = self.bins, self.y, self.class_totals, self.counts
        _sum(*self._cells, rows, labels, self._centres, self.class_sums, self.squares, self._ranges)
        if self._sparse:
            _count_sparse(self._bin_of, self._cells.row_starts, rows, labels, self.counts)
            _complete_sparse(*state, self._zero_bins, self._ranges)
        else:
            width = len(self.n_levels)
            cost = width * len(rows) // 4
            in_parts(lambda p: _count(*state, self._bin_of, p.start, p.stop, rows, labels), width, cost)

    def extents(self, columns: Ints) -> Extents:
        """Of these columns, over the labelled rows."""
        n_distinct = _n_distinct(self.bins.starts, self.counts, columns)
        return Extents(self._ranges[0][columns], self._ranges[1][columns], n_distinct, self.bins.middles[columns])


@compiled
def _locate(bins: BinnedColumns, first: int, end: int, bin_of: Ints) -> None:
    """Note each cell's bin, counted from its column's first."""
    for j in range(first, end):
        order = bins.order[bins.order_starts[j] : bins.order_starts[j + 1]]
        edges = bins.edges[bins.starts[j] : bins.starts[j + 1]]
        if _is_one_bin(bins, j):
            continue
        for b in range(len(edges)):
            for at in range(np.intp(edges[b]), np.intp(edges[b + 1]) if b + 1 < len(edges) else len(order)):
                bin_of[j, order[np.uintp(at)] >> np.uint32(1)] = b


@inlined
def _is_one_bin(bins: BinnedColumns, j: int) -> bool:
    """Then its counts are those of the classes."""
    gaps = bins.starts[j + 1] - 1
    return gaps == bins.starts[j] + 1 and bins.edges[gaps] == bins.order_starts[j + 1] - bins.order_starts[j]


@compiled
def _count(
    bins: BinnedColumns,
    y: Ints,
    class_totals: Ints,
    counts: Ints,
    bin_of: Ints,
    first: int,
    end: int,
    rows: Ints,
    labels: Ints,
) -> None:
    numbers = np.empty(len(y), dtype=np.uint32)
    for j in range(first, end):
        start = np.uintp(bins.starts[j])
        if _is_one_bin(bins, j):
            for c in range(len(class_totals)):
                counts[start, c] = class_totals[c]
        else:
            for i in range(len(rows)):
                counts[start + bin_of[np.uintp(j), np.uintp(rows[i])], np.uintp(labels[i])] += 1
        _count_values(bins, y, counts, j, numbers)


@compiled
def _locate_sparse(bins: BinnedColumns, row_starts: Ints) -> tuple[Ints, Ints]:
    """The bins of the stored cells, row after row, and each column's bin for the zeros that it leaves out."""
    bin_of, zero_bins = np.empty(row_starts[-1], dtype=np.uint32), np.zeros(len(bins.middles), dtype=np.intp)
    ends = row_starts.copy()
    for j in range(len(zero_bins)):
        b = bins.starts[j]
        for at, entry in enumerate(bins.order[bins.order_starts[j] : bins.order_starts[j + 1]]):
            b += int(b + 1 < bins.starts[j + 1] and at == bins.edges[b + 1])
            row = entry >> np.uint32(1)
            if row == len(ends) - 1:
                zero_bins[j] = b
            else:
                bin_of[ends[row]] = b
                ends[row] += 1
    return bin_of, zero_bins


@compiled
def _count_sparse(bin_of: Ints, row_starts: Ints, rows: Ints, labels: Ints, counts: Ints) -> None:
    for i in range(len(rows)):
        for b in bin_of[row_starts[rows[i]] : row_starts[rows[i] + 1]]:
            counts[b, labels[i]] += 1


@compiled
def _complete_sparse(
    bins: BinnedColumns, y: Ints, class_totals: Ints, counts: Ints, zero_bins: Ints, ranges: Floats
) -> None:
    """Count as zeros the labelled rows that a column does not store."""
    numbers = np.empty(len(y), dtype=np.uint32)
    for j in range(len(zero_bins)):
        for c in range(len(class_totals)):
            unstored = class_totals[c]
            for b in range(bins.starts[j], bins.starts[j + 1]):
                unstored -= counts[b, c]
            if unstored:
                counts[zero_bins[j], c] += unstored
                _widen(0.0, j, ranges)
        _count_values(bins, y, counts, j, numbers)


@inlined
def _count_values(bins: BinnedColumns, y: Ints, counts: Ints, j: int, numbers: Ints) -> None:
    """Update the number of values held in each bin of a column. Only a bin with some ties has to be read."""
    order, held = bins.order[bins.order_starts[j] :], counts.shape[1] - 1
    for place in range(bins.starts[j], bins.starts[j + 1] - 1):
        b, size = np.uintp(place), 0
        low, high, n_values = bins.edges[b], bins.edges[np.uintp(place + 1)], bins.n_values[b]
        for c in range(held):
            size += counts[b, c]
        if n_values == 1 or n_values == high - low:
            counts[b, held] = min(size, n_values)
        elif counts[b, held] < min(size, n_values):
            counts[b, held] = _n_held(order[low:high], y, numbers)


@inlined
def _n_held(entries: Ints, y: Ints, numbers: Ints) -> int:
    """The distinct values of the labelled entries, of which there are some. Listing them first needs no branch."""
    count, number, n_held = np.uintp(0), 0, 1
    for at in range(len(entries)):
        numbers[count] = number = number + (entries[at] & 1)
        count += np.uintp(y[entries[at] >> np.uint32(1)] >= 0)
    for i in range(np.uintp(1), count):
        n_held += int(numbers[i] != numbers[i - np.uintp(1)])
    return n_held


@compiled
def _n_distinct(starts: Ints, counts: Ints, columns: Ints) -> Floats:
    totals = np.zeros(len(columns))
    for i, j in enumerate(columns):
        total = 0
        for held in counts[starts[j] : starts[j + 1], -1]:
            total += held
        totals[i] = total
    return totals


@compiled
def _sum(
    values: Floats,
    row_starts: Ints,
    columns: Ints,
    rows: Ints,
    labels: Ints,
    centres: Floats,
    class_sums: Floats,
    squares: Floats,
    ranges: Floats,
) -> None:
    for i in range(len(rows)):
        first, sums = row_starts[rows[i]], class_sums[labels[i]]
        row = values[first : row_starts[rows[i] + 1]]
        if len(columns):
            for cell in range(len(row)):
                j = np.uintp(columns[first + cell])
                _widen(row[cell], j, ranges)
                _add_value(row[cell] - centres[j], j, sums, squares)
        else:  # Written as above, or as one loop, this is not vectorised.
            for cell in range(len(row)):
                _widen(row[cell], cell, ranges)
            for cell in range(len(row)):
                _add_value(row[cell] - centres[cell], cell, sums, squares)


@inlined
def _widen(value: float, j: Any, ranges: Floats) -> None:
    low, high = ranges[0, j], ranges[1, j]
    ranges[0, j], ranges[1, j] = value if value < low else low, value if value > high else high


@inlined
def _add_value(value: float, j: Any, sums: Floats, squares: Floats) -> None:
    value = 0.0 if np.isnan(value) else value
    sums[j] += value
    squares[j] += value * value
