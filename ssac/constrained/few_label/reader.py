"""Reads a table as the classifier does, and becomes the classifier of its groups."""

from typing import Any, Self

import numpy as np

from ssac.core.matrices import count_nonzero, select_columns
from ssac.core.types import Ints
from ssac.encoding.mixed import MixedRows
from ssac.encoding.scale import Scale
from ssac.learning.few_label.classifier import FewLabelClassifier
from ssac.learning.few_label.drivers import Explanation
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.self_training import LinearScores

STOCK_TERMS = 200  # A text with this many words and pairs counts half. One of a few stock phrases is a mere remark.


class GroupClassifier(FewLabelClassifier):
    """Is fitted in steps, since the clusterer finds its classes between them."""

    def read(self, X: Any) -> MixedRows:
        return self._fit_rows(X, None, words_alone=False)

    def represent(self, rows: MixedRows, known: Ints, n_groups: int) -> Representation:
        """The texts of the `known` rows always get their pretrained vectors."""
        self.classes_, self.posterior_ = np.arange(n_groups), None
        self.scale_ = Scale.of(select_columns(rows.matrix, np.array(self.encoder_.of_kind("numeric"), np.intp)))
        table = self._represent(rows, np.isin(np.arange(rows.matrix.shape[0]), known))
        for reading, text in enumerate(rows.texts):  # No label may be there to show that a text says little.
            n_terms, filled = np.count_nonzero(count_nonzero(text.counts)) + 1, np.mean(text.counts.sum(axis=1) > 0)
            table.shares[reading] *= max(filled, 1 / len(table.order)) * n_terms / (n_terms + STOCK_TERMS)
        return table

    def adopt(self, table: Representation, scores: LinearScores, doubt: float, names: np.ndarray) -> Self:
        self.predictor_, self.classes_ = Predictor.of(table, scores, doubt), names
        self.explanation_ = Explanation.of(table, self.predictor_, np.full(self.n_features_in_, -1))
        return self
