"""Rows that fit no labelled class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.types import Bools, Floats, Matrix
from ssac.learning.few_label.blocks import squared_lengths
from ssac.learning.few_label.clusters import TINY, unit

LEAST_KINSHIP = 0.1
FENCE = 2.0


@dataclass
class Novelty:
    """Knows the parts of the graph that labels reach, and how far from the centre fitted rows lie."""

    kinship: Floats
    centre: Floats
    fence: float

    @classmethod
    def of(cls, sample: Matrix, positions: Floats, labelled_links: Matrix) -> Self:
        kinship = (positions @ unit(labelled_links @ positions).T).max(axis=1)
        centre = sample.mean(axis=0)
        low, high = np.quantile(_remoteness(sample, centre), [0.25, 0.75])
        return cls(kinship if positions.size else np.ones(len(positions)), centre, high + FENCE * (high - low) + 0.1)

    def flags(self, rows: Matrix, links: Matrix) -> Bools:
        return (links @ self.kinship < LEAST_KINSHIP) | (_remoteness(rows, self.centre) > self.fence)


def _remoteness(rows: Matrix, centre: Floats) -> Floats:
    """On a log scale: how few common words a row has, or how long it was before it was drawn in."""
    if sparse.issparse(rows):
        return -np.log(np.maximum(rows @ centre, TINY))
    lengths = squared_lengths(rows)
    return np.log((lengths + TINY) / np.maximum(1 - lengths, TINY))
