"""Fayyad and Irani's MDL discretisation, and the association of the resulting bins with the class.

Entropies here are totals in bits: rows times entropy, built from a table of x log x.
"""

import numpy as np

from ssac.attributes.tally import Tally
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

_TOLERANCE = 1e-9  # Cuts closer than this are tied, and the lowest wins.


def class_association(tally: Tally) -> tuple[Floats, Floats]:
    """Cramér's V and the information gain of each column. A nominal column's levels are its bins."""
    sizes = np.arange(tally.class_totals.sum() + 2.0)
    xlogx = sizes * np.log2(np.maximum(sizes, 1))
    return _associations(
        tally.counts,
        tally.block_counts,
        tally.block_bits,
        tally.starts,
        tally.n_levels,
        tally.class_totals,
        xlogx,
    )


@compiled
def _associations(
    counts: Ints, blocks: Ints, bits: int, starts: Ints, n_levels: Ints, class_totals: Ints, xlogx: Floats
) -> tuple[Floats, Floats]:
    n_classes, n_columns = len(counts), len(n_levels)
    cramers_v, gain = np.zeros(n_columns), np.zeros(n_columns)
    # Bin b ends where `ends[b]` says, and holds `bins[b]` rows of each class. No bin is empty.
    bins = np.empty((len(xlogx), n_classes), dtype=np.intp)
    firsts, ends = np.empty(len(xlogx), dtype=np.intp), np.empty(len(xlogx), dtype=np.intp)
    left, best_left = np.empty(n_classes, dtype=np.intp), np.empty(n_classes, dtype=np.intp)
    for j in range(n_columns):
        gap_slot = starts[j + 1] - 1
        if n_levels[j]:
            n_bins = _level_bins(counts, starts[j], gap_slot, bins)
        else:
            firsts[0], ends[0], n_bins, b = starts[j], gap_slot, 1, 0
            for c in range(n_classes):
                bins[0, c] = class_totals[c] - counts[c, gap_slot]
            while b < n_bins:
                cut = _best_cut(counts, blocks, bits, firsts[b], ends[b], bins[b], xlogx, left, best_left)
                if cut < 0 or not _pays_for_itself(bins[b], best_left, xlogx):
                    b += 1
                    continue
                firsts[n_bins], ends[n_bins], ends[b] = cut, ends[b], cut
                for c in range(n_classes):
                    bins[n_bins, c], bins[b, c] = bins[b, c] - best_left[c], best_left[c]
                n_bins += 1
        if n_bins > 1:
            cramers_v[j], gain[j] = _association(bins[:n_bins], counts, gap_slot, class_totals)
    return cramers_v, gain


@compiled
def _level_bins(counts: Ints, first: int, end: int, bins: Ints) -> int:
    n_bins = 0
    for slot in range(first, end):
        size = 0
        for c in range(len(counts)):
            bins[n_bins, c] = counts[c, slot]
            size += counts[c, slot]
        n_bins += size > 0
    return n_bins


@compiled
def _best_cut(
    counts: Ints,
    blocks: Ints,
    bits: int,
    first: int,
    end: int,
    totals: Ints,
    xlogx: Floats,
    left: Ints,
    best_left: Ints,
) -> int:
    """The slot that begins the upper part of the lowest-entropy split, or -1 if none lowers it.

    The first pass tries only block edges. The second skips each block that cannot beat them.
    """
    n_classes, size, block_size = len(totals), 0, 1 << bits
    best, best_cut = 0.0, -1
    for c in range(n_classes):
        size += totals[c]
        best -= xlogx[totals[c]]
    best += xlogx[size]
    bar = best
    for exact in range(0 if end - first > 3 * block_size else 1, 2):
        if bar < _TOLERANCE and best < _TOLERANCE:
            break
        left[:] = 0
        slot, n_left = first, 0
        while slot < end and n_left < size:
            whole_block = slot & (block_size - 1) == 0 and slot + block_size <= end
            if whole_block and exact:
                whole_block = _floor(blocks, slot >> bits, left, totals, n_left, size, xlogx) > bar + 1e-6
            entropy, moved = 0.0, 0
            for c in range(n_classes):
                count = blocks[c, slot >> bits] if whole_block else counts[c, slot]
                left[c] += count
                moved += count
            slot += block_size if whole_block else 1
            n_left += moved
            if not moved or (whole_block and exact):
                continue
            for c in range(n_classes):
                entropy -= xlogx[left[c]] + xlogx[totals[c] - left[c]]
            entropy += xlogx[n_left] + xlogx[size - n_left]
            bar = min(bar, entropy)
            if exact and entropy < best - _TOLERANCE:
                best, best_cut = entropy, slot
                for c in range(n_classes):
                    best_left[c] = left[c]
    return best_cut


@compiled
def _floor(blocks: Ints, block: int, left: Ints, totals: Ints, n_left: int, size: int, xlogx: Floats) -> float:
    """A lower bound on the entropy of any cut inside a block.

    The term for the two sizes is convex, so a line lies under it. What remains is concave in each class's
    count, so it is least when the class has all or none of the block's rows on the left.
    """
    in_block = 0
    for c in range(len(totals)):
        in_block += blocks[c, block]
    if not in_block:
        return np.inf
    middle = n_left + in_block // 2
    at_middle = xlogx[middle] + xlogx[size - middle]
    slope = xlogx[middle + 1] + xlogx[size - middle - 1] - at_middle
    floor = at_middle - slope * (middle - n_left)
    for c in range(len(totals)):
        low, high = left[c], left[c] + blocks[c, block]
        with_none = -xlogx[low] - xlogx[totals[c] - low]
        floor += min(with_none, slope * (high - low) - xlogx[high] - xlogx[totals[c] - high])
    return floor


@compiled
def _pays_for_itself(totals: Ints, left: Ints, xlogx: Floats) -> bool:
    """The MDL test: the bits that a cut saves against the bits that describe it."""
    saved = cost = 0.0
    for part in range(3):
        size, present, entropy = 0, 0, 0.0
        for c in range(len(totals)):
            count = (totals[c], left[c], totals[c] - left[c])[part]
            size += count
            present += count > 0
            entropy -= xlogx[count]
        entropy += xlogx[size]
        sign = -1 if part else 1
        saved += sign * entropy
        cost -= sign * present * entropy / size
        if part == 0:
            cost += np.log2(size - 1) + present * np.log2(3) + np.log2(1 - 2 / 3.0**present)
    return saved > cost


@compiled
def _association(bins: Ints, counts: Ints, gap_slot: int, class_totals: Ints) -> tuple[float, float]:
    """Cramér's V and information gain. As in Weka, gaps are shared among the bins in proportion."""
    n_rows = n_known = n_present = 0
    for c in range(len(class_totals)):
        n_rows += class_totals[c]
        n_known += class_totals[c] - counts[c, gap_slot]
        n_present += class_totals[c] > 0
    chi_squared = gain = 0.0
    for b in range(len(bins)):
        share = 0.0
        for c in range(len(class_totals)):
            share += bins[b, c] / n_known
        for c in range(len(class_totals)):
            observed, expected = bins[b, c] + share * counts[c, gap_slot], share * class_totals[c]
            if expected > 0:
                chi_squared += (observed - expected) ** 2 / expected
            if observed > 0:
                gain += observed * np.log2(observed / expected)
    return np.sqrt(chi_squared / (n_rows * max(1, min(len(bins), n_present) - 1))), gain / n_rows
