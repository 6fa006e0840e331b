import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from ssac.constrained import COPKMeans, PCKMeans, ask_pairs
from ssac.core.errors import SsacError


def assert_true(answers, y):
    placed = answers.seeds >= 0
    assert adjusted_rand_score(answers.seeds[placed], y[placed]) == 1
    assert all(y[a] == y[b] for a, b in answers.must_link)
    assert all(y[a] != y[b] for a, b in answers.cannot_link)


@pytest.mark.parametrize("budget", [0, 1, 12, 10_000])
def test_keeps_to_the_budget_and_never_asks_twice(blobs, budget):
    (X, y), asked = blobs, []
    answers = ask_pairs(X, lambda i, j: asked.append((i, j)) or y[i] == y[j], 3, budget, random_state=0)
    assert asked == answers.asked
    assert len(set(map(frozenset, asked))) == len(asked)
    assert len(asked) == budget or (answers.seeds >= 0).all()
    assert_true(answers, y)


def test_the_last_group_is_inferred_without_a_question():
    y = np.arange(30) % 2
    answers = ask_pairs(np.random.default_rng(0).random((30, 2)), lambda i, j: y[i] == y[j], 2, 29, random_state=0)
    assert adjusted_rand_score(answers.seeds, y) == 1


@pytest.mark.parametrize("seed", range(8))
def test_rows_that_nobody_can_judge_are_passed_over(blobs, seed):
    X, y = blobs
    answers = ask_pairs(X, lambda i, j: None if min(i, j) < 30 else y[i] == y[j], 3, 1000, random_state=seed)
    assert_true(answers, y)
    assert (answers.seeds[:30] == -1).all()
    assert (answers.seeds[30:] >= 0).mean() > 0.8


def test_the_oracle_may_stop_and_must_answer_plainly(blobs):
    replies = iter([False, True, None])
    assert len(ask_pairs(blobs[0], lambda i, j: next(replies), 3, 50).asked) == 3
    with pytest.raises(SsacError, match="answered 'no'"):
        ask_pairs(blobs[0], lambda i, j: "no", 3, 5)


def test_careless_answers_never_contradict_each_other(blobs):
    rng = np.random.default_rng(0)
    answers = ask_pairs(blobs[0], lambda i, j: rng.random() < 0.4, 3, 80, random_state=0)
    assert COPKMeans(3).fit(blobs[0], None, answers.must_link, answers.cannot_link).broken_pairs_.shape == (0, 2)


def test_active_pairs_beat_as_many_random_ones(draw_pairs):
    X, y = load_digits(return_X_y=True)
    gains = []
    for seed in range(5):
        answers = ask_pairs(X[:900], lambda i, j: y[i] == y[j], 10, 300, random_state=seed)
        model = PCKMeans(10, random_state=seed)
        active = model.fit_predict(X, None, answers.must_link, answers.cannot_link)
        drawn = model.fit_predict(X, **draw_pairs(y[:900], 300, seed))
        gains.append(np.subtract(*(normalized_mutual_info_score(y[900:], got[900:]) for got in (active, drawn))))
    assert np.mean(gains) > 0
