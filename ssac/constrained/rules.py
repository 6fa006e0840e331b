"""How the rows that are seeds or in a pair get their clusters. All other rows go to the nearest centre."""

import numpy as np
from scipy import sparse

from ssac.constrained.colouring import repair
from ssac.constrained.conflicts import contradiction, too_few_groups
from ssac.constrained.geometry import Euclidean
from ssac.constrained.graph import Graph
from ssac.constrained.points import Points
from ssac.constrained.supervision import Supervision
from ssac.core.types import Floats, Ints


class Rule:
    """Leaves every row at its nearest centre."""

    def __init__(self, known: Supervision, weight: float = 1.0) -> None:
        self.known = known if weight == 1 else known.reweighted(known.pairs.weight * weight)
        self.weight = weight
        self.rows: Ints = np.empty(0, np.intp)
        # The rows of a group move as one.
        self.groups: Ints = np.arange(len(known.seeds))

    def bind(self, geometry: Euclidean, points: Points) -> None:
        """Note what holds until the metric changes."""

    def apply(self, costs: Floats, labels: Ints, old: Ints | None) -> None:
        """Amend `labels`, given the `costs` of `rows`. `old` holds those of the round before."""

    def penalty(self, geometry: Euclidean, points: Points, labels: Ints) -> float:
        """The constraints' part of the objective."""
        return 0.0


class Penalties(Rule):
    """A constraint may be broken, and a seed may leave its class, at a price."""

    def __init__(self, known: Supervision, weight: float) -> None:
        super().__init__(known, weight)
        self.rows = self.known.rows()
        node = np.empty(len(known.seeds), np.intp)
        node[self.rows] = np.arange(len(self.rows))
        self.graph = Graph(self.known.pairs.between(node), len(self.rows))
        self.seeded = (known.seeds[self.rows] >= 0).nonzero()[0]

    def bind(self, geometry: Euclidean, points: Points) -> None:
        self.together = self.known.pairs.signed(geometry.prices(points, self.known.pairs))
        self.seed_price = self.weight * geometry.unit(points)

    def apply(self, costs: Floats, labels: Ints, old: Ints | None) -> None:
        if not len(self.rows):
            return
        if len(self.seeded):
            costs[self.seeded, self.known.seeds[self.rows[self.seeded]]] -= self.seed_price
        labels[self.rows] = self.graph.cheapest(costs, self.together, None if old is None else old[self.rows])

    def penalty(self, geometry: Euclidean, points: Points, labels: Ints) -> float:
        pairs, seeds = self.known.pairs, self.known.seeds
        strays = np.count_nonzero((seeds >= 0) & (seeds != labels))
        broken = geometry.prices(points, pairs[pairs.broken(labels)]).sum()
        return float(broken + strays * self.weight * geometry.unit(points))


class Guarantees(Rule):
    """No constraint is ever broken. Must-links make groups, and cannot-links a graph to colour."""

    def __init__(self, known: Supervision, n_clusters: int, rng: np.random.Generator) -> None:
        super().__init__(known)
        self.rng = rng
        pairs = known.all_as_pairs()
        links, bars = Graph(pairs[pairs.must], len(known.seeds)), pairs[~pairs.must]
        self.groups = links.component
        if len(inside := bars[bars.broken(self.groups)]):
            raise contradiction(links, inside.first[0], inside.second[0], known.seeds)
        if (n_groups := int(self.groups.max()) + 1) < n_clusters:
            raise too_few_groups(n_groups, n_clusters)
        self.rows = known.rows()
        _, heads, self.node_of_row = np.unique(self.groups[self.rows], return_index=True, return_inverse=True)
        self.heads = self.rows[heads]
        ones, starts = np.ones(len(self.rows)), np.arange(len(self.rows) + 1)
        self.members = sparse.csc_array((ones, self.node_of_row, starts), (len(heads), len(self.rows)))
        node = np.empty(len(known.seeds), np.intp)
        node[self.rows] = self.node_of_row
        bars = bars.between(node)
        ends = np.minimum(bars.first, bars.second) * len(heads) + np.maximum(bars.first, bars.second)
        self.graph = Graph(bars[np.unique(ends, return_index=True)[1]], len(heads))

    def apply(self, costs: Floats, labels: Ints, old: Ints | None) -> None:
        if not len(self.rows):
            return
        costs = self.members @ costs
        # Dearer than any saving, so that a sound colouring never gives way to an unsound one.
        prohibitive = np.full(len(self.graph.pairs), 2 * np.ptp(costs, axis=1).sum() or 1.0)
        colours = self.graph.cheapest(costs, prohibitive, None if old is None else old[self.heads])
        if self.graph.pairs.broken(colours).any():
            colours = repair(self.graph, colours, costs, self.heads, self.rng)
        labels[self.rows] = colours[self.node_of_row]
