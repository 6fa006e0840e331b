import re

import pytest
import rispy

from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table, write_table
from ssac.datasets.tables.citations.latex import plain_text

RIS = """Record #1 of 2
Provider: a library

TY  - JOUR
T1  - Heart failure in
  Z\u00fcrich
A1  - M\u00fcller, Ann
A1  - Roe, B
N2  - Of 20 patients, 5% & more did "well".
KW  - heart
failure
Y1  - 2019//
JF  - Heart
VL  - 7
IS  - 2
L3  - 10.1000/a_1

Record #2 of 2
TY  - JOUR
TI  - Dose study
PY  - 2021/03/01/
ER  -
"""
PUBMED = """
PMID- 1
OWN - NLM
DP  - 2019 Mar
TI  - Heart failure in
      Z\u00fcrich
LID - S0140-6736 [pii]
LID - 10.1000/a_1 [doi]
AB  - Of 20 patients, 5% & more
      did "well".
FAU - M\u00fcller, Ann
AU  - M\u00fcller A
FAU - Roe, B
AU  - Roe B
JT  - Heart
VI  - 7
IP  - 2
MH  - heart
OT  - failure

PMID- 2
DP  - Winter 2021
TI  - Dose study
"""
WOS = """FN A citation index
VR 1.0
PT J
AU M\u00fcller, A
   Roe, B
AF M\u00fcller, Ann
   Roe, B
TI Heart failure in
   Z\u00fcrich
SO Heart
DE heart
ID failure
AB Of 20 patients, 5% & more did "well".
PY 2019
VL 7
IS 2
DI 10.1000/a_1
ER

PT J
TI Dose study
EA MAR 2021
ER

EF"""
WOS_TABS = (
    "PT\tAU\tBA\tAF\tTI\tSO\tDE\tID\tAB\tPY\tVL\tIS\tDI\n"
    "J\tM\u00fcller, A; Roe, B\t\tM\u00fcller, Ann; Roe, B\tHeart failure in Z\u00fcrich\tHeart\theart\tfailure\t"
    'Of 20 patients, 5% & more did "well".\t2019\t7\t2\t10.1000/a_1\t\n'
    "J\t\t\t\tDose study\t\t\t\t\t2021\t\t\t\t\n"
)
BIBTEX = r"""Exported by someone@example.org
@string{h = "Hea"}
@comment{Two entries, with one key}
@preamble{"\newcommand{\x}{y}"}
% @article{gone,
%   title = {Not this},
% }
@ARTICLE{same,
  Author = {M{\"u}ller, Ann and
            Roe, B},
  title = "Heart failure in {Z}\"{u}rich",
  % the journal
  journal = h # {rt},
  abstract = {Of 20 patients, 5% \& more did "well".},
  keywords = {heart, failure},
  year = 2019, volume = {7}, number = {2},
  doi = {10.1000/a\_1},
}
@article(same, title = {{Dose study}}, date = {2021-03-01})
"""
EXPORTS = {"ris": RIS, "pubmed": PUBMED, "wos": WOS, "wos-tabs": WOS_TABS, "bibtex": BIBTEX}
EXPECTED = {
    "type_of_reference": ["JOUR", "JOUR"],
    "title": ["Heart failure in Z\u00fcrich", "Dose study"],
    "abstract": ['Of 20 patients, 5% & more did "well".', ""],
    "keywords": ["heart; failure", ""],
    "authors": ["M\u00fcller, Ann; Roe, B", ""],
    "year": ["2019", "2021"],
    "journal": ["Heart", ""],
    "volume": ["7", ""],
    "number": ["2", ""],
    "doi": ["10.1000/a_1", ""],
}


def common(cells):
    return {name: cells[name] for name in EXPECTED}


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("extension", ["ris", "nbib", "ciw", "bib", "txt", "csv"])
def test_every_export_has_the_same_columns_under_any_name(export, extension, saved, cells_of):
    assert common(cells_of(saved(EXPORTS[export], f"in.{extension}"))) == EXPECTED


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("newline", ["\r\n", "\r", "\r\r\n"])
def test_marks_and_line_ends_change_nothing(export, newline, saved, cells_of):
    assert common(cells_of(saved("\ufeff" + EXPORTS[export].replace("\n", newline), "in.txt"))) == EXPECTED


@pytest.mark.parametrize("export", EXPORTS)
def test_exports_of_one_format_may_be_joined(export, saved, cells_of):
    cells = cells_of(saved(("\ufeff" + EXPORTS[export] + "\n") * 2, "in.txt"))
    assert common(cells) == {name: values * 2 for name, values in EXPECTED.items()}


@pytest.mark.parametrize(
    ("first", "second"), [("ris", "pubmed"), ("ris", "bibtex"), ("pubmed", "wos"), ("bibtex", "ris")]
)
def test_exports_of_two_formats_in_one_file_are_refused(first, second, saved, refusal):
    assert "as a file of its own" in refusal(saved(EXPORTS[first] + "\n" + EXPORTS[second], "in.txt"))


@pytest.mark.parametrize(
    "text",
    [
        PUBMED.replace("TI  - ", "TI\u00a0\u00a0-\u00a0").replace("AB  -", "AB  \u2013"),
        WOS.replace("AB ", "AB\u00a0"),
        "My search\n\n" + WOS_TABS.replace("\tOf 20", '\t"Of 20').replace('"well".', '""well""."'),
    ],
    ids=["pubmed", "wos", "wos-tabs"],
)
def test_a_word_processor_or_a_spreadsheet_may_have_saved_it(text, saved, cells_of):
    assert common(cells_of(saved(text, "in.txt"))) == EXPECTED


def test_web_of_science_saves_its_tabs_as_utf_16(saved, cells_of):
    assert common(cells_of(saved(WOS_TABS.encode("utf-16"), "savedrecs.txt"))) == EXPECTED


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("extension", ["ris", "csv", "xlsx"])
def test_every_field_reaches_the_output(export, extension, saved, cells_of, tmp_path):
    path = saved(EXPORTS[export], "in.txt")
    write_table(read_table(path), out := tmp_path / f"out.{extension}")
    assert cells_of(out) == cells_of(path)
    if extension == "ris" and export != "ris":
        record = rispy.loads(out.read_text("utf-8"))[0]
        assert (record["secondary_title"], record["authors"]) == ("Heart", ["M\u00fcller, Ann", "Roe, B"])


@pytest.mark.parametrize("export", ["pubmed", "wos", "wos-tabs", "bibtex"])
def test_an_export_that_is_only_read_is_not_written_over(export, saved):
    path = saved(EXPORTS[export], "in.ris")
    with pytest.raises(SsacError, match="only read"):
        write_table(read_table(path), path)
    assert path.read_bytes() == EXPORTS[export].encode()


def test_a_new_file_of_decisions_has_no_header_for_asreview_to_refuse(saved, tmp_path):
    table = read_table(saved(RIS.replace("VL  - 7", "N1  - ASReview_relevant"), "in.ris"))
    write_table(table, tmp_path / "out.ris")
    write_table(table, table.path)
    assert (tmp_path / "out.ris").read_text("utf-8").split()[0] == "TY"
    assert table.path.read_text("utf-8").startswith("Record #1 of 2\nProvider")


def test_an_export_inside_a_cell_is_only_text(saved, cells_of):
    cell = "\n@article{a,\n title = {T}}\nTY  - JOUR\nTI  - T\n"
    assert cells_of(saved(f'id,source\n1,"{cell}"\n2,none\n'))["source"] == [cell, "none"]


def test_a_note_may_quote_bibtex(saved, cells_of):
    cells = cells_of(saved("TY  - JOUR\nN1  - Cite as\n@misc{a, year=1}\n@misc{b, year=2}\nER  - \n", "in.ris"))
    assert cells["notes"] == ["Cite as @misc{a, year=1} @misc{b, year=2}"]


def test_a_second_choice_of_tag_keeps_a_column_of_its_own(saved, cells_of):
    cells = cells_of(saved("TY  - JOUR\nT1  - One\nTI  - Two\nJO  - J\nT2  - \nJF  - Journal\nER  - \n", "in.ris"))
    assert [cells[name] for name in ("title", "primary_title", "journal", "journal_name")] == [
        ["Two"],
        ["One"],
        ["Journal"],
        ["J"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PUBMED.replace("PMID- 2\n", ""), "line 22 is a record's second title"),
        (WOS.replace("ER\n\nPT J\n", ""), "line 18 is a record's second title"),
        (
            "@article{a, title={One}}\n\n@article{b,\n title={Two {,\n}\n@article{c, title={C}}",
            "line 3 starts an entry",
        ),
        ("@article{a,\n title={One}\n year={2020}\n}", "line 1 starts an entry"),
        ("@article{a,\n title={One}},\n abstract={Lost}\n}", "line 2 starts fields that are in no entry"),
        ("@string{a={xx}}\n" + "@string{a=a#a}\n" * 40, "more than the limit"),
        (WOS_TABS.replace("\tID\tAB\tPY\tVL\tIS\tDI\n", "\n"), "more cells than its header"),
        ("No records\n", "empty of BibTeX entries"),
    ],
)
def test_a_record_that_would_be_lost_gets_an_error_with_its_line(text, message, saved, refusal, capsys):
    assert message in refusal(saved(text, "in.bib"))
    assert not capsys.readouterr().err


def test_records_with_no_end_or_no_key_are_kept(saved, cells_of):
    assert common(cells_of(saved(WOS.replace("ER\n", ""), "in.txt"))) == EXPECTED
    bibtex = """@article{
      author = {{Food and Drug Board} AND Roe, B}, title = {A}, keywords = {x}, keywords = {y}, pages = {1 -- 9}}
    @inproceedings{b, title = {B}, crossref = {P}}
    @proceedings{p, title = {C}, booktitle = {Meeting}, year = {2001}}"""
    cells = cells_of(saved(bibtex, "in.bib"))
    assert (cells["title"], cells["year"]) == (["A", "B", "C"], ["", "2001", "2001"])
    assert [cells[name][0] for name in ("authors", "keywords", "start_page")] == [
        "Food and Drug Board; Roe, B",
        "x; y",
        "1-9",
    ]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"{\'E}cole, Gar{\c c}on, \v{S}koda, na\"{\i}ve, {\o}l, Stra\ss e", "École, Garçon, Škoda, naïve, øl, Straße"),
        (r"\textit{E. coli} and {\em in vivo} \emph{DNA}", "E. coli and in vivo DNA"),
        (r"$\beta$-blocker, $\geq$ 5, \textpm 2", "\u03b2-blocker, \u2265 5, \u00b1 2"),
        (r"50% & 10\%, from $5 to $10, ~3 in Fig.~2", "50% & 10%, from $5 to $10, ~3 in Fig. 2"),
        (r"\href{x}{y} \frac{1}{2} C:\unknown {[}1]", r"xy 1/2 C:\unknown [1]"),
    ],
)
def test_latex_becomes_text_and_loses_none(latex, text):
    assert plain_text(latex) == text


def test_a_list_of_references_too_long_for_a_workbook_goes_on_in_the_next_column(saved, cells_of, tmp_path):
    references = "abcdefg" * 5000
    write_table(read_table(saved(f"TY  - JOUR\nTI  - T\nM1  - {references}\nER  - \n", "in.ris")), tmp_path / "o.xlsx")
    cells = cells_of(tmp_path / "o.xlsx")
    assert cells["note"][0] + cells["note (part 2)"][0] == references


def test_real_exports_give_their_true_number_of_records(real_data, cells_of, tmp_path):
    listed = re.findall(r"(?m)^\| (\S+\.\w+) \| (\d+) \|", (real_data / "citations/SOURCES.md").read_text("utf-8"))
    assert len(listed) == 33
    for name, n_records in listed:
        path = real_data / "citations" / name
        text, table = path.read_text("utf-8-sig"), read_table(path)
        assert table.n_rows == int(n_records) == len(re.findall(r"(?m)^(?:TY  - |PMID- |PT J|@ARTICLE)", text)), name
        assert all(table.text(table.find("title"))) and all(table.text(table.find("year"))), name
        write_table(table, out := tmp_path / "out.ris")
        assert cells_of(out) == cells_of(path), name
        if table.dialect.extension == ".ris":
            written = iter(out.read_text("utf-8-sig").splitlines())
            assert all(line in written for line in text.splitlines()), name
