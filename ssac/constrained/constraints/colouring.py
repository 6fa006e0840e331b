"""The search for clusters that keep every cannot-link, when the cheapest assignment breaks some.

This is graph colouring, which is NP-complete from three clusters up, so the search is bounded.
"""

import heapq
from collections import Counter

import numpy as np

from ssac.constrained.constraints.conflicts import no_colouring
from ssac.constrained.constraints.graph import ConstraintGraph
from ssac.core.compiled import compiled
from ssac.core.types import Bools, Floats, Ints

# Both limits count the links looked at, so that a dense graph takes no longer than a thin one.
MAX_BACKTRACKS = 200_000
MAX_WALK_LINKS = 200_000_000
# The chance that a move of the random walk adds a broken link falls by this factor for each one added.
UPHILL_ACCEPTANCE = 0.02


def repair(graph: ConstraintGraph, colours: Ints, costs: Floats, rows: Ints, rng: np.random.Generator) -> Ints:
    """A proper colouring near `colours`, or a `ConstraintConflict` that names the `rows` of the nodes at fault."""
    k, colours = costs.shape[1], colours.copy()
    removed, in_core = _k_core(graph, k)
    core = ConstraintGraph(graph.pairs[in_core[graph.pairs.first] & in_core[graph.pairs.second]], len(colours))
    parts = np.split(core.order, np.bincount(core.component).cumsum()[:-1])
    for part in np.unique(core.component[core.pairs.first[core.pairs.broken(colours)]]):
        nodes = parts[part]
        found = _Backtracking(core, nodes, costs).search(colours)
        if found is None and _metropolis_walk(core.starts, core.ends, nodes, colours, k, int(rng.integers(2**31))):
            continue
        if not found:
            raise no_colouring(rows[nodes], k, proved=found is not None)
    placed = in_core.copy()
    for node in reversed(removed):
        neighbours = graph.neighbours(node)
        if colours[node] in (taken := colours[neighbours[placed[neighbours]]]):
            colours[node] = min(set(range(k)).difference(taken), key=costs[node].__getitem__)
        placed[node] = True
    return colours


def _k_core(graph: ConstraintGraph, k: int) -> tuple[list[int], Bools]:
    """Remove nodes with under `k` neighbours, again and again. In reverse, each finds a free colour."""
    degree = np.diff(graph.starts).tolist()
    removed = [node for node, count in enumerate(degree) if count < k]
    for node in removed:
        for other in graph.neighbours(node).tolist():
            degree[other] -= 1
            if degree[other] == k - 1:
                removed.append(other)
    return removed, np.array(degree) >= k


class _Backtracking:
    """Brélaz's search of one component: the node with the fewest colours left goes next."""

    def __init__(self, graph: ConstraintGraph, nodes: Ints, costs: Floats) -> None:
        self.neighbours = {node: graph.neighbours(node).tolist() for node in nodes.tolist()}
        self.by_cost = dict(zip(self.neighbours, costs[nodes].argsort(axis=1, kind="stable").tolist(), strict=True))
        self.forbidden: dict[int, dict[int, int]] = {node: {} for node in self.neighbours}
        self.colour: dict[int, int] = {}
        self.uses: Counter[int] = Counter()
        self.queue = sorted(map(self._rank, self.neighbours))

    def search(self, colours: Ints) -> bool | None:
        """True once `colours` is proper, False if it cannot be, and None if the limit came first."""
        stack: list[tuple[int, list[int]]] = []
        backtracks = 0
        while len(self.colour) < len(self.neighbours):
            node = self._next_node()
            options = self._options(node)
            while not options:
                heapq.heappush(self.queue, self._rank(node))
                if not stack:
                    return False
                if (backtracks := backtracks + len(self.neighbours[stack[-1][0]])) > MAX_BACKTRACKS:
                    return None
                node, options = stack.pop()
                self._count(node, self.colour.pop(node), -1)
            self.colour[node] = options.pop(0)
            self._count(node, self.colour[node], 1)
            stack.append((node, options))
        colours[list(self.colour)] = list(self.colour.values())
        return True

    def _rank(self, node: int) -> tuple[int, int, int]:
        return -len(self.forbidden[node]), -len(self.neighbours[node]), node

    def _next_node(self) -> int:
        while True:
            entry = heapq.heappop(self.queue)
            if entry[2] not in self.colour and entry == self._rank(entry[2]):
                return entry[2]

    def _options(self, node: int) -> list[int]:
        # Colours that nothing has yet are interchangeable, so one of them is enough to try.
        unused = next((colour for colour in self.by_cost[node] if not self.uses[colour]), None)
        return [c for c in self.by_cost[node] if c == unused or (self.uses[c] and c not in self.forbidden[node])]

    def _count(self, node: int, colour: int, change: int) -> None:
        self.uses[colour] += change
        for other in self.neighbours[node]:
            if other in self.colour:
                continue
            forbidden = self.forbidden[other]
            before = forbidden.pop(colour, 0)
            if before + change:
                forbidden[colour] = before + change
            if not before or not before + change:
                heapq.heappush(self.queue, self._rank(other))


@compiled
def _metropolis_walk(starts: Ints, ends: Ints, nodes: Ints, colours: Ints, k: int, seed: int) -> bool:
    """Recolour random nodes, seldom for the worse, until no link is broken. Finds what backtracking misses."""
    np.random.seed(seed)  # noqa: NPY002 - Numba's own generator, apart from NumPy's.
    broken = n_links = 0
    for node in nodes:
        n_links += starts[node + 1] - starts[node]
        for slot in range(starts[node], starts[node + 1]):
            broken += int(colours[ends[slot]] == colours[node])
    for step in range(MAX_WALK_LINKS // n_links * len(nodes)):
        node = nodes[step % len(nodes)]
        colour, change = int(np.random.random() * k), 0  # noqa: NPY002
        for slot in range(starts[node], starts[node + 1]):
            change += int(colours[ends[slot]] == colour) - int(colours[ends[slot]] == colours[node])
        if change <= 0 or np.random.random() < UPHILL_ACCEPTANCE**change:  # noqa: NPY002
            colours[node] = colour
            broken += 2 * change
            if not broken:
                return True
    return False
