"""The columns that a learner was given, which the first table fixes and later ones must follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa
from scipy import sparse

from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints, Matrix


@dataclass
class Schema:
    """`frame` keeps text and vectors as they are. `matrix` holds the counts of `terms`, and then the plain columns."""

    numeric: list[str] = field(default_factory=list)
    nominal: dict[str, list[str]] = field(default_factory=dict)
    """The levels of each column."""
    text: list[str] = field(default_factory=list)
    vectors: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    is_sparse: bool = False
    """In a sparse matrix, a nominal column becomes a column of 0 and 1 for each level."""
    pools_repeats: bool = False
    """Whether numeric columns of one name count as one, at their highest value. Only stored models ask it."""

    @property
    def columns(self) -> list[str]:
        return [*self.text, *self.vectors, *self.numeric, *self.nominal]

    @property
    def attributes(self) -> list[str]:
        """The name of each column of the matrix."""
        levels = (f"{name} = {level}" for name, levels in self.nominal.items() for level in levels)
        return [*self.terms, *self.numeric, *(levels if self.is_sparse else self.nominal)]

    @property
    def kinds(self) -> dict[str, str]:
        """For the parameter of that name."""
        return dict.fromkeys(self.text, "text") | dict.fromkeys(self.vectors, "vector")

    def frame(
        self, texts: Sequence[pa.ChunkedArray], vectors: Sequence[Floats], numbers: Matrix, codes: Mapping[str, Ints]
    ) -> Any:
        """A frame of the `columns`, or a sparse array if those are plain and sparse."""
        cells = [*texts, *(pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1]) for rows in vectors)]
        others = pd.DataFrame(dict(zip(self.kinds, map(pd.arrays.ArrowExtensionArray, cells), strict=True)))
        if self.is_sparse:
            plain = self.matrix(None, numbers, codes)
            return pd.concat([others, sparse_frame(plain, self.attributes)], axis=1) if cells else plain
        nominal = pd.DataFrame({name: pd.Categorical.from_codes(codes[name], at) for name, at in self.nominal.items()})
        parts = others, pd.DataFrame(dense(numbers), columns=self.numeric, copy=False), nominal
        return pd.concat([part for part in parts if part.shape[1]], axis=1)

    def matrix(self, counts: Matrix | None, numbers: Matrix, codes: Mapping[str, Ints]) -> Any:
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


def sparse_frame(matrix: Matrix, names: Sequence[Any] | pd.Index) -> pd.DataFrame:
    """pandas' own conversion takes an absent cell for NaN."""
    by_column = sparse.csc_array(matrix)
    columns = (pd.arrays.SparseArray(by_column[:, [j]].toarray()[:, 0], fill_value=0) for j in range(len(names)))
    return pd.DataFrame(dict(zip(names, columns, strict=True)))
