"""Reads the plain text and the tab-delimited exports of Web of Science, which share their tags."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Ints
from ssac.datasets.tables import csv_reader
from ssac.datasets.tables.citations.names import TYPE
from ssac.datasets.tables.citations.records import RecordFields, export_table, with_year
from ssac.datasets.tables.citations.tagged import TaggedLines
from ssac.datasets.tables.column import joined
from ssac.datasets.tables.guesses.file_format import WOS_HEADER
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Dialect, Table

_TAG = re.compile(r"([A-Z][A-Z0-9])(?=\s|$)")
_LISTED = ("AU", "AF", "BA", "BF", "BE", "CA", "GP", "C1", "CR")
_TYPES = {"J": "JOUR", "B": "BOOK", "S": "SER", "C": "CONF", "P": "PAT"}
_CHOICES = {"authors": ("AF", "AU", "BF", "BA", "CA", "GP")}
_NAMES = {
    "TI": "title",
    "AB": "abstract",
    "DE": "keywords",
    "ID": "keywords",
    "PY": "year",
    "SO": "journal",
    "VL": "volume",
    "IS": "number",
    "BP": "start_page",
    "EP": "end_page",
    "DI": "doi",
    "UT": "accession_number",
    "PD": "date",
    "JI": "alternate_title1",
    "SN": "issn",
    "C1": "author_address",
    "LA": "language",
    "DT": "type_of_work",
    "PU": "publisher",
    "PI": "place_published",
}


def read(data: bytes, dialect: Dialect) -> Table:
    is_delimited = re.search(rb"(?:^|[\r\n])" + WOS_HEADER, data[: 2**16])
    fields, first_lines = _delimited(data, dialect) if is_delimited else _tagged(data)
    names = {tag: f"wos_{tag}" for tag in fields.names if _TAG.fullmatch(tag)} | _NAMES
    cells = fields.preferring(_CHOICES).renamed(names).cells()
    cells[TYPE] = pa.chunked_array([[_TYPES.get(code, "GEN") for code in cells["wos_PT"].to_pylist()]], pa.string())
    return export_table(with_year(cells, ["wos_EA"]), first_lines, dialect)


def _tagged(data: bytes) -> tuple[RecordFields, Ints]:
    lines = TaggedLines.of(data, _TAG)
    if not lines.tagged("PT").any():
        raise TableError("it is empty of Web of Science records, which start with a line such as `PT J`. Export again.")
    is_inside = ~lines.tagged("", "FN", "VR", "ER", "EF")[lines.owners]
    is_start = lines.tagged("PT") | (is_inside & ~np.append(False, is_inside[:-1]))
    is_inside &= np.arange(len(is_start)) >= lines.tagged("PT", "AU", "TI").argmax()  # A header may look like a tag.
    is_start &= is_inside
    records = np.where(is_inside, is_start.cumsum() - 1, -1)
    lines.refuse_second("TI", records, "PT J")
    return lines.fields(records, _LISTED)[0], np.flatnonzero(is_start) + 1


def _delimited(data: bytes, dialect: Dialect) -> tuple[RecordFields, Ints]:
    table = csv_reader.read(data.rstrip(b"\r\n"), replace(dialect, separator="\t", skip_rows=dialect.skip_rows or ()))
    if table.names[:1] != ["PT"]:
        raise TableError("its rows have more cells than its header. Export again.")
    is_record = pc.invert(pc.is_in(table.trimmed(0), pa.array(["PT", "\ufeffPT"]))).to_numpy()  # Joined files.
    is_record &= np.any([pc.not_equal(column.cells, "").to_numpy() for column in table.columns], axis=0)
    table = table.take(np.flatnonzero(is_record))
    if not table.n_rows:
        raise TableError("it has column names but is empty of data. Export again.")
    values = pc.utf8_trim_whitespace(joined([column.cells for column in table.columns])).combine_chunks()
    codes, records = np.divmod(np.arange(len(values)), table.n_rows)
    is_kept = np.array([name == "PT" or not _TAG.fullmatch(name) for name in table.names])[codes]
    is_kept |= pc.not_equal(values, "").to_numpy(zero_copy_only=False)
    fields = RecordFields(table.names, codes[is_kept], records[is_kept], values.filter(is_kept), table.n_rows)
    return fields, table.row_numbers
