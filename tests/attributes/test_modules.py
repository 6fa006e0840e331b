import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from ssac.attributes.modules import find_modules
from ssac.attributes.modules.association import ClassAssociation
from ssac.attributes.modules.mixture import Mixture
from ssac.attributes.modules.table import SearchedTable


def planted(sizes=(30, 10, 4), n_noise=100, n_rows=100, loading=0.8, between=0.0, seed=0):
    """The table, each column's module, and the factors."""
    rng = np.random.default_rng(seed)
    truth = np.append(np.repeat(np.arange(len(sizes)), sizes), [-1] * n_noise).astype(int)
    factors = (1 - between) ** 0.5 * rng.normal(size=(n_rows, len(sizes) + 1))
    factors += between**0.5 * rng.normal(size=(n_rows, 1))
    loadings = loading * (truth >= 0)
    X = factors[:, truth] * loadings + rng.normal(size=(n_rows, len(truth))) * np.sqrt(1 - loadings**2)
    return X, truth, factors[:, :-1]


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"sizes": (5, 4, 3), "n_noise": 8},
        {"sizes": (20,), "n_noise": 0},
        {"sizes": (6, 5), "n_noise": 0, "n_rows": 500, "between": 0.6},
        {"sizes": (40, 10, 3), "n_noise": 30, "n_rows": 500, "between": 0.6},
        {"sizes": (85, 15), "n_noise": 0},
        {"sizes": (120, 15), "n_noise": 60, "n_rows": 300, "between": 0.4},
        {"sizes": (4, 3), "n_noise": 3, "n_rows": 30_000},
    ],
    ids=str,
)
def test_planted_modules_come_back_largest_first(shape):
    X, truth, _ = planted(**shape)
    assert find_modules(X).labels.tolist() == truth.tolist()


def test_a_large_weak_module_is_found_though_no_pair_stands_out():
    X, truth, _ = planted((150,), 850, loading=0.35)
    modules = find_modules(X)
    assert modules.n_modules == 1
    assert adjusted_rand_score(truth, modules.labels) > 0.6


NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape),
    "outlying rows": lambda rng, shape: rng.normal(size=shape) * np.where(np.arange(shape[0]) < 3, 30, 1)[:, None],
    "rare words": lambda rng, shape: sparse.csr_array((rng.random(shape) < 0.04).astype(float)),
    "libraries": lambda rng, shape: rng.poisson(rng.lognormal(0, 0.7, (shape[0], 1)) * rng.lognormal(3, 1, shape[1])),
    "shallow": lambda rng, shape: rng.poisson(rng.lognormal(0, 0.5, (shape[0], 1)) * rng.lognormal(-2, 1.5, shape[1])),
    "shares": lambda rng, shape: normalize(rng.lognormal(rng.normal(0, 2.5, shape[1]), 1, shape), "l1"),
    "yes or no": lambda rng, shape: rng.random(shape) < rng.random(shape[1]) ** 2,
    "ratings": lambda rng, shape: 1 + rng.binomial(4, rng.random(shape[1]), shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 2, shape),
    "shared gaps": lambda rng, shape: np.where(np.arange(shape[0])[:, None] < 50, np.nan, rng.normal(size=shape)),
}


@pytest.mark.parametrize("width", [20, 400])
@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_in_no_module(kind, width):
    X = NOISE[kind](np.random.default_rng(1), (60, width)).astype(float)
    assert (find_modules(X).labels < 0).mean() >= 0.98


@pytest.mark.parametrize("shape", [(40, 80), (300, 20), (500, 8), (300, 500)], ids=str)
def test_deep_counts_that_differ_only_by_library_size_have_no_module(shape):
    rng = np.random.default_rng(0)
    X = rng.poisson(rng.lognormal(0, 0.5, (shape[0], 1)) * rng.lognormal(4, 2, shape[1]))
    assert (find_modules(X.astype(float)).labels < 0).mean() >= 0.95


@pytest.mark.parametrize("sizes", [(), (25,), (60, 25)], ids=str)
@pytest.mark.parametrize(
    "form", [lambda counts: np.log2(counts + 1), lambda counts: counts * 0.37], ids=["logs", "reals"]
)
def test_library_size_is_taken_off_logged_and_scaled_counts(sizes, form):
    X, truth, _ = planted(sizes, 600, 48, 0.9)
    rng = np.random.default_rng(1)
    logs = np.where(truth < 0, 0.3, 0.75) * X + rng.normal(5, 1.5, len(truth)) + rng.normal(0, 0.35, (48, 1))
    modules = find_modules(form(rng.poisson(np.exp(logs))))
    assert modules.n_modules == len(sizes)
    assert np.mean(modules.labels == truth) > 0.99


def test_a_few_measurements_of_one_size_are_a_module():
    assert find_modules(planted((12,), 0)[0] + np.arange(10, 130, 10)).labels.tolist() == [0] * 12


@pytest.mark.parametrize("sizes", [(100, 50, 30), (300, 3)], ids=str)
def test_the_largest_module_of_counts_is_not_taken_for_library_size(sizes):
    X, truth, _ = planted(sizes, 0)
    assert find_modules(np.random.default_rng(0).poisson(np.exp(2 + 0.7 * X)) * 1.0).labels.tolist() == truth.tolist()


def test_modules_are_found_among_shares():
    X, truth, _ = planted()
    shares = normalize(np.exp(X + np.random.default_rng(1).normal(0, 2.5, len(truth))), "l1")
    assert adjusted_rand_score(truth, find_modules(shares).labels) > 0.95


def test_a_batch_that_moves_every_column_is_taken_off_unless_refused():
    X, truth, factors = planted()
    batch = np.arange(100) % 2 - 0.5
    X += np.outer(batch, np.random.default_rng(1).choice([-1.2, 1.2], len(truth)))
    modules = find_modules(X)
    assert modules.has_background
    assert modules.labels.tolist() == truth.tolist()
    assert np.corrcoef(modules.scores(X)[:, 0], factors[:, 0])[0, 1] > 0.95
    assert (find_modules(X, remove_background=False).labels[truth < 0] >= 0).mean() > 0.9


@pytest.mark.parametrize(("mean", "spread"), [(0, 0.6), (2, 0)])
def test_modules_survive_a_factor_of_any_loadings(mean, spread):
    X, truth, _ = planted((50, 30, 15), 200)
    rng = np.random.default_rng(1)
    X += np.outer(rng.normal(size=100), rng.normal(mean, spread, len(truth)))
    assert adjusted_rand_score(truth, find_modules(X).labels) > 0.95


@pytest.mark.parametrize("sizes", [(150, 150), (100, 100, 100)])
def test_large_correlated_modules_are_not_taken_for_background(sizes):
    assert not find_modules(planted(sizes, 50, 40, 0.7, 0.5)[0]).has_background


def questionnaire(sizes=(6, 6, 6, 6), n_noise=0, style=0.0, between=0.0, seed=0):
    """600 people's ratings from 1 to 5, with every third item reversed; each item's scale; and the traits."""
    X, truth, traits = planted(sizes, n_noise, 600, 0.7, between, seed)
    X[:, 2::3] *= -1
    X += style * np.random.default_rng(seed + 1).normal(size=(600, 1))
    return np.digitize(X, [-1.3, -0.5, 0.4, 1.2]) + 1.0, truth, traits


ROWS, ITEMS = np.ogrid[:600, :42]
GAPS = {
    "three forms": ROWS % 3 == ITEMS // 2 % 3,
    "two forms with anchors": (ROWS % 2 == ITEMS % 2) & (ITEMS % 12 >= 2),
    "items added late": (ROWS < 480) & (ITEMS % 12 >= 8),
}


@pytest.mark.parametrize("style", [0, 0.3])
@pytest.mark.parametrize("pattern", GAPS)
def test_patterns_of_gaps_make_no_modules(pattern, style):
    X, truth, _ = questionnaire((12, 12, 12), 6, style)
    assert adjusted_rand_score(truth, find_modules(np.where(GAPS[pattern], np.nan, X)).labels) == 1


def test_gaps_shrink_neither_memberships_nor_correlations():
    X = planted((8,), 0, 4000)[0]
    gappy = X.copy()
    gappy[:2400, :3] = gappy[3000:, 3:5] = np.nan
    assert find_modules(gappy).membership == pytest.approx(find_modules(X).membership, abs=0.03)
    shown, complete = (SearchedTable.of(table, None, None, True).columns.among(np.arange(8)) for table in (gappy, X))
    assert shown == pytest.approx(complete, abs=0.06)


def test_columns_that_are_never_known_together_draw_no_module_in():
    X = planted((2, 2), 0, 400, between=0.2)[0]
    X[:200, 0] = X[200:, 1] = np.nan
    columns = SearchedTable.of(X, None, None, False).columns
    labels = np.array([0, 0, 1, 1])[columns.sources]
    assert Mixture(columns, labels, np.ones(4)).merged().sizes.tolist() == [2, 2]


@pytest.mark.parametrize(
    "shape", [{}, {"n_noise": 8}, {"sizes": (12,), "n_noise": 6}, {"sizes": (9, 9), "between": 0.4}], ids=str
)
@pytest.mark.parametrize("style", [0, 0.3, 0.5])
def test_a_tendency_to_agree_leaves_reversed_items_in_their_scale(style, shape):
    X, truth, _ = questionnaire(style=style, **shape)
    modules = find_modules(X)
    assert adjusted_rand_score(truth, modules.labels) == 1
    assert (modules.membership < 0).tolist() == [k >= 0 and j % 3 == 2 for j, k in enumerate(truth)]
    assert modules.background.style == (style > 0)


def test_people_who_tick_one_end_throughout_part_no_scale():
    X, truth, _ = questionnaire()
    X[:15], X[15:30] = 1, 5
    assert adjusted_rand_score(truth, find_modules(X).labels) == 1
    assert not find_modules(X, remove_background=False).has_background


def test_a_long_scale_with_no_reversed_item_is_not_taken_for_a_style():
    X, truth, _ = questionnaire((30, 6))
    X[:, 2:30:3] = 6 - X[:, 2:30:3]
    modules = find_modules(X)
    assert modules.labels.tolist() == truth.tolist()
    assert not modules.has_background


def in_batches(count, sizes=(18, 16, 14, 12)):
    X, truth, factors = planted(sizes, 140, 200, 0.7)
    return X + np.random.default_rng(1).normal(0, 0.5, (count, len(truth)))[np.arange(200) % count], truth, factors


@pytest.mark.parametrize("count", [3, 4, 6])
def test_several_batches_are_taken_off_modules_and_scores(count):
    X, truth, factors = in_batches(count)
    modules = find_modules(X)
    assert modules.labels.tolist() == truth.tolist()
    assert modules.background.n_batches == count
    assert np.diag(np.corrcoef(modules.scores(X).T, factors.T), 4).min() > 0.93


def test_batches_are_found_behind_library_size():
    X, truth, _ = in_batches(4)
    rng = np.random.default_rng(2)
    modules = find_modules(rng.poisson(np.exp(0.6 * X + rng.normal(4, 1, 200) + rng.normal(0, 0.4, (200, 1)))) * 1.0)
    assert adjusted_rand_score(truth, modules.labels) > 0.95
    assert (modules.background.single, modules.background.n_batches) == (True, 4)


def test_wide_factors_on_which_rows_form_no_groups_are_left_in():
    X, rng = planted((18, 16), 140, 200)[0], np.random.default_rng(1)
    modules = find_modules(X + rng.normal(size=(200, 3)) @ rng.normal(0, 0.4, (3, 174)))
    assert not modules.has_background
    assert not modules.background.n_doubtful


@pytest.mark.parametrize("seed", range(4))
def test_noise_with_five_rows_a_person_has_no_module(seed):
    rng = np.random.default_rng(seed)
    assert find_modules(rng.normal(size=(100, 60)).repeat(5, axis=0) + rng.normal(0, 0.5, (500, 60))).n_modules == 0


def test_membership_is_the_signed_correlation_with_the_rest_and_scores_follow_the_factor():
    X, truth, factors = planted(n_rows=1000)
    X[:, :5] *= -1
    modules = find_modules(X * np.geomspace(1e-6, 1e6, len(truth)))
    signs = np.where(np.arange(30) < 5, -1, 1)
    expected = [np.corrcoef(X[:, j], X[:, :30] @ signs - signs[j] * X[:, j])[0, 1] for j in range(30)]
    assert modules.membership[:30] == pytest.approx(expected, abs=0.01)
    assert not modules.membership[truth < 0].any()
    assert [sorted(columns) for columns in modules.members()] == [np.flatnonzero(truth == k).tolist() for k in range(3)]
    scores = find_modules(X).scores(X)
    assert np.diag(np.corrcoef(scores.T, factors.T), 3).min() > 0.92
    assert scores.std(axis=0) == pytest.approx(1)


@pytest.mark.parametrize(("n_rows", "n_noise"), [(40, 300), (25_000, 2)])
def test_order_and_storage_decide_nothing(n_rows, n_noise):
    X = planted((8, 4), n_noise, n_rows, loading=0.6)[0].clip(0).round(1)
    X[::7, 2] = np.nan
    rng = np.random.default_rng(0)
    rows, columns, first = rng.permutation(n_rows), rng.permutation(X.shape[1]), find_modules(X)
    for form in np.ascontiguousarray, np.asfortranarray, sparse.csr_array:
        shuffled = form(X[rows][:, columns])
        second = find_modules(shuffled)
        assert np.array_equal(second.membership, first.membership[columns])
        assert np.allclose(second.scores(shuffled), first.scores(X)[rows])


def test_nominal_columns_join_by_a_level_and_never_form_a_module_alone():
    X, truth, _ = planted((5,), 5, 300)
    X[:, 0], X[:, -1] = np.array([1, 0, 2])[np.digitize(X[:, 0], [-0.5, 0.5])], np.arange(300) % 3
    assert find_modules(X, n_levels=np.array([3, *[0] * 8, 3])).labels.tolist() == truth.tolist()


def test_five_labels_rank_the_modules_and_claim_little():
    X, truth, factors = planted()
    codes = np.full(100, -1)
    order = factors[:, 1].argsort()
    codes[order[5:8]], codes[order[-7:-5]] = 0, 1
    modules = find_modules(X, codes)
    assert adjusted_rand_score(truth, modules.labels) == 1
    assert (modules.labels[truth == 1] == 0).all()
    assert modules.association.highest[0] == 1
    assert modules.association.p_values[1:].min() > 0.05


def test_association_agrees_with_scipys_analysis_of_variance():
    codes = np.arange(30) % 3
    scores = np.random.default_rng(0).normal(size=(30, 2)) + np.outer(codes, [1, 0.5])
    found, test = ClassAssociation.of(scores, codes), stats.f_oneway(*(scores[codes == k] for k in range(3)))
    assert found.p_values == pytest.approx(test.pvalue * [2, 1])
    assert found.explained == pytest.approx(2 * test.statistic / (2 * test.statistic + 27))


def test_five_labels_show_no_strong_association_among_many_unrelated_scores():
    rng, codes = np.random.default_rng(0), np.array([0, 0, 0, 1, 1])
    best = [ClassAssociation.of(rng.normal(size=(5, 50)), codes).strength.max() for _ in range(50)]
    assert max(best) < 0.1
    assert 0.7 < ClassAssociation.of(codes[:, None] * 1.0, codes).strength[0] < 0.8


def test_labels_find_a_module_too_weak_to_show_without_them():
    rng, codes = np.random.default_rng(0), np.arange(100) % 2
    X = rng.normal(size=(100, 2000))
    X[:, :10] += 1.1 * codes[:, None]
    assert find_modules(X).n_modules == 0
    members = find_modules(X, codes).members()[0]
    assert np.count_nonzero(members < 10) >= max(7, len(members) - 2)


def test_labels_make_no_module_of_noise_or_of_the_classs_independent_causes():
    X = np.random.default_rng(0).normal(size=(200, 300))
    assert find_modules(X, (X[:, :3].sum(axis=1) > 0).astype(int)).n_modules == 0
    for n_labels in 2, 3, 5, 20, 200:
        assert find_modules(X, np.where(np.arange(200) < n_labels, np.arange(200) % 2, -1)).n_modules == 0


@pytest.mark.parametrize(
    "X",
    [np.ones((5, 3)), np.full((4, 3), np.nan), np.eye(1), np.eye(2), np.eye(3), np.empty((4, 0)), np.zeros((3, 1500))],
    ids=lambda X: str(X.shape),
)
def test_tables_with_nothing_to_find(X):
    modules = find_modules(X, np.arange(len(X)) % 2)
    assert modules.labels.tolist() == [-1] * X.shape[1]
    assert modules.scores(X).shape == (len(X), 0)
    assert modules.members() == []


def test_copies_form_a_module():
    X = np.random.default_rng(0).normal(size=(30, 3))[:, [0, 0, 0, 0, 1, 2]]
    assert find_modules(X).labels.tolist() == [0, 0, 0, 0, -1, -1]
    assert find_modules(X[:, :4]).labels.tolist() == [0] * 4


def test_copies_stay_in_their_originals_module():
    X, truth, _ = planted(loading=0.7, n_rows=200)
    copied = [0] * 10 + [30]
    modules = find_modules(np.hstack([X, -3 * X[:, copied]]))
    assert modules.labels.tolist() == [*truth, *truth[copied]]
    assert modules.membership[-11:] == pytest.approx(-modules.membership[copied], abs=1e-5)


def test_the_command_loads_no_compiler(tmp_path):
    np.savetxt(tmp_path / "in.csv", planted((3,), 1)[0], delimiter=",", header="a,b,c,d", comments="")
    code = "import atexit, sys; from ssac.cli.main import main; atexit.register(lambda: print(*sys.modules)); main()"
    done = subprocess.run([sys.executable, "-c", code, "cluster", tmp_path / "in.csv"], capture_output=True, check=True)
    assert b"1 module" in done.stdout + done.stderr
    assert b"numba" not in done.stdout.split()
