"""Sends rows down a C4.5 tree: to prune it, and to predict."""

import math

import numpy as np

from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

# A matrix's `Cells`, each row's in column order, and its width.
Rows = tuple[Floats, Ints, Ints, int]
# By node: its links, its threshold (NaN for a nominal test) and its weight of each class.
Tree = tuple[Ints, Floats, Floats]
# The links. A node's children are consecutive, and a leaf has none.
COLUMN, FIRST_CHILD, N_CHILDREN = range(3)
# Weights and gains closer than this count as equal.
SMALL = 1e-6
# A simpler tree may be expected to make this many more errors, and still be preferred.
SLACK = 0.1 + SMALL
# J48's margin, where it compares the errors of a subtree with its root's, and a gain with the average.
MARGIN = 1e-3
LEAST_PROBABILITY = 1e-15  # Keeps the logarithm finite.


@compiled
def prune(tree: Tree, X: Rows, y: Ints, confidence: float, z: float) -> Tree:
    """Replace each subtree by a leaf or by its largest branch, where that is expected to err no more."""
    links, thresholds, counts = tree
    _collapse(links, counts)
    errors, added = np.zeros(len(links)), np.zeros(counts.shape)
    has_gaps = False
    for value in X[0]:
        has_gaps |= np.isnan(value)
    # A node is met twice: on the way down, and with its rows' bounds once its children are pruned.
    no_bounds = np.empty(0, np.intp)
    waiting: list[tuple[int, Ints, Floats, Ints]] = [(0, np.arange(len(y)), np.ones(len(y)), no_bounds)]
    while waiting:
        node, rows, weights, bounds = waiting.pop()
        first, n_children = links[node, FIRST_CHILD], links[node, N_CHILDREN]
        if not len(bounds):
            for label in range(counts.shape[1]):
                counts[node, label] = 0.0
            for at in range(len(rows)):
                counts[node, y[rows[at]]] += weights[at]
            errors[node] = _expected_errors(counts[node], confidence, z)
            if n_children:
                bounds, shares = _group(tree, node, X, rows, weights)
                waiting.append((node, rows, weights, bounds))
                for child in range(n_children):
                    child_rows, child_weights = _descend(rows, weights, bounds, child, shares[child])
                    waiting.append((first + child, child_rows, child_weights, no_bounds))
            continue

        as_tree, largest = 0.0, first
        for child in range(first, first + n_children):
            as_tree += errors[child]
            if _total(counts[child]) >= _total(counts[largest]) - SMALL:
                largest = child
        if has_gaps:
            as_branch = _errors_afresh(tree, largest, X, y, rows, weights, confidence, z)
        else:
            others, _ = _without(rows, weights, bounds[largest - first], bounds[largest - first + 1])
            as_branch = errors[largest] + _errors_added(tree, errors, largest, X, y, others, added, confidence, z)
        if errors[node] <= min(as_tree, as_branch) + SLACK:
            links[node, N_CHILDREN] = 0
        elif as_branch <= as_tree + SLACK:
            for link in range(3):
                links[node, link] = links[largest, link]
            thresholds[node] = thresholds[largest]
            waiting.append((node, rows, weights, no_bounds))
        else:
            errors[node] = as_tree
    return _reachable(tree)


@compiled
def log_probabilities(links: Ints, thresholds: Floats, counts: Floats, X: Rows) -> Floats:
    """Rows by classes. A row with a gap follows every branch, by the branch's share of the training rows."""
    n_rows, n_classes = len(X[1]) - 1, counts.shape[1]
    data, starts, indices, width = X
    totals, at_node = np.zeros(len(links)), np.empty((len(links), n_classes))
    for node in range(len(links)):
        for label in range(n_classes):
            totals[node] += counts[node, label]
        for label in range(n_classes):
            at_node[node, label] = math.log(max(counts[node, label] / totals[node], LEAST_PROBABILITY))
    scores = np.zeros((n_rows, n_classes))
    waiting = np.empty(len(links), np.intp)
    parts = np.empty(len(links))
    for row in range(n_rows):
        waiting[0], parts[0], n_waiting, is_whole = 0, 1.0, 1, True
        start, end = starts[row], starts[row + 1]
        while n_waiting:
            n_waiting -= 1
            node, part, value = waiting[n_waiting], parts[n_waiting], 0.0
            while links[node, N_CHILDREN]:
                column = links[node, COLUMN]
                value = data[start + column] if end - start == width else _stored(data, indices, start, end, column)
                if np.isnan(value):
                    break
                child = links[node, FIRST_CHILD] + _branch(value, thresholds[node])
                if totals[child] < SMALL:  # No training row had this level.
                    break
                node = child
            if not np.isnan(value):
                for label in range(n_classes):
                    share = part * counts[node, label] / totals[node]
                    scores[row, label] += at_node[node, label] if is_whole else share
                continue
            is_whole = False
            for child in range(links[node, FIRST_CHILD], links[node, FIRST_CHILD] + links[node, N_CHILDREN]):
                if totals[child] >= SMALL:
                    waiting[n_waiting], parts[n_waiting] = child, part * totals[child] / totals[node]
                    n_waiting += 1
        for label in range(0 if is_whole else n_classes):
            scores[row, label] = math.log(max(scores[row, label], LEAST_PROBABILITY))
    return scores


@compiled
def _stored(data: Floats, indices: Ints, start: int, end: int, column: int) -> float:
    """A sparse row's value. Callers read a full row themselves: the call would cost more than the read."""
    while start < end:
        probe = (start + end) // 2
        if indices[probe] == column:
            return data[probe]
        start, end = (probe + 1, end) if indices[probe] < column else (start, probe)
    return 0.0


@compiled
def _branch(value: float, threshold: float) -> int:
    return int(value) if np.isnan(threshold) else int(value > threshold)


@compiled
def _collapse(links: Ints, counts: Floats) -> None:
    """Make a leaf of each subtree that errs no less on the training rows than its root does alone."""
    wrong = np.zeros(len(links))
    for node in range(len(links) - 1, -1, -1):
        for child in range(links[node, FIRST_CHILD], links[node, FIRST_CHILD] + links[node, N_CHILDREN]):
            wrong[node] += wrong[child]
        if not links[node, N_CHILDREN]:
            wrong[node] = _wrong(counts[node])
        elif wrong[node] >= _wrong(counts[node]) - MARGIN:
            links[node, N_CHILDREN] = 0


@compiled
def _group(tree: Tree, node: int, X: Rows, rows: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Order the rows by branch, in place, with gaps last. Return the bounds, and each branch's share."""
    data, starts, indices, width = X
    column, threshold, n_children = tree[0][node, COLUMN], tree[1][node], tree[0][node, N_CHILDREN]
    branches, old_rows, old_weights = np.empty(len(rows), np.intp), rows.copy(), weights.copy()
    bounds, shares = np.zeros(n_children + 3, np.intp), np.zeros(n_children + 1)
    for at in range(len(rows)):
        start, end = starts[rows[at]], starts[rows[at] + 1]
        value = data[start + column] if end - start == width else _stored(data, indices, start, end, column)
        branches[at] = n_children if np.isnan(value) else _branch(value, threshold)
        bounds[branches[at] + 2] += 1
        shares[branches[at]] += weights[at]
    known = _total(shares[:n_children])
    for child in range(n_children):
        bounds[child + 2] += bounds[child + 1]
        shares[child] = shares[child] / known if known > SMALL else 1 / n_children
    for at in range(len(rows)):
        place = bounds[branches[at] + 1]
        rows[place], weights[place] = old_rows[at], old_weights[at]
        bounds[branches[at] + 1] += 1
    return bounds[: n_children + 1], shares


@compiled
def _descend(rows: Ints, weights: Floats, bounds: Ints, child: int, share: float) -> tuple[Ints, Floats]:
    """One branch's grouped rows, and its share of those with a gap."""
    start, end, gaps = bounds[child], bounds[child + 1], bounds[-1]
    if gaps == len(rows) or share <= SMALL:
        return rows[start:end], weights[start:end]
    rows, weights = _without(rows[start:], weights[start:], end - start, gaps - start)
    for at in range(end - start, len(rows)):
        weights[at] *= share
    return rows, weights


@compiled
def _without(rows: Ints, weights: Floats, start: int, end: int) -> tuple[Ints, Floats]:
    size = len(rows) - (end - start)
    kept_rows, kept_weights = np.empty(size, np.intp), np.empty(size)
    for at in range(size):
        source = at if at < start else at + end - start
        kept_rows[at], kept_weights[at] = rows[source], weights[source]
    return kept_rows, kept_weights


@compiled
def _errors_afresh(
    tree: Tree, root: int, X: Rows, y: Ints, rows: Ints, weights: Floats, confidence: float, z: float
) -> float:
    """The errors expected of a subtree if it had these rows. They change how rows with gaps are shared out."""
    links, _, counts = tree
    expected = 0.0
    waiting = [(root, rows.copy(), weights.copy())]
    while waiting:
        node, rows, weights = waiting.pop()
        if links[node, N_CHILDREN]:
            bounds, shares = _group(tree, node, X, rows, weights)
            for child in range(links[node, N_CHILDREN]):
                child_rows, child_weights = _descend(rows, weights, bounds, child, shares[child])
                waiting.append((links[node, FIRST_CHILD] + child, child_rows, child_weights))
        else:
            leaf = np.zeros(counts.shape[1])
            for at in range(len(rows)):
                leaf[y[rows[at]]] += weights[at]
            expected += _expected_errors(leaf, confidence, z)
    return expected


@compiled
def _errors_added(
    tree: Tree, errors: Floats, root: int, X: Rows, y: Ints, rows: Ints, added: Floats, confidence: float, z: float
) -> float:
    """The further errors expected of a subtree if these rows joined its own, which stay put when there are no gaps.

    `added` is work space, and all zero between calls.
    """
    links, thresholds, counts = tree
    data, starts, indices, width = X
    leaves = np.empty(len(rows), np.intp)
    for at in range(len(rows)):
        node, start, end = root, starts[rows[at]], starts[rows[at] + 1]
        while links[node, N_CHILDREN]:
            column = links[node, COLUMN]
            value = data[start + column] if end - start == width else _stored(data, indices, start, end, column)
            node = links[node, FIRST_CHILD] + _branch(value, thresholds[node])
        leaves[at] = node
        added[node, y[rows[at]]] += 1
    further = 0.0
    for at in range(len(rows)):
        leaf = leaves[at]
        if added[leaf, y[rows[at]]]:
            for label in range(counts.shape[1]):
                added[leaf, label] += counts[leaf, label]
            further += _expected_errors(added[leaf], confidence, z) - errors[leaf]
            for label in range(counts.shape[1]):
                added[leaf, label] = 0.0
    return further


@compiled
def _expected_errors(counts: Floats, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors: exact at none, and a normal bound from one up."""
    total, wrong = _total(counts), _wrong(counts)
    if total < SMALL:
        return 0.0
    seen = max(wrong, 1.0)
    limit = max(total, seen)
    if seen + 0.5 < total:
        corrected = seen + 0.5
        margin = z * math.sqrt(corrected * (1 - corrected / total) + z * z / 4)
        limit = total * (corrected + z * z / 2 + margin) / (total + z * z)
    if wrong >= 1:
        return limit
    return wrong * limit + (1 - wrong) * total * (1 - confidence ** (1 / total))


@compiled
def _total(counts: Floats) -> float:
    total = 0.0
    for count in counts:
        total += count
    return total


@compiled
def _wrong(counts: Floats) -> float:
    largest = 0.0
    for count in counts:
        largest = max(largest, count)
    return _total(counts) - largest


@compiled
def _reachable(tree: Tree) -> Tree:
    """The tree without the nodes that pruning cut off."""
    links, thresholds, counts = tree
    old, size, node = np.zeros(len(links), np.intp), 1, 0
    while node < size:
        first = links[old[node], FIRST_CHILD]
        links[old[node], FIRST_CHILD] = size
        for child in range(links[old[node], N_CHILDREN]):
            old[size] = first + child
            size += 1
        node += 1
    kept = np.empty((size, 3), np.intp), np.empty(size), np.empty((size, counts.shape[1]))
    for node in range(size):
        kept[1][node] = thresholds[old[node]]
        for link in range(3):
            kept[0][node, link] = links[old[node], link]
        for label in range(counts.shape[1]):
            kept[2][node, label] = counts[old[node], label]
    return kept
