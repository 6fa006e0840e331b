"""The base of the k-means estimators, and those that start from what is known or never go against it."""

from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from typing import ClassVar

import numpy as np

from ssac.constrained.base import CLUSTER_COUNT, RowClusterer, generator
from ssac.constrained.constraints.supervision import Supervision
from ssac.constrained.engine.assignment import AssignmentRule, HardConstraints
from ssac.constrained.engine.loop import run_kmeans
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.parameters import Allowed, between, whole
from ssac.core.types import Ints, Seed


class KMeansBase(RowClusterer):
    """Subclasses differ only in the metric and the assignment rule that they hand to the one loop."""

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "n_clusters": CLUSTER_COUNT,
        "n_init": whole(1),
        "max_iter": whole(1),
        "tol": between(0),
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-4,
        unlabeled: object = -1,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _new_metric(self, points: Points) -> SquaredEuclidean:
        return SquaredEuclidean()

    @abstractmethod
    def _new_rule(self, supervision: Supervision, k: int, rng: np.random.Generator) -> AssignmentRule: ...

    def _fit(self, points: Points, supervision: Supervision, k: int) -> Ints:
        rng = generator(self.random_state)
        metric, rule = self._new_metric(points), self._new_rule(supervision, k, rng)
        runs = (run_kmeans(points, k, copy(metric), rule, rng, self.max_iter, self.tol) for _ in range(self.n_init))
        best = next(runs) if self.n_init == 1 else min(runs, key=lambda run: run.objective(points, rule))
        self.cluster_centers_, self._metric = best.centers, best.metric
        self.n_iter_, self.termination_condition_ = best.n_iter, best.termination
        return best.labels


class SeededKMeans(KMeansBase):
    """K-means that starts at the centres of the seeds, and discovers the clusters that have none.

    Seeds and pairs only choose the start, so a wrong one is left behind.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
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
    ConstrainedKMeans : Keeps every seed in its class.

    References
    ----------
    Basu, Banerjee and Mooney (2002). Sections 3a and 3d of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X = [[0.0], [1.0], [9.0], [10.0], [20.0], [21.0]]
    >>> SeededKMeans(3, random_state=0).fit_predict(X, ["b", None, "a", None, None, None]).tolist()
    [1, 1, 0, 0, 2, 2]
    """

    def _new_rule(self, supervision: Supervision, k: int, rng: np.random.Generator) -> AssignmentRule:
        return AssignmentRule(supervision)


class COPKMeans(KMeansBase):
    """K-means that never breaks a constraint. Seeds are hard too, and weights above 0 make no difference.

    If the constraints cannot be met, `fit` raises an error that names the rows at fault. It says whether
    no solution exists, or the bounded search found none.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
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
    PCKMeans : Takes constraints that may be wrong.

    References
    ----------
    Wagstaff, Cardie, Rogers and Schroedl (2001). Section 2a of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> labels = COPKMeans(2).fit_predict([[0.0], [10.0], [5.0]], cannot_link=[(2, 0), (2, 1)])
    >>> bool(labels[0] == labels[1] != labels[2])
    True
    """

    def _new_rule(self, supervision: Supervision, k: int, rng: np.random.Generator) -> AssignmentRule:
        return HardConstraints(supervision, k, rng)


class ConstrainedKMeans(COPKMeans):
    """Seeded k-means in which no seed ever leaves its class.

    A fixed seed is a hard constraint, so this is `COPKMeans` under the name that it has for seeds.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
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
    SeededKMeans : Lets a wrong seed go.

    References
    ----------
    Basu, Banerjee and Mooney (2002). Sections 3a and 3d of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> ConstrainedKMeans().fit_predict([[0.0], [1.0], [8.0], [9.0], [10.0]], [0, 0, 0, -1, 1]).tolist()
    [0, 0, 0, 1, 1]
    """
