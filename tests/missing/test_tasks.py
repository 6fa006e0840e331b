"""The two tasks of chapter 5, through the runner."""

from contextlib import closing

import numpy as np
import pytest
import yaml
from sklearn.impute import SimpleImputer

from ssac.core.errors import SsacError
from ssac.datasets.store import Store
from ssac.experiments.cache import Cache
from ssac.experiments.config import load_config
from ssac.experiments.gaps import impute
from ssac.experiments.runner import Runner
from ssac.experiments.task import Draw
from ssac.experiments.tasks.imputation import Imputation, ImputationMethod, ImputationSettings
from ssac.experiments.tasks.missing_at_prediction import MissingAtPrediction, PredictionSettings
from ssac.missing import CommonValueImputer
from ssac.thesis import chapter5, model_counts

DRAW = Draw(0, "any", 0, 0)


@pytest.fixture(scope="module")
def cancer():
    return Store(offline=True).load("breast-cancer")


@pytest.fixture
def run(tmp_path):
    def run(store=None, **config):
        path = tmp_path / "trial.yaml"
        path.write_text(yaml.safe_dump({"name": "trial", "repeats": 1, **config}))
        with closing(Cache(fresh=True)) as cache:
            (result,) = Runner([load_config(path)], store or Store(offline=True), cache).run()
        assert not result.failures
        return result

    return run


@pytest.mark.parametrize(("gaps", "among"), [(3, 5), (5, 10), (10, 15)])
def test_the_thesis_design(cancer, gaps, among):
    task = Imputation(cancer)
    masked = task.prepare(ImputationSettings(gaps=gaps, unlabeled=100), DRAW)
    assert masked.hidden.sum(axis=1).tolist() == [gaps] * 10 + [0] * 120
    assert set(np.flatnonzero(masked.hidden.any(axis=0))) == set(task.encoded.order[:among])
    assert (masked.y >= 0).tolist() == [True] * 30 + [False] * 100
    assert len(np.unique(np.vstack([masked.truth, task.X[masked.test]]), axis=0)) == 569


def test_distance_is_in_training_ranges_and_error_in_whole_deviations(cancer):
    task = Imputation(cancer)
    masked = task.prepare(ImputationSettings(), DRAW)
    scores = task.score(masked, ImputationMethod(name="GCA", **task.methods["GCA"]), 0)
    apart = abs(masked.truth - masked.truth.mean(axis=0, where=~masked.hidden))
    assert scores["distance"] == pytest.approx((apart / np.ptp(masked.truth, axis=0))[masked.hidden].sum())
    assert scores["error"] == pytest.approx((apart / task.X.std(axis=0))[masked.hidden].mean())


def test_a_method_kept_from_the_unlabelled_rows_is_measured_on_the_same_scale(cancer):
    task = Imputation(cancer)
    masked = task.prepare(ImputationSettings(unlabeled=100), DRAW)
    scores = task.score(masked, ImputationMethod(name="GCA", supervised=True, **task.methods["GCA"]), 0)
    apart = abs(masked.truth - masked.truth[:30].mean(axis=0, where=~masked.hidden[:30]))
    assert scores["distance"] == pytest.approx((apart / np.ptp(masked.truth, axis=0))[masked.hidden].sum())


def test_an_outside_imputer_gets_indicators_and_gives_back_levels():
    X = np.array([[1, 2, np.nan], [2, 2, np.nan], [6, 0, np.nan], [np.nan, np.nan, np.nan]])
    filled = impute(SimpleImputer(), X, np.zeros(4), np.array([0, 3, 0]))
    assert filled[3] == pytest.approx([3, 2, np.nan], nan_ok=True)
    assert impute(CommonValueImputer(), X[:, :2], np.zeros(4), np.array([0, 3]))[3].tolist() == [3, 2]


def test_a_scorer_sees_the_hidden_cells_as_standard_scores(run):
    methods = ["GCA", "LGCF-labelled", "Algorithm-3"]
    metrics = ["error", "mean_absolute_error"]
    scores = run(task="imputation", datasets=["wine"], methods=methods, metrics=metrics, unlabeled=20).scores
    assert len(scores) == 3 and scores["mean_absolute_error"].tolist() == pytest.approx(scores["error"].tolist())


def test_a_scorer_sees_the_attribute_clusters(run):
    metrics = ["agreement", "adjusted_rand_score"]
    scores = run(task="attribute-clustering", datasets=["wine"], methods=["Simple"], metrics=metrics).scores
    assert scores["adjusted_rand_score"].tolist() == pytest.approx(scores["agreement"].tolist())


def test_every_imputation_method_runs(run):
    methods = list(Imputation.methods)
    result = run(task="imputation", datasets=["wine"], methods=methods, metrics=["error", "auc"], unlabeled=50)
    assert list(result.table("auc").columns) == methods
    errors = result.table("error").iloc[0]
    assert set(methods) - set(errors.index) == {"NMV", "Real"}
    assert errors["ClusterImputer"] < errors["GCA"]
    verdicts = {claim.statement: claim.verdict for claim in chapter5.imputation_claims(result)}
    assert verdicts["Algorithm-3 has a higher AUC than LGCF"] == "inconclusive"


def test_each_test_row_gets_its_gaps(cancer):
    task = MissingAtPrediction(cancer)
    trial = task.prepare(PredictionSettings(attributes=20), DRAW)
    assert (np.isnan(trial.test).sum(axis=1) == 5).all()
    assert not np.isnan(trial.split.chosen.test).any()
    with pytest.raises(SsacError, match="Ask for fewer"):
        task.prepare(PredictionSettings(attributes=4), DRAW)


def test_without_gaps_every_way_to_predict_agrees(run):
    own = {"name": "CART", "estimator": "sklearn.tree.DecisionTreeClassifier"}
    methods = [*MissingAtPrediction.methods, own]
    result = run(task="missing-at-prediction", datasets=["wine"], methods=methods, gaps=[0, 4], folds=2)
    assert result.table(gaps=0).iloc[0, :-1].nunique() == 1
    assert result.table(gaps=4).iloc[0].nunique() == len(methods)


def test_reduced_models_stay_level_with_complete_rows_on_real_text(run, real_data):
    config = {"datasets": ["fbis(142,189)", "ohscal(Ca,Dn)"], "methods": ["Reduced", "Ideal"], "folds": 2}
    means = run(Store(real_data, offline=True), task="missing-at-prediction", **config).table().mean()
    assert means["Reduced"] > max(0.95, means["Ideal"] - 0.01)


def test_model_counts_and_the_printed_cells_that_differ():
    assert model_counts.counts(20, 10, 5, 2) == [1_048_576, 184_756, 1024, 31_008, 64]
    assert model_counts.table("5.12")["printed otherwise"].tolist() == ["", "", "sum C(n,x) = 135; sum 2^x = 12"]
