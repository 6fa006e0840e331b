"""Writes ARFF as UTF-8. A table from an ARFF file goes back between that file's own lines."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.arff_reader import KEEL_KEYWORDS, ArffOrigin
from ssac.datasets.tables.arff_syntax import level_tokens, nominal, quote, unquote, without_comment
from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses.kinds import column_kinds
from ssac.datasets.tables.numbers import PLAIN, parse_numbers
from ssac.datasets.tables.streams import lines_of
from ssac.datasets.tables.table import Table


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table = table.with_skipped(only_empty=True)
    origin = table.origin if isinstance(table.origin, ArffOrigin) else None
    columns = _attributes(table, origin)
    if origin and not (in_place or origin.is_sparse):
        columns = [_without_keel(column) if column.kind == "numeric" else column for column in columns]
    is_sparse = origin.is_sparse if origin else any(column.rows is not None for column in columns)
    rows = (_sparse_rows if is_sparse else _dense_rows)(columns, table.n_rows)
    lines = _edited_lines(table, origin, columns, rows, in_place) if origin else _new_lines(table, columns, rows)
    with io.TextIOWrapper(stream, "utf-8", newline="") as out:
        out.writelines(lines)


def _new_lines(table: Table, columns: list[Column], rows: Iterator[str]) -> Iterator[str]:
    yield f"@relation {quote(table.path.name.split('.')[0] or 'table')}\n\n"
    yield from (f"{_declared(column)}\n" for column in columns)
    yield "\n@data\n"
    yield from (f"{row}\n" for row in rows)


def _edited_lines(
    table: Table, origin: ArffOrigin, columns: list[Column], rows: Iterator[str], in_place: bool
) -> Iterator[str]:
    """The file's lines, with their comments and line ends, around the table's attributes and rows."""
    places = {number: place for place, number in enumerate(origin.attribute_lines)}
    kept = {column.place for column in columns}
    row_lines, waiting = set(table.row_numbers.tolist()), columns[::-1]
    for number, line in enumerate(lines_of(origin.data), 1):
        content = without_comment(line)
        rest, line_end = line[len(content) :], line[len(line.rstrip("\r\n")) :]
        if number in row_lines:
            yield next(rows) + (f",{{{origin.weights[number]}}}" if number in origin.weights else "") + rest
        elif number in places:
            if places[number] in kept:
                column, old = waiting.pop(), origin.columns[places[number]]
                is_same = (column.header, column.declaration) == (old.header, old.declaration)
                yield line if is_same else _declared(column) + rest
            while waiting and waiting[-1].place is None:
                yield _declared(waiting.pop()) + line_end
        else:
            is_keel = content.lstrip().lower().startswith(KEEL_KEYWORDS)
            yield f"% {line}" if is_keel and not in_place else line


def _declared(column: Column) -> str:
    return f"@attribute {quote(column.header)} {column.declaration}"


def _attributes(table: Table, origin: ArffOrigin | None) -> list[Column]:
    """The columns with their declarations and their cells as tokens."""
    added = replace(table, columns=[column for column in table.columns if not origin or column.place is None])
    kinds = iter(column_kinds(added))
    return [
        _kept_attribute(column, origin, table.n_rows)
        if origin and column.place is not None
        else _new_attribute(table, replace(column, header=name), next(kinds))
        for name, column in zip(table.names, table.columns, strict=True)
    ]


def _kept_attribute(column: Column, origin: ArffOrigin, n_rows: int) -> Column:
    """Each cell that is unchanged keeps its token."""
    assert column.place is not None
    old, tokens = origin.columns[column.place], origin.tokens[column.place]
    declaration = old.declaration
    if column.cells is not old.cells:
        cells = column.dense(n_rows).spelt()
        is_same = pc.equal(cells, old.dense(n_rows).cells)
        declaration, new = _changed_tokens(pc.if_else(is_same, "", cells), declaration)
        tokens = replace(tokens, cells=pc.if_else(is_same, tokens.dense(n_rows, "").cells, new), rows=None)
    return replace(tokens, header=column.header, declaration=declaration)


def _without_keel(column: Column) -> Column:
    """Weka refuses KEEL's `real[0, 9]` and `<null>`, as it does its @inputs line."""
    declaration = re.sub(r"^(\w+)\[", r"\1 [", column.declaration)
    return replace(column, declaration=declaration, cells=pc.replace_substring(column.cells, "<null>", "?"))


def _changed_tokens(cells: pa.ChunkedArray, declaration: str) -> tuple[str, pa.ChunkedArray]:
    """The tokens of an attribute's new cells, and a declaration that allows them."""
    if declaration.startswith("{"):
        declared = level_tokens(declaration)
        spellings = {unquote(token).strip(): token for token in declared}
        new = sorted(set(pc.unique(cells).to_pylist()) - {"", *spellings})
        return nominal([*declared, *map(quote, new)]) if new else declaration, _quoted(cells, spellings)
    if declaration.lower().startswith(("string", "date")):
        return declaration, _quoted(cells, {})
    numbers = _numbers(cells, ".")
    return ("string", _quoted(cells, {})) if numbers is None else (declaration, numbers)


def _new_attribute(table: Table, column: Column, kind: str) -> Column:
    cells = column.spelt(table.decimal)
    if kind == "numeric" and not column.levels and (numbers := _numbers(cells, table.decimal)) is not None:
        return replace(column, cells=numbers, declaration="numeric")
    gaps = {} if "?" in column.levels else {"?": "?"}
    if kind == "nominal" or column.levels:
        cells = pc.utf8_trim_whitespace(cells)
        levels = dict.fromkeys([*column.levels, *sorted(set(pc.unique(cells).to_pylist()) - {"", "?"})])
        declaration = nominal(map(quote, levels))
    else:
        declaration = column.declaration if column.kind == "date" and column.declaration else "string"
    return replace(column, cells=_quoted(cells, gaps), declaration=declaration)


def _quoted(cells: pa.ChunkedArray, spellings: dict[str, str]) -> pa.ChunkedArray:
    """The cells as tokens, which `spellings` gives for some."""
    present = pc.unique(cells)
    tokens = [spellings.get(word) or quote(word) if word else "?" for word in present.to_pylist()]
    return pa.chunked_array([tokens], pa.string()).take(pc.index_in(cells, present))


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


def _dense_rows(columns: list[Column], n_rows: int) -> Iterator[str]:
    for start in range(0, n_rows, 10_000):
        yield from pc.binary_join_element_wise(*(c.cells.slice(start, 10_000) for c in columns), ",").to_pylist()


def _sparse_rows(columns: list[Column], n_rows: int) -> Iterator[str]:
    """An empty token is a cell that its row omits."""
    every_row = np.arange(n_rows)
    tokens = joined([column.cells for column in columns])
    rows = np.concatenate([every_row if column.rows is None else column.rows for column in columns])
    places = pa.array(np.repeat(np.arange(len(columns)), [len(column.cells) for column in columns]))
    stored = np.flatnonzero(pc.binary_length(tokens).to_numpy())
    order = stored[np.argsort(rows[stored], kind="stable")]
    pairs = pc.binary_join_element_wise(places.cast(pa.string()), tokens, " ").take(order)
    starts = np.cumsum([0, *np.bincount(rows[stored], minlength=n_rows)])
    by_row = pa.ListArray.from_arrays(starts, pairs.combine_chunks())
    return (f"{{{line}}}" for line in pc.binary_join(by_row, ",").to_pylist())
