"""Weka is the oracle: stored answers on generated tables, and live ones on real tables."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from scripts import weka_fixtures as weka
from ssac.attributes.relevance import rank_attributes
from ssac.classifiers import C45, NaiveBayes
from ssac.datasets.store import Store
from ssac.encoding.frames import Columns

STORED = json.loads(weka.FIXTURES.read_text())
ARFF_FILES = ["autos", "colic", "hepatitis", "labor", "soybean", "vote"]


def ours(learner, X, y, n_classes, n_levels, X_test):
    return softmax(learner.fit_codes(X, y, n_classes, n_levels).score_codes(X_test), axis=1)


@pytest.fixture(params=STORED)
def stored(request):
    """A table, and Weka's answers on it."""
    record = STORED[request.param]
    table = {key: np.array(record[key]) for key in ("X", "y", "n_levels", "X_test")}
    return table | {"n_classes": record["n_classes"]}, record


@pytest.fixture(params=ARFF_FILES)
def real(request, real_data):
    if not (weka.JAR.exists() and shutil.which("java")):
        pytest.skip("needs Java and Debian's weka package")
    data = Store(real_data, offline=True).load(request.param)
    columns = Columns.of(data.X, data.X.shape[1])
    X, train = columns.encode(data.X), np.arange(len(data.y)) % 3 > 0
    table = {"X": X[train], "y": data.y[train], "X_test": X[~train]}
    return table | {"n_classes": len(data.classes), "n_levels": columns.n_levels}


def test_c45_gives_the_stored_probabilities_of_j48(stored):
    table, answers = stored
    assert ours(C45(), **table) == pytest.approx(np.array(answers["j48"]), abs=1e-6)


def test_c45_gives_the_probabilities_of_j48_on_real_data(real):
    assert ours(C45(), **real) == pytest.approx(weka.probabilities(weka.J48, **real), abs=1e-6)


def assert_bayes_agrees(table, expected):
    """Weka rounds the normal's far upper tail to zero and we do not, so rows out there are not compared."""
    X, y, numeric = table["X"], table["y"], table["n_levels"] == 0
    columns = pd.DataFrame(X[:, numeric])
    precision = ((columns.max() - columns.min()) / (columns.nunique() - 1)).fillna(0.01)
    steps = (columns / precision).round().groupby(y)
    deviations = steps.std(ddof=0).clip(lower=1 / 6).fillna(1 / 6).to_numpy()
    asked = (table["X_test"][:, None, numeric] / precision.to_numpy()).round()
    in_tail = ((asked - 0.5 - steps.mean().fillna(0).to_numpy()) / deviations > 7.5).any(axis=2)
    found = ours(NaiveBayes(), **table)
    differs = abs(found - expected).max(axis=1) > 1e-4
    assert not (differs & ~in_tail.any(axis=1)).any()
    assert differs.mean() <= 0.15


def assert_chi_squared_agrees(table, expected):
    """Chi-squared is n times V squared, times a whole number: one less than the fewer of bins and classes."""
    X, y = table["X"], table["y"]
    unit = len(y) * rank_attributes(X, y, table["n_levels"]).relevance ** 2
    multiples = unit[:, None] * np.arange(1, table["n_classes"])
    assert abs(multiples - np.array(expected)[:, None]).min(axis=1) == pytest.approx(0, abs=1e-3)


def test_naive_bayes_gives_the_stored_probabilities(stored):
    table, answers = stored
    assert_bayes_agrees(table, answers["naive_bayes"])


def test_naive_bayes_gives_wekas_probabilities_on_real_data(real):
    assert_bayes_agrees(real, weka.probabilities(weka.NAIVE_BAYES, **real))


def test_relevance_gives_the_stored_chi_squared(stored):
    table, answers = stored
    assert_chi_squared_agrees(table, answers["chi_squared"])


def test_relevance_gives_wekas_chi_squared_on_real_data(real):
    assert_chi_squared_agrees(real, weka.chi_squared(real["X"], real["y"], real["n_classes"], real["n_levels"]))
