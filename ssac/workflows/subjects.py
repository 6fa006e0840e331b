"""Finds the column that says whose each row is, where labels go with a subject and not with a row."""

import re

import pyarrow.compute as pc

from ssac.core.types import Ints
from ssac.core.wording import counted
from ssac.datasets.tables import Table
from ssac.datasets.tables.citations.fields import is_citations
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.kinds import has_telling_name
from ssac.encoding.roles import Roles
from ssac.encoding.target import Labels
from ssac.learning.few_label.subjects import are_shared, subject_codes
from ssac.reports.summary import Summary

NONE = "none"
# With few values, or as numbers, such a column is not of the kind "identifier".
_SUBJECT_NAME = re.compile(
    r"(?i)(?:patient|subject|participant|respondent|person|donor|sample|specimen|animal|mouse|speaker|user|customer)"
    r"[\W_]?(?:id|no|nr|number|code)?\.?"
)


def named_subject(table: Table, name: str | None) -> dict[int, str]:
    """The column that --subject names, as one that is not learnt from."""
    return {table.find(name): "the subject"} if name and name != NONE else {}


def find_subjects(labels: Labels, roles: Roles, name: str | None, summary: Summary) -> Ints | None:
    """Each row's subject, by the column `name`, or else by the coarsest ids whose rows share their labels."""
    table, y = roles.table, labels.codes
    if name == NONE:
        return None
    js = [table.find(name)] if name else _repeated_ids(labels, roles)
    found = {j: subject_codes(table.trimmed(j).to_numpy()) for j in js}
    counts = {j: len(set(subjects[y >= 0].tolist())) for j, subjects in found.items() if are_shared(y, subjects)}
    if not counts:
        if name:
            summary.findings.append(f"Labels are not shared by the rows of each {name}, so they count one by one.")
        return found[js[0]] if name else None  # In a review, later labels may be shared.
    j = min(counts, key=counts.__getitem__)
    taken = (
        f"with the same {table.names[j]} share a label, so the {counted(int((y >= 0).sum()), 'labelled row')} "
        f"count as {counted(counts[j], 'subject')}"
    )
    if name:
        summary.findings.append(f"Rows {taken}.")
    else:
        summary.guesses.append(Guess(f"rows {taken}", f"--subject {NONE}, or --subject COLUMN"))
    return found[j]


def _repeated_ids(labels: Labels, roles: Roles) -> list[int]:
    """The columns of ids in which two labelled rows have one id."""
    table, is_labelled, js = roles.table, labels.codes >= 0, list[int]()
    by_name = not is_citations(table)  # An ISSN names no subject.
    for j, (kind, name) in enumerate(zip(roles.kinds, table.names, strict=True)):
        if j != labels.column and (roles.given.get(j) == "identifier" or (by_name and _is_named_as_id(kind, name))):
            cells = table.trimmed(j)
            if pc.count_distinct(cells.filter(is_labelled)).as_py() < is_labelled.sum():
                js += [j] * (pc.count_distinct(cells).as_py() > len(labels.classes))  # Else it is a category.
    return js


def _is_named_as_id(kind: str, name: str) -> bool:
    if kind == "identifier" and has_telling_name(name):
        return True
    return kind in ("identifier", "nominal", "numeric") and bool(_SUBJECT_NAME.fullmatch(name))
