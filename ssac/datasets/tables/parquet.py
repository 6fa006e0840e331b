"""Reads and writes Parquet. Columns keep their types."""

from dataclasses import dataclass, replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ssac.datasets.tables.arrow_input import arrow_input
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.limits import TableError, check_expansion, check_shape
from ssac.datasets.tables.parquet_pandas import PandasMetadata
from ssac.datasets.tables.table import Dialect, Table

# Arrow can't pick rows from a view.
_WITHOUT_VIEWS = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


@dataclass(frozen=True)
class ParquetOrigin:
    """The file that a table was read from."""

    content: pa.Table
    schema: pa.Schema
    compression: str


def read(data: bytes, dialect: Dialect) -> Table:
    try:
        origin = _load(data)
        columns = _columns(origin.content, origin.schema)
    except TableError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = str(error).splitlines()[0][:100]
        raise TableError(f"it is empty, damaged or no Parquet file ({cause!r}). Export it again.") from None
    numbers = np.arange(origin.content.num_rows) + 1
    return Table(columns, numbers, dialect=replace(dialect, decimal="."), origin=origin)


def _columns(content: pa.Table, schema: pa.Schema) -> list[Column]:
    """pandas' index comes first, as it does in a frame."""
    frame = PandasMetadata.of(schema)
    columns = []
    for place, (name, cells) in enumerate(zip(content.column_names, content.columns, strict=True)):
        kind = "identifier" if name in frame.index else "nominal" if name in frame.categorical else None
        columns.append(Column(name, cells, kind, place=place))
    for name, values in frame.named_ranges(content.num_rows):
        columns.append(replace(Column.of(name, np.array(values)), kind="identifier", place=len(columns)))
    return sorted(columns, key=lambda column: not _is_index(column, schema, frame))


def _is_index(column: Column, schema: pa.Schema, frame: PandasMetadata) -> bool:
    return column.place is not None and (column.place >= len(schema) or schema.field(column.place).name in frame.index)


def _load(data: bytes) -> ParquetOrigin:
    """The content, once its declared size and the size of its repeated text are within the limits."""
    file = pq.ParquetFile(arrow_input(data), pre_buffer=True)
    metadata = file.metadata
    check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    check_expansion(len(data), sum(group.total_byte_size for group in groups))
    # Reading raises on damaged column metadata, where `group.column` would abort the process.
    if next(file.iter_batches(batch_size=1), None) is None:
        return ParquetOrigin(file.schema_arrow.empty_table(), file.schema_arrow, "NONE")
    n_values = sum(group.column(j).num_values for group in groups for j in range(metadata.num_columns))
    check_expansion(len(data), 2 * n_values)
    texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    content = pq.ParquetFile(arrow_input(data), metadata=metadata, read_dictionary=texts).read()
    content.validate(full=True)
    check_expansion(len(data), sum(_text_size(chunk) for cells in content.columns for chunk in cells.chunks))
    plain = pa.schema(field.with_type(_WITHOUT_VIEWS.get(field.type, field.type)) for field in file.schema_arrow)
    notes = {key: value for key, value in (metadata.metadata or {}).items() if key != b"ARROW:schema"}
    schema = file.schema_arrow.with_metadata(notes | (file.schema_arrow.metadata or {}))
    codec = groups[0].column(0).compression
    return ParquetOrigin(content.cast(plain), schema, "NONE" if codec == "UNCOMPRESSED" else codec)


def _text_size(cells: pa.Array) -> int:
    """The bytes that dictionary-coded text takes once it is spelt out."""
    if pa.types.is_struct(cells.type):
        return sum(map(_text_size, cells.flatten()))
    if hasattr(cells, "values"):
        return _text_size(cells.values)
    if not pa.types.is_dictionary(cells.type) or pa.types.is_primitive(cells.type.value_type):
        return 0
    return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table = table.with_skipped(only_empty=True).dense()
    if isinstance(table.origin, ParquetOrigin):
        pq.write_table(_edited(table, table.origin), stream, compression=table.origin.compression)
        return
    typed = table.dialect.extension == ".parquet"
    columns = [_typed(c.cells, table.decimal) if c.is_text and not typed else c.cells for c in table.columns]
    pq.write_table(pa.table(columns, names=table.names), stream)


def _edited(table: Table, origin: ParquetOrigin) -> pa.Table:
    """The table in the types, and with the metadata, of the file that it came from."""
    schema, frame = origin.schema, PandasMetadata.of(origin.schema)
    columns = [column for column in table.columns if not _is_index(column, schema, frame)]
    for column in table.columns:
        if column.place is not None and column.place < len(schema) and _is_index(column, schema, frame):
            columns.insert(column.place, column)
    fields, arrays, sources = [], [], {}
    for column in columns:
        if column.place is None:
            cells = _blanks_as_nulls(column.cells) if column.is_text else column.cells
            field = pa.field(column.header, cells.type)
        else:
            old = schema.field(column.place)
            field, cells = _as_before(column.cells, old, origin.content.column(column.place))
            sources[column.header] = old
        fields.append(field.with_name(column.header))
        arrays.append(cells)
    content, notes = pa.table(arrays, pa.schema(fields)), dict(schema.metadata or {})
    if not content.schema.equals(schema):
        notes.pop(_SPARK_SCHEMA, None)  # Spark would trust it, and miss the new columns.
        notes |= frame.updated(content, sources)
    return content.replace_schema_metadata(notes)


def _as_before(cells: pa.ChunkedArray, field: pa.Field, before: pa.ChunkedArray) -> tuple[pa.Field, pa.ChunkedArray]:
    """The cells in their old type. They keep a new one if they don't fit, as words don't in a column of NaN."""
    try:
        if cells is not before and pa.types.is_dictionary(field.type):
            return _coded(cells, field, before)
        if pa.types.is_integer(field.type) and pa.types.is_floating(cells.type):
            cells = pc.round(cells)
        return field, cells.cast(field.type)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pa.field(field.name, cells.type), _blanks_as_nulls(cells) if cells.type == pa.string() else cells


def _coded(cells: pa.ChunkedArray, field: pa.Field, before: pa.ChunkedArray) -> tuple[pa.Field, pa.ChunkedArray]:
    """The old levels keep their order, the unused ones too, and new ones follow."""
    values = cells.cast(field.type.value_type)
    old = pc.unique(pa.chunked_array([chunk.dictionary for chunk in before.chunks], values.type))
    levels = pc.unique(pa.chunked_array([old, *values.drop_null().chunks]))
    codes = pc.index_in(values, levels).combine_chunks()
    if len(levels) == len(old):
        codes = codes.cast(field.type.index_type)
    else:  # polars lists an Enum's levels in the field's metadata, and refuses any other.
        field = field.with_metadata({k: v for k, v in (field.metadata or {}).items() if not k.startswith(b"_PL_ENUM")})
    coded = pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels, ordered=field.type.ordered)])
    return field.with_type(coded.type), coded


def _blanks_as_nulls(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _typed(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Numbers, if that loses no spelling such as 01003 or 3.50, and else text. A blank is null."""
    cells = _blanks_as_nulls(cells)
    whole = r"-?(?:0|[1-9]\d{0,14})"
    fraction = rf"(?:[{decimal}](?:0|\d{{0,20}}[1-9]))?(?:e[+-]\d\d?)?"
    for pattern, cell_type in ((whole, pa.int64()), (whole + fraction, pa.float64())):
        if pc.all(pc.match_substring_regex(cells, f"^{pattern}$")).as_py():
            return pc.replace_substring(cells, decimal, ".").cast(cell_type)
    return cells
