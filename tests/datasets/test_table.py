import numpy as np
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.tables import Table, check_writable, column_kinds, read_table, write_table

WORDS = ["heart", "dose", "trial", "child", "risk"]
COLUMNS = {
    "age": ("numeric", lambda i: 20 + i * 7 % 50),
    "share": ("numeric", lambda i: f"{i}%"),
    "gappy": ("numeric", lambda i: ["NA", "1.5", "", "2"][i % 4]),
    "ID1": ("numeric", lambda i: i * 3),
    "BID": ("numeric", lambda i: i * 3),
    "children": ("nominal", lambda i: ["0", "1", "2", "3", "4+"][i % 5]),
    "zip": ("nominal", lambda i: ["01003", "20500"][i % 2]),
    "region_id": ("nominal", lambda i: i % 3),
    "answer": ("nominal", lambda i: ["Neither agree nor disagree", "Strongly agree with it"][i % 2]),
    "title": ("nominal", lambda i: ["Mr", "Ms"][i % 2]),
    "notes": ("text", lambda i: " ".join(WORDS[i // 5**k % 5] for k in range(4))),
    "seen": ("date", lambda i: f"{i % 28 + 1}/02/2024"),
    "born": ("date", lambda i: f"March {i % 28 + 1} 1990"),
    "stamp": ("date", lambda i: f"2024-01-01T10:{i:02}:00Z"),
    "pubmedID": ("identifier", lambda i: 10_000 + i * i),
    "patient_id": ("identifier", lambda i: f"P{i}"),
    "patient": ("identifier", lambda i: 500 + 2 * i),
    "barcode": ("identifier", lambda i: f"00{i}"),
    "name": ("identifier", lambda i: f"A{i} B{i}"),
    "unused": ("empty", lambda i: ""),
}


@pytest.fixture
def survey(saved):
    rows = [",".join(str(cell(i)) for _, cell in COLUMNS.values()) for i in range(40)]
    return read_table(saved("\n".join([",".join(COLUMNS), *rows])))


def test_kinds(survey):
    found = dict(zip(survey.names, column_kinds(survey), strict=True))
    assert found == {name: kind for name, (kind, _) in COLUMNS.items()}


def test_kinds_can_be_overridden(survey):
    assert column_kinds(survey, {"AGE": "nominal"})[0] == "nominal"
    with pytest.raises(SsacError, match="Did you mean 'nominal'"):
        column_kinds(survey, {"age": "nominl"})


def test_a_word_far_down_is_found(saved, refusal):
    assert "row 3002, column 'x'" in refusal(saved("x\n" + "".join(f"{i}.5\n" for i in range(3000)) + "oops\n"))


def test_frame_has_categories_in_file_order(survey):
    frame = survey.frame([6, 0], column_kinds(survey))
    assert frame.columns.tolist() == ["zip", "age"]
    assert frame.iloc[1].tolist() == ["20500", 27]
    assert frame["zip"].cat.categories.tolist() == ["01003", "20500"]


def test_repeated_names(saved, tmp_path):
    text = "TP53,label,TP53,TP53 (2)\n1,a,2,3\n"
    table = read_table(saved(text))
    assert table.names == ["TP53", "label", "TP53 (3)", "TP53 (2)"]
    with pytest.raises(SsacError, match="columns 1 and 3 are each named 'TP53'"):
        table.find("TP53")
    with pytest.raises(SsacError, match="Did you mean 'label'"):
        table.find("lable")
    write_table(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == text


@pytest.mark.parametrize(
    ("cells", "codes", "levels"),
    [
        ([" Yes", "yes", "yes ", "NO", "?", ""], [1, 1, 1, 0, -1, -1], ["NO", "yes"]),
        (["-1", "0", "None"], [0, 1, 2], ["-1", "0", "None"]),
        (["1.0", "1", "1", "0", "NA"], [1, 1, 1, 0, -1], ["0", "1"]),
        (["NA", "EU"], [1, 0], ["EU", "NA"]),
        (["caf\u00e9", "cafe\u0301"], [0, 0], ["caf\u00e9"]),
        (["1.1", "1.10"], [0, 1], ["1.1", "1.10"]),
    ],
)
def test_levels(cells, codes, levels):
    found, names = Table.of({"y": cells}).codes(0)
    assert (found.tolist(), names) == (codes, levels)


def test_gap_codes_match_any_spelling_and_stay_in_the_output(saved, tmp_path):
    text = "x,y\n-99.0,refused\n2,a\n-99,-99\n"
    table = read_table(saved(text), gaps=["-99", "Refused"])
    assert np.isnan(table.numbers([0])).ravel().tolist() == [True, False, True]
    assert table.codes(1)[0].tolist() == [-1, 0, -1]
    write_table(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == text


def test_transposed(saved):
    table = read_table(saved("s1\ts2\nTP53\t1\t2\nMYC\t3\t4\nTP53\t5\t6\n", "genes.tsv")).transposed()
    assert table.names == ["id", "TP53", "MYC", "TP53 (2)"]
    assert table.text(0).tolist() == ["s1", "s2"]
    assert table.numbers([1, 2, 3]).tolist() == [[1, 3, 5], [2, 4, 6]]


def test_edits_leave_the_original(saved):
    table = read_table(saved("a,p,b\nx,old,1\ny,old,2\n"))
    edited = table.with_columns({"q": [None, "z"], "p": [1, 2]}).without([2]).take(np.array([1]))
    assert {name: edited.text(j).tolist() for j, name in enumerate(edited.names)} == {
        "a": ["y"],
        "p": ["2"],
        "q": ["z"],
    }
    assert table.text(1).tolist() == ["old", "old"]


def test_unknown_output_format():
    with pytest.raises(SsacError, match=r"end the name in \.csv"):
        check_writable("out.yaml")
