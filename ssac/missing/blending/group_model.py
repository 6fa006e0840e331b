"""Predicts the gaps of a group of related columns, by a blend that is chosen on known cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending import blend
from ssac.missing.blending.blend import BLENDS, CLUSTER, NEAREST, TYPICAL, WIDE, SourceScores
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.grouping import cluster_labels, correlations
from ssac.missing.blending.neighbours import NeighbourIndex, coordinates, weighted_medians
from ssac.missing.blending.ridge import GapBatches, GaussianRidge
from ssac.missing.blending.training import LinearFit
from ssac.missing.blending.trials import HiddenCells

# Each validated cell costs a search for neighbours. A column gets a share of the rows, or its part of a total.
_VALIDATED_SHARE, _VALIDATED_TOTAL, _FEWEST_VALIDATED, _MOST_VALIDATED = 0.1, 4000, 24, 500
_FITTED_SHARES = 2  # The error is raised for so many degrees of freedom, since the blend was chosen on the same cells.


@dataclass
class _RowPredictions:
    """The linear models' features for some rows, and where the rows lie."""

    cluster: Floats
    wide: Floats
    points: np.ndarray


@dataclass
class GroupModel:
    """Fills the first columns of `features`, its targets. The other columns only help to predict."""

    features: FeatureTransform
    cluster: GaussianRidge
    wide: GaussianRidge
    neighbours: NeighbourIndex
    values: Floats
    """Targets by training rows."""
    blends: Floats
    """Targets by sources."""
    errors: Floats
    """By target: the validated error of its blend, and of its typical value."""
    penalty_step: int

    @classmethod
    def of(cls, X: Floats, features: FeatureTransform, wanted: Bools, table_width: int, step: int | None) -> Self:
        """`wanted` is rows by targets: the gaps that will be filled. `step` sets the penalty, or else it is sought."""
        Z, missing, n_targets = features.encode(X), np.isnan(X), wanted.shape[1]
        size = max(_VALIDATED_SHARE * len(X), _VALIDATED_TOTAL / table_width)
        size = int(min(max(size, _FEWEST_VALIDATED), _MOST_VALIDATED))
        hidden = HiddenCells.of(Z, missing, wanted, features.widths > 1, size)
        similarity, is_related = correlations(Z, features.starts)
        fit = LinearFit(Z, features, hidden)
        wide, by_wide, step = fit.wide(step, similarity)
        filled = fit.filled
        cluster, by_cluster = fit.clustered(cluster_labels(similarity, len(X)), similarity)

        # A donor must be judged as a gap will be: without the columns that go missing alongside.
        linear = by_wide[: len(X)].T[features.starts[:n_targets]]
        absent = (hidden.together > 0.5) | (np.eye(n_targets, X.shape[1]) > 0)
        for j in np.flatnonzero(absent @ features.widths > 1).tolist():
            linear[j] = wide.regress(filled, np.flatnonzero(absent[j, features.owners]), features.starts[j])
        reference = coordinates(X, filled[:, features.starts], features.n_levels)
        strengths, known = similarity[:n_targets] * (1 - hidden.together), ~missing.T[:n_targets]
        neighbours = NeighbourIndex.of(reference, linear, np.ascontiguousarray(known), strengths, features.n_levels)
        values = np.where(known, X.T[:n_targets], features.typical[:n_targets, None])
        blends, errors = np.tile(BLENDS[-1], (n_targets, 1)), np.full((n_targets, 2), np.nan)
        self = cls(features, cluster, wide, neighbours, np.ascontiguousarray(values), blends, errors, step)

        blank = np.where(hidden.copy_gaps, np.nan, 0)
        X, numbers = (np.vstack([part, part[hidden.copied] + blank]) for part in (X, Z[:, features.starts]))
        predictions = _RowPredictions(by_cluster, by_wide, coordinates(X, numbers, features.n_levels))
        self._validate(predictions, hidden, is_related[:n_targets])
        return self

    def fill(self, X: Floats, wanted: Bools) -> tuple[Ints, Ints, Floats]:
        """The rows, columns and values of the gaps that `wanted`, rows by targets, marks."""
        some = np.flatnonzero(wanted.any(axis=1))
        X, (columns, rows) = X[some], np.nonzero(wanted[some].T)
        Z = self.features.encode(X)
        points, gaps = coordinates(X, Z[:, self.features.starts], self.features.n_levels), GapBatches(np.isnan(Z))
        Z[gaps.is_gap] = 0
        predictions = _RowPredictions(self.cluster.predict(Z, gaps), self.wide.predict(Z, gaps), points)
        values = np.empty(len(rows))
        for cells, sources in self._sources(predictions, rows, columns, np.full(len(rows), -1)):
            values[cells] = sources.blend(self.blends[columns[cells]])
        is_number = self.features.n_levels[columns] == 0
        return some[rows], columns, np.where(is_number, values.clip(*self._range(columns)), values)

    def _validate(self, predictions: _RowPredictions, hidden: HiddenCells, is_related: Bools) -> None:
        """Choose each column's blend by its errors on the hidden cells."""
        columns, weights, n_targets = hidden.columns, hidden.tempered, len(self.values)
        truth = self.values[columns, hidden.rows]
        # A wild value is as far from every blend, and would drown their differences.
        tame = np.where(self.features.n_levels[columns], truth, truth.clip(*self._range(columns)))
        parts = list(self._sources(predictions, hidden.places, columns, hidden.rows))
        by_blend = np.zeros((n_targets, len(BLENDS)))
        for cells, sources in parts:
            targets, firsts = np.unique(columns[cells], return_index=True)
            by_blend[targets] = np.add.reduceat(sources.all_errors(tame[cells]) * weights[cells], firsts, axis=1).T
        n_cells = reciprocal(np.bincount(columns, weights**2, n_targets).astype(float))
        chosen, errors = blend.choose(blend.likelihoods(by_blend, n_cells)), np.empty(len(columns))
        for cells, sources in parts:
            errors[cells] = sources.errors(chosen[columns[cells]], tame[cells])
        typical = self._cell_errors(self.features.typical[:n_targets, None])
        gains = blend.gain_scores((typical[columns, hidden.rows] - errors) * weights, columns, n_targets)
        uses_blend = blend.beats_baseline(gains, is_related)
        self.blends = np.where(uses_blend[:, None], chosen, BLENDS[TYPICAL])
        self._estimate_errors(predictions, hidden, errors, typical, n_cells)

    def _estimate_errors(
        self, predictions: _RowPredictions, hidden: HiddenCells, errors: Floats, typical: Floats, n_cells: Floats
    ) -> None:
        """`errors` are the blends' on the hidden cells, and `typical` the typical values' on every cell."""
        columns, n_targets, uses_blend = hidden.columns, len(self.values), self.blends[:, TYPICAL] < 1
        # The linear models predict every known cell, so they show how far the hidden ones are a lucky draw.
        is_alone = np.bincount(columns, hidden.places != hidden.rows, n_targets) == 0
        shares = self.blends * (is_alone & (self.features.n_levels[:n_targets] == 0))[:, None]
        targets, starts = np.arange(n_targets)[:, None], self.features.starts[:n_targets]
        linear = self.features.typical[targets] * (1 - shares[:, CLUSTER:].sum(axis=1, keepdims=True))
        for Z, share in (predictions.cluster, shares[:, CLUSTER]), (predictions.wide, shares[:, WIDE:].sum(axis=1)):
            linear = linear + share[:, None] * self.features.numbers(Z[: self.values.shape[1]].T[starts], targets)
        expected = hidden.mean_error(errors, self._cell_errors(linear)) * (1 + _FITTED_SHARES * reciprocal(n_cells))
        baseline = np.einsum("tr,tr->t", typical, hidden.likeness)
        wild = abs(self.values - self.values.clip(*self._range(targets))) * (self.features.n_levels[targets] == 0)
        self.errors = np.column_stack([np.where(uses_blend, np.minimum(expected, baseline), baseline), baseline])
        self.errors += np.einsum("tr,tr->t", wild, hidden.likeness)[:, None]
        self.errors[n_cells == 0] = np.nan

    def _cell_errors(self, predicted: Floats) -> Floats:
        """Targets by training rows."""
        targets = np.arange(len(self.values))[:, None]
        apart = abs(self.values.clip(*self._range(targets)) - predicted)
        return np.where(self.features.n_levels[targets] > 0, self.values != predicted, apart)

    def _range(self, columns: Ints) -> tuple[Floats, Floats]:
        return self.features.lows[columns], self.features.highs[columns]

    def _sources(
        self, predictions: _RowPredictions, rows: Ints, columns: Ints, own: Ints
    ) -> Iterator[tuple[Ints, SourceScores]]:
        """The numeric cells with their scores, and then the nominal ones. `own` rows are no neighbours."""
        features, linear = self.features, (predictions.cluster, predictions.wide)
        for is_nominal in (False, True):
            if not len(cells := np.flatnonzero((features.n_levels[columns] > 0) == is_nominal)):
                continue
            at, js = rows[cells], columns[cells]
            firsts = [Z[at, features.starts[js]] for Z in linear]
            near = np.flatnonzero(self.blends[js, NEAREST])
            donors, votes = self.neighbours.find(
                predictions.points, at[near], js[near], firsts[1][near], own[cells[near]]
            )
            values = self.values.take((js[near] * self.values.shape[1])[:, None] + donors)
            if not is_nominal:
                scores = np.column_stack(
                    [features.typical[js], *features.numbers(np.array(firsts), js), np.zeros(len(js))]
                )
                scores[near, NEAREST] = weighted_medians(values, votes).clip(*self._range(js[near]))
                yield cells, SourceScores(scores, features.is_whole[js])
                continue
            # The options are the common levels, and the neighbours' rare one if it has most votes.
            n_common = features.levels.shape[1]
            options = features.levels[js][:, np.arange(n_common + 1) % n_common]
            tallies = np.einsum("cdn,cn->cd", values[:, :, None] == values[:, None], votes)
            options[near, -1] = values[np.arange(len(near)), tallies.argmax(axis=1)]
            scores = np.zeros((*options.shape, len(BLENDS.T)))
            by_level = [features.shares[js], *(features.level_scores(Z, at, js) for Z in linear)]
            scores[:, :-1, :NEAREST] = np.stack(by_level, axis=2)
            scores[near, :, NEAREST] = np.einsum("con,cn->co", options[near, :, None] == values[:, None], votes)
            yield cells, SourceScores(scores, features.is_whole[js], options)
