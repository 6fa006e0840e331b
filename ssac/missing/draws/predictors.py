"""Chooses each column's predictors."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from ssac.attributes.balanced import MOST_COMPARED
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.grouping import column_groups
from ssac.missing.draws.design import RegressionDesign
from ssac.missing.draws.effects import anova_p_value
from ssac.missing.draws.regression import regress

MOST_PREDICTORS, ROWS_PER_PREDICTOR = 100, 3
_MOST_WITH_EFFECTS, _ROWS_PER_EFFECT, _CLEAR_EFFECTS = 8, 2, 0.01
_SAMPLED_ROWS = 8192  # Ranking the predictors needs only rough correlations.


def choose_predictors(
    X: Floats, n_levels: Ints, is_open: Bools, design: RegressionDesign
) -> Iterator[tuple[int, Ints]]:
    """For each column with gaps, the features that predict it: all the others, if its known rows can carry them."""
    for columns, n_targets in _neighbourhoods(X[_sample(len(X))], n_levels):
        marks = np.array([design.skip_marks[j] for j in columns if j in design.skip_marks], np.intp)
        features = np.append(design.of_columns(j for j in columns if j not in design.codes), marks)
        coded = [j for j in columns.tolist() if j in design.codes]
        for j in columns[:n_targets][is_open[:, columns[:n_targets]].any(axis=0)].tolist():
            known = np.flatnonzero(~np.isnan(X[:, j]))
            chosen = _features(design, j, np.setdiff1d(features, design.features[j]), known, is_open[:, j])
            effects = _effects(design, j, [k for k in coded if k != j], known, chosen)
            yield j, np.append(chosen, [design.features[k][0] for k in effects]).astype(np.intp)


def _features(design: RegressionDesign, j: int, others: Ints, known: Ints, is_open: Bools) -> Ints:
    """Those of the features `others` that predict the column `j`."""
    room = min(MOST_PREDICTORS, len(known) // ROWS_PER_PREDICTOR) if len(design.features[j]) else 0
    if len(others) <= room or not room:
        return others[:room]
    known, rows, Z = known[_sample(len(known))], _sample(len(is_open)), design.Z[others]
    targets = _unit(design.Z[design.features[j]].take(known, axis=1))
    with_values = abs(_unit(Z.take(known, axis=1)) @ targets.T).max(axis=1)
    with_gaps = abs(_unit(Z[:, rows]) @ _unit(is_open[None, rows].astype(np.float32))[0])
    # Every draw would share a chance relation. So the more there are to pick from, the clearer each must be.
    is_clear = with_values * len(known) ** 0.5 > -ndtri((room / len(others)) ** 2 / 2)
    order = np.argsort(-with_values * np.maximum(with_values, with_gaps), kind="stable")
    chosen: set[int] = set()
    for feature in others[order[is_clear[order]]].tolist():
        # A level with no indicator would be taken for the commonest, so a nominal column enters whole.
        owner = design.owners[feature] if feature < len(design.owners) else -1
        chosen.update(design.features[owner].tolist() if owner in design.ranks else [feature])
        if len(chosen) >= room:
            break
    return np.array(sorted(chosen), np.intp)


def _effects(design: RegressionDesign, j: int, others: list[int], known: Ints, chosen: Ints) -> list[int]:
    """Those of the columns `others` whose levels get effects on the column `j`, beside the features `chosen`.

    Past one effect for every two known rows, a column must clearly explain what those features leave.
    """
    if not others or not len(design.features[j]):
        return []
    inputs, targets = design.Z[np.ix_(np.append(chosen, -1), known)], design.Z[np.ix_(design.features[j], known)]
    residuals = targets - regress(inputs[None].copy(), targets, np.ones((1, len(known)), np.float32))[0][0] @ inputs
    p_values = {}
    for k in others:
        codes = design.codes[k][known]
        p_values[k] = anova_p_value(codes[codes > 0], residuals[:, codes > 0]) if codes.any() else 1.0
    taken, room = [], len(known) / _ROWS_PER_EFFECT - len(chosen)
    for k in sorted(others, key=p_values.__getitem__):
        n_effects = len(np.unique(design.codes[k][known]))
        if n_effects <= room or p_values[k] < _CLEAR_EFFECTS / len(others):
            taken.append(k)
            room -= n_effects
    return taken[:_MOST_WITH_EFFECTS]


def _sample(n_rows: int) -> slice:
    return slice(None, None, -(-n_rows // _SAMPLED_ROWS))


def _neighbourhoods(X: Floats, n_levels: Ints) -> list[tuple[Ints, int]]:
    """Sets of columns that predict each other, and how many of each, from the first, are its own."""
    if X.shape[1] <= MOST_COMPARED:
        return [(np.arange(X.shape[1]), X.shape[1])]
    X = np.where(np.isnan(X).all(axis=0), 0, X)
    return column_groups(X, FeatureTransform.of(X, n_levels))


def _unit(Z: np.ndarray) -> np.ndarray:
    """Rows centred and of length 1, or 0 if constant."""
    Z = Z - Z[:, :1]
    Z -= Z.mean(axis=1, keepdims=True)
    return Z / np.maximum(np.sqrt(np.einsum("ij,ij->i", Z, Z)), 1e-20)[:, None]
