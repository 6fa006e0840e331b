"""What every public estimator must do. They are found automatically, so a new one cannot miss these tests."""

import doctest
import inspect
import os
import pkgutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier, is_clusterer
from sklearn.utils.estimator_checks import parametrize_with_checks

import ssac
from ssac.constrained import PCKMeans, ask_pairs, choose_n_clusters, comparable
from ssac.core import threads
from ssac.core.errors import SsacError
from ssac.learning.few_label import suggest_rows
from ssac.missing import complete_rows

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
TRANSFORMERS = [estimator for estimator in ESTIMATORS if hasattr(estimator, "transform")]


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
    public = {getattr(ssac, name) for name in ssac.__all__} - {ssac.LabeledKFold, ssac.load}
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


def seeded(estimator):
    estimator = clone(estimator)
    return estimator.set_params(random_state=0) if "random_state" in estimator.get_params() else estimator


def probabilities(classifier, X, y, asked=None):
    return seeded(classifier).fit(X, y).predict_proba(X if asked is None else asked)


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

    def test_a_duplicate_column_changes_no_clear_answer(self, classifier):
        """It counts twice, so it may tip a doubtful row. Here no row is doubtful, though half the columns are noise."""
        rng, truth = np.random.default_rng(0), np.arange(150) % 3
        X = np.hstack([10 * truth[:, None] + rng.integers(2, size=(150, 4)), rng.normal(size=(150, 4))])
        y = np.where(np.arange(150) < 30, truth, -1)
        for column in X.T:
            assert (probabilities(classifier, np.column_stack([X, column]), y).argmax(axis=1) == truth).all()

    def test_a_duplicate_column_joins_the_cluster_of_its_twin(self, classifier, table):
        X, y, _ = table
        model = seeded(classifier).fit(X.assign(twin=X["x0"]), y)
        if not hasattr(model, "clusters_"):
            pytest.skip("it has no clusters")
        assert model.clusters_[0] == model.clusters_[-1] >= 0
        assert len(set(model.clusters_)) > 1

    def test_two_classes_coded_minus_one_and_one_name_the_parameter(self, classifier, table):
        X, y, _ = table
        signs = np.where(y == 0, 1, -1)
        with pytest.raises(ValueError, match="unlabeled"):
            clone(classifier).fit(X, signs)
        assert clone(classifier).set_params(unlabeled=None).fit(X, signs).classes_.tolist() == [-1, 1]

    @pytest.mark.parametrize("marker", [-1, None, np.nan, pd.NA, ""], ids=repr)
    def test_score_counts_labelled_rows_only(self, classifier, marker):
        X = np.array([[0.0, 1], [1, 0], [0.5, 0.4], [9, 10], [10, 9], [9.5, 9.4]])
        model = seeded(classifier).fit(X, [0, 0, 0, 1, 1, 1])
        y = [0, 1, marker, 1, marker, 1]
        assert model.score(X, y) == 0.75
        assert model.score(X, y, sample_weight=[1, 5, 100, 1, 100, 3]) == 0.5
        assert model.score(X, [0, *[marker] * 4, 0]) == 0.5
        with pytest.raises(SsacError, match="No row has a label"):
            model.score(X, [marker] * 6)


def as_text(frame):
    return frame.to_numpy(object).astype(str)


def as_polars(kind):
    return lambda frame: pl.from_pandas(frame).cast({"kind": kind})


# For each container: how to make X from a frame, and y from a list with None for no label.
CONTAINERS = {
    "text": (as_text, lambda y: np.array([label or "" for label in y])),
    "objects": (lambda frame: frame.to_numpy(object), lambda y: np.array(y, dtype=object)),
    "lists": (lambda frame: frame.to_numpy(object, na_value=None).tolist(), list),
    "polars": (as_polars(pl.String), pl.Series),
    "categorical": (as_polars(pl.Categorical), lambda y: pl.Series(y, dtype=pl.Categorical)),
    "enum": (as_polars(pl.Enum(list("abc"))), lambda y: pl.Series(y, dtype=pl.Enum(list("zma")))),
    "arrow": (pa.table, lambda y: pa.chunked_array([pa.array(y).dictionary_encode()])),
}


def named(y):
    return np.array(["z", "m", "a", None])[y].tolist()


def cells(table):
    """Any container's cells, as numbers where they spell one."""
    frame = table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)
    return frame.astype(object).replace({"a": 0, "b": 1, "c": 2}).to_numpy(object, na_value=np.nan).astype(float)


def answers(model, X):
    return next(getattr(model, name) for name in ("predict_proba", "predict", "transform") if hasattr(model, name))(X)


@pytest.mark.parametrize("table", [0], indirect=True)
@pytest.mark.parametrize("container", CONTAINERS)
class TestContainers:
    @pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
    def test_estimators_answer_as_for_a_pandas_frame(self, estimator, container, table):
        (frame, y, _), (make_X, make_y) = table, CONTAINERS[container]
        X, model = make_X(frame), seeded(estimator).fit(frame, pd.Series(named(y)))
        other = seeded(estimator).fit(X, make_y(named(y)))
        np.testing.assert_allclose(cells(answers(other, X)), cells(answers(model, frame)), atol=1e-9)
        if hasattr(model, "score"):
            assert other.score(X, make_y(named(y))) == np.mean(model.predict(frame)[:15] == named(y)[:15])
        if hasattr(model, "transform"):
            assert type(other.transform(X)) is (np.ndarray if container == "lists" else type(X))

    def test_functions_answer_as_for_a_pandas_frame(self, container, table):
        (frame, y, _), (make_X, make_y) = table, CONTAINERS[container]

        def outcomes(X, y):
            pairs = ask_pairs(X, lambda i, j: i % 3 == j % 3, 3, 20, random_state=0)
            choice = choose_n_clusters(PCKMeans(), X, y, pairs.must_link, pairs.cannot_link, [3, 4], random_state=0)
            folds = [test.tolist() for _, test in ssac.LabeledKFold(3).split(X, y)]
            return pairs.asked, choice.scores.tolist(), folds, suggest_rows(X, y).tolist(), complete_rows(X).tolist()

        X = make_X(frame)
        assert outcomes(X, make_y(named(y))) == outcomes(frame, pd.Series(named(y)))
        assert type(comparable(X)) is (np.ndarray if container == "lists" else type(X))
        np.testing.assert_allclose(cells(comparable(X)), cells(comparable(frame)), atol=1e-9)

    @pytest.mark.parametrize("output", ["pandas", "polars"])
    @pytest.mark.parametrize(
        "transformer", [*TRANSFORMERS, ssac.AttributeClusterer(9), ssac.AttributeClusterer(output="extract")], ids=repr
    )
    def test_set_output_keeps_the_types_of_columns(self, transformer, output, container, table):
        frame, y, _ = table
        expected = seeded(transformer).fit_transform(frame, y)
        for X in frame, CONTAINERS[container][0](frame):
            result = clone(seeded(transformer).set_output(transform=output)).fit_transform(X, y)
            assert type(result) is {"pandas": pd.DataFrame, "polars": pl.DataFrame}[output]
            result = result.to_pandas() if output == "polars" else result
            assert (result.dtypes == np.float64).tolist() == (expected.dtypes == np.float64).tolist()
            np.testing.assert_allclose(cells(result), cells(expected), atol=1e-9)


@pytest.mark.parametrize("table", [0], indirect=True)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
class TestEstimators:
    def test_the_order_of_categories_at_prediction_changes_nothing(self, estimator, table):
        X, y, _ = table
        model, recoded = seeded(estimator).fit(X, y), X.assign(kind=X["kind"].cat.set_categories(list("dcba")))
        np.testing.assert_array_equal(cells(answers(model, recoded)), cells(answers(model, X)))

    @pytest.mark.parametrize("names", [list("stuvwxyzk"), range(9)], ids=["text", "numbers"])
    def test_columns_in_another_order_are_refused(self, estimator, names, table):
        X, y = table[0].set_axis(names, axis=1), table[1]
        with pytest.raises(ValueError, match="order"):
            answers(seeded(estimator).fit(X, y), X.iloc[:, [1, 0, *range(2, 9)]])

    def test_columns_of_one_name_are_refused(self, estimator, table):
        with pytest.raises(SsacError, match="Two columns of X are named 'x0'"):
            seeded(estimator).fit(table[0].rename(columns={"x1": "x0"}), table[1])

    def test_labels_indexed_in_another_order_are_refused_unless_unused(self, estimator, table):
        X, y, _ = table
        if hasattr(seeded(estimator).fit(X, y), "classes_"):
            with pytest.raises(SsacError, match=r"y.loc\[X.index\]"):
                seeded(estimator).fit(X, pd.Series(y)[::-1])
        else:
            seeded(estimator).fit(X, pd.Series(y)[::-1])

    @pytest.mark.parametrize("order", "CF")
    @pytest.mark.parametrize("gaps", [True, False])
    def test_a_model_and_its_input_share_no_memory(self, estimator, order, gaps, table):
        asked = table[0].iloc[:, :8].to_numpy()
        given = asked if gaps else np.nan_to_num(asked)
        X, y = given.copy(order), table[1].copy()
        model = seeded(estimator).fit(X, y)
        expected = answers(clone(model).fit(given, table[1]), asked)
        answers(model, X)[:] = 0
        np.testing.assert_array_equal(X, given)
        np.testing.assert_array_equal(y, table[1])
        X[:], y[:] = 0, 0
        np.testing.assert_allclose(answers(model, asked), expected, atol=1e-9)

    def test_overlapping_fits_agree_and_leave_the_global_generator_alone(self, estimator, table):
        X, y, _ = table
        before = np.random.get_bit_generator().state["state"]
        with ThreadPoolExecutor(3) as pool:
            first, *others = pool.map(lambda _: cells(answers(seeded(estimator).fit(X, y), X)), range(3))
        np.testing.assert_allclose(others, [first, first], atol=1e-9)
        np.testing.assert_equal(np.random.get_bit_generator().state["state"], before)

    def test_warning_filters_are_swapped_by_one_thread_at_a_time(self, estimator, table, monkeypatch):
        frame, y, _ = table
        inputs = frame, frame.iloc[:, :8], as_text(frame), pl.from_pandas(frame)
        for X in inputs:  # Imports and compiling swap them too, once.
            answers(seeded(estimator).fit(X, y), X)
        enter, locked = warnings.catch_warnings.__enter__, []

        def note_and_enter(self):
            locked.append(threads._filter_locks[os.getpid()]._is_owned())
            return enter(self)

        monkeypatch.setattr(warnings.catch_warnings, "__enter__", note_and_enter)
        for X in inputs:
            answers(seeded(estimator).fit(X, y), X)
        assert all(locked)

    def test_the_number_of_threads_changes_no_result(self, estimator, table, monkeypatch):
        X, y, _ = table
        monkeypatch.setattr(threads, "_LEAST_CELLS_A_THREAD", 1)
        results = []
        for count in "137":
            monkeypatch.setenv("OMP_NUM_THREADS", count)
            results.append(cells(answers(seeded(estimator).fit(X, y), X)))
        np.testing.assert_array_equal(results[1:], results[:1] * 2)
