import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ssac.constrained import comparable


def test_units_vanish_while_gaps_and_nominal_columns_stay():
    frame = pd.DataFrame({"a": [0, 0, 10, 10, None], "b": [5, 5, 5, 5, 5], "c": list("xyxyx"), "d": [0.1] * 4 + [None]})
    scaled = comparable(frame)
    np.testing.assert_allclose(scaled[["a", "b", "d"]].T, [[-0.5, -0.5, 0.5, 0.5, np.nan], [0] * 5, [0] * 4 + [np.nan]])
    assert scaled["c"].equals(frame["c"])
    assert frame["a"].max() == 10


def test_a_rare_value_is_not_blown_up():
    assert np.ptp(comparable(np.eye(1000, 1))) == 2


def test_counts_become_unit_rows_and_other_sparse_numbers_are_scaled():
    counts = sparse.csr_array([[3.0, 0, 1], [0, 2, 2]])
    np.testing.assert_allclose((comparable(counts) ** 2).sum(axis=1), 1)
    np.testing.assert_allclose(comparable(counts / 4).toarray(), [[1, 0, 1], [0, 1, 2]])


def test_new_rows_get_the_units_of_the_first_table():
    first = pd.DataFrame({"a": [0, 0, 10, 10], "c": list("xyxy")})
    new = comparable(pd.DataFrame({"a": [25, None], "c": ["z", "x"]}), like=first)
    np.testing.assert_allclose(new["a"], [2, np.nan])
    assert new["c"].tolist() == ["z", "x"]
    with pytest.raises(ValueError, match="columns of `like`"):
        comparable(first[["c", "a"]], like=first)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_words", [None, 4])
def test_some_rows_are_scaled_as_they_were_among_all(container, n_words):
    X = container(np.random.default_rng(0).poisson(0.7, (30, 6)).astype(float))
    assert abs(comparable(X[:3], n_words, like=X) - comparable(X, n_words)[:3]).max() < 1e-12
