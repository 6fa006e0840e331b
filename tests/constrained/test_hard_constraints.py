"""COP-KMeans keeps every constraint, or says truly why it cannot."""

from itertools import combinations, product

import numpy as np
import pytest

from ssac.constrained import COPKMeans, PCKMeans
from ssac.constrained.constraints import colouring
from ssac.core.errors import SsacError

LINE = np.arange(40.0)[:, None]


@pytest.mark.parametrize("seed", range(10))
def test_greedy_order_is_no_reason_to_fail(seed):
    labels = COPKMeans(2, random_state=seed).fit_predict([[0], [10], [5]], cannot_link=[(2, 0), (2, 1)])
    assert labels[0] == labels[1] != labels[2]


@pytest.mark.parametrize("seed", range(150))
def test_solves_exactly_the_problems_that_brute_force_solves(seed):
    rng, n = np.random.default_rng(seed), 8
    k = int(rng.integers(2, 4))
    pairs = rng.permutation(list(combinations(range(n), 2)))[: rng.integers(3, 6 * k)]
    must = rng.random(len(pairs)) < 0.15
    every = np.array(list(product(range(k), repeat=n)))
    sound = every[((every[:, pairs[:, 0]] == every[:, pairs[:, 1]]) == must).all(axis=1)]
    model, X = COPKMeans(k, random_state=seed), rng.normal(size=(n, 2))
    if len(sound):
        assert model.fit_predict(X, None, pairs[must], pairs[~must]).tolist() in sound.tolist()
        assert len(set(model.labels_)) == k
    else:
        with pytest.raises(SsacError, match=r"contradict|No solution exists"):
            model.fit(X, None, pairs[must], pairs[~must])


@pytest.mark.parametrize(("k", "degree"), [(2, 3), (3, 4), (3, 6), (3, 12), (4, 12), (5, 10)])
def test_finds_a_hidden_colouring_that_the_data_says_nothing_about(k, degree):
    rng = np.random.default_rng(0)
    pairs = rng.integers(400, size=(int(200 * degree * k / (k - 1)), 2))
    pairs = pairs[pairs[:, 0] % k != pairs[:, 1] % k]
    labels = COPKMeans(k, random_state=0).fit_predict(rng.normal(size=(400, 2)), cannot_link=pairs)
    assert (labels[pairs[:, 0]] != labels[pairs[:, 1]]).all()


def test_a_contradiction_names_its_chain_and_soft_constraints_allow_it():
    given = {"must_link": [(0, 5), (5, 3), (5, 7), (7, 9), (20, 21)], "cannot_link": [(3, 9)]}
    with pytest.raises(SsacError, match="row 3 with 5, 5 with 7, 7 with 9, but 3 not with 9"):
        COPKMeans(2).fit(LINE, **given)
    assert PCKMeans(2).fit(LINE, **given).broken_pairs_.shape == (1, 2)


def test_a_long_chain_is_cut_short():
    with pytest.raises(SsacError, match=r"11 with 12, 15 more links, 27 with 28, .* but 0 not with 39"):
        COPKMeans(2).fit(LINE, must_link=[(i, i + 1) for i in range(39)], cannot_link=[(0, 39)])


def test_seeds_are_named_in_a_contradiction():
    seeds = ["a", "a", "b"] + [None] * 37
    with pytest.raises(SsacError, match=r"0 with 1 \(seeds of one class\), 1 with 2, but 0 not with 2 \(seeds of two"):
        COPKMeans().fit(LINE, seeds, must_link=[(1, 2)])


def test_must_links_that_leave_too_few_groups():
    with pytest.raises(SsacError, match="into 2 groups, too few for 3 clusters"):
        COPKMeans(3).fit(LINE[:4], must_link=[(0, 1), (2, 3)])


def test_duplicate_rows_can_be_kept_apart():
    assert sorted(COPKMeans(3).fit_predict(np.ones((3, 2)), cannot_link=[(0, 1), (1, 2), (0, 2)])) == [0, 1, 2]


def test_a_clique_is_proved_impossible_and_named():
    with pytest.raises(SsacError, match=r"No solution exists: 10 clusters .* rows 5, 6, .* 15 and the rows"):
        COPKMeans(10).fit(LINE, cannot_link=[*combinations(range(5, 16), 2), (0, 5), (1, 2)])


def test_the_end_of_the_search_is_not_called_a_proof(monkeypatch):
    monkeypatch.setattr(colouring, "MAX_BACKTRACKS", 0)
    with pytest.raises(SsacError, match=r"No solution was found .* one may exist"):
        COPKMeans(3).fit(LINE, cannot_link=list(combinations(range(4), 2)))
