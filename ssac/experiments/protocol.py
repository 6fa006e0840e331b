"""What a learner may see of a data set: its rows and labels, the word weights and the choice of attributes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import sparse

from ssac.attributes.relevance import rank_attributes
from ssac.core.errors import SsacError
from ssac.core.indicators import with_dummies
from ssac.core.matrices import dense
from ssac.core.types import Bools, Ints, Matrix
from ssac.datasets.dataset import Dataset, as_frame
from ssac.encoding.frames import Columns
from ssac.encoding.tfidf import thesis_tfidf
from ssac.experiments.task import Draw

Protocol = Literal["strict", "published"]


@dataclass(frozen=True)
class Split:
    """Row numbers, shuffled because files are often sorted by class. `known` marks rows of `train`."""

    train: Ints
    test: Ints
    known: Bools


def draw_split(y: Ints, folds: int, labels: int | None, draw: Draw) -> Split:
    """One stratified fold, with `labels` of its training rows labelled, or all for None."""
    train, test = stratified_fold(y, folds, draw)
    return Split(train, test, first_labels(y[train], len(train) if labels is None else labels))


def stratified_fold(y: Ints, folds: int, draw: Draw) -> tuple[Ints, Ints]:
    """The training and test rows of `draw`."""
    counts = np.bincount(y, minlength=2)
    if counts.min() < 2 or np.sort(counts)[-2] < folds:
        raise SsacError(
            f"{folds} folds need two classes of at least {folds} rows, and 2 rows of every class; "
            f"the smallest class has {counts.min()}. Use fewer folds, or drop rare classes."
        )
    shuffled = draw.repeat_rng("folds").permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    tested = np.zeros(len(y), dtype=bool)
    tested[by_class[draw.fold :: folds]] = True
    order = draw.rng("row order").permutation(len(y))
    return order[~tested[order]], order[tested[order]]


def first_labels(y: Ints, labels: int) -> Bools:
    """Mark the first rows of each class: `labels` in all, in the classes' proportions, one each at least."""
    counts = np.bincount(y)
    if labels >= len(y):
        return np.ones(len(y), dtype=bool)
    quota = labels * counts / len(y)
    taken = np.minimum(counts, 1)
    for _ in range(labels - taken.sum()):
        taken[np.argmax(quota - taken)] += 1
    known = np.zeros(len(y), dtype=bool)
    for code, count in enumerate(taken):
        known[np.flatnonzero(y == code)[:count]] = True
    return known


class EncodedDataset:
    """A data set as a matrix, with the work that all its splits share."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        columns = Columns.of(dataset.X, dataset.X.shape[1])
        self.raw: Matrix = columns.encode(dataset.X)
        self.n_levels = columns.n_levels

    def weighted(self, rows: Ints | slice, idf: bool = True) -> Matrix:
        """Every row, with the vocabulary and weights of any words fitted on `rows`."""
        n_words = self.dataset.n_words
        if n_words in (0, self.raw.shape[1]):
            return thesis_tfidf(self.raw, rows, idf) if n_words else self.raw
        return sparse.hstack([thesis_tfidf(self.raw[:, :n_words], rows, idf), self.raw[:, n_words:]], format="csr")

    @cached_property
    def whole(self) -> Matrix:
        return self.weighted(slice(None))

    @cached_property
    def order(self) -> Ints:
        """The attributes, best first, by every label of the data set."""
        return rank_attributes(self.whole, self.dataset.y, self.n_levels).order


@dataclass(frozen=True)
class TrainTest:
    """The training and test rows, as floats with codes for nominal levels."""

    train: Matrix
    test: Matrix
    n_levels: Ints

    def framed(self) -> tuple[Any, Any]:
        """For our estimators: frames with categorical columns if any is nominal."""
        if not self.n_levels.any():
            return self.train, self.test
        names = [f"x{j}" for j in range(len(self.n_levels))]
        levels: dict[str, Any] = {name: range(n) for name, n in zip(names, self.n_levels, strict=True) if n}
        return as_frame(dense(self.train), names, levels), as_frame(dense(self.test), names, levels)

    def one_hot(self) -> tuple[Any, Any]:
        """For estimators that take only numbers."""
        if not self.n_levels.any():
            return self.train, self.test
        return with_dummies(dense(self.train), self.n_levels), with_dummies(dense(self.test), self.n_levels)


class Trial:
    """One split under one protocol. Each input is made when a method first asks for it."""

    def __init__(self, encoded: EncodedDataset, split: Split, protocol: Protocol, attributes: int | None) -> None:
        self.encoded, self.split, self.protocol, self.attributes = encoded, split, protocol, attributes
        self.y_true = encoded.dataset.y[split.train]
        self.y_train = np.where(split.known, self.y_true, -1)
        self.y_test = encoded.dataset.y[split.test]

    @cached_property
    def counts(self) -> TrainTest:
        """Every attribute, with words unweighted."""
        is_strict = self.protocol == "strict"
        return self._inputs(self.encoded.weighted(self.split.train, idf=False) if is_strict else self.encoded.raw)

    @cached_property
    def everything(self) -> TrainTest:
        """Every attribute, with words weighted."""
        if not self.encoded.dataset.n_words:
            return self.counts
        published = self.protocol == "published"
        return self._inputs(self.encoded.whole if published else self.encoded.weighted(self.split.train))

    @cached_property
    def chosen(self) -> TrainTest:
        """The best attributes: by the given labels if strict, by the whole data set's if published."""
        return self._choose(self.y_train)

    @cached_property
    def chosen_by_all_labels(self) -> TrainTest:
        """The same for a method that is given every training label."""
        return self.chosen if self.protocol == "published" else self._choose(self.y_true)

    def _choose(self, y: Ints) -> TrainTest:
        if self.attributes is None:
            return self.everything
        n_levels = self.encoded.n_levels
        # Sorted, because a ranked order would itself tell of the labels.
        if self.protocol == "published":
            columns = np.sort(self.encoded.order[: self.attributes])
            matrix = dense(self.encoded.whole[:, columns])
            return TrainTest(matrix[self.split.train], matrix[self.split.test], n_levels[columns])
        train, test = self.everything.train, self.everything.test
        columns = np.sort(rank_attributes(train, y, n_levels).order[: self.attributes])
        return TrainTest(dense(train[:, columns]), dense(test[:, columns]), n_levels[columns])

    def _inputs(self, matrix: Matrix) -> TrainTest:
        return TrainTest(matrix[self.split.train], matrix[self.split.test], self.encoded.n_levels)
