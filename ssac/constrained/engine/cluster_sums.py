"""Running sums of each cluster's rows. Late rounds move few rows, so only those are touched."""

from typing import Any, Self

import numpy as np
from scipy import sparse

from ssac.constrained.engine.points import PointEncoder, Points
from ssac.core.compiled import compiled
from ssac.core.indicators import Indicators
from ssac.core.types import Floats, Ints, Matrix


class ClusterSums:
    """The size and column sums of each cluster. A row labelled -1 is in none."""

    def __init__(self, points: Points, n_clusters: int) -> None:
        self.points = points
        self.labels: Ints = np.full(len(points), -1)
        self._sums = np.zeros((n_clusters, len(points.mean)))
        self._gaps = None if points.gaps is None else np.zeros_like(self._sums)
        self.sizes: Ints = np.zeros(n_clusters, dtype=np.intp)

    def update(self, labels: Ints) -> Self:
        moved = _count_moves(self.labels, labels, self.sizes)
        _move(self.points.values, moved, self.labels, labels, self._sums)
        if self._gaps is not None:
            _move(self.points.gaps, moved, self.labels, labels, self._gaps)
        self.labels, self.n_moved = labels, len(moved)
        self.has_empty = np.count_nonzero(self.sizes) < len(self.sizes)
        return self

    def means(self) -> Floats:
        """The mean of each cluster's known cells. Where it has none, the column's mean."""
        mean = self.points.mean
        if self._gaps is None and not self.has_empty:
            return self._sums / self.sizes[:, None]
        known = self.sizes[:, None] - (0 if self._gaps is None else self._gaps)
        return mean + np.where(known > 0, self._sums - self.sizes[:, None] * mean, 0) / np.maximum(known, 1)


def cluster_profiles(X: Any, labels: Ints, n_clusters: int) -> tuple[Floats, Floats, Indicators]:
    """Each cluster's mean less the table's, the table's deviation, and the column and level that each is about."""
    encoder = PointEncoder()
    points = encoder.read(X)
    offsets = ClusterSums(points, n_clusters).update(labels).means() - points.mean
    return offsets, np.sqrt(points.variance), encoder.indicators


def _move(X: Matrix, rows: Ints, old: Ints, new: Ints, sums: Floats) -> None:
    if sparse.issparse(X):
        _move_sparse(X.indptr, X.indices, X.data, rows, old, new, sums)
    else:
        _move_dense(X, rows, old, new, sums)


@compiled
def _count_moves(old: Ints, new: Ints, sizes: Ints) -> Ints:
    moved, count = np.empty(len(new), np.intp), 0
    for i in range(len(new)):
        if old[i] != new[i]:
            moved[count] = i
            count += 1
            sizes[new[i]] += 1
            if old[i] >= 0:
                sizes[old[i]] -= 1
    return moved[:count]


@compiled
def _move_dense(X: Floats, rows: Ints, old: Ints, new: Ints, sums: Floats) -> None:
    for i in rows:
        source, target = old[i], new[i]
        for j in range(X.shape[1]):
            sums[target, j] += X[i, j]
        if source >= 0:
            for j in range(X.shape[1]):
                sums[source, j] -= X[i, j]


@compiled
def _move_sparse(starts: Ints, columns: Ints, values: Floats, rows: Ints, old: Ints, new: Ints, sums: Floats) -> None:
    for i in rows:
        for cell in range(starts[i], starts[i + 1]):
            sums[new[i], columns[cell]] += values[cell]
            if old[i] >= 0:
                sums[old[i], columns[cell]] -= values[cell]
