"""What must hold for every clusterer of rows."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ssac import constrained
from ssac.constrained import ConstrainedAgglomerative, MPCKMeans, PCKMeans
from ssac.core.errors import SsacError

KINDS = [kind for kind in vars(constrained).values() if hasattr(kind, "fit_predict") and not inspect.isabstract(kind)]
MODELS = [kind(3) for kind in KINDS] + [MPCKMeans(3, metric="full"), MPCKMeans(3, metric="cosine")]


@pytest.fixture(params=MODELS, ids=repr)
def model(request):
    model = clone(request.param)
    return model if isinstance(model, ConstrainedAgglomerative) else model.set_params(random_state=0)


def same(a, b):
    return adjusted_rand_score(a, b) == 1


def test_finds_clear_clusters_and_assigns_new_rows(model, blobs, draw_pairs):
    X, y = blobs
    model.fit(X[:60], **draw_pairs(y[:60], 30))
    assert same(np.concatenate([model.labels_, pickle.loads(pickle.dumps(model)).predict(X[60:])]), y)
    assert model.broken_pairs_.shape == (0, 2)


def test_clusters_follow_the_classes_and_the_rest_are_discovered(model, blobs):
    X, y = blobs
    labels = model.fit_predict(X, [None, "b", "a"] + [None] * 87)
    assert model.classes_.tolist() == ["a", "b"]
    assert labels.tolist() == model.predict(X).tolist() == (2 - y).tolist()


def test_seeds_for_one_class(model, blobs):
    X, y = blobs
    assert ((model.fit_predict(X, [-1, 7] + [-1] * 88) == 0) == (y == 1)).all()
    with pytest.raises(SsacError, match="unlabeled"):
        model.set_params(n_clusters=None).fit(X, [-1, 7] + [-1] * 88)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_sparse_input_gives_the_dense_result(model, blobs, draw_pairs, gaps):
    X, y = blobs
    X = np.where(np.random.default_rng(1).random(X.shape) < gaps, np.nan, np.maximum(X, 0))
    expected = clone(model).fit(X, **draw_pairs(y, 40))
    model.fit(sparse.csr_matrix(X), **draw_pairs(y, 40))
    assert same(model.labels_, expected.labels_)
    assert same(model.predict(sparse.csr_array(X)), expected.predict(X))


def test_nominal_columns_gaps_and_useless_columns(model):
    y = np.arange(60) % 3
    frame = pd.DataFrame({name: np.array(list(name))[y] for name in ("abc", "xyz", "pqr")}).assign(
        flat=0.1, void=np.nan
    )
    frame.loc[:5, "xyz"] = None
    before = frame.copy()
    assert same(model.fit_predict(frame), y)
    assert model.predict(frame.assign(abc="unseen")).tolist() == model.labels_.tolist()
    pd.testing.assert_frame_equal(frame, before)


def test_a_common_unit_and_the_order_of_pairs_change_nothing(model, blobs, draw_pairs):
    X, y = blobs
    X = X + np.random.default_rng(2).normal(0, 5, X.shape)
    pairs = draw_pairs(y, 60)
    twice_and_turned = {name: np.vstack([given[::-1, ::-1], given]) for name, given in pairs.items()}
    assert same(clone(model).fit_predict(X, **pairs), model.fit_predict(X * 2.0**-20, **twice_and_turned))


def test_too_few_distinct_rows_warn(model):
    X = np.repeat([[1.0, 0.0], [0.0, 1.0]], 5, axis=0)
    if isinstance(model, ConstrainedAgglomerative):
        assert len(set(model.fit_predict(X))) == 3
        return
    with pytest.warns(ConvergenceWarning, match="Only 2 of the 3"):
        assert same(model.fit_predict(X), X[:, 0])


def test_as_many_clusters_as_rows(model):
    assert sorted(model.fit_predict(np.eye(3))) == [0, 1, 2]


def test_a_pipeline_passes_constraints_on(blobs):
    pipeline = make_pipeline(StandardScaler(), PCKMeans(3, weight=100, random_state=0))
    labels = pipeline.fit_predict(blobs[0], pckmeans__must_link=[(0, 1)])
    assert labels[0] == labels[1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"must_link": [(0, 90)]}, "must_link names row 90, which X lacks"),
        ({"cannot_link": [(-1, 2)]}, "cannot_link names row -1"),
        ({"must_link": [(0.5, 2)]}, "row 0.5"),
        ({"must_link": [("a", "b")]}, "pairs of row positions"),
        ({"must_link": (0, 1)}, "pairs of row positions"),
        ({"must_link": [(0, 1), (0, 2, 3)]}, "pairs of row positions"),
        ({"must_link": [(0, 1, -2)]}, "weight -2"),
        ({"must_link": [(0, 1, np.nan)]}, "weight nan"),
        ({"cannot_link": [(4, 4)]}, "bars row 4 from itself"),
        ({"y": np.arange(90) % 4}, "4 classes, more than n_clusters=3"),
        ({"y": [0, 1]}, "inconsistent numbers"),
        ({"X": np.eye(2)}, "3 clusters need 3 rows"),
        ({"X": np.eye(4) * 1e200}, "beyond the limit"),
    ],
)
def test_bad_input_is_named(blobs, given, message):
    with pytest.raises(SsacError, match=message):
        PCKMeans(3).fit(**{"X": blobs[0], **given})
