import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from ssac import FewLabelClassifier
from ssac.learning.few_label import svm
from ssac.learning.few_label.screener import Screener

N_ROWS = 300
TRUTH = (np.arange(N_ROWS) % 6 == 0).astype(int)


def search(telling=("abstract",), columns=("abstract", "dose", "design")):
    """Only the `telling` columns differ between includes and excludes."""
    rng = np.random.default_rng(0)
    common, marks = [f"word{k}" for k in range(200)], [f"trial{k}" for k in range(8)]
    is_marked = {name: TRUTH * (name in telling) for name in ("abstract", "dose", "design")}
    abstracts = [" ".join([*rng.choice(common, 25), *rng.choice(marks, 5 * mark)]) for mark in is_marked["abstract"]]
    dose = rng.normal(size=N_ROWS) + 3 * is_marked["dose"]
    design = np.where(is_marked["design"], "trial", rng.choice(["cohort", "case", "survey"], N_ROWS))
    return pd.DataFrame({"abstract": abstracts, "dose": dose, "design": design})[list(columns)]


def first(n):
    return np.where(np.arange(N_ROWS) < n, TRUTH, -1)


def fitted(X, y=None):
    model = FewLabelClassifier(positive=1).fit(X, first(12) if y is None else y)
    return model, Screener.of(model._table)


def auc(screener, y):
    return roc_auc_score(TRUTH[y < 0], screener.scores(y, 1)[y < 0])


@pytest.mark.parametrize("seed", range(3))
def test_the_svm_agrees_with_liblinear(seed, monkeypatch):
    monkeypatch.setattr(svm, "TOLERANCE", 1e-9)
    rng = np.random.default_rng(seed)
    words, numbers = rng.random((60, 30)) * (rng.random((60, 30)) < 0.2), rng.normal(size=(60, 3))
    rows, costs = rng.permutation(60)[:40], rng.uniform(0.02, 0.3, 40)
    signs = np.where(numbers[rows, 0] + rng.normal(size=40) > 0.5, 1.0, -1.0)
    on_words, on_numbers, intercept = svm.fit_svm(sparse.csr_array(words), rows, numbers[rows], signs, costs)
    peer = LinearSVC(dual=False, tol=1e-10, random_state=0).fit(np.hstack([words, numbers])[rows], signs, costs)
    np.testing.assert_allclose([*on_words, *on_numbers, intercept], [*peer.coef_[0], *peer.intercept_], atol=1e-5)


@pytest.mark.parametrize("n_labels", [1, 2, 30, 200])
def test_finds_includes_from_one_include_on(n_labels):
    assert auc(fitted(search(columns=["abstract"]))[1], first(n_labels)) > (0.95 if n_labels > 2 else 0.65)


@pytest.mark.parametrize("telling", ["abstract", "dose", "design"])
@pytest.mark.parametrize("n_labels", [30, 200])
def test_learns_from_whichever_column_tells(telling, n_labels):
    assert auc(fitted(search([telling]))[1], first(n_labels)) > 0.85


@pytest.mark.parametrize("n_labels", [1, 30])
def test_needs_no_text(n_labels):
    assert auc(fitted(search(["dose", "design"], ["dose", "design"]))[1], first(n_labels)) > 0.95


@pytest.mark.parametrize("y", [first(0), np.where(first(6) == 0, 0, -1)], ids=["no label", "excludes"])
def test_with_no_include_the_most_typical_come_first(y):
    screener = fitted(search(columns=["abstract"]))[1]
    words = screener.parts[0].toarray()
    assert np.corrcoef(screener.scores(y, 1), words @ words.mean(axis=0))[0, 1] == pytest.approx(1)


def test_the_order_holds_each_unread_row_once_and_best_first():
    screener, y = fitted(search())[1], first(30)
    order = screener.order(y, 1)
    assert sorted(order) == list(range(30, N_ROWS))
    assert (np.diff(screener.scores(y, 1)[order]) <= 0).all()
    assert screener.order(TRUTH, 1).size == 0
    assert roc_auc_score(TRUTH, screener.scores(TRUTH, 1)) == 1


def test_where_a_row_stands_decides_nothing():
    X, y, shuffled = search(), first(40), np.random.default_rng(0).permutation(N_ROWS)
    scores = fitted(X.iloc[shuffled], y[shuffled])[1].scores(y[shuffled], 1)
    np.testing.assert_allclose(scores, fitted(X, y)[1].scores(y, 1)[shuffled], atol=1e-5)


@pytest.mark.parametrize(
    "texts",
    [["heart failure", "kidney stones"], ["heart failure"] * 20, ["heart failure", "heart", "", "of the"]],
    ids=["no shared word", "all alike", "blank"],
)
def test_barren_texts_give_finite_scores(texts):
    y = np.array([1, 0] + [-1] * (len(texts) - 2))
    scores = fitted(texts, y)[1].scores(y, 1)
    assert np.isfinite(scores).all()
    assert scores[0] >= scores[1]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_log_odds_follow_the_screener(n_classes):
    X, y = search(["abstract", "dose"]), first(30)
    y[[1, 2]] = 0 if n_classes == 2 else 2
    model, screener = fitted(X, y)
    scores, others = model.log_scores(X), np.arange(n_classes) != 1
    assert np.corrcoef(scores[:, 1] - logsumexp(scores[:, others], axis=1), screener.scores(y, 1))[
        0, 1
    ] == pytest.approx(1)


def test_suggestions_are_the_screening_order():
    X, y = search(), first(30)
    model, screener = fitted(X, y)
    np.testing.assert_array_equal(model.suggest(N_ROWS), screener.order(y, 1))


def test_copies_keep_the_order_of_the_table():
    X = pd.concat([search()] * 3, ignore_index=True)
    y = np.append(first(30), np.full(2 * N_ROWS, -1))
    screener, free = fitted(X, y)[1], np.flatnonzero(y < 0)
    scores = screener.scores(y, 1)[free]
    assert len(set(scores)) == N_ROWS
    np.testing.assert_array_equal(screener.order(y, 1), free[np.argsort(-scores, kind="stable")])
