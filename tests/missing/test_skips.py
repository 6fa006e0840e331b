import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from ssac import ClusterImputer
from ssac.missing import SkipPatternWarning
from ssac.missing.skip_search import find_skips


def survey(n_rows=600):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"sex": rng.choice(["f", "m"], n_rows), "age": rng.integers(5, 80, n_rows).astype(float)})
    frame["region"] = rng.choice(list("abcde"), n_rows)
    frame["births"] = pd.Series(rng.poisson(2, n_rows)).where((frame.sex == "f") & (frame.age >= 20))
    frame["coast"] = pd.Series(rng.normal(size=n_rows)).mask(frame.region.isin(["b", "d"]))
    frame["smoked"] = pd.Series(rng.choice(["no", "yes"], n_rows)).where(frame.age >= 20)
    frame["smokes"] = pd.Series(rng.choice(["no", "yes"], n_rows)).where(frame.smoked == "yes")
    frame["packs"] = pd.Series(rng.gamma(2, size=n_rows)).where(frame.smokes == "yes")
    return frame


def hide(frame, columns, share=0.1):
    marks = np.random.default_rng(1).random(frame.shape) < share
    return frame.mask(marks & frame.columns.isin(columns))


def test_levels_thresholds_and_chains_stay_blank_and_other_gaps_are_filled():
    whole, imputer = survey(), ClusterImputer(fill_skipped=False)
    gappy = hide(whole, ["births", "coast", "packs"])
    assert imputer.fit_transform(gappy).isna().equals(whole.isna())
    assert imputer.skip_rules_["births"] == "sex is m, or age is at most 19"
    assert imputer.skip_rules_["coast"] == "region is one of b, d"
    assert imputer.n_skipped_.tolist() == whole.isna().sum().tolist()
    assert imputer.n_filled_.tolist() == (gappy.isna() & whole.notna()).sum().tolist()


def test_rows_whose_filter_is_a_gap_come_out_consistent():
    whole, imputer = survey(), ClusterImputer(fill_skipped=False)
    gappy = hide(whole, ["sex", "age", "smoked", "smokes"])
    out = imputer.fit_transform(gappy)
    assert out.births.notna().equals((out.sex == "f") & (out.age >= 20))
    assert out.smoked.notna().equals(out.age >= 20)
    assert out.smokes.notna().equals(out.smoked == "yes")
    assert out.packs.notna().equals(out.smokes == "yes")
    assert out.births.isna().equals(whole.births.isna()), "an adult's blank tells that he is a man"
    assert imputer.n_skipped_.tolist() == out.isna().sum().tolist()


def test_a_few_stray_answers_stay_and_keep_the_rule():
    frame = survey()[["sex", "age", "births"]]
    frame.loc[frame.index[frame.sex == "m"][:3], "births"] = 1
    frame.loc[frame.index[(frame.sex == "f") & frame.age.between(8, 14)][0], "births"] = 0
    assert ClusterImputer(fill_skipped=False).fit_transform(frame).births.equals(frame.births)


def test_the_default_warns_unless_a_predictor_follows():
    frame = survey()
    X, y = np.column_stack([frame.sex == "m", frame.age, frame.births]), frame.age
    with pytest.warns(SkipPatternWarning, match="'x2' where x0 is 1.*fill_skipped=True"):
        assert np.array_equal(ClusterImputer().fit_transform(X), X, equal_nan=True)
    assert make_pipeline(ClusterImputer(), LinearRegression()).fit(X, y).score(X, y) > 0.99
    assert not np.isnan(ClusterImputer(fill_skipped=True).fit_transform(X)).any()
    kept = ClusterImputer(fill_skipped=False).fit_transform(sparse.csr_array(X), y)
    assert np.array_equal(kept.toarray(), X, equal_nan=True)


@pytest.mark.parametrize(("shape", "share"), [((12, 4), 0.4), ((40, 8), 0.5), ((100, 1500), 0.3), ((200, 30), 0.9)])
def test_chance_makes_no_rule(shape, share):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=shape)
        X[:, ::2] = rng.integers(3, size=X[:, ::2].shape)
        X[rng.random(shape) < share] = np.nan
        assert not find_skips(X, np.zeros(shape[1], int)).rules


@pytest.mark.parametrize("n_rows", [100, 5000])
def test_gaps_that_only_grow_likelier_make_no_rule(n_rows):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows, 4))
        X[:, 1] = X[:, 1] > 0
        X[rng.random(n_rows) < expit(2 * X[:, 0] - 1), 2] = np.nan
        X[rng.random(n_rows) < 0.1 + 0.7 * X[:, 1], 3] = np.nan
        assert not find_skips(X, np.zeros(4, int)).rules


def test_a_rule_is_found_in_a_small_table_and_in_a_wide_one():
    for shape in (20, 3), (120, 3000):
        X = np.random.default_rng(0).normal(size=shape)
        X[:, -1] = np.arange(len(X)) % 2
        X[1::2, 1] = np.nan
        (rule,) = find_skips(X, np.zeros(shape[1], int)).rules
        assert (rule.column, rule.filter, rule.values) == (1, shape[1] - 1, (1,))


def test_a_filter_of_codes_is_filled_with_a_code_that_its_row_agrees_with():
    rng = np.random.default_rng(0)
    code = rng.choice([1.0, 2, 10, 20], 400)
    X = np.column_stack([code, code + 8 * rng.normal(size=400), np.where(code == 10, np.nan, rng.normal(size=400))])
    X[::5, [0, 2]] = np.nan
    out = ClusterImputer(fill_skipped=False).fit_transform(X)
    assert set(out[:, 0]) == {1, 2, 10, 20}
    assert np.array_equal(np.isnan(out[:, 2]), out[:, 0] == 10)


@pytest.mark.parametrize(("elsewhere", "is_rule"), [(0.15, False), (0.01, True)])
def test_a_rule_for_anything_above_zero_must_explain_most_gaps(elsewhere, is_rule):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    X[:, 0] = np.where(rng.random(1000) < 0.08, rng.gamma(2, size=1000), 0)
    X[(X[:, 0] > 0) | (rng.random(1000) < elsewhere), 1] = np.nan
    assert bool(find_skips(X, np.zeros(3, int)).rules) == is_rule


@pytest.mark.parametrize("youngest", [5, 20])
def test_a_filters_expected_error_allows_for_the_gaps_that_its_rule_decides(youngest):
    whole = survey(3000).query("age >= @youngest")[["sex", "age", "births"]]
    whole = whole.join(pd.DataFrame(np.random.default_rng(2).normal(size=(3000, 6))).add_prefix("noise"))
    gappy, imputer = hide(whole, ["sex"], 0.3), ClusterImputer(fill_skipped=False)
    is_wrong = (imputer.fit_transform(gappy).sex != whole.sex)[gappy.sex.isna()]
    assert imputer.expected_error_[0] == pytest.approx(is_wrong.mean(), abs=0.025), "only children's sex is open"
