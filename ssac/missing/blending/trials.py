"""Chooses known cells to predict as if they were gaps: in rows like those with gaps, and with the same company."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats, Ints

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
    alongside. `places` numbers the table's rows and then those copies.
    """

    rows: Ints
    columns: Ints
    weights: Floats
    tempered: Floats
    """More even weights, for choosing a blend."""
    places: Ints
    copied: Ints
    """The row of each copy."""
    copy_gaps: Bools
    """Copies by columns: the row's own gaps, and the hidden cells."""
    together: Floats
    """Targets by columns: the share of the target's gaps in which the column is missing too, if beyond chance."""
    likeness: Floats
    """Targets by rows: the share of the target's gaps that each known cell stands for."""

    @classmethod
    def of(cls, Z: Floats, missing: Bools, wanted: Bools, needs_copy: Bools, size: int) -> Self:
        """`Z` holds the rows' features. `wanted` is rows by targets: the gaps to imitate with `size` cells each.

        The targets are the first columns of `missing`.
        """
        n_rows, n_targets = wanted.shape
        known, n_gaps = ~missing.T[:n_targets], wanted.sum(axis=0)
        likeness = _likeness(Z, wanted, known)
        n_known = known.sum(axis=1, keepdims=True)
        mixed = likeness + _EVEN_SHARE * (known / n_known - likeness)
        chances = np.minimum(mixed * (size * (n_known > 1)), 1)
        columns, rows = np.nonzero(np.diff((chances.cumsum(axis=1) + 0.5).astype(np.intp), axis=1, prepend=0))
        weights, tempered = (part[columns, rows] / chances[columns, rows] + 1e-12 for part in (likeness, mixed))
        weights, tempered = (part / np.bincount(columns, part)[columns] for part in (weights, tempered))

        with_gap, with_known, is_companion = _companions(missing, wanted, likeness)
        cells_of = partial(cls, rows, columns, weights, tempered, together=with_gap * is_companion, likeness=likeness)
        places, cells = rows.copy(), np.flatnonzero((needs_copy[:n_targets] | is_companion.any(axis=1))[columns])
        if not len(cells):
            return cells_of(places, cells, missing[:0])
        own, ranks = columns[cells], cells - columns.searchsorted(columns[cells])
        gap_rows = np.append(np.nonzero(wanted.T)[1], 0)
        models = gap_rows[(n_gaps.cumsum() - n_gaps)[own] + ranks * n_gaps[own] // np.bincount(own)[own]]
        # A row lacks some companions already, so not all of the real gap's are added.
        added = is_companion * (with_gap - with_known) / np.maximum(with_gap * (1 - with_known), 1e-9)
        copy_gaps = missing[rows[cells]] | (missing[models] & ((ranks * _GOLDEN_RATIO % 1)[:, None] < added[own]))
        copy_gaps[np.arange(len(cells)), own] = True
        keys = np.column_stack([np.packbits(copy_gaps, axis=1), rows[cells, None].view(np.uint8)])
        _, firsts, copies = np.unique(np.ascontiguousarray(keys).view(f"V{keys.shape[1]}")[:, 0], True, True)
        places[cells] = n_rows + copies
        return cells_of(places, rows[cells[firsts]], copy_gaps[firsts])

    def mean_error(self, errors: Floats, control: Floats) -> Floats:
        """Each target's mean of the cells' `errors`. `control`, targets by rows, is a control variate for them."""

        def mean(values: Floats) -> Floats:
            return np.bincount(self.columns, values * self.weights, len(control)).astype(float)

        own = control[self.columns, self.rows]
        centred = own - mean(own)[self.columns]
        slopes = (mean(centred * errors) * reciprocal(mean(centred**2))).clip(0, 1)
        shifts = slopes * (np.einsum("tr,tr->t", control, self.likeness) - mean(own))
        return np.maximum(mean(errors) + shifts, mean(errors) / 2)


def _companions(missing: Bools, wanted: Bools, likeness: Floats) -> tuple[Floats, Floats, Bools]:
    """Targets by columns: the share missing in the target's gaps, in its known cells, and whether they truly differ."""
    gaps, n_gaps = missing.astype(float), np.maximum(wanted.sum(axis=0), 1)
    with_gap, with_known = wanted.T.astype(float) @ gaps / n_gaps[:, None], likeness @ gaps
    is_companion = with_gap - with_known > _LEAST_EXCESS
    np.fill_diagonal(is_companion, False)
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
    values -= present * (values.sum(axis=0) / present.sum(axis=0))
    values /= np.sqrt(np.maximum(np.einsum("ij,ij->j", values, values) / present.sum(axis=0), 1e-9))
    sides = np.vstack([wanted.T, known]).astype(float)
    counts = (sides @ present).reshape(2, len(known), -1)
    means = (sides @ values).reshape(counts.shape) / np.maximum(counts, 1)
    scores = abs(means[0] - means[1]) * np.sqrt(counts[0] * counts[1] / np.maximum(counts[0] + counts[1], 1))
    for j in np.flatnonzero(scores.max(axis=1) > _DRIVER_SCORE).tolist():
        drivers = np.argsort(-scores[j], kind="stable")[: min(_MOST_DRIVERS, (scores[j] > _DRIVER_SCORE).sum())]
        rows = np.flatnonzero(wanted[:, j] | known[j])
        centred, is_gap = values[:, drivers][rows], wanted[rows, j]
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
