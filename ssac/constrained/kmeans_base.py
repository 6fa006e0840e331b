"""The k-means estimators differ only in the geometry and the rule that they hand to the one loop."""

from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from typing import ClassVar

import numpy as np

from ssac.constrained.base import CLUSTER_COUNT, WEIGHT, RowClusterer, generator
from ssac.constrained.geometry import Euclidean
from ssac.constrained.points import Points
from ssac.constrained.rounds import alternate
from ssac.constrained.rules import Penalties, Rule
from ssac.constrained.supervision import Supervision
from ssac.core.estimator import Allowed, between, whole
from ssac.core.types import Ints, Seed


class KMeansBase(RowClusterer):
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

    def _geometry(self, points: Points) -> Euclidean:
        return Euclidean()

    @abstractmethod
    def _rule(self, known: Supervision, k: int, rng: np.random.Generator) -> Rule: ...

    def _fit(self, points: Points, known: Supervision, k: int) -> Ints:
        rng = generator(self.random_state)
        geometry, rule = self._geometry(points), self._rule(known, k, rng)
        runs = (alternate(points, k, copy(geometry), rule, rng, self.max_iter, self.tol) for _ in range(self.n_init))
        best = next(runs) if self.n_init == 1 else min(runs, key=lambda run: run.objective(points, rule))
        self.cluster_centers_, self.geometry_ = best.centers, best.geometry
        self.n_iter_, self.termination_condition_ = best.n_iter, best.ending
        return best.labels


class PenalisedKMeans(KMeansBase):
    _allowed: ClassVar[Mapping[str, Allowed]] = {**KMeansBase._allowed, "weight": WEIGHT}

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

    @abstractmethod
    def _geometry(self, points: Points) -> Euclidean: ...

    def _rule(self, known: Supervision, k: int, rng: np.random.Generator) -> Rule:
        return Penalties(known, self.weight)
