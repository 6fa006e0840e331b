"""The commands are a shell over `FewLabelClassifier`: they give its answers, and read and write its files."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac import FewLabelClassifier, load
from ssac.core.errors import SsacError
from tests.tiny_model import write_tiny_model

HERE = Path(__file__).parent
LABEL = "label in.csv --target label -o out.csv"
TOPICS = {"animals": "cat dog bird fish", "finance": "market price stock bank", "sport": "game team goal match"}
COLUMNS = [["text"], ["vector"], ["size", "age", "site"], ["id", "text", "vector", "size", "age", "site"]]


def messages(rows=90, seed=0, n_labels=9):
    """Each column tells a little of the class. The tiny model knows all the words."""
    rng, codes = np.random.default_rng(seed), np.arange(rows) % 3
    truth, fillers = np.array(list(TOPICS))[codes], ["a", "the", "is", "of", "and", "what", "who", "red", "blue"]
    text = [
        " ".join(rng.permutation([*rng.choice(TOPICS[name].split(), 3), *rng.choice(fillers, 5)])) for name in truth
    ]
    vectors = (rng.normal(size=(rows, 8)) + 2 * (np.arange(8) % 3 == codes[:, None])).round(2)
    table = pd.DataFrame({"id": [f"r{row}" for row in range(rows)], "text": text})
    table["vector"] = [json.dumps(vector) for vector in vectors.tolist()]
    table["size"] = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(10 + codes).round(2))
    table["age"] = rng.integers(20, 60, rows) + 5 * codes
    table["site"] = np.array(["north", "south", "east"])[
        np.where(rng.random(rows) < 0.6, codes, rng.permutation(codes))
    ]
    return table.assign(label=np.where(np.arange(rows) < n_labels, truth, "")), truth


def fit(path="in.csv", **parameters):
    table = pd.read_csv(path)
    return FewLabelClassifier(**parameters).fit(table.drop(columns="label"), table.label)


def assert_answers(path, model, probabilities):
    out = pd.read_csv(path)
    assert [name for name in out if name.startswith("p_")] == [f"p_{name}" for name in model.classes_]
    np.testing.assert_allclose(out.filter(regex="^p_"), probabilities, atol=1e-5)
    assert out.predicted.tolist() == model.classes_[probabilities.argmax(axis=1)].tolist()


@pytest.fixture(params=["words", "tiny model"])
def text_model(request):
    return "words" if request.param == "words" else request.getfixturevalue("tiny_text_model")


@pytest.mark.parametrize("columns", COLUMNS, ids="-".join)
def test_the_command_and_the_class_agree(ssac, columns, text_model):
    messages()[0][[*columns, "label"]].to_csv("in.csv", index=False)
    ssac(LABEL, "--text-model", text_model)
    model = fit(text_model=text_model)
    assert_answers("out.csv", model, model.label_distributions_)
    assert pd.read_csv("out.csv").label_next.nsmallest(5).index.tolist() == model.suggest(10)[:5].tolist()


def test_they_agree_on_a_profile(ssac, counts):
    table = counts.set_axis([f"G{j}" for j in range(counts.shape[1])], axis=1)
    table.assign(label=np.where(np.arange(40) < 4, counts.attrs["truth"], "")).to_csv("in.csv", index=False)
    ssac(LABEL)
    model = fit()
    assert_answers("out.csv", model, model.label_distributions_)


def test_they_agree_when_screening(ssac, abstracts):
    abstracts.rename(columns={"decision": "label"}).to_csv("in.csv", index=False)
    ssac(LABEL, "--positive", "include")
    model = fit(positive="include")
    assert_answers("out.csv", model, model.label_distributions_)


@pytest.mark.parametrize("columns", COLUMNS, ids="-".join)
def test_either_reads_the_model_of_the_other(ssac, columns, text_model):
    messages()[0][[*columns, "label"]].to_csv("in.csv", index=False)
    messages(30, seed=1)[0][columns].to_csv("new.csv", index=False)
    model, new = fit(text_model=text_model), pd.read_csv("new.csv")
    expected = model.predict_proba(new)
    model.save("of-class")
    ssac(LABEL, "--text-model", text_model, "--save-model", "of-command")
    for name in ("of-class", "of-command"):
        ssac(f"predict {name} new.csv -o {name}.csv")
        assert_answers(f"{name}.csv", model, expected)
        loaded = load(name)
        assert loaded.classes_.tolist() == model.classes_.tolist()
        np.testing.assert_allclose(loaded.predict_proba(new[loaded.feature_names_in_]), expected, atol=1e-5)


def test_a_model_of_a_list_of_strings_predicts_a_column_named_text(ssac):
    table = messages()[0]
    model = FewLabelClassifier(text_model="words", unlabeled="").fit(table.text.tolist(), table.label)
    model.save("model")
    table.to_csv("in.csv", index=False)
    ssac("predict model in.csv -o out.csv")
    assert_answers("out.csv", model, model.predict_proba(table.text.tolist()))


@pytest.mark.parametrize("name", ["version-1/mixed", "version-1/genes", "version-1/screening", "version-2/messages"])
def test_a_stored_model_loads_with_its_old_answers(name):
    """These files are never to be made again: they stand for what users have stored."""
    model, stored = load(HERE / f"{name}.ssac"), HERE / f"{name}.csv"
    rows = pd.read_csv(stored)
    if "TP53.1" in rows:  # Of the columns with one name, the command takes the highest value.
        rows = rows.assign(TP53=rows[["TP53", "TP53.1"]].max(axis=1))
    rows = rows.reindex(columns=model.feature_names_in_)
    assert_answers(stored, model, model.predict_proba(rows))


def test_a_model_of_version_2_still_predicts_the_same(ssac):
    path, stored = HERE / "version-2/messages.ssac", HERE / "version-2/messages.csv"
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("model.json"))["version"] == 2
    assert set(load(path).kinds_) == {"text", "vector", "numeric", "nominal"}
    ssac("predict", path, stored, "-o", "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv").drop(columns="novel"), pd.read_csv(stored), atol=1e-5)


@pytest.mark.parametrize("fate", ["replaced", "removed"])
def test_a_model_predicts_with_no_other_encoder(ssac, tiny_text_model, fate):
    folder = Path(shutil.copytree(tiny_text_model, "encoder"))
    table = messages()[0][["text", "label"]]
    table.to_csv("in.csv", index=False)
    ssac(LABEL, "--text-model", folder.resolve(), "--save-model", "model")
    shutil.rmtree(folder)
    if fate == "replaced":
        write_tiny_model(folder, seed=1)
    assert str(folder.resolve()) in ssac.refuses("predict model in.csv -o new.csv")
    assert not Path("new.csv").exists()
    with pytest.raises(SsacError, match="encoder"):
        load("model").predict(table[["text"]])


@pytest.mark.parametrize("n_labels", [0, 9])
def test_the_fallback_to_words_is_said_first(ssac, n_labels):
    messages(n_labels=n_labels)[0].to_csv("in.csv", index=False)
    said = ssac(LABEL)
    assert "Text is read as words alone" in said.splitlines()[0]
    assert said.count("words alone") == 1
    assert "words alone" not in ssac("label in.csv --target label -o words.csv --text-model words")
    assert Path("words.csv").read_bytes() == Path("out.csv").read_bytes()


def test_a_named_model_that_is_missing_stops_the_command(ssac):
    messages()[0].to_csv("in.csv", index=False)
    assert "absent" in ssac.refuses(LABEL, "--text-model", Path("absent").resolve())
    assert not Path("out.csv").exists()


def test_a_list_of_classes_predicts_with_no_label(ssac):
    table, truth = messages()
    table[["text"]].to_csv("in.csv", index=False)
    names = {"animals": "cat_dog", "finance": "stock_market", "sport": "team_game"}
    ssac(LABEL, "--text-model", "words", "--classes", "team_game, cat_dog,stock_market")
    model = FewLabelClassifier(text_model="words", classes=list(names.values())).fit(table[["text"]])
    assert_answers("out.csv", model, model.label_distributions_)
    assert (model.transduction_ == [names[name] for name in truth]).mean() > 0.9


@pytest.mark.parametrize("n_labels", [0, 2])
@pytest.mark.parametrize(
    "values",
    [
        ["sport=team, goal", "animals=cat, dog", "finance=bank, price"],
        ["sport=team, goal, animals=cat, dog; finance = bank, price"],
        ["classes.txt"],
        ["classes.csv"],
    ],
    ids=["repeated", "joined", "lines", "table"],
)
def test_classes_are_described_in_any_form(ssac, values, n_labels):
    described = {"sport": "team, goal", "animals": "cat, dog", "finance": "bank, price"}
    Path("classes.txt").write_text("".join(f"{name}: {text}\n" for name, text in described.items()))
    pd.DataFrame(described.items(), columns=["name", "description"]).to_csv("classes.csv", index=False)
    table, truth = messages(n_labels=n_labels)
    table[["text", "label"]].to_csv("in.csv", index=False)
    ssac(LABEL, "--text-model", "words", *(word for value in values for word in ("--classes", value)))
    model = fit(text_model="words", classes=described)
    assert_answers("out.csv", model, model.label_distributions_)
    assert (model.transduction_ == truth).mean() > 0.9


def test_a_matrix_is_labelled_in_two_rounds(ssac):
    rng, codes = np.random.default_rng(0), np.arange(90) % 3
    truth = np.array(list(TOPICS))[codes]
    np.save("in.npy", rng.normal(size=(90, 24)) + 2 * (np.arange(24) % 3 == codes[:, None]))
    pd.DataFrame({"row": range(3), "label": truth[:3]}).to_csv("first.csv", index=False)
    assert "with the output as --labels" in ssac("label in.npy --target label --labels first.csv -o out.csv")
    out = pd.read_csv("out.csv")
    chosen = out.label_next <= 6
    assert out.label.notna().tolist() == [row < 3 for row in range(90)]
    out.assign(label=out.label.mask(chosen, truth))[::-1].to_csv("second.csv", index=False)
    ssac("label in.npy --target label --labels second.csv -o again.csv --save-model model")
    again = pd.read_csv("again.csv")
    assert list(again) == list(out)
    assert again.label_next.isna().equals(chosen | out.label.notna())
    assert again.label.count() == 9
    assert (again.predicted == truth).mean() > 0.95
    ssac("predict model in.npy -o new.csv")
    free = again.label.isna()
    np.testing.assert_allclose(pd.read_csv("new.csv").confidence[free], again.confidence[free], atol=1e-5)
