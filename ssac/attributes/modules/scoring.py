"""Each module's score on any rows: the mean of its scaled members, with opposites turned round."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ssac.attributes.modules.scaling import ColumnReader
from ssac.attributes.modules.table import SearchedTable
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import blocks, reciprocal
from ssac.core.types import Floats, Ints, Matrix


class ModuleScorer(NamedTuple):
    """`weights` is inputs by modules. `background` weighs the inputs too, and `slopes` is its part in each score."""

    reader: ColumnReader
    weights: Matrix
    background: Floats
    slopes: Floats

    @classmethod
    def fit(cls, table: SearchedTable, labels: Ints, signs: Floats) -> Self:
        """On the searched rows, each score gets a mean of 0 and a variance of 1."""
        weights, shared = sparse_one_hot(labels, labels.max(initial=-1) + 1, signs), np.zeros(len(labels))
        scores, slopes = table.values @ weights, np.zeros(weights.shape[1])
        if table.background is not None:
            shared[table.background.columns] = table.background.weights
            slopes = table.background.slopes(table.values, scores)
            scores -= np.outer(table.background.on(table.values), slopes)
        factors, used = reciprocal(scores.std(axis=0)), np.flatnonzero((labels >= 0) | (shared != 0))
        return cls(table.reader.take(used), sparse.csr_array(weights[used] * factors), shared[used], slopes * factors)

    def apply(self, X: Matrix) -> Floats:
        scores = np.empty((X.shape[0], len(self.slopes)))
        for rows in blocks(len(scores), len(self.background), 1 << 18) if scores.size else ():
            values = self.reader.read(X[rows])
            scores[rows] = values @ self.weights - np.outer(values @ self.background, self.slopes)
        return scores

    def reordered(self, order: Ints) -> Self:
        return self._replace(weights=self.weights[:, order], slopes=self.slopes[order])
