"""Carries what a file says of its genes, such as their symbols, to a table of results with a row for each."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.table import Table


def as_annotations(table: Table, js: Iterable[int]) -> tuple[Column, ...]:
    """These columns of a table that has a row for each gene. Row numbers tell nothing of a gene."""
    return tuple(Column(table.names[j], table.spelt(j)) for j in js if not is_row_numbers(table, j))


def is_row_numbers(table: Table, j: int) -> bool:
    """Whether a column counts the rows from 0 or 1."""
    if table.spelt(j, 1).to_pylist() not in (["0"], ["1"]):
        return False
    cells = table.spelt(j).to_pylist()
    return cells == list(map(str, range(int(cells[0]), int(cells[0]) + len(cells))))


def with_annotations(results: Table, table: Table) -> Table:
    """`results`, whose first column names columns of `table`, and then the annotations of those."""
    by_name = {name: column.annotation_row for name, column in zip(table.names, table.columns, strict=True)}
    rows = pa.array(map(by_name.get, results.spelt(0).to_pylist()), pa.int64())
    added = [
        Column.of(column.header + " (input)" * results.has(column.header), column.cells.take(rows))
        for column in table.annotations
    ]
    return replace(results, columns=[*results.columns, *added])
