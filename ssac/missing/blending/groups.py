"""Fits all the groups of a table. A few pilot groups try everything, and show what is worth doing in the rest."""

import numpy as np

from ssac.core.threads import in_parts
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import WIDE
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.group_fit import fit_group
from ssac.missing.blending.group_model import GroupModel
from ssac.missing.blending.grouping import column_groups
from ssac.missing.blending.settings import SOURCE_SETS, GroupSettings, PilotFindings

_N_PILOTS = 4
# The rise in validated error that leaving sources out may cost, approached as the groups grow many.
_TOLERANCE = 0.02
_CLUSTER_PREDICTORS = 8  # For the clusters' model alone, outside columns only complete those at a group's edge.


def fit_groups(X: Floats, wanted: Bools, n_levels: Ints, columns: Ints) -> list[tuple[Ints, GroupModel]]:
    """A model for each group of the `columns`, with its members. Its targets come first among them."""
    if len(columns) < X.shape[1]:
        X, wanted = X[:, columns], wanted[:, columns]
    features = FeatureTransform.of(X, n_levels[columns])
    groups, fitted = column_groups(X, features), dict[int, tuple[Ints, GroupModel]]()
    findings = dict[int, PilotFindings]()

    def fit(places: Ints, settings: GroupSettings) -> None:
        def work(part: slice) -> None:
            for place in places[part].tolist():
                members, n_targets = groups[place]
                members = members if settings.sources[WIDE] else members[: n_targets + _CLUSTER_PREDICTORS]
                own, marks = X.take(members, axis=1), wanted.take(members[:n_targets], axis=1)
                model, findings[place] = fit_group(own, features.take(members), marks, X.shape[1], settings)
                fitted[place] = columns[members], model

        in_parts(work, len(places), X.size)

    pilots = np.unique(np.linspace(0, len(groups) - 1, _N_PILOTS).round().astype(np.intp))
    fit(pilots, GroupSettings(SOURCE_SETS[-1]))
    if len(pilots) < len(groups):
        found = [findings[place] for place in pilots.tolist()]
        tolerance = _TOLERANCE * (1 - len(pilots) / len(groups))
        fit(np.delete(np.arange(len(groups)), pilots), GroupSettings.after(found, tolerance))
    return [fitted[place] for place in range(len(groups))]
