"""The exact search for closest fits, by the distance of the thesis's equations 5.1 to 5.3."""

from functools import cached_property
from typing import Any

import numpy as np

from ssac.core.compiled import compiled
from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.scans import ColumnSummary, summarise
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints, Matrix

MAX_CELLS = 50_000_000  # The donors are kept dense, as given and scaled: 800 MB.
MAX_COMPARISONS = 10**12  # Rows with gaps, times donors, times columns.
_TIE_TOLERANCE = 1e-9  # Distances that differ only by rounding error must tie.
_BLOCK = 128  # Donors measured between two tests of the bound, so that the inner loop can be vectorised.
_FEW_DONORS, _FEW_ROWS = 512, 32  # Sorting does not pay for so few.


class Donors:
    """The rows that lend their values to gaps. `y` gives their classes, for searches within one."""

    def __init__(self, X: Matrix, y: Ints, n_levels: Ints, summary: ColumnSummary) -> None:
        if X.shape[0] * X.shape[1] > MAX_CELLS:
            raise SsacError(f"Closest fit takes up to {MAX_CELLS:,} cells, not {X.shape}. Use ClusterImputer.")
        self.values, self.n_levels = dense(X).T.take(y.argsort(kind="stable"), axis=1), n_levels
        # The donors of each class, and last those for no class: all.
        bounds = np.bincount(y + 1).cumsum()
        self.spans = np.column_stack([np.append(bounds[:-1], 0), np.append(bounds[1:], len(y))])
        # Numbers are scaled to their range. Levels keep their codes, and their distance is capped at 1.
        self.lows = np.nan_to_num(summary.lows)
        self.ranges = np.where((summary.highs > summary.lows) & (n_levels == 0), summary.highs - summary.lows, 1)
        self.scaled = (self.values - self.lows[:, None]) / self.ranges[:, None]

    def check_work(self, n_rows: int) -> None:
        if n_rows * self.values.size > MAX_COMPARISONS:
            raise SsacError(
                f"Closest fit compares every pair of rows, and {n_rows:,} rows with gaps against "
                f"{self.values.shape[1]:,} rows of {len(self.values):,} columns is past its limit of "
                f"{MAX_COMPARISONS:.0e} comparisons. Use ClusterImputer."
            )

    def fill(self, block: Floats, clusters: Ints, y: Ints | None = None) -> Floats:
        """Fill each gap from the donors that are closest within its column's cluster: those of class `y`, if given."""
        filled = np.array(block, order="C")
        scaled, spans = (filled - self.lows) / self.ranges, self.spans[np.full(len(block), -1) if y is None else y]
        if self.values.shape[1] <= _FEW_DONORS or len(block) <= _FEW_ROWS:
            search = self.values, self.scaled, self.n_levels, clusters.argsort(), clusters, -1, scaled, spans, filled
            _search_in_parts(search, np.arange(len(block)))
            return filled
        for cluster in np.unique(clusters[np.isnan(block).any(axis=0)]):
            columns = self._by_spread[clusters[self._by_spread] == cluster]
            cells = filled.take(columns, axis=1)
            self._fill_sorted(cells, scaled.take(columns, axis=1), columns, spans)
            filled[:, columns] = cells
        return filled

    @cached_property
    def _by_spread(self) -> Ints:
        """The columns, first those that spread the donors most: they make the best pivots."""
        scaled = self.scaled.T
        return np.argsort(-summarise(abs(scaled - summarise(scaled).means)).means, kind="stable")

    def _fill_sorted(self, cells: Floats, scaled: Floats, columns: Ints, spans: Ints) -> None:
        """Sort the donors by a column that the row knows, the pivot, so that its search can stop early."""
        rows, members = np.flatnonzero(np.isnan(cells).any(axis=1)), np.arange(len(columns))
        # Rows that search alike come together, and of equal rows only the first searches.
        keys = np.column_stack(
            [spans[rows], np.isnan(cells[rows]).argmin(axis=1), np.nan_to_num(scaled[rows], nan=-1e300)]
        )
        order = np.lexsort(keys.T[::-1])
        rows, changes = rows[order], np.diff(keys[order], axis=0, prepend=-1) != 0
        is_first = changes.any(axis=1)
        searching = rows[is_first]
        for some in np.split(searching, np.flatnonzero(changes[is_first, :3].any(axis=1))[1:]):
            (first, last), pivot = spans[some[0]], int(np.isnan(cells[some[0]]).argmin())
            order = self.scaled[columns[pivot], first:last].argsort()
            values, donors = (table[columns, first:last].take(order, axis=1) for table in (self.values, self.scaled))
            search = (
                values,
                donors,
                self.n_levels[columns],
                members,
                np.zeros_like(members),
                pivot,
                scaled,
                spans - first,
                cells,
            )
            _search_in_parts(search, some)
        cells[rows] = np.where(np.isnan(cells[rows]), cells[searching[is_first.cumsum() - 1]], cells[rows])


def _search_in_parts(search: tuple[Any, ...], rows: Ints) -> None:
    in_parts(lambda part: _search(rows[part], *search), len(rows), len(rows) * search[0].shape[1] // 16)


@compiled
def _search(
    rows: Ints,
    values: Floats,
    donors: Floats,
    n_levels: Ints,
    members: Ints,
    clusters: Ints,
    pivot: int,
    scaled: Floats,
    spans: Ints,
    cells: Floats,
) -> None:
    """Fill `cells`. `members` lists the columns cluster by cluster, and `pivot` is -1 for unsorted donors."""
    width, n_donors = donors.shape
    distances, close = np.empty(n_donors), np.empty(n_donors, np.intp)
    gaps, known = np.empty(width, np.intp), np.empty(width, np.intp)
    for row in rows:
        n_gaps = n_known = 0
        for at in range(width):
            j = gaps[n_gaps] = known[n_known] = members[at]  # Written to both lists and kept in one, with no branch.
            n_gaps += int(np.isnan(scaled[row, j]))
            n_known += int(not np.isnan(scaled[row, j]))
            if at + 1 < width and clusters[members[at + 1]] == clusters[j]:
                continue
            if n_gaps:
                first, last = spans[row, 0], spans[row, 1]
                n_close = _scan(
                    donors, n_levels, scaled[row], known[:n_known], gaps[:n_gaps], pivot, first, last, distances, close
                )
                for gap in gaps[:n_gaps]:
                    cells[row, gap] = _mean_or_mode(values[gap], n_levels[gap], distances, close[:n_close])
            n_gaps = n_known = 0


@compiled
def _scan(
    donors: Floats,
    n_levels: Ints,
    query: Floats,
    known: Ints,
    gaps: Ints,
    pivot: int,
    start: int,
    end: int,
    distances: Floats,
    close: Ints,
) -> int:
    """List in `close` every donor that may be the closest fit for one of the gaps, and return how many."""
    key = query[pivot] if pivot >= 0 else np.nan
    low, high = start, end
    while low < high:
        probe = (low + high) // 2
        low, high = (probe + 1, high) if donors[pivot, probe] < key else (low, probe)
    # No gap's closest fit is further than the closest donor that knows all the gaps.
    bound, n_close = np.inf, 0
    while low > start or high < end:
        # The least that the pivot alone adds on each side. A gap sorts last, and adds 1.
        below = _lower_bound(donors[pivot, low - 1], key) if low > start else np.inf
        above = _lower_bound(donors[pivot, high], key) if high < end else np.inf
        if min(below, above) > bound + _TIE_TOLERANCE:
            break
        first, last = (max(low - _BLOCK, start), low) if below < above else (high, min(high + _BLOCK, end))
        low, high = min(low, first), max(high, last)
        # Equation 5.2, summed. The row's own gaps would add 1 to every donor alike, so they are left out.
        for donor in range(np.uintp(first), np.uintp(last)):
            distances[donor] = 0.0
        for j in known:
            value, cap = query[j], 1.0 if n_levels[j] else np.inf
            for donor in range(np.uintp(first), np.uintp(last)):
                difference = abs(donors[j, donor] - value)
                distances[donor] += difference if difference < cap else 1.0
        for donor in range(np.uintp(first), np.uintp(last)):
            if distances[donor] <= bound + _TIE_TOLERANCE:
                close[n_close], knows_all = donor, True
                n_close += 1
                for gap in range(len(gaps)):
                    knows_all &= not np.isnan(donors[gaps[gap], donor])
                bound = min(bound, distances[donor]) if knows_all else bound
    return n_close


@compiled
def _lower_bound(donor: float, key: float) -> float:
    if np.isnan(key):
        return 0.0
    return abs(donor - key) if abs(donor - key) < 1 else 1.0


@compiled
def _mean_or_mode(values: Floats, n_levels: int, distances: Floats, close: Ints) -> float:
    """The mean or the vote of the closest donors that know this column; NaN if none does."""
    least = np.inf
    for donor in close:
        least = least if np.isnan(values[donor]) else min(least, distances[donor])
    if least == np.inf:
        return np.nan
    mean, count = 0.0, 0
    for donor in close:
        if distances[donor] <= least + _TIE_TOLERANCE and not np.isnan(values[donor]):
            count += 1
            mean += (values[donor] - mean) / count
    if count == 1 or not n_levels:
        return mean
    votes, best = np.zeros(n_levels, np.intp), 0
    for donor in close:
        if distances[donor] <= least + _TIE_TOLERANCE and not np.isnan(values[donor]):
            votes[int(values[donor])] += 1
    for level in range(n_levels):
        best = level if votes[level] > votes[best] else best
    return float(best)
