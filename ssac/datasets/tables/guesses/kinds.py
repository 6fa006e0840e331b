"""Decides what each column holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.types import Bools, Floats
from ssac.core.wording import some
from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.decimal import lists_answers
from ssac.datasets.tables.guesses.layout import side_notes
from ssac.datasets.tables.guesses.text import count_words, read_words
from ssac.datasets.tables.guesses.vectors import read_lists
from ssac.datasets.tables.numbers import parse_numbers
from ssac.datasets.tables.table import Table
from ssac.datasets.tables.threads import in_order
from ssac.datasets.tables.vectors import is_number_list

KINDS = ("numeric", "nominal", "text", "vector", "date", "identifier", "note", "empty")
MAX_LEVELS = 1000
_FEW_VALUES = 10
_FIRST_ROWS = 40
_LEAST_LONG_ID = 1e6
_CHANCE_REPEATS = 7  # A measurement that should repeat a value this often fails to in one table of a thousand.

_ID_NAME = re.compile(
    r"(?i:^(?:row|index|pmid|pmcid|doi|url|issn|isbn|uuid|unnamed: 0|__index_level_\d+__)$"
    r"|(?:^|[\W_])id$|^id[\W_])|[a-z]I[Dd]$"
)
_SERIAL_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:sample|patient|subject|participant|respondent|record|case|key|code|no|nr|number)"
    r"(?:id)?\.?$"
)
_QUANTITY_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:year|age|day|week|month|hour|minute|second|time|dose|depth|wavelength)s?(?:$|[\W_])"
)
_LONG_ID_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:(?:tele)?phone|tel|mobile|fax|acct|account|card|ssn)(?:.?(?:no|nr|number))?$"
)
_POSTAL_NAME = re.compile(r"(?i)(?:^|[\W_])(?:zip|postal|post|plz)(?:[\W_]?code)?$")
_DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datum|dob|timestamp)(?:$|[\W_\d]))|[a-z]Date$")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d\d(?:\d\d)?|(?:19|20)\d\d-[01]\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[-, /]*\d{{2,4}}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|{_MONTH}[- ]\d{{4}}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?"
_DATE = rf"(?i)^(?:(?:[a-z]{{3,9}},? )?(?:{_DAY})(?:[t, ]+{_TIME})?|{_TIME})$"


class Kind(NamedTuple):
    name: str
    """One of `KINDS`."""
    reason: str = ""
    """What the column holds, if another kind is likely enough to tell the user."""
    flag: str = "--numeric"
    """The option for that other kind."""


_LISTS = Kind("nominal", "lists of answers (such as 1,3)")
_NOTE = Kind("note", "a few cells beyond an empty column", "--nominal")
_OF_LISTS = {
    "vectors": Kind("vector"),
    "whole numbers": Kind("vector", "lists of whole numbers", "--ignore"),
    "unequal": Kind("identifier", "lists of unequal length", "--text"),
}
_PLAIN = {name: Kind(name) for name in KINDS}


def column_kinds(table: Table, overrides: Mapping[str, str] | None = None) -> list[str]:
    """One of `KINDS` for each column. `overrides` gives the kind of a column by its name."""
    for kind in (overrides or {}).values():
        if kind not in KINDS:
            raise SsacError(f"{kind!r} is not a kind of column. {did_you_mean(kind, KINDS)}")
    given = {table.find(name): kind for name, kind in (overrides or {}).items()}
    return [kind.name for kind in guess_kinds(table, given)]


def guess_kinds(table: Table, given: Mapping[int, str]) -> list[Kind]:
    declared = {j: column.kind for j, column in enumerate(table.columns) if column.kind and not _may_be_id(column)}
    kinds = {j: _PLAIN[name] for j, name in (declared | dict(given)).items()}
    kinds = dict.fromkeys(side_notes(table), _NOTE) | kinds
    typed = (j for j, column in enumerate(table.columns) if not (j in kinds or column.is_text or column.is_number))
    kinds = {j: kind for j in typed if (kind := _kind_of_type(table.columns[j].cells))} | kinds
    numeric, doubtful = _first_look(table, [j for j in range(len(table.columns)) if j not in kinds])
    kinds |= dict.fromkeys(numeric, Kind("numeric"))
    for found in in_order(partial(_second_look, table), table.batches(doubtful)):
        kinds |= found
    return [kinds.get(j) or _kind_of_words(table, j) for j in range(len(table.columns))]


def kind_guesses(table: Table, kinds: list[Kind], js: Iterable[int]) -> list[Guess]:
    """A line for each reason among these columns. Lists beside decimal commas are too like numbers to guess."""
    names = defaultdict(list)
    for j in (j for j in js if kinds[j].reason):
        names[kinds[j]].append(table.names[j])
    if _LISTS in names and table.decimal == ",":
        raise SsacError(
            f"{table.path}: column {names[_LISTS][0]!r} may hold decimals, or {_LISTS.reason}. "
            f"Add {option('--numeric', names[_LISTS])} or {option('--nominal', names[_LISTS])}."
        )
    return [
        Guess(f"{kind.reason} in {some(found)}: taken as {kind.name}", _overrule(kind.flag, found))
        for kind, found in names.items()
    ]


def _overrule(flag: str, names: list[str]) -> str:
    return "--gap WORD, or --skip-rows ROWS if the words are in a summary" if flag == "--gap" else option(flag, names)


def _may_be_id(column: Column) -> bool:
    """A file that declares an id as numeric says only how it is stored."""
    return (
        column.kind == "numeric" and not column.is_gene and column.rows is None and bool(_ID_NAME.search(column.header))
    )


def _kind_of_type(cells: pa.ChunkedArray) -> Kind | None:
    if pa.types.is_temporal(cells.type):
        return Kind("date")
    if pa.types.is_dictionary(cells.type) or pa.types.is_boolean(cells.type):
        return Kind("nominal")
    if is_number_list(cells.type) and (reading := read_lists(cells)):
        return _OF_LISTS[reading]
    return Kind("identifier") if pa.types.is_nested(cells.type) else None


def _first_look(table: Table, js: list[int]) -> tuple[list[int], list[int]]:
    """The columns that their first rows prove numeric, and those that may be. The rest start with words."""
    if not js or not table.n_rows:
        return [], js
    n_rows = min(table.n_rows, _FIRST_ROWS)
    cells = _first_cells(table, js, n_rows)
    values, unread = (part.reshape(-1, n_rows) for part in parse_numbers(cells, table.decimal, table.gaps))
    possible = unread.sum(axis=1) <= 0.9 * n_rows
    for place in np.flatnonzero(~possible).tolist():  # Those words may be the column's own gaps.
        possible[place] = table.gaps_of(js[place]) != table.gaps
    values = np.sort(np.where(unread, np.nan, values))
    n_values = 1 + np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1)
    lows, highs = values[:, 0], np.fmax.reduce(values, axis=1)
    is_whole = np.count_nonzero(values > np.floor(values), axis=1) == 0
    widths = pc.binary_length(cells).to_numpy().reshape(-1, n_rows)
    padded = (widths > np.log10(np.fmax(highs, 1))[:, None] + 1).any(axis=1)
    one_width = ((widths == widths.max(axis=1, keepdims=True)) | (widths == 0)).all(axis=1)
    may_count = (n_values == n_rows) & (highs - lows < 10 * table.n_rows)
    may_be_codes = is_whole & (lows >= 0) & (padded | one_width | may_count | (highs >= 1e15))
    may_be_lists = (table.decimal == ",") & (lows >= 1) & (highs < 21)
    proven = (n_values > _FEW_VALUES) & ~unread.any(axis=1) & ~may_be_codes & ~may_be_lists
    proven = _with_plain_names(table, js, proven, is_whole)
    return list(compress(js, proven)), list(compress(js, possible & ~proven))


def _first_cells(table: Table, js: list[int], n_rows: int) -> pa.ChunkedArray:
    """As text, column after column. Numbers of one type are spelt in one call."""
    parts = []
    columns = (table.columns[j].dense(table.n_rows) for j in js)
    for number_type, alike in groupby(columns, lambda column: column.is_number and column.cells.type):
        if number_type:
            parts.append(Column("", joined([column.cells.slice(0, n_rows) for column in alike])).spelt(table.decimal))
        else:
            parts += [column.spelt(table.decimal, 0, n_rows) for column in alike]
    return joined(parts)


def _second_look(table: Table, batch: list[int]) -> dict[int, Kind]:
    """From all rows. Counts and ratings, of which there may be thousands, are told at once from ids and codes."""
    values, unread, _ = table.parse(batch)
    proven = np.zeros(len(batch), bool)
    if len(values) == len(batch) * table.n_rows > 0:  # None is sparse.
        by_column = values.reshape(len(batch), -1)
        first = np.sort(by_column[:, : 10 * _FIRST_ROWS])
        is_whole = np.count_nonzero(by_column > np.floor(by_column), axis=1) == 0
        proven = is_whole & (first[:, 0] < _LEAST_LONG_ID) & (first[:, 1:] == first[:, :-1]).any(axis=1)
        if proven.any() and not table.columns[batch[0]].is_number:
            cells = pc.utf8_ltrim_whitespace(joined([table.spelt(j) for j in batch]))
            is_padded = pc.starts_with(cells, "0").to_numpy() & (pc.binary_length(cells).to_numpy() > 1)
            proven &= ~is_padded.reshape(by_column.shape).any(axis=1)
        proven = _with_plain_names(table, batch, proven & ~unread.reshape(by_column.shape).any(axis=1), is_whole)
    return {
        j: _PLAIN["numeric"] if is_proven else _kind_of_numbers(table, j, values[own], unread[own])
        for (j, own), is_proven in zip(table.stretches(batch), proven.tolist(), strict=True)
    }


def _with_plain_names(table: Table, js: list[int], chosen: Bools, is_whole: Bools) -> Bools:
    """Those of the `chosen` columns whose name hints at no date, nor for whole numbers at an id or a code."""
    columns = zip(map(table.names.__getitem__, js), chosen.tolist(), is_whole.tolist(), strict=True)
    return np.array([ok and not (_DATE_NAME.search(n) or (whole and has_telling_name(n))) for n, ok, whole in columns])


def has_telling_name(name: str) -> bool:
    return any(pattern.search(name) for pattern in (_ID_NAME, _SERIAL_NAME, _LONG_ID_NAME, _POSTAL_NAME))


def _kind_of_numbers(table: Table, j: int, values: Floats, unread: Bools) -> Kind:
    known, name = values[~np.isnan(values)], table.names[j]
    is_whole = not (known != known.round()).any()
    if (unread.any() or (table.decimal == "," and not is_whole)) and lists_answers(table.spelt(j)):
        return _LISTS
    if n_words := np.count_nonzero(unread):
        # A few words among many values are slips, which `numbers` points out. Among few values, they are levels.
        few_values = len(np.unique(known)) <= min(_FEW_VALUES, len(known) / 2)
        if n_words > len(known) / 3 or few_values or _ID_NAME.search(name):
            kind = _kind_of_words(table, j)
            is_doubtful = len(known) > n_words / 3 and kind.name != "numeric" and not _ID_NAME.search(name)
            return Kind(kind.name, "numbers beside words", "--gap") if is_doubtful else kind
    if not len(known):
        return Kind("empty")
    if _DATE_NAME.search(name) and known.min() > 3000:  # A spreadsheet's serial number, or 20240131; not a year.
        return Kind("date", "numbers under the name of a date")
    return _kind_of_whole_numbers(table, j, known) if is_whole else Kind("numeric")


def _kind_of_whole_numbers(table: Table, j: int, known: Floats) -> Kind:
    name, n_values = table.names[j], len(np.unique(known))
    if _ID_NAME.search(name):
        kind = _kind_of_ids(n_values, len(known))
        return Kind(kind, "numbers under the name of an id" if kind == "nominal" else "")
    if known.min() >= _LEAST_LONG_ID and _are_long_ids(table, j):
        return Kind("identifier", "phone or account numbers")
    if _has_leading_zeros(table.columns[j]):
        return Kind(_kind_of_codes(n_values, len(known), table.n_rows), "codes with leading zeros")
    if _POSTAL_NAME.search(name):
        return Kind(_kind_of_codes(n_values, len(known), table.n_rows), "postal codes")
    if n_values == table.n_rows and (_SERIAL_NAME.search(name) or (_counts(known) and not _QUANTITY_NAME.search(name))):
        return Kind("identifier", "serial numbers")
    return Kind("numeric")


def _are_long_ids(table: Table, j: int) -> bool:
    """Named so, dialled with a plus, or longer than any measurement is exact."""
    cells = pc.utf8_trim_whitespace(table.spelt(j, 1000))
    n_long = pc.match_substring_regex(cells, r"^(?:\+\d{9,}|\d{16,})$").to_numpy().sum()
    n_numbers = pc.match_substring_regex(cells, r"\d").to_numpy().sum()
    return bool(_LONG_ID_NAME.search(table.names[j]) or n_long > n_numbers / 2)


def _has_leading_zeros(column: Column) -> bool:
    """A stray 07 among numbers of other lengths is only a number."""
    if not column.is_text or not pc.starts_with(column.cells, "0").to_numpy().any():
        return False
    cells = pc.utf8_trim_whitespace(column.cells)
    n_padded = pc.match_substring_regex(cells, r"^0\d+$").to_numpy().sum()
    widths = pc.binary_length(cells.filter(pc.ascii_is_decimal(cells))).to_numpy()
    return bool(n_padded and (np.ptp(widths) == 0 or n_padded > len(widths) / 2))


def _counts(distinct: Floats) -> bool:
    """Whether whole numbers that all differ are consecutive, or lie too close to differ by chance."""
    n, span = len(distinct), np.ptp(distinct) + 1
    if span == n:
        return n >= 10 or (n >= 5 and bool((np.diff(distinct) == 1).all()))
    return bool(span < 10 * n and n * (n - 1) / (2 * span) >= _CHANCE_REPEATS)


def _kind_of_words(table: Table, j: int) -> Kind:
    return kind_of_strings(table.trimmed(j), table.names[j])


def kind_of_strings(cells: pa.Array | pa.ChunkedArray, name: str) -> Kind:
    """The kind of a column that is not numbers. Its cells have no outer spaces, and are empty or null at a gap."""
    cells = (cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])).cast(pa.string())
    cells = cells.fill_null("") if cells.null_count else cells
    lengths = pc.binary_length(cells).to_numpy()
    filled = np.flatnonzero(lengths)
    if not len(filled):
        return Kind("empty")
    first = cells.slice(0, filled[:1000][-1] + 1).take(filled[:1000])
    sample = pc.unique(first)
    if pc.match_substring_regex(sample, _DATE).true_count >= 0.8 * len(sample):
        return Kind("date")
    if reading := read_lists(first):
        are_levels = reading == "unequal" and len(sample) <= len(first) / 2
        return _OF_LISTS[reading]._replace(name="nominal") if are_levels else _OF_LISTS[reading]
    if lists_answers(pa.chunked_array([sample])):
        return _LISTS
    if pc.match_substring_regex(sample, r"^-?\d+[.,]\d+$").true_count >= max(0.8 * len(sample), 10):
        return Kind("numeric")  # With the other decimal mark, which `numbers` points out.
    n_values = pc.count_distinct(cells).as_py()
    if len(filled) < len(cells):
        n_values -= 1  # A blank is no value.
    words = read_words(sample, name, n_values, len(filled))
    if _ID_NAME.search(name) and not (words == "text" and count_words(sample) >= 8):
        return Kind(_kind_of_ids(n_values, len(filled)))
    if words in ("text", "phrases"):
        return Kind("text") if words == "text" else Kind("text", "short phrases", "--nominal")
    if _kind_of_codes(n_values, len(filled), len(cells)) == "nominal":
        return Kind("nominal")
    if pc.match_substring_regex(sample, r"^[-+<>~]? ?\d[\d.,]* ?[\pL°%/]{1,8}$").true_count >= 0.8 * len(sample):
        return Kind("identifier", "numbers with a unit (remove it to use them)", "--nominal")
    return Kind("identifier", "words that seldom repeat", "--text" if count_words(sample) > 1 else "--nominal")


def _kind_of_codes(n_values: int, n_filled: int, n_rows: int) -> str:
    all_differ = n_values >= max(0.9 * n_filled, min(max(n_rows, 3), 8))
    return "identifier" if all_differ or n_values > MAX_LEVELS else "nominal"


def _kind_of_ids(n_values: int, n_filled: int) -> str:
    """A `region_id` with a few values is a category."""
    return "identifier" if n_values > min(50, n_filled / 2) else "nominal"
