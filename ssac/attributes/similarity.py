"""Correlation between attributes, plain or given the class."""

import numpy as np

from ssac.core.columns import dense
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints, Matrix

_MOST_LEVELS = 20  # A nominal column is compared through its commonest levels.
_CELLS_AT_ONCE = 1 << 17


def similarity(X: Matrix, y: Ints | None = None, n_levels: Ints | None = None, signed: bool = False) -> Floats:
    """Absolute correlation between every two columns. With `y`, partial correlation over the labelled rows."""
    y = np.zeros(X.shape[0], dtype=np.intp) if y is None else y
    rows = np.flatnonzero(y >= 0)
    products = CrossProducts(X, y.max() + 1, n_levels)
    products.add(rows, y[rows])
    return products.similarity(signed)


class CrossProducts:
    """Running sums from which correlations follow at any time, without another pass over the rows.

    Each pair of columns uses the rows where both are known. A constant column has similarity 0. A nominal
    column counts as its indicator columns, and takes the strongest of their correlations.
    """

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints | None = None) -> None:
        self._X = X
        self._nominal = n_levels is not None and n_levels.any()
        width = X.shape[1]
        if self._nominal:
            self._sources, self._levels = _indicators(X, np.asarray(n_levels))
            width = len(self._sources)
        self._centres: Floats | None = None
        self._products = np.zeros((width, width))
        # The last axis is the partner column. It has one entry until a gap makes the pairs differ.
        self._squares = np.zeros((width, 1))
        self._sums = np.zeros((n_classes, width, 1))
        self._sizes = np.zeros((n_classes, width, 1))

    def add(self, rows: Ints, labels: Ints) -> None:
        step = max(256, _CELLS_AT_ONCE // len(self._products))
        for first in range(0, len(rows), step):
            self._add_block(self._block(rows[first : first + step]), labels[first : first + step])

    def similarity(self, signed: bool = False) -> Floats:
        result = _correlations(self._products, self._squares, self._sums, self._sizes)
        if self._nominal:
            of_level = ~np.isnan(self._levels)
            result = np.where(of_level | of_level[:, None], abs(result), result) if signed else abs(result)
            firsts = np.flatnonzero(np.diff(self._sources, prepend=-1))
            return np.maximum.reduceat(np.maximum.reduceat(result, firsts, axis=0), firsts, axis=1)
        return result if signed else np.abs(result, out=result)

    def _block(self, rows: Ints) -> Floats:
        block = dense(self._X[rows])
        if self._nominal:
            block = block[:, self._sources]
            block = np.where(np.isnan(block + self._levels), block, block == self._levels)
        if self._centres is None:
            # Sums about a typical value lose no digits to a large offset.
            self._centres = np.fmin.reduce(block, axis=0) / 2 + np.fmax.reduce(block, axis=0) / 2
            self._centres[np.isnan(self._centres)] = 0
        return block - self._centres

    def _add_block(self, block: Floats, labels: Ints) -> None:
        gaps = np.isnan(block)
        if gaps.any():
            block[gaps] = 0
            self._add_pairwise(block, 1.0 - gaps, labels)
            self._products += block.T @ block
            return
        members = (labels == np.arange(len(self._sums))[:, None]).astype(float)
        products = block.T @ block
        self._products += products
        self._squares += products.diagonal()[:, None]
        self._sums += (members @ block)[:, :, None]
        self._sizes += members.sum(axis=1)[:, None, None]

    def _add_pairwise(self, block: Floats, known: Floats, labels: Ints) -> None:
        if self._squares.shape != self._products.shape:
            self._squares, self._sums, self._sizes = (
                total.repeat(block.shape[1], axis=-1) for total in (self._squares, self._sums, self._sizes)
            )
        self._squares += np.square(block).T @ known
        for label in np.unique(labels):
            class_known = known[labels == label]
            self._sums[label] += block[labels == label].T @ class_known
            self._sizes[label] += class_known.T @ class_known


def _indicators(X: Matrix, n_levels: Ints) -> tuple[Ints, Floats]:
    """The source column and the level of each column compared; NaN is the level of a numeric one."""
    levels = [np.array([np.nan])] * len(n_levels)
    for j in np.flatnonzero(n_levels):
        column = dense(X[:, [j]])
        sizes = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=1)
        levels[j] = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]
    return np.repeat(np.arange(len(levels)), [len(some) for some in levels]), np.concatenate(levels, dtype=float)


@compiled
def _correlations(products: Floats, squares: Floats, sums: Floats, sizes: Floats) -> Floats:
    width = len(products)
    pairwise = squares.shape[1] > 1
    result = np.zeros((width, width))
    for i in range(width):
        for j in range(i + 1):
            with_i, with_j = i * pairwise, j * pairwise
            covariance, spread_i, spread_j = products[i, j], squares[i, with_j], squares[j, with_i]
            for c in range(len(sums)):
                if sizes[c, i, with_j]:
                    sum_i, sum_j, share = sums[c, i, with_j], sums[c, j, with_i], 1 / sizes[c, i, with_j]
                    covariance -= sum_i * sum_j * share
                    spread_i -= sum_i * sum_i * share
                    spread_j -= sum_j * sum_j * share
            if spread_i > 1e-11 * squares[i, with_j] and spread_j > 1e-11 * squares[j, with_i]:
                correlation = covariance / (np.sqrt(spread_i) * np.sqrt(spread_j))
                # Rounded, so that equal correlations tie whatever the order of the sums.
                result[i, j] = result[j, i] = max(-1.0, min(1.0, np.rint(correlation * 1e9) / 1e9))
    return result
