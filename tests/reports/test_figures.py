"""Plots for a paper: their formats, and what their bands show."""

from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from ssac.reports import figures, paper
from ssac.reports.result import Metric, Result

NAMES = ["$a$ <b> &\x1b", "_数据"]


def result_of(n_repeats):
    """Each step of repeat, or of fold where there is one repeat, adds 0.1."""
    rows = [
        [labels, dataset, method, repeat, fold, labels / 100 + 0.1 * (repeat if n_repeats > 1 else fold) + shift]
        for labels, (dataset, shift), method, repeat, fold in product(
            [3, 10], [("x", 0), ("y", 0.3)], NAMES, range(n_repeats), range(3)
        )
    ]
    return Result(
        name="my study",
        title="Study",
        scores=pd.DataFrame(rows, columns=["labels", "dataset", "method", "repeat", "fold", "auc"]),
        metrics={"auc": Metric("AUC")},
        methods=NAMES,
        points=[{"labels": 3}, {"labels": 10}],
        settings={"labels": 3},
        datasets={"x": {}, "y": {}},
    )


@pytest.mark.parametrize(("n_repeats", "unit"), [(3, "repeat"), (1, "fold")])
def test_a_band_is_the_deviation_that_its_note_names(n_repeats, unit):
    *_, curve = figures.exhibits(result_of(n_repeats), lambda plot, *data: data)
    panels, _, note, _ = curve.content
    ((means, deviations),) = panels.values()
    assert np.allclose(means.T, [0.28, 0.35]) and np.allclose(deviations, 0.1)
    assert f"from {unit} to {unit}" in note and f"from {unit} to {unit}" in curve.caption


def test_vector_plots_are_the_same_each_time_and_keep_text_as_text():
    first, second = (
        figures.vector_files(result_of(2), lambda plot, *data: plot(*data), ["pdf", "svg"]) for _ in range(2)
    )
    assert first == second and len(first) == 4
    pdf, svg = first["curve-labels.pdf"], first["curve-labels.svg"]
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf and b"Date" not in pdf and b"<dc:date>" not in svg
    text = "".join(ElementTree.fromstring(svg).itertext())
    assert "$a$ <b> &" in text and NAMES[1] in text and "standard deviation" in text
    assert svg.count(b"fill-opacity: 0.15") == 2


def test_each_latex_table_has_the_spread_and_a_label_of_its_own():
    files = paper.latex_files(result_of(3))
    labels = [line for text in files.values() for line in text.splitlines() if line.startswith(r"\label")]
    ends = ["", ":auc-labels-3", ":auc-labels-10", ":average-auc"]
    assert labels == [rf"\label{{tab:my-study{end}}}" for end in ends]
    assert r"x & \textbf{0.130}\,{\scriptsize$\pm$0.100}" in files["table.tex"]
    assert "standard deviation over 3 repeats" in files["table.tex"]
