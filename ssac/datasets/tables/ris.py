"""Reads and writes RIS, the export format of reference managers. A record is a row, and a tag a column."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import IO

import numpy as np
from rispy import LIST_TYPE_TAGS, TAG_KEY_MAPPING

from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses.decimal import shown_decimal
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.streams import lines_of
from ssac.datasets.tables.table import Dialect, Table

Field = dict[int, str]
"""By number, the line with the tag and the lines that continue it."""

_FIELD = re.compile(r"\ufeff?([A-Z][A-Z0-9])(?:\s\s[-\u2013]|\s-(?:\s|$))(.*)")
_OWN_NOTE = re.compile(r"ssac \[(.+?)\]: ?(.*)")
_DECISIONS = {"ASReview_relevant": "1", "ASReview_irrelevant": "0", "ASReview_not_seen": ""}
_SYNONYMS = {"T1": "title", "N2": "abstract", "A1": "authors"}
_TAGS = {name: tag for tag, name in TAG_KEY_MAPPING.items() if tag not in ("ER", "UK")}
_END = "ER  - "
_TYPE = TAG_KEY_MAPPING["TY"]
_TEXT_FIELDS = ("title", "abstract", "keywords")


@dataclass
class RisRecord:
    start: int
    """The number of its first line."""
    last: int = 0
    """The number of the line after which more fields may go."""
    fields: dict[str, list[Field]] = field(default_factory=dict)
    """By the name of their column."""
    is_closed: bool = False


@dataclass(frozen=True)
class RisOrigin:
    """The file that a table was read from."""

    data: bytes
    records: list[RisRecord]
    names: list[str]


def read(data: bytes, dialect: Dialect) -> Table:
    records = _records(data)
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    check_shape(len(records), len(names), 10 * len(records) * len(names))
    columns = [replace(_column(name, records), place=place) for place, name in enumerate(names)]
    newline = "\r\n" if b"\r\n" in data else "\n" if b"\n" in data else "\r"
    decimal = dialect.decimal or shown_decimal(joined([column.cells for column in columns if not column.kind]))
    dialect = replace(dialect, decimal=decimal, newline=newline)
    numbers = np.array([record.start for record in records])
    return Table(columns, numbers, dialect=dialect, origin=RisOrigin(data, records, names))


def _records(data: bytes) -> list[RisRecord]:
    """Tags between one record's ER and the next one's TY go with the first, unless the file starts with such tags."""
    runs = _runs(data)
    if not any(run.is_closed or _TYPE in run.fields for run in runs):
        raise TableError("it is empty of RIS records, which start with a line such as `TY  - JOUR`. Export again.")
    records: list[RisRecord] = []
    leading: RisRecord | None = None
    tags_lead = _is_stray(runs[0])
    for run in runs:
        if not _is_stray(run) or (tags_lead and run is runs[-1]):
            records.append(run)
            if leading:
                _adopt(run, leading)
            leading = None
        elif tags_lead:
            leading = run
        else:
            _adopt(records[-1], run)
    return records


def _runs(data: bytes) -> list[RisRecord]:
    """The stretches of tags, each of which ends at ER or before TY."""
    runs: list[RisRecord] = []
    current: Field = {}
    for number, line in enumerate(lines_of(data), 1):
        line = line.rstrip()
        if not (match := _FIELD.match(line)):
            if current and line:
                current[number] = line
        elif match[1] == "ER":
            if current:
                runs[-1].is_closed, runs[-1].last = True, number - 1
            current = {}
        else:
            if match[1] == "TY" or not current:
                runs.append(RisRecord(number))
            current = {number: line.lstrip("\ufeff")}
            runs[-1].fields.setdefault(_name_and_value(match)[0], []).append(current)
        if current and line:
            runs[-1].last = number
    return runs


def _is_stray(run: RisRecord) -> bool:
    return not run.is_closed and _TYPE not in run.fields


def _adopt(record: RisRecord, stray: RisRecord) -> None:
    """Outside a record, a line with no tag continues nothing: it is a link, or the next record's number."""
    for name, fields in stray.fields.items():
        record.fields.setdefault(name, []).extend(dict(islice(lines.items(), 1)) for lines in fields)


def _name_and_value(line: re.Match[str]) -> tuple[str, str]:
    """Notes also carry the columns that RIS has no tag for, and ASReview's decisions."""
    tag, value = line[1], line[2].strip()
    if tag == "N1" and (note := _OWN_NOTE.fullmatch(value)):
        return note[1], note[2]
    if tag == "N1" and value in _DECISIONS:
        return "included", _DECISIONS[value]
    return _SYNONYMS.get(tag) or TAG_KEY_MAPPING.get(tag, tag), value


def _column(name: str, records: list[RisRecord]) -> Column:
    originals = np.fromiter((record.fields.get(name, ()) for record in records), object, len(records))
    cells = ["; ".join(map(_value, fields)) for fields in originals]
    # A volume, a page or a note says nothing of a record's subject.
    kind = "text" if name in _TEXT_FIELDS else "identifier" if name in _TAGS or len(name) == 2 else None
    return replace(Column.of(name, cells), kind=kind, originals=originals)


def _value(lines: Field) -> str:
    first, *others = lines.values()
    match = _FIELD.match(first)
    assert match
    return " ".join([_name_and_value(match)[1], *map(str.strip, others)]).strip()


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table = table.with_skipped(only_empty=True).dense()
    text = _edited_file(table, table.origin) if isinstance(table.origin, RisOrigin) else _new_file(table)
    with io.TextIOWrapper(stream, table.dialect.encoding, newline="") as out:
        out.writelines(text)


def _edited_file(table: Table, origin: RisOrigin) -> Iterator[str]:
    """The file's own lines, but for the fields that changed. New fields go last in their record."""
    dropped: set[int] = set()
    inserted: dict[int, list[str]] = defaultdict(list)
    for place in set(range(len(origin.names))) - {column.place for column in table.columns}:
        dropped.update(n for record in origin.records for n in _line_numbers(record, origin.names[place]))
    for j, column in enumerate(table.columns):
        name = None if column.place is None else origin.names[column.place]
        originals = column.originals if column.header == name else None
        for row, (record, cell) in enumerate(zip(origin.records, table.spelt(j).to_pylist(), strict=True)):
            if originals is None or originals[row] is None:
                old = _line_numbers(record, name) if name else []
                dropped.update(old)
                inserted[old[0] if old else record.last] += _new_lines(table.names[j], cell, first=row == 0)
    for record in origin.records:
        if not record.is_closed:  # Other programs would drop it.
            inserted[record.last].append(_END)
    newline = table.dialect.newline
    for number, line in enumerate(lines_of(origin.data), 1):
        new = inserted.get(number, ())
        if number not in dropped:
            yield line + newline if new and not line.endswith(("\r", "\n")) else line
        yield from (text + newline for text in new)


def _line_numbers(record: RisRecord, name: str) -> list[int]:
    return [number for lines in record.fields.get(name, ()) for number in lines]


def _new_file(table: Table) -> Iterator[str]:
    columns = {name: _fields(table, j) for j, name in enumerate(table.names)}
    types = columns.pop(_TYPE, [[]] * table.n_rows)
    for reference_type, *fields in zip(types, *columns.values(), strict=True):
        for line in chain(reference_type or ["TY  - JOUR"], *fields, [_END, ""]):
            yield line + table.dialect.newline


def _fields(table: Table, j: int) -> list[list[str]]:
    """For each record, the lines that hold the column's cell."""
    originals = table.columns[j].originals if table.dialect.extension == ".ris" else None
    return [
        [line for lines in originals[row] for line in lines.values()]
        if originals is not None and originals[row]
        else _new_lines(table.names[j], cell, first=row == 0)
        for row, cell in enumerate(table.spelt(j).to_pylist())
    ]


def _new_lines(name: str, cell: str, first: bool) -> list[str]:
    """A blank is written in the first record only, so that a column with no values survives."""
    if not (cell or first):
        return []
    cell = re.sub(r"[\r\n]+", " ", cell)
    if not (tag := _TAGS.get(name.lower())):
        return [f"N1  - ssac [{name}]: {cell}"]
    if tag == "TY" and not cell:
        return []
    return [f"{tag}  - {value}" for value in (cell.split("; ") if tag in LIST_TYPE_TAGS else [cell])]
