"""Orders the columns, and gives each its predictors and donors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ssac.attributes.balanced import MOST_COMPARED
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.draws.design import RegressionDesign
from ssac.missing.draws.filters import DonorPool, dependants, donor_pools, has_answer
from ssac.missing.draws.predictors import choose_predictors
from ssac.missing.skips import SkipPatterns

_FEWEST_BLOCK_ROWS = 3
_BIT_COUNTS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(axis=1, dtype=np.uint8)


@dataclass
class ChainStep:
    """Draws `column` in the rows `gaps`, from its regression in the rows `known`, which are in order of value.

    The first round has only `first_predictors`: those of the columns that have no gap by then. Both lists of
    features end in the constant. `places` says where these gaps stand among all of the column's.
    """

    column: int
    known: Ints
    gaps: Ints
    places: Ints
    predictors: Ints
    first_predictors: Ints
    pools: list[DonorPool]


def plan(X: Floats, n_levels: Ints, is_open: Bools, design: RegressionDesign, skips: SkipPatterns) -> list[ChainStep]:
    """One round. `is_open` marks the gaps to draw.

    Where a row lacks a whole block of columns, each is drawn from the earlier ones alone. Drawn from each other,
    columns as close as weight and BMI would need hundreds of rounds to leave their first values.
    """
    candidates, steps = dict(choose_predictors(X, n_levels, is_open, design)), []
    is_ready = np.ones(len(design.Z), bool)
    is_ready[design.of_columns(candidates)] = False
    for block, is_shared in _blocks(np.ascontiguousarray(is_open.T)):
        for place, j in enumerate(block):
            known, gaps = np.flatnonzero(~np.isnan(X[:, j])), np.flatnonzero(is_open[:, j])
            known, below = known[X[known, j].argsort(kind="stable")], dependants(skips, j)
            marks = [design.skip_marks[k] for k in (j, *below) if k in design.skip_marks]
            # Where a filter's questions have no answers, their draws would only echo its last one.
            later, is_silent = block[place + 1 :], ~has_answer(X, skips, j)[gaps] & bool(below)
            kinds = 2 * (is_shared[gaps] & bool(later)) + is_silent
            for kind in np.unique(kinds).tolist():
                barred = [*marks, *design.of_columns(later * (kind // 2) + below * (kind % 2))]
                chosen = np.append(np.setdiff1d(candidates[j], barred), len(design.Z) - 1)
                places = np.flatnonzero(kinds == kind)
                pools = donor_pools(X, skips, j, known, gaps[places], is_open[:, j])
                steps.append(ChainStep(j, known, gaps[places], places, chosen, chosen[is_ready[chosen]], pools))
            is_ready[design.features[j]] = True
    return steps


def _blocks(is_open: Bools) -> Iterator[tuple[list[int], Bools]]:
    """Columns that share most of their gaps, fewest gaps first, and the rows that lack them all."""
    counts = is_open.sum(axis=1)
    order = np.argsort(counts, kind="stable")
    waiting = order[counts[order] > 0]
    bits = np.packbits(is_open, axis=1)
    while len(waiting):
        block, shared, near = [int(waiting[0])], is_open[waiting[0]], waiting[1:MOST_COMPARED]
        needed = np.maximum(counts[near] / 2, _FEWEST_BLOCK_ROWS)
        overlaps = _BIT_COUNTS[bits[near] & bits[block[0]]].sum(axis=1)
        for place in np.argsort(-overlaps / needed, kind="stable")[: np.count_nonzero(overlaps >= needed)]:
            both = shared & is_open[near[place]]
            if np.count_nonzero(both) >= max(needed[place], counts[block].max() / 2):
                block, shared = [*block, int(near[place])], both
        yield sorted(block, key=counts.__getitem__), shared
        waiting = np.concatenate([near[~np.isin(near, block)], waiting[MOST_COMPARED:]])
