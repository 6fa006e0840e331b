"""Clusters of attributes that vary together, found without an attributes-by-attributes matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.algebra import TINY, leading, reciprocal, squared_lengths, take, unit, variances

MOST_MEMBERS = 4000
MOST_CLUSTERS = 128
FEWEST_CLUSTERS = 8
SKETCH = 40
ROUNDS = 4


@dataclass
class Clusters:
    """The attributes that vary most, the cluster of each, and its signed weight in that cluster."""

    members: Ints
    labels: Ints
    loadings: Floats

    @classmethod
    def of(cls, rows: Matrix, weights: Floats, random: np.random.RandomState) -> Self:
        """Cluster the columns of `rows`, each multiplied by its weight, by absolute correlation."""
        members = most_varied(rows, weights)
        if not len(members):
            return cls(members, members, np.zeros(0))
        sketch = sketch_columns(take(rows, members), weights[members], random)
        centres = _seeds(sketch, random)
        for _ in range(ROUNDS):
            agreement = sketch @ centres.T
            labels = np.abs(agreement).argmax(axis=1)
            loadings = agreement[np.arange(len(members)), labels]
            centres = unit(_membership(labels, loadings).T @ sketch)
        return cls(members, np.unique(labels, return_inverse=True)[1], loadings)

    def pooling(self, stress: Floats) -> Matrix:
        """Members by clusters: sums each cluster's members, weighted by loading times `stress`."""
        loadings = self.loadings * stress
        lengths = np.sqrt(np.bincount(self.labels, loadings**2))
        return _membership(self.labels, loadings * reciprocal(lengths)[self.labels])


def _membership(labels: Ints, values: Floats) -> Matrix:
    shape = len(labels), labels.max(initial=-1) + 1
    return sparse.csr_array((values, labels, np.arange(len(labels) + 1)), shape)


def most_varied(rows: Matrix, weights: Floats) -> Ints:
    """Columns tied at the limit all go, so that their order decides nothing."""
    spread = variances(rows) * weights**2
    limit = np.partition(spread, -MOST_MEMBERS)[-MOST_MEMBERS] if len(spread) > MOST_MEMBERS else 0
    floor = TINY * spread.max(initial=TINY)
    above = spread > max(limit * (1 + TINY), floor)
    return np.flatnonzero(above if above.any() else spread > floor)


def sketch_columns(rows: Matrix, weights: Floats, random: np.random.RandomState) -> Floats:
    """A short vector for each column. Their inner products are the covariances, less most of the noise."""
    width = min(SKETCH, *rows.shape)
    if not sparse.issparse(rows) and rows.shape[1] <= 4 * SKETCH:
        values, vectors = leading(np.atleast_2d(np.cov(rows * weights, rowvar=False)), width)
        return vectors * np.sqrt(values)
    basis = random.uniform(-1, 1, (rows.shape[0], width))
    for _ in range(2):
        basis = rows @ (rows.T @ (basis - basis.mean(axis=0)) * weights[:, None] ** 2)
        basis -= basis.mean(axis=0)
        values, vectors = leading(basis.T @ basis, width)
        basis = basis @ (vectors / np.sqrt(values))
    return rows.T @ basis * weights[:, None]


def _seeds(sketch: Floats, random: np.random.RandomState) -> Floats:
    """Distinct directions of columns, drawn by their strength from an order that ignores position."""
    strength = squared_lengths(sketch)
    order = np.argsort(-strength)
    count = min(MOST_CLUSTERS, max(FEWEST_CLUSTERS, 2 * len(order) // 3))
    drawn = order[np.argsort(-strength[order] / random.exponential(size=len(order)))[:count]]
    seeds = unit(sketch[drawn])
    return seeds[~np.triu(np.abs(seeds @ seeds.T) > 1 - TINY, 1).any(axis=0)]
