"""Chooses known cells to predict as if they were gaps: in rows like those with gaps, and with the same company."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.stacks import by_column

# In standard errors: a column that goes missing with another, and one whose values differ where another is missing.
_COMPANION_SCORE, _DRIVER_SCORE = 4.0, 3.5
_LEAST_EXCESS = 0.1  # A companion's share of gaps is greater by this much where the column is missing.
_MOST_DRIVERS = 6
_EVEN_SHARE = 0.25  # Of the weight in choosing a blend, spread evenly lest a few cells decide.
_SMOOTHING = 0.02  # A gap is matched to this share of the known cells on either side.
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples spread evenly between whole numbers, as random draws would.


@dataclass
class HiddenCells:
    """Cells in order of column, with weights that sum to 1 in each column.

    Most are hidden alone. The others are hidden in copies of their rows, together with the columns that go missing
    alongside. `places` numbers the table's rows and then those copies. `columns` numbers the targets of all groups.
    """

    rows: Ints
    columns: Ints
    weights: Floats
    tempered: Floats
    """More even weights, for choosing a blend."""
    places: Ints
    copied: Ints
    """Groups by copies: the row of each. Groups that need fewer are padded."""
    copy_gaps: Bools
    """Groups by copies by columns: the row's own gaps, and the hidden cells."""
    together: Floats
    """Targets by their group's columns: the share of the target's gaps in which it is missing too, beyond chance."""
    likeness: Floats
    """Targets by rows: the share of the target's gaps that each known cell stands for."""
    wanted: Bools
    """Targets by rows: the real gaps."""

    @classmethod
    def of(cls, Z: Floats, missing: Bools, wanted: Bools, needs_copy: Bools, size: int) -> Self:
        """`Z` is a stack of features. The stack `wanted` marks the gaps to imitate with `size` cells a target.

        The targets are the first columns of each group in `missing`.
        """
        n_groups, n_rows, n_targets = wanted.shape
        known, wanted = ~by_column(missing[..., :n_targets]), by_column(wanted)
        likeness, n_gaps = _likeness(Z, wanted, known), wanted.sum(axis=1)
        n_known = known.sum(axis=1, keepdims=True)
        mixed = likeness + _EVEN_SHARE * (known / n_known - likeness)
        chances = np.minimum(mixed * (size * (n_known > 1)), 1)
        columns, rows = np.nonzero(np.diff((chances.cumsum(axis=1) + 0.5).astype(np.intp), axis=1, prepend=0))
        weights, tempered = (part[columns, rows] / chances[columns, rows] + 1e-12 for part in (likeness, mixed))
        weights, tempered = (part / np.bincount(columns, part)[columns] for part in (weights, tempered))

        with_gap, with_known, is_companion = _companions(missing, wanted, likeness)
        cells_of = partial(
            cls, rows, columns, weights, tempered, together=with_gap * is_companion, likeness=likeness, wanted=wanted
        )
        is_copied = np.tile(needs_copy[:n_targets], n_groups) | is_companion.any(axis=1)
        places, cells = rows.copy(), np.flatnonzero(is_copied[columns])
        if not len(cells):
            return cells_of(places, cells.reshape(n_groups, 0), missing[:, :0])
        own, ranks = columns[cells], ranks_in_column(columns)[cells]
        gap_rows = np.append(np.nonzero(wanted)[1], 0)
        models = gap_rows[(n_gaps.cumsum() - n_gaps)[own] + ranks * n_gaps[own] // np.bincount(own)[own]]
        # A row lacks some companions already, so not all of the real gap's are added.
        added = is_companion * (with_gap - with_known) / np.maximum(with_gap * (1 - with_known), 1e-9)
        groups, rows, is_added = own // n_targets, rows[cells], (ranks * _GOLDEN_RATIO % 1)[:, None] < added[own]
        gaps = missing[groups, rows] | (missing[groups, models] & is_added)
        gaps[np.arange(len(cells)), own % n_targets] = True
        slots, copied, copy_gaps = _distinct_copies(groups, rows, gaps, n_groups)
        places[cells] = n_rows + slots
        return cells_of(places, copied, copy_gaps)

    def mean_error(self, errors: Floats, control: Floats) -> Floats:
        """Each target's mean of the cells' `errors`. `control`, targets by rows, is a control variate for them."""

        def mean(values: Floats) -> Floats:
            return np.bincount(self.columns, values * self.weights, len(control)).astype(float)

        own = control[self.columns, self.rows]
        centred = own - mean(own)[self.columns]
        slopes = (mean(centred * errors) * reciprocal(mean(centred**2))).clip(0, 1)
        shifts = slopes * (np.einsum("tr,tr->t", control, self.likeness) - mean(own))
        return np.maximum(mean(errors) + shifts, mean(errors) / 2)


def ranks_in_column(columns: Ints) -> Ints:
    """Each cell's place among those of its column, given in order."""
    return np.arange(len(columns)) - columns.searchsorted(columns)


def _distinct_copies(groups: Ints, rows: Ints, gaps: Bools, n_groups: int) -> tuple[Ints, Ints, Bools]:
    """Cells that need the same copy share it. Returns each cell's place among its group's copies, and those copies."""
    parts = groups[:, None].astype(">u4"), np.packbits(gaps, axis=1), rows[:, None]
    keys = np.ascontiguousarray(np.hstack([part.view(np.uint8) for part in parts]))
    _, firsts, copies = np.unique(keys.view(f"V{keys.shape[1]}")[:, 0], True, True)
    slots = copies - groups[firsts].searchsorted(groups)
    copied = np.zeros((n_groups, slots.max() + 1), np.intp)
    copy_gaps = np.zeros((*copied.shape, gaps.shape[1]), bool)
    copied[groups, slots], copy_gaps[groups, slots] = rows, gaps
    return slots, copied, copy_gaps


def _sums(weights: np.ndarray, stack: Floats) -> Floats:
    """Targets by their group's columns: the sums over the rows, under the `weights` of each target."""
    return (weights.reshape(len(stack), -1, stack.shape[1]).astype(float, copy=False) @ stack).reshape(len(weights), -1)


def _companions(missing: Bools, wanted: Bools, likeness: Floats) -> tuple[Floats, Floats, Bools]:
    """Targets by columns: the share missing in the target's gaps, in its known cells, and whether they truly differ."""
    gaps, n_gaps, targets = missing.astype(float), np.maximum(wanted.sum(axis=1), 1), np.arange(len(wanted))
    with_gap, with_known = _sums(wanted, gaps) / n_gaps[:, None], _sums(likeness, gaps)
    is_companion = with_gap - with_known > _LEAST_EXCESS
    is_companion[targets, targets % (len(wanted) // len(missing))] = False
    # A G-test, since with a dozen gaps a normal approximation finds a false companion in every group.
    pairs = np.nonzero(is_companion)
    sizes = np.array([n_gaps, 1 / np.einsum("ij,ij->i", likeness, likeness)])[:, pairs[0]]
    shares = np.array([with_gap[pairs], with_known[pairs]]).clip(1e-9, 1 - 1e-9)
    pooled = (shares * sizes).sum(axis=0) / sizes.sum(axis=0)
    divergences = shares * np.log(shares / pooled) + (1 - shares) * np.log((1 - shares) / (1 - pooled))
    is_companion[pairs] = 2 * (sizes * divergences).sum(axis=0) > _COMPANION_SCORE**2
    return with_gap, with_known, is_companion


def _likeness(Z: Floats, wanted: Bools, known: Bools) -> Floats:
    """Targets by rows: the share of the target's gaps that each known cell stands for.

    It is even unless other columns tell where the gaps are. Then gaps are matched to known cells by propensity score.
    """
    likeness = known / known.sum(axis=1, keepdims=True)
    is_known = Z == Z
    values, present = np.where(is_known, Z, 0).clip(-2.5, 2.5), is_known.astype(float)
    n_present = present.sum(axis=1, keepdims=True)
    values -= present * (values.sum(axis=1, keepdims=True) / n_present)
    values /= np.sqrt(np.maximum(np.einsum("grf,grf->gf", values, values)[:, None] / n_present, 1e-9))
    sides = wanted.astype(float), known.astype(float)
    counts = [_sums(side, present) for side in sides]
    means = [_sums(side, values) / np.maximum(count, 1) for side, count in zip(sides, counts, strict=True)]
    scores = abs(means[0] - means[1]) * np.sqrt(counts[0] * counts[1] / np.maximum(counts[0] + counts[1], 1))
    for j in np.flatnonzero(scores.max(axis=1) > _DRIVER_SCORE).tolist():
        drivers = np.argsort(-scores[j], kind="stable")[: min(_MOST_DRIVERS, (scores[j] > _DRIVER_SCORE).sum())]
        rows = np.flatnonzero(wanted[j] | known[j])
        centred, is_gap = values[j * len(Z) // len(known)][:, drivers][rows], wanted[j, rows]
        centred -= centred.mean(axis=0)
        propensity = centred @ np.linalg.solve(centred.T @ centred + 5 * np.eye(len(drivers)), centred.T @ is_gap)
        propensity = propensity.round(9)
        order = np.flatnonzero(~is_gap)[propensity[~is_gap].argsort(kind="stable")]
        hosts, ranked, reach = rows[order], propensity[order], 1 + int(_SMOOTHING * len(order))
        nearest = (ranked.searchsorted(propensity[is_gap]) + ranked.searchsorted(propensity[is_gap], "right")) // 2
        # Known cells with equal scores share alike.
        firsts = ranked.searchsorted(ranked.take(nearest - reach, mode="clip"))
        ends = ranked.searchsorted(ranked.take(nearest + reach - 1, mode="clip"), "right")
        starts, stops = (np.bincount(at, 1 / (ends - firsts), len(hosts) + 1) for at in (firsts, ends))
        likeness[j, hosts] = (starts - stops).cumsum()[:-1].clip(0) / len(nearest)
    return likeness
