"""What the unlabelled rows teach: features made from attribute clusters and the graph over them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from ssac.attributes.sketch import SketchClusters
from ssac.core.matrices import column_moments, dense, leading_eigenpairs, reciprocal, select_columns
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.graph import AnchorGraph
from ssac.learning.few_label.regression import LinearWeights, RowFeatures
from ssac.learning.few_label.scaling import Scaling

MOST_SAMPLED = 3000  # Clusters and graph are learnt on this many rows, which bounds their cost.
MOST_AXES = 24  # Of the cluster scores. The search for a row's anchors runs in this many dimensions.
# The prior variance of a score that comes from single attributes, from clusters and from the graph.
ATTRIBUTE_VARIANCE, CLUSTER_VARIANCE, GRAPH_VARIANCE = 1.5, 0.5, 2.5

ClusterMethod = Callable[[Matrix, Floats, np.random.RandomState], SketchClusters]


@dataclass
class Embedding:
    """Places a scaled row in the graph, by way of its scores on the attribute clusters."""

    clusters: SketchClusters
    axes: Floats
    origin: Floats
    graph: AnchorGraph

    def links(self, rows: Matrix) -> Matrix:
        return self.graph.links(select_columns(rows, self.clusters.members) @ self.axes - self.origin)


@dataclass
class FeatureMap:
    """The features of a row: itself, and a few smooth ones that are linear in it and in its links."""

    embedding: Embedding
    attribute_variance: float
    of_members: Floats
    of_anchors: Floats

    @classmethod
    def of(cls, sample: Matrix, topic_weights: Floats, clusters: SketchClusters, random: np.random.RandomState) -> Self:
        members, weights = select_columns(sample, clusters.members), topic_weights[clusters.members]
        axes, points = _principal_axes(members, clusters.pooling(np.ones(len(weights))) * weights[:, None])
        graph, links = AnchorGraph.of(points, random)
        by_trend, by_links = _graph_features(points, links, graph.positions)
        # For words, clusters are scored a second time, with TF-IDF's weight on the rare ones.
        fine = _principal_axes(members, clusters.pooling(reciprocal(weights))) if (weights != 1).any() else None
        by_clusters = _cluster_features(*(fine or (axes, points)))
        return cls(
            Embedding(clusters, axes, members.mean(axis=0) @ axes, graph),
            ATTRIBUTE_VARIANCE * float(reciprocal(column_moments(sample)[1].sum())),
            np.hstack([axes @ by_trend, by_clusters]),
            np.hstack([by_links, np.zeros((len(by_links), by_clusters.shape[1]))]),
        )

    def apply(self, rows: Matrix, links: Matrix) -> RowFeatures:
        members = select_columns(rows, self.embedding.clusters.members)
        return RowFeatures(rows, members @ self.of_members + links @ self.of_anchors)

    def fold(self, weights: LinearWeights) -> tuple[Floats, Floats]:
        """Turn weights on a row's features into weights on the row and on its links."""
        on_rows = weights.on_rows.copy()
        on_rows[self.embedding.clusters.members] += self.of_members @ weights.on_smooth
        return on_rows, self.of_anchors @ weights.on_smooth + weights.intercept  # A row's links sum to one.


@dataclass
class Representation:
    """All that is learnt of a table before any label is read, with its scaled rows and their links."""

    scaling: Scaling
    feature_map: FeatureMap
    rows: Matrix
    links: Matrix
    order: Ints

    @classmethod
    def of(
        cls, X: Matrix, n_levels: Ints, count_columns: Any, cluster: ClusterMethod, random: np.random.RandomState
    ) -> Self:
        scaling = Scaling.of(X, n_levels, count_columns)
        rows = scaling.apply(X)
        order = _content_order(rows)
        sample, weights = rows[evenly(order, MOST_SAMPLED)], scaling.topic_weights
        feature_map = FeatureMap.of(sample, weights, cluster(sample, weights, random), random)
        return cls(scaling, feature_map, rows, feature_map.embedding.links(rows), order)

    def features(self, positions: Ints) -> RowFeatures:
        return self.feature_map.apply(self.rows[positions], self.links[positions])


def _content_order(rows: Matrix) -> Ints:
    """An order of the rows that rests on what they hold, not on where rows or columns stand."""
    if sparse.issparse(rows):
        skew = np.bincount(rows.indices, rows.data * np.abs(rows.data), rows.shape[1])
    else:
        skew = np.einsum("ij,ij,ij->j", rows, rows, rows)
    return np.argsort(rows @ skew)


def evenly(order: Ints, most: int) -> Ints:
    """Up to `most` entries, at even steps."""
    return order[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(np.intp)]


def _principal_axes(members: Matrix, pooling: Matrix) -> tuple[Floats, Floats]:
    """The main axes of the cluster scores, as weights on the members, and the rows' centred coordinates."""
    scores = dense(members @ (pooling.tocsr() if sparse.issparse(members) else pooling.toarray()))
    scores -= scores.mean(axis=0)
    values, vectors = leading_eigenpairs(scores.T @ scores / len(scores), MOST_AXES)
    vectors *= reciprocal(np.sqrt(values.sum()))
    return pooling @ vectors, scores @ vectors


def _graph_features(points: Floats, links: Matrix, positions: Floats) -> tuple[Floats, Floats]:
    """A row's position in the graph, as weights on its coordinates and on its links.

    Its few links are a noisy guide, so half comes from the linear trend of all rows' positions.
    """
    linked = links @ positions
    trend = points.T @ linked
    trend *= _unit_variance(points @ trend)
    own = _unit_variance(linked)
    joint = np.sqrt(GRAPH_VARIANCE) * _unit_variance(own * linked + points @ trend)
    return joint * trend, joint * own * positions


def _cluster_features(axes: Floats, points: Floats) -> Floats:
    """The axes, with the main ones stretched: a class is likelier to lie along those."""
    stretch = points.var(axis=0) ** 0.25
    return axes * stretch * np.sqrt(CLUSTER_VARIANCE) * _unit_variance(points * stretch)


def _unit_variance(features: Floats) -> float:
    """The factor that gives the features a total variance of 1, or 0 if they are constant."""
    total = features.var(axis=0).sum()
    return float(total**-0.5) if total > 1e-20 else 0.0
