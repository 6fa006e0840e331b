"""Where every group has a seed: a regression on the seeds, and k-means from them, as far as the seeds bear it out."""

import numpy as np
from scipy.special import expit, softmax

from ssac.constrained.base import order_by_seeds
from ssac.constrained.engine.assignment import AssignmentRule
from ssac.constrained.few_label.partitions import kmeans
from ssac.constrained.few_label.spaces import Space, SpaceLearner
from ssac.core.matrices import dense, squared_lengths
from ssac.core.threads import single_threaded_blas
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.calibration import HeldOut, calibrate
from ssac.learning.few_label.repeats import without_repeats
from ssac.learning.few_label.self_training import LinearScores, to_unit_deviation
from ssac.learning.few_label.training import fit_scores

# The log odds of k-means' share: a constant, the standard score by which it gets more left-out seeds right than the
# regression, its error on them, and the seeds of a group, from which the regression gains more.
KMEANS_ODDS = np.array([2.0, 0.4, -1.5, -0.08])


def seeded_scores(
    spaces: SpaceLearner, seeds: Ints, k: int, rule: AssignmentRule, rng: np.random.Generator
) -> tuple[LinearScores, float, Space]:
    """Log odds of each group, the chance that they say nothing, and the space of k-means."""
    table, features, y = spaces.table, spaces.features, without_repeats(seeds, spaces.table.copies)
    fit = fit_scores(table, y, k, None)
    held_out = fit.held_out(y)
    with single_threaded_blas():
        pool = held_out.pool(table.sample, fit.scores.of(table.sample_features))
        calibration = calibrate(pool, held_out)
    regression = fit.scores.times(calibration.factors)
    regression.intercept += calibration.shifts

    wholes = spaces.whole()
    nearness, n_right = zip(*(_seeded_kmeans(space, spaces, held_out, k, rule, rng) for space in wholes), strict=True)
    weights, n_seeds = softmax(n_right), max(len(held_out.y), 1)
    lead = weights @ n_right - np.count_nonzero(calibration.apply(held_out.scores).argmax(axis=1) == held_out.y)
    error = (len(held_out.y) - weights @ n_right) / (n_seeds * (1 - 1 / k))  # Guessing gives 1.
    share = expit(KMEANS_ODDS @ [1, lead / np.sqrt(n_seeds / 2), error, n_seeds / k])
    scores, deviation = regression.times(1 - share), 1 / (_to_unit(regression.of(features)) or np.inf)
    for weight, own in zip(weights, nearness, strict=True):
        scores = scores.plus(own.times(share * weight * deviation))
    return scores, calibration.doubt, wholes[::-1][weights[::-1].argmax()]


def _seeded_kmeans(
    space: Space, spaces: SpaceLearner, held_out: HeldOut, k: int, rule: AssignmentRule, rng: np.random.Generator
) -> tuple[LinearScores, int]:
    """Scores of unit deviation, and how many seeds are nearest to their own centre once they are left out of it."""
    partition = kmeans(space.points, k, rng, rule)
    order = order_by_seeds(partition.labels, rule.supervision, k)
    centers, sizes = partition.centers[order], np.bincount(partition.labels, minlength=k)[order]
    scores = space.scores(2 * centers.T, -squared_lengths(centers), spaces.features)
    sorter = spaces.rows.argsort()
    seeds = space.points[sorter[spaces.rows.searchsorted(held_out.rows, sorter=sorter)]]
    n_right = np.count_nonzero(_nearest_without(seeds, held_out.y, centers, sizes) == held_out.y)
    return scores.times(_to_unit(scores.of(spaces.features))), int(n_right)


def _to_unit(scores: Floats) -> float:
    return to_unit_deviation(scores - scores.mean(axis=0))


def _nearest_without(points: Matrix, own: Ints, centers: Floats, sizes: Ints) -> Ints:
    """Each row's nearest centre, had the row been left out of its own."""
    distances = squared_lengths(points)[:, None] - 2 * dense(points @ centers.T) + squared_lengths(centers)
    distances[np.arange(len(own)), own] *= (sizes / np.maximum(sizes - 1, 1))[own] ** 2
    return distances.argmin(axis=1)
