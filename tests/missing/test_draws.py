import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from ssac import ClusterImputer
from ssac.core.errors import SsacError
from ssac.missing import EmptyColumnWarning
from ssac.missing.draws import draw_tables
from ssac.missing.draws.effects import anova_p_value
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


def sites(n_sites, n_rows, rng):
    """Site, x and y. The sites' effects rise from -1.5 to 1.5, and the slope of x is 0.5."""
    site, x = rng.integers(n_sites, size=n_rows), rng.normal(size=n_rows)
    return np.c_[site, x, np.linspace(-1.5, 1.5, n_sites)[site] + 0.5 * x + rng.normal(size=n_rows)]


def contrast_and_slope(tables, n_sites):
    """The upper half of the sites against the lower, and the slope of x, averaged over the tables."""
    terms = [np.c_[table[:, 0] >= n_sites // 2, table[:, 1], np.ones(len(table))] for table in tables]
    return np.mean([np.linalg.lstsq(X, table[:, 2])[0][:2] for X, table in zip(terms, tables, strict=True)], axis=0)


@pytest.mark.parametrize(
    ("n_sites", "n_rows", "y_levels", "gappy"),
    [
        (12, 200, 0, 2),
        (40, 400, 0, 2),
        (300, 2000, 0, 2),
        (40, 800, 2, 2),
        (40, 800, 3, 2),
        (40, 600, 0, 0),
        (200, 1500, 0, 0),
    ],
)
def test_many_levels_bias_neither_their_contrast_nor_a_slope(n_sites, n_rows, y_levels, gappy, rng):
    found, right = [], []
    for seed in range(20):
        whole = sites(n_sites, n_rows, rng)
        if y_levels:
            whole[:, 2] = np.digitize(whole[:, 2], [0] if y_levels == 2 else [-0.6, 0.6])
        X = whole.copy()
        X[::4, gappy] = np.nan
        found.append(contrast_and_slope(draws(X, 3, [n_sites, 0, y_levels], seed=seed), n_sites))
        right.append(contrast_and_slope([whole], n_sites))
    contrast, slope = np.mean(found, axis=0) / np.mean(right, axis=0)
    assert contrast == pytest.approx(1, abs=0.035) and slope == pytest.approx(1, abs=0.07)


def test_a_rare_yes_keeps_its_effect(rng):
    errors = []
    for seed in range(30):
        is_yes, others = np.arange(400) < 16, rng.normal(size=(400, 8))
        y = 2 * is_yes + rng.normal(size=400)
        drawn = draws(np.c_[is_yes, np.where(np.arange(400) % 2, y, np.nan), others], 5, [2] + [0] * 9, seed=seed)
        errors.append(drawn[:, :16:2, 1].mean() - y[1:16:2].mean())
    assert abs(np.mean(errors)) < 0.45  # A ridge on unstandardised indicators loses over half of the 2.


@pytest.mark.parametrize("nested", [False, True])
def test_two_columns_with_many_levels_both_count(nested, rng):
    doctor = rng.integers(150, size=2000)
    site = doctor // 5 if nested else rng.integers(30, size=2000)
    y = rng.normal(size=150)[doctor] + rng.normal(size=30)[site]
    X = np.c_[doctor, site, np.where(np.arange(2000) < 400, np.nan, y + 0.1 * rng.normal(size=2000))]
    assert (draws(X, 3, [150, 30, 0])[:, :400, 2] - y[:400]).std() < 0.15


def test_a_site_with_no_known_row_follows_its_treatment_and_varies_as_sites_do(rng):
    site = np.arange(3000) % 100
    y = 3 * (site % 2) + rng.normal(size=100)[site] + 0.3 * rng.normal(size=3000)
    drawn = draws(np.c_[site, site % 2, np.where(site < 2, np.nan, y)], 100, [100, 2, 0])[..., 2]
    untreated, treated = (drawn[:, site == level].mean(axis=1) for level in (0, 1))
    assert (treated - untreated).mean() == pytest.approx(3, abs=0.6)
    assert treated.std() == pytest.approx(1, abs=0.3)


def test_a_nominal_column_enters_a_wide_model_whole(rng):
    level = np.arange(240) % 8
    y = np.linspace(-2, 2, 8)[level] + 0.2 * rng.normal(size=240)
    X = np.c_[level, np.where(np.arange(240) < 80, np.nan, y), rng.normal(size=(240, 300))]
    drawn = draws(X, 10, [8] + [0] * 301)[:, :80, 1].reshape(-1, 8)
    assert drawn.mean(axis=0) == pytest.approx(np.linspace(-2, 2, 8), abs=0.25)


def test_a_skipped_column_with_many_levels_predicts_where_it_is_put(rng):
    works, job = rng.integers(2, size=1500), rng.integers(20, size=1500)
    pay = np.where(works, 5 + job / 4, 0)
    X = np.c_[works, np.where(works, job, np.nan), pay + 0.1 * rng.normal(size=1500)]
    X[:100, :2], X[100:400, 2] = np.nan, np.nan
    tables = draws(X, 2, [2, 20, 0], [SkipRule(1, 0, "among", (0.0,))])
    assert np.quantile(abs(tables[:, 100:400, 2] - pay[100:400]), 0.9) < 0.3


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


def test_the_f_test_is_scipys(rng):
    codes, values = rng.choice([1, 2, 5, 6], 50), rng.normal(size=50)
    expected = stats.f_oneway(*(values[codes == level] for level in np.unique(codes))).pvalue
    assert anova_p_value(codes, values[None]) == pytest.approx(expected)


def test_drift_is_told_from_noise(rng):
    def column(slope):
        return ColumnDraws(np.arange(1), np.zeros((20, 1)), 9, np.arange(1), rng.normal(size=(6, 20)) + slope)

    assert TableDraws(20, 6, {0: column(0), 1: column(np.arange(6)[:, None])}).drifting() == [1]


@pytest.mark.parametrize("arguments", [{"n": 0}, {"n": 2.5}, {"n": 2, "n_iter": 0}])
def test_bad_counts_are_refused(arguments):
    with pytest.raises(SsacError, match="must be a whole number from 1 up"):
        ClusterImputer().draw([[1.0], [np.nan]], **arguments)
