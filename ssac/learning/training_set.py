"""The labelled set that the loop grows, and what follows from it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ssac.attributes.relevance import Ranking, rank_tally
from ssac.attributes.similarity import CrossProducts, similarity
from ssac.attributes.tally import Tally
from ssac.attributes.ties import TieBreaker
from ssac.attributes.views import View
from ssac.classifiers.base import fit_base
from ssac.classifiers.bayes_model import BayesModel, share_columns
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.threads import single_threaded_blas
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.committee import BayesCommittee, Committee, GeneralCommittee


class TrainingSet:
    """Rows that get labels over time. Counts and cross-products take in each row once, when first needed."""

    def __init__(self, X: Matrix, n_classes: int, n_levels: Ints) -> None:
        self.X, self.n_classes, self.n_levels = X, n_classes, n_levels
        self.y = np.full(X.shape[0], -1)
        self.ties = TieBreaker(X)
        self._untallied: list[Ints] = []
        self._unmultiplied: list[Ints] = []

    def add(self, rows: Ints, labels: Ints) -> None:
        self.y[rows] = labels
        self._untallied.append(rows)
        self._unmultiplied.append(rows)

    def rank(self, by_information_gain: bool = False, most: int | None = None) -> Ranking:
        """A ranking of the columns that vary, or of the best `most`. The others could only thin out the views."""
        varying = self.ties.column_varies.nonzero()[0]
        return rank_tally(self._current_tally(), self.ties, by_information_gain, varying, most)

    def partial_correlations(self, columns: Ints, most: int) -> Floats:
        """Among `columns`, over the labelled rows. They are at most `most`.

        Up to twice as many, running sums of all columns cost less than a new pass over those in each round.
        """
        with single_threaded_blas():
            if self.X.shape[1] > 2 * most:
                return similarity(self.X[:, columns], self.y, self.n_levels[columns])
            self._catch_up(self._products, self._unmultiplied)
        return self._products.similarity().take(columns, axis=0).take(columns, axis=1)

    def train(self, estimator: Any, views: Sequence[View]) -> Committee:
        if type(estimator) is NaiveBayes:
            columns, members = share_columns([view.columns for view in views], self.X.shape[1])
            extents = self._current_tally().extents(columns)
            model = BayesModel.fit(self.X, self.y, self.n_classes, self.n_levels, columns, extents)
            return BayesCommittee(views, model, members)
        rows = np.flatnonzero(self.y >= 0)
        X, y = self.X[rows], self.y[rows]
        scorers = [fit_base(estimator, X[:, kept], y, self.n_classes, self.n_levels[kept]) for kept, _ in views]
        return GeneralCommittee(views, scorers)

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self.X, self.n_classes, self.n_levels)

    @cached_property
    def _products(self) -> CrossProducts:
        return CrossProducts(self.X, self.n_classes, self.n_levels)

    def _current_tally(self) -> Tally:
        self._catch_up(self._tally, self._untallied)
        return self._tally

    def _catch_up(self, sums: Tally | CrossProducts, batches: list[Ints]) -> None:
        for rows in batches:
            sums.add(rows, self.y[rows])
        batches.clear()
