import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.impute import KNNImputer
from sklearn.linear_model import Ridge as ReferenceRidge
from sklearn.preprocessing import scale

from ssac import ClusterImputer, load
from ssac.missing import PassedColumnWarning
from ssac.missing.blending import groups, ridge

nan = np.nan


def hide(X, share=0.1):
    return np.where(np.random.default_rng(0).random(X.shape) < share, nan, X)


def error(filled, X, gappy):
    return abs(filled - X)[np.isnan(gappy)].mean()


@pytest.mark.parametrize("clusters", [[0, 0, 0, 0, 0, 0], [0, 1, 0, 1, 0, 1]])
def test_predictions_are_those_of_a_ridge_regression_without_the_row(clusters):
    rng, clusters, penalties = np.random.default_rng(0), np.array(clusters), np.array([1.5, 0.2])[: max(clusters) + 1]
    Z, weights, is_gap = rng.normal(size=(2, 12, 6)), rng.uniform(0.5, 2, (2, 12)), np.zeros((2, 12, 6), bool)
    is_gap[0, 0, [1, 3, 4]] = is_gap[1, 0, [0, 2, 3]] = True
    clusters, penalties = np.array([clusters, clusters[::-1]]), np.array([penalties, 3 * penalties])
    model = ridge.GaussianRidge.of(ridge.cross_products(Z, weights), clusters, penalties)
    found = model.leave_out(Z, weights, ridge.GapBatches(is_gap), with_known=True)
    for (group, target), cluster in np.ndenumerate(clusters):
        own, inputs = Z[group], (clusters[group] == cluster) & ~is_gap[group, 0] & (np.arange(6) != target)
        reference = ReferenceRidge(alpha=penalties[group, cluster])
        reference.fit(own[1:] * inputs, own[1:, target], weights[group, 1:])
        assert found.predictions[group, 0, target] == pytest.approx(reference.predict(own[:1] * inputs)[0], abs=1e-3)
        if not is_gap[group, 0, target]:
            reference.fit(own * inputs, own[:, target], weights[group])
            assert found.in_sample[group, 0, target] == pytest.approx(reference.predict(own[:1] * inputs)[0], abs=1e-3)


@pytest.mark.parametrize("kind", ["flag", "rating", "real"])
def test_the_expected_error_is_honest_where_many_rows_are_alike(kind):
    real, expected = [], []
    for rng in map(np.random.default_rng, range(1, 9)):
        X = 1.0 * rng.integers([1, 3, 5], size=(300, 3))
        score = X[:, 1] + 0.3 * X[:, 2] + rng.normal(size=300)
        X[:, 0] = {"flag": score > 1.6, "rating": score.round(), "real": score}[kind]
        gappy, imputer = np.column_stack([hide(X[:, 0], 0.25), X[:, 1:]]), ClusterImputer()
        real.append(error(imputer.fit_transform(gappy), X, gappy))
        expected.append(imputer.expected_error_[0])
    assert np.mean(expected) == pytest.approx(np.mean(real), rel=0.15)


@pytest.mark.parametrize("kind", ["numbers", "gaps in blocks", "levels", "unused levels"])
def test_a_stack_gives_each_group_the_fills_that_it_gets_alone(kind, monkeypatch):
    rng = np.random.default_rng(0)
    X = hide(rng.normal(size=(60, 100)).repeat(6, axis=1) + rng.normal(0, 0.5, (60, 600)))
    if kind == "gaps in blocks":
        X[(rng.random((60, 100)) < np.linspace(0, 0.4, 100)).repeat(6, axis=1)] = nan
    table = pd.DataFrame(X[:, :200].round().clip(-1, 1)).astype("category") if kind == "levels" else pd.DataFrame(X)
    if kind == "unused levels":  # They add no feature, but lengthen the code by which neighbours are found.
        kinds = {j: pd.CategoricalDtype(np.arange(2.0 + 3 * (j == 7))) for j in range(600)}
        table = (table > 0).astype(float).mask(table.isna()).astype(kinds)
    together, alone = ClusterImputer(), ClusterImputer()
    filled = together.fit_transform(table)
    monkeypatch.setattr(groups, "_STACK_CELLS", 1)
    pd.testing.assert_frame_equal(filled, alone.fit_transform(table))
    assert together.expected_error_ == pytest.approx(alone.expected_error_)
    assert len(together._groups) < len(alone._groups)


def test_it_beats_knn_and_knows_its_own_error():
    X = scale(load_breast_cancer().data)
    gappy, imputer = hide(X), ClusterImputer()
    found = error(imputer.fit_transform(gappy), X, gappy)
    assert found < 0.6 * error(KNNImputer().fit_transform(gappy), X, gappy)
    assert imputer.expected_error_.mean() == pytest.approx(found, rel=0.15)
    assert imputer.baseline_error_.mean() == pytest.approx(abs(X - np.median(X, axis=0)).mean(), rel=0.1)


@pytest.mark.parametrize("n_rows", [30, 1000])
def test_independent_columns_get_their_median_or_mode(n_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(hide(rng.normal(size=(n_rows, 8))))
    frame[8] = pd.Categorical(hide(1.0 * (rng.random(n_rows) < 0.2)))
    imputer = ClusterImputer()
    expected = frame.fillna({**frame.iloc[:, :8].median().to_dict(), 8: 0.0})
    pd.testing.assert_frame_equal(imputer.fit_transform(frame), expected)
    assert (imputer.expected_error_ == imputer.baseline_error_).all()


def test_a_relation_without_correlation_is_found():
    x = np.linspace(-1, 1, 600)
    X = np.column_stack([x, x**2])
    gappy = X.copy()
    gappy[5::10, 1] = nan
    assert error(ClusterImputer().fit_transform(gappy), X, gappy) < 0.02


def test_a_column_of_many_levels_follows_its_mate():
    rng = np.random.default_rng(0)
    district = rng.integers(120, size=1500)
    frame = pd.DataFrame({"district": district, "town": district // 3, "noise": rng.normal(size=1500)})
    frame = frame.astype({"district": "category", "town": "category"})
    gappy = frame.assign(town=frame["town"].mask(rng.random(1500) < 0.1))
    assert (ClusterImputer().fit_transform(gappy)["town"] == frame["town"])[gappy["town"].isna()].mean() > 0.9


def test_whole_numbers_stay_whole_and_a_wild_value_harms_no_other():
    X = np.random.default_rng(0).poisson(np.linspace(1, 100, 300)[:, None], (300, 5)).astype(float)
    gappy = hide(X)
    clean = ClusterImputer().fit_transform(gappy)
    assert (clean == clean.round()).all()
    gappy[np.nanargmax(gappy, axis=0), np.arange(5)] = 1e12
    assert error(ClusterImputer().fit_transform(gappy), X, gappy) < 1.2 * error(clean, X, gappy)


def test_mates_are_found_in_a_wide_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 300))[:, rng.permutation(1200) // 4] + 0.1 * rng.normal(size=(60, 1200))
    gappy = hide(X, 0.05)
    assert error(ClusterImputer().fit_transform(gappy), X, gappy) < 0.25


def test_a_rare_column_is_learnt_from_a_long_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 1)) + 0.05 * rng.normal(size=(60_000, 3))
    gappy = X.copy()
    gappy[20:, 0] = nan
    filled = ClusterImputer().fit(gappy).transform(gappy[:1000])
    assert error(filled, X[:1000], gappy[:1000]) < 0.2


def body(n_rows):
    rng = np.random.default_rng(0)
    height, weight = rng.normal(170, 10, n_rows), rng.normal(75, 15, n_rows)
    return np.column_stack([rng.uniform(20, 70, n_rows), height, weight, weight / (height / 100) ** 2])


def test_the_expected_error_holds_where_columns_go_missing_together():
    X, imputer = body(1500), ClusterImputer()
    gappy = X.copy()
    gappy[::4, 1:] = nan
    real = abs(imputer.fit_transform(gappy) - X)[::4].mean(axis=0)
    assert real[2] > 10
    assert imputer.expected_error_[1:] == pytest.approx(real[1:], rel=0.15)


def test_the_expected_error_holds_where_gaps_fall_in_the_noisier_rows():
    rng, imputer = np.random.default_rng(0), ClusterImputer()
    x = rng.normal(size=3000)
    X = np.column_stack([x, x + np.exp(0.7 * x) * rng.normal(size=3000)])
    hidden = rng.random(3000) < 1 / (1 + np.exp(1.5 - 1.5 * x))
    real = abs(imputer.fit_transform(np.where(hidden[:, None] & [False, True], nan, X)) - X)[hidden, 1].mean()
    assert real > 1.5 * abs(X[:, 1] - x)[~hidden].mean()
    assert imputer.expected_error_[1] == pytest.approx(real, rel=0.2)


def test_a_column_that_goes_missing_alongside_is_not_leant_on():
    """Its twin predicts it perfectly in the known rows. In the gaps only the curve helps."""
    x = np.random.default_rng(0).uniform(-1, 1, 900)
    X = np.column_stack([x, x**2, x**2])
    gappy = X.copy()
    gappy[::5, 1:] = nan
    assert error(ClusterImputer().fit_transform(gappy), X, gappy) < 0.02


def test_a_row_gets_the_same_fills_in_any_batch():
    X = hide(np.random.default_rng(0).poisson(np.linspace(1, 9, 1200)[:, None], (1200, 5)) ** 1.5)
    imputer = ClusterImputer().fit(X)
    assert np.vstack([imputer.transform(row[None]) for row in X[::40]]) == pytest.approx(imputer.transform(X)[::40])


def test_it_loads_no_compiler():
    program = "import sys, ssac.workflows.impute, ssac; ssac.ClusterImputer().fit([[1, 2], [2, 4], [3, 5]]);"
    subprocess.run([sys.executable, "-c", program + "assert 'numba' not in sys.modules"], check=True)


def test_mates_are_found_however_far_apart_in_thousands_of_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 1100))[:, rng.permutation(2200) // 2] + 0.1 * rng.normal(size=(50, 2200))
    gappy = hide(X, 0.02)
    assert error(ClusterImputer().fit_transform(gappy), X, gappy) < 0.25


@pytest.mark.parametrize("kind", ["modules", "low rank"])
def test_groups_that_follow_the_pilots_skip_sources_and_know_their_error(kind, tmp_path):
    rng, imputer = np.random.default_rng(0), ClusterImputer()
    signal = rng.normal(size=(80, 200)).repeat(5, axis=1)
    X = (signal if kind == "modules" else signal[:, ::125] @ rng.normal(size=(8, 1000))) + rng.normal(
        0, 0.5, (80, 1000)
    )
    gappy = hide(X)
    filled = imputer.fit_transform(gappy)
    assert sum(len(model.blends) for _, model in imputer._groups if model.neighbours is None) > 500
    assert error(filled, X, gappy) < 1.25 * 0.5 * (2 / np.pi) ** 0.5, (
        "the noise's own mean absolute value, and a quarter"
    )
    assert imputer.expected_error_.mean() == pytest.approx(error(filled, X, gappy), rel=0.1)
    imputer.save(tmp_path / "m")
    assert load(tmp_path / "m").transform(gappy) == pytest.approx(filled)


def notes(n_rows=60):
    rng = np.random.default_rng(0)
    words = ["the", "nurse", "was", "kind", "but", "a", "long", "wait", "left", "my", "knee", "in", "pain"]
    frame = pd.DataFrame({"id": [f"p{row:03}" for row in range(n_rows)], "x": rng.normal(size=n_rows)})
    frame["day"] = pd.date_range("2024-01-01", periods=n_rows)
    frame["spelt"], frame["y"] = frame.day.dt.strftime("%Y-%m-%d"), 2 * frame.x
    frame["comment"] = [" ".join(rng.choice(words, 7)) for _ in range(n_rows)]
    frame["side"] = np.where(frame.x > 0, "right", "left")
    return frame.mask(rng.random(frame.shape) < 0.1)


def test_text_dates_and_identifiers_pass_through():
    frame, passed = notes(), ["id", "day", "spelt", "comment"]
    with pytest.warns(PassedColumnWarning, match="'comment'.*categorical"):
        filled = (imputer := ClusterImputer()).fit_transform(frame)
    pd.testing.assert_frame_equal(filled[passed], frame[passed])
    pd.testing.assert_frame_equal(
        filled.drop(columns=passed), ClusterImputer().fit_transform(frame.drop(columns=passed))
    )
    pd.testing.assert_frame_equal(imputer.transform(frame), filled)
    assert imputer.passed_columns_.tolist() == [0, 2, 3, 5] and not len(imputer.empty_columns_)


def test_a_loaded_model_matches_columns_by_name(tmp_path):
    frame = notes()
    (imputer := ClusterImputer().fit(frame[["x", "y", "side"]])).save(tmp_path / "m")
    later, loaded = frame[frame.columns[::-1]], load(tmp_path / "m")
    expected = later.assign(**imputer.transform(frame[["x", "y", "side"]]))
    pd.testing.assert_frame_equal(loaded.transform(later), expected)
    assert loaded.transform(frame[["y", "x"]]).notna().all(axis=None)
    with pytest.raises(ValueError, match="only 1 of the model's 3 columns"):
        loaded.transform(frame[["id", "x"]])


def test_a_draw_fits_the_table_as_fit_does():
    X = hide(body(40))
    (imputer := ClusterImputer().fit(X[:, :2])).draw(X, 2, random_state=0)
    np.testing.assert_array_equal(imputer.transform(X), ClusterImputer().fit_transform(X))


def test_six_known_cells_that_a_column_happens_to_part_do_not_promise_no_error():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.append([-2, 2] * 3, rng.normal(size=200)), "z": rng.normal(size=206)})
    table["label"] = pd.Categorical(["a", "b"] * 3 + [None] * 200)
    imputer = ClusterImputer(fill_skipped=True).fit(table)
    assert imputer.baseline_error_[2] >= imputer.expected_error_[2] >= 0.7 * imputer.baseline_error_[2] > 0.2


@pytest.mark.parametrize("noise", [0, 0.05])
def test_the_expected_error_is_honest_where_twin_rows_lack_a_value_together(noise):
    rng = np.random.default_rng(1)
    people = rng.normal(size=(400, 1)) + rng.normal(size=(400, 5))
    X = people.repeat(3, axis=0) + rng.normal(0, noise, (1200, 5))
    gappy, imputer = X.copy(), ClusterImputer()
    gappy[:360, 0] = nan
    found = error(imputer.fit_transform(gappy), X, gappy)
    assert imputer.expected_error_[0] == pytest.approx(found, rel=0.15)


@pytest.mark.parametrize("in_blocks", [False, True])
def test_errors_are_measured_on_another_table_with_its_own_gaps(in_blocks):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(3000, 3)).repeat(4, axis=1) + rng.normal(0, 0.4, (3000, 12))
    is_gap = (rng.random((2000, 3)) < 0.1).repeat(4, axis=1) if in_blocks else rng.random((2000, 12)) < 0.15
    imputer, later = ClusterImputer().fit(hide(X[:1000], 0.02)), np.where(is_gap, nan, X[1000:])
    errors, baseline = imputer.measure_errors(later)
    assert errors.mean() == pytest.approx(error(imputer.transform(later), X[1000:], later), rel=0.1)
    assert baseline.mean() == pytest.approx((1.16 * 2 / np.pi) ** 0.5, rel=0.1)
    assert np.isnan(imputer.measure_errors(hide(X[:1000], 0.02))).all()
