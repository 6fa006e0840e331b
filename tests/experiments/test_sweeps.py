"""Lists among a method's parameters."""

from pathlib import Path

import pytest

from ssac.core.errors import SsacError
from ssac.experiments.config import load_config

pytestmark = pytest.mark.usefixtures("no_plots")
MLP, RIDGE = "sklearn.neural_network.MLPClassifier", "sklearn.linear_model.RidgeClassifier"
SEARCH, TREE = "sklearn.model_selection.GridSearchCV", "sklearn.tree.DecisionTreeClassifier"


def load(estimator, params):
    Path("study.yaml").write_text(f"datasets: wine\nmethods:\n- {{name: M, estimator: {estimator}, params: {params}}}")
    return load_config("study.yaml")


@pytest.mark.parametrize(
    ("estimator", "params", "key", "values"),
    [
        (RIDGE, "{alpha: [0.1, 1]}", "alpha", [0.1, 1]),
        (TREE, "{max_depth: [2, null]}", "max_depth", [2, None]),
        (TREE, "{criterion: [gini, entropy]}", "criterion", ["gini", "entropy"]),
        ("sklearn.naive_bayes.MultinomialNB", "{alpha: [0.1, 1]}", "alpha", [0.1, 1]),
        ("Random", "{split: [random, entropy]}", "split", ["random", "entropy"]),
        ("mine.Centroid", "{pause: [0, 1]}", "pause", [0, 1]),
        (MLP, "{hidden_layer_sizes: {sweep: [[5], [5, 3]]}}", "hidden_layer_sizes", [(5,), (5, 3)]),
        # Each of these is one method, with the list as its value.
        (MLP, "{hidden_layer_sizes: [5, 3]}", "hidden_layer_sizes", [(5, 3)]),
        ("sklearn.naive_bayes.GaussianNB", "{priors: [0.4, 0.6]}", "priors", [[0.4, 0.6]]),
        ("sklearn.linear_model.LogisticRegressionCV", "{Cs: [1, 10]}", "Cs", [[1, 10]]),
        ("mine.Centroid", "{fault: [a, b]}", "fault", [["a", "b"]]),
        ("mine.Centroid", "{pause: {list: [0, 1]}}", "pause", [[0, 1]]),
        (SEARCH, "{estimator: 0, param_grid: {C: [1, 2]}}", "param_grid", [{"C": [1, 2]}]),
    ],
)
def test_a_list_is_swept_only_where_it_cannot_be_the_value(lab, estimator, params, key, values):
    assert [getattr(method.build(0), key) for method in load(estimator, params).methods] == values


def test_a_list_that_might_have_been_a_sweep_is_remarked_on(lab):
    assert "gets the list under fault whole" in load("mine.Centroid", "{fault: [a, b]}").remarks[0]
    assert load(MLP, "{hidden_layer_sizes: [5, 3]}").remarks == []


def test_sweeps_combine_and_reach_into_objects(lab):
    folds = "{estimator: ssac.LabeledKFold, params: {n_splits: [2, 3]}}"
    inner = f"{{sweep: [{{estimator: {RIDGE}}}, {{estimator: {TREE}, params: {{max_depth: 2}}}}]}}"
    methods = load(SEARCH, f"{{estimator: {inner}, param_grid: {{}}, cv: {folds}}}").methods
    assert [method.name for method in methods] == [
        f"M (estimator={name}, n_splits={n})"
        for name in ("RidgeClassifier", "DecisionTreeClassifier(max_depth=2)")
        for n in (2, 3)
    ]
    assert (methods[3].build(0).cv.n_splits, methods[3].build(0).estimator.max_depth) == (3, 2)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ("{alpha: {sweep: []}}", "line 3: alpha: the sweep is empty"),
        ("{alpha: [1, 1]}", "List each value once"),
        ("{alhpa: [1, 2]}", "Did you mean 'alpha'"),
        (f"{{alpha: {list(range(20))}, tol: {list(range(20))}}}", "over 200 methods"),
    ],
)
def test_a_wrong_sweep_is_refused(lab, params, message):
    with pytest.raises(SsacError, match=message):
        load(RIDGE, params)


def test_each_value_scores_as_it_does_alone_and_gets_a_curve(lab):
    ridge = {"name": "Ridge", "estimator": RIDGE, "supervised": True}
    lab.run(methods=[ridge | {"params": {"alpha": 100}}], metrics=["accuracy"], name="alone")
    result = lab.run(methods=[ridge | {"params": {"alpha": [0.1, 100]}}], metrics=["accuracy"])
    assert "6 fits computed, 6 taken" in result.stderr
    table = lab.table()
    assert table["Ridge (alpha=100)"].item() == lab.table(folder="out/alone").squeeze() < table.iloc[0, 0]
    assert {"curve-params-alpha.png", "curve-params-alpha.pdf", "curve-params-alpha.svg"} <= set(lab.files())
    Path("again.yaml").write_bytes(lab.files()["config.yaml"])
    lab.ssac("run", "again.yaml", "--offline", "--out", "again")
    assert lab.files("again/study") == lab.files()
