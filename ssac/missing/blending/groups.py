"""Fits all the groups of a table. A few pilot groups try everything, and show what is worth doing in the rest."""

from collections import defaultdict
from functools import partial

import numpy as np

from ssac.core.matrices import blocks
from ssac.core.threads import map_in_threads
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import WIDE
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.group_fit import fit_stack
from ssac.missing.blending.group_model import GroupModel
from ssac.missing.blending.grouping import column_groups
from ssac.missing.blending.settings import SOURCE_SETS, GroupSettings, PilotFindings
from ssac.missing.blending.stacks import stacked

_N_PILOTS = 4
_STACK_CELLS = 100_000  # Of its largest arrays, which then about fit a core's cache.
# The rise in validated error that leaving sources out may cost, approached as the groups grow many.
_TOLERANCE = 0.02
_CLUSTER_PREDICTORS = 8  # For the clusters' model alone, outside columns only complete those at a group's edge.


def fit_groups(X: Floats, wanted: Bools, n_levels: Ints, columns: Ints) -> list[tuple[Ints, GroupModel]]:
    """A model for each stack of groups of the `columns`, with its members."""
    if len(columns) < X.shape[1]:
        X, wanted = X[:, columns], wanted[:, columns]
    features = FeatureTransform.of(X, n_levels[columns])
    groups = column_groups(X, features)

    def fit(stack: tuple[Ints, int], settings: GroupSettings) -> tuple[tuple[Ints, GroupModel], PilotFindings]:
        by_group, n_targets = stack
        marks = stacked(wanted.take(by_group[:, :n_targets].ravel(), axis=1), len(by_group))
        members = by_group.ravel()
        model, found = fit_stack(X.take(members, axis=1), features.take(members), marks, X.shape[1], settings)
        return (columns[members], model), found

    def fit_all(
        some: list[tuple[Ints, int]], settings: GroupSettings
    ) -> list[tuple[tuple[Ints, GroupModel], PilotFindings]]:
        return map_in_threads(partial(fit, settings=settings), _stacks(some, features, len(X)))

    pilots = np.unique(np.linspace(0, len(groups) - 1, _N_PILOTS).round().astype(np.intp)).tolist()
    fitted = fit_all([groups[place] for place in pilots], GroupSettings(SOURCE_SETS[-1]))
    if rest := [group for place, group in enumerate(groups) if place not in pilots]:
        settings = GroupSettings.after([found for _, found in fitted], _TOLERANCE * len(rest) / len(groups))
        if not settings.sources[WIDE]:
            rest = [(members[: n_targets + _CLUSTER_PREDICTORS], n_targets) for members, n_targets in rest]
        fitted += fit_all(rest, settings)
    return [model for model, _ in fitted]


def _stacks(groups: list[tuple[Ints, int]], features: FeatureTransform, n_rows: int) -> list[tuple[Ints, int]]:
    """Each stack's members, as groups by columns, and the number of targets in each of its groups."""
    by_shape, stacks = defaultdict(list), []
    for members, n_targets in groups:
        by_shape[n_targets, features.widths[members].tobytes(), features.n_levels[members].tobytes()].append(members)
    for (n_targets, *_), alike in by_shape.items():
        width = int(features.widths[alike[0]].sum())
        most = min(_STACK_CELLS // (max(n_rows, width) * width), len(groups) // 2)  # Two threads get work.
        stacks += [(np.array(alike[some]), n_targets) for some in blocks(len(alike), 1, most)]
    return stacks
