"""From labels to weights: a Gaussian process while labels are few, logistic regression once many."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.special import log_softmax, softmax

from ssac.core.indicators import one_hot
from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints, Matrix

MOST_LABELS = 600  # The process costs the cube of its labels.
INTERCEPT_VARIANCE = 1000.0  # So wide a prior leaves the intercept free.
# The prior variances of the smooth features and of the noise in the labels: the default, then the others tried.
SMOOTH_VARIANCES = (1.0, 0.15, 4.0)
NOISE_VARIANCES = (0.5, 0.1, 2.0)
# Another setting must beat the default by this much log marginal likelihood, on this many labels a class.
LEAST_LOG_BAYES_FACTOR, FEWEST_TO_CHOOSE = 1.5, 4
# For words, the smooth variance falls as one over the labels a class. It is the default at this many, and at most
# this multiple of it.
WORD_LABELS, MOST_WORD_FACTOR = 5, 2
LOGIT_SCALE_DEVIATION = 0.5  # Of the log-normal prior on the factor from scores to log odds.
# Log odds span about four times the range of an indicator, so their prior variance is 16 times as large.
LOGIT_VARIANCE = 16.0


@dataclass
class RowFeatures:
    """Rows as the regression sees them: their scaled attributes, and their smooth features."""

    rows: Matrix
    smooth: Floats


@dataclass
class LinearWeights:
    """A linear score for each class."""

    on_rows: Floats
    on_smooth: Floats
    intercept: Floats


@dataclass
class GaussianProcess:
    """Gaussian-process regression on class indicators, which has leave-one-out fits in closed form."""

    labelled: RowFeatures
    targets: Floats
    attribute_variance: float
    smooth_variance: float
    noise_variance: float
    precision: Floats

    @classmethod
    def of(cls, labelled: RowFeatures, y: Ints, n_classes: int, attribute_variance: float) -> Self:
        targets = one_hot(y, n_classes) - 1 / n_classes
        fixed = attribute_variance * dense(labelled.rows @ labelled.rows.T) + INTERCEPT_VARIANCE
        smooth, identity = labelled.smooth @ labelled.smooth.T, np.eye(len(y))

        # Once labels are many, single words can say all that their topics do, and find the odd rows too.
        is_text = sparse.issparse(labelled.rows)
        factor = min(MOST_WORD_FACTOR, WORD_LABELS * n_classes / max(len(y), 1)) if is_text else 1
        settings = list(product(factor * np.array(SMOOTH_VARIANCES), NOISE_VARIANCES))
        best = 0
        if n_classes > 1 and len(y) >= FEWEST_TO_CHOOSE * n_classes:
            fits = [_log_marginal_likelihood(fixed + a * smooth + b * identity, targets) for a, b in settings]
            fits[0] += LEAST_LOG_BAYES_FACTOR
            best = fits.index(max(fits))
        smooth_variance, noise_variance = settings[best]
        precision = np.linalg.inv(fixed + smooth_variance * smooth + noise_variance * identity)
        return cls(labelled, targets, attribute_variance, smooth_variance, noise_variance, precision)

    def kernel(self, these: RowFeatures, those: RowFeatures) -> Floats:
        by_rows = self.attribute_variance * dense(these.rows @ those.rows.T)
        return by_rows + self.smooth_variance * these.smooth @ those.smooth.T + INTERCEPT_VARIANCE

    def label_weights(self, features: RowFeatures) -> Floats:
        """Rows by labels: each row's score is this mix of the labels' targets."""
        return self.kernel(features, self.labelled) @ self.precision

    @property
    def loo_residuals(self) -> Floats:
        """Labels by classes: by how much a fit without each label misses it."""
        return self.precision @ self.targets / np.diag(self.precision)[:, None]

    def weights(self, logit_scale: float) -> LinearWeights:
        dual = logit_scale * self.precision @ self.targets
        return LinearWeights(
            self.attribute_variance * (self.labelled.rows.T @ dual),
            self.smooth_variance * self.labelled.smooth.T @ dual,
            INTERCEPT_VARIANCE * dual.sum(axis=0),
        )

    def logit_scale(self) -> float:
        """The inverse temperature that turns scores into log probabilities: its prior, moved by leave-one-out fits."""
        given = self.targets > self.targets.min(axis=1, keepdims=True)
        fair = given[:, given.sum(axis=0) > 1].any(axis=1)  # A class's only label is always missed.
        steps = np.linspace(-2.5, 2.5, 21)
        candidates = _prior_logit_scale(self) * np.exp(steps)
        left_out = candidates[:, None, None] * (self.targets - self.loo_residuals)[fair]
        fits = log_softmax(left_out, axis=2)[:, given[fair]].sum(axis=1)
        return float(np.exp(softmax(fits - (steps / LOGIT_SCALE_DEVIATION) ** 2 / 2) @ np.log(candidates)))


def logistic_weights(labelled: RowFeatures, y: Ints, process: GaussianProcess) -> LinearWeights:
    """The same features under the same prior, at a cost that is linear in the labels."""
    from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom needed.

    on_rows, on_smooth = np.sqrt(process.attribute_variance), np.sqrt(process.smooth_variance)
    parts = [labelled.rows * on_rows, labelled.smooth * on_smooth]
    design = sparse.hstack(parts, format="csr") if sparse.issparse(labelled.rows) else np.hstack(parts)
    model = LogisticRegression(C=LOGIT_VARIANCE / process.noise_variance, solver="newton-cg", max_iter=200)
    model.fit(design, y)
    coef = np.column_stack([model.coef_, model.intercept_]).T
    if coef.shape[1] == 1:
        coef = np.hstack([-coef, coef]) / 2
    width = labelled.rows.shape[1]
    return LinearWeights(on_rows * coef[:width], on_smooth * coef[width:-1], coef[-1])


def _log_marginal_likelihood(covariance: Floats, targets: Floats) -> float:
    """Of one class's targets, at the amplitude that fits best."""
    factor = linalg.cholesky(covariance, lower=True, check_finite=False)
    misfit = np.square(linalg.solve_triangular(factor, targets, lower=True, check_finite=False)).sum()
    return float(-np.log(np.diag(factor)).sum() - (len(targets) - 1) / 2 * np.log(misfit))


def _prior_logit_scale(process: GaussianProcess) -> float:
    """Higher where the features explain the labels with ease. The constants are fitted to benchmarks."""
    labels, classes = process.targets.shape
    misfit = (process.targets * (process.precision @ process.targets)).sum() / max(labels - 1, 1)
    return float(1.4 * (classes / 2) ** 0.85 / np.sqrt(max(misfit * classes / max(classes - 1, 1), 1e-3)))
