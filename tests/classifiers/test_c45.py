import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from ssac.classifiers.c45 import C45
from ssac.core.errors import SsacError


def noisy(seed, n_rows=400, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6)) * (rng.random((n_rows, 6)) < 0.7)
    y = (X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(scale=0.5, size=n_rows) > 0).astype(int)
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y


def test_iris_gives_the_well_known_tree():
    tree = C45().fit(*load_iris(return_X_y=True))
    links, thresholds, _ = tree.tree_
    tests = links[:, 2] > 0
    assert list(zip(links[tests, 0], thresholds[tests], strict=True)) == [
        (3, 0.6),
        (3, 1.7),
        (2, 4.9),
        (3, 1.5),
    ]
    assert tree.n_leaves_ == 5


def test_a_gap_or_unseen_level_follows_every_branch_and_an_empty_branch_its_parent():
    sky = pd.Categorical(["sun"] * 12 + ["rain"] * 4, categories=["fog", "rain", "sun"])
    tree = C45().fit(pd.DataFrame({"sky": sky}), ["out"] * 12 + ["in"] * 4)
    asked = pd.DataFrame({"sky": ["sun", "rain", None, "snow", "fog"]})
    assert tree.predict_proba(asked)[:, 1] == pytest.approx([1, 0, 0.75, 0.75, 0.75])
    assert np.isfinite(tree.decision_function(asked)).all()


def test_a_training_row_with_a_gap_is_shared_among_the_branches():
    X = np.array([1.0] * 6 + [2.0] * 3 + [np.nan])[:, None]
    tree = C45().fit(X, [0] * 6 + [1] * 4)
    assert tree.predict_proba([[1.0]])[0, 1] == pytest.approx((2 / 3) / (6 + 2 / 3))


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_sparse_input_row_order_units_and_idle_columns_change_nothing(gaps):
    (X, y), (asked, _) = noisy(0, gaps=gaps), noisy(1, gaps=gaps)
    expected = pytest.approx(C45().fit(X, y).predict_proba(asked))
    assert C45().fit(sparse.csr_array(X), y).predict_proba(sparse.csr_array(asked)) == expected
    assert C45().fit(X[::-1], y[::-1]).predict_proba(asked) == expected
    assert C45().fit(X * 1e-9 - 1e-8, y).predict_proba(asked * 1e-9 - 1e-8) == expected
    idle = np.tile([0, 7, np.nan], (len(X), 1))
    assert C45().fit(np.hstack([idle, X]), y).predict_proba(np.hstack([idle, asked])) == expected


def test_column_order_changes_nothing_without_ties():
    (X, y), (asked, _) = noisy(2, n_rows=3000), noisy(3)
    tree = C45(min_rows=15).fit(X, y)
    assert tree.n_leaves_ > 3
    reversed_tree = C45(min_rows=15).fit(X[:, ::-1], y)
    assert reversed_tree.predict_proba(asked[:, ::-1]) == pytest.approx(tree.predict_proba(asked))


def test_a_tree_deeper_than_pythons_stack():
    # The classes alternate along one column, so each test peels off one end.
    X = np.repeat(np.arange(1200.0), 25)[:, None]
    y = X[:, 0].astype(int) % 2
    tree = C45().fit(X, y)
    links, depth = tree.tree_[0], np.zeros(len(tree.tree_[0]))
    for node, (_, first, n_children) in enumerate(links):
        depth[first : first + n_children] = depth[node] + 1
    assert depth.max() == 1199
    assert (tree.predict(X) == y).all()


def test_unlabelled_rows_are_ignored():
    X, y = noisy(4)
    hidden = np.where(np.arange(len(y)) < 100, y, -1)
    assert (C45().fit(X, hidden).predict_proba(X) == C45().fit(X[:100], y[:100]).predict_proba(X)).all()


def test_a_class_may_be_absent():
    tree = C45().fit_codes(np.zeros((3, 2)), np.array([2, 2, 0]), 3, np.zeros(2, dtype=np.intp))
    scores = tree.score_codes(np.ones((1, 2)))
    assert np.isfinite(scores).all()
    assert np.exp(scores[0]) == pytest.approx([1 / 3, 0, 2 / 3])


def test_confidence_is_checked():
    with pytest.raises(SsacError, match="confidence"):
        C45(confidence=0.9).fit(*noisy(0))


def test_full_sparse_rows_may_hold_their_columns_in_any_order():
    X, y = load_iris(return_X_y=True)
    order = [2, 0, 3, 1]
    unsorted = sparse.csr_array(X)[:, order]
    assert not unsorted.has_sorted_indices
    tree = C45().fit_codes(unsorted, y, 3, np.zeros(4, dtype=np.intp))
    assert np.exp(tree.score_codes(unsorted)) == pytest.approx(C45().fit(X[:, order], y).predict_proba(X[:, order]))
