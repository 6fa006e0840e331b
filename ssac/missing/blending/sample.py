"""Chooses the rows that the models learn from, whatever their order."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from ssac.core.matrices import dense, reciprocal, with_values
from ssac.core.types import Floats, Ints, Matrix

# The models learn from a sample, so their time and memory are bounded: fewer rows on a wide table, down to a floor.
_MOST_ROWS, _LEAST_ROWS, MOST_CELLS = 8192, 512, 1 << 22
_CACHED_CELLS = 1 << 18
_RARE = 0.25  # The sample favours the rows that know a column which is known in a smaller share of them.


def _row_keys(X: Matrix) -> Floats:
    """Equal for equal rows, and all but never for others. They depend on no position and no unit."""

    def parts() -> Iterator[Matrix]:
        if sparse.issparse(X):
            yield with_values(X, np.fmax(abs(X.data), 0))
        else:
            yield from (np.fmax(abs(X[rows]), 0) for rows in gen_batches(len(X), max(16, _CACHED_CELLS // X.shape[1])))

    sums, largest = np.zeros((2, X.shape[1]))
    for part in parts():
        sums, largest = sums + part.sum(axis=0), np.maximum(largest, dense(part.max(axis=0)).ravel())
    weights = (2 + np.sin(1e4 * (sums * reciprocal(largest) / X.shape[0]).round(7))) * reciprocal(largest)
    return np.concatenate([part @ weights for part in parts()])


def sample_rows(X: Matrix, n_known: Ints) -> Ints:
    """Rows at even steps through an order that follows from their content, favouring those that know a rare column."""
    order = _row_keys(X).argsort(kind="stable")
    size = np.clip(MOST_CELLS // X.shape[1], _LEAST_ROWS, _MOST_ROWS)
    if len(order) <= size:
        return order
    chances = np.full(len(order), 1 / len(order))
    rare = np.flatnonzero((n_known > 0) & (n_known < _RARE * len(order)))
    for j, column in zip(rare, (X.tocsc() if sparse.issparse(X) else X)[:, rare].T, strict=True):
        chances = np.maximum(chances, np.where(np.isnan(dense(column).ravel()), 0, 1 / n_known[j]))
    steps = chances[order].cumsum()
    return order[np.unique(steps.searchsorted((np.arange(size) + 0.5) / size * steps[-1]))]
