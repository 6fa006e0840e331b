"""An audit: rows drawn at random and labelled, which measure how right the other rows' answers are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.labels import PROBABILITY_DECIMALS, UNLABELED
from ssac.core.types import Bools, Floats, Ints
from ssac.learning.few_label.repeats import are_copied
from ssac.learning.few_label.subjects import are_shared
from ssac.stats.proportions import TAIL, Estimate, chance_below, share_of_rest

FOLDS = 10
FOLD_TAIL = 0.0125  # The folds' fits differ a little from the last one, so intervals for its answers are widened.
PROMISES = (0.99, 0.95, 0.9, 0.8)
MOST_CUTS = 200  # That are tried, which bounds the time of a large audit.


@dataclass(frozen=True)
class Cutoff:
    """The `n_rows` unlabelled rows with at least this `confidence` are at least `accuracy` right."""

    accuracy: float
    confidence: float
    n_rows: int


@dataclass(frozen=True)
class Audit:
    """What `FewLabelClassifier.audit` finds. Each `Estimate` has a `value`, and the `low` and `high` of a 95% interval.

    Attributes
    ----------
    n_audited, n_unlabelled : int
        The rows that were audited, and those that they speak for.
    accuracy : Estimate
        Of the answers for the unlabelled rows.
    majority_class : object
        The commonest class in the audit.
    majority_accuracy : Estimate
        Of giving that class to every unlabelled row.
    recall : dict
        For each class, the share of its unlabelled rows that are given to it.
    share : dict
        For each class, its share of all the rows.
    cutoffs : list of Cutoff
        The most rows for which 99%, 95%, 90% and 80% can be promised, where any can, strictest first.
    """

    n_audited: int
    n_unlabelled: int
    accuracy: Estimate
    majority_class: Any
    majority_accuracy: Estimate
    recall: dict[Any, Estimate]
    share: dict[Any, Estimate]
    cutoffs: list[Cutoff]


def audit_answers(
    audited: Any,
    y: Ints,
    copies: Ints,
    classes: Sequence[Any],
    probabilities: Floats,
    learn: Callable[[Ints], Floats],
    subjects: Ints | None = None,
) -> Audit:
    """`learn` gives every row's probabilities from some labels. Each audited row is scored with its fold hidden."""
    rows = _checked(audited, y)
    free, truth, together = y < 0, y[rows], [copies if are_copied(y, copies) else np.arange(len(y))]
    if subjects is not None and are_shared(y, subjects):
        together.append(subjects)
    right, ranks = np.zeros(len(rows), bool), np.zeros(len(rows))
    for fold in range(min(FOLDS, len(rows))):
        hidden, labels = slice(fold, None, FOLDS), y.copy()
        for numbers in together:
            labels[np.isin(numbers, numbers[rows[hidden]])] = UNLABELED
        shares = learn(labels)
        right[hidden], confidence = shares[rows[hidden]].argmax(axis=1) == truth[hidden], shares.max(axis=1)
        # Each fit has its own scale of confidence, so rows are compared by the number that are at least as sure.
        ranks[hidden] = free.sum() - np.sort(confidence[free]).searchsorted(confidence[rows[hidden]])
    n_rest, counts = int(free.sum()), np.bincount(truth, minlength=len(classes)).tolist()
    given = np.bincount(y[~free], minlength=len(classes)).tolist()
    in_rest = [share_of_rest(count, len(rows), n_rest) for count in counts]
    majority = int(np.argmax(counts))
    # Of many classes that are about as common, the commonest in the audit owes its lead to luck.
    n_rivals = sum(other.high >= in_rest[majority].value for other in in_rest)
    return Audit(
        len(rows),
        n_rest,
        share_of_rest(int(right.sum()), len(rows), n_rest, FOLD_TAIL),
        classes[majority],
        share_of_rest(counts[majority], len(rows), n_rest, TAIL / n_rivals),
        {
            label: share_of_rest(int(right[truth == code].sum()), count, round(n_rest * count / len(rows)), FOLD_TAIL)
            for code, (label, count) in enumerate(zip(classes, counts, strict=True))
        },
        {
            label: Estimate(*((n_given + n_rest * bound) / len(y) for bound in rest))
            for label, n_given, rest in zip(classes, given, in_rest, strict=True)
        },
        _cutoffs(right, ranks, probabilities[free].max(axis=1)) if n_rest else [],
    )


def _checked(audited: Any, y: Ints) -> Ints:
    rows = np.asarray(audited)
    rows = np.flatnonzero(rows) if rows.dtype == bool and rows.shape == y.shape else rows
    if rows.ndim != 1 or not len(rows) or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(y):
        raise SsacError(f"An audit needs positions of rows, from 0 to {len(y) - 1}, or a mask of all the rows.")
    if len(np.unique(rows)) < len(rows):
        raise SsacError("An audit counts each row once. Draw the rows without replacement.")
    if len(blank := rows[y[rows] < 0]):
        raise SsacError(f"The audited row at position {blank[0]} has no label. Label it, and call refit(y) first.")
    return rows


def _cutoffs(right: Bools, ranks: Floats, confidence: Floats) -> list[Cutoff]:
    levels, sizes = np.unique(-confidence.round(PROBABILITY_DECIMALS), return_counts=True)
    sizes, order = sizes.cumsum(), ranks.argsort()
    tried = np.unique(sizes.searchsorted(np.linspace(1, len(confidence), MOST_CUTS)))
    levels, sizes = -levels[tried], sizes[tried]
    n_drawn = ranks[order].searchsorted(sizes, side="right")
    hits, found = np.append(0, right[order].cumsum())[n_drawn], list[Cutoff]()
    for promise in PROMISES:
        proved = np.flatnonzero(chance_below(promise, hits, n_drawn, sizes) <= TAIL)
        if len(proved) and (not found or sizes[proved[-1]] > found[-1].n_rows):
            found.append(Cutoff(promise, float(levels[proved[-1]]), int(sizes[proved[-1]])))
    return found
