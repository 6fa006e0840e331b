"""Views made from attribute clusters (thesis section 4.1.2)."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.relevance import Ranking
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

USEFUL_RELEVANCE = 0.2  # The thesis's threshold.


class View(NamedTuple):
    """The columns that one voter sees, and its share of the vote."""

    columns: Ints
    weight: float


def build_views(clusters: Ints, ranking: Ranking, threshold: float = USEFUL_RELEVANCE) -> list[View]:
    """View j takes each cluster's j-th best column, or its best if it has fewer. Cluster -1 takes no part.

    Views whose mean relevance is under `threshold` are dropped, but the best two always stay. Weights are
    proportional to mean relevance, or equal if that is zero throughout.
    """
    table, relevance = _all_views(clusters, ranking.order, ranking.relevance)
    best = (-relevance).argsort(kind="stable")[: max(2, np.count_nonzero(relevance >= threshold))]
    total = relevance[best].sum()
    return [View(table[v], relevance[v] / total if total else 1 / len(best)) for v in best.tolist()]


@compiled
def _all_views(clusters: Ints, order: Ints, relevance: Floats) -> tuple[Ints, Floats]:
    """Every possible view, as a table of views by clusters, and the mean relevance of each."""
    n_clusters = n_views = 0
    sizes = np.zeros(len(clusters), dtype=np.intp)
    for cluster in clusters:
        if cluster >= 0:
            sizes[cluster] += 1
            n_clusters, n_views = max(n_clusters, cluster + 1), max(n_views, sizes[cluster])
    table, means = np.empty((n_views, n_clusters), dtype=np.intp), np.zeros(n_views)
    sizes[:] = 0
    for column in order:
        cluster = clusters[column]
        if cluster >= 0:
            for view in range(sizes[cluster], sizes[cluster] + 1 if sizes[cluster] else n_views):
                table[view, cluster] = column
            sizes[cluster] += 1
    for view in range(n_views):
        for column in table[view]:
            means[view] += relevance[column] / n_clusters
    return table, means
