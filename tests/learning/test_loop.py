import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

from ssac.attributes.ties import TieBreaker
from ssac.attributes.views import View
from ssac.learning.committee import best_classes, vote
from ssac.learning.loop import GIVEN, grow_labels


class FixedOpinions:
    """Each teacher holds fixed log odds of class 1 for each row."""

    def __init__(self, *odds):
        self.odds, self.lessons = np.array(odds, dtype=float), []

    def learn(self, rows, labels, teachers):
        self.lessons.append(list(zip(rows.tolist(), labels.tolist(), teachers.tolist(), strict=True)))

    def propose(self, rows):
        return np.stack([0 * self.odds[:, rows], self.odds[:, rows]], axis=1)

    def has_settled(self):
        return False


def grow(strategy, given, **settings):
    n_rows = strategy.odds.shape[1]
    y = np.r_[given, np.full(n_rows - len(given), -1)]
    return grow_labels(strategy, y, TieBreaker(np.arange(n_rows)[:, None] * 1.0), **settings)


def test_classes_share_each_round_in_the_labelled_proportions():
    growth = grow(FixedOpinions([0, 0, 0, 9, 8, -1, -2, -3, -4]), [0, 0, 1], max_iter=2)
    assert growth.rounds.tolist() == [0, 0, 0, 1, 2, 2, 2, 1, 1]
    assert growth.labels.tolist() == [0, 0, 1, 1, 1, 0, 0, 0, 0]
    assert (growth.n_rounds, growth.termination) == (2, "all_labeled")


def test_no_row_is_labelled_against_its_prediction():
    growth = grow(FixedOpinions([0, 0, 1, 2, 3, 4]), [0, 1], max_iter=2)
    assert growth.labels.tolist() == [0, 1, 1, 1, 1, 1]
    assert growth.rounds.tolist() == [0, 0, 2, 2, 1, 1]


def test_the_threshold_leaves_doubtful_rows():
    growth = grow(FixedOpinions([0, 0, 3, -3, 2, -0.1]), [0, 1], threshold=0.9)
    assert growth.labels.tolist() == [0, 1, 1, 0, -1, -1]
    assert growth.termination == "no_change"


def test_teachers_each_choose_by_their_own_scores():
    strategy = FixedOpinions([0, 0, 5, -5, 1, -1], [0, 0, 1, 1, -5, 5])
    grow(strategy, [0, 1], max_iter=1)
    assert strategy.lessons == [[(0, 0, GIVEN), (1, 1, GIVEN)], [(2, 1, 0), (3, 0, 0), (4, 0, 1), (5, 1, 1)]]


def test_small_rounds_are_still_shared_by_teachers_and_rare_classes():
    strategy = FixedOpinions(*[np.r_[np.zeros(4), np.tile([-1, 1], 4)]] * 2)
    grow(strategy, [0, 0, 0, 1], max_iter=8)
    lessons = [lesson[0] for lesson in strategy.lessons[1:5]]
    assert sorted(label for _, label, _ in lessons) == [0, 0, 0, 1]
    assert sorted(teacher for _, _, teacher in lessons) == [0, 0, 1, 1]


@pytest.mark.parametrize("spread", [1, 3000])
def test_the_vote_is_the_weighted_mean_probability(spread):
    scores = np.random.default_rng(0).normal(size=(3, 4, 50)) * spread
    weights = np.array([0.7, 0.3, 0])
    expected = logsumexp(log_softmax(scores, axis=1), axis=0, b=weights[:, None, None])
    assert vote(scores, [View(np.arange(1), weight) for weight in weights]) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 3, 9])
def test_confidence_is_the_log_odds_of_the_best_class(n_classes):
    scores = np.random.default_rng(0).normal(size=(n_classes, 60)) * np.geomspace(0.01, 900, 60)
    guesses, odds = best_classes(scores)
    in_order = np.sort(scores, axis=0)
    assert guesses.tolist() == scores.argmax(axis=0).tolist()
    assert odds == pytest.approx(in_order[-1] - np.logaddexp.reduce(in_order[:-1]), abs=1e-8, rel=0)
