"""The table as the regressions see it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssac.core.indicators import commonest_levels, level_counts
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.features import FeatureTransform

MOST_LEVELS = 64  # Rarer levels are modelled as one, though each is still drawn.
_BENT = 0.99  # A column whose logarithm correlates less with it gives both.


@dataclass
class RegressionDesign:
    """`Z` is features by rows: centred, and 0 at a gap. The last feature is a constant.

    `features` lists each column's. `ranks` holds a nominal column's levels, renumbered from the commonest.
    `skip_marks` names the feature that is 1 where a column is skipped, so that the 0 there misleads no model.
    """

    Z: np.ndarray
    features: list[Ints]
    ranks: dict[int, Ints]
    skip_marks: dict[int, int]

    @classmethod
    def of(cls, X: Floats, n_levels: Ints, skipped: Bools, skippable: list[int]) -> Self:
        varies = np.fmax.reduce(X) > np.fmin.reduce(X)
        numeric, nominal = np.flatnonzero(varies & (n_levels == 0)), np.flatnonzero(varies & (n_levels > 0))
        parts = dict(zip(numeric.tolist(), _numeric_features(X[:, numeric]), strict=True)) if len(numeric) else {}
        ranks = {}
        for j in nominal.tolist():
            ranks[j], parts[j] = _nominal_features(X[:, j])
        blocks = [parts.get(j, np.empty((0, len(X)), np.float32)) for j in range(X.shape[1])]
        ends = np.cumsum([len(block) for block in blocks])
        features = np.split(np.arange(ends[-1]), ends[:-1])
        Z = np.vstack([*blocks, skipped.T[skippable], np.ones(len(X), bool)], dtype=np.float32)
        return cls(Z, features, ranks, {j: int(ends[-1]) + place for place, j in enumerate(skippable)})

    def of_columns(self, columns: Iterable[int]) -> Ints:
        """Their features."""
        return np.concatenate([np.empty(0, np.intp), *(self.features[j] for j in columns)])


def _numeric_features(X: Floats) -> list[np.ndarray]:
    """Each column as it is, which is what an analysis will use, and a skewed one's logarithm too."""
    transform = FeatureTransform.of(X, np.zeros(X.shape[1], np.intp))
    plain, logs = _standardised(X.clip(transform.lows, transform.highs)), _standardised(transform.encode(X))
    is_bent = abs((logs * plain).sum(axis=1)) < _BENT * (logs * logs).sum(axis=1)
    return [np.array(pair[: 1 + both]) for *pair, both in zip(plain, logs, is_bent.tolist(), strict=True)]


def _standardised(X: Floats) -> np.ndarray:
    """Transposed, with 0 at the gaps."""
    X = X - np.nanmean(X, axis=0)
    return np.nan_to_num(X / np.maximum(np.nanstd(X, axis=0), 1e-300)).T.astype(np.float32, order="C")


def _nominal_features(codes: Floats) -> tuple[Ints, np.ndarray]:
    """Each row's rank among the levels, and an indicator for each rank but the first."""
    counts, known = level_counts(codes), ~np.isnan(codes)
    by_level, common = np.full(len(counts), MOST_LEVELS - 1), commonest_levels(codes, MOST_LEVELS)
    by_level[common] = np.arange(len(common))
    ranks = np.where(known, by_level[np.nan_to_num(codes).astype(np.intp)], -1)
    indicators = (ranks == np.arange(1, ranks.max() + 1)[:, None]).astype(np.float32)
    return ranks, (indicators - indicators.sum(axis=1, keepdims=True) / np.float32(known.sum())) * known
