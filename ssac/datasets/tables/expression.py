"""An expression matrix that stays whole, while a table sees a column for each gene."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ssac.core.types import Ints, Matrix
from ssac.datasets.tables.column import Column


class ExpressionMatrix:
    """Samples by genes: an array, or a sparse matrix with sorted indices and no stored zeros."""

    def __init__(self, values: Any) -> None:
        self.values = values
        self.is_sparse = not isinstance(values, np.ndarray)

    def columns(self, genes: Sequence[str]) -> list[Column]:
        """Made without `Column.__init__`, which would cost more than reading the matrix does."""
        shared = {"kind": "numeric", "is_gene": True, "is_number": True, "is_text": False, "matrix": self}
        columns: list[Column] = [object.__new__(GeneColumn) for _ in genes]
        for k, (column, gene) in enumerate(zip(columns, genes, strict=True)):
            vars(column).update(shared, header=gene, annotation_row=k)
        return columns

    def numbers(self, genes: Sequence[int]) -> Matrix:
        """A copy of these genes as floats: a CSR array if the matrix is sparse."""
        is_whole = np.array_equal(genes, np.arange(self.values.shape[1]))
        part = self.values if is_whole else self.values[:, np.array(genes)]
        if not self.is_sparse:
            return np.array(part, float, order="C")
        from scipy import sparse

        part = part.tocsr()
        is_shared = part is self.values
        index = (array.astype(np.int32, copy=is_shared) for array in (part.indices, part.indptr))
        matrix = sparse.csr_array((part.data.astype(float, copy=is_shared), *index), shape=part.shape)
        if not is_whole:
            matrix.sort_indices()
        return matrix

    def cells(self, gene: int) -> pa.ChunkedArray:
        cells, starts = self._by_gene
        return cells.slice(starts[gene], starts[gene + 1] - starts[gene])

    def rows(self, gene: int) -> Ints | None:
        if not self.is_sparse:
            return None
        _, starts = self._by_gene
        return np.asarray(self.values.indices[starts[gene] : starts[gene + 1]])

    @cached_property
    def _by_gene(self) -> tuple[pa.ChunkedArray, list[int]]:
        """All cells, and where each gene's start. The matrix takes that order too, so that it is held once."""
        if self.is_sparse:
            self.values = self.values.tocsc()
            cells, starts = self.values.data, self.values.indptr
        else:
            self.values = np.asfortranarray(self.values)
            cells, starts = self.values.ravel("F"), np.arange(self.values.shape[1] + 1) * len(self.values)
        return pa.chunked_array([cells]), starts.tolist()


class GeneColumn(Column):
    """Its cells are cut from the matrix on first use. A copy that `replace` makes has cells of its own."""

    matrix: ExpressionMatrix | None = None

    @cached_property
    def cells(self) -> pa.ChunkedArray:
        assert self.matrix and self.annotation_row is not None
        return self.matrix.cells(self.annotation_row)

    @cached_property
    def rows(self) -> Ints | None:
        assert self.matrix and self.annotation_row is not None
        return self.matrix.rows(self.annotation_row)


def shared_matrix(columns: Sequence[Column]) -> ExpressionMatrix | None:
    """The matrix that holds all these columns as they are, if one does."""
    matrices = {column.matrix if isinstance(column, GeneColumn) else None for column in columns}
    return matrices.pop() if len(matrices) == 1 else None
