"""The thesis's loop with soft labels: label every row, learn from those labels, and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import softmax

from ssac.core.indicators import one_hot
from ssac.core.matrices import TINY, reciprocal
from ssac.core.types import Floats, Ints, Matrix

# These were tuned on seven sets of texts.
ROUNDS = 6
SHARPNESS = 2.0  # Log odds of the soft labels, for scores of unit deviation.
BALANCE = 0.6  # The pull of the classes' sizes towards their shares of the labels: 0 is none, and 1 all the way.
PRIOR_LABELS = 2  # Of each class, added to those shares.
# The penalty for each row, and one that stays, so that a small table does not learn its soft labels by heart.
RIDGE, RIDGE_ROWS = 0.001, 5.0
MOST_WIDTH = 256  # Wider or sparse features would learn the soft labels by heart.


@dataclass
class LinearScores:
    """A score for each class, linear in some features."""

    weights: list[Floats]
    intercept: Floats

    def of(self, features: Sequence[Matrix]) -> Floats:
        return sum((rows @ weights for rows, weights in zip(features, self.weights, strict=True)), self.intercept)

    def times(self, factor: float | Floats) -> "LinearScores":
        return LinearScores([factor * weights for weights in self.weights], factor * self.intercept)

    def plus(self, other: Self) -> "LinearScores":
        return LinearScores(
            [a + b for a, b in zip(self.weights, other.weights, strict=True)], self.intercept + other.intercept
        )


def to_unit_deviation(scores: Floats) -> float:
    """The factor that gives the scores a deviation of 1 about each row's mean, or 0 if they have none."""
    return float(reciprocal(np.sqrt(scores.var(axis=1).mean())))


def self_train(
    start: LinearScores, features: Sequence[Matrix], variances: Floats, y: Ints, n_labels: Floats | Ints, share: float
) -> LinearScores:
    """Scores as widely spread as `start`, of which up to `share` comes from ridge regression on soft labels.

    Ridge regression, unlike class means, discounts what varies inside the classes, so labels do not drift to topics.
    `n_labels` counts each class's labels, among these rows or not.
    """
    used = [k for k, rows in enumerate(features) if isinstance(rows, np.ndarray) and 0 < rows.shape[1] <= MOST_WIDTH]
    first = start.of(features)
    if not used or not (offsets := first - first.mean(axis=0)).any():
        return start
    # Where single words carry the scores, the regression would only blur them.
    own = np.sum([features[k] @ start.weights[k] for k in used], axis=0)
    share *= float(np.clip(np.vdot(own, offsets) / np.vdot(offsets, offsets), 0, 1)) ** 2
    scales = np.sqrt(variances[used] / variances.sum())
    design = np.hstack([features[k] * scale for k, scale in zip(used, scales, strict=True)])
    design -= (centre := design.mean(axis=0))
    gram = design.T @ design + (RIDGE * len(design) + RIDGE_ROWS) * np.eye(design.shape[1])
    factor, given = linalg.cho_factor(gram, check_finite=False), one_hot(y[y >= 0], first.shape[1])
    sizes = (n_labels + PRIOR_LABELS) / (n_labels + PRIOR_LABELS).sum()
    scores = first = first * (unit := to_unit_deviation(first))
    for _ in range(ROUNDS):
        soft = softmax(SHARPNESS * scores + _balancing(SHARPNESS * scores, sizes), axis=1)
        soft[y >= 0] = given
        coefficients = linalg.cho_solve(factor, design.T @ soft, check_finite=False)
        fitted = design @ coefficients
        # Every class's scores get one deviation. Else those of a large, tight class would swallow its neighbours.
        coefficients *= (even := reciprocal(fitted.std(axis=0)))
        fitted *= even
        gain = share * to_unit_deviation(fitted)
        scores = (1 - share) * first + gain * fitted
        scores *= (shrink := to_unit_deviation(scores))
    coefficients *= gain * shrink
    intercept = share / SHARPNESS * _balancing(SHARPNESS * scores, sizes) - centre @ coefficients
    learnt = LinearScores([np.zeros_like(weights) for weights in start.weights], intercept)
    ends = np.cumsum([features[k].shape[1] for k in used])
    for k, scale, weights in zip(used, scales, np.split(coefficients, ends[:-1]), strict=True):
        learnt.weights[k] = scale * weights
    return start.times((1 - share) * shrink).plus(learnt.times(1 / unit)) if unit else start


def _balancing(logits: Floats, sizes: Floats) -> Floats:
    """Intercepts that pull the classes towards these shares of the rows, by Sinkhorn's iteration."""
    odds, factors = softmax(logits, axis=1), np.ones(logits.shape[1])
    for _ in range(ROUNDS):
        factors = ((1 / (odds @ factors)) @ odds / len(odds) / sizes + TINY) ** -BALANCE
    return np.log(factors)
