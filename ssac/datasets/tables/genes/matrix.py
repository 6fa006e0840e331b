"""Makes one table of an expression matrix and its annotations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.expression import ExpressionMatrix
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
    """`matrix` is samples by genes, dense or sparse. It is not copied."""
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
    columns = [*described, *ExpressionMatrix(_checked(matrix, genes)).columns(genes)]
    dialect = replace(dialect, decimal=".", header=True, separator=None)
    return Table(columns, np.arange(n_rows) + 1, dialect=dialect, guesses=tuple(guesses))


def _checked(matrix: Any, genes: Sequence[str]) -> Any:
    """In a type that Arrow has."""
    is_dense = isinstance(matrix, np.ndarray)
    check_shape(matrix.shape[0], len(genes), None if is_dense else matrix.nnz)
    matrix = matrix if is_dense else _canonical(matrix)
    values = matrix if is_dense else matrix.data
    if values.dtype.kind == "f" and np.isinf(values).any():
        places = np.isinf(values).nonzero()[1] if is_dense else (cells := matrix.tocoo()).col[np.isinf(cells.data)]
        gene = genes[places.min()]
        raise TableError(f"gene {gene!r} has an infinite value, as the log of 0 gives. Take the log of 1 + x.")
    return matrix.astype(np.float32 if values.dtype.itemsize < 4 else values.dtype.newbyteorder("="), copy=False)


def _canonical(matrix: Any) -> Any:
    if matrix.format == "coo":
        matrix = matrix.tocsr()
    try:
        matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices.
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("indptr must not decrease")
    except ValueError as error:
        raise TableError(f"its sparse matrix is damaged ({error}). Export it again.") from None
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    return matrix
