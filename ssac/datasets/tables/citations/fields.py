"""Finds the parts of a citation in any table, by the names that databases and screening tools give their columns."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.table import Table

SOURCE_FILE = "source_file"
"""The column that says which of several files a row came from."""

# Each field's column names, the best first, with no case, space or punctuation.
_NAMES = {
    "title": "title primarytitle articletitle documenttitle itemtitle ti t1",
    "abstract": "abstract notesabstract abstractnote ab n2",
    "keywords": "keywords keyword authorkeywords indexkeywords keywordsplus meshterms manualtags automatictags kw de",
    "authors": "authors author firstauthors authornames authorfullnames au a1",
    "year": "year publicationyear pubyear publishedyear py y1 date publicationdate datepublished da",
    "doi": "doi itemdoi doilink do di",
    "journal": "journal journalname secondarytitle sourcetitle publicationtitle journalbook "
    "alternatetitle3 alternatetitle2 alternatetitle1 jo jf t2 so",
    "volume": "volume journalvolume vl",
    "issue": "issue number journalissue is",
    "pages": "pages startpage pagestart sp bp",
}
FIELDS = tuple(_NAMES)
_PLACES = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
_PATTERNS = {
    "year": r"(?:^|\D)(?P<value>(?:1[5-9]|20)\d\d)(?:\D|[01]\d[0-3]\d|$)",
    "doi": r"(?P<value>10\.\d{4,9}/\S*[^\s.,;])",
}


def citation_columns(table: Table) -> dict[str, list[int]]:
    """For each of `FIELDS` that the table has, the columns that may hold it, the best first."""
    found = sorted((*_PLACES[key], j) for j, name in enumerate(table.given_names) if (key := _key(name)) in _PLACES)
    columns: dict[str, list[int]] = {}
    for field, _, j in found:
        columns.setdefault(field, []).append(j)
    return columns


def citation_field(table: Table, field: str) -> np.ndarray:
    """One of `FIELDS` for each row, as Python strings, from the best column that has it. Empty where none does.

    A year is four digits, and a DOI is in lower case with no address before it. The rest are as they are spelt.
    """
    values = pa.chunked_array([pa.repeat("", table.n_rows)])
    for j in citation_columns(table).get(field, []):
        cells = table.trimmed(j)
        if field == "doi":
            cells = pc.replace_substring(pc.utf8_lower(cells), "%2f", "/")
        if pattern := _PATTERNS.get(field):
            cells = pc.struct_field(pc.extract_regex(cells, pattern), "value").fill_null("")
        values = pc.if_else(pc.equal(values, ""), cells, values)
    return values.to_numpy()


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
