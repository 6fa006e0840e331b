"""Finds the parts of a citation in any table, by the names that databases and screening tools give their columns."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.citations.names import TYPE
from ssac.datasets.tables.table import Table

SOURCE_FILE = "source_file"
"""The column that says which of several files a row came from."""

# Each field's column names, the best first, as `name_key` spells them.
_NAMES = {
    "title": "title primarytitle articletitle documenttitle itemtitle ti t1",
    "abstract": "abstract notesabstract abstractnote ab n2",
    "keywords": "keywords keyword authorkeywords indexkeywords keywordsplus meshterms manualtags automatictags kw de",
    "authors": "authors author firstauthors authornames authorfullnames au a1",
    "year": "year publicationyear pubyear publishedyear py y1 publicationdate date datepublished da",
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
    columns: dict[str, list[int]] = {}
    for field, _, j in _named_fields(tuple(table.given_names)):
        if not table.columns[j].is_gene:
            columns.setdefault(field, []).append(j)
    return columns


@lru_cache(maxsize=1)
def _named_fields(names: tuple[str, ...]) -> list[tuple[str, int, int]]:
    """Kept, since a command asks many times and a table may have thousands of names."""
    return sorted((*_PLACES[key], j) for j, key in enumerate(map(name_key, names)) if key in _PLACES)


def citation_field(table: Table, field: str) -> np.ndarray:
    """One of `FIELDS` for each row, as Python strings, from the best column that has it. Empty where none does.

    A year is four digits, and a DOI is in lower case with no address before it. The rest are as they are spelt.
    """
    values = pa.chunked_array([pa.repeat("", table.n_rows)])
    for j in citation_columns(table).get(field, []):
        cells = first_match(table.trimmed(j), field) if field in _PATTERNS else table.trimmed(j)
        values = pc.if_else(pc.equal(values, ""), cells, values)
    return values.to_numpy()


def first_match(cells: pa.ChunkedArray, field: str) -> pa.ChunkedArray:
    """The year or the DOI within each cell."""
    if field == "doi":
        cells = pc.replace_substring(pc.utf8_lower(cells), "%2f", "/")
    return pc.struct_field(pc.extract_regex(cells, _PATTERNS[field]), "value").fill_null("")


def is_citations(table: Table) -> bool:
    """Whether it has titles and abstracts, or is an export, or was made from one."""
    found = citation_columns(table).keys()
    return {"title", "abstract"} <= found or (table.has(TYPE) and bool({"title", "abstract"} & found))


def with_common_names(table: Table) -> Table:
    """A table of citations with its columns named as an export's are: `Source title` becomes `journal`."""
    if not is_citations(table) and not {"title", "doi"} <= citation_columns(table).keys():
        return table
    columns = list(table.columns)
    for field, (j, *_) in citation_columns(table).items():
        name = {"issue": "number", "pages": "start_page"}.get(field, field)
        is_date = field == "year" and "date" in name_key(table.given_names[j])
        if not is_date and (not table.has(name) or table.given_names[j].lower() == name):
            columns[j] = replace(columns[j], header=name)
    return replace(table, columns=columns)


def name_key(name: str) -> str:
    """A name with no case, space or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())
