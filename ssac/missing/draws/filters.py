"""Keeps the draws of a filter column true to the questions that it skips."""

from dataclasses import dataclass

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.skips import SkipPatterns


@dataclass
class DonorPool:
    """Some of a step's gaps, and the known rows that may serve them, by position. `factors` scales their chances."""

    gaps: Ints | slice
    donors: Ints | slice
    factors: Floats | float = 1.0


def dependants(skips: SkipPatterns, j: int, tests: tuple[str, ...] | None = None) -> list[int]:
    """The columns that `j` filters, at any remove; only by these `tests`, if given."""
    found = [j]
    for column in found:
        for rule in skips.rules:
            if rule.filter == column and rule.column not in found and (tests is None or rule.test in tests):
                found.append(rule.column)
    return found[1:]


def has_answer(X: Floats, skips: SkipPatterns, j: int) -> Bools:
    """The rows that answered a question which `j` filters."""
    return np.asarray(~np.isnan(X[:, dependants(skips, j)]).all(axis=1))


def donor_pools(X: Floats, skips: SkipPatterns, j: int, known: Ints, gaps: Ints, is_open: Bools) -> list[DonorPool]:
    """For some `gaps` of the column `j`, all of which `is_open` marks.

    A row that answered a question gets a value at which it is put. A row that answered none is likelier to have
    been skipped, unless the filter and its questions go missing together. So its donors are the rows that answered
    none, and the others as far as the gaps lack the answers that they would be expected to have.
    """
    rules = [rule for rule in skips.rules if rule.filter == j and rule.test != "skipped"]
    if not rules:
        return [DonorPool(slice(None), slice(None))]
    values, codes = np.unique(X[known, j], return_inverse=True)
    passes = np.array([rule.passes(values) for rule in rules])
    questions = [[rule.column, *dependants(skips, rule.column, ("skipped",))] for rule in rules]
    answers = np.column_stack([~np.isnan(X[:, columns]).all(axis=1) for columns in questions])
    # Bytes sort much faster than rows do.
    bars = np.ascontiguousarray(np.packbits(answers[gaps] @ passes, axis=1))
    _, firsts, groups = np.unique(bars.view(f"V{bars.shape[1]}").ravel(), return_index=True, return_inverse=True)
    barred = answers[gaps[firsts]] @ passes
    # Rows that also lack the filter's own filter went missing in another way, so they are judged apart.
    lacks_more = np.asarray(np.isnan(X[:, [rule.filter for rule in skips.rules if rule.column == j]]).any(axis=1))
    answered, pools = np.asarray(answers.any(axis=1)), []
    for group, is_barred in enumerate(barred):
        is_member = groups == group
        if is_barred.any() and not is_barred.all():
            pools.append(DonorPool(np.flatnonzero(is_member), np.flatnonzero(~is_barred[codes])))
            continue
        for kind in np.unique(lacks_more[gaps[is_member]]):
            alike = answered[is_open & (lacks_more == kind)]
            lacking = 1 - (alike.sum() + 1) / (answered[known].mean() * len(alike) + 1)
            factors = np.where(answered[known], max(lacking, 1e-6), 1)
            pools.append(DonorPool(np.flatnonzero(is_member & (lacks_more[gaps] == kind)), slice(None), factors))
    return pools
