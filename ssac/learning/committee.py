"""One base learner for each view, and their weighted vote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssac.attributes.views import View
from ssac.classifiers.base import Scorer
from ssac.classifiers.bayes_model import BayesModel
from ssac.core.compiled import compiled
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints, Matrix

_ROWS_IN_CACHE = 1 << 11  # For our own learner, whose scores then stay in the processor's cache.
_ROWS_IN_MEMORY = 1 << 16  # For other learners, each call of which has a cost of its own.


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


def committee_vote(committees: Sequence[Committee], X: Matrix, rows: Ints, n_classes: int) -> Floats:
    """The vote of every view of the committees, classes by rows."""
    views = [view for committee in committees for view in committee.views]
    result = np.empty((n_classes, len(rows)))
    # Our own scoring is best kept within the processor's cache, and is known to be safe on threads.
    is_ours = isinstance(X, np.ndarray) and all(isinstance(committee, BayesCommittee) for committee in committees)
    step = _ROWS_IN_CACHE if is_ours else _ROWS_IN_MEMORY

    def work(part: slice) -> None:
        for first in range(part.start, part.stop, step):
            batch = slice(first, min(first + step, part.stop))
            scores = [committee.view_scores(X, rows[batch]) for committee in committees]
            result[:, batch] = vote(np.concatenate(scores) if scores[1:] else scores[0], views)

    if is_ours:
        in_parts(work, len(rows), len(rows) * sum(len(view.columns) for view in views) // 8)
    else:
        work(slice(0, len(rows)))
    return result


def vote(view_scores: Floats, views: Sequence[View]) -> Floats:
    """The log of the weighted mean probability, classes by rows, from log scores of views by classes by rows."""
    if len(views) == 1:
        return view_scores[0]
    return _vote(np.ascontiguousarray(view_scores), np.array([view.weight for view in views]))


@compiled
def _vote(scores: Floats, weights: Floats) -> Floats:
    """Rows are the inner loop throughout, so that the processor takes several at once."""
    n_views, n_classes, n_rows = scores.shape
    means, powers = np.zeros((n_classes, n_rows)), np.empty((n_classes, n_rows))
    tops, totals = np.full((n_views, n_rows), -np.inf), np.zeros((n_views, n_rows))
    for view in range(n_views):
        top, total, weight = tops[view], totals[view], weights[view]
        for c in range(n_classes):
            for r in range(n_rows):
                top[r] = max(top[r], scores[view, c, r])
        for c in range(n_classes):
            for r in range(n_rows):
                powers[c, r] = _exp(max(scores[view, c, r] - top[r], -700.0))
                total[r] += powers[c, r]
        for c in range(n_classes):
            for r in range(n_rows):
                means[c, r] += weight * powers[c, r] / total[r]
    for c in range(n_classes):
        for r in range(n_rows):
            if means[c, r] > 1e-280:
                means[c, r] = np.log(means[c, r])
                continue
            means[c, r] = -np.inf  # Too small for a float to keep the rows in order, so add in logs.
            for view in range(n_views):
                term = np.log(weights[view] / totals[view, r]) + scores[view, c, r] - tops[view, r]
                means[c, r] = np.logaddexp(means[c, r], term)
    return means


@compiled
def best_classes(scores: Floats) -> tuple[Ints, Floats]:
    """Each row's most probable class, and its log odds against all others. Rounding error breaks no tie."""
    n_classes, n_rows = scores.shape
    guesses, best, second = np.zeros(n_rows, dtype=np.intp), np.full(n_rows, -np.inf), np.full(n_rows, -np.inf)
    for c in range(n_classes):
        for r in range(n_rows):
            score, top = scores[c, r], best[r]
            is_better = score - top > 5e-9
            second[r] = max(second[r], top if is_better else score)
            guesses[r] = c if is_better else guesses[r]
            best[r] = score if is_better else top
    others = np.zeros(n_rows)  # In units of the second class, which with two classes is all of them.
    powers = np.empty(n_rows)  # Chosen first, or the loop that raises them is not vectorised.
    for c in range(n_classes if n_classes > 2 else 0):
        for r in range(n_rows):
            behind = scores[c, r] - second[r]
            powers[r] = behind if (behind > -50) & (guesses[r] != c) else -50.0
        for r in range(n_rows):
            others[r] += _exp(powers[r])
    for r in range(n_rows):
        best[r] = np.rint((best[r] - second[r] - (np.log(others[r]) if others[r] > 1 else 0.0)) * 1e8) / 1e8
    return guesses, best


@compiled
def _exp(x: float) -> float:
    """e ** x from -700 to 0, within a part in 1e11. Unlike a library call, plain arithmetic is vectorised."""
    x /= 2048
    even = 1 + x * x * (5 / 44 + x * x * (1 / 792 + x * x / 665280))
    odd = x * (1 / 2 + x * x * (1 / 66 + x * x / 15840))
    power = (even + odd) / (even - odd)  # The Padé approximant of order 6.
    for _ in range(11):
        power *= power
    return power
