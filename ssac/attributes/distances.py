"""The distances by which attributes can be clustered."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, nan_euclidean_distances

from ssac.attributes.information import bin_columns, entropies
from ssac.attributes.similarity import similarity, similarity_to
from ssac.core.columns import dense, has_gaps
from ssac.core.errors import SsacError
from ssac.core.types import Floats, Ints, Matrix

DistanceTo = Callable[[Ints], Floats]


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


class Correlation(Distance):
    """1 - |r|."""

    signed: ClassVar[bool] = False
    never_joined = 0.99  # Or one factor that moves most attributes would make them a single cluster.

    def among(self, few: Ints) -> Floats:
        return 1 - similarity(self.X[:, few], self.y, self.n_levels[few], self.signed)

    def to(self, few: Ints) -> DistanceTo:
        known = self.y >= 0
        alike = similarity_to(self.X if known.all() else self.X[known], self.y[known], self.n_levels, few, self.signed)
        return lambda columns: 1 - alike(columns)


class SignedCorrelation(Correlation):
    """1 - r, so that opposites lie furthest apart."""

    signed = True


class Information(Distance):
    """1 - I(X; Y | class) / H(X, Y | class), over quartiles."""

    def to(self, few: Ints) -> DistanceTo:
        targets = self._bins(few)
        return lambda columns: self._from_bins(self._bins(columns), targets)

    def _bins(self, columns: Ints) -> Ints:
        return bin_columns(self.X[:, columns], self.n_levels[columns])

    def _from_bins(self, left: Ints, right: Ints) -> Floats:
        joint, unshared = entropies(left, right, self.y)
        return np.divide(unshared, joint, out=np.ones_like(joint), where=joint > 1e-12)


class Euclidean(Distance):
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
