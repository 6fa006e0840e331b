import math
import random
import re
from pathlib import Path

import pytest

from ssac.core.errors import SsacError
from ssac.experiments.config import bundled_configs, load_config
from ssac.thesis.published import printed_numbers

BASE = "datasets: [wine]\nmethods: [Simple]\n"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30)
)
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{i}: &a{i} {{<<: [*a{i - 1}, *a{i - 1}]}}\n" for i in range(1, 60))


def load(text):
    Path("c.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config("c.yaml", printed_numbers())


@pytest.mark.parametrize("name", bundled_configs())
def test_bundled_configs_load_by_name_anywhere(lab, name):
    assert load_config(name, printed_numbers()).name == name


def test_defaults_are_strict(lab):
    experiment = load(BASE)
    assert (experiment.name, experiment.points, experiment.resolved["protocol"]) == ("c", [{}], "strict")


def test_lists_sweep_and_published_brings_strict(lab):
    points = load(BASE + "labels: [5, 3]\nprotocol: published").points
    assert [tuple(point.values()) for point in points] == [
        ("published", 5),
        ("published", 3),
        ("strict", 5),
        ("strict", 3),
    ]


def test_reads_yaml_as_people_write_it(lab):
    experiment = load(
        "\ufeffname: 2024\r\ndatasets: [digits(3,8), fbis(111, 142)]\r\ncompare_with: 5.10\r\nclassifier: J48\r\n"
        "methods:\r\n- {estimator: sklearn.svm.SVC, params: {C: 1e-3}}\r\n"
        "- {name: Short, estimator: Random, params: {max_iter: 2}}\r\n"
    )
    assert [data.name for data in experiment.datasets] == ["digits(3,8)", "fbis(111,142)"]
    assert (experiment.name, experiment.common.compare_with) == ("2024", "5.10")
    assert [(method.name, method.params) for method in experiment.methods] == [
        ("SVC", {"C": 0.001}),
        ("Short", {"split": "random", "max_iter": 2}),
    ]


def test_every_estimator_is_seeded_even_a_nested_one(lab):
    (method,) = load(
        "datasets: wine\nmethods:\n- estimator: sklearn.ensemble.BaggingClassifier\n"
        "  params: {estimator: {estimator: sklearn.tree.ExtraTreeClassifier}}"
    ).methods
    model = method.build(7)
    assert (model.random_state, model.estimator.random_state) == (7, 7)


def test_a_parameter_may_be_any_object(lab):
    (method,) = load(
        "datasets: wine\nmethods:\n- estimator: sklearn.model_selection.RandomizedSearchCV\n  params:\n"
        "    estimator: {estimator: sklearn.feature_selection.SelectFpr, params: {score_func: {estimator: math.exp}}}\n"
        "    param_distributions: {alpha: {estimator: scipy.stats.randint, params: {low: 1, high: 4}}}\n"
        "    cv: [{estimator: sklearn.model_selection.KFold}, {estimator: ssac.LabeledKFold}]"
    ).methods
    model = method.build(7)
    assert model.estimator.score_func is math.exp and model.param_distributions["alpha"].support() == (1, 3)
    assert [splitter.random_state for splitter in model.cv] == [None, 7]


MISTAKES = [
    (BASE + "lables: 5", "line 3: unknown key 'lables'. Did you mean 'labels'?"),
    (BASE + "labels: five", "line 3: labels: input should be a valid integer, not 'five'"),
    (BASE + "labels: [5, 0]", "line 3: labels: input should be greater than or equal to 2"),
    (BASE + "labels: []", "the list is empty"),
    (BASE + "seed: 1\nseed: 2", "line 4: the key 'seed' appears twice"),
    (BASE + "task: clasification", "Did you mean 'classification'?"),
    (BASE + "metrics: [AUC]", "Did you mean 'auc'?"),
    (BASE + "compare_with: 4.9", "unknown printed table '4.9'"),
    (BASE + "classifier: C4.5", "give naive-bayes, j48 or"),
    (BASE + "name: ../up", "it names the result folder"),
    (BASE + "repeats: 1000000000000", "over 2,000,000 fits"),
    (BASE + f"labels: {list(range(2, 200))}\nattributes: {list(range(1, 200))}", "over 1,000 combinations"),
    (BASE + "families: {genes: [microarray]}", "no data set of the family 'genes'"),
    ("methods: [Ours]", "datasets: this key is required"),
    ("datasets: [whine]\nmethods: [Ours]", "line 1: Unknown data set 'whine'. Did you mean 'wine'?"),
    ("datasets: [{file: no.csv}]\nmethods: [Ours]", "there is no file 'no.csv'"),
    ("datasets: wine\nmethods:\n- Ours\n- ourss", "line 4: unknown method 'ourss'. Did you mean 'Ours'?"),
    ("datasets: wine\nmethods: [Ours, Ours]", "the name 'Ours' is taken"),
    ("datasets: wine\nmethods: [nowhere.Model]", "No module named 'nowhere'"),
    ("datasets: wine\nmethods: [sklearn.svm.SVM]", "sklearn.svm has no 'SVM'"),
    ("datasets: wine\nmethods: [{estimator: Ours, params: {estimator: {estimator: math.pi}}}]", "neither a class nor"),
    ("datasets: wine\nmethods: [os.getcwd]", "is not an estimator"),
    ("datasets: wine\nmethods: [{estimator: sklearn.svm.SVC, params: {kernal: rbf}}]", "Did you mean 'kernel'?"),
    ("datasets: wine\nmethods: [{estimator: Ours, supervized: true}]", "Did you mean 'supervised'?"),
    ("", "a config is a list of"),
    ("datasets: [wine\nmethods: x", "line 2"),
    (b"title: caf\xe9", "not plain UTF-8"),
    ("a: !!python/object/apply:os.getcwd []", "cannot hold the tag"),
    ("a: " + "9" * 5000, "not a valid int"),
    ("a: &a [*a]", "inside its own anchor"),
    ("a: " + "[" * 50_000, "nest more than 40 deep"),
    ("#" * 300_000, "200,000 bytes at most"),
    (BOMB, "expands past"),
    (MERGE_BOMB, "expands past"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_gets_one_line_with_its_place(lab, text, message):
    with pytest.raises(SsacError, match=r"^c\.yaml[^\n]*$") as caught:
        load(text)
    assert message in str(caught.value)


def test_a_module_hidden_by_another_of_its_name_is_refused(lab):
    Path("other").mkdir()
    Path("other/mine.py").write_text("")
    load_config(lab.config())
    with pytest.raises(SsacError, match="hidden by"):
        load_config(lab.config("other/study.yaml", datasets=["wine"]))


FUZZ_SEED = """name: a
task: classification
datasets: [wine, {name: w, dataset: "wine(0,1)"}, {file: rows.csv, target: kind, gaps: [-9]}]
methods:
- Simple
- {name: b, estimator: mine.Centroid, params: {fault: {estimator: mine.Centroid, params: {}}}, requires: [os]}
families: {f: [wine]}
metrics: [auc]
labels: [3, 5]
attributes: all
classifier: j48
compare_with: "4.2"
"""
ODD = [
    *["", "~", "[]", "{}", "[[]]", "[{}]", "{1: 2}", "{a: []}", "-1", ".nan", ".inf", "1e999", "true", "2020-13-45"],
    *[
        '""',
        '"."',
        '".."',
        '"a."',
        '":"',
        '"("',
        '"\\0"',
        '"\\ud800"',
        '"~nobody/x"',
        "!!set {a}",
        "!!int x",
        "!!bool x",
    ],
    *[
        "*a",
        "&a a",
        "<<",
        "=",
        "? a",
        "0x_",
        "é" * 300,
        "!!map a",
        "!!str {}",
        '!!float ""',
        "{<<: 1}",
        '"\\UFFFFFFFF"',
    ],
]


def mutated(rng):
    parts = re.split(r'([\w.]+|"[^"]*"|\[[^][]*\]|\{[^{}]*\})', FUZZ_SEED)
    for _ in range(rng.randint(1, 2)):
        parts[rng.randrange(len(parts)) if rng.random() < 0.1 else rng.randrange(1, len(parts), 2)] = rng.choice(ODD)
    return "".join(parts)


def test_fuzzed_configs_load_or_get_a_clear_error(lab):
    rng, refused = random.Random(0), 0
    for _ in range(400):
        try:
            load(mutated(rng))
        except SsacError as error:
            assert str(error).startswith("c.yaml") and "\n" not in str(error)
            refused += 1
    assert 100 < refused < 400
