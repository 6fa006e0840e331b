"""Screening: one class is sought, and the others are only its background."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logit, logsumexp

from ssac.core.labels import UNLABELED
from ssac.core.matrices import TINY
from ssac.core.types import Floats, Ints
from ssac.learning.few_label.calibration import (
    HeldOut,
    Prior,
    most_probable,
    quota_chance,
)
from ssac.learning.few_label.model import against_the_rest
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.self_training import LinearScores
from ssac.learning.few_label.subjects import SharedLabels
from ssac.learning.few_label.training import ScoreFit, folds_of

if TYPE_CHECKING:
    from ssac.learning.few_label.screener import Screener

# The priors: the log odds for each deviation of the scores, and the chance of an include at the mean score.
SLOPE, SLOPE_DEVIATION, INCLUDES, INCLUDES_DEVIATION = 1.1, 0.5, 0.06, 1.0
NAME_SHARE, HALVING_LABELS = 0.5, 200  # Of the score that class names give, and the labels at which it has halved.
TILTS = 2.0 ** np.arange(7)  # How strongly the rows that were read may lean towards high scores.
UNTILTED = 0.1  # The share of them that were chosen otherwise all the same.


def screening_fit(
    table: Representation,
    screener: "Screener",
    y: Ints,
    sought: int,
    general: ScoreFit | None,
    has_names: bool,
    shared: SharedLabels | None,
) -> ScoreFit:
    """The sought class's scores are its calibrated log odds against all the others. A `general` fit parts those."""
    known, n_classes = table.order[y[table.order] >= 0], 2 if general is None else len(general.scores.intercept)
    sample, is_sought = [parts[0] for parts in table.sample_parts], np.arange(n_classes) == sought

    def standardised(labels: Ints) -> LinearScores:
        own = LinearScores(screener.weights(labels, sought), np.zeros(1))
        scores = own.of(sample)
        own.intercept -= scores.mean()
        return own.times(1 / scores.std() if scores.std() > TINY else 0)

    left_out, folds, every = np.zeros(len(known)), folds_of(table, y, y == sought), y.copy()
    if shared:
        every[shared.rows] = shared.y
    for fold in np.unique(folds):
        labels, rows = every.copy(), known[folds == fold]
        labels[shared.with_fellows(rows) if shared else rows] = UNLABELED
        left_out[folds == fold] = standardised(labels).of([parts[0][rows] for parts in table.parts])
    own = standardised(every)
    held_out = HeldOut.of(known, (y[known] == sought).astype(np.intp), np.outer(left_out, [0, 1]))
    slope, offset = _calibrate(held_out.pool(table.sample, np.outer(own.of(sample), [0, 1])), held_out)

    widths = [features.shape[1] for features in table.sample_features]
    scores = LinearScores(
        [np.zeros((width, n_classes)) for width in widths], (slope * own.intercept + offset) * is_sought
    )
    firsts = np.cumsum([0, *(len(view.variances) for view in table.views[:-1])])  # A view's first feature is that part.
    for first, weights in zip(firsts, own.weights, strict=True):
        scores.weights[first] = np.outer(slope * weights, is_sought)
    fit = ScoreFit(scores, known, np.outer(slope * left_out + offset, is_sought), None)
    if not general:
        return fit
    keep = np.eye(n_classes) - np.outer(~is_sought, np.ones(n_classes)) / (n_classes - 1)
    keep[:, sought] *= has_names * NAME_SHARE / (1 + (len(known) / HALVING_LABELS) ** 2)
    kept = LinearScores([weights @ keep for weights in general.scores.weights], general.scores.intercept @ keep)
    return replace(
        general, scores=scores.plus(kept), left_out=against_the_rest(fit.left_out + general.left_out @ keep, sought)
    )


def _calibrate(pool: Floats, held_out: HeldOut) -> tuple[float, float]:
    """The slope and offset. First labels are often chosen by class, and later ones by score."""
    point = np.array([np.log(SLOPE), 0, logit(INCLUDES)])
    if len(held_out.y):
        prior = Prior(point, SLOPE_DEVIATION, INCLUDES_DEVIATION)
        by_score, score_fit = most_probable(held_out, prior)
        by_class, class_fit = most_probable(held_out, prior, pool)
        score_fit += _leaning(np.sort(pool[:, 1]).searchsorted(held_out.scores[:, 1]) / len(pool))
        point = by_score + expit(class_fit + quota_chance(held_out.y) - score_fit) * (by_class - by_score)
    return float(np.exp(point[0])), float(point[2] - point[1])


def _leaning(quantiles: Floats) -> float:
    """The log Bayes factor for "most labels were chosen for their high scores", over labels spread evenly."""
    densities = TILTS[:, None] * np.exp(TILTS[:, None] * (quantiles - 1)) / -np.expm1(-TILTS[:, None])
    fits = np.log(UNTILTED + (1 - UNTILTED) * densities).sum(axis=1)
    return float(logsumexp(np.append(fits, 0)) - np.log(len(TILTS) + 1))
