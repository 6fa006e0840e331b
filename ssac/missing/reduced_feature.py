"""Reduced-feature models on attribute clusters (thesis section 5.2)."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar, Self

import numpy as np

from ssac.attributes.views import USEFUL_RELEVANCE, View
from ssac.classifiers.base import Scorer, base_learner, fit_base
from ssac.classifiers.c45 import C45
from ssac.core.labels import decode_labels
from ssac.core.matrices import dense
from ssac.core.parameters import Allowed, between, one_of, whole
from ssac.core.types import Bools, Floats, Ints, Matrix, Seed
from ssac.encoding.estimator import Classifier
from ssac.encoding.frames import new_matrix
from ssac.learning.committee import vote
from ssac.learning.iterative import BASE_LEARNER
from ssac.learning.loop import grow_labels
from ssac.learning.strategies import MAX_ATTRIBUTES, Reclustering
from ssac.learning.training_set import TrainingSet
from ssac.missing.common_value import common_values

_ROWS_AT_ONCE = 1 << 17  # Bounds the dense copy. Large, since each block pays once for each of its patterns of gaps.
# The columns of one model.
Pattern = tuple[int, ...]


class ReducedFeatureClassifier(Classifier):
    """Predicts rows with gaps without filling them.

    It learns views as `MultiViewClassifier` does, from all labels or a few. When a row lacks one of a view's
    attributes, the best attribute that it has from the same cluster stands in; if there is none, the view goes
    without. A model is then trained on just those attributes, so a fitted classifier keeps its labelled rows.

    Parameters
    ----------
    estimator : classifier, default=None
        The base learner, which is copied. None means `ssac.classifiers.C45`.
    n_clusters : int, default=None
        None means one cluster for every five attributes.
    max_attributes : int, default=100
        Only this many of the most relevant attributes are used.
    view_threshold : float, default=0.2
        The least mean relevance of a view. The best two views are always kept.
    max_iter : int, default=10
        The number of rounds in which unlabelled rows are labelled.
    on_demand : bool, default=True
        Train a model when a new pattern of gaps needs one. If False, prediction never trains: a pattern that
        `precompute` did not cover goes to the view's full model, with means and modes in the gaps.
    max_models : int, default=2048
        How many of the models trained on demand are kept. The one unused for longest goes first.
    unlabeled : object, default=-1
        The value of `y` that means no label, besides None and NaN.
    random_state : int or RandomState, default=None
        Seeds the base learner. The algorithm itself draws nothing.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    clusters_ : ndarray of shape (n_features_in_,)
        Each attribute's cluster, or -1 if it is not used.
    views_ : list of View
        The `columns` and `weight` of each view.
    transduction_ : ndarray of shape (n_samples,)
        The final label of each training row.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round that labelled each row: 0 if its label was given, and -1 if it never got one.
    n_iter_ : int

    See Also
    --------
    ssac.MultiViewClassifier : The same learner for complete rows.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", sections 5.2.2 and 6.2.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from ssac import ReducedFeatureClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = ReducedFeatureClassifier().fit(X[::2], y[::2])
    >>> X[:, 20:24] = float("nan")
    >>> bool(model.score(X[1::2], y[1::2]) > 0.9)
    True
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "estimator": BASE_LEARNER,
        "n_clusters": whole(1) | one_of(None),
        "max_attributes": whole(1),
        "view_threshold": between(0, 1),
        "max_iter": whole(0),
        "on_demand": one_of(True, False),
        "max_models": whole(0),
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_clusters: int | None = None,
        max_attributes: int = MAX_ATTRIBUTES,
        view_threshold: float = USEFUL_RELEVANCE,
        max_iter: int = 10,
        on_demand: bool = True,
        max_models: int = 2048,
        unlabeled: Any = -1,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.n_clusters = n_clusters
        self.max_attributes = max_attributes
        self.view_threshold = view_threshold
        self.max_iter = max_iter
        self.on_demand = on_demand
        self.max_models = max_models
        self.unlabeled = unlabeled
        self.random_state = random_state

    def precompute(self, X: Any, n_models: int = 100) -> Self:
        """Train ahead the `n_models` further models that most rows of `X` need. They are kept, also in a pickle."""
        matrix = new_matrix(self, X)
        self._models.keep_frequent(dense(matrix[:, self._used]), n_models)
        return self

    def _fit(self, X: Matrix, y: Ints) -> None:
        estimator = base_learner(self.estimator, C45, self.random_state)
        n_classes, n_levels = len(self.classes_), self.columns_.n_levels
        training = TrainingSet(X, n_classes, n_levels)
        strategy = Reclustering(training, estimator, self.n_clusters, self.max_attributes, self.view_threshold, False)
        labels, self.labeled_iter_, self.n_iter_, _ = grow_labels(strategy, y, training.ties, self.max_iter)
        self.transduction_ = decode_labels(self.classes_, labels, self.unlabeled)
        self.clusters_, self.views_ = strategy.clusters, list(strategy.committees[0].views)

        # The models number the columns in use by their rank.
        self._used = strategy.ranking.order[self.clusters_[strategy.ranking.order] >= 0]
        ranks = np.zeros(X.shape[1], dtype=np.intp)
        ranks[self._used] = np.arange(len(self._used))
        views = [View(ranks[view.columns], view.weight) for view in self.views_]
        substitutes = [np.flatnonzero(self.clusters_[self._used] == c) for c in range(self.clusters_.max() + 1)]
        labelled = dense(X[:, self._used][labels >= 0]), labels[labels >= 0], n_classes, n_levels[self._used]
        self._models = _ReducedModels(estimator, labelled, views, substitutes, self.max_models)

    def _log_scores(self, X: Matrix) -> Floats:
        blocks = (dense(X[first : first + _ROWS_AT_ONCE, self._used]) for first in range(0, X.shape[0], _ROWS_AT_ONCE))
        return np.hstack([vote(self._models.view_scores(block, self.on_demand), self.views_) for block in blocks]).T


class _ReducedModels:
    """Keeps the labelled rows `X`, to train on any subset of their columns.

    `substitutes` lists, for each cluster, its columns from best to worst. A view has one column of each cluster.
    """

    def __init__(
        self,
        estimator: Any,
        training: tuple[Floats, Ints, int, Ints],
        views: Sequence[View],
        substitutes: Sequence[Ints],
        max_models: int,
    ) -> None:
        self.estimator, self.views, self.substitutes, self.max_models = estimator, views, substitutes, max_models
        self.X, self.y, self.n_classes, self.n_levels = training
        self.common = common_values(self.X, self.n_levels)
        self.kept = {pattern: self._train(pattern) for pattern in (tuple(view.columns.tolist()) for view in views)}

    def view_scores(self, X: Floats, on_demand: bool) -> Floats:
        """Log scores, views by classes by rows."""
        scores = np.empty((len(self.views), self.n_classes, len(X)))
        for index, pattern, rows in self._patterns(np.isnan(X)):
            if pattern in self.kept or on_demand:
                scorer, cells = self.kept.get(pattern) or self._cached(pattern), X[rows][:, list(pattern)]
            else:
                columns = self.views[index].columns
                scorer, cells = self.kept[tuple(columns.tolist())], X[rows].take(columns, axis=1)
                cells = np.where(np.isnan(cells), self.common[columns], cells)
            scores[index][:, rows] = scorer(cells).T
        return scores

    def keep_frequent(self, X: Floats, n_models: int) -> None:
        """Train and keep the new models that the most rows of `X` need."""
        needs: Counter[Pattern] = Counter()
        for _, pattern, rows in self._patterns(np.isnan(X)):
            if pattern not in self.kept:
                needs[pattern] += len(rows)
        self.kept |= {pattern: self._train(pattern) for pattern, _ in needs.most_common(n_models)}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_cached"}

    @cached_property
    def _cached(self) -> Callable[[Pattern], Scorer]:
        return lru_cache(self.max_models)(self._train)

    def _train(self, pattern: Pattern) -> Scorer:
        if not pattern:
            return partial(_class_priors, np.log(np.bincount(self.y, minlength=self.n_classes) + 1))
        X, n_levels = self.X.take(pattern, axis=1), self.n_levels.take(pattern)
        return fit_base(self.estimator, X, self.y, self.n_classes, n_levels)

    def _patterns(self, is_gap: Bools) -> Iterator[tuple[int, Pattern, Ints]]:
        """Each view's number, with each set of columns that it falls back on and the rows for which it does."""
        # Rows by clusters: the best column that the row has, or -1.
        best = np.empty((len(is_gap), len(self.substitutes)), dtype=np.int32)
        for cluster, columns in enumerate(self.substitutes):
            gaps = is_gap[:, columns]
            best[:, cluster] = np.where(gaps.all(axis=1), -1, columns[gaps.argmin(axis=1)])
        for index, view in enumerate(self.views):
            used = np.where(is_gap[:, view.columns], best, view.columns)
            order = np.lexsort(used.T)
            changes = np.flatnonzero(np.diff(used[order], axis=0).any(axis=1)) + 1
            for rows in np.split(order, changes):
                yield index, tuple(column for column in used[rows[0]].tolist() if column >= 0), rows


def _class_priors(log_counts: Floats, X: Floats) -> Floats:
    """The model of a view that has no column left."""
    return np.tile(log_counts, (len(X), 1))
