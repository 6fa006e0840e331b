"""Finds groups that no seed marks: k-means in several spaces, among which the pairs choose."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from ssac.constrained.base import order_by_seeds
from ssac.constrained.constraints.supervision import Pairs, Supervision
from ssac.constrained.engine.assignment import AssignmentRule
from ssac.constrained.few_label.clumps import find_clumps, within_clumps
from ssac.constrained.few_label.confidence import fit_confidence
from ssac.constrained.few_label.mixture import RowMixture
from ssac.constrained.few_label.partitions import Partition, kmeans, log_evidence, partition_ratios
from ssac.constrained.few_label.spaces import Space, SpaceLearner, main_axes
from ssac.core.indicators import one_hot
from ssac.core.matrices import reciprocal, squared_lengths
from ssac.core.types import Floats, Ints
from ssac.learning.few_label.self_training import LinearScores

N_FOLDS = 3  # A space that is learnt from pairs is judged by others.
N_STARTS, MOST_STARTED = 8, 100  # Runs of k-means in a space. Fewer, if they would start more groups than this in all.
MAIN_ODDS = 1.0  # The prior log odds of the main space against each other one.
CLUMP_ODDS = 3.0  # Likewise, of clumps that stand clear of each other.
RIVAL_TEMPERATURE = 3  # Softens the evidence, so that other partitions count as rivals unless the pairs rule them out.
# The chance that the groups are not those that the user has in mind, before any pair is seen: if they are clumps,
# if they are tighter than chance, and if they are not.
CLUMP_DOUBT, PRIOR_DOUBT, CHANCE_DOUBT = 0.22, 0.25, 0.7
CHOICE_DOUBT = 0.06  # The space that keeps most pairs does so partly by luck.


@dataclass
class Candidate:
    """`evidence` is a log Bayes factor, and `kept` the number of pairs kept by fits that had not seen them."""

    space: Space
    partition: Partition
    evidence: float
    kept: int
    prior: float = 0
    mixture: RowMixture | None = None
    """Where the groups are clumps. K-means would cut a large one sooner than keep a small one."""

    @property
    def score(self) -> float:
        return self.evidence + self.prior


@dataclass
class GroupSearch:
    """`supervision` is of the rows of `spaces`."""

    spaces: SpaceLearner
    supervision: Supervision
    rng: np.random.Generator
    counted_seeds: Ints | None = None
    """Those that count as evidence, if not all do."""

    @cached_property
    def pairs(self) -> Pairs:
        """The seeds count as pairs too."""
        seeds = self.supervision.seeds if self.counted_seeds is None else self.counted_seeds
        return replace(self.supervision, seeds=seeds).all_as_pairs()

    @cached_property
    def clumps(self) -> Ints:
        return find_clumps(self.spaces.measurements, self.rng)

    @property
    def n_clumps(self) -> int:
        return int(self.clumps.max()) + 1

    def seeded_clumps(self) -> Ints | None:
        """The clumps by the code of their seeds, if each holds all those of one class."""
        seeds, k = self.supervision.seeds, self.supervision.n_classes
        if self.n_clumps != k:
            return None
        codes = np.full(k + 1, -1)  # The last is for the outliers.
        codes[self.clumps[seeds >= 0]] = seeds[seeds >= 0]
        codes[-1] = -1
        return codes[self.clumps] if (codes[self.clumps] == seeds)[seeds >= 0].all() else None

    def candidates(self, k: int, n_starts: int) -> list[Candidate]:
        """One for each space, the best first."""
        found = []
        for space in self.spaces.fixed:
            partition = kmeans(space.points, k, self.rng, n_starts=n_starts)
            prior = MAIN_ODDS * (space is self.spaces.main)
            found.append(self._judged(space, partition, partition_ratios(partition.labels, self.pairs), prior))
        if k == self.n_clumps > 1:
            space = self.spaces.main.sphered(within_clumps(self.spaces.main.points, self.clumps), "the main columns")
            mixture = RowMixture(space.points, self.clumps, np.full(len(self.clumps), -1), k, 1)
            partition = Partition(mixture.labels, mixture.centers, 0)
            found.append(self._judged(space, partition, partition_ratios(mixture.labels, self.pairs), CLUMP_ODDS))
            found[-1].mixture = mixture
        for place, space in enumerate(self._learnt):
            ratios = np.empty(len(self.pairs))
            for held, spaces in self._folds:
                labels = kmeans(spaces[place].points, k, self.rng, n_starts=-(-n_starts // N_FOLDS)).labels
                ratios[held] = partition_ratios(labels, self.pairs[held])
            found.append(self._judged(space, kmeans(space.points, k, self.rng, n_starts=n_starts), ratios, 0))
        return sorted(found, key=lambda candidate: -candidate.score)

    def scores(self, k: int, rule: AssignmentRule, has_groups: bool) -> tuple[LinearScores, float, Space]:
        """Log odds of each group, the seeded ones first and the rest by size; the doubt; and the chosen space."""
        n_starts = int(np.clip(MOST_STARTED // k, 1, N_STARTS))
        best, *_ = found = self.candidates(k, n_starts)
        space, partition = best.space, best.partition
        if len(self.pairs) and not best.mixture:
            start = partition.centers[self._order(partition.labels, k)]
            runs = (kmeans(space.points, k, self.rng, rule, n, at) for n, at in ((1, start), (n_starts, None)))
            partition = min(runs, key=lambda run: run.cost)
        centers = partition.centers[order := self._order(partition.labels, k)]
        labels = order.argsort()[partition.labels]
        if best.mixture:
            on_points, intercept = best.mixture.weights[:, order], best.mixture.intercept[order]
            votes, prior = softmax(space.points @ on_points + intercept, axis=1), CLUMP_DOUBT
        else:
            on_points, intercept = _discriminant(space.points, centers, labels)
            weights = softmax(np.array([candidate.score for candidate in found]) / RIVAL_TEMPERATURE)
            votes = np.tensordot(weights, [_matched(rival.partition.labels, labels, k) for rival in found], 1)
            votes = (votes + self._resampled(space, labels, k, n_starts)) / 2
            prior = PRIOR_DOUBT if has_groups else CHANCE_DOUBT
        factor, doubt = fit_confidence(space.points @ on_points + intercept, votes, self.pairs, best.kept, prior)
        if len(self.pairs) and not best.mixture:
            doubt += (1 - doubt) * CHOICE_DOUBT
        return space.scores(on_points, intercept, self.spaces.features).times(factor), doubt, space

    def _judged(self, space: Space, partition: Partition, ratios: Floats, prior: float) -> Candidate:
        return Candidate(space, partition, log_evidence(ratios), int(np.count_nonzero(ratios)), prior)

    @cached_property
    def _learnt(self) -> list[Space]:
        return self.spaces.learnt(self.pairs) if len(self.pairs) >= N_FOLDS else []

    @cached_property
    def _folds(self) -> list[tuple[Ints, list[Space]]]:
        order = np.lexsort((self.rng.random(len(self.pairs)), self.pairs.must))
        folds = (order[fold::N_FOLDS] for fold in range(N_FOLDS))
        return [(held, self.spaces.learnt(self.pairs[np.setdiff1d(order, held)])) for held in folds]

    def _order(self, labels: Ints, k: int) -> Ints:
        seeded = order_by_seeds(labels, self.supervision, k)[: self.supervision.n_classes]
        by_size = (-np.bincount(labels, minlength=k)).argsort(kind="stable")
        return np.concatenate([seeded, by_size[~np.isin(by_size, seeded)]])

    def _resampled(self, space: Space, labels: Ints, k: int, n_draws: int) -> Floats:
        """How often each row goes to each group, when k-means runs on a bootstrap sample of the rows."""
        votes = np.zeros((len(labels), k))
        for _ in range(n_draws):
            centers = kmeans(
                space.points[self.rng.integers(len(labels), size=len(labels))], k, self.rng, n_starts=2
            ).centers
            votes += _matched((2 * space.points @ centers.T - squared_lengths(centers)).argmax(axis=1), labels, k)
        return votes / n_draws


def _matched(rival: Ints, labels: Ints, k: int) -> Floats:
    """Indicators of a rival's groups, in the order that agrees best with `labels`."""
    shared = np.bincount(rival * k + labels, minlength=k * k).reshape(k, k)
    return one_hot(linear_sum_assignment(shared, maximize=True)[1][rival], k)


def _discriminant(points: Floats, centers: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Log odds of round normal groups, as wide as these are in the directions in which their centres differ."""
    offsets = (points - centers[labels]) @ main_axes(centers, len(centers))
    precision = reciprocal(np.mean(offsets**2) + 1e-3 * centers.var(axis=0).sum()) if offsets.size else 0
    return precision * centers.T, -precision * squared_lengths(centers) / 2
