"""Rows that fit no labelled class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from ssac.core.matrices import TINY, squared_lengths, unit_rows
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.learning.few_label.views import BlockView

# Few main axes are taken off, since many would fit the sample's own rows and make every new row look remote.
MOST_AXES, ROWS_PER_AXIS = 5, 10
# Tukey's fence lies this many interquartile ranges above the upper quartile, with a margin for when that range is 0.
FENCE_RANGES, FENCE_MARGIN = 2, 0.1
INSIDE_FENCE = 0.99  # What more than the rest of the fitted rows do is a trait of the table.
GROUP_COSINE = 0.25  # The least mean likeness between the anchors of one group.


@dataclass
class NoveltyDetector:
    """Knows which anchors the labelled classes cover, and how remote a fitted row can be."""

    coverage: Floats
    """For each anchor, the chance that its rows are of a class that has a label."""
    centre: Floats
    axes: Floats
    fence: float
    least_coverage: float

    @classmethod
    def of(cls, sample: Matrix, view: BlockView, coverage: Floats, least_coverage: float) -> Self:
        most = 0 if sparse.issparse(sample) else min(MOST_AXES, sample.shape[0] // ROWS_PER_AXIS)
        axes = view.main_axes(sample.shape[1], most)
        centre = sample.mean(axis=0)
        low, high, last = np.quantile(_outlier_scores(sample, centre, axes), [0.25, 0.75, INSIDE_FENCE])
        fence = max(high + FENCE_RANGES * (high - low), last) + FENCE_MARGIN
        return cls(coverage, centre, axes, fence, least_coverage)

    def flags(self, rows: Matrix, links: Matrix) -> Bools:
        is_remote = _outlier_scores(rows, self.centre, self.axes) > self.fence
        return (links @ self.coverage < self.least_coverage) | is_remote


def _outlier_scores(rows: Matrix, centre: Floats, axes: Floats) -> Floats:
    """On a log scale: how few common words a row has, or how far it lay from the main axes before it was drawn in."""
    if sparse.issparse(rows):
        return -np.log(np.maximum(rows @ centre, TINY))
    offsets = rows - centre
    residuals = squared_lengths(offsets) - squared_lengths(offsets @ axes)
    shrinkage = 1 - squared_lengths(rows)
    return np.log(np.maximum(residuals, TINY) / np.maximum(shrinkage, TINY))


def group_rows(links: Matrix, positions: Floats) -> list[Ints]:
    """Groups of like rows, largest first, each with its most typical rows first. `positions` are the anchors'."""
    if not links.shape[0]:
        return []
    anchors, nearest = np.unique(links.argmax(axis=1), return_inverse=True)
    positions, labels = unit_rows(positions), np.zeros(1, int)
    if len(anchors) > 1:
        distances = (1 - positions[anchors] @ positions[anchors].T)[np.triu_indices(len(anchors), 1)].clip(min=0)
        labels = fcluster(linkage(distances, "average"), 1 - GROUP_COSINE, "distance")
    groups = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels[nearest] == label)
        own = links[rows]
        groups.append(rows[np.argsort(-(own @ (positions @ (own.mean(axis=0) @ positions))), kind="stable")])
    return sorted(groups, key=lambda rows: (-len(rows), rows.min()))
