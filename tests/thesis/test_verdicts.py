"""The verdicts of chapter 5 and the survey, on scores made to uphold each claim and to refute it."""

from itertools import product

import pandas as pd
import pytest

from ssac.reports.experiment import Report
from ssac.reports.result import Metric, Result
from ssac.thesis import survey
from ssac.thesis.annotate import annotate

DATASETS = [f"set {i}" for i in range(30)]
LOWER_IS_BETTER = ("distance", "error", "search-time", "total-time")
both_ways = pytest.mark.parametrize("holds", [True, False])


def verdicts(task, metric, scores, datasets=DATASETS, **settings):
    """Each method has its one score on every data set."""
    rows = [[name, method, 0, 0, scores[method]] for name, method in product(datasets, scores)]
    result = Result(
        name="test",
        title="Test",
        scores=pd.DataFrame(rows, columns=["dataset", "method", "repeat", "fold", metric]),
        metrics={metric: Metric(metric, higher_is_better=metric not in LOWER_IS_BETTER)},
        methods=list(scores),
        points=[{}],
        settings={"protocol": "strict", "unlabeled": 0, "noise": 0} | settings,
        datasets={name: {} for name in datasets},
    )
    return {claim.statement: claim.holds for claim in annotate(Report(result), task, None).claims}


@both_ways
def test_local_closest_fit_comes_nearest(holds):
    scores = dict.fromkeys(["GCA", "CCA", "GCF", "CCF"], 2.0) | dict.fromkeys(["LGCF", "LCCF"], 1.0 if holds else 3.0)
    expected = {f"{a} beats {b}": holds for a, b in product(["LGCF", "LCCF"], ["GCA", "CCA", "GCF"])}
    assert verdicts("imputation", "distance", scores) == expected


@both_ways
def test_both_local_methods_need_the_highest_auc(holds):
    scores = dict.fromkeys(["NMV", "GCA", "CCA", "GCF", "CCF"], 0.7) | {"LGCF": 0.9, "LCCF": 0.8 if holds else 0.6}
    assert verdicts("imputation", "auc", scores) == {"LGCF and LCCF have the two highest mean AUCs": holds}


@both_ways
def test_each_local_search_is_timed_against_its_own_global_one(holds):
    scores = {"GCF": 2.0, "LGCF": 1.0 if holds else 3.0, "CCF": 5.0, "LCCF": 6.0 if holds else 4.0}
    expected = {"LGCF searches faster than GCF": holds, "LCCF searches faster than CCF": not holds}
    assert verdicts("imputation", "search-time", scores) == expected


@both_ways
def test_algorithm_3_wins_by_a_lower_error_and_a_higher_auc(holds):
    scores = {"Algorithm-3": 0.6 if holds else 0.8, "LGCF": 0.7}
    assert verdicts("imputation", "error", scores) == {"Algorithm-3 beats LGCF by error": holds}
    assert verdicts("imputation", "auc", scores) == {"Algorithm-3 beats LGCF by AUC": not holds}


@both_ways
def test_cluster_imputer_needs_a_tenth_less_error_than_the_better_peer(holds):
    scores = {"ClusterImputer": 0.89 if holds else 0.91, "KNNImputer": 2.0, "IterativeImputer": 1.0}
    assert list(verdicts("imputation", "error", scores).values()) == [holds]


@both_ways
def test_reduced_models_beat_filling_and_match_complete_rows(holds):
    scores = {"Central": 0.7, "KNN": 0.8, "Reduced": 0.9 if holds else 0.6, "Ideal": 0.9}
    statements = ["Reduced beats Central", "Reduced beats KNN", "Reduced is level with Ideal"]
    assert verdicts("missing-at-prediction", "auc", scores) == dict.fromkeys(statements, holds)


@both_ways
def test_the_surveys_best_method_and_least_accuracy(holds):
    printed = survey.printed().loc["Heart", "accuracy"]
    found = verdicts("clustering", "accuracy", dict(printed if holds else 1 - printed), ["Heart"])
    assert found.pop(f"Heart: {printed.idxmax()} is the most accurate") is holds
    assert found.pop(f"Heart: accuracy is {printed.min():.2f} or more for all six") is holds
    assert list(found.values()) == [None] * 6


@pytest.mark.parametrize(("gain", "draws", "holds"), [(0.1, 10, True), (-0.1, 10, False), (0.1, 3, False)])
def test_a_clustering_claim_needs_a_significant_gain_at_its_own_noise(gain, draws, holds):
    scores = {"PCKMeans": 0.5, "ALSSC": 0.5 + gain, "ESSC": 0.5 + gain}
    clean, noisy = (verdicts("clustering", "nmi", scores, DATASETS[:draws], noise=noise) for noise in (0, 0.2))
    assert clean == {"Active pairs beat as many random ones": holds}
    assert noisy == {"With 20% of constraints flipped, the ensemble beats one PCKMeans": holds}
