"""Weighs word counts by how rare each word is. Counts are CSR matrices, documents by terms."""

import numpy as np

from ssac.core.matrices import count_nonzero, squared_lengths, with_values
from ssac.core.types import Floats, Ints, Matrix


def smooth_idf(document_counts: Ints, n_documents: int) -> Floats:
    """Inverse document frequencies, as if one more document held every term. None is below 1."""
    return np.log((n_documents + 1) / (document_counts + 1)) + 1


def tfidf(counts: Matrix, idf: Floats | None = None) -> Matrix:
    """Sublinear TF-IDF in rows of unit length, as scikit-learn's. By default `idf` comes from these documents.

    A gap counts as 0. Only a count beyond 1 either way becomes 1 + log(count), so that no weight changes sign.
    """
    if idf is None:
        idf = smooth_idf(count_nonzero(counts), counts.shape[0])
    values = counts.data.astype(float)
    others = np.flatnonzero(values != 1)  # Most counts are 1.
    sizes = np.fmax(np.abs(values[others]), 0)
    values[others] = np.copysign(np.minimum(sizes, 1) + np.log(np.maximum(sizes, 1)), values[others])
    values *= idf.take(counts.indices)
    rows = with_values(counts, values)
    lengths = np.sqrt(squared_lengths(rows))
    rows.data /= np.where(lengths > 0, lengths, 1).repeat(np.diff(rows.indptr))
    return rows


def thesis_tfidf(counts: Matrix, rows: Ints | slice, idf: bool = True) -> Matrix:
    """The thesis's weighting: count times log(documents / documents with the term), both over `rows`.

    A term that fewer than two of `rows` hold is emptied, since a vocabulary built on them would lack it. Without
    `idf`, that is all that changes.
    """
    fitted = counts[rows]
    documents = np.bincount(fitted.indices, minlength=counts.shape[1])
    weights = np.log(fitted.shape[0] / np.maximum(documents, 1)) if idf else 1.0
    weighted = counts.copy()
    weighted.data *= np.where(documents >= 2, weights, 0)[counts.indices]
    weighted.eliminate_zeros()
    return weighted
