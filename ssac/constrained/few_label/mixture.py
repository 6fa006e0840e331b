"""A mixture of normal groups with one spread, fitted by EM. Unlike k-means, it lets their sizes differ."""

import numpy as np
from scipy.special import softmax

from ssac.core.indicators import one_hot
from ssac.core.matrices import TINY, column_moments, reciprocal
from ssac.core.types import Floats, Ints, Matrix

LEAST_SPREAD = 1e-3  # Within groups, of the variance of the scores. Copies of a few rows have none.


class RowMixture:
    """Log odds are `points @ weights + intercept`. `start` and `seeds` hold a group, or -1, for each row.

    With `by_relevance`, a column counts as far as the groups explain its variance.
    """

    def __init__(
        self, points: Matrix, start: Ints, seeds: Ints, k: int, n_rounds: int, by_relevance: bool = False
    ) -> None:
        mean, variances = column_moments(points)
        shares, given = (start[:, None] == np.arange(k)).astype(float), one_hot(seeds[seeds >= 0], k)
        for _ in range(n_rounds):
            shares[seeds >= 0] = given
            self.sizes: Floats = shares.sum(axis=0) + TINY
            self.centers: Floats = (points.T @ shares / self.sizes).T
            slopes = self.centers - mean
            if by_relevance:
                slopes *= np.average(slopes**2, axis=0, weights=self.sizes) * reciprocal(variances)
            offsets = -np.vecdot(self.centers + mean, slopes) / 2
            scores = points @ slopes.T + offsets
            precision, priors = self._precision(scores, shares), np.log(self.sizes + 1)
            self.weights: Floats = precision * slopes.T
            self.intercept: Floats = precision * offsets + priors
            shares = softmax(precision * scores + priors, axis=1)
        self.labels: Ints = shares.argmax(axis=1)

    def _precision(self, scores: Floats, shares: Floats) -> float:
        """One over the variance within groups, in the directions in which their centres differ."""
        scores = scores - scores.mean(axis=1, keepdims=True)
        means = shares.T @ scores / self.sizes[:, None]
        total = shares.sum(axis=1) @ np.sum(scores**2, axis=1) / self.sizes.sum()
        within = total - np.average(np.sum(means**2, axis=1), weights=self.sizes)
        return float(np.trace(means - means.mean(axis=0)) * reciprocal(max(within, LEAST_SPREAD * total)))
