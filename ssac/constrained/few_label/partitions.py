"""K-means in a space, and how well a partition predicts pairs that it has not seen."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from ssac.constrained.constraints.supervision import Pairs, Supervision
from ssac.constrained.engine.assignment import AssignmentRule
from ssac.constrained.engine.loop import run_kmeans
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.matrices import TINY
from ssac.core.types import Floats, Ints, Matrix

MAX_ITER, TOL = 50, 1e-3
# The shares of the pairs that may follow a partition, while the rest are as if drawn blind. All are as likely.
RELIABILITIES = np.array([0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99])


@dataclass
class Partition:
    labels: Ints
    centers: Floats
    cost: float


def kmeans(
    rows: Matrix,
    k: int,
    rng: np.random.Generator,
    rule: AssignmentRule | None = None,
    n_starts: int = 1,
    start: Floats | None = None,
) -> Partition:
    """The best of some runs."""
    points = Points.of(rows)
    rule = rule or AssignmentRule(Supervision(np.full(len(points), -1), 0, _NO_PAIRS))
    runs = (run_kmeans(points, k, SquaredEuclidean(), rule, rng, MAX_ITER, TOL, start) for _ in range(n_starts))
    found = (Partition(run.labels, run.centers, run.objective(points, rule)) for run in runs)
    return min(found, key=lambda partition: partition.cost)


def likelihood_ratios(together: Floats, chance: float | Floats, pairs: Pairs) -> Floats:
    """How much likelier each pair is than a blind draw, if its rows are `together` with that probability.

    `chance` is that of any two rows. So a must-link says more for small groups, and a cannot-link for large ones.
    """
    return np.where(pairs.must, (together + TINY) / (chance + TINY), (1 - together + TINY) / (1 - chance + TINY))


def partition_ratios(labels: Ints, pairs: Pairs) -> Floats:
    chance = float(np.sum((np.bincount(labels) / len(labels)) ** 2))
    ratios = likelihood_ratios((labels[pairs.first] == labels[pairs.second]).astype(float), chance, pairs)
    return np.where(pairs.broken(labels), 0, ratios)


def log_evidence(ratios: Floats) -> float:
    """The log Bayes factor of a partition against chance, from the likelihood ratio of each pair."""
    logs = np.log1p(np.outer(RELIABILITIES, ratios - 1)).sum(axis=1)
    return float(logsumexp(logs) - np.log(len(logs)))


_NO_PAIRS = Pairs.read([], [], 0)
