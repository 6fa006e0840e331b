import json
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ssac.datasets.tables import column_kinds, read_table, write_table


def test_parquet_keeps_its_types(tmp_path, meaning):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], "Int64"),
            "x": np.array([0.1, np.nan, 2], np.float32),
            "level": pd.Categorical(["a", None, "b"]),
            "code": ["1", "2", None],
            "flag": [True, False, True],
            "seen": pd.to_datetime(["2024-01-02"] * 3),
            "tags": [["a"], [], ["b", "c"]],
        }
    )
    frame.to_parquet(tmp_path / "in.parquet")
    kinds = [kind for kind, _ in meaning(tmp_path / "in.parquet").values()]
    assert kinds == ["numeric", "numeric", "nominal", "numeric", "nominal", "date", "identifier"]
    fills = {0: ([1], [2.0]), 1: ([1], [0.5]), 2: ([1], ["b"])}
    write_table(read_table(tmp_path / "in.parquet").filled(fills), tmp_path / "out.parquet")
    frame.loc[1, ["n", "x", "level"]] = [2, 0.5, "b"]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame)


def test_parquet_gets_numbers_where_no_spelling_is_lost(saved, tmp_path):
    write_table(read_table(saved("n,x,price\n1,0.5,3.50\n2,,4.25\n")), tmp_path / "out.parquet")
    assert [dtype.kind for dtype in pd.read_parquet(tmp_path / "out.parquet").dtypes] == ["i", "f", "O"]


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(3),
        pd.RangeIndex(1000, 1006, 2, name="patient"),
        pd.Index([7, 3, 4]),
        pd.Index([0.5, 0.1, 0.2], name="dose"),
        pd.MultiIndex.from_arrays([["a", "a", "b"], [5, 1, 5]], names=["site", "visit"]),
    ],
)
def test_pandas_reads_back_its_index_and_types_after_edits(index, tmp_path):
    frame = pd.DataFrame(
        {
            " n ": pd.array([1, None, 3], "UInt8"),
            "grade": pd.Categorical(["low", None, "low"], ["low", "unused", "high"], ordered=True),
            "price": [Decimal("1.50"), None, Decimal("2.25")],
            "seen": pd.to_datetime(["2024-01-02"] * 3).tz_localize("Asia/Tokyo"),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "flag": pd.array([True, None, False], "boolean"),
            "label": np.nan,
            "predicted": pd.array([1, None, 0], "Int16"),
            "confidence": ["old"] * 3,
        },
        index,
    )
    frame.to_parquet(tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    fills = {"n": 2.4, "grade": "high", "price": 1.75, "flag": "true", "label": "sick"}
    table = table.filled({table.find(name): ([1], [value]) for name, value in fills.items()})
    table.columns[-2] = replace(table.columns[-2], header="predicted (input)")
    added = {"confidence": np.array([0.5, 1, 1]), "label_next": np.ma.masked_equal([1, 0, 2], 0)}
    write_table(table.with_columns(added), table.path)

    frame.iloc[1, [0, 1, 2, 5]] = [2, "high", Decimal("1.75"), True]
    frame = frame.rename(columns={"predicted": "predicted (input)"}).assign(
        label=[None, "sick", None], confidence=[0.5, 1, 1], label_next=pd.array([1, None, 2], "Int64")
    )
    pd.testing.assert_frame_equal(pd.read_parquet(table.path), frame, check_index_type=True)


@pytest.mark.parametrize("values", [pd.RangeIndex(1000, 1003), [0.5, 0.25, 9]])
def test_an_index_is_an_identifier_and_integer_categories_are_nominal(values, tmp_path):
    index = pd.Index(values, name="dose")
    pd.DataFrame({"arm": pd.Categorical([10, 20, 10]), "x": [10, 20, 10]}, index).to_parquet(tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    assert (table.names, column_kinds(table)) == (["dose", "arm", "x"], ["identifier", "nominal", "numeric"])
    assert table.columns[0].cells.to_pylist() == list(values)
    write_table(table, tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(pq.read_table(table.path), check_metadata=True)


def test_numbered_columns_take_a_named_one(tmp_path):
    pd.DataFrame(np.eye(2)).to_parquet(tmp_path / "in.parquet")
    write_table(read_table(tmp_path / "in.parquet").with_columns({"p": [1, 2]}), tmp_path / "out.parquet")
    assert list(pd.read_parquet(tmp_path / "out.parquet")) == ["0", "1", "p"]


@pytest.mark.parametrize("compression", ["zstd", "none", "lz4", "gzip"])
def test_arrow_types_metadata_and_compression_survive_fills(compression, tmp_path):
    fields = [("view", pa.string_view()), ("large", pa.large_string()), pa.field("x", pa.float32(), True, {"u": "kg"})]
    schema = pa.schema(fields, {"study": "7"})
    content = pa.table([["a", None], ["b", None], [0.1, None]], schema)
    pq.write_table(content, tmp_path / "in.parquet", compression=compression)
    fills = {0: ([1], ["a"]), 1: ([1], ["b"]), 2: ([1], [0.3])}
    write_table(read_table(tmp_path / "in.parquet").filled(fills), tmp_path / "out.parquet")
    before, after = (pq.ParquetFile(pa.py_buffer((tmp_path / f"{n}.parquet").read_bytes())) for n in ("in", "out"))
    assert after.read().equals(pa.table([["a", "a"], ["b", "b"], [0.1, 0.3]], schema))
    assert after.schema_arrow.equals(before.schema_arrow, check_metadata=True)
    assert after.metadata.row_group(0).column(0).compression == before.metadata.row_group(0).column(0).compression


def test_polars_reads_back_its_types(tmp_path):
    pl = pytest.importorskip("polars")
    types = {"e": pl.Enum(["z", "y", "x"]), "c": pl.Categorical, "s": pl.String, "n": pl.Int8, "d": pl.Decimal(5, 2)}
    rows = [("x", "a", "t", 1, Decimal("1.50")), (None,) * 5]
    pl.DataFrame(rows, types, orient="row").write_parquet(tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    fills = {j: ([1], [value]) for j, value in enumerate(["y", "a", "t", 2.0, 0.25])}
    write_table(table.filled(fills), tmp_path / "out.parquet")
    found = pl.read_parquet(tmp_path / "out.parquet")
    assert found.schema == pl.read_parquet(table.path).schema
    assert found.rows() == [rows[0], ("y", "a", "t", 2, Decimal("0.25"))]
    write_table(table.filled({0: ([1], ["new"])}), tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["e"].to_list() == ["x", "new"]


@pytest.mark.parametrize("note", ["{", "[]", json.dumps({"columns": [1], "index_columns": []})])
def test_damaged_pandas_metadata_is_passed_over(note, tmp_path, meaning):
    pq.write_table(pa.table({"x": [0.5, 2]}, metadata={"pandas": note}), tmp_path / "in.parquet")
    assert meaning(tmp_path / "in.parquet") == {"x": ("numeric", [0.5, 2])}
