"""Writes ARFF: sparse if the table came from a sparse file."""

import io
from collections.abc import Iterator
from typing import IO

import arff
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses.kinds import column_kinds
from ssac.datasets.tables.numbers import PLAIN, parse_numbers
from ssac.datasets.tables.table import Table


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    attributes = [
        _attribute(table, column, kind) for column, kind in zip(table.columns, column_kinds(table), strict=True)
    ]
    cells = [cells for _, cells in attributes]
    is_sparse = any(column.rows is not None for column in table.columns)
    with io.TextIOWrapper(stream, table.dialect.encoding.removesuffix("-sig"), newline="") as out:
        out.write(f"@relation {_quote(table.path.name.split('.')[0] or 'table')}\n\n")
        for name, (declaration, _) in zip(table.names, attributes, strict=True):
            out.write(f"@attribute {_quote(name)} {declaration}\n")
        out.write("\n@data\n")
        out.writelines(f"{line}\n" for line in (_sparse_rows if is_sparse else _dense_rows)(table, cells))


def _attribute(table: Table, column: Column, kind: str) -> tuple[str, pa.ChunkedArray]:
    """The column's type and cells, as ARFF spells them."""
    cells = column.spelt(table.decimal)
    if kind == "numeric" and not column.levels and (numbers := _numbers(cells, table.decimal)) is not None:
        return "numeric", numbers
    if kind == "nominal" or column.levels:
        cells = pc.utf8_trim_whitespace(cells)
    present = pc.unique(cells)
    words = present.to_pylist()
    quoted = pa.chunked_array([[_quote(word) if word else "?" for word in words]], pa.string())
    cells = quoted.take(pc.index_in(cells, present))
    if kind == "nominal" or column.levels:
        levels = dict.fromkeys([*column.levels, *sorted(set(words) - {"", "?"})])
        return "{" + ",".join(map(_quote, levels)) + "}", cells
    return column.declaration if column.kind == "date" and column.declaration else "string", cells


def _numbers(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray | None:
    """The numbers in their own spelling where ARFF allows it, or None if a cell holds a word."""
    is_plain = pc.match_substring_regex(cells, f"^{PLAIN}$")
    if decimal == "." and pc.all(is_plain, min_count=0).as_py():
        return cells
    values, unread = parse_numbers(cells, decimal)
    if unread.any():
        return None
    respelt = pa.chunked_array([pa.array(values, from_pandas=True)]).cast(pa.string()).fill_null("?")
    return pc.if_else(is_plain, cells, respelt) if decimal == "." else respelt


def _quote(word: str) -> str:
    quoted = arff.encode_string(word)
    return f"'{word}'" if quoted == word and ("{" in word or "}" in word) else quoted


def _dense_rows(table: Table, columns: list[pa.ChunkedArray]) -> Iterator[str]:
    for start in range(0, table.n_rows, 10_000):
        yield from pc.binary_join_element_wise(*(c.slice(start, 10_000) for c in columns), ",").to_pylist()


def _sparse_rows(table: Table, columns: list[pa.ChunkedArray]) -> Iterator[str]:
    every_row = np.arange(table.n_rows)
    rows = np.concatenate([every_row if column.rows is None else column.rows for column in table.columns])
    places = pa.array(np.repeat(np.arange(len(columns)), list(map(len, columns)))).cast(pa.string())
    pairs = pc.binary_join_element_wise(places, joined(columns), " ").take(np.argsort(rows, kind="stable"))
    starts = np.cumsum([0, *np.bincount(rows, minlength=table.n_rows)])
    by_row = pa.ListArray.from_arrays(starts, pairs.combine_chunks())
    return (f"{{{line}}}" for line in pc.binary_join(by_row, ",").to_pylist())
