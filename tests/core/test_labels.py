import numpy as np
import pandas as pd
import polars as pl
import pytest

from ssac.core.errors import SsacError
from ssac.core.labels import decode_labels, encode_labels


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([7, -1, 3], [3, 7]),
        ([7.0, np.nan, 3.0], [3, 7]),
        ([7, None, 3], [3, 7]),
        (["b", -1, "a"], ["a", "b"]),
        (["b", np.nan, "a"], ["a", "b"]),
        (["b", "", "a"], ["a", "b"]),
        (np.array(["b", "", "a"]), ["a", "b"]),
        (np.array(["b", np.nan, "a"]), ["a", "b"]),
        (np.array([b"b", b"", b"a"]), [b"a", b"b"]),
        (np.array(["b", "", "a"], dtype=np.dtypes.StringDType()), ["a", "b"]),
        (np.ma.masked_equal([7, 5, 3], 5), [3, 7]),
        (pl.Series([7, None, 3]), [3, 7]),
        (pl.Series([True, None, False]), [False, True]),
        ([True, None, False], [False, True]),
        (pd.array([7, pd.NA, 3], dtype="Int64"), [3, 7]),
        (pd.Series(["b", None, "a"], dtype="string"), ["a", "b"]),
        (pd.Categorical(["b", None, "a"], ["unused", "b", "a"]), ["a", "b"]),
    ],
)
def test_every_marker_means_no_label(y, classes):
    found, codes = encode_labels(y)
    assert (found.tolist(), codes.tolist()) == (classes, [1, -1, 0])
    assert decode_labels(found, codes).tolist() == [classes[1], -1, classes[0]]


def test_minus_one_is_a_class_when_asked_or_when_it_is_text_among_numerals():
    assert encode_labels([1, -1, None], unlabeled=None)[1].tolist() == [1, 0, -1]
    assert encode_labels(["0", "-1", "2"])[0].tolist() == ["-1", "0", "2"]
    assert encode_labels(["x", "?", "y"], unlabeled="?")[1].tolist() == [0, -1, 1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, -1, 1], "unlabeled=None"),
        (np.array(["cat", -1, "dog"]), "unlabeled='-1'"),
        (["cat", 2], "mixes text and numbers"),
        ([0.5, 1.0], "continuous"),
        (None, "requires y"),
    ],
)
def test_doubtful_labels_are_refused(y, message):
    with pytest.raises(SsacError, match=message):
        encode_labels(y)
