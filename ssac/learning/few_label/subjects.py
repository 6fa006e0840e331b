"""Labels that belong to a subject, such as a patient, and stand on several of its rows. They are one piece of evidence.

Labels that differ within a subject, as the types of a sample's cells do, belong to the rows and count one by one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.labels import UNLABELED, as_vector, check_row_count, check_row_order
from ssac.core.types import Floats, Ints
from ssac.learning.few_label.repeats import are_copied, without_repeats
from ssac.learning.few_label.representation import Representation, turns_in

LEAST_AGREEMENT = 1 / 3  # Kappa, of two labels of one subject.


@dataclass
class SharedLabels:
    """Every labelled row. One of each subject and class comes first, in the table's order, then a second, and so on."""

    rows: Ints
    y: Ints
    subjects: Ints

    @property
    def weights(self) -> Floats:
        """In a fit. At one over their number, the many rows of a few subjects would teach too little."""
        return 1 / np.sqrt(np.bincount(self.subjects)[self.subjects], dtype=np.float64)

    def with_fellows(self, rows: Ints) -> Ints:
        """All the labelled rows of these rows' subjects."""
        return self.rows[np.isin(self.subjects, self.subjects[np.isin(self.rows, rows)])]

    def first(self, n: int) -> "SharedLabels":
        return SharedLabels(self.rows[:n], self.y[:n], self.subjects[:n])


def encode_subjects(X: Any, groups: Any, n_rows: int) -> Ints | None:
    """Check an estimator's `groups`, and give their `subject_codes`."""
    if groups is None:
        return None
    check_row_order(X, groups, "groups")
    check_row_count(n_rows, values := as_vector(groups), "groups")
    return subject_codes(values)


def subject_codes(values: np.ndarray) -> Ints:
    """A number for each row's subject. A row with a blank is a subject of its own."""
    codes, names = pd.factorize(pd.Series(values).replace("", None))
    return np.where(codes < 0, len(names) + np.arange(len(codes)), codes)


def are_shared(y: Ints, subjects: Ints) -> bool:
    """Whether the labels go with their subjects, and the rows to predict are mostly of other subjects."""
    known = y >= 0
    if not (known.all() or are_copied(y, subjects)):
        return False
    own, n_classes = subjects[known], y.max() + 1
    sizes = np.bincount(own)[own]
    if not (has_fellow := sizes > 1).any():
        return False
    _, units, n_alike = np.unique(own * n_classes + y[known], return_inverse=True, return_counts=True)
    # Each subject counts once, however many rows it has.
    agreement = np.average((n_alike[units] - 1)[has_fellow] / (sizes[has_fellow] - 1), weights=1 / sizes[has_fellow])
    chance = np.square(np.bincount(y[known], 1 / sizes) / np.sum(1 / sizes)).sum()
    return bool(agreement - chance >= LEAST_AGREEMENT * (1 - chance))


def independent_labels(given: Ints, table: Representation) -> tuple[Ints, SharedLabels | None]:
    """The labels that count as evidence: one for each subject and class, if they are shared. And then all of them."""
    y = without_repeats(given, table.copies)
    if table.subjects is None or not are_shared(given, table.subjects):
        return y, None
    rows = table.order[places := np.flatnonzero(y[table.order] >= 0)]
    turns = turns_in(places, table.subjects[rows] * (y.max() + 1) + y[rows])
    kept, order = np.full_like(y, UNLABELED), turns.argsort(kind="stable")
    kept[rows[turns == 0]] = y[rows[turns == 0]]
    return kept, SharedLabels(rows[order], y[rows[order]], table.subjects[rows[order]])
