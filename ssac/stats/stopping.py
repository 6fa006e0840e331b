"""When to stop screening: a test of the hypothesis that the recall is still below its target."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from math import exp
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import gammaln

from ssac.core.compiled import compiled
from ssac.core.errors import SsacError
from ssac.core.types import Floats, Ints

MOST_ROWS = 10_000_000  # A table of log factorials grows with the rows.


def recall_test(decisions: Any, n_rows: int, recall: float = 0.95) -> float:
    """The p-value for "the recall is still below `recall`". Stop screening once it is under 0.05.

    Had the target been missed, a certain number of includes would still be unread. The test takes the latest
    decisions as a random sample of the rows that were unread before them, and asks how likely they were to hold so
    few includes. It gives the smallest such chance over all lengths of sample. It is conservative when the likeliest
    rows are read first, and not valid if they are put off.

    Parameters
    ----------
    decisions : array-like of shape (n_decisions,)
        1 for an include and 0 for an exclude, in the order in which they were made.
    n_rows : int
        All rows, read or not. At most 10,000,000.
    recall : float, default=0.95
        The share of all includes that must be found.

    Returns
    -------
    float
        0 if too few rows are unread for the target to have been missed.

    See Also
    --------
    excludes_to_stop : How far off the stop is.
    first_stop : Where it first came.

    References
    ----------
    Callaghan and Müller-Hansen (2020). Statistical stopping criteria for automated screening in systematic reviews.
    Systematic Reviews 9, 273.

    Examples
    --------
    >>> from ssac.stats import recall_test
    >>> round(recall_test([1] * 40 + [0] * 700, n_rows=1000), 3)
    0.02
    """
    history = _DecisionHistory.of(decisions, n_rows, recall)
    return history.p_value(len(history.includes), history.n_decisions)


def excludes_to_stop(decisions: Any, n_rows: int, recall: float = 0.95, alpha: float = 0.05) -> int:
    """How many more excludes in a row would bring `recall_test` under `alpha`: 0 if it is there now."""
    history = _DecisionHistory.of(decisions, n_rows, recall)
    stops = partial(history.rejects, _share("alpha", alpha), len(history.includes))
    return bisect_left(range(history.n_decisions, n_rows + 1), True, key=stops)


def first_stop(decisions: Any, n_rows: int, recall: float = 0.95, alpha: float = 0.05) -> int | None:
    """The number of decisions after which `recall_test` was first under `alpha`, or None if it never was."""
    history, alpha = _DecisionHistory.of(decisions, n_rows, recall), _share("alpha", alpha)
    start = 0
    # Each exclude lowers the p-value, so a run of them holds a stop only if its end is one.
    for n_found, end in enumerate([*history.includes.tolist(), history.n_decisions]):
        if history.rejects(alpha, n_found, end):
            return start + bisect_left(range(start, end), True, key=partial(history.rejects, alpha, n_found))
        start = end + 1
    return None


@dataclass(frozen=True)
class _DecisionHistory:
    includes: Ints
    """Their positions among the decisions."""
    n_decisions: int
    n_rows: int
    recall: float
    log_factorials: Floats

    @classmethod
    def of(cls, decisions: Any, n_rows: int, recall: float) -> Self:
        made = _zeros_and_ones(decisions)
        if isinstance(n_rows, bool) or not isinstance(n_rows, Integral) or not 0 <= n_rows <= MOST_ROWS:
            raise SsacError(f"n_rows must be a whole number from 0 to {MOST_ROWS:,}, not {n_rows!r}.")
        if len(made) > n_rows:
            raise SsacError(f"There are {len(made):,} decisions but n_rows is {n_rows:,}. Count all rows, read or not.")
        factorials = gammaln(np.arange(1, n_rows + 2))
        return cls(np.flatnonzero(made), len(made), int(n_rows), _share("recall", recall), factorials)

    def p_value(self, n_found: int, n_read: int, at_most: float = 1.0) -> float:
        """Once `n_read` rows are read, among which are the first `n_found` includes."""
        # The fewest unread includes that miss the target. The small term keeps a recall of just the target a hit.
        n_missed, n_unread = np.floor(n_found / self.recall + 1e-7) + 1 - n_found, self.n_rows - n_read
        if n_missed > n_unread:
            return 0.0
        return _least_chance(self.includes[:n_found], n_read, n_unread, int(n_missed), at_most, self.log_factorials)

    def rejects(self, alpha: float, n_found: int, n_read: int) -> bool:
        # A chance of just alpha, such as 1 in 20, must not pass by a rounding error.
        return self.p_value(n_found, n_read, alpha) < alpha * (1 - 1e-9)


def _zeros_and_ones(decisions: Any) -> np.ndarray:
    made = np.asarray(decisions) if hasattr(decisions, "dtype") else np.array(decisions, dtype=object)
    if made.ndim != 1:
        raise SsacError("decisions must be one list of 0 and 1, in the order in which they were made.")
    if made.dtype.kind in "biuf":
        is_valid = (made == 0) | (made == 1)
    else:
        is_valid = np.array([isinstance(one, int | float | np.number | np.bool_) and one in (0, 1) for one in made])
    if not is_valid.all():
        at = int(is_valid.argmin())
        raise SsacError(
            f"decisions[{at}] is {made.tolist()[at]!r}. Give 1 for an include and 0 for an exclude, "
            "and leave out unread rows."
        )
    return made.astype(bool)


def _share(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise SsacError(f"{name} must be a share above 0 and at most 1, not {value!r}.")
    return float(value)


@compiled
def _least_chance(includes: Ints, n_read: int, n_unread: int, n_missed: int, least: float, logs: Floats) -> float:
    """The least hypergeometric lower tail, over the longest samples that hold 0, 1, 2... includes.

    SciPy's tail takes milliseconds a sample in urns of this size, and can't give up once it is past `least`.
    """
    for found in range(len(includes) + 1):
        drawn = n_read - (includes[-1 - found] + 1 if found < len(includes) else 0)
        urn, sought = n_unread + drawn, n_missed + found
        is_low = found * urn < sought * drawn  # Below the mean. If not, the tail is a half or more.
        if not is_low and least <= 0.5:
            continue
        ways = logs[sought] - logs[found] - logs[n_missed]
        ways += logs[urn - sought] - logs[drawn - found] - logs[n_unread - n_missed]
        term, x = exp(ways - logs[urn] + logs[drawn] + logs[n_unread]), found
        tail = term if is_low else 1.0
        # Terms shrink away from the mean, so each side is summed outwards until they vanish.
        while is_low and tail < least and term > 1e-17 * tail:
            term *= x * (n_unread - sought + x) / ((sought - x + 1) * (drawn - x + 1))
            tail, x = tail + term, x - 1
        while not is_low and term > 1e-17:
            term *= (sought - x) * (drawn - x) / ((x + 1) * (n_unread - sought + x + 1))
            tail, x = tail - term, x + 1
        least = min(least, tail)
    return least
