"""The one-pass rivals of iterative attribute clustering (thesis sections 2.3.1 and 3.2).

They follow the thesis's descriptions. Each changes only the labels or the distance, and shares the tree, the
parameters `n_clusters`, `output`, `max_landmarks` and `unlabeled`, and the results of `ssac.AttributeClusterer`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from ssac.attributes.distances import (
    CorrelationDistance,
    Distance,
    DistanceTo,
    InformationDistance,
    SignedCorrelationDistance,
    entropies,
)
from ssac.attributes.ties import TieBreaker
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.errors import SsacError
from ssac.core.indicators import group_members
from ssac.core.matrices import dense
from ssac.core.parameters import Allowed, between
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.learning.loop import grow_labels
from ssac.learning.strategies import ViewStrategy
from ssac.learning.training_set import TrainingSet

Pairs = Sequence[tuple[int | str, int | str]]


class _OnePass(AttributeClusterer):
    measure, mode, remove_background, max_unclustered, _follows_thesis = "auto", "auto", False, None, True

    def __init__(
        self, n_clusters: int | None = None, *, output: str = "select", max_landmarks: int = 500, unlabeled: Any = -1
    ) -> None:
        self.n_clusters = n_clusters
        self.output = output
        self.max_landmarks = max_landmarks
        self.unlabeled = unlabeled

    def _grow(self, X: Matrix, codes: Ints) -> Ints:
        return codes


class SelfTrainingClusterer(_OnePass):
    """Self-trains naive Bayes, then clusters once by partial correlation (thesis figure 2.1)."""

    def _grow(self, X: Matrix, codes: Ints) -> Ints:
        training = TrainingSet(X, len(self.classes_), self.columns_.n_levels)
        return grow_labels(ViewStrategy(training, NaiveBayes()), codes, training.ties).labels


class MixedDistanceClusterer(_OnePass):
    """Quinzán et al. (2009): a supervised and an unsupervised distance, mixed.

    The first is I(X; class | Y) + I(Y; class | X) over the labelled rows, and the second H(X | Y) + H(Y | X) over
    all. `supervised_weight` is the share of the first.
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"supervised_weight": between(0, 1)}

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        supervised_weight: float = 0.5,
        output: str = "select",
        max_landmarks: int = 500,
        unlabeled: Any = -1,
    ) -> None:
        super().__init__(n_clusters, output=output, max_landmarks=max_landmarks, unlabeled=unlabeled)
        self.supervised_weight = supervised_weight

    def _distance(self, X: Matrix, codes: Ints | None) -> Distance:
        plain = super()._distance(X, codes)
        return _Mixed(X, plain.y, plain.n_levels, self.supervised_weight)


class LinkedAttributeClusterer(_OnePass):
    """After Frigui and Mahdi (2007): plain correlation, overruled by pairs of attributes known to belong or not.

    `must_link` and `cannot_link` hold pairs of names or positions. The first merge before all others and the
    second after, so a pair is broken only where the pairs and `n_clusters` leave the tree no other way.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        must_link: Pairs = (),
        cannot_link: Pairs = (),
        output: str = "select",
        max_landmarks: int = 500,
        unlabeled: Any = -1,
    ) -> None:
        super().__init__(n_clusters, output=output, max_landmarks=max_landmarks, unlabeled=unlabeled)
        self.must_link = must_link
        self.cannot_link = cannot_link

    def _distance(self, X: Matrix, codes: Ints | None) -> Distance:
        plain = super()._distance(X, None)
        return _Linked(X, plain.y, plain.n_levels, self._positions(self.must_link), self._positions(self.cannot_link))

    def _choose_landmarks(self, order: Ints, ties: TieBreaker, ranked: bool) -> np.ndarray:
        linked = self._positions([*self.must_link, *self.cannot_link])
        return super()._choose_landmarks(order, ties, ranked) | np.isin(order, linked)

    def _positions(self, pairs: Pairs) -> Ints:
        if any(np.shape(pair) != (2,) for pair in pairs):
            raise SsacError("must_link and cannot_link take pairs of attributes, such as [('height', 'weight')].")
        return np.array([[self._position(a), self._position(b)] for a, b in pairs], dtype=np.intp).reshape(-1, 2)


class ClassProfileClusterer(_OnePass):
    """Niu et al. (2005): clusters words by how their counts divide among the classes.

    A word that no labelled row holds takes the mean profile of those it goes with, weighted by correlation.
    """

    def _distance(self, X: Matrix, codes: Ints | None) -> Distance:
        plain = super()._distance(X, codes)
        return _Profiles(X, plain.y, plain.n_levels)


@dataclass
class _Mixed(InformationDistance):
    supervised_weight: float
    always_joined = 0.0

    def _from_bins(self, left: Ints, right: Ints) -> Floats:
        known = self.y >= 0
        labelled = left[:, known].copy(), right[:, known].copy()
        supervised = (
            entropies(*labelled, np.zeros_like(self.y[known])).unshared - entropies(*labelled, self.y[known]).unshared
        )
        unsupervised = entropies(left, right, np.zeros_like(self.y)).unshared
        return self.supervised_weight * supervised + (1 - self.supervised_weight) * unsupervised


@dataclass
class _Linked(CorrelationDistance):
    must_link: Ints
    cannot_link: Ints

    def among(self, few: Ints) -> Floats:
        distances = super().among(few)
        places = np.full(len(self.n_levels), -1)
        places[few] = np.arange(len(few))
        must, cannot = (
            pairs[(pairs >= 0).all(axis=1)].T for pairs in (places[self.must_link], places[self.cannot_link])
        )
        links = sparse.coo_array((np.ones(must.shape[1]), tuple(must)), shape=distances.shape)
        groups = connected_components(links, directed=False)[1]
        distances[groups[:, None] == groups] = 0
        distances[cannot[0], cannot[1]] = distances[cannot[1], cannot[0]] = 2
        return distances


class _Profiles(Distance):
    always_joined = 0.0

    def to(self, few: Ints) -> DistanceTo:
        own = self._own_profiles(few)
        to_few = SignedCorrelationDistance(self.X, np.zeros_like(self.y), self.n_levels).to(few)

        def profiles_of(columns: Ints) -> Floats:
            profiles, borrowed = self._own_profiles(columns), (1 - to_few(columns)).clip(0) @ own + 1e-12
            return np.where(profiles.any(axis=1, keepdims=True), profiles, borrowed)

        targets = profiles_of(few)
        # Rounding can take the divergence of equal profiles below zero, and its root to NaN.
        return lambda columns: np.nan_to_num(cdist(profiles_of(columns), targets, "jensenshannon"))

    def _own_profiles(self, columns: Ints) -> Floats:
        known = self.y >= 0
        members = group_members(self.y[known], self.y.max() + 1)
        counts = (members @ np.nan_to_num(abs(dense(self.X[:, columns][known])))).T
        return counts / counts.sum(axis=1, keepdims=True).clip(1e-300)
