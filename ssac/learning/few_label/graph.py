"""A small graph of anchor points, along which labels spread to the rows near them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import TINY, leading_eigenpairs, reciprocal, squared_lengths, unit_rows
from ssac.core.types import Floats, Matrix

# These bound the cost of each row: the anchors searched, its links, and the eigenvectors that give its position.
MOST_ANCHORS, NEIGHBOURS, MOST_MODES = 256, 6, 48
STOP_CHANCE = 0.01  # That a random walk along the graph stops at each step.
ROWS_IN_CACHE = 512  # Their products with the anchors take 1 MB.
SPHERE_HEIGHT = 0.5  # Above the points: their angles are taken from there.


@dataclass
class AnchorGraph:
    """Anchors among the rows' coordinates. Two with like `positions` are joined by many short paths."""

    anchors: Floats
    positions: Floats

    @classmethod
    def among(cls, points: Floats, n_anchors: int, random: np.random.RandomState) -> Self:
        """Anchors among `points`, whose mean squared length is about 1, with no positions yet."""
        return cls(_anchors(_on_sphere(points), n_anchors, random), np.zeros((0, 0)))

    @classmethod
    def spectral(cls, points: Floats, detail: float, random: np.random.RandomState) -> tuple[Self, Matrix]:
        """With positions from the slowest modes of a random walk. `detail` multiplies anchors, modes and steps."""
        graph = cls.among(points, int(MOST_ANCHORS * detail), random)
        links = graph.links(points)
        degrees = links.sum(axis=0)
        scale = reciprocal(np.sqrt(degrees))
        walk = (links.T @ links).toarray() * np.outer(scale, scale)
        walk -= np.sqrt(np.outer(degrees, degrees)) / degrees.sum()  # The constant mode parts no rows.
        values, vectors = leading_eigenpairs(walk, int(MOST_MODES * detail))
        graph.positions = unit_rows(vectors / (1 + STOP_CHANCE / detail - values))
        return graph, links

    def links(self, points: Floats, n_neighbours: int | None = None) -> Matrix:
        """Rows by anchors: weights that sum to one, and fall to zero at the first anchor left out."""
        # A graph has more anchors to tell more classes apart, and fewer links then cross between them.
        n_neighbours = n_neighbours or round(NEIGHBOURS / np.sqrt(max(1, len(self.anchors) / MOST_ANCHORS)))
        count = min(n_neighbours + 1, len(self.anchors))
        nearest, cosines = _nearest(_on_sphere(points), self.anchors, count)
        distances = np.sqrt(np.maximum(1 - cosines, 0) + TINY)
        weights = np.sqrt(distances[:, -1:] - distances + 1e-4) - 1e-2 + TINY
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(0, weights.size + 1, count)
        return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), (len(points), len(self.anchors)))


def _on_sphere(points: Floats) -> Floats:
    """Far points then differ by their angle, and those near the centre by their distance."""
    lifted = np.column_stack([points, np.full(len(points), SPHERE_HEIGHT)])
    lifted /= np.sqrt(squared_lengths(lifted))[:, None]
    return lifted


def _anchors(points: Floats, most: int, random: np.random.RandomState) -> Floats:
    """Distinct points drawn at random, each moved to the mean of those nearest to it."""
    drawn = points[random.permutation(len(points))[: 2 * most]]
    drawn = drawn[~np.triu(drawn @ drawn.T > 1 - TINY, 1).any(axis=0)][:most]
    nearest = _nearest(points, drawn, 1)[0].ravel()
    return unit_rows(sparse_one_hot(nearest, nearest.max() + 1).T @ points)


def _nearest(points: Floats, anchors: Floats, count: int) -> tuple[np.ndarray, Floats]:
    """Repeated maxima over a chunk that stays in the cache beat a partial sort."""
    nearest, cosines = np.empty((len(points), count), dtype=np.int32), np.empty((len(points), count))
    for start in range(0, len(points), ROWS_IN_CACHE):
        chunk = slice(start, start + ROWS_IN_CACHE)
        table = points[chunk] @ anchors.T
        cells, offsets = table.ravel(), np.arange(0, table.size, len(anchors))
        for rank in range(count):
            nearest[chunk, rank] = best = table.argmax(axis=1)
            best += offsets
            cosines[chunk, rank] = cells[best]
            cells[best] = -np.inf
    return nearest, cosines
