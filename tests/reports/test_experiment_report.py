import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from ssac.reports import tables
from ssac.reports.experiment import Report
from ssac.reports.rank_tables import printed_grid
from ssac.reports.result import Metric, Result
from ssac.thesis import chapter4
from ssac.thesis.published import printed_table, reference

SETTINGS = {"protocol": "published", "labels": 5, "folds": 5}


def result_of(by_labels, **fields):
    """A result whose two repeats lie 0.01 either side of each cell of the tables."""
    rows = [
        [labels, dataset, method, repeat, 0, table.loc[dataset, method] + (-0.01, 0.01)[repeat]]
        for labels, table in by_labels.items()
        for dataset, method, repeat in product(table.index, table.columns, range(2))
    ]
    first = next(iter(by_labels.values()))
    return Result(
        name="test",
        title=fields.pop("title", "Test"),
        scores=pd.DataFrame(rows, columns=["labels", "dataset", "method", "repeat", "fold", "auc"]),
        metrics={"auc": Metric("AUC")},
        methods=list(first.columns),
        points=[{"labels": labels} for labels in by_labels],
        settings=SETTINGS,
        datasets={name: {"rows": 100, "classes": 2} for name in first.index},
        test_groups=chapter4.TEST_GROUPS,
        **fields,
    )


def printed(number):
    return printed_table(number).drop("Average")


def test_the_printed_rows_give_the_printed_p_values():
    for _, theirs, ours in printed_grid(result_of({5: printed("4.2")}, reference=reference("4.2"))).rows:
        assert float(ours) == pytest.approx(float(theirs), abs=0.0011)


def test_averages_compare_like_rows_only():
    table = pd.DataFrame({"Simple": [0.6, 0.8, 0.1], "Ours": [0.7, 0.9, 0.2]}, ["ADHD", "ProtonP", "Statins"])
    result = result_of({5: table}, reference=reference("4.2"), families={"one": ["ADHD", "Statins"]})
    result.scores.loc[len(result.scores) - 1, "auc"] = np.nan
    assert np.isnan(result.table().loc["Statins", "Ours"])
    assert result.spread().loc["ADHD", "Ours"] == pytest.approx(0.01 * np.sqrt(2))
    assert tables.average_grid(result, "auc").rows[:4] == [
        ["all (2)", "printed in table 4.2", "0.829", "0.868"],
        ["", "labels 5", "0.700 ± 0.014", "0.800 ± 0.014"],
        ["one (1)", "printed in table 4.2", "0.953", "0.960"],
        ["", "labels 5", "0.600 ± 0.014", "0.700 ± 0.014"],
    ]


def test_names_stay_text_in_every_file():
    names = ["<script>x</script>", r"$\bad{$ 50% a_b & c", "=1+1", "a|*b*", "_数据 {0}"]
    table = pd.DataFrame(np.random.default_rng(0).uniform(size=(5, 5)), names, names)
    result = result_of({3: table, 5: table}, title=names[0])
    files = Report(result, notes=names).files(names[0], lambda plot, *data: plot(*data))
    assert "<script>" not in files["report.html"] and "&lt;script&gt;" in files["report.html"]
    assert r"\$\textbackslash{}bad\{\$ 50\% a\_b \& c" in files["table.tex"]
    assert r"a\|\*b\*" in files["table.md"] and r"\<script\>" in files["table.md"]
    assert "<script>" not in files["README.md"] and r"a\|\*b\*" in files["README.md"]
    for name in ("table.csv", "scores.csv", "tests.csv", "paired-tests.csv", "spread.csv"):
        assert "'=1+1" in files[name] and ",=" not in files[name] and "\n=" not in files[name]
    for name in ("parallel-coordinates", "critical-difference", "curve-labels"):
        assert Image.open(io.BytesIO(files[f"{name}.png"])).width > 500
