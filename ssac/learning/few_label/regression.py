"""From labels to weights: a Gaussian process while labels are few, logistic regression once many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.left_out import left_out_fits, loo_residuals
from ssac.learning.few_label.self_training import LinearScores

INTERCEPT_VARIANCE = 1000.0  # So wide a prior leaves the intercept free.
LOGIT_SCALE_DEVIATION = 0.5  # Of the log-normal prior on the factor from scores to log odds.
# Log odds span about four times the range of an indicator, so their prior variance is 16 times as large.
LOGIT_VARIANCE = 16.0


@dataclass
class GaussianProcess:
    """Gaussian-process regression on class indicators, which has leave-one-out fits in closed form."""

    labelled: list[Matrix]
    targets: Floats
    variances: Floats
    noise_variance: float
    precision: Floats

    @classmethod
    def of(cls, labelled: list[Matrix], targets: Floats, variances: Floats, noise_variance: float) -> Self:
        """Each of the `labelled` rows' features has a linear kernel, with its own variance."""
        process = cls(labelled, targets, variances, noise_variance, np.zeros((0, 0)))
        covariance: Floats = process.kernel(labelled, labelled) + noise_variance * np.eye(len(targets))
        process.precision = np.asarray(np.linalg.inv(covariance), float)
        return process

    def kernel(self, these: Sequence[Matrix], those: Sequence[Matrix]) -> Floats:
        pairs = zip(self.variances, these, those, strict=True)
        return sum((variance * dense(a @ b.T) for variance, a, b in pairs), np.array(INTERCEPT_VARIANCE))

    def label_weights(self, features: Sequence[Matrix]) -> Floats:
        """Rows by labels: each row's score is this mix of the labels' targets."""
        return self.kernel(features, self.labelled) @ self.precision

    @property
    def loo_residuals(self) -> Floats:
        return loo_residuals(self.precision, self.targets)

    def scores(self) -> LinearScores:
        dual = self.precision @ self.targets
        weights = [variance * (rows.T @ dual) for variance, rows in zip(self.variances, self.labelled, strict=True)]
        return LinearScores(weights, INTERCEPT_VARIANCE * dual.sum(axis=0))

    def logit_scale(self, indicators: Floats) -> float:
        """The inverse temperature that turns scores into log probabilities: its prior, moved by leave-one-out fits.

        `indicators` are the targets before any prior mean was taken off.
        """
        steps = np.linspace(-2.5, 2.5, 21)
        candidates = self._prior_logit_scale() * np.exp(steps)
        fits = left_out_fits(indicators, self.loo_residuals, candidates)
        return float(np.exp(softmax(fits - (steps / LOGIT_SCALE_DEVIATION) ** 2 / 2) @ np.log(candidates)))

    @property
    def amplitude(self) -> float:
        """The factor on the whole covariance that fits the labels best: small where the features explain them."""
        n_labels, n_classes = self.targets.shape
        misfit = np.vdot(self.targets, self.precision @ self.targets) / max((n_labels - 1) * (n_classes - 1), 1)
        return max(float(misfit), 1e-3 / n_classes)

    def _prior_logit_scale(self) -> float:
        """The constants are fitted to benchmarks."""
        n_classes = self.targets.shape[1]
        return float(1.4 * (n_classes / 2) ** 0.85 / np.sqrt(self.amplitude * n_classes))


def logistic_scores(labelled: Sequence[Matrix], y: Ints, process: GaussianProcess) -> LinearScores:
    """The same features under the same prior, at a cost that is linear in the labels."""
    from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom needed.

    scales = np.sqrt(process.variances)
    parts = [rows * scale for rows, scale in zip(labelled, scales, strict=True)]
    is_sparse = any(map(sparse.issparse, parts))
    design = sparse.hstack(list(map(sparse.csr_array, parts)), format="csr") if is_sparse else np.hstack(parts)
    model = LogisticRegression(C=LOGIT_VARIANCE / process.noise_variance, solver="newton-cg", max_iter=200)
    model.fit(design, y)
    fitted = np.column_stack([model.coef_, model.intercept_]).T
    coef = np.zeros((len(fitted), process.targets.shape[1]))
    coef[:, model.classes_] = np.hstack([-fitted, fitted]) / 2 if fitted.shape[1] == 1 else fitted
    weights = np.split(coef[:-1], np.cumsum([rows.shape[1] for rows in parts])[:-1])
    return LinearScores([scale * part for scale, part in zip(scales, weights, strict=True)], coef[-1])
