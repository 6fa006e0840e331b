"""One joint linear model of some features, which predicts any of them from any others.

It is a Gaussian with a ridge on its covariance. A training row is always predicted as if the model had never
seen it, which the Sherman-Morrison identity gives without refitting. So its errors are validation errors.
"""

from functools import cache

import numpy as np

from ssac.core.compiled import vectorized
from ssac.core.types import Floats, Ints

_PENALTIES = 10.0 ** np.arange(-2.5, 4.1, 0.5)  # In half decades, from almost no shrinkage to almost all.
_FIRST_PENALTY = 6  # The search starts in the middle of the grid.
_TRIAL_ROWS = 200  # A penalty is judged on a sample, since each trial conditions every row in it.
_WEIGHT_OFFSET = 0.2  # Weights are those of a Student's t model. The smaller this, the less an outlying row counts.
_MOST_DEVIATIONS = 12.0  # Bounds a fill, so that a nearly singular model cannot give a wild one.


class GaussianRidge:
    """Fits to `Z`, whose last feature is a constant. `starts` bounds the features of each column.

    Each round refills the gaps, from `filled` on, and weighs outlying rows down. Afterwards `predictions` holds a
    prediction of every cell, made without its row and without its column.
    """

    def __init__(self, Z: Floats, starts: Ints, filled: Floats, weights: Floats, n_rounds: int) -> None:
        self.starts, self.filled, self.weights = starts, filled, weights
        step = _FIRST_PENALTY
        for done in range(n_rounds):
            scaled = self.filled * np.sqrt(self.weights)[:, None]
            products = scaled.T @ scaled
            if done in (0, n_rounds - 2):
                step = self._best_penalty(Z, products, step)
            self.precision = _precision(products, step)
            is_last = done == n_rounds - 1
            self.filled, predictions, distances = _infer(Z, self.filled, self.weights, self.precision, starts, is_last)
            if not is_last:
                self.weights = 1 / (_WEIGHT_OFFSET + distances / np.median(distances))
                self.weights /= self.weights.mean()
        self.predictions = predictions

    def _best_penalty(self, Z: Floats, products: Floats, step: int) -> int:
        """Walk along `_PENALTIES` for as long as the error falls."""
        stride = -(-len(Z) // _TRIAL_ROWS)
        Z, filled, weights = (np.ascontiguousarray(part[::stride]) for part in (Z, self.filled, self.weights))
        known = ~np.isnan(Z)

        @cache
        def error(step: int) -> float:
            predictions = _infer(Z, filled, weights, _precision(products, step), self.starts, True)[1]
            return abs(predictions - Z)[known].sum()

        for direction in (-1, 1):
            while 0 <= step + direction < len(_PENALTIES) and error(step + direction) < error(step) * (1 - 1e-4):
                step += direction
        return step


def predict(Z: Floats, precision: Floats, starts: Ints) -> Floats:
    """New rows, with each gap filled by its mean given the row's known features."""
    return _infer(Z, np.where(np.isnan(Z), 0, Z), np.zeros(len(Z)), precision, starts, False)[0]


def _precision(products: Floats, step: int) -> Floats:
    penalties = np.full(len(products), _PENALTIES[step])
    penalties[-1] = 1e-3  # The constant stands for the means, which are not shrunk.
    return np.asarray(np.linalg.inv(products + np.diag(penalties)), dtype=float)


def _infer(
    Z: Floats, filled: Floats, weights: Floats, precision: Floats, starts: Ints, with_known: bool
) -> tuple[Floats, Floats, Floats]:
    """Take each row's weight out of the model. Return its new fill, its predictions if asked, and its distance."""
    refilled, predictions, distances = (
        filled.copy(),
        np.empty((len(Z) if with_known else 0, Z.shape[1])),
        np.empty(len(Z)),
    )
    _condition(np.isnan(Z), refilled, filled @ precision, weights, precision, starts, predictions, distances)
    return refilled, predictions, distances


@vectorized
def _condition(
    is_gap: np.ndarray,
    filled: Floats,
    gradients: Floats,
    weights: Floats,
    precision: Floats,
    starts: Ints,
    predictions: Floats,
    distances: Floats,
) -> None:
    """Gaussian elimination of each row's gaps from the precision, then of each known column in turn."""
    width = len(precision)
    gaps, factor = np.empty(width, np.intp), np.empty((width, width))
    gradient, shifts, system = np.empty(width), np.empty(width), np.empty((width, width + 1))
    for row in range(len(filled)):
        leverage, n_gaps = 0.0, 0
        for i in range(width):
            leverage += gradients[row, i] * filled[row, i]
            gaps[n_gaps] = i  # Kept only if it is a gap, with no branch.
            n_gaps += int(is_gap[row, i])
        # Without this row, the precision is greater by `downdate` times the outer product of its gradient.
        downdate = weights[row] / max(1 - weights[row] * leverage, 1e-9)
        for i in range(width):
            gradient[i] = gradients[row, i] * (1 + downdate * leverage)
        distance = leverage * (1 + downdate * leverage)
        for a in range(n_gaps):
            gap = gaps[a]
            own = downdate * gradients[row, gap]
            for i in range(width):
                factor[a, i] = precision[gap, i] + own * gradients[row, i]
            for b in range(a):
                overlap = factor[b, gap]
                for i in range(width):
                    factor[a, i] -= overlap * factor[b, i]
            scale = 1 / np.sqrt(max(factor[a, gap], 1e-9 * precision[gap, gap]))
            shift = shifts[a] = gradient[gap] * scale
            for i in range(width):
                factor[a, i] *= scale
                gradient[i] -= shift * factor[a, i]
            factor[a, gap] = 1 / scale
            distance -= shift * shift
        for a in range(n_gaps - 1, -1, -1):
            for b in range(a + 1, n_gaps):
                shifts[a] -= factor[a, gaps[b]] * shifts[b]
            shifts[a] /= factor[a, gaps[a]]
            filled[row, gaps[a]] = min(max(filled[row, gaps[a]] - shifts[a], -_MOST_DEVIATIONS), _MOST_DEVIATIONS)
        distances[row] = max(distance, 1e-12)
        if not len(predictions):
            continue

        for i in range(width):
            shifts[i], predictions[row, i] = precision[i, i] + downdate * gradients[row, i] ** 2, filled[row, i]
        for a in range(n_gaps):
            for i in range(width):
                shifts[i] -= factor[a, i] ** 2
        for column in range(len(starts) - 1):
            first, size = starts[column], starts[column + 1] - starts[column]
            if is_gap[row, first]:
                continue
            if size == 1:
                predictions[row, first] -= gradient[first] / max(shifts[first], 1e-12)
                continue
            for i in range(size):
                for j in range(size):
                    entry = (
                        precision[first + i, first + j]
                        + downdate * gradients[row, first + i] * gradients[row, first + j]
                    )
                    for a in range(n_gaps):
                        entry -= factor[a, first + i] * factor[a, first + j]
                    system[i, j] = entry
                system[i, size] = gradient[first + i]
            _solve(system, size)
            for i in range(size):
                predictions[row, first + i] -= system[i, size]


@vectorized
def _solve(system: Floats, size: int) -> None:
    """Gauss-Jordan on a small positive definite system. Its right side, in column `size`, becomes the solution."""
    for i in range(size):
        scale = 1 / max(system[i, i], 1e-12)
        for j in range(i, size + 1):
            system[i, j] *= scale
        for other in range(size):
            overlap = system[other, i] if other != i else 0.0
            for j in range(i, size + 1):
                system[other, j] -= overlap * system[i, j]
