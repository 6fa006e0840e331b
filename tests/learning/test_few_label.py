import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_wine, make_blobs, make_classification, make_moons
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ssac import FewLabelClassifier
from ssac.core.errors import SsacError
from ssac.learning.few_label import from_arrays, suggest_rows, to_arrays
from ssac.learning.few_label.left_out import refine
from ssac.learning.few_label.regression import INTERCEPT_VARIANCE, GaussianProcess


def hide(classes, each=3, seed=0):
    order = np.random.default_rng(seed).permutation(len(classes))
    y = np.full(len(classes), -1)
    for label in np.unique(classes):
        y[order[classes[order] == label][:each]] = label
    return y


def words(rows=400, terms=600, n_classes=2):
    """Class c favours the 40 words from 40 c."""
    rng = np.random.default_rng(0)
    classes = np.arange(rows) % n_classes
    rates = np.full((rows, terms), 20 / terms)
    rates[np.arange(terms) // 40 == classes[:, None]] = 0.2
    return sparse.csr_array(rng.poisson(rates).astype(float)), classes


def genes(rows=90, columns=800):
    rng = np.random.default_rng(0)
    classes = np.arange(rows) % 2
    logs = rng.normal(6, 1, columns) + rng.normal(0, 0.5, (rows, columns))
    logs[:, :40] += classes[:, None]
    return rng.poisson(np.exp(logs)).astype(float), classes


def survey(rows=300):
    rng = np.random.default_rng(0)
    classes = np.arange(rows) % 2
    frame = pd.DataFrame(rng.normal(size=(rows, 6)) + 1.5 * classes[:, None], columns=list("abcdef"))
    frame["colour"] = np.where(rng.random(rows) < 0.1 + 0.8 * classes, "red", "blue")
    frame["id"] = [f"row {i}" for i in range(rows)]
    return frame.mask(rng.random(frame.shape) < 0.1), classes


def ballots(rows=300):
    """Few distinct rows, and so many ties."""
    classes = np.arange(rows) % 2
    return 1.0 * (np.random.default_rng(0).random((rows, 7)) < 0.15 + 0.7 * classes[:, None]), classes


KINDS = [words, genes, survey, ballots]


def pick(X, rows=slice(None), columns=slice(None)):
    return X.iloc[rows, columns] if isinstance(X, pd.DataFrame) else X[rows][:, columns]


def fitted(X, y, **parameters):
    return FewLabelClassifier(**parameters).fit(X, y)


@pytest.mark.parametrize("make", KINDS)
def test_six_labels_are_enough_for_each_kind_of_table(make):
    X, classes = make()
    y = hide(classes)
    model = fitted(X, y)
    assert model.score(X, classes) > 0.9
    assert (model.transduction_[y >= 0] == y[y >= 0]).all()
    assert model.label_distributions_[y < 0] == pytest.approx(model.predict_proba(X)[y < 0])


@pytest.mark.parametrize("make", KINDS)
def test_order_and_class_names_change_nothing(make):
    X, classes = make()
    y, rng = hide(classes), np.random.default_rng(1)
    rows, columns = rng.permutation(X.shape[0]), rng.permutation(X.shape[1])
    names = np.array(["z", "a", None], dtype=object)[y]
    other = fitted(pick(X, rows, columns), names[rows]).predict_proba(pick(X, columns=columns))
    assert other[:, ::-1] == pytest.approx(fitted(X, y).predict_proba(X), abs=1e-5)


def test_units_of_columns_change_nothing_and_depth_of_profiles_no_class():
    rng = np.random.default_rng(0)
    X, classes = load_wine(return_X_y=True)
    changed = (X + 3) * 10.0 ** rng.integers(-6, 6, 13) * rng.choice([-1, 1], 13)
    y = hide(classes)
    assert fitted(changed, y).predict_proba(changed) == pytest.approx(fitted(X, y).predict_proba(X), abs=1e-5)
    X, classes = genes()
    model = fitted(X, hide(classes))
    assert (model.predict(X * rng.uniform(0.2, 5, (len(X), 1))) == model.predict(X)).all()


@pytest.mark.parametrize("make", [words, genes, ballots])
def test_sparse_and_dense_input_agree(make):
    X, classes = make()
    X, y = sparse.csr_array(X), hide(classes)
    assert fitted(X.toarray(), y).predict_proba(X) == pytest.approx(fitted(X, y).predict_proba(X.toarray()))


def test_one_mistyped_row_does_not_flatten_its_columns():
    X, classes = load_wine(return_X_y=True)
    y = hide(classes)
    X[np.flatnonzero(y < 0)[0]] = 1e7
    assert fitted(X, y).score(X, classes) > 0.93


def test_ordinary_columns_count_beside_words():
    counts, topics = words()
    classes = np.arange(len(topics)) // 2 % 2
    numbers = 2000 + 10 * classes[:, None] + np.random.default_rng(0).normal(size=(len(classes), 3))
    numbers[::9, 0] = np.nan
    X = sparse.hstack([counts, numbers], format="csr")
    assert fitted(X, hide(classes, 15), count_columns=np.arange(600)).score(X, classes) > 0.95
    with pytest.raises(SsacError, match="count_columns"):
        fitted(X, hide(classes), count_columns=[603])


def test_words_that_every_text_has_are_counts_and_a_year_is_not():
    counts, classes = words()
    rng = np.random.default_rng(0)
    X = sparse.hstack([counts, 1 + rng.poisson(0.3, (400, 5))], format="csr")
    assert list(fitted(X, hide(classes)).importances_) == ["counts"]
    X = sparse.hstack([X, rng.integers(1990, 2020, (400, 1))], format="csr")
    assert list(fitted(X, hide(classes)).importances_) == ["counts", "measurements"]


def test_sparse_input_stays_sparse():
    rng, shape = np.random.default_rng(0), (4000, 100_000)
    X = sparse.csr_array((np.ones(120_000), (np.arange(120_000) % 4000, rng.zipf(1.2, 120_000) % 99_999)), shape)
    tracemalloc.start()
    fitted(X, hide(np.arange(4000) % 2)).suggest(2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_unlabelled_rows_help():
    X, classes = words()
    gains = []
    for seed in range(5):
        y = hide(classes, 2, seed)
        alone = LogisticRegression().fit(X[y >= 0], y[y >= 0])
        gains.append(fitted(X, y).score(X, classes) - alone.score(X, classes))
    assert np.mean(gains) > 0.15


def test_labels_follow_curved_groups():
    X, classes = make_moons(600, noise=0.05, random_state=0)
    assert fitted(X, hide(classes, 5)).score(X, classes) > 0.92


def test_a_rare_class_is_found_from_one_label():
    X, classes = make_blobs([900, 80, 20], n_features=10, random_state=0)
    assert balanced_accuracy_score(classes, fitted(X, hide(classes, 1)).transduction_) > 0.97


def test_labels_that_mean_nothing_give_no_confidence():
    X = np.random.default_rng(0).normal(size=(300, 20))
    classes = np.arange(300) % 2
    for each, most in ((3, 0.72), (50, 0.62)):
        confidence = [fitted(X, hide(classes, each, s)).predict_proba(X)[:, 0] for s in range(4)]
        assert np.mean(np.maximum(confidence, 1 - np.array(confidence))) < most


@pytest.mark.parametrize("labels", [400, 1200])
def test_many_labels_match_a_supervised_model(labels):
    X, classes = load_digits(return_X_y=True)
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[:labels], classes[:labels])
    model = fitted(X[:labels], classes[:labels])
    assert model.score(X[1200:], classes[1200:]) >= peer.score(X[1200:], classes[1200:])


@pytest.mark.parametrize(
    "X",
    [
        np.ones((8, 3)),
        np.full((8, 2), np.nan),
        np.arange(8.0)[:, None],
        sparse.csr_array((8, 500)),
        sparse.eye_array(20, 500, format="csr"),
        np.tile(np.arange(600.0), (8, 1)),
        pd.DataFrame({"id": [str(i) for i in range(20)]}),
    ],
)
def test_tables_with_little_in_them_are_harmless(X):
    y = np.r_[0, 1, np.full(X.shape[0] - 2, -1)]
    model = fitted(X, y)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert sorted(model.suggest(50)) == list(range(2, len(y)))
    assert len(suggest_rows(X, n=3)) == 3
    assert len(model.is_novel(X)) == len(model.stability(X)) == len(y)
    assert from_arrays(to_arrays(model)).predict(X).tolist() == model.predict(X).tolist()


def test_the_process_and_its_left_out_fits_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    design, new, targets = rng.normal(size=(7, 6)), rng.normal(size=(5, 6)), np.eye(3)[np.arange(7) % 3] - 1 / 3
    process = GaussianProcess.of(
        np.arange(7), np.arange(7) % 3, np.hsplit(design, [4]), targets, np.array([1.0, 4.0]), 0.3
    )
    scores, label_weights = process.scores().of(np.hsplit(new, [4])), process.label_weights(np.hsplit(new, [4]))
    deviations = np.repeat([1, 2], [4, 2])
    design, new = design * deviations, new * deviations
    oracle = GaussianProcessRegressor(DotProduct(INTERCEPT_VARIANCE**0.5), alpha=0.3, optimizer=None)
    assert scores == pytest.approx(oracle.fit(design, targets).predict(new))
    without_first = oracle.fit(design[1:], targets[1:]).predict(new)
    assert scores - np.outer(label_weights[:, 0], process.loo_residuals[0]) == pytest.approx(without_first)


def test_stability_agrees_with_refitting():
    X, classes = make_classification(300, 10, n_informative=3, random_state=0)
    y = hide(classes, 3)
    model = fitted(X, y)
    refits = [fitted(X, np.where(np.arange(300) == i, -1, y)).predict(X) for i in np.flatnonzero(y >= 0)]
    expected = np.mean(refits == model.predict(X), axis=0)
    assert expected.min() < 0.7
    assert np.abs(model.stability(X) - expected).mean() < 0.06


@pytest.mark.parametrize("data", [words(600, n_classes=3), make_blobs(600, 10, random_state=0)])
def test_a_class_with_no_label_is_flagged(data):
    X, classes = data
    novel = fitted(X, np.where(classes == 2, -1, hide(classes))).is_novel(X)
    assert novel[classes == 2].mean() > 0.5
    assert novel[classes < 2].mean() < 0.05


@pytest.mark.parametrize("fitted_rows", [60, 120])
def test_another_batch_is_flagged_whether_or_not_it_was_fitted(fitted_rows):
    X, classes = genes(150)
    X[90:] *= np.exp(np.random.default_rng(1).normal(0, 0.5, X.shape[1]))
    y = np.r_[hide(classes[:60]), np.full(90, -1)]
    novel = fitted(X[:fitted_rows], y[:fitted_rows]).is_novel(X)
    assert novel[90:].mean() > 0.9
    assert novel[:90].mean() < 0.1


def test_clusters_are_the_planted_groups_of_columns_whatever_their_signs_and_units():
    rng, groups = np.random.default_rng(0), np.arange(200) % 4
    X = rng.normal(size=(200, 4))[:, groups] * rng.choice([-30, -1, 0.2, 5], 200)
    assert adjusted_rand_score(groups, fitted(X, hide(1 * (X[:, 0] > 0))).clusters_) == 1


def modules_among_noise():
    """Four modules of 30 columns and 480 of noise. The class follows the third."""
    rng, modules = np.random.default_rng(0), np.where(np.arange(600) < 120, np.arange(600) % 4, -1)
    factors = rng.normal(size=(200, 4))
    factors[:, 2] += 4 * (classes := np.arange(200) % 2)
    return factors[:, modules] * (modules >= 0) + rng.normal(0, 0.7, (200, 600)), classes, modules


def test_clusters_are_the_modules_and_noise_is_in_none():
    X, classes, modules = modules_among_noise()
    model = fitted(X, hide(classes))
    assert adjusted_rand_score(modules, model.clusters_) == 1
    assert (model.clusters_[120:] == -1).all()
    for driver in model.drivers(1):
        assert sorted(driver.columns) == np.flatnonzero(modules == 2).tolist()
        assert driver.module == 0
    assert {(len(d.columns), d.module >= 0) for d in model.drivers(8)} == {(30, True), (1, False)}


def test_a_refit_numbers_the_modules_by_the_new_labels():
    X, classes, modules = modules_among_noise()
    model = fitted(X, classes)
    assert model.clusters_[2] == 0
    assert model.refit(1 * (X[:, modules == 1].mean(axis=1) > 0)).clusters_[1] == 0


def test_drivers_name_what_marks_each_class():
    X, classes = words(n_classes=3)
    for driver in fitted(X, hide(classes)).drivers(2):
        assert (driver.columns[:2] // 40 == driver.label).all()
        assert (driver.signs == 1).all()
    X, classes = survey()
    drivers = fitted(X, hide(classes)).drivers(10)
    said = {(d.label, j): (s, v) for d in drivers for j, s, v in zip(d.columns, d.signs, d.levels, strict=True)}
    assert [said[0, 0], said[1, 0], said[0, 6], said[1, 6]] == [(-1, None), (1, None), (1, "blue"), (1, "red")]
    assert sum(d.weight for d in drivers) == pytest.approx(2)


def test_suggestions_visit_each_group_that_has_no_label():
    X, groups = make_blobs([400, 200, 100, 50, 50], n_features=10, random_state=0)
    assert set(groups[suggest_rows(X, n=6)]) == set(range(5))
    one = np.where(groups == 0, hide(groups), -1)
    assert set(groups[suggest_rows(X, one, 4)]) == {1, 2, 3, 4}
    two = np.where(groups < 2, hide(groups), -1)
    assert set(groups[fitted(X, two).suggest(3)]) == {2, 3, 4}


def test_suggested_labels_beat_as_many_random_ones():
    X, classes = load_digits(return_X_y=True)
    gains = []
    for seed in range(3):
        y = hide(classes, 1, seed)
        asked = fitted(X, y).suggest(10)
        assert (y[asked] == -1).all()
        y[asked] = classes[asked]
        gains.append(fitted(X, y).score(X, classes) - fitted(X, hide(classes, 2, seed)).score(X, classes))
    assert np.mean(gains) > 0.01


@pytest.mark.parametrize("make", [words, genes, survey])
def test_a_model_survives_as_plain_arrays(make):
    X, classes = make()
    model, file = fitted(X, np.array(["no", "yes", None], dtype=object)[hide(classes)]), io.BytesIO()
    np.savez(file, **to_arrays(model))
    file.seek(0)
    loaded = from_arrays(np.load(file, allow_pickle=False))
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert (loaded.is_novel(X) == model.is_novel(X)).all()
    assert loaded.drivers()[0].columns.tolist() == model.drivers()[0].columns.tolist()
    with pytest.raises(SsacError, match="saved model"):
        loaded.suggest()


def test_damaged_or_newer_arrays_are_refused():
    X, classes = survey()
    arrays = to_arrays(fitted(X, hide(classes)))
    for name in arrays:
        with pytest.raises(SsacError, match="damaged"):
            from_arrays({key: value for key, value in arrays.items() if key != name})
    weights = arrays["predictor.weights.0.0"]
    for damaged in (weights[1:], weights * np.nan, weights.astype(str)):
        with pytest.raises(SsacError, match="damaged"):
            from_arrays(arrays | {"predictor.weights.0.0": damaged})
    with pytest.raises(SsacError, match="version 5"):
        from_arrays(arrays | {"about": np.array('{"version": 5}')})


def test_left_out_labels_turn_down_a_kernel_that_only_knows_the_labelled_rows():
    rng, classes = np.random.default_rng(0), np.arange(120) % 30
    telling, noise = np.eye(30)[classes] + rng.normal(0, 0.2, (120, 30)), rng.normal(size=(120, 40))
    kernels, targets = np.array([telling @ telling.T, noise @ noise.T]), np.eye(30)[classes] - 1 / 30
    (on_telling, on_noise), _ = refine(kernels, 0.5, targets)
    assert on_noise < 0.05 * on_telling
    one_a_class, unchanged = refine(kernels[:, :30, :30], 0.5, targets[:30])
    assert (one_a_class.tolist(), unchanged) == ([1, 1], 0.5)
