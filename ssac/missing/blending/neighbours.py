"""Finds the rows nearest to a gap, as judged by the columns most related to the gap's."""

from dataclasses import dataclass

import numpy as np

from ssac.core.compiled import compiled
from ssac.core.threads import in_parts
from ssac.core.types import Floats, Ints

# The search's settings were chosen on the data sets of the manual's comparison of imputers.
N_NEIGHBOURS, N_RELATED = 12, 20
LEVEL_DISTANCE = 1.5  # Between two levels, in standard deviations.
_LINEAR_WEIGHT = 0.3  # Beside a total of 1 for the related columns.
_WINDOW = 768  # The donors that one search looks at, so its cost does not grow with the rows.


@dataclass
class NeighbourIndex:
    """The rows in which one column is known, sorted by `linear`: the linear model's prediction of that column."""

    donors: Ints
    linear: np.ndarray
    related: Ints
    weights: np.ndarray
    caps: np.ndarray

    def find(self, reference: np.ndarray, points: np.ndarray, linear: Floats, own: Ints) -> tuple[Ints, Floats]:
        """Each query's nearest donors but its `own` row, and their votes, which sum to 1.

        A search looks only at the window of donors whose `linear` is nearest.
        `reference` is columns by donor rows. `points` is queries by columns, with NaN for a column to pass over.
        """
        linear = linear.astype(np.float32)
        size = min(_WINDOW, len(self.donors))
        firsts = (self.linear.searchsorted(linear) - size // 2).clip(0, len(self.donors) - size)
        order = firsts.argsort()  # Queries with the same window share it in the processor's cache.
        span = slice(firsts[order[0]], firsts[order[-1]] + size)
        donors = self.donors[span]
        table = reference[self.related].take(donors, axis=1)
        search = table, self.linear[span], donors, self.weights, self.caps, size
        queries = points.take(self.related, axis=1), linear, own, firsts - span.start
        rows, votes = np.empty((len(order), N_NEIGHBOURS), np.intp), np.empty((len(order), N_NEIGHBOURS))
        in_parts(lambda part: _search(*search, *queries, order[part], rows, votes), len(order), len(order) * size // 8)
        return rows, votes


@compiled
def _search(
    table: np.ndarray,
    donor_linear: np.ndarray,
    donors: Ints,
    weights: np.ndarray,
    caps: np.ndarray,
    size: int,
    points: np.ndarray,
    linear: np.ndarray,
    own: Ints,
    firsts: Ints,
    order: Ints,
    rows: Ints,
    votes: Floats,
) -> None:
    distances, nearest = np.empty(size, np.float32), np.empty(N_NEIGHBOURS, np.float32)
    for query in order:
        first, predicted = np.uintp(firsts[query]), linear[query]
        for at in range(np.uintp(size)):
            distances[at] = abs(donor_linear[first + at] - predicted) * np.float32(_LINEAR_WEIGHT)
        for column in range(len(weights)):
            value, weight, cap = points[query, column], weights[column], caps[column]
            if not np.isnan(value):
                for at in range(np.uintp(size)):
                    difference = abs(table[column, first + at] - value)
                    distances[at] += (difference if difference < cap else cap) * weight
        for rank in range(N_NEIGHBOURS):
            nearest[rank], rows[query, rank] = np.inf, donors[0]
        furthest = np.float32(np.inf)
        for step in range(size):
            # From the middle on, where the nearest are likely to be, so that few others get in.
            near = np.uintp(step + size // 2 - (size if step + size // 2 >= size else 0))
            if distances[near] < furthest and donors[first + near] != own[query]:
                rank = N_NEIGHBOURS - 1
                while rank and nearest[rank - 1] > distances[near]:
                    nearest[rank], rows[query, rank] = nearest[rank - 1], rows[query, rank - 1]
                    rank -= 1
                nearest[rank], rows[query, rank] = distances[near], donors[first + near]
                furthest = nearest[-1]
        total = 1e-300
        for rank in range(N_NEIGHBOURS):
            votes[query, rank] = 1 / (nearest[rank] + 1e-4) ** 2
            total += votes[query, rank]
        for rank in range(N_NEIGHBOURS):
            votes[query, rank] /= total


@compiled
def weighted_medians(values: Floats, votes: Floats) -> Floats:
    medians = np.empty(len(values))
    for row in range(len(values)):
        medians[row] = np.inf
        for candidate in values[row]:
            below = 0.0
            for other in range(values.shape[1]):
                below += votes[row, other] * int(values[row, other] <= candidate)  # A branch would be unpredictable.
            medians[row] = min(medians[row], candidate if below >= 0.5 else np.inf)
    return medians
