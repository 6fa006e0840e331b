"""One base learner for each view, and their weighted vote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssac.attributes.views import View
from ssac.classifiers.base import Scorer
from ssac.classifiers.bayes_model import BayesModel
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints, Matrix


@dataclass
class BayesCommittee:
    """Naive Bayes treats columns apart, so all views share one model."""

    views: Sequence[View]
    model: BayesModel
    members: Floats

    def view_scores(self, X: Matrix, rows: Ints) -> Floats:
        return self.model.log_scores(X, rows, self.members)


@dataclass
class GeneralCommittee:
    views: Sequence[View]
    scorers: Sequence[Scorer]

    def view_scores(self, X: Matrix, rows: Ints) -> Floats:
        X = X[rows]
        return np.array([score(X[:, view.columns]).T for view, score in zip(self.views, self.scorers, strict=True)])


Committee = BayesCommittee | GeneralCommittee


def vote(view_scores: Floats, views: Sequence[View]) -> Floats:
    """The log of the weighted mean probability, classes by rows, from log scores of views by classes by rows."""
    if len(views) == 1:
        return view_scores[0]
    return _vote(np.ascontiguousarray(view_scores), np.array([view.weight for view in views]))


@compiled
def _vote(scores: Floats, weights: Floats) -> Floats:
    n_views, n_classes, n_rows = scores.shape
    result = np.empty((n_classes, n_rows))
    tops, shares = np.empty(n_views), np.empty(n_views)
    powers, means = np.empty(n_classes), np.empty(n_classes)
    for r in range(n_rows):
        means[:] = 0
        for view in range(n_views):
            best, top = 0, scores[view, 0, r]
            for c in range(1, n_classes):
                best, top = (c, scores[view, c, r]) if scores[view, c, r] > top else (best, top)
            total = powers[best] = 1.0
            for other in range(n_classes - 1):
                c = other + (other >= best)
                powers[c] = np.exp(max(scores[view, c, r] - top, -700.0))
                total += powers[c]
            tops[view], shares[view] = top, weights[view] / total
            for c in range(n_classes):
                means[c] += shares[view] * powers[c]
        for c in range(n_classes):
            result[c, r] = np.log(means[c])
            if means[c] < 1e-280:  # Too small for a float to keep the rows in order, so add in logs.
                result[c, r] = -np.inf
                for view in range(n_views):
                    result[c, r] = np.logaddexp(result[c, r], np.log(shares[view]) + scores[view, c, r] - tops[view])
    return result
