"""Rows that fit no labelled class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.types import Bools, Floats, Matrix
from ssac.learning.few_label.algebra import TINY, reciprocal, squared_lengths, unit
from ssac.learning.few_label.space import Layout

STEPS = 5
# A row is out of reach if walks from the labels visit it this much less than the average row.
LEAST_REACH = 0.4
# Past this many labels, even a thin share of them is some evidence.
PLENTY = 100
MOST_AXES = 5
ROWS_PER_AXIS = 10


@dataclass
class Novelty:
    """Knows how well the labels reach each anchor, and how remote a fitted row can be."""

    reach: Floats
    centre: Floats
    axes: Floats
    fence: float

    @classmethod
    def of(cls, sample: Matrix, links: Matrix, labelled_links: Matrix, layout: Layout) -> Self:
        count = min(MOST_AXES, layout.axes.shape[1] // 2, sample.shape[0] // ROWS_PER_AXIS)
        axes = np.zeros((sample.shape[1], 0 if sparse.issparse(sample) else count))
        axes[layout.clusters.members] = unit(layout.axes[:, : axes.shape[1]].T).T
        novelty = cls(_reach(links, labelled_links), sample.mean(axis=0), axes, 0)
        low, high = np.quantile(novelty._remoteness(sample), [0.25, 0.75])
        novelty.fence = high + 2 * (high - low) + 0.1
        return novelty

    def flags(self, rows: Matrix, links: Matrix) -> Bools:
        return (links @ self.reach < LEAST_REACH) | (self._remoteness(rows) > self.fence)

    def _remoteness(self, rows: Matrix) -> Floats:
        """On a log scale: how few common words a row has, or how far it lay from the main axes."""
        if sparse.issparse(rows):
            return -np.log(np.maximum(rows @ self.centre, TINY))
        offsets = rows - self.centre
        residuals = squared_lengths(offsets) - squared_lengths(offsets @ self.axes)
        drawn_in = 1 - squared_lengths(rows)
        return np.log(np.maximum(residuals, TINY) / np.maximum(drawn_in, TINY))


def _reach(links: Matrix, labelled_links: Matrix) -> Floats:
    """Visits to each anchor by short walks from the labels, as a ratio to those from all rows."""
    per_row, back = reciprocal(links.sum(axis=0)), links.T
    visits = labelled_links.sum(axis=0) / min(labelled_links.shape[0], PLENTY)
    for _ in range(STEPS):
        visits = back @ (links @ (visits * per_row))
    return visits * per_row * links.shape[0]
