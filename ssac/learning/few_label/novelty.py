"""Rows that fit no labelled class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import TINY, reciprocal, squared_lengths
from ssac.core.types import Bools, Floats, Matrix
from ssac.learning.few_label.views import BlockView

WALK_STEPS = 5  # Few, since long walks reach every row alike.
# A row is out of reach if walks from the labels visit it this much less than the average row.
LEAST_REACH = 0.4
# Past this many labels, even a thin share of them is some evidence.
MANY_LABELS = 100
# Few main axes are taken off, since many would fit the sample's own rows and make every new row look remote.
MOST_AXES, ROWS_PER_AXIS = 5, 10
# Tukey's fence lies this many interquartile ranges above the upper quartile, with a margin for when that range is 0.
FENCE_RANGES, FENCE_MARGIN = 2, 0.1


@dataclass
class NoveltyDetector:
    """Knows how well the labels reach each anchor, and how remote a fitted row can be."""

    reach: Floats
    centre: Floats
    axes: Floats
    fence: float

    @classmethod
    def of(cls, sample: Matrix, links: Matrix, labelled_links: Matrix, view: BlockView) -> Self:
        most = 0 if sparse.issparse(sample) else min(MOST_AXES, sample.shape[0] // ROWS_PER_AXIS)
        axes = view.main_axes(sample.shape[1], most)
        centre = sample.mean(axis=0)
        low, high = np.quantile(_outlier_scores(sample, centre, axes), [0.25, 0.75])
        return cls(_reach(links, labelled_links), centre, axes, high + FENCE_RANGES * (high - low) + FENCE_MARGIN)

    def flags(self, rows: Matrix, links: Matrix) -> Bools:
        return (links @ self.reach < LEAST_REACH) | (_outlier_scores(rows, self.centre, self.axes) > self.fence)


def _outlier_scores(rows: Matrix, centre: Floats, axes: Floats) -> Floats:
    """On a log scale: how few common words a row has, or how far it lay from the main axes before it was drawn in."""
    if sparse.issparse(rows):
        return -np.log(np.maximum(rows @ centre, TINY))
    offsets = rows - centre
    residuals = squared_lengths(offsets) - squared_lengths(offsets @ axes)
    shrinkage = 1 - squared_lengths(rows)
    return np.log(np.maximum(residuals, TINY) / np.maximum(shrinkage, TINY))


def _reach(links: Matrix, labelled_links: Matrix) -> Floats:
    """Visits to each anchor by short walks from the labels, as a ratio to those from all rows."""
    if not labelled_links.shape[0]:
        return np.ones(links.shape[1])
    per_row, back = reciprocal(links.sum(axis=0)), links.T
    visits = labelled_links.sum(axis=0) / min(labelled_links.shape[0], MANY_LABELS)
    for _ in range(WALK_STEPS):
        visits = back @ (links @ (visits * per_row))
    return visits * per_row * links.shape[0]
