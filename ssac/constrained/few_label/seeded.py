"""Where every group has a seed: a regression on the seeds, and mixtures, as far as the seeds bear them out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ssac.constrained.few_label.mixture import RowMixture
from ssac.constrained.few_label.spaces import Space, SpaceLearner
from ssac.core.matrices import dense, squared_lengths
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.calibration import calibrate
from ssac.learning.few_label.self_training import LinearScores, to_unit_deviation
from ssac.learning.few_label.subjects import independent_labels
from ssac.learning.few_label.training import fit_scores

# The first mixture starts from the seeds, and may go far from them. The others only tidy the regression's answers.
FREE_ROUNDS, TIDYING_ROUNDS, RELEVANCE_ROUNDS = 12, 4, 2
# A line for each mixture: the log odds of its share against the regression's. They were fitted to the tables that
# `scripts.groups` is tuned on, and to four planted ones. The terms are a constant; the standard score by which the
# first gets more left-out seeds right than the regression, and that again if below 0; its error on them; the logs of
# the seeds of a group and of half the groups; and the seeds that it denies though the last mixture does not.
MIXTURE_ODDS = np.array(
    [
        [1.7, 0.2, 1.5, -1.3, -0.2, -1.1, -1.0],
        [-1.1, 0.4, 0.2, -0.2, -0.9, -0.7, -0.3],
        [-0.2, -0.8, 0.5, -1.6, -0.5, 0.1, 0.9],
    ]
)
CLUMP_ODDS = 3.0  # Added for the first, where it is fitted to clumps that agree with the seeds.


@dataclass
class SeededFit:
    """`n_right` of `n_left_out` seeds get their own group from a fit without them."""

    scores: LinearScores
    doubt: float
    space: Space
    n_right: int
    n_left_out: int


def fit_seeded(spaces: SpaceLearner, seeds: Ints, k: int, clumps: Ints | None) -> SeededFit:
    """`clumps` are groups of the sample that agree with the seeds, if there are such."""
    table, features, (y, shared) = spaces.table, spaces.features, independent_labels(seeds, spaces.table)
    fit = fit_scores(table, y, k, None, shared)
    held_out = fit.held_out(y)
    calibration = calibrate(held_out.pool(table.sample, fit.scores.of(table.sample_features)), held_out)
    regression = fit.scores.times(calibration.factors)
    regression.intercept += calibration.shifts

    space, known, answers = spaces.whole, seeds[spaces.rows], regression.of(features)
    free, _, relevant = mixtures = (
        RowMixture(space.points, known, known, k, FREE_ROUNDS)
        if clumps is None
        else RowMixture(space.points, clumps, known, k, 1),
        RowMixture(space.points, answers.argmax(axis=1), known, k, TIDYING_ROUNDS),
        RowMixture(space.points, answers.argmax(axis=1), known, k, RELEVANCE_ROUNDS, by_relevance=True),
    )
    sorter, n_seeds = spaces.rows.argsort(), max(len(held_out.y), 1)
    places = sorter[spaces.rows.searchsorted(held_out.rows, sorter=sorter)]
    subjects = table.subjects[spaces.rows] if shared and table.subjects is not None else None
    nearest = _nearest_without(space.points, places, known, subjects, free)
    by_mixture, by_regression = (
        int(np.count_nonzero(labels == held_out.y))
        for labels in (nearest, calibration.apply(held_out.scores).argmax(axis=1))
    )
    lead = (by_mixture - by_regression) / np.sqrt(n_seeds / 2) * max(1 - 2 * k / n_seeds, 0.25)
    error = (len(held_out.y) - by_mixture) / (n_seeds * (1 - 1 / k))  # Guessing gives 1.
    denied = np.count_nonzero((free.labels != known) & (relevant.labels == known)) / np.sqrt(n_seeds)
    terms = [1, lead, min(lead, 0), error, np.log(max(n_seeds / k, 1)), np.log(k / 2), denied]
    shares = softmax(np.append(0, MIXTURE_ODDS @ terms + [CLUMP_ODDS * (clumps is not None), 0, 0]))
    scores, deviation = regression.times(shares[0]), 1 / (_to_unit(answers) or np.inf)
    for share, mixture in zip(shares[1:], mixtures, strict=True):
        own = space.scores(mixture.weights, mixture.intercept, features)
        scores = scores.plus(own.times(share * deviation * _to_unit(own.of(features))))
    # Seeds draw the mixture's other rows after them, so its own count is high even in noise.
    return SeededFit(scores, calibration.doubt, space, by_regression, len(held_out.y))


def _to_unit(scores: Floats) -> float:
    return to_unit_deviation(scores - scores.mean(axis=0))


def _nearest_without(sample: Matrix, rows: Ints, seeds: Ints, subjects: Ints | None, mixture: RowMixture) -> Ints:
    """The nearest centre to each of these seeds, had it been left out of its own, along with its subject's seeds."""
    centers, sizes, points, own = mixture.centers, mixture.sizes, sample[rows], seeds[rows]
    distances = squared_lengths(points)[:, None] - 2 * dense(points @ centers.T) + squared_lengths(centers)
    if subjects is None:
        distances[np.arange(len(own)), own] *= (sizes / np.maximum(sizes - 1, 1))[own] ** 2
        return distances.argmin(axis=1)
    for place, (row, group) in enumerate(zip(rows, own, strict=True)):
        fellows = np.flatnonzero((subjects == subjects[row]) & (seeds == group))
        center = (sizes[group] * centers[group] - sample[fellows].sum(axis=0)) / max(sizes[group] - len(fellows), 1)
        distances[place, group] = np.square(dense(sample[[row]]) - center).sum()
    return distances.argmin(axis=1)
