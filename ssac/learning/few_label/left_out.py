"""Judges a Gaussian process by how it classes each label when fitted without it."""

import numpy as np
from scipy import optimize
from scipy.special import log_softmax

from ssac.core.types import Bools, Floats
from ssac.learning.few_label.evidence import covariance_of, covariance_terms

DEVIATION = 1.0  # Of the log-normal prior on each variance, about the one that the marginal likelihood gave.
HALVING_LABELS = 40  # A few left-out labels are a noisy guide. This many count half.
_LOGIT_SCALES = np.geomspace(1, 300, 12)
_MOST_STEPS = 15


def loo_residuals(precision: Floats, targets: Floats) -> Floats:
    """Labels by classes: by how much a fit without each label misses it."""
    return precision @ targets / np.diag(precision)[:, None]


def left_out_fits(indicators: Floats, residuals: Floats, logit_scales: Floats) -> Floats:
    """For each scale, the log probability of the labels, each under a fit without it."""
    given, fair = _given_and_fair(indicators)
    left_out = logit_scales[:, None, None] * (indicators - residuals)[fair]
    return log_softmax(left_out, axis=2)[:, given[fair]].sum(axis=1)


def _given_and_fair(indicators: Floats) -> tuple[Bools, Bools]:
    """Each label's class, and the labels that can be judged: a class's only label is always missed."""
    given = indicators > indicators.min(axis=1, keepdims=True)
    return given, given[:, given.sum(axis=0) > 1].any(axis=1)


def refine(kernels: Floats, noise: float, targets: Floats) -> tuple[Floats, float]:
    """A factor for each kernel, and the noise's variance, under which left-out labels are classed best.

    The marginal likelihood asks that the indicators be fitted. Among many classes those are nearly all zeros, and
    the variances that fit them best can make far more errors.
    """
    given, fair = _given_and_fair(targets)
    trust = fair.sum() / (fair.sum() + HALVING_LABELS)
    if not trust or given.any(axis=0).sum() < 2:
        return np.ones(len(kernels)), noise
    flat = covariance_terms(kernels, np.append(np.ones(len(kernels)), noise))

    def precision_at(factors: Floats) -> Floats:
        return np.asarray(np.linalg.inv(covariance_of(flat, factors)), float)

    def loss(point: Floats) -> tuple[float, Floats]:
        """`point` holds the log of each factor, and last that of the scale from scores to log odds."""
        steps, factors, scale = point[:-1], np.exp(point[:-1]), np.exp(point[-1])
        precision = precision_at(factors)
        diagonal, dual = np.diag(precision)[:, None], precision @ targets
        scores = targets - dual / diagonal
        logs = log_softmax(scale * scores, axis=1)
        by_score = trust * scale * fair[:, None] * (np.exp(logs) - given)
        by_diagonal = (by_score * dual).sum(axis=1) / diagonal[:, 0] ** 2
        by_covariance = precision @ (by_score / diagonal) @ dual.T - (precision * by_diagonal) @ precision
        value = -trust * logs[given & fair[:, None]].sum() + steps @ steps / (2 * DEVIATION**2)
        by_step = factors * (flat @ by_covariance.ravel()) + steps / DEVIATION**2
        return value, np.append(by_step, np.vdot(by_score, scores))

    fits = left_out_fits(targets, loo_residuals(precision_at(np.ones(len(flat))), targets), _LOGIT_SCALES)
    start, bounds = np.append(np.zeros(len(flat)), np.log(_LOGIT_SCALES[fits.argmax()])), [(-8, 8)] * (len(flat) + 1)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _MOST_STEPS})
    return np.exp(best.x[:-2]), noise * float(np.exp(best.x[-2]))
