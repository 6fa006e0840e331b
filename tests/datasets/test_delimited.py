import bz2
import csv
import gzip
import io
import lzma
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table, write_table
from ssac.datasets.tables.csv_text import Text

CLEAN = "zip,region,price,label\n01003,NA,3.50,yes\n20500,Süd,1200.25,\n01003,NA,,no\n20500,Süd,-0.125,?\n"
MEANING = {
    "zip": ("nominal", ["01003", "20500", "01003", "20500"]),
    "region": ("nominal", ["NA", "Süd", "NA", "Süd"]),
    "price": ("numeric", [3.5, 1200.25, None, -0.125]),
    "label": ("nominal", ["yes", None, "no", None]),
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
KEPT_AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": EUROPEAN,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after separators": CLEAN.replace(",", ", "),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "European thousands": EUROPEAN.replace("1200,25", "1.200,25"),
    "currency": CLEAN.replace("3.50", "$3.50").replace("-0.125", "($0.125)"),
    "typeset minus": CLEAN.replace("-", "\u2212"),
    "gap words": CLEAN.replace("NA,,", "NA,#N/A,"),
}
TIDIED = {
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Prices\n" + CLEAN,
    "title with a comma": "Prices, 2024\n\n" + CLEAN,
    "padded title": "Prices,,,\n,,,\n" + CLEAN,
    "title nearly as wide": "Exported,by,hand\n" + CLEAN,
    "comments": "# made by a, b, c, and d\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n") + ",,,\n  \n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators under the header": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "no final newline": CLEAN.rstrip(),
    "separator line": "sep=,\n" + CLEAN,
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "quotes after spaces": CLEAN.replace(",Süd", ', "Süd"'),
}


@pytest.mark.parametrize("form", KEPT_AS_SAVED | TIDIED)
def test_reads_as_the_clean_file(form, saved, meaning):
    assert meaning(saved((KEPT_AS_SAVED | TIDIED)[form])) == MEANING


@pytest.mark.parametrize("form", KEPT_AS_SAVED)
def test_comes_out_byte_for_byte(form, saved, tmp_path):
    write_table(read_table(saved(KEPT_AS_SAVED[form])), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == KEPT_AS_SAVED[form].encode()


def test_new_and_filled_numbers_take_the_decimal_comma(saved, tmp_path):
    table = read_table(saved(EUROPEAN)).filled({2: ([2], [7.25])})
    write_table(table.with_columns({"p": np.array([0.5, np.nan, 1, 0.25])}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "zip;region;price;label;p",
        "01003;NA;3,50;yes;0,5",
        "20500;Süd;1200,25;;",
        "01003;NA;7,25;no;1",
        "20500;Süd;-0,125;?;0,25",
    ]


@pytest.mark.parametrize("seed", range(10))
def test_awkward_text_agrees_with_pandas_both_ways(seed, tmp_path):
    rng = np.random.default_rng(seed)
    pieces = ["a", "é", ",", ";", '"', "\n", "\r\n", "\t", " ", "=", "|", "'"]
    cells = [["x" + "".join(rng.choice(pieces, rng.integers(6))) for _ in range(3)] for _ in range(30)]
    frame, separator = pd.DataFrame(cells, columns=["a", "b", "c"]), ",;\t"[seed % 3]
    frame.to_csv(tmp_path / "in.csv", index=False, sep=separator)
    write_table(read_table(tmp_path / "in.csv"), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", sep=separator).to_numpy().tolist() == cells


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_r_header_is_one_short_and_its_bare_na_is_a_gap(separator, saved, meaning, tmp_path):
    text = '"x","group"\n"s1",1.5,"a"\n"s2",NA,NA\n"s3",2,"a"\n'.replace(",", separator)
    path = saved(text, "r.txt")
    assert meaning(path) == {
        "row": ("identifier", ["s1", "s2", "s3"]),
        "x": ("numeric", [1.5, None, 2]),
        "group": ("nominal", ["a", None, "a"]),
    }
    write_table(read_table(path), tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == text


def test_quotes_in_plain_tsv_are_text(saved):
    table = read_table(saved('title\tn\n"Big" data\t1\n"Open\t2\n5" disk\t3\n', "t.tsv"))
    assert table.text(0).tolist() == ['"Big" data', '"Open', '5" disk']


def test_runs_of_spaces_without_a_header(saved):
    table = read_table(saved("   1   0.5  a \n  10  -2.5  b \n", "t.dat"), header=False)
    assert table.names == ["V1", "V2", "V3"]
    assert table.numbers([0, 1]).tolist() == [[1, 0.5], [10, -2.5]]


def test_one_column(saved, meaning):
    assert meaning(saved("x\n1\n\n2.5\n")) == {"x": ("numeric", [1, 2.5])}


@pytest.mark.parametrize("header", ["0,1,2", "2020,2021,2022", "class,400.5,402.5", "0,1,label"])
def test_names_may_be_numbers(header, saved):
    assert read_table(saved(f"{header}\n7,1,3\n2,9,4\n")).names == header.split(",")


@pytest.mark.parametrize("header", [",101,205", "101,205"])
def test_numbered_samples_beside_row_names(header, saved):
    assert read_table(saved(f"{header}\nTP53,1,3\nMYC,9,4\n")).names == ["row", "101", "205"]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(suffix, module, saved, tmp_path):
    table = read_table(saved(module.compress(CLEAN.encode()), f"in.CSV.{suffix}"))
    write_table(table, tmp_path / f"out.csv.{suffix}")
    assert module.decompress((tmp_path / f"out.csv.{suffix}").read_bytes()) == CLEAN.encode()


def test_zip_as_a_mac_makes_it(tmp_path, meaning):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("prices.csv", CLEAN)
        archive.writestr("__MACOSX/._prices.csv", "x")
    write_table(read_table(tmp_path / "in.zip"), tmp_path / "out.tsv.zip")
    assert meaning(tmp_path / "out.tsv.zip") == MEANING


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named_and_are_kept(encoding, saved, refusal, tmp_path):
    path = saved(CLEAN.encode(encoding))
    assert "--encoding" in refusal(path)
    write_table(read_table(path, encoding=encoding), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "empty of data"),
        ('a,b,c\n1,"x\ny",3\n4,5\n', "line 4 has 2 cells, but the header has 3"),
        ("a,b,c\n1,2,3\n4,5,6,7\n8,9,1\n", "line 3 has 4 cells"),
        ("a,b\n1,2\n3,4,5\n", "line 3 has 3 cells"),
        ("a,b\nx,y\nz,w,v\n", "line 3 has 3 cells"),
        ("a,b\n" + "x,1,2\n" * 5, "one more than the header"),
        ('a,b\n1,x\n2,"open\n3,y\n', "line 3 opens a quote"),
        ('a,b\n1,"open\n2,y\n3,"z"\n', "line 2 opens a quote"),
        ("5.1,3.5,iris\n4.9,3.0,iris\n", "row 1 holds data"),
        ("a;b\n1.234;x\n5;y\n", "--decimal"),
        ("a\tb\n1,234\tx\n5\ty\n", "--decimal"),
        ("a,b\nx,1.5\nx,2.5\n\nx,n.d.\nx,3.5\n", "row 5, column 'b': 'n.d.' is not a number"),
        ("a,b\nx,1.5\nx,inf\nx,2\nx,3\n", "row 3, column 'b': 'inf' is not a number"),
        ("PK\x03\x04", "Name it .xlsx"),
    ],
)
def test_faults_get_their_cause_and_place(text, message, saved, refusal):
    assert message in refusal(saved(text))


def test_options_settle_doubt(saved, meaning):
    path = saved("a;b\n1.234;-99\n5;n.d.\n7;2\n")
    assert meaning(path, decimal=",", gaps=["-99", "n.d."]) == {
        "a": ("numeric", [1234, 5, 7]),
        "b": ("numeric", [None, None, 2]),
    }
    assert meaning(path, decimal=".")["a"] == ("numeric", [1.234, 5, 7])


def test_a_failed_write_leaves_the_old_file(saved, tmp_path):
    table = read_table(saved(CLEAN.encode("cp1252")), encoding="cp1252").with_columns({"new": ["猫"] * 4})
    out = saved("old", "out.csv")
    with pytest.raises(SsacError, match="can't be written in cp1252"):
        write_table(table, out)
    assert out.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "table.csv"]


@pytest.mark.parametrize("side", ["", ","])
def test_a_dropped_column_leaves_no_empty_one_in_its_own_file(side, saved):
    path = saved(f"a,b,c{side}\n1,2,3{side}\n4,5,6{side}\n")
    write_table(read_table(path).without([2]), path)
    assert path.read_text() == f"a,b{side}\n1,2{side}\n4,5{side}\n"


@pytest.mark.parametrize(
    "content",
    ['"id" "note" "x"\n"a" "" 1\n"b" "hi" 2\n"c" "yo" 3\n', '"note"\n"hi"\n""\n"yo"\n'],
    ids=["spaces", "alone"],
)
def test_a_blank_among_quoted_text_does_not_vanish(content, saved, tmp_path):
    write_table(read_table(saved(content, "a.txt")), out := tmp_path / "out.txt")
    assert out.read_text() == content


@pytest.mark.parametrize("shape", [(3, 7000), (60_000, 12)])
def test_large_tables_are_written_as_pythons_csv_writes_them(shape, saved, tmp_path):
    cells = np.random.default_rng(0).choice(["1.5", "22", "word", "é"], shape).astype(object)
    cells[:, 5], cells[-1, -1], cells[1, 2] = "a,b", 'a "b"', ""
    csv.writer(text := io.StringIO()).writerows([[f"c{j}" for j in range(shape[1])], *cells])
    write_table(read_table(path := saved(text.getvalue()), skip_rows="none"), out := tmp_path / "out.csv")
    assert out.read_bytes() == path.read_bytes()


def test_lines_start_after_any_line_end():
    for data in map(bytes, product(b"a\r\n", repeat=6)):
        starts = np.cumsum([0, *map(len, data.splitlines(keepends=True)), 0]).tolist()
        assert [Text(data, ",").offset(line + 1) for line in range(len(starts))] == starts
