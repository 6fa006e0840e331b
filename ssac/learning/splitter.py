"""Cross-validation for data in which most rows have no label."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from ssac.core.containers import count_rows
from ssac.core.errors import SsacError
from ssac.core.labels import check_row_count, check_row_order, encode_labels
from ssac.core.types import Ints, Seed


class LabeledKFold(BaseCrossValidator):
    """Stratified folds that test on labelled rows only, and train on all the rest.

    scikit-learn's own splitters can leave a fold with no label to test on, or a class with none to learn from.
    A class's only labelled row is never held out.

    Parameters
    ----------
    n_splits : int, default=5
    unlabeled : object, default=-1
        The value of `y` that marks a row with no label, besides None and NaN.
    random_state : int or RandomState, default=0
        Shuffles the rows of each class.

    Examples
    --------
    >>> from ssac import LabeledKFold
    >>> [test.tolist() for _, test in LabeledKFold(2).split(range(6), [0, 0, -1, -1, 1, 1])]
    [[1, 4], [0, 5]]
    """

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = -1, random_state: Seed = 0) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        codes = encode_labels(y, self.unlabeled)[1]
        check_row_order(X, y)
        check_row_count(len(codes) if X is None else count_rows(X), codes)
        rows = np.flatnonzero(codes >= 0)
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
        if not 2 <= self.n_splits <= len(rows):
            raise SsacError(
                f"n_splits must be from 2 to the number of labelled rows that can be held out ({len(rows)}), "
                f"not {self.n_splits}."
            )
        rows = check_random_state(self.random_state).permutation(rows)
        rows = rows[codes[rows].argsort(kind="stable")]
        for fold in range(self.n_splits):
            test = np.sort(rows[fold :: self.n_splits])
            yield np.delete(np.arange(len(codes)), test), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits
