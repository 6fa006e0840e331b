"""Screening: one class is sought, and the others are only its background."""

import numpy as np
from scipy.special import softmax

from ssac.core.estimator import log_odds
from ssac.core.types import Ints, Matrix
from ssac.learning.few_label.classifier import FewLabelClassifier

# With one row of the class, likeness to it weighs this much beside the classifier's own odds.
LIKENESS = 1.5
FEWEST_UNLABELLED = 10


def favour(model: FewLabelClassifier, X: Matrix, y: Ints, sought: int) -> None:
    """Make a model, fitted to sparse `X` and class codes `y`, lean to rows that resemble those of one class.

    The includes of a review share a subject and its excludes do not, so being unlike the few excludes that were
    read says little. The lean fades as includes are found, and leaves the mean and spread of the odds as they were.
    """
    predictor, free = model.predictor_, y < 0
    if free.sum() < FEWEST_UNLABELLED:
        return
    rows = predictor.scaling.apply(X)
    direction = (y == sought) @ rows
    likeness, scores = (rows @ direction)[free], np.log(model.label_distributions_[free] + np.finfo(float).tiny)
    scores -= scores.mean(axis=1, keepdims=True)
    odds = log_odds(scores)[:, sought]
    if min(likeness.std(), odds.std()) < 1e-9:
        return
    weight = LIKENESS / np.sqrt(np.sum(y == sought)) * odds.std() / likeness.std()
    shrink = odds.std() / max((odds + weight * likeness).std(), odds.std())
    lean = shrink * weight * (np.arange(scores.shape[1]) == sought)
    offset = (1 - shrink) * scores.mean(axis=0) - likeness.mean() * lean
    predictor.on_rows = shrink * predictor.on_rows + np.outer(direction, lean)
    predictor.on_links = shrink * predictor.on_links + offset  # A row's links sum to one.
    model.label_distributions_[free] = softmax(shrink * scores + np.outer(likeness, lean) + offset, axis=1)
    model.transduction_ = model.classes_[model.label_distributions_.argmax(axis=1)]
