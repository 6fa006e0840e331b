import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

IMPUTE = "impute in.csv -o out.csv --force"


@pytest.fixture
def survey(ssac):
    rng = np.random.default_rng(0)
    age = rng.integers(20, 80, 200)
    whole = pd.DataFrame(
        {
            "zip": [f"0{1000 + row}" for row in range(200)],
            "age": age.astype(str),
            "income": [f"{value:.2f}" for value in age * 1.5 + rng.normal(size=200)],
            "stage": np.where(age < 50, "working", "retired"),
            "region": rng.choice(["NA", "EU"], 200),
            "seen": "2020-01-31",
        }
    )
    gappy = whole.copy()
    gappy.loc[:9, "age"], gappy.loc[10:19, "income"], gappy.loc[20:29, "stage"] = "", "?", ""
    gappy.loc[30, "seen"] = ""
    gappy.to_csv("in.csv", index=False)
    return whole, gappy


def test_gaps_are_filled_and_nothing_else_changes(ssac, survey):
    whole, gappy = survey
    said = ssac(IMPUTE, "--mask", "mask.csv", "--report", "page.html")
    out, mask = ssac.cells("out.csv"), pd.read_csv("mask.csv") == 1
    assert mask.equals(out != gappy)
    assert mask.sum().tolist() == [0, 10, 10, 10, 0, 0]
    assert out.age.str.fullmatch(r"\d\d").all()
    assert out.income.str.fullmatch(r"\d+(\.\d\d?)?").all()
    assert (out.stage == whole.stage)[20:30].sum() >= 9
    error = (out.income.astype(float) - whole.income.astype(float))[10:20].abs().mean()
    expected = float(re.search(r"income +numeric +10 +([\d.]+)", said)[1])
    assert error < 2
    # The mean absolute value of unit noise, and a quarter of a stage's incomes where age is a gap too.
    assert expected == pytest.approx(0.95 * 0.8 + 0.05 * 45 / 4, rel=0.2)
    assert re.search(r"stage +nominal +10 +\d+% wrong", said)


def test_a_code_is_a_gap_once_named_and_harmless_before(ssac, survey):
    _, gappy = survey
    gappy.loc[40:59, "age"] = ""
    gappy.to_csv("in.csv", index=False)
    ssac(IMPUTE)
    blanks_filled = ssac.cells("out.csv")
    gappy.loc[40:59, "age"] = "-99"
    gappy.to_csv("in.csv", index=False)
    ssac(IMPUTE, "--gap", "-99")
    assert ssac.cells("out.csv").equals(blanks_filled)
    assert "--gap age=-99" in ssac(IMPUTE)
    blanks_filled.loc[40:59, "age"] = "-99"
    assert ssac.cells("out.csv").equals(blanks_filled)


def test_only_the_named_columns_are_filled(ssac, survey):
    ssac(IMPUTE, "--columns", "age,stage")
    assert (ssac.cells("out.csv") != survey[1]).sum().tolist() == [0, 10, 0, 10, 0, 0]
    assert "'seen' cannot be filled (date)" in ssac.refuses(IMPUTE, "--columns", "seen")


def test_a_survey_may_ask_about_confidence(ssac, survey):
    survey[1].rename(columns={"age": "confidence"}).to_csv("in.csv", index=False)
    ssac(IMPUTE)
    assert "" not in set(ssac.cells("out.csv").confidence)


def test_the_results_of_label_are_left_alone(ssac, measurements):
    measurements.to_csv("first.csv", index=False)
    ssac("label first.csv --target label -o in.csv")
    assert "Filled 0 gaps" in ssac(IMPUTE, "--ignore", "label")


def test_an_empty_column_stays_and_is_named(ssac, survey):
    survey[1].assign(notes="").to_csv("in.csv", index=False)
    assert "no value to go by: notes" in ssac(IMPUTE)
    assert set(ssac.cells("out.csv").notes) == {""}


def test_a_table_with_no_gap_comes_out_byte_for_byte(ssac):
    Path("in.csv").write_bytes(b"a;b\r\n1,50;x\r\n2,25;y\r\n3,00;x\r\n")
    assert "Filled 0 gaps" in ssac(IMPUTE)
    assert Path("out.csv").read_bytes() == Path("in.csv").read_bytes()


def test_a_transposed_file_keeps_its_layout(ssac, counts):
    saved = counts.iloc[:, :30].T.astype(str).assign(description="a gene")
    saved.iloc[5, 7] = saved.iloc[6, 2] = ""
    saved.to_csv("in.csv", index_label="gene")
    ssac(IMPUTE, "--transpose", "--mask", "mask.csv")
    out = ssac.cells("out.csv")
    assert np.argwhere(out != ssac.cells("in.csv")).tolist() == np.argwhere(pd.read_csv("mask.csv")).tolist()
    assert np.argwhere(out != ssac.cells("in.csv")).tolist() == [[5, 8], [6, 3]]
    assert int(out.iloc[5, 8]) == pytest.approx(counts.iloc[7, 5], rel=0.3)


def test_sparse_arff_is_filled(ssac):
    rows = "".join(f"{{0 {n},1 {2 * n}}}\n" for n in range(1, 30))
    Path("in.arff").write_text(f"@relation r\n@attribute a real\n@attribute b real\n@data\n{rows}{{0 10,1 ?}}\n")
    ssac("impute in.arff -o out.csv")
    assert pd.read_csv("out.csv").b.iloc[-1] == pytest.approx(20, abs=1)


@pytest.mark.parametrize(
    ("spell", "pattern"),
    [
        (lambda age: f"{age // 2}%", r"\d\d%"),
        (lambda age: f"${age * 101:,.2f}", r"\$\d,\d{3}\.00"),
        (lambda age: str([1, 2, 10, 20][(age - 20) // 15]), "1|2|10|20"),
        (lambda age: ["1", "1,2", "3,4", "2,5"][(age - 20) // 15], "1|1,2|3,4|2,5"),
        (lambda age: str(98 + age % 2 if age % 5 == 0 else age // 14), "[1-5]"),
    ],
)
def test_a_fill_could_be_one_of_its_columns_cells(ssac, spell, pattern):
    age = np.random.default_rng(0).integers(20, 80, 120)
    pd.DataFrame({"age": age, "x": [""] * 30 + [spell(value) for value in age[30:]]}).to_csv("in.csv", index=False)
    ssac(IMPUTE)
    out = ssac.cells("out.csv").x
    assert out[:30].str.fullmatch(pattern).all()
    assert out[30:].equals(ssac.cells("in.csv").x[30:])


def test_genotypes_are_three_levels(ssac):
    truth = np.tile(["AA", "Aa", "aa"], 30)
    dose = np.tile([0, 4, 8], 30) + np.random.default_rng(0).normal(0, 0.3, 90).round(1)
    pd.DataFrame({"dose": dose, "y": np.where(np.arange(90) < 30, truth, "")}).to_csv("in.csv", index=False)
    ssac(IMPUTE)
    assert ssac.cells("out.csv").y.tolist() == truth.tolist()


def test_a_footer_changes_no_fill_and_is_not_filled(ssac, survey):
    ssac(IMPUTE)
    clean = Path("out.csv").read_text()
    footer = "Sum,9000,13500.00,,,\nSource: ONS 2024,,,,,\n"
    Path("in.csv").write_text(Path("in.csv").read_text() + footer)
    assert "rows 202-203 are no data" in ssac(IMPUTE, "--mask", "mask.csv")
    assert Path("out.csv").read_text() == clean + footer
    assert (pd.read_csv("mask.csv") == 1).equals(ssac.cells("out.csv") != ssac.cells("in.csv"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("email", ["1", "", ""] * 20),
        ("email", ["Email"] * 50),
        ("misc", ["call back on Monday", "came with her son"] * 2),
        ("misc", ["late", "moved", "late", "unwell"]),
        ("Notes", ["late", "moved"] * 15),
    ],
)
def test_the_blanks_of_tick_boxes_and_notes_stay_unless_asked_for(name, cells, ssac, survey):
    column = [*cells, *[""] * (200 - len(cells))]
    survey[1].assign(**{name: column}, rare=["a", "b"] * 10 + [""] * 180).to_csv("in.csv", index=False)
    assert f"the blanks in {name} are meant" in ssac(IMPUTE)
    out = ssac.cells("out.csv")
    assert out[name].tolist() == column
    assert (out.rare != "").all()
    for flag in ("--columns", "--nominal"):
        ssac(IMPUTE, flag, name)
        assert (ssac.cells("out.csv")[name] != "").all()


@pytest.mark.parametrize("transpose", [False, True])
def test_a_formula_with_no_number_is_left_and_the_rest_is_filled(transpose, ssac):
    rows = [["id", "kg", "bmi"], *([f"p{n}", 60.5 + n, 20.25 + n] for n in range(12))]
    rows[2][1], rows[3][2], rows[4][2] = None, '=IF(TRUE,"",1)', None
    book = openpyxl.Workbook()
    for row in zip(*rows, strict=True) if transpose else rows:
        book.active.append(row)
    book.save("in.xlsx")
    said = ssac("impute in.xlsx -o out.xlsx", *["--transpose"] * transpose)
    assert "Filled 2 gaps" in said
    assert "Not filled, since the cells hold formulas: bmi (1)" in said
    cells = [cell for row in openpyxl.load_workbook("out.xlsx").active.values for cell in row]
    assert None not in cells
    assert rows[3][2] in cells


def test_a_table_with_no_gap_to_fill_is_not_learnt(ssac, monkeypatch):
    monkeypatch.delattr("ssac.missing.cluster_imputer.ClusterImputer._fit")
    Path("in.csv").write_text("a,b,c\n1,2,\n3,5,\n4,9,\n")
    said = ssac(IMPUTE, "--report", "page.html")
    assert "Filled 0 gaps" in said
    assert "no value to go by: c" in said
    assert Path("out.csv").read_text() == Path("in.csv").read_text()


def test_a_column_of_a_few_labels_is_pointed_out(ssac):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 2)), columns=["x", "z"])
    table.assign(soil=["clay", "loam"] * 3 + [""] * 194, z=table.z.mask(table.index < 9)).to_csv("in.csv", index=False)
    assert "their error are rough: soil. To predict" in ssac("impute in.csv -o out.csv")
