"""What the classifiers built on the loop have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ssac.attributes.ties import TieBreaker
from ssac.classifiers.base import base_learner
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.labels import decode_labels
from ssac.core.parameters import Allowed, between, one_of, whole
from ssac.core.scans import writable
from ssac.core.types import Floats, Ints, Matrix, Seed
from ssac.encoding.estimator import Classifier
from ssac.learning.committee import committee_vote
from ssac.learning.loop import Strategy, grow_labels
from ssac.learning.strategies import ViewStrategy
from ssac.learning.training_set import TrainingSet

_CLASSIFIER = Allowed("a scikit-learn classifier", lambda v: hasattr(v, "fit") and not isinstance(v, type))
BASE_LEARNER = _CLASSIFIER | one_of(None)


class IterativeClassifier(Classifier):
    """Holds the loop's parameters, and the record of its run."""

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "estimator": BASE_LEARNER,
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

    def _grow(self, strategy: Strategy, y: Ints, ties: TieBreaker) -> None:
        growth = grow_labels(strategy, y, ties, self.max_iter, self.threshold)
        self.transduction_ = decode_labels(self.classes_, growth.labels, self.unlabeled)
        _, self.labeled_iter_, self.n_iter_, self.termination_condition_ = growth


class CommitteeClassifier(IterativeClassifier):
    """Runs the loop with a subclass's strategy for views, and predicts by their final vote."""

    @abstractmethod
    def _strategy(self, training: TrainingSet, estimator: Any) -> ViewStrategy: ...

    def _record(self, strategy: Any) -> None:
        """Keep whatever else the strategy has learnt."""

    def _fit(self, X: Matrix, y: Ints) -> None:
        training = TrainingSet(_contiguous(X), len(self.classes_), self.columns_.n_levels)
        strategy = self._strategy(training, base_learner(self.estimator, NaiveBayes, self.random_state))
        self._grow(strategy, y, training.ties)
        self.committees_ = strategy.committees
        self.views_ = [view for committee in self.committees_ for view in committee.views]
        self._record(strategy)

    def _log_scores(self, X: Matrix) -> Floats:
        return committee_vote(self.committees_, _contiguous(X), np.arange(X.shape[0]), len(self.classes_)).T


def _contiguous(X: Matrix) -> Matrix:
    return writable(X) if isinstance(X, np.ndarray) else X
