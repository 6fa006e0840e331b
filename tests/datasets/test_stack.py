import pandas as pd
import pytest
import rispy

from ssac.core.errors import SsacError
from ssac.datasets.source import Source
from ssac.datasets.tables import write_table

RIS = "1.\nID  - 7\nTY  - JOUR\nT1  - One\nN2  - First\nSN  - 1\nSN  - 2\nC1  - in\nZZ  - z\nER  - \n"
PUBMED = "PMID- 5\nTI  - Two\nAB  - Second\n\nPMID- 6\nTI  - Three\n"
SCOPUS = "Title,Source title,Abstract\nFour,Heart,Fourth\n"


def stack(*paths, **options):
    return Source(paths[0], more=paths[1:], **options).read()


def cells(table, name):
    return table.spelt(table.find(name)).to_pylist()


def test_exports_are_stacked_in_order_and_keep_their_places(saved):
    table = stack(saved(RIS, "a.ris"), saved(PUBMED, "b.nbib"), saved(SCOPUS, "c.csv"))
    assert cells(table, "title") == ["One", "Two", "Three", "Four"]
    assert cells(table, "journal") == ["", "", "", "Heart"]
    assert cells(table, "source_file") == ["a.ris", "b.nbib", "b.nbib", "c.csv"]
    assert (table.title, table.row_place(2)) == ("a.ris, b.nbib, c.csv", "line 5 of b.nbib")


def test_stacked_ris_loses_no_tag_and_a_later_export_joins_the_output(saved, tmp_path):
    table = stack(saved(RIS, "a.ris"), saved(PUBMED, "b.nbib"))
    write_table(table.filled({table.find("custom1"): ([0], ["out"])}), out := tmp_path / "out.ris")
    lines = out.read_text().splitlines()
    assert lines[:7] == ["TY  - JOUR", "ID  - 7", "T1  - One", "N2  - First", "SN  - 1", "SN  - 2", "ZZ  - z"]
    assert [record.get("custom1") for record in rispy.loads(out.read_text())] == ["out", None, None]
    assert cells(stack(out, saved(SCOPUS, "c.csv")), "source_file") == ["a.ris", "b.nbib", "b.nbib", "c.csv"]


def test_tables_are_matched_by_name_whatever_their_formats(saved, tmp_path):
    pd.DataFrame({"x": [3.5], "city": ["Oslo"], "label": ["b"]}).to_parquet(tmp_path / "c.parquet")
    first, second = (
        saved("x,city,label\n1.5,Zürich,a\n", "a.csv"),
        saved("City;x\nKöln;2,25\n".encode("cp1252"), "b.csv"),
    )
    table = stack(first, second, tmp_path / "c.parquet", encoding="cp1252")
    assert table.numbers([0]).ravel().tolist() == [1.5, 2.25, 3.5]
    assert (cells(table, "city"), cells(table, "label")) == (["Zürich", "Köln", "Oslo"], ["a", "", "b"])
    assert any("b.csv lacks label" in guess.taken for guess in table.guesses)


def test_files_of_one_name_are_told_apart(saved, tmp_path):
    (tmp_path / "old").mkdir()
    paths = saved(RIS, "a.ris"), saved(RIS, "old/a.ris")
    assert cells(stack(*paths), "source_file") == list(map(str, paths))


def test_what_cannot_be_stacked_is_refused(saved):
    first, second = saved("x,y\n1,2\n", "a.csv"), saved("x,y\n3,4\n", "b.csv")
    with pytest.raises(SsacError, match=r"c\.csv: it has columns that .*a\.csv lacks: z"):
        stack(first, saved("x,z\n1,2\n", "c.csv"))
    with pytest.raises(SsacError, match="given twice"):
        stack(first, second, first)
    with pytest.raises(SsacError, match="not stacked"):
        stack(first, second, transpose=True)
    with pytest.raises(SsacError, match="one of several inputs"):
        write_table(stack(first, second), second)
