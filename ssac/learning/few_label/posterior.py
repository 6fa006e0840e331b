"""What the Gaussian process can tell beyond a prediction: which rows to label next, and which answers are fragile."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.learning.few_label.regression import GaussianProcess
from ssac.learning.few_label.representation import Representation, evenly

# Planning holds a covariance of the candidates, and reads all of it for each row planned.
MOST_CANDIDATES, MOST_PLANNED = 1000, 100
NEW_LABEL_NOISE = 0.7  # The variance that a label yet to come is expected to carry.
LEAST_UNCERTAINTY = 1e-6  # Where every row is certain, as with one class, all then count alike.


@dataclass
class Posterior:
    """The fitted process, and a sample of the unlabelled rows. It holds rows of the table, so it is never saved."""

    process: GaussianProcess
    unlabelled: Ints
    candidates: Ints
    candidate_features: list[Matrix]
    # Turns a change in the process's scores into one in the predictor's.
    score_scale: float

    @classmethod
    def of(cls, table: Representation, y: Ints, process: GaussianProcess, score_scale: float = 1.0) -> Self:
        candidates = evenly(table.order[y[table.order] < 0], MOST_CANDIDATES)
        unlabelled = np.flatnonzero(y < 0)
        return cls(process, unlabelled, candidates, table.features(candidates), score_scale)

    def suggest(self, probabilities: Floats, n: int) -> Ints:
        """The planned rows, and after them the most uncertain, by Gini impurity."""
        uncertainty = 1 - np.square(probabilities).sum(axis=1) + LEAST_UNCERTAINTY
        planned = self._plan(uncertainty[self.candidates], n)
        if len(planned) == n:
            return planned
        rest = self.unlabelled[~np.isin(self.unlabelled, planned)]
        return np.concatenate([planned, rest[np.argsort(-uncertainty[rest], kind="stable")]])[:n]

    def stability(self, features: list[Matrix], log_scores: Floats) -> Floats:
        """For each row, the share of the leave-one-out fits that give it the same class."""
        weights = self.score_scale * self.process.label_weights(features)
        answers = log_scores.argmax(axis=1)
        kept: list[Bools] = [
            (log_scores - np.outer(weight, residual)).argmax(axis=1) == answers
            for weight, residual in zip(weights.T, self.process.loo_residuals, strict=True)
        ]
        return np.mean(kept, axis=0) if kept else np.ones(len(answers))

    def _plan(self, uncertainty: Floats, n: int) -> Ints:
        """Greedy variance reduction: rows whose labels, in turn, most narrow the scores of the uncertain rows.

        The narrowing does not depend on what the labels turn out to be, so a whole batch can be planned.
        """
        process, features = self.process, self.candidate_features
        covariance, with_labels = process.kernel(features, features), process.kernel(features, process.labelled)
        covariance -= with_labels @ process.precision @ with_labels.T
        spread, variances = uncertainty @ np.square(covariance), np.diag(covariance) + NEW_LABEL_NOISE
        # Each row planned takes an outer product off the covariance. Their factors are kept in its place.
        factors, chosen = np.zeros((min(n, MOST_PLANNED, len(self.candidates)), len(covariance))), list[int]()
        for step in range(len(factors)):
            gain = spread / variances
            gain[chosen] = -np.inf
            chosen.append(best := int(gain.argmax()))
            factor = (covariance[best] - factors[:, best] @ factors) / np.sqrt(variances[best])
            weighted = uncertainty * factor
            spread += factor * (
                factor * (weighted @ factor) - 2 * (covariance @ weighted - factors @ weighted @ factors)
            )
            variances -= factor**2
            factors[step] = factor
        return self.candidates[chosen]
