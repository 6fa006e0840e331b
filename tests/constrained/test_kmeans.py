"""The loop and its metrics, against scikit-learn, NumPy and brute force."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from ssac.constrained import ConstrainedKMeans, ConstrainedKMedians, MPCKMeans, PCKMeans, SeededKMeans
from ssac.constrained.constraints.graph import ConstraintGraph
from ssac.constrained.constraints.supervision import Pairs
from ssac.constrained.engine import metrics
from ssac.constrained.engine.initialisation import _implied_seeds
from ssac.constrained.engine.learnt_metrics import CosineMetric, DiagonalMetric, FullMetric
from ssac.constrained.engine.points import Points
from ssac.core.errors import SsacError


@pytest.mark.parametrize("block", [500, metrics.BLOCK_CELLS])
def test_seeded_kmeans_is_lloyds_from_the_seeds_means(block, monkeypatch):
    monkeypatch.setattr(metrics, "BLOCK_CELLS", block)
    X, y = load_digits(return_X_y=True)
    model = SeededKMeans(tol=0).fit(X, np.where(np.arange(len(y)) < 50, y, -1))
    oracle = KMeans(10, init=np.array([X[:50][y[:50] == c].mean(axis=0) for c in range(10)]), tol=0).fit(X)
    assert model.labels_.tolist() == oracle.labels_.tolist()
    np.testing.assert_allclose(model.cluster_centers_, oracle.cluster_centers_, atol=1e-9)
    assert (model.n_iter_, model.termination_condition_) == (oracle.n_iter_, "converged")


def test_only_constrained_kmeans_keeps_a_wrong_seed(blobs):
    X, y = blobs
    seeds = np.where(np.arange(90) < 12, y, -1)
    seeds[0] = 1
    assert SeededKMeans().fit_predict(X, seeds).tolist() == y.tolist()
    assert ConstrainedKMeans().fit_predict(X, seeds).tolist() == [1, *y[1:]]


@pytest.mark.parametrize("seed", range(20))
def test_assignment_is_exact_on_trees(seed):
    rng, n = np.random.default_rng(seed), 7
    names = rng.permutation(n)
    pairs = Pairs(names[1:], names[rng.integers(np.arange(1, n))], rng.random(n - 1) < 0.5, rng.random(n - 1))
    costs, pair_costs = rng.random((n, 3)), pairs.signed(pairs.weight)
    every = np.array(list(product(range(3), repeat=n)))
    totals = costs[np.arange(n), every].sum(axis=1) + (every[:, pairs.first] == every[:, pairs.second]) @ pair_costs
    assert (
        ConstraintGraph(pairs, n).min_cost_labels(costs, pair_costs, None).tolist() == every[totals.argmin()].tolist()
    )


def test_the_heavier_of_two_opposed_constraints_wins():
    X = [[0.0], [1.0], [5.0], [9.0], [10.0]]
    for left, right, mate in (0.2, 0.1, 0), (0.1, 0.2, 4):
        model = PCKMeans(2, random_state=0).fit(X, must_link=[(2, 0, left * 3), (2, 4, right * 3)])
        assert model.labels_[2] == model.labels_[mate] != model.labels_[4 - mate]
        assert model.broken_pairs_.shape == (1, 2)


def test_no_weight_is_no_constraint(blobs, draw_pairs):
    X, y = blobs
    wrong = draw_pairs(y, 200, noise=1)
    assert adjusted_rand_score(PCKMeans(3, weight=0, random_state=0).fit_predict(X, **wrong), y) == 1


def test_more_starts_never_cost_more():
    X = load_digits().data[:400]
    costs = [
        ((X - model.cluster_centers_[model.labels_]) ** 2).sum()
        for model in (PCKMeans(12, n_init=count, random_state=1).fit(X) for count in (1, 3, 10))
    ]
    assert costs[0] >= costs[1] >= costs[2] != costs[0]


def test_a_large_offset_costs_no_precision(blobs):
    X, y = blobs
    assert adjusted_rand_score(PCKMeans(3, random_state=0).fit_predict(X + 1e11), y) == 1


def test_an_empty_cluster_gets_the_worst_fitting_row():
    # Both classes' seeds have the mean 1, so the second centre starts with no row.
    model = SeededKMeans().fit([[0.0], [2.0], [1.0], [50.0]], [0, 0, 1, -1])
    assert sorted(model.cluster_centers_.ravel()) == [1, 50]


def test_a_large_table_starts_from_a_sample(draw_pairs):
    y = np.arange(9000) // 1800
    X = np.random.default_rng(0).normal(size=(9000, 5)) + 15 * np.eye(5)[y]
    assert adjusted_rand_score(PCKMeans(5, random_state=0).fit_predict(X, **draw_pairs(y, 5000)), y) == 1


@pytest.mark.parametrize("model", [PCKMeans(), ConstrainedKMedians(), MPCKMeans(), MPCKMeans(metric="full")], ids=repr)
def test_a_gap_is_skipped_rather_than_taken_for_the_mean(model):
    y = np.arange(60) % 3
    X = np.random.default_rng(0).normal(size=(60, 4)) + 20 * y[:, None]
    X[6:18, 1:] = np.nan
    model.fit(X, np.where(np.arange(60) < 3, y, -1))
    assert model.labels_.tolist() == model.predict(X).tolist() == y.tolist()
    middle = np.nanmedian if isinstance(model, ConstrainedKMedians) else np.nanmean
    np.testing.assert_allclose(model.cluster_centers_, [middle(X[y == c], axis=0) for c in range(3)])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_kmedians_ends_at_medians_and_manhattan_neighbours(form):
    X = load_digits().data[:300] - 1 * (np.arange(64) % 7 == 0)
    model = ConstrainedKMedians(5, tol=0, random_state=0).fit(form(X))
    np.testing.assert_array_equal(model.cluster_centers_, [np.median(X[model.labels_ == c], axis=0) for c in range(5)])
    assert model.labels_.tolist() == cdist(X, model.cluster_centers_, "cityblock").argmin(axis=1).tolist()


@pytest.mark.parametrize("metric", ["diagonal", "full"])
def test_a_learnt_metric_ignores_units_and_is_the_one_that_predicts(metric, draw_pairs):
    X, y = load_wine(return_X_y=True)
    model = MPCKMeans(3, metric=metric, random_state=0)
    rescaled = model.fit_predict(X * 10.0 ** np.arange(-6, 7), **draw_pairs(y, 60))
    assert model.fit_predict(X, **draw_pairs(y, 60)).tolist() == rescaled.tolist()
    assert normalized_mutual_info_score(y, rescaled) > 0.8
    matrix = model.metric_ if metric == "full" else np.diag(model.metric_)
    assert model.predict(X).tolist() == cdist(X, model.cluster_centers_, "mahalanobis", VI=matrix).argmin(1).tolist()


def test_only_a_full_metric_separates_slanted_stripes(draw_pairs):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = np.column_stack([rng.normal(0, 6, 300), y * 3 + rng.normal(0, 0.3, 300)]) @ [[1, 1], [1, -1]]
    models = (MPCKMeans(2, metric=metric, random_state=0) for metric in ("diagonal", "full"))
    diagonal, full = (adjusted_rand_score(y, model.fit_predict(X, **draw_pairs(y, 100))) for model in models)
    assert diagonal < 0.5 < 0.95 < full


def test_the_cosine_form_ignores_length_and_favours_telling_words(draw_pairs):
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    counts = rng.poisson(np.column_stack([6 * y, 6 - 6 * y, np.full((100, 8), 2)])) * 1.0
    model = MPCKMeans(2, metric="cosine", random_state=0).fit(sparse.csr_array(counts), **draw_pairs(y, 30))
    assert model.metric_[:2].min() > 2 * model.metric_[2:].max()
    expected = cdist(counts, model.cluster_centers_, "cosine", w=model.metric_).argmin(axis=1)
    assert model.predict(counts * rng.uniform(1, 99, (100, 1))).tolist() == expected.tolist()


def test_a_full_metric_refuses_wide_input():
    with pytest.raises(SsacError, match="at most 2000 columns"):
        MPCKMeans(2, metric="full").fit(sparse.eye_array(5, 2001))


@pytest.mark.parametrize("name", ["PCKMeans", "MPCKMeans"])
def test_at_least_the_nmi_of_the_older_package(name):
    with np.errstate():
        pytest.importorskip("active_semi_clustering")
    from scripts.constrained_accuracy import bundled, scores

    ours, theirs = np.mean([scores(name, *bundled("wine"), seed) for seed in range(3)], axis=0)[:2]
    assert ours >= theirs


@pytest.mark.parametrize(
    "kind", [metrics.SquaredEuclidean, metrics.Manhattan, DiagonalMetric, FullMetric, CosineMetric]
)
def test_sparse_rows_have_the_distances_of_dense_ones(kind):
    rng = np.random.default_rng(0)
    X, centers = rng.choice([0, 0, 0, 1, 2.5, np.nan], (40, 6)), rng.random((3, 6))
    metric = kind(Points.of(X)) if kind.learns else kind()
    found = [
        metric.distances(metric.project(Points.of(x)), centers, np.arange(40) % 3) for x in (X, sparse.csr_array(X))
    ]
    np.testing.assert_allclose(*found)


@pytest.mark.parametrize("n_rows", [60, 300, 3000])
def test_the_earliest_of_equal_groups_become_seeds_on_any_processor(n_rows):
    # Triangles of cannot-links tie in size and in degree. NumPy's default sort orders ties by the vectors' width.
    triangles = np.sort(np.random.default_rng(0).choice(n_rows, n_rows // 2, replace=False)).reshape(-1, 3)
    apart = triangles[:, [0, 1, 0, 2, 1, 2]].reshape(-1, 2)
    seeds = _implied_seeds(Pairs.read(None, apart, n_rows), n_rows, 3)
    assert np.flatnonzero(seeds >= 0).tolist() == triangles[0].tolist()
    assert seeds[triangles[0]].tolist() == [0, 1, 2]
