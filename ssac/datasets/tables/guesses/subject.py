"""Tells the columns that say what a row is about from those that only say where it was found or printed."""

from collections.abc import Sequence

import pyarrow.compute as pc

from ssac.core.wording import some
from ssac.datasets.tables.citations.fields import SOURCE_FILE, citation_columns, is_citations
from ssac.datasets.tables.citations.names import TEXTS
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.table import Table

_OVERRULE = "--text, --nominal or --numeric COLUMNS"


def subject_columns(table: Table) -> list[int]:
    """In a table of citations, the titles, abstracts and keywords. They are text, however few or short."""
    found = citation_columns(table) if is_citations(table) else {}
    js = _words_among(table, [j for field in TEXTS for j in found.get(field, []) if table.columns[j].is_text])
    return sorted(j for j in js if pc.any(pc.not_equal(table.trimmed(j), "")).as_py())


def details_among(table: Table, js: Sequence[int]) -> tuple[dict[int, str], list[Guess]]:
    """Those of these columns that are not learnt from, with the reason."""
    if subject := subject_columns(table):
        details = [j for j in js if j not in subject]
        taken = f"these are citations, so of their columns only these are learnt from: {_names(table, subject)}"
    elif "doi" in (found := citation_columns(table)) and _words_among(table, found.get("title", [])):
        details = [j for field in found if field not in TEXTS for j in found[field] if j in js]
        taken = f"these are citations, so these are not learnt from: {_names(table, details)}"
    else:
        details, taken = [], ""
    reasons, guesses = dict.fromkeys(details, "details of a citation"), [Guess(taken, _OVERRULE)] * bool(details)
    if files := [j for j in js if table.names[j] == SOURCE_FILE and j not in reasons]:
        reasons |= dict.fromkeys(files, "names the row's file")
        guesses.append(Guess(f"{SOURCE_FILE} is not learnt from", f"--nominal {SOURCE_FILE}"))
    return reasons, guesses


def _words_among(table: Table, js: Sequence[int]) -> list[int]:
    """A table of counts may have columns for the words "title" and "abstract"."""
    return [j for j in js if table.columns[j].kind != "numeric"]


def _names(table: Table, js: Sequence[int]) -> str:
    return some([table.names[j] for j in js])
