"""Predicts the gaps of up to about a hundred related columns."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from ssac.attributes.linkage import cluster_attributes
from ssac.core.types import Bools, Floats, Ints
from ssac.missing import ridge
from ssac.missing.blend import BLENDS, NEAREST, TYPICAL, Opinions, choose_blends, evidence, gain_score, trusted
from ssac.missing.features import Features
from ssac.missing.neighbours import LEVEL_DISTANCE, N_MATES, Neighbours, weighted_medians

_CLUSTER_SIZE, _SMALL_CLUSTER_SIZE, _FEW_ROWS = 10, 6, 48
_VALIDATED_CELLS = 200
_N_ROUNDS = 4
_CHANCE = 0.01  # How often a column that is related to none may pass for related.


@dataclass
class _Guesses:
    """The linear models' guesses for some rows, as features and as numbers, and where the rows lie."""

    cluster: Floats
    wide: Floats
    numbers: Floats
    places: np.ndarray


class GroupModel:
    """Learns from the rows `X` to fill its first `n_targets` columns. `is_whole` marks columns of whole numbers.

    By target, `blends` holds the trust in each source, and `errors` the validated error of the blend and of the
    typical value.
    """

    def __init__(self, X: Floats, n_levels: Ints, is_whole: Bools, n_targets: int) -> None:
        self.features, self.is_whole, self.is_nominal = Features(X, n_levels), is_whole, n_levels > 0
        self.values = np.ascontiguousarray(X.T[:n_targets])
        Z, starts, known = self.features.encode(X), self.features.starts, ~np.isnan(X)
        wide = ridge.Ridge(Z, starts, np.nan_to_num(Z), np.ones(len(Z)), _N_ROUNDS)
        alike, is_related = _relations(Z, starts)
        self.precision, by_cluster = wide.precision, self._fit_clusters(Z, wide, alike, n_targets)
        self.reference = np.nan_to_num(self._places(X, wide.filled).T, nan=-LEVEL_DISTANCE).copy()

        guesses = self._guesses(X, Z, by_cluster, wide.guesses)
        np.fill_diagonal(alike, -1)
        mates = np.argsort(-alike, axis=1, kind="stable")[:, : min(N_MATES, len(alike) - 1)]
        self.neighbours = [
            self._index(np.flatnonzero(known[:, j]), wide.guesses[:, starts[j]], mates[j], alike[j, mates[j]])
            for j in range(n_targets)
        ]
        self._validate(guesses, is_related)

    def fill(self, X: Floats) -> Floats:
        """The target columns of `X`, with no gaps."""
        filled = X[:, : len(self.values)].copy()
        rows = np.flatnonzero(np.isnan(filled).any(axis=1))
        X = X[rows]
        Z = self.features.encode(X)
        by_cluster = np.zeros_like(Z)
        for members, starts, precision in self.clusters:
            by_cluster[:, members] = ridge.predict(Z.take(members, axis=1), precision, starts)
        guesses = self._guesses(X, Z, by_cluster, ridge.predict(Z, self.precision, self.features.starts))
        is_gap = np.isnan(X.T[: len(self.values)])
        for j in np.flatnonzero(is_gap.any(axis=1)).tolist():
            gaps = np.flatnonzero(is_gap[j])
            opinions = self._opinions(j, guesses, gaps, np.full(len(gaps), -1), self.blends[j, NEAREST] > 0)
            filled[rows[gaps], j] = self._decide(j, opinions, self.blends[j : j + 1])[:, 0]
        return filled

    def _fit_clusters(self, Z: Floats, wide: ridge.Ridge, alike: Floats, n_targets: int) -> Floats:
        """A small model for each cluster: with few rows, it estimates the close relations better."""
        # With few rows the clusters are smaller, and refill their own gaps: the wide model's fills are rough.
        size, n_rounds = (_CLUSTER_SIZE, 1) if len(Z) > _FEW_ROWS else (_SMALL_CLUSTER_SIZE, _N_ROUNDS - 1)
        labels, widths = cluster_attributes(alike, round(len(alike) / size)).labels, np.diff(self.features.starts)
        self.clusters, guesses = [], np.zeros_like(Z)
        for label in np.unique(labels[:n_targets]):
            members = np.flatnonzero(np.append((labels == label).repeat(widths), True))
            starts = np.append(0, widths[labels == label].cumsum())
            own, filled = Z.take(members, axis=1), wide.filled.take(members, axis=1)
            model = ridge.Ridge(own, starts, filled, wide.weights, n_rounds)
            self.clusters.append((members, starts, model.precision))
            guesses[:, members] = model.guesses
        return guesses

    def _index(self, donors: Ints, guides: Floats, mates: Ints, strengths: Floats) -> Neighbours:
        guides = guides[donors].astype(np.float32)
        order = guides.argsort(kind="stable")
        weights = (strengths / max(strengths.sum(), 1e-9)).astype(np.float32)
        caps = np.where(self.is_nominal[mates], np.float32(LEVEL_DISTANCE), np.float32(np.inf))
        return Neighbours(donors[order].astype(np.int32), guides[order], mates, weights, caps)

    def _validate(self, guesses: _Guesses, is_related: Bools) -> None:
        """Predict known cells as if they were gaps, and choose each column's blend by the errors."""
        trials, likelihoods = {}, np.ones((len(self.values), len(BLENDS)))
        for j, values in enumerate(self.values):
            known = np.flatnonzero(~np.isnan(values))
            if len(known) > 1:
                rows = known[np.arange(size := min(len(known), _VALIDATED_CELLS)) * len(known) // size]
                opinions, truth = trials[j] = self._opinions(j, guesses, rows, rows, True), values[rows]
                if not self.is_nominal[j]:
                    truth = truth.clip(self.features.lows[j], self.features.highs[j])
                likelihoods[j] = evidence(opinions.errors(self._decide(j, opinions, BLENDS), truth))
        chosen = choose_blends(likelihoods)
        self.errors, gains = np.full((len(chosen), 2), np.nan), np.zeros(len(chosen))
        for j, (opinions, truth) in trials.items():
            errors = opinions.errors(self._decide(j, opinions, np.array([chosen[j], BLENDS[TYPICAL]])), truth)
            self.errors[j], gains[j] = errors.mean(axis=0), gain_score(*errors.T)
        is_trusted = trusted(gains, is_related[: len(gains)])
        self.blends = np.where(is_trusted[:, None], chosen, BLENDS[TYPICAL])
        self.errors[~is_trusted, 0] = self.errors[~is_trusted, 1]

    def _places(self, X: Floats, Z: Floats) -> np.ndarray:
        return np.where(self.is_nominal, X * LEVEL_DISTANCE, Z[:, self.features.starts[:-1]]).astype(np.float32)

    def _guesses(self, X: Floats, Z: Floats, by_cluster: Floats, wide: Floats) -> _Guesses:
        numbers = np.zeros((X.shape[1], len(X), len(BLENDS.T)))
        numbers[..., 0], numbers[..., 1] = self.features.typical[:, None], self.features.numbers(by_cluster).T
        numbers[..., 2] = self.features.numbers(wide).T
        return _Guesses(by_cluster, wide, numbers, self._places(X, Z))

    def _opinions(self, j: int, guesses: _Guesses, rows: Ints, own: Ints, search: bool) -> Opinions:
        values, votes = np.zeros((2, len(rows), 0))
        if search:
            guides = guesses.wide[rows, self.features.starts[j]]
            donors, votes = self.neighbours[j].find(self.reference, guesses.places[rows], guides, own)
            values = self.values[j, donors]
        if not self.is_nominal[j]:
            scores = guesses.numbers[j, rows]
            if search:
                scores[:, NEAREST] = weighted_medians(values, votes).clip(self.features.lows[j], self.features.highs[j])
            return Opinions(scores)
        levels = self.features.levels[j]
        options = np.hstack([np.tile(levels, (len(rows), 1)), values])
        scores = np.zeros((*options.shape, len(BLENDS.T)))
        linear = [self.features.level_scores(Z[rows], j) for Z in (guesses.cluster, guesses.wide)]
        scores[:, : len(levels), :NEAREST] = np.stack(np.broadcast_arrays(self.features.shares[j], *linear), axis=2)
        scores[..., NEAREST] = np.einsum("ron,rn->ro", options[..., None] == values[:, None], votes)
        return Opinions(scores, options)

    def _decide(self, j: int, opinions: Opinions, blends: Floats) -> Floats:
        values = opinions.decide(blends)
        return values.round() if self.is_whole[j] else values


def _relations(Z: Floats, starts: Ints) -> tuple[Floats, Bools]:
    """The strength of correlation between columns, and whether each has one that chance would not give."""
    known = 1.0 - np.isnan(Z[:, :-1])
    Z = np.nan_to_num(Z[:, :-1])
    Z -= known * (Z.sum(axis=0) / known.sum(axis=0))
    squares, sizes = (Z * Z).T @ known, known.T @ known
    spreads = np.sqrt(squares * squares.T)
    alike = np.divide(abs(Z.T @ Z), spreads, out=np.zeros_like(spreads), where=spreads > 1e-9).round(9)
    counts, places = np.unique(sizes, return_inverse=True)
    bars = np.sqrt(1 - betaincinv(np.maximum(counts - 2, 1e-9) / 2, 0.5, _CHANCE / len(alike)))
    alike, is_real = (
        np.maximum.reduceat(np.maximum.reduceat(pairs, starts[:-1]), starts[:-1], axis=1)
        for pairs in (alike, alike > bars[places].reshape(alike.shape))
    )
    np.fill_diagonal(is_real, False)
    return alike, is_real.sum(axis=1) > 0
