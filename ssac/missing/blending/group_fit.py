"""Fits the model of one group of columns."""

import numpy as np

from ssac.core.types import Bools, Floats
from ssac.missing.blending.blend import CLUSTER, NEAREST, WIDE
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.group_model import GroupModel, RowPredictions
from ssac.missing.blending.grouping import correlations
from ssac.missing.blending.neighbours import NeighbourIndex, coordinates
from ssac.missing.blending.settings import GroupSettings, PilotFindings
from ssac.missing.blending.training import LinearFit
from ssac.missing.blending.trials import HiddenCells
from ssac.missing.blending.validation import validate

# Each validated cell costs a search for neighbours. A column gets a share of the rows, or its part of a total.
_VALIDATED_SHARE, _VALIDATED_TOTAL, _FEWEST_VALIDATED, _MOST_VALIDATED = 0.1, 4000, 48, 500


def fit_group(
    X: Floats, features: FeatureTransform, wanted: Bools, table_width: int, settings: GroupSettings
) -> tuple[GroupModel, PilotFindings]:
    """`wanted` is rows by targets: the gaps that will be filled."""
    Z, missing, n_targets, uses = features.encode(X), np.isnan(X), wanted.shape[1], settings.sources
    size = max(_VALIDATED_SHARE * len(X), _VALIDATED_TOTAL / table_width, _FEWEST_VALIDATED)
    hidden = HiddenCells.of(Z, missing, wanted, features.widths > 1, int(min(size, _MOST_VALIDATED)))
    similarity, is_related = correlations(Z, features.starts)
    fit, step, second = LinearFit(Z, features, hidden), 0, None
    if uses[WIDE]:
        main, by_main, step = fit.wide(settings.penalty_step, similarity)
    else:
        main, by_main = fit.clustered(similarity, uses)
    filled, by_cluster = fit.filled, by_main
    if uses[WIDE] and uses[CLUSTER]:
        second, by_cluster = fit.clustered(similarity, uses)

    known, neighbours, points = np.ascontiguousarray(~missing.T[:n_targets]), None, None
    if uses[NEAREST]:
        # A donor must be judged as a gap will be: without the columns that go missing alongside.
        linear = by_main[: len(X)].T[features.starts[:n_targets]]
        absent = (hidden.together > 0.5) | (np.eye(n_targets, X.shape[1]) > 0)
        for j in np.flatnonzero(absent @ features.widths > 1).tolist():
            linear[j] = main.regress(filled, np.flatnonzero(absent[j, features.owners]), features.starts[j])
        reference = coordinates(X, filled[:, features.starts], features.n_levels)
        strengths = similarity[:n_targets] * (1 - hidden.together)
        neighbours = NeighbourIndex.of(reference, linear, known, strengths, features.n_levels)
        blank = np.where(hidden.copy_gaps, np.nan, 0)
        cells, numbers = (np.vstack([part, part[hidden.copied] + blank]) for part in (X, Z[:, features.starts]))
        points = coordinates(cells, numbers, features.n_levels)
    values = np.ascontiguousarray(np.where(known, X.T[:n_targets], features.typical[:n_targets, None]))
    blends, errors = np.tile(1.0 * uses, (n_targets, 1)), np.full((n_targets, 2), np.nan)
    model = GroupModel(features, main, second, neighbours, known, values, blends, errors)
    by_blend = validate(model, RowPredictions(by_cluster, by_main, points), hidden, is_related[:n_targets], uses)
    return model, PilotFindings(step, by_blend)
