"""Verdicts on pairs of methods: Wilcoxon's test, Holm's correction, and an interval that agrees with both."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.types import Floats
from ssac.stats import signed_rank
from ssac.stats.signed_rank import subtract

Verdict = Literal["supported", "inconclusive", "contradicted", "not run"]
Pair = tuple[Any, Any]
# The end of an interval that reaches zero and leaves it out.
JUST_ABOVE_ZERO = 1e-300


@dataclass(frozen=True)
class PairedTest:
    """The test of the claim that `a` beats `b` or, with a `margin`, that it is level with `b`.

    Attributes
    ----------
    verdict : str
        "supported", "inconclusive" or "contradicted"; "not run" if no row has both scores.
    n, wins, losses : int
        The rows with both scores, and those on which `a` is better and worse.
    estimate, low, high : float
        The Hodges-Lehmann estimate of a - b, or of a / b - 1 if `relative`, and its interval.
    confidence : float
        The interval's level: that of this pair's step in Holm's procedure.
    p, p_holm : float
        The two-sided p-value, alone and corrected for the `family`, which is the number of claims tested together.
    decidable : bool
        False if these rows are too few for any scores to give a verdict.
    """

    a: Any
    b: Any
    verdict: Verdict
    n: int
    wins: int
    losses: int
    estimate: float
    low: float
    high: float
    confidence: float
    p: float
    p_holm: float
    family: int
    decidable: bool
    margin: float | None
    relative: bool


def paired_tests(
    table: pd.DataFrame,
    pairs: Sequence[Pair],
    higher_is_better: bool = True,
    alpha: float = 0.05,
    margin: float | None = None,
    relative: bool = False,
) -> list[PairedTest]:
    """Test one family of claims. Each pair uses the rows of `table` that hold both its scores.

    A pair that has no scores still counts in the family, so that a failed run cannot ease another's test.
    """
    if margin is not None and not (isinstance(margin, Real) and 0 < float(margin) < np.inf):
        raise SsacError(f"The margin must be a number above 0, not {margin!r}.")
    scores = _columns(table, pairs, relative)
    samples = [_differences(scores[a], scores[b]) for a, b in pairs]
    edge = 0.0 if margin is None else float(np.log1p(margin) if relative else margin)
    # For each pair, and each value that matters to the claim, the p-values for a centre below it and above it.
    points = [0.0] if margin is None else [-edge, edge]
    sides = [
        [[min(2 * tail, 1.0) for tail in signed_rank.tails(subtract(sample, x) if x else sample)] for x in points]
        for sample in samples
    ]
    claims = [_p_values(side, higher_is_better) for side in sides]
    p_holm, levels = holm(np.array([min(claim) for claim in claims]), alpha)
    # Holm's procedure starts only if some pair could pass its first step.
    can_start = len(pairs) * 2.0 ** (1 - max(map(len, samples), default=0)) <= alpha
    tests = []
    for (a, b), sample, side, claim, corrected, level in zip(
        pairs, samples, sides, claims, p_holm, levels, strict=True
    ):
        verdict: Verdict = "supported" if claim[0] <= level else "contradicted" if claim[1] <= level else "inconclusive"
        interval = _interval(sample, level, dict(zip(points, side, strict=True)))
        with np.errstate(over="ignore"):
            centre, low, high = np.expm1(interval).tolist() if relative else interval
        above, below = int((sample > 0).sum()), int((sample < 0).sum())
        tests.append(
            PairedTest(
                a=a,
                b=b,
                verdict=verdict if len(sample) else "not run",
                n=len(sample),
                wins=above if higher_is_better else below,
                losses=below if higher_is_better else above,
                estimate=centre,
                low=low,
                high=high,
                confidence=float(1 - level),
                p=min(claim),
                p_holm=float(corrected),
                family=len(pairs),
                decidable=can_start and 2.0 ** (1 - len(sample)) <= alpha,
                margin=margin,
                relative=relative,
            )
        )
    return tests


def holm(p: Floats, alpha: float) -> tuple[Floats, Floats]:
    """The corrected p-values, and the level that each was held to: its own step's, or the step that failed."""
    order, factors = np.argsort(p, kind="stable"), np.arange(len(p), 0, -1)
    corrected = np.minimum(np.maximum.accumulate(p[order] * factors), 1)
    levels = alpha / np.maximum(factors, (corrected > alpha).sum())
    back = np.argsort(order)
    return corrected[back], levels[back]


def rows_needed(family: int, alpha: float = 0.05) -> int:
    """The fewest rows on which a family of this size can have a verdict."""
    return int(np.ceil(np.log2(2 * family / alpha)))


def _columns(table: pd.DataFrame, pairs: Sequence[Pair], relative: bool) -> dict[Any, Floats]:
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    values = table.reindex(columns=names).to_numpy(float)
    if relative:
        for row, column in np.argwhere(values <= 0)[:1]:
            raise SsacError(
                f"Ratios need scores above 0, and {names[column]!r} has {values[row, column]:g} on "
                f"{table.index.tolist()[row]!r}. Compare differences instead."
            )
        values = np.log(values)
    return dict(zip(names, values.T, strict=True))


def _differences(a: Floats, b: Floats) -> Floats:
    both = ~np.isnan(a) & ~np.isnan(b)
    return subtract(a[both], b[both])


def _p_values(sides: list[list[float]], higher_is_better: bool) -> tuple[float, float]:
    """The p-values with which the claim would be supported, and contradicted."""
    (below_first, above_first), (below_last, above_last) = sides[0], sides[-1]
    if len(sides) == 2:
        return max(above_first, below_last), min(below_first, above_last)
    return (above_first, below_first) if higher_is_better else (below_first, above_first)


def _interval(sample: Floats, level: float, tested: dict[float, list[float]]) -> list[float]:
    """The estimate and its interval, which holds each tested value unless its test rejects it.

    The usual interval ignores ties, and the test does not. Where they then differ, the end moves to the tested value.
    """
    if not len(sample):
        return [np.nan] * 3
    centre, low, high = signed_rank.estimate(sample, level)
    for value, (below, above) in tested.items():
        just = 1e-12 * abs(value) or JUST_ABOVE_ZERO
        low = max(low, value + just) if above <= level else min(low, value)
        high = min(high, value - just) if below <= level else max(high, value)
    # With many zeros the usual interval can shrink to the very value that the test rejects.
    low, high = (low, max(low, high)) if low > centre else (min(low, high), high)
    return [min(max(centre, low), high), low, high]
