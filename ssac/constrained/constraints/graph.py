"""The graph of constraints, and the labelling of its nodes at least cost."""

import numpy as np

from ssac.constrained.constraints.supervision import Pairs
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints

MESSAGE_SWEEPS = 3  # Towards the roots, away and back: enough to be exact on a tree.
MAX_ICM_SWEEPS = 20  # Only a bound on the time: the sweeps end as soon as no node moves.


class ConstraintGraph:
    """Adjacency lists. Pair `e` has two arcs: `2e` leaves its first node, and `2e + 1` its second."""

    def __init__(self, pairs: Pairs, n_nodes: int) -> None:
        self.pairs = pairs
        self.starts, self.arcs, self.ends = _adjacency(pairs.first, pairs.second, n_nodes)
        self.order, self.component, self.parent = _breadth_first(self.starts, self.ends)

    def neighbours(self, node: int) -> Ints:
        return self.ends[self.starts[node] : self.starts[node + 1]]

    def min_cost_labels(self, costs: Floats, pair_costs: Floats, previous: Ints | None) -> Ints:
        """Label the nodes for the least sum of `costs[node, label]` and `pair_costs[pair]` of alike pairs.

        Min-sum message passing is exact where the graph has no cycle, and moves linked rows as one, which
        row-by-row assignment cannot. No component ends up dearer than in `previous`, so the rounds converge.
        """
        lists = self.starts, self.arcs, self.ends
        messages = _pass_messages(self.starts, self.arcs, self.order, costs, pair_costs)
        labels = np.full(len(costs), -1)
        _iterate_conditional_modes(*lists, self.order, costs, pair_costs, messages, labels)
        if previous is not None:
            first, second = self.pairs.first, self.pairs.second
            if _restore_cheaper(first, second, self.component, costs, pair_costs, previous, labels):
                _iterate_conditional_modes(*lists, self.order, costs, pair_costs, messages, labels)
        return labels


@compiled
def _adjacency(first: Ints, second: Ints, n_nodes: int) -> tuple[Ints, Ints, Ints]:
    starts = np.zeros(n_nodes + 2, np.intp)
    for pair in range(len(first)):
        starts[first[pair] + 2] += 1
        starts[second[pair] + 2] += 1
    for node in range(n_nodes):
        starts[node + 2] += starts[node + 1]
    arcs, ends = np.zeros(2 * len(first), np.intp), np.zeros(2 * len(first), np.intp)
    for arc in range(len(arcs)):
        a, b = first[arc // 2], second[arc // 2]
        if arc % 2:
            a, b = b, a
        arcs[starts[a + 1]], ends[starts[a + 1]] = arc, b
        starts[a + 1] += 1
    return starts[:-1], arcs, ends


@compiled
def _breadth_first(starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
    """The nodes in the order met, each one's component, and the node from which it was reached."""
    n_nodes = len(starts) - 1
    order, component = np.zeros(n_nodes, np.intp), np.zeros(n_nodes, np.intp)
    parent = np.zeros(n_nodes, np.intp)
    for node in range(n_nodes):
        parent[node] = -1
    done = met = n_components = 0
    for root in range(n_nodes):
        if parent[root] >= 0:
            continue
        order[met] = parent[root] = root
        met += 1
        while done < met:
            node = order[done]
            component[node] = n_components
            done += 1
            for slot in range(starts[node], starts[node + 1]):
                if parent[ends[slot]] < 0:
                    order[met], parent[ends[slot]] = ends[slot], node
                    met += 1
        n_components += 1
    return order, component, parent


@compiled
def _pass_messages(starts: Ints, arcs: Ints, order: Ints, costs: Floats, pair_costs: Floats) -> Floats:
    """For each arc and label, what that label at the arc's end costs the nodes behind the arc."""
    n_nodes, k = costs.shape
    messages, belief = np.zeros((len(arcs), k)), np.zeros(k)
    for sweep in range(MESSAGE_SWEEPS):
        for step in range(n_nodes):
            node = order[step if sweep % 2 else n_nodes - 1 - step]
            if sweep and starts[node + 1] - starts[node] == 1:
                continue  # A leaf's message never changes.
            for c in range(k):
                belief[c] = costs[node, c]
            for slot in range(starts[node], starts[node + 1]):
                for c in range(k):
                    belief[c] += messages[arcs[slot] ^ 1, c]
            for slot in range(starts[node], starts[node + 1]):
                arc, best, least, runner_up = arcs[slot], 0, np.inf, np.inf
                for c in range(k):
                    messages[arc, c] = cost = belief[c] - messages[arc ^ 1, c]
                    runner_up = min(runner_up, max(cost, least))
                    best = c if cost < least else best
                    least = min(least, cost)
                penalty = pair_costs[arc // 2]
                for c in range(k):
                    messages[arc, c] = min(messages[arc, c] - least + penalty, 0.0)
                messages[arc, best] = min(penalty, runner_up - least)
    return messages


@compiled
def _iterate_conditional_modes(
    starts: Ints,
    arcs: Ints,
    ends: Ints,
    order: Ints,
    costs: Floats,
    pair_costs: Floats,
    messages: Floats,
    labels: Ints,
) -> None:
    """Give each node its best label until none moves. A neighbour still at -1 counts through its message."""
    k = costs.shape[1]
    total = np.zeros(k)
    for _ in range(MAX_ICM_SWEEPS):
        moved = False
        for node in order:
            for c in range(k):
                total[c] = costs[node, c]
            for slot in range(starts[node], starts[node + 1]):
                if labels[ends[slot]] >= 0:
                    total[labels[ends[slot]]] += pair_costs[arcs[slot] // 2]
                else:
                    for c in range(k):
                        total[c] += messages[arcs[slot] ^ 1, c]
            best = max(labels[node], 0)
            for c in range(k):
                best = c if total[c] < total[best] else best
            moved |= best != labels[node]
            labels[node] = best
        if not moved:
            return


@compiled
def _restore_cheaper(
    first: Ints, second: Ints, component: Ints, costs: Floats, pair_costs: Floats, old: Ints, new: Ints
) -> bool:
    """Put `old` back in each component where `new` saves nothing, and say whether there was any."""
    saving = np.zeros(len(new))
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        saving[component[a]] += pair_costs[pair] * (int(old[a] == old[b]) - int(new[a] == new[b]))
    for node in range(len(new)):
        saving[component[node]] += costs[node, old[node]] - costs[node, new[node]]
    restored = False
    for node in range(len(new)):
        if saving[component[node]] <= 0 and new[node] != old[node]:
            new[node], restored = old[node], True
    return restored
