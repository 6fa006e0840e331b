import errno
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from ssac.core.files import bundled, cache_dir
from ssac.experiments import code, data

pytestmark = pytest.mark.usefixtures("no_plots")
LOGISTIC = {"name": "Logistic", "estimator": "sklearn.linear_model.LogisticRegression", "attributes": "all"}


def test_own_estimator_and_file_give_the_whole_folder(lab):
    datasets = [{"name": f"set {i}", "file": "rows.csv", "target": "kind"} for i in range(5)]
    result = lab.run(datasets=datasets, methods=[lab.method(), "Simple"], labels=[5, 10], metrics=["auc", "brier"])
    assert {"table.md", "table.tex", "tests.csv", "report.html", "curve-labels.png"} <= set(lab.files())
    assert {"parallel-coordinates.png", "critical-difference.png"} <= set(lab.files())
    scores, table = lab.table("scores"), lab.table()
    assert len(scores) == 5 * 2 * 2 * 6
    expected = scores[scores["labels"] == 5].pivot_table("auc", "dataset", "method")
    pd.testing.assert_frame_equal(table, expected, check_names=False, atol=1e-5)
    assert table["Mine"].min() > 0.9 and table["Simple"].nunique() == 5
    assert "Average" in result.stdout and "fits computed" in result.stderr
    assert not any(str(lab.folder).encode() in content for content in lab.files().values())


def test_a_rerun_computes_nothing_and_changes_no_byte(lab):
    lab.run()
    first = lab.files()
    assert "0 fits computed, 6 taken" in lab.run().stderr
    assert lab.files() == first
    assert "6 fits computed, 0 taken" in lab.run("--fresh").stderr
    assert lab.files() == first
    assert [path.name for path in Path("out").glob("study*")] == ["study"]


def test_the_recorded_config_runs_again(lab):
    lab.run(datasets=["wine(0,1)"], methods=["Simple", lab.method()], labels=[3, 5])
    record = yaml.safe_load(Path("out/study/config.yaml").read_text())["record"]
    assert len(record["data"]["wine(0,1)"]["checksum"]) == 64 and "numpy" in record["versions"]
    assert lab.ssac("run", "out/study/config.yaml", "--offline", "--out", "again").stderr.startswith("0 fits")
    assert lab.files("again/study") == lab.files()


def test_only_new_work_is_computed(lab):
    lab.run()
    before = lab.table()["Mine"]
    assert "6 fits computed, 6 taken" in lab.run(methods=[lab.method("First", fault="scribble"), lab.method()]).stderr
    assert lab.table()["Mine"].equals(before)
    assert "0 fits computed" in lab.run(methods=[lab.method("Renamed")], name="other").stderr
    assert "3 fits computed" in lab.run(repeats=3).stderr
    assert "6 fits computed" in lab.run(methods=["Ideal"], labels=[3, 5, 10]).stderr


def test_a_method_that_writes_to_its_input_harms_no_other(lab):
    lab.run(methods=[lab.method("First", fault="scribble"), lab.method()])
    assert lab.table()["First"].equals(lab.table()["Mine"])


def test_a_fit_gets_one_thread(lab, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with threadpool_limits(2):
        lab.run(methods=[lab.method(fault="threads")])
    assert os.environ["OMP_NUM_THREADS"] == "2"


def test_data_seed_versions_and_own_code_are_in_the_key(lab, monkeypatch):
    lab.run()
    before = lab.table()["Mine"].item()
    assert "6 fits computed" in lab.run(seed=1).stderr
    Path("mine/sign.py").write_text("SIGN = -1\n")
    lab.forget_modules()
    assert "6 fits computed" in lab.run().stderr
    assert lab.table()["Mine"].item() < 0.2 < 0.9 < before
    pd.read_csv("rows.csv").drop(columns="a").to_csv("rows.csv", index=False)
    assert "6 fits computed" in lab.run().stderr
    monkeypatch.setattr(code, "code_digest", lambda: "another")
    assert "6 fits computed" in lab.run().stderr


def test_a_failure_is_reported_spares_the_others_and_is_not_cached(lab):
    Path("flag").touch()
    methods = [lab.method("Frail", fault="flagged"), lab.method(fault="warn")]
    messages = lab.run(methods=methods, status=1).stderr
    assert "Frail failed 6 fits on rows: RuntimeError: out of luck" in messages
    assert messages.count("mind the step") == 1
    assert list(lab.table()) == ["Mine"] and lab.table("failures")["fits"].item() == 6
    Path("flag").unlink()
    assert "6 fits computed, 6 taken" in lab.run(methods=methods).stderr
    assert "failures.csv" not in lab.files()


def test_when_every_fit_fails_the_report_says_why(lab):
    lab.run(methods=[lab.method(fault="raise")], labels=[3, 5], compare_with="4.2", status=1)
    assert b"out of luck" in lab.files()["report.html"]


def test_an_estimator_that_learns_the_marker_is_caught(lab):
    result = lab.run(methods=[LOGISTIC, LOGISTIC | {"name": "Fair", "supervised": True}], status=1)
    assert "learnt -1" in result.stderr and "supervised: true" in result.stderr
    assert list(lab.table()) == ["Fair"]


def test_a_search_is_tuned_on_the_given_labels_alone(lab, monkeypatch):
    seen, fit, score = [], LabelSpreading.fit, LabelSpreading.score
    monkeypatch.setattr(LabelSpreading, "fit", lambda self, X, y: seen.append(("fit", y)) or fit(self, X, y))
    monkeypatch.setattr(LabelSpreading, "score", lambda self, X, y: seen.append(("score", y)) or score(self, X, y))
    params = {
        "estimator": {"estimator": "sklearn.semi_supervised.LabelSpreading", "params": {"kernel": "knn"}},
        "param_grid": {"n_neighbors": [10, 15]},
        "cv": {"estimator": "ssac.LabeledKFold", "params": {"n_splits": 2}},
    }
    lab.run(methods=[{"estimator": "sklearn.model_selection.GridSearchCV", "params": params}], labels=10, repeats=1)
    assert lab.table()["GridSearchCV"].item() > 0.9
    # Of a fold's 40 training rows, 10 have a label: 5 are held out in the search, and none in the last fit.
    assert {(step, len(y), sum(y >= 0)) for step, y in seen} == {("fit", 35, 5), ("score", 5, 5), ("fit", 40, 10)}


def test_what_cannot_be_had_is_named_and_not_replaced(lab):
    peer = {"name": "Peer", "estimator": "absent_peer.Model", "requires": ["absent_peer"]}
    result = lab.run(datasets=["wine(0,1)", "fbis(111,142)"], methods=["Simple", peer], compare_with="4.2")
    for text in (result.stderr, lab.files()["report.html"].decode()):
        assert "fbis(111,142)" in text and "ssac data fetch fbis" in text and "It needs absent_peer" in text
    assert lab.table().shape == (1, 1)


def test_with_no_data_the_run_fails_and_writes_nothing(lab):
    assert "Nothing of study could be run" in lab.run(datasets=["thesis-text"], status=1).stderr
    assert not Path("out/study").exists()


def test_a_bad_data_file_stops_the_run_before_any_work(lab):
    result = lab.run(datasets=["wine(0,1)", {"file": "rows.csv", "target": "knd"}], status=1)
    assert "Did you mean 'kind'?" in result.stderr and "computed" not in result.stderr


def test_a_file_that_changes_during_the_run_is_not_scored_under_its_old_checksum(lab, monkeypatch):
    monkeypatch.setattr(data, "file_checksum", lambda path: "as it was")
    assert "changed during the run" in lab.run(status=1).stderr


def test_a_file_entry_says_how_to_read_it(lab):
    Path("old.csv").write_text(Path("rows.csv").read_text().replace("yes", "sí"), encoding="cp1252")
    assert "the key `encoding`" in lab.run(datasets=[{"file": "old.csv"}], status=1).stderr
    lab.run(datasets=[{"file": "old.csv", "encoding": "cp1252"}])
    assert lab.table()["Mine"].item() > 0.9


def test_another_config_of_the_same_name_keeps_the_earlier_results(lab):
    lab.run()
    Path("out/study/my notes.txt").write_text("keep")
    first = lab.files()
    assert "study~1" in lab.run(labels=10).stderr
    assert lab.files("out/study~1") == first
    assert lab.files()["table.csv"] != first["table.csv"] and lab.files()["my notes.txt"] == b"keep"


def test_a_foreign_folder_is_left_alone(lab):
    shutil.copytree("mine", "out/study")
    assert "is not a result folder" in lab.run(status=1).stderr
    assert lab.files() == lab.files("mine")


def test_a_full_disk_leaves_earlier_results_whole(lab, monkeypatch):
    lab.run()
    first, write = lab.files(), Path.write_bytes

    def fill_up(path, content):
        if path.name == "scores.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "No space left on device" in lab.run(labels=10, status=1).stderr
    assert lab.files() == first
    assert {path.name for path in Path("out").iterdir()} <= {"study", ".ssac.lock"}


def test_a_run_killed_between_the_two_renames_loses_nothing(lab):
    lab.run()
    first = lab.files()
    Path("out/study").rename("out/.study.old")
    Path("out/.study.new").mkdir()
    lab.run(labels=10)
    assert lab.files("out/study~1") == first


def test_a_damaged_cache_names_the_remedy(lab):
    lab.run()
    (cache_dir() / "work-1.sqlite").write_text("no database" * 100)
    assert "delete it" in lab.run(status=1).stderr


def test_reproduce_marks_absent_data_and_drift_sees_a_moved_score(lab):
    assert lab.ssac("reproduce", "benchmark", lab.config(), "--offline", "--jobs", 1).exit_code == 0
    assert "Not run: [benchmark](benchmark/)." in Path("results/README.md").read_text(encoding="utf-8")
    detail = Path("results/benchmark/README.md").read_text(encoding="utf-8")
    assert "| strict | not run |" in detail and "Ours 0.905, not 0.912" in detail
    assert 'href="study/report.html"' in Path("results/index.html").read_text()
    for change, status in [(0.0015, 0), (0.0025, 1), (float("nan"), 1)]:
        shutil.copytree("results", "new", dirs_exist_ok=True)
        (lab.table(folder="new/study") - change).to_csv("new/study/table.csv")
        assert lab.ssac("drift", "results", "new").exit_code == status
    assert "missing from mine" in lab.ssac("drift", "results", "mine").output
    assert "holds no scores" in lab.ssac("drift", "mine", "results").output


def test_reproduce_overwrites_no_foreign_readme(lab):
    Path("README.md").write_text("mine")
    assert lab.ssac("reproduce", lab.config(), "--offline", "--out", ".").exit_code == 1
    assert Path("README.md").read_text() == "mine"


def test_compare_reads_printed_tables_and_fits(lab):
    output = lab.ssac("compare", bundled("data") / "published/table-5.4.csv", "--lower-is-better").stdout
    assert "Friedman p = 2.9e-05 on 10 data sets" in output
    assert output.split("mean rank")[1].splitlines()[2].startswith("LCCF")
    wide = pd.read_csv(bundled("data") / "published/table-5.4.csv")
    wide.melt("dataset", var_name="method").to_csv("long.csv", index=False)
    assert lab.ssac("compare", "long.csv", "--lower-is-better").exit_code == 0
    assert lab.files("out/compare-long")["tests.csv"] == lab.files("out/compare-table-5.4")["tests.csv"]
    wide.iloc[:, ::-1].to_csv("turned.csv", index=False, sep=";", decimal=",")
    assert "Friedman p = 2.9e-05 on 10 data sets" in lab.ssac("compare", "turned.csv").stdout
    wide.assign(GCA=wide["GCA"].mask(wide.index == 1)).to_csv("gap.csv", index=False)
    assert "gap.csv: The score of 'GCA' on 'CMSC1' is missing" in lab.ssac("compare", "gap.csv").stderr
