"""The words and values of a row that speak for a class.

They are those that go with the class's probability over the whole table. That holds for any reading of the rows,
even pretrained vectors, in which no word has a weight of its own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import reciprocal
from ssac.core.types import Floats, Ints, Matrix

_LEAST_CORRELATION, _LEAST_SHARE = 0.1, 0.3  # The share is of the row's best feature.


@dataclass
class TellingFeatures:
    """The columns of `present` come first, and then those of `standard`."""

    present: sparse.csr_array
    """Words and levels, which speak only by being there."""
    standard: np.ndarray
    """Standardised measurements, squeezed to within 1 of 0, with 0 for a gap."""

    @classmethod
    def of(cls, counts: Matrix, measurements: Floats) -> Self:
        known = np.ma.masked_invalid(measurements)
        centred = (known - known.mean(axis=0)).filled(0)
        standard = np.tanh(centred * reciprocal(centred.std(axis=0)))  # An outlier must not explain everything.
        return cls(sparse.csr_array(counts > 0, dtype=np.float32), standard.astype(np.float32))

    def correlations(self, probabilities: Floats) -> Floats:
        """Features by classes."""
        n_rows, centred = len(probabilities), probabilities - probabilities.mean(axis=0)
        scaled = (centred * reciprocal(centred.std(axis=0)) / n_rows).astype(np.float32)
        shares = np.bincount(self.present.indices, minlength=self.present.shape[1]) / n_rows
        of_presence = self.present.T @ scaled * reciprocal(np.sqrt(shares * (1 - shares)))[:, None]
        return np.vstack([of_presence, self.standard.T @ scaled])

    def of_row(self, row: int, correlations: Floats, n: int) -> Ints:
        """Up to `n` features, best first. `correlations` are those of one class."""
        held, first = self.present.indices[slice(*self.present.indptr[row : row + 2])], self.present.shape[1]
        features = np.concatenate([held, first + np.arange(self.standard.shape[1])])
        strengths = correlations[features] * np.concatenate([np.ones(len(held)), self.standard[row]])
        best = np.argsort(-strengths, kind="stable")[:n]
        return features[best[strengths[best] >= max(_LEAST_CORRELATION, _LEAST_SHARE * strengths.max(initial=0))]]
