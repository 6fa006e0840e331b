import numpy as np
import pytest
from scipy import sparse

from ssac.experiments.config import load_config
from ssac.experiments.scoring import classifier_scores

METHODS = load_config("few-labels").methods


def counts():
    classes = np.arange(240) % 2
    rates = np.where(np.arange(150) // 20 == classes[:, None], 0.6, 0.05)
    return sparse.csr_array(np.random.default_rng(0).poisson(rates).astype(float)), classes


def measurements():
    """The one column that means nothing has far the largest unit."""
    rng, classes = np.random.default_rng(0), np.arange(240) % 3
    X = np.column_stack([rng.normal(size=(240, 12)) + 3 * np.eye(3)[classes].repeat(4, axis=1), rng.random(240) * 1e6])
    X[::17, 0] = np.nan
    return X, classes


@pytest.mark.parametrize("make", [counts, measurements])
@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_every_method_of_the_comparison_solves_an_easy_task(method, make):
    for package in method.requires:
        pytest.importorskip(package)
    X, classes = make()
    y = np.where(np.arange(180) < 12, classes[:180], -1)
    scores = classifier_scores(method.build(0).fit(X[:180], y), X[180:], classes[180:], classes.max() + 1)
    assert scores["auc"] > 0.9
    assert scores["balanced-accuracy"] > 0.8


def test_the_held_out_tasks_are_in_no_other_comparison():
    tuned, held_out = (
        {data.name for data in load_config(name).datasets} for name in ("few-labels", "few-labels-held-out")
    )
    assert (len(tuned), len(held_out)) == (32, 24)
    assert not tuned & held_out
