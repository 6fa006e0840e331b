"""Reads RIS, the export format of reference managers. A record is a row, and a tag a column.

rispy gives the tags' names. Its parser drops a record with no end, and keeps no places by which to write a file back.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rispy import TAG_KEY_MAPPING

from ssac.core.types import Bools, Ints
from ssac.datasets.tables.citations.decisions import (
    MARKS,
    as_binary,
    mentions,
    note_columns,
    noted_decisions,
)
from ssac.datasets.tables.citations.names import INCLUDED, TAGS
from ssac.datasets.tables.citations.records import Cells, RecordFields, first_filled, kind_of, with_year
from ssac.datasets.tables.citations.tagged import TaggedLines
from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses.decimal import shown_decimal
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Dialect, Table

_TAG = re.compile(r"([A-Z][A-Z0-9])(?:\s\s[-\u2013]|\s-(?=\s|$))")
_OWN_NOTE = r"^(?:ssac \[(?P<name>.+?)\]: ?(?P<value>.*)|<p>ssac \[(?P<name_p>.+?)\]: ?(?P<value_p>.*)</p>)$"
_CHOICES = {
    "title": ("TI", "T1", "CT", "BT"),
    "abstract": ("AB", "N2"),
    "authors": ("AU", "A1"),
    "journal": ("T2", "JF", "JO", "JA"),
}
_LINKED_DOI = r"(?:^|doi\.org/)(?P<doi>10\.\d{4,9}/\S*[^\s;])"
_NO_RECORDS = "it is empty of RIS records, which start with a line such as `TY  - JOUR`. Export again."
_FULL_DATE = "publication_date"


@dataclass(frozen=True, eq=False)
class RisOrigin:
    """The file that a table was read from. Lines count from 0."""

    data: bytes
    bounds: Ints
    """The byte at which each line starts, and the end of the last."""
    names: list[str]
    codes: Ints
    """For each line, its column's index among `names`, and -1 if it is in no field."""
    records: Ints
    """Each line's record, and -1 for none."""
    lasts: Ints
    """For each record, the line after which more fields may go."""
    is_closed: Bools
    columns: list[str]
    """The names of the table's columns, of which `year`, `doi` and `included` may have no lines of their own."""

    def lines_of(self, record: int) -> Iterator[tuple[str, str]]:
        """The lines of a record's fields, each with its column's name."""
        lines, starts = self._by_record
        lines = lines[starts[record] : starts[record + 1]]
        parts = (self.codes[lines], self.bounds[lines], self.bounds[lines + 1])
        for code, start, stop in zip(*(part.tolist() for part in parts), strict=True):
            yield self.names[code], self.data[start:stop].decode().lstrip("\ufeff").rstrip("\r\n")

    @cached_property
    def _by_record(self) -> tuple[Ints, Ints]:
        lines = np.flatnonzero(self.records >= 0)
        return lines, self.records[lines].searchsorted(np.arange(len(self.lasts) + 1))


def read(data: bytes, dialect: Dialect) -> Table:
    lines = TaggedLines.of(data, _TAG)
    records, firsts, lasts, is_closed = _records(lines)
    fields, field_of_line = lines.fields(records, listed=("KW", "UR"))
    bounds = lines.bounds
    del lines  # The columns can then reuse the memory of its text.
    fields = _with_own_notes(_with_years(fields).preferring(_CHOICES).renamed(TAG_KEY_MAPPING))
    cells = fields.cells()
    if "title" in cells:
        cells = with_year(cells, [_FULL_DATE, "publication_year", "date"])
        cells = _with_doi(cells)
    codes = np.append(fields.codes, -1)[field_of_line]
    origin = RisOrigin(data, bounds, fields.names, codes, records, lasts, is_closed, list(cells | {INCLUDED: None}))
    originals = np.fromiter(zip(repeat(origin), range(len(firsts))), object, len(firsts))
    columns = [Column(name, cells[name], _kind(name), originals=originals) for name in cells]
    table = _with_included(Table(columns, firsts + 1, dialect=dialect, origin=origin), originals)
    newline = "\r\n" if b"\r" in data and b"\r\n" in data else "\n" if b"\n" in data else "\r"
    decimal = dialect.decimal or shown_decimal(joined([column.cells for column in table.columns if not column.kind]))
    columns = [replace(column, place=place) for place, column in enumerate(table.columns)]
    return replace(table, columns=columns, dialect=replace(dialect, decimal=decimal, newline=newline))


def _with_doi(cells: Cells) -> Cells:
    """EBSCO gives a DOI as L3, and some others only as a link."""
    links = (pc.extract_regex(cells[name], _LINKED_DOI) for name in ("L3", "urls") if name in cells)
    found = [pc.struct_field(dois, "doi") for dois in links if dois.null_count < len(dois)]
    return cells | {"doi": first_filled([cells.get("doi", found[0]), *found])} if found else cells


def _kind(name: str) -> str | None:
    return kind_of(name) if name in TAGS or name == _FULL_DATE or re.fullmatch("[A-Z][A-Z0-9]", name) else None


def _records(lines: TaggedLines) -> tuple[Ints, Ints, Ints, Bools]:
    """Each line's record, or -1; and each record's first line, its last before ER, and whether it has an ER.

    A run of tags ends at ER or before TY. One with neither goes with the record above, as Ovid writes it, unless the
    file starts with such a run.
    """
    if not lines.tagged("TY", "ER").any() or lines.tagged("", "ER").all():
        raise TableError(_NO_RECORDS)
    tagged = np.flatnonzero(lines.codes)
    is_end, is_type = lines.tagged("ER")[tagged], lines.tagged("TY")[tagged]
    is_start = ~is_end & (is_type | np.append(True, is_end[:-1]))
    is_last = ~is_end & np.append((is_start | is_end)[1:], True)
    runs = np.full(len(lines.codes), -1)
    runs[tagged[~is_end]] = is_start.cumsum()[~is_end] - 1
    is_closed = np.append(is_end[1:], False)[is_last]
    is_record = is_closed | is_type[is_start]
    tags_lead = not is_record[0]
    titled = runs[lines.tagged("TI", "T1")]
    is_record[titled[titled == len(is_record) - 1] if tags_lead else titled] = True
    if not is_record.any():
        raise TableError(_NO_RECORDS)
    # Outside a record, a line with no tag continues nothing: it is a link, or the next record's number.
    n_blanks, goes_on = lines.is_blank.cumsum(), np.append(is_record, False)[runs[lines.owners]] & ~lines.is_blank
    goes_on &= ~np.isin(lines.owners, tagged[is_last][~is_closed]) | (n_blanks == n_blanks[lines.owners])
    runs = np.where(goes_on, runs[lines.owners], runs)
    records = np.append(np.minimum(is_record.cumsum() + (tags_lead & ~is_record), is_record.sum()) - 1, -1)[runs]
    lasts = np.zeros(len(is_record), np.intp)
    lasts[runs[runs >= 0]] = np.flatnonzero(runs >= 0)
    return records, tagged[is_start][is_record], lasts[is_record], is_closed[is_record]


def _with_years(fields: RecordFields) -> RecordFields:
    """`2020///` is a year. A whole date keeps a column of its own."""
    dates = np.flatnonzero(fields.named("PY", "Y1"))
    values, is_py = fields.values.take(dates), fields.named("PY")[dates]
    is_year = pc.match_substring_regex(values, r"^\d{4}/*$").to_numpy(zero_copy_only=False)
    is_whole = pc.match_substring_regex(values, r"\d{4}").to_numpy(zero_copy_only=False) & ~is_year
    has_py = np.bincount(fields.records[dates[is_py & ~is_whole]], minlength=fields.n_records) > 0
    is_year &= is_py | ~has_py[fields.records[dates]]
    codes = fields.codes.copy()
    codes[dates[is_py & is_whole]], codes[dates[~is_py & is_year]] = len(fields.names), len(fields.names) + 1
    is_slashed = is_year & (pc.binary_length(values).to_numpy() > 4)
    years = pc.utf8_slice_codeunits(values.filter(is_slashed), 0, 4)
    return _with_values(fields, dates[is_slashed], years).recoded([*fields.names, _FULL_DATE, "PY"], codes)


def _with_own_notes(fields: RecordFields) -> RecordFields:
    """Notes also carry the columns that RIS has no tag for. One that is only ASReview's mark is no note."""
    notes = np.flatnonzero(fields.named("notes"))
    values, codes = fields.values.take(notes), fields.codes.copy()
    codes[notes[pc.is_in(values, pa.array(MARKS.values())).to_numpy(zero_copy_only=False)]] = len(fields.names)
    found = pc.extract_regex(values, _OWN_NOTE)
    own, found = notes[found.is_valid().to_numpy(zero_copy_only=False)], found.drop_null()
    names, values = (pc.binary_join_element_wise(found.field(n), found.field(f"{n}_p"), "") for n in ("name", "value"))
    names = pc.dictionary_encode(names)
    codes[own] = len(fields.names) + 1 + names.indices.to_numpy()
    return _with_values(fields, own, values).recoded([*fields.names, INCLUDED, *names.dictionary.to_pylist()], codes)


def _with_values(fields: RecordFields, places: Ints, values: pa.Array) -> RecordFields:
    if not len(places):
        return fields
    mask = np.zeros(len(fields.codes), bool)
    mask[places] = True
    return replace(fields, values=pc.replace_with_mask(fields.values, pa.array(mask), values))


def _with_included(table: Table, originals: np.ndarray) -> Table:
    """`included` holds ASReview's marks and ssac's own notes so far. A mark is the later, where they disagree."""
    j = next((j for j, column in enumerate(table.columns) if column.header == INCLUDED), None)
    notes = [table.columns[k].cells for k in [*note_columns(table), *([] if j is None else [j])]]
    noted = noted_decisions(notes)
    if j is None and not noted:
        return table
    cells = [""] * table.n_rows if j is None else table.columns[j].cells.to_pylist()
    for row in [] if j is None else mentions(table.columns[j].cells).tolist():
        cells[row] = "; ".join(part for part in cells[row].split("; ") if part not in MARKS.values())
    words = {"1": "1", "0": "0"} | {as_binary(word): word for word in dict.fromkeys(cells) if as_binary(word)}
    originals = originals.copy()
    for row, decision in noted.items():
        if decision.value and decision.value != as_binary(cells[row]):
            if cells[row] or not decision.is_marked:
                originals[row] = None
            cells[row] = words[decision.value]
    unmarked = [row for row, cell in enumerate(cells) if cell and not (row in noted and noted[row].is_marked)]
    originals[unmarked] = None  # So that the output has ASReview's mark.
    column = replace(Column.of(INCLUDED, cells), originals=originals)
    columns = [*table.columns, column] if j is None else [*table.columns[:j], column, *table.columns[j + 1 :]]
    return replace(table, columns=columns, has_decisions=True)
