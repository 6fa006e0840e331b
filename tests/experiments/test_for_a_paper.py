"""From a config with a loss, a sweep and a bound, to the tables and tests that a paper quotes."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from ssac.core.errors import SsacError
from ssac.experiments.config import load_config
from ssac.reports.drift import find_drift
from ssac.reports.grid import Grid, row_figures
from ssac.reports.latex_text import wrap
from ssac.stats import compare

pytestmark = pytest.mark.usefixtures("no_plots")
BAYES = {"name": "NB", "estimator": "sklearn.naive_bayes.GaussianNB", "supervised": True}
SWEPT = BAYES | {"params": {"var_smoothing": [0.1, 100]}}


def study(lab, **keys):
    datasets = [{"file": "rows.csv", "name": name} for name in ("-80C", "b", "c", "d", "e", "f")]
    defaults = {"methods": [SWEPT, BAYES | {"name": "=Plain"}, BAYES | {"name": "Top", "all_labels": True}]}
    defaults |= {"metrics": ["log_loss", "auc"], "labels": [8, 12], "repeats": 1, "folds": 2, "title": "Mine"}
    return lab.run(datasets=datasets, **defaults | keys)


def test_every_table_is_tested_and_compare_reads_the_folder(lab):
    study(lab)
    pairs, ranks = (pd.read_csv(f"out/study/{name}.csv") for name in ("paired-tests", "tests"))
    assert ranks.groupby(["metric", "labels"]).size().tolist() == [7] * 4
    assert pairs["family"].tolist() == [3] * 24  # Three pairs of rivals, and three with the bound.
    page = Path("out/study/report.html").read_text(encoding="utf-8")
    assert page.count("Friedman p") == 4 and page.count("Wilcoxon") == 8 and "`control`" in page
    assert "Lower is better" in page and f"<b>{lab.table().iloc[0, :3].min():.3f}</b>" in page

    said = lab.ssac("compare", "out/study/table.csv").stdout
    assert "log_loss, and lower is better" in said and "no rivals: Top" in said
    assert said.index("Verdicts") < said.index("Nemenyi") < said.index("Report the verdicts")
    columns = ["a", "b", "wins", "p_holm"]
    assert pd.read_csv("out/compare-table/paired-tests.csv")[columns].equals(pairs[columns].head(6))
    code = Path("out/compare-table/table.tex").read_text(encoding="utf-8")
    assert "Mine: log\\_loss (protocol strict, labels 8)" in code and "{tab:study:compare}" in code and "'" not in code
    assert "higher is better" in lab.ssac("compare", "out/study/table.csv", "--higher-is-better").stdout

    assert "--only metric=log_loss --only labels=8" in lab.ssac("compare", "out/study/all-tables.csv").stderr
    lab.ssac("compare", "out/study/all-tables.csv", "--only", "metric=auc", "--only", "labels=12")
    chosen = pd.read_csv("out/compare-all-tables-auc-12/paired-tests.csv")
    assert chosen["estimate"].tolist() == pytest.approx(pairs["estimate"].tail(6).tolist(), abs=1e-5)

    record = yaml.safe_load((path := Path("out/study/config.yaml")).read_text())
    del record["record"]["metrics"]
    path.write_text(yaml.safe_dump(record))
    assert "Add --lower-is-better" in lab.ssac("compare", "out/study/table.csv").stderr


def test_a_control_and_a_margin_choose_the_claims(lab):
    study(lab, control="=Plain", margin=0.5, labels=8)
    pairs = pd.read_csv("out/study/paired-tests.csv")
    assert set(pairs["a"]) == {"'=Plain"} and pairs["family"].tolist() == [2, 2, 2, 2, 1, 1, 2, 2, 1]
    assert pairs.dropna(subset="margin")["metric"].tolist() == ["log_loss"] * 3


def test_a_bound_does_not_cost_the_rivals_their_verdict():
    table = pd.DataFrame({"a": range(1, 7), "b": 0, "top": 9})
    assert [(t.a, t.verdict) for t in compare(table, bounds=["top"]).beats[:1]] == [("a", "supported")]
    assert {test.verdict for test in compare(table).beats} == {"inconclusive"}


def test_a_check_recomputes_and_chooses_by_parameter_or_sweep(lab):
    lab.run(methods=[SWEPT, lab.method()])
    for only, fits in [("var_smoothing=1e-1", 6), ("method=NB", 12)]:
        result = lab.ssac("run", "study.yaml", "--check", "out", "--jobs", 1, "--only", only)
        assert result.exit_code == 0 and f"{fits} fits computed, 0 taken" in result.stderr


def test_a_blank_column_and_its_warnings_stay_in_a_cached_run(lab):
    for _ in range(2):
        lab.run(methods=[lab.method(fault="warn"), BAYES], metrics=["log_loss"])
        assert lab.table().isna().all().to_dict() == {"Mine": True, "NB": False}
        for name in ("README.md", "report.html"):
            text = Path("out/study", name).read_text(encoding="utf-8")
            assert "Mine warned in 6 fits: UserWarning: mind the step" in text and "so that is blank" in text


def estimator(path, **params):
    return {"methods": [{"estimator": f"sklearn.{path}", "params": params}]}


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        (estimator("tree.DecisionTreeClassifier", max_depth=[2, "None"]), "Write null"),
        (estimator("neural_network.MLPClassifier", hidden_layer_sizes="(8, 4)"), "such as [8, 4]"),
        (estimator("linear_model.LogisticRegressionCV", cv="ssac.LabeledKFold"), "{estimator: ssac.LabeledKFold}"),
        ({"sweep": {"C": [1, 2]}}, "under its `params`"),
        ({"control": "Mien"}, "Did you mean 'Mine'"),
        ({"control": "Mine"}, "leave at least one"),
        ({"margin": {"acu": 0.1}}, "unknown metric"),
        ({"margin": 0}, "greater than 0"),
    ],
)
def test_a_common_mistake_gets_its_remedy_before_any_fit(lab, keys, remedy):
    with pytest.raises(SsacError, match=re.escape(remedy)):
        load_config(lab.config(**keys))


def test_lists_of_layers_are_a_sweep(lab):
    config = lab.config(**estimator("neural_network.MLPClassifier", hidden_layer_sizes=[[8], [8, 4]]))
    assert [method.params["hidden_layer_sizes"] for method in load_config(config).methods] == [[8], [8, 4]]


def test_headings_signs_and_small_scores():
    assert wrap("LR_l2 (C=0.001)", 12) == ["LR_l2", "(C=0.001)"]
    assert wrap("(smoothing=0.001)", 12) == ["(smoothing=", "0.001)"]
    assert "$-$0.2 to $-$1e$-$05 & 8-0-0" in Grid("", ["a", "b", "c"], [["x", "-0.2 to -1e-05", "8-0-0"]]).latex()
    assert row_figures([0.0101, 0.0104]) == ["0.0101", "0.0104"] and row_figures([0.0101, 0.5]) == ["0.010", "0.500"]


def test_an_infinite_score_that_stays_is_no_drift(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/table.csv").write_text("dataset,A\na,inf\n")
    assert find_drift(tmp_path, tmp_path, 0).faults == []
