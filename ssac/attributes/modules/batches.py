"""Batches: groups of rows, each of which shifts every column by its own amount. k + 1 of them make k factors.

Real tables have many wide factors that are worth studying. Those of batches differ in that the rows fall into groups.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from ssac.attributes.modules.background import FEWEST_FREE, LEAST_SHARE, cancel_out
from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.factors import Factor, rest_correlations, signal_ratio, without
from ssac.attributes.modules.mixture import LEAST_INFLATION, Mixture
from ssac.attributes.modules.search import leading_directions, search_modules
from ssac.core.indicators import group_members
from ssac.core.matrices import leading_eigenpairs, squared_lengths, unit_rows
from ssac.core.types import Floats, Ints

MOST_FACTORS = 24  # Modules and batches together.
# The median size of a factor's loadings, over their root mean square. Normal loadings have 0.67, and a module's less.
LEAST_WIDTH = 0.45
ROTATIONS = 30
# A factor's variance within groups: beyond its error, and in all. A normal variable cut in two keeps the latter.
EXTRA_WITHIN, MOST_WITHIN = 0.2, 0.36
SMALLEST_BATCH, GROUPED_ROWS = 3, 400


class Batches(NamedTuple):
    """The groups of rows that were seen. There are no `factors` to take off if they could not be told from modules."""

    n_groups: int
    factors: list[Factor]


def find_batches(columns: UnitColumns, after_single: bool) -> Batches:
    """As a single factor is, they are estimated again without the modules' columns.

    Two batches are a single factor, and have its test, unless another was taken off before. That one was estimated
    with the batches in it, so one more factor is then allowed for what is left of it.
    """
    fewest = 1 if after_single else 2
    first = _wide_factors(columns, np.arange(len(columns)))
    n_seen = _n_grouped(first, columns, fewest)
    if not n_seen:
        return Batches(0, [])
    free = np.flatnonzero(search_modules(without(columns, first)).labels < 0)
    second = _wide_factors(columns, free) if len(free) >= FEWEST_FREE * len(columns) else []
    count = _n_grouped(second, columns, fewest)
    factors = second[: count + after_single]
    if count and _are_background(factors[:count], columns, search_modules(without(columns, factors))):
        return Batches(count + 1, factors)
    return Batches(n_seen + 1 if n_seen > 1 else 0, [])


def _n_grouped(factors: list[Factor], columns: UnitColumns, fewest: int) -> int:
    """The most leading factors on which the rows form one more tight group than there are factors."""
    if len(factors) < fewest:
        return 0
    step = -(-len(columns.row_weights) // GROUPED_ROWS)
    scores = (np.array([factor.direction for factor in factors]) / columns.row_weights)[:, ::step]
    scores = unit_rows(scores - scores.mean(axis=1, keepdims=True))
    limits = np.minimum([factor.error + EXTRA_WITHIN for factor in factors], MOST_WITHIN)
    for count in range(len(factors), fewest - 1, -1):
        groups = group_members(fcluster(ward(scores[:count].T), count + 1, "maxclust") - 1, count + 1)
        within = 1 - squared_lengths(scores[:count] @ unit_rows(groups).T)
        if groups.sum(axis=1).min() >= SMALLEST_BATCH and (within < limits[:count]).all():
            return count
    return 0


def _are_background(factors: list[Factor], columns: UnitColumns, found: Mixture) -> bool:
    """Or else they are large modules, or only the first of many factors. `found` is what they leave."""
    freedom = 1 - len(factors) / columns.vectors.shape[1]  # Each factor took a row's worth.
    if not len(found.sizes) or found.columns.inflation * freedom > LEAST_INFLATION:
        return False
    # The columns that made a factor follow its error too, and the others are weakened by it.
    free = columns.vectors[factors[0].columns]
    usual = np.transpose([(free @ factor.direction * (1 - factor.error)) ** 2 for factor in factors])
    loadings = columns.vectors[found.members] @ np.transpose([factor.direction for factor in factors])
    moved = loadings**2
    return bool(
        np.median(moved.sum(axis=1)) > LEAST_SHARE**2 * np.median(usual.sum(axis=1))
        and (moved.mean(axis=0) > (LEAST_SHARE / 2) ** 2 * usual.mean(axis=0)).all()
        and not cancel_out(found, loadings)
    )


def _wide_factors(columns: UnitColumns, among: Ints) -> list[Factor]:
    """Principal components mix batches with modules. Rotation parts them, since a module moves few columns."""
    vectors, count = columns.vectors[among], len(among)
    n_rows = columns.n_known[among].sum() / max(count, 1)
    most = min(MOST_FACTORS, int(min(count, n_rows) / 4))
    if not most:
        return []
    loadings = vectors @ leading_directions(vectors, most).T
    variances = squared_lengths(loadings.T)
    # What noise reaches, by the law of Marchenko and Pastur, with a margin for its largest eigenvalue's spread.
    left = 1 - (variances.cumsum() - variances) / count
    edge = (1 + np.sqrt(count / n_rows)) ** 2 * (1 + 2 * min(count, n_rows) ** (-2 / 3))
    n_beyond = np.logical_and.accumulate(variances > edge * left.clip(0.01)).sum()
    if not n_beyond:
        return []
    loadings, variances = loadings[:, :n_beyond], variances[:n_beyond]
    rotation = _varimax(loadings)
    sizes = abs(loadings @ rotation)
    rotation = rotation[:, np.median(sizes, axis=0) > LEAST_WIDTH * np.sqrt(np.mean(sizes**2, axis=0))]
    rotation = rotation @ leading_eigenpairs(rotation.T * variances @ rotation, most)[1]
    all_weights = (loadings / variances @ rotation).T.astype(np.float32)
    return [Factor.of(columns, among, w, signal_ratio(rest_correlations(vectors, w))) for w in all_weights]


def _varimax(loadings: Floats) -> Floats:
    """The rotation that makes the squared loadings of each factor differ most."""
    rotation = np.eye(loadings.shape[1])
    for _ in range(ROTATIONS):
        turned = loadings @ rotation
        squares = turned**2
        left, _, right = np.linalg.svd(loadings.T @ (turned * (squares - squares.mean(axis=0))))
        rotation = left @ right
    return rotation
