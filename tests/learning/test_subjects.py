import numpy as np
import pandas as pd
import pytest

from ssac import FewLabelClassifier, FewLabelClusterer
from ssac.core.errors import SsacError
from ssac.core.indicators import one_hot
from ssac.learning.few_label import training
from ssac.learning.few_label.regression import GaussianProcess, SubjectProcess
from ssac.learning.few_label.subjects import SharedLabels, are_shared, subject_codes


def visits(seed, gap, n_subjects=60, n_visits=5, n_labelled=8, between=1.0, within=0.3):
    rng, subjects = np.random.default_rng(seed), np.arange(n_subjects).repeat(n_visits)
    X = between * rng.normal(size=(n_subjects, 10))[subjects] + within * rng.normal(size=(len(subjects), 10))
    X[:, 0] += gap * (classes := subjects % 2)
    return X, np.where(subjects < n_labelled, classes, -1), subjects, classes


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([0, 0, 0, 1, 1, 1, -1, -1, -1], True),
        ([0, 0, 0, 1, 1, 1, 0, 0, 0], True),
        ([0, 1, 0, 1, 0, 1, -1, -1, -1], False),  # They are the rows' own.
        ([0, -1, -1, 1, -1, -1, -1, -1, -1], False),
        ([0, 0, -1, 1, 1, -1, 0, 0, -1], False),  # The rows to predict are of the same subjects.
        ([-1] * 9, False),
    ],
)
def test_which_labels_are_shared(y, expected):
    assert are_shared(np.array(y), np.arange(3).repeat(3)) is expected


def test_a_blank_is_a_subject_of_its_own():
    codes = subject_codes(np.array(["a", "", None, "a", "", np.nan], object))
    assert codes[0] == codes[3]
    assert len(set(codes)) == 5


def test_a_subject_is_left_out_as_by_a_refit():
    rng, subjects = np.random.default_rng(0), np.array([0, 1, 2, 3, 0, 1, 2, 0])
    X, centre, y = rng.normal(size=(8, 3)), rng.normal(size=3), subjects % 2
    targets, rows = one_hot(y, 2) - 0.5, np.arange(8)
    prior = GaussianProcess.of(rows[:4], y[:4], [X[:4]], targets[:4], np.ones(1), 0.5)

    def fit(kept):
        return SubjectProcess.like(prior, SharedLabels(rows[kept], y[kept], subjects[kept]), [X[kept]], targets[kept])

    found = targets + fit(rows).left_out_changes([centre]) - fit(rows).scores().of([centre])
    for subject in range(4):
        without, own = fit(subjects != subject).scores(), subjects == subject
        np.testing.assert_allclose(found[own], without.of([X[own]]) - without.of([centre]), atol=1e-8)


def test_noise_does_not_beat_guessing_by_its_repeats():
    checks = [FewLabelClassifier().fit(*visits(seed, 0)[:3]).check_labels() for seed in range(8)]
    assert [len(check.rows) for check in checks] == [8] * 8
    assert sum(check.beats_guessing for check in checks) <= 1


def test_seeds_in_noise_are_not_confirmed_by_their_repeats():
    tallies, confidence = [], []
    for seed in range(8):
        X, y, subjects, _ = visits(seed, 0)
        model = FewLabelClusterer().fit(X, y, groups=subjects)
        assert (model.labels_ == y)[y >= 0].all()
        tallies.append(model.left_out_seeds_)
        confidence.append(model.confidence_[y < 0].mean())
    n_right, n_seeds = np.sum(tallies, axis=0)
    assert n_seeds == 64
    assert n_right < 45
    assert np.mean(confidence) < 0.75


def test_shared_seeds_are_kept_beside_a_group_with_none():
    X, y, subjects, _ = visits(0, 6)
    assert (FewLabelClusterer(3).fit_predict(X, y, groups=subjects) == y)[y >= 0].all()


def test_all_the_cells_of_a_few_samples_are_learnt_from():
    X, y, subjects, classes = visits(0, 3, n_subjects=6, n_visits=200, n_labelled=4, between=0.1, within=1)
    model = FewLabelClassifier().fit(X, y, subjects)
    assert (model.transduction_ == classes)[y < 0].mean() > 0.9  # The best possible is 0.93.
    assert (model.transduction_ == y)[y >= 0].all()


def test_labels_of_single_rows_are_learnt_as_without_subjects():
    X, y, subjects, _ = visits(0, 2)
    y[y >= 0] = np.arange(40) % 2
    with_subjects, without = (FewLabelClassifier().fit(X, y, groups) for groups in (subjects, None))
    np.testing.assert_array_equal(with_subjects.label_distributions_, without.label_distributions_)


def test_the_order_of_the_rows_changes_nothing():
    X, y, subjects, _ = visits(0, 2)
    order = np.random.default_rng(0).permutation(len(X))
    first, second = (FewLabelClassifier().fit(X[rows], y[rows], subjects[rows]) for rows in (slice(None), order))
    np.testing.assert_allclose(first.label_distributions_[order], second.label_distributions_, atol=1e-4)


@pytest.mark.parametrize("limit", [20, 60])
def test_many_subjects_are_left_out_whole_too(monkeypatch, limit):
    monkeypatch.setattr(training, "MOST_LABELS", limit)
    checks = [FewLabelClassifier().fit(*visits(0, gap, 100, n_labelled=80)[:3]).check_labels() for gap in (0, 5)]
    assert [(len(check.rows), check.beats_guessing) for check in checks] == [(80, False), (80, True)]


def test_an_audit_hides_the_whole_subject():
    X, y, subjects, _ = visits(0, 0, 100, n_labelled=48, within=0.1)
    audited = np.random.default_rng(0).permutation(np.arange(40, 240, 5))
    whole, by_row = (FewLabelClassifier().fit(X, y, groups).audit(audited).accuracy for groups in (subjects, None))
    assert whole.low < 0.5 < by_row.low


def test_groups_must_match_the_rows():
    X, y, subjects, _ = visits(0, 2)
    with pytest.raises(SsacError, match="X and groups have inconsistent"):
        FewLabelClassifier().fit(X, y, subjects[1:])
    with pytest.raises(SsacError, match="index of groups"):
        FewLabelClusterer().fit(pd.DataFrame(X), y, groups=pd.Series(subjects)[::-1])


def test_texts_by_a_few_writers():
    rng, writers = np.random.default_rng(0), np.arange(12).repeat(5)
    topics, common = [["refund", "invoice", "charge"], ["parcel", "courier", "late"]], [f"word{j}" for j in range(30)]
    texts = [" ".join([*rng.choice(topics[writer % 2], 4), *rng.choice(common, 4)]) for writer in writers]
    truth = np.array(["refund", "parcel"], object)[writers % 2]
    y = np.where(writers < 4, truth, None)
    named = FewLabelClassifier(text_model="words", classes=["refund", "parcel"]).fit(texts, y, writers)
    screening = FewLabelClassifier(text_model="words", positive="refund").fit(texts, y, writers)
    assert len(named.check_labels().rows) == len(screening.check_labels().rows) == 4
    assert (named.transduction_ == truth).all()
    assert (truth[screening.suggest(20)] == "refund").all()
    clusterer = FewLabelClusterer(text_model="words").fit(texts, y, groups=writers)
    assert clusterer.left_out_seeds_ == (4, 4)
    assert (clusterer.names_[clusterer.labels_] == truth).all()
