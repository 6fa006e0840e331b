"""Scorers as metrics, with scikit-learn's own functions as the oracle."""

from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from ssac.core.errors import SsacError
from ssac.experiments.config import load_config
from ssac.experiments.scorers import Scorer, scorer_names
from ssac.experiments.scoring import classifier_scores

pytestmark = pytest.mark.usefixtures("no_plots")
LOGISTIC = {"name": "LR", "estimator": "sklearn.linear_model.LogisticRegression", "supervised": True}
OWN = """
from sklearn.metrics import fbeta_score, make_scorer

f2 = make_scorer(fbeta_score, beta=2)

def misses(y_true, y_pred, weight=1):
    return weight * (y_true != y_pred).sum()

def rounds(estimator, X, y):
    return -estimator.n_iter_[0]

def cheat(estimator, X, y):
    return estimator.fit(X, y).score(X, y)

def scribble(estimator, X, y):
    y[:], estimator.predict(X)[:] = 0, 0
    return 0
"""


def fitted(n_classes):
    rng = np.random.default_rng(0)
    y = np.arange(90) % n_classes
    X = rng.normal(size=(90, 3)) + y[:, None] / 2
    model = LogisticRegression().fit(X[:30], y[:30])
    return model, X[30:], y[30:], classifier_scores(model, X[30:], y[30:], n_classes).responses


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_named_scorer_gives_scikit_learns_value(n_classes):
    model, X, y, responses = fitted(n_classes)
    checked = 0
    for name in metrics.get_scorer_names():
        try:
            expected = metrics.get_scorer(name)(model, X, y)
        except (ValueError, UserWarning):
            continue
        scorer = Scorer(name=name, scorer=name).checked(False)
        assert scorer.higher_is_better and scorer.score(responses) == pytest.approx(expected), name
        checked += 1
    assert checked > 30


@pytest.mark.parametrize(
    ("path", "method", "higher"),
    [
        ("log_loss", "predict_proba", False),
        ("mean_absolute_error", "predict", False),
        ("sklearn.metrics.log_loss", "predict_proba", False),
        ("sklearn.metrics.hinge_loss", "decision_function", False),
        ("sklearn.metrics.average_precision_score", "decision_function", True),
        ("sklearn.metrics.cohen_kappa_score", "predict", True),
        ("sklearn.metrics.matthews_corrcoef", "predict", True),
        ("sklearn.metrics.zero_one_loss", "predict", False),
    ],
)
def test_a_function_keeps_its_sign_and_gets_its_direction(path, method, higher):
    model, X, y, responses = fitted(2)
    scorer = Scorer(name="m", scorer=path).checked(False)
    expected = getattr(metrics, path.rpartition(".")[2])(y, getattr(model, method)(X))
    assert (scorer.score(responses), scorer.metric.higher_is_better) == (pytest.approx(expected), higher)
    assert expected > 0 and (path in scorer_names(False)) == ("." not in path)


def test_scorers_reach_the_tables_and_the_cache_key(lab):
    Path("mine/scores.py").write_text(OWN)
    misses = {"scorer": "mine.scores.misses", "higher_is_better": False}
    wanted = ["log_loss", "mine.scores.scribble", "neg_log_loss", "auc", "roc_auc", "accuracy", "f1", "mine.scores.f2"]
    keys = {"methods": [LOGISTIC, LOGISTIC | {"name": "Weak", "params": {"C": 0.001}}], "repeats": 1}
    result = lab.run(metrics=[*wanted, "mine.scores.rounds", misses], **keys)
    scores = lab.table("scores")
    assert scores["roc_auc"].equals(scores["auc"]) and scores["log_loss"].equals(-scores["neg_log_loss"])
    assert np.allclose(scores["misses"], 20 * (1 - scores["accuracy"]), atol=1e-4) and (scores["rounds"] < 0).all()
    assert "For f1, the positive class is 'yes' in rows." in result.stderr
    best = lab.table().min(axis=1).item()
    assert f"**{best:.3f}**" in Path("out/study/table.md").read_text()
    assert "6 fits computed" in lab.run(metrics=[misses], **keys).stderr
    assert "0 fits computed" in lab.run(metrics=[misses], **keys).stderr
    assert "6 fits computed" in lab.run(metrics=[misses | {"params": {"weight": 2}}], **keys).stderr
    assert lab.table("scores")["misses"].equals(2 * scores["misses"])
    Path("mine/scores.py").write_text(OWN + "\n# edited")
    assert "6 fits computed" in lab.run(metrics=[misses], **keys).stderr


def test_a_scorer_cannot_hand_the_learner_a_hidden_label(lab):
    Path("mine/scores.py").write_text(OWN)
    assert "has no 'fit'" in lab.run(methods=[LOGISTIC], metrics=["mine.scores.cheat"], status=1).stderr


def test_a_method_without_probabilities_keeps_its_other_metrics(lab):
    assert "that log_loss needs" in lab.run(metrics=["accuracy", "log_loss"]).stderr
    scores = lab.table("scores")
    assert scores["accuracy"].notna().all() and scores["log_loss"].isna().all()


@pytest.mark.parametrize(
    ("task", "method", "own", "scorer"),
    [
        ("labelling", LOGISTIC, "balanced-accuracy", "recall_macro"),
        ("clustering", "sklearn.cluster.KMeans", "nmi", "normalized_mutual_info_score"),
    ],
)
def test_other_tasks_take_scorers(lab, task, method, own, scorer):
    Path("study.yaml").write_text(
        str({"task": task, "datasets": ["wine"], "methods": [method], "metrics": [own, scorer], "repeats": 1})
    )
    lab.ssac("run", "study.yaml", "--offline", "--jobs", 1)
    assert lab.table("scores")[scorer].item() == lab.table("scores")[own].item() > 0


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("metrics: [f1_marco]", "line 3: unknown metric 'f1_marco'. Did you mean 'f1_macro'?"),
        ("metrics: [mine.scores.misses]", "say which way is better"),
        ("metrics: [sklearn.metrics.fbeta_score]", "beta"),
        ("metrics: [{scorer: f1, params: {pos_label: 0}}]", "Name its function"),
        ("metrics: [{scorer: f1, name: auc}]", "the name 'auc' is taken"),
        ("metrics: [{scorer: f1, higher: true}]", "Did you mean 'higher_is_better'?"),
        ("metrics: [[f1]]", "unknown metric"),
        ("task: clustering\nmetrics: [f1_macro]", "unknown metric 'f1_macro'"),
        ("task: clustering\nmetrics: [sklearn.metrics.f1_score]", "does not compare two clusterings"),
    ],
)
def test_a_wrong_metric_is_refused_before_any_work(lab, lines, message):
    Path("mine/scores.py").write_text(OWN)
    Path("study.yaml").write_text(f"datasets: wine\nmethods: [mine.Centroid]\n{lines}")
    with pytest.raises(SsacError) as error:
        load_config("study.yaml")
    assert message in str(error.value)
