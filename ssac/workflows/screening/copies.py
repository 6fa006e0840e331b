"""The columns `ssac_record` and `duplicate_of`: which rows are one paper, and the one label that they share."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import pyarrow.compute as pc
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ssac.core.types import Bools, Ints
from ssac.core.wording import counted, some
from ssac.datasets.duplicates import citations_of, group_copies
from ssac.datasets.tables import Table
from ssac.datasets.tables.citations.fields import SOURCE_FILE, citation_columns
from ssac.datasets.tables.guesses.results import DUPLICATE_OF, RECORD, earlier_results
from ssac.encoding.target import Labels
from ssac.workflows.screening.earlier import EarlierRun
from ssac.workflows.sought import class_code, kept_codes, unclear_codes


@dataclass
class Copies:
    """A paper is a row with all its copies. In a table that holds no citations, each row is one."""

    records: Ints
    """Each row's number, which it keeps when the sheet is sorted."""
    originals: Ints
    """For each row, the row that stands for its paper."""
    is_added: Bools
    """The rows that were added since an earlier run numbered the others."""
    is_marked: bool
    """Whether the output gets `duplicate_of`."""

    @classmethod
    def of(cls, labels: Labels, earlier: EarlierRun, search: bool) -> Self:
        """What the sheet says of its numbered rows holds, so that the user can overrule a match."""
        table, rows, numbers = labels.table, np.arange(labels.table.n_rows), earlier.numbers(RECORD)
        is_old = np.isin(rows, np.unique(numbers, return_index=True)[1]) & (numbers == numbers.round())
        named = np.where(is_old, earlier.numbers(DUPLICATE_OF), np.nan)
        last = np.nanmax([0, *numbers[is_old], *named])  # The number of a deleted original is not given out again.
        records = np.where(is_old, numbers, last + np.cumsum(~is_old)).astype(np.int64)
        is_settled = is_old & earlier.has(DUPLICATE_OF)
        if search and not is_settled.all():
            found = _best_of_each(group_copies(citations_of(table)), ~is_settled, _lacks_abstract(table), records)
            named = np.where(is_settled | (found == rows), named, records[found])
        has_link = ~np.isnan(named) & (named != records)
        nodes = np.unique(np.concatenate([records, named[has_link]]), return_inverse=True)[1]
        ends = nodes[rows[has_link]], nodes[len(rows) :]
        links = sparse.coo_array((np.ones(has_link.sum()), ends), shape=(nodes.max() + 1,) * 2)
        originals = _best_of_each(connected_components(links, directed=False)[1][nodes[rows]], has_link, records)
        return cls(records, originals, ~is_old & is_old.any(), search or earlier.has(DUPLICATE_OF))

    @cached_property
    def rows(self) -> Ints:
        """The row that stands for each paper."""
        return np.unique(self.originals)

    @cached_property
    def papers(self) -> Ints:
        """Each row's index among the papers."""
        return self.rows.searchsorted(self.originals)

    @property
    def is_copy(self) -> Bools:
        return self.originals != np.arange(len(self.originals))

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each paper, the highest of its rows' values that is not NaN."""
        found = values[self.rows]
        np.fmax.at(found, self.papers, values)
        return found

    def shared(self, labels: Labels, positive: str | None) -> Labels:
        """A row and a label for each paper. Where copies disagree an exclude loses, and else the first label wins."""
        if not self.is_copy.any():
            return labels
        codes, classes = labels.codes, labels.classes
        winners = [*kept_codes(classes, positive), *unclear_codes(classes, positive)] if positive else []
        keys = codes < 0, codes != class_code(classes, positive), ~np.isin(codes, winners), self.is_copy, self.records
        deciding = _best_of_each(self.papers, *keys)[self.rows]
        overruled = np.setdiff1d(codes[codes >= 0], codes[deciding])
        kept = np.setdiff1d(np.arange(len(labels.classes)), overruled)
        codes = np.where(codes[deciding] < 0, -1, kept.searchsorted(codes[deciding]))
        return replace(
            labels, table=labels.table.take(self.rows), codes=codes, classes=[labels.classes[k] for k in kept]
        )

    def conflicts(self, labels: Labels, shared: Labels) -> list[str]:
        """A notice of the papers whose copies have different labels."""
        names, taken = (np.array([*one.classes, ""], object)[one.codes] for one in (labels, shared))
        torn, told = np.unique(self.papers[(labels.codes >= 0) & (names != taken[self.papers])]), list[str]()
        for paper in torn[:20]:
            rows = np.flatnonzero((self.papers == paper) & (labels.codes >= 0))
            sides = some([f"{names[row]!r} at {labels.table.row_place(row)}" for row in rows.tolist()], longest=None)
            told.append(f"{RECORD} {self.records[self.rows[paper]]} has {sides} (taken as {taken[paper]!r})")
        return [
            f"The labels of copies conflict in {counted(len(torn), 'paper')}: {'; '.join(told)}"
            f"{'; and more' * (len(torn) > len(told))}. Make them agree, or clear {DUPLICATE_OF} if they are no copies."
        ] * bool(told)

    def columns(self) -> dict[str, np.ndarray]:
        marks = {DUPLICATE_OF: np.ma.masked_array(self.records[self.originals], ~self.is_copy)}
        return {RECORD: self.records, **(marks if self.is_marked else {})}


def lists_papers(labels: Labels, is_screening: bool) -> bool:
    """Whether a row is a paper. In a table of effect sizes, or of sentences, many rows rightly cite one."""
    table, fields = labels.table, citation_columns(labels.table)
    if not ("title" in fields or "doi" in fields) or len(fields.keys() & {"title", "doi", "authors", "abstract"}) < 2:
        return False
    if "abstract" in fields or (is_screening and "title" in fields):
        return True
    known = {labels.column, *chain(*fields.values()), *earlier_results(table, labels.classes)}
    others = (column for j, column in enumerate(table.columns) if j not in known)
    return all(column.kind == "identifier" or column.header.casefold() in (SOURCE_FILE, "id") for column in others)


def _lacks_abstract(table: Table) -> Bools:
    blanks = [pc.equal(table.trimmed(j), "").to_numpy() for j in citation_columns(table).get("abstract", [])]
    return np.logical_and.reduce([np.ones(table.n_rows, bool), *blanks])


def _best_of_each(groups: Ints, *keys: np.ndarray) -> Ints:
    """For each row, the row of its group that sorts first by these keys."""
    order = np.lexsort((*keys[::-1], groups))
    return order[groups[order].searchsorted(groups)]
