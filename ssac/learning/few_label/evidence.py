"""Sets the prior variances of the Gaussian process by the marginal likelihood of the labels."""

from math import isqrt

import numpy as np
from scipy import linalg, optimize
from scipy.special import softmax

from ssac.core.types import Floats, Ints

NOISE_VARIANCE = 0.5  # Its prior's median, where a view's variances sum to about 4.
DEVIATION = 1.0  # Of the log-normal prior on each variance.
OTHERS_FACTOR = 0.02  # Scales the other readings under the hypothesis that one alone tells the class.
SURE_SHARE = 0.02  # Below this share, a reading can only partly take over, so that it fades in with no jump.
_INTERCEPT_VARIANCE = 10.0  # Wide beside the kernels, yet small enough to keep the covariance well conditioned.
_MOST_STEPS = 30


def weigh(kernels: Floats, targets: Floats, owners: Ints, shares: Floats) -> tuple[Floats, float]:
    """A factor for each kernel, and the variance of the noise. Kernel k belongs to the reading `owners[k]`.

    Several readings may tell the class together, by their shares, or one may alone. The likeliest variances under
    each hypothesis are averaged by its posterior probability, so that a few labels can turn a useless reading off.
    """
    together = shares / max(shares.sum(), shares.max())
    hypotheses, odds = [together], [1.0]
    for reading, share in enumerate(shares if len(shares) > 1 else []):
        alone, sure = (
            np.where(np.arange(len(shares)) == reading, 1, OTHERS_FACTOR * together),
            min(1, share / SURE_SHARE),
        )
        hypotheses.append(together + sure * (alone - together))
        odds.append(share)
    fits = [_most_likely(kernels, targets, np.append(prior[owners], NOISE_VARIANCE)) for prior in hypotheses]
    posterior = softmax(np.log(odds) + [log_density for _, log_density in fits])
    variances = posterior @ np.array([found for found, _ in fits])
    return variances[:-1], float(variances[-1])


def covariance_terms(kernels: Floats, variances: Floats) -> Floats:
    """A row for each kernel and last the noise, flattened and times its variance."""
    return np.vstack([kernels.reshape(len(kernels), -1), np.eye(kernels.shape[1]).ravel()]) * variances[:, None]


def covariance_of(terms: Floats, factors: Floats) -> Floats:
    """Of the labels, with a factor on each of the `covariance_terms`."""
    return (factors @ terms).reshape(isqrt(terms.shape[1]), -1) + _INTERCEPT_VARIANCE


def _most_likely(kernels: Floats, targets: Floats, prior: Floats) -> tuple[Floats, float]:
    """The variances of greatest posterior density, with the noise's last, and the log of that density."""
    n_rows, n_classes = len(targets), len(np.unique(targets.argmax(axis=1)))
    if n_classes in (0, 1, n_rows):
        return prior, 0.0
    # Users see to it that each class has a label, so a class's first says nothing of how rows of one class resemble.
    weight = (targets.shape[1] - 1) * (n_rows - n_classes) / (n_rows - 1)
    flat = covariance_terms(kernels, prior)

    def loss(steps: Floats) -> tuple[float, Floats]:
        """With the amplitude that fits best, so only the ratios of the variances count."""
        factors = np.exp(steps)
        lower, _ = linalg.lapack.dpotrf(covariance_of(flat, factors), lower=True)
        inverse, _ = linalg.lapack.dtrtri(lower, lower=True)
        precision = inverse.T @ inverse
        dual = precision @ targets
        misfit = np.vdot(dual, targets)
        value = weight * (np.log(np.diag(lower)).sum() + (n_rows - 1) / 2 * np.log(misfit))
        slope = weight / 2 * (precision - (n_rows - 1) / misfit * dual @ dual.T)
        return value + steps @ steps / (2 * DEVIATION**2), factors * (flat @ slope.ravel()) + steps / DEVIATION**2

    bounds = [(-8, 8)] * len(prior)
    best = optimize.minimize(
        loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _MOST_STEPS}
    )
    return prior * np.exp(best.x), -float(best.fun)
