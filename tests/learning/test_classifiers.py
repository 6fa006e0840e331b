import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestCentroid
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ssac import MultiViewClassifier
from ssac.classifiers import C45, NaiveBayes
from ssac.learning.competitors import (
    CoStyleClassifier,
    CoTrainingClassifier,
    LabeledOnlyClassifier,
    SelfTrainingClassifier,
)

METHODS = [
    MultiViewClassifier(),
    LabeledOnlyClassifier(),
    SelfTrainingClassifier(),
    CoStyleClassifier(),
    *(CoTrainingClassifier(split=split, random_state=0) for split in ("random", "entropy", "correlation")),
]
GROUPS = np.repeat(np.arange(4), 5)


def counts(seed=0, n_classes=2, n_rows=300, rate=1.0, n_labels=6):
    """Word counts in four correlated groups, each of which tells the classes apart."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % n_classes
    topics = (truth[:, None] == np.arange(4) % n_classes) * 2 + rng.normal(size=(n_rows, 4)) * 0.6
    X = rng.poisson(rate * np.exp(topics[:, GROUPS]) * rng.uniform(0.5, 2, 20)).astype(float)
    return X, np.where(np.arange(n_rows) < n_labels, truth, -1), truth


@pytest.mark.parametrize("method", METHODS, ids=repr)
@pytest.mark.parametrize("base", [NaiveBayes(), C45()], ids=repr)
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_and_columns_changes_nothing(method, base, seed):
    X, y, _ = counts(seed, rate=0.1)
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(len(X)), rng.permutation(20)
    method = clone(method).set_params(estimator=base)
    shuffled = clone(method).fit(X[rows][:, columns], y[rows])
    assert shuffled.predict_proba(X[:, columns]) == pytest.approx(method.fit(X, y).predict_proba(X), abs=1e-9)


@pytest.mark.parametrize("method", METHODS, ids=repr)
def test_the_names_of_equally_large_classes_change_nothing(method):
    X, y, _ = counts(rate=0.1, n_rows=290)
    swapped = clone(method).fit(X, np.where(y < 0, y, 1 - y))
    assert swapped.decision_function(X) == pytest.approx(-clone(method).fit(X, y).decision_function(X), abs=1e-6)


@pytest.mark.parametrize("method", METHODS, ids=repr)
def test_sparse_input_gives_the_dense_result(method):
    X, y, _ = counts(rate=0.2)
    expected = clone(method).fit(X, y).decision_function(X)
    X = sparse.csr_array(X)
    assert clone(method).fit(X, y).decision_function(X) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", METHODS, ids=repr)
@pytest.mark.parametrize(
    "base",
    [None, LogisticRegression(max_iter=500), LinearSVC(), RandomForestClassifier(5)],
    ids=lambda base: type(base).__name__,
)
def test_any_base_learns_three_classes_with_gaps(method, base):
    X, y, truth = counts(n_classes=3, n_rows=150, rate=3, n_labels=15)
    X = np.log1p(X)
    X[np.random.default_rng(0).random(X.shape) < 0.03] = np.nan
    method = clone(method).set_params(estimator=base, random_state=0)
    if "max_iter" in method.get_params():
        method.set_params(max_iter=2)
    assert method.fit(X, y).score(X, truth) > 0.8
    assert not hasattr(base, "classes_")


def test_the_base_learner_is_seeded():
    X, y, _ = counts()
    model = MultiViewClassifier(RandomForestClassifier(3), max_iter=1, random_state=0)
    assert np.array_equal(model.fit(X, y).predict_proba(X), clone(model).fit(X, y).predict_proba(X))


def test_a_base_learner_may_offer_only_predict():
    class OnlyPredicts(NearestCentroid):
        predict_proba = decision_function = property()

    X, y, truth = counts()
    assert MultiViewClassifier(OnlyPredicts(), max_iter=2).fit(np.log1p(X), y).score(np.log1p(X), truth) > 0.9


def test_shared_bayes_scores_equal_one_model_for_each_view():
    class Separate(NaiveBayes):
        pass

    X, y, _ = counts()
    shared, separate = MultiViewClassifier().fit(X, y), MultiViewClassifier(Separate()).fit(X, y)
    assert np.array_equal(shared.labeled_iter_, separate.labeled_iter_)
    assert shared.decision_function(X) == pytest.approx(separate.decision_function(X))


def test_rounds_recover_clusters_that_the_given_labels_cannot():
    X, y, _ = counts(rate=3)
    agreement = [adjusted_rand_score(MultiViewClassifier(max_iter=n).fit(X, y).clusters_, GROUPS) for n in (0, 10)]
    assert agreement[0] < agreement[1] == 1


def test_the_record_of_the_fit():
    X, y, _ = counts(n_rows=106)
    names = np.array(["no", "yes", None], dtype=object)[y]
    model = MultiViewClassifier().fit(X, names)
    assert np.bincount(model.labeled_iter_).tolist() == [6] + [10] * 10
    assert (model.n_iter_, model.termination_condition_) == (10, "all_labeled")
    assert model.transduction_[:6].tolist() == names[:6].tolist()
    assert all(sorted(model.clusters_[view.columns]) == [0, 1, 2, 3] for view in model.views_)


def test_it_can_stop_when_the_clusters_settle():
    X, y, _ = counts(rate=3)
    model = MultiViewClassifier(stop_when_stable=True).fit(X, y)
    assert model.termination_condition_ == "settled"
    assert np.array_equal(model.transduction_ == -1, model.labeled_iter_ == -1)
    assert 0 < model.n_iter_ < 10


@pytest.mark.parametrize("fully_labelled", [False, True])
def test_self_training_with_nothing_to_add_is_the_base_learner(fully_labelled):
    X, y, truth = counts()
    y, rounds = (truth, 10) if fully_labelled else (y, 0)
    expected = NaiveBayes().fit(X, y).decision_function(X)
    assert SelfTrainingClassifier(max_iter=rounds).fit(X, y).decision_function(X) == pytest.approx(expected)


def test_wide_input_clusters_only_the_most_relevant_attributes():
    X, y, _ = counts(rate=3, n_labels=30)
    X = np.hstack([np.random.default_rng(0).poisson(3, size=(300, 200)), X])
    assert np.flatnonzero(MultiViewClassifier(max_attributes=20).fit(X, y).clusters_ >= 0).min() == 200


def test_constant_and_empty_columns_change_nothing():
    X, y, _ = counts()
    padded = np.hstack([X, np.full((300, 10), 7.0), np.full((300, 3), np.nan)])
    expected = MultiViewClassifier().fit(X, y).decision_function(X)
    assert MultiViewClassifier().fit(padded, y).decision_function(padded) == pytest.approx(expected)


@pytest.mark.parametrize("method", [LabeledOnlyClassifier, SelfTrainingClassifier, MultiViewClassifier])
@pytest.mark.parametrize("gaps_in_fit", [True, False])
def test_a_scikit_learn_tree_takes_sparse_input_with_gaps(method, gaps_in_fit):
    rng = np.random.default_rng(0)
    truth = np.arange(80) % 2
    whole = (rng.poisson(0.5, (80, 10)) + 3 * truth[:, None]).astype(float)
    holed = np.where(rng.random(whole.shape) < 0.1, np.nan, whole)
    X, y = holed if gaps_in_fit else whole, np.where(np.arange(80) < 30, truth, -1)
    model = method(DecisionTreeClassifier(), random_state=0)
    predicted = clone(model).fit(sparse.csr_array(X), y).predict(sparse.csr_array(holed))
    assert (predicted == truth).mean() > 0.85
    assert predicted.tolist() == model.fit(X, y).predict(holed).tolist()
