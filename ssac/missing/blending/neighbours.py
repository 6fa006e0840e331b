"""Finds the rows nearest to a gap, as judged by the columns most related to the gap's.

Matrix products give rough squared distances and so a short list, whose Manhattan distances give the votes. The rough
coordinates are small whole numbers, so the products are exact, and a row's answer is the same in any batch.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ssac.core.threads import in_parts
from ssac.core.types import Bools, Floats, Ints

# The search's settings were chosen on the data sets of the manual's comparison of imputers.
N_NEIGHBOURS, _N_RELATED, _MOST_COORDINATES = 16, 24, 48
_LEVEL_DISTANCE = 1.5  # Between two levels, in standard deviations.
_LINEAR_WEIGHT = 0.25  # Beside a total of 1 for the related columns.
_VOTE_POWER = 3
_CEILING = 1.05  # A column weighs as its t statistic, which this bounds.
_WINDOW = 768  # The donors that one search looks at, so its cost does not grow with the rows.
_N_BUCKETS = 64  # Only the nearest donor of each bucket competes, which spares sorting them all.
_MOST_QUERIES, _CELLS_AT_ONCE = 128, 1 << 17
# Steps to a standard deviation, the furthest step, and the weights' sum: no sum of products passes 2^24.
_STEPS, _FURTHEST, _TOTAL_WEIGHT = 32, 128, 200
_PLACE_BITS = 1023  # A distance's lowest bits make way for the donor's place in its window.
_ROW_BITS = (1 << 20) - 1
_RUNNING_SUM = np.triu(np.ones((N_NEIGHBOURS, N_NEIGHBOURS), np.float32))
_CODE_BITS = np.array([1, 1, 1, 3, 3, 7, 7, 7, 7, 12])  # By number of levels.


def coordinates(X: Floats, numbers: Floats, n_levels: Ints) -> np.ndarray:
    """A numeric column's coordinate is in `numbers`. A nominal one has the bits of a code that keeps levels apart."""
    if not n_levels.any():
        return numbers.astype(np.float32)
    widths = _CODE_BITS.take(n_levels, mode="clip")
    owners = np.arange(len(widths)).repeat(widths)
    points, nominal = numbers.astype(np.float32).take(owners, axis=1), np.flatnonzero(n_levels[owners])
    bits, cells = nominal - (widths.cumsum() - widths)[owners[nominal]], X.take(owners[nominal], axis=1)
    codes = np.nan_to_num(cells).astype(np.int32)
    # Hadamard's code for up to 8 levels, and a scramble for more.
    signs = np.where(widths[owners[nominal]] > 7, codes % 4096 * 2531 >> bits, 0x96 >> (codes & (bits + 1) & 7)) & 1
    points[:, nominal] = (signs - 0.5) * _LEVEL_DISTANCE + 0 * cells
    return points


@dataclass
class NearestRows:
    """Cells by their nearest training rows. One that may not vote is infinitely far."""

    rows: Ints
    distances: np.ndarray

    def votes(self, cells: Ints) -> Floats:
        """Each cell's sum to 1."""
        votes = 1 / (self.distances[cells] + 1e-4) ** _VOTE_POWER
        return votes / (np.einsum("ij->i", votes)[:, None] + 1e-30)


@dataclass
class NeighbourIndex:
    """`reference` is coordinates by rows. Its last are the linear model's predictions of each target."""

    reference: np.ndarray
    is_known: Bools
    """Targets by rows."""
    related: Ints
    """Targets by the coordinates that judge them, of which the last is the target's prediction."""
    weights: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, linear: Floats, is_known: Bools, similarity: Floats, n_levels: Ints) -> Self:
        """`similarity` is groups by targets by columns, `linear` targets by rows, and `n_levels` that of one group."""
        widths, (n_groups, n_targets, _) = _CODE_BITS.take(n_levels, mode="clip"), similarity.shape
        owners, targets = np.arange(len(widths)).repeat(widths), np.arange(len(linear))[:, None]
        similarity = similarity.reshape(len(linear), -1)
        strengths = (similarity / np.sqrt(_CEILING - similarity**2))[:, owners] * (owners != targets % n_targets)
        size = min(round(_N_RELATED * widths.mean()), _MOST_COORDINATES, len(owners))
        related = np.argsort(-strengths, axis=1, kind="stable")[:, :size]
        weights = strengths[targets, related] / ((widths[owners[related]] + 1) // 2)  # Codes differ in so many bits.
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        weights = np.column_stack([weights, np.full(len(weights), _LINEAR_WEIGHT)]).astype(np.float32)
        reference = np.vstack([np.where(points == points, points, 0).T, linear], dtype=np.float32)
        related += targets // n_targets * len(owners)
        return cls(reference, is_known, np.hstack([related, n_groups * len(owners) + targets]), weights)

    def find(self, points: np.ndarray, rows: Ints, columns: Ints, linear: Floats) -> NearestRows:
        """The nearest donors of these cells.

        `points` is rows by coordinates, with NaN for one to pass over. `linear` is each cell's prediction.
        """
        queries = points.take((rows * points.shape[1])[:, None] + self.related[columns], mode="clip")
        queries[:, -1] = linear
        is_known = queries == queries
        queries, weights = np.where(is_known, queries, 0), self.weights[columns] * is_known
        size = min(N_NEIGHBOURS, self.reference.shape[1])
        donors, distances = np.empty((len(rows), size), np.intp), np.empty((len(rows), size), np.float32)
        n_rows = self.reference.shape[1]
        keys = columns * n_rows + (self._window_starts(columns, queries[:, -1]) if n_rows > _WINDOW else 0)
        by_key = keys.argsort(kind="stable")
        tiles = _tiles(keys[by_key], min(n_rows, _WINDOW))

        def work(part: slice) -> None:
            for firsts, places in tiles[part]:
                targets, cells = firsts // n_rows, by_key[places]
                if n_rows > _WINDOW:
                    window = self._sorted[0].take(firsts[:, None] + np.arange(_WINDOW))
                    tables, is_known = self._windows(targets, window), self.is_known[targets[:, None], window]
                else:
                    tables = np.ascontiguousarray(self.reference[self.related[targets]].transpose(0, 2, 1))
                    is_known = self.is_known[targets]
                found, distances[cells] = _search(tables, is_known, queries[cells], weights[cells])
                donors[cells] = self._sorted[0].take(firsts[:, None, None] + found) if n_rows > _WINDOW else found

        in_parts(work, len(tiles), len(rows) * min(n_rows, _WINDOW) // 32)
        distances[~self.is_known.take((columns * self.is_known.shape[1])[:, None] + donors)] = np.inf
        return NearestRows(donors, distances)

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, Ints, Ints]:
        """Each target's rows in order of prediction, with its gaps last; their sort keys; and its last window."""
        linear = np.where(self.is_known, self.reference[-len(self.is_known) :], np.inf)
        keys = _sort_keys(np.arange(len(linear))[:, None], linear) + np.arange(linear.shape[1])
        keys.sort()
        return (keys & _ROW_BITS).astype(np.int32), keys.ravel(), np.maximum(self.is_known.sum(axis=1) - _WINDOW, 0)

    @cached_property
    def _by_row(self) -> np.ndarray:
        return np.ascontiguousarray(self.reference.T)

    def _window_starts(self, columns: Ints, linear: np.ndarray) -> Ints:
        """In a long table, a search looks at one of some overlapping windows: that whose predictions are nearest."""
        _, keys, lasts = self._sorted
        ranks, step = keys.searchsorted(_sort_keys(columns, linear)) - columns * self.reference.shape[1], _WINDOW // 3
        return ((ranks - step) // step * step).clip(0, lasts[columns])

    def _windows(self, targets: Ints, rows: Ints) -> np.ndarray:
        """Tiles by donors by coordinates."""
        tables = np.empty((*rows.shape, self.related.shape[1]), np.float32)
        for table, target, window in zip(tables, targets, rows, strict=True):
            self._by_row.take(window, axis=0).take(self.related[target], axis=1, out=table, mode="clip")
        return tables


def _sort_keys(targets: Ints, values: np.ndarray) -> Ints:
    """Whole numbers in order of target and then of value, with room for a row below. They sort faster than pairs."""
    bits = (values + np.float32(0)).view(np.int32).astype(np.int64)
    return ((targets.astype(np.int64) << 32) + (bits ^ (bits >> 31 & 0x7FFFFFFF))) * (_ROW_BITS + 1)


def _tiles(keys: Ints, n_donors: int) -> list[tuple[Ints, Ints]]:
    """Batches of tiles, each of cells with one key: the tiles' keys, and their cells, padded by repeating the last."""
    distinct, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    n_tiles = -(-counts // _MOST_QUERIES)
    owners = np.arange(len(counts)).repeat(n_tiles)
    ranks = np.arange(len(owners)) - (n_tiles.cumsum() - n_tiles)[owners]
    starts, ends = (firsts[owners] + (ranks + k) * counts[owners] // n_tiles[owners] for k in (0, 1))
    order, batches = np.argsort(starts - ends, kind="stable"), []
    while len(order):
        size = int(ends[order[0]] - starts[order[0]])
        count = max(1, _CELLS_AT_ONCE // (max(size, 32) * max(n_donors, 128)))
        tiles, order = order[:count], order[count:]
        cells = np.minimum(starts[tiles, None] + np.arange(size), ends[tiles, None] - 1)
        batches.append((distinct[owners[tiles]], cells))
    return batches


def _search(tables: np.ndarray, is_donor: Bools, queries: np.ndarray, weights: np.ndarray) -> tuple[Ints, np.ndarray]:
    """`tables` is tiles by donors by coordinates. Returns the places of the nearest donors, and their distances."""
    n_tiles, n_donors, width = tables.shape
    steps, own_steps = (np.rint(part * _STEPS).clip(-_FURTHEST, _FURTHEST) for part in (tables, queries))
    rough = np.rint(weights * (_TOTAL_WEIGHT / (1 + _LINEAR_WEIGHT)))
    pulls = rough * own_steps
    right = np.concatenate([steps * steps, steps, np.ones_like(steps[..., :1]), ~is_donor[..., None]], axis=2)
    lengths = np.einsum("tqc,tqc->tq", pulls, own_steps)[..., None]
    left = np.concatenate([rough, -2 * pulls, lengths + 1, np.full_like(lengths, 2.0**40)], axis=2)
    # Positive floats have the order of their bits.
    keys = (right @ left.transpose(0, 2, 1)).view(np.int32)
    keys &= ~_PLACE_BITS
    keys |= np.arange(n_donors, dtype=np.int32)[:, None]
    if n_donors > 2 * _N_BUCKETS:
        whole = n_donors // _N_BUCKETS * _N_BUCKETS
        best, rest = keys[:, :whole].reshape(n_tiles, -1, _N_BUCKETS, keys.shape[2]).min(axis=1), keys[:, whole:]
        best[:, : rest.shape[1]] = np.minimum(best[:, : rest.shape[1]], rest)
        keys = best
    keys = np.ascontiguousarray(keys.transpose(0, 2, 1))
    keys.sort()
    places = keys[..., :N_NEIGHBOURS] & _PLACE_BITS
    apart = tables.reshape(-1, width).take(places + n_donors * np.arange(n_tiles)[:, None, None], axis=0)
    apart -= queries[:, :, None]
    return places, (np.abs(apart, out=apart) @ weights[..., None])[..., 0]


def weighted_medians(values: Floats, votes: Floats) -> Floats:
    order = values.argsort(axis=1) + (np.arange(len(values)) * values.shape[1])[:, None]
    below = votes.take(order) @ _RUNNING_SUM[: votes.shape[1], : votes.shape[1]]
    return values.take(order[np.arange(len(order)), (below >= 0.49999).argmax(axis=1)])
