"""What the user knows about the rows: seeds, must-links and cannot-links."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Floats, Ints

MAX_WEIGHT = 10**9  # Keeps sums of penalties finite.


@dataclass(frozen=True)
class Pairs:
    """Constraints as parallel arrays. `must` is False for a cannot-link."""

    first: Ints
    second: Ints
    must: Bools
    weight: Floats

    @classmethod
    def read(cls, must_link: Any, cannot_link: Any, n_rows: int) -> Self:
        """Check the user's lists, and keep each constraint once, at its largest weight."""
        musts, cannots = _table(must_link, "must_link", n_rows), _table(cannot_link, "cannot_link", n_rows)
        a, b, weight = np.concatenate([musts, cannots]).T
        first, second = np.minimum(a, b).astype(np.intp), np.maximum(a, b).astype(np.intp)
        must = np.arange(len(a)) < len(musts)
        if (alone := (first == second) & ~must).any():
            raise SsacError(f"cannot_link bars row {first[alone][0]} from itself. Remove that pair.")
        key = (first * n_rows + second) * 2 + must
        order = np.lexsort((-weight, key))
        key = key[order]
        kept = ((first != second) & (weight > 0))[order]
        kept[1:] &= key[1:] != key[:-1]
        return cls(first, second, must, weight)[order[kept]]

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, which: Ints | Bools) -> Self:
        return type(self)(self.first[which], self.second[which], self.must[which], self.weight[which])

    def between(self, owners: Ints) -> Self:
        """The same constraints, between the groups or nodes that own the rows."""
        return type(self)(owners[self.first], owners[self.second], self.must, self.weight)

    def within(self, rows: Ints, n_rows: int) -> Self:
        """The same constraints, between positions in `rows`, which holds every row that they name."""
        position = np.empty(n_rows, np.intp)
        position[rows] = np.arange(len(rows))
        return self.between(position)

    def broken(self, labels: Ints) -> Bools:
        return (labels[self.first] == labels[self.second]) != self.must

    def signed(self, penalties: Floats) -> Floats:
        """What it costs for each pair to share a cluster, as against being apart."""
        return np.where(self.must, -penalties, penalties)

    def as_arguments(self) -> dict[str, Floats]:
        """`must_link` and `cannot_link`, as `fit` takes them."""
        table = np.column_stack([self.first, self.second, self.weight])
        return {"must_link": table[self.must], "cannot_link": table[~self.must]}


@dataclass(frozen=True)
class Supervision:
    """`seeds` holds each row's class code, or -1."""

    seeds: Ints
    n_classes: int
    pairs: Pairs

    def rows(self) -> Ints:
        """The rows that are seeds or in a pair."""
        involved = self.seeds >= 0
        involved[self.pairs.first] = involved[self.pairs.second] = True
        return involved.nonzero()[0]

    def within(self, rows: Ints) -> Self:
        """The same, of a table of only these rows, which include every seed and every row in a pair."""
        return replace(self, seeds=self.seeds[rows], pairs=self.pairs.within(rows, len(self.seeds)))

    def reweighted(self, weight: Floats) -> Self:
        return replace(self, pairs=replace(self.pairs, weight=weight)[weight > 0])

    def all_as_pairs(self) -> Pairs:
        """The pairs, then each seed linked to its class's first seed, and cannot-links among those."""
        if not self.n_classes:
            return self.pairs
        seeded = (self.seeds >= 0).nonzero()[0]
        representatives = seeded[np.unique(self.seeds[seeded], return_index=True)[1]]
        others = np.setdiff1d(seeded, representatives, assume_unique=True)
        left, right = np.triu_indices(len(representatives), 1)
        return Pairs(
            np.concatenate([self.pairs.first, representatives[self.seeds[others]], representatives[left]]),
            np.concatenate([self.pairs.second, others, representatives[right]]),
            np.concatenate([self.pairs.must, np.ones(len(others), bool), np.zeros(len(left), bool)]),
            np.concatenate([self.pairs.weight, np.ones(len(others) + len(left))]),
        )


def _table(pairs: Any, name: str, n_rows: int) -> Floats:
    """One line for each pair: two rows and a weight."""
    form = f"{name} must list pairs of row positions, all as (i, j) or all as (i, j, weight)."
    try:
        listed = () if pairs is None else pairs if hasattr(pairs, "shape") else list(pairs)
        given = np.asarray(listed, dtype=float)
    except (TypeError, ValueError):
        raise SsacError(form) from None
    if not given.size:
        return np.empty((0, 3))
    if given.ndim != 2 or given.shape[1] not in (2, 3):
        raise SsacError(form)
    table = np.ones((len(given), 3))
    table[:, : given.shape[1]] = given
    rows, weights = table[:, :2], table[:, 2]
    if not (known := (rows >= 0) & (rows < n_rows) & (rows == np.floor(rows))).all():
        raise SsacError(
            f"{name} names row {rows[~known][0]:.15g}, which X lacks. Use positions from 0 to {n_rows - 1}."
        )
    if not (usable := (weights >= 0) & (weights <= MAX_WEIGHT)).all():
        raise SsacError(f"{name} holds the weight {weights[~usable][0]:g}. Use weights from 0 to {MAX_WEIGHT}.")
    return table
