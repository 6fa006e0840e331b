from fractions import Fraction
from math import comb, floor

import numpy as np
import pandas as pd
import pytest

from ssac.core.errors import SsacError
from ssac.stats import excludes_to_stop, first_stop, recall_test

# Decisions, then step and power (the includes stand at step * i ** power), rows, recall, and the p-value that
# calculate_h0 of buscarpy 0.0.2 gives.
BUSCARPY = [
    (300, 1, 2, 1000, 0.95, 0.9859154929577465),
    (900, 1, 2, 1000, 0.95, 0.3990969926630653),
    (900, 1, 2, 1000, 0.8, 0.0029916868040336083),
    (900, 1, 2, 1000, 1.0, 0.6329113924050633),
    (500, 7, 1, 600, 0.9, 0.8075766292640322),
    (1500, 1, 3, 2000, 0.95, 0.7485029940119761),
    (1500, 1, 3, 2000, 0.5, 0.00010228520404565587),
    (4000, 1, 1.5, 5000, 0.95, 0.7258461861864267),
    (60000, 2, 2, 100000, 0.95, 0.9654200669594568),
    (50, 1, 1, 400, 0.95, 1.0),
    (200, 20, 1, 5000, 0.99, 0.9960572732932144),
]


def by_definition(decisions, n_rows, recall):
    """In exact fractions, over every length of sample."""
    found, unread = sum(decisions), n_rows - len(decisions)
    missed = floor(found / Fraction(str(recall))) + 1 - found
    if missed > unread:
        return Fraction(0)
    chances = [Fraction(1)]
    for drawn in range(1, len(decisions) + 1):
        k = sum(decisions[-drawn:])
        ways = sum(comb(missed + k, x) * comb(unread + drawn - missed - k, drawn - x) for x in range(k + 1))
        chances.append(Fraction(ways, comb(unread + drawn, drawn)))
    return min(chances)


def random_review(seed):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(1, 70))
    chances = rng.random() * np.exp(-np.arange(rng.integers(n_rows + 1)) / rng.choice([5, 20, 1000]))
    return (rng.random(len(chances)) < chances).astype(int).tolist(), n_rows, float(rng.choice([0.5, 0.8, 0.95, 1]))


@pytest.mark.parametrize(("n", "step", "power", "n_rows", "recall", "expected"), BUSCARPY)
def test_agrees_with_buscarpy(n, step, power, n_rows, recall, expected):
    decisions = np.isin(np.arange(n), (step * np.arange(n) ** power).astype(np.int64))
    assert recall_test(decisions, n_rows, recall) == pytest.approx(expected, rel=1e-7)


def test_worked_example():
    # Two found, so one more would miss 95%. It escapes the last 6 draws from 8 rows with chance 2/8.
    decisions = [1, 1, 0, 0, 0, 0, 0, 0]
    assert recall_test(decisions, 10) == pytest.approx(2 / 8)
    # It takes three more to miss 50%. They all escape 6 draws from 10 rows with chance 4/10 * 3/9 * 2/8.
    assert recall_test(decisions, 12, recall=0.5) == pytest.approx(1 / 30)


def test_a_recall_of_just_the_target_is_no_miss():
    assert recall_test([1] * 19, 20) == 0
    assert recall_test([1] * 18, 19) > 0.05
    assert recall_test([1] * 33, 60, recall=0.55) == 0  # In floating point, 33 / 0.55 is under 60.


def test_before_the_first_row_and_after_the_last():
    assert (recall_test([], 10), first_stop([], 10), excludes_to_stop([], 100)) == (1, None, 96)
    assert (recall_test([0, 1], 2), first_stop([0, 1], 2), excludes_to_stop([0, 1], 2)) == (0, 2, 0)


@pytest.mark.parametrize("seed", range(60))
def test_all_three_follow_the_definition(seed):
    decisions, n_rows, recall = random_review(seed)
    assert recall_test(decisions, n_rows, recall) == pytest.approx(float(by_definition(decisions, n_rows, recall)))
    longer = decisions + [0] * (n_rows - len(decisions))
    stops = [n for n in range(n_rows + 1) if by_definition(longer[:n], n_rows, recall) < Fraction(1, 20)]
    assert first_stop(decisions, n_rows, recall) == (stops[0] if stops[0] <= len(decisions) else None)
    assert excludes_to_stop(decisions, n_rows, recall) == min(n - len(decisions) for n in stops if n >= len(decisions))


@pytest.mark.parametrize("form", [tuple, np.array, pd.Series, lambda x: pd.Series(x, dtype="boolean"), np.float32])
def test_takes_any_sequence(form):
    assert recall_test(form([True, True, False, False]), np.int64(10)) == pytest.approx(6 / 8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, -1], 5), r"decisions\[1\] is -1"),
        ((np.array([1, np.nan]), 5), r"decisions\[1\] is nan"),
        (([0, None], 5), r"decisions\[1\] is None"),
        (([0, pd.NA], 5), r"decisions\[1\] is <NA>"),
        ((["1"], 5), r"decisions\[0\] is '1'"),
        (([[1, 0]], 5), "one list"),
        (("10", 5), "one list"),
        (([1, 0], 1), "2 decisions but n_rows is 1"),
        (([1], 2.5), "n_rows must be a whole number"),
        (([1], 10**12), "from 0 to 10,000,000"),
        (([1], 5, 95), "recall must be a share"),
        (([1], 5, np.nan), "recall must be a share"),
        (([1], 5, 0.95, 0), "alpha must be a share"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(SsacError, match=message):
        first_stop(*arguments)
