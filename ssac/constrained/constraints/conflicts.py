"""Why hard constraints cannot be met. Each error can be told again with the user's own names for rows."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ssac.constrained.constraints.graph import ConstraintGraph
from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.core.wording import counted

MAX_NAMED = 12  # More rows than this would make a message unreadable.


class ConstraintConflict(SsacError):
    """`template` holds a `{}` for each of `rows`, and `{soft}` for a method that could go on."""

    def __init__(self, template: str, rows: Sequence[int] = ()) -> None:
        self.template, self.rows = template, [int(row) for row in rows]
        super().__init__(self.describe(str))

    def describe(self, name: Callable[[int], str], soft: str = "PCKMeans") -> str:
        return self.template.format(*map(name, self.rows), soft=soft)


def contradiction(links: ConstraintGraph, first: int, second: int, seeds: Ints) -> ConstraintConflict:
    """A chain of must-links, or of seeds of one class, joins two rows that must be apart."""
    chain = _path(links.parent, first, second)
    steps = list(pairwise(chain))
    phrases = ["{} with {} (seeds of one class)" if seeds[a] == seeds[b] >= 0 else "{} with {}" for a, b in steps]
    if (skipped := len(steps) - 2 * MAX_NAMED) > 0:
        phrases[MAX_NAMED:-MAX_NAMED], steps[MAX_NAMED:-MAX_NAMED] = [f"{skipped} more links"], []
    unlike = min(seeds[first], seeds[second]) >= 0 and seeds[first] != seeds[second]
    return ConstraintConflict(
        f"The constraints contradict each other: row {', '.join(phrases)}, but {{}} not with {{}}"
        f"{' (seeds of two classes)' if unlike else ''}. "
        "Remove one of them, or use {soft}, which may break constraints.",
        [*(row for step in steps for row in step), first, second],
    )


def too_few_groups(n_groups: int, n_clusters: int) -> ConstraintConflict:
    return ConstraintConflict(
        f"The must-links and seeds join the rows into {counted(n_groups, 'group')}, "
        f"too few for {n_clusters} clusters. Ask for fewer clusters, or remove must-links."
    )


def no_colouring(rows: Ints, n_clusters: int, proved: bool) -> ConstraintConflict:
    """The cannot-links among `rows`, and the rows linked to them, could not all be kept."""
    named = sorted(rows.tolist())[:MAX_NAMED]
    among = ", ".join(["{}"] * len(named)) + (f" and {len(rows) - MAX_NAMED} more" if len(rows) > MAX_NAMED else "")
    verdict = (
        f"No solution exists: {counted(n_clusters, 'cluster')} cannot keep the cannot-links "
        f"among rows {among} and the rows linked to them."
        if proved
        else f"No solution was found for the cannot-links among rows {among} before the search reached "
        "its limit, though one may exist."
    )
    return ConstraintConflict(f"{verdict} Ask for more clusters, or use {{soft}}, which may break constraints.", named)


def _path(parent: Ints, start: int, end: int) -> list[int]:
    """The way between two nodes of one tree."""
    up, down = [start], [end]
    for ancestors in up, down:
        while parent[ancestors[-1]] != ancestors[-1]:
            ancestors.append(parent[ancestors[-1]])
    while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
        up.pop()
        down.pop()
    return up + down[-2::-1]
