"""What every public estimator must do. They are found automatically, so a new one cannot miss these tests."""

import doctest
import inspect
import pkgutil
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier, is_clusterer
from sklearn.utils.estimator_checks import parametrize_with_checks

import ssac

MODULES = [
    import_module(module.name)
    for module in pkgutil.walk_packages(ssac.__path__, "ssac.")
    if not module.name.endswith("__main__")
]
PACKAGES = ("ssac.classifiers", "ssac.learning", "ssac.missing", "ssac.constrained")
ESTIMATORS = [
    kind()
    for module in MODULES
    for name, kind in inspect.getmembers(module, inspect.isclass)
    if issubclass(kind, BaseEstimator) and kind.__module__ == module.__name__ and module.__name__.startswith(PACKAGES)
    if not name.startswith("_") and not inspect.isabstract(kind)
]
CLASSIFIERS = [estimator for estimator in ESTIMATORS if is_classifier(estimator)]


# These ask for fewer clusters than the y that they pass has classes. To our clusterers y holds seeds.
CHECKS_TO_RUN_WITHOUT_SEEDS = {
    "check_dont_overwrite_parameters",
    "check_fit2d_1feature",
    "check_fit2d_predict1d",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
}


def expected_failures(estimator):
    failures = {}
    if is_classifier(estimator):
        failures["check_classifiers_classes"] = "It fits the classes -1 and 1, and here -1 means no label."
    if is_classifier(estimator) and hasattr(estimator, "max_iter"):
        failures["check_non_transformer_estimators_n_iter"] = "With every row labelled, the loop rightly runs no round."
    return failures


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    if is_clusterer(estimator) and getattr(check, "func", check).__name__ in CHECKS_TO_RUN_WITHOUT_SEEDS:
        fit = type(estimator).fit
        monkeypatch.setattr(type(estimator), "fit", lambda self, X, y=None: fit(self, X))
    check(estimator)


def test_every_name_of_the_package_is_covered():
    public = {getattr(ssac, name) for name in ssac.__all__} - {ssac.LabeledKFold}
    assert public <= {type(estimator) for estimator in ESTIMATORS}


@pytest.mark.parametrize("module", [m for m in MODULES if ">>>" in inspect.getsource(m)], ids=lambda m: m.__name__)
def test_docstring_examples(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed


@pytest.fixture(params=range(2))
def table(request):
    """A mixed frame with gaps and three classes, and labels for 7, 5 and 3 of their rows."""
    rng = np.random.default_rng(request.param)
    truth = np.r_[np.repeat([0, 1, 2], [7, 5, 3]), rng.integers(3, size=135)]
    values = rng.normal(size=(3, 8))[truth] * 2 + rng.normal(size=(150, 3)) @ rng.normal(size=(3, 8))
    frame = pd.DataFrame(values + rng.normal(size=(150, 8))).add_prefix("x")
    frame["kind"] = pd.Categorical(np.array(list("abc"))[np.where(rng.random(150) < 0.7, truth, truth[::-1])])
    return frame.mask(rng.random(frame.shape) < 0.03), np.where(np.arange(150) < 15, truth, -1), rng


def probabilities(classifier, X, y, asked=None):
    classifier = clone(classifier)
    if "random_state" in classifier.get_params():
        classifier.set_params(random_state=0)
    return classifier.fit(X, y).predict_proba(X if asked is None else asked)


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
class TestClassifiers:
    def test_the_order_of_rows_changes_nothing(self, classifier, table):
        X, y, rng = table
        rows = rng.permutation(len(X))
        expected = probabilities(classifier, X, y)
        assert probabilities(classifier, X.iloc[rows], y[rows], X) == pytest.approx(expected, abs=1e-4)

    def test_the_order_of_columns_changes_nothing(self, classifier, table):
        if type(classifier).__name__ == "C45":
            pytest.skip("as in J48, the earlier of two equally good columns wins")
        X, y, rng = table
        expected = probabilities(classifier, X, y)
        assert probabilities(classifier, X[rng.permutation(X.columns)], y) == pytest.approx(expected, abs=1e-4)

    def test_the_names_of_classes_change_nothing(self, classifier, table):
        X, y, _ = table
        names = np.array(["z", "m", "a", None], dtype=object)[y]
        assert probabilities(classifier, X, names)[:, ::-1] == pytest.approx(probabilities(classifier, X, y), abs=1e-4)

    def test_units_change_nothing(self, classifier, table):
        X, y, rng = table
        rescaled = X.assign(**{name: X[name] * 2.0 ** rng.integers(-12, 12) for name in X.columns[:8]})
        assert probabilities(classifier, rescaled, y) == pytest.approx(probabilities(classifier, X, y), abs=1e-4)

    def test_constant_and_empty_columns_change_nothing(self, classifier, table):
        X, y, _ = table
        padded = X.assign(constant=3.0, empty=np.nan, one_level="same")
        assert probabilities(classifier, padded, y) == pytest.approx(probabilities(classifier, X, y), abs=1e-4)

    def test_a_duplicate_column_changes_few_predictions(self, classifier, table):
        X, y, _ = table
        doubled = probabilities(classifier, X.assign(twin=X["x0"]), y)
        assert np.mean(doubled.argmax(axis=1) == probabilities(classifier, X, y).argmax(axis=1)) > 0.75

    def test_two_classes_coded_minus_one_and_one_name_the_parameter(self, classifier, table):
        X, y, _ = table
        signs = np.where(y == 0, 1, -1)
        with pytest.raises(ValueError, match="unlabeled"):
            clone(classifier).fit(X, signs)
        assert clone(classifier).set_params(unlabeled=None).fit(X, signs).classes_.tolist() == [-1, 1]
