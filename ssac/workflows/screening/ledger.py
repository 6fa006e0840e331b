"""A table's labels, with what is known of its copies, its audit and the order of its decisions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.datasets.tables.citations.decisions import favoured_rows
from ssac.datasets.tables.citations.names import INCLUDED
from ssac.datasets.tables.guesses.results import AUDIT, CONFIDENCE, DECISION_ORDER, LABEL_NEXT, POSITIVE, SHARE
from ssac.encoding.target import Labels
from ssac.workflows.audit import with_added_rows
from ssac.workflows.screening.copies import Copies, lists_papers
from ssac.workflows.screening.earlier import EarlierRun
from ssac.workflows.screening.order import PASSED_OVER, extend_order
from ssac.workflows.screening.positive import positive_cell
from ssac.workflows.screening.progress import StoppingState
from ssac.workflows.screening.replay import Replay
from ssac.workflows.sought import class_code, kept_codes, unclear_codes


@dataclass
class Ledger:
    whole: Labels
    """Of every row of the file."""
    copies: Copies
    labels: Labels
    """Of the papers, as are `order` and `audit`."""
    positive: str | None
    order: Floats
    audit: np.ndarray
    """The papers that were drawn for the audit, in order."""
    keeps_order: bool
    replay: Replay
    is_disputed: Bools
    """The undecided papers that a reviewer in another program included, or marked Maybe."""

    @classmethod
    def of(cls, whole: Labels, id_column: str | None, positive: str | None, deduplicate: bool, replay: Replay) -> Self:
        earlier, journalled = EarlierRun(whole, id_column), replay.orders
        copies = Copies.of(whole, earlier, deduplicate and lists_papers(whole, bool(positive)))
        labels = copies.shared(whole, positive)
        sought, is_decided = class_code(labels.classes, positive), labels.codes >= 0
        drawn, label_next = (copies.highest(earlier.numbers(name)) for name in (AUDIT, LABEL_NEXT))
        label_next[~np.isnan(drawn)] = np.nan  # An audit's rows are read apart from the list.
        share = "" if sought is None else SHARE + labels.classes[sought]
        order = earlier.numbers(DECISION_ORDER).copy()
        ranked = np.where(copies.highest(order) == PASSED_OVER, np.nan, label_next)
        if _is_worst_first(ranked, copies.highest(earlier.numbers(share))):
            label_next[:] = np.nan
        no_excludes = kept_codes(labels.classes, positive) + unclear_codes(labels.classes, positive)
        order[list(journalled)] = list(journalled.values())
        order = extend_order(copies.highest(order), label_next, is_decided, np.isin(labels.codes, no_excludes))
        favoured = favoured_rows(whole.table) if whole.name.casefold() == INCLUDED else []
        is_disputed = np.isin(np.arange(len(order)), copies.papers[favoured]) & ~is_decided
        order[is_disputed & bool(positive)] = PASSED_OVER
        if (order > 0).any():  # The excludes so far say nothing of records that were not there to be suggested.
            order[copies.is_added[copies.rows] & ~is_decided] = PASSED_OVER
        audit: np.ndarray = drawn.argsort()[: np.count_nonzero(~np.isnan(drawn))]
        is_predicted = ~np.isnan(copies.highest(earlier.numbers(CONFIDENCE)))
        is_added = ~is_decided & (copies.is_added[copies.rows] | (~is_predicted & is_predicted.any()))
        audit = with_added_rows(audit, np.flatnonzero(is_added), np.flatnonzero(~is_decided))
        keeps_order = bool(positive or journalled) or earlier.has(DECISION_ORDER)
        return cls(whole, copies, labels, positive, order, audit, keeps_order, replay, is_disputed)

    def stopping(self) -> StoppingState:
        return StoppingState.of_labels(self.order, self.labels.codes, self.labels.classes, self.positive)

    def blocking_first(self, order: Ints) -> Ints:
        """The papers to read next, led by all those that hold back the stop."""
        blocks = (self.order == PASSED_OVER) & bool(self.positive)
        unlisted = np.setdiff1d(np.flatnonzero(blocks), order)
        return np.concatenate([order[blocks[order]], unlisted, order[~blocks[order]]])

    def columns(self) -> dict[str, Any]:
        """A decision's number stands beside each label of its paper."""
        if not self.keeps_order:
            return self.copies.columns() if self.copies.is_marked else {}
        order = self.order[self.copies.papers]
        is_shown = (self.whole.codes >= 0) | ((order == PASSED_OVER) & ~self.copies.is_copy)
        columns = {DECISION_ORDER: np.ma.masked_array(np.nan_to_num(order).astype(int), ~is_shown)}
        sought = {POSITIVE: [positive_cell(self.whole, self.positive)] * len(order)} if self.positive else {}
        return {**self.copies.columns(), **columns, **sought}

    def spread(self, results: dict[str, Any], once: tuple[str, ...] = (LABEL_NEXT, AUDIT)) -> dict[str, Any]:
        """The papers' results for every row. Those that ask for reading go `once`, to the original."""
        if not self.copies.is_copy.any():
            return results
        spread = {name: np.asanyarray(cells)[self.copies.papers] for name, cells in results.items()}
        return spread | {name: np.ma.masked_where(self.copies.is_copy, spread[name]) for name in once if name in spread}


def _is_worst_first(label_next: Floats, chances: Floats) -> bool:
    """Whether the list put off the likely includes, as it does when another class is sought."""
    rows = np.flatnonzero(~np.isnan(label_next + chances))
    first, second = np.array_split(chances[rows[label_next[rows].argsort()]], 2)
    return bool(len(second) and first.mean() < 0.9 * second.mean())
