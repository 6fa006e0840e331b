"""How the rows that are seeds or in a pair get their clusters. All other rows go to the nearest centre."""

import numpy as np

from ssac.constrained.constraints.colouring import repair
from ssac.constrained.constraints.conflicts import contradiction, too_few_groups
from ssac.constrained.constraints.graph import ConstraintGraph
from ssac.constrained.constraints.supervision import Supervision
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import Points
from ssac.core.indicators import sparse_one_hot
from ssac.core.types import Floats, Ints


class AssignmentRule:
    """Leaves every row at its nearest centre."""

    def __init__(self, supervision: Supervision) -> None:
        self.supervision = supervision
        self.rows: Ints = np.empty(0, np.intp)
        # The rows of a group move as one.
        self.groups: Ints = np.arange(len(supervision.seeds))

    def prepare(self, metric: SquaredEuclidean, points: Points) -> None:
        """Note what holds until the metric changes."""

    def apply(self, costs: Floats, labels: Ints, old: Ints | None) -> None:
        """Amend `labels`, given the `costs` of `rows`. `old` holds those of the round before."""

    def penalty(self, metric: SquaredEuclidean, points: Points, labels: Ints) -> float:
        """The constraints' part of the objective."""
        return 0.0


class SoftConstraints(AssignmentRule):
    """A constraint may be broken, and a seed may leave its class, for a penalty."""

    def __init__(self, supervision: Supervision, weight: float) -> None:
        super().__init__(supervision if weight == 1 else supervision.reweighted(supervision.pairs.weight * weight))
        self.weight, self.rows = weight, self.supervision.rows()
        self.graph = ConstraintGraph(self.supervision.pairs.within(self.rows, len(supervision.seeds)), len(self.rows))
        self.seeded = (supervision.seeds[self.rows] >= 0).nonzero()[0]

    def prepare(self, metric: SquaredEuclidean, points: Points) -> None:
        pairs = self.supervision.pairs
        self.pair_costs = pairs.signed(metric.penalties(points, pairs))
        self.seed_penalty = self.weight * metric.mean_distance(points)

    def apply(self, costs: Floats, labels: Ints, old: Ints | None) -> None:
        if not len(self.rows):
            return
        if len(self.seeded):
            costs[self.seeded, self.supervision.seeds[self.rows[self.seeded]]] -= self.seed_penalty
        labels[self.rows] = self.graph.min_cost_labels(costs, self.pair_costs, None if old is None else old[self.rows])

    def penalty(self, metric: SquaredEuclidean, points: Points, labels: Ints) -> float:
        pairs, seeds = self.supervision.pairs, self.supervision.seeds
        n_moved_seeds = np.count_nonzero((seeds >= 0) & (seeds != labels))
        broken = metric.penalties(points, pairs[pairs.broken(labels)]).sum()
        return float(broken + n_moved_seeds * self.weight * metric.mean_distance(points))


class HardConstraints(AssignmentRule):
    """No constraint is ever broken. Must-links make groups, and cannot-links a graph to colour."""

    def __init__(self, supervision: Supervision, n_clusters: int, rng: np.random.Generator) -> None:
        super().__init__(supervision)
        self.rng = rng
        pairs = supervision.all_as_pairs()
        must_links, cannot_links = ConstraintGraph(pairs[pairs.must], len(supervision.seeds)), pairs[~pairs.must]
        self.groups = must_links.component
        if len(inside := cannot_links[cannot_links.broken(self.groups)]):
            raise contradiction(must_links, inside.first[0], inside.second[0], supervision.seeds)
        if (n_groups := int(self.groups.max()) + 1) < n_clusters:
            raise too_few_groups(n_groups, n_clusters)
        self.rows = supervision.rows()
        _, firsts, self.node_of_row = np.unique(self.groups[self.rows], return_index=True, return_inverse=True)
        self.representatives, n_nodes = self.rows[firsts], len(firsts)
        self.members = sparse_one_hot(self.node_of_row, n_nodes).T
        edges = cannot_links.within(self.rows, len(supervision.seeds)).between(self.node_of_row)
        keys = np.minimum(edges.first, edges.second) * n_nodes + np.maximum(edges.first, edges.second)
        self.graph = ConstraintGraph(edges[np.unique(keys, return_index=True)[1]], n_nodes)

    def apply(self, costs: Floats, labels: Ints, old: Ints | None) -> None:
        if not len(self.rows):
            return
        costs = self.members @ costs
        # Dearer than any saving, so that a proper colouring never gives way to an improper one.
        prohibitive = np.full(len(self.graph.pairs), 2 * np.ptp(costs, axis=1).sum() or 1.0)
        colours = self.graph.min_cost_labels(costs, prohibitive, None if old is None else old[self.representatives])
        if self.graph.pairs.broken(colours).any():
            colours = repair(self.graph, colours, costs, self.representatives, self.rng)
        labels[self.rows] = colours[self.node_of_row]
