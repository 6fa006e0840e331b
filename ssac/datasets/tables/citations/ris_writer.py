"""Writes RIS. A field that was read from RIS, and has not changed, keeps its own lines."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

import numpy as np
from rispy import LIST_TYPE_TAGS, TAG_KEY_MAPPING

from ssac.datasets.tables.citations.decisions import MARKS, as_binary
from ssac.datasets.tables.citations.fields import with_common_names
from ssac.datasets.tables.citations.names import INCLUDED, TAGS, TYPE
from ssac.datasets.tables.citations.ris_reader import RisOrigin
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.table import Table

_END = "ER  - "
_PROVIDER_HEADER = re.compile(rb"Record #\d+ of \d|(?i:Provider|Database|Content|Tagformat): ?")


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table = table.with_skipped(only_empty=True).dense()
    if isinstance(table.origin, RisOrigin):
        text = _edited_file(table, table.origin, keeps_headers=in_place or not table.has_decisions)
    else:
        text = _new_file(with_common_names(table))
    with io.TextIOWrapper(stream, table.dialect.encoding, newline="") as out:
        out.writelines(text)


def _edited_file(table: Table, origin: RisOrigin, keeps_headers: bool) -> Iterator[str]:
    """The file's own lines, but for the fields that changed. New fields go last in their record."""
    is_kept = np.zeros((len(origin.names) + 1, table.n_rows), bool)
    is_kept[-1] = True  # The lines that are in no field.
    in_use = {origin.columns[column.place] for column in table.columns if column.place is not None}
    inserted: dict[int, list[str]] = defaultdict(list)
    for j, column in enumerate(table.columns):
        is_changed, places = _is_changed(table, column), origin.lasts.copy()
        name = column.header if column.place is None else origin.columns[column.place]
        if name in origin.names and (column.place is not None or name not in in_use):
            code = origin.names.index(name)
            is_kept[code] |= ~is_changed
            old = np.flatnonzero(origin.codes == code)[::-1]
            places[origin.records[old]] = old
        rows = np.flatnonzero(is_changed)
        for place, lines in zip(places[rows].tolist(), _new_fields(table, j, rows), strict=True):
            inserted[place] += lines
    for last in origin.lasts[~origin.is_closed].tolist():  # Other programs would drop such a record.
        inserted[last].append(_END)
    dropped, start = set(np.flatnonzero(~is_kept[origin.codes, origin.records]).tolist()), 0
    dropped |= set() if keeps_headers else _provider_headers(origin)
    for line in sorted(dropped | {line for line, new in inserted.items() if new}):
        text = origin.data[start : origin.bounds[line + (line not in dropped)]].decode()
        yield text if not text or text.endswith(("\r", "\n")) else text + table.dialect.newline
        yield from (new + table.dialect.newline for new in inserted.get(line, ()))
        start = origin.bounds[line + 1]
    yield origin.data[start:].decode()


def _provider_headers(origin: RisOrigin) -> set[int]:
    """Lines such as `Provider: a library`, for which ASReview refuses a file."""
    outside = np.flatnonzero(origin.codes < 0)
    starts = zip(outside.tolist(), origin.bounds[outside].tolist(), strict=True)
    return {line for line, start in starts if _PROVIDER_HEADER.match(origin.data, start)}


def _is_changed(table: Table, column: Column) -> np.ndarray:
    """A column that was renamed, as `predicted (input)` is, has changed in every row."""
    originals = column.originals if table.dialect.extension == ".ris" else None
    if originals is None:
        return np.ones(table.n_rows, bool)
    return np.fromiter((not source or column.header not in source[0].columns for source in originals), bool)


def _new_file(table: Table) -> Iterator[str]:
    """A record starts with its type and has nothing after its end, whatever file it came from."""
    added: list[list[str]] = [[] for _ in range(table.n_rows)]
    sources: dict[int, tuple[RisOrigin, int]] = {}
    changed = {column.header: _is_changed(table, column) for column in table.columns}
    for j, column in enumerate(table.columns):
        rows = np.flatnonzero(is_changed := _is_changed(table, column))
        for row, lines in zip(rows.tolist(), _new_fields(table, j, rows), strict=True):
            added[row] += lines
        if column.originals is not None and len(sources) < table.n_rows:
            sources.update(zip(np.flatnonzero(~is_changed).tolist(), column.originals[~is_changed], strict=True))
    for row, lines in enumerate(added):
        if row in sources:
            origin, record = sources[row]
            lines = [
                text for name, text in origin.lines_of(record) if name in changed and not changed[name][row]
            ] + lines
        first = next((line for line in lines if line.startswith("TY") and line[2:3].isspace()), "TY  - JOUR")
        yield table.dialect.newline.join([first, *(line for line in lines if line is not first), _END, "", ""])


def _new_fields(table: Table, j: int, rows: np.ndarray) -> Iterator[list[str]]:
    """The lines for each of these rows. A blank is written in the first only, so that an empty column survives."""
    if not len(rows):
        return
    name, tag = table.names[j], _tag(table, table.names[j])
    for row, cell in zip(rows.tolist(), table.spelt(j).take(rows).to_pylist(), strict=True):
        cell = re.sub(r"[\r\n]+", " ", cell)
        if not cell and (row or tag == "TY"):
            yield []
        elif tag:
            yield [f"{tag}  - {value}" for value in (cell.split("; ") if tag in LIST_TYPE_TAGS else [cell])]
        elif name.lower() == INCLUDED:
            cell = "" if cell in table.gaps_of(j) else cell
            mark = [f"N1  - {MARKS[as_binary(cell)]}"]
            yield mark if cell in MARKS else [*mark, f"N1  - ssac [{INCLUDED}]: {cell}"]
        else:
            yield [f"N1  - ssac [{name}]: {cell}"]


def _tag(table: Table, name: str) -> str | None:
    """A tag that has no name is its column's name, in a table that came from RIS."""
    is_unnamed = re.fullmatch("[A-Z][A-Z0-9]", name) and name not in TAG_KEY_MAPPING and table.has(TYPE)
    return name if is_unnamed else TAGS.get(name.lower())
