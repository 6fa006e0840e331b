"""Fits the model of one stack of groups."""

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import CLUSTER, NEAREST, WIDE
from ssac.missing.blending.features import FeatureTransform
from ssac.missing.blending.group_model import GroupModel
from ssac.missing.blending.grouping import correlations
from ssac.missing.blending.neighbours import NeighbourIndex, coordinates
from ssac.missing.blending.ridge import MOST_DEVIATIONS
from ssac.missing.blending.settings import GroupSettings, PilotFindings
from ssac.missing.blending.stacks import by_column, own_rows, side_by_side, stacked
from ssac.missing.blending.training import LinearFit
from ssac.missing.blending.trials import HiddenCells
from ssac.missing.blending.validation import validate

# Each validated cell costs a search for neighbours. A column gets a share of the rows, or its part of a total.
_VALIDATED_SHARE, _VALIDATED_TOTAL, _FEWEST_VALIDATED, _MOST_VALIDATED = 0.1, 4000, 48, 500


def fit_stack(
    X: Floats, features: FeatureTransform, wanted: Bools, table_width: int, settings: GroupSettings
) -> tuple[GroupModel, PilotFindings]:
    """`X` and `features` have the groups side by side. The stack `wanted` marks the targets' gaps to fill."""
    (n_groups, n_rows, n_targets), uses = wanted.shape, settings.sources
    layout = features.take(slice(X.shape[1] // n_groups))
    cells, Z = stacked(X, n_groups), stacked(features.encode(X), n_groups)
    size = max(_VALIDATED_SHARE * n_rows, _VALIDATED_TOTAL / table_width, _FEWEST_VALIDATED)
    hidden = HiddenCells.of(Z, np.isnan(cells), wanted, layout.widths > 1, int(min(size, _MOST_VALIDATED)))
    similarity, is_related = correlations(Z, layout.starts)
    fit, second = LinearFit(Z, layout, hidden), None
    steps: Ints = np.zeros(n_groups, np.intp)
    if uses[WIDE]:
        main, by_main, steps = fit.wide(settings.penalty_step, similarity)
    else:
        main, by_main = fit.clustered(similarity, uses)
    filled, by_cluster = fit.filled, by_main
    if uses[WIDE] and uses[CLUSTER]:
        second, by_cluster = fit.clustered(similarity, uses)

    values = by_column(cells[..., :n_targets])
    known, neighbours, points = values == values, None, None
    if uses[NEAREST]:
        # A left-out prediction shifts with the row's own value. Among like rows, a hidden cell would find its value so.
        linear = by_column(by_main.in_sample[..., layout.starts[:n_targets]].clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))
        # A donor must be judged as a gap will be: without the columns that go missing alongside.
        together = hidden.together.reshape(n_groups, n_targets, -1)
        absent = (together > 0.5) | np.eye(*together.shape[1:], dtype=bool)
        for group, j in np.argwhere(absent @ layout.widths > 1).tolist():
            unused = np.flatnonzero(absent[group, j, layout.owners])
            linear[group * n_targets + j] = main.regress(filled, group, unused, layout.starts[j])
        reference = coordinates(X, side_by_side(filled[..., layout.starts]), features.n_levels)
        strengths = similarity[:, :n_targets] * (1 - together)
        neighbours = NeighbourIndex.of(reference, linear, known, strengths, layout.n_levels)
        blank = np.where(hidden.copy_gaps, np.nan, 0)
        cells, numbers = (
            side_by_side(np.concatenate([part, own_rows(part, hidden.copied) + blank], axis=1))
            for part in (cells, Z[..., layout.starts])
        )
        points = coordinates(cells, numbers, features.n_levels)
    values = np.where(known, values, features.typical.reshape(n_groups, -1)[:, :n_targets].reshape(-1, 1))
    blends, errors = np.tile(1.0 * uses, (len(values), 1)), np.full((len(values), 2), np.nan)
    model = GroupModel(features, main, second, neighbours, known, values, blends, errors)
    predictions = model.of_targets(by_cluster.predictions, by_main.predictions, points)
    by_blend = validate(model, predictions, hidden, is_related[:, :n_targets], uses)
    return model, PilotFindings(steps, by_blend)
