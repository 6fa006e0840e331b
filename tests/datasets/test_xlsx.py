import datetime
import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table as ExcelTable

from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table, write_table

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["name", "x", "y"], ["a", 1, 10], ["b", None, 20], ["c", 3, 30]]


@pytest.fixture
def made(tmp_path):
    def make(rows=ROWS, merged=(), prepare=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for block in merged:
            book.active.merge_cells(block)
        prepare(book.active)
        book.save(tmp_path / "in.xlsx")
        return tmp_path / "in.xlsx"

    return make


def parts_of(path):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit_part(path, name, pattern, new):
    parts = parts_of(path)
    parts[name], count = re.subn(pattern.encode(), new.encode(), parts.get(name, b""))
    assert count
    with zipfile.ZipFile(path, "w") as archive:
        for part in parts.items():
            archive.writestr(*part)


def as_calculated(path, value):
    """openpyxl saves formulas with no value, and asks for them to be calculated."""
    edit_part(path, SHEET, r"</f><v ?/?>(</v>)?", f"</f><v>{value}</v>")
    edit_part(path, "xl/workbook.xml", r"<calcPr[^>]*>", "")


def written(table):
    write_table(table, table.path)
    return openpyxl.load_workbook(table.path)[table.dialect.sheet]


def taken(table):
    return " ".join(guess.taken for guess in table.guesses)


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


def test_a_new_workbook_keeps_types_and_formats(workbook, cells_of, tmp_path):
    assert cells_of(workbook) == {
        "zip": ["01003", "20500"],
        "share": ["0.255", ""],
        "seen": ["2024-01-02"] * 2,
        "code": ["12", "=A1"],
    }
    write_table(read_table(workbook).filled({1: ([1], [0.5])}).take(np.arange(2)), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Data"]
    day = datetime.datetime(2024, 1, 2)
    assert list(sheet.values)[1:] == [(1003, 0.255, day, "12"), (20500, 0.5, day, "=A1")]
    assert (sheet["A2"].number_format, sheet["B2"].number_format, sheet["D3"].data_type) == ("00000", "0.0%", "s")


def test_the_choice_of_sheet_is_shown_or_asked_for(workbook, refusal):
    assert "on sheet 'Data', not on 'Sheet'" in taken(read_table(workbook))
    assert "sheet" not in taken(read_table(workbook, sheet="Data"))
    book = openpyxl.load_workbook(workbook)
    book.copy_worksheet(book["Data"])
    book.save(workbook)
    assert "--sheet: 'Data', 'Data Copy'" in refusal(workbook)
    assert read_table(workbook, sheet="data copy").n_rows == 2


def test_a_table_that_is_not_the_sheets_cannot_replace_its_workbook(workbook):
    with pytest.raises(SsacError, match="writing over it would lose"):
        write_table(read_table(workbook).transposed(), workbook)


def test_a_fill_changes_one_cell_and_asks_for_recalculation(made):
    def decorate(sheet):
        sheet.freeze_panes = "A3"
        sheet["A3"].comment, sheet["A4"].hyperlink = Comment("Check", "Ann"), "https://example.org"
        sheet["B3"].number_format = sheet["B5"].number_format = "0%"
        chart = BarChart()
        chart.add_data(Reference(sheet, 2, 3, 2, 5))
        sheet.parent.create_sheet("Chart").add_chart(chart)

    rows = [["Title"], ROWS[0], *([name, x, f"=B{n}+1"] for n, (name, x, _) in enumerate(ROWS[1:], 3))]
    path = made(rows, ["A1:C1"], decorate)
    as_calculated(path, 7)
    before, table = parts_of(path), read_table(path)
    assert table.spelt(2).to_pylist() == ["7"] * 3
    assert "'Title'" in taken(table) and "formula" not in taken(table)
    sheet = written(table.filled({1: ([1], [0.1 + 0.2])}))
    assert (sheet["B4"].value, sheet["B4"].number_format) == (0.1 + 0.2, "0%")
    assert sheet.parent.calculation.fullCalcOnLoad

    after = parts_of(path)
    assert re.sub(rb'<c r="B4".*?</c>', b"", after.pop(SHEET)) == before.pop(SHEET).replace(b'C5" />', b'C5"/>', 1)
    assert after.pop("xl/workbook.xml").replace(b'<calcPr fullCalcOnLoad="1"/>', b"") == before.pop("xl/workbook.xml")
    assert after == before
    assert "saved values hold" in taken(read_table(path))


def test_a_fill_has_its_columns_type_and_its_own_style(made):
    def decorate(sheet):
        sheet["E3"].font = Font(italic=True)
        sheet["D2"].number_format = "00000"

    rows = [["k", "flag", "text", "zip", "share"], ["a", True, "12", 1003, "20%"], ["b"], ["c", False, "13", 7, "5%"]]
    table = read_table(made(rows, prepare=decorate))
    sheet = written(table.filled({j: ([1], [v]) for j, v in enumerate(["TRUE", 14, "01004", "24%"], 1)}))
    assert [(type(c.value), c.value) for c in sheet[3][1:]] == [(bool, True), (str, "14"), (int, 1004), (str, "24%")]
    assert sheet["E3"].font.italic


def test_results_go_right_of_all_cells_and_later_in_their_own_place(made):
    def decorate(sheet):
        sheet["C1"].font = Font(bold=True)
        sheet["D6"] = "=SUM(C2:C4)"

    path = made(prepare=decorate)
    sheet = written(read_table(path).with_columns({"p": ["=1+1", "3.50", "1"], "q": [0.5, 1, 2], "r": [1, 2, 3]}))
    assert [row[4:] for row in sheet.values][:4] == [("p", "q", "r"), ("=1+1", 0.5, 1), ("3.50", 1, 2), (1, 2, 3)]
    assert (sheet["E1"].font.bold, sheet["E2"].data_type) == (True, "s")
    sheet = written(read_table(path).without([4, 5, 6]).with_columns({"p": ["", "u", "v"], "s": [7, 8, 9]}))
    assert [row[4:] for row in sheet.values][:4] == [("p", "s"), (None, 7), ("u", 8), ("v", 9)]
    assert sheet["D6"].value == "=SUM(C2:C4)"
    assert pd.read_excel(path, engine="openpyxl")["s"].tolist() == [7, 8, 9]


def test_a_result_stays_where_the_user_moved_it(made):
    table = read_table(made([["rank", "x", "p"], [1, 5, "a"], [2, 6, "b"]])).without([0, 2])
    sheet = written(table.with_columns({"p": ["c", "d"], "rank": [2, 1]}))
    assert list(sheet.values) == [("rank", "x", "p"), (2, 5, "c"), (1, 6, "d")]


def test_a_filter_takes_in_the_added_columns(made):
    path = made(prepare=lambda sheet: setattr(sheet.auto_filter, "ref", "A1:C4"))
    assert written(read_table(path).with_columns({"p": [1, 2, 3]})).auto_filter.ref == "A1:D4"
    assert b"!$A$1:$D$4<" in parts_of(path)["xl/workbook.xml"]


def with_excel_table(sheet):
    sheet.add_table(ExcelTable(displayName="Trial", ref="A1:C4"))


def renamed(table, j, header):
    table.columns[j] = replace(table.columns[j], header=header)
    return table


def test_an_excel_table_follows_its_columns(made):
    path = made(prepare=with_excel_table)
    table = renamed(read_table(path), 2, "y <input>").with_columns({"p": [1, 2, 3], "q": [4, 5, 6]})
    found = written(table).tables["Trial"]
    assert (found.ref, found.autoFilter.ref) == ("A1:E4", "A1:E4")
    assert [(c.id, c.name) for c in found.tableColumns] == list(enumerate(["name", "x", "y <input>", "p", "q"], 1))
    found = written(read_table(path).without([3, 4]).with_columns({"r": [1, 2, 3]})).tables["Trial"]
    assert (found.ref, found.column_names) == ("A1:D4", ["name", "x", "y <input>", "r"])
    with pytest.raises(SsacError, match="'Trial' would have a column with no name"):
        written(read_table(path).without([1]))


def test_a_column_that_a_formula_names_is_not_renamed(made):
    path = made([*ROWS, [], [None, None, "=SUM(Trial[y])"]], prepare=with_excel_table)
    with pytest.raises(SsacError, match=r"a formula uses Trial\[y\]"):
        written(renamed(read_table(path), 2, "z"))


@pytest.mark.parametrize("value", [None, 0])
def test_formulas_with_no_true_saved_value_are_pointed_out(value, made):
    path = made([ROWS[0], ["a", 1, "=B2"], ["b", 2, "=B3"]])
    if value is not None:
        edit_part(path, SHEET, r"</f><v ?/?>(</v>)?", "</f><v>0</v>")
    table = read_table(path)
    assert table.spelt(2).to_pylist() == ["", ""]
    assert "2 formulas with no saved value, from C2" in taken(table)


@pytest.mark.parametrize(("cell", "formula"), [("B3", "=1/0"), ("B2", ArrayFormula("B2:B4", "=C2:C4"))])
def test_a_fill_never_replaces_a_formula(cell, formula, made):
    path = made(prepare=lambda sheet: sheet.__setitem__(cell, formula))
    before = path.read_bytes()
    with pytest.raises(SsacError, match="cell B3 holds a formula"):
        written(read_table(path).filled({1: ([1], [2])}))
    assert path.read_bytes() == before


def test_a_merged_cell_holds_its_value_in_each_row(made, cells_of):
    rows = [["Trial 7"], ["site", "x", "y"], ["A", 1, 2], [None, 3, 4], ["B", 5], [None, 7, 8], ["Source: our own"]]
    path = made(rows, ["A1:C1", "A3:A4", "A5:A6", "B5:C5", "A7:C8"])
    assert cells_of(path) == {"site": list("AABB"), "x": list("1357"), "y": list("2458")}


@pytest.mark.parametrize("merged", [["A1:A2", "B1:C1"], ["B1:C1"]])
def test_a_header_of_two_rows_gives_joined_names(merged, made, cells_of):
    path = made([["name", "Pressure", None], [None, "high", "low"], *ROWS[1:]], merged)
    expected = {"name": ["a", "b", "c"], "Pressure high": ["1", "", "3"], "Pressure low": ["10", "20", "30"]}
    assert cells_of(path) == expected
    write_table(read_table(path).with_columns({"p": [1, 2, 3]}), path)
    assert cells_of(path) == expected | {"p": ["1", "2", "3"]}


def test_a_merged_note_beside_the_header_takes_no_row_of_data(made, cells_of):
    assert cells_of(made([[*ROWS[0], "Fill in x"], *ROWS[1:]], ["D1:D3"]))["name"] == ["a", "b", "c"]


def test_a_merged_range_takes_one_fill_or_none(made):
    table = read_table(made([ROWS[0], ["a", None, 1], ["b", None, 2], ["c", 3, 3]], ["B2:B3"]))
    with pytest.raises(SsacError, match="B2:B3 are merged"):
        written(table.filled({1: ([0, 1], [4, 5])}))
    written(table.filled({1: ([0, 1], [4, 4])}))
    assert read_table(table.path).spelt(1).to_pylist() == ["4", "4", "3"]


def test_a_row_that_the_sheet_omits_can_be_filled(made):
    table = read_table(made([*ROWS[:2], [], ROWS[3]]), skip_rows="none")
    assert list(written(table.filled({1: ([1], [2])})).values)[2:] == [(None, 2, None), ("c", 3, 30)]


def test_a_sheet_with_a_namespace_prefix_and_no_addresses(made):
    path = made([ROWS[0], ["a", 1, 10], ["b", "?", 20]])
    edit_part(path, SHEET, r' r="\w+"', "")
    edit_part(path, SHEET, r"<(/?)(?=\w)", r"<\1x:")
    edit_part(path, SHEET, "xmlns=", "xmlns:x=")
    sheet = written(read_table(path).filled({1: ([1], [2])}).without([0]))
    assert list(sheet.values) == [(None, "x", "y"), (None, 1, 10), (None, 2, 20)]


def test_any_text_survives(made, cells_of, tmp_path):
    texts = ["bell\a\v\0", "_x000B_ and _x005F_ and _x0041\a", " <&>\r\n😀\uffff "]
    table = read_table(made()).with_columns({"te\x02xt": texts})
    for version in (table, table.take(np.arange(3))):
        write_table(version, tmp_path / "out.xlsx")
        assert cells_of(tmp_path / "out.xlsx")["te\x02xt"] == texts
        assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["D2"].value == "bell_x0007__x000B__x0000_"


def test_shared_strings_and_dates_since_1904(made, cells_of):
    path = made([["name", "seen"], ["a", datetime.datetime(1904, 1, 3)]])
    edit_part(path, "xl/workbook.xml", "<workbookPr ?/>", '<workbookPr date1904="1"/>')
    edit_part(path, SHEET, r'<c r="A2".*?</c>', '<c r="A2" t="s"><v>0</v></c>')
    link = '<Relationship Id="s" Type="x/sharedStrings" Target="strings.xml"/>'
    edit_part(path, "xl/_rels/workbook.xml.rels", "(?=</Relationships>)", link)
    item = "<si><r><t>_x005F_x000B_</t></r><r><t>_xD83D__xDE00_</t></r><rPh><t>hint</t></rPh></si>"
    edit_part(path, "xl/strings.xml", "^", f'<sst xmlns="{openpyxl.xml.constants.SHEET_MAIN_NS}">{item}</sst>')
    assert cells_of(path) == {"name": ["_x000B_😀"], "seen": ["1908-01-04"]}


def test_a_long_duration_is_spelt_in_hours(made, cells_of):
    assert cells_of(made([["name", "stay"], ["a", datetime.timedelta(hours=30, minutes=5)]]))["stay"] == ["30:05:00"]


def test_text_past_the_limit_of_a_cell_is_refused(saved, tmp_path):
    with pytest.raises(SsacError, match="cell B2 would hold over 32,767"):
        write_table(read_table(saved(f"a,b\n1,{'x' * 40_000}\n")), tmp_path / "out.xlsx")


def test_macros_need_an_xlsm_file(made, tmp_path):
    path = tmp_path / "in.xlsm"
    write_table(read_table(made()), path)
    assert b"macroEnabled" in parts_of(path)["[Content_Types].xml"]
    link = '<Relationship Id="v" Type="x/vbaProject" Target="vbaProject.bin"/>'
    edit_part(path, "xl/_rels/workbook.xml.rels", "(?=</Relationships>)", link)
    edit_part(path, "xl/vbaProject.bin", "^", "macro")
    assert written(read_table(path).filled({1: ([1], [2])}))["B3"].value == 2
    assert parts_of(path)["xl/vbaProject.bin"] == b"macro"
    with pytest.raises(SsacError, match=r"End the name in \.xlsm"):
        write_table(read_table(path), tmp_path / "out.xlsx")


GROUPED = [["name", "Pressure", None, "age"], [None, "high", "low"], *([*row, 40] for row in ROWS[1:])]
TALL = ["A1:A2", "B1:C1", "D1:D2"]


@pytest.mark.parametrize("merged", [TALL, ["B1:C1"]])
@pytest.mark.parametrize("n_added", [1, 5, 40])
def test_a_header_of_two_rows_is_read_again_beside_new_columns(merged, n_added, made, cells_of):
    path = made(GROUPED, merged)
    before, added = cells_of(path), {f"p{k}": ["1", "2", "3"] for k in range(n_added)}
    write_table(read_table(path).with_columns(added), path)
    assert cells_of(path) == before | added
    write_table(read_table(path).without(range(4, 4 + n_added)).with_columns({"q": [7, 8, 9]}), path)
    assert cells_of(path) == before | {"q": ["7", "8", "9"]}


@pytest.mark.parametrize("header_row", [None, 1, 2])
def test_names_may_stand_in_the_lower_row_alone(header_row, made):
    rows = [GROUPED[0], [*GROUPED[1], None, *"uvwxy"], *([*row, 1, 2, 3, 4, 5] for row in GROUPED[2:])]
    table = read_table(made(rows, TALL), header_row=header_row)
    assert (table.names, table.n_rows) == (["name", "Pressure high", "Pressure low", "age", *"uvwxy"], 3)


def test_formulas_over_other_rows_are_no_data_whatever_their_label(made):
    ward = ["Ward 1", "=AVERAGE(B2:B4)", "=ROUND(STDEV.S(C$2:C$4),1)"]
    records = [["d", "=AVERAGE(B2:B4)", 40], ["e", "=SUM(C2:C4)", "=SUM(Other!C2:C4)"]]
    path = made([*ROWS, ward, *records, ["Summe", 2, "=SUM(C6:C7)", "=SUM(D6:D7)"]])
    edit_part(path, SHEET, r"<f>SUM\(C6", '<f t="shared" si="0" ref="C8:D8">SUM(C6')
    edit_part(path, SHEET, r"<f>SUM\(D6:D7\)</f>", '<f t="shared" si="0"/>')
    table = read_table(path)
    assert table.text(0).tolist() == [*"abcde"]
    assert "rows 5, 8 are no data (formulas over other rows)" in taken(table)
    assert read_table(path, skip_rows="none").n_rows == 7


def test_a_merged_heading_is_no_data(made):
    assert read_table(made([*ROWS[:2], ["Later"], *ROWS[2:]], ["A3:C3"])).text(0).tolist() == [*"abc"]


@pytest.mark.parametrize(
    ("formats", "shown"),
    [(["0%", "General"], "% and no sign"), (['"$"0', "0 [$€-407]"], "€ and $"), (["[$€-407]0", "0"], None)],
)
def test_formats_that_show_two_units_are_told(formats, shown, made):
    def prepare(sheet):
        sheet["B2"].number_format, sheet["B3"].number_format = formats

    said = taken(read_table(made([["name", "x"], ["a", 0.25], ["b", 24]], prepare=prepare)))
    assert f"shown with {shown}" in said if shown else not said


@pytest.mark.parametrize("chunk", [1, 37, 500])
def test_no_cell_is_lost_where_the_xml_is_cut_into_chunks(made, monkeypatch, chunk):
    path = made(merged=["C3:C4"])
    monkeypatch.setattr("ssac.datasets.tables.xlsx.workbook._CHUNK", chunk)
    cells = [column.cells.to_pylist() for column in read_table(path).columns]
    assert cells == [["a", "b", "c"], ["1", "", "3"], ["10", "20", "20"]]
