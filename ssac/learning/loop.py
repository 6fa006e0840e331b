"""Algorithm 1 of the thesis: train, label the most confident rows, and learn from those too."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import logit

from ssac.attributes.ties import TieBreaker
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints
from ssac.learning.committee import best_classes

GIVEN = -1  # The teacher of a label that came with the data.


class Strategy(Protocol):
    """What differs between the methods built on the loop: how they learn, and who chooses rows."""

    def learn(self, rows: Ints, labels: Ints, teachers: Ints) -> None:
        """Take in rows that just got a label, each from the teacher named, and train again."""

    def propose(self, rows: Ints) -> Floats:
        """Log scores for rows with no label: teachers by classes by rows. Teachers share each round equally."""

    def has_settled(self) -> bool:
        """Whether to stop before the pool is empty."""


class Growth(NamedTuple):
    """Each row's final label and the round that gave it (0 if given, both -1 if never), and how it ended."""

    labels: Ints
    rounds: Ints
    n_rounds: int
    termination: str


def grow_labels(strategy: Strategy, y: Ints, ties: TieBreaker, max_iter: int = 10, threshold: float = 0.0) -> Growth:
    """Label the pool in `max_iter` equal rounds. The strategy ends trained on every label.

    A row is labelled only with the class that its teacher finds most probable, and only if that probability is
    at least `threshold`.
    """
    labels, rounds = y.astype(np.intp), np.where(y < 0, -1, 0)
    given, pool = np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    strategy.learn(given, labels[given], np.full(len(given), GIVEN))
    classes = ties.class_order(y)
    shares = np.bincount(labels[given])[classes] / len(given)
    step = math.ceil(len(pool) / max(1, max_iter))
    dealt, least_odds = np.zeros(len(shares), dtype=np.intp), logit(threshold)
    for done in range(max_iter):
        if not len(pool):
            return Growth(labels, rounds, done, "all_labeled")
        if strategy.has_settled():
            return Growth(labels, rounds, done, "settled")
        proposals = strategy.propose(pool).take(classes, axis=1)
        quotas = _deal_quotas(min(step, len(pool)), shares, dealt, len(proposals))
        chosen, teachers = _choose(proposals, pool, quotas, least_odds, ties)
        taken = (chosen >= 0).nonzero()[0]
        rows, pool = pool[taken], pool.compress(chosen < 0)
        if not len(rows):
            return Growth(labels, rounds, done, "no_change")
        labels[rows], rounds[rows] = classes[chosen[taken]], done + 1
        strategy.learn(rows, labels[rows], teachers[taken])
    return Growth(labels, rounds, max_iter, "max_iter" if len(pool) else "all_labeled")


def _choose(proposals: Floats, pool: Ints, quotas: Ints, least_odds: float, ties: TieBreaker) -> tuple[Ints, Ints]:
    """The label and teacher of each row of the pool, or -1 for a row that stays in it."""
    chosen, teachers = np.full(len(pool), -1), np.full(len(pool), -1)
    for teacher, scores in enumerate(proposals):
        guesses, odds = best_classes(scores)
        is_open = (chosen < 0) & (odds >= least_odds)
        shortfall = 0
        # Each class takes its share. What a class cannot fill goes to the most confident of the rest.
        for label, quota in enumerate([*quotas[teacher].tolist(), None]):
            wanted = shortfall if quota is None else quota
            candidates = (is_open if quota is None else is_open & (guesses == label)).nonzero()[0]
            best = _most_confident(candidates, odds, wanted, pool, ties)
            chosen[best], teachers[best], is_open[best] = guesses[best], teacher, False
            shortfall += wanted - len(best)
    return chosen, teachers


def _most_confident(candidates: Ints, odds: Floats, count: int, pool: Ints, ties: TieBreaker) -> Ints:
    if count >= len(candidates) or not count:
        return candidates[:count]
    odds = odds[candidates]
    bar = np.partition(odds, -count)[-count]
    best = candidates[odds >= bar]
    if len(best) == count:
        return best
    above, level = candidates[odds > bar], candidates[odds == bar]
    by_content = ties.row_keys[pool[level]].argsort()
    return np.concatenate([above, level[by_content[len(above) - count :]]])


@compiled
def _deal_quotas(step: int, shares: Floats, dealt: Ints, n_teachers: int) -> Ints:
    """Teachers by classes. Rows go one by one to the class furthest below its share, whose teachers take turns.

    `dealt` carries each class's count from round to round, so that small rounds starve no class.
    """
    quotas, before = np.zeros((n_teachers, len(shares)), dtype=np.intp), dealt.sum()
    for total in range(before + 1, before + step + 1):
        label = 0
        for c in range(len(shares)):
            if shares[c] * total - dealt[c] > shares[label] * total - dealt[label]:
                label = c
        quotas[(dealt[label] + label) % n_teachers, label] += 1
        dealt[label] += 1
    return quotas
