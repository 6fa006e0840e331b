import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize

from ssac.core import matrices
from ssac.core.indicators import Indicators, commonest_levels, group_members, one_hot, sparse_one_hot, with_dummies
from ssac.core.matrices import dense, inner_products, row_chunks, row_slice
from ssac.core.scans import scan_moments, summarise

either_layout = pytest.mark.parametrize("layout", [np.array, np.asfortranarray, sparse.csr_array])


def table(gaps=0.0):
    rng = np.random.default_rng(0)
    X = rng.normal(3, 2, (50, 6)) * (rng.random((50, 6)) < 0.6)
    X[:, 4], X[7] = X[:, 4].round(), 0
    return np.where(rng.random(X.shape) < gaps, np.nan, X)


@either_layout
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("weights", [None, np.arange(50) / 7])
def test_moments_are_scikit_learns(layout, gaps, weights):
    scaler = StandardScaler().fit(table(gaps), sample_weight=weights)
    np.testing.assert_allclose(matrices.column_moments(layout(table(gaps)), weights), [scaler.mean_, scaler.var_])


@either_layout
def test_the_compiled_passes_are_numpys(layout):
    X = table(0.2)
    *moments, n_gaps = scan_moments(layout(X))
    np.testing.assert_allclose(moments, [np.nanmean(X, axis=0), np.nanvar(X, axis=0)])
    assert n_gaps == np.isnan(X).sum()
    expected = (~np.isnan(X)).sum(axis=0), moments[0], np.nanmin(X, axis=0), np.nanmax(X, axis=0), np.arange(6) == 4
    np.testing.assert_allclose(summarise(layout(X)), expected)


@pytest.mark.parametrize("moments", [matrices.column_moments, scan_moments])
def test_an_empty_column_has_zero_moments_and_an_offset_costs_no_digits(moments):
    X = np.array([[np.nan, 1e9 + 1], [np.nan, 1e9 + 2]])
    np.testing.assert_array_equal(moments(X)[:2], [[0, 1e9 + 1.5], [0, 0.25]])


@either_layout
def test_rows_and_columns_are_measured_and_scaled(layout):
    X, factors = table(), np.arange(6.0)
    np.testing.assert_allclose(matrices.squared_lengths(layout(X)), (X**2).sum(axis=1))
    np.testing.assert_allclose(dense(matrices.unit_rows(layout(X))), normalize(X))
    np.testing.assert_array_equal(dense(matrices.scale_columns(layout(X), factors)), X * factors)
    np.testing.assert_array_equal(dense(matrices.select_columns(layout(X), np.arange(6)[::-1])), X[:, ::-1])
    gappy = table(0.2)
    np.testing.assert_array_equal(matrices.count_nonzero(layout(gappy)), np.count_nonzero(np.nan_to_num(gappy), axis=0))


def test_indicators_stand_in_place_and_keep_gaps():
    X = np.array([[2, 0.5], [0, -1], [2, np.nan], [np.nan, 2], [1, 0]])
    indicators = Indicators.of(np.arange(2), {0: commonest_levels(X[:, 0], most=2)})
    expected = [[1, 0, 0.5], [0, 1, -1], [1, 0, np.nan], [np.nan, np.nan, 2], [0, 0, 0]]
    np.testing.assert_array_equal(indicators.expand(X), expected)


def test_dummies_are_those_of_pandas():
    codes, numbers = np.array([2, -1, 0, 2]), np.array([0.5, 1, np.nan, 3])
    expected = pd.get_dummies(pd.DataFrame({"a": pd.Categorical.from_codes(codes, range(4)), "b": numbers}))
    X = np.column_stack([np.where(codes < 0, np.nan, codes), numbers])
    np.testing.assert_array_equal(with_dummies(X, np.array([4, 0])), expected.to_numpy(float))
    for found in one_hot(codes, 4), sparse_one_hot(codes, 4).toarray(), group_members(codes, 4).T:
        np.testing.assert_array_equal(found, expected.iloc[:, 1:])
    np.testing.assert_array_equal(sparse_one_hot(codes, 4, np.arange(4.0) + 1).sum(axis=0), [3, 0, 5, 0])


@pytest.mark.parametrize("n_rows", [3, 150])
def test_inner_products_of_sparse_rows_are_those_of_dense_ones(n_rows):
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(2, n_rows, 60)) * (rng.random((2, n_rows, 60)) < np.geomspace(0.002, 0.9, 60))
    left, right = sparse.csr_array(A), sparse.csr_array(B)
    assert inner_products(left, right) == pytest.approx(A @ B.T)
    assert inner_products(left, left) == pytest.approx(A @ A.T)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_chunks_hold_every_row_once(container):
    X = np.random.default_rng(0).poisson(0.3, (1001, 7)).astype(float)
    chunks = [dense(row_slice(container(X), rows)) for rows in row_chunks(container(X), 500)]
    assert len(chunks) > 2
    assert (np.vstack(chunks) == X).all()
