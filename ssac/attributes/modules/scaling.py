"""Puts columns of any unit and shape on one scale, on which no cell and no row can make a correlation alone."""

from typing import NamedTuple, Self

import numpy as np

from ssac.attributes.modules.ratings import ranked
from ssac.core.indicators import Indicators
from ssac.core.matrices import TINY, column_moments, dense, reciprocal, select_columns, squared_lengths, unit_rows
from ssac.core.types import Bools, Floats, Ints, Matrix

SKEWED = 1.5  # A column with no negative value is logged if its upper tail is this much longer than its lower.
MOST_DEVIATIONS = 3.0
MOST_ROW_VARIANCE = 1.5  # A row's weight falls once its mean square is this many times the usual.
FEWEST_SHARES = 6  # Fewer parts of a whole are tied by their sum on any scale.
_DECILE_RANGE = 2.563  # Of a normal distribution, in standard deviations.


class RobustScale(NamedTuple):
    """For each column: a log where `log_units` is positive, then limits, then standardising."""

    log_units: Floats
    lowest: Floats
    highest: Floats
    means: Floats
    factors: Floats

    @classmethod
    def fit(cls, table: Floats, counts: bool) -> Self:
        ordered = np.sort(table.T.copy(), axis=1)
        n_known, lines = (~np.isnan(ordered)).sum(axis=1), np.arange(len(ordered))

        def quantile(share: float, skipped: Ints | int = 0) -> Floats:
            places = np.rint(skipped + share * (n_known - 1 - skipped)).astype(int)
            return np.nan_to_num(ordered[lines, places.clip(0, len(table) - 1)])

        least, low, middle, high, most = map(quantile, (0, 0.1, 0.5, 0.9, 1))
        logged = (least >= 0) & (counts | (high - middle >= SKEWED * (1 + TINY) * (middle - low)))
        units = np.where(logged, np.nan_to_num(quantile(0.5, (ordered <= 0).sum(axis=1))) / 4, 0)
        least, low, middle, high, most = _logged(np.array([least, low, middle, high, most]), units)
        reach = np.where(high > low, MOST_DEVIATIONS * (high - low) / _DECILE_RANGE, np.inf)
        lowest, highest = np.maximum(middle - reach, least), np.minimum(middle + reach, most)
        means, variances = column_moments(_logged(table, units).clip(lowest, highest))
        varies = highest - lowest > 1e-13 * abs(means)
        return cls(units, lowest, highest, means, reciprocal(np.sqrt(variances)) * varies)

    def apply(self, table: Floats) -> Floats:
        """A gap counts as its column's mean."""
        values = _logged(table, self.log_units).clip(self.lowest, self.highest)
        values -= self.means
        values *= self.factors
        values[np.isnan(values)] = 0
        return values

    def take(self, columns: Ints) -> "RobustScale":
        return RobustScale(*(part[columns] for part in self))


class ColumnReader(NamedTuple):
    """From rows of the user's matrix to scaled columns."""

    inputs: Indicators
    ratings: dict[int, Floats]
    scale: RobustScale

    def read(self, X: Matrix) -> Floats:
        columns = self.inputs.columns
        table = ranked(dense(select_columns(X, columns)), columns, self.ratings)
        return self.scale.apply(Indicators(np.arange(len(columns)), self.inputs.levels).expand(table))

    def take(self, columns: Ints) -> "ColumnReader":
        inputs = Indicators(self.inputs.columns[columns], self.inputs.levels[columns])
        return ColumnReader(inputs, self.ratings, self.scale.take(columns))


def are_counts(table: Floats) -> bool:
    """Whole numbers from 0 up that vary widely, and lean right or differ in magnitude. Ratings and marks do not."""
    if (table < 0).any() or (np.rint(table) - table)[~np.isnan(table)].any():
        return False
    means, variances = column_moments(table)
    varies = variances > 0
    is_telling = varies & (table > 1).any(axis=0)  # Low counts look like yes and no.
    if is_telling.sum() <= varies.sum() / 10:
        return False
    leaning = np.nansum(np.sign(table - means), axis=0) < 0
    magnitudes_differ = np.ptp(np.quantile(np.log(means[varies]), [0.25, 0.75])) > 1
    is_wide = variances > means * (1 - len(table) ** -0.5)  # Poisson's variance, less what chance takes off it.
    return bool(np.mean(((leaning | magnitudes_differ) & is_wide)[is_telling]) > 0.5)


def are_shares(table: Floats) -> bool:
    """Parts of a whole, such as percentages or counts per million. Rounding and left-out rare columns blur the sums."""
    sums = table.sum(axis=1)
    if table.shape[1] < FEWEST_SHARES or not sums.min() > 0 or table.min() < 0:
        return False
    return bool(sums.var() < 0.01 * table.var(axis=0).sum())


def unit_columns(values: Floats, known: Bools | None = None) -> tuple[Floats, Floats]:
    """Columns by rows, centred and of length 1, so that their products are correlations; and the rows' weights.

    `known` is columns by rows too. Gaps are 0, and stay so.
    """
    spreads = squared_lengths(values)
    if known is not None:
        spreads = spreads * reciprocal(known.mean(axis=0))
    filled = spreads if known is None or not known.any() else spreads[known.any(axis=0)]
    usual = max(MOST_ROW_VARIANCE * np.median(filled), filled.mean())
    weights = np.sqrt(usual * reciprocal(np.maximum(spreads, usual)))
    totals = weights**2 @ values
    centres = (
        totals * reciprocal(weights @ weights) if known is None else known.T * totals * reciprocal(known @ weights**2)
    )
    return unit_rows(((values - centres) * weights[:, None]).T).astype(np.float32, order="C"), weights


def _logged(table: Floats, units: Floats) -> Floats:
    logged = np.flatnonzero(units)
    if not len(logged):
        return table
    values = table.astype(float)
    values[:, logged] = np.log1p(table.take(logged, axis=1).clip(0) / units[logged])
    return values
