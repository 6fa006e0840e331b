"""The record of one experiment. Every table, plot, page and verdict is drawn from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.types import Floats
from ssac.stats.paired import PairedTest, Verdict
from ssac.stats.ranks import MIN_DATASETS, Comparison, compare_ranks


@dataclass(frozen=True)
class Metric:
    """A score of one fit. A timing differs from run to run, so drift checks pass over it."""

    title: str
    higher_is_better: bool = True
    timing: bool = False


@dataclass(frozen=True)
class Claim:
    """A statement and its verdict, with the test behind it or else a remark that gives the evidence."""

    statement: str
    verdict: Verdict
    remark: str = ""
    # Whose figures were judged, such as those of one protocol.
    setting: str = ""
    # The title of the claims that were tested together, and a line on how.
    family: str = ""
    method: str = ""
    # Who says so of this very experiment, such as "the thesis". Empty for a question of our own.
    source: str = ""
    test: PairedTest | None = None
    # The two methods' mean scores, and Friedman's and Nemenyi's p-values within their group.
    means: tuple[float, float] | None = None
    rank_p: tuple[float, float] | None = None


@dataclass(frozen=True)
class Exhibit:
    """A further table, saved with its index as `<name>.csv`, or PNG picture, saved as `<name>.png`."""

    name: str
    caption: str
    content: pd.DataFrame | bytes
    # The same picture in other formats, by suffix.
    vectors: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Reference:
    """A printed table to set beside the first metric, such as "table 1" of "the paper"."""

    name: str
    source: str
    # Data sets by methods, and the average as it is printed.
    scores: pd.DataFrame
    average: pd.Series
    # Rows of methods, with spaces between them, and p.
    friedman: pd.DataFrame
    # Rows of method_a, method_b and p.
    nemenyi: pd.DataFrame


@dataclass
class Result:
    """The scores of an experiment, and what is needed to read them.

    A point is one value for each swept key. Methods that take `**point` default each key to its first value.
    """

    name: str
    title: str
    # Columns: the swept keys, dataset, method, repeat, fold, and each metric. One row per fit.
    scores: pd.DataFrame
    metrics: Mapping[str, Metric]
    methods: Sequence[str]
    points: Sequence[Mapping[str, Any]]
    # The task's settings at the first point.
    settings: Mapping[str, Any]
    # For each data set that ran: its checksum, rows, attributes and classes.
    datasets: Mapping[str, Mapping[str, Any]]
    reference: Reference | None = None
    families: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Groups that get rank tests of their own when all their members ran. All methods at once always do.
    test_groups: Sequence[Sequence[str]] = ()
    # The remedy for each data set or method that could not be had.
    not_run: Mapping[str, str] = field(default_factory=dict)
    # Rows of dataset, method, cause and the number of fits.
    failures: Sequence[Mapping[str, Any]] = ()
    # Methods that get what the others may not see. They are shown, but are never the best.
    bounds: Sequence[str] = ()
    # For each method that a sweep of `params` made: the name that the config gave, and the swept values.
    variants: Mapping[str, tuple[str, Mapping[str, Any]]] = field(default_factory=dict)
    # Paired tests set only these against the others, if there are any.
    controls: Sequence[str] = ()
    # By metric, the difference within which two methods are level.
    margins: Mapping[str, float] = field(default_factory=dict)
    # For each method, how many of its fits gave each warning.
    warnings: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @property
    def headline(self) -> str:
        """The metric of table.csv."""
        return next(iter(self.metrics))

    @property
    def printed(self) -> pd.DataFrame | None:
        """The reference's scores."""
        return self.reference.scores if self.reference else None

    def values(self, key: str) -> list[Any]:
        """The values that a setting took, swept or not."""
        return list(dict.fromkeys(point.get(key, self.settings[key]) for point in self.points))

    def fits(self, **point: Any) -> pd.DataFrame:
        """The rows of `scores` at one point."""
        fits = self.scores
        for key, first in self.points[0].items():
            fits = fits[fits[key] == point.get(key, first)]
        return fits

    def table(self, metric: str | None = None, **point: Any) -> pd.DataFrame:
        """Mean scores, data sets by methods. A cell with a failed fit is NaN; empty columns are left out."""
        repeats, methods = self._repeats(metric, point)
        return self._frame(repeats.mean(axis=2), methods)

    def shown(self, metric: str | None = None, **point: Any) -> pd.DataFrame:
        """`table`, with a blank column for each rival that ran and does not give this metric."""
        table, absent = (
            self.table(metric, **point),
            {*self.bounds, *self.not_run, *(failure["method"] for failure in self.failures)},
        )
        return table.reindex(columns=[name for name in self.methods if name in table or name not in absent])

    def spread(self, metric: str | None = None, **point: Any) -> pd.DataFrame:
        """The standard deviation of a repeat's mean, in the shape of `table`."""
        repeats, methods = self._repeats(metric, point)
        return self._frame(_deviation(repeats), methods)

    def average(self, rows: Sequence[str], metric: str | None = None, **point: Any) -> tuple[pd.Series, pd.Series]:
        """Each method's mean over these data sets, and its standard deviation from repeat to repeat."""
        repeats, methods = self._repeats(metric, point)
        means = repeats[np.isin(list(self.datasets), rows)].mean(axis=0)
        return pd.Series(means.mean(axis=1), methods), pd.Series(_deviation(means), methods)

    def like_rows(self, metric: str | None = None, **point: Any) -> pd.DataFrame:
        """The rows of `table` that every method completed: the only ones to average."""
        return self.table(metric, **point).dropna()

    def comparison(
        self, metric: str | None = None, methods: Sequence[str] | None = None, **point: Any
    ) -> Comparison | None:
        """Rank tests among `methods` (all by default), or None with too few data sets or methods."""
        better = self.metrics[metric or self.headline].higher_is_better
        return ranks_among(self.table(metric, **point), methods, better)

    @cached_property
    def _cube(self) -> Floats:
        """Means over folds: points by data sets by methods by repeats by metrics."""
        fits, n_repeats = self.scores, int(self.scores["repeat"].to_numpy().max(initial=0)) + 1
        places = {str(list(point.values())): place for place, point in enumerate(self.points)}
        cell = (
            np.array([places[str(values)] for values in fits[list(self.points[0])].to_numpy().tolist()], int),
            pd.Index(list(self.datasets)).get_indexer(fits["dataset"]),
            pd.Index(self.methods).get_indexer(fits["method"]),
            fits["repeat"].to_numpy(),
        )
        sums = np.zeros((len(self.points), len(self.datasets), len(self.methods), n_repeats, len(self.metrics)))
        counts = np.zeros_like(sums)
        np.add.at(sums, cell, fits[list(self.metrics)].to_numpy(float))
        np.add.at(counts, cell, 1)
        return sums / np.where(counts, counts, np.nan)

    def _repeats(self, metric: str | None, point: Mapping[str, Any]) -> tuple[Floats, list[str]]:
        """Data sets by methods by repeats, and the methods, of which each completed some data set."""
        place = list(self.points).index({key: point.get(key, first) for key, first in self.points[0].items()})
        repeats = self._cube[place, ..., list(self.metrics).index(metric or self.headline)]
        kept = np.flatnonzero(~np.isnan(repeats).any(axis=2).all(axis=0))
        return repeats[:, kept], [self.methods[int(j)] for j in kept]

    def _frame(self, values: Floats, methods: list[str]) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(list(self.datasets), name="dataset", dtype=object), methods)


def ranks_among(table: pd.DataFrame, methods: Sequence[str] | None, higher_is_better: bool) -> Comparison | None:
    """Rank tests on the rows that all of `methods` completed, or None with too few rows or methods."""
    if methods is not None and not set(methods) <= set(table.columns):
        return None
    table = table[list(methods or table.columns)].dropna()
    if len(table) < MIN_DATASETS or table.shape[1] < 2:
        return None
    # Means that differ only by the order of summing are ties.
    return compare_ranks(table.round(10), higher_is_better)


def _deviation(values: Floats) -> Floats:
    return values.std(axis=-1, ddof=1) if values.shape[-1] > 1 else np.full(values.shape[:-1], np.nan)


def describe(point: Mapping[str, Any]) -> str:
    """A point in words, such as "protocol strict, labels 5"."""
    return ", ".join(f"{key} {'all' if value is None else value}" for key, value in point.items())
