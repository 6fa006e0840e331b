import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import ssac
from ssac.constrained import ConstraintConflict, FewLabelClusterer, Pairs
from ssac.constrained.few_label.clumps import find_clumps
from ssac.constrained.few_label.gap import _unimodal
from ssac.constrained.few_label.mixture import RowMixture
from ssac.constrained.few_label.partitions import partition_ratios

STORED = Path(__file__).with_name("groups-version-1.ssac")


def links(truth, count, seed=0):
    pairs = np.random.default_rng(seed).integers(len(truth), size=(count, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}


def blobs(k, n_rows=150, spread=5.0, seed=0):
    rng, truth = np.random.default_rng(seed), np.arange(n_rows) % k
    return spread * np.linalg.qr(rng.normal(size=(6, 6)))[0][truth] + rng.normal(size=(n_rows, 6)), truth


@pytest.fixture
def two_ways():
    """Six columns part the rows one way, and two columns another."""
    rng = np.random.default_rng(0)
    loud, quiet = rng.integers(2, size=(2, 200))
    return 6 * np.column_stack([loud] * 6 + [quiet] * 2) + rng.normal(size=(200, 8)), loud, quiet


def test_pairs_choose_which_columns_matter(two_ways):
    X, loud, quiet = two_ways
    assert adjusted_rand_score(FewLabelClusterer(2).fit_predict(X), loud) == 1
    assert adjusted_rand_score(FewLabelClusterer(2).fit(X, **links(quiet, 40)).predict(X), quiet) > 0.95


def test_seeds_choose_which_columns_matter(two_ways):
    X, _, quiet = two_ways
    assert np.mean(FewLabelClusterer().fit_predict(X, np.where(np.arange(200) < 16, quiet, -1)) == quiet) > 0.95


@pytest.mark.parametrize("k", [2, 4])
def test_the_number_of_groups_is_found_from_nothing(k):
    X, truth = blobs(k)
    model = FewLabelClusterer().fit(X)
    assert (model.n_clusters_, model.beyond_chance_) == (k, True)
    assert adjusted_rand_score(model.labels_, truth) > 0.95


def test_auto_finds_groups_that_have_no_seed():
    X, truth = blobs(4)
    model = FewLabelClusterer("auto").fit(X, ["b", "a", None, None] * 2 + [None] * 142)
    assert model.names_.tolist() == ["a", "b", "new 1", "new 2"]
    assert np.mean(model.labels_[truth == 0] == 1) > 0.95


@pytest.mark.parametrize("shape", ["correlated", "skewed", "flags", "words"])
def test_one_cloud_is_one_group(shape):
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(200, 1)) + rng.normal(size=(200, 5))
    tables = {"correlated": cloud, "skewed": np.exp(cloud), "flags": rng.integers(2, size=(200, 5))}
    model = FewLabelClusterer().fit(tables.get(shape, sparse.csr_array(rng.poisson(0.05, (200, 400)))))
    assert (model.n_clusters_, model.beyond_chance_) == (1, False)


@pytest.mark.parametrize("k", [3, 5, "auto"])
def test_seeds_and_pairs_that_the_columns_deny_are_kept(k):
    X, _ = blobs(3, 60)
    wanted = np.random.default_rng(1).integers(3, size=60)
    y, given = np.where(np.arange(60) < 9, wanted, -1), links(wanted, 70)
    labels = FewLabelClusterer(k).fit_predict(X, y, **given)
    assert labels[:9].tolist() == wanted[:9].tolist()
    assert not Pairs.read(*given.values(), 60).broken(labels).any()


def test_soft_pairs_give_way_by_weight_but_never_a_seed():
    X, truth = blobs(3)
    y, must = np.where(np.arange(150) < 6, truth, -1), [(0, 1, 1e6), (9, 10, 0.01), (3, 13, 50)]
    model = FewLabelClusterer(hard=False).fit(X, y, must)
    assert model.broken_pairs_.tolist() == [[0, 1], [9, 10]]
    assert model.labels_[[0, 1, 13]].tolist() == [0, 1, 0]


def test_a_conflict_names_the_rows_of_the_table():
    with pytest.raises(ConstraintConflict) as caught:
        FewLabelClusterer(2).fit(blobs(2)[0], cannot_link=[(7, 50), (50, 90), (7, 90)])
    assert sorted(caught.value.rows) == [7, 50, 90]


def test_auto_passes_over_numbers_that_the_pairs_rule_out():
    model = FewLabelClusterer().fit(blobs(2)[0], cannot_link=[(0, 1), (1, 2), (0, 2)])
    assert model.counts_.index[0] == 3


def test_confidence_follows_accuracy_where_groups_overlap():
    X, truth = blobs(2, 600, spread=1.5)
    model = FewLabelClusterer(2).fit(X, **links(truth[:300], 200))
    is_right, confidence = (model.labels_ == truth)[300:], model.confidence_[300:]
    is_right ^= is_right.mean() < 0.5
    assert confidence.mean() == pytest.approx(is_right.mean(), abs=0.07)
    assert (
        is_right[confidence > np.median(confidence)].mean() > is_right[confidence < np.median(confidence)].mean() + 0.1
    )


def test_no_row_of_one_cloud_is_sure():
    assert FewLabelClusterer(3).fit(blobs(1)[0]).confidence_.max() < 0.7


def test_likelihood_ratios_by_hand():
    # Two rows share a group with a chance of 9/16 + 1/16.
    ratios = partition_ratios(np.array([0, 0, 0, 1]), Pairs.read([(0, 1), (2, 3)], [(0, 3)], 4))
    assert ratios == pytest.approx([16 / 10, 16 / 6, 0])


def test_a_reference_column_has_one_peak():
    values = _unimodal(np.r_[np.linspace(0, 1, 50), np.linspace(9, 10, 50)])
    assert values[[0, -1]] == pytest.approx([0, 10])
    assert np.diff(values).max() < 1


def test_a_saved_model_answers_alike(tmp_path):
    X, truth = blobs(3)
    model = FewLabelClusterer(3).fit(X, np.where(np.arange(150) < 2, truth + 7, -1))
    model.save(tmp_path / "model")
    loaded = ssac.load(tmp_path / "model")
    assert loaded.classes_.tolist() == [7, 8]
    assert loaded.memberships(X) == pytest.approx(model.memberships(X))


def test_the_stored_model_of_version_1_opens():
    model = ssac.load(STORED)
    new = pd.DataFrame({"colour": ["red", "green", "blue"], "height": [0.0, 1, 2]})
    assert model.names_[model.predict(new)].tolist() == ["rose", "fern", "new 1"]


@pytest.mark.skipif("SSAC_DATA" not in os.environ, reason="needs SSAC_DATA")
def test_six_seeds_find_the_species_of_penguins():
    frame = pd.read_csv(Path(os.environ["SSAC_DATA"]) / "tables" / "penguins.csv")
    species, scores = frame.pop("species"), []
    for draw in range(5):
        seeds = species.groupby(species).sample(2, random_state=draw).reindex(species.index)
        model = FewLabelClusterer().fit(frame, seeds)
        scores.append(np.mean(model.names_[model.labels_] == species))
    assert np.mean(scores) > 0.85


@pytest.mark.parametrize(("across", "down"), [(5, 2), (6, 1)])
def test_every_blob_in_a_plane_is_counted(across, down):
    truth = np.arange(300) % (across * down)
    X = 9 * np.column_stack(np.divmod(truth, down)) + np.random.default_rng(0).normal(size=(300, 2))
    model = FewLabelClusterer().fit(X)
    assert model.n_clusters_ == across * down
    assert adjusted_rand_score(truth, model.labels_) > 0.9  # The scaling draws the outer blobs of a row together.


@pytest.mark.parametrize(("k", "is_seeded"), [(3, True), (3, False), ("auto", False)])
def test_a_large_group_is_not_cut_to_match_small_ones(k, is_seeded):
    truth = np.repeat([0, 1, 2], [450, 40, 12])
    centers = np.array([[0, 0, 0, 0, 0], [5, 5, 0, 0, 0], [0, 0, 6, 6, 0]])
    X = centers[truth] + np.random.default_rng(0).normal(size=(len(truth), 5))
    seeds = np.where(np.isin(np.arange(len(truth)), [0, 1, 450, 451, 490, 491]), truth, -1)
    assert np.mean(FewLabelClusterer(k).fit_predict(X, seeds if is_seeded else None) == truth) > 0.99


def test_a_flag_that_the_seeds_deny_does_not_split_the_groups():
    rng, truth, flag = np.random.default_rng(0), np.arange(400) % 2, np.arange(400) // 2 % 2
    X = np.column_stack([3 * truth, 3 * truth, 8 * flag, 8 * flag, 8 * flag]) + rng.normal(size=(400, 5))
    assert np.mean(FewLabelClusterer().fit_predict(X, np.where(np.arange(400) < 8, truth, -1)) == truth) > 0.9


@pytest.mark.parametrize("width", [1, 2, 5])
def test_long_tails_and_rounding_make_no_clumps(width):
    rng = np.random.default_rng(0)
    for X in rng.lognormal(0, 1.5, (500, width)), rng.integers(16, size=(500, width)).astype(float):
        assert find_clumps(X, rng).max() == 0


def test_a_mixture_finds_the_log_odds_of_two_normal_groups():
    """For means 0 and 3, a deviation of 1 and sizes of 9 to 1, they are 3x - 4.5 - log 9."""
    truth = np.repeat([0, 1], [9000, 1000])
    points = (3 * truth + np.random.default_rng(0).normal(size=len(truth)))[:, None]
    mixture = RowMixture(points, (points[:, 0] > 1).astype(int), np.full(len(truth), -1), 2, 40)
    assert np.diff(mixture.weights[0]) == pytest.approx(3, rel=0.06)
    assert np.diff(mixture.intercept) == pytest.approx(-4.5 - np.log(9), rel=0.06)


def test_clumps_alone_make_no_row_sure(two_ways):
    """They may be batches."""
    assert FewLabelClusterer(2).fit(two_ways[0][:, :6]).confidence_.max() < 0.9


def test_seeds_in_noise_get_their_own_group_about_as_often_as_by_chance():
    y, tallies = np.where(np.arange(100) < 8, np.arange(100) % 2, -1), []
    for rng in map(np.random.default_rng, range(15)):
        tallies.append(FewLabelClusterer().fit(rng.normal(size=(100, 6)), y).left_out_seeds_)
    n_right, n_left_out = np.sum(tallies, axis=0)
    assert n_right / n_left_out == pytest.approx(0.5, abs=0.12)
