from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from ssac.classifiers import NaiveBayes
from ssac.core.errors import SsacError
from ssac.datasets.dataset import from_labels
from ssac.experiments.config import load_config
from ssac.experiments.protocol import EncodedDataset, Trial, draw_split, first_labels, stratified_fold
from ssac.experiments.scoring import auc, classifier_scores
from ssac.experiments.task import Draw

DRAW = Draw(0, "words", 0, 0)


@pytest.fixture(scope="module")
def words():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 3 == 0
    counts = rng.poisson((rng.uniform(0.05, 1, size=80) * rng.uniform(0.7, 1.3, size=(2, 80)))[y.astype(int)])
    return from_labels("words", sparse.csr_array(counts.astype(float)), y, n_words=counts.shape[1])


def aucs(dataset, split, protocol):
    benchmark = load_config("benchmark")
    task = benchmark.task(dataset)
    _, base = task.prepare(benchmark.settings[0], DRAW)
    trial = Trial(task.encoded, split, protocol, 20)
    return {method.name: task.score((trial, base), method, 0)["auc"] for method in benchmark.methods}


def changed_methods(before, after, split, protocol):
    old, new = aucs(before, split, protocol), aucs(after, split, protocol)
    return {name for name in old if old[name] != new[name]}


def test_under_strict_hidden_labels_reach_only_ideal(words):
    split = draw_split(words.y, 5, 5, DRAW)
    y, hidden = words.y.copy(), split.train[~split.known]
    y[hidden] = 1 - y[hidden]
    assert changed_methods(words, replace(words, y=y), split, "strict") == {"Ideal"}
    assert len(changed_methods(words, replace(words, y=y), split, "published")) == 8


def test_under_strict_the_test_fold_shapes_no_training_input(words):
    split = draw_split(words.y, 5, 5, DRAW)
    X, y = words.X.toarray(), words.y.copy()
    X[split.test], y[split.test] = 9, 0
    other = replace(words, X=sparse.csr_array(X), y=y)
    first, second = (Trial(EncodedDataset(dataset), split, "strict", 20) for dataset in (words, other))
    np.testing.assert_array_equal(first.chosen.train, second.chosen.train)
    np.testing.assert_array_equal(first.chosen_by_all_labels.train, second.chosen_by_all_labels.train)


def test_column_order_changes_no_choice_of_attributes(words):
    split = draw_split(words.y, 5, 5, DRAW)
    shuffled = replace(words, X=words.X[:, np.random.default_rng(1).permutation(80)])
    first, second = (Trial(EncodedDataset(dataset), split, "strict", 20).chosen.train for dataset in (words, shuffled))
    assert sorted(first.T.tolist()) == sorted(second.T.tolist())


def test_nominal_columns_stay_nominal_for_ours_and_are_one_hot_for_others():
    frame = pd.DataFrame({"size": np.arange(12.0), "colour": pd.Categorical(["r", "g", "b", None] * 3)})
    dataset = from_labels("mixed", frame, np.arange(12) % 2)
    inputs = Trial(EncodedDataset(dataset), draw_split(dataset.y, 2, 2, DRAW), "strict", 2).chosen
    assert [str(dtype) for dtype in inputs.framed()[0].dtypes] == ["float64", "category"]
    assert [part.shape for part in inputs.one_hot()] == [(6, 4), (6, 4)]


def test_folds_are_stratified_shuffled_and_cover_each_row_once():
    y = np.repeat([0, 1, 2], [50, 33, 7])
    folds = [stratified_fold(y, 5, replace(DRAW, fold=fold)) for fold in range(5)]
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(90))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(90))
        assert np.abs(np.bincount(y[test]) - np.bincount(y) / 5).max() < 1
        assert (np.diff(y[train]) < 0).sum() > 5
    assert set(stratified_fold(y, 5, replace(DRAW, repeat=1))[1]) != set(folds[0][1])


@pytest.mark.parametrize(
    ("sizes", "labels", "expected"),
    [([60, 40], 5, [3, 2]), ([98, 2], 5, [4, 1]), ([50, 30, 20], 2, [1, 1, 1]), ([4, 3], 50, [4, 3])],
)
def test_labels_follow_the_classes_with_one_each_at_least(sizes, labels, expected):
    y = np.repeat(np.arange(len(sizes)), sizes)
    assert np.bincount(y[first_labels(y, labels)]).tolist() == expected


def test_a_class_too_small_for_the_folds_is_refused():
    with pytest.raises(SsacError, match="smallest class has 3"):
        stratified_fold(np.repeat([0, 1], [20, 3]), 5, DRAW)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_agree_with_scikit_learn(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=150)
    X = (rng.normal(size=(150, 2)) + y[:, None]).round()
    model = LogisticRegression().fit(X, y)
    p = model.predict_proba(X)
    assert classifier_scores(model, X, y, classes) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(y, p if classes > 2 else p[:, 1], multi_class="ovr"),
            "balanced-accuracy": metrics.balanced_accuracy_score(y, model.predict(X)),
            "brier": sum(metrics.brier_score_loss(y == c, p[:, c]) for c in range(classes)) / 2,
        }
    )


def test_auc_survives_saturated_probabilities():
    model = NaiveBayes().fit(np.repeat([[0.0], [1], [9], [10]], 60, axis=1), [0, 0, 1, 1])
    X, y = np.repeat([[7.0], [10]], 60, axis=1), np.array([0, 1])
    assert auc(y, model.predict_proba(X)) == 0.5
    assert classifier_scores(model, X, y, 2)["auc"] == 1


def test_a_row_with_no_probabilities_counts_as_even_odds():
    model = SimpleNamespace(predict_proba=lambda X: X, predict=lambda X: X.argmax(axis=1))
    answers, y = np.array([[0.9, 0.1], [np.nan, np.nan], [0.6, 0.4], [0.2, 0.8]]), np.array([0, 0, 1, 1])
    with pytest.warns(UserWarning, match="even odds"):
        scores = classifier_scores(model, answers, y, 2)
    assert scores == pytest.approx({"auc": 0.75, "balanced-accuracy": 0.75, "brier": (0.01 + 0.25 + 0.36 + 0.04) / 4})
    with pytest.raises(SsacError, match="NaN as a score"):
        classifier_scores(model, answers * np.nan, y, 2)
