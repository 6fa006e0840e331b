"""The attribute modules, single attributes and topics that speak for each class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from scipy.special import softmax

from ssac.attributes.sketch import MOST_CLUSTERS
from ssac.core.indicators import NUMERIC
from ssac.core.matrices import TINY, reciprocal, squared_lengths
from ssac.core.types import Floats, Ints
from ssac.encoding.frames import Columns
from ssac.encoding.mixed import MixedEncoder
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.table_view import COLUMNS, WORDS_AND_COLUMNS, TableView
from ssac.learning.few_label.vector_view import TextView, VectorView

# A topic's word is listed if it tells at least this share of what its best does.
LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Driver:
    """A module of attributes, an attribute that is in none, or a topic of words, that speaks for a class.

    Attributes
    ----------
    label : object
        The class.
    columns : ndarray of int
        Positions in X of its attributes, most telling first. A word has its text's position.
    signs : ndarray of int
        For each, 1 if a high value speaks for the class and -1 if a low one does.
    weight : float
        Its share of all that speaks for the class, from 0 to 1.
    levels : tuple
        For each nominal attribute the level that speaks for the class, and None for the others.
    names : tuple of str
        Each attribute's name: its column's, or the word itself.
    module : int
        Its number in `clusters_`, or -1 for a single attribute or a topic.
    """

    label: Any
    columns: Ints
    signs: Ints
    weight: float
    levels: tuple[Any, ...]
    names: tuple[str, ...]
    module: int


@dataclass
class Explanation:
    """What `drivers` needs beside the predictor. No prediction rests on it."""

    modules: Ints
    """Of each column of X, or -1."""
    covariances: list[Floats]
    """For each view of a table, scaled columns by classes: how they vary with the probabilities. Else it is empty."""

    @classmethod
    def of(cls, table: Representation, predictor: Predictor, modules: Ints) -> Self:
        probabilities = softmax(predictor.linear_scores(table.sample_parts), axis=1)
        offsets = (probabilities - probabilities.mean(axis=0)) / len(probabilities)
        views = zip(table.views, table.sample_parts, strict=True)
        return cls(
            modules, [parts[0].T @ offsets if isinstance(view, TableView) else offsets[:0] for view, parts in views]
        )

    def drivers(
        self, code: int, label: Any, predictor: Predictor, encoder: MixedEncoder, columns: Columns, names: Sequence[str]
    ) -> Iterator[Driver]:
        """Of one class, strongest first. A word or level speaks for a class by its presence only."""
        by_view = [
            self._telling(
                cast(TableView, predictor.views[k]), self.covariances[k][:, code], importance, encoder, columns
            )
            for k, importance in explained_views(predictor).items()
        ]
        if not by_view:
            return
        shares, groups, sources, levels, terms, signs = map(np.concatenate, zip(*by_view, strict=True))
        totals = np.bincount(groups := np.unique(groups, return_inverse=True)[1], shares)
        for group in np.argsort(-totals, kind="stable"):
            members = np.flatnonzero(groups == group)
            members = members[np.argsort(-shares[members], kind="stable")]
            if self.modules[sources[members[0]]] < 0:
                members = members[shares[members] >= LEAST_SHARE * shares[members[0]]]
            members = members[~pd.DataFrame({0: sources[members], 1: terms[members]}).duplicated()]  # One level each.
            yield Driver(
                label,
                sources[members],
                signs[members],
                float(totals[group] / totals.sum()),
                tuple(columns.levels[sources[j]][levels[j]] if levels[j] >= 0 else None for j in members),
                tuple(terms[j] or str(names[sources[j]]) for j in members),
                int(self.modules[sources[members[0]]]),
            )

    def evidence(self, predictor: Predictor) -> Floats:
        """Each plain column's share of what tells the classes apart: how much it varies with the answers."""
        shares = np.zeros(len(self.modules))
        for view, importance, covariances in zip(predictor.views, predictor.importances, self.covariances, strict=True):
            if isinstance(view, TableView) and view.source == COLUMNS:
                strength = np.bincount(view.scaling.sources, squared_lengths(covariances), len(shares))
                shares += importance * strength * reciprocal(strength.sum())
        return shares

    def _telling(
        self, view: TableView, covariances: Floats, importance: float, encoder: MixedEncoder, columns: Columns
    ) -> list[np.ndarray]:
        """Of each scaled column that speaks for the class: its share, group, column, level, word and sign."""
        sources, levels, terms = _attributes(view, encoder, columns)
        n_columns, clusters = len(self.modules), view.embedding.clusters
        if view.source == COLUMNS:
            groups = np.where(self.modules[sources] >= 0, self.modules[sources], n_columns + sources)
        else:
            groups = np.full(len(sources), -1)
            groups[clusters.members] = 2 * n_columns + max(view.source, 0) * MOST_CLUSTERS + clusters.labels
        by_presence = (np.arange(len(sources)) < len(view.scaling.counts.columns)) | (levels >= 0)
        strength = np.where((groups < 0) | (by_presence & (covariances < 0)), 0, covariances**2)
        shares = importance * strength * reciprocal(strength.sum())
        return [part[shares > 0] for part in (shares, groups, sources, levels, terms, np.sign(covariances).astype(int))]


def explained_views(predictor: Predictor) -> dict[int, float]:
    """The views that have clusters, with their importance. Of two that read the same columns, the greater stays."""
    of_text = Counter[int]()
    for view, importance in zip(predictor.views, predictor.importances, strict=True):
        of_text[view.source if isinstance(view, TextView) else COLUMNS] += importance * isinstance(view, TextView)
    found, taken = {}, set[tuple[int, int]]()
    for k in np.argsort(-predictor.importances, kind="stable").tolist():
        view = predictor.views[k]
        if isinstance(view, TableView) and taken.isdisjoint(
            read := {(view.source, j) for j in view.scaling.sources.tolist()}
        ):
            found[k] = predictor.importances[k] + of_text[view.source] + TINY
            taken |= read
    return found


def _attributes(view: TableView, encoder: MixedEncoder, columns: Columns) -> tuple[Ints, Ints, np.ndarray]:
    """For each scaled column: its column in X, its nominal level or -1, and its word or None."""
    scaled, levels = view.scaling.sources, view.scaling.levels
    if view.source == COLUMNS:
        return scaled, levels, np.full(len(scaled), None)
    text = encoder.texts[max(view.source, 0)]
    places = [(int(text.columns[0]), NUMERIC)] * len(text.terms)
    if view.source == WORDS_AND_COLUMNS:
        places += [(j, NUMERIC) for j in encoder.of_kind("numeric")]
        places += [(j, level) for j in encoder.of_kind("nominal") for level in range(len(columns.levels[j]))]
    sources, levels = np.array(places, np.intp).reshape(-1, 2)[scaled].T
    return sources, levels, np.array([*text.terms, *[None] * (len(places) - len(text.terms))], object)[scaled]


def column_weights(predictor: Predictor, encoder: MixedEncoder) -> Floats:
    """Each column's share of what the answers rest on. Columns that are read together share their weight evenly."""
    weights, plain = np.zeros(len(encoder.kinds)), [*encoder.of_kind("numeric"), *encoder.of_kind("nominal")]
    for view, importance in zip(predictor.views, predictor.importances + TINY, strict=True):
        source = getattr(view, "source", COLUMNS)  # A view of levels reads the plain columns.
        if isinstance(view, VectorView):
            js = [encoder.of_kind("vector")[source]]
        elif source == WORDS_AND_COLUMNS:
            js = [*encoder.of_kind("text"), *plain]
        else:
            js = plain if source == COLUMNS else encoder.texts[source].columns.tolist()
        weights[js] += importance / len(js)
    return weights / weights.sum()
