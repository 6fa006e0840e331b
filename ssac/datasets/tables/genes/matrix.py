"""Makes one table of an expression matrix and its annotations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.table import Dialect, Table

ANNOTATION = "annotation"


def gene_table(
    ids: Column,
    annotations: Sequence[Column],
    genes: Sequence[str],
    matrix: Any,
    dialect: Dialect,
    guesses: Sequence[Guess] = (),
) -> Table:
    """`matrix` is samples by genes, dense or sparse. The genes' columns are views of one copy of it."""
    n_rows = len(ids.cells)
    if matrix.shape != (n_rows, len(genes)):
        raise TableError(
            f"its matrix has the shape {matrix.shape}, but it names {n_rows:,} cells and {len(genes):,} genes. "
            "Export it again."
        )
    if not n_rows or not genes:
        raise TableError("its matrix is empty. Export it again.")
    if matrix.dtype.kind not in "biuf":
        raise TableError(f"its matrix holds {matrix.dtype}, and no plain numbers. Export it again.")
    taken = set(genes)
    described = [replace(ids, kind="identifier"), *(replace(column, unused=ANNOTATION) for column in annotations)]
    described = [replace(c, header=f"{c.header} ({ANNOTATION})") if c.header in taken else c for c in described]
    columns = [*described, *_gene_columns(genes, matrix)]
    dialect = replace(dialect, decimal=".", header=True, separator=None)
    return Table(columns, np.arange(n_rows) + 1, dialect=dialect, guesses=tuple(guesses))


def _gene_columns(genes: Sequence[str], matrix: Any) -> list[Column]:
    if isinstance(matrix, np.ndarray):
        check_shape(*matrix.shape)
        values, rows, starts = matrix.T.ravel(), None, np.arange(len(genes) + 1) * len(matrix)
    else:
        check_shape(matrix.shape[0], len(genes), matrix.nnz)
        matrix = _by_column(matrix)
        values, rows, starts = matrix.data, matrix.indices, matrix.indptr
    if (is_infinite := np.isinf(values)).any():
        gene = genes[int(starts.searchsorted(is_infinite.argmax(), "right")) - 1]
        raise TableError(f"gene {gene!r} has an infinite value, as the log of 0 gives. Take the log of 1 + x.")
    narrow = np.float32 if values.dtype.itemsize < 4 else values.dtype.newbyteorder("=")
    cells, bounds = pa.chunked_array([values.astype(narrow, copy=False)]), starts.tolist()
    return [
        Column(
            gene,
            cells.slice(a, b - a),
            "numeric",
            rows=None if rows is None else rows[a:b],
            is_gene=True,
            annotation_row=k,
        )
        for k, (gene, a, b) in enumerate(zip(genes, bounds, bounds[1:], strict=False))
    ]


def _by_column(matrix: Any) -> Any:
    if matrix.format != "coo":
        try:
            matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices.
            if (np.diff(matrix.indptr) < 0).any():
                raise ValueError("indptr must not decrease")
        except ValueError as error:
            raise TableError(f"its sparse matrix is damaged ({error}). Export it again.") from None
    matrix = matrix.tocsc()
    matrix.sum_duplicates()
    return matrix
