"""Complete-linkage clustering of attributes.

It is compiled here because the loop reclusters in every round, where SciPy's checks cost more than the work.
"""

import numpy as np

from ssac.attributes.clusters import AttributeClusters
from ssac.core.compiled import compiled, inlined
from ssac.core.types import Floats, Ints

ATTRIBUTES_PER_CLUSTER = 5  # The thesis leaves it open. If the clusters are even, there are this many views.
_SILHOUETTE_ALONE = 0.05  # Above the usual 0, or unrelated attributes would be paired off by chance.


def cluster_attributes(
    similarity: Floats, n_clusters: int | None = None, members: Ints | None = None
) -> AttributeClusters:
    """Cut the tree of 1 - similarity into `n_clusters`: by default, one for every five attributes.

    Pass the attributes best first, in an order that follows from their content. Of equally near clusters the
    last merge first, which keeps the best attributes apart. Clusters are numbered by their first attribute.
    `members` are the columns that `similarity` is about, if not the first in order.
    """
    if n_clusters is None:
        n_clusters = round(len(similarity) / ATTRIBUTES_PER_CLUSTER)
    labels = cut_tree(complete_linkage(1 - similarity), n_clusters)
    return AttributeClusters(np.arange(len(labels)) if members is None else members, labels)


@compiled
def complete_linkage(distance: Floats) -> Floats:
    """The merges, in SciPy's linkage form. Overwrites `distance`."""
    n = len(distance)
    linkage = np.empty((n - 1, 4))
    nodes, sizes = np.arange(n), np.ones(n)
    # Each cluster's nearest later one. Merging only lengthens distances, so a stale entry is a lower bound.
    nearest, gaps = np.zeros(n, dtype=np.intp), np.full(n, -np.inf)
    stale = np.ones(n, dtype=np.bool_)
    for step in range(n - 1):
        while True:
            a = _last_least(gaps)
            if not stale[a]:
                break
            later = distance[a, a + 1 :]
            b = _last_least(later)
            nearest[a], gaps[a], stale[a] = a + 1 + b, later[b] if b >= 0 else np.inf, False
        b = nearest[a]
        sizes[a] += sizes[b]
        linkage[step, 0], linkage[step, 1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
        linkage[step, 2], linkage[step, 3] = gaps[a], sizes[a]
        nodes[a], gaps[b] = n + step, np.inf
        for i in range(n):
            distance[a, i] = distance[i, a] = max(distance[a, i], distance[b, i])
            distance[i, b] = np.inf
        for i in range(n):
            stale[i] |= (nearest[i] == a) | (nearest[i] == b)
    return linkage


@inlined
def _last_least(values: Floats) -> int:
    """The last place of the least value, or -1. Two running minima, since each waits for its own last step."""
    least = other = np.inf
    last = len(values) - 1
    for i in range((last + 2) // 2):
        least = values[i] if values[i] < least else least
        other = values[np.uintp(last - i)] if values[np.uintp(last - i)] < other else other
    least = min(least, other)
    while last >= 0 and values[np.uintp(last)] != least:
        last -= 1
    return last


@compiled
def cut_tree(linkage: Floats, n_clusters: int) -> Ints:
    """Undo the last merges until there are `n_clusters`, and number those by their first leaf."""
    n = len(linkage) + 1
    roots = np.arange(2 * n - 1)
    for step in range(n - max(1, n_clusters) - 1, -1, -1):
        roots[int(linkage[step, 0])] = roots[int(linkage[step, 1])] = roots[n + step]
    numbers, labels, count = np.full(2 * n - 1, -1), np.empty(n, dtype=np.intp), 0
    for i in range(n):
        if numbers[roots[i]] < 0:
            numbers[roots[i]] = count
            count += 1
        labels[i] = numbers[roots[i]]
    return labels


def best_cut(distance: Floats, linkage: Floats, always_joined: float, never_joined: float) -> int:
    """The number of clusters with the best mean silhouette, among the cuts between two heights."""
    fewest, most = (int(np.sum(linkage[:, 2] > height)) + 1 for height in (never_joined, always_joined))
    if most == 1:
        return 1
    fewest = max(2, fewest)
    silhouettes = _silhouettes(distance.copy(), linkage)[::-1]  # From two clusters up.
    return fewest + int(silhouettes[fewest - 2 : most - 1].round(9).argmax())


@compiled
def _silhouettes(sums: Floats, linkage: Floats) -> Floats:
    """The mean silhouette before each merge. `sums` starts as distances, and becomes clusters by attributes."""
    n = len(sums)
    means, sizes, homes = np.zeros(n - 1), np.ones(n), np.arange(n)
    places = np.arange(2 * n - 1)  # The row of `sums` that each node of the tree has.
    neighbours, gaps = np.full(n, -1), np.zeros(n)
    for step in range(n - 1):
        for i in range(n):
            if neighbours[i] < 0:
                gaps[i] = np.inf
                for other in range(n):
                    if sizes[other] and other != homes[i] and sums[other, i] / sizes[other] < gaps[i]:
                        neighbours[i], gaps[i] = other, sums[other, i] / sizes[other]
            if sizes[homes[i]] == 1:
                means[step] += _SILHOUETTE_ALONE / n
                continue
            inside = sums[homes[i], i] / (sizes[homes[i]] - 1)
            means[step] += (gaps[i] - inside) / max(gaps[i], inside, 1e-300) / n
        a, b = places[int(linkage[step, 0])], places[int(linkage[step, 1])]
        places[n + step], sizes[a], sizes[b] = a, sizes[a] + sizes[b], 0
        for i in range(n):
            sums[a, i] += sums[b, i]
            homes[i] = a if homes[i] == b else homes[i]
            if neighbours[i] == a or neighbours[i] == b:
                neighbours[i] = -1
    return means
