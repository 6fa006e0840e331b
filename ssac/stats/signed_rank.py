"""Wilcoxon's signed-rank test on one sample of differences, with the estimate and interval that go with it."""

from bisect import bisect_right
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from ssac.core.types import Floats

# Counting takes cubic time. From here on, a saddlepoint approximation comes within 0.1%, or 3% if all differences tie.
MAX_EXACT = 100
# Listing all averages of two takes quadratic memory. From here on, the same values are found by bisection.
MAX_LISTED = 500
# Stands in for an infinite difference, so that it can be ranked and averaged.
HUGE = 1e300


def subtract(a: Any, b: Any) -> Floats:
    """`a - b` to 12 digits of the larger, so that 0.3 - 0.2 ties with 0.2 - 0.1."""
    a, b = np.clip(a, -HUGE, HUGE), np.clip(b, -HUGE, HUGE)
    size = np.maximum(np.maximum(np.abs(a), np.abs(b)), 1e-290)
    digits = 11 - np.floor(np.log10(size))
    # Powers of ten are exact only when whole, and equal decimals must give equal floats.
    up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
    return np.round((a - b) * up / down) * down / up


def tails(differences: Floats) -> tuple[float, float]:
    """One-sided p-values for a centre below zero, and for one above.

    Ties share their mean rank. Zeros take ranks and count for neither side (Pratt's method).
    """
    _, places, counts = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    doubled = (2 * counts.cumsum() - counts + 1)[places]
    ranks = tuple(np.sort(doubled[differences != 0]).tolist())
    return _at_most(int(doubled[differences > 0].sum()), ranks), _at_most(int(doubled[differences < 0].sum()), ranks)


def estimate(differences: Floats, level: float) -> tuple[float, float, float]:
    """The Hodges-Lehmann estimate, and the ends of the interval that misses the centre with chance `level` at most.

    The ends are infinite where the differences are too few for that level.
    """
    n = len(differences)
    last, outside = n * (n + 1) // 2 - 1, _outside(n, level)
    ends = [outside, last - outside] if outside >= 0 else []
    found = _walsh_averages(np.sort(differences), [last // 2, (last + 1) // 2, *ends])
    values = np.array([found[:2].mean(), *(found[2:] if ends else (-np.inf, np.inf))])
    centre, low, high = np.where(np.abs(values) > HUGE / 10, np.copysign(np.inf, values), values).tolist()
    return centre, low, high


@lru_cache(256)
def _outside(n: int, level: float) -> int:
    """The largest rank sum that the two-sided test rejects without ties, or -1."""
    ranks = tuple(range(1, n + 1))
    return bisect_right(range(n * (n + 1) // 4 + 1), level / 2, key=lambda total: _at_most(total, ranks)) - 1


def _walsh_averages(ordered: Floats, places: list[int]) -> Floats:
    """The values at these places among the sorted averages of two differences, each also paired with itself."""
    n = len(ordered)
    if n <= MAX_LISTED:
        first, second = (ordered[index] for index in _index_pairs(n))
        return np.sort(subtract(first, -second))[places] / 2
    found = []
    for place in places:
        low, high = np.nextafter(ordered[0], -np.inf), ordered[-1]
        while low < (middle := (low + high) / 2) < high:
            count = np.maximum(ordered.searchsorted(2 * middle - ordered, "right") - np.arange(n), 0).sum()
            low, high = (low, middle) if count > place else (middle, high)
        found.append(high)
    typical = np.median(np.abs(ordered))
    return subtract(np.array(found) + typical, typical)


@lru_cache(8)
def _index_pairs(n: int) -> tuple[Any, ...]:
    return np.triu_indices(n)


def _at_most(total: int, ranks: tuple[int, ...]) -> float:
    """The chance that the ranks which a fair coin picks sum to `total` or less."""
    if total >= sum(ranks):
        return 1.0
    return float(_distribution(ranks)[total]) if len(ranks) <= MAX_EXACT else _saddlepoint(total, np.array(ranks))


@lru_cache(256)
def _distribution(ranks: tuple[int, ...]) -> Floats:
    ways, reach = np.zeros(sum(ranks) + 1), 1
    ways[0] = 1
    for rank in ranks:
        ways[rank : rank + reach] += ways[:reach].copy()
        reach += rank
    return np.minimum(ways.cumsum() / 2.0 ** len(ranks), 1)


def _saddlepoint(total: int, ranks: Any) -> float:
    """Barndorff-Nielsen's formula, with Daniels's second correction for a sum on a lattice."""
    from scipy.optimize import brentq  # Slow to import, and few tables are this long.

    if total < ranks[0]:
        return 0.5 ** len(ranks)
    weights, step = ranks / ranks[-1], np.gcd.reduce(ranks) / ranks[-1]
    target = total / ranks[-1] + step / 2
    score = (target - weights.sum() / 2) / np.sqrt((weights**2).sum() / 4)
    if abs(score) < 0.01:
        return float(ndtr(score))
    reach = 50 / weights[0]
    tilt = brentq(lambda tilt: weights @ expit(tilt * weights) - target, -reach, reach)
    picked = expit(tilt * weights)
    w = np.sign(tilt) * np.sqrt(2 * (tilt * target - (np.logaddexp(0, tilt * weights) - np.log(2)).sum()))
    u = 2 * np.sinh(tilt * step / 2) / step * np.sqrt(weights**2 @ (picked * (1 - picked)))
    return float(ndtr(w + np.log(u / w) / w))
