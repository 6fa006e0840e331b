"""Fits the labels, and keeps what new rows need."""

from dataclasses import dataclass

from scipy.special import softmax

from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.drivers import class_covariances
from ssac.learning.few_label.features import MOST_SAMPLED, Embedding, Representation, evenly
from ssac.learning.few_label.novelty import NoveltyDetector
from ssac.learning.few_label.posterior import Posterior
from ssac.learning.few_label.regression import MOST_LABELS, GaussianProcess, logistic_weights
from ssac.learning.few_label.scaling import Scaling


@dataclass
class Predictor:
    """A class's log score is linear in a scaled row and in its links to the anchors."""

    scaling: Scaling
    embedding: Embedding
    on_rows: Floats
    on_links: Floats
    novelty: NoveltyDetector
    class_covariances: Floats

    def transform(self, X: Matrix) -> tuple[Matrix, Matrix]:
        """The scaled rows, and their links."""
        rows = self.scaling.apply(X)
        return rows, self.embedding.links(rows)

    def log_scores(self, rows: Matrix, links: Matrix) -> Floats:
        return rows @ self.on_rows + links @ self.on_links


def fit_process(table: Representation, y: Ints, n_classes: int) -> GaussianProcess:
    """On the labelled rows, or an even sample of them if they are too many."""
    rows = evenly(table.order[y[table.order] >= 0], MOST_LABELS)
    return GaussianProcess.of(table.features(rows), y[rows], n_classes, table.feature_map.attribute_variance)


def fit_labels(table: Representation, y: Ints, n_classes: int) -> tuple[Predictor, Posterior, Floats]:
    """Also returns each row's probabilities."""
    process = fit_process(table, y, n_classes)
    logit_scale = process.logit_scale()
    known = table.order[y[table.order] >= 0]
    if len(known) > MOST_LABELS and n_classes > 1:
        weights = logistic_weights(table.features(known), y[known], process)
    else:
        weights = process.weights(logit_scale)
    on_rows, on_links = table.feature_map.fold(weights)
    probabilities = softmax(table.rows @ on_rows + table.links @ on_links, axis=1)

    embedding, sampled = table.feature_map.embedding, evenly(table.order, MOST_SAMPLED)
    sample = table.rows[sampled]
    novelty = NoveltyDetector.of(sample, table.links[sampled], table.links[known], embedding)
    covariances = class_covariances(sample, embedding.clusters, probabilities[sampled])
    return (
        Predictor(table.scaling, embedding, on_rows, on_links, novelty, covariances),
        Posterior.of(table, y, process, logit_scale * len(process.targets) / len(known)),
        probabilities,
    )
