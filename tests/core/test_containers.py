import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from ssac import AttributeClusterer, LabeledKFold
from ssac.classifiers import NaiveBayes
from ssac.constrained import comparable
from ssac.core.containers import as_table
from ssac.core.errors import SsacError
from ssac.encoding.frames import read_matrix
from ssac.missing import CommonValueImputer
from ssac.stats import compare

TEXT = [["1.5", "None", "1_2"], ["nan", "", "3"], [" 2e1", "NA", "nan"], ["?", "nan", "3"]]


@pytest.mark.parametrize("dtype", [None, str, bytes, object, np.dtypes.StringDType()])
def test_in_an_array_of_text_each_column_is_numbers_or_words(dtype):
    columns, matrix = read_matrix(as_table(TEXT if dtype is None else np.array(TEXT, dtype=dtype)))
    assert columns.levels == {1: ["NA", "None"], 2: ["1_2", "3"]}
    np.testing.assert_array_equal(matrix, [[1.5, 1, 0], [np.nan, np.nan, 1], [20, 0, np.nan], [np.nan, np.nan, 1]])


def test_numerals_beside_real_numbers_are_levels_as_in_a_frame():
    assert read_matrix(as_table([[1.5, "02139", True], [pd.NA, "10001", False]]))[0].n_levels.tolist() == [0, 2, 2]


def test_new_text_is_read_as_in_fit():
    imputer = CommonValueImputer().fit(np.array([["1", "01"], ["2", "3+"], ["6", "3+"]]))
    assert imputer.transform(np.array([["None", "01"], ["?", ""]])).tolist() == [["3.0", "01"], ["3.0", "3+"]]
    with pytest.raises(SsacError, match="Column 0 held no text"):
        imputer.transform(np.array([["many", "01"]]))


@pytest.mark.parametrize("dtype", [str, bytes, object, np.dtypes.StringDType()])
def test_an_array_of_text_keeps_its_spellings_and_widens_for_fills(dtype):
    X = np.array([["01", "a"], ["", "a"], ["2.", ""]], dtype=dtype)
    filled = CommonValueImputer().fit_transform(X)
    assert filled.dtype.kind == X.dtype.kind
    assert filled.tolist() == np.array([["01", "a"], ["1.5", "a"], ["2.", "a"]], dtype=dtype).tolist()


@pytest.mark.parametrize("dtype", [int, float])
def test_a_masked_cell_is_a_gap(dtype):
    X = np.ma.masked_equal(np.array([[1], [-999], [2]], dtype=dtype), -999)
    assert CommonValueImputer().fit_transform(X).tolist() == [[1], [1.5], [2]]


@pytest.mark.parametrize("convert", [pl.DataFrame, pl.DataFrame.to_arrow], ids=["polars", "arrow"])
def test_filling_keeps_the_types_and_known_cells_of_a_frame(convert):
    def frame(gap):
        return pl.DataFrame(
            [
                pl.Series("count", [1, gap(2), 2, 2], pl.Int8),
                pl.Series("large", [2**60 + 1, gap(0), -(2**60) - 1, 0]),
                pl.Series("real", [1, gap(2) or np.nan, 3, gap(2)], pl.Float32),
                pl.Series("price", ["1.10", gap("1.20"), "1.30", "1.20"]).cast(pl.Decimal(10, 2)),
                pl.Series("flag", [True, gap(True), False, True]),
                pl.Series("word", ["b", gap("b"), "", "b"]),
                pl.Series("level", ["z", gap("a"), "a", "a"], pl.Categorical),
                pl.Series("size", ["low", gap("high"), "high", "high"], pl.Enum(["low", "mid", "high"])),
            ]
        )

    X = convert(frame(lambda value: None))
    filled = CommonValueImputer().fit_transform(X)
    assert filled.schema == X.schema
    assert_frame_equal(pl.DataFrame(filled), frame(lambda value: value), check_exact=True, categorical_as_str=True)


@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_a_batch_whose_columns_are_all_null_is_filled(convert):
    imputer = CommonValueImputer().fit(convert({"n": [1.0, 2.0], "w": ["a", "a"]}))
    assert pl.DataFrame(imputer.transform(convert({"n": [None], "w": [None]}))).rows() == [(1.5, "a")]


def test_selection_from_an_array_gives_levels_and_not_their_codes():
    X = pd.DataFrame({0: pd.Categorical([10, 30, 10, 20]), 1: [1.0, 2, 4, 3]})
    clusterer = AttributeClusterer(2).fit(X)
    np.testing.assert_array_equal(clusterer.transform(X.to_numpy(float)), clusterer.transform(X).to_numpy(float))


@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_rank_tests_keep_the_names_of_methods(convert):
    result = compare(convert({"a": [0.9, 0.8, 0.7, 0.9, 0.4], "b": [0.7, 0.6, 0.5, 0.8, 0.5]}))
    assert result.ranks.to_dict() == {"a": 1.2, "b": 1.8}


def test_scores_and_folds_refuse_rows_that_do_not_pair():
    X, y = pd.DataFrame({"a": [1.0, 2, 8, 9]}), pd.Series([0, 0, 1, 1])
    model = NaiveBayes().fit(X, y)
    assert model.score(X.set_axis(range(10, 14)), y) == 1
    with pytest.raises(SsacError, match="index of y"):
        model.score(X[::-1], y)
    with pytest.raises(SsacError, match="index of sample_weight"):
        model.score(X, y, sample_weight=(y + 1)[::-1])
    with pytest.raises(SsacError, match="weight of zero"):
        model.score(X, [0, 0, 1, -1], sample_weight=[0, 0, 0, 1])
    with pytest.raises(SsacError, match="index of y"):
        next(LabeledKFold(2).split(X[::-1], y))
    with pytest.raises(SsacError, match="samples: 3 and 4"):
        next(LabeledKFold(2).split(X[:3], y))


def test_the_index_that_an_arrow_table_holds_is_no_attribute():
    X = pa.table(pd.DataFrame({"a": [1.0, None, 3]}, index=pd.Index([7, 5, 9], name="id"))).select(["id", "a"])
    imputer = CommonValueImputer()
    assert imputer.fit_transform(X).to_pydict() == {"id": [7, 5, 9], "a": [1, 2, 3]}
    assert imputer.feature_names_in_.tolist() == ["a"]
    assert AttributeClusterer().fit_transform(X).column_names == ["a"]
    assert comparable(X)["id"] == X["id"]


def test_a_lazy_frame_is_refused_with_the_remedy():
    with pytest.raises(SsacError, match="collect"):
        CommonValueImputer().fit(pl.LazyFrame({"a": [1.0]}))
