"""The verdicts, on scores made to support each claim and to contradict it, and on the printed figures."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from ssac.reports.experiment import Report
from ssac.reports.result import Metric, Result
from ssac.stats import compare
from ssac.thesis import chapter4, oddities, survey
from ssac.thesis.annotate import annotate
from ssac.thesis.conclusions import conclusions
from ssac.thesis.published import printed_numbers, printed_rows

DATASETS = [f"set {i}" for i in range(12)]
LOWER_IS_BETTER = ("distance", "error", "search-time", "total-time")
both_ways = pytest.mark.parametrize(("holds", "verdict"), [(True, "supported"), (False, "contradicted")])


def report(task, metric, table, number=None, later=None, **settings):
    """`table` may give each method one score for every data set. `later` is a second table, with 10 labels."""
    table = pd.DataFrame(table, DATASETS) if isinstance(table, dict) else table
    tables = {3: table} | ({} if later is None else {10: later})
    rows = [[k, *cell, 0, 0, t.loc[cell]] for k, t in tables.items() for cell in product(t.index, t.columns)]
    result = Result(
        name="test",
        title="Test",
        scores=pd.DataFrame(rows, columns=["labels", "dataset", "method", "repeat", "fold", metric]),
        metrics={metric: Metric(metric, higher_is_better=metric not in LOWER_IS_BETTER)},
        methods=list(table),
        points=[{"labels": labels} for labels in tables],
        settings={"protocol": "strict", "labels": 3, "unlabeled": 0, "noise": 0} | settings,
        datasets={name: {} for name in table.index},
    )
    return annotate(Report(result), task, number)


def verdicts(*arguments, setting=None, **keys):
    claims = report(*arguments, **keys).claims
    return {claim.statement: claim.verdict for claim in claims if setting in (None, claim.setting)}


def test_the_printed_figures_are_cut_to_our_rows_and_take_the_same_test():
    claims = report("classification", "auc", printed_rows("4.2")[:9], "4.2").claims
    tests = {s: [c.test for c in claims if c.setting == s] for s in ("printed, all rows", "printed", "strict")}
    assert tests["printed"] == tests["strict"]
    assert [(test.n, test.verdict) for test in tests["printed, all rows"]] == [(15, "supported")] * 7
    assert {claim.source for claim in claims} == {"the thesis"}


def test_compare_gives_the_same_verdicts():
    table = printed_rows("4.3")
    tests = [claim.test for claim in report("classification", "auc", table).claims]
    rivals, ideal = table.drop(columns="Ideal"), table[["Ours", "Ideal"]]
    assert tests == compare(rivals, control="Ours").beats + compare(ideal, control="Ours", margin=0.02).level


def test_rank_tests_stand_beside_each_verdict_within_the_thesiss_groups():
    claims = {claim.statement: claim for claim in report("classification", "auc", printed_rows("4.2")).claims}
    assert claims["Ours beats Self"].rank_p == pytest.approx((6.955e-05, 0.02399), rel=0.01)
    assert claims["Ours beats Simple"].rank_p[1] == pytest.approx(0.04267, rel=0.01)
    assert not claims["Ours beats Self"].source


def test_verdicts_follow_the_scores():
    table = printed_rows("4.2")
    assert set(verdicts("classification", "auc", table.assign(Ours=table.Ours - 0.3)).values()) == {"contradicted"}
    assert set(verdicts("classification", "auc", table[:4]).values()) == {"inconclusive"}
    assert set(verdicts("classification", "auc", table.assign(Ours=np.nan)).values()) == {"not run"}


def test_a_lead_that_the_thesis_does_not_claim_gets_no_verdict():
    found = report("classification", "auc", printed_rows("4.4"), "4.4")
    assert {claim.test.b for claim in found.claims} == {*chapter4.RIVALS, "Ideal"} - {"Entropy"}
    assert found.claims[0].test.family == 5 and "no significant lead over Entropy" in found.notes[0]


def test_dependence_on_labels_is_judged_by_how_far_scores_move():
    few = printed_rows("4.2") - 0.2
    found = verdicts("classification", "auc", few, later=few + np.array([0.1, 0, 0, 0, 0, 0, 0.05, 0]))
    assert (found["Ours moves less than Simple"], found["Ours moves less than Self"]) == ("supported", "contradicted")
    other = few.rename(index=str.swapcase)
    assert {c.source for c in report("classification", "auc", few, later=few).claims} == {"the thesis"}
    assert {c.source for c in report("classification", "auc", other, later=other).claims} == {""}


@both_ways
@pytest.mark.parametrize("least", [1.0, 0.0])
def test_local_closest_fit_comes_nearest(holds, verdict, least):
    ours, theirs = (least, 2.0) if holds else (2.0, least)
    scores = dict.fromkeys(["GCA", "CCA", "GCF", "CCF"], theirs) | dict.fromkeys(["LGCF", "LCCF"], ours)
    expected = {f"{a} beats {b}": verdict for a, b in product(["LGCF", "LCCF"], ["GCA", "CCA", "GCF"])}
    assert verdicts("imputation", "distance", scores) == expected


def test_auc_after_imputation_gets_its_order_and_no_verdict():
    scores = dict.fromkeys(["NMV", "GCA", "CCA", "GCF", "CCF"], 0.7) | {"LGCF": 0.8, "LCCF": 0.9}
    found = report("imputation", "auc", scores)
    assert not found.claims and "LCCF 0.900, LGCF 0.800" in found.notes[0]


def test_each_local_search_is_timed_against_its_own_global_one():
    assert verdicts("imputation", "search-time", {"GCF": 2.0, "LGCF": 1.0, "CCF": 5.0, "LCCF": 6.0}) == {
        "LGCF searches faster than GCF": "supported",
        "LCCF searches faster than CCF": "contradicted",
    }


def test_algorithm_3_wins_by_a_lower_error_and_a_higher_auc():
    scores = {"Algorithm-3": 0.6, "LGCF": 0.7}
    assert verdicts("imputation", "error", scores) == {"Algorithm-3 has less error than LGCF": "supported"}
    assert verdicts("imputation", "auc", scores) == {"Algorithm-3 has a higher AUC than LGCF": "contradicted"}


@both_ways
def test_cluster_imputer_needs_a_tenth_less_error_than_the_better_peer(holds, verdict):
    scores = {"ClusterImputer": 0.89 if holds else 0.91, "KNNImputer": 2.0, "IterativeImputer": 1.0}
    assert list(verdicts("imputation", "error", scores).values()) == [verdict]


@both_ways
def test_reduced_models_beat_filling_and_match_complete_rows(holds, verdict):
    scores = {"Central": 0.7, "KNN": 0.8, "Reduced": 0.89 if holds else 0.6, "Ideal": 0.9}
    statements = ["Reduced beats Central", "Reduced beats KNN", "Reduced is level with Ideal"]
    assert verdicts("missing-at-prediction", "auc", scores) == dict.fromkeys(statements, verdict)


def test_the_surveys_ranking_stands_beside_ours():
    table = pd.DataFrame([[0.5, 0.6, 0.7, 0.8, 0.4, 0.3]], ["Heart"], survey.METHODS)
    assert report("clustering", "accuracy", table).notes[-1] == (
        "Heart: the survey has SSC most accurate, and all six at 0.90 or more. "
        "Here they run from 0.300 to 0.800 (ICSSC), and SSC has 0.500."
    )


@both_ways
@pytest.mark.parametrize(("noise", "method"), [(0, "ALSSC"), (0.2, "ESSC")])
def test_a_clustering_claim_is_judged_at_its_own_noise(holds, verdict, noise, method):
    scores = {"PCKMeans": 0.5} | dict.fromkeys(["ALSSC", "ESSC"], 0.6 if holds else 0.4)
    assert verdicts("clustering", "nmi", scores, noise=noise) == {f"{method} beats PCKMeans": verdict}


@pytest.mark.parametrize(
    ("ours", "beats", "level"),
    [
        ([0.9] * 15, "beats its competitors", "is level with Ideal"),
        ([0.5] * 15, "loses to its competitors", "is not level with Ideal"),
        ([0.3, 1, 0.95, 1, 0.3] * 3, "is not shown to beat its competitors", "is not shown to be level with Ideal"),
        ([0.7] * 15, "beats its competitors in 5 of 6 comparisons", "is not level with Ideal"),
        ([0.65] * 15, "is not shown to beat its competitors", "is not level with Ideal"),
    ],
)
def test_conclusions_follow_the_scores(ours, beats, level):
    table = (printed_rows("4.2") * 0 + 0.65).assign(Ours=ours, Self=0.75, Ideal=0.9)
    headlines = [headline for headline, _ in conclusions({"4.2": report("classification", "auc", table, "4.2")})]
    assert headlines == [f"Without the leak, Ours {beats}.", f"Ours {level}."]


def test_oddities_are_found_in_the_printed_figures():
    found = {number: " ".join(oddities.oddities(number)) for number in printed_numbers()}
    assert "Table 4.2: its rows do not give its averages: Ours 0.905, not 0.912." in found["4.2"]
    assert [number for number in found if "misnamed" in found[number]] == ["4.4"]
    assert [number for number in found if "Ideal significantly ahead of UnSup" in found[number]] == ["4.3", "4.4"]
    assert [number for number in found if "LGCF and LCCF highest" in found[number]] == ["5.9"]
    assert "every printed average is below" in found["4.4"]
    assert "no GEMLeR name: OVA_Ovarian." in found["A.1"]
    assert f"It has {load_breast_cancer().data.shape[1]}," in found["5.4"]
