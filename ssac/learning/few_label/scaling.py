"""Puts columns on one scale."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.indicators import NUMERIC
from ssac.core.matrices import reciprocal, squared_lengths
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.blocks import CountScaler, MeasureScaler, ProfileScaler

_NONE = np.zeros(0, np.intp)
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
    def fit(
        cls, X: Matrix, n_levels: Ints, counts: Ints = _NONE, profiles: Ints = _NONE, measures: Ints = _NONE
    ) -> Self:
        """For one of the three kinds of column. Files of version 1 may have several side by side."""
        measured = MeasureScaler.fit(X, measures, n_levels)
        weight = max(len(measured.columns), 1) ** -0.5
        return cls(CountScaler.fit(X, counts), ProfileScaler.fit(X, profiles), measured, weight)

    def of_measures(self, columns: Ints) -> Self:
        """The scaling of some of its ordinary columns."""
        kept, whole = np.isin(self.measures.columns, columns), self.measures
        measures = MeasureScaler(whole.columns[kept], whole.levels[kept], whole.centre[kept], whole.weights[kept])
        return replace(self, measures=measures, measure_weight=float(kept.sum()) ** -0.5)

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
