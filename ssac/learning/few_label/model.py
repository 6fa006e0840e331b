"""The steps of a fit, and what is kept of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.learning.few_label.clusters import Clusters
from ssac.learning.few_label.drivers import leanings
from ssac.learning.few_label.novelty import Novelty
from ssac.learning.few_label.regression import MOST_LABELS, Features, Process, logistic_weights
from ssac.learning.few_label.scaling import Scaling
from ssac.learning.few_label.space import MOST_SAMPLED, Layout, Space, content_order, evenly
from ssac.learning.few_label.suggestions import MOST_CANDIDATES, Pool

Clusterer = Callable[[Matrix, Floats, np.random.RandomState], Clusters]


@dataclass
class Survey:
    """All that is learnt of a table before any label is read."""

    scaling: Scaling
    space: Space
    rows: Matrix
    links: Matrix
    order: Ints

    @classmethod
    def of(
        cls, X: Matrix, n_levels: Ints, count_columns: Any, cluster: Clusterer, random: np.random.RandomState
    ) -> Self:
        scaling = Scaling.of(X, n_levels, count_columns)
        rows = scaling.apply(X)
        order = content_order(rows)
        sample, breadth = rows[evenly(order, MOST_SAMPLED)], scaling.breadth
        space = Space.of(sample, breadth, cluster(sample, breadth, random), random)
        return cls(scaling, space, rows, space.layout.links(rows), order)

    def features(self, places: Ints) -> Features:
        rows = self.rows[places]
        return Features(rows, self.space.smooth(rows, self.links[places]))

    def process(self, y: Ints, n_classes: int) -> Process:
        places = evenly(self.order[y[self.order] >= 0], MOST_LABELS)
        return Process.of(self.features(places), y[places], n_classes, self.space.attribute_weight)

    def pool(self, y: Ints) -> Pool:
        places = evenly(self.order[y[self.order] < 0], MOST_CANDIDATES)
        return Pool(places, self.features(places))


@dataclass
class Predictor:
    """What new rows need. A class's log score is linear in a scaled row and in its links to the anchors."""

    scaling: Scaling
    layout: Layout
    on_rows: Floats
    on_links: Floats
    novelty: Novelty
    leanings: Floats

    def place(self, X: Matrix) -> tuple[Matrix, Matrix]:
        rows = self.scaling.apply(X)
        return rows, self.layout.links(rows)

    def log_scores(self, rows: Matrix, links: Matrix) -> Floats:
        return rows @ self.on_rows + links @ self.on_links


@dataclass
class Reviewer:
    """What questions about the labels need. It holds rows of the table, and is left out of saved models."""

    space: Space
    process: Process
    pool: Pool
    unlabelled: Ints
    # Turns a change in the process's scores into one in the predictor's.
    leverage: float

    def suggest(self, probabilities: Floats, n: int) -> Ints:
        """The planned rows, and after them the most doubtful."""
        doubt = 1 - np.square(probabilities).sum(axis=1) + 1e-6
        planned = self.pool.plan(self.process, doubt[self.pool.places], n)
        if len(planned) == n:
            return planned
        rest = self.unlabelled[~np.isin(self.unlabelled, planned)]
        return np.concatenate([planned, rest[np.argsort(-doubt[rest], kind="stable")]])[:n]

    def stability(self, rows: Matrix, links: Matrix, log_scores: Floats) -> Floats:
        reliance = self.leverage * self.process.reliance(Features(rows, self.space.smooth(rows, links)))
        answers = log_scores.argmax(axis=1)
        kept: list[Bools] = [
            (log_scores - np.outer(share, surprise)).argmax(axis=1) == answers
            for share, surprise in zip(reliance.T, self.process.surprises, strict=True)
        ]
        return np.mean(kept, axis=0)


def learn(survey: Survey, y: Ints, n_classes: int) -> tuple[Predictor, Reviewer, Floats]:
    """Fit the labels. Also returns each row's probabilities."""
    space, sampled = survey.space, evenly(survey.order, MOST_SAMPLED)
    sample, links = survey.rows[sampled], survey.links[sampled]
    process = survey.process(y, n_classes)
    sharpness = process.sharpness()
    known = survey.order[y[survey.order] >= 0]
    if len(known) > MOST_LABELS and n_classes > 1:
        weights = logistic_weights(survey.features(known), y[known], process)
    else:
        weights = process.weights(sharpness)
    on_rows, on_links = space.fold(weights.on_rows, weights.on_smooth)
    on_links += weights.intercept  # A row's links sum to one.
    probabilities = softmax(survey.rows @ on_rows + survey.links @ on_links, axis=1)

    novelty = Novelty.of(sample, links, survey.links[known], space.layout)
    leaning = leanings(sample, space.layout.clusters, probabilities[sampled])
    leverage = sharpness * len(process.targets) / len(known)
    return (
        Predictor(survey.scaling, space.layout, on_rows, on_links, novelty, leaning),
        Reviewer(space, process, survey.pool(y), np.flatnonzero(y < 0), leverage),
        probabilities,
    )
