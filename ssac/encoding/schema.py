"""The columns that a learner was given, which the first table fixes and later ones must follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import dense
from ssac.core.types import Ints, Matrix


@dataclass
class Schema:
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
            indicators = [sparse_one_hot(codes[name], len(levels)) for name, levels in self.nominal.items()]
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
