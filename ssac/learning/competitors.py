"""The competitors of thesis section 4.2.2.

Those that iterate share `estimator`, `max_iter`, `threshold`, `unlabeled`, `random_state` and the record of the
fit with `ssac.MultiViewClassifier`, which describes them.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from ssac.attributes.ties import TieBreaker
from ssac.classifiers.base import base_learner, fit_base
from ssac.classifiers.c45 import C45
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.parameters import Allowed, one_of
from ssac.core.types import Floats, Ints, Matrix, Seed
from ssac.encoding.estimator import Classifier
from ssac.learning import strategies
from ssac.learning.iterative import BASE_LEARNER, CommitteeClassifier
from ssac.learning.training_set import TrainingSet


class LabeledOnlyClassifier(Classifier):
    """The base learner on the labelled rows alone: the thesis's Simple, or with every label its Ideal."""

    _allowed: ClassVar[Mapping[str, Allowed]] = {"estimator": BASE_LEARNER}

    def __init__(self, estimator: Any = None, *, unlabeled: Any = -1, random_state: Seed = None) -> None:
        self.estimator = estimator
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _fit(self, X: Matrix, y: Ints) -> None:
        estimator = base_learner(self.estimator, NaiveBayes, self.random_state)
        rows, order = np.flatnonzero(y >= 0), TieBreaker(X).column_order
        n_levels = self.columns_.n_levels[order]
        self.column_order_ = order
        self.scorer_ = fit_base(estimator, X[rows][:, order], y[rows], len(self.classes_), n_levels)

    def _log_scores(self, X: Matrix) -> Floats:
        return self.scorer_(X[:, self.column_order_])


class SelfTrainingClassifier(CommitteeClassifier):
    """One learner on every attribute labels rows for itself: the thesis's Self."""

    def _strategy(self, training: TrainingSet, estimator: Any) -> strategies.ViewStrategy:
        return strategies.ViewStrategy(training, estimator)


class CoTrainingClassifier(CommitteeClassifier):
    """Co-training on views that are made once: the thesis's Random, Entropy and UnSup.

    Parameters
    ----------
    split : {"random", "entropy", "correlation"}, default="random"
        Two random halves; the odd and even places of a ranking by information gain; or views from clusters
        by plain correlation over all rows.
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"split": one_of("random", "entropy", "correlation")}

    def __init__(
        self,
        estimator: Any = None,
        *,
        split: str = "random",
        max_iter: int = 10,
        threshold: float = 0.0,
        unlabeled: Any = -1,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            estimator, max_iter=max_iter, threshold=threshold, unlabeled=unlabeled, random_state=random_state
        )
        self.split = split

    def _strategy(self, training: TrainingSet, estimator: Any) -> strategies.CoTrainingStrategy:
        splits = {
            "random": lambda rows: strategies.random_split(rows, check_random_state(self.random_state)),
            "entropy": strategies.entropy_split,
            "correlation": strategies.correlation_split,
        }
        return strategies.CoTrainingStrategy(training, estimator, splits[self.split])


class CoStyleClassifier(CommitteeClassifier):
    """Two different learners label rows for each other: the thesis's Co-Style.

    The partner of the base learner is `C45`, or `NaiveBayes` if the base learner is itself a `C45`.
    """

    def _strategy(self, training: TrainingSet, estimator: Any) -> strategies.CoStyleStrategy:
        return strategies.CoStyleStrategy(training, estimator, NaiveBayes() if isinstance(estimator, C45) else C45())
