"""`ssac run --check`."""

from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("no_plots")
SLICE = ["dataset=wine(1,2)", "method==Mine", "labels=10", "repeats=1"]


@pytest.fixture
def check(lab):
    methods = [lab.method("First", fault="scribble"), lab.method("=Mine")]
    lab.run(datasets=["wine(0,1)", "wine(1,2)"], methods=methods, labels=[5, 10], metrics=["auc", "brier"])

    def run(only=SLICE, config="study.yaml"):
        choices = [word for text in only for word in ("--only", text)]
        return lab.ssac("run", config, "--check", "out", "--tolerance", 0, "--fresh", "--jobs", 1, *choices)

    return run


def test_a_slice_gives_the_whole_runs_scores_and_writes_nothing(lab, check):
    before, result = lab.files(), check()
    assert result.exit_code == 0 and "3 fits computed" in result.stderr
    assert result.stdout == "study: 3 scores agree; the largest change is 0.000000.\n"
    assert "48 scores agree" in check([]).stdout
    assert lab.files() == before


def test_changed_code_or_config_fails(lab, check):
    Path("other.yaml").write_text(Path("study.yaml").read_text() + "name: study\nseed: 1\n")
    assert check(config="other.yaml").exit_code == 1
    Path("mine/sign.py").write_text("SIGN = -1\n")
    lab.forget_modules()
    result = check()
    assert (
        result.exit_code == 1 and "labels 10, dataset wine(1,2), method '=Mine, repeat 0, fold 0: auc" in result.stdout
    )


def test_a_missing_fit_fails(check):
    scores = pd.read_csv("out/study/scores.csv")
    scores[scores["fold"] != 2].to_csv("out/study/scores.csv", index=False)
    assert "fold 2: auc was nothing" in check().stdout


@pytest.mark.parametrize("name", ["table", "all-tables"])
def test_an_edited_table_fails_even_outside_the_slice(check, name):
    table = pd.read_csv(f"out/study/{name}.csv")
    table.loc[0, "First"] += 0.001
    table.to_csv(f"out/study/{name}.csv", index=False)
    result = check()
    assert result.exit_code == 1 and f"{name}.csv" in result.stdout and "but its fits give" in result.stdout


def test_what_cannot_be_run_or_is_misspelt_never_passes(lab, check):
    assert "Did you mean 'First'?" in check(["method=Frist"]).stderr
    assert "Use dataset, method, repeats, labels" in check(["folds=3"]).stderr
    assert "--only needs --check" in lab.ssac("run", "study.yaml", "--only", "labels=5").stderr
    peer = {"name": "Peer", "estimator": "absent.Model", "requires": ["absent"]}
    lab.config(datasets=["wine(0,1)"], methods=[lab.method("First"), peer], labels=[5, 10], metrics=["auc", "brier"])
    result = check([])
    assert result.exit_code == 1 and "Peer was not run" in result.stdout
    lab.config(metrics=["accuracy"])
    assert "is not of this config" in check([]).stderr
