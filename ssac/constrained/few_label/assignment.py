"""From each row's probabilities to groups that go against no seed, and no hard pair."""

import numpy as np

from ssac.constrained.base import order_by_seeds
from ssac.constrained.constraints.graph import ConstraintGraph
from ssac.constrained.constraints.supervision import Supervision
from ssac.constrained.engine.assignment import HardConstraints
from ssac.constrained.few_label.confidence import given_pairs
from ssac.core.matrices import TINY
from ssac.core.types import Floats, Ints

PAIR_PRICE = np.log(9)  # In log odds, of breaking a soft pair of weight 1: as if nine in ten were right.


def assign(
    probabilities: Floats, supervision: Supervision, hard: bool, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Each row's group, and the probability of that group."""
    labels, rows, k = probabilities.argmax(axis=1), supervision.rows(), probabilities.shape[1]
    confidence, known = probabilities.max(axis=1), supervision.within(rows)
    if not len(rows):
        return labels, confidence
    costs, seeded = -np.log(probabilities[rows] + TINY), np.flatnonzero(known.seeds >= 0)
    prices = PAIR_PRICE * known.pairs.weight
    costs[seeded, known.seeds[seeded]] -= 2 * (np.ptp(costs, axis=1).sum() + (0 if hard else prices.sum())) + 1
    if hard:
        HardConstraints(supervision, k, rng).apply(costs, labels, None)
        if (labels[rows[seeded]] != known.seeds[seeded]).any():  # A search for a colouring may swap the colours.
            labels[rows] = order_by_seeds(labels[rows], known, k).argsort()[labels[rows]]
    else:
        labels[rows] = ConstraintGraph(known.pairs, len(rows)).min_cost_labels(costs, known.pairs.signed(prices), None)
    shares = given_pairs(probabilities[rows], known, np.full(len(prices), np.inf) if hard else prices)
    confidence[rows] = shares[np.arange(len(rows)), labels[rows]]
    if hard:  # A chain of must-links to a seed settles a row.
        chains = ConstraintGraph(known.pairs[known.pairs.must], len(rows)).component
        confidence[rows[np.isin(chains, chains[seeded])]] = 1
    return labels, confidence
