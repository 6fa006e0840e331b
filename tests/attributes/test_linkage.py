import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from ssac.attributes.linkage import cluster_attributes, complete_linkage
from ssac.attributes.relevance import Ranking
from ssac.attributes.views import build_views


@pytest.mark.parametrize("n", [3, 50, 120])
def test_the_tree_and_its_cut_match_scipy(n):
    distances = pdist(np.random.default_rng(n).random((n, 4))) / 2
    expected = hierarchy.linkage(distances, "complete")
    assert complete_linkage(squareform(distances)) == pytest.approx(expected)
    cut = hierarchy.fcluster(expected, max(1, round(n / 5)), "maxclust")
    assert adjusted_rand_score(cluster_attributes(1 - squareform(distances)).labels, cut) == 1


def test_ties_keep_the_first_attributes_apart():
    assert cluster_attributes(np.zeros((5, 5)), 3).labels.tolist() == [0, 1, 2, 2, 2]
    assert cluster_attributes(np.ones((2, 2)), 9).labels.tolist() == [0, 1]


def views_of(clusters, relevance):
    relevance = np.array(relevance, dtype=float)
    views = build_views(np.array(clusters), Ranking(np.argsort(-relevance, kind="stable"), relevance))
    return [view.columns.tolist() for view in views], [view.weight for view in views]


def test_a_short_cluster_lends_its_best_attribute():
    columns, weights = views_of([0, 0, 0, 1, 1, -1], [0.3, 0.9, 0.5, 0.1, 0.7, 1])
    assert columns == [[1, 4], [0, 4], [2, 3]]
    assert weights == pytest.approx([0.8 / 1.6, 0.5 / 1.6, 0.3 / 1.6])


def test_weak_views_go_but_two_stay():
    assert views_of([0] * 4, [0.9, 0.5, 0.2, 0.19])[0] == [[0], [1], [2]]
    assert views_of([0] * 4, [0, 0, 0, 0]) == ([[0], [1]], [0.5, 0.5])
