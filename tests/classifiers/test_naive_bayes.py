import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from ssac.classifiers import NaiveBayes


def by_definition(X, y, new):
    scores = np.log(np.bincount(y) + 1.0) + np.zeros((len(new), 1))
    for column, asked in zip(X.T, new.T, strict=True):
        distinct = np.unique(column[~np.isnan(column)])
        step = np.ptp(distinct) / (len(distinct) - 1) if len(distinct) > 1 else 0.01
        for label in range(scores.shape[1]):
            rounded = np.rint(column[y == label] / step) * step
            offset = abs(np.rint(asked / step) * step - np.nanmean(rounded))
            normal = stats.norm(0, max(np.nanstd(rounded), step / 6))
            mass = normal.sf(offset - step / 2) - normal.sf(offset + step / 2)
            scores[:, label] += np.nan_to_num(np.log(np.maximum(mass, 1e-75)))
    return scores


@pytest.mark.parametrize("n_rows", [8, 70, 130, 900])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_log_odds_follow_the_definition(n_rows, form):
    rng = np.random.default_rng(n_rows)
    y = np.arange(n_rows + 300) % 2
    X = np.column_stack([rng.normal(y), rng.normal(1e6, 1 + y), rng.poisson(0.5 + y), 0 * y, rng.lognormal(y)])
    X[8:][rng.random(X[8:].shape) < 0.1] = np.nan
    X[-50:, 0] *= 12
    scores = by_definition(X[:n_rows], y[:n_rows], X[n_rows:])
    odds = NaiveBayes().fit(form(X[:n_rows]), y[:n_rows]).decision_function(form(X[n_rows:]))
    assert odds == pytest.approx(scores[:, 1] - scores[:, 0], abs=1e-4)


def test_nominal_counts_add_one_for_every_declared_level():
    sky = pd.DataFrame({"sky": pd.Categorical(["sun", "sun", "rain", "rain", None], ["sun", "rain", "snow"])})
    model = NaiveBayes().fit(sky, ["go", "go", "go", "stay", "stay"])
    go, stay = 4 / 7 * 3 / 6, 3 / 7 * 1 / 4
    asked = pd.DataFrame({"sky": ["sun", "hail", None]})
    assert model.predict_proba(asked)[:, 0] == pytest.approx([go / (go + stay), 4 / 7, 4 / 7])


def test_log_odds_keep_their_order_where_probabilities_saturate():
    model = NaiveBayes().fit(np.tile([[0], [1], [2], [10], [11], [12]], 30), [0, 0, 0, 1, 1, 1])
    far = np.tile([[10], [12]], 30)
    assert (model.predict_proba(far)[:, 1] == 1).all()
    assert np.diff(model.decision_function(far))[0] > 0


def test_a_duplicate_column_counts_exactly_twice():
    X, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2  # Even classes have no prior odds.
    once, alone, twice = (
        NaiveBayes().fit(X[:, j], y).decision_function(X[:, j]) for j in ([0, 1, 2], [0], [0, 1, 2, 0])
    )
    np.testing.assert_allclose(twice, once + alone, atol=1e-12)
