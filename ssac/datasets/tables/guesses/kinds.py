"""Decides what each column holds."""

import re
from collections.abc import Mapping
from itertools import compress

import numpy as np
import pyarrow.compute as pc

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.types import Bools, Floats
from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.numbers import parse_numbers
from ssac.datasets.tables.table import Table

KINDS = ("numeric", "nominal", "text", "date", "identifier", "empty")
MAX_LEVELS = 1000
_FEW_VALUES = 10

_ID_NAME = re.compile(
    r"(?i:^(?:row|index|pmid|pmcid|doi|url|issn|isbn|uuid|unnamed: 0|__index_level_\d+__)$"
    r"|(?:^|[\W_])id$|^id[\W_])|[a-z]I[Dd]$"
)
_SERIAL_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:sample|patient|subject|participant|respondent|record|case|key|code|no|nr|number)"
    r"(?:id)?\.?$"
)
_DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datum|dob|timestamp)(?:$|[\W_\d]))|[a-z]Date$")
_TEXT_NAME = re.compile(r"(?i)title|abstract|keywords|text")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d\d(?:\d\d)?|(?:19|20)\d\d-[01]\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[-, /]*\d{{2,4}}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|{_MONTH}[- ]\d{{4}}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?"
_DATE = rf"(?i)^(?:(?:[a-z]{{3,9}},? )?(?:{_DAY})(?:[t, ]+{_TIME})?|{_TIME})$"


def column_kinds(table: Table, overrides: Mapping[str, str] | None = None) -> list[str]:
    """One of `KINDS` for each column. `overrides` gives the kind of a column by its name."""
    kinds = {j: column.kind for j, column in enumerate(table.columns) if column.kind and not _may_be_id(column)}
    for name, kind in (overrides or {}).items():
        if kind not in KINDS:
            raise SsacError(f"{kind!r} is not a kind of column. {did_you_mean(kind, KINDS)}")
        kinds[table.find(name)] = kind
    unknown = [j for j in range(len(table.columns)) if j not in kinds]
    numeric, doubtful = _first_look(table, unknown)
    kinds |= dict.fromkeys(numeric, "numeric")
    for j, values, unread in table.parsed(doubtful):
        if found := _kind_of_numbers(table, j, values, unread):
            kinds[j] = found
    return [kinds.get(j) or _kind_of_words(table, j) for j in range(len(table.columns))]


def _may_be_id(column: Column) -> bool:
    """A file that declares an id as numeric says only how it is stored."""
    return column.kind == "numeric" and column.rows is None and bool(_ID_NAME.search(column.header))


def _first_look(table: Table, js: list[int]) -> tuple[list[int], list[int]]:
    """The columns that their first rows prove numeric, and those that may be.

    The rest start with mostly words, or with a code such as 01003.
    """
    if not js or not table.n_rows:
        return [], js
    n_rows = min(table.n_rows, 1000, max(25, 200_000 // len(js)))
    cells = joined([table.spelt(j, n_rows) for j in js])
    values, unread = (part.reshape(-1, n_rows) for part in parse_numbers(cells, table.decimal, table.gaps))
    padded = pc.match_substring_regex(cells, r"^ *0\d+ *$").to_numpy().reshape(-1, n_rows)
    possible = ~padded.any(axis=1) & (unread.sum(axis=1) <= n_rows / 2)
    values = np.sort(np.where(unread, np.nan, values))
    varied = np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1) >= _FEW_VALUES
    telling_name = np.array([_may_count_rows(table, j) or bool(_DATE_NAME.search(table.names[j])) for j in js])
    proven = possible & varied & ~unread.any(axis=1) & ~telling_name
    return list(compress(js, proven)), list(compress(js, possible & ~proven))


def _may_count_rows(table: Table, j: int) -> bool:
    return j == 0 or bool(_ID_NAME.search(table.names[j]) or _SERIAL_NAME.search(table.names[j]))


def _kind_of_numbers(table: Table, j: int, values: Floats, unread: Bools) -> str | None:
    """None if the column is not one of numbers after all."""
    known, name = values[~np.isnan(values)], table.names[j]
    if n_words := np.count_nonzero(unread):
        # A few words among many values are slips, which `numbers` points out. Among few values, they are levels.
        few_values = len(np.unique(known)) <= min(_FEW_VALUES, len(known) / 2)
        if n_words > len(known) / 3 or few_values or _ID_NAME.search(name):
            return None
    if not len(known):
        return "empty"
    if _DATE_NAME.search(name) and known.min() > 3000:  # A spreadsheet's serial number, or 20240131; not a year.
        return "date"
    if not _may_count_rows(table, j) or (known != known.round()).any():
        return "numeric"
    n_values = len(np.unique(known))
    if _ID_NAME.search(name):
        return _kind_of_ids(n_values, len(known))
    counts_rows = n_values >= 10 and np.ptp(known) == n_values - 1 and known.min() in (0, 1)
    return "identifier" if n_values == table.n_rows and (_SERIAL_NAME.search(name) or counts_rows) else "numeric"


def _kind_of_words(table: Table, j: int) -> str:
    cells = table.trimmed(j)
    lengths = pc.binary_length(cells).to_numpy()
    filled = np.flatnonzero(lengths)
    if not len(filled):
        return "empty"
    sample = pc.unique(cells.slice(0, filled[:1000][-1] + 1).take(filled[:1000]))
    if pc.match_substring_regex(sample, _DATE).true_count >= 0.8 * len(sample):
        return "date"
    if pc.match_substring_regex(sample, r"^-?\d+[.,]\d+$").true_count >= max(0.8 * len(sample), 10):
        return "numeric"  # With the other decimal mark, which `numbers` points out.
    n_words = pc.mean(pc.count_substring_regex(sample, r"\S+|\p{Han}")).as_py()
    if (n_words >= 8 and len(sample) > 10) or (n_words > 1 and _TEXT_NAME.fullmatch(table.names[j])):
        return "text"
    n_values = pc.count_distinct(cells).as_py() - (len(filled) < len(cells))
    if _ID_NAME.search(table.names[j]):
        return _kind_of_ids(n_values, len(filled))
    if n_words >= 3 and n_values > min(50, len(filled) / 2):
        return "text"
    all_differ = n_values >= max(0.9 * len(filled), min(max(table.n_rows, 3), 8))
    return "identifier" if all_differ or n_values > MAX_LEVELS else "nominal"


def _kind_of_ids(n_values: int, n_filled: int) -> str:
    """A `region_id` with a few values is a category."""
    return "identifier" if n_values > min(50, n_filled / 2) else "nominal"
