"""Copies of a column are searched as one, or their perfect correlation would draw them out of its module."""

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.mixture import Mixture
from ssac.core.types import Ints

SAME_COLUMN = 0.99999  # A copy may have another unit or sign.


def find_originals(columns: UnitColumns) -> Ints:
    """For each column, the first of its copies. They lie side by side along any direction."""
    vectors, own = columns.vectors, np.arange(len(columns))
    places = abs(np.einsum("ij,j->i", vectors, np.sin(np.arange(vectors.shape[1]) ** 2.0 + 1)))
    order = places.argsort(kind="stable")
    order = order[np.bincount(columns.sources)[columns.sources[order]] == 1]
    near = np.flatnonzero(np.diff(places[order]) < 1e-5)
    is_first = np.ones(len(order), bool)
    is_first[near + 1] = abs(np.einsum("ij,ij->i", vectors[order[near]], vectors[order[near + 1]])) < SAME_COLUMN
    if not is_first.all():
        own[order] = np.minimum.reduceat(order, np.flatnonzero(is_first))[is_first.cumsum() - 1]
    return own


def with_copies(mixture: Mixture, columns: UnitColumns, originals: Ints) -> Mixture:
    """`mixture` is of the originals. A copy joins its original's module or, failing that, forms one with it."""
    places = np.unique(originals, return_inverse=True)[1]
    signs = mixture.signs[places] * np.sign(np.einsum("ij,ij->i", columns.vectors, columns.vectors[originals]))
    labels = mixture.labels[places]
    alone = Mixture(columns, np.where(labels < 0, places, -1), signs).significant()
    return Mixture(columns, labels, signs).with_seeds(alone.labels, signs)
