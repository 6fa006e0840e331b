"""The first centres."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ssac.constrained import ward
from ssac.constrained.geometry import Euclidean
from ssac.constrained.graph import Graph
from ssac.constrained.points import Points
from ssac.constrained.products import squared_lengths
from ssac.constrained.supervision import Pairs, Supervision
from ssac.constrained.tally import Tally
from ssac.core.columns import dense
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

PIECES_PER_CLUSTER = 6
MAX_SPARE_PIECES = 200
SAMPLE_ROWS = 4000


def first_centers(points: Points, known: Supervision, k: int, geometry: Euclidean, rng: np.random.Generator) -> Floats:
    """The centre of each class's seeds, in class order, and then centres for the clusters with no seed."""
    seeds = known.seeds if known.n_classes else _implied_seeds(known.pairs, len(points), k)
    if seeds is None:
        return _discover(points, known, k, geometry, rng)
    rows = (seeds >= 0).nonzero()[0]
    seeded = geometry.centers(Tally(points[rows], known.n_classes or k).move_to(seeds[rows]))
    if len(seeded) == k:
        return seeded
    found = _discover(points, known, k, geometry, rng)
    taken = linear_sum_assignment(geometry.costs(Points(seeded, None, points.mean, points.variance), found))[1]
    return np.concatenate([seeded, np.delete(found, taken, axis=0)])


def _implied_seeds(pairs: Pairs, n_rows: int, k: int) -> Ints | None:
    """Seeds, if the `k` largest must-link groups are all barred from each other, as after `ask_pairs`."""
    bars = pairs[~pairs.must]
    if not len(bars) or len(bars) < k * (k - 1) // 2:
        return None
    groups = Graph(pairs[pairs.must], n_rows).component
    bars, sizes = bars.between(groups), np.bincount(groups)
    barred = np.bincount(np.concatenate([bars.first, bars.second]), minlength=len(sizes))
    largest = (-sizes * (barred > 0) - barred / (2 * len(bars) + 1)).argsort()[:k]
    place = np.full(len(sizes), -1)
    place[largest] = np.arange(len(largest))
    apart = np.zeros((k + 1, k + 1), bool)  # The last line and column take the other groups.
    apart[place[bars.first], place[bars.second]] = True
    return place[groups] if ((apart | apart.T)[:k, :k] != np.eye(k)).all() else None


def _discover(points: Points, known: Supervision, k: int, geometry: Euclidean, rng: np.random.Generator) -> Floats:
    """Cut the rows into more pieces than clusters, and merge the pieces as the data and constraints suggest.

    Every constraint then has a say in the start, and one wrong constraint has little.
    """
    pairs = known.all_as_pairs()
    if len(points) > (size := max(SAMPLE_ROWS, 10 * k)):
        pairs = pairs[rng.permutation(len(pairs))[:SAMPLE_ROWS]]
        rows = np.unique(np.concatenate([rng.choice(len(points), size, replace=False), pairs.first, pairs.second]))
        position = np.empty(len(points), np.intp)
        position[rows] = np.arange(len(rows))
        points, pairs = points[rows], pairs.between(position)
    tally = _pieces(points, min(PIECES_PER_CLUSTER * k, k + MAX_SPARE_PIECES), geometry, rng)
    centers = geometry.stretch(tally.means() - points.mean)
    prices = pairs.weight * 2 * geometry.variance(points)
    children = ward.merge(centers, np.maximum(tally.sizes, 1e-9), pairs.between(tally.labels), prices)
    return geometry.centers(Tally(points, k).move_to(ward.cut(children, k)[tally.labels]))


def _pieces(points: Points, count: int, geometry: Euclidean, rng: np.random.Generator) -> Tally:
    """Group the rows around some drawn evenly, and as many again drawn far from those."""
    X = geometry.stretch(points.centred())
    norms, n_rows = squared_lengths(X), len(points)
    labels, distance = np.zeros(n_rows, np.intp), np.full(n_rows, np.inf)
    drawn, count = 0, min(count, n_rows)
    for total in ((count + 1) // 2, count):
        # The largest of weight / Exp(1) are a weighted draw without replacement.
        keys = rng.standard_exponential(n_rows) / ((distance + 1e-300) if drawn else 1)
        rows = keys.argsort()[: total - drawn]
        _claim_rows(X @ dense(X[rows]).T, norms, rows, drawn, labels, distance)
        drawn = total
    tally = Tally(points, count).move_to(labels)
    return tally.move_to(geometry.nearest(points, tally.means()))


@compiled
def _claim_rows(products: Floats, norms: Floats, drawn: Ints, first: int, labels: Ints, distance: Floats) -> None:
    """Move each row to a newly drawn one, numbered from `first`, if that is nearer than its own."""
    for i in range(len(labels)):
        for c in range(len(drawn)):
            squared = max(norms[i] + norms[drawn[c]] - 2 * products[i, c], 0.0)
            if squared < distance[i]:
                labels[i], distance[i] = first + c, squared
