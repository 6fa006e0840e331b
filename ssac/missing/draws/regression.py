"""Weighted ridge regressions, one for each chain. Arrays have the chains first and the rows last."""

import numpy as np

from ssac.core.types import Floats, Ints

# In rows: enough for collinear columns in single precision, and too little to flatten a slope.
_LEAST_PENALTY, _LEAST_PENALTY_PER_ROW = 0.1, 1e-5
_LEAST_SCALE = 0.01  # Rounding errors would otherwise give a slope to a rare level that has no known row.
_MOST_UNEXPLAINED = 0.9
_LEVEL_RIDGE = 1e-3  # Of a level's share. It keeps the log odds finite where another column determines the level.


def regress(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, Floats]:
    """The slopes, targets by inputs, and the residuals' covariance. The last input is a constant.

    A first fit measures the noise, which sets the penalty of a second: so an exact relation is not shrunk, and a
    weak one of many inputs is. Each input's penalty is in proportion to its mean square, as if it were standardised, so
    a rare level is shrunk no more than a common one. It overwrites `inputs`.
    """
    roots = np.sqrt(weights)[:, None]
    inputs *= roots
    targets = targets * roots
    products, squares = (inputs @ inputs.swapaxes(1, 2)).astype(float), targets @ targets.swapaxes(1, 2)
    with_targets, penalised = (inputs @ targets.swapaxes(1, 2)).astype(float), np.arange(inputs.shape[1] - 1)
    totals = weights.sum(axis=1, keepdims=True)
    scales = products[:, penalised, penalised] / totals

    def fit(penalty: Floats, chains: slice) -> tuple[Floats, Floats]:
        products[:, penalised, penalised] += penalty
        slopes = np.linalg.solve(products[chains], with_targets[chains]).swapaxes(1, 2)
        return slopes, squares[chains] - slopes @ with_targets[chains]

    least = (_LEAST_PENALTY + _LEAST_PENALTY_PER_ROW * inputs.shape[2]) * (scales + _LEAST_SCALE)
    # The noise need only be rough, so one chain measures it for all.
    unexplained = np.trace(fit(least, slice(1))[1][0]) / (np.trace(squares[0]) + 1e-30)
    unexplained = min(max(unexplained, 0), _MOST_UNEXPLAINED)
    slopes, residuals = fit(len(penalised) * scales * unexplained / (1 - unexplained), slice(None))
    return slopes.astype(np.float32), residuals / totals[:, None]


def discriminants(slopes: np.ndarray, residuals: Floats, levels: Ints, weights: np.ndarray) -> np.ndarray:
    """Each level's slopes for its log odds, by linear discriminant analysis, from the regression of the indicators.

    That regression's own predictions would hide a level that lies between two others. The levels' shares must be
    weighted as it was, or a rare level's odds would be far out.
    """
    totals = np.array([np.bincount(levels, chain) for chain in weights])
    shares, eye = totals / totals.sum(axis=1, keepdims=True), np.eye(totals.shape[1])
    rarer = shares[:, None, 1:]
    points, ridge = eye[:, 1:] - rarer, eye[1:, 1:] * (_LEVEL_RIDGE * rarer + 1e-6)
    given_row = points @ np.linalg.inv(residuals + ridge)
    overall = points @ np.linalg.inv((eye[1:, 1:] - rarer.swapaxes(1, 2)) * rarer + ridge)
    # The indicators were centred on their unweighted shares.
    offsets = np.bincount(levels)[1:] / len(levels) - rarer
    odds = given_row @ slopes
    odds[..., -1] += np.log(shares) + ((overall - given_row) * points / 2 + given_row * offsets).sum(axis=2)
    return odds.astype(np.float32)
