"""Views of counts, profiles and measurements: the scaled columns, their clusters, and a graph of the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.attributes.sketch import SketchClusters
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import column_moments, dense, leading_eigenpairs, reciprocal, select_columns, unit_rows
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.mixed import MixedRows
from ssac.learning.few_label.blocks import typical_sizes
from ssac.learning.few_label.graph import AnchorGraph
from ssac.learning.few_label.scaling import Scaling
from ssac.learning.few_label.views import BlockView

MOST_AXES = 24  # Of the cluster scores. The search for a row's anchors runs in this many dimensions.
# The prior variance of a score that comes from single attributes, from clusters and from the graph.
ATTRIBUTE_VARIANCE, CLUSTER_VARIANCE, GRAPH_VARIANCE = 1.5, 0.5, 2.5
LEVEL_VARIANCE = 2.0
# What a view reads, unless it is the words of the text at that position. Only files of version 1 have the second.
COLUMNS, WORDS_AND_COLUMNS = -1, -2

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
class TableView(BlockView):
    """The features of a row are itself, and a few smooth ones that are linear in it and in its links."""

    source: int
    scaling: Scaling
    embedding: Embedding
    attribute_variance: float
    smooth_variance: float
    of_members: Floats
    of_anchors: Floats

    @classmethod
    def fit(
        cls,
        source: int,
        scaling: Scaling,
        sample: Matrix,
        cluster: ClusterMethod,
        detail: float,
        random: np.random.RandomState,
    ) -> Self:
        """`sample` holds scaled rows. `detail` is 1, or more to tell many classes apart."""
        clusters, n_axes = cluster(sample, scaling.topic_weights, random), int(MOST_AXES * detail)
        members, weights = select_columns(sample, clusters.members), scaling.topic_weights[clusters.members]
        axes, points = _principal_axes(members, clusters.pooling(np.ones(len(weights))) * weights[:, None], n_axes)
        graph, links = AnchorGraph.spectral(points, detail, random)
        by_trend, by_links = _graph_features(points, links, graph.positions)
        # For words, clusters are scored a second time, with TF-IDF's weight on the rare ones.
        fine = _principal_axes(members, clusters.pooling(reciprocal(weights)), n_axes) if (weights != 1).any() else None
        by_clusters = _cluster_features(*(fine or (axes, points)))
        return cls(
            source,
            scaling,
            Embedding(clusters, axes, members.mean(axis=0) @ axes, graph),
            ATTRIBUTE_VARIANCE * float(reciprocal(column_moments(sample)[1].sum())),
            1.0,
            np.hstack([axes @ by_trend, by_clusters]),
            np.hstack([by_links, np.zeros((len(by_links), by_clusters.shape[1]))]),
        )

    @property
    def name(self) -> str:
        if self.source != COLUMNS:
            return "text"
        return (
            "counts"
            if self.scaling.counts.columns.size
            else "profile"
            if self.scaling.profiles.columns.size
            else "measurements"
        )

    def parts(self, rows: MixedRows) -> list[Matrix]:
        return self.with_links(self.scaling.apply(_read(rows, self.source)))

    def with_links(self, scaled: Matrix) -> list[Matrix]:
        return [scaled, self.embedding.links(scaled)]

    @property
    def variances(self) -> list[float]:
        return [self.attribute_variance, self.smooth_variance]

    def features(self, parts: Sequence[Matrix]) -> list[Matrix]:
        scaled, links = parts
        members = select_columns(scaled, self.embedding.clusters.members)
        return [scaled, members @ self.of_members + links @ self.of_anchors]

    def fold(self, weights: Sequence[Floats]) -> list[Floats]:
        on_rows, on_smooth = weights[0].copy(), weights[1]
        on_rows[self.embedding.clusters.members] += self.of_members @ on_smooth
        return [on_rows, self.of_anchors @ on_smooth]

    @property
    def anchor_positions(self) -> Floats:
        return self.embedding.graph.positions

    def main_axes(self, width: int, most: int) -> Floats:
        axes = np.zeros((width, min(most, self.embedding.axes.shape[1] // 2)))
        axes[self.embedding.clusters.members] = unit_rows(self.embedding.axes[:, : axes.shape[1]].T).T
        return axes


@dataclass
class LevelView(BlockView):
    """A row's overall size, which a profile leaves out. In a questionnaire, it may be all that matters."""

    name = "level"
    columns: Ints
    centre: float
    weight: float

    @classmethod
    def fit(cls, columns: Ints, sample: Matrix) -> Self:
        sizes = typical_sizes(dense(select_columns(sample, columns)))
        centre, variance = column_moments(np.log(sizes[sizes > 0])[:, None])
        return cls(columns, float(centre[0]), float(reciprocal(np.sqrt(variance))[0]))

    def parts(self, rows: MixedRows) -> list[Matrix]:
        sizes = typical_sizes(dense(select_columns(rows.matrix, self.columns)))
        scores = (np.log(sizes, out=np.full(len(sizes), self.centre), where=sizes > 0) - self.centre) * self.weight
        return [np.arcsinh(scores)[:, None]]

    @property
    def variances(self) -> list[float]:
        return [LEVEL_VARIANCE]

    def features(self, parts: Sequence[Matrix]) -> list[Matrix]:
        return list(parts)

    def fold(self, weights: Sequence[Floats]) -> list[Floats]:
        return list(weights)


def _read(rows: MixedRows, source: int) -> Matrix:
    if source != WORDS_AND_COLUMNS:
        return rows.matrix if source == COLUMNS else rows.texts[source].counts
    numeric, nominal = (np.flatnonzero(np.array(rows.kinds) == kind) for kind in ("numeric", "nominal"))
    codes = np.nan_to_num(dense(rows.matrix[:, nominal]), nan=-1).astype(int)
    indicators = map(sparse_one_hot, codes.T, rows.n_levels[nominal])
    return sparse.hstack([rows.texts[0].counts, sparse.csr_array(rows.matrix[:, numeric]), *indicators], format="csr")


def _principal_axes(members: Matrix, pooling: Matrix, most: int) -> tuple[Floats, Floats]:
    """The main axes of the cluster scores, as weights on the members, and the rows' centred coordinates."""
    scores = dense(members @ (pooling.tocsr() if sparse.issparse(members) else pooling.toarray()))
    scores -= scores.mean(axis=0)
    values, vectors = leading_eigenpairs(scores.T @ scores / len(scores), most)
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
