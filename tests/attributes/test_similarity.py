import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ssac.attributes.similarity import CrossProducts, similarity


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=600)
    return rng.normal(size=(600, 5)) @ rng.normal(size=(5, 5)) + 3 * y[:, None], y


def test_plain_correlation_with_gaps_matches_pandas(table):
    X, _ = table
    X[np.random.default_rng(1).random(X.shape) < 0.2] = np.nan
    expected = pd.DataFrame(X).corr().to_numpy()
    assert similarity(X, signed=True) == pytest.approx(expected, abs=1e-8)
    assert similarity(sparse.csr_array(X)) == pytest.approx(abs(expected), abs=1e-8)


def test_partial_correlation_matches_the_first_order_formula(table):
    X, y = table
    y = (y > 0).astype(int)
    r = np.corrcoef([X[:, 0], X[:, 1], y])
    expected = (r[0, 1] - r[0, 2] * r[1, 2]) / np.sqrt((1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2))
    assert similarity(X, y, signed=True)[0, 1] == pytest.approx(expected, abs=1e-8)


def test_a_gap_in_a_later_batch_drops_its_row_from_that_pair_alone(table):
    X, y = table
    X[500:, 0] = np.nan
    products = CrossProducts(X, 3)
    for rows in np.split(np.arange(600), 3):
        products.add(rows, y[rows])
    assert products.similarity()[0, 1] == pytest.approx(similarity(X[:500], y[:500])[0, 1], abs=1e-8)
    assert products.similarity()[2, 1] == pytest.approx(similarity(X[:, 1:], y)[1, 0], abs=1e-8)


def test_offsets_and_units_change_nothing(table):
    X, y = table
    assert similarity(X * [1, 1e-9, 1e9, 1, 1] + [1e8, 0, 0, 0, 0], y) == pytest.approx(similarity(X, y), abs=1e-7)


def test_constant_and_empty_columns_are_like_nothing(table):
    X, y = table
    X[:, 0], X[:, 1], X[:, 2] = 0.1, np.nan, y * 0.7
    assert not similarity(X, y)[:3].any()


def test_nominal_columns_do_not_depend_on_the_order_of_levels():
    levels = np.arange(90) % 3
    X = np.column_stack([levels, np.array([1, 0, 2])[levels], levels == 1]).astype(float)
    assert similarity(X, n_levels=np.array([3, 3, 0])) == pytest.approx(np.ones((3, 3)))
