"""An ensemble for constraints of which some are wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from ssac.constrained.base import CLUSTER_COUNT, RowClusterer, generator
from ssac.constrained.boosting import Booster
from ssac.constrained.geometry import Euclidean
from ssac.constrained.metrics import Full
from ssac.constrained.points import Points
from ssac.constrained.rounds import alternate
from ssac.constrained.rules import Penalties
from ssac.constrained.supervision import Supervision
from ssac.constrained.views import WIDE, draw_views
from ssac.core.estimator import Allowed, one_of, whole
from ssac.core.types import Floats, Ints, Seed

MEMBER_ROUNDS = 15
MEMBER_TOL = 1e-3
ROWS_PER_COLUMN = 10  # With fewer, a full metric fits the wrong constraints too.


@dataclass
class Member:
    """One clustering. `columns` is None where it sees them all."""

    columns: Ints | None
    geometry: Euclidean
    centers: Floats
    say: float = 1.0

    def predict(self, points: Points) -> Ints:
        return self.geometry.nearest(points if self.columns is None else points.columns(self.columns), self.centers)


class BoostedEnsemble(RowClusterer):
    """Clusters many times, reweighting the constraints in between, and takes the consensus.

    A constraint that the last member missed gains weight. One that the members keep missing is taken to be
    wrong, and loses it. Members have between one and two times `n_clusters`. With up to 100 columns, and ten
    rows for each, every second member learns a full metric. With more columns, each works on a view of them.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
    n_estimators : int, default=10
        The number of members.
    views : {"clusters", "random", "all"}, default="clusters"
        For more than 100 columns: views that take from every attribute cluster, random views of the same
        size, or all columns.
    unlabeled : object, default=-1
        Marks a row of `y` that is no seed, as None and NaN do.
    random_state : int or RandomState, default=None
        Seeds the views and the members' starts.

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
    members_ : list of Member
        Each member's `columns`, `centers` and `say` in the consensus.

    See Also
    --------
    PCKMeans : A single member.

    References
    ----------
    Section 3g of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [9.0], [9.1], [9.2], [9.3]]
    >>> links = [(0, 1), (2, 3), (4, 5), (6, 7), (3, 4)]
    >>> BoostedEnsemble(2, random_state=0).fit(X, must_link=links, cannot_link=[(0, 7)]).broken_pairs_.tolist()
    [[3, 4]]
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "n_clusters": CLUSTER_COUNT,
        "n_estimators": whole(1),
        "views": one_of("clusters", "random", "all"),
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_estimators: int = 10,
        views: str = "clusters",
        unlabeled: object = -1,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_estimators = n_estimators
        self.views = views
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _fit(self, points: Points, known: Supervision, k: int) -> Ints:
        rng, booster = generator(self.random_state), Booster(known.pairs, k)
        self.members_: list[Member] = []
        votes, can_learn_metric = [], len(points.mean) <= min(WIDE, len(points) / ROWS_PER_COLUMN)
        for turn, columns in enumerate(draw_views(points, self.views, self.n_estimators, rng)):
            seen = points if columns is None else points.columns(columns)
            geometry = Full(seen) if turn % 2 and can_learn_metric else Euclidean()
            size = min(k + round(k * turn / self.n_estimators), len(points))
            rule = Penalties(known.reweighted(booster.weights()), 1.0)
            centers = alternate(seen, size, geometry, rule, rng, MEMBER_ROUNDS, MEMBER_TOL).centers
            # A member can pay to keep any constraint, so it is judged by its centres alone.
            votes.append(geometry.nearest(seen, centers))
            self.members_.append(Member(columns, geometry, centers, booster.hear(votes[-1])))
        rule = Penalties(known.reweighted(known.pairs.weight * booster.trust), 1.0)
        consensus = alternate(self._ballots(votes), k, Euclidean(), rule, rng)
        self.consensus_centers_ = consensus.centers
        return consensus.labels

    def _assign(self, points: Points) -> Ints:
        ballots = self._ballots([member.predict(points) for member in self.members_])
        return Euclidean().nearest(ballots, self.consensus_centers_)

    def _reorder(self, order: Ints) -> None:
        self.consensus_centers_ = self.consensus_centers_[order]

    def _ballots(self, votes: list[Ints]) -> Points:
        """Rows as indicators of their clusters. Distance is then the say of the members that part them."""
        offsets = np.cumsum([0, *(len(member.centers) for member in self.members_)])
        columns = np.column_stack(votes) + offsets[:-1]
        heights = np.tile(np.sqrt([member.say for member in self.members_]), len(columns))
        starts = np.arange(len(columns) + 1) * len(votes)
        return Points.of(sparse.csr_array((heights, columns.ravel(), starts), (len(columns), offsets[-1])))
