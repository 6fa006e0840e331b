"""The assign-and-update loop that every k-means here shares."""

from dataclasses import dataclass

import numpy as np

from ssac.constrained.engine.assignment import AssignmentRule
from ssac.constrained.engine.cluster_sums import ClusterSums
from ssac.constrained.engine.initialisation import initial_centers
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.types import Floats, Ints


@dataclass
class KMeansRun:
    labels: Ints
    centers: Floats
    metric: SquaredEuclidean
    n_iter: int
    termination: str

    def objective(self, points: Points, rule: AssignmentRule) -> float:
        projected = self.metric.project(points)
        distortion = self.metric.distortion(projected, self.centers, self.labels)
        return distortion + rule.penalty(self.metric, projected, self.labels)


def run_kmeans(
    points: Points,
    k: int,
    metric: SquaredEuclidean,
    rule: AssignmentRule,
    rng: np.random.Generator,
    max_iter: int = 300,
    tol: float = 1e-4,
    start: Floats | None = None,
) -> KMeansRun:
    """Assign rows and move centres in turn. Ends on an assignment, so that free rows agree with `predict`."""
    projected = metric.project(points)
    centers = initial_centers(projected, rule.supervision, k, metric, rng) if start is None else start
    sums, old, converged = ClusterSums(projected, k), None, False
    rule.prepare(metric, projected)
    for n_iter in range(1, max_iter + 1):
        labels, costs = metric.assign(projected, centers, rule.rows)
        rule.apply(costs, labels, old)
        n_moved = sums.update(labels).n_moved
        if sums.has_empty:
            sums.update(labels := _fill_empty(sums, centers, metric, rule.groups))
            n_moved = int((labels != old).sum())
        converged = converged or not n_moved
        if converged or n_iter == max_iter:
            break
        if metric.learns:
            metric.learn(sums, rule.supervision.pairs)
            if (projected := metric.project(points)) is not sums.points:
                sums = ClusterSums(projected, k).update(labels)
            rule.prepare(metric, projected)
        moved = metric.centers(sums)
        converged = metric.center_shift(moved - centers, projected) < tol
        centers, old = moved, labels
    return KMeansRun(labels, centers, metric, n_iter, "converged" if converged else "max_iter")


def _fill_empty(sums: ClusterSums, centers: Floats, metric: SquaredEuclidean, groups: Ints) -> Ints:
    """Give each empty cluster the group of the worst-fitting row. A group alone breaks no hard constraint."""
    labels, sizes, group_sizes = sums.labels.copy(), sums.sizes.copy(), np.bincount(groups)
    distances = metric.distances(sums.points, centers, labels)
    distances[distances < 1e-20 * metric.mean_distance(sums.points)] = 0
    for empty in (sizes == 0).nonzero()[0]:
        distances[group_sizes[groups] == sizes[labels]] = 0
        if not distances[row := distances.argmax()]:
            break  # Only copies of other centres are left.
        sizes[labels[row]] -= group_sizes[groups[row]]
        sizes[empty] = group_sizes[groups[row]]
        labels[groups == groups[row]] = empty
    return labels
