"""Clusters of bounded size, for models whose cost grows faster than their columns. Time is linear in the columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from ssac.attributes.clusters import AttributeClusters
from ssac.core.matrices import blocks, unit_rows
from ssac.core.threads import map_in_threads
from ssac.core.types import Floats, Ints

MOST_COMPARED = 4096  # Columns are compared pair by pair only within pools of this size, which bounds the square.
_PAIRS_AT_ONCE = 1 << 20
_HALVING_ROUNDS = 5  # A rough split will do, since each pool is then clustered exactly.


@dataclass
class BalancedClusters(AttributeClusters):
    """`neighbours` holds, for each cluster, the most similar columns outside it, nearest first."""

    neighbours: list[Ints]


def balanced_clusters(sketch: Floats, widths: Ints, size: int, most_neighbours: int) -> BalancedClusters:
    """Put related columns next to each other, and cut that order into even runs of about `size` at most.

    `sketch` holds a unit vector for each column, whose products are its correlations. Towards `size` and
    `most_neighbours`, a column counts as much as its entry of `widths`.
    """
    clusters, neighbours = [], []
    for pool in _pools(sketch, np.arange(len(widths))):
        vectors = sketch[pool].astype(np.float32)
        order = _order(vectors)
        ends = widths[pool][order].cumsum()
        places = (ends - 1) * int(np.ceil(ends[-1] / size)) // ends[-1]
        runs = np.split(order, np.flatnonzero(np.diff(places)) + 1)
        clusters += [pool[run] for run in runs]
        for nearest in map_in_threads(partial(_nearest_outside, vectors, most_neighbours), runs):
            neighbours.append(pool[nearest[widths[pool[nearest]].cumsum() <= most_neighbours]])
    labels = np.arange(len(clusters)).repeat([len(cluster) for cluster in clusters])
    return BalancedClusters(np.concatenate(clusters), labels, neighbours)


def similarity_tree(similarity: np.ndarray) -> Floats:
    """The complete-linkage tree. It is SciPy's, so that an imputer does not wait for Numba to load."""
    return linkage(1 - squareform(similarity, checks=False).clip(max=1), "complete")


def _similarities(vectors: np.ndarray, some: Ints) -> np.ndarray:
    """Of some columns to all. To work them out twice is quicker than to store the square."""
    alike = vectors[some] @ vectors.T
    return np.asarray(np.abs(alike, out=alike))


def _mates(vectors: np.ndarray, some: Ints) -> Ints:
    alike = _similarities(vectors, some)
    alike[np.arange(len(some)), some] = -1
    return np.asarray(alike.argmax(axis=1))


def _nearest_outside(vectors: np.ndarray, most: int, inside: Ints) -> Ints:
    nearness = _similarities(vectors, inside).max(axis=0)
    nearness[inside] = -1
    count = min(most, len(vectors) - len(inside))
    near = np.flatnonzero(nearness >= np.partition(nearness, -count)[-count])
    return near[np.argsort(-nearness[near], kind="stable")[:count]]


def _order(vectors: np.ndarray) -> Ints:
    """Joining each column to its nearest gives small components, so a tree need only order their centres."""
    each = np.arange(len(vectors))
    batches = [each[some] for some in blocks(len(each), len(each), _PAIRS_AT_ONCE)]
    mates = np.concatenate(map_in_threads(partial(_mates, vectors), batches))
    n_parts, parts = connected_components(sparse.csr_array((np.ones(len(each)), (each, mates)), (len(each),) * 2))
    firsts = np.unique(parts, return_index=True)[1]
    signs = np.copysign(np.float32(1), np.einsum("ij,ij->i", vectors, vectors[firsts[parts]]))
    centres = unit_rows(sparse.csr_array((signs, (parts, each))) @ vectors)
    leaves = leaves_list(similarity_tree(abs(centres @ centres.T))) if n_parts > 1 else firsts
    return np.lexsort((mates, leaves.argsort()[parts]))


def _pools(sketch: Floats, columns: Ints) -> Iterator[Ints]:
    """Halve the columns by which of two lines each lies nearer to, until they are few enough to compare."""
    if len(columns) <= MOST_COMPARED:
        yield columns
        return
    vectors, middle = sketch[columns], len(columns) // 2
    lines = np.linalg.eigh(vectors.T @ vectors)[1][:, [-1, -min(2, sketch.shape[1])]]
    for _ in range(_HALVING_ROUNDS):
        along = vectors @ lines
        order = np.argsort(along**2 @ [1, -1], kind="stable")
        along[order[:middle], 0] = along[order[middle:], 1] = 0
        lines = vectors.T @ along
        lines /= np.maximum(np.linalg.norm(lines, axis=0), 1e-9)
    yield from _pools(sketch, columns[order[:middle]])
    yield from _pools(sketch, columns[order[middle:]])
