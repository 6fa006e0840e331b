from itertools import combinations

import numpy as np
import pytest

from ssac.constrained import ConstrainedAgglomerative, COPKMeans, PCKMeans, choose_n_clusters
from ssac.core.errors import SsacError


@pytest.mark.parametrize("model", [PCKMeans(), COPKMeans(), ConstrainedAgglomerative()], ids=repr)
@pytest.mark.parametrize("k", [2, 5])
def test_finds_the_true_number(model, k, draw_pairs):
    y = np.arange(150) % k
    X = np.random.default_rng(0).normal(size=(150, 5)) + 10 * np.eye(5)[y]
    choice = choose_n_clusters(model, X, **draw_pairs(y, 150), candidates=range(2, 8), random_state=0)
    assert (choice.n_clusters, choice.scores[k]) == (k, 1)
    assert not hasattr(model, "labels_")


def test_numbers_that_seeds_or_hard_constraints_rule_out(blobs):
    given = {"must_link": [(10, 13)], "cannot_link": list(combinations(range(4), 2)), "candidates": [2, 3, 4, 99]}
    scores = choose_n_clusters(COPKMeans(), blobs[0], [0, 1, 2] + [-1] * 87, **given).scores
    assert scores.isna().to_dict() == {3: True, 4: False}


def test_needs_both_kinds_of_pair(blobs):
    with pytest.raises(SsacError, match="both must-links and cannot-links"):
        choose_n_clusters(PCKMeans(), blobs[0], must_link=[(0, 3)])
