"""The gap statistic: how much tighter a table's groups are than those found in simulated tables that have none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri
from scipy.stats import rankdata

from ssac.constrained.few_label.clumps import FEW_VALUES
from ssac.constrained.few_label.partitions import kmeans
from ssac.constrained.few_label.spaces import SpaceLearner, main_axes
from ssac.core.matrices import reciprocal, unit_rows
from ssac.core.types import Floats, Ints
from ssac.learning.few_label.representation import evenly

MOST_ROWS, MOST_AXES, N_REFERENCES = 600, 16, 6
# Groups are beyond chance if their gap is this many deviations of the references', and no slighter than this.
LEAST_DEVIATIONS, LEAST_GAP = 4, 0.05
# More groups nearly always widen the gap a little, so it is divided by this power of their number.
COUNT_POWER = 0.45
LONE_WEIGHT = 0.2  # Of a column, beside its strongest correlation with another.
_MODES_TRIED = 9
LEAST_SPREAD = 0.05  # Of the variance. Added to that within groups, so that slicing tight groups gains little.


@dataclass
class GapStatistic:
    """For each of `counts`, the log of the spread within groups in the references over that in the table."""

    counts: Sequence[int]
    gaps: Floats
    deviation: float

    @classmethod
    def of(
        cls, spaces: SpaceLearner, counts: Sequence[int], rng: np.random.Generator, rows: Ints | None = None
    ) -> Self:
        """Of the sample, or of these `rows` of it."""
        columns, place = _columns(spaces, np.arange(len(spaces.rows)) if rows is None else rows, rng)
        usable = [k for k in counts if 1 < k < len(columns)]
        if not usable or not columns.size:
            return cls(counts, np.zeros(len(counts)), 0)
        draw = _reference_tables(columns, rng)
        spreads = np.array([_log_spreads(place(draw()), usable, rng) for _ in range(N_REFERENCES)])
        gaps = np.zeros(len(counts))
        gaps[np.isin(counts, usable)] = spreads.mean(axis=0) - _log_spreads(place(columns), usable, rng)
        return cls(counts, gaps, np.sqrt(spreads.var(axis=0, ddof=1).mean()))

    @property
    def is_beyond_chance(self) -> bool:
        return bool(self.gaps.max() > max(LEAST_GAP, LEAST_DEVIATIONS * self.deviation))

    @property
    def merits(self) -> Floats:
        """Of each count, relative to the best. All are 0 if the rows form no groups."""
        merits = self.gaps / np.power(self.counts, COUNT_POWER)
        return merits / merits.max() if self.is_beyond_chance else 0 * merits


def _columns(spaces: SpaceLearner, rows: Ints, rng: np.random.Generator) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Raw measurements beside the axes of the other views, and the way from those to the main space."""
    rows = evenly(rows, MOST_ROWS)
    kept = [v for v in spaces.likely if not spaces.is_noise(v, rng)]
    used, scalers = spaces.measured_columns, spaces.scalers
    scalers = {v: replace(scaler, columns=used.searchsorted(scaler.columns)) for v, scaler in scalers.items()}
    others = {v: spaces.coordinates(v)[rows, :MOST_AXES] for v in kept if v not in scalers}
    blocks = [spaces.measurements[rows], *others.values()]
    weights = {v: _dependence(scaler.apply(blocks[0]), scaler.columns) for v, scaler in scalers.items()}

    def place(columns: Floats) -> Floats:
        raw, *rest = np.hsplit(columns, np.cumsum([block.shape[1] for block in blocks[:-1]], dtype=int))
        scaled = {v: scaler.apply(raw) * weights[v] for v, scaler in scalers.items()} | dict(
            zip(others, map(_directions, rest), strict=True)
        )
        return np.hstack(
            [spaces.shares[v] * reciprocal(np.sqrt(own.var(axis=0).sum())) * own for v, own in scaled.items()]
        )

    return np.hstack(blocks), place


def _dependence(scaled: Floats, sources: Ints) -> Floats:
    """Groups make columns vary together. Slices of a column that follows no other would pass for more groups."""
    offsets = scaled - scaled.mean(axis=0)
    unit, squares = unit_rows(offsets.T), unit_rows((offsets**2 - offsets.var(axis=0)).T)
    bent = np.abs(unit @ squares.T)  # A middle group that stands out in another column makes no straight line.
    strongest = np.maximum(np.abs(unit @ unit.T), np.maximum(bent, bent.T))
    return LONE_WEIGHT + (strongest * (sources[:, None] != sources)).max(axis=1)


def _directions(axes: Floats) -> Floats:
    """On the axes of sparse noise, a few rows lie far out. That is no group."""
    return unit_rows(axes - axes.mean(axis=0))


def _reference_tables(columns: Floats, rng: np.random.Generator) -> Callable[[], Floats]:
    """Draws from a Gaussian copula: the same correlations, skew and gaps, but one peak in each column."""
    scores = ndtri(rankdata(np.where(np.isnan(columns), np.inf, columns), axis=0) / (len(columns) + 1))
    _, lengths, axes = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    quantiles = np.column_stack([_unimodal(column) for column in np.sort(columns, axis=0).T])

    def draw() -> Floats:
        noise = rng.normal(size=(len(columns), len(lengths)))
        # A rotation of the rows keeps the correlations exactly, where fresh rows would exaggerate them.
        rotated = np.linalg.qr(noise - noise.mean(axis=0))[0] * lengths @ axes
        return np.take_along_axis(quantiles, rotated.argsort(axis=0).argsort(axis=0), axis=0)

    return draw


def _log_spreads(points: Floats, counts: Sequence[int], rng: np.random.Generator) -> Floats:
    if not (points := points @ main_axes(points, MOST_AXES)).size:
        return np.zeros(len(counts))
    costs = np.array([kmeans(points, k, rng, n_starts=2).cost for k in counts])
    return np.log(costs / (len(points) * points.var(axis=0).sum()) + LEAST_SPREAD)


def _unimodal(ordered: Floats) -> Floats:
    """Sorted values with one peak: their spacings are made to shrink and then grow. Gaps stay last."""
    values = ordered[~np.isnan(ordered)]
    if np.count_nonzero(spacings := np.diff(values)) < FEW_VALUES:
        return ordered
    fits = (
        np.append(isotonic_regression(spacings[:mode], increasing=False).x, isotonic_regression(spacings[mode:]).x)
        for mode in np.linspace(1, len(spacings) - 1, _MODES_TRIED).astype(int)
    )
    best = min(fits, key=lambda fit: np.log(fit + 0.01 * spacings.mean()).sum())
    return np.concatenate([values[:1], values[0] + best.cumsum(), ordered[len(values) :]])
