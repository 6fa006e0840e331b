"""Weka is the oracle: stored answers on generated tables, and live ones on real tables."""

import json
import shutil

import numpy as np
import pytest
from scipy.special import softmax

from scripts import weka_fixtures as weka
from ssac.classifiers.c45 import C45
from ssac.core.columns import Columns
from ssac.datasets.store import Store

STORED = json.loads(weka.FIXTURES.read_text())
ARFF_FILES = ["autos", "colic", "hepatitis", "labor", "soybean", "vote"]


def ours(learner, X, y, n_classes, n_levels, X_test):
    return softmax(learner.fit_codes(X, y, n_classes, n_levels)._log_scores(X_test), axis=1)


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
