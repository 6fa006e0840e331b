"""The first centres."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ssac.constrained.constraints.graph import ConstraintGraph
from ssac.constrained.constraints.supervision import Pairs, Supervision
from ssac.constrained.engine import ward
from ssac.constrained.engine.cluster_sums import ClusterSums
from ssac.constrained.engine.metrics import SquaredEuclidean, squared_norms
from ssac.constrained.engine.points import Points
from ssac.core.compiled import compiled
from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints

# Several pieces for each cluster, so that few pieces straddle two clusters.
PIECES_PER_CLUSTER = 6
MAX_SPARE_PIECES = 200  # Merging is quadratic in the pieces.
SAMPLE_ROWS = 4000  # The start sees a sample of the rows and pairs, so its cost does not grow with the table.


def initial_centers(
    points: Points, supervision: Supervision, k: int, metric: SquaredEuclidean, rng: np.random.Generator
) -> Floats:
    """The centre of each class's seeds, in class order, and then centres for the clusters with no seed."""
    seeds = supervision.seeds if supervision.n_classes else _implied_seeds(supervision.pairs, len(points), k)
    if seeds is None:
        return _unseeded_centers(points, supervision, k, metric, rng)
    rows = (seeds >= 0).nonzero()[0]
    seeded = metric.centers(ClusterSums(points[rows], supervision.n_classes or k).update(seeds[rows]))
    if len(seeded) == k:
        return seeded
    found = _unseeded_centers(points, supervision, k, metric, rng)
    taken = linear_sum_assignment(metric.costs(Points(seeded, None, points.mean, points.variance), found))[1]
    return np.concatenate([seeded, np.delete(found, taken, axis=0)])


def _implied_seeds(pairs: Pairs, n_rows: int, k: int) -> Ints | None:
    """Seeds, if the `k` largest must-link groups have cannot-links between every two, as after `ask_pairs`."""
    cannot_links = pairs[~pairs.must]
    if not len(cannot_links) or len(cannot_links) < k * (k - 1) // 2:
        return None
    groups = ConstraintGraph(pairs[pairs.must], n_rows).component
    cannot_links, sizes = cannot_links.between(groups), np.bincount(groups)
    degree = np.bincount(np.concatenate([cannot_links.first, cannot_links.second]), minlength=len(sizes))
    # Of the groups that have a cannot-link, the largest. The number of cannot-links breaks ties.
    largest = (np.where(degree > 0, -sizes, 0) - degree / (2 * len(cannot_links) + 1)).argsort(kind="stable")[:k]
    place = np.full(len(sizes), -1)
    place[largest] = np.arange(len(largest))
    apart = np.zeros((k + 1, k + 1), bool)  # The last line and column take the other groups.
    apart[place[cannot_links.first], place[cannot_links.second]] = True
    return place[groups] if ((apart | apart.T)[:k, :k] != np.eye(k)).all() else None


def _unseeded_centers(
    points: Points, supervision: Supervision, k: int, metric: SquaredEuclidean, rng: np.random.Generator
) -> Floats:
    """Cut the rows into more pieces than clusters, and merge the pieces as the data and constraints suggest.

    Every constraint then counts in the start, and one wrong constraint counts little.
    """
    pairs = supervision.all_as_pairs()
    if len(points) > (size := max(SAMPLE_ROWS, 10 * k)):
        pairs = pairs[rng.permutation(len(pairs))[:SAMPLE_ROWS]]
        rows = np.unique(np.concatenate([rng.choice(len(points), size, replace=False), pairs.first, pairs.second]))
        points, pairs = points[rows], pairs.within(rows, len(points))
    sums = _partition(points, min(PIECES_PER_CLUSTER * k, k + MAX_SPARE_PIECES), metric, rng)
    centers = metric.whiten(sums.means() - points.mean)
    penalties = pairs.weight * 2 * metric.variance(points)
    children = ward.merge(centers, np.maximum(sums.sizes, 1e-9), pairs.between(sums.labels), penalties)
    return metric.centers(ClusterSums(points, k).update(ward.cut(children, k)[sums.labels]))


def _partition(points: Points, count: int, metric: SquaredEuclidean, rng: np.random.Generator) -> ClusterSums:
    """Group the rows around some drawn evenly, and as many again drawn far from those."""
    X = metric.whiten(points.centred())
    norms, n_rows = squared_norms(X), len(points)
    labels, distance = np.zeros(n_rows, np.intp), np.full(n_rows, np.inf)
    drawn, count = 0, min(count, n_rows)
    for total in ((count + 1) // 2, count):
        # The largest of weight / Exp(1) are a weighted draw without replacement.
        keys = rng.standard_exponential(n_rows) / ((distance + 1e-300) if drawn else 1)
        rows = keys.argsort()[: total - drawn]
        _assign_to_drawn(X @ dense(X[rows]).T, norms, rows, drawn, labels, distance)
        drawn = total
    sums = ClusterSums(points, count).update(labels)
    return sums.update(metric.nearest(points, sums.means()))


@compiled
def _assign_to_drawn(products: Floats, norms: Floats, drawn: Ints, first: int, labels: Ints, distance: Floats) -> None:
    """Move each row to a newly drawn one, numbered from `first`, if that is nearer than its own."""
    for i in range(len(labels)):
        for c in range(len(drawn)):
            squared = max(norms[i] + norms[drawn[c]] - 2 * products[i, c], 0.0)
            if squared < distance[i]:
                labels[i], distance[i] = first + c, squared
