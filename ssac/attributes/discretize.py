"""Fayyad and Irani's MDL discretisation, and the association of the resulting bins with the class.

Entropies here are totals in bits: rows times entropy, built from a table of x log x.
"""

import numpy as np

from ssac.attributes.tally import Tally
from ssac.core.compiled import compiled
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints

_TOLERANCE = 1e-9  # Cuts closer than this are tied, and the lowest wins.


def class_association(tally: Tally) -> tuple[Floats, Floats]:
    """Cramér's V and the information gain of each column. A nominal column's levels are its bins."""
    sizes = np.arange(tally.class_totals.sum() + 2.0)
    xlogx = sizes * np.log2(np.maximum(sizes, 1))
    found = np.zeros((len(tally.n_levels), 2))

    def work(part: slice) -> None:
        starts = tally.starts[part.start :]
        _associations(tally.counts, starts, tally.n_levels[part], tally.class_totals, xlogx, found[part])

    in_parts(work, len(found), tally.counts.size)
    return found[:, 0], found[:, 1]


@compiled
def _associations(counts: Ints, starts: Ints, n_levels: Ints, class_totals: Ints, xlogx: Floats, found: Floats) -> None:
    longest = 0
    for j in range(len(n_levels)):
        longest = max(longest, starts[j + 1] - starts[j])
    # `below[s, c]` counts the rows of class c in the column's first s slots. Bins and spans are pairs of such s.
    below = np.zeros((longest, len(counts)), dtype=np.uint32)
    bins, spans = np.empty((longest, 2), dtype=np.uint32), np.empty((2 * longest, 2), dtype=np.uint32)
    distinct = np.zeros(longest, dtype=np.int32)  # Likewise, the values that labelled rows hold.
    for j in range(len(n_levels)):
        n_slots = starts[j + 1] - starts[j] - 1
        _accumulate(counts, starts[j], n_slots, below, distinct)
        if n_levels[j]:
            n_bins = n_slots
            for slot in range(n_slots):
                bins[slot, 0], bins[slot, 1] = slot, slot + 1
        else:
            bins[0, 0], bins[0, 1], n_bins, b = 0, n_slots, 1, 0
            while b < n_bins:
                first, end = bins[b, 0], bins[b, 1]
                place_cost = np.log2(max(1, distinct[end] - distinct[first] - 1))
                cut = _best_cut(below, first, end, place_cost, xlogx, spans)
                if cut and _pays_for_itself(below, first, cut, end, place_cost, xlogx):
                    bins[b, 1], bins[n_bins, 0], bins[n_bins, 1] = cut, cut, end
                    n_bins += 1
                else:
                    b += 1
        if n_bins > 1:
            found[j, 0], found[j, 1] = _association(below, bins[:n_bins], n_slots, class_totals)


@compiled
def _accumulate(counts: Ints, start: int, n_slots: int, below: Ints, distinct: Ints) -> None:
    """Each running total waits on its last, so two classes and the distinct values share one pass."""
    last = len(counts) - 1
    for c in range(0, last + 1, 2):
        other = min(c + 1, last)
        own_counts, other_counts, own_total, other_total, n_held = counts[c, start:], counts[other, start:], 0, 0, 0
        for slot in range(n_slots):
            own_total += own_counts[slot]
            other_total += other_counts[slot]
            below[slot + 1, c], below[slot + 1, other] = own_total, other_total
            held = (own_counts[slot] | other_counts[slot] | (distinct[slot + 1] if c else 0)) != 0
            n_held += held
            distinct[slot + 1] = n_held if other == last else held


@compiled
def _best_cut(below: Ints, first: int, end: int, place_cost: float, xlogx: Floats, spans: Ints) -> int:
    """The lowest-entropy cut between two slots, or 0 if none could pass the MDL test.

    It halves spans breadth first, and drops each whose lower bound cannot beat the best cut so far. The bound
    holds because the term for the two sizes is convex, so a line lies under it, and what remains is concave in
    each class's count, so it is least when the class has all or none of the span's rows on the left.
    """
    n_classes, size, best = below.shape[1], 0, 0.0
    for c in range(n_classes):
        size += below[end, c] - below[first, c]
        best -= xlogx[below[end, c] - below[first, c]]
    if size < 2 or best + xlogx[size] < _TOLERANCE:
        return 0
    best += xlogx[size]
    best -= max(2 * _TOLERANCE, place_cost - n_classes * best / size)  # No cut costs less to describe.
    best_cut, best_left = np.uint32(0), 0
    spans[0, 0], spans[0, 1], done, queued = first, end, 0, 1
    while done < queued:
        low, high = spans[done, 0], spans[done, 1]
        done += 1
        cut = np.uint32((low + high) >> np.uint32(1))
        n_low = n_left = n_high = 0
        for c in range(n_classes):
            n_low += below[low, c] - below[first, c]
            n_left += below[cut, c] - below[first, c]
            n_high += below[high, c] - below[first, c]
        if n_high - n_low < 2:
            continue
        middle = (n_low + n_high) // 2
        floor = xlogx[middle] + xlogx[size - middle]
        slope = xlogx[middle + 1] + xlogx[size - middle - 1] - floor
        floor -= slope * (middle - n_low)
        entropy = xlogx[n_left] + xlogx[size - n_left]
        for c in range(n_classes):
            start, stop, at_low, at_high = below[first, c], below[end, c], below[low, c], below[high, c]
            with_all = slope * (at_high - at_low) - xlogx[at_high - start] - xlogx[stop - at_high]
            floor += min(with_all, -xlogx[at_low - start] - xlogx[stop - at_low])
            entropy -= xlogx[below[cut, c] - start] + xlogx[stop - below[cut, c]]
        if entropy < best - _TOLERANCE or (entropy < best + _TOLERANCE and n_left < best_left):
            best, best_cut, best_left = entropy, cut, n_left
        # Written without branches, which would be guessed wrong half the time.
        promising = floor <= best + 1e-6
        spans[queued, 0], spans[queued, 1] = low, cut
        queued += int(promising & (cut - low > 1))
        spans[queued, 0], spans[queued, 1] = cut, high
        queued += int(promising & (high - cut > 1))
    return int(best_cut)


@compiled
def _pays_for_itself(below: Ints, first: int, cut: int, end: int, place_cost: float, xlogx: Floats) -> bool:
    """The MDL test: the bits that a cut saves against the bits that describe it.

    As in Weka's attribute evaluators, its place is named among the distinct values, not among the rows.
    """
    saved = cost = 0.0
    for part in range(3):
        size, present, entropy = 0, 0, 0.0
        for c in range(below.shape[1]):
            count = below[cut if part == 1 else end, c] - below[cut if part == 2 else first, c]
            size += count
            present += int(count > 0)
            entropy -= xlogx[count]
        entropy += xlogx[size]
        sign = -1 if part else 1
        saved += sign * entropy
        cost -= sign * present * entropy / size
        if part == 0:
            cost += place_cost + present * np.log2(3) + np.log2(1 - 2 / 3.0**present)
    return saved > cost


@compiled
def _association(below: Ints, bins: Ints, n_slots: int, class_totals: Ints) -> tuple[float, float]:
    """Cramér's V and information gain. As in Weka, gaps are shared among the bins in proportion."""
    n_rows = n_known = n_classes = n_bins = 0
    for c in range(len(class_totals)):
        n_rows += class_totals[c]
        n_known += below[n_slots, c]
        n_classes += int(class_totals[c] > 0)
    chi_squared = gain = 0.0
    for b in range(len(bins)):
        share = 0.0
        for c in range(len(class_totals)):
            share += (below[bins[b, 1], c] - below[bins[b, 0], c]) / n_known
        n_bins += int(share > 0)
        for c in range(len(class_totals)):
            observed = below[bins[b, 1], c] - below[bins[b, 0], c] + share * (class_totals[c] - below[n_slots, c])
            expected = share * class_totals[c]
            if expected > 0:
                chi_squared += (observed - expected) ** 2 / expected
            if observed > 0:
                gain += observed * np.log2(observed / expected)
    return np.sqrt(chi_squared / (n_rows * max(1, min(n_bins, n_classes) - 1))), gain / n_rows
