"""The table as the regressions see it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ssac.core.indicators import commonest_levels, level_counts, sparse_one_hot
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.features import FeatureTransform

MOST_LEVELS = 64  # To draw a column with more, its rarer levels are modelled in groups, though each is still drawn.
MOST_INDICATED = 12  # A column with more levels predicts through an effect for each, in place of indicators.
_BENT = 0.99  # A column whose logarithm correlates less with it gives both.


@dataclass
class RegressionDesign:
    """`Z` is features by rows: centred, and 0 at a gap. The last feature is a constant.

    `features` lists each column's. `ranks` holds a nominal column's levels, renumbered from the commonest.
    `skip_marks` names the feature that is 1 where a column is skipped, so that the 0 there misleads no model.
    `codes` holds the columns that predict through effects, with 0 at a gap, and the fewest levels first. In a list of
    predictors, such a column's first feature stands for it.
    """

    Z: np.ndarray
    features: list[Ints]
    ranks: dict[int, Ints]
    skip_marks: dict[int, int]
    codes: dict[int, Ints]

    @classmethod
    def of(cls, X: Floats, n_levels: Ints, skipped: Bools, skippable: list[int]) -> Self:
        varies = np.fmax.reduce(X) > np.fmin.reduce(X)
        numeric, nominal = np.flatnonzero(varies & (n_levels == 0)), np.flatnonzero(varies & (n_levels > 0))
        parts = dict(zip(numeric.tolist(), _numeric_features(X[:, numeric]), strict=True)) if len(numeric) else {}
        ranks, codes, crowded = {}, {}, []
        for j in nominal.tolist():
            counts = level_counts(X[:, j])
            if np.count_nonzero(counts) > MOST_INDICATED:
                codes[j] = np.append(0, (counts > 0).cumsum())[np.nan_to_num(X[:, j] + 1).astype(np.intp)]
            needs_indicators = j not in codes or counts.sum() < len(X)
            ranks[j], parts[j] = _nominal_features(X[:, j], MOST_LEVELS if needs_indicators else 2)
            if needs_indicators and np.count_nonzero(counts) > MOST_LEVELS and len(numeric) + len(nominal) > 1:
                crowded.append(j)
        for j in crowded:
            grouped = _grouped(codes[j] - 1, [part for k, part in parts.items() if k != j])
            ranks[j], parts[j] = _nominal_features(grouped, MOST_LEVELS)
        blocks = [parts.get(j, np.empty((0, len(X)), np.float32)) for j in range(X.shape[1])]
        ends = np.cumsum([len(block) for block in blocks])
        features = np.split(np.arange(ends[-1]), ends[:-1])
        Z = np.vstack([*blocks, skipped.T[skippable], np.ones(len(X), bool)], dtype=np.float32)
        marks = {j: int(ends[-1]) + place for place, j in enumerate(skippable)}
        return cls(Z, features, ranks, marks, dict(sorted(codes.items(), key=lambda item: item[1].max())))

    @cached_property
    def owners(self) -> Ints:
        """The column of each feature that has one. Skip marks and the constant come after these."""
        return np.arange(len(self.features)).repeat([len(features) for features in self.features])

    def with_effects(self, predictors: Ints) -> list[int]:
        """The columns among these features that predict through effects."""
        return [j for j in self.codes if self.features[j][0] in predictors]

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


def _grouped(codes: Ints, others: list[np.ndarray]) -> Floats:
    """New codes. The commonest levels stay apart, and k-means groups the rest by their means of the other features."""
    from sklearn.cluster import KMeans  # Slow to load, and seldom needed.

    members, counts = sparse_one_hot(codes, codes.max() + 1), np.bincount(codes[codes >= 0])
    groups, n_apart = np.argsort(np.argsort(-counts, kind="stable")), MOST_LEVELS // 2
    means = (np.vstack([part @ members for part in others]) / counts).T[groups >= n_apart].round(4)
    n_groups = min(MOST_LEVELS - n_apart, len(np.unique(means, axis=0)))
    groups[groups >= n_apart] = n_apart + KMeans(n_groups, n_init=1, random_state=0).fit_predict(means)
    return np.where(codes >= 0, groups[codes], np.nan)


def _nominal_features(codes: Floats, most: int) -> tuple[Ints, np.ndarray]:
    """Each row's rank among the levels, and an indicator for each rank but the first."""
    counts, known = level_counts(codes), ~np.isnan(codes)
    by_level, common = np.full(len(counts), most - 1), commonest_levels(codes, most)
    by_level[common] = np.arange(len(common))
    ranks = np.where(known, by_level[np.nan_to_num(codes).astype(np.intp)], -1)
    indicators = (ranks == np.arange(1, ranks.max() + 1)[:, None]).astype(np.float32)
    return ranks, (indicators - indicators.sum(axis=1, keepdims=True) / np.float32(known.sum())) * known
