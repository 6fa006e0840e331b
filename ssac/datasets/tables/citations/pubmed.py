"""Reads PubMed's own format, which is also called MEDLINE and saved as .nbib."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.citations.names import TYPE
from ssac.datasets.tables.citations.records import export_table, first_filled, with_year
from ssac.datasets.tables.citations.tagged import TaggedLines
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Dialect, Table

_TAG = re.compile(r"([A-Z]{2,4})\s{0,2}[-\u2013](?=\s|$)")
_CHOICES = {
    "title": ("TI", "BTI", "TT"),
    "abstract": ("AB", "OAB"),
    "authors": ("FAU", "AU", "CN"),
    "journal": ("JT", "TA", "BTI"),
}
_NAMES = {
    "PMID": "accession_number",
    "MH": "keywords",
    "OT": "keywords",
    "DP": "date",
    "VI": "volume",
    "IP": "number",
    "PG": "start_page",
    "TA": "alternate_title1",
    "TT": "translated_title",
    "IS": "issn",
    "AD": "author_address",
    "LA": "language",
    "PT": "type_of_work",
    "PB": "publisher",
    "PL": "place_published",
    "GN": "notes",
}


def read(data: bytes, dialect: Dialect) -> Table:
    lines = TaggedLines.of(data, _TAG)
    is_start = lines.tagged("PMID")
    if not is_start.any():
        raise TableError("it is empty of PubMed records, which start with a line such as `PMID- 123`. Export again.")
    records = is_start.cumsum() - 1
    if (lost := lines.tagged("TI") & (records < 0)).any():
        raise TableError(f"line {lost.argmax() + 1} is in no record. Add the line `PMID- ` before its record.")
    lines.refuse_second("TI", records, "PMID- ")
    fields = lines.fields(records)[0]
    is_book = np.bincount(fields.records[fields.named("BTI")], minlength=fields.n_records) > 0
    cells = fields.preferring(_CHOICES).renamed({tag: f"pubmed_{tag}" for tag in lines.tags} | _NAMES).cells()
    cells[TYPE] = pa.chunked_array([np.where(is_book, "BOOK", "JOUR")], pa.string())
    if ids := [cells[name] for name in ("pubmed_AID", "pubmed_LID") if name in cells]:
        dois = (pc.extract_regex(column, r"(?:^|; )(?P<doi>10\.\S+) \[doi\]") for column in ids)
        cells["doi"] = first_filled([pc.struct_field(found, "doi") for found in dois])
    return export_table(with_year(cells, ["date"]), np.flatnonzero(is_start) + 1, dialect)
