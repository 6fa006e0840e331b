import gzip
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ssac.cli.main import main
from ssac.core.errors import SsacError
from ssac.datasets.catalogue import entries, expand
from ssac.datasets.dataset import from_labels
from ssac.datasets.store import DataUnavailable, Store, load_file
from ssac.encoding import pretrained
from ssac.encoding.estimator import Estimator
from ssac.experiments.config import load_config
from ssac.experiments.scoring import labelling_scores
from ssac.experiments.task import Draw
from ssac.experiments.tasks.labelling import Labelling, LabellingMethod, LabellingSettings

TOPICS = {"fruit": "apple pear plum", "metal": "iron zinc lead", "bird": "wren crow lark"}
DRAW = Draw(0, "set", 0, 0)
pytestmark = pytest.mark.usefixtures("no_plots")


class TopicModel:
    """Stands in for a pretrained model: a text's vector counts the words of each topic."""

    def encode(self, texts):
        topics = [{name, *words.split()} for name, words in TOPICS.items()]
        counts = np.array([[sum(word in topic for word in text.split()) for topic in topics] for text in texts])
        noise = np.random.default_rng(0).normal(0, 0.3, (len(texts), 3, 3))
        return noise + counts[:, None] * [[1], [0], [0]]


class Spy(Estimator):
    seen: ClassVar[dict] = {}

    def __init__(self, classes=None, text_model="words"):
        self.classes, self.text_model = classes, text_model

    def fit(self, X, y):
        Spy.seen = {"X": X.copy(), "y": y.copy(), "classes": self.classes}
        self.transduction_ = np.maximum(y, 0)
        X.iloc[:, 0], y[:] = "spoilt", 0
        return self


@pytest.fixture
def texts(lab, monkeypatch):
    """A file sorted by class, with text, a number and a level."""
    monkeypatch.setattr(pretrained, "open_text_model", lambda name: TopicModel())
    rng, kinds = np.random.default_rng(0), np.repeat(list(TOPICS), 40)
    notes = [f"note {i} is about {' '.join(rng.choice(TOPICS[kind].split(), 4))}" for i, kind in enumerate(kinds)]
    columns = {"note": notes, "size": rng.normal(size=120), "shop": ["north", "south"] * 60, "kind": kinds}
    pd.DataFrame(columns).to_csv("texts.csv", index=False)
    return {"file": "texts.csv", "target": "kind", "text": ["note"]}


def run(lab, *options, status=0, **keys):
    Path("study.yaml").write_text(pd.Series({"task": "labelling", "repeats": 2} | keys).to_json())
    result = lab.ssac("run", "study.yaml", "--offline", "--jobs", 1, *options)
    assert result.exit_code == status, result.output
    return result.output


def sorted_set(sizes=(600, 300, 100)):
    y = np.repeat(range(len(sizes)), sizes)
    return from_labels("set", np.zeros((len(y), 1)), y)


def spy(monkeypatch, **keys):
    monkeypatch.setattr(pretrained, "Spy", Spy, raising=False)
    return LabellingMethod(name="Spy", estimator="ssac.encoding.pretrained.Spy", **keys)


def test_the_sample_is_stratified_and_fixed_and_the_draws_are_nested():
    task = Labelling(dataset := sorted_set())
    few, many = (task.prepare(LabellingSettings(labels=n, rows=500), DRAW) for n in (2, 8))
    again = task.prepare(LabellingSettings(labels=8, rows=500), replace(DRAW, repeat=1))
    truth = dataset.y[many.rows]
    assert np.bincount(truth).tolist() == [300, 150, 50] and len(set(many.rows)) == 500
    assert few.rows.tolist() == many.rows.tolist() == again.rows.tolist()
    assert np.bincount(many.y + 1).tolist() == [476, 8, 8, 8]
    assert (many.y == truth)[many.y >= 0].all() and (few.y == many.y)[few.y >= 0].all()
    assert (again.y != many.y).any()
    assert abs(np.corrcoef(truth, np.arange(500))[0, 1]) < 0.15
    assert np.flatnonzero(many.y >= 0).mean() > 150


def test_a_class_with_no_row_left_to_score_is_refused():
    with pytest.raises(SsacError, match="Class '1' has 3 of the 23 rows"):
        Labelling(sorted_set((20, 3))).prepare(LabellingSettings(labels=3), DRAW)


@pytest.mark.parametrize("names", [False, True])
def test_a_learner_gets_the_frame_and_only_the_given_labels(texts, monkeypatch, names):
    task = Labelling(load_file("texts.csv", "kind", text=["note"]))
    trial, method = task.prepare(LabellingSettings(rows=60), DRAW), spy(monkeypatch, names=names)
    for _ in range(2):  # The first fit writes to its input.
        scores = task.score(trial, method, 0)
    X, y = Spy.seen["X"], Spy.seen["y"]
    assert list(X) == ["note", "size", "shop"] and X.index.tolist() == list(range(60))
    assert X["shop"].dtype == "category" and np.bincount(y + 1).tolist() == [54, 2, 2, 2]
    written = pd.read_csv("texts.csv", index_col="note").loc[X["note"]]
    np.testing.assert_allclose(X["size"], written["size"])
    assert written["kind"][y >= 0].tolist() == [sorted(TOPICS)[code] for code in y[y >= 0]]
    assert Spy.seen["classes"] == (dict(enumerate(sorted(TOPICS))) if names else None)
    # The spy has every given label right, which earns nothing.
    assert scores == pytest.approx({"balanced-accuracy": 1 / 3, "accuracy": 1 / 3})


def test_the_peers_solve_an_easy_task_and_are_left_out_where_they_cannot_run(lab, texts):
    counter = {"name": "Bayes", "estimator": "sklearn.naive_bayes.BernoulliNB", "supervised": True, "counts": True}
    run(lab, datasets=[texts], methods=["NearestName", "LogReg", "CharTfidf", counter], labels=[0, 8])
    table = lab.table("all-tables").set_index("labels")[["NearestName", "LogReg", "CharTfidf", "Bayes"]]
    assert table.notna().to_numpy().tolist() == [[True, False, False, False], [False, True, True, True]]
    assert table.min(axis=None) > 0.85


def test_poisson_learning_solves_it(lab, texts):
    pytest.importorskip("graphlearning")
    run(lab, datasets=[texts], methods=["Poisson"])
    assert lab.table()["Poisson"].item() > 0.9


def test_a_point_at_which_no_method_can_run_leaves_the_others(lab, texts):
    run(lab, datasets=[texts], methods=["LogReg"], labels=[2, 0])
    assert lab.table()["LogReg"].item() > 0.9


def test_tables_without_text_are_labelled_too(lab):
    bayes = {"estimator": "sklearn.naive_bayes.GaussianNB", "supervised": True}
    output = run(lab, status=1, datasets=["wine"], methods=["FewLabel", bayes, "CharTfidf"], labels=8)
    assert lab.table()[["FewLabel", "GaussianNB"]].min(axis=None) > 0.8
    assert "It reads raw text, and was given none" in output


def test_without_its_text_model_a_learner_fails_and_gets_no_score(lab, texts):
    missing = {"name": "Missing", "estimator": "FewLabel", "params": {"text_model": "./no-such-folder"}}
    output = run(lab, datasets=[texts], methods=["FewLabel", missing, "FewLabelWords"], labels=[2], status=1)
    assert "FewLabel failed 2 fits" in output
    assert "Missing failed 2 fits" in output
    assert "FewLabelWords failed" not in output


def test_rows_that_self_training_left_unlabelled_are_predicted():
    class Unsure:
        transduction_ = np.array([0, 1, -1, 0])

        def predict(self, X):
            return X[:, 0]

    y, hidden = np.array([0, 1, 1, 0]), np.array([False, False, True, True])
    assert labelling_scores(Unsure(), y[:, None], y, hidden, 2, saw_all=True)["accuracy"] == 1


def test_setfit_and_our_learner_get_the_same_draws():
    theirs, ours = map(load_config, ["text-setfit", "text-setfit-draws"])
    for key in ("task", "datasets", "labels", "rows", "repeats", "seed"):
        assert theirs.resolved[key] == ours.resolved[key]
    small = {name for name in expand(["messages-english"]) if len(entries()[name].classes) <= 7}
    assert set(ours.resolved["datasets"]) == small


def test_absent_message_sets_are_not_run_and_no_download_is_promised(lab):
    result = CliRunner().invoke(main, ["run", "text-names", "--offline", "--jobs", "1"])
    assert result.exit_code == 1
    assert "Not run: ag_news. messages/ag_news.csv.gz is not on this computer, and has no download" in result.output
    assert "data fetch" not in result.output


def test_a_message_set_keeps_its_texts_with_their_classes_and_counts(lab, monkeypatch):
    sizes = {"fruit": 4, "metal": 2}
    monkeypatch.setitem(entries(), "snips", replace(entries()["snips"], rows=6, classes=sizes))
    rows = [f"{TOPICS[kind]} {i},{kind}\n" for kind, size in sizes.items() for i in range(size)]
    (path := Path("messages/snips.csv.gz")).parent.mkdir()
    path.write_bytes(gzip.compress("".join(["text,label\n", *rows]).encode()))
    for dataset in (Store(".").load("snips"), Store(".").load("snips")):  # The second is the parsed copy.
        is_fruit = dataset.frame["text"].str.startswith("apple").tolist()
        assert is_fruit == (dataset.y == 0).tolist()
        assert is_fruit == (dataset.X.toarray()[:, dataset.feature_names.index("apple")] == 1).tolist()
    path.write_bytes(gzip.compress("".join(["text,label\n", *rows[1:]]).encode()))
    with pytest.raises(DataUnavailable, match=r"this copy has 5\. To use .* as it is"):
        Store(".").load("snips")


@pytest.mark.parametrize("name", expand(["messages"]))
def test_the_real_message_sets_have_the_catalogues_classes(real_data, name):
    dataset = Store(real_data, offline=True).load(name)
    assert dict(zip(dataset.classes, np.bincount(dataset.y), strict=True)) == entries()[name].classes
    assert dataset.frame.shape == (entries()[name].rows, 1)
