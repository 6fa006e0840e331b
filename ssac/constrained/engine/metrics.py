"""How far a row is from a centre, and where a cluster's centre lies."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ssac.constrained.constraints.supervision import Pairs
from ssac.constrained.engine.cluster_sums import ClusterSums
from ssac.constrained.engine.points import Points
from ssac.core.compiled import compiled, vectorized
from ssac.core.matrices import dense
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints, Matrix

BLOCK_CELLS = 1 << 17  # A megabyte of costs at a time, so memory does not grow with rows times clusters.
PRODUCTS_PER_CELL = 32  # Products are cheap, so a thread needs many of them to pay.


class SquaredEuclidean:
    """Squared distances and means. Holds no rows, so that a fitted model can keep it."""

    learns = False

    def project(self, points: Points) -> Points:
        """The points as this metric sees them."""
        return points

    def whiten(self, X: Matrix) -> Matrix:
        """Coordinates in which the distance is the plain Euclidean one."""
        return X

    def apply_weights(self, offsets: Floats) -> Floats:
        """Multiply by the metric's weights."""
        return offsets

    def costs(self, points: Points, centers: Floats) -> Floats:
        """Rows by centres, over the known cells, less each row's own distance from the mean."""
        # Measuring from the mean keeps columns with a large offset, such as timestamps, precise.
        X, weighted = points.values, self.apply_weights(centers - points.mean)
        if sparse.issparse(X):
            costs = X @ (-2 * weighted.T) + np.vecdot(weighted, centers + points.mean)
        else:
            costs = _dense_costs(np.ascontiguousarray(X), centers, weighted, points.mean)
        if points.gaps is not None:
            costs -= self._cost_of_gaps(points, centers)
        return costs

    def nearest(self, points: Points, centers: Floats) -> Ints:
        return self.assign(points, centers, np.empty(0, np.intp))[0]

    def assign(self, points: Points, centers: Floats, kept: Ints) -> tuple[Ints, Floats]:
        """Each row's nearest centre, and the costs of the sorted rows `kept`. Works in blocks, to bound memory."""
        n_rows, step = len(points), _block_rows(centers)
        work = points.values.size * len(centers) // PRODUCTS_PER_CELL
        if n_rows <= step and work < BLOCK_CELLS:
            costs = self.costs(points, centers)
            return _argmin_rows(costs), costs.take(kept, axis=0)
        labels, kept_costs = np.empty(n_rows, np.intp), np.empty((len(kept), len(centers)))

        def assign_part(part: slice) -> None:
            for start in range(part.start, part.stop, step):
                stop = min(start + step, part.stop)
                costs = self.costs(points.row_range(start, stop), centers)
                places = slice(*kept.searchsorted([start, stop]))
                labels[start:stop], kept_costs[places] = _argmin_rows(costs), costs[kept[places] - start]

        in_parts(assign_part, n_rows, work)
        return labels, kept_costs

    def distances(self, points: Points, centers: Floats, labels: Ints) -> Floats:
        """How far each row is from its own centre."""
        is_sparse, own = sparse.issparse(points.values), np.empty(len(points))
        measure = self._sparse_distances if is_sparse else self._dense_distances
        step = _block_rows(centers) if is_sparse else max(BLOCK_CELLS // centers.shape[1], 1)
        for start in range(0, len(points), step):
            stop = min(start + step, len(points))
            own[start:stop] = measure(points.row_range(start, stop), centers, labels[start:stop])
        return own

    def lengths(self, offsets: Matrix) -> Floats:
        return squared_norms(self.whiten(offsets))

    def centers(self, sums: ClusterSums) -> Floats:
        return sums.means()

    def variance(self, points: Points) -> float:
        """The total variance of the whitened points."""
        return float(points.variance.sum()) or 1.0

    def mean_distance(self, points: Points) -> float:
        """The mean distance between two rows, in which penalties are measured."""
        return 2 * self.variance(points)

    def center_shift(self, moves: Floats, points: Points) -> float:
        """The squared moves of the centres, as a share of a column's mean variance."""
        return float(np.vdot(moves, self.apply_weights(moves))) * len(points.mean) / self.variance(points)

    def penalties(self, points: Points, pairs: Pairs) -> Floats:
        """What it costs to break each constraint."""
        return pairs.weight * self.mean_distance(points)

    def learn(self, sums: ClusterSums, pairs: Pairs) -> None:
        """Adapt the metric to the clusters, if it `learns`."""

    def distortion(self, points: Points, centers: Floats, labels: Ints) -> float:
        """The part of the objective that has nothing to do with constraints."""
        return float(self.distances(points, centers, labels).sum())

    def _dense_distances(self, points: Points, centers: Floats, labels: Ints) -> Floats:
        offsets = points.values - centers[labels]
        if points.gaps is not None:
            offsets[points.gaps.nonzero()] = 0
        return self.lengths(offsets)

    def _sparse_distances(self, points: Points, centers: Floats, labels: Ints) -> Floats:
        """By way of the origin, since a row less its centre would be dense."""
        costs = self.costs(points, np.vstack([centers, np.zeros(centers.shape[1])]))
        known = points.values if points.gaps is None else points.values - points.values * points.gaps
        lengths = self.lengths(known)
        own = costs[np.arange(len(labels)), labels] - costs[:, -1] + lengths
        return np.where(own > 1e-12 * lengths, own, 0)

    def _cost_of_gaps(self, points: Points, centers: Floats) -> Floats:
        offsets = centers - points.mean
        return points.gaps @ (offsets * self.apply_weights(offsets)).T


class Manhattan(SquaredEuclidean):
    """Absolute differences and medians."""

    def costs(self, points: Points, centers: Floats) -> Floats:
        X = points.values
        costs = _sparse_manhattan(X, centers) if sparse.issparse(X) else cdist(X, centers, "cityblock")
        return costs if points.gaps is None else costs - points.gaps @ np.abs(centers - points.mean).T

    def lengths(self, offsets: Matrix) -> Floats:
        return abs(offsets).sum(axis=1)

    def centers(self, sums: ClusterSums) -> Floats:
        centers = sums.means()
        for cluster in sums.sizes.nonzero()[0]:
            centers[cluster] = _medians(sums.points[(sums.labels == cluster).nonzero()[0]])
        return centers

    def mean_distance(self, points: Points) -> float:
        # The mean absolute difference of two normal draws.
        return float(2 * np.sqrt(points.variance / np.pi).sum()) or 1.0


def squared_norms(X: Matrix) -> Floats:
    """Not `squared_lengths`, which adds in another order: rounding decides between rows that are equally far."""
    return (X * X).sum(axis=1) if sparse.issparse(X) else np.vecdot(X, X)


def _block_rows(centers: Floats) -> int:
    """Each block pays for preparing the centres, so its costs are no smaller than they are."""
    return max(BLOCK_CELLS // len(centers), centers.shape[1])


def _sparse_manhattan(X: Matrix, centers: Floats) -> Floats:
    """Less each centre's own length, a distance depends on the stored cells alone."""
    rows = np.arange(X.shape[0]).repeat(np.diff(X.indptr))
    changes = (np.abs(X.data - center[X.indices]) - np.abs(center[X.indices]) for center in centers)
    return np.column_stack([np.bincount(rows, cells, X.shape[0]) for cells in changes]) + np.abs(centers).sum(axis=1)


def _medians(points: Points) -> Floats:
    medians = np.zeros(len(points.mean))
    columns = np.arange(len(medians))
    if sparse.issparse(points.values):  # A column that is mostly zero has the median zero.
        columns = columns[2 * np.bincount(points.values.indices, minlength=len(medians)) >= len(points)]
        points = points.columns(columns)
    cells = dense(points.values).T.copy()
    if points.gaps is not None:
        cells[points.gaps.T.nonzero()] = np.nan
    cells.sort(axis=1)
    known, lines = len(points) - np.isnan(cells).sum(axis=1), np.arange(len(cells))
    middle = (cells[lines, (known - 1) // 2] + cells[lines, known // 2]) / 2
    medians[columns] = np.where(known > 0, middle, points.mean)
    return medians


@vectorized
def _dense_costs(X: Floats, centers: Floats, weighted: Floats, mean: Floats) -> Floats:
    """Two rows against four centres at a time stay in registers. BLAS is slower on so thin a product."""
    n_rows, k = len(X), len(centers)
    constants, costs = np.zeros(k), np.empty((n_rows, k))
    for c in range(k):
        for j in range(len(mean)):
            constants[c] += weighted[c, j] * (centers[c, j] + mean[j])
    for upper in range(0, n_rows, 2):
        lower = min(upper + 1, n_rows - 1)
        x, z = X[upper], X[lower]
        for a in range(0, k, 4):
            b, c, d = min(a + 1, k - 1), min(a + 2, k - 1), min(a + 3, k - 1)
            wa, wb, wc, wd = weighted[a], weighted[b], weighted[c], weighted[d]
            xa = xb = xc = xd = za = zb = zc = zd = 0.0
            for j in range(len(x)):
                xa, xb, xc, xd = xa + x[j] * wa[j], xb + x[j] * wb[j], xc + x[j] * wc[j], xd + x[j] * wd[j]
                za, zb, zc, zd = za + z[j] * wa[j], zb + z[j] * wb[j], zc + z[j] * wc[j], zd + z[j] * wd[j]
            costs[upper, a], costs[lower, a] = constants[a] - 2 * xa, constants[a] - 2 * za
            costs[upper, b], costs[lower, b] = constants[b] - 2 * xb, constants[b] - 2 * zb
            costs[upper, c], costs[lower, c] = constants[c] - 2 * xc, constants[c] - 2 * zc
            costs[upper, d], costs[lower, d] = constants[d] - 2 * xd, constants[d] - 2 * zd
    return costs


@compiled
def _argmin_rows(costs: Floats) -> Ints:
    """`argmin(axis=1)`, which NumPy does slowly on short rows."""
    labels = np.empty(len(costs), np.intp)
    for i in range(len(costs)):
        best, lowest = 0, np.inf
        for c in range(costs.shape[1]):
            best = c if costs[i, c] < lowest else best
            lowest = min(lowest, costs[i, c])
        labels[i] = best
    return labels
