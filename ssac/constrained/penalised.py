"""K-means and k-medians that may break a constraint, at a price."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ssac.constrained.base import WEIGHT
from ssac.constrained.constraints.supervision import Supervision
from ssac.constrained.engine.assignment import AssignmentRule, SoftConstraints
from ssac.constrained.engine.learnt_metrics import CosineMetric, DiagonalMetric, FullMetric
from ssac.constrained.engine.metrics import Manhattan, SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.constrained.kmeans import KMeansBase
from ssac.core.parameters import Allowed, one_of
from ssac.core.types import Floats, Seed

METRICS = {"diagonal": DiagonalMetric, "full": FullMetric, "cosine": CosineMetric}


class PCKMeans(KMeansBase):
    """K-means with a price on each broken must-link and cannot-link.

    Constraints may contradict each other: the cheaper ones give way.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
    weight : float, default=1.0
        The price of a broken constraint or a stray seed, in mean distances between two rows.
        A pair's own weight multiplies it.
    n_init : int, default=1
        The number of starts. The run with the lowest objective is kept.
    max_iter : int, default=300
        The most rounds of one run.
    tol : float, default=1e-4
        Stop when the centres' squared moves fall below this share of a column's mean variance.
    unlabeled : object, default=-1
        Marks a row of `y` that is no seed, as None and NaN do.
    random_state : int or RandomState, default=None
        Seeds the start.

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
    n_iter_ : int
        The rounds of the kept run.
    termination_condition_ : {"converged", "max_iter"}
        Why it stopped.

    See Also
    --------
    ask_pairs : Chooses the pairs to ask about.

    References
    ----------
    Basu, Banerjee and Mooney (2004). Section 3b of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X = [[0.0], [1.0], [5.0], [9.0], [10.0]]
    >>> labels = PCKMeans(2, random_state=0).fit_predict(X, must_link=[(2, 4)], cannot_link=[(0, 2)])
    >>> (labels == labels[2]).tolist()
    [False, False, True, True, True]
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"weight": WEIGHT}

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        weight: float = 1.0,
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-4,
        unlabeled: object = -1,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters, n_init=n_init, max_iter=max_iter, tol=tol, unlabeled=unlabeled, random_state=random_state
        )
        self.weight = weight

    def _new_rule(self, supervision: Supervision, k: int, rng: np.random.Generator) -> AssignmentRule:
        return SoftConstraints(supervision, self.weight)


class MPCKMeans(PCKMeans):
    """PCKMeans that also learns the distance, from the clusters and the must-links.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
    metric : {"diagonal", "full", "cosine"}, default="diagonal"
        A weight for each column; a matrix, for at most 2000 columns; or weighted cosines, for sparse text.
        The first two do not depend on the columns' units.
    weight : float, default=1.0
        The price of a broken constraint or a stray seed, in mean distances between two rows.
        A pair's own weight multiplies it.
    n_init : int, default=1
        The number of starts. The run with the lowest objective is kept.
    max_iter : int, default=300
        The most rounds of one run.
    tol : float, default=1e-4
        Stop when the centres' squared moves fall below this share of a column's mean variance.
    unlabeled : object, default=-1
        Marks a row of `y` that is no seed, as None and NaN do.
    random_state : int or RandomState, default=None
        Seeds the start.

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
    metric_ : ndarray of shape (n_columns,) or (n_columns, n_columns)
        The learnt weights.
    n_iter_ : int
        The rounds of the kept run.
    termination_condition_ : {"converged", "max_iter"}
        Why it stopped.

    See Also
    --------
    PCKMeans : Keeps the Euclidean distance.

    References
    ----------
    Bilenko, Basu and Mooney (2004). Sections 3c and 3e of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X = [[0.0, 0], [0.1, 900], [0.0, 400], [1.0, 100], [1.1, 800], [1.0, 500]]
    >>> model = MPCKMeans(2, random_state=0).fit(X, must_link=[(0, 1), (3, 4)], cannot_link=[(0, 3)])
    >>> (model.labels_ == model.labels_[0]).tolist()
    [True, True, True, False, False, False]
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"metric": one_of(*METRICS)}

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        metric: str = "diagonal",
        weight: float = 1.0,
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-4,
        unlabeled: object = -1,
        random_state: Seed = None,
    ) -> None:
        super().__init__(n_clusters, weight=weight, n_init=n_init, max_iter=max_iter, tol=tol)
        self.metric = metric
        self.unlabeled = unlabeled
        self.random_state = random_state

    @property
    def metric_(self) -> Floats:
        return self._metric.weights  # type: ignore[attr-defined]

    def _new_metric(self, points: Points) -> SquaredEuclidean:
        return METRICS[self.metric](points)


class ConstrainedKMedians(PCKMeans):
    """PCKMeans with Manhattan distances and medians, which wild values hardly move.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
    weight : float, default=1.0
        The price of a broken constraint or a stray seed, in mean distances between two rows.
        A pair's own weight multiplies it.
    n_init : int, default=1
        The number of starts. The run with the lowest objective is kept.
    max_iter : int, default=300
        The most rounds of one run.
    tol : float, default=1e-4
        Stop when the centres' squared moves fall below this share of a column's mean variance.
    unlabeled : object, default=-1
        Marks a row of `y` that is no seed, as None and NaN do.
    random_state : int or RandomState, default=None
        Seeds the start.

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
    n_iter_ : int
        The rounds of the kept run.
    termination_condition_ : {"converged", "max_iter"}
        Why it stopped.

    See Also
    --------
    PCKMeans : Uses squared distances and means.

    References
    ----------
    Section 3h of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [20.0], [21.0], [30.0]]
    >>> ConstrainedKMedians().fit(X, [0, -1, -1, 1, -1, -1]).cluster_centers_.tolist()
    [[1.0], [21.0]]
    """

    def _new_metric(self, points: Points) -> SquaredEuclidean:
        return Manhattan()
