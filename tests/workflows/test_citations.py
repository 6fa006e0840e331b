"""`ssac label` on citation exports, and on the decisions of other screening tools."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rispy

from ssac.datasets.source import Source
from ssac.datasets.tables import read_table, write_table
from ssac.encoding.target import read_labels

RAYYAN = [
    'RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Included"}',
    'Cited by 3 | RAYYAN-INCLUSION: {"Ann"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong design',
    'RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Excluded"}',
    'RAYYAN-INCLUSION: {"Ann"=>"Maybe"}',
    "Included in the index",
]
ASREVIEW = [
    "ASReview_relevant",
    "<p>ASReview_irrelevant</p>",
    "Cited by 3\nASReview_relevant",
    "ASReview_irrelevant\nN1  - ASReview_prior",
    "ASReview_not_seen\nN1  - ASReview_validate_relevant",
]


@pytest.fixture
def papers(abstracts):
    return abstracts[:24].assign(volume=np.arange(24) % 5 + 1, page=np.arange(24) * 7 % 50)


def save_ris(papers, path, tags=(("C1", "decision"),), end=""):
    tags = [("TI", "title"), ("AB", "abstract"), ("VL", "volume"), ("SP", "page"), *tags]
    records = ("".join(f"{tag}  - {row[n]}\n" for tag, n in tags if row[n] != "") for _, row in papers.iterrows())
    Path(path).write_text("".join(f"TY  - JOUR\n{record}ER  - \n{end}\n" for record in records))


def save_notes(papers, notes, path):
    papers = papers.drop(columns="decision").assign(notes=notes + [""] * (24 - len(notes)))
    save_ris(papers, path, [("N1", "notes")]) if path.endswith("ris") else papers.to_csv(path, index=False)


def column(path, name):
    table = read_table(path)
    return table.spelt(table.find(name)).to_pylist()


def decisions(path, *more):
    labels = read_labels(Source(Path(path), more=tuple(map(Path, more))), "included")
    return [labels.classes[code] if code >= 0 else "" for code in labels.codes]


def marks(path):
    """What ASReview finds in each record: its marks, anywhere in a note."""
    names = {"ASReview_relevant": 1, "ASReview_irrelevant": 0, "ASReview_not_seen": None}
    notes = (" ".join(record.get("notes", [])) for record in rispy.loads(Path(path).read_text()))
    return [{value for name, value in names.items() if name in note} - {None} for note in notes]


@pytest.mark.parametrize(("name", "target"), [("in.ris", "custom1"), ("in.csv", "verdict")])
def test_a_table_with_no_labels_gets_the_column(name, target, papers, ssac):
    save_ris(papers, "in.ris", [])
    papers.drop(columns="decision").to_csv("in.csv", index=False)
    assert "is added" in ssac(f"label {name} --target {target} --positive include --keywords heart -o out.ris")
    assert column("out.ris", target) == [""] * 24
    assert papers.attrs["truth"][column("out.ris", "label_next").index("1")] == "include"


@pytest.mark.parametrize("target", ["custm1", "custom_1", "C1", "abstrac", "volumes"])
def test_a_near_miss_of_a_name_is_an_error(target, papers, ssac):
    save_ris(papers, "in.ris")
    assert f"no column is named {target!r}. Did you mean" in ssac.refuses(f"label in.ris --target {target} -o out.csv")
    assert read_labels(Source(Path("in.ris")), "custom2").classes == []


@pytest.mark.parametrize("extension", ["xlsx", "csv", "ris"])
def test_round_two_gives_what_it_would_on_the_export(extension, papers, ssac):
    save_ris(papers, "in.ris", end="NL  - J Made Up\n")
    ssac(f"label in.ris --target custom1 -o a.{extension}")
    shown = ssac(f"label a.{extension} --target custom1 -o b.csv")
    assert "only these are learnt from: title, abstract" in " ".join(shown.split()) and "Numeric" not in shown
    assert list(map(float, column("b.csv", "p_include"))) == list(map(float, column(f"a.{extension}", "p_include")))
    for name in ("label_next", "NL"):
        assert column("b.csv", name) == column(f"a.{extension}", name)
    assert len(column("b.csv", "title")) == 24


def test_a_detail_is_learnt_from_if_it_is_named_but_decisions_never_are(papers, ssac):
    save_notes(papers, RAYYAN, "in.csv")
    shown = ssac("label in.csv --target included --numeric volume --text notes -o out.csv")
    assert "Numeric (1): volume" in shown and "Text (2): title, abstract" in shown


@pytest.mark.parametrize("name", ["in.ris", "in.csv"])
def test_asreview_notes_are_decisions(name, papers, ssac):
    save_notes(papers, ASREVIEW, name)
    assert decisions(name)[:6] == ["1", "0", "1", "0", "", ""]
    ssac(f"label {name} --target included -o out.ris")
    assert marks("out.ris")[:6] == [{1}, {0}, {1}, {0}, set(), set()]


@pytest.mark.parametrize("name", ["in.ris", "in.csv"])
def test_rayyan_notes_are_decisions_where_the_reviewers_agree(name, papers, ssac):
    save_notes(papers, RAYYAN, name)
    shown = " ".join(ssac(f"label {name} --target included -o out.ris").split())
    assert "no decision in 2 records where reviewers disagree or say Maybe" in shown
    assert decisions(name)[:5] == decisions("out.ris")[:5] == ["1", "0", "", "", ""]
    assert marks("out.ris")[:5] == [{1}, {0}, set(), set(), set()]
    assert column("out.ris", "notes")[:5] == RAYYAN
    assert "--target included" in ssac.refuses(f"label {name} --target notes -o out.csv")


@pytest.mark.parametrize("notes", [RAYYAN, ASREVIEW], ids=["Rayyan", "ASReview"])
@pytest.mark.parametrize("name", ["in.ris", "in.csv"])
@pytest.mark.parametrize("out", ["out.ris", "out.csv"])
@pytest.mark.parametrize("new", [["0", "1", "0", "1", "1"], ["", "", "", "exclude", "include"]])
def test_no_note_contradicts_a_changed_decision(notes, name, out, new, papers, ssac):
    save_notes(papers, notes, name)
    labels = read_labels(Source(Path(name)), "included")
    write_table(labels.table.filled({labels.column: (np.arange(5), new)}), out)
    assert decisions(out)[:5] == new
    binary = [{"include": "1", "exclude": "0"}.get(value, value) for value in new]
    if out == "out.ris":
        assert marks(out)[:5] == [{int(value)} if value else set() for value in binary]
    else:
        ssac.cells(out).drop(columns="included").to_csv("notes.csv", index=False)
        assert all(noted in ("", value) for noted, value in zip(decisions("notes.csv"), binary, strict=False))
    assert ('"Ann"=>"Excluded"' if notes is RAYYAN else "Cited by 3") in " ".join(column(out, "notes"))


def test_words_beside_another_programs_numbers_make_no_new_class(papers, ssac):
    papers[:6].assign(included=["1", "1", "Include", "0", "exclude", "exclude"]).to_csv("in.csv", index=False)
    assert decisions("in.csv") == ["1", "1", "1", "exclude", "exclude", "exclude"]
    assert len(read_labels(Source(Path("in.csv"), exact=("included",)), "included").classes) == 4


def test_a_later_decision_in_asreview_wins_and_takes_the_users_words(papers, ssac):
    save_ris(papers, "in.ris", [])
    write_table(read_table("in.ris").with_columns({"included": ["include", "exclude"] + [""] * 22}), "out.ris")
    Path("back.ris").write_text(Path("out.ris").read_text().replace("ASReview_relevant", "ASReview_irrelevant"))
    assert decisions("back.ris")[:3] == ["exclude", "exclude", ""]


@pytest.mark.parametrize(
    "columns",
    [
        {"included": [1, 0, -1], "asreview_ranking": [1, 2, 3]},
        {"label_included": [1.0, 0.0, None], "asreview_prior": [1, 1, 0]},
        {"asreview_label": [1, 0, None], "asreview_time": ["2025-01-01", "2025-01-02", ""]},
        {"included": [1, 1, None], "asreview_label": [None, 0, None]},
    ],
)
def test_asreview_columns_are_decisions(columns, papers, ssac):
    papers[["title", "abstract"]][:3].assign(**columns).to_csv("in.csv", index=False)
    assert [value[:1] for value in decisions("in.csv")] == ["1", "0", ""]
    ssac("label in.csv --target included -o out.csv")
    assert "asreview_label" not in pd.read_csv("out.csv")  # ASReview would read it rather than `included`.


def test_the_columns_that_are_added_come_back_from_ris(papers, ssac):
    save_ris(papers, "in.ris")
    added = {"audit": ["1"] + [""] * 23, "duplicate_of": [""] * 23 + ["3"], "p_a; b]": ["0.5"] * 24, "novel": [""] * 24}
    write_table(read_table("in.ris").with_columns(added), "out.ris")
    assert {name: column("out.ris", name) for name in added} == added


def test_several_files_are_one_table_and_none_is_written_over(papers, abstracts, ssac):
    save_notes(papers, RAYYAN, "a.csv")
    save_notes(abstracts[24:48].assign(volume=1, page=2), ASREVIEW, "b.ris")
    Path("c.txt").write_text("PMID- 1\nTI  - Heart failure\nAB  - Mortality and\n      ramipril\n")
    shown = ssac("label a.csv b.ris c.txt --target included -o out.xlsx")
    assert "Text (2): title, abstract" in shown
    assert column("out.xlsx", "source_file") == ["a.csv"] * 24 + ["b.ris"] * 24 + ["c.txt"]
    assert [row for row, cell in enumerate(column("out.xlsx", "included")) if cell][:3] == [0, 1, 24]
    for option in ("-o b.ris", "-o a.csv", "-o new.csv --report c.txt"):
        assert "one of several inputs" in ssac.refuses(f"label a.csv b.ris c.txt --target included --force {option}")


def test_a_rows_file_is_not_learnt_from(measurements, ssac):
    measurements[::2].to_csv("low.csv", index=False)
    measurements[1::2].to_csv("high.csv", index=False)
    assert "Not used (names the row's file): source_file" in ssac("label low.csv high.csv --target label -o out.csv")


def test_control_characters_reach_a_workbook(papers, ssac):
    papers.assign(abstract=papers.abstract + " \x0b\x02 end").to_csv("in.csv", index=False)
    ssac("label in.csv --target decision -o out.xlsx")
    assert column("out.xlsx", "abstract") == column("in.csv", "abstract")
    assert len(pd.read_excel("out.xlsx", engine="openpyxl")) == 24


def test_bare_quotes_swallow_no_rows(papers, ssac):
    lines = [f"{row.title};{row.abstract};{row.decision}" for row in papers.itertuples()]
    lines[12], lines[17] = lines[12].replace(";", ';"', 1), lines[17][:-1] + '";'
    Path("in.csv").write_text("\n".join(["title;abstract;included", *lines]))
    assert "line 14 opens a quote" in ssac.refuses("label in.csv --target included -o out.csv")
    assert "24 rows" in ssac("label in.csv --target included --no-quotes -o out.csv")
