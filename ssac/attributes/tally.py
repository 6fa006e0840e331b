"""Class counts over each column's distinct values, kept up to date as rows get labels."""

import numpy as np
from scipy import sparse

from ssac.attributes.numbering import number_cells
from ssac.core.compiled import compiled, inlined
from ssac.core.scans import cells_of
from ssac.core.threads import in_parts
from ssac.core.types import Bools, Floats, Ints, Matrix

Totals = tuple[Ints, Ints, Bools, Ints]

BLOCK = 16  # Slots that are also counted together, so that the search for cuts can pass them unread.


class Tally:
    """Sorts each column once. Relevance and naive Bayes then read counts, and never the rows.

    Column j owns the slots from `starts[j]` to `starts[j + 1]`: its distinct `values` in order, then one for gaps.
    `counts` is classes by slots. `class_sums` and `squares` add up each column's known values about a centre.
    `held` marks the values that some counted row holds. `blocks` has a row for each `BLOCK` values of a column,
    from row `starts[j] // BLOCK + j`: the count of each class, and then the number of values held.
    """

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints | None = None) -> None:
        n_columns = X.shape[1]
        self.n_levels = np.zeros(n_columns, dtype=np.intp) if n_levels is None else n_levels
        self._cells = cells_of(X)
        self._sparse = sparse.issparse(X)
        self.starts = np.zeros(n_columns + 1, dtype=np.intp)
        if self._sparse:
            self._index_sparse(*X.shape)
        else:
            self._index_dense(self._cells.values.reshape(X.shape))
        self.counts = np.zeros((n_classes, self.starts[-1]), dtype=np.int32)
        self.held = np.zeros(self.starts[-1], dtype=np.bool_)
        self.blocks = np.zeros((self.starts[-1] // BLOCK + n_columns, n_classes + 1), dtype=np.int32)
        self.class_totals = np.zeros(n_classes, dtype=np.intp)

        # Sums are taken about a middle value, so that a large offset costs no digits.
        middles = self.values[(self.starts[:-1] + self.starts[1:] - 1) // 2]
        self._centres = np.zeros(n_columns) if self._sparse else middles
        self.class_sums = np.zeros((n_classes, n_columns))
        self.squares = np.zeros(n_columns)

    @property
    def totals(self) -> Totals:
        return self.starts, self.counts, self.held, self.blocks

    def add(self, rows: Ints, labels: Ints) -> None:
        """Count these rows, which must be new."""
        self.class_totals += np.bincount(labels, minlength=len(self.class_totals))
        _sum(*self._cells, rows, labels, self._centres, self.class_sums, self.squares)
        totals = self.totals
        if self._sparse:
            _count_sparse(self._slots, self._cells.row_starts, rows, labels, self.counts)
            _complete_sparse(self.values, self.class_totals, *totals)
        else:
            slots = self._slots
            in_parts(
                lambda p: _count(slots, p.start, p.stop, rows, labels, *totals), len(slots), len(slots) * len(rows)
            )

    def _index_dense(self, X: Floats) -> None:
        """`_slots` is columns by rows."""
        n_rows, n_columns = X.shape
        by_column, in_order = np.empty((2, n_columns, n_rows))
        self._slots: Ints = np.empty((n_columns, n_rows), dtype=np.uint32)

        def sort(part: slice) -> None:
            _transpose(X, part.start, by_column[part], in_order[part])
            in_order[part].sort()

        def index(part: slice) -> None:
            _index(by_column[part], in_order[part], self.values, self.starts[part], self._slots[part])

        in_parts(sort, n_columns, X.size)
        _count_distinct(in_order, self.starts)
        self.values = np.empty(self.starts[-1])
        in_parts(index, n_columns, X.size)

    def _index_sparse(self, n_rows: int, n_columns: int) -> None:
        """`_slots` follows the stored cells, row after row."""
        values, _, columns = self._cells
        places = np.empty((len(values), 2), dtype=np.uint32)
        places[:, 0], places[:, 1] = np.arange(len(values), dtype=np.uint32), columns
        if (gaps := np.isnan(values)).any():
            values = np.where(gaps, np.inf, values)
        cells, (value_of, _, _, gap_of) = number_cells(places, values, n_rows, n_columns, for_tree=False)
        # Numbers start from 1, and slots from 0.
        value_of[gap_of] = np.nan
        self.values, self.starts[1:] = value_of[1 : gap_of[-1] + 1].copy(), gap_of
        self._slots = np.empty(len(values), dtype=np.uint32)
        self._slots[cells[:, 0]] = cells[:, 1] - 1


@compiled
def _transpose(X: Floats, first_column: int, by_column: Floats, copy: Floats) -> None:
    for first in range(0, len(X), 128):
        rows = X[first : first + 128]
        for j in range(len(by_column)):
            column, twin = by_column[j, first:], copy[j, first:]
            for r in range(len(rows)):
                column[r] = twin[r] = rows[r, np.uintp(first_column + j)]


@compiled
def _count_distinct(in_order: Floats, starts: Ints) -> None:
    for j in range(len(in_order)):
        column = in_order[j]
        count = int(len(column) > 0 and not np.isnan(column[0]))
        for i in range(len(column) - 1):
            count += int(column[i + 1] > column[i])
        starts[j + 1] = starts[j] + count + 1


@compiled
def _index(by_column: Floats, in_order: Floats, values: Floats, starts: Ints, slots: Ints) -> None:
    """Write down each column's distinct values, and find each cell's slot among them."""
    guide = np.empty(in_order.shape[1] + 3, dtype=np.uint32)
    for j in range(len(in_order)):
        end, last = starts[j], -np.inf
        for value in in_order[j]:
            if value > last:
                values[end] = last = value
                end += 1
        values[end] = np.nan
        _find_slots(by_column[j], values, starts[j], end, guide, slots[j])


@inlined
def _find_slots(cells: Floats, values: Floats, first: int, end: int, guide: Ints, slots: Ints) -> None:
    """A binary search, begun from a table of where each equal slice of the range starts."""
    n_slices = end - first
    low = values[first]
    scale = n_slices / (values[end - 1] - low) if n_slices > 1 else 0.0
    if not 0 < scale < np.inf:
        low = scale = 0.0
    for i in range(n_slices + 2):
        guide[i] = 0
    guide[0] = first
    for value in values[first:end]:
        guide[np.uint32((value - low) * scale) + np.uint32(1)] += 1
    for i in range(n_slices + 1):
        guide[i + 1] += guide[i]
    for i in range(len(cells)):
        value = cells[i]
        if np.isnan(value):
            slots[i] = end
            continue
        part = np.uintp(np.uint32((value - low) * scale))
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
    slots: Ints, first: int, end: int, rows: Ints, labels: Ints, starts: Ints, counts: Ints, held: Bools, blocks: Ints
) -> None:
    for j in range(first, end):
        start, gap, first_block = np.uintp(starts[j]), np.uintp(starts[j + 1] - 1), np.uintp(starts[j] // BLOCK + j)
        for i in range(len(rows)):
            label, slot = np.uintp(labels[i]), np.uintp(slots[np.uintp(j), np.uintp(rows[i])])
            counts[label, slot] += 1
            if slot != gap:
                block = first_block + (slot - start) // np.uintp(BLOCK)
                blocks[block, label] += 1
                blocks[block, len(counts)] += int(not held[slot])
                held[slot] = True


@compiled
def _count_sparse(slots: Ints, row_starts: Ints, rows: Ints, labels: Ints, counts: Ints) -> None:
    for i in range(len(rows)):
        for slot in slots[row_starts[rows[i]] : row_starts[rows[i] + 1]]:
            counts[labels[i], slot] += 1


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
            j = np.uintp(columns[first + cell] if len(columns) else cell)
            value = 0.0 if np.isnan(row[cell]) else row[cell] - centres[j]
            sums[j] += value
            squares[j] += value * value


@compiled
def _complete_sparse(values: Floats, class_totals: Ints, starts: Ints, counts: Ints, held: Bools, blocks: Ints) -> None:
    """Count as zeros the labelled rows that a sparse column does not store, and add up its blocks."""
    blocks.fill(0)
    for j in range(len(starts) - 1):
        for c in range(len(class_totals)):
            unstored, zero = class_totals[c], 0
            for slot in range(starts[j], starts[j + 1]):
                unstored -= counts[c, slot]
                if values[slot] == 0:
                    zero = slot
            counts[c, zero] += unstored
        for slot in range(starts[j], starts[j + 1] - 1):
            block, size = starts[j] // BLOCK + j + (slot - starts[j]) // BLOCK, 0
            for c in range(len(class_totals)):
                blocks[block, c] += counts[c, slot]
                size += counts[c, slot]
            held[slot] = size > 0
            blocks[block, -1] += int(size > 0)
