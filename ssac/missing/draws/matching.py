"""Predictive mean matching, for several chains at once. Arrays have a row for each chain."""

import numpy as np

from ssac.core.types import Floats, Ints

_LEAST_WINDOW, _WINDOW_GROWTH = 5, 0.5
_HEAP = 0.1  # A value that this share of the donors have, such as a count of 0, is taken as it is.


def match(known: np.ndarray, wanted: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Ints:
    """For each of the `wanted` scores, the position of a donor whose score among `known` is near it.

    A donor's chance is in proportion to its weight, so the bootstrap reaches the donors as well as the model.
    Donors that tie are all within reach, however many they are.
    """
    n_donors = known.shape[1]
    # Wide enough for the weights to count, and a vanishing share of the donors.
    window = max(_LEAST_WINDOW, _WINDOW_GROWTH * n_donors**0.5)
    places, offsets = rng.random((2, *wanted.shape))
    donors, bounds = np.empty(wanted.shape, np.intp), np.zeros(n_donors + 1)
    for chain, (order, asking) in enumerate(zip(known.argsort(axis=1), wanted.argsort(axis=1), strict=True)):
        scores, sought = known[chain, order], wanted[chain, asking]
        np.cumsum(weights[chain, order], out=bounds[1:], dtype=float)
        first = scores.searchsorted(sought)
        has_ties = (scores.take(first, mode="clip") == sought).any()
        low, high, total = (
            bounds[first],
            bounds[scores.searchsorted(sought, "right") if has_ties else first],
            bounds[-1],
        )
        spread = np.maximum(min(window / n_donors, 1) * total - (high - low), 0)
        at = abs(low + (high - low) * places[chain] + spread * (offsets[chain] - 0.5))
        at = np.minimum(at, 2 * total - at)  # Mirrored at both ends, which keeps every donor's chance alike.
        donors[chain, asking] = order[bounds[1:-1].searchsorted(at, "right")]
    return donors


def match_residuals(
    known: np.ndarray,
    wanted: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    n_predictors: int,
    rng: np.random.Generator,
) -> Ints:
    """As `match`, for predictions of numbers. `values` holds the donors', in rising order.

    A gap takes the value that is nearest to its own prediction plus its match's residual. The match's own value
    would flatten slopes wherever donors are scarce.
    """
    matches = match(known, wanted, weights, rng)
    matched = values[matches]
    # The donors were fitted, so their residuals are too small.
    residuals = (matched - np.take_along_axis(known, matches, axis=1)) * (1 + (n_predictors - 1) / len(values) / 2)
    nearest = _search((values[1:] + values[:-1]) / 2, wanted + residuals)
    # Outliers are clipped, so they tie with the last value before them. Only a match may lead to one.
    inner = np.sort([values.searchsorted(values[0], "right") - 1, values.searchsorted(values[-1])])
    nearest = nearest.clip(*inner)
    stays = (values[nearest] == matched) | (matches < inner[0]) | (matches > inner[1])
    run = max(2, int(_HEAP * len(values)))
    firsts = values[: 1 - run]
    for heap in np.unique(firsts[firsts == values[run - 1 :]]):
        stays |= matched == heap
    return np.where(stays, matches, nearest)


def match_levels(
    known: np.ndarray, wanted: np.ndarray, levels: Ints, weights: np.ndarray, rng: np.random.Generator
) -> Ints:
    """As `match`, from log odds that are chains by levels by rows. `levels` holds the donors', commonest first.

    Each level in turn is set against all the rarer ones, and a matched donor decides. So the log odds need only
    rank the rows, and the shares come from the donors.
    """
    n_chains, n_levels, n_wanted = wanted.shape
    donors, is_open = np.zeros((n_chains, n_wanted), np.intp), np.ones((n_chains, n_wanted), bool)
    ours, theirs = _against_the_rest(known), _against_the_rest(wanted)
    for level in range(n_levels - 1):
        pool, rows = np.flatnonzero(levels >= level), np.flatnonzero(is_open.any(axis=0))
        if not len(pool) or not len(rows):
            break
        found = pool[match(ours[level][:, pool], theirs[level][:, rows], weights[:, pool], rng)]
        donors[:, rows] = np.where(is_open[:, rows], found, donors[:, rows])
        is_open &= levels[donors] > level
    return donors


def _search(bounds: np.ndarray, values: np.ndarray) -> Ints:
    """As `searchsorted`, which is several times faster for values in order."""
    order, places = values.argsort(axis=None), np.empty(values.size, np.intp)
    places[order] = bounds.searchsorted(values.take(order))
    return places.reshape(values.shape)


def _against_the_rest(odds: np.ndarray) -> list[Floats]:
    scores, rest = [], odds[:, -1]
    for level in range(odds.shape[1] - 2, -1, -1):
        scores.append(odds[:, level] - rest)
        if level:  # As np.logaddexp, which is many times slower.
            rest = np.maximum(rest, odds[:, level]) + np.log1p(np.exp(-np.minimum(abs(scores[-1]), 50)))
    return scores[::-1]
