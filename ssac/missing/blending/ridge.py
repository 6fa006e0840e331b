"""A joint linear model of some features, which predicts any of them from any others.

It is a Gaussian with a ridge on its covariance. A training row is always predicted as if the model had never
seen it, which the Sherman-Morrison identity gives without refitting. So its errors are validation errors.
Tables are stacks, with a model for each group.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.stacks import own_rows

MOST_DEVIATIONS = 12.0  # Bounds a fill, so that a nearly singular model cannot give a wild one.
_CELLS_AT_ONCE = 1 << 18
# Rows with about as many gaps are solved together, padded to one of these sizes.
_SIZES = np.array([1, 2, 4, 6, 9, 12, 16, 20, 26, *range(32, 512, 8)])


class GapBatches:
    """Batches of a stack's rows, numbered throughout, with their gaps' positions. The padding is one past the last."""

    def __init__(self, is_gap: Bools) -> None:
        self.is_gap, self.batches, width = is_gap, list[tuple[Ints, Ints]](), is_gap.shape[2]
        is_gap = is_gap.reshape(-1, width)
        counts = is_gap.sum(axis=1)
        rows = counts.argsort(kind="stable")
        counts = counts[rows]
        sizes = _SIZES[: _SIZES.searchsorted(counts.max(initial=0)) + 1]
        positions = np.full((len(rows), sizes[-1]), width)
        positions[np.arange(sizes[-1]) < counts[:, None]] = np.flatnonzero(is_gap[rows]) % width
        ends = counts.searchsorted(np.append(0, sizes), "right").tolist()
        for size, first, end in zip(sizes.tolist(), ends, ends[1:], strict=False):
            for start in range(first, end, step := max(1, _CELLS_AT_ONCE // (size * width))):
                part = slice(start, min(start + step, end))
                self.batches.append((rows[part, None], np.ascontiguousarray(positions[part, :size])))


@dataclass
class LeftOut:
    predictions: Floats
    distances: Floats
    """Each row's, squared, by cluster."""
    in_sample: Floats
    """The predictions of the known features by the model that has the row."""


@dataclass
class GaussianRidge:
    """Features of different `clusters` are independent. Each cluster has a constant, which follows the features."""

    precision: Floats
    """Each group's square, one below another."""
    clusters: Ints
    """Of each group's features in turn."""

    @classmethod
    def of(cls, products: Floats, clusters: Ints, penalties: Floats) -> Self:
        """`products` is from `cross_products`. `clusters` is groups by features, and `penalties` groups by clusters."""
        width, n_clusters = clusters.shape[1], penalties.shape[1]
        each = np.arange(width + n_clusters)
        if n_clusters > 1:
            sources = np.minimum(each, width)
            owners = np.hstack([clusters, np.broadcast_to(each[:n_clusters], penalties.shape)])
            products = products.take(sources, axis=1).take(sources, axis=2) * (owners[:, :, None] == owners[:, None])
        else:
            products = products.copy()
        # The constants stand for the means, which are not shrunk.
        products[:, each, each] += np.hstack([own_rows(penalties, clusters), np.full(penalties.shape, 1e-3)])
        return cls(np.linalg.inv(products).reshape(-1, len(each)), clusters.ravel())

    @property
    def n_groups(self) -> int:
        return len(self.precision) // self.precision.shape[1]

    def predict(self, Z: Floats, gaps: GapBatches) -> Floats:
        """New rows, with 0 in their gaps: each gap gets its mean given the row's known features."""
        return self._condition(Z, gaps, None)[..., : Z.shape[2]].clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)

    def leave_out(self, filled: Floats, weights: Floats, gaps: GapBatches, with_known: bool) -> LeftOut:
        """Predict the gaps of training rows, each without its weight in the model.

        Each known feature is predicted from the others too if asked, and else stays.
        """
        (_, n_rows, width), weights, in_sample = filled.shape, weights[..., None], filled
        diagonal = self._padded.diagonal(0, 1, 2)[:, None].repeat(n_rows, axis=1) if with_known else None
        fitted = self._condition(filled, gaps, diagonal)
        gradients = fitted @ self._padded
        leverages = (gradients * fitted) @ self._members
        factors = 1 / np.maximum(1 - weights * leverages, 1e-9)
        by_feature = factors if factors.shape[2] == 1 else factors @ self._members[:, :width].mT
        shifts = filled - fitted[..., :width]
        if diagonal is not None:
            gradients, precisions = gradients[..., :width] * ~gaps.is_gap, np.maximum(diagonal[..., :width], 1e-12)
            in_sample = filled - gradients / precisions
            shifts += gradients / (precisions + weights * by_feature * gradients**2)
        predictions = (filled - shifts * by_feature).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        return LeftOut(predictions, np.maximum(leverages * factors, 1e-12), in_sample)

    def regress(self, filled: Floats, group: int, hidden: Ints, target: int) -> Floats:
        """The group's feature `target` in each row, predicted from all but the `hidden` ones, which include it."""
        filled, rows = filled[group], self.precision[group * self.precision.shape[1] + hidden]
        slopes = np.linalg.solve(rows[:, hidden], 1.0 * (hidden == target)) @ rows
        return filled[:, target] - filled @ slopes[: filled.shape[1]] - slopes[filled.shape[1] :].sum()

    @cached_property
    def _padded(self) -> Floats:
        """With a feature of no weight between the features and the constants, for the batches' padding."""
        size, width = self.precision.shape[1], len(self.clusters) // self.n_groups
        sources = np.insert(np.arange(size), width, 0)
        padded = self.precision.reshape(-1, size, size).take(sources, axis=1).take(sources, axis=2)
        padded[:, width] = padded[:, :, width] = 0
        return padded

    @cached_property
    def _members(self) -> Floats:
        clusters = self.clusters.reshape(self.n_groups, -1)
        each = np.arange(-1, self.precision.shape[1] - clusters.shape[1])
        return 1.0 * (np.hstack([clusters, np.tile(each, (len(clusters), 1))])[..., None] == each[1:])

    def _condition(self, Z: Floats, gaps: GapBatches, diagonal: Floats | None) -> Floats:
        """The padded rows with their gaps at their means. `diagonal` becomes that of the known features' precision."""
        (n_groups, n_rows, width), side = Z.shape, self._padded.shape[2]
        fitted = np.ones((n_groups, n_rows, side))
        fitted[..., :width] = Z
        gradients, precision = fitted @ self._padded, self._padded.reshape(-1, side)
        for rows, positions in gaps.batches:
            cells, lines, size = rows * side + positions, rows // n_rows * side + positions, positions.shape[1]
            systems = precision.take((lines * side)[:, :, None] + positions[:, None])
            systems.reshape(len(rows), -1)[:, :: size + 1] += positions == width
            slopes = gradients.take(cells)[..., None]
            if diagonal is None:
                shifts = slopes / systems if size == 1 else np.linalg.solve(systems, slopes)
            else:
                inverses, links = 1 / systems if size == 1 else np.linalg.inv(systems), precision.take(lines, axis=0)
                shifts = inverses @ slopes
                diagonal.reshape(-1, side)[rows[:, 0]] -= np.einsum("rgf,rgf->rf", inverses @ links, links)
            fitted.ravel()[cells] -= shifts[..., 0]
        return fitted


def cross_products(filled: Floats, weights: Floats) -> Floats:
    """Of the features and a constant."""
    scaled = np.dstack([filled, np.ones(weights.shape)]) * np.sqrt(weights)[..., None]
    return scaled.mT @ scaled
