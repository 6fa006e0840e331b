import numpy as np
import pandas as pd
import pytest

from ssac.core.errors import SsacError
from ssac.missing import ClosestFitImputer, CommonValueImputer, ImputingClassifier, complete_rows, donors

nan = np.nan


def test_table_5_1():
    cases = ["Y Y ? Y N N Y Y Y", "N N N Y N N Y Y Y", "Y Y Y N N N N N N"]
    symptoms = pd.DataFrame([case.split() for case in cases]).replace("?", None)
    assert ClosestFitImputer("GCF").fit_transform(symptoms).iloc[0, 2] == "N"
    assert ClosestFitImputer("LGCF", clusters=np.repeat([1, 2, 3], 3)).fit_transform(symptoms).iloc[0, 2] == "Y"


def by_definition(X, is_nominal, clusters, y):
    """Equations 5.1 to 5.3, a gap at a time."""
    filled, ranges = X.copy(), np.nanmax(X, axis=0) - np.nanmin(X, axis=0)
    for row, column in np.argwhere(np.isnan(X)):
        apart = np.where(is_nominal, X[row] != X, abs(X - X[row]) / ranges)
        distances = np.where(np.isnan(X + X[row]), 1, apart)[:, clusters == clusters[column]].sum(axis=1)
        distances[np.isnan(X[:, column]) | ((y != y[row]) & (y[row] >= 0))] = np.inf
        values = X[distances <= distances.min() + 1e-9, column]
        filled[row, column] = np.bincount(values.astype(int)).argmax() if is_nominal[column] else values.mean()
    return filled


@pytest.mark.parametrize("method", ["GCF", "CCF", "LGCF", "LCCF"])
@pytest.mark.parametrize("n_rows", [60, 900])
def test_the_search_gives_what_the_equations_define(method, n_rows):
    rng = np.random.default_rng(n_rows)
    is_nominal = np.array([False, False, True, False, True, False, False])
    X = np.where(is_nominal, rng.integers(3, size=(n_rows, 7)), rng.normal(size=(n_rows, 7)).round(1))
    X[rng.random(X.shape) < 0.2] = nan
    y = rng.integers(-1, 2, n_rows)
    frame = pd.DataFrame(X).astype({2: "category", 4: "category"})
    imputer = ClosestFitImputer(method, clusters=[0, 1, 1, 0, 0, 1, 2])
    filled = imputer.fit_transform(frame, y).to_numpy(float)
    classes = y if method.endswith("CCF") else np.full(n_rows, -1)
    assert filled == pytest.approx(by_definition(X, is_nominal, imputer.clusters_, classes))


@pytest.mark.parametrize(
    ("imputer", "with_class", "without"), [(CommonValueImputer("CCA"), 10, 30), (ClosestFitImputer("CCF"), 10, 50)]
)
def test_concept_methods_use_labels_in_training_only(imputer, with_class, without):
    X = np.array([[0, 10], [8, nan], [9, 50], [1, nan]])
    assert imputer.fit_transform(X, ["a", "a", "b", "c"])[1, 1] == with_class
    assert imputer.transform(X)[1, 1] == without
    # Class c has no value of its own.
    assert imputer.fit_transform(X, ["a", "a", "b", "c"])[3, 1] == imputer.transform(X)[3, 1]


def test_clusters_are_found_given_the_class():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = rng.normal(size=(200, 2))[:, [0, 1, 0, 1]] + 0.2 * rng.normal(size=(200, 4)) + np.outer(y, [20, 20, 0, 0])
    a, b, c, d = ClosestFitImputer(clusters=2).fit(X, y).clusters_
    assert a == c != b == d
    a, b, _, _ = ClosestFitImputer(clusters=3).fit(X, rng.normal(size=200)).clusters_
    assert a == b


def test_common_values_and_complete_rows():
    frame = pd.DataFrame({"size": [1, 2, 6, nan], "colour": ["red", None, "blue", "red"]})
    assert CommonValueImputer().fit_transform(frame).to_dict("list") == {
        "size": [1, 2, 6, 3],
        "colour": ["red", "red", "blue", "red"],
    }
    assert complete_rows(frame).tolist() == [0, 2]


def test_limits_name_the_remedy(monkeypatch):
    with pytest.raises(SsacError, match=r"4,000 columns.*ClusterImputer"):
        ClosestFitImputer().fit(np.arange(3 * 4001).reshape(3, -1))
    with pytest.raises(SsacError, match="one for each of 3"):
        ClosestFitImputer(clusters=[0, 1]).fit(np.eye(3))
    monkeypatch.setattr(donors, "MAX_COMPARISONS", 10)
    with pytest.raises(SsacError, match=r"every pair of rows.*ClusterImputer"):
        ClosestFitImputer().fit_transform(np.where(np.eye(3), nan, 1))


def test_algorithm_3_ends_with_lgcf_under_its_final_labels():
    rng = np.random.default_rng(1)
    truth = np.arange(300) % 2
    X = rng.normal(size=(300, 2)).repeat(5, axis=1) + 0.3 * rng.normal(size=(300, 10)) + 4 * truth[:, None]
    X[rng.random(X.shape) < 0.1] = nan
    model = ImputingClassifier().fit(X, np.where(np.arange(300) < 10, truth, -1))
    assert (model.n_iter_, model.termination_condition_) == (10, "all_labeled")
    assert set(model.labeled_iter_) == set(range(11))
    assert (model.clusters_ == np.repeat(model.clusters_[[0, 5]], 5)).all()
    assert model.filled_ == pytest.approx(ClosestFitImputer().fit_transform(X, model.transduction_))
    assert model.score(X, truth) > 0.9
