"""The slips of a first day with text and class names: each is refused or pointed out, and none changes answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac import FewLabelClassifier, load
from ssac.core.errors import SsacError
from ssac.reports.grid import Grid
from ssac.reports.summary import first_rows

NAMES = ["billing", "returns", "shipping"]
CLASSES = f"--classes {','.join(NAMES)}"
LABEL = "label in.csv -o out.csv --text-model words"
AGAIN = "label out.csv --target label -o again.csv --text-model words"
TRUTH = np.array(NAMES)[np.arange(90) % 3]


@pytest.fixture
def tickets(ssac):
    rng = np.random.default_rng(0)
    topics = {"billing": "invoice fee charge", "returns": "refund exchange broken", "shipping": "parcel late courier"}
    texts = [
        f"there is an {name} {' '.join(rng.choice(topics[name].split(), 3))} word{rng.integers(20)} thanks"
        for name in TRUTH
    ]
    table = pd.DataFrame({"id": [f"T{row}" for row in range(90)], "message": texts})
    table = table.assign(amount=rng.normal(50, 9, 90).round(2), priority=rng.choice(["low", "high"], 90))
    table.to_csv("in.csv", index=False)
    return table


def with_labels(table, labels, path="in.csv"):
    table.assign(label=[*labels, *[""] * (len(table) - len(labels))]).to_csv(path, index=False)


def test_missing_columns_are_judged_by_their_weight(ssac, tickets):
    ssac(f"{LABEL} {CLASSES} --save-model model")
    predict = "predict model new.csv -o new-out.csv"
    for table in tickets.rename(columns={"message": "body"}), tickets.drop(columns="message"):
        table.to_csv("new.csv", index=False)
        assert "no column 'message'" in ssac.refuses(predict)
    tickets.assign(message="").to_csv("new.csv", index=False)
    assert "the rest (message) are empty" in ssac.refuses(predict)
    tickets[["message"]].to_csv("new.csv", index=False)
    assert "Missing, and taken as gaps: amount, priority" in ssac(predict)
    assert pd.read_csv("new-out.csv").predicted.tolist() == TRUTH.tolist()


@pytest.mark.parametrize("again", [AGAIN, AGAIN.replace("out.csv", "in.csv --labels out.csv")])
def test_a_rerun_without_the_names_is_refused(ssac, tickets, again):
    assert "on the output, with the same --classes." in ssac(f"{LABEL} {CLASSES}")
    with_labels(ssac.cells("out.csv"), TRUTH[:2], "out.csv")
    assert "would be lost: shipping. Repeat the --classes" in ssac.refuses(again)
    assert "dropped" not in ssac(f"{again} {CLASSES}")
    assert pd.read_csv("again.csv").predicted.tolist() == TRUTH.tolist()
    assert ssac(f"{again} --force --classes billing,returns").splitlines()[0].endswith("dropped: shipping.")


def test_a_class_that_is_corrected_away_is_only_pointed_out(ssac, tickets):
    with_labels(tickets, [*TRUTH[:3], "spam"])
    ssac(f"{LABEL} --target label")
    with_labels(ssac.cells("out.csv"), TRUTH[:4], "out.csv")
    assert ssac(AGAIN).splitlines()[0].endswith("dropped: spam.")


def test_a_label_outside_the_names_is_said_first(ssac, tickets):
    with_labels(tickets, [*TRUTH[:3], "spam"])
    assert "not among --classes are kept as classes: spam (1)." in ssac(f"{LABEL} {CLASSES}").splitlines()[0]


def test_a_loaded_model_takes_its_columns_by_name(ssac, tickets):
    ssac(f"{LABEL} {CLASSES} --save-model model")
    model = load("model")
    expected = model.predict_proba(tickets.drop(columns="id"))
    for table in tickets, tickets.iloc[:, ::-1], pd.read_csv("out.csv"):
        np.testing.assert_array_equal(model.predict_proba(table), expected)
    with pytest.raises(SsacError, match="lacks columns that the model reads: message"):
        model.predict(tickets.drop(columns="message"))
    with pytest.raises(SsacError, match="only texts, but the model reads message, amount, priority"):
        model.predict(["a late parcel"])
    with pytest.raises(SsacError, match="Two columns of X are named 'amount'"):
        model.predict(pd.concat([tickets, tickets.amount], axis=1))


def test_a_column_that_was_never_used_is_not_needed(tickets):
    model = FewLabelClassifier(classes=NAMES, text_model="words").fit(tickets)
    np.testing.assert_array_equal(model.predict_proba(tickets.drop(columns="id")), model.predict_proba(tickets))
    model.fit(tickets[["id", "message"]])
    assert model.predict(["a late parcel"]).tolist() == ["shipping"]


def test_a_model_of_vectors_takes_an_array_and_asks_for_one(ssac, tickets):
    vectors = np.random.default_rng(0).normal(size=(90, 12)) + 5 * (np.arange(12) % 3 == np.arange(90)[:, None] % 3)
    np.save("in.npy", vectors)
    with_labels(tickets[["id"]], TRUTH[:6])
    assert "--vectors FILE.npy" in ssac.refuses(f"{LABEL} --target label")
    ssac(f"{LABEL} --target label --vectors in.npy --save-model model")
    assert "--vectors FILE.npy" in ssac.refuses("predict model in.csv -o new.csv")
    assert load("model").predict(vectors).tolist() == TRUTH.tolist()
    with pytest.raises(SsacError, match="vectors of 5 numbers, but held 12"):
        load("model").predict(vectors[:, :5])


def test_a_failure_says_why_there_is_no_text_model(ssac, tickets):
    said = ssac.refuses("label in.csv -o out.csv --classes billing,unheard")
    assert "No word of 'unheard'" in said
    assert "Text is read as words alone" in said


def test_short_texts_are_named_with_the_remedy(ssac, tickets):
    table = tickets.assign(message=np.where(np.arange(90) % 2, TRUTH, [f"word{row % 7}" for row in range(90)]))
    table.to_csv("in.csv", index=False)
    assert "add --text message" in ssac.refuses(f"{LABEL} {CLASSES}")
    ssac(f"{LABEL} {CLASSES} --text message")
    with pytest.raises(SsacError, match=r"kinds=\{'message': 'text'\}"):
        FewLabelClassifier(classes=NAMES).fit(table)


@pytest.mark.parametrize(("names", "n_labels"), [("billing", 0), ("billing", 1), ("a b c", 0), (" ".join(NAMES), 3)])
def test_one_name_is_refused(ssac, tickets, names, n_labels):
    with_labels(tickets, TRUTH[:n_labels])
    assert f"only one class, {names!r}" in ssac.refuses(LABEL, "--classes", names)


@pytest.mark.parametrize("n_labels", [3, 90])
def test_a_column_of_the_names_gets_a_question(ssac, tickets, n_labels):
    tickets.assign(category=np.where(np.arange(90) < n_labels, TRUTH, "")).to_csv("in.csv", index=False)
    assert "add --target category" in ssac.refuses(f"{LABEL} {CLASSES}")
    ssac(f"{LABEL} {CLASSES} --ignore category")


def test_empty_texts_are_counted_and_come_last(ssac, tickets):
    tickets.assign(message=tickets.message.mask(tickets.index < 5, " ")).to_csv("in.csv", index=False)
    assert "The text is empty in 5 rows" in ssac(f"{LABEL} {CLASSES} --save-model model")
    assert sorted(pd.read_csv("out.csv").label_next[:5]) == [86, 87, 88, 89, 90]
    assert "The text is empty in 5 rows" in ssac("predict model in.csv -o new.csv")


def test_slips_in_the_library_get_a_remedy(tickets):
    with pytest.raises(SsacError, match="a list or mapping, not 'a,b'"):
        FewLabelClassifier(classes="a,b").fit(tickets)
    with pytest.raises(SsacError, match="Did you mean 'words'"):
        FewLabelClassifier(classes=NAMES, text_model="word").fit(tickets)
    with pytest.raises(SsacError, match="Put it in a list"):
        FewLabelClassifier(classes=NAMES, text_model="words").fit(tickets.message).predict("a late parcel")


def test_the_report_of_a_text_shows_what_the_answers_rest_on(ssac, tickets):
    said = ssac(f"{LABEL} {CLASSES} --report page.html")
    assert "Dendrogram" not in Path("page.html").read_text(encoding="utf-8")
    lines = said[said.index("Top attributes") : said.index("Label next")].splitlines()
    shown = [line.split()[0] for line in lines if "+" in line and line.startswith(tuple(NAMES))]
    assert shown == sorted(shown)
    assert set(shown) == set(NAMES)


def test_a_cut_table_shows_every_group():
    grid = Grid("Top", ["name"], [[name] for name in ("a1", "a2", "a3", "b1", "c1", "c2")], rules={3, 4})
    assert first_rows(grid, 4).rows == [["a1"], ["a2"], ["b1"], ["c1"]]
