"""Weighted ridge regressions, one for each chain. Arrays have the chains first and the rows last."""

import numpy as np

from ssac.core.types import Floats, Ints

# In rows: enough for collinear columns in single precision, and too little to flatten a slope.
_LEAST_PENALTY, _LEAST_PENALTY_PER_ROW = 0.1, 1e-5
_MOST_UNEXPLAINED = 0.9
_LEVEL_RIDGE = 1e-3  # Of a level's share. It keeps the log odds finite where another column determines the level.


def regress(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, Floats]:
    """The slopes, targets by inputs, and the residuals' covariance. The last input is a constant.

    A first fit measures the noise, which sets the penalty of a second: so an exact relation is not shrunk, and a
    weak one of many inputs is. It overwrites `inputs`.
    """
    roots = np.sqrt(weights)[:, None]
    inputs *= roots
    targets = targets * roots
    products, squares = (inputs @ inputs.swapaxes(1, 2)).astype(float), targets @ targets.swapaxes(1, 2)
    with_targets, penalised = (inputs @ targets.swapaxes(1, 2)).astype(float), np.arange(inputs.shape[1] - 1)

    def fit(penalty: float | Floats) -> tuple[Floats, Floats]:
        products[:, penalised, penalised] += penalty
        slopes = np.linalg.solve(products, with_targets).swapaxes(1, 2)
        return slopes, squares - slopes @ with_targets

    residuals = fit(_LEAST_PENALTY + _LEAST_PENALTY_PER_ROW * inputs.shape[2])[1]
    unexplained = np.einsum("cii->c", residuals) / (np.einsum("cii->c", squares) + 1e-30)
    unexplained = unexplained.clip(0, _MOST_UNEXPLAINED)[:, None]
    slopes, residuals = fit(len(penalised) * unexplained / (1 - unexplained))
    return slopes.astype(np.float32), residuals / products[:, -1:, -1:]


def discriminants(slopes: np.ndarray, residuals: Floats, counts: Ints) -> np.ndarray:
    """Each level's slopes for its log odds, by linear discriminant analysis, from the regression of the indicators.

    That regression's own predictions would hide a level that lies between two others.
    """
    shares = counts / counts.sum()
    points, ridge = np.eye(len(shares))[:, 1:] - shares[1:], np.diag(_LEVEL_RIDGE * shares[1:] + 1e-6)
    given_row = points @ np.linalg.inv(residuals + ridge)
    overall = points @ np.linalg.inv(np.diag(shares[1:]) - np.outer(shares[1:], shares[1:]) + ridge)
    odds = given_row @ slopes
    odds[..., -1] += np.log(shares) + ((overall - given_row) * points).sum(axis=2) / 2
    return odds.astype(np.float32)
