"""The columns that are searched, as vectors of length 1 whose products are correlations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssac.core.types import Floats, Ints


@dataclass
class UnitColumns:
    """`vectors` is columns by rows. The indicators of one nominal attribute share a source."""

    vectors: Floats
    row_weights: Floats
    n_known: Floats
    sources: Ints

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def skews(self) -> Floats:
        return skewness(self.vectors)

    @cached_property
    def any_siblings(self) -> bool:
        return bool(np.bincount(self.sources).max(initial=0) > 1)

    @cached_property
    def correlations(self) -> Floats | None:
        """All of them, where they take little more room than the vectors."""
        return self.vectors @ self.vectors.T if len(self) <= 2 * self.vectors.shape[1] else None

    def take(self, columns: Ints | slice) -> "UnitColumns":
        return UnitColumns(self.vectors[columns], self.row_weights, self.n_known[columns], self.sources[columns])

    def similarity(self, sources: Ints) -> Floats:
        """Absolute correlations among these attributes. A nominal one takes the strongest of its indicators'."""
        own = np.flatnonzero(np.isin(self.sources, sources))
        own = own[self.sources[own].argsort(kind="stable")]
        ordered, starts = np.unique(self.sources[own], return_index=True)
        r = abs(self.vectors[own] @ self.vectors[own].T).clip(max=1).astype(float)
        if self.any_siblings:
            r = np.maximum.reduceat(np.maximum.reduceat(r, starts), starts, axis=1)
        places = np.where(np.isin(sources, ordered), ordered.searchsorted(sources), -1)
        return np.pad(np.maximum(r, r.T), (0, 1))[np.ix_(places, places)]


def skewness(vectors: Floats) -> Floats:
    return np.einsum("ij,ij,ij->i", vectors, vectors, vectors) * np.sqrt(vectors.shape[1])
