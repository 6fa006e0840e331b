import string

import numpy as np
import pandas as pd
import pytest

from ssac import FewLabelClassifier
from ssac.core.errors import SsacError
from ssac.encoding import mixed
from ssac.encoding.pretrained import DEFAULT, TextModel, TextModelUnavailable, open_text_model
from ssac.learning.few_label import WordsOnlyWarning

# The tiny model knows all of these words.
TOPICS = {
    "animals": "cat dog bird fish",
    "finance": "market price stock bank money",
    "sport": "game team goal match score",
}
FILLERS = "a the is of and what who where when how why red green blue"
JAPANESE = {
    "food": "寿司 料理 野菜 美味しい 夕食",
    "sport": "野球 試合 選手 優勝 サッカー",
    "weather": "天気 台風 気温 大雨 晴れ",
}
CHINESE = {
    "food": "米饭 饺子 好吃 餐厅 蔬菜",
    "sport": "足球 比赛 冠军 球队 教练",
    "weather": "天气 下雨 台风 温度 晴朗",
}
# No text holds the name of its class.
MESSAGES = {
    "animals": ["The dog barked at a squirrel", "Lions hunt zebras", "My kitten purrs", "Whales feed their calves"],
    "cooking": ["Fry the onions in butter", "Bake the bread for an hour", "Simmer the soup", "Add salt to the sauce"],
    "finance": ["The bank raised its rates", "Shares fell on Wall Street", "Investors sold bonds", "Repay the loan"],
}


def texts(rows=150, seed=0, topics=TOPICS, fillers=FILLERS, space=" "):
    rng = np.random.default_rng(seed)
    classes = np.resize(np.array(list(topics), object), rows)
    words = [[*rng.choice(topics[name].split(), 3), *rng.choice(fillers.split(), 5)] for name in classes]
    return [space.join(rng.permutation(row)) for row in words], classes


def first(classes, n=6):
    return np.where(np.arange(len(classes)) < n, classes, None)


def frame(informative, rows=150, seed=0):
    """Only one column tells the class."""
    rng, (text, classes) = np.random.default_rng(seed), texts(rows, seed)
    codes = np.arange(rows) % 3
    columns = {
        "text": np.array(text, object),
        "vector": pd.Series(list(rng.normal(size=(rows, 12)) + 3 * (np.arange(12) % 3 == codes[:, None]))).to_numpy(),
        "number": rng.normal(8 * codes),
        "level": np.array(["north", "south", "east"], object)[codes],
    }
    return pd.DataFrame(
        {k: cells if k == informative else rng.permutation(cells) for k, cells in columns.items()}
    ), classes


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The texts that a model is run on, from an empty cache."""
    monkeypatch.setenv("SSAC_CACHE", str(tmp_path))
    seen, run = [], TextModel._run
    monkeypatch.setattr(TextModel, "_run", lambda model, texts: seen.extend(texts) or run(model, texts))
    return seen


@pytest.fixture(params=["words", "tiny model"])
def text_model(request):
    return "words" if request.param == "words" else request.getfixturevalue("tiny_text_model")


def test_a_list_of_strings_is_learnt(text_model):
    (X, classes), (new, new_classes) = texts(), texts(seed=1)
    model = FewLabelClassifier(text_model=text_model).fit(X, first(classes))
    assert (model.kinds_, model.text_model_, model.n_estimated_) == (["text"], str(text_model), 0)
    assert (model.transduction_ == classes).mean() > 0.95
    assert (model.predict(new) == new_classes).mean() > 0.95
    assert np.allclose(model.predict_proba(X)[6:], model.label_distributions_[6:], atol=1e-5)
    assert np.allclose(model.predict_proba(new[:1]), model.predict_proba(new)[:1], atol=1e-5)


@pytest.mark.parametrize("container", [tuple, np.array, pd.Series, lambda X: pd.DataFrame({"message": X})])
def test_the_container_of_the_texts_changes_nothing(container):
    X, classes = texts()
    expected = FewLabelClassifier(text_model="words").fit(X, first(classes)).predict_proba(X)
    model = FewLabelClassifier(text_model="words").fit(container(X), first(classes))
    assert np.allclose(model.predict_proba(container(X)), expected)


def test_a_gap_is_an_empty_text(text_model):
    X, classes = texts()
    model = FewLabelClassifier(text_model=text_model).fit([*X[:-2], None, ""], first(classes))
    assert (model.transduction_ == classes)[:-2].mean() > 0.95
    answers = model.predict_proba(["", "  ", None, np.nan])
    assert np.allclose(answers, model.label_distributions_[-1], atol=1e-5)


@pytest.mark.parametrize("informative", ["text", "vector", "number", "level"])
def test_the_labels_find_the_column_that_tells_the_class(informative, text_model):
    (X, classes), (new, new_classes) = frame(informative), frame(informative, seed=1)
    model = FewLabelClassifier(text_model=text_model).fit(X, first(classes, 24))
    assert model.kinds_ == ["text", "vector", "numeric", "nominal"]
    assert (model.transduction_ == classes)[24:].mean() > 0.9
    assert (model.predict(new) == new_classes).mean() > 0.9
    assert sum(model.importances_.values()) == pytest.approx(1)


def test_a_column_named_as_an_identifier_is_not_read():
    X, classes = frame("text")
    model = FewLabelClassifier(text_model="words", kinds={"text": "identifier"}).fit(X, first(classes, 24))
    assert (model.transduction_ == classes)[24:].mean() < 0.5


def test_vectors_of_another_width_are_refused():
    X, classes = frame("vector")
    model = FewLabelClassifier(text_model="words").fit(X, first(classes))
    with pytest.raises(SsacError, match="vectors of 5 numbers, but held 12"):
        model.predict(X.assign(vector=[cell[:5] for cell in X.vector]))


def test_misspelt_words_are_caught_by_their_characters():
    topics = {
        "billing": "invoice payment refund",
        "delivery": "shipment courier tracking",
        "login": "password username",
    }
    X, classes = texts(topics=topics)
    model = FewLabelClassifier(text_model="words").fit(X, first(classes))
    slips = ["paymnet", "refunded", "shipmnt", "couriers", "trackng", "pasword", "usernme"]
    assert not set(slips) & set(model.encoder_.texts[0].terms)
    assert model.predict(slips).tolist() == ["billing"] * 2 + ["delivery"] * 3 + ["login"] * 2


def test_texts_that_share_no_word_are_learnt_by_their_characters():
    rng, classes = np.random.default_rng(0), np.arange(120) % 2
    X = [["zahlung", "lieferung"][c] + "".join(rng.choice(list(string.ascii_lowercase), 5)) for c in classes]
    model = FewLabelClassifier(text_model="words").fit(X, np.where(np.arange(120) < 4, classes, -1))
    assert (model.transduction_ == classes).mean() > 0.95


@pytest.mark.parametrize(
    ("topics", "fillers"),
    [(JAPANESE, "今日は 私の とても です ました について 昨日の"), (CHINESE, "今天 我们 非常 的 了 觉得 昨天")],
    ids=["Japanese", "Chinese"],
)
def test_a_script_without_spaces_is_learnt(topics, fillers):
    (X, classes), (new, new_classes) = (texts(150, seed, topics, fillers, space="") for seed in (0, 1))
    model = FewLabelClassifier(text_model="words").fit(pd.DataFrame({"message": X}), first(classes, 9))
    assert model.kinds_ == ["text"]
    assert (model.transduction_ == classes).mean() > 0.9
    assert (model.predict(new) == new_classes).mean() > 0.9


def test_a_model_that_cannot_read_the_script_gives_way_to_words(tiny_text_model):
    X, classes = texts(topics=CHINESE, fillers="今天 我们 非常", space="")
    with pytest.warns(WordsOnlyWarning, match="can't read this script"):
        model = FewLabelClassifier(text_model=tiny_text_model).fit(X, first(classes))
    assert (model.text_model_, model.text_identity_) == ("words", None)
    assert (model.predict(X) == classes).mean() > 0.9


def test_descriptions_predict_with_no_label(text_model):
    X, classes = texts()
    descriptions = {"sport": "team goal", "animals": "cat dog", "finance": "bank money"}
    model = FewLabelClassifier(text_model=text_model, classes=descriptions).fit(X)
    assert model.classes_.tolist() == sorted(descriptions)
    assert (model.transduction_ == classes).mean() > 0.9


def test_names_that_the_texts_use_predict_with_words_alone():
    X, classes = texts()
    names = {"animals": "cat_dog", "finance": "StockMarket", "sport": "team game"}
    model = FewLabelClassifier(text_model="words", classes=list(names.values())).fit(X, [None] * len(X))
    assert (model.transduction_ == [names[name] for name in classes]).mean() > 0.9


def test_a_name_that_no_text_uses_needs_a_model_or_a_label():
    X, classes = texts()
    model = FewLabelClassifier(
        text_model="words", classes={"animals": "", "finance": "bank money", "sport": "team goal"}
    )
    with pytest.raises(SsacError, match="No word of 'animals' recurs"):
        model.fit(X)
    assert (model.fit(X, first(classes, 1)).transduction_ == classes).mean() > 0.8


def test_labels_overrule_wrong_descriptions():
    X, classes = texts()
    swapped = {"animals": "bank money", "finance": "team goal", "sport": "cat dog"}
    model = FewLabelClassifier(text_model="words", classes=swapped).fit(X, first(classes, 24))
    assert (model.transduction_ == classes).mean() > 0.9


@pytest.mark.parametrize("described", [False, True])
def test_the_real_model_knows_what_a_name_means(real_text_model, described):
    pairs = [(name, f"{text}{end}") for name, own in MESSAGES.items() for text in own for end in (".", " today", "!")]
    truth, X = map(list, zip(*pairs, strict=True))
    codes = {"animals": "k1", "cooking": "k2", "finance": "k3"} if described else {name: name for name in MESSAGES}
    classes = {"k1": "wildlife and pets", "k2": "kitchen recipes", "k3": "money"} if described else list(MESSAGES)
    model = FewLabelClassifier(classes=classes).fit(X)
    assert (model.text_model_, model.text_identity_) == (DEFAULT, real_text_model.identity)
    assert (model.transduction_ == [codes[name] for name in truth]).mean() > 0.9
    new = ["A horse and a goat", "Roast the potatoes", "Taxes and mortgages"]
    assert model.predict(new).tolist() == list(codes.values())


def test_without_the_default_model_words_serve_with_a_warning():
    X, classes = texts()
    with pytest.warns(WordsOnlyWarning, match="words alone") as caught:
        model = FewLabelClassifier().fit(X, first(classes))
    assert [warning.filename for warning in caught] == [__file__]
    assert (model.text_model_, model.text_identity_) == ("words", None)
    expected = FewLabelClassifier(text_model="words").fit(X, first(classes))
    assert np.array_equal(model.predict_proba(X), expected.predict_proba(X))


def test_a_named_model_that_is_missing_is_an_error(tmp_path):
    X, classes = texts()
    for name in (DEFAULT, tmp_path):
        with pytest.raises(TextModelUnavailable):
            FewLabelClassifier(text_model=name).fit(X, first(classes))
    with pytest.raises(SsacError, match="absent"):
        FewLabelClassifier(text_model=tmp_path / "absent").fit(X, first(classes))


def test_a_table_without_text_opens_no_model(tmp_path):
    X, classes = frame("number")
    model = FewLabelClassifier(text_model=tmp_path).fit(X.drop(columns="text"), first(classes))
    assert model.text_model_ == "words"


def test_a_refit_with_new_labels_encodes_nothing(tiny_text_model, encoded):
    X, classes = texts()
    FewLabelClassifier(text_model=tiny_text_model).fit(X, first(classes))
    assert set(encoded) >= set(X)
    encoded.clear()
    model = FewLabelClassifier(text_model=tiny_text_model).fit(X[::-1], first(classes[::-1], 12))
    model.predict([*X, "a new cat"])
    assert encoded == ["a new cat"]


def test_past_the_budget_vectors_are_estimated(tiny_text_model, encoded, monkeypatch):
    (X, classes), (new, new_classes) = texts(600), texts(seed=1)
    with monkeypatch.context() as patch:
        patch.setattr(mixed, "MOST_TOKENS", 1500)
        model = FewLabelClassifier(text_model=tiny_text_model).fit(X, first(classes))
    assert model.n_estimated_ == sum(text not in encoded for text in X) > 400
    assert set(X[:6]) <= set(encoded)
    whole = FewLabelClassifier(text_model=tiny_text_model).fit(X, first(classes))
    assert whole.n_estimated_ == 0
    assert (model.transduction_ == classes).mean() >= (whole.transduction_ == classes).mean() - 0.05 > 0.9
    assert (model.predict(new) == new_classes).mean() > 0.9


def test_past_the_budget_a_refit_encodes_only_newly_labelled_rows(tiny_text_model, encoded, monkeypatch):
    monkeypatch.setattr(mixed, "MOST_TOKENS", 1500)
    X, classes = texts(600)
    FewLabelClassifier(text_model=tiny_text_model).fit(X, first(classes))
    expected = set(X[:30]) - set(encoded)
    encoded.clear()
    FewLabelClassifier(text_model=tiny_text_model).fit(X, first(classes, 30))
    assert set(encoded) == expected != set()


def test_labelled_vectors_are_exact_and_estimated_ones_near(tiny_text_model, monkeypatch):
    monkeypatch.setattr(mixed, "MOST_TOKENS", 1500)
    X, model, labelled = texts(600)[0], open_text_model(tiny_text_model), np.arange(600) % 50 == 0
    rows = mixed.MixedEncoder.fit(FewLabelClassifier(), X, {}, words_alone=False)[1]
    mixed.add_vectors(rows, model, labelled)
    found, exact, estimated = rows.texts[0].vectors, model.encode(X), rows.estimated
    assert not estimated[labelled].any()
    assert np.array_equal(found[~estimated], exact[~estimated])
    errors = (found - exact)[estimated, 0]
    assert 0 < (errors**2).mean() < 0.6 * exact[estimated, 0].var(axis=0).mean()


def test_rows_of_a_named_class_with_no_label_are_not_novel():
    X, classes = texts()
    last = list(TOPICS)[-1]
    y = np.where(classes == last, None, first(classes))
    assert FewLabelClassifier(text_model="words").fit(X, y).is_novel_[classes == last].mean() > 0.5
    assert FewLabelClassifier(text_model="words", classes=TOPICS).fit(X, y).is_novel_.mean() < 0.05
