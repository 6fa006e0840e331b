"""Seeds for modules: pairs of nearest neighbours, then the leading directions of the columns that are left."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.evidence import pair_evidence
from ssac.attributes.modules.mixture import WEAKEST, Mixture
from ssac.core.matrices import blocks, leading_eigenpairs
from ssac.core.types import Floats, Ints

MOST_PRODUCTS = 2e11  # Beyond 500 rows by 20,000 columns, a pair needs one of its ends in a sample of the columns.
FALSE_SEEDS = 200  # Pairs that chance may supply. A seed costs little, and its module is tested later.
N_DIRECTIONS, POWER_ITERATIONS = 8, 4
SEED_SIZE = 20


class Neighbours(NamedTuple):
    """Pairs of columns and their correlations, strongest first."""

    pairs: Ints
    r: Floats


def search_modules(columns: UnitColumns) -> Mixture:
    neighbours = nearest_neighbours(columns)
    mixture = _with_pairs(Mixture.empty(columns), neighbours).refined()
    seeded = _with_pairs(mixture, neighbours)
    free = columns.vectors[seeded.labels < 0]
    return with_directions(seeded, leading_directions(free, N_DIRECTIONS)).refined().recalibrated()


def nearest_neighbours(columns: UnitColumns) -> Neighbours:
    """Each column with the nearest of those after it, where that is near enough to be worth trying."""
    vectors, count = columns.vectors, len(columns)
    n_first = min(count, int(MOST_PRODUCTS / max(vectors.size, 1)) + 1)
    seconds = np.zeros(n_first, np.intp)
    for part in blocks(n_first, count):
        products = vectors[part] @ vectors[part.start :].T
        np.abs(products, out=products)
        products[:, : len(products)] *= ~np.tri(len(products), dtype=bool)
        if columns.any_siblings:
            products[columns.sources[part, None] == columns.sources[part.start :]] = 0
        seconds[part] = part.start + products.argmax(axis=1)
    firsts = np.flatnonzero((seconds > np.arange(n_first)) & (columns.sources[seconds] != columns.sources[:n_first]))
    pairs = np.column_stack([firsts, seconds[firsts]])
    r = np.einsum("ij,ij->i", vectors[firsts], vectors[pairs[:, 1]])
    evidence = pair_evidence(r, columns.n_known[pairs].min(axis=1), columns.skews[pairs].prod(axis=1))
    overlaps = np.einsum("ij,ij->i", *columns.coverage[pairs.T])
    kept = np.flatnonzero((evidence > max(2, np.log(count**2 / 10 / FALSE_SEEDS))) & (abs(r) >= WEAKEST * overlaps))
    kept = kept[np.argsort(-evidence[kept], kind="stable")]
    return Neighbours(pairs[kept], r[kept])


def leading_directions(vectors: Floats, count: int) -> Floats:
    """Up to `count` leading right singular vectors, as rows, by subspace iteration from the first columns."""
    basis = vectors[: 2 * count + 4]
    for _ in range(POWER_ITERATIONS if len(vectors) else 0):
        basis = (basis @ vectors.T) @ vectors
        values, rotation = leading_eigenpairs((basis @ basis.T).astype(float), len(basis))
        basis = (rotation / np.sqrt(values)).T.astype(np.float32) @ basis
    return basis[:count]


def _with_pairs(mixture: Mixture, neighbours: Neighbours) -> Mixture:
    """Adds the pairs of free columns that are the strongest at both their ends."""
    is_free = (mixture.labels[neighbours.pairs] < 0).all(axis=1)
    pairs, r = neighbours.pairs[is_free], neighbours.r[is_free]
    is_first = np.zeros(pairs.size, bool)
    is_first[np.unique(pairs, return_index=True)[1]] = True
    chosen = np.flatnonzero(is_first.reshape(-1, 2).all(axis=1))
    labels, signs = np.full(len(mixture.labels), -1), np.ones(len(mixture.labels))
    labels[pairs[chosen]], signs[pairs[chosen, 1]] = np.arange(len(chosen))[:, None], np.sign(r[chosen])
    return mixture.with_seeds(labels, signs)


def with_directions(mixture: Mixture, directions: Floats) -> Mixture:
    """Adds, for each direction, the free columns that lie nearest it."""
    labels, signs = np.full(len(mixture.labels), -1), np.ones(len(mixture.labels))
    for number, products in enumerate(directions @ mixture.columns.vectors.T):
        nearness = abs(products) * ((mixture.labels < 0) & (labels < 0))
        nearest = np.argsort(-nearness, kind="stable")[:SEED_SIZE]
        nearest = nearest[nearness[nearest] > nearness[nearest[0]] / 2]
        labels[nearest], signs[nearest] = number, np.sign(products[nearest])
    return mixture.with_seeds(labels, signs)
