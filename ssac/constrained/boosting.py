"""The weights of the constraints, from one member of the ensemble to the next."""

import numpy as np

from ssac.constrained.supervision import Pairs
from ssac.core.types import Bools, Floats, Ints

MAX_EMPHASIS = 4.0
# The members may all be wrong, so this share of the belief in any pair is left to chance.
HUMILITY = 0.1
FIRST_WEIGHT = 0.25


class Booster:
    """Plain boosting would pile its weight on the wrong constraints, so emphasis is multiplied by trust."""

    def __init__(self, pairs: Pairs, n_clusters: int) -> None:
        self.pairs, self.n_clusters = pairs, n_clusters
        self.emphasis, self.trust = np.ones(len(pairs)), np.full(len(pairs), FIRST_WEIGHT)
        self._together, self._total_say = np.zeros(len(pairs)), 0.0

    def weights(self) -> Floats:
        return self.pairs.weight * self.emphasis * self.trust

    def hear(self, labels: Ints) -> float:
        """Reweight after a member that gave `labels`, and return its say: the log odds that it is right."""
        if not len(self.pairs):
            return 1.0
        broken = self.pairs.broken(labels)
        error = np.clip(self._error(broken), 0.02, 0.49)
        say = float(np.log((1 - error) / error))
        self._together += say * (broken != self.pairs.must)
        self._total_say += say
        self.trust = self._chance_right() ** 2
        self.emphasis *= np.exp(min(say, 1) * broken)
        self.emphasis = np.minimum(self.emphasis / np.average(self.emphasis, weights=self.trust + 1e-9), MAX_EMPHASIS)
        return say

    def _error(self, broken: Bools) -> float:
        """Must-links and cannot-links count equally, however many there are of each."""
        weights = self.weights() + 1e-9
        kinds = [kind for kind in (self.pairs.must, ~self.pairs.must) if kind.any()]
        return float(np.mean([weights[kind] @ broken[kind] / weights[kind].sum() for kind in kinds]))

    def _chance_right(self) -> Floats:
        """Bayes' rule, with the members' vote as the prior and the share of wrong constraints fitted by EM."""
        together = (1 - HUMILITY) * self._together / self._total_say + HUMILITY / max(self.n_clusters, 2)
        prior, noise = np.where(self.pairs.must, together, 1 - together), 0.1
        for _ in range(10):
            right = prior * (1 - noise) / (prior * (1 - noise) + (1 - prior) * noise)
            noise = min(max(1 - right.mean(), 0.01), 0.49)
        return right
