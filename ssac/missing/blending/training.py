"""Fits each group's two linear models to a table with gaps, and chooses their penalties on its hidden cells."""

from functools import cached_property

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import NEAREST, WIDE
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.grouping import FEW_ROWS, cluster_labels
from ssac.missing.blending.ridge import GapBatches, GaussianRidge, LeftOut, cross_products
from ssac.missing.blending.stacks import own_rows
from ssac.missing.blending.trials import HiddenCells

_PENALTIES = 10.0 ** np.arange(-2.5, 4.1, 0.5)  # In half decades, from almost no shrinkage to almost all.
_TRIAL_ROWS = 128  # A penalty is judged on a sample, since each trial conditions every row in it.
_N_ROUNDS = 4  # Of refilling the gaps and refitting. Each costs a pass over the rows.
_WIDE_FACTOR, _CLUSTER_FACTOR = 0.5, 0.2  # Of `_rough_penalties`: the start of the search, and the clusters' own.
_LONE_FACTOR = 1.0  # The clusters' own where no neighbours share the blend, and so average out their noise.
_WEIGHT_OFFSET = 0.2  # Weights are those of a Student's t model. The smaller this, the less an outlying row counts.


class LinearFit:
    """`filled` holds the stack `Z` with its gaps filled, and `weights` the rows' weights. Both are refined.

    Predictions are for the table's rows and then the `hidden` cells' copies, each made without its own row.
    `layout` is the first group's, whose columns have as many features as those of any other.
    """

    def __init__(self, Z: Floats, layout: FeatureTransform, hidden: HiddenCells) -> None:
        self._layout, self._hidden = layout, hidden
        self._gaps = GapBatches(np.isnan(Z))
        self.filled, self.weights = np.where(self._gaps.is_gap, 0, Z), np.ones(Z.shape[:2])

    def wide(self, step: int | None, similarity: Floats) -> tuple[GaussianRidge, LeftOut, Ints]:
        """The models of all the features, their predictions, and their penalties' places on the grid, or `step`."""
        if step is None:
            rough = _rough_penalties(similarity, np.zeros(similarity.shape[:2], np.intp))[:, 0]
            steps = _PENALTIES[:-1].searchsorted(_WIDE_FACTOR * rough * self._layout.widths.mean())
        else:
            steps = np.full(len(similarity), step)
        n_rounds = _N_ROUNDS - (step is not None)  # With the right penalty from the start, one fewer does.
        for done in range(n_rounds):
            products = cross_products(self.filled, self.weights)
            if step is None and done == n_rounds - 2:
                steps = self._best_steps(products, steps)
            model = _wide_model(products, steps)
            if done < n_rounds - 1:
                self._refill(model)
        return model, self._predict(model), steps

    def clustered(self, similarity: Floats, uses: Bools) -> tuple[GaussianRidge, LeftOut]:
        """A small model for each cluster of columns: with few rows, it estimates the close relations better.

        `uses` marks the groups' sources. With no wide model before it, it refills the gaps and weighs the rows itself.
        """
        n_rows, is_first = self.filled.shape[1], not uses[WIDE]
        labels = np.array([cluster_labels(own, n_rows) for own in similarity])
        factor = _CLUSTER_FACTOR if uses[NEAREST] else _LONE_FACTOR
        clusters, penalties = labels[:, self._layout.owners], factor * _rough_penalties(similarity, labels)
        n_rounds = _N_ROUNDS - 1 if n_rows <= FEW_ROWS else 1 + is_first
        for done in range(n_rounds):
            model = GaussianRidge.of(cross_products(self.filled, self.weights), clusters, penalties)
            if done < n_rounds - 1:
                self._refill(model, reweigh=is_first)
        return model, self._predict(model)

    def _refill(self, model: GaussianRidge, reweigh: bool = True) -> None:
        left_out = model.leave_out(self.filled, self.weights, self._gaps, False)
        self.filled = left_out.predictions
        if reweigh:
            distances = left_out.distances.sum(axis=2)
            self.weights = 1 / (_WEIGHT_OFFSET + distances / np.sort(distances)[:, distances.shape[1] // 2, None])
            self.weights /= self.weights.mean(axis=1, keepdims=True)

    def _predict(self, model: GaussianRidge) -> LeftOut:
        found, rows = model.leave_out(self.filled, self.weights, self._gaps, True), self._hidden.copied
        copies = model.leave_out(*self._rows(rows), self._copy_gaps, False) if rows.size else None
        self.filled = np.where(self._gaps.is_gap, found.predictions, self.filled)
        if copies:
            found.predictions = np.concatenate([found.predictions, copies.predictions], axis=1)
        return found

    def _rows(self, rows: Ints) -> tuple[Floats, Floats]:
        return own_rows(self.filled, rows), own_rows(self.weights, rows)

    @cached_property
    def _copy_gaps(self) -> GapBatches:
        return GapBatches(self._hidden.copy_gaps.take(self._layout.owners, axis=2))

    @cached_property
    def _samples(self) -> list[tuple[Ints, GapBatches, bool, Floats]]:
        """Some rows and some copies, each with its gaps, whether known cells are judged, and its cells' weights."""
        hidden, owners, n_groups, n_rows = self._hidden, self._layout.owners, len(self.filled), self.filled.shape[1]
        in_copy, copies = hidden.places >= n_rows, np.zeros(hidden.copy_gaps.shape, bool)
        groups, columns = np.divmod(hidden.columns[in_copy], len(hidden.likeness) // n_groups)
        copies[groups, hidden.places[in_copy] - n_rows, columns] = True
        has_copy = np.any(copies, axis=1, keepdims=True)
        alone, every = ~has_copy & (self._layout.widths == 1), np.tile(np.arange(n_rows), (n_groups, 1))
        samples = []
        for rows, is_gap, judged, counted, with_known in [
            (every, self._gaps.is_gap, ~self._gaps.is_gap & alone[..., owners], alone, True),
            (hidden.copied, self._copy_gaps.is_gap, copies[..., owners], has_copy[..., owners], False),
        ]:
            some = np.s_[:, :: -(-rows.shape[1] // (_TRIAL_ROWS * (1 if with_known else 3))) or 1]
            if judged[some].any():
                shares = counted.sum(axis=(1, 2)) / np.maximum(judged[some].sum(axis=(1, 2)), 1)
                samples.append((rows[some], GapBatches(is_gap[some]), with_known, judged[some] * shares[:, None, None]))
        return samples

    def _best_steps(self, products: Floats, first: Ints) -> Ints:
        """Each group walks along `_PENALTIES` for as long as its error falls."""

        def errors_at(steps: Ints) -> Floats:
            model, errors = _wide_model(products, steps), np.zeros(len(steps))
            for rows, gaps, with_known, cell_weights in self._samples:
                filled, weights = self._rows(rows)
                predictions = model.leave_out(filled, weights, gaps, with_known).predictions
                errors += np.einsum("grf,grf->g", abs(predictions - filled), cell_weights)
            return errors

        steps, errors = first, errors_at(first)
        for direction in (-1, 1):
            is_walking = steps == first
            while is_walking.any():
                tried = (steps + direction * is_walking).clip(0, len(_PENALTIES) - 1)
                is_walking = (found := errors_at(tried)) < errors * (1 - 1e-4)
                steps, errors = np.where(is_walking, tried, steps), np.where(is_walking, found, errors)
        return steps


def _wide_model(products: Floats, steps: Ints) -> GaussianRidge:
    return GaussianRidge.of(products, np.zeros((len(steps), products.shape[1] - 1), np.intp), _PENALTIES[steps, None])


def _rough_penalties(similarity: Floats, labels: Ints) -> Floats:
    """Groups by clusters: noise over signal for each slope, if a column's nearest mate shows what can be explained."""
    is_mate = (labels[:, :, None] == labels[:, None]) & ~np.eye(labels.shape[1], dtype=bool)
    members = labels[:, None] == np.arange(labels.max() + 1)[:, None]
    sizes = members.sum(axis=2)
    explained = (np.einsum("gkc,gc->gk", members, (similarity * is_mate).max(axis=2) ** 2) / sizes).clip(0.01, 0.999)
    return sizes * (1 - explained) / explained
