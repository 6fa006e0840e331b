"""Each module's score on any rows: the mean of its scaled members, with opposites turned round."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ssac.attributes.modules.scaling import ColumnReader
from ssac.attributes.modules.table import SearchedTable
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import blocks, reciprocal, unit_rows
from ssac.core.types import Floats, Ints, Matrix

SERIAL_ROWS, SERIAL_MEMBERS = 1000, 400  # Enough to show that rows depend on each other.


class ModuleScorer(NamedTuple):
    """`weights` is inputs by modules. `background` is inputs by factors, and `slopes` is their parts in each score."""

    reader: ColumnReader
    weights: Matrix
    background: Floats
    slopes: Floats

    @classmethod
    def fit(cls, table: SearchedTable, labels: Ints, signs: Floats) -> Self:
        """On the searched rows, each score gets a mean of 0 and a variance of 1."""
        weights, shared = sparse_one_hot(labels, labels.max(initial=-1) + 1, signs), table.background.weights
        slopes = table.background.slopes @ weights
        scores = table.values @ weights - table.values @ shared @ slopes
        factors, used = reciprocal(scores.std(axis=0)), np.flatnonzero((labels >= 0) | shared.any(axis=1))
        return cls(table.reader.take(used), sparse.csr_array(weights[used] * factors), shared[used], slopes * factors)

    def apply(self, X: Matrix) -> Floats:
        scores = np.empty((X.shape[0], self.slopes.shape[1]))
        for rows in blocks(len(scores), len(self.background), 1 << 18) if scores.size else ():
            values = self.reader.read(X[rows])
            scores[rows] = values @ self.weights - values @ self.background @ self.slopes
        return scores

    def serial_correlation(self, X: Matrix) -> float:
        """How closely a member's next row follows its last, usually, and beyond two standard errors.

        Scores and background are taken off first, or a table that is merely sorted by class would show it.
        """
        X = X[:SERIAL_ROWS]
        members, homes = (part[:SERIAL_MEMBERS] for part in self.weights.nonzero())
        values = self.reader.read(X)
        known = np.column_stack([np.ones(len(values)), values @ self.background])
        both = np.hstack([values[:, members], self.apply(X)[:, homes]])
        own, scores = np.split(unit_rows((both - known @ np.linalg.lstsq(known, both, rcond=None)[0]).T), 2)
        left = unit_rows(own - (own * scores).sum(axis=1, keepdims=True) * scores)
        return float(np.median((left[:, 1:] * left[:, :-1]).sum(axis=1)) - 2 / len(values) ** 0.5)

    def reordered(self, order: Ints) -> Self:
        return self._replace(weights=self.weights[:, order], slopes=self.slopes[:, order])
