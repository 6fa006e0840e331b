"""Clusters attributes by k-means on a short vector for each, with no attributes-by-attributes matrix.

Nothing here is compiled, so that `ssac label` does not wait for Numba to load.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssac.attributes.clusters import AttributeClusters
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import (
    TINY,
    column_moments,
    leading_eigenpairs,
    reciprocal,
    select_columns,
    squared_lengths,
    unit_rows,
)
from ssac.core.types import Floats, Ints, Matrix

# These bound the cost, whatever the width of the table.
MOST_MEMBERS, MOST_CLUSTERS = 4000, 128
SKETCH_LENGTH, ROUNDS = 40, 4
FEWEST_CLUSTERS = 8  # In a table as narrow as this, every column starts as a cluster.
MOST_EXACT = 4 * SKETCH_LENGTH  # Up to this many dense columns, their covariance matrix is cheap enough.
POWER_ITERATIONS = 2  # Of the randomised SVD that serves otherwise. Each is two passes over the rows.


@dataclass
class SketchClusters(AttributeClusters):
    """`loadings` holds each member's signed weight in its cluster."""

    loadings: Floats

    def pooling(self, weights: Floats) -> Matrix:
        """Members by clusters: sums each cluster's members, by their loadings times `weights`, at unit length."""
        loadings = self.loadings * weights
        lengths = np.sqrt(np.bincount(self.labels, loadings**2))
        return sparse_one_hot(self.labels, self.n_clusters, loadings * reciprocal(lengths)[self.labels])


def sketch_clusters(rows: Matrix, weights: Floats, random: np.random.RandomState) -> SketchClusters:
    """Cluster the columns of `rows` that vary most, each multiplied by its weight, by absolute correlation."""
    members = most_varied(rows, weights)
    if not len(members):
        return SketchClusters(members, members, np.zeros(0))
    sketch = sketch_columns(select_columns(rows, members), weights[members], random)
    centres = _seeds(sketch, random)
    for _ in range(ROUNDS):
        products = sketch @ centres.T
        labels = np.abs(products).argmax(axis=1)
        loadings = products[np.arange(len(members)), labels]
        centres = unit_rows(sparse_one_hot(labels, labels.max() + 1, loadings).T @ sketch)
    return SketchClusters(members, np.unique(labels, return_inverse=True)[1], loadings)


def most_varied(rows: Matrix, weights: Floats) -> Ints:
    """Columns tied at the limit all go, so that their order decides nothing."""
    variances = column_moments(rows)[1] * weights**2
    limit = np.partition(variances, -MOST_MEMBERS)[-MOST_MEMBERS] if len(variances) > MOST_MEMBERS else 0
    floor = TINY * variances.max(initial=TINY)
    above = variances > max(limit * (1 + TINY), floor)
    return np.flatnonzero(above if above.any() else variances > floor)


def sketch_columns(rows: Matrix, weights: Floats, random: np.random.RandomState) -> Floats:
    """A short vector for each column. Their inner products are the covariances, less most of the noise."""
    width = min(SKETCH_LENGTH, *rows.shape)
    if not sparse.issparse(rows) and rows.shape[1] <= MOST_EXACT:
        values, vectors = leading_eigenpairs(np.atleast_2d(np.cov(rows * weights, rowvar=False)), width)
        return vectors * np.sqrt(values)
    basis = random.uniform(-1, 1, (rows.shape[0], width))
    for _ in range(POWER_ITERATIONS):
        basis = rows @ (rows.T @ (basis - basis.mean(axis=0)) * weights[:, None] ** 2)
        basis -= basis.mean(axis=0)
        values, vectors = leading_eigenpairs(basis.T @ basis, width)
        basis = basis @ (vectors / np.sqrt(values))
    return rows.T @ basis * weights[:, None]


def _seeds(sketch: Floats, random: np.random.RandomState) -> Floats:
    """Distinct directions of columns, drawn by their strength from an order that ignores position."""
    strength = squared_lengths(sketch)
    order = np.argsort(-strength)
    count = min(MOST_CLUSTERS, max(FEWEST_CLUSTERS, 2 * len(order) // 3))
    drawn = order[np.argsort(-strength[order] / random.exponential(size=len(order)))[:count]]
    seeds = unit_rows(sketch[drawn])
    return seeds[~np.triu(np.abs(seeds @ seeds.T) > 1 - TINY, 1).any(axis=0)]
