import pickle

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, make_blobs

from ssac import FewLabelClassifier, load
from ssac.core.errors import SsacError
from ssac.learning.few_label.audit import audit_answers
from ssac.learning.few_label.calibration import HeldOut, calibrate


def each(classes, n, seed=0, among=None):
    order, y = np.random.default_rng(seed).permutation(len(classes)), np.full(len(classes), -1)
    for label in np.unique(classes) if among is None else among:
        y[order[classes[order] == label][:n]] = label
    return y


def shifted(n_rows, share, gap, seed=0):
    rng = np.random.default_rng(seed)
    classes = (np.arange(n_rows) < share * n_rows).astype(int)
    return rng.normal(size=(n_rows, 6)) + gap * classes[:, None], classes


@pytest.mark.parametrize("n", [1, 3, 10])
def test_noise_gets_few_sure_answers(n):
    X, classes = shifted(300, 0.5, 0)
    model, sure, beats = FewLabelClassifier().fit(X, each(classes, n)), [], []
    for seed in range(10):
        y = each(classes, n, seed)
        sure.append(np.mean(model.refit(y).label_distributions_[y < 0].max(axis=1) >= 0.9))
        beats.append(model.check_labels().beats_guessing)
    assert np.mean(sure) < 0.06
    assert sum(beats) <= 2


def test_clear_classes_get_sure_answers():
    X, classes = shifted(300, 0.5, 3)
    model = FewLabelClassifier().fit(X, each(classes, 5))
    assert np.median(model.label_distributions_.max(axis=1)) > 0.9
    assert model.check_labels().beats_guessing


def test_equal_counts_of_labels_do_not_make_a_rare_class_common():
    rng = np.random.default_rng(0)
    pool, y = rng.normal(size=1000) + 2.5 * (np.arange(1000) < 20), np.repeat([0, 1], 10)
    held_out = HeldOut(np.arange(20), y, np.outer(2.5 * (rng.normal(size=20) + 2.5 * y - 1.25), [-0.5, 0.5]))
    scores = np.outer(2.5 * (pool - 1.25), [-0.5, 0.5])  # The log odds, were the classes equally common.
    assert expit(np.diff(scores)).sum() > 150
    assert expit(np.diff(calibrate(scores, held_out).apply(scores))).sum() < 75


def test_rows_of_a_class_with_no_label_are_not_sure():
    X, classes = make_blobs(600, 10, centers=4, random_state=0)
    model = FewLabelClassifier().fit(X, each(classes, 5, among=[0, 1]))
    confidence = model.label_distributions_.max(axis=1)
    assert confidence[classes > 1].max() < 0.8 < np.median(confidence[classes < 2])
    assert sorted(np.unique(classes[rows]).tolist() for rows in model.novel_groups()) == [[2], [3]]


@pytest.mark.parametrize("limit", [600, 900])
def test_one_more_label_at_a_limit_moves_little(limit):
    X, classes = shifted(1500, 0.08, 0.5)
    order = np.random.default_rng(0).permutation(1500)
    model, expected = FewLabelClassifier().fit(X, each(classes, 3)), []
    for n in limit - 1, limit, limit + 1:
        model.refit(np.where(order < n, classes, -1))
        expected.append(model.label_distributions_[order > limit, 1].sum())
    assert np.ptp(expected) < 0.05 * min(expected)
    assert expected[0] == pytest.approx(classes[order > limit].sum(), rel=0.35)


def test_a_refit_is_a_fit():
    X, classes = shifted(200, 0.5, 1)
    refitted = FewLabelClassifier().fit(X, each(classes, 2)).refit(y := each(classes, 6, 1))
    np.testing.assert_allclose(refitted.predict_proba(X), FewLabelClassifier().fit(X, y).predict_proba(X))
    with pytest.raises(SsacError, match="Fit it on the table again"):
        pickle.loads(pickle.dumps(refitted)).refit(y)


def test_flipped_labels_are_suspect_and_clean_ones_are_not():
    X, classes = make_blobs(400, 10, centers=3, cluster_std=2, random_state=0)
    y = each(classes, 12)
    model = FewLabelClassifier().fit(X, y)
    assert not len(model.check_labels().suspects)
    flipped = np.flatnonzero(y >= 0)[:3]
    y[flipped] = (y[flipped] + 1) % 3
    check = model.refit(y).check_labels()
    assert sorted(check.suspects) == flipped.tolist()
    assert check.likeliest[:3] == classes[check.suspects].tolist()


def test_an_audit_scores_no_row_by_a_fit_that_saw_it():
    y = np.r_[np.arange(40) % 2, np.full(60, -1)]

    def by_heart(labels):
        """Right wherever it has the label, and else always the first class."""
        return np.eye(2)[labels.clip(min=0)]

    audit = audit_answers(np.arange(10, 40), y, np.arange(len(y)), "ab", by_heart(y), by_heart)
    assert (audit.accuracy.value, audit.recall["a"].value, audit.recall["b"].value) == (0.5, 1, 0)
    assert (audit.share["a"].value, audit.majority_accuracy.value, audit.cutoffs) == (0.5, 0.5, [])


def test_audits_cover_the_truth_and_keep_their_promises():
    rng, covered, kept = np.random.default_rng(0), [], []
    for _ in range(60):
        confidence = rng.uniform(0.5, 1, 1000) ** 0.3
        right, shares = rng.random(1000) < confidence, np.c_[confidence, 1 - confidence]
        y = np.where(np.arange(1000) < 200, ~right, -1)
        audit = audit_answers(np.arange(200), y, np.arange(len(y)), "ab", shares, lambda labels, shares=shares: shares)
        covered.append(audit.accuracy.low <= right[200:].mean() <= audit.accuracy.high)
        for cutoff in audit.cutoffs:
            above = confidence[200:].round(6) >= cutoff.confidence
            assert above.sum() == cutoff.n_rows
            kept.append(right[200:][above].mean() >= cutoff.accuracy)
    assert np.mean(covered) >= 0.93
    assert len(kept) > 60
    assert np.mean(kept) >= 0.93


@pytest.mark.parametrize(
    ("rows", "message"),
    [([0, 0], "once"), ([5000], "positions"), ([], "positions"), ([0.5], "positions"), ([300], "no label")],
)
def test_bad_audits_are_refused(rows, message):
    X, classes = load_breast_cancer(return_X_y=True)
    with pytest.raises(SsacError, match=message):
        FewLabelClassifier().fit(X, np.where(np.arange(len(X)) < 25, classes, -1)).audit(rows)


def test_a_saved_model_has_the_same_doubts(tmp_path):
    X, classes = make_blobs(300, 10, random_state=0)
    model = FewLabelClassifier().fit(X, each(classes, 5, among=[0, 1]))
    model.save(tmp_path / "model")
    probabilities, groups = load(tmp_path / "model").assess(X)
    np.testing.assert_allclose(probabilities, model.predict_proba(X))
    assert [sorted(rows) for rows in groups] == [np.flatnonzero(classes == 2).tolist()]


@pytest.mark.parametrize("n_labels", [60, 300])
def test_many_labels_on_noise_leave_no_confidence(n_labels):
    confidences = []
    for seed in range(5):
        X, classes = shifted(600, 0.5, 0, seed)
        y = np.where(np.random.default_rng(seed).permutation(600) < n_labels, classes, -1)
        confidences.append(FewLabelClassifier().fit(X, y).label_distributions_[y < 0].max(axis=1).mean())
    assert np.mean(confidences) < 0.63
    assert max(confidences) < 0.7


def test_labels_copied_with_their_rows_do_not_vouch_for_each_other():
    X, classes = shifted(200, 0.5, 0)
    model = FewLabelClassifier().fit(np.tile(X, (3, 1)), np.tile(y := each(classes, 20), 3))
    assert not model.check_labels().beats_guessing
    assert model.is_novel_.mean() <= 0.05
    assert model.audit(np.flatnonzero(y >= 0)).accuracy.value < 0.75


def test_a_rare_class_with_enough_labels_is_found():
    rng = np.random.default_rng(0)
    classes = rng.choice(4, 1500, p=[0.5, 0.3, 0.17, 0.03])
    X = rng.normal(size=(1500, 8)) + 3.5 * np.eye(8)[classes]
    model = FewLabelClassifier().fit(X, np.where(np.arange(1500) < 400, classes, -1))
    assert np.mean(model.transduction_[400:][classes[400:] == 3] == 3) > 0.6
