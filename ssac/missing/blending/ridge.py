"""A joint linear model of some features, which predicts any of them from any others.

It is a Gaussian with a ridge on its covariance. A training row is always predicted as if the model had never
seen it, which the Sherman-Morrison identity gives without refitting. So its errors are validation errors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ssac.core.types import Bools, Floats, Ints

MOST_DEVIATIONS = 12.0  # Bounds a fill, so that a nearly singular model cannot give a wild one.
_CELLS_AT_ONCE = 1 << 18
# Rows with about as many gaps are solved together, padded to one of these sizes.
_SIZES = np.array([1, 2, 4, 6, 9, 12, 16, 20, 26, *range(32, 512, 8)])


class GapBatches:
    """The gaps of some rows, as batches of rows with the positions of their gaps. The padding is one past the last."""

    def __init__(self, is_gap: Bools) -> None:
        self.is_gap, self.batches = is_gap, list[tuple[Ints, Ints]]()
        counts, width = is_gap.sum(axis=1), is_gap.shape[1]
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
class GaussianRidge:
    """Features of different `clusters` are independent. Each cluster has a constant, which follows the features."""

    precision: Floats
    clusters: Ints

    @classmethod
    def of(cls, products: Floats, clusters: Ints, penalties: Floats) -> Self:
        """`products` is from `cross_products`, and `penalties` is by cluster."""
        width = len(clusters)
        if len(penalties) > 1:
            sources = np.minimum(np.arange(width + len(penalties)), width)
            owners = np.append(clusters, np.arange(len(penalties)))
            products = products[sources][:, sources] * (owners[:, None] == owners)
        # The constants stand for the means, which are not shrunk.
        ridge = np.diag(np.append(penalties[clusters], np.full(len(penalties), 1e-3)))
        return cls(np.linalg.inv(products + ridge), clusters)

    def predict(self, Z: Floats, gaps: GapBatches) -> Floats:
        """New rows, with 0 in their gaps: each gap gets its mean given the row's known features."""
        return self._condition(Z, gaps, None)[:, : Z.shape[1]].clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)

    def leave_out(self, filled: Floats, weights: Floats, gaps: GapBatches, with_known: bool) -> tuple[Floats, Floats]:
        """Training rows, each without its weight in the model: predictions of its gaps, and its squared distances.

        Each known feature is predicted from the others too if asked, and else stays.
        """
        width = filled.shape[1]
        diagonal = np.tile(self._padded.diagonal(), (len(filled), 1)) if with_known else None
        fitted = self._condition(filled, gaps, diagonal)
        gradients = fitted @ self._padded
        leverages = (gradients * fitted) @ self._members
        factors = 1 / np.maximum(1 - weights[:, None] * leverages, 1e-9)
        by_feature = factors if factors.shape[1] == 1 else factors[:, self.clusters]
        shifts = filled - fitted[:, :width]
        if diagonal is not None:
            gradients = gradients[:, :width]
            precisions = np.maximum(diagonal[:, :width] + weights[:, None] * by_feature * gradients**2, 1e-12)
            shifts += gradients / precisions * ~gaps.is_gap
        predictions = filled - shifts * by_feature
        return predictions.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS), np.maximum(leverages * factors, 1e-12)

    def regress(self, filled: Floats, hidden: Ints, target: int) -> Floats:
        """The feature `target` of each row, predicted from all but the `hidden` ones, which include it."""
        rows = self.precision[hidden]
        slopes = np.linalg.solve(rows[:, hidden], 1.0 * (hidden == target)) @ rows
        return filled[:, target] - filled @ slopes[: filled.shape[1]] - slopes[filled.shape[1] :].sum()

    @cached_property
    def _padded(self) -> Floats:
        """With a feature of no weight between the features and the constants, for the batches' padding."""
        kept = np.arange(len(self.precision))
        kept += kept >= len(self.clusters)
        padded = np.zeros((len(kept) + 1, len(kept) + 1))
        padded[kept[:, None], kept] = self.precision
        return padded

    @cached_property
    def _members(self) -> Floats:
        each = np.arange(len(self.precision) - len(self.clusters))
        return 1.0 * (np.concatenate([self.clusters, [-1], each])[:, None] == each)

    def _condition(self, Z: Floats, gaps: GapBatches, diagonal: Floats | None) -> Floats:
        """The padded rows with their gaps at their means. `diagonal` becomes that of the known features' precision."""
        precision, width = self._padded, Z.shape[1]
        fitted = np.ones((len(Z), len(precision)))
        fitted[:, :width] = Z
        gradients = fitted @ precision
        for rows, positions in gaps.batches:
            cells, size = rows * len(precision) + positions, positions.shape[1]
            systems = precision.take((positions * len(precision))[:, :, None] + positions[:, None])
            systems.reshape(len(rows), -1)[:, :: size + 1] += positions == width
            slopes = gradients.take(cells)[..., None]
            if diagonal is None:
                shifts = slopes / systems if size == 1 else np.linalg.solve(systems, slopes)
            else:
                inverses, links = 1 / systems if size == 1 else np.linalg.inv(systems), precision[positions]
                shifts = inverses @ slopes
                diagonal[rows[:, 0]] -= np.einsum("rgf,rgf->rf", inverses @ links, links)
            fitted.ravel()[cells] -= shifts[..., 0]
        return fitted


def cross_products(filled: Floats, weights: Floats) -> Floats:
    """Of the features and a constant."""
    scaled = np.column_stack([filled, np.ones(len(filled))]) * np.sqrt(weights)[:, None]
    return scaled.T @ scaled
