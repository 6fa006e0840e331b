"""The metrics that MPCKMeans learns. One metric serves all clusters."""

import numpy as np
from scipy import sparse

from ssac.constrained.constraints.supervision import Pairs
from ssac.constrained.engine.cluster_sums import ClusterSums
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.errors import SsacError
from ssac.core.matrices import dense, reciprocal, scale_columns, scale_rows, squared
from ssac.core.types import Floats, Ints, Matrix

MAX_FULL_COLUMNS = 2000  # Every round decomposes a square matrix of this side.
# The share of the scatter that comes from the columns' ranges, or a column that the clusters split cleanly would
# outweigh all the rest.
SHRINKAGE = 0.1
MIN_EIGENVALUE = 1e-4  # As a share of the largest, so that collinear columns get no unbounded weight.
# The clusters' own scatter only confirms them, so it counts as no more than this many must-links.
WITHIN_WEIGHT = 20


class DiagonalMetric(SquaredEuclidean):
    """A weight for each column: the inverse of its spread within clusters and across must-links."""

    learns = True

    def __init__(self, points: Points) -> None:
        # Ranges free the result from the columns' units, and unlike variances do not inflate rare pixels.
        ranges = points.ranges()
        self._varies = ranges > 0
        self._prior = np.where(self._varies, ranges, 1.0) ** 2
        self._set_weights(self._shrunk(points.variance, 1.0))

    def whiten(self, X: Matrix) -> Matrix:
        return scale_columns(X, np.sqrt(self.weights))

    def apply_weights(self, offsets: Floats) -> Floats:
        return offsets * self.weights

    def variance(self, points: Points) -> float:
        return float(points.variance @ self.weights) or 1.0

    def penalties(self, points: Points, pairs: Pairs) -> Floats:
        """Dearer for a must-link between far rows, and for a cannot-link between near ones."""
        mean_distance = self.mean_distance(points)
        lengths = np.minimum(self.lengths(_differences(points, pairs)), 2 * mean_distance)
        return pairs.weight * (mean_distance / 2 + np.where(pairs.must, lengths, 2 * mean_distance - lengths))

    def learn(self, sums: ClusterSums, pairs: Pairs) -> None:
        self._set_weights(self._shrunk(self._pooled_scatter(sums, pairs), SHRINKAGE))

    def distortion(self, points: Points, centers: Floats, labels: Ints) -> float:
        return super().distortion(points, centers, labels) - len(points) * self._log_determinant()

    def _pooled_scatter(self, sums: ClusterSums, pairs: Pairs, within_weight: float = WITHIN_WEIGHT) -> Floats:
        """The scatter of rows about their centres, pooled with the scatter across must-links."""
        points, links = sums.points, pairs[pairs.must]
        within = self._total(points) - self._scatter(sums.means() - points.mean, sums.sizes / len(points))
        linked = self._scatter(_differences(points, links), links.weight / 2)
        return (within_weight * within + linked) / (within_weight + links.weight.sum())

    def _total(self, points: Points) -> Floats:
        return points.variance

    def _scatter(self, offsets: Matrix, weights: Floats) -> Floats:
        return weights @ squared(offsets)

    def _shrunk(self, variances: Floats, shrinkage: float) -> Floats:
        """Shrink towards the columns' squared ranges."""
        variances = np.maximum(variances, 0)
        typical = (variances / self._prior).sum() / max(self._varies.sum(), 1)
        return (1 - shrinkage) * variances + shrinkage * max(typical, 1e-12) * self._prior

    def _set_weights(self, spread: Floats) -> None:
        self.weights = np.where(self._varies, 1 / spread, 0)

    def _log_determinant(self) -> float:
        return float(np.log(self.weights[self._varies]).sum())


class FullMetric(DiagonalMetric):
    """A whole matrix, which also undoes the correlation of columns within clusters."""

    def __init__(self, points: Points) -> None:
        if (width := len(points.mean)) > MAX_FULL_COLUMNS:
            raise SsacError(
                f"A full metric takes at most {MAX_FULL_COLUMNS} columns, not {width}. "
                "Use the diagonal or the cosine metric."
            )
        super().__init__(points)
        X, n_rows = points.values, len(points)
        if sparse.issparse(X):
            self._covariance = dense(X.T @ X) / n_rows - np.outer(points.mean, points.mean)
        else:
            self._covariance = (centred := X - points.mean).T @ centred / n_rows

    def whiten(self, X: Matrix) -> Matrix:
        return X @ self._root

    def apply_weights(self, offsets: Floats) -> Floats:
        return offsets @ self.weights

    def variance(self, points: Points) -> float:
        return float(np.vdot(self._covariance, self.weights)) or 1.0

    def learn(self, sums: ClusterSums, pairs: Pairs) -> None:
        spread = self._pooled_scatter(sums, pairs)
        shrunk = (1 - SHRINKAGE) * spread
        np.fill_diagonal(shrunk, self._shrunk(spread.diagonal(), SHRINKAGE))
        self._set_weights(shrunk)

    def _total(self, points: Points) -> Floats:
        return self._covariance

    def _scatter(self, offsets: Matrix, weights: Floats) -> Floats:
        return dense(scale_rows(offsets, weights).T @ offsets)

    def _set_weights(self, spread: Floats) -> None:
        scale = np.sqrt(self._prior)
        values, vectors = np.linalg.eigh((np.diag(spread) if spread.ndim == 1 else spread) / np.outer(scale, scale))
        self._values = np.maximum(values, values[-1] * MIN_EIGENVALUE)
        self._root = vectors / np.sqrt(self._values) * np.where(self._varies, 1 / scale, 0)[:, None]
        self.weights = self._root @ self._root.T

    def _log_determinant(self) -> float:
        return -float(np.log(self._values).sum())

    def _cost_of_gaps(self, points: Points, centers: Floats) -> Floats:
        """What is saved when each gap takes the centre's own value in place of the mean."""
        saved = np.zeros((len(points), len(centers)))
        rows = np.diff(points.gaps.indptr).nonzero()[0]
        X, known = dense(points.values[rows]), 1 - dense(points.gaps[rows])
        for cluster, center in enumerate(centers):
            saved[rows, cluster] = self.lengths(X - center) - self.lengths((X - center) * known)
        return saved


class CosineMetric(DiagonalMetric):
    """Rows and centres of unit length under weights for the columns. Distance is 2 - 2 cos."""

    def __init__(self, points: Points) -> None:
        self.weights = np.ones(len(points.mean))

    def project(self, points: Points) -> Points:
        return Points.of(self._unit_rows(points.values))

    def centers(self, sums: ClusterSums) -> Floats:
        return self._unit_rows(sums.means())

    def learn(self, sums: ClusterSums, pairs: Pairs) -> None:
        total = sums.points.variance
        prior = SHRINKAGE * total.mean() or 1.0
        # Most words are in no must-link, so here a link counts as one row.
        spread = self._pooled_scatter(sums, pairs, len(sums.points))
        self.weights = (total + prior) / (np.maximum(spread, 0) + prior)

    def costs(self, points: Points, centers: Floats) -> Floats:
        # A row's length does not change which centre is nearest, so new rows need no scaling.
        return points.values @ (-2 * self.apply_weights(centers).T)

    def _sparse_distances(self, points: Points, centers: Floats, labels: Ints) -> Floats:
        plain = self.lengths(points.values) + self.lengths(centers)[labels]
        own = plain + self.costs(points, centers)[np.arange(len(labels)), labels]
        return np.where(own > 1e-12, own, 0)

    def _log_determinant(self) -> float:
        return 0.0  # Unit rows make the scale of the weights irrelevant.

    def _unit_rows(self, X: Matrix) -> Matrix:
        return scale_rows(X, reciprocal(np.sqrt(squared(X) @ self.weights)))


def _differences(points: Points, pairs: Pairs) -> Matrix:
    return points.values[pairs.first] - points.values[pairs.second]
