"""The attribute clusters that speak for each class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ssac.core.indicators import NUMERIC
from ssac.core.matrices import TINY, reciprocal
from ssac.core.types import Floats, Ints
from ssac.encoding.frames import Columns
from ssac.encoding.mixed import MixedEncoder
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.table_view import COLUMNS, WORDS_AND_COLUMNS, TableView
from ssac.learning.few_label.vector_view import TextView, VectorView

# A member is listed if it tells at least this share of what its cluster's best does.
LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Driver:
    """An attribute cluster that speaks for a class.

    Attributes
    ----------
    label : object
        The class.
    columns : ndarray of int
        Positions in X of the cluster's attributes, most telling first. A word has its text's position.
    signs : ndarray of int
        For each, 1 if a high value speaks for the class and -1 if a low one does.
    weight : float
        The cluster's share of all that speaks for the class, from 0 to 1.
    levels : tuple
        For each nominal attribute the level that speaks for the class, and None for the others.
    names : tuple of str
        Each attribute's name: its column's, or the word itself.
    """

    label: Any
    columns: Ints
    signs: Ints
    weight: float
    levels: tuple[Any, ...]
    names: tuple[str, ...]


def class_drivers(
    code: int, label: Any, predictor: Predictor, encoder: MixedEncoder, columns: Columns, names: Sequence[str]
) -> Iterator[Driver]:
    """Strongest first. A word or level speaks for a class by its presence only."""
    found = []
    for k, importance in _explained_views(predictor).items():
        view, covariances = cast(TableView, predictor.views[k]), predictor.covariances[k][:, code]
        clusters = view.embedding.clusters
        sources, levels, terms = (part[clusters.members] for part in _attributes(view, encoder, columns))
        by_presence = (clusters.members < len(view.scaling.counts.columns)) | (levels >= 0)
        strength = np.where(by_presence & (covariances < 0), 0, covariances**2)
        shares = importance * np.bincount(clusters.labels, strength) * reciprocal(strength.sum())
        attributes = sources, levels, terms, np.sign(covariances).astype(int)
        found += [(share, strength * (clusters.labels == c), attributes) for c, share in enumerate(shares) if share]
    total = sum(share for share, _, _ in found)
    for share, strength, (sources, levels, terms, signs) in sorted(found, key=lambda cluster: -cluster[0]):
        members = np.argsort(-strength)[: np.count_nonzero(strength >= LEAST_SHARE * strength.max())]
        members = np.array(list({(sources[j], terms[j]): j for j in members[::-1]}.values()))  # One level a column.
        members = members[np.argsort(-strength[members])]
        named = tuple(columns.levels[sources[j]][levels[j]] if levels[j] >= 0 else None for j in members)
        spelt = tuple(terms[j] or str(names[sources[j]]) for j in members)
        yield Driver(label, sources[members], signs[members], float(share / total), named, spelt)


def _explained_views(predictor: Predictor) -> dict[int, float]:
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


def column_clusters(predictor: Predictor, encoder: MixedEncoder) -> Ints:
    """The cluster of each plain column, or -1."""
    labels = np.full(len(encoder.kinds), -1)
    for view in (predictor.views[k] for k in _explained_views(predictor)):
        if isinstance(view, TableView) and view.source == COLUMNS:
            clusters = view.embedding.clusters
            order = np.argsort(np.abs(clusters.loadings))  # A nominal column goes with its strongest level.
            labels[view.scaling.sources[clusters.members[order]]] = labels.max() + 1 + clusters.labels[order]
    return labels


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
