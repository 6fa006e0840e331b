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

    def among(self, sources: Ints) -> Floats:
        """Correlations among these attributes. Of several indicators the strongest counts, with no sign."""
        own = np.flatnonzero(np.isin(self.sources, sources))
        own = own[self.sources[own].argsort(kind="stable")]
        ordered, starts, sizes = np.unique(self.sources[own], return_index=True, return_counts=True)
        vectors = self.vectors[own]
        r = (vectors @ vectors.T).clip(-1, 1).astype(float)
        if len(own) > len(ordered):
            strongest = np.maximum.reduceat(np.maximum.reduceat(abs(r), starts), starts, axis=1)
            r = np.where(np.outer(sizes, sizes) > 1, strongest, r[np.ix_(starts, starts)])
        places = np.where(np.isin(sources, ordered), ordered.searchsorted(sources), -1)
        return np.pad(r, (0, 1))[np.ix_(places, places)]


def skewness(vectors: Floats) -> Floats:
    return np.einsum("ij,ij,ij->i", vectors, vectors, vectors) * np.sqrt(vectors.shape[1])
