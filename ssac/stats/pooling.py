"""Rubin's rules, which combine the analyses of several completed tables."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ssac.core.errors import SsacError
from ssac.core.types import Floats

_LEAST_SHARE = 1e-4  # Of the variance that is due to the gaps. As in mice, it keeps the degrees of freedom finite.


@dataclass(frozen=True)
class PooledEstimate:
    """Each field is a number for one coefficient. For several it is an array, or a Series if they had names.

    Attributes
    ----------
    estimate : The mean of the estimates.
    std_error : The square root of `variance`.
    low, high : The confidence interval.
    p_value : Two-sided, for "the coefficient is 0".
    df : The degrees of freedom of the interval and the test.
    fmi : The fraction of missing information.
    variance : ``within + (1 + 1 / n_draws) * between``.
    within : The mean of the variances.
    between : The variance of the estimates.
    """

    estimate: Any
    std_error: Any
    low: Any
    high: Any
    p_value: Any
    df: Any
    fmi: Any
    variance: Any
    within: Any
    between: Any

    @property
    def table(self) -> pd.DataFrame:
        """A row for each coefficient."""
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return pd.DataFrame(columns if np.ndim(self.estimate) else [columns])


def pool(estimates: Any, variances: Any, df: float | None = None, *, confidence: float = 0.95) -> PooledEstimate:
    """Combine the estimates from several completed tables by Rubin's rules.

    Parameters
    ----------
    estimates : array-like of shape (n_draws,) or (n_draws, n_coefficients)
        One for each completed table. A frame or a list of Series keeps its names, and is matched by them.
    variances : array-like of the same shape, or of shape (n_draws, n_coefficients, n_coefficients)
        The squared standard errors, or the covariance matrices.
    df : float, optional
        The degrees of freedom that the analysis would have with no gaps, such as rows less coefficients. With
        them the result has Barnard and Rubin's, which a small sample needs. None takes the sample as large.
    confidence : float, default=0.95
        The level of the intervals.

    References
    ----------
    D. B. Rubin, "Multiple Imputation for Nonresponse in Surveys", 1987.

    J. Barnard and D. B. Rubin, "Small-sample degrees of freedom with multiple imputation", Biometrika, 1999.

    Examples
    --------
    >>> from ssac.stats import pool
    >>> pooled = pool([9.0, 10.0, 11.0], [0.5, 0.6, 0.9])
    >>> pooled.estimate, round(pooled.variance, 6), round(pooled.df, 6)
    (10.0, 2.0, 4.5)
    """
    if df is not None and not (isinstance(df, Real) and float(df) > 0):
        raise SsacError(f"df must be a number above 0, or None, not {df!r}.")
    if not (isinstance(confidence, Real) and 0 < float(confidence) < 1):
        raise SsacError(f"confidence must lie between 0 and 1, such as 0.95, not {confidence!r}.")
    values, squares, names = _checked(estimates, variances)
    m, estimate = len(values), values.mean(axis=0)
    within, between = squares.mean(axis=0), (values - values[0]).var(axis=0, ddof=1)
    variance = within + (1 + 1 / m) * between
    error, divisor = np.sqrt(variance), np.where(variance > 0, variance, 1)
    share = (1 + 1 / m) * between / divisor
    freedom = (m - 1) / np.maximum(share, _LEAST_SHARE) ** 2
    if df is not None and np.isfinite(df):
        observed = (df + 1) / (df + 3) * df * (1 - np.maximum(share, _LEAST_SHARE))
        freedom = freedom * observed / (freedom + observed)
    # With no variance within the tables, Barnard and Rubin leave no degree of freedom, and nothing is known.
    usable = np.where(freedom > 0, freedom, 1)
    reach = np.where(freedom > 0, stdtrit(usable, (1 + confidence) / 2) * error, np.inf)
    p_value = np.where(freedom > 0, 2 * stdtr(usable, -abs(estimate) / np.sqrt(divisor)), 1)
    p_value = np.where(variance > 0, p_value, estimate == 0)
    fmi = share + (1 - share) * 2 / (freedom + 3)
    results = estimate, error, estimate - reach, estimate + reach, p_value, freedom, fmi, variance, within, between
    if values.ndim == 1:
        return PooledEstimate(*map(float, results))
    return PooledEstimate(*(result if names is None else pd.Series(result, names) for result in results))


def _checked(estimates: Any, variances: Any) -> tuple[Floats, Floats, pd.Index | None]:
    values, names = _by_draw(estimates, "estimates")
    squares, their_names = _by_draw(variances, "variances")
    if values.ndim not in (1, 2) or len(values) < 2:
        raise SsacError(f"estimates has shape {values.shape}. Give a number or a row for each of two or more draws.")
    if values.ndim == 2 and squares.shape == (*values.shape, values.shape[1]):
        squares = squares.diagonal(axis1=1, axis2=2)
    if squares.shape != values.shape:
        raise SsacError(f"variances has shape {squares.shape}, and estimates {values.shape}. Give one for each.")
    if names is not None and their_names is not None and not names.equals(their_names):
        if not names.is_unique or set(names) != set(their_names):
            raise SsacError(f"estimates names {list(names)}, and variances {list(their_names)}. Give the same names.")
        squares = squares[:, their_names.get_indexer(names)]
    for name, is_bad, remedy in (
        ("estimates", ~np.isfinite(values), "Each draw needs a finite value for every coefficient"),
        ("variances", ~np.isfinite(squares) | (squares < 0), "Give squared standard errors, finite and not negative"),
    ):
        if is_bad.any():
            draw, *column = np.argwhere(is_bad)[0].tolist()
            which = f", coefficient {column[0] if names is None else names[column[0]]!r}" if column else ""
            raise SsacError(f"{name} has no usable value at position {draw}{which}. {remedy}.")
    return values, squares, names


def _by_draw(given: Any, name: str) -> tuple[Floats, pd.Index | None]:
    """A row for each draw, and the names of the coefficients if they have any."""
    try:
        if not hasattr(given, "shape"):
            given = [_diagonal(one) if isinstance(one, pd.DataFrame) else one for one in given]
            if given and all(isinstance(one, pd.Series | dict) for one in given):
                given = pd.DataFrame([pd.Series(one) for one in given])
        return np.asarray(given, dtype=float), given.columns if isinstance(given, pd.DataFrame) else None
    except (TypeError, ValueError, pd.errors.InvalidIndexError):
        raise SsacError(f"{name} must hold numbers, the same coefficients for each draw.") from None


def _diagonal(covariances: pd.DataFrame) -> pd.Series:
    if not covariances.index.equals(covariances.columns):
        raise ValueError
    return pd.Series(np.diagonal(covariances), covariances.index)
