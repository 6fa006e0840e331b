"""A record's list of references can be longer than a cell of a workbook."""

from dataclasses import replace

import pyarrow.compute as pc

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.table import Table


def with_cells_cut(table: Table, longest: int) -> Table:
    """What a cell has beyond `longest` characters goes on in the next columns, `note (part 2)` and so on."""
    columns = []
    for column in table.columns:
        length = (pc.max(pc.utf8_length(column.cells)).as_py() or 0) if column.is_text else 0
        if length <= longest:
            columns.append(column)
            continue
        for n, start in enumerate(range(0, length, longest), 1):
            cells = pc.utf8_slice_codeunits(column.cells, start, start + longest)
            columns.append(Column(f"{column.header} (part {n})" if start else column.header, cells, column.kind))
    return replace(table, columns=columns)
