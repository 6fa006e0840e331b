import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from ssac.encoding.scale import Scale


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris, load_wine])
def test_one_row_or_one_class_is_on_the_same_scale(load):
    X, y = load(return_X_y=True)
    scale = Scale.of(X[::2])
    batches = [*X[1::2, None], *(X[y == c] for c in np.unique(y))]
    assert not any(scale.compare(batch)[0] for batch in batches)


@pytest.mark.parametrize("change", [lambda X: X * 1000, lambda X: X / 1000, lambda X: (X - X.mean(0)) / X.std(0)])
@pytest.mark.parametrize("load", [load_breast_cancer, load_iris, load_wine])
def test_other_units_are_noticed(load, change):
    X = load().data
    assert Scale.of(X[::2]).compare(change(X[1::2]))[0]


def test_ratios_are_told_from_their_logs():
    logs = np.random.default_rng(0).normal(0, 0.7, (40, 200))
    assert Scale.of(logs[:30]).compare(logs[30:])[0] is None
    assert "none of its values is negative" in Scale.of(logs[:30]).compare(2 ** logs[30:])[0]
