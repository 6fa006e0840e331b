"""What a learner may see of a data set: the word weights, and the choice of attributes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ssac.attributes.relevance import rank_attributes
from ssac.core.columns import Columns, dense
from ssac.core.types import Ints, Matrix
from ssac.datasets.dataset import Dataset
from ssac.experiments.splits import Split

Protocol = Literal["strict", "published"]


class Source:
    """A data set as a matrix, with the work that all its splits share."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        columns = Columns.of(dataset.X, dataset.X.shape[1])
        self.raw: Matrix = columns.encode(dataset.X)
        self.n_levels = columns.n_levels

    def weighted(self, rows: Ints | slice) -> Matrix:
        """Every row, with word weights, if the data set needs them, fitted on `rows`."""
        return tfidf(self.raw, rows) if self.dataset.tfidf else self.raw

    @cached_property
    def whole(self) -> Matrix:
        return self.weighted(slice(None))

    @cached_property
    def order(self) -> Ints:
        """The attributes, best first, by every label of the data set."""
        return rank_attributes(self.whole, self.dataset.y, self.n_levels).order


@dataclass(frozen=True)
class Inputs:
    """The training and test rows, as floats with codes for nominal levels."""

    train: Matrix
    test: Matrix
    n_levels: Ints

    def framed(self) -> tuple[Any, Any]:
        """For our estimators: frames with categorical columns if any is nominal."""
        if not self.n_levels.any():
            return self.train, self.test
        return _frame(self.train, self.n_levels), _frame(self.test, self.n_levels)

    def one_hot(self) -> tuple[Any, Any]:
        """For estimators that take only numbers."""
        if not self.n_levels.any():
            return self.train, self.test
        train, test = (pd.get_dummies(frame).to_numpy(float) for frame in self.framed())
        return train, test


class Trial:
    """One split under one protocol. Each input is made when a method first asks for it."""

    def __init__(self, source: Source, split: Split, protocol: Protocol, attributes: int | None) -> None:
        self.source, self.split, self.protocol, self.attributes = source, split, protocol, attributes
        self.y_true = source.dataset.y[split.train]
        self.y_train = np.where(split.known, self.y_true, -1)
        self.y_test = source.dataset.y[split.test]

    @cached_property
    def counts(self) -> Inputs:
        """Every attribute, with words unweighted."""
        raw, is_fitted = self.source.raw, self.source.dataset.tfidf and self.protocol == "strict"
        return self._inputs(tfidf(raw, self.split.train, idf=False) if is_fitted else raw)

    @cached_property
    def everything(self) -> Inputs:
        """Every attribute, with words weighted."""
        if not self.source.dataset.tfidf:
            return self.counts
        published = self.protocol == "published"
        return self._inputs(self.source.whole if published else self.source.weighted(self.split.train))

    @cached_property
    def chosen(self) -> Inputs:
        """The best attributes: by the given labels if strict, by the whole data set's if published."""
        return self._choose(self.y_train)

    @cached_property
    def chosen_by_all_labels(self) -> Inputs:
        """The same for a method that is given every training label."""
        return self.chosen if self.protocol == "published" else self._choose(self.y_true)

    def _choose(self, y: Ints) -> Inputs:
        if self.attributes is None:
            return self.everything
        n_levels = self.source.n_levels
        # Sorted, because a ranked order would itself tell of the labels.
        if self.protocol == "published":
            columns = np.sort(self.source.order[: self.attributes])
            matrix = dense(self.source.whole[:, columns])
            return Inputs(matrix[self.split.train], matrix[self.split.test], n_levels[columns])
        train, test = self.everything.train, self.everything.test
        columns = np.sort(rank_attributes(train, y, n_levels).order[: self.attributes])
        return Inputs(dense(train[:, columns]), dense(test[:, columns]), n_levels[columns])

    def _inputs(self, matrix: Matrix) -> Inputs:
        return Inputs(matrix[self.split.train], matrix[self.split.test], self.source.n_levels)


def tfidf(counts: Matrix, rows: Ints | slice, idf: bool = True) -> Matrix:
    """Count times log(documents / documents with the term), over `rows`; or, without `idf`, the counts.

    A term that fewer than two of `rows` hold is emptied, since a vocabulary built on them would lack it.
    """
    fitted = counts[rows]
    documents = np.bincount(fitted.indices, minlength=counts.shape[1])
    weights = (documents >= 2) * (np.log(fitted.shape[0] / np.maximum(documents, 1)) if idf else 1)
    weighted = counts.copy()
    weighted.data *= weights[counts.indices]
    weighted.eliminate_zeros()
    return weighted


def _frame(matrix: Matrix, n_levels: Ints) -> pd.DataFrame:
    columns = {
        f"x{j}": pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), range(levels))
        if levels
        else values
        for j, (values, levels) in enumerate(zip(dense(matrix).T, n_levels, strict=True))
    }
    return pd.DataFrame(columns)
