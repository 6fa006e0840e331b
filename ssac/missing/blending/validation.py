"""Chooses each group's blends on its hidden cells, and estimates their errors."""

import numpy as np

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats
from ssac.missing.blending import blend
from ssac.missing.blending.blend import BLENDS, CLUSTER, TYPICAL, WIDE
from ssac.missing.blending.group_model import GroupModel, RowPredictions
from ssac.missing.blending.hidden_donors import hidden_donors
from ssac.missing.blending.trials import HiddenCells

_FITTED_SHARES = 2  # The error is raised for so many degrees of freedom, since the blend was chosen on the same cells.


def validate(
    model: GroupModel, predictions: RowPredictions, hidden: HiddenCells, is_related: Bools, uses: Bools
) -> Floats:
    """Choose each column's blend by its errors on the hidden cells. Returns them, by group, target and blend."""
    columns, weights, n_targets = hidden.columns, hidden.tempered, len(model.values)
    truth = model.values[columns, hidden.rows]
    # A wild value is as far from every blend, and would drown their differences.
    tame = np.where(model.targets.n_levels[columns], truth, truth.clip(*model.bounds(columns)))
    parts = list(model.sources(predictions, hidden.places, columns, hidden_donors(model, predictions, hidden)))
    blends = blend.blends_of(uses)
    by_blend = np.zeros((n_targets, len(blends)))
    for cells, sources in parts:
        targets, firsts = np.unique(columns[cells], return_index=True)
        by_blend[targets] = np.add.reduceat(sources.all_errors(blends, tame[cells]) * weights[cells], firsts, axis=1).T
    n_cells = reciprocal(np.bincount(columns, weights**2, n_targets).astype(float))
    by_blend = by_blend.reshape(*is_related.shape, len(blends))
    chosen, errors = blend.choose(blends, by_blend, n_cells.reshape(is_related.shape)), np.empty(len(columns))
    for cells, sources in parts:
        errors[cells] = sources.errors(chosen[columns[cells]], tame[cells])
    typical = _cell_errors(model, model.targets.typical[:, None])
    gains = blend.gain_scores((typical[columns, hidden.rows] - errors) * weights, columns, n_targets)
    uses_blend = blend.beats_baseline(gains.reshape(is_related.shape), is_related).ravel()
    model.blends = np.where(uses_blend[:, None], chosen, BLENDS[TYPICAL])
    _estimate_errors(model, predictions, hidden, errors, typical, n_cells)
    return by_blend


def _estimate_errors(
    model: GroupModel,
    predictions: RowPredictions,
    hidden: HiddenCells,
    errors: Floats,
    typical: Floats,
    n_cells: Floats,
) -> None:
    """`errors` are the blends' on the hidden cells, and `typical` the typical values' on every cell."""
    columns, n_targets, uses_blend = hidden.columns, len(model.values), model.blends[:, TYPICAL] < 1
    # The linear models predict every known cell, so they show how far the hidden ones are a lucky draw.
    is_alone = np.bincount(columns, hidden.places != hidden.rows, n_targets) == 0
    shares = model.blends * (is_alone & (model.targets.n_levels == 0))[:, None]
    targets, starts = np.arange(n_targets)[:, None], model.targets.starts
    linear = model.targets.typical[targets] * (1 - shares[:, CLUSTER:].sum(axis=1, keepdims=True))
    for Z, share in (predictions.cluster, shares[:, CLUSTER]), (predictions.wide, shares[:, WIDE:].sum(axis=1)):
        linear = linear + share[:, None] * model.targets.numbers(Z[: model.values.shape[1]].T[starts], targets)
    expected = hidden.mean_error(errors, _cell_errors(model, linear)) * (1 + _FITTED_SHARES * reciprocal(n_cells))
    baseline = np.einsum("tr,tr->t", typical, hidden.likeness)
    wild = abs(model.values - model.values.clip(*model.bounds(targets))) * (model.targets.n_levels[targets] == 0)
    model.errors = np.column_stack([np.where(uses_blend, np.minimum(expected, baseline), baseline), baseline])
    model.errors += np.einsum("tr,tr->t", wild, hidden.likeness)[:, None]
    model.errors[n_cells == 0] = np.nan


def _cell_errors(model: GroupModel, predicted: Floats) -> Floats:
    """Targets by training rows."""
    targets = np.arange(len(model.values))[:, None]
    apart = abs(model.values.clip(*model.bounds(targets)) - predicted)
    return np.where(model.targets.n_levels[targets] > 0, model.values != predicted, apart)
