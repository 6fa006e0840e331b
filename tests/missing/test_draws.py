import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ssac import ClusterImputer
from ssac.core.errors import SsacError
from ssac.missing import EmptyColumnWarning
from ssac.missing.draws import draw_tables
from ssac.missing.draws.matching import match
from ssac.missing.draws.record import ColumnDraws, TableDraws
from ssac.missing.skips import SkipPatterns, SkipRule
from ssac.stats import pool


def draws(X, n=10, n_levels=None, skips=(), seed=0):
    """Draws by rows by columns."""
    n_levels = np.zeros(X.shape[1], int) if n_levels is None else np.array(n_levels)
    record = draw_tables(X, n_levels, SkipPatterns(list(skips)), n, random_state=seed)
    return np.array([record.completed(X, k) for k in range(n)])


def hide(X, share, rng):
    return np.where(rng.random(X.shape) < share, np.nan, X)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    age = rng.integers(20, 80, 120)
    whole = pd.DataFrame(
        {
            "age": pd.array(age, "Int64"),
            "income": np.exp(age / 30 + rng.normal(size=120)).astype(np.float32),
            "stage": pd.Categorical(np.where(age < 50, "working", "retired"), ["retired", "working", "unused"]),
            "town": rng.choice(["a", "b", "c", "rare"], 120, p=[0.5, 0.3, 0.18, 0.02]),
        },
        index=np.arange(120)[::-1],
    )
    return whole.mask(rng.random(whole.shape) < 0.2)


def test_draws_keep_the_frame_and_hold_only_its_values(frame):
    before = frame.copy()
    tables = ClusterImputer().draw(frame, 3, random_state=0)
    assert len(tables) == 3 and not tables[0].equals(tables[1]) and frame.equals(before)
    for table in tables:
        assert table.notna().all().all() and table.dtypes.equals(frame.dtypes)
        pd.testing.assert_frame_equal(table.mask(frame.isna()), frame)
        assert all(table[name].isin(frame[name].dropna()).all() for name in frame)


def test_a_seed_repeats_the_draws(rng):
    first = draws(X := hide(rng.normal(size=(100, 3)), 0.1, rng), 2)
    assert np.array_equal(first, draws(X, 2)) and not np.array_equal(first, draws(X, 2, seed=1))


@pytest.mark.parametrize("container", [np.float32, sparse.csr_array, sparse.csc_matrix])
def test_the_container_comes_back(container, rng):
    X = hide(rng.poisson(1.0, (40, 3)), 0.1, rng)
    (table,) = ClusterImputer().draw(given := container(X), 1, random_state=0)
    assert type(table) is type(given) and table.dtype == given.dtype
    cells = table.toarray() if sparse.issparse(table) else table
    assert np.isfinite(cells).all() and np.array_equal(cells[X == X], X[X == X])


def test_intervals_cover_when_gaps_depend_on_another_column():
    covered, n = [], 200
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=n)
        y = np.where(rng.random(n) < 1 / (1 + np.exp(0.5 - x)), np.nan, 0.6 * x + 0.8 * rng.normal(size=n))
        ys, centred = draws(np.column_stack([x, y]), seed=seed)[..., 1], x - x.mean()
        slopes = ys @ centred / (centred @ centred)
        noise = (ys - slopes[:, None] * centred).var(axis=1, ddof=2) / (centred @ centred)
        pooled = pool(np.c_[ys.mean(axis=1), slopes], np.c_[ys.var(axis=1, ddof=1) / n, noise], n - 2)
        covered.append((pooled.low < [0, 0.6]) & (pooled.high > [0, 0.6]))
    assert (np.mean(covered, axis=0) >= 0.88).all()  # A single fill covers about half the time.


@pytest.mark.parametrize("n_levels", [0, 2])
def test_draws_carry_the_uncertainty_of_the_model(n_levels, rng):
    """With 100 of 2,000 cells known, the mean is as uncertain as that of 100, however many are drawn."""
    y = np.where(np.arange(2000) < 100, np.arange(2000) % 2, np.nan)
    means = draws(y[:, None], 200, [n_levels])[..., 0].mean(axis=1)
    assert means.std() == pytest.approx(0.05, rel=0.2)


def test_a_skewed_column_keeps_its_distribution(rng):
    x = rng.normal(size=4000)
    y = np.where(rng.random(4000) < 0.3, 0, np.exp(0.6 * x + 0.8 * rng.normal(size=4000)))
    gaps = rng.random(4000) < 0.4
    drawn = draws(np.c_[x, np.where(gaps, np.nan, y)])[:, gaps, 1]
    assert (drawn == 0).mean() == pytest.approx(0.3, abs=0.03)
    assert drawn.mean() == pytest.approx(y.mean(), rel=0.08)
    assert np.quantile(drawn, [0.5, 0.75, 0.95]) == pytest.approx(np.quantile(y, [0.5, 0.75, 0.95]), rel=0.12)


def test_an_outlier_is_drawn_only_as_often_as_it_occurs(rng):
    x = np.r_[rng.normal(size=500), np.full(100, 5.0), np.zeros(2000)]
    y = np.r_[x[:500] + 0.5 * rng.normal(size=500), np.full(2100, np.nan)]
    y[abs(x[:500]).argsort()[:200:20]] = 1e9  # A twentieth of the central donors.
    is_outlier = draws(np.c_[x, y], 20)[..., 1] == 1e9
    assert not is_outlier[:, 500:600].any()
    assert 0.02 < is_outlier[:, 600:].mean() < 0.15


def test_a_block_of_derived_columns_is_drawn_as_one(rng):
    sex = rng.integers(2, size=1500)
    height, bmi = 1.62 + 0.14 * sex + 0.06 * rng.normal(size=1500), np.exp(3.3 + 0.2 * rng.normal(size=1500))
    X = np.c_[height, bmi * height**2, bmi, sex]
    gaps = rng.random(1500) < 0.15 + 0.4 * sex
    X[gaps, :3] = np.nan
    drawn = draws(X, n_levels=[0, 0, 0, 2])[:, gaps]
    assert np.median(abs(drawn[..., 1] / drawn[..., 0] ** 2 / drawn[..., 2] - 1)) < 0.02
    assert drawn[..., 0].mean() == pytest.approx(height[gaps].mean(), abs=0.01)
    assert drawn[..., 2].std() == pytest.approx(bmi.std(), rel=0.1)


def test_a_level_between_two_others_is_found(rng):
    level = rng.integers(3, size=600)
    X = np.c_[level + 0.1 * rng.normal(size=600), np.where(np.arange(600) < 200, np.nan, level)]
    assert (draws(X, n_levels=[0, 3])[:, :200, 1] == level[:200]).mean() > 0.95


def test_many_levels_keep_their_shares_and_effects(rng):
    site = np.minimum(rng.geometric(0.03, 3000) - 1, 99)
    y = site % 2 + 0.1 * rng.normal(size=3000)
    X = np.c_[site, y]
    X[:300, 0], X[300:600, 1] = np.nan, np.nan
    tables = draws(X, 3, [100, 0])
    assert (tables[:, :300, 0] > 70).mean() == pytest.approx((site > 70).mean(), abs=0.05)
    assert np.median(abs(tables[:, 300:600, 1] - y[300:600])) < 0.2


def test_tied_donors_are_all_used_by_their_weights(rng):
    weights = np.r_[np.ones(50), np.full(50, 3.0)][None]
    found = match(np.zeros((1, 100)), np.zeros((1, 20_000)), weights, rng)
    assert len(np.unique(found)) == 100 and (found >= 50).mean() == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("together", [False, True])
def test_skipped_questions_follow_the_drawn_filter(together, rng):
    """Column 1 is put only where column 0 is 1, and column 2 only where column 1 is 1."""
    smoked, now = rng.integers(2, size=(2, 2000))
    X = np.c_[smoked, np.where(smoked, now, np.nan), np.where(smoked & now, rng.poisson(9, 2000), np.nan)]
    X[:400, : 3 if together else 1] = np.nan
    X[400:500, 1] = np.nan
    rules = [SkipRule(1, 0, "among", (0.0,)), SkipRule(2, 1, "among", (0.0,)), SkipRule(2, 1, "skipped")]
    tables = draws(X, n_levels=[2, 2, 0], skips=rules)
    assert np.array_equal(np.isnan(tables[..., 1]), tables[..., 0] == 0)
    assert np.array_equal(np.isnan(tables[..., 2]), tables[..., 1] != 1)
    assert tables[:, :400, 0].mean() == pytest.approx(0.5 if together else smoked[:400].mean(), abs=0.04)
    for rows in slice(400), slice(400, 500):
        assert np.nanmean(tables[:, rows, 1]) == pytest.approx(now[rows][smoked[rows] == 1].mean(), abs=0.1)


def test_found_skip_patterns_stay_blank_unless_asked_for(rng):
    sex = rng.choice(["f", "m"], 200)
    frame = pd.DataFrame({"sex": sex, "births": np.where(sex == "f", rng.poisson(2, 200), np.nan)})
    frame.loc[:9, "births"] = np.nan
    for table in ClusterImputer(fill_skipped=False).draw(frame, 2):
        assert table.births.isna().equals(table.sex == "m")
    assert ClusterImputer(fill_skipped=True).draw(frame, 1)[0].births.notna().all()


@pytest.mark.parametrize(
    "X",
    [
        [[1, np.nan], [np.nan, 2]],
        [[1.0], [np.nan]],
        [[1, 5], [2, 5], [3, np.nan], [np.nan, 5]],
        [[1e99, 1e-99], [-1e99, np.nan], [np.nan, 3e-99], [0, 2e-99]],
        np.where(np.eye(30, 4), np.nan, np.arange(30.0)[:, None]),
        np.c_[np.arange(500.0), np.r_[1, 2, np.full(498, np.nan)]],
        np.c_[np.r_[np.nan, np.arange(98), 1e12], np.r_[np.arange(99), np.nan]],
        [[1.0, 2.0]],
    ],
    ids=["two rows", "one column", "constant", "extreme", "copies", "almost empty", "outlier", "no gap"],
)
def test_awkward_tables(X):
    X = np.array(X, float)
    for table in ClusterImputer(fill_skipped=True).draw(X, 2, random_state=0):
        assert np.array_equal(table[X == X], X[X == X])
        assert all(np.isin(table[:, j], X[:, j]).all() for j in range(X.shape[1]))


def test_an_empty_column_stays_empty():
    with pytest.warns(EmptyColumnWarning):
        (table,) = ClusterImputer().draw(np.array([[1, np.nan], [np.nan, np.nan], [1, np.nan]]), 1)
    np.testing.assert_array_equal(table, [[1, np.nan]] * 3)


@pytest.mark.parametrize("n_columns", [200, 1200])
def test_a_wide_table_finds_each_columns_partner(n_columns, rng):
    whole = rng.normal(size=(60, n_columns // 2)).repeat(2, axis=1) + 0.2 * rng.normal(size=(60, n_columns))
    X = whole.copy()
    X[:, :40:2] = hide(X[:, :40:2], 0.2, rng)
    assert np.median(abs(draws(X, 3)[:, X != X] - whole[X != X])) < 0.4  # Chance gives 0.95.


def test_one_iteration_is_run_only_where_it_is_exact(rng):
    whole = rng.normal(size=(100, 3)) + rng.normal(size=(100, 1))
    block, crossed = whole.copy(), whole.copy()
    block[:20, 1:] = crossed[:20, 1] = crossed[20:40, 2] = np.nan
    records = [draw_tables(X, np.zeros(3, int), SkipPatterns(), 2) for X in (block, crossed)]
    assert [(record.n_iter, record.is_monotone) for record in records] == [(1, True), (6, False)]


def test_drift_is_told_from_noise(rng):
    def column(slope):
        return ColumnDraws(np.arange(1), np.zeros((20, 1)), 9, np.arange(1), rng.normal(size=(6, 20)) + slope)

    assert TableDraws(20, 6, {0: column(0), 1: column(np.arange(6)[:, None])}).drifting() == [1]


@pytest.mark.parametrize("arguments", [{"n": 0}, {"n": 2.5}, {"n": 2, "n_iter": 0}])
def test_bad_counts_are_refused(arguments):
    with pytest.raises(SsacError, match="must be a whole number from 1 up"):
        ClusterImputer().draw([[1.0], [np.nan]], **arguments)
