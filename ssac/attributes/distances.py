"""The distances by which attributes can be clustered."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import euclidean_distances, nan_euclidean_distances

from ssac.attributes.similarity import MOST_LEVELS, similarity, similarity_to
from ssac.core.compiled import compiled
from ssac.core.errors import SsacError
from ssac.core.indicators import commonest_levels
from ssac.core.matrices import dense, has_gaps
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Floats, Ints, Matrix

DistanceTo = Callable[[Ints], Floats]

_BINS = 4  # Quartiles: with few rows, finer bins would leave most cells of a joint table empty.


@dataclass
class Distance(ABC):
    """Distances between the columns of `X`, given the class `y` where it is not -1. One class means no class."""

    X: Matrix
    y: Ints
    n_levels: Ints
    # The limits within which the number of clusters is chosen.
    always_joined: ClassVar[float] = 0.3
    never_joined: ClassVar[float] = np.inf

    @abstractmethod
    def to(self, few: Ints) -> DistanceTo:
        """What gives the distance from any columns (its rows) to these few."""

    def among(self, few: Ints) -> Floats:
        distances = self.to(few)(few)
        return np.maximum(distances, distances.T).round(9)


class CorrelationDistance(Distance):
    """1 - |r|."""

    signed: ClassVar[bool] = False
    never_joined = 0.99  # Or one factor that moves most attributes would make them a single cluster.

    def among(self, few: Ints) -> Floats:
        return 1 - similarity(self.X[:, few], self.y, self.n_levels[few], self.signed)

    def to(self, few: Ints) -> DistanceTo:
        known = self.y >= 0
        alike = similarity_to(self.X if known.all() else self.X[known], self.y[known], self.n_levels, few, self.signed)
        return lambda columns: 1 - alike(columns)


class SignedCorrelationDistance(CorrelationDistance):
    """1 - r, so that opposites lie furthest apart."""

    signed = True


class InformationDistance(Distance):
    """1 - I(X; Y | class) / H(X, Y | class), over quartiles."""

    def to(self, few: Ints) -> DistanceTo:
        targets = self._bins(few)
        return lambda columns: self._from_bins(self._bins(columns), targets)

    def _bins(self, columns: Ints) -> Ints:
        return bin_columns(self.X[:, columns], self.n_levels[columns])

    def _from_bins(self, left: Ints, right: Ints) -> Floats:
        joint, unshared = entropies(left, right, self.y)
        return np.divide(unshared, joint, out=np.ones_like(joint), where=joint > 1e-12)


class EuclideanDistance(Distance):
    """Between the raw columns, so it suits only attributes in one unit."""

    always_joined = 0.0

    def to(self, few: Ints) -> DistanceTo:
        if self.n_levels.any():
            raise SsacError("Euclidean distance needs numeric columns. Use another measure for nominal ones.")
        targets = self.X[:, few].T
        return lambda columns: self._from_vectors(self.X[:, columns].T, targets)

    def _from_vectors(self, left: Matrix, right: Matrix) -> Floats:
        if not has_gaps(left) and not has_gaps(right):
            return euclidean_distances(left, right)
        distances = nan_euclidean_distances(dense(left), dense(right))
        return np.nan_to_num(distances, nan=np.fmax.reduce(distances, axis=None, initial=0))


class Entropies(NamedTuple):
    """For each pair X, Y, in bits and given the class: H(X, Y), and H(X | Y) + H(Y | X)."""

    joint: Floats
    unshared: Floats


@warning_filters_lock()
def bin_columns(X: Matrix, n_levels: Ints) -> Ints:
    """Columns by rows: a number's quartile by mid-rank, or a level's place among the common ones. A gap is -1."""
    values = dense(X)
    frame = pd.DataFrame(values)
    bins = ((frame.rank() - 0.5) * _BINS // frame.count()).to_numpy(copy=True)
    for j in np.flatnonzero(n_levels):
        bins[:, j] = pd.Index(commonest_levels(values[:, j], MOST_LEVELS)).get_indexer(values[:, j]) + 1
    return np.where(np.isnan(values), -1, bins).T.astype(np.int8, order="C")


def entropies(left: Ints, right: Ints, y: Ints) -> Entropies:
    """From two results of `bin_columns`. Each pair uses the rows where both, and the class, are known."""
    sizes = np.arange(len(y) + 1.0)
    width = max(left.max(), right.max()) + 2
    return Entropies(*_entropies(left, right, y.astype(np.intp), y.max() + 1, width, sizes * np.log2(sizes.clip(1))))


@compiled
def _entropies(left: Ints, right: Ints, y: Ints, n_classes: int, width: int, xlogx: Floats) -> Floats:
    result = np.zeros((2, len(left), len(right)))
    table = np.empty((n_classes + 1, width, width), dtype=np.intp)  # Place 0 of each axis takes the unknowns.
    for i in range(len(left)):
        for j in range(len(right)):
            table[:] = 0
            for r in range(len(y)):
                table[np.uintp(y[r] + 1), np.uintp(left[i, r] + 1), np.uintp(right[j, r] + 1)] += 1
            n_rows, classes, margins, cells = 0, 0.0, 0.0, 0.0
            for c in range(1, n_classes + 1):
                in_class = 0
                for a in range(1, width):
                    across = down = 0
                    for b in range(1, width):
                        across += table[c, a, b]
                        down += table[c, b, a]
                        cells += xlogx[table[c, a, b]]
                    margins += xlogx[across] + xlogx[down]
                    in_class += across
                classes += xlogx[in_class]
                n_rows += in_class
            if n_rows:
                result[0, i, j], result[1, i, j] = (classes - cells) / n_rows, (margins - 2 * cells) / n_rows
    return result
