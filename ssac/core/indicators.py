"""Columns of 0 and 1 that stand in for the levels of a nominal column, or for the groups of rows.

How many levels get one is the caller's choice, since what an indicator costs differs from method to method.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import select_columns
from ssac.core.types import Floats, Ints, Matrix

NUMERIC = -1


def level_counts(codes: Floats, n_levels: int = 1) -> Ints:
    """The rows at each level, for `n_levels` at least. Gaps do not count."""
    return np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=n_levels)


def commonest_levels(codes: Floats, most: int, n_levels: int = 1) -> Ints:
    """Up to `most` levels, commonest first. Those that no row has come last."""
    return np.argsort(-level_counts(codes, n_levels), kind="stable")[:most]


@dataclass
class Indicators:
    """For each output column, the input column behind it and the level that it marks, or NUMERIC."""

    columns: Ints
    levels: Ints

    @classmethod
    def of(cls, columns: Ints, levels: Mapping[int, Sequence[int] | Ints]) -> Self:
        """Each of `columns` in turn: once for each of its `levels` if it has an entry there, or else as it is."""
        if not levels:
            return cls(columns, np.full(len(columns), NUMERIC))
        kept = [levels.get(j, [NUMERIC]) for j in columns.tolist()]
        return cls(columns.repeat([len(some) for some in kept]), np.concatenate(kept).astype(np.intp))

    @cached_property
    def any_nominal(self) -> bool:
        return bool((self.levels != NUMERIC).any())

    def expand(self, X: Matrix) -> Matrix:
        """A gap stays a gap in each of its indicators. Only a matrix with no nominal column may be sparse."""
        values = select_columns(X, self.columns)
        if not self.any_nominal:
            return values
        return np.where((self.levels == NUMERIC) | np.isnan(values), values, values == self.levels)


def one_hot(codes: Ints | Floats, n_levels: int) -> Floats:
    """Rows by levels. A gap, or a code of -1, gives a row of zeros."""
    return (codes[:, None] == np.arange(n_levels)).astype(float)


def sparse_one_hot(codes: Ints, n_levels: int, values: Floats | None = None) -> Matrix:
    """`one_hot` as a CSR matrix, with each row's entry of `values` in place of 1."""
    is_known = codes >= 0
    starts = np.zeros(len(codes) + 1, dtype=np.int32)
    is_known.cumsum(out=starts[1:])
    cells = np.ones(starts[-1]) if values is None else values[is_known]
    return sparse.csr_array((cells, codes[is_known].astype(np.int32), starts), (len(codes), n_levels))


def group_members(codes: Ints, n_groups: int) -> Floats:
    """Groups by rows, so that its product with a matrix gives the sums by group. A code of -1 is in none."""
    return (codes == np.arange(n_groups)[:, None]).astype(float)


def with_dummies(X: Matrix, n_levels: Ints) -> Matrix:
    """For estimators that take only numbers: the numeric columns, then each nominal one as `one_hot`."""
    if not n_levels.any():
        return X
    return np.hstack([X[:, n_levels == 0], *(one_hot(X[:, j], n_levels[j]) for j in np.flatnonzero(n_levels))])
