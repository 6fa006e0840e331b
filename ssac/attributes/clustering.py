"""Complete-linkage clustering of attributes.

It is compiled here because the loop reclusters in every round, where SciPy's checks cost more than the work.
"""

import numpy as np

from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

ATTRIBUTES_PER_CLUSTER = 5


def cluster_attributes(similarity: Floats, n_clusters: int | None = None) -> Ints:
    """Cut the tree of 1 - similarity into `n_clusters`: by default, one for every five attributes.

    Ties go to the earlier attribute, and clusters are numbered by their first. So pass attributes in an order
    that follows from their content, such as a ranking.
    """
    if n_clusters is None:
        n_clusters = round(len(similarity) / ATTRIBUTES_PER_CLUSTER)
    return cut_tree(complete_linkage(1 - similarity), n_clusters)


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
            a = 0
            for i in range(1, n):
                if gaps[i] < gaps[a]:
                    a = i
            if not stale[a]:
                break
            gaps[a], stale[a] = np.inf, False
            for j in range(a + 1, n):
                if distance[a, j] < gaps[a]:
                    nearest[a], gaps[a] = j, distance[a, j]
        b = nearest[a]
        sizes[a] += sizes[b]
        linkage[step, 0], linkage[step, 1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
        linkage[step, 2], linkage[step, 3] = gaps[a], sizes[a]
        nodes[a], gaps[b] = n + step, np.inf
        for i in range(n):
            distance[a, i] = distance[i, a] = max(distance[a, i], distance[b, i])
            distance[i, b] = np.inf
            stale[i] |= nearest[i] == a or nearest[i] == b
    return linkage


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
