import datetime
from itertools import product

import arff
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rispy

from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table, write_table

FORMATS = ["csv", "tsv", "arff", "xlsx", "parquet", "ris", "parquet.gz", "xlsx.zip"]
CELLS = {
    "zip": ["01003", "20500", "01003", "20500"],
    "price": ["3.50", "", "-2", "0.125"],
    "region": ["NA", "it's {a}, 5%", "NA", "=1+1"],
    "decision": ["", "", "", ""],
}
ARFF = r"""% A comment
@RELATION 'a b'  % another
@attribute	'the count' integer [0,9]
@attribute seen date "yyyy-MM-dd HH:mm"
@attribute size real[0.5, 2]
@attribute kind{ 'it\'s', plain , '50%' }
@inputs the count, size
@outputs kind

@data
1.5, '2024-01-02 10:00' ,3.50,'it\'s' % trailing
% between
?,?,2,plain ,
7,"2024-03-04 11:30",?,'50%'
"""
SPARSE = """@relation r
@attribute a numeric
@attribute b {0,1}
@attribute class {x,y}
@data
{0 2.50,2 y}
{1 1}
{}
{0 ?,2 ?}
"""
RIS = """Provider: a library

TY  - JOUR
T1  - Heart trial
AU  - A, B
AU  - C, D
N2  - First line
  and its second
UR  - https://example.org/a;b
N1  - ASReview_relevant
ZZ  - kept
ER  -

TY  - BOOK
TI  - Dose study
C1  - exclude
"""


def cells_of(path):
    table = read_table(path)
    return {name: table.spelt(j).to_pylist() for j, name in enumerate(table.names)}


@pytest.mark.parametrize(("first", "second"), list(product(FORMATS, FORMATS[:6])))
def test_cells_survive_any_two_formats(first, second, tmp_path):
    pd.DataFrame(CELLS).to_csv(tmp_path / "in.csv", index=False)
    write_table(read_table(tmp_path / "in.csv"), tmp_path / f"one.{first}")
    write_table(read_table(tmp_path / f"one.{first}"), tmp_path / f"two.{second}")
    found = cells_of(tmp_path / f"two.{second}")
    assert {name: found[name] for name in CELLS} == CELLS


@pytest.mark.parametrize("extension", FORMATS[:6])
def test_decimal_commas_keep_their_value_in_any_format(extension, saved, meaning, tmp_path):
    table = read_table(saved("x;y\n1,5;a\n2,125;a\n")).with_columns({"p": np.array([0.25, 1.125])})
    write_table(table, tmp_path / f"out.{extension}")
    found = meaning(tmp_path / f"out.{extension}")
    assert (found["x"], found["p"]) == (("numeric", [1.5, 2.125]), ("numeric", [0.25, 1.125]))


@pytest.mark.parametrize("text", [ARFF, "\ufeff" + ARFF.replace("\n", "\r\n")])
def test_arff_forms(text, saved, meaning, tmp_path):
    expected = {
        "the count": ("numeric", [1.5, None, 7]),
        "seen": ("date", ["2024-01-02 10:00", "", "2024-03-04 11:30"]),
        "size": ("numeric", [3.5, 2, None]),
        "kind": ("nominal", ["it's", "plain", "50%"]),
    }
    assert meaning(saved(text, "in.arff")) == expected
    write_table(read_table(tmp_path / "in.arff"), tmp_path / "out.arff")
    assert meaning(tmp_path / "out.arff") == expected


def test_keel_file(saved, meaning):
    text = "@relation r\n@attribute x real [0, 9]\n@attribute c {a, b}\n@inputs x\n@outputs c\n@data\n1, a\n<null>, b\n"
    assert meaning(saved(text, "keel.dat")) == {"x": ("numeric", [1, None]), "c": ("nominal", ["a", "b"])}


def test_sparse_arff_stays_sparse_and_an_omitted_class_is_the_first(saved, meaning, tmp_path):
    table = read_table(saved(SPARSE, "in.arff"))
    assert meaning(table.path)["class"] == ("nominal", ["y", "x", "x", None])
    assert table.numbers([0, 1]).format == "csr"
    write_table(table.with_columns({"p": np.array([0.5, 0, 1, np.nan])}), tmp_path / "out.arff")
    assert "{0 2.50,2 y,3 0.5}" in (tmp_path / "out.arff").read_text()
    assert arff.loads((tmp_path / "out.arff").read_text())["data"] == [
        [2.5, "0", "y", 0.5],
        [0, "1", "x", 0],
        [0, "0", "x", 1],
        [None, "0", None, None],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (SPARSE.replace("{1 1}", "{99999999999999999999 1}"), "line 7 does not have the 3 declared"),
        (SPARSE.replace("{1 1}", "{3 ?}"), "line 7 does not have the 3 declared"),
        (SPARSE.replace("{1 1}", "1,1,x"), "line 7: sparse and dense"),
        (SPARSE.replace("2 y", "2 z"), "line 6, column 'class': 'z' is not a declared level"),
        (SPARSE.replace("{1 1}", "{0 x}"), "line 7, column 'a': 'x' is not a number"),
        (SPARSE.replace("numeric", "relational"), "line 2: the type"),
        (ARFF + "1,2\n", "line 15 does not have the 4 declared"),
        (ARFF + "1,a b,2,plain\n", "line 15 is not an ARFF row"),
    ],
)
def test_arff_faults(text, message, saved, refusal):
    assert message in refusal(saved(text, "in.arff"))


@pytest.mark.parametrize("name", ["autos", "colic", "hepatitis", "labor", "soybean", "vote"])
def test_real_arff_agrees_with_liac_arff_both_ways(name, real_data, meaning, tmp_path):
    path = real_data / "arff" / f"{name}.arff"
    expected = arff.loads(path.read_text())["data"]
    assert [list(row) for row in zip(*(values for _, values in meaning(path).values()), strict=True)] == expected
    write_table(read_table(path), tmp_path / "out.arff")
    assert arff.loads((tmp_path / "out.arff").read_text())["data"] == expected


def test_ris_keeps_every_line_and_takes_new_columns(saved, tmp_path):
    table = read_table(saved(RIS, "in.ris"))
    cells = cells_of(table.path)
    assert cells["title"] == ["Heart trial", "Dose study"]
    assert cells["abstract"] == ["First line and its second", ""]
    assert cells["authors"] == ["A, B; C, D", ""]
    assert (cells["included"], cells["custom1"]) == (["1", ""], ["", "exclude"])
    write_table(table.with_columns({"confidence": np.array([0.5, 1])}), tmp_path / "out.ris")
    text = (tmp_path / "out.ris").read_text()
    assert {line for line in RIS.splitlines()[2:] if not line.startswith("ER")} <= set(text.splitlines())
    assert cells_of(tmp_path / "out.ris") == cells | {"confidence": ["0.5", "1"]}
    assert [record["type_of_reference"] for record in rispy.loads(text)] == ["JOUR", "BOOK"]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    day = datetime.datetime(2024, 1, 2)
    for row in [
        ["Survey"],
        [],
        ["zip", "share", "seen", "code"],
        [1003, 0.255, day, "12"],
        [],
        [20500, None, day, "=A1"],
    ]:
        sheet.append(row)
    sheet["A4"].number_format = sheet["A6"].number_format = "00000"
    sheet["B4"].number_format = "0.0%"
    sheet["D6"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def test_xlsx_keeps_types_and_formats(workbook, tmp_path):
    assert cells_of(workbook) == {
        "zip": ["01003", "20500"],
        "share": ["0.255", ""],
        "seen": ["2024-01-02"] * 2,
        "code": ["12", "=A1"],
    }
    write_table(read_table(workbook).filled({1: ([1], [0.5])}), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Data"]
    day = datetime.datetime(2024, 1, 2)
    assert list(sheet.values)[1:] == [(1003, 0.255, day, "12"), (20500, 0.5, day, "=A1")]
    assert (sheet["A2"].number_format, sheet["B2"].number_format, sheet["D3"].data_type) == ("00000", "0.0%", "s")


def test_xlsx_sheets(workbook, refusal):
    with pytest.raises(SsacError, match="lose its other sheets"):
        write_table(read_table(workbook), workbook)
    book = openpyxl.load_workbook(workbook)
    book.copy_worksheet(book["Data"])
    book.save(workbook)
    assert "--sheet: 'Data', 'Data Copy'" in refusal(workbook)
    assert read_table(workbook, sheet="data copy").n_rows == 2


@pytest.mark.parametrize("cell", ["bell\a", "x" * 40_000], ids=["control", "long"])
def test_xlsx_refuses_text_that_it_would_change(cell, saved, tmp_path):
    with pytest.raises(SsacError, match="row 2, column 'b'"):
        write_table(read_table(saved(f"a,b\n1,{cell}\n")), tmp_path / "out.xlsx")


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
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame.astype({"n": "int64"}))


def test_parquet_gets_numbers_where_no_spelling_is_lost(saved, tmp_path):
    write_table(read_table(saved("n,x,price\n1,0.5,3.50\n2,,4.25\n")), tmp_path / "out.parquet")
    assert [dtype.kind for dtype in pd.read_parquet(tmp_path / "out.parquet").dtypes] == ["i", "f", "O"]
