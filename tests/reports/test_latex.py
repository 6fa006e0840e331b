"""LaTeX tables: what is bold, and that pdflatex sets them within the page."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from ssac.reports.grid import Grid, figure
from ssac.reports.latex import latex
from ssac.reports.paper import comparison_latex
from ssac.reports.rank_tables import rank_grid
from ssac.stats import compare

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
METHODS = ["FewLabel", "LogReg", "SelfTraining", "LabelSpreading", "KMeans", "Poisson", "CoTraining", "Rasco"]
METHODS += ["TriTraining", "NoClusters", "RandomClusters", "Components", "AllLabels"]
ODD = [
    r"$\bad{$ 50% a_b & c #1",
    "[x] *y* ~^<|>",
    '(a) "q" --x !`',
    r"\input{none}",
    "größe Łódź þ ą «x»",
    "数据 🙂 я\x00",
]


def scores(datasets, methods, label="tab:t", caption="Scores"):
    rng = np.random.default_rng(0)
    grid = Grid(caption, ["dataset", *methods], label=label)
    for block in (datasets, ["Average"]):
        grid.add_block([name, *(figure(*rng.uniform([-0.1, 0], [1, 0.1])) for _ in methods)] for name in block)
    grid.mark_best(True, ["AllLabels"])
    return grid


def awkward_tables():
    sets = [f"AP_Endometrium_Prostate{i}" for i in range(100)]
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(30, 13)) + np.arange(13) / 9, columns=METHODS)
    return [
        scores(["wine", "iris"], METHODS[:2], "tab:narrow"),
        scores([f"ohscal({i},Dn)" for i in range(15)], ["Simple", "Random", "Self", "Ours"] * 2, "tab:eight"),
        scores(sets[:32], METHODS, "tab:wide"),
        scores(sets, METHODS[:3], "tab:long"),
        Grid("Upright", ["dataset", *METHODS], [["re0(money,trade)", *["0.912 ± 0.014"] * 13]] * 33),
        scores(["W" * 90, "a long name " * 9], ["M" * 60, "Forest (max_depth=10, criterion=entropy)"], "", "m" * 150),
        scores(ODD, ODD, "tab:odd", " ".join(ODD)),
        rank_grid("Ranks", compare(frame)),
        Grid("Words", ["claim", "verdict"], [["Ours beats Self on all data " * 5, "supported " * 9]], labels=2),
    ]


def compile_tex(folder, body, options="", packages="booktabs,graphicx"):
    """The log of a document that holds `body`."""
    (folder / "tables.tex").write_text(body, encoding="utf-8")
    opening = rf"\documentclass[{options}]{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (folder / "paper.tex").write_text(opening + r"Text.{\sloppy\listoftables}\input{tables}\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        assert done.returncode == 0, done.stdout[-1500:]
    return (folder / "paper.log").read_text(errors="replace")


def faults(log):
    return re.findall(r"Overfull.*|Float too large.*|.*multiply.defined.*|.*undefined.*", log)


@needs_tex
@pytest.mark.parametrize("options", ["10pt", "12pt", "10pt,twocolumn", "12pt,twocolumn"])
def test_tables_fit_the_page_at_a_size_that_can_be_read(tmp_path, options):
    measured = r"\let\shrink\resizebox\renewcommand{\resizebox}[3]{\sbox0{#3}"
    measured += r"\typeout{SIZE \the\wd0/\the\linewidth}\shrink{#1}{#2}{\box0}}"
    log = compile_tex(tmp_path, measured + latex(awkward_tables()), options)
    assert faults(log) == []
    scales = [float(room) / float(need) for need, room in re.findall(r"SIZE ([\d.]+)pt/([\d.]+)pt", log)]
    assert len(scales) > 10 and min(scales) >= 0.7 and scales[0] >= 1


@needs_tex
def test_a_table_shrinks_to_a_narrower_page_and_a_plain_one_needs_only_booktabs(tmp_path):
    body = latex(awkward_tables()[3:4])
    assert faults(compile_tex(tmp_path, body, packages="booktabs")) == []
    assert "hbox" in "".join(faults(compile_tex(tmp_path, body, "a5paper,12pt", "booktabs")))
    assert "hbox" not in "".join(faults(compile_tex(tmp_path, body, "a5paper,12pt")))


@pytest.mark.parametrize("n_methods", [8, 13])
def test_the_bundled_comparisons_keep_every_method_in_one_row(n_methods):
    rows = [["re0(money,trade)", *["0.912 ± 0.014"] * n_methods]] * 11
    grid = Grid("Scores", ["dataset", *METHODS[:n_methods]], rows)
    grid.mark_best(True)
    assert grid.latex().count(r"\toprule") == 1


@needs_tex
def test_a_long_sweep_does_not_exhaust_the_floats(tmp_path):
    body = latex([scores(list("abcdef"), METHODS[:2], f"tab:{i}") for i in range(80)])
    assert faults(compile_tex(tmp_path, body, "twocolumn")) == []


@needs_tex
def test_tables_near_a_pages_length_fit(tmp_path):
    grids = [scores(list(map(str, range(n))), METHODS[:k], "") for n in range(35, 43) for k in (1, 4)]
    grids += [Grid("Upright", ["set", *METHODS], [["x", *["0.912"] * 13]] * n) for n in range(32, 42)]
    assert faults(compile_tex(tmp_path, latex(grids), "12pt,twocolumn")) == []


def test_no_cell_is_lost_or_repeated_when_a_table_is_cut():
    grid = scores([f"set {i}" for i in range(70)], METHODS)
    text = latex([grid])
    printed = sorted(re.findall(r"(\d\.[\de$-]+)\}?\\,\{\\scriptsize", text))
    assert printed == sorted(cell.partition(" ")[0].lstrip("-") for row in grid.rows for cell in row[1:])
    assert text.count(r"\caption") == text.count(r"\label") == 1 < text.count("continued")


@pytest.mark.parametrize(
    ("higher", "row", "best"),
    [
        (True, [0.8, 0.9, 0.7, 1.0], ["b"]),
        (False, [0.8, 0.9, 0.7, 0.0], ["c"]),
        (True, [0.9004, 0.8996, 0.8994, 1.0], ["a", "b"]),
        (True, [-0.5, -0.2, np.nan, 0.0], ["b"]),
        (False, [0.00012, 0.00011, 0.5, 0.0], ["b"]),
        (True, [0.5, np.nan, np.nan, 1.0], []),
    ],
)
def test_the_best_rivals_are_bold(higher, row, best):
    grid = Grid("", ["dataset", "a", "b", "c", "Ideal"], [["x", *(figure(value, 0.1) for value in row)]])
    grid.mark_best(higher, ["Ideal"])
    assert sorted(grid.header[j] for _, j in grid.bold) == best
    assert grid.latex().count(r"\textbf") == grid.markdown().count("**") / 2 == len(best)


def test_any_frame_becomes_a_table():
    frame = pd.DataFrame({"old": [0.3, 0.1], "new": [0.2, 0.4], "oracle": [0.0, 0.0]}, ["a_b", "c"])
    text, tests = comparison_latex(
        "Errors", "tab:my errors", frame, False, ["oracle"], {"ranks": Grid("Ranks", ["method"])}
    ).values()
    assert r"\label{tab:my-errors:ranks}" in tests
    assert r"a\_b & 0.300 & \textbf{0.200} & 0.000 \\" in text
    assert r"Average & \textbf{0.200} & 0.300 & 0.000 \\" in text
    assert r"\label{tab:my-errors}" in text and "Lower is better" in text and "leaving out oracle" in text
