"""Writes JSON Lines, or an array of records. A record from a JSON file keeps its text, but for what has changed."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.json_reader import Keys, Origin
from ssac.datasets.tables.json_syntax import scan_object
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Table
from ssac.datasets.tables.vectors import is_number_list

_NUMBER = r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?"
_BARE = rf"^(?:|true|false|{_NUMBER}|\[\s*(?:{_NUMBER}|null)(?:\s*,\s*(?:{_NUMBER}|null))*\s*\])$"
_BATCH_ROWS = 2048
_dumps = partial(json.dumps, ensure_ascii=False, default=str)


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    is_array, origin = extension == ".json", table.origin
    if not isinstance(origin, Origin):
        encoding, pieces = "utf-8", _laid_out(_new_records(table.with_skipped(only_empty=True).dense()), is_array)
    elif is_array == (table.dialect.extension == ".json"):
        encoding, pieces = table.dialect.encoding, _between_own_text(_edited_records(table, origin), origin)
    else:
        one_line = (re.sub(r"[\r\n][ \t\r\n]*", "", record) for record in _edited_records(table, origin))
        encoding, pieces = "utf-8", _laid_out(one_line, is_array)
    with io.TextIOWrapper(stream, encoding, newline="") as out:
        out.writelines(pieces)


def _laid_out(records: Iterable[str], is_array: bool) -> Iterator[str]:
    if not is_array:
        yield from (f"{record}\n" for record in records)
        return
    yield "["
    yield from (f"{',' * bool(row)}\n{record}" for row, record in enumerate(records))
    yield "\n]\n"


def _between_own_text(records: Iterable[str], origin: Origin) -> Iterator[str]:
    written_to = 0
    for (start, end), record in zip(origin.spans, records, strict=True):
        yield origin.text[written_to:start] + record
        written_to = end
    yield origin.text[written_to:]


def _new_records(table: Table) -> Iterator[str]:
    keys = [f"{_dumps(name)}: " for name in table.names]
    is_typed = table.dialect.extension == ".parquet"
    columns = [_tokens(column, table.decimal, is_typed or column.kind == "text") for column in table.columns]
    for start in range(0, table.n_rows, _BATCH_ROWS):
        members = (
            pc.binary_join_element_wise(key, tokens.slice(start, _BATCH_ROWS), "")
            for key, tokens in zip(keys, columns, strict=True)
        )
        yield from (f"{{{record}}}" for record in pc.binary_join_element_wise(*members, ", ").to_pylist())


def _tokens(column: Column, decimal: str, keeps_text: bool) -> pa.ChunkedArray:
    """Each cell as a JSON value. Text goes without quotes if every cell is then valid, as 3.50 is and 01003 is not."""
    if pa.types.is_nested(column.cells.type) and not is_number_list(column.cells.type):
        return pa.chunked_array([map(_dumps, column.cells.to_pylist())], pa.string())
    cells = bare = column.spelt()
    if is_number_list(column.cells.type):
        bare = pc.replace_substring(cells, "nan", "null")
    elif decimal == "," and column.is_text:  # There 1.200 is no JSON number, as its point marks thousands.
        has_point = pc.match_substring_regex(cells, r"^-?\d+\.")
        bare = pc.if_else(has_point, "?", pc.replace_substring_regex(cells, r"^(-?\d+),(\d+)$", r"\1.\2"))
    is_text = column.is_text or pa.types.is_dictionary(column.cells.type) or pa.types.is_large_string(column.cells.type)
    is_bare = pc.match_substring_regex(bare, _BARE)
    if is_text and (keeps_text or not pc.all(is_bare).as_py()):
        bare = _quoted(cells)
    elif not pc.all(is_bare).as_py():
        bare = pc.if_else(is_bare, bare, _quoted(cells))
    return pc.if_else(pc.equal(cells, ""), "null", bare)


def _quoted(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([list(map(_dumps, cells.to_pylist()))], pa.string())


def _edited_records(table: Table, origin: Origin) -> Iterator[str]:
    kept = {column.place: column for column in table.columns if column.place is not None}
    changes: dict[int, dict[Keys, str | None]] = defaultdict(dict)
    removed: dict[Keys, str | None] = {keys: None for place, keys in enumerate(origin.keys) if place not in kept}
    renamed = {}
    for place, column in kept.items():
        old, keys = origin.columns[place], origin.keys[place]
        if column.header != old.header:
            renamed[keys] = column.header
        if column.cells is not old.cells:
            rows = np.flatnonzero(pc.not_equal(column.spelt(), old.cells))
            for row, token in zip(
                rows.tolist(), _tokens(column.take(rows), ".", keys in origin.quoted).to_pylist(), strict=True
            ):
                changes[row][keys] = token
    added = {(c.header,): _tokens(c, ".", True).to_pylist() for c in table.columns if c.place is None}
    for row, (start, end) in enumerate(origin.spans):
        values = removed | changes.get(row, {})
        try:
            record = origin.text[start:end]
            if values or renamed or added:
                record = _edited(record, values, renamed, {keys[0]: tokens[row] for keys, tokens in added.items()})
        except TableError as error:
            raise TableError(f"{table.row_place(row)}: {error}") from None
        yield record


def _edited(record: str, values: Mapping[Keys, str | None], renamed: Mapping[Keys, str], added: dict[str, str]) -> str:
    """An object with new `values`, of which None removes its key. New keys go last, spaced as the others are."""
    members, _ = scan_object(record, 0)
    colon = record[members[0].key_end : members[0].value_start] if members else ": "
    comma = record[members[0].end : members[1].start] if members[1:] else "," + colon.partition(":")[2]
    own = {m.key: (record[m.start : m.key_end], record[m.value_start : m.end]) for m in members}
    for key in dict.fromkeys(keys[0] for keys, token in values.items() if token and keys[0] not in own):
        own[key] = _dumps(key), "null"
    if len(own) < len(members):
        raise TableError("it has a key twice. Keep one.")
    written = {}
    for key, (spelt_key, value) in own.items():
        inner = {keys[1:]: token for keys, token in values.items() if keys[0] == key}
        if (token := inner.pop((), value)) is None:
            continue
        if inner and token.startswith("{"):
            token = _edited(token, inner, {}, {})
        elif any(inner.values()):
            if token not in ("null", "NaN"):
                raise TableError(f"{key!r} is no object here, and has no room for a filled value. Write CSV.")
            token = _edited("{}", inner, {}, {})
        name = renamed.get((key,), key)
        written[name] = (spelt_key if name == key else _dumps(name)) + colon + token
    if clash := written.keys() & added.keys():
        raise TableError(f"its key {min(clash)!r} has the name of a new column. Rename it.")
    body = comma.join([*written.values(), *(_dumps(key) + colon + token for key, token in added.items())])
    return record[: members[0].start] + body + record[members[-1].end :] if members else f"{{{body}}}"
