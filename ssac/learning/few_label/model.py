"""What new rows need."""

from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np
from scipy.special import softmax

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats, Ints
from ssac.encoding.mixed import MixedRows
from ssac.learning.few_label.novelty import NoveltyDetector
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.self_training import LinearScores
from ssac.learning.few_label.views import BlockView, Parts


@dataclass
class Predictor:
    """A class's log score is linear in the parts of each view."""

    views: list[BlockView]
    weights: list[list[Floats]]
    intercept: Floats
    importances: Floats
    """Each view's share of the variance of the scores."""
    covariances: list[Floats]
    """For each view, how its clustered attributes vary with each class's probability."""
    main_view: int
    """The most important one with a graph, which tells novel rows."""
    novelty: NoveltyDetector

    @classmethod
    def of(cls, table: Representation, scores: LinearScores, y: Ints) -> Self:
        remaining, sample = iter(scores.weights), table.parts_of(table.sample, lazily=True)
        weights = [view.fold(list(islice(remaining, len(view.variances)))) for view in table.views]
        by_view = [
            LinearScores(own, 0 * scores.intercept).of(parts) for own, parts in zip(weights, sample, strict=True)
        ]
        total = np.sum(by_view, axis=0)
        importances = np.array([np.vdot(own - own.mean(axis=0), total) for own in by_view]).clip(min=0)
        probabilities = softmax(total + scores.intercept, axis=1)
        covariances = [view.covariances(parts, probabilities) for view, parts in zip(table.views, sample, strict=True)]
        main = max((k for k, parts in enumerate(sample) if len(parts) > 1), key=lambda k: importances[k])
        labelled_links = table.parts[main][1][table.order[y[table.order] >= 0]]
        novelty = NoveltyDetector.of(sample[main][0], sample[main][1], labelled_links, table.views[main])
        importances *= reciprocal(importances.sum())
        return cls(table.views, weights, scores.intercept, importances, covariances, main, novelty)

    def parts(self, rows: MixedRows) -> Parts:
        return [view.parts(rows) for view in self.views]

    def log_scores(self, parts: Parts) -> Floats:
        return LinearScores(list(chain(*self.weights)), self.intercept).of(list(chain(*parts)))

    def is_novel(self, parts: Parts) -> Bools:
        return self.novelty.flags(parts[self.main_view][0], parts[self.main_view][1])
