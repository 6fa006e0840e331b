from math import comb

import numpy as np
import pytest
from scipy.stats import betabinom, binomtest

from ssac.stats.proportions import chance_below, share_of_rest


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (7, 10), (85, 100), (100, 100)])
def test_with_many_rows_left_it_is_clopper_and_pearsons(hits, n):
    exact = binomtest(hits, n).proportion_ci()
    assert share_of_rest(hits, n, 10**6) == pytest.approx((hits / n, exact.low, exact.high), abs=2e-4)


def test_with_few_rows_left_it_has_the_beta_binomials_quantiles():
    _, low, high = share_of_rest(24, 30, 25)
    assert (25 * low, 25 * high) == pytest.approx((betabinom.ppf(0.025, 25, 24, 7), betabinom.ppf(0.975, 25, 25, 6)))


def test_every_table_is_covered_95_times_in_100():
    n_rows, n = 40, 15
    intervals = [share_of_rest(hits, n, n_rows - n) for hits in range(n + 1)]
    for total in range(n_rows + 1):
        draws = range(max(0, total - n_rows + n), min(n, total) + 1)
        covered = (k for k in draws if intervals[k].low <= (total - k) / (n_rows - n) <= intervals[k].high)
        assert sum(comb(total, k) * comb(n_rows - total, n - k) for k in covered) >= 0.95 * comb(n_rows, n)


def test_a_worked_promise():
    # Under 90% of the other 10 means at most 8 hits, so 13 of 15 in all. The 5 drawn were all hits.
    assert chance_below(0.9, 5, 5, np.array(10)) == pytest.approx(comb(13, 5) / comb(15, 5))
