import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, mutual_info_score, silhouette_samples

from ssac import AttributeClusterer
from ssac.attributes.distances import CorrelationDistance, bin_columns, entropies
from ssac.attributes.linkage import best_cut, complete_linkage, cut_tree
from ssac.core.errors import SsacError
from ssac.learning.one_pass import (
    ClassProfileClusterer,
    LinkedAttributeClusterer,
    MixedDistanceClusterer,
    SelfTrainingClusterer,
)

TABLE_3_1 = np.array([[90, 85, 80, 20, 35, 25], [50, 45, 60, 45, 50, 60]])
TABLE_3_2 = np.array([[90, 85, 80, 30, 20, 35, 25, 70], [50, 45, 60, 25, 45, 50, 60, 80]])


def same(found, expected):
    return adjusted_rand_score(found, expected) == 1


def planted(n_rows=200, n_groups=4, size=5, signs=True):
    rng = np.random.default_rng(0)
    groups = np.arange(n_groups * size) % n_groups
    X = rng.normal(size=(n_rows, n_groups))[:, groups] + 0.5 * rng.normal(size=(n_rows, len(groups)))
    return X * (rng.choice([-1, 1], len(groups)) if signs else 1), groups


def confounded():
    """The class drives the first six columns so hard that it hides the three groups."""
    X, groups = planted(400, 3, 4, signs=False)
    y = np.arange(400) % 2
    X[:, :6] += 12 * y[:, None]
    return X, y, groups


def test_table_3_1_euclidean_distance_finds_art_and_science():
    assert same(AttributeClusterer(measure="euclidean").fit(TABLE_3_1).labels_, [0, 0, 0, 1, 1, 1])


def test_table_3_2_correlation_finds_them_where_euclidean_distance_fails():
    assert same(AttributeClusterer(measure="signed-correlation").fit(TABLE_3_2).labels_, [0] * 4 + [1] * 4)
    assert same(AttributeClusterer(2, measure="euclidean").fit(TABLE_3_2).labels_, [0, 0, 0, 1, 1, 1, 1, 0])


@pytest.mark.parametrize("measure", ["correlation", "signed-correlation", "mutual-information", "euclidean"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("max_landmarks", [500, 30])
def test_each_measure_finds_planted_groups_and_their_number(measure, form, max_landmarks):
    X, groups = planted(size=20, signs=measure in ("correlation", "mutual-information"))
    X[np.random.default_rng(1).random(X.shape) < 0.05] = np.nan
    assert same(AttributeClusterer(measure=measure, max_landmarks=max_landmarks).fit(form(X)).labels_, groups)


def test_unrelated_attributes_stay_alone_and_alike_ones_together():
    tree, noise = AttributeClusterer(measure="correlation"), np.random.default_rng(0).normal(size=(2000, 10))
    assert tree.fit(noise).n_clusters_ == 10
    assert tree.fit(planted(n_groups=1)[0]).n_clusters_ == 1
    assert AttributeClusterer().fit(noise).labels_.tolist() == [-1] * 10
    assert np.array_equal(AttributeClusterer().fit_transform(noise), noise)


def test_transform_keeps_a_column_for_each_module_and_the_most_relevant_of_the_rest():
    X, groups = planted(80)
    X = np.hstack([X, np.random.default_rng(1).normal(size=(80, 300))])
    y = (X[:, -1] > 0).astype(int)
    model = AttributeClusterer().fit(X, y)
    assert same(model.labels_, [*groups, *[-1] * 300])
    assert model.labels_[model.selected_].tolist() == [0, 1, 2, 3, *[-1] * 9]  # 50 x 50 / 300
    assert np.array_equal(model.transform(X)[:, -1], X[:, -1])
    assert set(model.replacements(0)) == {4, 8, 12, 16}
    extracted = model.set_params(output="extract").fit_transform(X, y)
    assert extracted[:, -1] == pytest.approx((X[:, -1] - X[:, -1].mean()) / X[:, -1].std())
    assert [name.endswith("_cluster") for name in model.get_feature_names_out()] == [True] * 4 + [False] * 9
    assert model.set_params(max_unclustered=0).fit_transform(X, y).shape == (80, 4)


def test_transform_keeps_every_lone_column_that_goes_with_the_class_beyond_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3000)), np.arange(200) % 10
    X[:, :6] += 3 * (y[:, None] == np.arange(6))
    selected = AttributeClusterer().fit(X, y).selected_
    assert set(range(6)) <= set(selected)
    assert len(selected) < 10


def test_six_labels_make_a_module_relevant_and_no_noise():
    rng, y = np.random.default_rng(0), np.arange(48) % 2
    X = rng.normal(size=(48, 1000))
    X[:, :40] += 2.5 * y[:, None]
    relevance = AttributeClusterer().fit(X, np.where(np.arange(48) < 6, y, -1)).relevance_
    assert 0.8 > relevance[:40].max() > relevance[:40].min() > 0.3 > relevance[40:].max()


def test_the_pictures_correlations_have_the_background_taken_off():
    X, groups = planted(100, 2, 10)
    rng = np.random.default_rng(1)
    logs = 0.4 * np.hstack([X, rng.normal(size=(100, 100))]) + rng.normal(0, 0.7, (100, 1))
    model = AttributeClusterer().fit(rng.poisson(np.exp(5 + logs)))
    labels = model.labels_[model.landmarks_]
    assert same(model.labels_[:20], groups)
    assert abs(model.correlations_[np.ix_(labels == 0, labels == 1)]).mean() < 0.15
    assert model.correlations_[np.ix_(labels == 0, labels == 0)].min() < -0.6


def test_ratings_in_words_give_what_their_numbers_give():
    numbers = pd.DataFrame((3 + planted(200, 2)[0]).round().clip(1, 5)).add_prefix("q")
    numbers.iloc[::9, 0] = np.nan
    names = {1: "Strongly disagree", 2: "disagree", 3: "Neither agree nor disagree", 4: "Agree", 5: "Strongly Agree"}
    words = numbers.apply(lambda column: column.map(names)).fillna("Don't know")
    first, second = (AttributeClusterer(output="extract").fit(table) for table in (numbers, words))
    assert first.n_clusters_ == 2
    assert second.membership_ == pytest.approx(first.membership_, abs=1e-3)
    assert np.allclose(second.transform(words), first.transform(numbers), atol=1e-3)


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_five_labels_keep_the_attributes_that_the_class_drives_together(n_clusters):
    X, groups = planted(60, 3, 10)
    y = np.arange(60) % 2
    X[:, groups == 1] = 2.5 * y[:, None] + np.random.default_rng(1).normal(size=(60, 10))
    model = AttributeClusterer(n_clusters).fit(X, np.where(np.arange(60) < 5, y, -1))
    assert np.array_equal(model.labels_ == 0, groups == 1)


def test_the_picture_of_a_wide_table_shows_each_module_as_one_band():
    X = np.hstack([planted(size=50)[0], np.random.default_rng(1).normal(size=(200, 600))])
    model = AttributeClusterer().fit(X)
    axes = model.plot_dendrogram(Figure().gca())
    shown = model.labels_[[int(label.get_text()[1:]) for label in axes.get_yticklabels()]]
    assert np.bincount(shown + 1).tolist() == [4, 14, 14, 14, 14]
    assert all(np.ptp(np.flatnonzero(shown == module)) == 13 for module in range(4))
    assert [text.get_text() for text in axes.texts] == [f"module {k}: 14 of 50" for k in (1, 2, 3, 4)]


def test_the_chosen_cut_has_the_best_silhouette():
    distances = squareform(pdist(np.random.default_rng(3).random((40, 2))))
    linkage = complete_linkage(distances.copy())

    def silhouette(n_clusters):
        labels = cut_tree(linkage, n_clusters)
        alone = np.bincount(labels)[labels] == 1
        return np.mean(silhouette_samples(distances, labels, metric="precomputed") + 0.05 * alone)

    assert best_cut(distances, linkage, 0, np.inf) == max(range(2, 40), key=silhouette)


def test_conditional_information_matches_scikit_learn():
    X, y, _ = confounded()
    bins = bin_columns(X[:, [0, 9]], np.zeros(2, dtype=int))
    joint, unshared = entropies(bins, bins, y)
    expected = np.mean([mutual_info_score(*bins[:, y == label]) for label in (0, 1)]) / np.log(2)
    assert (joint - unshared)[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
def test_distances_to_landmarks_equal_those_among_them(form):
    X, y, _ = confounded()
    distance, columns = CorrelationDistance(form(X * (X > 0)), y, np.zeros(12, dtype=int)), np.arange(12)
    assert distance.to(columns[:4])(columns) == pytest.approx(distance.among(columns)[:, :4], abs=1e-8)


def test_labels_uncover_groups_that_the_class_hides():
    X, y, groups = confounded()
    few = np.where(np.arange(400) < 3, y, -1)
    assert not same(AttributeClusterer(3).fit(X).labels_, groups)
    assert not same(AttributeClusterer(3, mode="supervised").fit(X, few).labels_, groups)
    assert same(AttributeClusterer(3, mode="supervised").fit(X, y).labels_, groups)
    assert same(SelfTrainingClusterer(3).fit(X, few).labels_, groups)
    iterative = AttributeClusterer(3, mode="iterative").fit(X, few)
    assert same(iterative.labels_, groups)
    assert (iterative.representatives_ < 6).all()


@pytest.mark.parametrize("measure", ["auto", "correlation"])
def test_thirty_thousand_attributes_need_no_square_matrix(measure):
    X, groups = planted(60, 25, 1200)
    tracemalloc.start()
    labels = AttributeClusterer(measure=measure).fit(X).labels_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert same(labels, groups)
    assert peak < 30_000**2 / 8


@pytest.mark.parametrize("max_landmarks", [500, 20])
def test_order_and_units_change_nothing(max_landmarks):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 6)) @ rng.normal(size=(6, 60))
    rows, columns, model = rng.permutation(50), rng.permutation(60), AttributeClusterer(max_landmarks=max_landmarks)
    model.set_params(measure="correlation")
    expected = model.fit(X).labels_[columns]
    assert np.array_equal(model.fit(X[rows][:, columns] * rng.lognormal(0, 5, 60)).labels_, expected)


def test_a_mixed_frame_is_selected_with_its_names_and_types():
    X, _ = planted(n_groups=2, size=2, signs=False)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "big a": pd.cut(X[:, 0], [-9, 0, 9]), "b2": X[:, 3], "one": 1})
    model = AttributeClusterer().fit(frame)
    assert same(model.labels_[:4], [0, 1, 0, 1])
    assert model.labels_[4] == -1
    assert (model.replacements("a"), model.replacements(1), model.replacements("one")) == (["big a"], [3], [])
    assert model.transform(frame).equals(frame[model.get_feature_names_out()])
    with pytest.raises(SsacError, match="Did you mean 'big a'"):
        model.replacements("Big A")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_extraction_averages_standard_scores_and_turns_opposites_round(form):
    column = np.array([1.0, 2, 3, 6])
    model = AttributeClusterer(1, output="extract").fit(form(np.column_stack([column, 5 - 10 * column])))
    extracted = model.transform(form([[6, -55], [np.nan, -55]]))[:, 0]
    assert abs(extracted) == pytest.approx(np.array([3, 1.5]) / column.std())


@pytest.mark.parametrize("n_columns", [1, 8, 200])
def test_the_dendrogram_names_its_leaves_as_plain_text(n_columns):
    frame = pd.DataFrame(planted(size=50)[0][:, :n_columns]).add_prefix(r"$\bad{").add_suffix("$")
    axes = AttributeClusterer(measure="correlation").fit(frame).plot_dendrogram(Figure().gca())
    axes.figure.draw_without_rendering()
    leaves = [label.get_text().partition(" +") for label in axes.get_yticklabels()]
    assert {name for name, _, _ in leaves} <= set(frame)
    assert sum(1 + int(more or 0) for _, _, more in leaves) == n_columns


def test_duplicate_columns_can_be_drawn():
    axes = AttributeClusterer().fit([[1, 1], [2, 2], [4, 4]]).plot_dendrogram(Figure().gca())
    assert sorted(label.get_text() for label in axes.get_yticklabels()) == ["x0", "x1"]


def test_a_supervised_mode_needs_labels():
    with pytest.raises(SsacError, match="needs labels of two classes"):
        AttributeClusterer(measure="partial-correlation").fit(TABLE_3_1)


def test_the_mixed_distance_follows_its_definition():
    X = np.array([[0, 0, 1, 1, 0, 0, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1]]).T
    # The class is the first column: one bit given the second, and the second says nothing. They share no bit.
    model = MixedDistanceClusterer(supervised_weight=0.25).fit(X, [0, 0, 1, 1, -1, -1, -1, -1])
    assert model.distances_[0, 1] == pytest.approx(0.25 * 1 + 0.75 * 2)


def test_linked_attributes_overrule_correlation():
    X, _ = planted(n_groups=3, size=3)
    labels = LinkedAttributeClusterer(4, must_link=[(0, 1), (1, 2)], cannot_link=[(3, 6)]).fit(X).labels_
    assert labels[0] == labels[1] == labels[2]
    assert labels[3] != labels[6]


def test_a_word_unseen_in_the_labelled_rows_goes_with_those_it_accompanies():
    X = np.zeros((40, 4))
    X[0::2, 0] = X[1::2, 1] = X[2::4, 2] = X[3::4, 3] = 1
    X[2:, :2] = X[2:, :2] * (np.arange(38)[:, None] % 4 < 2)
    assert same(ClassProfileClusterer(2).fit(X, [0, 1] + [-1] * 38).labels_, [0, 1, 0, 1])
