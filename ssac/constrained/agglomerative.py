"""Hierarchical clustering under constraints."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ssac.constrained.base import CLUSTER_COUNT, WEIGHT, RowClusterer
from ssac.constrained.constraints.supervision import Supervision
from ssac.constrained.engine import ward
from ssac.constrained.engine.cluster_sums import ClusterSums
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.errors import SsacError
from ssac.core.parameters import Allowed
from ssac.core.types import Ints

MAX_ROWS = 20_000  # The costs of all merges then take 3.2 GB.


class ConstrainedAgglomerative(RowClusterer):
    """Ward's clustering, where must-links make a merge cheaper and cannot-links make it dearer.

    Time and memory grow with the square of the rows, so it takes at most 20,000. A gap counts as its
    column's mean in the merges. `predict` gives the cluster with the nearest centre.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
    weight : float, default=1.0
        The price of a broken constraint or a stray seed, in mean distances between two rows.
        A pair's own weight multiplies it.
    unlabeled : object, default=-1
        Marks a row of `y` that is no seed, as None and NaN do.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster. Cluster `i` is that of `classes_[i]`; any later ones have no seed.
    classes_ : ndarray
        The classes among the seeds.
    n_clusters_ : int
        The number of clusters.
    broken_pairs_ : ndarray of shape (n_broken, 2)
        The pairs whose constraint `labels_` breaks.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        A nominal column has one entry for each level.
    children_ : ndarray of shape (n_samples - 1, 2)
        The whole tree, as in scikit-learn: merge `i` makes node `n_samples + i`.

    See Also
    --------
    PCKMeans : Lowers the same objective, and takes any number of rows.

    References
    ----------
    Section 3f of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X = [[0.0], [1.0], [5.0], [9.0], [10.0]]
    >>> labels = ConstrainedAgglomerative(2).fit_predict(X, must_link=[(2, 4)])
    >>> (labels == labels[2]).tolist()
    [False, False, True, True, True]
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"n_clusters": CLUSTER_COUNT, "weight": WEIGHT}

    def __init__(self, n_clusters: int | None = None, *, weight: float = 1.0, unlabeled: object = -1) -> None:
        self.n_clusters = n_clusters
        self.weight = weight
        self.unlabeled = unlabeled

    def _fit(self, points: Points, supervision: Supervision, k: int) -> Ints:
        if len(points) > MAX_ROWS:
            raise SsacError(f"Agglomerative clustering takes at most {MAX_ROWS} rows, not {len(points)}. Use PCKMeans.")
        self._metric, pairs = SquaredEuclidean(), supervision.all_as_pairs()
        penalties = self.weight * self._metric.penalties(points, pairs)
        self.children_ = ward.merge(points.centred(), np.ones(len(points)), pairs, penalties)
        labels = ward.cut(self.children_, k)
        self.cluster_centers_ = ClusterSums(points, k).update(labels).means()
        return labels
