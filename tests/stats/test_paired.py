from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ssac.core.errors import SsacError
from ssac.stats import compare, signed_rank
from ssac.stats.paired import holm, paired_tests, rows_needed

# The expected values for this sample come from wilcox.test in R 4.5.3.
SAMPLE = [-0.226, 0.584, -0.436, 1.995, 0.73, -0.42, 0.887, 1.138, 0.976, 0.095, 1.912, 0.79, -0.221, -1.815]


def one(differences, **options):
    return paired_tests(pd.DataFrame({"a": differences, "b": 0.0}), [("a", "b")], **options)[0]


@pytest.mark.parametrize(("alpha", "low", "high"), [(0.05, -0.221, 0.964), (0.01, -0.42, 1.321)])
def test_agrees_with_r(alpha, low, high):
    test = one(SAMPLE, alpha=alpha)
    assert (test.p, test.estimate, test.low, test.high) == pytest.approx((0.10400390625, 0.4125, low, high))
    assert (test.verdict, test.wins, test.losses, test.confidence) == ("inconclusive", 9, 5, 1 - alpha)


def test_equivalence_is_two_one_sided_tests_as_in_r():
    test = one(SAMPLE, margin=1.2)
    assert (test.verdict, test.p) == ("supported", pytest.approx(2 * 0.00830078125))


def test_ties_agree_with_exact_rank_tests_in_r():
    assert one([1, 1, 2, -2, 3, 3, 3, 4, -1, 5, 6, 6]).p == pytest.approx(0.0078125)


def test_holm_agrees_with_r():
    corrected, levels = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.5]), 0.05)
    assert corrected == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.5])
    assert levels == pytest.approx(0.05 / np.array([4, 3, 3, 5, 3]))


@pytest.mark.parametrize("seed", range(5))
def test_ties_and_zeros_agree_with_trying_every_sign(seed):
    differences = np.random.default_rng(seed).integers(-2, 5, 10).astype(float)
    ranks = stats.rankdata(np.abs(differences)) * (differences != 0)
    sums, seen = np.array(list(product([0, 1], repeat=10))) @ ranks, ranks[differences > 0].sum()
    assert signed_rank.tails(differences) == pytest.approx(((sums <= seen).mean(), (sums >= seen).mean()))


@pytest.mark.parametrize(("n", "shift"), list(product([20, 100, 101, 150], [0, 0.2, 0.5])))
def test_agrees_with_scipy_on_both_sides_of_the_exact_limit(n, shift):
    differences = np.random.default_rng(n).normal(shift, size=n)
    assert one(differences).p == pytest.approx(stats.wilcoxon(differences, method="exact").pvalue, rel=1e-3)


@pytest.mark.parametrize("wins", [0, 1, 60, 75, 100, 149, 150])
def test_many_equal_differences_give_the_sign_test(wins):
    differences = np.where(np.arange(150) < wins, 1.0, -1.0)
    assert one(differences).p == pytest.approx(stats.binomtest(wins, 150).pvalue, rel=0.03, abs=0)


@pytest.mark.parametrize("digits", [0, 1, 9])
def test_a_long_table_gets_the_same_interval_without_listing_its_averages(digits, monkeypatch):
    differences = np.random.default_rng(0).normal(0.1, size=60).round(digits)
    listed = signed_rank.estimate(differences, 0.05)
    monkeypatch.setattr(signed_rank, "MAX_LISTED", 0)
    assert signed_rank.estimate(differences, 0.05) == pytest.approx(listed, rel=1e-9, abs=0)


def test_the_interval_the_p_value_and_the_verdict_always_agree():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(150):
        # Coarse scores make ties, zeros, and differences that equal the margin.
        noise = rng.normal(size=(rng.integers(5, 25), 4)) * rng.choice([0.03, 0.1, 0.3])
        table = pd.DataFrame((noise + rng.choice([0, 0.1, 0.4], 4)).round(rng.choice([1, 1, 6])))
        result = compare(table, margin=0.1, control=0)
        for test in [*result.beats, *result.level]:
            if test.margin:
                inside, outside = test.low > -0.1 and test.high < 0.1, test.low > 0.1 or test.high < -0.1
            else:
                inside, outside = test.low > 0, test.high < 0
            assert test.verdict == ("supported" if inside else "contradicted" if outside else "inconclusive")
            assert (test.p_holm <= 0.05) == (test.verdict != "inconclusive")
            assert test.low <= test.estimate <= test.high and (test.decidable or test.verdict == "inconclusive")
            seen.add((test.margin, test.verdict))
    assert len(seen) == 6


def test_verdicts_are_wrong_no_more_often_than_stated():
    rng = np.random.default_rng(0)
    noise = rng.laplace(size=(600, 12)).round(1)
    assert 0.02 < np.mean([one(row).verdict != "inconclusive" for row in noise]) < 0.07
    # A true difference on the margin makes either verdict wrong.
    assert 0.02 < np.mean([one(row + 3, margin=3).verdict != "inconclusive" for row in noise]) < 0.07


def test_an_unproven_difference_is_not_equivalence():
    assert one(SAMPLE, margin=0.5).verdict == "inconclusive"
    assert one(np.linspace(-0.2, -0.1, 11), margin=0.02).verdict == "contradicted"
    assert one(np.linspace(-0.002, -0.001, 11), margin=0.02).verdict == "supported"


def test_direction_turns_the_verdict_and_not_the_difference():
    higher, lower = (one(np.arange(1.0, 9), higher_is_better=way) for way in (True, False))
    assert (higher.verdict, higher.wins, lower.verdict, lower.losses) == ("supported", 8, "contradicted", 8)
    assert higher.estimate == lower.estimate == 4.5


@pytest.mark.parametrize(("family", "rows"), [(1, 6), (2, 7), (6, 8), (28, 11)])
def test_too_few_rows_are_named_as_such(family, rows):
    assert rows_needed(family) == rows
    for n in (rows - 1, rows):
        table = pd.DataFrame(0.0, range(n), range(family + 1)).assign(best=np.arange(1.0, n + 1))
        test = paired_tests(table, [("best", other) for other in range(family)])[0]
        assert test.decidable == (test.verdict == "supported") == np.isfinite(test.low) == (n == rows)


def test_a_gap_costs_only_its_own_pair_and_never_shrinks_the_family():
    table = pd.DataFrame({"a": np.arange(1.0, 11), "b": 0.0, "c": [np.nan, *[0.0] * 9]})
    whole, short, absent = paired_tests(table, [("a", "b"), ("a", "c"), ("a", "d")])
    assert (whole.n, short.n, absent.verdict) == (10, 9, "not run")
    assert whole.p_holm == 3 * 2 / 2**10


def test_equal_decimals_tie_at_any_scale():
    for scale in (1e-8, 1, 1e9):
        assert len(set(signed_rank.subtract(scale * np.array([0.3, 0.2, 7.1]), scale * np.array([0.2, 0.1, 7])))) == 1
    same = compare(pd.DataFrame({"a": [0.1 + 0.2] * 8, "b": [0.3] * 8}), margin=0.01)
    assert [(t.verdict, t.wins, t.low, t.high) for t in same.beats + same.level] == [
        ("inconclusive", 0, 0, 0),
        ("supported", 0, 0, 0),
    ]


def test_an_infinite_score_is_the_largest_difference():
    table = pd.DataFrame({"a": [np.inf, np.inf, *range(2, 9)], "b": [np.inf, *[0] * 8]})
    test = compare(table).beats[0]
    assert (test.verdict, test.wins, test.p, test.high) == ("supported", 8, 2 / 2**8, np.inf)


def test_ratios_ignore_the_scale_of_each_row():
    table = pd.DataFrame({"new": 0.7, "old": 1.0}, range(8)).mul(10.0 ** np.arange(8), axis=0)
    result = compare(table, higher_is_better=False, relative=True, margin=0.5)
    assert result.verdicts[["a", "verdict"]].to_numpy().tolist() == [["new", "supported"]] * 2
    assert result.beats[0].estimate == pytest.approx(-0.3)
    assert compare(table, relative=True, margin=0.4).level[0].verdict == "contradicted"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"margin": margin}, "margin must be a number above 0") for margin in (0, -1, np.nan, np.inf, "1")),
        ({"control": "c"}, "'c' is not a method. The methods are a, b."),
        ({"control": ["a", "b"]}, "leave at least one"),
        ({"relative": True}, "'b' has 0 on 0"),
    ],
)
def test_refuses_bad_options(options, message):
    with pytest.raises(SsacError, match=message):
        compare(pd.DataFrame({"a": 1.0, "b": range(6)}), **options)
