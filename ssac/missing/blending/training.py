"""Fits a group's two linear models to a table with gaps, and chooses their penalties on its hidden cells."""

from functools import cached_property

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import NEAREST, WIDE
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.grouping import FEW_ROWS, cluster_labels
from ssac.missing.blending.ridge import GapBatches, GaussianRidge, cross_products
from ssac.missing.blending.trials import HiddenCells

_PENALTIES = 10.0 ** np.arange(-2.5, 4.1, 0.5)  # In half decades, from almost no shrinkage to almost all.
_TRIAL_ROWS = 128  # A penalty is judged on a sample, since each trial conditions every row in it.
_N_ROUNDS = 4  # Of refilling the gaps and refitting. Each costs a pass over the rows.
_WIDE_FACTOR, _CLUSTER_FACTOR = 0.5, 0.2  # Of `_rough_penalties`: the start of the search, and the clusters' own.
_LONE_FACTOR = 1.0  # The clusters' own where no neighbours share the blend, and so average out their noise.
_WEIGHT_OFFSET = 0.2  # Weights are those of a Student's t model. The smaller this, the less an outlying row counts.


class LinearFit:
    """`filled` holds the features `Z` with their gaps filled, and `weights` the rows' weights. Both are refined.

    Predictions are for the table's rows and then the `hidden` cells' copies, each made without its own row.
    """

    def __init__(self, Z: Floats, features: FeatureTransform, hidden: HiddenCells) -> None:
        self._features, self._hidden = features, hidden
        self._gaps = GapBatches(np.isnan(Z))
        self.filled, self.weights = np.where(self._gaps.is_gap, 0, Z), np.ones(len(Z))

    def wide(self, step: int | None, similarity: Floats) -> tuple[GaussianRidge, Floats, int]:
        """The model of all the features, its predictions, and its penalty's place on the grid: `step`, if given."""
        one, seeks = np.zeros(self.filled.shape[1], np.intp), step is None
        if step is None:
            guess = (
                _WIDE_FACTOR
                * _rough_penalties(similarity, np.zeros(len(similarity), np.intp))[0]
                * self._features.widths.mean()
            )
            step = int(_PENALTIES[:-1].searchsorted(guess))
        n_rounds = _N_ROUNDS if seeks else _N_ROUNDS - 1  # With the right penalty from the start, one fewer does.
        for done in range(n_rounds):
            products = cross_products(self.filled, self.weights)
            if seeks and done == n_rounds - 2:
                step = self._best_step(products, step)
            model = GaussianRidge.of(products, one, _PENALTIES[step : step + 1])
            if done < n_rounds - 1:
                self._refill(model)
        return model, self._predict(model), step

    def clustered(self, similarity: Floats, uses: Bools) -> tuple[GaussianRidge, Floats]:
        """A small model for each cluster of columns: with few rows, it estimates the close relations better.

        `uses` marks the group's sources. With no wide model before it, it refills the gaps and weighs the rows itself.
        """
        labels, is_first = cluster_labels(similarity, len(self.filled)), not uses[WIDE]
        factor = _CLUSTER_FACTOR if uses[NEAREST] else _LONE_FACTOR
        clusters, penalties = labels[self._features.owners], factor * _rough_penalties(similarity, labels)
        n_rounds = _N_ROUNDS - 1 if len(self.filled) <= FEW_ROWS else 1 + is_first
        for done in range(n_rounds):
            model = GaussianRidge.of(cross_products(self.filled, self.weights), clusters, penalties)
            if done < n_rounds - 1:
                self._refill(model, reweigh=is_first)
        return model, self._predict(model)

    def _refill(self, model: GaussianRidge, reweigh: bool = True) -> None:
        self.filled, by_cluster = model.leave_out(self.filled, self.weights, self._gaps, False)
        if reweigh:
            distances = by_cluster.sum(axis=1)
            self.weights = 1 / (_WEIGHT_OFFSET + distances / np.sort(distances)[len(distances) // 2])
            self.weights /= self.weights.mean()

    def _predict(self, model: GaussianRidge) -> Floats:
        predictions, rows = model.leave_out(self.filled, self.weights, self._gaps, True)[0], self._hidden.copied
        copies = (
            [model.leave_out(self.filled[rows], self.weights[rows], self._copy_gaps, False)[0]] if len(rows) else []
        )
        self.filled = np.where(self._gaps.is_gap, predictions, self.filled)
        return np.vstack([predictions, *copies]) if copies else predictions

    @cached_property
    def _copy_gaps(self) -> GapBatches:
        return GapBatches(self._hidden.copy_gaps[:, self._features.owners])

    @cached_property
    def _samples(self) -> list[tuple[Ints, GapBatches, bool, Floats]]:
        """Some rows and some copies, each with its gaps, whether known cells are judged, and its cells' weights."""
        hidden, owners, n_rows = self._hidden, self._features.owners, len(self.filled)
        in_copy = hidden.places >= n_rows
        alone = np.bincount(hidden.columns[in_copy], minlength=len(self._features.widths)) == 0
        alone &= self._features.widths == 1
        copies: Bools = np.zeros(hidden.copy_gaps.shape, bool)
        copies[hidden.places[in_copy] - n_rows, hidden.columns[in_copy]] = True
        samples = []
        for rows, is_gap, judged, n_columns, with_known in [
            (np.arange(n_rows), self._gaps.is_gap, ~self._gaps.is_gap & alone[owners], alone.sum(), True),
            (hidden.copied, self._copy_gaps.is_gap, copies[:, owners], copies[:, owners].any(axis=0).sum(), False),
        ]:
            some = slice(None, None, -(-len(rows) // (_TRIAL_ROWS * (1 if with_known else 3))) or 1)
            if judged[some].any():
                weights = judged[some] * (n_columns / judged[some].sum())
                samples.append((rows[some], GapBatches(is_gap[some]), with_known, weights))
        return samples

    def _best_step(self, products: Floats, step: int) -> int:
        """Walk along `_PENALTIES` for as long as the error falls."""
        one, errors = np.zeros(self.filled.shape[1], np.intp), dict[int, float]()

        def error(step: int) -> float:
            if step not in errors:
                model, errors[step] = GaussianRidge.of(products, one, _PENALTIES[step : step + 1]), 0.0
                for rows, gaps, with_known, weights in self._samples:
                    predictions = model.leave_out(self.filled[rows], self.weights[rows], gaps, with_known)[0]
                    errors[step] += np.vdot(abs(predictions - self.filled[rows]), weights)
            return errors[step]

        for direction in (-1, 1):
            while 0 <= step + direction < len(_PENALTIES) and error(step + direction) < error(step) * (1 - 1e-4):
                step += direction
        return step


def _rough_penalties(similarity: Floats, labels: Ints) -> Floats:
    """By cluster: noise over signal for each slope, if a column's nearest mate shows how much can be explained."""
    mates = (similarity * (labels[:, None] == labels) * (1 - np.eye(len(labels)))).max(axis=1)
    sizes = np.bincount(labels)
    explained = (np.bincount(labels, mates**2) / sizes).clip(0.01, 0.999)
    return sizes * (1 - explained) / explained
