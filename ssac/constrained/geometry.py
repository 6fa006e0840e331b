"""How far a row is from a centre, and where a cluster's centre lies."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ssac.constrained.points import Points
from ssac.constrained.products import least, squared_distances, squared_lengths
from ssac.constrained.supervision import Pairs
from ssac.constrained.tally import Tally
from ssac.core.columns import dense
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints, Matrix

BLOCK_CELLS = 1 << 17
PRODUCTS_PER_CELL = 32  # Products are cheap, so a thread needs many of them to pay.


class Euclidean:
    """Squared distances and means. Holds no rows, so that a fitted model can keep it."""

    learns = False

    def place(self, points: Points) -> Points:
        """The points as this geometry sees them."""
        return points

    def stretch(self, X: Matrix) -> Matrix:
        """Coordinates in which the distance is the plain Euclidean one."""
        return X

    def weigh(self, offsets: Floats) -> Floats:
        """Multiply by the metric."""
        return offsets

    def costs(self, points: Points, centers: Floats) -> Floats:
        """Rows by centres, over the known cells, less each row's own distance from the mean."""
        costs = squared_distances(points.values, centers, self.weigh(centers - points.mean), points.mean)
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
            return least(costs), costs.take(kept, axis=0)
        labels, kept_costs = np.empty(n_rows, np.intp), np.empty((len(kept), len(centers)))

        def assign_part(part: slice) -> None:
            for start in range(part.start, part.stop, step):
                stop = min(start + step, part.stop)
                costs = self.costs(points.between(start, stop), centers)
                places = slice(*kept.searchsorted([start, stop]))
                labels[start:stop], kept_costs[places] = least(costs), costs[kept[places] - start]

        in_parts(assign_part, n_rows, work)
        return labels, kept_costs

    def distances(self, points: Points, centers: Floats, labels: Ints) -> Floats:
        """How far each row is from its own centre."""
        is_sparse, own = sparse.issparse(points.values), np.empty(len(points))
        measure = self._sparse_distances if is_sparse else self._dense_distances
        step = _block_rows(centers) if is_sparse else max(BLOCK_CELLS // centers.shape[1], 1)
        for start in range(0, len(points), step):
            stop = min(start + step, len(points))
            own[start:stop] = measure(points.between(start, stop), centers, labels[start:stop])
        return own

    def lengths(self, offsets: Matrix) -> Floats:
        return squared_lengths(self.stretch(offsets))

    def centers(self, tally: Tally) -> Floats:
        return tally.means()

    def variance(self, points: Points) -> float:
        """The total variance of the stretched points."""
        return float(points.variance.sum()) or 1.0

    def unit(self, points: Points) -> float:
        """The mean distance between two rows, in which penalties are measured."""
        return 2 * self.variance(points)

    def shift(self, moves: Floats, points: Points) -> float:
        """The squared moves of the centres, as a share of a column's mean variance."""
        return float(np.vdot(moves, self.weigh(moves))) * len(points.mean) / self.variance(points)

    def prices(self, points: Points, pairs: Pairs) -> Floats:
        """What it costs to break each constraint."""
        return pairs.weight * self.unit(points)

    def learn(self, tally: Tally, pairs: Pairs) -> None:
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
        return points.gaps @ (offsets * self.weigh(offsets)).T


class Manhattan(Euclidean):
    """Absolute differences and medians."""

    def costs(self, points: Points, centers: Floats) -> Floats:
        X = points.values
        costs = _sparse_manhattan(X, centers) if sparse.issparse(X) else cdist(X, centers, "cityblock")
        return costs if points.gaps is None else costs - points.gaps @ np.abs(centers - points.mean).T

    def lengths(self, offsets: Matrix) -> Floats:
        return abs(offsets).sum(axis=1)

    def centers(self, tally: Tally) -> Floats:
        centers = tally.means()
        for cluster in tally.sizes.nonzero()[0]:
            centers[cluster] = _medians(tally.points[(tally.labels == cluster).nonzero()[0]])
        return centers

    def unit(self, points: Points) -> float:
        # The mean absolute difference of two normal draws.
        return float(2 * np.sqrt(points.variance / np.pi).sum()) or 1.0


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
