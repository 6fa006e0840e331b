"""Fayyad and Irani's MDL discretisation, and the association of the resulting intervals with the class.

Entropies here are totals in bits: rows times entropy, built from a table of x log x.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ssac.attributes.binning import BinnedColumns
from ssac.attributes.tally import Tally
from ssac.core.compiled import compiled, inlined
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints

Index = Any  # Unsigned where speed matters, since Numba checks a signed index for counting from the end.

_TOLERANCE = 1e-9  # Cuts closer than this are tied, and the lowest wins.
# A row of `below` is about one edge of a bin. It counts the labelled rows of each class before it, and ends in these:
_VALUES, _ROWS, _PLACE = -3, -2, -1  # The distinct values among them, their number, and its place in the order.


class _Bits(NamedTuple):
    """Tables by a count x."""

    xlogx: Floats
    rises: Floats  # From one entry of `xlogx` to the next.
    logs: Floats  # The bits that name one of x places for a cut.
    listing: Floats  # The bits that name the classes on each side of a cut, log2(3 ** x - 2), if x are present.


class _Scratch(NamedTuple):
    """The spans of bins still to be searched, and what is known of the labelled rows of the bin being read."""

    spans: Ints
    labels: Ints
    places: Ints  # In the column's order.
    entropies: Floats  # Of the cut just before each.
    sides: Ints  # For each class: its rows before the bin, one less than the rest, and those of the bin passed.
    numbers: Ints  # Of the values, for all of the bin's rows.


def class_association(tally: Tally, with_gain: bool) -> tuple[Floats, Floats]:
    """Cramér's V of each column, and its information gain or else 0. A nominal column's levels are its intervals."""
    n_rows, n_columns = tally.class_totals.sum(), len(tally.n_levels)
    sizes = np.arange(n_rows + 2.0)
    logs = np.log2(np.maximum(sizes, 1))
    xlogx, found = sizes * logs, np.zeros((n_columns, 2))
    bits = _Bits(xlogx, xlogx[1:] - xlogx[:-1], logs, _listing(len(tally.class_totals)))
    state = tally.bins, tally.y, tally.counts, tally.class_totals, tally.n_levels

    def work(part: slice) -> None:
        _associations(part.start, part.stop, *state, bits, with_gain, found)

    in_parts(work, n_columns, max(tally.n_values // 3, 4 * len(tally.counts)))
    return found[:, 0], found[:, 1]


@cache
def _listing(n_classes: int) -> Floats:
    present = np.maximum(np.arange(n_classes + 1), 1)
    return present * np.log2(3) + np.log2(1 - 2 * (1 / 3) ** present)


@compiled
def _associations(
    first: int,
    end: int,
    bins: BinnedColumns,
    y: Ints,
    counts: Ints,
    class_totals: Ints,
    n_levels: Ints,
    bits: _Bits,
    with_gain: bool,
    found: Floats,
) -> None:
    starts, n_classes, most_edges, widest = bins.starts, len(class_totals), 0, 0
    for j in range(first, end):
        n_edges = 1
        for b in range(starts[j], starts[j + 1] - 1):
            n_edges += bins.n_values[b]
            if bins.n_values[b] > 1:
                widest = max(widest, int(np.intp(bins.edges[b + 1] - bins.edges[b])))
        most_edges = max(most_edges, n_edges)
    # The last row holds the best cut so far. Intervals and spans are pairs of rows.
    below = np.empty((most_edges + 1, n_classes + 3), dtype=np.uint32)
    intervals, spans = np.empty((most_edges, 2), dtype=np.intp), np.empty((2 * most_edges, 2), dtype=np.intp)
    labels, places = np.empty(widest + 1, dtype=np.uint32), np.empty(widest + 1, dtype=np.uint32)
    sides, numbers = np.empty((n_classes, 3), dtype=np.uintp), np.empty(widest, dtype=np.uint32)
    scratch = _Scratch(spans, labels, places, np.empty(widest), sides, numbers)
    for j in range(first, end):
        n_bins = n_intervals = starts[j + 1] - starts[j] - 1
        _accumulate(counts[starts[j] :], bins.edges[starts[j] :], n_bins, below)
        if n_levels[j]:
            for b in range(n_bins):
                intervals[b, 0], intervals[b, 1] = b, b + 1
        else:
            order = bins.order[bins.order_starts[j] :]
            n_intervals, n_bins = _discretize(below, n_bins, order, y, bits, scratch, intervals)
        if n_intervals > 1:
            found[j, 0], found[j, 1] = _association(below, intervals, n_intervals, n_bins, class_totals, with_gain)


@inlined
def _accumulate(counts: Ints, edges: Ints, n_bins: int, below: Ints) -> None:
    for k in range(below.shape[1]):
        below[0, k] = 0
    for b in range(n_bins):
        last, this, size = np.uintp(b), np.uintp(b + 1), 0
        for c in range(counts.shape[1] - 1):
            below[this, c] = total = below[last, c] + counts[last, c]
            size += total
        below[this, _VALUES] = below[last, _VALUES] + counts[last, -1]
        below[this, _ROWS], below[this, _PLACE] = size, edges[this]


@inlined
def _discretize(
    below: Ints, n_bins: int, order: Ints, y: Ints, bits: _Bits, scratch: _Scratch, intervals: Ints
) -> tuple[int, int]:
    """Cut a column into `intervals`. Gives their number, and that of the bins: a cut inside one makes it two."""
    intervals[0, 0], intervals[0, 1], n_intervals, i = 0, n_bins, 1, 0
    while i < n_intervals:
        first, end = np.uintp(intervals[i, 0]), np.uintp(intervals[i, 1])
        n_values = int(np.intp(below[end, _VALUES] - below[first, _VALUES]))
        place_cost = bits.logs[max(0, n_values - 1)]
        edge, is_inside = _best_cut(below, order, y, first, end, place_cost, bits, scratch)
        cut = np.uintp(len(below) - 1 if is_inside else edge)
        if not edge or not _pays_for_itself(below, first, cut, end, place_cost, bits):
            i += 1
            continue
        if is_inside:
            _insert_edge(below, edge, n_bins)
            for other in range(n_intervals):
                for side in range(2):
                    intervals[other, side] += int(intervals[other, side] >= edge)
            n_bins += 1
        intervals[n_intervals, 0], intervals[n_intervals, 1], intervals[i, 1] = edge, intervals[i, 1], edge
        n_intervals += 1
    return n_intervals, n_bins


@inlined
def _insert_edge(below: Ints, edge: int, n_bins: int) -> None:
    """The best cut becomes this edge, and the later ones move up."""
    for b in range(n_bins + 1, edge - 1, -1):
        source = np.uintp(b - 1 if b > edge else len(below) - 1)
        for k in range(below.shape[1]):
            below[np.uintp(b), k] = below[source, k]


@inlined
def _best_cut(
    below: Ints, order: Ints, y: Ints, first: Index, end: Index, place_cost: float, bits: _Bits, scratch: _Scratch
) -> tuple[int, bool]:
    """The lowest-entropy cut: its edge, or 0 if none could pass the MDL test, and whether it is in the bin before.

    It halves spans of bins breadth first, and drops each whose lower bound cannot beat the best cut so far. Only in a
    bin that survives are the rows read.
    """
    xlogx, spans, one = bits.xlogx, scratch.spans, np.uintp(1)
    size, present, best = _entropy(below, first, end, xlogx)
    if present < 2 or below[end, _VALUES] - below[first, _VALUES] < 2:
        return 0, False
    best -= max(2 * _TOLERANCE, _least_cost(best / size, size, present, place_cost + bits.listing[present]))
    best_edge, best_rows, is_inside = 0, np.uint32(0), False
    spans[0, 0], spans[0, 1], done, queued = first, end, np.uintp(0), np.uintp(best >= 0)
    while done < queued:
        low, high = np.uintp(spans[done, 0]), np.uintp(spans[done, 1])
        done += one
        edge = (low + high + one) >> one
        if edge < high:
            entropy, n_before = _entropy(below, first, edge, xlogx)[2] + _entropy(below, edge, end, xlogx)[2], 0
            for a, b in (low, edge), (edge, high):  # With no branch, which would often be guessed wrong.
                could_win = _floor(below, first, a, b, end, xlogx) <= min(best, entropy) + 1e-6
                spans[queued, 0], spans[queued, 1] = a, b
                queued += np.uintp(could_win & (below[b, _VALUES] - below[a, _VALUES] > 1))
        else:
            entropy, n_before = _read_bin(below, order, y, first, low, end, best, bits, scratch)
        rows = np.uint32(below[low, _ROWS] + n_before if n_before else below[edge, _ROWS])
        if entropy < best - _TOLERANCE or (entropy < best + _TOLERANCE and rows < best_rows):
            best, best_edge, best_rows, is_inside = entropy, int(np.intp(edge)), rows, n_before > 0
            if is_inside:
                _note_cut(below, low, n_before, scratch)
    return best_edge, is_inside


@inlined
def _read_bin(
    below: Ints, order: Ints, y: Ints, first: Index, b: Index, end: Index, best: float, bits: _Bits, scratch: _Scratch
) -> tuple[float, Index]:
    """The lowest entropy of a cut in bin b, and the bin's labelled rows before it. Infinity if `best` is lower.

    Each row moves one class's count, so the cost does not grow with the classes. No branch depends on the data.
    """
    (xlogx, rises, _, _), (_, labels, places, entropies, sides, _), one = bits, scratch, np.uintp(1)
    count = np.uintp(0)
    for at in range(np.uintp(below[b, _PLACE]), np.uintp(below[b + one, _PLACE])):
        label = y[order[at] >> np.uint32(1)]
        labels[count], places[count] = label, at
        count += np.uintp(label >= 0)
    before = moved = 0.0
    for c in range(below.shape[1] + _VALUES):
        sides[c, 0], sides[c, 1], sides[c, 2] = below[b, c] - below[first, c], below[end, c] - below[b, c] - 1, 0
        before += xlogx[below[b, c] - below[first, c]] + xlogx[below[end, c] - below[b, c]]
    left, right = np.uintp(below[b, _ROWS] - below[first, _ROWS]), np.uintp(below[end, _ROWS] - below[b, _ROWS])
    # Counts in memory wait for each other, so those of a few classes share a register.
    width = np.uintp(64 // max(2, below.shape[1] + _VALUES))
    packed, mask, least = np.uintp(0), (one << width) - one, np.inf
    for i in range(one, count):
        label = np.uintp(labels[i - one])
        if count <= mask:
            passed = packed >> label * width & mask
            packed += one << label * width
        else:
            passed = sides[label, 2]
            sides[label, 2] = passed + one
        moved += rises[sides[label, 0] + passed] - rises[sides[label, 1] - passed]
        entropies[i] = entropy = xlogx[left + i] + xlogx[right - i] - moved
        least = entropy if entropy < least else least
    if least - before < best + _TOLERANCE and below[b + one, _VALUES] - below[b, _VALUES] < count:
        least = _rule_out_ties(order, count, scratch)
    if least - before >= best + _TOLERANCE:
        return np.inf, 0
    n_before = one
    while entropies[n_before] > least + _TOLERANCE:
        n_before += one
    return entropies[n_before] - before, np.intp(n_before)


@inlined
def _rule_out_ties(order: Ints, count: Index, scratch: _Scratch) -> float:
    """No cut parts equal values. Gives the least entropy of the others."""
    _, _, places, entropies, _, numbers = scratch
    first, number, least = places[0], 0, np.inf
    entries = order[first : places[count - np.uintp(1)] + 1]
    for at in range(len(entries)):
        numbers[at] = number = number + (entries[at] & 1)
    for i in range(np.uintp(1), count):
        is_tie = numbers[places[i] - first] == numbers[places[i - np.uintp(1)] - first]
        entropies[i] += (0.0, np.inf)[int(is_tie)]
        least = entropies[i] if entropies[i] < least else least
    return least


@inlined
def _note_cut(below: Ints, b: Index, n_before: int, scratch: _Scratch) -> None:
    """Fill the last row of `below` for a cut in bin b, which has just been read."""
    cut, n_values = np.uintp(len(below) - 1), 0
    for c in range(below.shape[1] + _VALUES):
        count = 0
        for i in range(n_before):
            count += int(scratch.labels[i] == c)
        below[cut, c] = below[b, c] + count
    for i in range(n_before):
        n_values += int(scratch.entropies[np.uintp(i + 1)] < np.inf)
    below[cut, _VALUES], below[cut, _ROWS] = below[b, _VALUES] + n_values, below[b, _ROWS] + n_before
    below[cut, _PLACE] = scratch.places[n_before]


@inlined
def _least_cost(entropy: float, size: int, present: int, fixed_cost: float) -> float:
    """No cut that saves fewer bits than this passes the MDL test. `entropy` is that of one row.

    If it saves under `fixed_cost`, one side keeps an entropy of at least `rest`, which takes 2 ** rest classes.
    """
    rest = max(0.0, entropy - fixed_cost / size)
    least_classes = 2.0 if rest <= 1 else 2**rest
    return fixed_cost - max(0.0, present * entropy - least_classes * rest) - 1e-6


@inlined
def _floor(below: Ints, first: Index, low: Index, high: Index, end: Index, xlogx: Floats) -> float:
    """A lower bound on the entropy of every cut from `low` to `high`, if they hold two rows or more between them.

    The term for the two sizes is convex, so a line lies under it. What remains is concave in each class's count,
    so it is least when the class has all or none of the span's rows on the left.
    """
    one = np.uintp(1)
    half = (below[high, _ROWS] - below[low, _ROWS]) >> one
    left, right = below[low, _ROWS] - below[first, _ROWS] + half, below[end, _ROWS] - below[low, _ROWS] - half
    floor = xlogx[left] + xlogx[right]
    slope = xlogx[left + one] + xlogx[max(right, one) - one] - floor
    floor -= slope * half
    for c in range(below.shape[1] + _VALUES):
        start, stop, at_low, at_high = below[first, c], below[end, c], below[low, c], below[high, c]
        with_all = slope * np.int32(at_high - at_low) - xlogx[at_high - start] - xlogx[stop - at_high]
        floor += min(with_all, -xlogx[at_low - start] - xlogx[stop - at_low])
    return floor


@inlined
def _entropy(below: Ints, first: Index, end: Index, xlogx: Floats) -> tuple[int, int, float]:
    """The rows between two edges, the classes among them, and their entropy."""
    size, present, entropy = 0, 0, 0.0
    for c in range(below.shape[1] + _VALUES):
        count = below[end, c] - below[first, c]
        size += int(np.intp(count))
        present += int(count > 0)
        entropy -= xlogx[count]
    return size, present, entropy + xlogx[size]


@inlined
def _pays_for_itself(below: Ints, first: Index, cut: Index, end: Index, place_cost: float, bits: _Bits) -> bool:
    """The MDL test: the bits that a cut saves against the bits that describe it.

    As in Weka's attribute evaluators, its place is named among the distinct values, not among the rows.
    """
    size, present, saved = _entropy(below, first, end, bits.xlogx)
    cost = place_cost + bits.listing[present] - present * saved / size
    for low, high in (first, cut), (cut, end):
        size, present, entropy = _entropy(below, low, high, bits.xlogx)
        saved -= entropy
        cost += present * entropy / size
    return saved > cost


@inlined
def _association(
    below: Ints, intervals: Ints, n_intervals: int, n_bins: int, class_totals: Ints, with_gain: bool
) -> tuple[float, float]:
    """Cramér's V and information gain. As in Weka, gaps are shared among the intervals in proportion."""
    n_rows = n_known = n_classes = n_used = 0
    for c in range(len(class_totals)):
        n_rows += class_totals[c]
        n_known += below[n_bins, c]
        n_classes += int(class_totals[c] > 0)
    chi_squared = gain = 0.0
    for b in range(n_intervals):
        low, high, share = intervals[b, 0], intervals[b, 1], 0.0
        for c in range(len(class_totals)):
            share += (below[high, c] - below[low, c]) / n_known
        n_used += int(share > 0)
        for c in range(len(class_totals)):
            observed = below[high, c] - below[low, c] + share * (class_totals[c] - below[n_bins, c])
            expected = share * class_totals[c]
            if expected > 0:
                chi_squared += (observed - expected) ** 2 / expected
            if with_gain and observed > 0:
                gain += observed * np.log2(observed / expected)
    return np.sqrt(chi_squared / (n_rows * max(1, min(n_used, n_classes) - 1))), gain / n_rows
