"""Screening: one class is sought, and the others are only its background."""

import numpy as np
from scipy.special import softmax

from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.learning.few_label.algebra import reciprocal
from ssac.learning.few_label.classifier import FewLabelClassifier

# The vote of the classifier's own odds beside the margin's, and the labels at which it has halved.
OWN_VOTE = 0.5
HANDOVER = 200
# The sought class weighs this many times as much as all the others.
STRESS = 10
MARGIN_COST = 0.1
SMOOTHING = 0.01
FEWEST_UNLABELLED = 10
# The most that the log odds may deviate with few labels. A handful that part cleanly may part the subjects alone.
WIDEST_SPREAD = 1.5


def favour(model: FewLabelClassifier, X: Matrix, y: Ints, sought: int) -> None:
    """Adapt a model, fitted to word counts `X` and class codes `y`, to finding the rows of one class.

    The includes of a review share a subject and its excludes do not, so being unlike the excludes read so far
    says little. The class's log odds become a vote of linear scores: a margin that stresses the includes, and the
    model's own odds, which give way to word odds as labels grow. They keep their scale, unless it is too sure.
    """
    predictor, free = model.predictor_, y < 0
    if free.sum() < FEWEST_UNLABELLED:
        return
    rows, is_sought = predictor.scaling.apply(X), np.arange(len(model.classes_)) == sought
    scores = np.log(model.label_distributions_[free] + np.finfo(float).tiny)
    contrast = np.where(is_sought, 1, -1 / (len(is_sought) - 1))
    directions = np.column_stack(
        [_margin(rows[~free], y[~free] == sought), _word_odds(rows, y == sought, len(predictor.scaling.counts.columns))]
    )
    voters = np.column_stack([scores @ contrast, (rows @ directions)[free]])
    late = 1 / (1 + (HANDOVER / np.sum(~free)) ** 2)
    weights = np.array([OWN_VOTE * (1 - late), 1, late]) * reciprocal(voters.std(axis=0))
    spread, widest = voters[:, 0].std(), WIDEST_SPREAD * (1 + np.sum(~free) / HANDOVER)
    shrink = widest / max(spread, widest)
    weights *= shrink * spread * reciprocal((voters @ weights).std())
    offset = shrink * voters[:, 0].mean() - (voters @ weights).mean()
    weights[0] -= 1  # From here on, the change to the class's score.

    predictor.on_rows[:, sought] += weights[0] * predictor.on_rows @ contrast + directions @ weights[1:]
    predictor.on_links[:, sought] += weights[0] * predictor.on_links @ contrast + offset  # A row's links sum to one.
    model.label_distributions_[free] = softmax(scores + np.outer(voters @ weights + offset, is_sought), axis=1)
    model.transduction_ = model.classes_[model.label_distributions_.argmax(axis=1)]


def _margin(rows: Matrix, is_sought: Bools) -> Floats:
    from sklearn.svm import LinearSVC

    shares = np.where(is_sought, STRESS / is_sought.sum(), 1 / (~is_sought).sum())
    # The primal solver draws nothing, but with no seed scikit-learn would take one from NumPy's global generator.
    return LinearSVC(C=MARGIN_COST, dual=False, random_state=0).fit(rows, is_sought, shares / shares.mean()).coef_[0]


def _word_odds(rows: Matrix, is_sought: Bools, n_words: int) -> Floats:
    """Naive Bayes for the sought rows against all others, labelled or not. Other columns get no weight."""
    sought, others = (np.abs(members @ rows)[:n_words] + SMOOTHING for members in (is_sought, ~is_sought))
    return np.pad(np.log(sought / sought.sum() * others.sum() / others), (0, rows.shape[1] - n_words))
