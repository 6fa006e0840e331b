"""Turns scores into honest probabilities: how sure the labels allow them to be, and how common each class is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize
from scipy.special import entr, expit, gammaln, log_softmax, softmax

from ssac.core.indicators import one_hot
from ssac.core.matrices import TINY
from ssac.core.types import Floats, Ints
from ssac.learning.few_label.representation import evenly

# The figures below were fitted to the tables that `scripts.trust` is tuned on.
# Of the prior on the log of the factor. It is Student's, so that labels can show that the scores say nothing.
FACTOR_DEVIATION, FACTOR_FREEDOM = 0.45, 3
STRETCH = 0.5  # Least squares flattens the scores of a class with few labels, so they are stretched by this power.
# Of the prior on each class's shift. The scores already follow the counts of labels that were drawn blind.
BLIND_DEVIATION, QUOTA_DEVIATION = 0.3, 1.5
BLIND_LABELS = 10  # At this many labels a class, the variance of the first has doubled.
QUOTA_EVENNESS = 2.0  # Of the Dirichlet prior on the shares of labels that were chosen class by class.
# The log odds of that choice: a constant, the gain from its shifts, its Bayes factor, and the log of half the classes.
QUOTA_ODDS = np.array([-2.5, 3.5, 0.08, -1.8])
# The log of a last factor, while labels are too few to set it: a constant, the log of half the classes, how well
# the rows' scores part into groups, and the log of their deviation.
FEW_LABEL_FACTOR = np.array([-0.96, 0.48, 1.26, -0.83])
PARTING_RANGE = (-0.5, 1.5)
DOUBT = 0.08  # The chance that the scores say nothing, before any label has checked them.
MOST_POOLED = 1000
_MOST_STEPS = 25


@dataclass
class HeldOut:
    """Labels with their scores from fits without them. A class's only label has none that is fair."""

    rows: Ints
    y: Ints
    scores: Floats

    @classmethod
    def of(cls, rows: Ints, y: Ints, scores: Floats) -> Self:
        fair = np.bincount(y)[y] > 1 if len(y) else slice(0)
        return cls(rows[fair], y[fair], scores[fair])

    def pool(self, rows: Ints, scores: Floats) -> Floats:
        """These rows' scores, to stand for the table's. A label's own is too good for that, so it gives way."""
        _, theirs, ours = np.intersect1d(rows, self.rows, return_indices=True)
        scores = scores.copy()
        scores[theirs] = self.scores[ours]
        return scores


@dataclass
class Calibration:
    """Log odds are `factors` times the scores plus `shifts`. With the chance `doubt`, every class is as likely."""

    factors: Floats
    shifts: Floats
    doubt: float

    def apply(self, scores: Floats) -> Floats:
        return self.factors * scores + self.shifts


def calibrate(pool: Floats, held_out: HeldOut) -> Calibration:
    """`pool` holds the scores of rows that stand for the table, on the scale of log odds.

    Labels that were drawn blind to their class tell how common it is. Five of each class do not, but their scores
    do: the labels of a rare class score higher than nearly all the table. Both accounts are fitted, and weighed.
    """
    n_labels, n_classes = held_out.scores.shape
    pool = pool[evenly(np.arange(len(pool)), MOST_POOLED)]
    counts = np.bincount(held_out.y, minlength=n_classes).clip(min=1) + 2
    stretch = counts ** -(STRETCH if n_classes > 2 else 0.0)
    stretch /= np.average(stretch, weights=counts)
    offsets = (1 - stretch) * pool.mean(axis=0)
    pool, held_out = stretch * pool + offsets, replace(held_out, scores=stretch * held_out.scores + offsets)
    point, breadth = np.zeros(n_classes + 1), np.log(max(n_classes / 2, 1))
    if n_labels:
        prior = Prior(
            np.zeros(n_classes + 1),
            FACTOR_DEVIATION,
            BLIND_DEVIATION * np.sqrt(1 + n_labels / n_classes / BLIND_LABELS),
        )
        blind, blind_fit = most_probable(held_out, prior)
        quota, quota_fit = most_probable(held_out, Prior(prior.centre, FACTOR_DEVIATION, QUOTA_DEVIATION), pool)
        unshifted_fit = most_probable(held_out, Prior(prior.centre, FACTOR_DEVIATION, 0), pool)[1]
        # Scores that can't tell the classes apart can't tell how common they are.
        signal = blind_fit + n_labels * entr(np.bincount(held_out.y) / n_labels).sum()
        gain = np.sqrt(max(min((quota_fit - unshifted_fit) / max(n_classes - 1, 1), signal), 0))
        share = expit(QUOTA_ODDS @ [1, gain, quota_fit + quota_chance(held_out.y) - blind_fit, breadth])
        point = blind + share * (quota - blind)
    unchecked = 1 / np.sqrt(1 + n_labels / n_classes)
    factor = np.exp(point[0] + unchecked * FEW_LABEL_FACTOR @ [1, breadth, *_shape(pool)])
    return Calibration(factor * stretch, factor * offsets + point[1:], float(DOUBT / np.sqrt(1 + n_labels / 4)))


def _shape(pool: Floats) -> tuple[float, float]:
    """On log scales: the mean margin between the two best classes over its deviation, and the scores' deviation."""
    offsets = pool - pool.mean(axis=0)
    if pool.shape[1] < 2 or (deviation := np.sqrt(offsets.var(axis=1).mean())) < TINY:
        return 0, 0
    margins = np.diff(np.sort(offsets, axis=1)[:, -2:], axis=1) + TINY
    # Scores that hardly differ are not stretched to look as if they did.
    return float(np.clip(np.log(margins.mean() / (margins.std() + TINY)), *PARTING_RANGE)), np.log(max(deviation, 0.2))


@dataclass
class Prior:
    """On a point that holds the log of the factor and then each class's shift."""

    centre: Floats
    factor_deviation: float
    shift_deviation: float


def most_probable(held_out: HeldOut, prior: Prior, pool: Floats | None = None) -> tuple[Floats, float]:
    """The point of greatest posterior density, and the log of that density.

    With a `pool`, each label is a draw from its own class, as in a case-control study, so the counts prove nothing.
    """
    scores, given = held_out.scores, one_hot(held_out.y, held_out.scores.shape[1])
    counts, units = given.sum(axis=0), np.append(prior.factor_deviation, np.full(len(given.T), prior.shift_deviation))

    def loss(steps: Floats) -> tuple[float, Floats]:
        point = prior.centre + units * steps
        factor, shifts = np.exp(point[0]), point[1:]
        logs = log_softmax(factor * scores + shifts, axis=1)
        value, slopes = -np.vdot(logs, given), np.exp(logs) - given
        by_factor, by_shift = np.vdot(slopes, scores), slopes.sum(axis=0)
        if pool is not None:
            probabilities = softmax(factor * pool + shifts, axis=1)
            shares = probabilities.mean(axis=0) + TINY
            slopes = probabilities * (counts / shares - probabilities @ (counts / shares)[:, None]) / len(pool)
            value += counts @ np.log(shares)
            by_factor, by_shift = by_factor + np.vdot(slopes, pool), by_shift + slopes.sum(axis=0)
        spread = 1 + steps[0] ** 2 / FACTOR_FREEDOM
        value += ((FACTOR_FREEDOM + 1) * np.log(spread) + steps[1:] @ steps[1:]) / 2
        by_prior = np.append((1 + 1 / FACTOR_FREEDOM) * steps[0] / spread, steps[1:])
        return value, units * np.append(factor * by_factor, by_shift) + by_prior

    bounds, options = [(-20, 20)] * len(units), {"maxiter": _MOST_STEPS, "ftol": 1e-7}
    best = optimize.minimize(loss, np.zeros(len(units)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return prior.centre + units * best.x, -float(best.fun)


def quota_chance(y: Ints) -> float:
    """The log probability of these classes, in this order, from a user who sets the share of each."""
    counts = np.unique(y, return_counts=True)[1]
    total = QUOTA_EVENNESS * len(counts)
    return float(
        gammaln(total) - gammaln(total + len(y)) + np.sum(gammaln(QUOTA_EVENNESS + counts) - gammaln(QUOTA_EVENNESS))
    )
