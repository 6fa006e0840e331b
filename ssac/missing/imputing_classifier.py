"""Algorithm 3 of the thesis."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ssac.attributes.ties import TieBreaker
from ssac.classifiers.base import base_learner, fit_base
from ssac.classifiers.c45 import C45
from ssac.core.matrices import dense
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.scans import summarise
from ssac.core.types import Floats, Ints, Matrix, Seed
from ssac.learning.iterative import IterativeClassifier
from ssac.missing.closest_fit import find_clusters
from ssac.missing.donors import Donors
from ssac.missing.imputer import rows_with_gaps


class ImputingClassifier(IterativeClassifier):
    """Improves the imputation, the classifier and the attribute clusters in turn.

    Each round clusters the attributes given the labels so far, fills the gaps by limited global closest fit among
    all rows, trains on the labelled rows, and labels those of which it is most sure. It has the limits of
    `ClosestFitImputer`.

    Parameters
    ----------
    estimator : classifier, default=None
        The base learner, which is copied. None means `ssac.classifiers.C45`.
    n_clusters : int, default=None
        None means one cluster for every five attributes.
    max_iter : int, default=10
        The number of rounds. Each labels an equal part of the unlabelled rows.
    threshold : float, default=0.0
        The least probability with which a row is labelled.
    unlabeled : object, default=-1
        The value of `y` that means no label, besides None and NaN.
    random_state : int or RandomState, default=None
        Seeds the base learner. The algorithm itself draws nothing.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    clusters_ : ndarray of shape (n_features_in_,)
        Each attribute's final cluster, or -1 if it does not vary.
    filled_ : ndarray of shape (n_samples, n_features_in_)
        The training table after the last imputation. A nominal cell holds its level's position in `columns_.levels`.
    transduction_ : ndarray of shape (n_samples,)
        The final label of each training row.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round that labelled each row: 0 if its label was given, and -1 if it never got one.
    n_iter_ : int
    termination_condition_ : {"all_labeled", "max_iter", "no_change"}

    See Also
    --------
    ssac.ClosestFitImputer : The imputation alone.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", section 5.1.1.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ssac.missing import ImputingClassifier
    >>> X, truth = load_iris(return_X_y=True)
    >>> X[::7, 3] = float("nan")
    >>> y = [label if row % 5 == 0 else None for row, label in enumerate(truth)]
    >>> bool(ImputingClassifier().fit(X, y).score(X, truth) > 0.85)
    True
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"n_clusters": whole(1) | one_of(None)}

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_clusters: int | None = None,
        max_iter: int = 10,
        threshold: float = 0.0,
        unlabeled: Any = -1,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            estimator, max_iter=max_iter, threshold=threshold, unlabeled=unlabeled, random_state=random_state
        )
        self.n_clusters = n_clusters

    def _fit(self, X: Matrix, y: Ints) -> None:
        estimator = base_learner(self.estimator, C45, self.random_state)
        self._strategy = _Refilling(X, len(self.classes_), self.columns_.n_levels, estimator, self.n_clusters)
        self._grow(self._strategy, y, self._strategy.ties)
        self.clusters_, self.filled_ = self._strategy.clusters, self._strategy.filled

    def _log_scores(self, X: Matrix) -> Floats:
        return self._strategy.scores(self._strategy.fill(dense(X)))


class _Refilling:
    """The loop's strategy: new labels give new clusters, and those give new fills to train on."""

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints, estimator: Any, n_clusters: int | None) -> None:
        self.y, self.summary = np.full(X.shape[0], -1), summarise(X)
        self.donors = Donors(X, self.y, n_levels, self.summary)
        self.X, self.ties = dense(X), TieBreaker(X)
        self.n_classes, self.n_levels, self.estimator, self.n_clusters = n_classes, n_levels, estimator, n_clusters

    def learn(self, rows: Ints, labels: Ints, teachers: Ints) -> None:
        self.y[rows] = labels
        self.clusters = find_clusters(self.X, self.y, self.n_levels, self.summary, self.n_clusters)
        self.filled = self.fill(self.X)
        order, labelled = self.ties.column_order, self.y >= 0
        training = self.filled[labelled].take(order, axis=1)
        self._scorer = fit_base(self.estimator, training, self.y[labelled], self.n_classes, self.n_levels[order])

    def propose(self, rows: Ints) -> Floats:
        return self.scores(self.filled[rows]).T[None]

    def has_settled(self) -> bool:
        return False

    def fill(self, X: Floats) -> Floats:
        self.donors.check_work(len(rows_with_gaps(X)))
        return self.donors.fill(X, self.clusters)

    def scores(self, filled: Floats) -> Floats:
        return self._scorer(filled.take(self.ties.column_order, axis=1))
