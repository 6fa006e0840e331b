"""Tells from the data what kind each column is, and puts all on one scale."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.indicators import NUMERIC
from ssac.core.matrices import count_nonzero, dense, reciprocal, select_columns, squared_lengths
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.learning.few_label.blocks import CountScaler, MeasureScaler, ProfileScaler

# Counts have this many columns or more, with at most this share of their cells filled.
FEWEST_WORDS = 100
FULLEST_COUNTS = 0.25
# A profile has this many columns whose sizes have quartiles within this ratio, or that many of any size.
FEWEST_PROFILE_COLUMNS, MOST_SIZE_RATIO = 500, 30
SURELY_PROFILE_COLUMNS = 5000
# Beside a profile, one ordinary column weighs this share of it.
MEASURE_BESIDE_PROFILE = 0.02
# Added to a row's squared length before dividing by it, so that rows near the centre stay near.
LENGTH_OFFSET = 1.0


@dataclass
class Scaling:
    """Turns rows into vectors of about unit length: sparse if they hold counts, and never with gaps."""

    counts: CountScaler
    profiles: ProfileScaler
    measures: MeasureScaler
    measure_weight: float

    @classmethod
    def of(cls, X: Matrix, n_levels: Ints, count_columns: Any = "auto") -> Self:
        is_count = _find_counts(X, n_levels) if isinstance(count_columns, str) else _mask(count_columns, X)
        numeric = ~is_count & (n_levels == 0)
        is_profile = numeric & _in_one_unit(X, np.flatnonzero(numeric))
        counts = CountScaler.fit(X, np.flatnonzero(is_count))
        profiles = ProfileScaler.fit(X, np.flatnonzero(is_profile))
        measures = MeasureScaler.fit(X, np.flatnonzero(~is_count & ~is_profile), n_levels)
        share = 1 / max(len(measures.columns), 1)
        if is_profile.any():
            share = min(share, MEASURE_BESIDE_PROFILE)
        elif is_count.any() and len(measures.columns):
            # An ordinary column weighs as much as one word of an average row.
            share = min(share, X.shape[0] / max(count_nonzero(select_columns(X, counts.columns)).sum(), 1))
        return cls(counts, profiles, measures, float(np.sqrt(share)))

    @property
    def sources(self) -> Ints:
        """The input column behind each scaled one."""
        return np.concatenate([self.counts.columns, self.profiles.columns, self.measures.columns])

    @property
    def levels(self) -> Ints:
        """The nominal level that each scaled column marks, or NUMERIC."""
        others = len(self.counts.columns) + len(self.profiles.columns)
        return np.concatenate([np.full(others, NUMERIC), self.measures.levels])

    @property
    def topic_weights(self) -> Floats:
        """For each scaled column, its weight when the broad groups of rows are sought."""
        others = len(self.profiles.columns) + len(self.measures.columns)
        return np.concatenate([self.counts.topic_weights, np.ones(others)])

    def apply(self, X: Matrix) -> Matrix:
        numbers = self.measures.apply(X)
        numbers *= self.measure_weight
        if len(self.profiles.columns):
            profiles = self.profiles.apply(X)
            numbers = np.hstack([profiles, numbers]) if numbers.size else profiles
        if not len(self.counts.columns):
            # Far rows are drawn in more than near ones, but no two rows meet.
            numbers *= reciprocal(np.sqrt(squared_lengths(numbers) + LENGTH_OFFSET))[:, None]
            return numbers
        words = self.counts.apply(X)
        return sparse.hstack([words, sparse.csr_array(numbers)], format="csr") if numbers.size else words


def _mask(count_columns: Any, X: Matrix) -> Bools:
    mask = np.zeros(X.shape[1], dtype=bool)
    try:
        mask[np.asarray(count_columns) if len(count_columns) else []] = True
    except IndexError:
        raise SsacError(
            f"count_columns must be 'auto', or positions among the {X.shape[1]} columns of X, or a mask."
        ) from None
    return mask


def _find_counts(X: Matrix, n_levels: Ints) -> Bools:
    """The numeric columns of a wide table that is mostly zeros."""
    numeric = n_levels == 0
    if numeric.sum() < FEWEST_WORDS:
        return np.zeros_like(numeric)
    filled = count_nonzero(X)
    present = X.shape[0] - (0 if sparse.issparse(X) else np.isnan(X).sum(axis=0))
    used = numeric & (filled > 0)
    if used.sum() < FEWEST_WORDS or (filled / np.maximum(present, 1))[used].mean() > FULLEST_COUNTS:
        is_sparse = sparse.issparse(X) and filled.mean() < FULLEST_COUNTS * X.shape[0]
        return numeric if is_sparse else np.zeros_like(numeric)
    cells = sparse.csr_array(X)
    graded = np.bincount(cells.indices[np.abs(cells.data - 0.5) > 0.5], minlength=X.shape[1]) > 0
    # Where every sparse column is a 0/1 indicator, the few full ones are measurements, not words.
    return numeric if (graded & numeric & (filled < X.shape[0] / 2)).any() else numeric & ~graded


def _in_one_unit(X: Matrix, columns: Ints) -> bool:
    """Whether there are so many columns, of so like a size, that one instrument must have made them."""
    if len(columns) < FEWEST_PROFILE_COLUMNS:
        return False
    values = dense(select_columns(X, columns))
    high, low = np.fmax.reduce(values, axis=0), np.fmin.reduce(values, axis=0)
    sizes = np.maximum(high, -low)[high > low]
    if len(sizes) < FEWEST_PROFILE_COLUMNS:
        return False
    small, large = np.quantile(sizes, [0.25, 0.75])
    return bool(len(sizes) >= SURELY_PROFILE_COLUMNS or large < MOST_SIZE_RATIO * small)
