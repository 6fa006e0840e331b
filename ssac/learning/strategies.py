"""What Algorithm 2 and each of its competitors hand to the loop."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ssac.attributes.linkage import cluster_attributes
from ssac.attributes.similarity import similarity
from ssac.attributes.views import USEFUL_RELEVANCE, View, build_views
from ssac.core.types import Floats, Ints
from ssac.learning.committee import Committee, committee_vote
from ssac.learning.training_set import TrainingSet

MAX_ATTRIBUTES = 100  # Clustering costs the square of this, in every round.


class ViewStrategy:
    """Trains a committee on views. One teacher, the committee's vote, labels the rows."""

    committees: list[Committee]

    def __init__(self, training: TrainingSet, estimator: Any) -> None:
        self.training, self.estimator = training, estimator

    def views(self) -> Sequence[View]:
        """One view of every column makes this self-training."""
        return [View(self.training.ties.column_order, 1.0)]

    def learn(self, rows: Ints, labels: Ints, teachers: Ints) -> None:
        self.training.add(rows, labels)
        self.committees = [self.training.train(self.estimator, self.views())]

    def propose(self, rows: Ints) -> Floats:
        return committee_vote(self.committees, self.training.X, rows, self.training.n_classes)[None]

    def has_settled(self) -> bool:
        return False


class Reclustering(ViewStrategy):
    """Algorithm 2: the views come from attribute clusters, found again from each round's labels."""

    def __init__(
        self,
        training: TrainingSet,
        estimator: Any,
        n_clusters: int | None = None,
        max_attributes: int = MAX_ATTRIBUTES,
        view_threshold: float = USEFUL_RELEVANCE,
        stop_when_stable: bool = False,
    ) -> None:
        super().__init__(training, estimator)
        self.n_clusters, self.max_attributes = n_clusters, max_attributes
        self.view_threshold, self.stop_when_stable = view_threshold, stop_when_stable
        self.clusters = self._previous = np.full(training.X.shape[1], -1)

    def views(self) -> Sequence[View]:
        self.ranking = self.training.rank(most=self.max_attributes)
        best = self.ranking.order
        clusters = cluster_attributes(self.similarity(best), self.n_clusters, best)
        self._previous, self.clusters = self.clusters, clusters.by_column(self.training.X.shape[1])
        return build_views(self.clusters, self.ranking, self.view_threshold)

    def similarity(self, columns: Ints) -> Floats:
        return self.training.partial_correlations(columns, self.max_attributes)

    def has_settled(self) -> bool:
        if not self.stop_when_stable or ((self.clusters < 0) != (self._previous < 0)).any():
            return False
        pairs = set(zip(self.clusters.tolist(), self._previous.tolist(), strict=True))
        return len(pairs) == len(set(self.clusters.tolist()))


class CoTrainingStrategy(ViewStrategy):
    """The views are made once, from the given labels, and each labels its share of the rows for all."""

    def __init__(self, training: TrainingSet, estimator: Any, split: Callable[[TrainingSet], Sequence[View]]):
        super().__init__(training, estimator)
        self._split = split
        self._views: Sequence[View] = []

    def views(self) -> Sequence[View]:
        self._views = self._views or self._split(self.training)
        return self._views

    def propose(self, rows: Ints) -> Floats:
        return self.committees[0].view_scores(self.training.X, rows)


class CoStyleStrategy(ViewStrategy):
    """Two learners see every column. Each learns from the given labels and from those of the other."""

    def __init__(self, training: TrainingSet, estimator: Any, partner: Any) -> None:
        super().__init__(training, estimator)
        partners_training = TrainingSet(training.X, training.n_classes, training.n_levels)
        self._learners = [(training, estimator), (partners_training, partner)]

    def learn(self, rows: Ints, labels: Ints, teachers: Ints) -> None:
        self.committees = []
        for index, (training, estimator) in enumerate(self._learners):
            training.add(rows[teachers != index], labels[teachers != index])
            self.committees.append(training.train(estimator, self.views()))

    def propose(self, rows: Ints) -> Floats:
        return np.concatenate([committee.view_scores(self.training.X, rows) for committee in self.committees])


def random_split(training: TrainingSet, generator: np.random.RandomState) -> list[View]:
    return _alternate(generator.permutation(training.rank().order))


def entropy_split(training: TrainingSet) -> list[View]:
    return _alternate(training.rank(by_information_gain=True).order)


def correlation_split(training: TrainingSet) -> list[View]:
    ranking = training.rank()
    best = ranking.order[:MAX_ATTRIBUTES]
    clusters = cluster_attributes(similarity(training.X[:, best], None, training.n_levels[best]), members=best)
    return build_views(clusters.by_column(training.X.shape[1]), ranking)


def _alternate(order: Ints) -> list[View]:
    return [View(order[::2], 0.5), View(order[1::2] if len(order) > 1 else order, 0.5)]
