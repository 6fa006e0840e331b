"""What every clusterer of rows shares: input checks, the names of clusters, and `predict`."""

import warnings
from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from ssac.constrained.constraints.supervision import MAX_WEIGHT, Pairs, Supervision
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import PointEncoder, Points
from ssac.core.errors import SsacError
from ssac.core.labels import UNLABELED
from ssac.core.parameters import between, one_of, whole
from ssac.core.types import Floats, Ints, Seed
from ssac.encoding.estimator import Estimator
from ssac.encoding.frames import new_matrix

DEFAULT_CLUSTERS = 8  # As in scikit-learn's KMeans.
CLUSTER_COUNT = whole(1) | one_of(None)
WEIGHT = between(0, MAX_WEIGHT)


class RowClusterer(ClusterMixin, Estimator, ABC):
    """Needs the parameters `n_clusters` and `unlabeled`."""

    cluster_centers_: Floats
    _metric: SquaredEuclidean

    @abstractmethod
    def _fit(self, points: Points, supervision: Supervision, k: int) -> Ints:
        """Learn what `_assign` needs, and return each row's cluster."""

    def _assign(self, points: Points) -> Ints:
        return self._metric.nearest(points, self.cluster_centers_)

    def _reorder(self, order: Ints) -> None:
        """Cluster `order[i]` becomes cluster `i`."""
        self.cluster_centers_ = self.cluster_centers_[order]

    def fit(self, X: Any, y: Any = None, must_link: Any = None, cannot_link: Any = None) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : array, sparse matrix or frame of shape (n_samples, n_features)
            May hold gaps and nominal columns. Numeric columns are taken in the units given.
        y : array of shape (n_samples,), default=None
            Seeds: the class of some rows, and None, NaN or `unlabeled` for the others.
        must_link, cannot_link : list of (i, j) or of (i, j, weight), default=None
            The positions of two rows that belong together, or apart.
        """
        matrix = self._fit_matrix(X, y)
        n_rows = matrix.shape[0]
        seeds = self._fit_seeds(y, n_rows)
        supervision = Supervision(seeds, len(self.classes_), Pairs.read(must_link, cannot_link, n_rows))
        k = int(self.n_clusters or len(self.classes_) or DEFAULT_CLUSTERS)
        self.n_clusters_ = checked_count(k, n_rows, len(self.classes_))
        self.encoder_ = PointEncoder()
        labels = self._fit(self.encoder_.fit(matrix, self.columns_.n_levels), supervision, k)
        if supervision.n_classes:
            order = order_by_seeds(labels, supervision, k)
            self._reorder(order)
            labels = order.argsort()[labels]
        broken = supervision.pairs.broken(labels)
        self.labels_ = labels
        self.broken_pairs_ = np.array([supervision.pairs.first[broken], supervision.pairs.second[broken]]).T
        warn_of_empty_clusters(labels, k)
        return self

    def fit_predict(self, X: Any, y: Any = None, must_link: Any = None, cannot_link: Any = None) -> Ints:
        """Fit, with seeds and constraints as in `fit`, and return `labels_`."""
        return self.fit(X, y, must_link, cannot_link).labels_

    def predict(self, X: Any) -> Ints:
        """The cluster of each row, by its attributes alone."""
        matrix = new_matrix(self, X)
        return self._assign(self.encoder_.encode(matrix))

    def _fit_seeds(self, y: Any, n_rows: int) -> Ints:
        if y is None:
            self.classes_ = np.empty(0, np.intp)
            return np.full(n_rows, UNLABELED)
        # With the number of clusters given, seeds for a single class are no sign of a mistake.
        return self._fit_labels(y, n_rows, allow_one_class=bool(self.n_clusters))


def checked_count(k: int, n_rows: int, n_classes: int) -> int:
    if k > n_rows:
        raise SsacError(f"{k} clusters need {k} rows, but n_samples={n_rows}. Lower n_clusters.")
    if k < n_classes:
        raise SsacError(
            f"The seeds in y name {n_classes} classes, more than n_clusters={k}. "
            "Raise n_clusters, or leave y out if it holds no seeds."
        )
    return k


def warn_of_empty_clusters(labels: Ints, k: int) -> None:
    if (found := np.count_nonzero(np.bincount(labels))) < k:
        message = f"Only {found} of the {k} clusters have rows. X may hold too few distinct rows."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def generator(random_state: Seed) -> np.random.Generator:
    """Seeding a `RandomState` would cost as much as a small fit."""
    if isinstance(random_state, Integral):
        return np.random.default_rng(int(random_state))
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def order_by_seeds(labels: Ints, supervision: Supervision, k: int) -> Ints:
    """The cluster that best matches each class's seeds, and then the other clusters."""
    seeded = supervision.seeds >= 0
    shared = np.bincount(supervision.seeds[seeded] * k + labels[seeded], minlength=k * k).reshape(k, k)
    return linear_sum_assignment(shared + np.eye(k) / (k + 1), maximize=True)[1]
