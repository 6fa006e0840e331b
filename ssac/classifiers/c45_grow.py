"""Grows an unpruned C4.5 tree from sorted cells.

Waiting nodes keep their cells on one stack, still in order. Zeros are never listed: their class weights are
what the node's other cells leave over.
"""

import math

import numpy as np

from ssac.classifiers.c45_cells import Values
from ssac.classifiers.c45_tree import COLUMN, FIRST_CHILD, N_CHILDREN, SMALL, Tree
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

ROW, NUMBER = 0, 1
# What is noted of each column's best split. LOW and HIGH are the value numbers on either side of a cut.
GAIN, RATIO, LOW, HIGH, START, END = range(6)
# Rows of the work space, each with a weight for every class.
NODE, KNOWN, ZERO, LEFT = range(4)
GAP = -1


@compiled
def grow(cells: Ints, values: Values, y: Ints, n_classes: int, n_levels: Ints, min_rows: float) -> Tree:
    """Split each node by gain ratio until none is worth splitting. Children come after their parent."""
    n_rows = len(y)
    table = np.zeros(n_rows + 1)
    for count in range(2, n_rows + 1):
        table[count] = count * math.log2(count)
    averaged = _averaged_columns(n_levels, n_rows)
    weight, branch = np.empty(n_rows), np.empty(n_rows, np.intp)
    work, splits = np.empty((4, n_classes)), np.empty((len(n_levels), 6))
    links, thresholds, counts = np.zeros((16, 3), np.intp), np.zeros(16), np.zeros((16, n_classes))
    spare = np.empty((0, 2), np.int32)
    n_nodes = 1
    waiting = [(0, 0, len(cells), np.ones(n_rows))]
    while waiting:
        node, start, end, weights = waiting.pop()
        for at in range(len(weights)):
            row = cells[start + at, ROW]
            weight[row] = weights[at]
            counts[node, y[row]] += weights[at]
        total = largest = 0.0
        for label in range(n_classes):
            work[NODE, label] = counts[node, label]
            total += counts[node, label]
            largest = max(largest, counts[node, label])
        if total < 2 * min_rows - SMALL or total - largest < SMALL:
            continue
        own, size = cells[start:end], len(weights)
        found = _try_columns(own, size, values, y, weight, n_levels, min_rows, work, table, splits)
        best = _choose(splits, found, own, values[1], averaged)
        if best < 0:
            continue

        column = values[1][own[int(splits[best, START]), NUMBER]]
        n_children = n_levels[column] or 2
        if n_nodes + n_children > len(links):
            room = 2 * (n_nodes + n_children)
            links, thresholds = _longer(links, room), _longer(thresholds, room)
            counts = _longer(counts, room)
        links[node, COLUMN], links[node, FIRST_CHILD], links[node, N_CHILDREN] = column, n_nodes, n_children
        thresholds[node] = np.nan if n_levels[column] else _threshold(values[0], splits[best])
        shares = _assign(own, size, splits[best], values[0], thresholds[node], n_children, weight, branch)
        spare, ends = _deal(own, branch, shares, spare)
        if start + ends[-1] > len(cells):
            cells = _longer(cells, 2 * (start + ends[-1]))
        for at in range(ends[-1]):
            cells[start + at, ROW], cells[start + at, NUMBER] = spare[at, ROW], spare[at, NUMBER]
        for child in range(n_children):
            first, last = start + (ends[child - 1] if child else 0), start + ends[child]
            inherited = _inherit(cells[first:last], weight, branch, shares[child])
            waiting.append((n_nodes + child, first, last, inherited))
        n_nodes += n_children
    return links[:n_nodes], thresholds[:n_nodes], counts[:n_nodes]


@compiled
def _averaged_columns(n_levels: Ints, n_rows: int) -> Ints:
    """Columns with very many levels stay out of the average gain, unless there are no others."""
    averaged = np.ones(len(n_levels), np.intp)
    for levels in n_levels:
        if levels < 0.3 * n_rows - SMALL:
            for column in range(len(n_levels)):
                averaged[column] = n_levels[column] < 0.3 * n_rows - SMALL
            break
    return averaged


@compiled
def _try_columns(
    cells: Ints,
    size: int,
    values: Values,
    y: Ints,
    weight: Floats,
    n_levels: Ints,
    min_rows: float,
    work: Floats,
    table: Floats,
    splits: Floats,
) -> int:
    """Note the best split of each column that has one, and return how many do. `size` counts the rows."""
    _, column_of, zero_of, gap_of = values
    n_classes = work.shape[1]
    total = 0.0
    for label in range(n_classes):
        total += work[NODE, label]
    found, end = 0, size
    while end < len(cells):
        start, column = end, column_of[cells[end, NUMBER]]
        zero, gap = zero_of[column], gap_of[column]
        for label in range(n_classes):
            work[KNOWN, label] = work[ZERO, label] = work[NODE, label]
            work[LEFT, label] = 0.0
        while end < len(cells) and cells[end, NUMBER] < gap:
            work[ZERO, y[cells[end, ROW]]] -= weight[cells[end, ROW]]
            end += 1
        known_end = end
        while end < len(cells) and cells[end, NUMBER] == gap:
            work[ZERO, y[cells[end, ROW]]] -= weight[cells[end, ROW]]
            work[KNOWN, y[cells[end, ROW]]] -= weight[cells[end, ROW]]
            end += 1
        n_zeros = size - (end - start)
        if n_zeros + known_end - start < 2 * min_rows or known_end == start:
            continue
        gain, spread, low, high = _scan(
            cells, start, known_end, zero, n_zeros, n_levels[column], y, weight, total, min_rows, work, table
        )
        if low >= 0:
            splits[found, GAIN], splits[found, RATIO] = gain / total, gain / spread if spread > SMALL else 0.0
            splits[found, LOW], splits[found, HIGH] = low, high
            splits[found, START], splits[found, END] = start, end
            found += 1
    return found


@compiled
def _scan(
    cells: Ints,
    at: int,
    end: int,
    zero: int,
    n_zeros: int,
    n_levels: int,
    y: Ints,
    weight: Floats,
    total: float,
    min_rows: float,
    work: Floats,
    table: Floats,
) -> tuple[float, float, int, int]:
    """One column's gain and split information in bits, and its best cut: -1 if there is none."""
    n_classes = work.shape[1]
    known = before = 0.0
    for label in range(n_classes):
        known += work[KNOWN, label]
        before -= _bits(work[KNOWN, label], table)
    before += _bits(known, table)
    spread = _bits(total, table) - _bits(total - known, table)
    least = min_rows if n_levels or 0.1 * known / n_classes <= min_rows else min(0.1 * known / n_classes, 25)
    after = 0.0 if n_levels else before
    best_left, low, high, n_valid = 0.0, -1, -1, 0
    while at < end or n_zeros:
        if n_zeros and (at == end or cells[at, NUMBER] > zero):
            number, n_zeros = zero, 0
            for label in range(n_classes):
                work[LEFT, label] += work[ZERO, label]
        else:
            number = cells[at, NUMBER]
            while at < end and cells[at, NUMBER] == number:
                work[LEFT, y[cells[at, ROW]]] += weight[cells[at, ROW]]
                at += 1
        left = entropy = 0.0
        for label in range(n_classes):
            left += work[LEFT, label]
            entropy -= _bits(work[LEFT, label], table)
        entropy += _bits(left, table)
        if n_levels:  # Each level is a branch of its own.
            after += entropy
            spread -= _bits(left, table)
            n_valid += left >= least - SMALL
            for label in range(n_classes):
                work[LEFT, label] = 0.0
        elif left >= least - SMALL and known - left >= least - SMALL:
            n_valid += 1
            entropy += _bits(known - left, table)
            for label in range(n_classes):
                entropy -= _bits(work[KNOWN, label] - work[LEFT, label], table)
            if entropy < after - SMALL * total:
                after, best_left, low = entropy, left, number
                high = zero if n_zeros and (at == end or cells[at, NUMBER] > zero) else cells[at, NUMBER]
    if n_levels:
        return before - after, spread, 0 if n_valid > 1 else -1, 0
    gain = before - after - math.log2(max(n_valid, 1))  # The cost of saying which cut was taken.
    spread -= _bits(best_left, table) + _bits(known - best_left, table)
    return gain, spread, low if gain > SMALL * total else -1, high


@compiled
def _bits(weight: float, table: Floats) -> float:
    whole = int(weight)
    if whole == weight:
        return table[np.uintp(whole)]
    return weight * math.log2(weight) if weight > SMALL else 0.0


@compiled
def _choose(splits: Floats, found: int, cells: Ints, column_of: Ints, averaged: Ints) -> int:
    """The best gain ratio among the splits of at least average gain, or -1."""
    gains, count = 0.0, 0
    for split in range(found):
        if averaged[column_of[cells[int(splits[split, START]), NUMBER]]]:
            gains += splits[split, GAIN]
            count += 1
    best, ratio = -1, 0.0
    for split in range(found if count else 0):
        if splits[split, GAIN] >= gains / count - 1e-3 and splits[split, RATIO] > ratio + SMALL:
            best, ratio = split, splits[split, RATIO]
    return best


@compiled
def _threshold(value_of: Floats, split: Floats) -> float:
    """The largest value in the whole training set that is not past the middle of the cut."""
    low, high = int(split[LOW]), int(split[HIGH])
    middle = value_of[low] * (0.5 - SMALL) + value_of[high] * (0.5 + SMALL)
    while high - low > 1:
        probe = (low + high) // 2
        low, high = (probe, high) if value_of[probe] <= middle else (low, probe)
    return value_of[low]


@compiled
def _assign(
    cells: Ints,
    size: int,
    split: Floats,
    value_of: Floats,
    threshold: float,
    n_children: int,
    weight: Floats,
    branch: Ints,
) -> Floats:
    """Note each row's branch, and return each branch's share of the rows that have a value."""
    for at in range(size):
        branch[cells[at, ROW]] = threshold < 0
    for at in range(int(split[START]), int(split[END])):
        value = value_of[cells[at, NUMBER]]
        side = int(value) if np.isnan(threshold) else int(value > threshold)
        branch[cells[at, ROW]] = GAP if value == np.inf else side
    shares, known = np.zeros(n_children), 0.0
    for at in range(size):
        row = cells[at, ROW]
        if branch[row] != GAP:
            shares[branch[row]] += weight[row]
            known += weight[row]
    for child in range(n_children):
        shares[child] /= known
    return shares


@compiled
def _deal(cells: Ints, branch: Ints, shares: Floats, spare: Ints) -> tuple[Ints, Ints]:
    """Copy the cells to `spare` branch by branch, and return it with where each branch ends."""
    ends = np.zeros(len(shares), np.intp)
    n_gaps = size = 0
    for at in range(len(cells)):
        if branch[cells[at, ROW]] == GAP:
            n_gaps += 1
        else:
            ends[branch[cells[at, ROW]]] += 1
    for child in range(len(shares)):
        ends[child], size = size, size + ends[child] + n_gaps * (shares[child] > SMALL)
    if size > len(spare):
        spare = np.empty((size, 2), np.int32)
    for at in range(len(cells)):
        row, number = cells[at, ROW], cells[at, NUMBER]
        child = branch[row]
        if child != GAP:
            spare[ends[child], ROW], spare[ends[child], NUMBER] = row, number
            ends[child] += 1
            continue
        for child in range(len(shares)):
            if shares[child] > SMALL:
                spare[ends[child], ROW], spare[ends[child], NUMBER] = row, number
                ends[child] += 1
    return spare, ends


@compiled
def _inherit(cells: Ints, weight: Floats, branch: Ints, share: float) -> Floats:
    """The weights of a child's rows. A row with a gap goes down every branch, in part."""
    size = 0
    while size < len(cells) and cells[size, NUMBER] < 0:
        size += 1
    weights = np.empty(size)
    for at in range(size):
        row = cells[at, ROW]
        weights[at] = weight[row] * share if branch[row] == GAP else weight[row]
    return weights


@compiled
def _longer(array: np.ndarray, length: int) -> np.ndarray:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    source, target = array.ravel(), longer.ravel()
    for at in range(len(source)):
        target[at] = source[at]
    return longer
