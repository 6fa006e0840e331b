"""Chooses the number of groups, by how tight they are and by the pairs that they keep."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax

from ssac.constrained.constraints.conflicts import ConstraintConflict
from ssac.constrained.engine.assignment import HardConstraints
from ssac.constrained.few_label.gap import GapStatistic
from ssac.constrained.few_label.search import GroupSearch
from ssac.core.matrices import reciprocal
from ssac.core.types import Floats

MOST_COUNTED, SPARE_GROUPS, ROWS_A_GROUP = 20, 5, 4
# In log odds: the best gap against none, each group more, and exactly as many groups as the seeds name.
GAP_ODDS, GROUP_ODDS, SEEDED_ODDS = 10.0, -0.25, 1.5
# The best of many partitions keeps some pairs by luck, and the more so with more groups. So the log odds of the pairs
# are multiplied by the first figure, and the log of the number of groups by the second.
PAIR_WEIGHT, LUCK_ODDS = 0.8, -2.0
CLUMP_POWER = 4  # By which fewer groups than there are clumps lose merit.
# If no clump of this many rows or more has groups within it, every other number keeps only this share of its merit.
LEAST_PARTED, WHOLE_CLUMP_SHARE = 30, 0.7
LEAST_INNER_GAP = 0.1  # Stricter than for a table, since each clump has its chance.
_N_STARTS = 2


def counts_to_try(n_rows: int, n_classes: int) -> range:
    least = max(n_classes, 1)
    return range(least, max(min(max(MOST_COUNTED, n_classes + SPARE_GROUPS), n_rows // ROWS_A_GROUP + 1), least) + 1)


def weigh_counts(search: GroupSearch, gap: GapStatistic, hard: bool) -> pd.DataFrame:
    """For each number of groups: its gap, the pairs that it keeps unseen, and its share of the evidence."""
    counts: Sequence[int] = gap.counts
    table = pd.DataFrame({"gap": gap.gaps}, pd.Index(counts, name="n_clusters"))
    merits = _merits(search, gap)
    scores = GAP_ODDS * merits + GROUP_ODDS * table.index + SEEDED_ODDS * (table.index == search.supervision.n_classes)
    if len(search.pairs):
        best = [search.candidates(k, _N_STARTS)[0] for k in counts]
        table["pairs_kept"] = [candidate.kept / len(search.pairs) for candidate in best]
        scores += PAIR_WEIGHT * np.array([candidate.score for candidate in best]) + LUCK_ODDS * np.log(counts)
    if not gap.is_beyond_chance and search.n_clumps < 2:  # Then each group more must earn its place by the pairs.
        scores -= GAP_ODDS * (1 - np.sqrt(counts[0] / table.index))
    table["support"] = scores
    if hard and len(search.pairs):
        table = _without_conflicts(table, search)
    return table.assign(support=softmax(table["support"].to_numpy()))


def _merits(search: GroupSearch, gap: GapStatistic) -> Floats:
    """The gap may be widest where whole clumps are joined, or where a large one is cut."""
    counts, n_clumps = np.array(gap.counts), search.n_clumps
    if n_clumps < 2:
        return gap.merits
    merits = gap.merits * np.minimum(counts / n_clumps, 1) ** CLUMP_POWER
    merits = merits * reciprocal(merits.max())
    members = (np.flatnonzero(search.clumps == clump) for clump in np.argsort(-np.bincount(search.clumps + 1)[1:]))
    large = (rows for rows in members if len(rows) >= LEAST_PARTED)
    inner = (GapStatistic.of(search.spaces, (2, 3), search.rng, rows) for rows in large)
    if merits.any() and any(own.is_beyond_chance and own.gaps.max() > LEAST_INNER_GAP for own in inner):
        return merits
    return np.where(counts == n_clumps, 1, WHOLE_CLUMP_SHARE * merits)


def _without_conflicts(table: pd.DataFrame, search: GroupSearch) -> pd.DataFrame:
    """The numbers of groups with which every pair can be kept."""
    usable: list[int] = []
    conflicts = []
    for k in table.index:
        try:
            rule = HardConstraints(search.supervision, k, search.rng)
            if not usable:  # What fits in fewer groups fits in more.
                rule.apply(np.zeros((len(rule.rows), k)), np.zeros(len(rule.groups), np.intp), None)
            usable.append(k)
        except ConstraintConflict as conflict:
            conflicts.append(conflict)
    if not usable:
        raise conflicts[-1]
    return table.loc[usable]
