"""Clusters any number of attributes: a tree over some landmarks, and the rest placed beside them."""

import math
from dataclasses import dataclass

import numpy as np

from ssac.attributes.clusters import AttributeClusters
from ssac.attributes.distances import Distance
from ssac.attributes.linkage import best_cut, complete_linkage, cut_tree
from ssac.core.types import Floats, Ints

_COLUMNS_AT_ONCE = 512  # Bounds the memory of their distances to the landmarks.


@dataclass
class Hierarchy(AttributeClusters):
    """`distances` and `linkage` are over the landmarks. `spreads` is each column's mean distance to its cluster's."""

    spreads: Floats
    distances: Floats
    linkage: Floats


def build_hierarchy(distance: Distance, landmarks: Ints, others: Ints, n_clusters: int | None) -> Hierarchy:
    """Each of `others` joins the cluster whose landmarks are nearest on average."""
    distances = distance.among(landmarks)
    np.fill_diagonal(distances, 0)
    linkage = complete_linkage(distances.copy())
    n_clusters = n_clusters or best_cut(distances, linkage, distance.always_joined, distance.never_joined)
    clusters = cut_tree(linkage, n_clusters)
    by_cluster, sizes = clusters.argsort(kind="stable"), np.bincount(clusters)

    def to_clusters(to_sorted_landmarks: Floats) -> Floats:
        return (np.add.reduceat(to_sorted_landmarks, sizes.cumsum() - sizes, axis=1) / sizes).round(9)

    labels, spreads = np.full(len(distance.n_levels), -1), np.full(len(distance.n_levels), np.inf)
    labels[landmarks] = clusters
    spreads[landmarks] = to_clusters(distances[:, by_cluster])[np.arange(len(clusters)), clusters]
    if len(others):
        to_landmarks = distance.to(landmarks[by_cluster])
        for columns in np.array_split(np.sort(others), math.ceil(len(others) / _COLUMNS_AT_ONCE)):
            means = to_clusters(to_landmarks(columns))
            labels[columns], spreads[columns] = means.argmin(axis=1), means.min(axis=1)
    members = np.flatnonzero(labels >= 0)
    return Hierarchy(members, labels[members], spreads, distances, linkage)
