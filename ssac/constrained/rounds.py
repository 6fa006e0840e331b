"""The assign-and-update loop that every k-means here shares."""

from dataclasses import dataclass

import numpy as np

from ssac.constrained.geometry import Euclidean
from ssac.constrained.points import Points
from ssac.constrained.rules import Rule
from ssac.constrained.start import first_centers
from ssac.constrained.tally import Tally
from ssac.core.types import Floats, Ints


@dataclass
class Clustering:
    labels: Ints
    centers: Floats
    geometry: Euclidean
    n_iter: int
    ending: str

    def objective(self, points: Points, rule: Rule) -> float:
        placed = self.geometry.place(points)
        distortion = self.geometry.distortion(placed, self.centers, self.labels)
        return distortion + rule.penalty(self.geometry, placed, self.labels)


def alternate(
    points: Points,
    k: int,
    geometry: Euclidean,
    rule: Rule,
    rng: np.random.Generator,
    max_iter: int = 300,
    tol: float = 1e-4,
) -> Clustering:
    """Assign rows and move centres in turn. Ends on an assignment, so that free rows agree with `predict`."""
    placed = geometry.place(points)
    centers = first_centers(placed, rule.known, k, geometry, rng)
    tally, old, settled = Tally(placed, k), None, False
    rule.bind(geometry, placed)
    for n_iter in range(1, max_iter + 1):
        labels, costs = geometry.assign(placed, centers, rule.rows)
        rule.apply(costs, labels, old)
        n_moved = tally.move_to(labels).n_moved
        if tally.has_empty:
            tally.move_to(labels := _fill_empty(tally, centers, geometry, rule.groups))
            n_moved = int((labels != old).sum())
        settled = settled or not n_moved
        if settled or n_iter == max_iter:
            break
        if geometry.learns:
            geometry.learn(tally, rule.known.pairs)
            if (placed := geometry.place(points)) is not tally.points:
                tally = Tally(placed, k).move_to(labels)
            rule.bind(geometry, placed)
        moved = geometry.centers(tally)
        settled = geometry.shift(moved - centers, placed) < tol
        centers, old = moved, labels
    return Clustering(labels, centers, geometry, n_iter, "converged" if settled else "max_iter")


def _fill_empty(tally: Tally, centers: Floats, geometry: Euclidean, groups: Ints) -> Ints:
    """Give each empty cluster the group of the worst-fitting row. A group alone breaks no hard constraint."""
    labels, sizes, group_sizes = tally.labels.copy(), tally.sizes.copy(), np.bincount(groups)
    distances = geometry.distances(tally.points, centers, labels)
    distances[distances < 1e-20 * geometry.unit(tally.points)] = 0
    for empty in (sizes == 0).nonzero()[0]:
        distances[group_sizes[groups] == sizes[labels]] = 0
        if not distances[row := distances.argmax()]:
            break  # Only copies of other centres are left.
        sizes[labels[row]] -= group_sizes[groups[row]]
        sizes[empty] = group_sizes[groups[row]]
        labels[groups == groups[row]] = empty
    return labels
