"""One new attribute for each cluster: the mean of its standardised members."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import dense, with_values
from ssac.core.scans import scan_moments
from ssac.core.types import Floats, Ints, Matrix


class Extraction(NamedTuple):
    """`weights` is columns by clusters. A gap counts as its column's mean."""

    means: Floats
    weights: Matrix

    @classmethod
    def fit(cls, X: Matrix, n_levels: Ints, clusters: Ints, representatives: Ints) -> Self:
        """A member that runs against its cluster's first numeric member is turned round.

        Nominal members are left out, and a cluster of nothing else passes on its representative's level number.
        """
        members = np.flatnonzero((clusters >= 0) & (n_levels == 0))
        means, variances, _ = scan_moments(X)
        deviations = np.sqrt(variances)
        deviations[deviations <= X.shape[0] * np.finfo(float).eps * abs(means)] = 1  # No more than rounding error.
        centred, offsets = _centred(X, means)
        anchors = representatives.copy()
        for column in members[n_levels[representatives[clusters[members]]] > 0][::-1]:
            anchors[clusters[column]] = column
        partners = anchors[clusters]
        covariances = (centred * centred[:, partners]).sum(axis=0) - X.shape[0] * offsets * offsets[partners]
        sizes = np.bincount(clusters[members], minlength=len(anchors))
        shares = np.where(covariances < 0, -1, 1)[members] / deviations[members] / sizes[clusters[members]]
        nominal = representatives[sizes == 0]
        columns = np.concatenate([members, nominal])
        entries = np.concatenate([shares, np.ones(len(nominal))]), (columns, clusters[columns])
        return cls(means, sparse.csc_array(entries, shape=(X.shape[1], len(anchors))))

    def apply(self, X: Matrix) -> Floats:
        centred, offsets = _centred(X, self.means)
        return dense(centred @ self.weights) - offsets @ self.weights


def _centred(X: Matrix, means: Floats) -> tuple[Matrix, Floats]:
    """X without gaps, and what is still to be taken off each column: a sparse X must keep its zeros."""
    if not sparse.issparse(X):
        return np.nan_to_num(X - means, copy=False), np.zeros_like(means)
    return with_values(X, np.where(np.isnan(X.data), means[X.indices], X.data)), means
