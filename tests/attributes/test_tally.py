import numpy as np
import pytest
from scipy import sparse

from ssac.attributes.binning import bin_dense
from ssac.attributes.extents import dense_extents
from ssac.attributes.tally import Tally


def awkward_table(n_rows):
    """Reals, rare and common ties, zeros of both signs, values that differ in their last bits, and gaps."""
    rng = np.random.default_rng(n_rows)
    x = rng.normal(size=(7, n_rows))
    close = 1 + np.finfo(float).eps * rng.integers(n_rows, size=n_rows)
    X = np.column_stack(
        [x[0], x[1].round(2), x[2].round(), x[3] * (x[4] > 0), close, -close, x[5] * 1e-320, x[6] * 1e100, 0 * x[0] + 3]
    )
    return np.column_stack([X, np.where(rng.random(X.shape) < 0.2, np.nan, X), np.full(n_rows, np.nan)])


def assert_extents_of(X, extents):
    for column, low, high, n_distinct in zip(X.T, *extents[:3], strict=True):
        distinct = np.unique(column[~np.isnan(column)])
        assert n_distinct == len(distinct)
        assert not len(distinct) or (low, high) == (distinct[0], distinct[-1])


@pytest.mark.parametrize("n_rows", [1, 64, 4100])
def test_rows_are_in_order_of_value_and_no_value_is_in_two_bins(n_rows):
    X = awkward_table(n_rows)
    bins = bin_dense(X, np.zeros(X.shape[1], dtype=np.intp))
    for j, entries in enumerate(bins.order.reshape(X.T.shape)):
        assert sorted(entries // 2) == list(range(n_rows))
        values, own = X[entries // 2, j], slice(*bins.starts[j : j + 2])
        np.testing.assert_array_equal(values, np.sort(X[:, j]))
        *parts, gaps = np.split(values, bins.edges[own][1:])
        assert len(gaps) == np.isnan(values).sum()
        assert [len(set(part)) for part in parts] == bins.n_values[own][:-1].tolist()
        assert bins.n_values[own].sum() == len(set(values[: n_rows - len(gaps)]))


@pytest.mark.parametrize("n_rows", [64, 4100])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_extents_are_those_of_the_rows_labelled_so_far(n_rows, form):
    X, rows = awkward_table(n_rows), np.random.default_rng(0).permutation(n_rows)
    tally = Tally(form(X), 3)
    for first, end in (0, 1), (1, 9), (9, n_rows // 2), (n_rows // 2, n_rows):
        tally.add(rows[first:end], rows[first:end] % 3)
        assert_extents_of(X[rows[:end]], tally.extents(np.arange(X.shape[1])))
    assert_extents_of(X, dense_extents(X))
