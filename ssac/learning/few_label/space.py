"""What the unlabelled rows teach: features made from attribute clusters and the graph over them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.columns import dense
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.algebra import leading, reciprocal, take, variances
from ssac.learning.few_label.clusters import Clusters
from ssac.learning.few_label.graph import Graph

MOST_SAMPLED = 3000
DIMENSIONS = 24
# The prior variance of a score that comes from single attributes, from clusters and from the graph.
ATTRIBUTES, THEMES, GRAPH = 1.5, 0.5, 2.5


@dataclass
class Layout:
    """Places a scaled row in the graph, by way of its scores on the attribute clusters."""

    clusters: Clusters
    axes: Floats
    origin: Floats
    graph: Graph

    def links(self, rows: Matrix) -> Matrix:
        return self.graph.links(take(rows, self.clusters.members) @ self.axes - self.origin)


@dataclass
class Space:
    """The features of a row: itself, and a few smooth ones that are linear in it and in its links."""

    layout: Layout
    attribute_weight: float
    of_members: Floats
    of_anchors: Floats

    @classmethod
    def of(cls, sample: Matrix, breadth: Floats, clusters: Clusters, random: np.random.RandomState) -> Self:
        members, stress = take(sample, clusters.members), breadth[clusters.members]
        axes, points = _principal(members, clusters.pooling(np.ones(len(stress))) * stress[:, None])
        graph, links = Graph.of(points, random)
        by_trend, by_links = _steadied(points, links, graph.positions)
        # For words, clusters are scored a second time, with TF-IDF's stress on the rare ones.
        fine = _principal(members, clusters.pooling(reciprocal(stress))) if (stress != 1).any() else None
        themes = _themes(*(fine or (axes, points)))
        return cls(
            Layout(clusters, axes, members.mean(axis=0) @ axes, graph),
            ATTRIBUTES * float(reciprocal(variances(sample).sum())),
            np.hstack([axes @ by_trend, themes]),
            np.hstack([by_links, np.zeros((len(by_links), themes.shape[1]))]),
        )

    def smooth(self, rows: Matrix, links: Matrix) -> Floats:
        return take(rows, self.layout.clusters.members) @ self.of_members + links @ self.of_anchors

    def fold(self, on_rows: Floats, on_smooth: Floats) -> tuple[Floats, Floats]:
        """Turn weights on a row and its smooth features into weights on the row and its links."""
        on_rows = on_rows.copy()
        on_rows[self.layout.clusters.members] += self.of_members @ on_smooth
        return on_rows, self.of_anchors @ on_smooth


def content_order(rows: Matrix) -> Ints:
    """An order of the rows that rests on what they hold, not on where rows or columns stand."""
    if sparse.issparse(rows):
        skew = np.bincount(rows.indices, rows.data * np.abs(rows.data), rows.shape[1])
    else:
        skew = np.einsum("ij,ij,ij->j", rows, rows, rows)
    return np.argsort(rows @ skew)


def evenly(order: Ints, most: int) -> Ints:
    return order[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(np.intp)]


def _principal(members: Matrix, pooling: Matrix) -> tuple[Floats, Floats]:
    """The main axes of the cluster scores, as weights on the members, and the rows' centred coordinates."""
    scores = dense(members @ (pooling.tocsr() if sparse.issparse(members) else pooling.toarray()))
    scores -= scores.mean(axis=0)
    values, vectors = leading(scores.T @ scores / len(scores), DIMENSIONS)
    vectors *= reciprocal(np.sqrt(values.sum()))
    return pooling @ vectors, scores @ vectors


def _steadied(points: Floats, links: Matrix, positions: Floats) -> tuple[Floats, Floats]:
    """A row's position in the graph, as weights on its coordinates and on its links.

    Its few links are a noisy guide, so half comes from the linear trend of all rows' positions.
    """
    linked = links @ positions
    trend = points.T @ linked
    trend *= _to_unit(points @ trend)
    own = _to_unit(linked)
    joint = np.sqrt(GRAPH) * _to_unit(own * linked + points @ trend)
    return joint * trend, joint * own * positions


def _themes(axes: Floats, points: Floats) -> Floats:
    """The axes, with the main ones stretched: a class is likelier to lie along those."""
    stretch = points.var(axis=0) ** 0.25
    return axes * stretch * np.sqrt(THEMES) * _to_unit(points * stretch)


def _to_unit(features: Floats) -> float:
    """The factor that gives the features a total variance of 1, or 0 if they are constant."""
    total = features.var(axis=0).sum()
    return float(total**-0.5) if total > 1e-20 else 0.0
