"""The spaces in which k-means may look for the groups. Each is linear in the features of a table's views."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ssac.constrained.constraints.supervision import Pairs
from ssac.core.matrices import TINY, column_moments, dense, reciprocal, select_columns, unit_rows
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.few_label.blocks import MeasureScaler
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.self_training import LinearScores
from ssac.learning.few_label.vector_view import PrincipalAxes

LEAST_SHARE = 0.05  # Of the largest. A view with less is left out of a space.
AXES_A_GROUP, LEAST_AXES = 4, 32
PRIOR_PAIRS = 6  # A column's own variance counts as this many pairs of each kind.
RELEVANCE_POWER = 0.75  # Of the ratio of a column's variance across cannot-links to that across must-links.
CHANCE_MARGIN = 1.1  # One shuffle gives the widest axis of chance to about this factor.
WHITENED_AXES = 16  # With more, must-links are too few to tell how they vary together.


@dataclass
class Space:
    """Coordinates for the rows of a `SpaceLearner`, and the weights that make them from some of the features."""

    name: str
    points: Matrix
    weights: dict[int, Matrix]

    def scores(self, on_points: Floats, intercept: Floats, features: Sequence[Matrix]) -> LinearScores:
        """Scores that are linear in the coordinates, as weights on the features."""
        weights = [np.zeros((rows.shape[1], len(intercept))) for rows in features]
        for place, own in self.weights.items():
            weights[place] = own @ on_points
        return LinearScores(weights, intercept)

    def whitened(self, pairs: Pairs) -> "Space":
        """Relevant component analysis: what varies across must-links counts less."""
        axes = main_axes(self.points, WHITENED_AXES)
        if not axes.size:
            return self
        links, space = pairs[pairs.must], self._turned(axes, self.name)
        offsets = (space.points[links.first] - space.points[links.second]) / np.sqrt(2)
        return space.sphered(offsets, "directions in which must-links agree")

    def sphered(self, offsets: Floats, name: str) -> "Space":
        """Such that these offsets within groups, with some round ones as a prior, are alike in every direction."""
        width = offsets.shape[1]
        n_prior = PRIOR_PAIRS + width
        scatter = offsets.T @ offsets + n_prior * self.points.var(axis=0).mean() * np.eye(width)
        values, vectors = np.linalg.eigh(scatter / (len(offsets) + n_prior))
        return self._turned(vectors / np.sqrt(values), name)

    def _turned(self, turn: Floats, name: str) -> "Space":
        return Space(name, self.points @ turn, {place: own @ turn for place, own in self.weights.items()})


@dataclass
class SpaceLearner:
    """`rows` are the table's sample, and those that are seeds or in a pair. `matrix` holds its plain columns."""

    table: Representation
    matrix: Matrix
    rows: Ints
    n_groups: int

    @cached_property
    def features(self) -> list[Matrix]:
        return self.table.features(self.rows, lazily=True)

    @cached_property
    def shares(self) -> Floats:
        """Of each view, relative to the largest."""
        shares = np.array(self.table.shares)[self.table.readings]
        return shares / shares.max()

    @cached_property
    def likely(self) -> list[int]:
        """The views of the main space."""
        return np.flatnonzero(self.shares**2 >= LEAST_SHARE).tolist()

    @cached_property
    def scalers(self) -> dict[int, MeasureScaler]:
        """Of the likely views that read ordinary columns."""
        views: list[Any] = self.table.views
        return {v: views[v].scaling.measures for v in self.likely if self.is_measured(v)}

    @cached_property
    def measured_columns(self) -> Ints:
        return np.unique([j for scaler in self.scalers.values() for j in scaler.columns]).astype(np.intp)

    @cached_property
    def measurements(self) -> Floats:
        """Those columns, unscaled."""
        return dense(select_columns(self.matrix[self.rows], self.measured_columns))

    @cached_property
    def whole(self) -> Space:
        """Every scaled column, on no axes. A rare word that a seed holds then still counts."""
        blocks = [sparse.eye_array(self.features[first].shape[1], format="csr") for first in self._firsts]
        return self._space("all columns", blocks, self._even_shares)

    @cached_property
    def main(self) -> Space:
        """Mainly the likeliest reading, so that a lone flag does not cut every group in two."""
        return self._space("the main columns", self._axes, self.shares**2)

    @cached_property
    def fixed(self) -> list[Space]:
        """Those that owe nothing to the pairs, the main one first."""
        # A view's second feature is its position in a graph of similar rows, which follows groups of any shape.
        steps = [min(1, len(view.variances) - 1) for view in self.table.views]
        blocks = [np.eye(self.features[first + step].shape[1]) for first, step in zip(self._firsts, steps, strict=True)]
        spaces = [self.main, self._space("a graph of similar rows", blocks, self.shares, steps)]
        if self._has_rivals:
            spaces.append(self._space("all columns", self._axes, self._even_shares))
        return spaces

    def learnt(self, pairs: Pairs) -> list[Space]:
        """A measurement, or an axis of other columns, counts as far as must-links agree on it more than others do."""
        blocks, gains = [], []
        for v, axes in enumerate(self._axes):
            rows, points = self.features[self._firsts[v]], self.coordinates(v)
            if self.is_measured(v):
                weights = _relevance(rows, pairs)
                blocks.append(weights[:, None] * main_axes(rows * weights, axes.shape[1]))
            else:
                blocks.append(axes * _relevance(points, pairs))
            gains.append(np.var(rows @ blocks[-1], axis=0).sum() / (points.var(axis=0).sum() + TINY))
        weighted = self._space(
            "columns weighted by the pairs", blocks, np.maximum(self._even_shares, self.shares) * np.array(gains)
        )
        return [weighted, weighted.whitened(pairs)]

    def coordinates(self, v: int) -> Floats:
        """On the main axes of a view."""
        return self.features[self._firsts[v]] @ self._axes[v]

    def is_noise(self, v: int, rng: np.random.Generator) -> bool:
        """Whether sparse columns have no wider axis than they do once each is shuffled (parallel analysis)."""
        if not sparse.issparse(rows := self.features[self._firsts[v]]) or not self._axes[v].size:
            return False
        cells, (n_rows, width) = sparse.coo_array(rows), rows.shape
        places = (rng.permutation(n_rows)[cells.row] + rng.integers(n_rows, size=width)[cells.col]) % n_rows
        shuffled = unit_rows(sparse.csr_array((cells.data, (places, cells.col)), cells.shape))
        return bool(self.coordinates(v)[:, 0].var() < CHANCE_MARGIN * np.var(shuffled @ main_axes(shuffled, 1)))

    def is_measured(self, v: int) -> bool:
        """Whether the view reads ordinary columns, each in its own unit."""
        rows = self.features[self._firsts[v]]
        return self.table.views[v].name == "measurements" and column_moments(rows)[1].sum() >= TINY

    @property
    def _even_shares(self) -> Floats:
        """The shares of the readings that are likely enough to count, drawn closer together."""
        return np.sqrt(self.shares) * (self.shares >= LEAST_SHARE)

    @property
    def _has_rivals(self) -> bool:
        """Whether a less likely reading is likely enough to count."""
        return bool(((self.shares >= LEAST_SHARE) & (self.shares < 1)).any())

    @cached_property
    def _firsts(self) -> list[int]:
        """The place of each view's first feature, which is its scaled columns."""
        return np.cumsum([0, *(len(view.variances) for view in self.table.views[:-1])]).tolist()

    @cached_property
    def _axes(self) -> list[Floats]:
        most = max(LEAST_AXES, AXES_A_GROUP * self.n_groups)
        return [main_axes(self.features[first], most) for first in self._firsts]

    def _space(self, name: str, blocks: list[Matrix], shares: Floats, steps: Sequence[int] | None = None) -> Space:
        """Each view's block gets its share of the variance."""
        places, weights, points = np.add(self._firsts, steps or 0).tolist(), {}, []
        kept = np.flatnonzero(shares >= LEAST_SHARE * shares.max()).tolist()
        width, start = 1 + sum(blocks[v].shape[1] for v in kept), 0
        for v in kept:
            own = self.features[places[v]] @ blocks[v]
            scale = np.sqrt(shares[v] * reciprocal(column_moments(own)[1].sum()))
            weights[places[v]] = scale * blocks[v] @ sparse.eye_array(own.shape[1], width, k=start, format="csr")
            points.append(scale * own)
            start += own.shape[1]
        points.append(np.zeros((len(self.rows), 1)))  # A space needs a column, even if no row differs from another.
        if any(map(sparse.issparse, points)):
            return Space(name, sparse.hstack(list(map(sparse.csr_array, points)), format="csr"), weights)
        return Space(name, np.hstack(points), weights)


def main_axes(rows: Matrix, most: int) -> Floats:
    """Columns of unit length: the directions in which the rows vary most. They have no gaps."""
    if column_moments(rows)[1].sum() < TINY:
        return np.zeros((rows.shape[1], 0))
    if sparse.issparse(rows):
        return PrincipalAxes.fit_sparse(rows, np.random.RandomState(0)).axes[:, :most]
    return PrincipalAxes.fit(rows).axes[:, :most]


def _relevance(points: Floats, pairs: Pairs) -> Floats:
    total, halved = points.var(axis=0), (points[pairs.first] - points[pairs.second]) ** 2 / 2
    within, between = (
        (halved[kind].sum(axis=0) + PRIOR_PAIRS * total) / (kind.sum() + PRIOR_PAIRS)
        for kind in (pairs.must, ~pairs.must)
    )
    return (between * reciprocal(within)) ** RELEVANCE_POWER
