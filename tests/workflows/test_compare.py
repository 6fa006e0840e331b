import re

import numpy as np
import pandas as pd
import pytest

from ssac.stats import compare

COMPARE = "compare in.csv"


@pytest.fixture
def scores(ssac):
    values = np.random.default_rng(0).uniform(0, 0.05, (6, 3)) + np.array([0.8, 0.7, 0.6])
    return pd.DataFrame(values.round(3), pd.Index([*"uvwxyz"], name="dataset"), ["svm", "tree", "knn"])


def winner(said):
    return re.search(r"(?m)^(svm|tree|knn)", said)[1]


@pytest.mark.parametrize("code", [-1, -999, 999])
def test_a_code_for_a_failed_run_gets_a_question(code, ssac, scores):
    scores.loc["w", "tree"] = code
    scores.to_csv("in.csv")
    assert f"'tree' has {code} on 'w'" in ssac.refuses(COMPARE)


def test_percentages_among_fractions_get_a_question(ssac, scores):
    scores.assign(knn=100 * scores.knn).to_csv("in.csv")
    assert re.search("'knn' has .* a percentage among fractions", ssac.refuses(COMPARE))
    assert winner(ssac(COMPARE, "--as-is")) == "knn"


def test_scores_of_any_size_and_sign_are_ranked(ssac, scores):
    scores = scores.mul([0.01, 1.4, 100, 5, 1, 1], axis=0)
    scores.loc["z"] = [0.2, -0.4, -1]
    scores.to_csv("in.csv")
    assert winner(said := ssac(COMPARE)) == "svm"
    assert "higher scores are better. To overrule: --lower-is-better" in said


def test_a_score_with_the_name_of_an_error_gets_a_question(ssac, scores):
    scores.add_suffix("_RMSE").to_csv("in.csv")
    assert "--lower-is-better, or --higher-is-better" in ssac.refuses(COMPARE)
    long = scores.reset_index().melt("dataset", var_name="model", value_name="test_loss")
    long.to_csv("in.csv", index=False)
    assert "'test_loss' suggests" in ssac.refuses(COMPARE)
    assert winner(ssac(COMPARE, "--lower-is-better")) == "knn"
    assert winner(ssac(COMPARE, "--higher-is-better")) == "svm"


@pytest.mark.parametrize("form", ["{} ± 0.9", "{}+/-0.9", "{} (0.9)"])
def test_a_mean_with_its_spread_is_the_mean(form, ssac, scores):
    scores.map(form.format).assign(n=9).reset_index().to_csv("in.csv")
    assert winner(said := ssac(COMPARE)) == "svm"
    assert "the first number is the score" in said
    assert "left out as no scores: the nameless column 1, n." in said


def test_verdicts_are_those_of_the_library(ssac, scores):
    scores = pd.concat([scores, scores.add(0.001).rename(index=str.upper).assign(tree=scores.tree.to_numpy())])
    scores.to_csv("in.csv")
    said = ssac(COMPARE, "--control", "tree", "--margin", "0.5", "--relative")
    assert re.search("tree beats svm +contradicted", said) and re.search("tree is level with knn +supported", said)
    expected = compare(scores, control="tree", margin=0.5, relative=True).verdicts
    written = pd.read_csv("out/compare-in/paired-tests.csv")
    pd.testing.assert_frame_equal(written, expected, check_dtype=False, rtol=1e-5)
    assert "The methods are svm, tree, knn" in ssac.refuses(f"{COMPARE} --control forest")
    assert "margin must be a number above 0" in ssac.refuses(f"{COMPARE} --margin nan")


def test_says_when_no_scores_could_give_a_verdict(ssac, scores):
    scores.to_csv("in.csv")
    assert "On 6 rows, no scores could give a verdict: that takes 7 rows" in ssac(COMPARE)
