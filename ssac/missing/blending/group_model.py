"""Splits a table into groups of up to about a hundred related columns, and predicts the gaps of each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from ssac.attributes.balanced import MOST_COMPARED, balanced_clusters
from ssac.attributes.linkage import cluster_attributes
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending import blend, ridge
from ssac.missing.blending.blend import BLENDS, CLUSTER, NEAREST, TYPICAL, WIDE, SourceScores
from ssac.missing.blending.features import MOST_INDICATORS, FeatureTransform
from ssac.missing.blending.neighbours import LEVEL_DISTANCE, N_RELATED, NeighbourIndex, weighted_medians

# Sizes count features, in which a model's cost is cubic. A table up to the first is one group.
_ONE_GROUP, _MOST_TARGETS, _MOST_PREDICTORS = 128, 64, 32
_SKETCH_ROWS = 512  # Grouping needs only rough correlations.
# With few rows, small clusters that refill their own gaps predict better: the wide model's fills are rough.
_CLUSTER_SIZE, _SMALL_CLUSTER_SIZE, _FEW_ROWS = 10, 6, 48
_VALIDATED_CELLS = 200  # For each column. Each costs a search for neighbours.
_N_ROUNDS = 4  # Of refilling the gaps and refitting. Each costs a pass over the rows.
_FALSE_POSITIVE_RATE = 0.01  # How often a column that is related to none may pass for related.


def column_groups(X: Floats, n_levels: Ints) -> Iterator[tuple[Ints, int]]:
    """Each group's columns, and how many of them it fills. The others only help to predict."""
    widths = (n_levels - 1).clip(1, MOST_INDICATORS)
    if widths.sum() <= _ONE_GROUP:
        yield np.arange(len(widths)), len(widths)
        return
    clusters = balanced_clusters(_sketch(X, n_levels), widths, _MOST_TARGETS, _MOST_PREDICTORS)
    for targets, predictors in zip(clusters.by_cluster(), clusters.neighbours, strict=True):
        yield np.concatenate([targets, predictors]), len(targets)


def _sketch(X: Floats, n_levels: Ints) -> Floats:
    """A unit vector for each column, whose products are roughly correlations."""
    stride, parts = -(-len(X) // _SKETCH_ROWS), []
    for first in range(0, X.shape[1], MOST_COMPARED):
        some = slice(first, first + MOST_COMPARED)
        features = FeatureTransform(X[:, some], n_levels[some])
        parts.append(np.nan_to_num(features.encode(X[::stride, some])[:, features.starts[:-1]]).T)
    sketch = np.concatenate(parts)
    sketch -= sketch.mean(axis=1, keepdims=True)
    # Not `unit_rows`, which would blow up the rounding error of a constant column.
    return sketch / np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1e-9)


@dataclass
class _LinearPredictions:
    """The linear models' predictions for some rows, as features and as numbers, and where the rows lie."""

    cluster: Floats
    wide: Floats
    numbers: Floats
    coordinates: np.ndarray


class GroupModel:
    """Learns from the rows `X` to fill its first `n_targets` columns. `is_whole` marks columns of whole numbers.

    By target, `blends` holds the share of each source, and `errors` the validated error of the blend and of the
    typical value.
    """

    def __init__(self, X: Floats, n_levels: Ints, is_whole: Bools, n_targets: int) -> None:
        self.features, self.is_whole, self.is_nominal = FeatureTransform(X, n_levels), is_whole, n_levels > 0
        self.values = np.ascontiguousarray(X.T[:n_targets])
        Z, starts, known = self.features.encode(X), self.features.starts, ~np.isnan(X)
        wide = ridge.GaussianRidge(Z, starts, np.nan_to_num(Z), np.ones(len(Z)), _N_ROUNDS)
        similarity, is_related = _correlations(Z, starts)
        self.precision, by_cluster = wide.precision, self._fit_clusters(Z, wide, similarity, n_targets)
        self.reference = np.nan_to_num(self._coordinates(X, wide.filled).T, nan=-LEVEL_DISTANCE).copy()

        predictions = self._predictions(X, Z, by_cluster, wide.predictions)
        np.fill_diagonal(similarity, -1)
        related = np.argsort(-similarity, axis=1, kind="stable")[:, : min(N_RELATED, len(similarity) - 1)]
        linear = wide.predictions
        self.neighbours = [
            self._index(np.flatnonzero(known[:, j]), linear[:, starts[j]], related[j], similarity[j, related[j]])
            for j in range(n_targets)
        ]
        self._validate(predictions, is_related)

    def fill(self, X: Floats) -> Floats:
        """The target columns of `X`, with no gaps."""
        filled = X[:, : len(self.values)].copy()
        rows = np.flatnonzero(np.isnan(filled).any(axis=1))
        X = X[rows]
        Z = self.features.encode(X)
        by_cluster = np.zeros_like(Z)
        for members, starts, precision in self.clusters:
            by_cluster[:, members] = ridge.predict(Z.take(members, axis=1), precision, starts)
        predictions = self._predictions(X, Z, by_cluster, ridge.predict(Z, self.precision, self.features.starts))
        is_gap = np.isnan(X.T[: len(self.values)])
        for j in np.flatnonzero(is_gap.any(axis=1)).tolist():
            gaps = np.flatnonzero(is_gap[j])
            sources = self._sources(j, predictions, gaps, np.full(len(gaps), -1), self.blends[j, NEAREST] > 0)
            filled[rows[gaps], j] = self._blend(j, sources, self.blends[j : j + 1])[:, 0]
        return filled

    def _fit_clusters(self, Z: Floats, wide: ridge.GaussianRidge, similarity: Floats, n_targets: int) -> Floats:
        """A small model for each cluster: with few rows, it estimates the close relations better."""
        size, n_rounds = (_CLUSTER_SIZE, 1) if len(Z) > _FEW_ROWS else (_SMALL_CLUSTER_SIZE, _N_ROUNDS - 1)
        labels = cluster_attributes(similarity, round(len(similarity) / size)).labels
        widths = np.diff(self.features.starts)
        self.clusters, predictions = [], np.zeros_like(Z)
        for label in np.unique(labels[:n_targets]):
            members = np.flatnonzero(np.append((labels == label).repeat(widths), True))
            starts = np.append(0, widths[labels == label].cumsum())
            own, filled = Z.take(members, axis=1), wide.filled.take(members, axis=1)
            model = ridge.GaussianRidge(own, starts, filled, wide.weights, n_rounds)
            self.clusters.append((members, starts, model.precision))
            predictions[:, members] = model.predictions
        return predictions

    def _index(self, donors: Ints, linear: Floats, related: Ints, strengths: Floats) -> NeighbourIndex:
        linear = linear[donors].astype(np.float32)
        order = linear.argsort(kind="stable")
        weights = (strengths / max(strengths.sum(), 1e-9)).astype(np.float32)
        caps = np.where(self.is_nominal[related], np.float32(LEVEL_DISTANCE), np.float32(np.inf))
        return NeighbourIndex(donors[order].astype(np.int32), linear[order], related, weights, caps)

    def _validate(self, predictions: _LinearPredictions, is_related: Bools) -> None:
        """Predict known cells as if they were gaps, and choose each column's blend by the errors."""
        trials, likelihoods = {}, np.ones((len(self.values), len(BLENDS)))
        for j, values in enumerate(self.values):
            known = np.flatnonzero(~np.isnan(values))
            if len(known) > 1:
                rows = known[np.arange(size := min(len(known), _VALIDATED_CELLS)) * len(known) // size]
                sources, truth = trials[j] = self._sources(j, predictions, rows, rows, True), values[rows]
                if not self.is_nominal[j]:
                    truth = truth.clip(self.features.lows[j], self.features.highs[j])
                likelihoods[j] = blend.likelihoods(sources.errors(self._blend(j, sources, BLENDS), truth))
        chosen = blend.choose(likelihoods)
        self.errors, gains = np.full((len(chosen), 2), np.nan), np.zeros(len(chosen))
        for j, (sources, truth) in trials.items():
            errors = sources.errors(self._blend(j, sources, np.array([chosen[j], BLENDS[TYPICAL]])), truth)
            self.errors[j], gains[j] = errors.mean(axis=0), blend.gain_score(*errors.T)
        uses_blend = blend.beats_baseline(gains, is_related[: len(gains)])
        self.blends = np.where(uses_blend[:, None], chosen, BLENDS[TYPICAL])
        self.errors[~uses_blend, 0] = self.errors[~uses_blend, 1]

    def _coordinates(self, X: Floats, Z: Floats) -> np.ndarray:
        return np.where(self.is_nominal, X * LEVEL_DISTANCE, Z[:, self.features.starts[:-1]]).astype(np.float32)

    def _predictions(self, X: Floats, Z: Floats, by_cluster: Floats, wide: Floats) -> _LinearPredictions:
        numbers = np.zeros((X.shape[1], len(X), len(BLENDS.T)))
        numbers[..., TYPICAL] = self.features.typical[:, None]
        numbers[..., CLUSTER] = self.features.numbers(by_cluster).T
        numbers[..., WIDE] = self.features.numbers(wide).T
        return _LinearPredictions(by_cluster, wide, numbers, self._coordinates(X, Z))

    def _sources(self, j: int, predictions: _LinearPredictions, rows: Ints, own: Ints, search: bool) -> SourceScores:
        values, votes = np.zeros((2, len(rows), 0))
        if search:
            linear = predictions.wide[rows, self.features.starts[j]]
            donors, votes = self.neighbours[j].find(self.reference, predictions.coordinates[rows], linear, own)
            values = self.values[j, donors]
        if not self.is_nominal[j]:
            scores = predictions.numbers[j, rows]
            if search:
                scores[:, NEAREST] = weighted_medians(values, votes).clip(self.features.lows[j], self.features.highs[j])
            return SourceScores(scores)
        levels = self.features.levels[j]
        options = np.hstack([np.tile(levels, (len(rows), 1)), values])
        scores = np.zeros((*options.shape, len(BLENDS.T)))
        linear = [self.features.level_scores(Z[rows], j) for Z in (predictions.cluster, predictions.wide)]
        scores[:, : len(levels), :NEAREST] = np.stack(np.broadcast_arrays(self.features.shares[j], *linear), axis=2)
        scores[..., NEAREST] = np.einsum("ron,rn->ro", options[..., None] == values[:, None], votes)
        return SourceScores(scores, options)

    def _blend(self, j: int, sources: SourceScores, blends: Floats) -> Floats:
        values = sources.blend(blends)
        return values.round() if self.is_whole[j] else values


def _correlations(Z: Floats, starts: Ints) -> tuple[Floats, Bools]:
    """The strength of correlation between columns, and whether each has one that chance would not give."""
    known = (~np.isnan(Z[:, :-1])).astype(float)
    Z = np.nan_to_num(Z[:, :-1])
    Z -= known * (Z.sum(axis=0) / known.sum(axis=0))
    squares, sizes = (Z * Z).T @ known, known.T @ known
    spreads = np.sqrt(squares * squares.T)
    similarity = np.divide(abs(Z.T @ Z), spreads, out=np.zeros_like(spreads), where=spreads > 1e-9).round(9)
    counts, inverse = np.unique(sizes, return_inverse=True)
    thresholds = np.sqrt(1 - betaincinv(np.maximum(counts - 2, 1e-9) / 2, 0.5, _FALSE_POSITIVE_RATE / len(similarity)))
    similarity, is_significant = (
        np.maximum.reduceat(np.maximum.reduceat(pairs, starts[:-1]), starts[:-1], axis=1)
        for pairs in (similarity, similarity > thresholds[inverse].reshape(similarity.shape))
    )
    np.fill_diagonal(is_significant, False)
    return similarity, np.asarray(is_significant.any(axis=1))
