"""Algorithm 2 of the thesis."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ssac.attributes.views import USEFUL_RELEVANCE
from ssac.core.parameters import Allowed, between, one_of, whole
from ssac.core.types import Seed
from ssac.learning.iterative import CommitteeClassifier
from ssac.learning.strategies import MAX_ATTRIBUTES, Reclustering
from ssac.learning.training_set import TrainingSet


class MultiViewClassifier(CommitteeClassifier):
    """Semi-supervised multi-view learning, with views that come from attribute clusters.

    Each round clusters the attributes by their correlation given the class, deals each cluster's attributes
    out to views, trains one base learner a view, and labels the rows of which their vote is most sure.

    Parameters
    ----------
    estimator : classifier, default=None
        The base learner, which is copied. None means `ssac.classifiers.NaiveBayes`.
    n_clusters : int, default=None
        None means one cluster for every five attributes.
    max_attributes : int, default=100
        Each round clusters only this many of the most relevant attributes.
    view_threshold : float, default=0.2
        The least mean relevance of a view. The best two views are always kept.
    max_iter : int, default=10
        The number of rounds. Each labels an equal part of the unlabelled rows.
    threshold : float, default=0.0
        The least probability with which a row is labelled.
    stop_when_stable : bool, default=False
        Stop once a round leaves the clusters as they were.
    unlabeled : object, default=-1
        The value of `y` that marks a row with no label, besides None and NaN.
    random_state : int or RandomState, default=None
        Seeds the base learner. The algorithm itself draws nothing.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    clusters_ : ndarray of shape (n_features_in_,)
        Each attribute's final cluster, or -1 if it is constant or not among the most relevant.
    relevance_ : ndarray of shape (n_features_in_,)
        Cramér's V against the final labels.
    views_ : list of View
        The `columns` and `weight` of each final view.
    transduction_ : ndarray of shape (n_samples,)
        The final label of each training row.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round that labelled each row: 0 if its label was given, and -1 if it never got one.
    n_iter_ : int
    termination_condition_ : {"all_labeled", "max_iter", "no_change", "settled"}

    See Also
    --------
    ssac.FewLabelClassifier : The recommended learner.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", section 4.1.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from ssac import MultiViewClassifier
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = [label if row % 15 == 0 else None for row, label in enumerate(truth)]
    >>> bool(MultiViewClassifier().fit(X, y).score(X, truth) > 0.8)
    True
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "n_clusters": whole(1) | one_of(None),
        "max_attributes": whole(1),
        "view_threshold": between(0, 1),
        "stop_when_stable": one_of(False, True),
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_clusters: int | None = None,
        max_attributes: int = MAX_ATTRIBUTES,
        view_threshold: float = USEFUL_RELEVANCE,
        max_iter: int = 10,
        threshold: float = 0.0,
        stop_when_stable: bool = False,
        unlabeled: Any = -1,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            estimator, max_iter=max_iter, threshold=threshold, unlabeled=unlabeled, random_state=random_state
        )
        self.n_clusters = n_clusters
        self.max_attributes = max_attributes
        self.view_threshold = view_threshold
        self.stop_when_stable = stop_when_stable

    def _strategy(self, training: TrainingSet, estimator: Any) -> Reclustering:
        settings = self.n_clusters, self.max_attributes, self.view_threshold, self.stop_when_stable
        return Reclustering(training, estimator, *settings)

    def _record(self, strategy: Reclustering) -> None:
        self.clusters_, self.relevance_ = strategy.clusters, strategy.ranking.relevance
