"""Turns named columns into a learner's matrix, in the same way for the first table and for later ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.core.columns import dense
from ssac.core.types import Ints, Matrix
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.levels import level_key


@dataclass
class Encoding:
    """The matrix holds the counts of `terms`, then the numeric columns, then the nominal ones."""

    numeric: list[str] = field(default_factory=list)
    nominal: dict[str, list[str]] = field(default_factory=dict)
    """The levels of each column."""
    text: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    is_sparse: bool = False
    """In a sparse matrix, a nominal column becomes a column of 0 and 1 for each level."""
    pools_repeats: bool = False
    """Whether numeric columns of one name count as one, at their highest value. Only stored models ask it."""

    @property
    def columns(self) -> list[str]:
        return [*self.text, *self.numeric, *self.nominal]

    @property
    def attributes(self) -> list[str]:
        """The name of each column of the matrix."""
        levels = (f"{name} = {level}" for name, levels in self.nominal.items() for level in levels)
        return [*self.terms, *self.numeric, *(levels if self.is_sparse else self.nominal)]

    @property
    def count_columns(self) -> Any:
        """For the parameter of that name. Without free text, the learner judges what the numbers are."""
        return np.arange(len(self.terms)) if self.terms else "auto"

    def assemble(self, counts: Matrix | None, numbers: Matrix, codes: Mapping[str, Ints]) -> Any:
        """An array, a frame if some columns are nominal, or a sparse array."""
        if self.is_sparse:
            indicators = [_indicators(codes[name], len(levels)) for name, levels in self.nominal.items()]
            parts = [part for part in (counts, sparse.csr_array(numbers), *indicators) if part is not None]
            parts = [part for part in parts if part.shape[1]]
            return sparse.hstack(parts, format="csr") if parts[1:] else parts[0]
        if not self.nominal:
            return dense(numbers)
        nominal = {
            j: pd.Categorical.from_codes(codes[name], range(len(levels)))
            for j, (name, levels) in enumerate(self.nominal.items(), start=len(self.numeric))
        }
        return pd.concat([pd.DataFrame(dense(numbers), copy=False), pd.DataFrame(nominal)], axis=1)


def read_numbers(table: Table, groups: Sequence[Sequence[int]]) -> Matrix:
    """A column for each group of the table's columns: the highest of their values, and a gap if it is empty."""
    js = [j for group in groups for j in group]
    numbers = table.numbers(js)
    sizes = np.array([len(group) for group in groups], dtype=np.intp)
    if (sizes == 1).all():
        return numbers
    present, starts = np.flatnonzero(sizes), np.cumsum(sizes) - sizes
    if sparse.issparse(numbers):  # A word that the file does not list is a count of 0.
        places = np.arange(len(js)), np.repeat(np.arange(len(groups)), sizes)
        return numbers @ sparse.csr_array((np.ones(len(js)), places), shape=(len(js), len(groups)))
    pooled = np.full((table.n_rows, len(groups)), np.nan)
    if js:
        pooled[:, present] = np.fmax.reduceat(numbers, starts[present], axis=1)
    return pooled


def read_codes(table: Table, j: int, levels: Sequence[str]) -> tuple[Ints, list[str], list[str]]:
    """Each row's index among `levels`, and -1 for a gap or another level. Also those others, and the respelt."""
    codes, found = table.with_spelling([j], "exact").codes(j)
    index = {level: code for code, level in enumerate(levels)}
    keys = Counter(map(level_key, levels))
    alike = {level_key(level): code for level, code in index.items() if keys[level_key(level)] == 1}
    is_exact = table.columns[j].spelling == "exact"
    lookup = [index.get(level, -1 if is_exact else alike.get(level_key(level), -1)) for level in found]
    present = [(found[code], lookup[code]) for code in np.unique(codes[codes >= 0])]
    respelt = [f"{level} = {levels[code]}" for level, code in present if code >= 0 and level != levels[code]]
    return np.array([*lookup, -1])[codes], [level for level, code in present if code < 0], respelt


def _indicators(codes: Ints, n_levels: int) -> Matrix:
    rows = np.flatnonzero(codes >= 0)
    places = rows.astype(np.int32), codes[rows].astype(np.int32)
    return sparse.csr_array((np.ones(len(rows)), places), shape=(len(codes), n_levels))
