"""What every imputer promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from ssac.core.errors import SsacError
from ssac.missing import ClosestFitImputer, ClusterImputer, CommonValueImputer, EmptyColumnWarning

nan = np.nan


@pytest.fixture(
    params=[ClusterImputer(), ClosestFitImputer(), ClosestFitImputer("CCF"), CommonValueImputer("CCA")], ids=repr
)
def imputer(request):
    return clone(request.param)


def numbers(n_rows=80, n_columns=8, gaps=0.15):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 2)) @ rng.normal(size=(2, n_columns)) + 0.3 * rng.normal(size=(n_rows, n_columns))
    X[rng.random(X.shape) < gaps] = nan
    return X


def mixed():
    X = numbers(gaps=0)
    frame = pd.DataFrame(
        {
            "real": X[:, 0],
            "single": X[:, 1].astype(np.float32),
            "nullable": pd.array(X[:, 2], dtype="Float64"),
            "count": pd.array((X[:, 3] * 5).round(), dtype="Int16"),
            "flag": pd.array(X[:, 4] > 0, dtype="boolean"),
            "grade": pd.cut(X[:, 5], [-99, -1, 1, 50, 99], labels=["low", "middle", "high", "never"]),
            "word": pd.array(np.where(X[:, 6] > 0, "NA", "None"), dtype="string"),
            "thing": pd.Series(np.where(X[:, 7] > 0, "up", "down"), dtype=object),
            "boxed": pd.Series(X[:, 7], dtype=object),
        }
    )
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.15)
    return frame.assign(serial=2**60 + np.arange(80)).set_axis(np.arange(80) // 2)


def test_a_mixed_frame_keeps_its_form_and_its_known_cells(imputer):
    frame, y = mixed(), np.arange(80) % 2
    filled = imputer.fit_transform(frame, y)
    pd.testing.assert_frame_equal(frame, mixed())
    assert filled.notna().all(axis=None)
    assert filled.dtypes.equals(frame.dtypes)
    assert filled.index.equals(frame.index)
    for name, column in frame.items():
        assert filled[name][column.notna()].equals(column.dropna())
    for name in ("flag", "grade", "word", "thing"):
        assert set(filled[name]) == set(frame[name].dropna())
    assert imputer.n_filled_.tolist() == frame.isna().sum().tolist()


def test_an_unseen_level_stays_and_a_batch_may_lack_the_level_that_it_needs(imputer):
    imputer.fit(pd.DataFrame({"a": ["x", "x", "y"], "b": ["p", "p", "q"], "c": ["u", "u", "v"]}))
    batch = pd.DataFrame({"a": ["new", "x"], "b": pd.Categorical(["other", None]), "c": [nan, nan]})
    assert imputer.transform(batch).to_dict("list") == {"a": ["new", "x"], "b": ["other", "p"], "c": ["u", "u"]}


def test_an_empty_column_is_kept_and_reported(imputer):
    frame = mixed().assign(void=nan, unsaid=pd.Categorical([None] * 80, categories=["a", "b"]))
    with pytest.warns(EmptyColumnWarning, match="'void', 'unsaid'"):
        filled = imputer.fit_transform(frame)
    assert imputer.empty_columns_.tolist() == [10, 11]
    assert filled.isna().sum().tolist() == [0] * 10 + [80, 80]
    assert imputer.n_filled_[-2:].tolist() == [0, 0]
    with pytest.warns(EmptyColumnWarning):
        assert np.isnan(imputer.fit_transform(np.full((3, 2), nan))).all()


def test_gaps_first_seen_after_fitting_and_an_empty_row(imputer):
    X = numbers(gaps=0)
    asked = numbers()[:10]
    asked[0] = nan
    filled = pickle.loads(pickle.dumps(imputer.fit(X))).transform(asked)
    assert ((filled >= X.min(axis=0)) & (filled <= X.max(axis=0))).all()
    assert filled[3:4] == pytest.approx(imputer.transform(asked[3:4]))


@pytest.mark.parametrize(
    ("table", "expected"),
    [([[1], [3], [nan]], [[1], [3], [2]]), ([[5, nan], [nan, 7]], [[5, 7], [5, 7]]), ([[5, 7]], [[5, 7]])],
)
def test_tiny_tables(imputer, table, expected):
    assert imputer.fit_transform(table).tolist() == expected


def test_infinity_is_refused(imputer):
    with pytest.raises(SsacError, match=r"Column 1 .* infinity"):
        imputer.fit([[1, np.inf], [2, nan]])


@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csc_matrix, np.asfortranarray, np.float32])
def test_the_container_comes_back(imputer, container):
    X = np.maximum(numbers(), 0).astype(np.float32).astype(float)
    given = container(X)
    filled = imputer.fit_transform(given)
    assert (type(filled), filled.dtype) == (type(given), given.dtype)
    assert sparse.csr_array(filled).toarray() == pytest.approx(imputer.fit_transform(X), abs=1e-6)


def test_order_and_units_change_nothing(imputer):
    X, rng = numbers(), np.random.default_rng(2)
    expected, rows, columns = imputer.fit_transform(X), rng.permutation(80), rng.permutation(8)
    assert imputer.fit_transform(X[rows][:, columns]) == pytest.approx(expected[rows][:, columns], abs=1e-5)
    units = 10.0 ** np.array([-90, -9, -1, 0, 1, 9, 30, 90])
    assert imputer.fit_transform(X * units + units) / units - 1 == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("left_out", [0.0, nan])
def test_a_frame_of_sparse_columns_is_filled_as_a_dense_one(imputer, left_out):
    frame = pd.DataFrame(numbers().clip(0))
    filled = clone(imputer).fit_transform(frame.astype(pd.SparseDtype(float, left_out)))
    assert filled.sparse.to_dense().to_numpy() == pytest.approx(imputer.fit_transform(frame).to_numpy())
