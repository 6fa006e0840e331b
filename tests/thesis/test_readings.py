"""scripts/readings: that its "ours" is the package's, that its other readings do what they say, and its page."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from scripts.readings import chapter4, chapter5
from scripts.readings.distance import OURS, Reading, beside_print
from scripts.readings.page import page, read
from ssac.classifiers import C45
from ssac.datasets.store import Store
from ssac.experiments.config import load_config
from ssac.experiments.protocol import EncodedDataset
from ssac.experiments.task import Draw
from ssac.experiments.tasks.imputation import Imputation
from ssac.learning.competitors import CoTrainingClassifier, LabeledOnlyClassifier, SelfTrainingClassifier
from ssac.thesis.published import printed_table

FOLDER, DRAW = Path(__file__).parents[2] / "results" / "readings", Draw(0, "any", 0, 0)


@pytest.fixture(scope="module")
def cancer():
    return Store(offline=True).load("breast-cancer")


@pytest.fixture(scope="module")
def case(cancer):
    task = Imputation(cancer)
    return chapter5.Case(task, task.prepare(load_config("table-5.7").settings[0], DRAW), DRAW)


def test_distance_is_over_cells_matched_by_name():
    printed = pd.DataFrame({"a": [1.0, 3], "b": [0.0, 0]}, ["x", "y"])
    ours = pd.DataFrame({"b": [0.0, 4], "a": [1.0, 3], "c": [9.0, 9]}, ["y", "x"])
    row = beside_print("1", printed, {Reading("r", OURS): ours}).iloc[1]
    assert row[["a", "b", "distance a", "distance b", "distance"]].tolist() == [2, 2, 2, 2, 2]


@pytest.mark.parametrize("table", ["4.2", "4.4"])
def test_our_reading_of_chapter_4_is_the_experiments(cancer, table):
    experiment = load_config(chapter4.CONFIGS[table])
    task = experiment.task(cancer)
    trial = task.prepare(experiment.settings[0], DRAW)
    for method in experiment.methods:
        found = chapter4.fit(chapter4.Setup(table), task.encoded, method.name, DRAW)
        assert found["auc"] == task.score(trial, method, DRAW.seed)["auc"]


@pytest.mark.parametrize(
    "change", [{"labels": (5, 5)}, {"ranked": True}, {"true_relevance": True}, {"rounds": 1}, {"class_shares": False}]
)
def test_each_departure_changes_a_fit_and_leaves_nothing_behind(cancer, change):
    ours, encoded = chapter4.Setup("4.4"), EncodedDataset(cancer)
    before, other, after = (chapter4.fit(s, encoded, "Ours", DRAW) for s in (ours, replace(ours, **change), ours))
    assert other != before == after


@pytest.mark.parametrize("model", [LabeledOnlyClassifier(C45()), SelfTrainingClassifier(C45())])
@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_with_ranked_columns_j48_takes_the_first_of_two_equals(model, order):
    X, y = np.array([[0, 0], [0, 1], [5, 7], [6, 7.0]])[:, order], np.array([0, 0, 1, 1])
    with chapter4._patched(chapter4.Setup("4.4", ranked=True), y):
        assert model.fit(X, y).predict([[9, 0], [0, 9]]).tolist() == [1, 0]


def test_the_auc_of_predicted_classes_is_scikit_learns(cancer):
    X, y = np.asarray(cancer.X), cancer.y
    model = CoTrainingClassifier(random_state=0).fit(X, np.where(np.arange(len(y)) % 50, -1, y))
    assert chapter4.scorings(model, X, y)["classes"] == pytest.approx(roc_auc_score(y, model.predict(X)))


def test_realigning_moves_only_the_rows_from_ohscal_down():
    ideal = chapter4.realigned()["Ideal"]
    assert ideal[["fbis(142,189)", "ohscal(An,Ca)", "ADHD"]].tolist() == [0.989, 0.966, 0.776]


def test_our_reading_of_chapter_5_is_the_experiments(case):
    for method in load_config("table-5.7").methods:
        scores = case.task.score(case.trial, method, 0)
        assert case.errors(case.ours)[method.name] == pytest.approx(scores["distance"])
        assert case.aucs(case.ours, C45)[method.name] == scores["auc"]


def test_the_donors_of_other_readings_start_from_the_packages(case):
    found = chapter5.from_donors(case, ["GCA", "CCA"]) | chapter5.from_donors(
        case, ["GCF", "CCF"], chapter5._apart(case)
    )
    for method, filled in found.items():
        assert filled == pytest.approx(case.ours[method])


def test_every_reading_of_chapter_5_fills_the_gaps_alone(case):
    for fill in (chapter5.LIMITED_FITS | chapter5.COMMON_VALUES | chapter5.DONORS | chapter5.TOGETHER).values():
        for filled in fill(case).values():
            assert np.isfinite(filled).all() and (filled == case.truth)[~case.hidden].all()


def test_the_most_frequent_value_is_the_least_if_none_repeats():
    assert chapter5.mode(np.array([3, 1, 2])) == 1 and chapter5.mode(np.array([3, 1, 3])) == 3


def test_comparisons_are_gaps_times_donors_times_columns(case):
    counts = chapter5.comparisons(case, 30)
    assert (counts["GCF"], counts["LGCF"]) == (50 * 29 * 30, 50 * 29)


@pytest.mark.parametrize("number", ["5.4", "5.7", "5.10"])
def test_all_six_claims_hold_in_print(number):
    printed = printed_table(number).drop("Average")
    assert (chapter5.claims_held(printed), chapter5.claims_held(-printed)) == (6, 0)


def test_the_page_follows_from_the_committed_tables():
    assert page(FOLDER) == (FOLDER / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("number", ["4.1", "4.2", "4.3", "4.5"])
def test_the_page_is_right_that_predicted_classes_fit_only_the_co_trained(number):
    table = read(FOLDER, "predicted-classes", table=number)
    nearer = table.loc["AUC of the predicted classes", "distance":] < table.loc["AUC of the scores", "distance":]
    assert tuple(method for method in chapter4.METHODS if nearer[f"distance {method}"]) == chapter4.CO_TRAINED


def test_the_page_is_right_about_which_readings_fit():
    def tried(name):
        return read(FOLDER, name).drop("Printed")

    assert tried("co-training")["distance"].idxmin() == "AUC of the predicted classes"
    assert read(FOLDER, "figure-1.1")["adjusted Rand index"].idxmax() == "Plain, over joint entropy"
    assert not tried("error-scale")["claims of 6"].any()
    assert not tried("imputation-auc")["best two"].isin(["LGCF LCCF", "LCCF LGCF"]).any()


@pytest.mark.parametrize(
    ("name", "where", "reading", "experiment", "datasets"),
    [
        ("predicted-classes", {"table": "4.2"}, "AUC of the scores", "benchmark", chapter4.PAIRS),
        ("cohen-reviews", {}, "Count times IDF", "benchmark", chapter4.REVIEWS),
        ("j48", {"data": "fbis and ohscal"}, "Weka's defaults", "table-4.4", chapter4.PAIRS),
    ],
)
def test_our_committed_readings_are_the_committed_results(name, where, reading, experiment, datasets):
    results = pd.read_csv(FOLDER.parent / experiment / "table.csv", index_col="dataset").loc[list(datasets)].mean()
    assert read(FOLDER, name, **where).loc[reading, results.index].tolist() == pytest.approx(list(results), abs=0.002)
