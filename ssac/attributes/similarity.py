"""Correlation between attributes, plain or given the class."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ssac.core.compiled import compiled, inlined
from ssac.core.indicators import NUMERIC, Indicators, commonest_levels, group_members
from ssac.core.matrices import dense, reciprocal, squared_lengths
from ssac.core.scans import writable
from ssac.core.types import Floats, Ints, Matrix

MOST_LEVELS = 20  # A nominal column is compared through its commonest levels, since the cost is their square.
_CELLS_AT_ONCE = 1 << 17  # Bounds the dense copy of a block of rows.


def similarity(X: Matrix, y: Ints | None = None, n_levels: Ints | None = None, signed: bool = False) -> Floats:
    """Absolute correlation between every two columns. With `y`, partial correlation over the labelled rows."""
    y = np.zeros(X.shape[0], dtype=np.intp) if y is None else y
    rows = np.flatnonzero(y >= 0)
    products = CrossProducts(X, y.max() + 1, n_levels)
    products.add(rows, y[rows])
    return products.similarity(signed)


def similarity_to(X: Matrix, y: Ints, n_levels: Ints, few: Ints, signed: bool) -> Callable[[Ints], Floats]:
    """What gives the similarity of any columns (its rows) to a few, with no matrix of all against all.

    Every row has a label. A gap counts as its class's mean, so that one product serves, and sparse stays sparse.
    """
    members = group_members(y, y.max() + 1)

    def prepare(columns: Matrix, levels: Ints) -> tuple[Indicators, Matrix, Floats]:
        indicators = _indicators(columns, levels)
        values, lengths = _residuals(indicators.expand(columns), members)
        return indicators, values, reciprocal(lengths)

    right, targets, target_scales = prepare(dense(X[:, few]), n_levels[few])
    targets *= target_scales

    def of(columns: Ints) -> Floats:
        left, values, scales = prepare(X[:, columns], n_levels[columns])
        return _by_column(values.T @ targets * scales[:, None], left, right, signed)

    return of


class CrossProducts:
    """Running sums from which correlations follow at any time, without another pass over the rows.

    Each pair of columns uses the rows where both are known. A constant column has similarity 0. A nominal
    column counts as its indicator columns, and takes the strongest of their correlations.
    """

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints | None = None) -> None:
        self._X = X
        self._indicators = _indicators(X, n_levels)
        width = len(self._indicators.columns)
        self._centres: Floats | None = None
        self._products = np.zeros((width, width))
        # The last axis is the partner column. It has one entry until a gap makes the pairs differ.
        self._squares = np.zeros((width, 1))
        self._sums = np.zeros((n_classes, width, 1))
        self._sizes = np.zeros((n_classes, width, 1))

    def add(self, rows: Ints, labels: Ints) -> None:
        step = max(256, _CELLS_AT_ONCE // len(self._products))
        for first in range(0, len(rows), step):
            self._add_block(rows[first : first + step], labels[first : first + step])

    def similarity(self, signed: bool = False) -> Floats:
        correlations = _correlations(self._products, self._squares, self._sums, self._sizes)
        return _by_column(correlations, self._indicators, self._indicators, signed)

    def _add_block(self, rows: Ints, labels: Ints) -> None:
        X = self._X
        if self._indicators.any_nominal:
            X, rows = self._indicators.expand(dense(X[rows])), np.arange(len(rows))
        elif sparse.issparse(X) or not X.flags.carray:  # Then only these rows are copied.
            X, rows = dense(X[rows]), np.arange(len(rows))
        X = writable(X)
        if self._centres is None:
            # Sums about a typical value lose no digits to a large offset.
            block = X[rows]
            self._centres = np.fmin.reduce(block, axis=0) / 2 + np.fmax.reduce(block, axis=0) / 2
            self._centres[np.isnan(self._centres)] = 0
        block, sums = _centre(X, rows, labels.astype(np.intp), self._centres, len(self._sums))
        if np.isnan(sums).any():
            gaps = np.isnan(block)
            block[gaps] = 0
            self._add_pairwise(block, (~gaps).astype(float), labels)
            self._products += block.T @ block
            return
        products = block.T @ block
        self._products += products
        self._squares += products.diagonal()[:, None]
        self._sums += sums[:, :, None]
        self._sizes += np.bincount(labels, minlength=len(sums))[:, None, None]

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


def _indicators(X: Matrix, n_levels: Ints | None) -> Indicators:
    nominal = [] if n_levels is None else n_levels.nonzero()[0].tolist()
    return Indicators.of(np.arange(X.shape[1]), {j: commonest_levels(X[:, j], MOST_LEVELS) for j in nominal})


def _by_column(correlations: Floats, left: Indicators, right: Indicators, signed: bool) -> Floats:
    """The strongest correlation among each pair of columns' indicators. A level has no sign."""
    if not signed:
        np.abs(correlations, out=correlations)
    for axis, side in enumerate((left, right)):
        if side.any_nominal:
            of_level = np.expand_dims(side.levels != NUMERIC, 1 - axis)
            np.abs(correlations, out=correlations, where=of_level)
            correlations = np.maximum.reduceat(correlations, np.unique(side.columns, return_index=True)[1], axis)
    return correlations


def _residuals(X: Matrix, members: Floats) -> tuple[Matrix, Floats]:
    """X with its class's mean in each gap, and each column's length once the class means are taken off.

    A dense X comes back with the means taken off. A sparse one keeps them, and so its zeros.
    """
    if not sparse.issparse(X):
        gaps = np.isnan(X)
        X = np.where(gaps, 0, X - np.fmax.reduce(X, axis=0))
        X -= members.T @ (members @ X / np.maximum(members @ ~gaps, 1))
        X[gaps] = 0
        return X, np.sqrt(squared_lengths(X.T))
    X, gaps = X.tocoo(copy=True), X.tocoo(copy=True)
    gaps.data = np.isnan(X.data)
    X.data[gaps.data] = 0
    sizes = members.sum(axis=1, keepdims=True)
    means = members @ X / np.maximum(sizes - members @ gaps, 1)
    X.data[gaps.data] = means[members.argmax(axis=0)[X.row[gaps.data]], X.col[gaps.data]]
    return X, np.sqrt(np.maximum(X.power(2).sum(axis=0) - (sizes * means**2).sum(axis=0), 0))


@compiled
def _centre(X: Floats, rows: Ints, labels: Ints, centres: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """These rows less the centres, and their sums by class."""
    block, sums = np.empty((len(rows), len(centres))), np.zeros((n_classes, len(centres)))
    for i in range(len(rows)):
        row, label = np.uintp(rows[i]), np.uintp(labels[i])
        for j in range(len(centres)):
            block[i, j] = value = X[row, j] - centres[j]
            sums[label, j] += value
    return block, sums


@compiled
def _correlations(products: Floats, squares: Floats, sums: Floats, sizes: Floats) -> Floats:
    width = len(products)
    pairwise = squares.shape[1] > 1
    # Unless gaps make the pairs differ, each column's spread is worked out once.
    result, lengths = np.empty((width, width)), np.empty(width)
    for i in range(width):
        lengths[i] = _length(squares, sums, sizes, i, i if pairwise else 0)
        for j in range(i + 1):
            with_i, with_j = (i, j) if pairwise else (0, 0)
            covariance, scale = products[i, j], lengths[i] * lengths[j]
            if pairwise:
                scale = _length(squares, sums, sizes, i, j) * _length(squares, sums, sizes, j, i)
            for c in range(len(sums)):
                covariance -= sums[c, i, with_j] * sums[c, j, with_i] * (1 / max(sizes[c, i, with_j], 1.0))
            # Rounded, so that equal correlations tie whatever the order of the sums.
            correlation = np.rint(covariance / scale * 1e9) / 1e9 if scale > 0 else 0.0
            result[i, j] = result[j, i] = max(-1.0, min(1.0, correlation))
    return result


@inlined
def _length(squares: Floats, sums: Floats, sizes: Floats, i: int, partner: int) -> float:
    """Of column i less its class means, over the rows where the partner is known. 0 if only rounding error is left."""
    spread = squares[i, partner]
    for c in range(len(sums)):
        spread -= sums[c, i, partner] * sums[c, i, partner] * (1 / max(sizes[c, i, partner], 1.0))
    return np.sqrt(spread) if spread > 1e-11 * squares[i, partner] else 0.0
