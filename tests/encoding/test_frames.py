import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.encoding.frames import Columns


def test_a_mixed_frame_becomes_numbers_and_level_codes():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], dtype="Int64"),
            "size": pd.Categorical(["small", "large"], ["small", "medium", "large"]),
            "town": ["NA", None],
            "member": [True, False],
            "boxed": np.array([2.5, None], dtype=object),
        }
    )
    columns = Columns.of(frame, 5)
    assert columns.n_levels.tolist() == [0, 3, 1, 2, 0]
    np.testing.assert_array_equal(columns.encode(frame), [[1, 0, 0, 1, 2.5], [np.nan, 2, np.nan, 0, np.nan]])
    reordered = frame.assign(size=pd.Categorical(["huge", "large"], ["large", "huge"]))
    np.testing.assert_array_equal(columns.encode(reordered)[:, 1], [np.nan, 2])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, pd.DataFrame])
def test_infinity_is_refused_with_its_column(form):
    with pytest.raises(SsacError, match="Column 2 of X holds infinity"):
        Columns(3, {}).encode(form([[0, 1.0, 0], [0, 0, -np.inf]]))


def test_a_number_whose_square_would_overflow_is_refused():
    with pytest.raises(SsacError, match=r"Column 1 of X holds -1.7e\+308, beyond"):
        Columns(2, {}).encode(np.array([[np.nan, -1.7e308]]))


def test_a_sparse_frame_may_leave_out_its_gaps():
    frame = pd.DataFrame({"a": [np.nan, 2.0, 0.0]}).astype(pd.SparseDtype(float))
    np.testing.assert_array_equal(Columns.of(frame, 1).encode(frame)[:, 0], [np.nan, 2, 0])


def test_dates_and_stray_text_are_refused_by_name():
    with pytest.raises(SsacError, match="'when' holds dates"):
        Columns.of(pd.DataFrame({"when": pd.to_datetime(["2020-01-01"])}), 1)
    with pytest.raises(SsacError, match="'age' held no text"):
        Columns(1, {}).encode(pd.DataFrame({"age": ["old"]}))


def test_dates_are_refused_as_objects_and_at_prediction():
    days = pd.to_datetime(["2020-01-01"])
    with pytest.raises(SsacError, match="'when' holds dates"):
        Columns.of(pd.DataFrame({"when": days.date}), 1)
    with pytest.raises(SsacError, match="'when' holds dates"):
        Columns(1, {}).encode(pd.DataFrame({"when": days}))


@pytest.mark.parametrize(
    ("levels", "cells", "codes"),
    [
        (["1", "2", "3+"], [2, 1, 4], [1, 0, np.nan]),
        (["1", "2", "3+"], [2.0, np.nan], [1, np.nan]),
        ([1, 2], ["2", "1.0", "x"], [1, 0, np.nan]),
        ([False, True], ["True", "False"], [1, 0]),
        ([False, True], [1, 0], [1, 0]),
        (["01", "x"], ["1", "01"], [np.nan, 0]),
    ],
)
def test_a_level_is_found_whether_it_was_read_as_text_or_as_a_number(levels, cells, codes):
    np.testing.assert_array_equal(Columns(1, {0: levels}).encode(pd.DataFrame({"a": cells}))[:, 0], codes)


def test_codes_in_place_of_named_levels_are_refused():
    with pytest.raises(SsacError, match="'size' held levels such as 'large'"):
        Columns(1, {0: ["large", "small"]}).encode(pd.DataFrame({"size": [0, 1]}))
