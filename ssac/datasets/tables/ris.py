"""Reads and writes RIS, the export format of reference managers. A record is a row, and a tag a column."""

import io
import re
from collections import defaultdict
from dataclasses import replace
from typing import IO

import numpy as np
from rispy import LIST_TYPE_TAGS, TAG_KEY_MAPPING

from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses.decimal import shown_decimal
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.streams import lines_of
from ssac.datasets.tables.table import Dialect, Table

Record = dict[str, list[list[str]]]
"""For each column, its fields. A field is its first line, with the tag, and the lines that continue it."""

_FIELD = re.compile(r"\ufeff?([A-Z][A-Z0-9])(?:\s\s[-\u2013]|\s-(?:\s|$))(.*)")
_OWN_NOTE = re.compile(r"ssac \[(.+?)\]: ?(.*)")
_DECISIONS = {"ASReview_relevant": "1", "ASReview_irrelevant": "0", "ASReview_not_seen": ""}
_SYNONYMS = {"T1": "title", "N2": "abstract", "A1": "authors"}
_TAGS = {name: tag for tag, name in TAG_KEY_MAPPING.items() if tag not in ("ER", "UK")}
_TEXT_FIELDS = ("title", "abstract", "keywords")


def read(data: bytes, dialect: Dialect) -> Table:
    records, numbers = _records(data)
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(records), len(names), 10 * len(records) * len(names))
    columns = [_column(name, records) for name in names]
    newline = "\r\n" if b"\r\n" in data else "\n"
    decimal = dialect.decimal or shown_decimal(joined([column.cells for column in columns if not column.kind]))
    return Table(columns, np.array(numbers), dialect=replace(dialect, decimal=decimal, newline=newline))


def _records(data: bytes) -> tuple[list[Record], list[int]]:
    records: list[Record] = []
    numbers = []
    field: list[str] | None = None
    for number, line in enumerate(lines_of(data), 1):
        line = line.rstrip()
        if not (match := _FIELD.match(line)):
            if field and line:
                field.append(line)
        elif match[1] == "ER":
            field = None
        else:
            if match[1] == "TY" or not field:
                records.append(defaultdict(list))
                numbers.append(number)
            field = [line.lstrip("\ufeff")]
            records[-1][_name_and_value(match)[0]].append(field)
    if not records:
        raise TableError("it is empty of RIS records, which start with a line such as `TY  - JOUR`. Export again.")
    return records, numbers


def _name_and_value(field: re.Match[str]) -> tuple[str, str]:
    """Notes also carry the columns that RIS has no tag for, and ASReview's decisions."""
    tag, value = field[1], field[2].strip()
    if tag == "N1" and (note := _OWN_NOTE.fullmatch(value)):
        return note[1], note[2]
    if tag == "N1" and value in _DECISIONS:
        return "included", _DECISIONS[value]
    return _SYNONYMS.get(tag) or TAG_KEY_MAPPING.get(tag, tag), value


def _column(name: str, records: list[Record]) -> Column:
    originals = np.fromiter((record.get(name) for record in records), object, len(records))
    cells = ["; ".join(map(_value, fields or ())) for fields in originals]
    # A volume, a page or a note says nothing of a record's subject.
    kind = "text" if name in _TEXT_FIELDS else "identifier" if name in _TAGS or len(name) == 2 else None
    return replace(Column.of(name, cells), kind=kind, originals=originals)


def _value(field: list[str]) -> str:
    first = _FIELD.match(field[0])
    assert first
    return " ".join([_name_and_value(first)[1], *map(str.strip, field[1:])]).strip()


def write(table: Table, stream: IO[bytes], extension: str, in_place: bool) -> None:
    table = table.dense()
    columns = {name: _fields(table, j) for j, name in enumerate(table.names)}
    types = columns.pop("type_of_reference", [""] * table.n_rows)
    with io.TextIOWrapper(stream, table.dialect.encoding, newline=table.dialect.newline) as out:
        for reference_type, *fields in zip(types, *columns.values(), strict=True):
            out.write(f"{reference_type or 'TY  - JOUR' + chr(10)}{''.join(fields)}ER  - \n\n")


def _fields(table: Table, j: int) -> list[str]:
    """For each record, the lines that hold the column's cell."""
    column, name = table.columns[j], table.names[j]
    from_ris = table.dialect.extension == ".ris" and column.originals is not None
    originals = column.originals if from_ris else None
    fields = []
    for row, cell in enumerate(table.spelt(j).to_pylist()):
        if originals is not None and originals[row]:
            lines = [line for field in originals[row] for line in field]
        else:
            lines = _new_lines(name, re.sub(r"[\r\n]+", " ", cell), first=row == 0)
        fields.append("".join(f"{line}\n" for line in lines))
    return fields


def _new_lines(name: str, cell: str, first: bool) -> list[str]:
    """A blank is written in the first record only, so that a column with no values survives."""
    if not (cell or first):
        return []
    if not (tag := _TAGS.get(name.lower())):
        return [f"N1  - ssac [{name}]: {cell}"]
    if tag == "TY" and not cell:
        return []
    return [f"{tag}  - {value}" for value in (cell.split("; ") if tag in LIST_TYPE_TAGS else [cell])]
