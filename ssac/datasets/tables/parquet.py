"""Reads and writes Parquet. Columns keep their types."""

from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.limits import TableError, check_expansion, check_shape
from ssac.datasets.tables.table import Dialect, Table


def read(data: bytes, dialect: Dialect) -> Table:
    try:
        content = _load(data)
    except TableError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = str(error).splitlines()[0][:100]
        raise TableError(f"it is empty, damaged or no Parquet file ({cause!r}). Export it again.") from None
    columns = [
        Column(name, cells, _kind(cells.type))
        for name, cells in zip(content.column_names, content.columns, strict=True)
    ]
    return Table(columns, np.arange(content.num_rows) + 1, dialect=replace(dialect, decimal="."))


def _load(data: bytes) -> pa.Table:
    """The content, once its declared size and the size of its repeated text are within the limits."""
    file = pq.ParquetFile(pa.BufferReader(data), pre_buffer=True)
    metadata = file.metadata
    check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    check_expansion(len(data), sum(group.total_byte_size for group in groups))
    # Reading raises on damaged column metadata, where `group.column` would abort the process.
    if next(file.iter_batches(batch_size=1), None) is None:
        return file.schema_arrow.empty_table()
    n_values = sum(group.column(j).num_values for group in groups for j in range(metadata.num_columns))
    check_expansion(len(data), 2 * n_values)
    texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    content = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=texts).read()
    content.validate(full=True)
    check_expansion(len(data), sum(_text_size(chunk) for cells in content.columns for chunk in cells.chunks))
    return content.cast(file.schema_arrow)


def _text_size(cells: pa.Array) -> int:
    """The bytes that dictionary-coded text takes once it is spelt out."""
    if pa.types.is_struct(cells.type):
        return sum(map(_text_size, cells.flatten()))
    if hasattr(cells, "values"):
        return _text_size(cells.values)
    if not pa.types.is_dictionary(cells.type) or pa.types.is_primitive(cells.type.value_type):
        return 0
    return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()


def _kind(cell_type: pa.DataType) -> str | None:
    if pa.types.is_temporal(cell_type):
        return "date"
    if pa.types.is_dictionary(cell_type) or pa.types.is_boolean(cell_type):
        return "nominal"
    return "identifier" if pa.types.is_nested(cell_type) else None


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table = table.dense()
    typed = table.dialect.extension == ".parquet"
    columns = [_typed(c.cells, table.decimal) if c.is_text and not typed else c.cells for c in table.columns]
    pq.write_table(pa.table(columns, names=table.names), stream)


def _typed(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Numbers, if that loses no spelling such as 01003 or 3.50, and else text. A blank is null."""
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    whole = r"-?(?:0|[1-9]\d{0,14})"
    fraction = rf"(?:[{decimal}](?:0|\d{{0,20}}[1-9]))?(?:e[+-]\d\d?)?"
    for pattern, cell_type in ((whole, pa.int64()), (whole + fraction, pa.float64())):
        if pc.all(pc.match_substring_regex(cells, f"^{pattern}$")).as_py():
            return pc.replace_substring(cells, decimal, ".").cast(cell_type)
    return cells
