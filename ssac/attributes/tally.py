"""Class counts over each column's distinct values, kept up to date as rows get labels."""

import numpy as np
from scipy import sparse

from ssac.attributes.cells import cells_of
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints, Matrix

_CELLS_SORTED_AT_ONCE = 1 << 19  # Fits the processor's cache.


class Tally:
    """Sorts each column once. Relevance and naive Bayes then read counts, and never the rows.

    Column j owns the slots from `starts[j]` to `starts[j + 1]`: its distinct `values` in order, then one for gaps.
    `counts` is classes by slots, and `block_counts` adds it up over runs of `2 ** block_bits` slots.
    """

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints | None = None) -> None:
        n_rows, n_columns = X.shape
        self.n_levels = np.zeros(n_columns, dtype=np.intp) if n_levels is None else n_levels
        self._cells = cells_of(X)
        self._sparse = sparse.issparse(X)
        self.values = np.empty(len(self._cells.values) + 2 * n_columns)
        self.starts = np.zeros(n_columns + 1, dtype=np.intp)
        self._slots = self._index_sparse(X) if self._sparse else self._index_dense(X)

        n_slots = self.starts[-1]
        self.block_bits = max(3, n_rows.bit_length() // 2 - 1)
        self.counts = np.zeros((n_classes, n_slots), dtype=np.int32)
        self.block_counts = np.zeros((n_classes, (n_slots >> self.block_bits) + 1), dtype=np.int32)
        self.seen = np.zeros(n_slots, dtype=np.bool_)
        self.class_totals = np.zeros(n_classes, dtype=np.intp)

        # Sums are taken about a middle value, so that a large offset costs no digits.
        middles = self.values[(self.starts[:-1] + self.starts[1:] - 1) // 2]
        self._centres = np.zeros(n_columns) if self._sparse else middles
        self.class_sums = np.zeros((n_classes, n_columns))
        self.squares = np.zeros(n_columns)

    @property
    def n_distinct(self) -> Ints:
        """The number of different values in each column, over all rows."""
        return np.diff(self.starts) - 1

    def add(self, rows: Ints, labels: Ints) -> None:
        """Count these rows, which must be new."""
        self.class_totals += np.bincount(labels, minlength=len(self.class_totals))
        counts = self.counts, self.block_counts, self.block_bits, self.seen
        _count(self._slots, self._cells.row_starts, rows, labels, *counts)
        _sum(*self._cells, rows, labels, self._centres, self.class_sums, self.squares)
        if self._sparse:
            _count_zeros(self.values, self.starts, self.class_totals, *counts)

    def _index_dense(self, X: Floats) -> Ints:
        n_rows, n_columns = X.shape
        slots = np.empty(X.shape, dtype=np.uint32)
        width = max(8, _CELLS_SORTED_AT_ONCE // n_rows)
        for first in range(0, n_columns, width):
            part = X[:, first : first + width].T.copy()
            bounds = np.arange(len(part) + 1) * n_rows
            found = _index(part.ravel(), np.sort(part).ravel(), bounds, n_rows, self.values, self.starts[first:])
            slots[:, first : first + width] = found.reshape(part.shape).T
        return slots.ravel()

    def _index_sparse(self, X: Matrix) -> Ints:
        by_column = X.tocsc()
        # SciPy's change of layout is a stable sort by column, so each column keeps this order by value.
        order = np.argsort(X.data)
        one_a_row = (X.data[order], X.indices[order], np.arange(X.nnz + 1))
        in_order = sparse.csr_array(one_a_row, shape=(X.nnz, X.shape[1])).tocsc().data
        bounds = by_column.indptr.astype(np.intp)
        by_column.data = _index(by_column.data, in_order, bounds, X.shape[0], self.values, self.starts)
        return by_column.tocsr().data


@compiled
def _index(cells: Floats, in_order: Floats, bounds: Ints, n_rows: int, values: Floats, starts: Ints) -> Ints:
    """Fill in `values` and `starts` for the columns between `bounds`, and return each cell's slot."""
    slots = np.empty(len(cells), dtype=np.uint32)
    guide = np.empty(n_rows + 3, dtype=np.uint32)
    for j in range(len(bounds) - 1):
        first = end = starts[j]
        zero_is_due = bounds[j + 1] - bounds[j] < n_rows
        last = -np.inf
        for i in range(bounds[j], bounds[j + 1]):
            value = in_order[i]
            if zero_is_due and not value < 0:
                values[end], last, zero_is_due = 0.0, 0.0, False
                end += 1
            if value > last:
                values[end] = last = value
                end += 1
        if zero_is_due:
            values[end] = 0.0
            end += 1
        values[end] = np.nan
        starts[j + 1] = end + 1
        _find_slots(cells[bounds[j] : bounds[j + 1]], values, first, end, guide, slots[bounds[j] :])
    return slots


@compiled
def _find_slots(cells: Floats, values: Floats, first: int, end: int, guide: Ints, slots: Ints) -> None:
    """A binary search, begun from a table of where each equal slice of the range starts."""
    n_slices = end - first
    low = values[first]
    scale = n_slices / (values[end - 1] - low) if n_slices > 1 else 0.0
    if not 0 < scale < np.inf:
        low = scale = 0.0
    guide[: n_slices + 2] = 0
    guide[0] = first
    for slot in range(first, end):
        guide[np.uintp((values[slot] - low) * scale) + np.uintp(1)] += 1
    for part in range(n_slices + 1):
        guide[part + 1] += guide[part]
    for i in range(len(cells)):
        value = cells[i]
        if np.isnan(value):
            slots[i] = end
            continue
        part = np.uintp((value - low) * scale)
        slot = np.uintp(guide[part])
        size = guide[part + np.uintp(1)] - slot
        while size > 4:
            half = size >> np.uintp(1)
            slot += half * np.uintp(values[slot + half] <= value)
            size -= half
        # No branches for the last few, since they would be guessed wrong half the time.
        for _ in range(3):
            slot += np.uintp(values[slot] < value)
        slots[i] = slot


@compiled
def _count(
    slots: Ints, row_starts: Ints, rows: Ints, labels: Ints, counts: Ints, blocks: Ints, bits: int, seen: Ints
) -> None:
    for i in range(len(rows)):
        class_counts, class_blocks = counts[labels[i]], blocks[labels[i]]
        for slot in slots[row_starts[rows[i]] : row_starts[rows[i] + 1]]:
            class_counts[slot] += 1
            class_blocks[slot >> bits] += 1
            seen[slot] = True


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
) -> None:
    for i in range(len(rows)):
        first, sums = row_starts[rows[i]], class_sums[labels[i]]
        row = values[first : row_starts[rows[i] + 1]]
        for cell in range(len(row)):
            j = columns[first + cell] if len(columns) else cell
            value = 0.0 if np.isnan(row[cell]) else row[cell] - centres[j]
            sums[j] += value
            squares[j] += value * value


@compiled
def _count_zeros(
    values: Floats, starts: Ints, class_totals: Ints, counts: Ints, blocks: Ints, bits: int, seen: Ints
) -> None:
    """The labelled rows that a sparse column does not store hold zero."""
    for j in range(len(starts) - 1):
        for c in range(len(class_totals)):
            unstored, zero = class_totals[c], 0
            for slot in range(starts[j], starts[j + 1]):
                unstored -= counts[c, slot]
                if values[slot] == 0:
                    zero = slot
            if unstored:
                counts[c, zero] += unstored
                blocks[c, zero >> bits] += unstored
                seen[zero] = True
