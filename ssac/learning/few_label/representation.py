"""All that is learnt of a table before any label is read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.attributes.sketch import most_varied
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.encoding.mixed import MixedRows
from ssac.encoding.ngrams import SparseProduct
from ssac.learning.few_label.blocks import CountScaler
from ssac.learning.few_label.readings import column_readings
from ssac.learning.few_label.scaling import Scaling
from ssac.learning.few_label.table_view import COLUMNS, ClusterMethod, LevelView, TableView
from ssac.learning.few_label.vector_view import Smoother, TextView, VectorView
from ssac.learning.few_label.views import BlockView, Parts

MOST_SAMPLED = 3000  # Clusters and graphs are learnt on this many rows, which bounds their cost.
LEVEL_SHARE = 0.03  # Of its profile's. A row's level is more often its depth or brightness than its class.
# A text's own view has a better graph than its words give, so beside it the prior variances of theirs shrink so.
WORD_FACTOR, WORD_GRAPH_FACTOR = 0.25, 0.05
# A graph grows finer with the classes that it must tell apart: by one part for each of these, up to a cost limit.
CLASSES_A_DETAIL, MOST_DETAIL = 4, 4.0
GOLDEN = (5**0.5 - 1) / 2  # Its multiples spread evenly, whichever of them are taken.
_ROUNDING = 1e-13  # By which the sort keys of equal rows may differ.


@dataclass
class Representation:
    """Views, in readings that the labels weigh against each other, and each view's parts for the fitted rows."""

    views: list[BlockView] = field(default_factory=list)
    parts: Parts = field(default_factory=list)
    readings: list[int] = field(default_factory=list)
    """The reading of each view."""
    shares: list[float] = field(default_factory=list)
    """For each reading, the prior weight of the chance that the classes show in it."""
    order: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    """An order of the rows that rests on what they hold, not on where rows or columns stand."""
    sample: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    copies: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    """A number for each row, which equal rows share."""
    subjects: Ints | None = None
    """A number for each row, which the rows of one subject share."""

    def parts_of(self, rows: Ints, lazily: bool = False) -> Parts:
        """`lazily` leaves n-grams as a product, which can only be multiplied by weights."""
        return [
            [part.take(rows) if lazily and isinstance(part, SparseProduct) else part[rows] for part in parts]
            for parts in self.parts
        ]

    def features(self, rows: Ints, lazily: bool = False) -> list[Matrix]:
        return features_of(self.views, self.parts_of(rows, lazily))

    @cached_property
    def sample_parts(self) -> Parts:
        return self.parts_of(self.sample, lazily=True)

    @cached_property
    def sample_features(self) -> list[Matrix]:
        return features_of(self.views, self.sample_parts)

    def by_feature(self, of_views: Sequence[Any]) -> np.ndarray:
        """A value for each view, repeated for each of its features."""
        return np.repeat(of_views, [len(view.variances) for view in self.views])


def features_of(views: Sequence[BlockView], parts: Parts) -> list[Matrix]:
    return [features for view, own in zip(views, parts, strict=True) for features in view.features(own)]


@dataclass
class ViewLearner:
    rows: MixedRows
    count_columns: Any
    cluster: ClusterMethod
    tones: Floats | None
    n_classes: int
    seed: int
    table: Representation = field(default_factory=Representation)

    def learn(self) -> Representation:
        table = self.table
        for share, views in self._readings():
            for view, parts in views:
                table.views.append(view)
                table.parts.append(parts)
                table.readings.append(len(table.shares))
            table.shares.append(share)
        return table

    def _readings(self) -> Iterator[tuple[float, list[tuple[BlockView, list[Matrix]]]]]:
        rows = self.rows
        words = [_scaled(_as_words(text.counts), text.counts) for text in rows.texts]
        columns = [
            (_scaled(scaling, rows.matrix), share) for scaling, share in column_readings(rows, self.count_columns)
        ]
        meanings = [s if t.vectors is None else t.vectors[:, 0] for t, (_, s) in zip(rows.texts, words, strict=True)]
        self._draw_sample([*meanings, *rows.vectors, *(scaled for (_, scaled), _ in columns)])
        for source, (scaling, scaled) in enumerate(words):
            yield 1, self._text(source, *self._table(source, scaling, scaled))
        for source, vectors in enumerate(rows.vectors):
            view = VectorView(source, Smoother.fit(vectors[self.table.sample], self._random()))
            yield 1, [(view, view.parts(rows))]
        for (scaling, scaled), share in columns:
            yield share, [self._table(COLUMNS, scaling, scaled)]
            if len(scaling.profiles.columns):
                level = LevelView.fit(scaling.profiles.columns, rows.matrix[self.table.sample])
                yield LEVEL_SHARE * share, [(level, level.parts(rows))]

    def _draw_sample(self, blocks: list[Matrix]) -> None:
        """Rows at even steps, in an order that all `blocks` set. Estimated vectors are passed over."""
        table, estimated = self.table, self.rows.estimated
        keys = np.sum([_sort_key(block) for block in blocks], axis=0)
        table.order = np.argsort(keys)
        table.copies, keys = np.empty_like(table.order), keys[table.order]
        table.copies[table.order] = np.append(0, np.diff(keys) > _ROUNDING * np.abs(keys[1:])).cumsum()
        exact = table.order if estimated is None else table.order[~estimated[table.order]]
        table.sample = evenly(exact if len(exact) >= MOST_SAMPLED // 10 else table.order, MOST_SAMPLED)

    def _random(self) -> np.random.RandomState:
        """Afresh for each view, so that no view depends on which others there are."""
        return np.random.RandomState(self.seed)

    def _table(self, source: int, scaling: Scaling, scaled: Matrix) -> tuple[TableView, list[Matrix]]:
        detail = float(np.clip(self.n_classes / CLASSES_A_DETAIL, 1, MOST_DETAIL))
        view = TableView.fit(source, scaling, scaled[self.table.sample], self.cluster, detail, self._random())
        return view, view.with_links(scaled)

    def _text(self, source: int, words: TableView, parts: list[Matrix]) -> list[tuple[BlockView, list[Matrix]]]:
        text = self.rows.texts[source]
        if text.ngrams is None:
            return [(words, parts)]
        words = replace(
            words, attribute_variance=WORD_FACTOR * words.attribute_variance, smooth_variance=WORD_GRAPH_FACTOR
        )
        common = CountScaler.fit(text.counts, most_varied(parts[0][self.table.sample], np.ones(text.counts.shape[1])))
        view = TextView.fit(source, common, text, self.table.sample, self.tones, self._random())
        return [(words, parts), (view, view.parts_of(text))]


def _as_words(counts: Matrix) -> Scaling:
    every_term = np.arange(counts.shape[1])
    return Scaling.fit(counts, every_term, counts=every_term)


def _scaled(scaling: Scaling, X: Matrix) -> tuple[Scaling, Matrix]:
    return scaling, scaling.apply(X)


def _sort_key(rows: Matrix) -> Floats:
    """A number for each row, which the order and the signs of the columns do not change."""
    if sparse.issparse(rows):
        skew = np.bincount(rows.indices, rows.data * np.abs(rows.data), rows.shape[1])
    else:
        skew = np.einsum("ij,ij,ij->j", rows, rows, rows, dtype=float)
        if np.isnan(skew).any():
            return _sort_key(np.nan_to_num(rows))
    return np.asarray(rows @ skew, float)


def turns_in(places: Ints, groups: Ints | Bools) -> Ints:
    """Each row's rank in its group, by a priority that its place in the table's order fixes."""
    return pd.Series(places * GOLDEN % 1).groupby(groups).rank(method="first").to_numpy(np.intp) - 1


def evenly(order: Ints, most: int) -> Ints:
    """Up to `most` entries, at even steps."""
    return order[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(np.intp)]
