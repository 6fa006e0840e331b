"""Grows an unpruned C4.5 tree from sorted cells.

Waiting nodes keep their cells on one stack, still in order. Zeros are never listed: their class weights are
what the node's other cells leave over.
"""

import math

import numpy as np

from ssac.attributes.numbering import Values
from ssac.classifiers.c45_tree import COLUMN, FIRST_CHILD, MARGIN, N_CHILDREN, SMALL, Tree
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

ROW, NUMBER = 0, 1
# What is noted of each column's best split. LOW and HIGH are the value numbers on either side of a cut.
GAIN, RATIO, LOW, HIGH, START, END = range(6)
# Rows of the work space, each with a weight for every class. From VALUES on, there is one for each value.
NODE, KNOWN, INVERSE, LEFT, VALUES = range(5)
GAP = -1
# J48's rules. A column has very many levels from this share of the rows up. Each side of a cut needs this share of
# the rows for each class, but never more than this many.
MANY_LEVELS, LEAST_SIDE_SHARE, MOST_SIDE_ROWS = 0.3, 0.1, 25
# Gain, split information, and the value numbers on either side of the cut: the first is -1 if there is no split.
Split = tuple[float, float, int, int]


@compiled
def nonzero_cells(data: Floats, starts: Ints, indices: Ints, width: int) -> tuple[Ints, Floats]:
    """The (row, column) pairs and the values of the cells that are not zero."""
    size = 0
    for value in data:
        size += int(value != 0)
    places = np.empty((size + 1, 2), np.uint32)
    values = np.empty(size + 1)
    size = 0
    for row in range(len(starts) - 1):
        start, end = starts[row], starts[row + 1]
        for at in range(start, end):
            places[size, 0] = row
            places[size, 1] = at - start if end - start == width else indices[at]
            values[size] = np.inf if np.isnan(data[at]) else data[at]  # NaN would slow the sort.
            size += int(data[at] != 0)
    return places[:size], values[:size]


@compiled
def grow(cells: Ints, values: Values, y: Ints, n_classes: int, n_levels: Ints, min_rows: float) -> Tree:
    """Split each node by gain ratio until none is worth splitting. Children come after their parent."""
    n_rows = len(y)
    table = np.zeros(n_rows + 1)
    for count in range(2, n_rows + 1):
        table[count] = count * math.log2(count)
    averaged = _averaged_columns(n_levels, n_rows)
    weight, branch = np.empty(n_rows), np.empty(n_rows, np.intp)
    work, numbers = np.zeros((VALUES + n_rows + 2, n_classes)), np.empty(VALUES + n_rows + 2, np.intp)
    splits = np.empty((len(n_levels), 6))
    links, thresholds, counts = np.zeros((16, 3), np.intp), np.zeros(16), np.zeros((16, n_classes))
    spare = np.empty((len(cells) + 1, 2), np.uint32)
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
        found = _try_columns(own, size, values, y, weight, n_levels, min_rows, work, numbers, table, splits)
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
        cells, bounds = _deal(cells, start, end, branch, shares, spare)
        for place in range(n_children):  # The largest waits longest, so that the stack stays short.
            child, first, last = bounds[place, 0], bounds[place, 1], bounds[place, 2]
            waiting.append((n_nodes + child, first, last, _inherit(cells[first:last], weight, branch, shares[child])))
        n_nodes += n_children
    return links[:n_nodes], thresholds[:n_nodes], counts[:n_nodes]


@compiled
def _averaged_columns(n_levels: Ints, n_rows: int) -> Ints:
    """Columns with very many levels stay out of the average gain, unless there are no others."""
    averaged = np.ones(len(n_levels), np.intp)
    for levels in n_levels:
        if levels < MANY_LEVELS * n_rows - SMALL:
            for column in range(len(n_levels)):
                averaged[column] = n_levels[column] < MANY_LEVELS * n_rows - SMALL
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
    numbers: Ints,
    table: Floats,
    splits: Floats,
) -> int:
    """Note the best split of each column that has one, and return how many do. `size` counts the rows."""
    _, column_of, zero_of, gap_of = values
    n_classes, total = work.shape[1], 0.0
    for label in range(n_classes):
        total += work[NODE, label]
    found, end = 0, size
    while end < len(cells):
        start, column = end, column_of[cells[end, NUMBER]]
        zero, gap = zero_of[column], gap_of[column]
        # Tally each value in a row of `work`, and keep a row free for zero. Comparisons are added up as 0 or 1,
        # since branches here would be guessed wrong half the time.
        place, zero_place, previous = VALUES - 1, VALUES, 0
        for at in range(np.uintp(start), np.uintp(len(cells))):
            row, number = cells[at, ROW], int(np.intp(cells[at, NUMBER]))
            if number > gap:
                break
            place += int(number != previous)
            zero_place += int((number != previous) & (number < zero))
            numbers[np.uintp(place + int(number > zero))] = previous = number
            work[np.uintp(place + int(number > zero)), np.uintp(y[row])] += weight[row]
            end += 1
        last = place if previous == gap else place + 1
        numbers[zero_place] = zero if end - start < size else -1
        for label in range(n_classes):
            rest = work[KNOWN, label] = work[NODE, label] - work[last + 1, label]
            work[last + 1, label] = 0.0
            if end - start < size:
                for listed in range(VALUES, last + 1):
                    rest -= work[listed, label]
                work[zero_place, label] = rest

        if n_levels[column]:
            gain, spread, low, high = _by_level(work, last, total, min_rows, table)
        else:
            gain, spread, low, high = _best_cut(work, numbers, last, total, min_rows, table)
        if low >= 0:
            splits[found, GAIN], splits[found, RATIO] = gain / total, gain / spread if spread > SMALL else 0.0
            splits[found, LOW], splits[found, HIGH], splits[found, START], splits[found, END] = low, high, start, end
            found += 1
    return found


@compiled
def _by_level(work: Floats, last: int, total: float, min_rows: float, table: Floats) -> Split:
    """Gain and split information of a branch for each level, in bits. Clears the tally."""
    known = gain = spread = 0.0
    n_large = 0
    for place in range(VALUES, last + 1):
        size = 0.0
        for label in range(work.shape[1]):
            size += work[place, label]
            gain += _bits(work[place, label], table)
            work[place, label] = 0.0
        known += size
        spread -= _bits(size, table)
        n_large += int(size >= min_rows - SMALL)
    gain += spread + _bits(known, table)
    for label in range(work.shape[1]):
        gain -= _bits(work[KNOWN, label], table)
    return gain, spread + _bits(total, table) - _bits(total - known, table), 0 if n_large > 1 else -1, 0


@compiled
def _best_cut(work: Floats, numbers: Ints, last: int, total: float, min_rows: float, table: Floats) -> Split:
    """Gain and split information of a numeric column's best cut, in bits. Clears the tally."""
    n_classes, known, before = work.shape[1], 0.0, 0.0
    for label in range(n_classes):
        known += work[KNOWN, label]
        before -= _bits(work[KNOWN, label], table)
        work[INVERSE, label] = 1 / work[KNOWN, label] if work[KNOWN, label] > SMALL else 0.0
        work[LEFT, label] = 0.0
    before += _bits(known, table)
    least = max(min_rows, min(LEAST_SIDE_SHARE * known / n_classes, MOST_SIDE_ROWS))
    best = best_left = 0.0
    low, high, n_cuts, least_cost = -1, -1, 0, 0
    for place in range(np.uintp(VALUES), np.uintp(last + 1)):
        left = squares = 0.0
        for label in range(n_classes):
            count = work[LEFT, label] + work[place, label]
            work[LEFT, label], work[place, label] = count, 0.0
            left += count
            squares += count * count * work[INVERSE, label]
        if left < least - SMALL or known - left < least - SMALL or numbers[place] < 0:
            continue
        n_cuts += 1
        if n_cuts >> least_cost > 1:
            least_cost += 1  # The whole part of log2(n_cuts).
        # Gain in nats never exceeds chi-squared, which rules out most cuts without a logarithm.
        if known * (known * squares - left * left) <= max(best, least_cost) * math.log(2) * left * (known - left):
            continue
        gain = before - _bits(left, table) - _bits(known - left, table)
        for label in range(n_classes):
            gain += _bits(work[LEFT, label], table) + _bits(work[KNOWN, label] - work[LEFT, label], table)
        if gain > best + SMALL * total:
            best, best_left, low = gain, left, numbers[place]
            following = np.intp(place) + 1
            high = numbers[following + 1] if numbers[following] < 0 else numbers[following]
    if low < 0:
        return 0.0, 0.0, -1, -1
    best -= math.log2(n_cuts)  # The cost of saying which cut was taken.
    spread = (
        _bits(total, table) - _bits(total - known, table) - _bits(best_left, table) - _bits(known - best_left, table)
    )
    return best, spread, low if best > SMALL * total else -1, high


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
        if splits[split, GAIN] >= gains / count - MARGIN and splits[split, RATIO] > ratio + SMALL:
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
        branch[cells[at, ROW]] = 1 if threshold < 0 else 0  # The branch of zero.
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
def _deal(cells: Ints, start: int, end: int, branch: Ints, shares: Floats, spare: Ints) -> tuple[Ints, Ints]:
    """Replace a node's cells by its children's. Return the stack, and (child, start, end) in the stack's order."""
    largest = 0
    for child in range(len(shares)):
        largest = child if shares[child] > shares[largest] else largest
    kept, moved, n_gaps = start, 0, 0
    for at in range(np.uintp(start), np.uintp(end)):
        row, number = cells[at, ROW], cells[at, NUMBER]
        child = branch[row]
        cells[np.uintp(kept), ROW], cells[np.uintp(kept), NUMBER] = row, number
        spare[np.uintp(moved), ROW], spare[np.uintp(moved), NUMBER] = row, number
        kept += int((child == largest) | (child == GAP))
        moved += int(child != largest)
        n_gaps += int(child == GAP)

    ends = np.zeros(len(shares) + 1, np.intp)
    if len(shares) == 2:
        ends[1 - largest] = moved - n_gaps
    else:
        for at in range(moved):
            ends[branch[spare[at, ROW]]] += 1
    bounds = np.empty((len(shares), 3), np.intp)
    bounds[0, 0], bounds[0, 1], bounds[0, 2] = largest, start, kept
    for place in range(1, len(shares)):
        child, first = place - 1 if place <= largest else place, bounds[place - 1, 2]
        bounds[place, 0], bounds[place, 1] = child, first
        bounds[place, 2], ends[child] = first + ends[child] + (n_gaps if shares[child] > SMALL else 0), first
    if bounds[-1, 2] > len(cells):
        cells = _longer(cells, 2 * bounds[-1, 2])
    for at in range(np.uintp(moved)):
        row, number = spare[at, ROW], spare[at, NUMBER]
        child = branch[row]
        if child != GAP:
            cells[ends[child], ROW], cells[ends[child], NUMBER] = row, number
            ends[child] += 1
            continue
        for child in range(len(shares)):
            if child != largest and shares[child] > SMALL:
                cells[ends[child], ROW], cells[ends[child], NUMBER] = row, number
                ends[child] += 1
    return cells, bounds


@compiled
def _inherit(cells: Ints, weight: Floats, branch: Ints, share: float) -> Floats:
    """The weights of a child's rows. A row with a gap goes down every branch, in part."""
    size = 0
    while size < len(cells) and cells[size, NUMBER] == 0:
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
