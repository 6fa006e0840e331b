"""One more column, row, label or class never moves the accuracy far, wherever the learner has a threshold."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score

from ssac import FewLabelClassifier
from ssac.attributes.sketch import FEWEST_CLUSTERS, MOST_EXACT, MOST_MEMBERS
from ssac.encoding.mixed import MixedRows
from ssac.learning.few_label import graph, table_view, vector_view
from ssac.learning.few_label.blocks import MOST_LEVELS, TINY_TABLE
from ssac.learning.few_label.readings import (
    ANY_SPREAD_COLUMNS,
    COUNT_COLUMNS,
    COUNT_DENSITY,
    FULLEST_COUNT,
    ODD_SIZE,
    PROFILE_COLUMNS,
    PROFILE_SPREAD,
    column_readings,
)
from ssac.learning.few_label.representation import CLASSES_A_DETAIL, MOST_DETAIL, MOST_SAMPLED
from ssac.learning.few_label.training import LABELS_A_CLASS, MOST_LABELS, MOST_WEIGHING

MOST_STEP, DRAWS = 0.05, 3


def likert(rows=150, columns=40, seed=0):
    """The class is the row's level, which a profile leaves out."""
    rng, classes = np.random.default_rng(seed), np.arange(rows) % 2
    answers = 2.7 + 0.6 * classes[:, None] + rng.normal(0, 0.1, (rows, 1)) + rng.normal(size=(rows, columns))
    return answers.round().clip(1, 5), classes


def genes(rows=80, columns=300, seed=0, spread=1.0):
    """The class is in the profile, and the row's level is noise."""
    rng, classes = np.random.default_rng(seed), np.arange(rows) % 2
    logs = 6 + spread * rng.normal(size=columns) + rng.normal(0, 0.5, (rows, columns)) + rng.normal(0, 0.5, (rows, 1))
    logs[:, ::5] += 0.8 * classes[:, None]
    return np.exp(logs), classes


def words(rows=200, columns=300, seed=0, rate=0.05):
    """Each class favours a quarter of the words."""
    rng, classes = np.random.default_rng(seed), np.arange(rows) % 2
    return rng.poisson(rate * np.where(np.arange(columns) % 4 == classes[:, None], 6, 1)).astype(float), classes


def indicators(rows=200, columns=100, seed=0):
    """The class is in three measurements, which stand before rare flags that say nothing."""
    rng, classes = np.random.default_rng(seed), np.arange(rows) % 2
    X = 1.0 * (rng.random((rows, columns)) < 0.05)
    X[:, :3] = rng.normal(20 + 4 * classes[:, None], 1, (rows, 3))
    return X, classes


def blobs(rows=200, columns=10, seed=0, n_classes=2, distance=4.0):
    rng, classes = np.random.default_rng(seed), np.arange(rows) % n_classes
    centres = np.linalg.qr(rng.normal(size=(columns, columns)))[0][:n_classes] * distance / np.sqrt(2)
    return centres[classes] + rng.normal(size=(rows, columns)), classes


def vectors(rows=200, columns=24, seed=0):
    X, classes = blobs(rows, columns, seed, distance=5)
    return as_vectors(X), classes


def as_vectors(X):
    return pd.DataFrame({"vector": list(X)})


def texts(rows=200, seed=0):
    counts, classes = words(rows, 120, seed)
    return pd.DataFrame({"text": as_texts(counts, "term")}), classes


def as_texts(counts, stem):
    terms = np.array([f"{stem}{j}" for j in range(counts.shape[1])])
    return [" ".join(terms.repeat(row.astype(int))) for row in counts]


def accuracy(X, classes, n_labels=None, **parameters):
    """The first rows have labels, by default four a class."""
    is_free = np.arange(len(classes)) >= (n_labels or 4 * len(set(classes)))
    model = FewLabelClassifier(text_model="words", **parameters).fit(X, np.where(is_free, -1, classes))
    return balanced_accuracy_score(classes[is_free], model.transduction_[is_free])


def assert_smooth(accuracy_at, settings, least=0.8, draws=DRAWS):
    """A learner that is at chance on both sides has no cliff either, so it must reach `least`."""
    means = np.array([np.mean([accuracy_at(setting, seed) for seed in range(draws)]) for setting in settings])
    assert np.abs(np.diff(means)).max() <= MOST_STEP, means
    assert means.min() >= least, means


def around(threshold):
    return range(threshold - 1, threshold + 2)


def shares(X, count_columns="auto"):
    """The share of each kind of reading."""
    rows, found = MixedRows(X, np.zeros(X.shape[1], np.intp), ["numeric"] * X.shape[1]), {}
    for scaling, share in column_readings(rows, count_columns):
        (name,) = [name for name in ("counts", "profiles", "measures") if len(getattr(scaling, name).columns)]
        found[name] = found.get(name, 0) + share
    return found


@pytest.mark.parametrize(
    ("make", "width"),
    [
        *((likert, width) for width in (table_view.MOST_AXES, MOST_EXACT, 500, *PROFILE_COLUMNS)),
        *((genes, width) for width in (500, *PROFILE_COLUMNS, MOST_MEMBERS)),
        *((words, width) for width in (100, *COUNT_COLUMNS, PROFILE_COLUMNS[0])),
        # Its three measurements are no counts.
        *((indicators, width) for width in (100, 103, *(3 + width for width in COUNT_COLUMNS))),
        (indicators, FEWEST_CLUSTERS),
    ],
)
def test_one_more_column(make, width):
    def accuracy_at(columns, seed):
        X, classes = make(columns=width + 1, seed=seed)
        return accuracy(X[:, :columns], classes)

    assert_smooth(accuracy_at, around(width))


@pytest.mark.parametrize("width", ANY_SPREAD_COLUMNS)
def test_one_more_column_of_widely_spread_sizes(width):
    def accuracy_at(columns, seed):
        X, classes = genes(40, width + 1, seed, spread=4)
        return accuracy(X[:, :columns], classes)

    assert_smooth(accuracy_at, around(width), draws=1)


def test_one_more_number_in_a_vector():
    def accuracy_at(columns, seed):
        X, classes = blobs(200, vector_view.MOST_AXES + 1, seed, distance=7)
        return accuracy(as_vectors(X[:, :columns]), classes)

    assert_smooth(accuracy_at, around(vector_view.MOST_AXES))


@pytest.mark.parametrize("density", [*COUNT_DENSITY, FULLEST_COUNT])
def test_counts_that_grow_a_little_denser(density):
    def accuracy_at(filled, seed):
        """Each column has just so many cells that are not 0."""
        X, classes = genes(200, COUNT_COLUMNS[1], seed)
        ranks = (X / X.mean(axis=1, keepdims=True)).argsort(axis=0).argsort(axis=0)
        return accuracy(np.ceil((ranks - (199 - filled)).clip(0) / 20), classes)

    assert_smooth(accuracy_at, around(round(200 * density)))


@pytest.mark.parametrize("spread", PROFILE_SPREAD)
@pytest.mark.parametrize("make", [likert, genes])
def test_columns_whose_sizes_spread_a_little_more(make, spread):
    def accuracy_at(factor, seed):
        X, classes = make(columns=400, seed=seed)
        return accuracy(X / X.max(axis=0) * np.where(np.arange(400) % 2, spread * factor, 1), classes)

    assert_smooth(accuracy_at, [0.99, 1.01])


def test_a_column_that_grows_out_of_its_profile():
    def accuracy_at(factor, seed):
        X, classes = likert(columns=PROFILE_COLUMNS[1] + 1, rows=60, seed=seed)
        X[:, 0] *= ODD_SIZE * factor
        return accuracy(X, classes)

    assert_smooth(accuracy_at, [0.99, 1.01])


@pytest.mark.parametrize(
    ("make", "height"),
    [
        *((make, MOST_SAMPLED) for make in (blobs, words, vectors, texts)),
        (blobs, graph.MOST_ANCHORS),
        (words, graph.MOST_ANCHORS),
        (vectors, vector_view.MOST_ANCHORS),
    ],
)
def test_one_more_row(make, height):
    def accuracy_at(rows, seed):
        X, classes = make(rows=height + 1, seed=seed)
        return accuracy(X[:rows], classes[:rows])

    assert_smooth(accuracy_at, [height, height + 1], draws=2)


def test_one_more_row_in_a_tiny_table():
    def accuracy_at(rows, seed):
        X, classes = words(TINY_TABLE + 1, seed=seed, rate=0.1)
        return accuracy(X[:rows], classes[:rows], 4, count_columns=range(X.shape[1]))

    assert_smooth(accuracy_at, around(TINY_TABLE), draws=5)


@pytest.mark.parametrize("n_labels", [MOST_WEIGHING, MOST_LABELS])
@pytest.mark.parametrize("make", [partial(blobs, distance=2.5), indicators, vectors, texts])
def test_one_more_label(make, n_labels):
    assert_smooth(lambda n, seed: accuracy(*make(rows=1000, seed=seed), n), [n_labels, n_labels + 1], draws=1)


@pytest.mark.parametrize("n_classes", [CLASSES_A_DETAIL, int(CLASSES_A_DETAIL * MOST_DETAIL)])
def test_one_more_class(n_classes):
    def accuracy_at(n, seed):
        X, classes = blobs(30 * (n_classes + 1), 20, seed, n_classes + 1, distance=6)
        return accuracy(X[classes < n], classes[classes < n])

    assert_smooth(accuracy_at, around(n_classes))


def test_one_more_level():
    def accuracy_at(n_levels, seed):
        """The class shows in two measurements, and in a column whose levels are all equally common."""
        X, classes = blobs(8 * n_levels, 2, seed)
        return accuracy(
            pd.DataFrame(X).assign(site=pd.Categorical(np.arange(len(X)) // 8)).rename(columns=str), classes
        )

    assert_smooth(accuracy_at, around(MOST_LEVELS))


USELESS = {
    "number": lambda rng, n: rng.normal(size=n),
    "large number": lambda rng, n: rng.lognormal(12, 1, n),
    "flag": lambda rng, n: rng.integers(2, size=n),
    "level": lambda rng, n: rng.choice(["north", "south", "east"], n),
    "text": lambda rng, n: as_texts(rng.poisson(0.08, (n, 150)), "remark"),
}


@pytest.mark.parametrize(
    ("make", "useless"),
    [
        *product([blobs, likert, words, vectors, texts, genes], USELESS),
    ],
)
def test_a_useless_column_costs_little(make, useless):
    costs = []
    for seed in range(DRAWS):
        X, classes = make(seed=seed)
        frame = pd.DataFrame(X).rename(columns=str)
        wider = frame.assign(useless=USELESS[useless](np.random.default_rng(100 + seed), len(frame)))
        costs.append(accuracy(frame, classes) - accuracy(wider, classes))
    assert np.mean(costs) <= MOST_STEP, costs


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_word_counts_are_read_as_counts(container):
    assert shares(container(words(columns=600)[0])) == {"counts": 1}


def test_expression_is_read_as_a_profile():
    assert shares(genes(columns=PROFILE_COLUMNS[1])[0]) == {"profiles": 1}
    assert shares(genes(columns=ANY_SPREAD_COLUMNS[1], spread=4)[0])["profiles"] == 1


@pytest.mark.parametrize("columns", [10, 600])
def test_unlike_measurements_are_read_one_by_one(columns):
    assert shares(blobs(columns=columns)[0] * 10.0 ** (np.arange(columns) % 8)) == {"measures": 1}


def test_a_column_in_another_unit_is_read_beside_the_profile():
    X = likert(columns=PROFILE_COLUMNS[1] + 1)[0]
    X[:, 0] *= 10 * ODD_SIZE
    found = shares(X)
    assert found["profiles"] == 1
    assert 0 < found["measures"] < 0.1


@pytest.mark.parametrize(
    ("make", "name", "ends"), [(words, "counts", COUNT_COLUMNS), (likert, "profiles", PROFILE_COLUMNS)]
)
def test_a_reading_fades_in(make, name, ends):
    X = make(columns=ends[1] + 1)[0]
    middle = int(np.sqrt(np.prod(ends)))
    found = np.array([[shares(X[:, :n]).get(name, 0) for n in around(width)] for width in (ends[0], middle, ends[1])])
    assert np.abs(np.diff(found)).max() < 0.02
    assert found[:, 1] == pytest.approx([0, 0.5, 1], abs=0.02)
    assert sum(shares(X[:, :middle]).values()) == pytest.approx(1)


def test_named_count_columns_need_no_width():
    assert shares(words(columns=8, rate=0.3)[0], range(8)) == {"counts": 1}
    assert "counts" not in shares(words()[0], [])


def test_one_more_label_among_many_classes():
    n_classes = MOST_LABELS // LABELS_A_CLASS + 1
    X, classes = blobs(40 * n_classes, 40, n_classes=n_classes, distance=6)
    assert_smooth(lambda n, _: accuracy(X, classes, n), around(LABELS_A_CLASS * n_classes), least=0.87, draws=1)
