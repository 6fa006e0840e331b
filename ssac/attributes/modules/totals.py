"""Drops modules that the rows' totals alone would make, which a factor taken off the logs can leave behind."""

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.evidence import search_cost
from ssac.attributes.modules.mixture import Mixture
from ssac.attributes.modules.scaling import unit_columns
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import TINY, reciprocal
from ssac.core.types import Floats


def beyond_library_size(mixture: Mixture, counts: Floats) -> Mixture:
    """A module's share of each row's counts must vary more than sampling would make it, by Pearson's chi-squared."""
    count, totals = len(mixture.sizes), counts.sum(axis=1)
    if not count or np.isnan(totals).any():
        return mixture
    rising, falling = np.split(counts @ sparse_one_hot(mixture.sides, 2 * count), 2, axis=1)
    parts = np.array([rising, falling, totals[:, None] - rising - falling])
    shares = parts.sum(axis=1, keepdims=True) / totals.sum()
    expected = shares * totals[:, None]
    freedom = (np.count_nonzero(totals) - 1) * (np.count_nonzero(shares, axis=(0, 1)) - 1)
    dispersion = (((parts - expected) ** 2 * reciprocal(expected)).sum(axis=(0, 1)) * reciprocal(freedom)).clip(1)
    evidence = freedom / 2 * (dispersion - 1 - np.log(dispersion))
    # A module of all columns has no share to test.
    return mixture.keeping((freedom == 0) | (evidence > search_cost(np.array(2), len(mixture.columns))))


def beyond_closure(mixture: Mixture, shares: Floats) -> Mixture:
    """A module must hold among the centred log-ratios too, on which a row's total has no effect."""
    if not len(mixture.sizes):
        return mixture
    least = np.where(shares > 0, shares, np.inf).min(axis=0)
    logs = np.log(np.maximum(shares, least / 2))
    logs -= logs.mean(axis=0)
    # Zeros do not move with the total, so the fullest columns measure it, and each column has its own slope.
    filled = np.mean(shares > 0, axis=0)
    logs -= np.outer(logs @ filled**4 / np.sum(filled**4), filled)
    logs /= logs.std(axis=0) + TINY
    ratios = UnitColumns(*unit_columns(logs), mixture.columns.n_known, mixture.columns.sources)
    holding = Mixture(ratios, mixture.labels, mixture.signs).significant()
    return mixture.keeping(np.bincount(mixture.labels[holding.members], minlength=len(mixture.sizes)) > 0)
