"""From labels to weights: a Gaussian process while labels are few, logistic regression once many."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.special import log_softmax, softmax

from ssac.core.columns import dense
from ssac.core.types import Floats, Ints, Matrix

MOST_LABELS = 600
INTERCEPT = 1000.0
# The usual trust in the smooth features and noise in the labels, and the other values tried.
TRUSTS = (1.0, 0.15, 4.0)
NOISES = (0.5, 0.1, 2.0)
# Log evidence by which another setting must beat the usual one.
PROOF = 1.5
FEWEST_TO_CHOOSE = 4
# Labels a class at which the smooth features of words get their usual trust.
FADE = 5
# Log odds span about four times the range of an indicator, so their prior variance is 16 times as large.
LOGISTIC = 16.0


@dataclass
class Features:
    """Rows as the regression sees them: their scaled attributes, and their smooth features."""

    rows: Matrix
    smooth: Floats


@dataclass
class Weights:
    """A linear score for each class."""

    on_rows: Floats
    on_smooth: Floats
    intercept: Floats


@dataclass
class Process:
    """Gaussian-process regression on class indicators, which has leave-one-out fits in closed form."""

    labelled: Features
    targets: Floats
    attribute_weight: float
    trust: float
    noise: float
    precision: Floats

    @classmethod
    def of(cls, labelled: Features, y: Ints, n_classes: int, attribute_weight: float) -> Self:
        targets = np.eye(n_classes)[y] - 1 / n_classes
        fixed = attribute_weight * dense(labelled.rows @ labelled.rows.T) + INTERCEPT
        smooth, identity = labelled.smooth @ labelled.smooth.T, np.eye(len(y))

        # Once labels are many, single words can say all that their topics do, and find the odd rows too.
        usual = min(2, FADE * n_classes / max(len(y), 1)) if sparse.issparse(labelled.rows) else 1
        settings = list(product(usual * np.array(TRUSTS), NOISES))

        def merit(setting: tuple[float, float]) -> float:
            covariance = fixed + setting[0] * smooth + setting[1] * identity
            return _evidence(covariance, targets) + PROOF * (setting == settings[0])

        can_choose = n_classes > 1 and len(y) >= FEWEST_TO_CHOOSE * n_classes
        trust, noise = max(settings, key=merit) if can_choose else settings[0]
        precision = np.linalg.inv(fixed + trust * smooth + noise * identity)
        return cls(labelled, targets, attribute_weight, trust, noise, precision)

    def kernel(self, these: Features, those: Features) -> Floats:
        by_rows = self.attribute_weight * dense(these.rows @ those.rows.T)
        return by_rows + self.trust * these.smooth @ those.smooth.T + INTERCEPT

    def reliance(self, features: Features) -> Floats:
        """Rows by labels: each row's score is this mix of the labels' targets."""
        return self.kernel(features, self.labelled) @ self.precision

    @property
    def surprises(self) -> Floats:
        """Labels by classes: by how much a fit without each label misses it."""
        return self.precision @ self.targets / np.diag(self.precision)[:, None]

    def weights(self, sharpness: float) -> Weights:
        dual = sharpness * self.precision @ self.targets
        return Weights(
            self.attribute_weight * (self.labelled.rows.T @ dual),
            self.trust * self.labelled.smooth.T @ dual,
            INTERCEPT * dual.sum(axis=0),
        )

    def sharpness(self) -> float:
        """The factor from scores to log probabilities: the usual one, moved by how left-out labels fare."""
        given = self.targets > self.targets.min(axis=1, keepdims=True)
        fair = given[:, given.sum(axis=0) > 1].any(axis=1)  # A class's only label is always missed.
        steps = np.linspace(-2.5, 2.5, 21)
        candidates = _usual_sharpness(self) * np.exp(steps)
        left_out = candidates[:, None, None] * (self.targets - self.surprises)[fair]
        fits = log_softmax(left_out, axis=2)[:, given[fair]].sum(axis=1)
        return float(np.exp(softmax(fits - (steps / 0.5) ** 2 / 2) @ np.log(candidates)))


def logistic_weights(labelled: Features, y: Ints, process: Process) -> Weights:
    """The same features under the same prior, at a cost that is linear in the labels."""
    from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom needed.

    on_rows, on_smooth = np.sqrt(process.attribute_weight), np.sqrt(process.trust)
    parts = [labelled.rows * on_rows, labelled.smooth * on_smooth]
    design = sparse.hstack(parts, format="csr") if sparse.issparse(labelled.rows) else np.hstack(parts)
    model = LogisticRegression(C=LOGISTIC / process.noise, solver="newton-cg", max_iter=200).fit(design, y)
    coef = np.column_stack([model.coef_, model.intercept_]).T
    if coef.shape[1] == 1:
        coef = np.hstack([-coef, coef]) / 2
    width = labelled.rows.shape[1]
    return Weights(on_rows * coef[:width], on_smooth * coef[width:-1], coef[-1])


def _evidence(covariance: Floats, targets: Floats) -> float:
    """The log likelihood of one class's targets, at the amplitude that fits best."""
    factor = linalg.cholesky(covariance, lower=True, check_finite=False)
    misfit = np.square(linalg.solve_triangular(factor, targets, lower=True, check_finite=False)).sum()
    return float(-np.log(np.diag(factor)).sum() - (len(targets) - 1) / 2 * np.log(misfit))


def _usual_sharpness(process: Process) -> float:
    """Higher where the features explain the labels with ease. The constants are fitted to benchmarks."""
    labels, classes = process.targets.shape
    misfit = (process.targets * (process.precision @ process.targets)).sum() / max(labels - 1, 1)
    return float(1.4 * (classes / 2) ** 0.85 / np.sqrt(max(misfit * classes / max(classes - 1, 1), 1e-3)))
