"""Friedman's test and Nemenyi's, both corrected for ties."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from ssac.core.containers import as_table
from ssac.core.errors import SsacError
from ssac.core.types import Floats

# With fewer rows, the large-sample distributions behind both tests mislead.
MIN_DATASETS = 5


@dataclass(frozen=True)
class Comparison:
    """The rank tests of one table.

    Attributes
    ----------
    ranks : pandas.Series
        Each method's mean rank; 1 is best.
    friedman_statistic, friedman_p : float
        Friedman's chi-squared, and its p-value for the hypothesis that all methods are alike.
    pairwise : pandas.DataFrame
        Nemenyi's p-value for each pair of methods.
    critical_difference : float
        Two mean ranks further apart than this differ at `alpha`.
    alpha : float
    n_datasets : int
    """

    ranks: pd.Series
    friedman_statistic: float
    friedman_p: float
    pairwise: pd.DataFrame
    critical_difference: float
    alpha: float
    n_datasets: int

    def differ(self, a: str, b: str) -> bool:
        """Whether Friedman's test rejects, and Nemenyi's then separates `a` from `b`."""
        return bool(self.friedman_p < self.alpha and self.pairwise.loc[a, b] < self.alpha)


def compare_ranks(table: Any, higher_is_better: bool = True, alpha: float = 0.05) -> Comparison:
    """The rank tests alone, of a table as `compare` takes it."""
    if not 0 < alpha < 1:
        raise SsacError(f"alpha must lie between 0 and 1, not {alpha!r}.")
    ranks = checked_scores(table).rank(axis=1, ascending=not higher_is_better)
    n, k = ranks.shape
    sums = ranks.sum().to_numpy()
    # The variance of a rank sum, as observed: ties shrink it. It is zero only if every row is one tie.
    variance = float(((ranks.to_numpy() - (k + 1) / 2) ** 2).sum()) / (k - 1) or np.inf
    statistic = float(((sums - sums.mean()) ** 2).sum()) / variance
    q = np.abs(sums[:, None] - sums) / np.sqrt(variance)
    return Comparison(
        ranks=ranks.mean(),
        friedman_statistic=statistic,
        friedman_p=float(chdtrc(k - 1, statistic)),
        pairwise=pd.DataFrame(_range_tail(q, k), index=ranks.columns, columns=ranks.columns),
        critical_difference=_range_quantile(alpha, k) * np.sqrt(variance) / n,
        alpha=alpha,
        n_datasets=n,
    )


def checked_scores(table: Any) -> pd.DataFrame:
    """The table as a frame of floats, if the tests can take it."""
    table = pd.DataFrame(as_table(table))
    n, k = table.shape
    if k < 2:
        raise SsacError(f"Rank tests need at least 2 methods (columns), and the table has {k}.")
    if n < MIN_DATASETS:
        raise SsacError(f"Rank tests need at least {MIN_DATASETS} data sets (rows), and the table has {n}.")
    if table.columns.has_duplicates:
        twin = table.columns[table.columns.duplicated()][0]
        raise SsacError(f"Two methods are named {twin!r}. Rename one.")
    cells = pd.to_numeric(pd.Series(table.to_numpy().ravel()), errors="coerce").to_numpy(float, na_value=np.nan)
    numbers = pd.DataFrame(cells.reshape(n, k), table.index, table.columns)
    for row, column in np.argwhere(numbers.isna().to_numpy())[:1]:
        cell = table.iat[row, column]
        fault = "is missing (NaN)" if pd.isna(cell) else f"is {cell!r}, not a number"
        raise SsacError(
            f"The score of {table.columns[column]!r} on {table.index.tolist()[row]!r} {fault}. "
            "Fill it in, or drop that data set or method."
        )
    return numbers


def _range_tail(q: Floats, k: int) -> Floats:
    """P(the range of k standard normals > q): the studentized range at infinite degrees of freedom.

    SciPy's takes a millisecond a value, and as 1 - cdf it is noise below 1e-12.
    """
    values, places = np.unique(q, return_inverse=True)
    z, step = np.linspace(-9, 21, 601, retstep=True)
    below = ndtr(z)
    density = k * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * below ** (k - 1)
    # Given that the largest is z, the chance that some other lies below z - q.
    with np.errstate(divide="ignore"):
        beyond = -np.expm1((k - 1) * np.log1p(-ndtr(z - values[:, None]) / below))
    tail = np.where(values > 0, np.minimum(beyond @ density * step, 1), 1)
    return tail[places].reshape(q.shape)


@cache
def _range_quantile(alpha: float, k: int) -> float:
    low, high = 0.0, 20.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if _range_tail(np.array([middle]), k)[0] > alpha else (low, middle)
    return low
