"""An ensemble for constraints of which some are wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from ssac.attributes.linkage import ATTRIBUTES_PER_CLUSTER
from ssac.constrained.base import CLUSTER_COUNT, RowClusterer, generator
from ssac.constrained.constraints.supervision import Pairs, Supervision
from ssac.constrained.engine.assignment import SoftConstraints
from ssac.constrained.engine.learnt_metrics import FullMetric
from ssac.constrained.engine.loop import run_kmeans
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.types import Bools, Floats, Ints, Seed
from ssac.learning.attribute_clusterer import AttributeClusterer

MEMBER_MAX_ITER, MEMBER_TOL = 15, 1e-3  # A member only votes, so it stops sooner than a clustering of its own would.
ROWS_PER_COLUMN = 10  # With fewer, a full metric fits the wrong constraints too.
WIDE = 100  # With more columns, a member may work on a view of them.
MAX_ATTRIBUTE_CLUSTERS = 100  # Enough to spread a view over the kinds of column, however wide the table.
MAX_BOOST = 4.0  # Times the mean, so that no pair takes over.
SMOOTHING = 0.1  # The members may all be wrong, so this share of a pair's prior is left to chance.
INITIAL_RELIABILITY = 0.5**2  # The square of an even chance.
MIN_ERROR, MAX_ERROR = 0.02, 0.49  # Keep a member's weight finite and positive.
INITIAL_NOISE, EM_STEPS = 0.1, 10  # EM fits one number here, so a rough start and a few steps will do.
MIN_NOISE, MAX_NOISE = 0.01, 0.49  # No pair is beyond doubt, and most are right.


@dataclass
class EnsembleMember:
    """One clustering. `columns` is None where it sees them all."""

    columns: Ints | None
    metric: SquaredEuclidean
    centers: Floats
    weight: float = 1.0

    def predict(self, points: Points) -> Ints:
        return self.metric.nearest(points if self.columns is None else points.columns(self.columns), self.centers)


class BoostedEnsemble(RowClusterer):
    """Clusters many times, reweighting the constraints in between, and takes the consensus.

    A constraint that the last member missed gains weight. One that the members keep missing is taken to be
    wrong, and loses it. Members have between one and two times `n_clusters`. With up to 100 columns, and ten
    rows for each, every second member learns a full metric.

    Parameters
    ----------
    n_clusters : int, default=None
        None means the number of classes among the seeds, or 8 without seeds.
    n_estimators : int, default=10
        The number of members.
    views : {"all", "clusters", "random"}, default="all"
        What each member sees of more than 100 columns: all of them, which is the most accurate, half of every
        attribute cluster, or a random half.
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
    members_ : list of EnsembleMember
        Each member's `columns`, `centers` and `weight` in the consensus.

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
        views: str = "all",
        unlabeled: object = -1,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_estimators = n_estimators
        self.views = views
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _fit(self, points: Points, supervision: Supervision, k: int) -> Ints:
        rng, pair_weights = generator(self.random_state), _PairWeights(supervision.pairs, k)
        self.members_: list[EnsembleMember] = []
        votes, can_learn_metric = [], len(points.mean) <= min(WIDE, len(points) / ROWS_PER_COLUMN)
        for index, columns in enumerate(_draw_views(points, self.views, self.n_estimators, rng)):
            view = points if columns is None else points.columns(columns)
            metric = FullMetric(view) if index % 2 and can_learn_metric else SquaredEuclidean()
            size = min(k + round(k * index / self.n_estimators), len(points))
            rule = SoftConstraints(supervision.reweighted(pair_weights.weights()), 1.0)
            centers = run_kmeans(view, size, metric, rule, rng, MEMBER_MAX_ITER, MEMBER_TOL).centers
            # A member can pay to keep any constraint, so it is judged by its centres alone.
            votes.append(metric.nearest(view, centers))
            self.members_.append(EnsembleMember(columns, metric, centers, pair_weights.update(votes[-1])))
        rule = SoftConstraints(supervision.reweighted(supervision.pairs.weight * pair_weights.reliability), 1.0)
        consensus = run_kmeans(self._indicators(votes), k, SquaredEuclidean(), rule, rng)
        self.consensus_centers_ = consensus.centers
        return consensus.labels

    def _assign(self, points: Points) -> Ints:
        indicators = self._indicators([member.predict(points) for member in self.members_])
        return SquaredEuclidean().nearest(indicators, self.consensus_centers_)

    def _reorder(self, order: Ints) -> None:
        self.consensus_centers_ = self.consensus_centers_[order]

    def _indicators(self, votes: list[Ints]) -> Points:
        """Rows as indicators of their clusters. Distance is then the weight of the members that part them."""
        offsets = np.cumsum([0, *(len(member.centers) for member in self.members_)])
        columns = np.column_stack(votes) + offsets[:-1]
        values = np.tile(np.sqrt([member.weight for member in self.members_]), len(columns))
        starts = np.arange(len(columns) + 1) * len(votes)
        return Points.of(sparse.csr_array((values, columns.ravel(), starts), (len(columns), offsets[-1])))


class _PairWeights:
    """Plain boosting would favour the wrong constraints, so each pair's boost is multiplied by its reliability."""

    def __init__(self, pairs: Pairs, n_clusters: int) -> None:
        self.pairs, self.n_clusters = pairs, n_clusters
        self.boost, self.reliability = np.ones(len(pairs)), np.full(len(pairs), INITIAL_RELIABILITY)
        self._co_association, self._total_weight = np.zeros(len(pairs)), 0.0

    def weights(self) -> Floats:
        return self.pairs.weight * self.boost * self.reliability

    def update(self, labels: Ints) -> float:
        """Reweight after a member that gave `labels`, and return its weight: the log odds that it is right."""
        if not len(self.pairs):
            return 1.0
        broken = self.pairs.broken(labels)
        error = np.clip(self._error(broken), MIN_ERROR, MAX_ERROR)
        weight = float(np.log((1 - error) / error))
        self._co_association[labels[self.pairs.first] == labels[self.pairs.second]] += weight
        self._total_weight += weight
        self.reliability = self._posterior() ** 2
        self.boost[broken] *= np.exp(min(weight, 1))
        self.boost = np.minimum(self.boost / np.average(self.boost, weights=self.reliability + 1e-9), MAX_BOOST)
        return weight

    def _error(self, broken: Bools) -> float:
        """Must-links and cannot-links count equally, however many there are of each."""
        weights = self.weights() + 1e-9
        kinds = [kind for kind in (self.pairs.must, ~self.pairs.must) if kind.any()]
        return float(np.mean([weights[kind] @ broken[kind] / weights[kind].sum() for kind in kinds]))

    def _posterior(self) -> Floats:
        """Bayes' rule, with the members' vote as the prior and the share of wrong constraints fitted by EM."""
        together = (1 - SMOOTHING) * self._co_association / self._total_weight + SMOOTHING / max(self.n_clusters, 2)
        prior, noise = np.where(self.pairs.must, together, 1 - together), INITIAL_NOISE
        for _ in range(EM_STEPS):
            right = prior * (1 - noise) / (prior * (1 - noise) + (1 - prior) * noise)
            noise = min(max(1 - right.mean(), MIN_NOISE), MAX_NOISE)
        return right


def _draw_views(points: Points, kind: str, count: int, rng: np.random.Generator) -> list[Ints | None]:
    """One view for each member, of half the columns that vary. None stands for all columns."""
    varying = points.variance.nonzero()[0]
    if kind == "all" or len(varying) <= WIDE:
        return [None] * count
    if kind == "random":
        return [np.sort(rng.permutation(varying)[: len(varying) // 2]) for _ in range(count)]
    n_clusters = min(len(varying) // ATTRIBUTES_PER_CLUSTER, MAX_ATTRIBUTE_CLUSTERS)
    clusters = AttributeClusterer(n_clusters).fit(points.values).labels_[varying]
    return [np.sort(varying[_half_of_each(clusters, points.variance[varying], rng)]) for _ in range(count)]


def _half_of_each(clusters: Ints, variance: Floats, rng: np.random.Generator) -> Ints:
    """Draw half of each cluster, in proportion to variance: that is a column's share of the distance."""
    order = np.lexsort((np.log(rng.standard_exponential(len(clusters))) - np.log(variance), clusters))
    in_order = clusters[order]
    starts, ends = in_order.searchsorted(in_order), in_order.searchsorted(in_order, "right")
    return order[2 * np.arange(len(order)) < starts + ends]
