"""A few attributes that stand for all modules, and a tree of them in which each module is one branch."""

import numpy as np
from scipy.cluster.hierarchy import linkage as agglomerate
from scipy.spatial.distance import squareform

from ssac.core.types import Floats, Ints

FEWEST_EACH, MOST_UNCLUSTERED = 4, 4


def outline(labels: Ints, most: int) -> Ints:
    """Positions in `labels`, which lists attributes best first: the first modules take turns, beside a few in none."""
    order = labels.argsort(kind="stable")
    turns = np.empty(len(labels))
    turns[order] = np.arange(len(labels)) - labels[order].searchsorted(labels[order])
    n_modules = max(1, (most - MOST_UNCLUSTERED) // FEWEST_EACH)
    turns[(labels < 0) & (turns >= MOST_UNCLUSTERED)] += 2 * len(labels)
    turns[labels >= n_modules] = len(labels) + labels[labels >= n_modules]
    return np.sort(turns.argsort(kind="stable")[:most])


def module_tree(distances: Floats, labels: Ints) -> Floats:
    """Average linkage, in SciPy's form, that completes each module before it joins any two."""
    if len(labels) < 2:
        return np.empty((0, 4))
    apart = 2 * ((labels[:, None] != labels) | (labels < 0))  # More than any distance.
    linkage = agglomerate(squareform(distances.clip(0) + apart, checks=False), "average")
    heights = np.zeros(2 * len(labels) - 1)
    for node, (a, b, height, _) in enumerate(linkage, start=len(labels)):
        heights[node] = max(height - 2 * (height > 1.5), heights[int(a)], heights[int(b)])
    linkage[:, 2] = heights[len(labels) :]
    return linkage
