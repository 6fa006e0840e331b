"""Each module's score on any rows: the mean of its scaled members, with opposites turned round."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ssac.attributes.modules.background import Background
from ssac.attributes.modules.scaling import RobustScale
from ssac.core.indicators import Indicators, sparse_one_hot
from ssac.core.matrices import blocks, dense, reciprocal, select_columns
from ssac.core.types import Floats, Ints, Matrix


class ModuleScorer(NamedTuple):
    """`weights` is inputs by modules. `background` weighs the inputs too, and `slopes` is its part in each score."""

    inputs: Indicators
    scale: RobustScale
    weights: Matrix
    background: Floats
    slopes: Floats

    @classmethod
    def fit(
        cls,
        inputs: Indicators,
        scale: RobustScale,
        values: Floats,
        labels: Ints,
        signs: Floats,
        background: Background | None,
    ) -> Self:
        """`values` are the scaled inputs, on which each score gets a mean of 0 and a variance of 1."""
        weights, shared = sparse_one_hot(labels, labels.max(initial=-1) + 1, signs), np.zeros(len(labels))
        scores, slopes = values @ weights, np.zeros(weights.shape[1])
        if background is not None:
            shared[background.columns] = background.weights
            factor = values @ shared
            slopes = background.share * (factor @ scores) / (factor @ factor)
            scores -= np.outer(factor, slopes)
        factors, used = reciprocal(scores.std(axis=0)), np.flatnonzero((labels >= 0) | (shared != 0))
        inputs = Indicators(inputs.columns[used], inputs.levels[used])
        return cls(inputs, scale.take(used), sparse.csr_array(weights[used] * factors), shared[used], slopes * factors)

    def apply(self, X: Matrix) -> Floats:
        scores = np.empty((X.shape[0], len(self.slopes)))
        columns = self.inputs.columns
        inputs = Indicators(np.arange(len(columns)), self.inputs.levels)
        for rows in blocks(len(scores), len(columns), 1 << 18) if scores.size else ():
            values = self.scale.apply(inputs.expand(dense(select_columns(X[rows], columns))))
            scores[rows] = values @ self.weights - np.outer(values @ self.background, self.slopes)
        return scores

    def reordered(self, order: Ints) -> Self:
        return self._replace(weights=self.weights[:, order], slopes=self.slopes[order])
