"""Why hard constraints cannot be met. Each error can be told again with the user's own names for rows."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ssac.constrained.graph import Graph
from ssac.core.errors import SsacError
from ssac.core.types import Ints

MAX_NAMED = 12


class Conflict(SsacError):
    """`wording` holds a `{}` for each of `rows`, and `{soft}` for a method that could go on."""

    def __init__(self, wording: str, rows: Sequence[int] = ()) -> None:
        self.wording, self.rows = wording, [int(row) for row in rows]
        super().__init__(self.told_with(str))

    def told_with(self, name: Callable[[int], str], soft: str = "PCKMeans") -> str:
        return self.wording.format(*map(name, self.rows), soft=soft)


def contradiction(links: Graph, first: int, second: int, seeds: Ints) -> Conflict:
    """A chain of must-links, or of seeds of one class, joins two rows that must be apart."""
    chain = _path(links.parent, first, second)
    steps = [(a, b, " (seeds of one class)" * int(seeds[a] == seeds[b] >= 0)) for a, b in pairwise(chain)]
    told = [f"{{}} with {{}}{why}" for _, _, why in steps]
    if (skipped := len(steps) - 2 * MAX_NAMED) > 0:
        told[MAX_NAMED:-MAX_NAMED], steps[MAX_NAMED:-MAX_NAMED] = [f"{skipped} more links"], []
    unlike = min(seeds[first], seeds[second]) >= 0 and seeds[first] != seeds[second]
    return Conflict(
        f"The constraints contradict each other: row {', '.join(told)}, but {{}} not with {{}}"
        f"{' (seeds of two classes)' if unlike else ''}. "
        "Remove one of them, or use {soft}, which may break constraints.",
        [*(row for a, b, _ in steps for row in (a, b)), first, second],
    )


def too_few_groups(n_groups: int, n_clusters: int) -> Conflict:
    return Conflict(
        f"The must-links and seeds join the rows into {n_groups} group{'s' * (n_groups > 1)}, "
        f"too few for {n_clusters} clusters. Ask for fewer clusters, or remove must-links."
    )


def no_colouring(rows: Ints, n_clusters: int, proved: bool) -> Conflict:
    """The cannot-links among `rows`, and the rows linked to them, could not all be kept."""
    named = sorted(rows.tolist())[:MAX_NAMED]
    among = ", ".join(["{}"] * len(named)) + f" and {len(rows) - len(named)} more" * (len(rows) > len(named))
    verdict = (
        f"No solution exists: {n_clusters} cluster{'s' * (n_clusters > 1)} cannot keep the cannot-links "
        f"among rows {among} and the rows linked to them."
        if proved
        else f"No solution was found for the cannot-links among rows {among} before the search reached "
        "its limit, though one may exist."
    )
    return Conflict(f"{verdict} Ask for more clusters, or use {{soft}}, which may break constraints.", named)


def _path(parent: Ints, start: int, end: int) -> list[int]:
    """The way between two nodes of one tree."""
    up, down = [start], [end]
    for trail in up, down:
        while parent[trail[-1]] != trail[-1]:
            trail.append(parent[trail[-1]])
    while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
        up.pop()
        down.pop()
    return up + down[-2::-1]
