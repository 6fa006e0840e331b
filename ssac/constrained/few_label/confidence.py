"""How sure a row's group is: by rival partitions and the pairs, and then by the row's own seeds and pairs."""

import numpy as np
from scipy.special import softmax

from ssac.constrained.constraints.supervision import Pairs, Supervision
from ssac.constrained.few_label.partitions import likelihood_ratios
from ssac.core.indicators import one_hot
from ssac.core.matrices import TINY
from ssac.core.types import Floats
from ssac.learning.few_label.representation import evenly

FACTORS = np.geomspace(0.02, 2, 9)
FACTOR_DECAY = 0.5  # The power by which its prior falls. A needlessly large factor would make all rows equally sure.
DOUBTS = np.array([0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9])
VOTE_WEIGHT = 12  # The votes of rival partitions count as this many rows of a known group.
_MOST_CELLS = 50_000  # Of rows, or pairs, by groups.


def fit_confidence(scores: Floats, votes: Floats, pairs: Pairs, n_kept: int, prior: float) -> tuple[float, float]:
    """The posterior means of a factor on the log odds `scores`, and of the doubt: the chance that they say nothing.

    `prior` is the doubt before any pair is seen.
    `n_kept` of the pairs were kept by fits that had not seen them. The scores have seen them, and may keep more.
    """
    k = scores.shape[1]
    labels, most = scores.argmax(axis=1), max(_MOST_CELLS // k, 100)
    broken = np.flatnonzero(pairs.broken(labels))
    counts = np.ones(len(pairs))
    if 0 < len(broken) < len(pairs) - n_kept:  # The broken pairs stand in for those that only fitting has mended.
        counts[:] = n_kept / (len(pairs) - len(broken))
        counts[broken] = (len(pairs) - n_kept) / len(broken)
    rows, some = evenly(np.arange(len(scores)), most), evenly(np.arange(len(pairs)), most)
    votes, pairs, logs = (1 - prior) * votes[rows] + prior / k, pairs[some], np.empty((len(FACTORS), len(DOUBTS)))
    for i, factor in enumerate(FACTORS):
        sure = [softmax(factor * scores[at], axis=1) for at in (rows, pairs.first, pairs.second)]
        for j, doubt in enumerate(DOUBTS):
            own, first, second = ((1 - doubt) * shares + doubt / k for shares in sure)
            ratios = likelihood_ratios(np.sum(first * second, axis=1), np.sum(own.mean(axis=0) ** 2), pairs)
            logs[i, j] = VOTE_WEIGHT * np.vdot(votes, np.log(own)) / len(rows) + counts[some] @ np.log(ratios + TINY)
    posterior = softmax(logs - FACTOR_DECAY * np.log(FACTORS)[:, None])
    return float(np.exp(posterior.sum(axis=1) @ np.log(FACTORS))), float(posterior.sum(axis=0) @ DOUBTS)


def given_pairs(probabilities: Floats, supervision: Supervision, prices: Floats) -> Floats:
    """Each row's probabilities, once its partners' are known. Breaking a pair costs its price in log odds."""
    seeded, pairs = supervision.seeds >= 0, supervision.pairs
    known = probabilities.copy()
    known[seeded] = one_hot(supervision.seeds[seeded], known.shape[1])
    logs, slack = np.log(probabilities + TINY), np.exp(-prices)[:, None]
    for own, other in (pairs.first, pairs.second), (pairs.second, pairs.first):
        kept = np.where(pairs.must[:, None], known[other], 1 - known[other])
        np.add.at(logs, own, np.log(slack + (1 - slack) * kept + TINY))
    return np.where(seeded[:, None], known, softmax(logs, axis=1))
