from dataclasses import replace

import arff
import numpy as np
import pytest

from ssac.datasets.tables import read_table, write_table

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
        (SPARSE.replace("{1 1}", "{1 1,1 0}"), "line 7 does not have the 3 declared"),
        (SPARSE.replace("{1 1}", "{1 1"), "line 7 does not have the 3 declared"),
        (SPARSE.replace("@data\n", "@data "), "line 5 holds more than @data"),
        (SPARSE.replace("2 y", "2 z"), "line 6, column 'class': 'z' is not a declared level"),
        (SPARSE.replace("{1 1}", "{0 x}"), "line 7, column 'a': 'x' is not a number"),
        (SPARSE.replace("numeric", "relational"), "line 2: the type"),
        (ARFF + "1,2\n", "line 15 does not have the 4 declared"),
        (ARFF + "1,a b,2,plain\n", "quote each value that holds a space"),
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


HEAD = "@relation r\n@attribute n numeric\n@attribute c {x y}\n@attribute s string\n@data\n"


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("1\tx\tword", ["1", "x", "word"]),
        ("1  y 'two words'", ["1", "y", "two words"]),
        (",1,,x, a\u00a0b,", ["1", "x", "a\u00a0b"]),
        ("1,,", ["1", "", ""]),
        ("{0 1, 1 y, 2 w,}", ["1", "y", "w"]),
        ("{0 1 2 w} {0.5}", ["1", "x", "w"]),
        ("1,x,w\n{}", ["1", "x", "w"]),
        (r"1,x,'C:\data\\new\tA\101\''", ["1", "x", "C:data\\new\tAA'"]),
        ("""1,x,"it's {5%}" % why""", ["1", "x", "it's {5%}"]),
        ("1,x,'open", ["1", "x", "open"]),
    ],
)
def test_rows_are_cut_as_weka_cuts_them(row, cells, saved):
    table = read_table(saved(f"{HEAD}{row}\n", "in.arff"))
    assert [table.spelt(j)[0].as_py() for j in range(3)] == cells
    assert table.columns[1].levels == ("x", "y")


def test_an_open_quote_does_not_swallow_an_added_column(saved, cells_of):
    table = read_table(saved(f"{HEAD}1,x,'open\n", "in.arff"))
    write_table(table.with_columns({"p": [0.5]}), table.path)
    assert cells_of(table.path) == {"n": ["1"], "c": ["x"], "s": ["open"], "p": ["0.5"]}


def test_a_quoted_question_mark_is_a_level(saved, meaning, tmp_path):
    table = read_table(saved("@relation r\n@attribute c {'?',a}\n@data\n'?'\n?\na\n", "in.arff"))
    for written in (table, table.take(np.arange(3))):
        write_table(written, tmp_path / "out.arff")
        assert meaning(tmp_path / "out.arff") == {"c": ("nominal", ["?", None, "a"])}


def test_only_the_changes_differ_from_the_input(saved, tmp_path):
    text = """% Source: a survey
@RELATION 'my data'
@ATTRIBUTE id INTEGER % a counter
@attribute old real
@attribute c {" a",b}
@attribute predicted string % mine
@DATA
1,0.5,?,'',{2} % heavy
% between

?,1,?,'?'
3,2," a","q"
""".replace("\n", "\r\n")
    table = read_table(saved(text, "in.arff"))
    assert "weights" in table.guesses[0].taken
    write_table(table, tmp_path / "same.arff")
    assert (tmp_path / "same.arff").read_bytes() == text.encode()

    table = table.filled({0: ([1], [2]), 2: ([0, 1], ["a", "new one"])}).without([1])
    table.columns[2] = replace(table.columns[2], header="predicted (input)")
    write_table(table.with_columns({"p": np.array([0.5, 1, np.nan])}), table.path)
    expected = """% Source: a survey
@RELATION 'my data'
@ATTRIBUTE id INTEGER % a counter
@attribute c {" a",b,'new one'}
@attribute 'predicted (input)' string % mine
@attribute p numeric
@DATA
1," a",'',0.5,{2} % heavy
% between

2,'new one','?',1
3," a","q",?
"""
    assert table.path.read_bytes() == expected.replace("\n", "\r\n").encode()


def test_a_filled_sparse_file_omits_what_it_omitted(saved):
    table = read_table(saved(SPARSE, "in.arff"))
    write_table(table.filled({0: ([3], [1.5]), 2: ([3], ["y"])}), table.path)
    assert table.path.read_text() == SPARSE.replace("{0 ?,2 ?}", "{0 1.5,2 y}")


def test_keel_becomes_arff_that_weka_reads_and_stays_keel_in_place(saved, tmp_path):
    text = "@relation r\n@attribute x real[0,9]\n@attribute c {a,b}\n@inputs x\n@data\n1,a\n<null>,b\n"
    table = read_table(saved(text, "keel.dat"))
    write_table(table, tmp_path / "out.arff")
    expected = "@relation r\n@attribute x real [0,9]\n@attribute c {a,b}\n% @inputs x\n@data\n1,a\n?,b\n"
    assert (tmp_path / "out.arff").read_text() == expected
    write_table(table, table.path)
    assert table.path.read_text() == text


def test_output_is_utf8_with_control_characters_escaped(saved, tmp_path):
    table = read_table(saved("é,n\nü\\\v1,1\nb,2\n".encode("cp1252")), encoding="cp1252")
    write_table(table, tmp_path / "out.arff")
    assert "@attribute é " in (text := (tmp_path / "out.arff").read_text("utf-8"))
    assert "\n'ü\\\\\\0131',1\n" in text
    assert read_table(tmp_path / "out.arff").spelt(0).to_pylist() == ["ü\\\v1", "b"]


def test_lines_that_are_split_together_and_one_by_one_keep_their_order(saved):
    rows = {
        "1,'a'": "a",
        "2 'b c'": "b c",
        "3,'d,e'": "d,e",
        ",4,\tf,": "f",
        "5,": "",
        "6,'g\\'h'": "g'h",
        "7,i,{2}": "i",
        '8 , "é"': "é",
        "9,'{'": "{",
    }
    header = "@relation r\n@attribute n numeric\n@attribute s string\n@data\n"
    numbers, words = read_table(saved(header + "\n".join(rows), "t.arff")).columns
    assert numbers.cells.to_pylist() == list("123456789")
    assert words.cells.to_pylist() == list(rows.values())
