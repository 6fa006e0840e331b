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
from ssac.thesis.oddities import oddities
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


def verdicts(result):
    return {claim.statement: claim.verdict for claim in chapter4.claims(result)}


def test_the_printed_rows_uphold_the_printed_claims():
    result = result_of({5: printed("4.2")}, reference=reference("4.2"))
    assert list(verdicts(result).values()) == ["holds"] * 8
    for _, theirs, ours in printed_grid(result).rows:
        assert float(ours) == pytest.approx(float(theirs), abs=0.0011)


def test_verdicts_follow_the_scores():
    table = printed("4.2")
    assert set(verdicts(result_of({5: table.assign(Ours=table["Ours"] - 0.3)})).values()) == {"does not hold"}
    assert verdicts(result_of({5: table[:4]}))["Ours beats Self"] == "not run"


def test_dependence_on_labels_is_judged_by_how_far_scores_move():
    few = printed("4.2") - 0.2
    found = verdicts(result_of({3: few, 10: few + np.array([0.1, 0, 0, 0, 0, 0, 0.05, 0])}))
    assert found["Ours depends less on the number of labels than Simple"] == "holds"
    assert found["Ours depends less on the number of labels than Self"] == "does not hold"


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
    for name in ("table.csv", "scores.csv", "tests.csv", "spread.csv"):
        assert "'=1+1" in files[name] and ",=" not in files[name] and "\n=" not in files[name]
    for name in ("parallel-coordinates", "critical-difference", "curve-labels"):
        assert Image.open(io.BytesIO(files[f"{name}.png"])).width > 500


def test_oddities_are_found_in_the_printed_figures():
    text = " ".join(oddities())
    assert "Table 4.2: its rows do not give its averages: Ours 0.905, not 0.912." in text
    assert "Table 4.4: rows look misnamed" in text and "Table 4.1" not in text
    assert "no GEMLeR name: OVA_Ovarian." in text
