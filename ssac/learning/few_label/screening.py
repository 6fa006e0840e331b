"""Screening: one class is sought, and the others are only its background."""

from itertools import chain

import numpy as np

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.views import Parts

# The weight of the classifier's own odds beside the SVM's, and the labels at which it has halved.
OWN_WEIGHT, HALVING_LABELS = 0.5, 200
# The SVM's C. The sought class weighs this many times as much as all the others, since it is recall that counts.
SVM_COST, SOUGHT_WEIGHT = 0.1, 10
SMOOTHING = 0.01  # Added to each word's total in naive Bayes. It is small because rows have unit length.
FEWEST_UNLABELLED = 10  # The scores are standardised over these rows.
# The most that the log odds may deviate with few labels. A handful that part cleanly may part the subjects alone.
WIDEST_SPREAD = 1.5


def adapt_to_screening(predictor: Predictor, parts: Parts, y: Ints, sought: int) -> None:
    """Adapt a predictor, whose first view is of words, to finding the rows of one class. `parts` are the fitted rows'.

    The includes of a review share a subject and its excludes do not, so being unlike the excludes read so far
    says little. The class's log odds become a blend of linear scores: an SVM that stresses the includes, and the
    model's own odds, which give way to word odds as labels grow. They keep their scale, unless it is too sure.
    """
    free, rows, is_sought = y < 0, parts[0][0], np.arange(len(predictor.intercept)) == sought
    if free.sum() < FEWEST_UNLABELLED or not rows.shape[1] or len(set(y[~free] == sought)) < 2:
        return
    scores = predictor.log_scores(parts)[free]
    contrast = np.where(is_sought, 1, -1 / (len(is_sought) - 1))
    directions = np.column_stack([_svm_weights(rows[~free], y[~free] == sought), _word_odds(rows, y == sought)])
    components = np.column_stack([scores @ contrast, (rows @ directions)[free]])
    word_share = 1 / (1 + (HALVING_LABELS / np.sum(~free)) ** 2)
    weights = np.array([OWN_WEIGHT * (1 - word_share), 1, word_share]) * reciprocal(components.std(axis=0))
    spread, widest = components[:, 0].std(), WIDEST_SPREAD * (1 + np.sum(~free) / HALVING_LABELS)
    shrink = widest / max(spread, widest)
    weights *= shrink * spread * reciprocal((components @ weights).std())
    offset = shrink * components[:, 0].mean() - (components @ weights).mean()
    weights[0] -= 1  # From here on, the change to the class's score.

    for on_part in [*chain(*predictor.weights), predictor.intercept]:
        on_part[..., sought] += weights[0] * on_part @ contrast
    predictor.weights[0][0][:, sought] += directions @ weights[1:]
    predictor.intercept[sought] += offset


def fold_screener(
    predictor: Predictor, weights: list[Floats], offset: float, sought: int, own_share: float = 0
) -> None:
    """Make the class's log odds `offset` plus the score of a `Screener`'s `weights`, plus a share of what they were.

    The other classes keep their odds against each other. If there are several, these are the log odds against their
    geometric mean.
    """
    is_sought = np.arange(len(predictor.intercept)) == sought
    for on_part in [*chain(*predictor.weights), predictor.intercept]:
        on_part -= on_part[..., ~is_sought].mean(axis=-1, keepdims=True)
        on_part[..., sought] *= own_share
    for on_parts, own in zip(predictor.weights, weights, strict=True):
        on_parts[0][:, sought] += own
    predictor.intercept[sought] += offset


def _svm_weights(rows: Matrix, is_sought: Bools) -> Floats:
    from sklearn.svm import LinearSVC

    shares = np.where(is_sought, SOUGHT_WEIGHT / is_sought.sum(), 1 / (~is_sought).sum())
    # The primal solver draws nothing, but with no seed scikit-learn would take one from NumPy's global generator.
    return LinearSVC(C=SVM_COST, dual=False, random_state=0).fit(rows, is_sought, shares / shares.mean()).coef_[0]


def _word_odds(rows: Matrix, is_sought: Bools) -> Floats:
    """Naive Bayes for the sought rows against all others, labelled or not."""
    sought, others = (members @ rows + SMOOTHING for members in (is_sought, ~is_sought))
    return np.log(sought / sought.sum() * others.sum() / others)
