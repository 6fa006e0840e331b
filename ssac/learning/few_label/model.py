"""What new rows need."""

from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np
from scipy.special import log_softmax

from ssac.core.matrices import TINY, reciprocal
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.encoding.mixed import MixedRows
from ssac.learning.few_label.novelty import NoveltyDetector, group_rows
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.self_training import LinearScores
from ssac.learning.few_label.views import BlockView, Parts

# The share of the chance of another class that comes off the confidence: some such rows would be wrong anyway.
NOVEL_DOUBT = 0.8
# As the highest such chance falls through this range, every row comes to bear this share of their mean instead.
CLEAR_CHANCES, FAINT_SHARE = (0.3, 0.6), 0.7
MOST_DOUBT = 0.95  # Short of 1, so that the classes keep their order.


@dataclass
class Predictor:
    """A class's log odds are linear in the parts of each view. Doubt then draws them towards an even share."""

    views: list[BlockView]
    weights: list[list[Floats]]
    intercept: Floats
    importances: Floats
    """Each view's share of the variance of the scores."""
    main_view: int
    """The most important one with a graph, which tells novel rows."""
    novelty: NoveltyDetector
    doubt: float
    """The chance that the scores say nothing. At 0, novelty costs no confidence either."""
    sought: int
    """The class whose scores are its log odds against all the others together, or -1."""

    @classmethod
    def of(cls, table: Representation, scores: LinearScores, doubt: float, sought: int = -1) -> Self:
        """Every anchor counts as covered."""
        sample, remaining = table.sample_parts, iter(scores.weights)
        weights = [view.fold(list(islice(remaining, len(view.variances)))) for view in table.views]
        by_view = [
            LinearScores(own, 0 * scores.intercept).of(parts) for own, parts in zip(weights, sample, strict=True)
        ]
        total = np.sum(by_view, axis=0)
        importances = np.array([np.vdot(own - own.mean(axis=0), total) for own in by_view]).clip(min=0)
        main = max((k for k, parts in enumerate(sample) if len(parts) > 1), key=lambda k: importances[k])
        novelty = NoveltyDetector.of(sample[main][0], table.views[main], np.ones(sample[main][1].shape[1]), 0)
        importances *= reciprocal(importances.sum())
        return cls(table.views, weights, scores.intercept, importances, main, novelty, doubt, sought)

    def parts(self, rows: MixedRows) -> Parts:
        return [view.parts(rows) for view in self.views]

    def linear_scores(self, parts: Parts) -> Floats:
        """Before doubt."""
        scores = LinearScores(list(chain(*self.weights)), self.intercept).of(list(chain(*parts)))
        return scores if self.sought < 0 else against_the_rest(scores, self.sought)

    def log_scores(self, parts: Parts) -> Floats:
        """The probabilities must sum to one, so the chance of a class with no label is spread over those with one."""
        scores = self.linear_scores(parts)
        if not self.doubt:
            return scores
        logs, even = log_softmax(np.ascontiguousarray(scores.T), axis=0), 1 / scores.shape[1]
        top = (1 - self.doubt) * np.exp(logs.max(axis=0)) + self.doubt * even
        novel = NOVEL_DOUBT * (self.links(parts) @ self._novel_chances)
        kept = (1 - self.doubt) * (1 - np.minimum(novel * top / (top - even + TINY), MOST_DOUBT))
        return np.log(kept * np.exp(logs) + (1 - kept) * even).T

    @property
    def _novel_chances(self) -> Floats:
        """Of each anchor. While all are low, their differences are mostly noise, which would spoil the rows' order."""
        chances = (1 - self.novelty.coverage).clip(min=0)
        own = np.interp(chances.max(), CLEAR_CHANCES, (0, 1))
        return own * chances + (1 - own) * FAINT_SHARE * chances.mean()

    def links(self, parts: Parts) -> Matrix:
        return parts[self.main_view][1]

    def is_novel(self, parts: Parts) -> Bools:
        return self.novelty.flags(parts[self.main_view][0], self.links(parts))

    def groups(self, links: Matrix) -> list[Ints]:
        return group_rows(links, self.views[self.main_view].anchor_positions)


def against_the_rest(scores: Floats, sought: int) -> Floats:
    """Log scores in which the other classes' chances sum to one, so that only its own score sets the sought class's."""
    others = np.arange(scores.shape[1]) != sought
    scores[:, others] = log_softmax(scores[:, others], axis=1)
    return scores
