"""Which rows to label next."""

from dataclasses import dataclass

import numpy as np

from ssac.core.types import Floats, Ints
from ssac.learning.few_label.regression import Features, Process

MOST_CANDIDATES = 1000
MOST_PLANNED = 100
# The noise that a new label is expected to carry.
NOISE = 0.7


@dataclass
class Pool:
    """A sample of the unlabelled rows, and their places in the table."""

    places: Ints
    features: Features

    def plan(self, process: Process, doubt: Floats, n: int) -> Ints:
        """Rows whose labels, one after another, most narrow the scores of the doubtful rows.

        The narrowing does not depend on what the labels turn out to be, so a whole batch can be planned.
        """
        covariance = process.kernel(self.features, self.features)
        covariance -= process.reliance(self.features) @ process.kernel(process.labelled, self.features)
        chosen: list[int] = []
        for _ in range(min(n, MOST_PLANNED, len(self.places))):
            spread = np.diag(covariance) + NOISE
            gain = doubt @ np.square(covariance) / spread
            gain[chosen] = -1
            chosen.append(best := int(gain.argmax()))
            covariance -= np.outer(covariance[best], covariance[best] / spread[best])
        return self.places[chosen]
