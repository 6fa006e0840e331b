"""The columns that are searched, as vectors of length 1 whose products are correlations."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ssac.core.matrices import unit_rows
from ssac.core.types import Bools, Floats, Ints

FEWEST_SHARED = 20  # Fewer rows in common give too rough a correlation to scale up in full.


@dataclass
class UnitColumns:
    """`vectors` is columns by rows. The indicators of one nominal attribute share a source.

    `known` marks the cells that are not gaps, if any are. A gap is 0, so the product of two vectors is their
    correlation times their *overlap*: the rows known in both, over the geometric mean of the rows known in each.
    """

    vectors: Floats
    row_weights: Floats
    n_known: Floats
    sources: Ints
    known: Bools | None = None
    inflation: float = 1.0  # Squared correlations that no module explains, over those of chance.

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

    @cached_property
    def coverage(self) -> Floats:
        """Vectors whose products are overlaps. With no gap, one coordinate is enough."""
        if self.known is None:
            return np.ones((len(self), 1), np.float32)
        return unit_rows(self.known * self.row_weights.astype(np.float32))

    def take(self, columns: Ints | slice) -> "UnitColumns":
        known = None if self.known is None else self.known[columns]
        vectors, n_known, sources = self.vectors[columns], self.n_known[columns], self.sources[columns]
        return replace(self, vectors=vectors, n_known=n_known, sources=sources, known=known)

    def less(self, factors: Floats, share: float = 1.0) -> Floats:
        """The vectors, less a share of their regressions on one factor, or on one each, over their known rows."""
        if self.known is not None:
            factors = unit_rows(factors * self.known)
        return self.vectors - (share * (self.vectors * factors).sum(axis=1, keepdims=True)) * factors

    def among(self, sources: Ints) -> Floats:
        """Correlations among these attributes. Of several indicators the strongest counts, with no sign."""
        own = np.flatnonzero(np.isin(self.sources, sources))
        own = own[self.sources[own].argsort(kind="stable")]
        ordered, starts, sizes = np.unique(self.sources[own], return_index=True, return_counts=True)
        some = self.take(own)
        overlaps = trusted(some.coverage @ some.coverage.T, np.sqrt(np.outer(some.n_known, some.n_known)))
        r = (some.vectors @ some.vectors.T / overlaps).clip(-1, 1)
        if len(own) > len(ordered):
            strongest = np.maximum.reduceat(np.maximum.reduceat(abs(r), starts), starts, axis=1)
            r = np.where(np.outer(sizes, sizes) > 1, strongest, r[np.ix_(starts, starts)])
        places = np.where(np.isin(sources, ordered), ordered.searchsorted(sources), -1)
        return np.pad(r, (0, 1))[np.ix_(places, places)]


def trusted(overlaps: Floats, n_rows: Floats) -> Floats:
    """Overlaps to divide products by, of columns that are known in `n_rows`."""
    return np.maximum(overlaps, FEWEST_SHARED / n_rows).clip(max=1)


def skewness(vectors: Floats) -> Floats:
    return np.einsum("ij,ij,ij->i", vectors, vectors, vectors) * np.sqrt(vectors.shape[1])
