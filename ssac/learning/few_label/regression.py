"""From labels to weights: a Gaussian process while labels are few, logistic regression once many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import inner_products
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.left_out import loo_residuals
from ssac.learning.few_label.self_training import LinearScores
from ssac.learning.few_label.subjects import SharedLabels

INTERCEPT_VARIANCE = 1000.0  # So wide a prior leaves the intercept free.
# Log odds span about four times the range of an indicator, so their prior variance is 16 times as large.
LOGIT_VARIANCE = 16.0


@dataclass
class GaussianProcess:
    """Gaussian-process regression on class indicators, which has leave-one-out fits in closed form."""

    rows: Ints
    y: Ints
    labelled: list[Matrix]
    targets: Floats
    variances: Floats
    noise_variance: float
    precision: Floats

    @classmethod
    def of(
        cls, rows: Ints, y: Ints, labelled: list[Matrix], targets: Floats, variances: Floats, noise_variance: float
    ) -> Self:
        """Each of the `labelled` rows' features has a linear kernel, with its own variance."""
        process = cls(rows, y, labelled, targets, variances, noise_variance, np.zeros((0, 0)))
        covariance: Floats = process.kernel(labelled, labelled) + noise_variance * np.eye(len(targets))
        process.precision = np.asarray(np.linalg.inv(covariance), float)
        return process

    def kernel(self, these: Sequence[Matrix], those: Sequence[Matrix]) -> Floats:
        pairs = zip(self.variances, these, those, strict=True)
        return sum((variance * inner_products(a, b) for variance, a, b in pairs), np.array(INTERCEPT_VARIANCE))

    def label_weights(self, features: Sequence[Matrix]) -> Floats:
        """Rows by labels: each row's score is this mix of the labels' targets."""
        return self.kernel(features, self.labelled) @ self.precision

    @property
    def loo_residuals(self) -> Floats:
        return loo_residuals(self.precision, self.targets)

    def left_out_changes(self, centre: Sequence[Floats]) -> Floats:
        """Labels by classes: how a label's score changes without it, beyond the change at the features' `centre`.

        Leaving a label out lowers its class's score in every row, which says nothing of that label.
        """
        return (self.label_weights([mean[None] for mean in centre]).T - 1) * self.loo_residuals

    def scores(self) -> LinearScores:
        dual = self.precision @ self.targets
        weights = [variance * (rows.T @ dual) for variance, rows in zip(self.variances, self.labelled, strict=True)]
        return LinearScores(weights, INTERCEPT_VARIANCE * dual.sum(axis=0))

    @property
    def amplitude(self) -> float:
        """The factor on the whole covariance that fits the labels best: small where the features explain them."""
        n_labels, n_classes = self.targets.shape
        misfit = np.vdot(self.targets, self.precision @ self.targets) / max((n_labels - 1) * (n_classes - 1), 1)
        return max(float(misfit), 1e-3 / n_classes)

    @property
    def logit_scale(self) -> float:
        """About the factor that turns scores into log odds. The constants are fitted to benchmarks."""
        n_classes = self.targets.shape[1]
        return float((n_classes / 2) ** 0.85 / np.sqrt(self.amplitude * n_classes))


@dataclass
class SubjectProcess(GaussianProcess):
    """The labels of a subject weigh less than as many others, and are left out together."""

    subjects: Ints

    @classmethod
    def like(cls, process: GaussianProcess, shared: SharedLabels, labelled: list[Matrix], targets: Floats) -> Self:
        """With the variances of a `process` that has one label of each subject."""
        noise = process.noise_variance
        precision = np.asarray(
            np.linalg.inv(process.kernel(labelled, labelled) + np.diag(noise / shared.weights)), float
        )
        return cls(shared.rows, shared.y, labelled, targets, process.variances, noise, precision, shared.subjects)

    def left_out_changes(self, centre: Sequence[Floats]) -> Floats:
        changes, weights = self.precision @ self.targets, self.label_weights([mean[None] for mean in centre])[0]
        for subject in np.unique(self.subjects):
            own = np.flatnonzero(self.subjects == subject)
            residuals = np.linalg.solve(self.precision[np.ix_(own, own)], changes[own])
            changes[own] = weights[own] @ residuals - residuals
        return changes


def logistic_scores(
    labelled: Sequence[Matrix], y: Ints, folds: Ints, process: GaussianProcess, label_weights: Floats | None = None
) -> tuple[LinearScores, Floats]:
    """The same features under the same prior, at a cost that is linear in the labels.

    The scores are the mean of one fit without each fold, and those fits give the labels' left-out scores.
    """
    from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom needed.

    scales, n_classes = np.sqrt(process.variances), process.targets.shape[1]
    parts = [rows * scale for rows, scale in zip(labelled, scales, strict=True)]
    is_sparse = any(map(sparse.issparse, parts))
    design = sparse.hstack(list(map(sparse.csr_array, parts)), format="csr") if is_sparse else np.hstack(parts)
    model = LogisticRegression(
        C=LOGIT_VARIANCE / process.noise_variance, solver="newton-cg", max_iter=200, warm_start=True
    )
    total, left_out = np.zeros((design.shape[1] + 1, n_classes)), np.zeros((len(y), n_classes))
    for fold in (distinct := np.unique(folds)):
        used = (folds != fold) | ~np.isin(y, y[folds != fold])  # Every fit needs a label of each class.
        model.fit(design[used], y[used], None if label_weights is None else label_weights[used])
        fitted, coef = np.column_stack([model.coef_, model.intercept_]).T, np.zeros_like(total)
        coef[-1] = -np.log(len(y))  # For a class that has only a name.
        coef[:, model.classes_] = np.hstack([-fitted, fitted]) / 2 if fitted.shape[1] == 1 else fitted
        left_out[folds == fold] = design[folds == fold] @ coef[:-1] + coef[-1]
        total += coef / len(distinct)
    weights = np.split(total[:-1], np.cumsum([rows.shape[1] for rows in parts])[:-1])
    return LinearScores([scale * part for scale, part in zip(scales, weights, strict=True)], total[-1]), left_out
