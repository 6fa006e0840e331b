"""What the classifiers built on the loop have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ssac.classifiers.base import seeded
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.estimator import Allowed, Classifier, between, one_of, whole
from ssac.core.labels import decode_labels
from ssac.core.scans import writable
from ssac.core.types import Floats, Ints, Matrix, Seed
from ssac.learning.committee import committee_vote
from ssac.learning.loop import grow_labels
from ssac.learning.strategies import ViewStrategy
from ssac.learning.training_set import TrainingSet

A_CLASSIFIER = Allowed("a scikit-learn classifier", lambda v: hasattr(v, "fit") and not isinstance(v, type))


class IterativeClassifier(Classifier):
    """Runs the loop with a subclass's strategy, keeps the record, and predicts by the final vote."""

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "estimator": A_CLASSIFIER | one_of(None),
        "max_iter": whole(0),
        "threshold": between(0, 1),
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        max_iter: int = 10,
        threshold: float = 0.0,
        unlabeled: Any = -1,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.max_iter = max_iter
        self.threshold = threshold
        self.unlabeled = unlabeled
        self.random_state = random_state

    @abstractmethod
    def _strategy(self, training: TrainingSet, estimator: Any) -> ViewStrategy: ...

    def _record(self, strategy: Any) -> None:
        """Keep whatever else the strategy has learnt."""

    def _fit(self, X: Matrix, y: Ints) -> None:
        training = TrainingSet(_contiguous(X), len(self.classes_), self.columns_.n_levels)
        estimator = NaiveBayes() if self.estimator is None else seeded(self.estimator, self.random_state)
        strategy = self._strategy(training, estimator)
        growth = grow_labels(strategy, y, training.ties, self.max_iter, self.threshold)
        self.committees_ = strategy.committees
        self.views_ = [view for committee in self.committees_ for view in committee.views]
        self.transduction_ = decode_labels(self.classes_, growth.labels, self.unlabeled)
        _, self.labeled_iter_, self.n_iter_, self.termination_condition_ = growth
        self._record(strategy)

    def _log_scores(self, X: Matrix) -> Floats:
        return committee_vote(self.committees_, _contiguous(X), np.arange(X.shape[0]), len(self.classes_)).T


def _contiguous(X: Matrix) -> Matrix:
    return writable(X) if isinstance(X, np.ndarray) else X
