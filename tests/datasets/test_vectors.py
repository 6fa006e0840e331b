import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.source import Source
from ssac.datasets.tables import Table, column_kinds, read_table, write_table

VECTORS = np.random.default_rng(0).normal(size=(30, 24)).round(4)
SPELLINGS = {
    "list": lambda v: str(v.tolist()),
    "numpy": str,
    "repr": repr,
    "numpy scalars": lambda v: str(list(v)),
    "strings": lambda v: str(list(map(str, v))),
    "one row": lambda v: str([v.tolist()]),
    "tuple": lambda v: str(tuple(v.tolist())),
    "postgres": lambda v: "{" + ",".join(map(str, v)) + "}",
    "spaces": lambda v: " ".join(map(str, v)),
    "commas": lambda v: ",".join(map(str, v)),
    "semicolons": lambda v: ";".join(map(str, v)),
    "decimal commas": lambda v: "; ".join(map(str, v)).replace(".", ","),
}


def kind_of(cells):
    return column_kinds(Table.of({"a": cells}))[0]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_list_in_a_cell(saved, spelling, separator):
    cells, expected = [SPELLINGS[spelling](vector) for vector in VECTORS], VECTORS.copy()
    cells[3], cells[7], expected[[3, 7]] = "", "NA", np.nan
    table = read_table(saved(pd.DataFrame({"emb": cells, "label": ["a", "b"] * 15}).to_csv(index=False, sep=separator)))
    assert column_kinds(table) == ["vector", "nominal"]
    np.testing.assert_array_equal(table.vectors(0), expected)


@pytest.mark.parametrize("extension", ["parquet", "csv", "xlsx", "arff"])
@pytest.mark.parametrize("cell_type", [pa.list_(pa.float64()), pa.large_list(pa.float32()), pa.list_(pa.float32(), 24)])
def test_parquet_lists_in_any_output(tmp_path, cell_type, extension):
    cells = pa.array([*VECTORS.tolist()[:5], None, *VECTORS.tolist()[5:]], cell_type)
    try:
        pq.write_table(pa.table({"emb": cells, "x": range(31)}), tmp_path / "in.parquet", row_group_size=8)
    except pa.ArrowNotImplementedError:
        pytest.skip("this pyarrow can't write a gap among lists of a fixed size")
    write_table(read_table(tmp_path / "in.parquet"), out := tmp_path / f"out.{extension}")
    table = read_table(out)
    assert column_kinds(table)[0] == "vector"
    np.testing.assert_allclose(table.vectors(0), np.insert(VECTORS, 5, np.nan, axis=0), rtol=1e-6)


@pytest.mark.parametrize(
    "spell",
    [
        lambda i: ["1,3,4", "2,3,5", "1,2,6"][i % 3],
        lambda i: f"2024 {i % 12 + 1} {i % 28 + 1}",
        lambda i: f"{i},5",
        lambda i: f"1,{i + 100}.25",
        lambda i: f"1.{i + 100},25",
        lambda i: f"1 {i + 100},25",
        lambda i: f"020 7946 {i:04}",
        lambda i: f"({i % 3}.5, {i % 3 + 1}.5]",
        lambda i: f"[{i % 3}.5, {i % 3 + 1}.5)",
        lambda i: str(list(range(i, i + 1 + i % 4))),
        lambda i: list(range(i, i + 1 + i % 4)),
        lambda i: [0.5] * (i + 1),
        lambda i: ["red", "blue"],
    ],
)
def test_what_is_no_vector(spell):
    assert kind_of([spell(i) for i in range(40)]) != "vector"


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[0.5, 1.5]", "2 numbers, and other rows have 24"),
        (str(np.arange(2000) / 7), "cut short by '...'"),
        (str([*VECTORS[0, 1:].tolist(), np.inf]), "'inf' is not a finite number"),
        ("failed", "'failed' is not"),
    ],
)
def test_a_bad_vector_is_named(cell, cause):
    table = Table.of({"emb": [cell if row == 4 else str(vector.tolist()) for row, vector in enumerate(VECTORS)]})
    assert column_kinds(table) == ["vector"]
    with pytest.raises(SsacError, match=f"row 6, column 'emb': .*{cause}"):
        table.vectors(0)


def test_the_user_names_a_vector(saved):
    source = Source(saved("a;b\n" + "1 2 3;x\n4 5 6;y\n" * 5), vector=("a",))
    table = source.read()
    assert (column_kinds(table)[0], source.kinds(table)) == ("nominal", {0: "vector"})
    assert table.vectors(0)[:2].tolist() == [[1, 2, 3], [4, 5, 6]]


def test_columns_in_memory():
    columns = {
        "matrix": ("vector", VECTORS),
        "arrays": ("vector", pd.Series([np.nan, *VECTORS[1:]])),
        "two precisions": ("vector", pd.Series([VECTORS[0].astype("f4"), None, *VECTORS[2:]])),
        "flag": ("nominal", VECTORS[:, 0] > 0),
        "category": ("nominal", pd.Series(pd.Categorical([1, 2, 3] * 10))),
        "words": ("nominal", pd.Series(["a", "b", None] * 10, dtype="string")),
        "mixed": ("nominal", pd.Series(["a", 1, pd.NA] * 10)),
        "day": ("date", [datetime.date(2024, 1, day + 1) for day in range(30)]),
        "time": ("date", pd.Series(pd.date_range("2024", periods=30))),
        "x": ("numeric", pd.Series([None, *VECTORS[1:, 0]], dtype="Float64")),
        "nothing": ("empty", [None] * 30),
    }
    table = Table.of({name: values for name, (_, values) in columns.items()})
    assert column_kinds(table) == [kind for kind, _ in columns.values()]
    for j in range(3):
        np.testing.assert_array_equal(table.vectors(j)[2:], VECTORS[2:])
