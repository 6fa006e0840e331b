import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ssac import MultiViewClassifier, ReducedFeatureClassifier
from ssac.classifiers import C45, NaiveBayes

nan = np.nan


def table(seed, gaps=0.0):
    """Three clusters of four columns."""
    rng = np.random.default_rng(seed)
    y = np.arange(300) % 2
    X = (rng.normal(size=(300, 3)) + 1.5 * y[:, None]).repeat(4, axis=1) + 0.4 * rng.normal(size=(300, 12))
    X[rng.random(X.shape) < gaps] = nan
    return X, y


class Counting(C45):
    fits = 0

    def fit_codes(self, *arguments):
        Counting.fits += 1
        return super().fit_codes(*arguments)


def fits_during(work):
    before = Counting.fits
    work()
    return Counting.fits - before


@pytest.mark.parametrize("n_labels", [300, 10])
def test_on_complete_rows_it_is_the_multi_view_learner(n_labels):
    (X, y), (asked, _) = table(0), table(1)
    y[n_labels:] = -1
    expected = MultiViewClassifier(C45()).fit(X, y).predict_proba(asked)
    assert ReducedFeatureClassifier().fit(X, y).predict_proba(asked) == pytest.approx(expected)


def test_the_best_mate_stands_in_and_a_lost_cluster_is_left_out():
    (X, y), (asked, _) = table(0), table(1)
    model = ReducedFeatureClassifier(n_clusters=3).fit(X, y)
    views = np.array([view.columns for view in model.views_])
    asked[:, views[0, 0]] = nan
    asked[:, model.clusters_ == model.clusters_[views[0, 2]]] = nan
    views[0, 0] = views[1, 0]
    expected = sum(
        view.weight * C45().fit(X[:, columns], y).predict_proba(asked[:, columns])
        for view, columns in zip(model.views_, views[:, :2], strict=True)
    )
    assert model.predict_proba(asked) == pytest.approx(expected)


def test_a_row_with_nothing_gets_the_class_shares():
    X, y = table(0)
    rows = (y == 0) | (np.arange(300) < 100)
    model = ReducedFeatureClassifier().fit(X[rows], y[rows])
    assert model.predict_proba(np.full((1, 12), nan))[0] == pytest.approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize("estimator", [None, NaiveBayes(), LogisticRegression()])
def test_any_base_learner_with_gaps_on_both_sides(estimator):
    (X, y), (asked, truth) = table(0, gaps=0.05), table(1, gaps=0.2)
    model = ReducedFeatureClassifier(estimator).fit(X, y)
    assert roc_auc_score(truth, model.decision_function(asked)) > 0.9
    assert model.predict_proba(sparse.csr_array(asked[:20])) == pytest.approx(model.predict_proba(asked)[:20])


def test_models_are_reused_within_a_bound_and_left_out_of_a_pickle():
    (X, y), (asked, _) = table(0), table(1, gaps=0.2)
    roomy, tight = (ReducedFeatureClassifier(Counting(), max_models=n).fit(X, y) for n in (1000, 3))
    size = len(pickle.dumps(roomy))
    assert fits_during(lambda: roomy.predict(asked)) > 10
    assert fits_during(lambda: roomy.predict(asked)) == 0
    assert len(pickle.dumps(roomy)) == size
    assert tight.predict_proba(asked) == pytest.approx(roomy.predict_proba(asked))
    assert fits_during(lambda: tight.predict(asked)) > 10


def test_the_hybrid_builds_frequent_patterns_ahead_and_imputes_the_rest():
    (X, y), (asked, _) = table(0), table(1)
    on_demand = ReducedFeatureClassifier(n_clusters=3).fit(X, y)
    frequent, rare = on_demand.views_[0].columns[0], on_demand.views_[1].columns[1]
    asked[1:, frequent] = asked[0, rare] = nan
    hybrid = ReducedFeatureClassifier(Counting(), n_clusters=3, on_demand=False).fit(X, y)
    assert fits_during(lambda: hybrid.precompute(asked, n_models=1)) == 1
    assert fits_during(lambda: hybrid.predict(asked)) == 0
    found = hybrid.predict_proba(asked)
    assert found[1:] == pytest.approx(on_demand.predict_proba(asked[1:]))
    asked[0, rare] = X[:, rare].mean()
    assert found[:1] == pytest.approx(on_demand.predict_proba(asked[:1]))
