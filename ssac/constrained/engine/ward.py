"""Ward's merges, with the constraints' penalties added to the cost of each."""

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from ssac.constrained.constraints.supervision import Pairs
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints, Matrix

GRAM_ROWS = 500  # At a time, since the whole sparse product would be larger than the dense one.


def merge(centers: Matrix, sizes: Floats, pairs: Pairs, penalties: Floats) -> Ints:
    """Merge groups of rows, cheapest first, down to one. `pairs` are between groups.

    Returns the two children of each merge, numbered as in SciPy: merge `i` makes node `len(sizes) + i`.
    """
    costs = _gram(centers)
    _ward_costs(costs, sizes, pairs.first, pairs.second, pairs.signed(penalties))
    return _merge(costs, sizes.copy(), pairs.first.copy(), pairs.second.copy(), pairs.signed(penalties))


def _gram(X: Matrix) -> Floats:
    if not sparse.issparse(X):
        return X @ X.T
    gram, transposed = np.empty((X.shape[0], X.shape[0])), X.T.tocsr()
    for rows in gen_batches(len(gram), GRAM_ROWS):
        gram[rows] = (X[rows] @ transposed).toarray()
    return gram


@compiled
def cut(children: Ints, n_clusters: int) -> Ints:
    """Each leaf's cluster, once all but the last `n_clusters - 1` merges are made."""
    n_leaves = len(children) + 1
    labels, count = np.zeros(2 * n_leaves - 1, np.intp), 0
    for step in range(n_leaves - 2, -1, -1):
        labels[children[step, 0]] = labels[children[step, 1]] = labels[n_leaves + step]
        if count < n_clusters - 1:
            count += 1
            labels[children[step, 1]] = count
    return labels[:n_leaves]


@compiled
def _ward_costs(gram: Floats, sizes: Floats, first: Ints, second: Ints, pair_costs: Floats) -> None:
    """Turn inner products into the cost of each merge, in place. Only the upper triangle is used."""
    norms = np.zeros(len(gram))
    for a in range(len(gram)):
        norms[a] = gram[a, a]
    for a in range(len(gram)):
        for b in range(a + 1, len(gram)):
            squared = max(norms[a] + norms[b] - 2 * gram[a, b], 0.0)
            gram[a, b] = squared * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
    for pair in range(len(first)):
        gram[min(first[pair], second[pair]), max(first[pair], second[pair])] += pair_costs[pair]


@compiled
def _merge(costs: Floats, sizes: Floats, first: Ints, second: Ints, pair_costs: Floats) -> Ints:
    """Each group keeps its best partner among the later groups. A stale cost is still a lower bound."""
    n = len(costs)
    children = np.zeros((n - 1, 2), np.intp)
    alive, node, partner = np.zeros(n, np.intp), np.zeros(n, np.intp), np.zeros(n, np.intp)
    bound, penalties = np.zeros(n), np.zeros((2, n))
    for a in range(n):
        alive[a], node[a], partner[a], bound[a] = a, a, -1, -np.inf
    for step in range(n - 1):
        live = alive[: n - step]
        place = _next_merge(costs, live, partner, bound, step == 0)
        a = live[place]
        b = partner[a]
        children[step, 0], children[step, 1] = node[a], node[b]
        for later in range(place, len(live) - 1):
            live[later] = live[later + 1]
        _move_pairs(first, second, pair_costs, a, b, penalties)
        _join(costs, sizes, live[:-1], a, b, penalties, partner, bound)
        node[b] = n + step
    return children


@compiled
def _next_merge(costs: Floats, live: Ints, partner: Ints, bound: Floats, first_time: bool) -> int:
    """The place in `live` of the group with the cheapest merge."""
    place = 0
    while True:
        if not first_time:
            least = np.inf
            for other in range(len(live) - 1):
                if bound[live[other]] < least:
                    place, least = other, bound[live[other]]
            if partner[live[place]] >= 0:
                return place
        a, best, least = live[place], -1, np.inf
        for b in live[place + 1 :]:
            if costs[a, b] < least:
                best, least = b, costs[a, b]
        partner[a], bound[a] = best, least
        place += 1
        first_time = first_time and place < len(live) - 1


@compiled
def _move_pairs(first: Ints, second: Ints, pair_costs: Floats, a: int, b: int, penalties: Floats) -> None:
    """Sum the penalties between each group and `a` and `b`, then hand the pairs of `a` to `b`."""
    for pair in range(len(first)):
        left, right = first[pair], second[pair]
        if left in (a, b):
            penalties[0 if left == a else 1, right] += pair_costs[pair]
            first[pair] = b
        if right in (a, b):
            penalties[0 if right == a else 1, left] += pair_costs[pair]
            second[pair] = b


@compiled
def _join(
    costs: Floats, sizes: Floats, live: Ints, a: int, b: int, penalties: Floats, partner: Ints, bound: Floats
) -> None:
    """Fold `a` into `b`. The distance part follows Lance and Williams, and the penalties add up."""
    inner = costs[a, b] - penalties[0, b]
    for c in live:
        if c != b:
            to_a = costs[min(a, c), max(a, c)] - penalties[0, c]
            to_b = costs[min(b, c), max(b, c)] - penalties[1, c]
            spread = (sizes[a] + sizes[c]) * to_a + (sizes[b] + sizes[c]) * to_b - sizes[c] * inner
            cost = spread / (sizes[a] + sizes[b] + sizes[c]) + penalties[0, c] + penalties[1, c]
            costs[min(b, c), max(b, c)] = cost
            if c < b and cost <= bound[c]:
                partner[c], bound[c] = b, cost
            elif partner[c] == a or partner[c] == b:
                partner[c] = -1
        penalties[0, c] = penalties[1, c] = 0.0
    sizes[b] += sizes[a]
    partner[b], bound[b] = -1, -np.inf
