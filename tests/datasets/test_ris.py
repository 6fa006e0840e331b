import numpy as np
import pytest
import rispy

from ssac.datasets.tables import read_table, write_table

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


def test_ris_keeps_every_line_and_takes_new_columns(saved, cells_of, tmp_path):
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
    records = rispy.loads(text[text.index("TY  -") :])  # Before 0.10, it refuses the lines above the first record.
    assert [record["type_of_reference"] for record in records] == ["JOUR", "BOOK"]


OVID = """Exported today
1.
TY  - JOUR
AU  - A
C1  -
TI  - First

  goes on
AU  - B
N1  - ssac [predicted]: old
ER  -
NL  - J One

Link: https://example.org/1

2.
TY  - JOUR
TI  - Second
ER  -
NL  - J Two
The end"""


def test_a_tag_after_the_end_belongs_to_the_record_before(saved, cells_of):
    cells = cells_of(saved(OVID, "in.ris"))
    assert (cells["title"], cells["NL"]) == (["First goes on", "Second"], ["J One", "J Two"])


@pytest.mark.parametrize("record", ["ID  - {0}\nTY  - JOUR\nTI  - t{0}\nER  - \n", "ID  - {0}\nTI  - t{0}\nER  - \n"])
def test_a_record_need_not_start_with_its_type(record, saved, cells_of):
    cells = cells_of(saved(record.format(1) + record.format(2), "in.ris"))
    assert (cells["id"], cells["title"]) == (["1", "2"], ["t1", "t2"])


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_only_the_changes_differ_from_the_input(mark, newline, saved):
    def encoded(text):
        return (mark + text.replace("\n", newline)).encode()

    table = read_table(saved(encoded(OVID), "in.ris"))
    write_table(table, table.path)
    assert table.path.read_bytes() == encoded(OVID)

    table = table.filled({table.find("custom1"): ([0, 1], ["in", "out"])}).without([table.find("predicted")])
    write_table(table.with_columns({"predicted": ["new", ""]}), table.path)
    expected = OVID.replace("C1  -", "C1  - in").replace("Second\n", "Second\nC1  - out\n").replace("old", "new")
    assert table.path.read_bytes() == encoded(expected)


def test_tags_with_no_start_or_end_are_no_record(saved, refusal):
    assert "empty of RIS records" in refusal(saved("TI  - One\nAB  - Text\n\nTI  - Two\n", "in.ris"))
