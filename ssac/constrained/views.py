"""The columns that each member of the ensemble sees."""

import numpy as np

from ssac.attributes.linkage import ATTRIBUTES_PER_CLUSTER
from ssac.constrained.points import Points
from ssac.core.types import Floats, Ints
from ssac.learning.attribute_clusterer import AttributeClusterer

WIDE = 100
MAX_ATTRIBUTE_CLUSTERS = 100


def draw_views(points: Points, kind: str, count: int, rng: np.random.Generator) -> list[Ints | None]:
    """One view for each member, of half the columns that vary. None stands for all columns."""
    varying = points.variance.nonzero()[0]
    if kind == "all" or len(varying) <= WIDE:
        return [None] * count
    if kind == "random":
        return [np.sort(rng.permutation(varying)[: len(varying) // 2]) for _ in range(count)]
    n_clusters = min(len(varying) // ATTRIBUTES_PER_CLUSTER, MAX_ATTRIBUTE_CLUSTERS)
    clusters = AttributeClusterer(n_clusters).fit(points.values).labels_[varying]
    return [np.sort(varying[_half_of_each(clusters, points.variance[varying], rng)]) for _ in range(count)]


def _half_of_each(clusters: Ints, variance: Floats, rng: np.random.Generator) -> Ints:
    """Draw half of each cluster, in proportion to variance: that is a column's share of the distance."""
    order = np.lexsort((np.log(rng.standard_exponential(len(clusters))) - np.log(variance), clusters))
    in_order = clusters[order]
    starts, ends = in_order.searchsorted(in_order), in_order.searchsorted(in_order, "right")
    return order[2 * np.arange(len(order)) < starts + ends]
