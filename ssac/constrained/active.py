"""Active choice of the pairs to ask about: explore, then consolidate."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ssac.constrained.base import generator
from ssac.constrained.engine.metrics import SquaredEuclidean
from ssac.constrained.engine.points import PointEncoder, Points
from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.parameters import whole
from ssac.core.types import Ints, Seed

Oracle = Callable[[int, int], bool | None]
# A row is given up after this many answers of "don't know" in a row.
MAX_UNKNOWNS = 3
RANDOM_PER_GROUP = 3  # Rows near a boundary correct the centres more, but only once random rows have steadied them.


@dataclass
class Answers:
    """The oracle's answers and what follows from them, ready for any estimator's `fit`.

    `seeds` numbers the group of each row that was placed, and is -1 elsewhere. `asked` lists every question.
    """

    seeds: Ints
    must_link: list[tuple[int, int]] = field(default_factory=list)
    cannot_link: list[tuple[int, int]] = field(default_factory=list)
    asked: list[tuple[int, int]] = field(default_factory=list)


def ask_pairs(X: Any, oracle: Oracle, n_clusters: int, n_queries: int, random_state: Seed = None) -> Answers:
    """Spend a budget of questions on finding a row of each cluster, and then on placing further rows.

    Parameters
    ----------
    X : array, sparse matrix or frame of shape (n_samples, n_features)
        The rows that may be asked about.
    oracle : callable
        `oracle(i, j)` gets two row positions. It returns True if they belong together, False if they do not,
        and None if it does not know. Raising StopIteration ends the questions and keeps the answers.
    n_clusters : int
        The number of groups to look for.
    n_queries : int
        The most questions to ask, counting those answered with None.
    random_state : int or RandomState, default=None
        Seeds the choice of rows.

    References
    ----------
    Basu, Banerjee and Mooney (2004). Section 3b of the survey by Pavithra and Parvathi.

    Examples
    --------
    >>> X, truth = [[0.0], [1.0], [9.0], [10.0]], "aabb"
    >>> answers = ask_pairs(X, lambda i, j: truth[i] == truth[j], n_clusters=2, n_queries=3, random_state=0)
    >>> (answers.seeds == answers.seeds[0]).tolist()
    [True, True, False, False]
    """
    for name, value, allowed in ("n_clusters", n_clusters, whole(2)), ("n_queries", n_queries, whole(0)):
        if not allowed.accepts(value):
            raise SsacError(f"ask_pairs: {name} must be {allowed.description}, not {value!r}.")
    if not callable(oracle):
        raise SsacError("ask_pairs: oracle must be a function of two row positions.")
    if n_clusters > len(points := PointEncoder().read(X)):
        raise SsacError(f"ask_pairs: {n_clusters} clusters need as many rows, but X has {len(points)}.")
    search = _ExploreConsolidate(points, oracle, n_clusters, n_queries)
    rng = generator(random_state)
    with suppress(StopIteration):
        search.explore(rng)
        search.consolidate(rng)
    return search.answers


class _ExploreConsolidate:
    """Grows groups of rows that are known to belong together, and apart from all other groups."""

    def __init__(self, points: Points, oracle: Oracle, n_clusters: int, n_queries: int) -> None:
        self.points, self.oracle, self.n_clusters, self.n_queries = points, oracle, n_clusters, n_queries
        self.answers = Answers(np.full(len(points), -1))
        self.untried, self.metric = np.ones(len(points), bool), SquaredEuclidean()
        self.groups: list[list[int]] = []
        self.centers = np.zeros((n_clusters, len(points.mean)))

    def explore(self, rng: np.random.Generator) -> None:
        """Try far rows until each cluster has a group."""
        n_rows = len(self.points)
        own = self.metric.distances(self.points, self.points.mean[None], np.zeros(n_rows, np.intp))
        distance, row = np.full(n_rows, np.inf), int(rng.integers(n_rows))
        while True:
            self._place(row)
            if len(self.groups) == self.n_clusters or not self.untried.any():
                return
            distance = np.minimum(
                distance, own + self.metric.costs(self.points, dense(self.points.values[[row]]))[:, 0]
            )
            # A weighted draw, since always the farthest row would spend the budget on outliers.
            row = int(np.where(self.untried, distance / rng.standard_exponential(n_rows), -np.inf).argmax())

    def consolidate(self, rng: np.random.Generator) -> None:
        """Place a few random rows to steady the centres, and then those that the centres leave most in doubt."""
        rows = rng.permutation(self.untried.nonzero()[0])[: RANDOM_PER_GROUP * self.n_clusters]
        while len(rows):
            for row in rows.tolist():
                self._place(row)
            costs = np.partition(self.metric.costs(self.points, self.centers), 1, axis=1)
            left = self.untried.nonzero()[0]
            batch = max(self.n_clusters, (len(costs) - len(left)) // 4)  # Growing batches keep the passes few.
            rows = left[(costs[left, 1] - costs[left, 0]).argsort(kind="stable")[:batch]]

    def _place(self, row: int) -> None:
        """Ask about the nearest group first. After a no from all but one, the last needs no question."""
        self.untried[row] = False
        costs = self.metric.costs(self.points[np.array([row])], self.centers[: len(self.groups)])[0]
        nearest = costs.argsort(kind="stable")
        questions, n_apart, n_unknown = [(group, 0) for group in nearest.tolist()], 0, 0
        for group, position in questions:
            member = self.groups[group][position]
            answer = True if n_apart == self.n_clusters - 1 else self._ask(row, member)
            if answer:
                self.answers.must_link.append((row, member))
                return self._add(row, group)
            if answer is not None:
                self.answers.cannot_link.append((row, member))
                n_apart, n_unknown = n_apart + 1, 0
            elif (n_unknown := n_unknown + 1) == MAX_UNKNOWNS:
                return
            elif position + 1 < len(self.groups[group]):
                questions.append((group, position + 1))
        if self.groups and not (self.answers.must_link or self.answers.cannot_link):
            self.answers.seeds[self.groups.pop()] = -1  # The first row may be the one that nobody can judge.
        if n_apart == len(self.groups):
            self.groups.append([])
            self._add(row, len(self.groups) - 1)

    def _ask(self, row: int, member: int) -> bool | None:
        if len(self.answers.asked) == self.n_queries:
            raise StopIteration
        answer = self.oracle(row, member)
        if answer is not None and not (np.isscalar(answer) and answer in (True, False)):
            raise SsacError(f"The oracle answered {answer!r} for rows {row} and {member}. Return True, False or None.")
        self.answers.asked.append((row, member))
        return answer if answer is None else bool(answer)

    def _add(self, row: int, group: int) -> None:
        self.groups[group].append(row)
        self.answers.seeds[row] = group
        self.centers[group] += (dense(self.points.values[[row]])[0] - self.centers[group]) / len(self.groups[group])
