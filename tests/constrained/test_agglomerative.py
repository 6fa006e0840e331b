from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from ssac.constrained import ConstrainedAgglomerative
from ssac.core.errors import SsacError


def test_without_constraints_it_is_scipys_ward():
    X = np.random.default_rng(0).normal(size=(200, 5))
    model, tree = ConstrainedAgglomerative(6).fit(X), linkage(X, "ward")
    assert np.sort(model.children_).tolist() == tree[:, :2].tolist()
    assert adjusted_rand_score(model.labels_, fcluster(tree, 6, "maxclust")) == 1


@pytest.mark.parametrize("seed", range(8))
def test_each_merge_is_the_cheapest_by_the_whole_objective(seed, draw_pairs):
    X = np.random.default_rng(seed).normal(size=(14, 2))
    pairs = {name: np.unique(np.sort(given), axis=0) for name, given in draw_pairs(np.arange(14) % 3, 25, seed).items()}
    price = 0.3 * 2 * X.var(axis=0).sum()

    def objective(labels):
        scatter = sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))
        broken = sum(labels[a] != labels[b] for a, b in pairs["must_link"])
        return scatter + price * (broken + sum(labels[a] == labels[b] for a, b in pairs["cannot_link"]))

    labels = np.arange(14)
    for k in range(13, 0, -1):
        labels = min((np.where(labels == a, b, labels) for a, b in combinations(set(labels), 2)), key=objective)
        assert adjusted_rand_score(ConstrainedAgglomerative(k, weight=0.3).fit_predict(X, **pairs), labels) == 1


def test_too_many_rows_are_refused():
    with pytest.raises(SsacError, match="at most 20000 rows"):
        ConstrainedAgglomerative(2).fit(sparse.eye_array(20_001, 2))
