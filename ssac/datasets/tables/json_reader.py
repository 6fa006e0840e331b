"""Reads JSON Lines, and JSON that is an array of records. A key is a column, and a nested key a dotted one."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.json_syntax import Member, leaves, scan_object, skip_space
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.table import Dialect, Table

MAX_JSON_CELLS = 50_000_000
Keys = tuple[str, ...]
_NO_RECORDS = "it is JSON, but no list of records. Save one object for each row, as with orient='records'."
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Origin:
    """The file that a table was read from."""

    text: str
    spans: list[tuple[int, int]]
    """Where each record starts and ends."""
    columns: list[Column]
    keys: list[Keys]
    """The keys that lead to each column's values."""
    quoted: set[Keys]
    """Those that have a string in some record."""


def read(data: bytes, dialect: Dialect) -> Table:
    text = data.decode()
    is_array = text.startswith("[", skip_space(text, 0))
    cells: dict[Keys, dict[int, str]] = defaultdict(dict)
    spans, numbers, quoted = list[tuple[int, int]](), [], set()
    for row, (line, members, span) in enumerate(_records(text, is_array)):
        for keys, member in leaves(text, members):
            if row in cells[keys]:
                raise TableError(f"line {line} has the key {'.'.join(keys)[:40]!r} twice. Keep one.")
            cells[keys][row] = _cell(text, member)
            if text[member.value_start] == '"':
                quoted.add(keys)
        spans.append(span)
        numbers.append(row + 1 if is_array else line)
        _check_size(row + 1, len(cells))
    if not cells:
        raise TableError("it is empty of data. Add the records.")
    if len(spans) == 1 and not is_array and dialect.extension not in (".jsonl", ".ndjson"):
        raise TableError(_NO_RECORDS)
    # A null in the place of an object is a gap in that object's columns, and no column itself.
    parents = {keys[:n] for keys in cells for n in range(1, len(keys))}
    kept = [keys for keys in cells if keys not in parents or not set(cells[keys].values()) <= {"", "{}"}]
    columns = [_column(keys, cells[keys], len(spans), place) for place, keys in enumerate(kept)]
    dialect = replace(dialect, extension=".json" if is_array else ".jsonl", decimal=".", header=True)
    return Table(columns, np.array(numbers), dialect=dialect, origin=Origin(text, spans, columns, kept, quoted))


def _records(text: str, is_array: bool) -> Iterator[tuple[int, list[Member], tuple[int, int]]]:
    """Each record's line, members and span."""
    at, line, counted_to = skip_space(text, skip_space(text, 0) + is_array), 1, 0
    is_closed = not is_array or text.startswith("]", at)
    while at < len(text) and not (is_array and is_closed):
        n_ends = text.count("\n", counted_to, at) or text.count("\r", counted_to, at)
        if counted_to and not n_ends and not is_array:
            raise TableError(f"line {line} goes on after its record. Put one record on each line.")
        line, counted_to = line + n_ends, at or 1
        if not text.startswith("{", at):
            if is_array and text[:at].strip() == "[":
                raise TableError(_NO_RECORDS)
            raise TableError(f"line {line} is no JSON record, which starts with {{. Mend or remove it.")
        try:
            members, end = scan_object(text, at)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise TableError(
                f"line {error.lineno if is_array else line} is not valid JSON ({cause}). Mend it."
            ) from None
        except TableError as error:
            raise TableError(f"line {line}: {error}") from None
        yield line, members, (at, end)
        at = skip_space(text, end)
        if is_array and not (is_closed := text.startswith("]", at)):
            if not text.startswith(",", at):
                break
            at = skip_space(text, at + 1)
    if is_array and (not is_closed or skip_space(text, at + 1) < len(text)):
        line = text.count("\n", 0, at) + 1
        raise TableError(f"line {line} is not valid JSON (the file must end with its array's ]). Mend it.")


def _cell(text: str, member: Member) -> str:
    """A string's content, and any other value as it is spelt."""
    if isinstance(member.value, str):
        return member.value
    token = text[member.value_start : member.end]
    return "" if token in ("null", "NaN") else token


def _check_size(n_rows: int, n_columns: int) -> None:
    check_shape(n_rows, n_columns, 0)
    if n_rows * n_columns > MAX_JSON_CELLS:
        raise TableError(
            f"{n_rows:,} records with {n_columns:,} different keys are more than the limit of {MAX_JSON_CELLS:,} "
            "cells. Split the file, or save it as Parquet."
        )


def _column(keys: Keys, cells: dict[int, str], n_rows: int, place: int) -> Column:
    try:
        stored = pa.array(cells.values(), pa.string())
    except UnicodeEncodeError:  # Half an emoji, as when a message was cut short.
        stored = pa.array([_SURROGATE.sub("\ufffd", cell) for cell in cells.values()], pa.string())
    column = Column(_SURROGATE.sub("\ufffd", ".".join(keys)), pa.chunked_array([stored]), place=place)
    return column if len(cells) == n_rows else replace(column, rows=np.fromiter(cells, int)).dense(n_rows, "")
