"""Predicts the gaps of a stack of groups of related columns, by a blend of sources."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import BLENDS, NEAREST, SourceScores
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.neighbours import N_NEIGHBOURS, NearestRows, NeighbourIndex, coordinates, weighted_medians
from ssac.missing.blending.ridge import GapBatches, GaussianRidge
from ssac.missing.blending.stacks import side_by_side, stacked


@dataclass
class RowPredictions:
    """The targets' features in some rows, by each linear model, and where the rows lie."""

    cluster: Floats
    wide: Floats
    points: np.ndarray | None


@dataclass
class GroupModel:
    """`features` has the groups side by side. The first columns of each are its targets; the others only predict."""

    features: FeatureTransform
    main: GaussianRidge
    """The wide model, or the clusters' in a group that has no wide one."""
    second: GaussianRidge | None
    """The clusters' model, in a group that has both."""
    neighbours: NeighbourIndex | None
    is_known: Bools
    values: Floats
    """Targets by training rows."""
    blends: Floats
    """Targets by sources."""
    errors: Floats
    """By target: the validated error of its blend, and of its typical value."""

    @cached_property
    def target_columns(self) -> Ints:
        """Their positions in `features`."""
        n_groups = self.main.n_groups
        return np.arange(len(self.features.lows)).reshape(n_groups, -1)[:, : len(self.blends) // n_groups].ravel()

    @cached_property
    def targets(self) -> FeatureTransform:
        return self.features.take(self.target_columns)

    def fill(self, X: Floats, wanted: Bools) -> tuple[Ints, Ints, Floats]:
        """The rows, targets and values of the gaps that `wanted`, rows by targets, marks."""
        some = np.flatnonzero(wanted.any(axis=1))
        X, (columns, rows) = X[some], np.nonzero(wanted[some].T)
        Z = self.features.encode(X)
        points = coordinates(X, Z[:, self.features.starts], self.features.n_levels) if self.neighbours else None
        Z = stacked(Z, self.main.n_groups)
        gaps = GapBatches(np.isnan(Z))
        Z[gaps.is_gap] = 0
        by_main = self.main.predict(Z, gaps)
        predictions = self.of_targets(self.second.predict(Z, gaps) if self.second else by_main, by_main, points)
        values = np.empty(len(rows))
        for cells, sources in self.sources(predictions, rows, columns, self.donors(predictions, rows, columns)):
            values[cells] = sources.blend(self.blends[columns[cells]])
        is_number = self.targets.n_levels[columns] == 0
        return some[rows], columns, np.where(is_number, values.clip(*self.bounds(columns)), values)

    def of_targets(self, by_cluster: Floats, by_main: Floats, points: np.ndarray | None) -> RowPredictions:
        """From the linear models' stacks of all features."""
        width = len(self.targets.owners) // len(by_main)
        wide = side_by_side(by_main[..., :width])
        return RowPredictions(wide if by_cluster is by_main else side_by_side(by_cluster[..., :width]), wide, points)

    def bounds(self, columns: Ints) -> tuple[Floats, Floats]:
        return self.targets.lows[columns], self.targets.highs[columns]

    def donors(self, predictions: RowPredictions, rows: Ints, columns: Ints) -> NearestRows:
        """They are sought only for the cells whose blend has them."""
        near = np.flatnonzero(self.blends[columns, NEAREST])
        shape = len(rows), min(N_NEIGHBOURS, self.values.shape[1]) if len(near) else 1
        donors = NearestRows(np.zeros(shape, np.intp), np.full(shape, np.inf, np.float32))
        if self.neighbours and predictions.points is not None and len(near):
            rows, columns = rows[near], columns[near]
            found = self.neighbours.find(
                predictions.points, rows, columns, predictions.wide[rows, self.targets.starts[columns]]
            )
            donors.rows[near], donors.distances[near] = found.rows, found.distances
        return donors

    def sources(
        self, predictions: RowPredictions, rows: Ints, columns: Ints, donors: NearestRows
    ) -> Iterator[tuple[Ints, SourceScores]]:
        """The numeric cells with their scores, and then the nominal ones."""
        features, linear = self.targets, (predictions.cluster, predictions.wide)
        for is_nominal in (False, True):
            if not len(cells := np.flatnonzero((features.n_levels[columns] > 0) == is_nominal)):
                continue
            at, js = rows[cells], columns[cells]
            firsts = [Z[at, features.starts[js]] for Z in linear]
            near = np.flatnonzero(self.blends[js, NEAREST])
            votes = donors.votes(cells[near])
            values = self.values.take((js[near] * self.values.shape[1])[:, None] + donors.rows[cells[near]])
            if not is_nominal:
                scores = np.column_stack(
                    [features.typical[js], *features.numbers(np.array(firsts), js), np.zeros(len(js))]
                )
                scores[near, NEAREST] = weighted_medians(values, votes).clip(*self.bounds(js[near]))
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
