"""The stored numbers are those of `pool.scalar` and `pool` in mice 3.15."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ssac.core.errors import SsacError
from ssac.stats import pool

MEANS, SQUARES = [26.2, 26.9, 25.8, 27.1, 26.4], [0.71, 0.66, 0.8, 0.59, 0.74]
# lm(chl ~ age + bmi) on three draws of mice's own nhanes table, with 22 degrees of freedom.
NAMES = ["intercept", "age", "bmi"]
SLOPES = [
    [-22.7247179925, 32.7929948973, 5.75594181572],
    [-23.6086949569, 33.8630024209, 6.36023013784],
    [-43.1940256772, 41.1757567055, 6.17391947801],
]
VARIANCES = [
    [1914.99857082, 46.7480451996, 1.89793421677],
    [3747.59766141, 84.5251699728, 4.16412849451],
    [3378.85036375, 78.9697587513, 3.24354238906],
]
POOLED = {
    "estimate": [-29.8424795422, 35.94391800788, 6.09669714386],
    "std_error": [56.50079457803, 9.89114584695, 1.79709574437],
    "df": [18.55375904414, 9.15660962371, 19.14884836077],
    "p_value": [0.60363649023915, 0.00529777521218, 0.00302970210882],
    "low": [-148.29280273166, 13.62679229119, 2.33731045035],
    "high": [88.60784364726, 58.26104372456, 9.85608383736],
    "fmi": [0.143524800857, 0.401528718972, 0.126264440879],
    "within": [3013.81553199577, 70.08099130788, 3.10186836678],
    "between": [133.8931919651553, 20.8153311433021, 0.0957635607332],
}


@pytest.mark.parametrize(
    ("estimates", "variances", "df", "expected"),
    [
        (MEANS, SQUARES, None, (26.48, 1.0324, 38.586372529, 0.354576592609)),
        (MEANS, SQUARES, np.inf, (26.48, 1.0324, 38.586372529, 0.354576592609)),
        (MEANS, SQUARES, 24, (26.48, 1.0324, 10.8360609873, 0.419977593631)),
        ([2, 2, 2], [1, 1, 1], 10, (2, 1, 8.46069194978, 0.174509532999)),
    ],
)
def test_one_coefficient_agrees_with_mice(estimates, variances, df, expected):
    pooled = pool(estimates, variances, df)
    assert (pooled.estimate, pooled.variance, pooled.df, pooled.fmi) == pytest.approx(expected, rel=1e-8)
    assert isinstance(pooled.low, float) and len(pooled.table) == 1


@pytest.mark.parametrize("variances", [VARIANCES, [np.diag(row) + 0.1 - 0.1 * np.eye(3) for row in VARIANCES]])
def test_several_coefficients_agree_with_mice(variances):
    table = pool(SLOPES, variances, df=22).table
    pd.testing.assert_frame_equal(table[list(POOLED)], pd.DataFrame(POOLED), rtol=1e-7)


def test_coefficients_are_matched_by_name():
    slopes = [pd.Series(row, NAMES) for row in SLOPES]
    slopes[1] = slopes[1][::-1]
    matrices = [pd.DataFrame(np.diag(row), NAMES, NAMES) for row in VARIANCES]
    for variances in pd.DataFrame(VARIANCES, columns=NAMES).iloc[:, ::-1], matrices:
        pooled = pool(iter(slopes), variances, df=22)
        pd.testing.assert_frame_equal(pooled.table[list(POOLED)], pd.DataFrame(POOLED, NAMES), rtol=1e-7)


def test_the_interval_has_the_level_asked_for():
    pooled = pool(MEANS, SQUARES, confidence=0.8)
    assert (pooled.low, pooled.high) == pytest.approx(stats.t.interval(0.8, 38.586372529, 26.48, 1.0324**0.5))


def test_variances_of_zero():
    sure = pool([0.1] * 3, [0] * 3, df=9)
    assert (sure.low, sure.high, sure.p_value) == pytest.approx((0.1, 0.1, 0))
    assert pool([0, 0], [0, 0]).p_value == 1
    assert pool([1, 2, 3], [0, 0, 0]).df == 2
    assert pool([1, 2, 3], [0, 0, 0], df=9).high == np.inf


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1], [1]), "two or more draws"),
        ((1, 1), "must hold numbers"),
        (([1, 2], [1, 2, 3]), "Give one for each"),
        (([1, 2], [1, -2]), "variances has no usable value at position 1"),
        (([{"a": 1, "b": 2}, {"a": 1}], [[1, 1], [1, 1]]), "position 1, coefficient 'b'"),
        (([{"a": 1}, {"a": 2}], [{"b": 1}, {"b": 1}]), "same names"),
        (([[1, 2], [1]], [1, 1]), "must hold numbers"),
        (([1, 2], [1, 1], 0), "df must be"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(SsacError, match=message):
        pool(*arguments)
