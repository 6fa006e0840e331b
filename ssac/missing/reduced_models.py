"""The models of a multi-view learner's views, for each pattern of gaps."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ssac.attributes.views import View
from ssac.classifiers.base import Scorer, fit_base
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.common_value import common_values

# The columns of one model.
Pattern = tuple[int, ...]


class ReducedModels:
    """Keeps the labelled rows `X`, to train on any subset of their columns.

    `stand_ins` lists, for each cluster, its columns from best to worst. A view has one column of each cluster.
    """

    def __init__(
        self,
        estimator: Any,
        training: tuple[Floats, Ints, int, Ints],
        views: Sequence[View],
        stand_ins: Sequence[Ints],
        max_models: int,
    ) -> None:
        self.estimator, self.views, self.stand_ins, self.max_models = estimator, views, stand_ins, max_models
        self.X, self.y, self.n_classes, self.n_levels = training
        self.common = common_values(self.X, self.n_levels)
        self.kept = {pattern: self._train(pattern) for pattern in (tuple(view.columns.tolist()) for view in views)}

    def view_scores(self, X: Floats, on_demand: bool) -> Floats:
        """Log scores, views by classes by rows."""
        scores = np.empty((len(self.views), self.n_classes, len(X)))
        for index, pattern, rows in self._patterns(np.isnan(X)):
            if pattern in self.kept or on_demand:
                scorer, cells = self.kept.get(pattern) or self._cached(pattern), X[rows][:, list(pattern)]
            else:
                columns = self.views[index].columns
                scorer, cells = self.kept[tuple(columns.tolist())], X[rows].take(columns, axis=1)
                cells = np.where(np.isnan(cells), self.common[columns], cells)
            scores[index][:, rows] = scorer(cells).T
        return scores

    def keep_frequent(self, X: Floats, n_models: int) -> None:
        """Train and keep the new models that the most rows of `X` need."""
        needs: Counter[Pattern] = Counter()
        for _, pattern, rows in self._patterns(np.isnan(X)):
            if pattern not in self.kept:
                needs[pattern] += len(rows)
        self.kept |= {pattern: self._train(pattern) for pattern, _ in needs.most_common(n_models)}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_cached"}

    @cached_property
    def _cached(self) -> Callable[[Pattern], Scorer]:
        return lru_cache(self.max_models)(self._train)

    def _train(self, pattern: Pattern) -> Scorer:
        if not pattern:
            return _Priors(np.log(np.bincount(self.y, minlength=self.n_classes) + 1))
        X, n_levels = self.X.take(pattern, axis=1), self.n_levels.take(pattern)
        return fit_base(self.estimator, X, self.y, self.n_classes, n_levels)

    def _patterns(self, is_gap: Bools) -> Iterator[tuple[int, Pattern, Ints]]:
        """Each view's number, with each set of columns that it falls back on and the rows for which it does."""
        # Rows by clusters: the best column that the row has, or -1.
        best = np.empty((len(is_gap), len(self.stand_ins)), dtype=np.int32)
        for cluster, columns in enumerate(self.stand_ins):
            gaps = is_gap[:, columns]
            best[:, cluster] = np.where(gaps.all(axis=1), -1, columns[gaps.argmin(axis=1)])
        for index, view in enumerate(self.views):
            used = np.where(is_gap[:, view.columns], best, view.columns)
            order = np.lexsort(used.T)
            changes = np.flatnonzero(np.diff(used[order], axis=0).any(axis=1)) + 1
            for rows in np.split(order, changes):
                yield index, tuple(column for column in used[rows[0]].tolist() if column >= 0), rows


class _Priors:
    """The model of a view that has no column left."""

    def __init__(self, log_counts: Floats) -> None:
        self.log_counts = log_counts

    def __call__(self, X: Floats) -> Floats:
        return np.tile(self.log_counts, (len(X), 1))
