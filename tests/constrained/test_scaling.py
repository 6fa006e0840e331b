import numpy as np
import pandas as pd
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
