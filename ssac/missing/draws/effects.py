"""Regression with an effect for each level of some nominal columns, at a cost that does not grow with their levels.

The effects are fixed effects, all but unshrunk. Shrunk ones would flatten every contrast between levels, and matching
would then steepen the other slopes to make up for it.
"""

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from ssac.core.types import Floats, Ints
from ssac.missing.draws.regression import regress

# In rows. It leaves what is constant within levels, such as a site's treatment, a slope for levels with no known row.
_PENALTY = 0.01
_SWEEPS = 4  # Of backfitting, where there are several columns.


class _Levels:
    """One column's `codes`, chains by rows, in the weighted rows `known`. Values are chains by features by rows."""

    def __init__(self, codes: Ints, known: Ints, weights: np.ndarray) -> None:
        self.shape = len(codes), int(codes.max()) + 1
        self.codes = codes + self.shape[1] * np.arange(len(codes))[:, None]  # Each chain has levels of its own.
        self.known = self.codes.take(known, axis=1)
        parts = weights.ravel(), self.known.ravel(), np.arange(weights.size + 1)
        self._members = sparse.csc_array(parts, (self.shape[0] * self.shape[1], weights.size))
        self._totals = self._members.sum(axis=1)[:, None]

    def means(self, values: np.ndarray) -> np.ndarray:
        """Levels by features."""
        return self._members @ values.swapaxes(1, 2).reshape(self.known.size, -1) / (self._totals + _PENALTY)

    def absorb(self, values: np.ndarray) -> None:
        """Quasi-demeaning, after which a regression has the slopes that it would have beside the effects."""
        shares = 1 / (1 + np.sqrt(_PENALTY / (self._totals + _PENALTY)))
        values -= (shares * self.means(values))[self.known].swapaxes(1, 2)

    def by_row(self, effects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For all rows. A level with no known row takes the effect of a random one that has some."""
        is_seen = self._totals.reshape(self.shape) > 0
        seen, counts, sources = np.flatnonzero(is_seen), is_seen.sum(axis=1), np.arange(is_seen.size)
        chains = np.nonzero(~is_seen)[0]
        sources[~is_seen.ravel()] = seen[(counts.cumsum() - counts)[chains] + rng.integers(counts[chains])]
        return effects[sources][self.codes].swapaxes(1, 2)


def regress_with_effects(
    inputs: np.ndarray,
    codes: list[Ints],
    known: Ints,
    targets: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, Floats]:
    """As `regress` in the rows `known`, beside the columns `codes`: new inputs, their slopes, and the covariance.

    The new inputs start with each target's sum of effects. Give the columns with the fewest levels first, so that one
    which is nested in another gets only what that leaves.
    """
    columns, seen = [_Levels(column, known, weights) for column in codes], inputs.take(known, axis=2)
    within = np.concatenate([np.broadcast_to(targets, (len(inputs), *targets.shape)), seen], axis=1)
    for column in columns:
        column.absorb(within)
    slopes, covariance = regress(within[:, len(targets) :], within[:, : len(targets)], weights)
    residuals, effects = targets - slopes @ seen, [np.zeros(1, np.float32)] * len(columns)
    for place, column in list(enumerate(columns)) * (_SWEEPS if len(columns) > 1 else 1):
        change = column.means(residuals)
        effects[place] = effects[place] + change
        residuals -= change[column.known].swapaxes(1, 2)
    sums = np.sum([column.by_row(own, rng) for column, own in zip(columns, effects, strict=True)], axis=0)
    ones = np.tile(np.eye(len(targets), dtype=np.float32), (len(inputs), 1, 1))
    return np.concatenate([sums, inputs], axis=1), np.concatenate([ones, slopes], axis=2), covariance


def anova_p_value(codes: Ints, values: np.ndarray) -> float:
    """Of the F test that the levels have the same means, pooled over `values`, which is features by rows."""
    counts = np.bincount(codes)
    n_levels, values = np.count_nonzero(counts), values - values.mean(axis=1, keepdims=True, dtype=float)
    between = sum((np.bincount(codes, feature) ** 2 / counts.clip(1)).sum() for feature in values)
    if not 1 < n_levels < len(codes):
        return 1.0
    ratio = between / (n_levels - 1) / max((values**2).sum() - between, 1e-30) * (len(codes) - n_levels)
    return float(fdtrc(len(values) * (n_levels - 1), len(values) * (len(codes) - n_levels), ratio))
