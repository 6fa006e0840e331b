"""What a random sample of rows proves about the rest of the same table. Exact, since both are finite."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import hypergeom

from ssac.core.types import Floats

TAIL = 0.025  # On each side of a 95% interval.


class Estimate(NamedTuple):
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float


def share_of_rest(hits: int, n_drawn: int, n_rest: int, tail: float = TAIL) -> Estimate:
    """The share of hits among the rows not drawn. As those grow many, the interval becomes Clopper and Pearson's."""
    if not n_drawn:
        return Estimate(np.nan, 0.0, 1.0)
    n_rest = max(n_rest, 1)
    counts, n_rows, value = range(n_rest + 1), n_drawn + n_rest, hits / n_drawn
    low = bisect_left(counts, True, key=lambda rest: hypergeom.sf(hits - 1, n_rows, hits + rest, n_drawn) > tail)
    high = bisect_left(counts, True, key=lambda rest: hypergeom.cdf(hits, n_rows, hits + rest, n_drawn) <= tail) - 1
    return Estimate(value, min(low / n_rest, value), max(high / n_rest, value))


def chance_below(share: float, hits: Any, n_drawn: Any, n_rest: Any) -> Floats:
    """The p-value of "under this share of the rest are hits"."""
    most = np.ceil(np.round(share * n_rest, 9)).astype(int) - 1
    return np.asarray(hypergeom.sf(hits - 1, n_drawn + n_rest, hits + most, n_drawn), float)
