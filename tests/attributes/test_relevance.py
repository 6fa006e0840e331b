import numpy as np
import pytest
from scipy import sparse, stats

from ssac.attributes.relevance import rank_attributes, rank_tally
from ssac.attributes.tally import Tally
from ssac.attributes.ties import TieBreaker


def entropy(labels):
    return stats.entropy(np.bincount(labels), base=2)


def textbook_bins(x, y):
    """Fayyad and Irani's recursion, trying every cut."""
    cuts = np.unique(x)[1:]
    if not len(cuts):
        return [y]
    below = np.eye(y.max() + 1)[y[x.argsort()]].cumsum(axis=0)[np.searchsorted(np.sort(x), cuts) - 1]
    after = sum(part.sum(axis=1) * stats.entropy(part, base=2, axis=1) for part in (below, np.bincount(y) - below))
    after /= len(y)
    low = x < cuts[np.argmin(np.round(after, 11))]
    k, k1, k2 = (len(set(part)) for part in (y, y[low], y[~low]))
    delta = np.log2(3.0**k - 2) - (k * entropy(y) - k1 * entropy(y[low]) - k2 * entropy(y[~low]))
    if entropy(y) - min(after) <= (np.log2(len(cuts)) + delta) / len(y):
        return [y]
    return textbook_bins(x[low], y[low]) + textbook_bins(x[~low], y[~low])


def textbook_relevance(x, y):
    table = [np.bincount(labels, minlength=y.max() + 1) for labels in textbook_bins(x, y)]
    return stats.contingency.association(table) if table[1:] else 0


@pytest.mark.parametrize(("n_rows", "n_classes"), [(7, 2), (60, 3), (260, 2), (260, 4)])
def test_relevance_is_cramers_v_of_the_textbook_bins(n_rows, n_classes):
    rng = np.random.default_rng(n_rows)
    y = np.arange(n_rows) % n_classes
    noisy = y[:, None] * [0, 0.7, 2] + rng.normal(size=(n_rows, 3))
    X = np.column_stack([noisy, rng.poisson(0.3 + y), np.exp(4 * noisy[:, 2]), rng.normal(size=n_rows) * (1 + 4 * y)])
    assert rank_attributes(X, y).relevance == pytest.approx([textbook_relevance(x, y) for x in X.T], abs=1e-8)


def test_the_bounded_search_finds_the_cut_that_trying_every_one_does():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=3000)
    X = np.sin(y[:, None] * rng.normal(size=30)) + rng.normal(size=(3000, 30)) * rng.uniform(0.1, 3, 30)
    relevance = rank_attributes(X, y).relevance
    assert relevance == pytest.approx([textbook_relevance(x, y) for x in X.T], abs=1e-8)
    assert np.count_nonzero(relevance) > 15


@pytest.mark.parametrize(("n_rows", "n_classes"), [(300, 2), (900, 9), (2400, 2), (2400, 70)])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_cuts_pass_over_unlabelled_rows_and_part_no_ties(n_rows, n_classes, form):
    rng = np.random.default_rng(n_rows)
    y = rng.integers(n_classes, size=n_rows)
    x = rng.normal(size=(n_rows, 3)) + (y % 4)[:, None] * [0.5, 1.5, 4]
    X = np.column_stack([x, x.round(2), x.round(1), np.maximum(x, 0)])
    tally, rows = Tally(form(X), n_classes), rng.permutation(n_rows)
    for first, end in (0, n_rows // 2), (n_rows // 2, n_rows - 9):
        tally.add(rows[first:end], y[rows[first:end]])
        expected = [textbook_relevance(column, y[rows[:end]]) for column in X[rows[:end]].T]
        assert rank_tally(tally, TieBreaker(X)).relevance == pytest.approx(expected, abs=1e-8)
    assert np.count_nonzero(expected) >= 8


def test_nominal_levels_are_the_bins():
    x, y = np.array([0.0, 0, 0, 1, 1, 2, 2, 2]), np.array([0, 0, 1, 1, 1, 0, 0, 0])
    expected = stats.contingency.association([[2, 1], [0, 2], [3, 0]])
    assert rank_attributes(x[:, None], y, np.array([4])).relevance[0] == pytest.approx(expected)


def test_columns_with_no_cut_come_last_by_correlation():
    y = np.array([0, 1, 0, 1, 0, 1])
    X = np.array([[1, 2, 3, 4, 5, 6], [0, 1, 0, 1, 0, 1], [1, 3, 2, 5, 4, 6], [7, 7, 7, 7, 7, 7]], dtype=float).T
    order, relevance = rank_attributes(X, y)
    assert relevance.tolist() == [0, 1, 0, 0]
    assert order.tolist() == [1, 2, 0, 3]


def test_ties_follow_content_and_not_position():
    rng = np.random.default_rng(1)
    X = rng.poisson(rng.uniform(0.1, 1, 60), size=(400, 60)).astype(float)
    y = np.r_[0, 1, 0, 1, 1, np.full(395, -1)]
    shuffle = rng.permutation(60)
    assert np.array_equal(shuffle[rank_attributes(X[:, shuffle], y).order], rank_attributes(X, y).order)


def test_sparse_and_batched_counts_match_dense_ones():
    rng = np.random.default_rng(2)
    y = rng.integers(2, size=300)
    X = (rng.normal(size=(300, 12)) + 2 * y[:, None]).round(1) * (rng.random((300, 12)) < np.linspace(0, 1, 12))
    X[rng.random(X.shape) < 0.05] = np.nan
    tally = Tally(sparse.csr_array(X), 2)
    for rows in np.array_split(rng.permutation(300), 4):
        tally.add(rows, y[rows])
    batched, expected = rank_tally(tally, TieBreaker(X)), rank_attributes(X, y)
    assert np.array_equal(batched.order, expected.order)
    assert batched.relevance == pytest.approx(expected.relevance)


@pytest.mark.parametrize("most", [1, 7, 30, 200])
def test_the_best_few_are_the_start_of_the_whole_ranking(most):
    rng = np.random.default_rng(2)
    y = np.arange(12) % 3
    X = rng.poisson(0.2 + 2 * rng.random((3, 80)) ** 4, size=(4, 3, 80)).reshape(12, 80).astype(float)
    tally, among = Tally(X, 3), np.arange(5, 80)
    tally.add(np.arange(12), y)
    whole = rank_tally(tally, TieBreaker(X)).order
    assert rank_tally(tally, TieBreaker(X), among=among, most=most).order.tolist() == whole[whole >= 5][:most].tolist()


@pytest.mark.parametrize("n_classes", [2, 3, 6])
def test_cuts_that_barely_pass_the_mdl_test_are_found(n_classes):
    rng = np.random.default_rng(n_classes)
    y = np.arange(36) % n_classes
    X = y[:, None] * rng.uniform(0.3, 1.6, 25) / (n_classes - 1) ** 0.5 + rng.normal(size=(36, 25))
    relevance = rank_attributes(X, y).relevance
    assert relevance == pytest.approx([textbook_relevance(x, y) for x in X.T], abs=1e-8)
    assert 0 < np.count_nonzero(relevance) < 25
