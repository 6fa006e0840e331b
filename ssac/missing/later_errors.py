"""Measures a fitted imputer on another table, whose gaps may keep other company than those that it was fitted to."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ssac.core.matrices import dense
from ssac.core.types import Bools, Floats, Matrix

_FEWEST_CELLS = 20
_MOST_TRIALS, _MOST_CELLS = 4096, 1 << 20
_N_CANDIDATES = 8  # A pattern goes to the one of these rows that has the fewest gaps of its own.


def later_errors(
    X: Matrix, stored: Floats, fill: Callable[[Floats], Floats], typical: Floats, is_nominal: Bools
) -> Floats:
    """The errors of the fills and of the `typical` values, by column. NaN where there are too few cells to tell.

    Rows are given the gaps of other rows. The `stored` rows are passed over, since they would be their own donors.
    """
    rng, errors = np.random.default_rng(0), np.full((2, X.shape[1]), np.nan)
    n_trials = min(_MOST_TRIALS, max(_MOST_CELLS // X.shape[1], 1), 4 * X.shape[0])
    X = dense(X[np.sort(rng.permutation(X.shape[0])[:n_trials])])
    is_gap, hosts = np.isnan(X), np.flatnonzero(~np.isin(_hashes(X), _hashes(stored)))
    if not len(hosts):
        return errors
    is_filled = is_gap & ~np.isnan(fill(X))
    if not len(gappy := np.flatnonzero(is_filled.any(axis=1))):
        return errors
    patterns, candidates = is_filled[np.resize(gappy, n_trials)], rng.choice(hosts, (_N_CANDIDATES, n_trials))
    rows = candidates[is_filled.sum(axis=1)[candidates].argmin(axis=0), np.arange(n_trials)]
    filled = fill(np.where(patterns, np.nan, X[rows]))
    is_tried = patterns & ~is_gap[rows] & ~np.isnan(filled)
    for place, predicted in enumerate([filled, typical]):
        apart = np.where(is_nominal, predicted != X[rows], abs(predicted - X[rows]))
        errors[place] = apart.sum(axis=0, where=is_tried) / np.maximum(is_tried.sum(axis=0), 1)
    was_tried = np.zeros(X.shape, bool)
    np.logical_or.at(was_tried, rows, is_tried)
    return np.where(was_tried.sum(axis=0) >= _FEWEST_CELLS, errors, np.nan)


def _hashes(X: Floats) -> np.ndarray:
    weights = np.arange(1, 2 * X.shape[1], 2, dtype=np.uint64)
    return np.asarray(pd.util.hash_array(np.where(np.isnan(X), np.inf, X).ravel()).reshape(X.shape) @ weights)
