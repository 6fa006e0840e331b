"""How much each attribute says about the class (the thesis's "chi-squared" measure)."""

from typing import NamedTuple

import numpy as np

from ssac.attributes.discretize import class_association
from ssac.attributes.tally import Tally
from ssac.attributes.ties import TieBreaker
from ssac.core.compiled import compiled
from ssac.core.types import Floats, Ints, Matrix

_DIGITS = 9  # Scores that differ only by rounding error must tie.


class Ranking(NamedTuple):
    """Column indices, best first, and each column's Cramér's V against the class."""

    order: Ints
    relevance: Floats


def rank_attributes(X: Matrix, y: Ints, n_levels: Ints | None = None) -> Ranking:
    """Rank columns by the rows that have a label. The others only break ties, and position never does."""
    rows = np.flatnonzero(y >= 0)
    tally = Tally(X if len(rows) == len(y) else X[rows], y.max() + 1, n_levels)
    tally.add(np.arange(len(rows)), y[rows].astype(np.intp))
    return rank_tally(tally, TieBreaker(X))


def rank_tally(
    tally: Tally,
    ties: TieBreaker,
    by_information_gain: bool = False,
    among: Ints | None = None,
    most: int | None = None,
) -> Ranking:
    """Rank by relevance after MDL discretisation, then by correlation with the class, then by `ties`.

    The order holds the best `most` of the columns `among`: by default, all of all.
    """
    relevance, gain = class_association(tally, by_information_gain)
    relevance = relevance.round(_DIGITS)
    columns = np.arange(len(relevance)) if among is None else among
    scores = (gain.round(_DIGITS) if by_information_gain else relevance)[columns]
    if most is not None and most < len(columns):
        is_near = scores >= np.partition(scores, -most)[-most]
        columns, scores = columns[is_near], scores[is_near]
    correlation = _explained_variance(
        columns, tally.class_sums, tally.squares, tally.counts, tally.bins.starts, tally.class_totals, tally.n_levels
    )
    # NumPy orders complex numbers by real part, then imaginary.
    keys = -scores - 1j * correlation.round(_DIGITS)
    order = keys.argsort()
    in_order = keys[order[: most and most + 1]]
    if (in_order[1:] == in_order[:-1]).any():
        order = np.lexsort((-ties.column_keys[columns], keys.imag, keys.real))
    return Ranking(columns[order[:most]], relevance)


@compiled
def _explained_variance(
    columns: Ints, class_sums: Floats, squares: Floats, counts: Ints, starts: Ints, class_totals: Ints, n_levels: Ints
) -> Floats:
    """The share of each numeric column's variance that lies between classes: r squared, for two."""
    shares = np.zeros(len(columns))
    for i, j in enumerate(columns):
        n_known, total, between = 0, 0.0, 0.0
        for c in range(len(class_totals)):
            known = class_totals[c] - counts[starts[j + 1] - 1, c]
            if known:
                n_known += known
                total += class_sums[c, j]
                between += class_sums[c, j] ** 2 / known
        spread = squares[j] - total**2 / n_known
        if spread > 1e-12 * squares[j] and not n_levels[j]:
            shares[i] = (between - total**2 / n_known) / spread
    return shares
