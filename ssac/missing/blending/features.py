"""Turns columns into features that a linear model suits, and back."""

import numpy as np

from ssac.core.indicators import Indicators, commonest_levels, level_counts
from ssac.core.types import Floats, Ints

MOST_INDICATORS = 12  # The models' cost is cubic in the features, so rarer levels get none.
_N_QUANTILES = 128  # The logarithm is chosen on quantiles, so its cost does not grow with the rows.
_OFFSETS = np.array([100, 3, 1, 0.3, 0.1])  # Of the logarithm, in standard deviations: the first changes nothing.
_MOST_SKEW = 0.8  # Less skew than this is left in.
_LEAST_VARIANCE = 0.04  # Of an indicator, so that the rare levels of a nearly constant column are not blown up.
_FENCE = 10  # A value is an outlier this many times the central nine tenths' width beyond them.


class FeatureTransform:
    """A numeric column gives one standardised feature, through the mildest logarithm that takes out its skew.

    A nominal column gives an indicator for each of its commonest levels but one. `starts` bounds each column's.
    Every column needs a known cell.
    """

    def __init__(self, X: Floats, n_levels: Ints) -> None:
        in_order, last = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0) - 1
        self.typical = np.take_along_axis(in_order, np.array([last // 2, (last + 1) // 2]), axis=0).T @ [0.5, 0.5]
        ranks = (np.linspace(0, 1, _N_QUANTILES)[:, None] * last).round().astype(np.intp)
        self._fit_numbers(X, np.take_along_axis(in_order, ranks, axis=0))
        self.levels: dict[int, Ints] = {}
        self.shares: dict[int, Floats] = {}
        widths, nominal = np.ones(X.shape[1], dtype=np.intp), np.flatnonzero(n_levels)
        for j in nominal.tolist():
            counts = level_counts(X[:, j])
            levels = commonest_levels(X[:, j], MOST_INDICATORS + 1)[: np.count_nonzero(counts)]
            self.levels[j], self.shares[j] = levels, counts[levels] / counts.sum()
            self.typical[j], widths[j] = levels[0], max(1, len(levels) - 1)
        self.starts = np.concatenate([[0], widths.cumsum()])
        if self.levels:
            self._indicators = Indicators.of(nominal, {j: levels[: widths[j]] for j, levels in self.levels.items()})
            self._positions = np.flatnonzero(n_levels.repeat(widths))
            self._means = np.concatenate([shares[: widths[j]] for j, shares in self.shares.items()])
            self._deviations = np.repeat(list(map(_indicator_scale, self.shares.values())), widths[nominal])

    def encode(self, X: Floats) -> Floats:
        """Rows by features, with NaN for gaps. A constant feature of 1 comes last."""
        Z = np.ones((len(X), self.starts[-1] + 1))
        units = (X.clip(self.lows, self.highs) - self._origins) / self._steps
        Z[:, self.starts[:-1]] = (np.log(units + self._offsets) - self._centres) / self._scales
        if self.levels:
            Z[:, self._positions] = (self._indicators.expand(X) - self._means) / self._deviations
        return Z

    def numbers(self, Z: Floats) -> Floats:
        """Undo `encode`, for the numeric columns."""
        logs = np.minimum(Z[:, self.starts[:-1]] * self._scales + self._centres, 10)
        return ((np.exp(logs) - self._offsets) * self._steps + self._origins).clip(self.lows, self.highs)

    def level_scores(self, Z: Floats, j: int) -> Floats:
        """Undo `encode` for a nominal column: something like a probability for each of its `levels`."""
        shares = self.shares[j]
        shifts = Z[:, self.starts[j] : self.starts[j] + len(shares) - 1] * _indicator_scale(shares)
        return shares + np.column_stack([shifts, -shifts.sum(axis=1) * shares[-1] / (1 - shares[:-1].sum())])

    def _fit_numbers(self, X: Floats, quantiles: Floats) -> None:
        low, high = quantiles[[_N_QUANTILES // 20, -1 - _N_QUANTILES // 20]]
        reach = np.where(high > low, _FENCE * (high - low), np.inf)
        inliers = np.where((low - reach <= X) & (high + reach >= X), X, low)
        self.lows, self.highs = inliers.min(axis=0), inliers.max(axis=0)
        spans = _or_one(self.highs - self.lows)
        scaled = (quantiles.clip(self.lows, self.highs) - self.lows) / spans
        # A column that is skewed left is mirrored.
        is_left_skewed = _skew(scaled) < -1e-9
        self._origins = np.where(is_left_skewed, self.highs, self.lows)
        self._steps = np.where(is_left_skewed, -spans, spans) * _or_one(scaled.std(axis=0))
        logs = np.log((quantiles.clip(self.lows, self.highs) - self._origins) / self._steps + _OFFSETS[:, None, None])
        is_enough = _skew(logs) < _MOST_SKEW
        is_enough[-1] = True
        mildest = is_enough.argmax(axis=0)
        chosen = logs[mildest, :, np.arange(len(mildest))]
        self._offsets, self._centres = _OFFSETS[mildest], chosen.mean(axis=1)
        self._scales = np.where(self.highs > self.lows, chosen.std(axis=1), 1)


def _indicator_scale(shares: Floats) -> float:
    return float(np.sqrt(max(shares[0] * (1 - shares[0]), _LEAST_VARIANCE)))


def _skew(values: Floats) -> Floats:
    centred = values - values.mean(axis=-2, keepdims=True)
    squares = centred * centred
    return (squares * centred).mean(axis=-2) / _or_one(squares.mean(axis=-2)) ** 1.5


def _or_one(values: Floats) -> Floats:
    return np.where(values > 0, values, 1)
