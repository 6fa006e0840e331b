import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from ssac.core.errors import SsacError
from ssac.stats import compare
from ssac.thesis.oddities import p_value_gap


def scores(rows=12, methods=5, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, methods)) + np.linspace(0, 2, methods)
    return pd.DataFrame(values, columns=[f"m{j}" for j in range(methods)])


@pytest.mark.parametrize("methods", [3, 8, 20])
def test_agrees_with_scikit_posthocs_without_ties(methods):
    table = scores(methods=methods)
    expected = scikit_posthocs.posthoc_nemenyi_friedman(table)
    np.testing.assert_allclose(compare(table).pairwise, expected, atol=1e-9)


def test_friedman_agrees_with_scipy_with_ties():
    table = scores().round()
    assert compare(table).friedman_p == pytest.approx(stats.friedmanchisquare(*table.T.to_numpy()).pvalue)


@pytest.mark.parametrize("number", ["4.1", "4.2", "4.3", "5.4", "5.5", "5.7", "5.8", "5.10", "5.11"])
def test_printed_rows_give_the_printed_p_values(number):
    assert p_value_gap(number) < 0.001


def test_critical_difference_is_the_textbook_one():
    # Demšar (2006): q = 2.569 for four methods.
    assert compare(scores(14, 4)).critical_difference == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)


def test_two_methods_give_the_sign_test_far_into_the_tail():
    result = compare(pd.DataFrame({"a": np.ones(100), "b": np.zeros(100)}))
    assert result.pairwise.loc["a", "b"] == pytest.approx(2 * stats.norm.sf(10), rel=1e-6, abs=0)
    assert result.friedman_p == pytest.approx(2 * stats.norm.sf(10), rel=1e-6, abs=0)


def test_direction_turns_the_ranks_and_no_p_value():
    higher, lower = compare(scores()), compare(scores(), higher_is_better=False)
    assert higher.ranks.idxmin() == lower.ranks.idxmax() == "m4"
    np.testing.assert_allclose(higher.pairwise, lower.pairwise)


def test_all_ties_show_no_difference():
    result = compare(pd.DataFrame(np.ones((6, 3))))
    assert result.friedman_p == 1
    assert (result.pairwise == 1).all(axis=None)
    assert not result.differ(0, 1)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (scores().mask(scores() == scores().iat[3, 1]), "'m1' on 3 is missing"),
        (scores().assign(m2="n/a"), "'n/a', not a number"),
        (scores(rows=4), "at least 5 data sets"),
        (scores(methods=1), "at least 2 methods"),
        (scores().rename(columns={"m1": "m0"}), "Two methods are named 'm0'"),
    ],
)
def test_refuses_tables_that_would_mislead(table, message):
    with pytest.raises(SsacError, match=message):
        compare(table)
