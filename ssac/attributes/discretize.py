"""Fayyad and Irani's MDL discretisation, and the association of the resulting bins with the class.

Entropies here are totals in bits: rows times entropy, built from a table of x log x.
"""

from typing import Any

import numpy as np

from ssac.attributes.tally import Tally, Totals
from ssac.core.compiled import compiled, inlined
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints

Bits = tuple[Floats, Floats, Floats]

_BLOCK = 16  # As in a Tally. An import would leave the old size in the cache of compiled code, should it change.
_TOLERANCE = 1e-9  # Cuts closer than this are tied, and the lowest wins.


def class_association(tally: Tally) -> tuple[Floats, Floats]:
    """Cramér's V and the information gain of each column. A nominal column's levels are its bins."""
    sizes = np.arange(tally.class_totals.sum() + 2.0)
    logs = np.log2(np.maximum(sizes, 1))
    naming = np.append(0, logs)  # The bits that name a cut's place among so many distinct values.
    # The bits that name the classes on each side of a cut, log2(3 ** k - 2), by the number k of classes present.
    present = np.maximum(np.arange(len(tally.counts) + 1), 1)
    listing = present * np.log2(3) + np.log2(1 - 2 * (1 / 3) ** present)
    bits, found = (sizes * logs, naming, listing), np.zeros((len(tally.n_levels), 2))

    def work(part: slice) -> None:
        _associations(part.start, part.stop, tally.n_levels, tally.totals, tally.class_totals, bits, found)

    in_parts(work, len(found), tally.counts.size)
    return found[:, 0], found[:, 1]


@compiled
def _associations(
    first: int, end: int, n_levels: Ints, totals: Totals, class_totals: Ints, bits: Bits, found: Floats
) -> None:
    starts, n_classes, longest = totals[0], len(class_totals), 0
    for j in range(first, end):
        longest = max(longest, starts[j + 1] - starts[j])
    # `below[s]` counts, in the column's first s slots, the rows of each class, the values held, and all rows. It is
    # filled at the ends of blocks, and inside a block only when needed. Bins and spans are pairs of such s.
    below = np.zeros((longest, n_classes + 2), dtype=np.uint32)
    bins, spans = np.empty((longest, 2), dtype=np.uint32), np.empty((2 * longest, 2), dtype=np.intp)
    for j in range(first, end):
        n_bins = n_slots = starts[j + 1] - starts[j] - 1
        if n_levels[j]:
            _fill(below, totals, starts[j], 0, n_slots)
            for slot in range(n_slots):
                bins[slot, 0], bins[slot, 1] = slot, slot + 1
        elif below.shape[1] == 4:  # Told that there are two classes, the compiler unrolls every loop over them.
            n_bins = _discretize(below, totals, j, bits, bins, spans)
        else:
            n_bins = _discretize(below, totals, j, bits, bins, spans)
        if n_bins > 1:
            found[j, 0], found[j, 1] = _association(below, bins, n_bins, n_slots, class_totals)


@inlined
def _discretize(below: Ints, totals: Totals, j: int, bits: Bits, bins: Ints, spans: Ints) -> int:
    """Cut column j into `bins`, and give their number."""
    (starts, _, _, blocks), (xlogx, naming, listing) = totals, bits
    start, n_slots = starts[j], starts[j + 1] - starts[j] - 1
    _fill_block_ends(below, blocks, start // _BLOCK + j, n_slots)
    bins[0, 0], bins[0, 1], n_bins, b = 0, n_slots, 1, 0
    while b < n_bins:
        first, end = bins[b, 0], bins[b, 1]
        place_cost = naming[below[end, -2] - below[first, -2]]
        cut = _best_cut(below, totals, start, first, end, place_cost, listing, xlogx, spans)
        if cut and _pays_for_itself(below, first, np.uint32(cut), end, place_cost, listing, xlogx):
            bins[b, 1], bins[n_bins, 0], bins[n_bins, 1] = cut, cut, end
            n_bins += 1
        else:
            b += 1
    return n_bins


@inlined
def _fill_block_ends(below: Ints, blocks: Ints, first_block: int, n_slots: int) -> None:
    n_classes = below.shape[1] - 2
    for b in range((n_slots + _BLOCK - 1) // _BLOCK):
        low, high, row = np.uintp(b * _BLOCK), np.uintp(min((b + 1) * _BLOCK, n_slots)), np.uintp(first_block + b)
        size = 0
        for c in range(n_classes):
            below[high, c] = total = below[low, c] + blocks[row, c]
            size += total
        below[high, n_classes], below[high, n_classes + 1] = below[low, n_classes] + blocks[row, n_classes], size


@inlined
def _fill(below: Ints, totals: Totals, start: int, low: int, high: int) -> None:
    """Fill `below` after `low` and up to `high`, for the column whose slots begin at `start`."""
    (_, counts, held, _), n_classes = totals, below.shape[1] - 2
    for s in range(low, high):
        last, this, slot, size = np.uintp(s), np.uintp(s + 1), np.uintp(start + s), 0
        for c in range(n_classes):
            below[this, c] = total = below[last, c] + counts[c, slot]
            size += total
        below[this, n_classes], below[this, n_classes + 1] = below[last, n_classes] + held[slot], size


@inlined
def _best_cut(
    below: Ints,
    totals: Totals,
    start: int,
    first: int,
    end: int,
    place_cost: float,
    listing: Floats,
    xlogx: Floats,
    spans: Ints,
) -> int:
    """The lowest-entropy cut between two slots, or 0 if none could pass the MDL test.

    It halves spans breadth first at the ends of blocks, and drops each whose lower bound cannot beat the best cut so
    far. Only in a block that survives is every cut tried.
    """
    n_classes = below.shape[1] - 2
    rows = n_classes + 1
    size, present, best = _entropy(below, first, end, xlogx)
    if present < 2:
        return 0
    best -= max(2 * _TOLERANCE, _least_cost(best / size, size, present, place_cost + listing[present]))
    best_cut, best_left = 0, 0
    spans[0, 0], spans[0, 1], done, queued = first, end, 0, 1
    while done < queued:
        low, high = spans[done, 0], spans[done, 1]
        done += 1
        if below[high, rows] - below[low, rows] < 2 or _floor(below, first, low, high, end, xlogx) > best + 1e-6:
            continue
        middle = ((low + high) // 2 + _BLOCK // 2) // _BLOCK * _BLOCK
        if low < middle < high:
            spans[queued, 0], spans[queued, 1], spans[queued + 1, 0], spans[queued + 1, 1] = low, middle, middle, high
            queued += 2
            low, high = middle - 1, middle + 1
        else:
            _fill(below, totals, start, low, high - 1)
        for place in range(low + 1, high):
            cut = np.uintp(place)
            n_left = below[cut, rows] - below[first, rows]
            entropy = xlogx[n_left] + xlogx[below[end, rows] - below[cut, rows]]
            for c in range(n_classes):
                entropy -= xlogx[below[cut, c] - below[first, c]] + xlogx[below[end, c] - below[cut, c]]
            if entropy < best - _TOLERANCE or (entropy < best + _TOLERANCE and n_left < best_left):
                best, best_cut, best_left = entropy, place, int(np.intp(n_left))
    return best_cut


@inlined
def _least_cost(entropy: float, size: int, present: int, fixed_cost: float) -> float:
    """No cut that saves fewer bits than this passes the MDL test. `entropy` is that of one row.

    If it saves under `fixed_cost`, one side keeps an entropy of at least `rest`, which takes 2 ** rest classes.
    """
    rest = max(0.0, entropy - fixed_cost / size)
    least_classes = 2.0 if rest <= 1 else 2**rest
    return fixed_cost - max(0.0, present * entropy - least_classes * rest) - 1e-6


@inlined
def _floor(below: Ints, first: int, low: int, high: int, end: int, xlogx: Floats) -> float:
    """A lower bound on the entropy of every cut from `low` to `high`, which hold two rows or more between them.

    The term for the two sizes is convex, so a line lies under it. What remains is concave in each class's count,
    so it is least when the class has all or none of the span's rows on the left.
    """
    rows, one, at, to = below.shape[1] - 1, np.uintp(1), np.uintp(low), np.uintp(high)
    half = (below[to, rows] - below[at, rows]) >> one
    left, right = below[at, rows] - below[first, rows] + half, below[end, rows] - below[at, rows] - half
    floor = xlogx[left] + xlogx[right]
    slope = xlogx[left + one] + xlogx[right - one] - floor
    floor -= slope * half
    for c in range(rows - 1):
        start, stop, at_low, at_high = below[first, c], below[end, c], below[at, c], below[to, c]
        with_all = slope * np.int32(at_high - at_low) - xlogx[at_high - start] - xlogx[stop - at_high]
        floor += min(with_all, -xlogx[at_low - start] - xlogx[stop - at_low])
    return floor


@inlined
def _entropy(below: Ints, first: int, end: int, xlogx: Floats) -> tuple[int, int, float]:
    """The rows between two slots, the classes among them, and their entropy."""
    size, present, entropy = 0, 0, 0.0
    for c in range(below.shape[1] - 2):
        count = below[end, c] - below[first, c]
        size += int(np.intp(count))
        present += int(count > 0)
        entropy -= xlogx[count]
    return size, present, entropy + xlogx[size]


@inlined
def _pays_for_itself(
    below: Ints, first: int, cut: Any, end: int, place_cost: float, listing: Floats, xlogx: Floats
) -> bool:
    """The MDL test: the bits that a cut saves against the bits that describe it.

    As in Weka's attribute evaluators, its place is named among the distinct values, not among the rows.
    """
    size, present, saved = _entropy(below, first, end, xlogx)
    cost = place_cost + listing[present] - present * saved / size
    for low, high in (first, cut), (cut, end):
        size, present, entropy = _entropy(below, low, high, xlogx)
        saved -= entropy
        cost += present * entropy / size
    return saved > cost


@inlined
def _association(below: Ints, bins: Ints, n_made: int, n_slots: int, class_totals: Ints) -> tuple[float, float]:
    """Cramér's V and information gain. As in Weka, gaps are shared among the bins in proportion."""
    n_rows = n_known = n_classes = n_bins = 0
    for c in range(len(class_totals)):
        n_rows += class_totals[c]
        n_known += below[n_slots, c]
        n_classes += int(class_totals[c] > 0)
    chi_squared = gain = 0.0
    for b in range(n_made):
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
