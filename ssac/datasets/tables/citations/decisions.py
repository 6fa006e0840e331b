"""Screening decisions as ASReview and Rayyan write them, and the column `included` that holds them in ssac."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Ints
from ssac.core.wording import some
from ssac.datasets.tables.citations.fields import citation_columns
from ssac.datasets.tables.citations.names import INCLUDED
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.classes import NO, YES
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.table import Table

MARKS = {"1": "ASReview_relevant", "0": "ASReview_irrelevant", "": "ASReview_not_seen"}
_MARK = re.compile(r"ASReview_(relevant|irrelevant|not_seen)(?![a-z])")
_VOTES = re.compile(r"RAYYAN-INCLUSION(?=: *(\{[^{}]*\}))")
_VOTE = re.compile(r"(?i)(?:=>|=&gt;|:) *(?:&quot;|[\\\"'\u201c\u201d])*(included|excluded|maybe)")
_MEANINGS = {"relevant": "1", "included": "1", "irrelevant": "0", "excluded": "0", "maybe": "maybe"}
_ANY = r"ASReview_(?:relevant|irrelevant|not_seen)|RAYYAN-(?:INCLUSION|EXCLUSION|OVERRULED)"
_NOTES = re.compile(r"(?i)(?:^|[\W_])(?:notes?|comments?|extra|n1)(?:$|[\W_\d])")
_ASREVIEW_LABEL = "asreview_label"
# Where ASReview 1 looks for labels, in its order. It writes its decisions into the first that a table has.
_ASREVIEW_NAMES = ("final_included", "label", "label_included", "included_label", "included_final", "include")


class NotedDecision(NamedTuple):
    value: str
    """"1", "0", or empty for none."""
    is_marked: bool
    """Whether it is written as ASReview reads it."""
    is_open: bool
    """Whether there are votes, but they disagree or say Maybe."""


def as_binary(label: str) -> str:
    """ "1" for a word such as include, "0" for one such as exclude, and else empty."""
    key = level_key(label)
    return "1" if key in YES else "0" if key in NO else ""


def merged_decisions(codes: Ints, classes: Sequence[str]) -> tuple[Ints, list[str], list[Guess]]:
    """A typed `include` beside another program's 1 is one class, under its commonest spelling."""
    counts = np.bincount(codes[codes >= 0], minlength=len(classes))
    meanings = [as_binary(name) or name for name in classes]
    commonest = {meanings[code]: code for code in counts.argsort(kind="stable").tolist()}
    kept = sorted(commonest.values())
    new = np.array([*(kept.index(commonest[meaning]) for meaning in meanings), -1])
    merges = [f"{name} = {classes[kept[new[code]]]}" for code, name in enumerate(classes) if code not in kept]
    guesses = [Guess(f"in {INCLUDED}, {some(merges)}", f"--exact {INCLUDED}")] if merges else []
    return new[codes], [classes[code] for code in kept], guesses


def noted_decision(note: str) -> NotedDecision:
    """A decision in ASReview settles what Rayyan's reviewers left open, but not what they all decided otherwise."""
    marked, votes = {_MEANINGS[word] for word in _MARK.findall(note) if word in _MEANINGS}, _votes(note)
    agreed = marked | (votes if votes in ({"1"}, {"0"}) else set())
    value = agreed.pop() if len(agreed) == 1 else ""
    return NotedDecision(value, bool(value and marked), bool(not value and (marked or votes)))


def _votes(note: str) -> set[str]:
    return {_MEANINGS[vote.lower()] for votes in _VOTES.findall(note) for vote in _VOTE.findall(votes)}


def mentions(cells: pa.ChunkedArray) -> Ints:
    """The rows whose text may hold a decision."""
    return np.flatnonzero(pc.match_substring_regex(cells, _ANY).fill_null(False).to_numpy())


def note_columns(table: Table) -> list[int]:
    """The notes, and the keywords or tags, in which a screening tool has left decisions."""
    named = {j for j, name in enumerate(table.given_names) if _NOTES.search(name) and "abstract" not in name.lower()}
    js = sorted(named | set(citation_columns(table).get("keywords", [])))
    return [j for j in js if table.columns[j].is_text and len(mentions(table.columns[j].cells))]


def noted_decisions(notes: Sequence[pa.ChunkedArray]) -> dict[int, NotedDecision]:
    """By row, for the rows whose notes speak of one."""
    if not notes:
        return {}
    cells = pc.binary_join_element_wise(*notes, " | ")
    rows = mentions(cells)
    return dict(zip(rows.tolist(), map(noted_decision, cells.take(rows).to_pylist()), strict=True))


def favoured_rows(table: Table) -> list[int]:
    """The rows that, by their notes, some reviewer included or marked Maybe."""
    noted = noted_decisions([table.spelt(j) for j in note_columns(table)])
    return [row for row, decision in noted.items() if decision.is_open or decision.value == "1"]


def holds_decisions(table: Table) -> bool:
    return table.has_decisions or _is_from_asreview(table) or bool(note_columns(table))


def _is_from_asreview(table: Table) -> bool:
    return any(name.lower().startswith("asreview_") for name in table.names)


def with_decisions(table: Table) -> Table:
    """With the decisions of ASReview or Rayyan, if it holds any, in `included`."""
    if table.has_decisions:
        return table
    table = _from_asreview(table)
    noted = noted_decisions([table.spelt(j) for j in note_columns(table)])
    if noted and not (table.has(INCLUDED) and any(table.text(table.find(INCLUDED)))):
        values = [noted[row].value if row in noted else "" for row in range(table.n_rows)]
        table = _filled(table, values) if table.has(INCLUDED) else table.with_columns({INCLUDED: values})
        taken = (
            f"{INCLUDED} holds the decisions in the notes: {values.count('1'):,} in (1), {values.count('0'):,} out (0)"
        )
        table = table.assuming(Guess(taken, "--target COLUMN"))
    return replace(table, has_decisions=table.has(INCLUDED))


def _filled(table: Table, values: Sequence[str]) -> Table:
    rows = np.flatnonzero(np.array(values, object) != "")
    return table.filled({table.find(INCLUDED): (rows, list(filter(None, values)))})


def _from_asreview(table: Table) -> Table:
    """Its column is renamed, not copied: ASReview would prefer the copy's original, however stale."""
    if not _is_from_asreview(table):
        return table
    others = () if table.has(INCLUDED) else _ASREVIEW_NAMES
    if name := next((name for name in (_ASREVIEW_LABEL, *others) if table.has(name)), None):
        j, columns, taken = table.find(name), list(table.columns), f"{name} holds the decisions, and is now {INCLUDED}"
        earlier = table.find(INCLUDED) if table.has(INCLUDED) else None
        if earlier is not None:
            columns[earlier] = replace(columns[earlier], header=f"{INCLUDED} (input)")
            taken += f"; the earlier {INCLUDED} is kept as {columns[earlier].header}, and fills its blanks"
        columns[j] = replace(columns[j], header=INCLUDED)
        table = replace(table, columns=columns).assuming(Guess(taken, f"--target {name}"))
        if earlier is not None:
            pairs = zip(table.text(j), table.text(earlier), strict=True)
            table = _filled(table, ["" if as_binary(new) else as_binary(old) for new, old in pairs])
    return replace(table, gaps=(*table.gaps, f"{INCLUDED}=-1", f"{INCLUDED}=-1.0")) if table.has(INCLUDED) else table


def with_agreeing_notes(table: Table) -> Table:
    """No note contradicts `included`. Rayyan's votes stay, under a heading that no program takes for a decision."""
    if not (table.has_decisions and table.has(INCLUDED)):
        return table
    decisions, fills = table.text(table.find(INCLUDED)), {}
    for j in note_columns(table):
        rows = mentions(table.columns[j].cells)
        old = table.columns[j].cells.take(rows).to_pylist()
        new = [_agreeing(note, as_binary(decision)) for note, decision in zip(old, decisions[rows], strict=True)]
        if changed := [k for k in range(len(rows)) if new[k] != old[k]]:
            fills[j] = rows[changed], [new[k] for k in changed]
    return table.filled(fills)


def _agreeing(note: str, decision: str) -> str:
    if not decision and noted_decision(note).is_open:
        return note
    if _votes(note) in ({"1"}, {"0"}) and _votes(note) != {decision}:
        note = _VOTES.sub("RAYYAN-OVERRULED", note)
    return _MARK.sub(MARKS[decision], note)
