"""The table that is searched: a sample of the rows, scaled, with its background taken off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.factors import Factor, Removal
from ssac.attributes.modules.nuisance import Findings, without_nuisance
from ssac.attributes.modules.ratings import find_ratings, ranked
from ssac.attributes.modules.sample import sample_table
from ssac.attributes.modules.scaling import ColumnReader, RobustScale, are_counts, are_shares, unit_columns
from ssac.core.indicators import Indicators, commonest_levels
from ssac.core.types import Floats, Ints, Matrix

MOST_LEVELS = 20


@dataclass
class SearchedTable:
    """`raw` holds the `rows` of the columns that vary, and `values` the same as `reader` scales them."""

    rows: Ints
    reader: ColumnReader
    raw: Floats
    values: Floats
    is_counts: bool
    is_shares: bool
    background: Removal
    findings: Findings
    columns: UnitColumns

    @classmethod
    def of(
        cls, X: Matrix, n_levels: Ints | None, levels: Mapping[int, Sequence[Any]] | None, remove_background: bool
    ) -> Self:
        rows, positions, raw = sample_table(X)
        ratings = find_ratings(levels or {})
        n_levels = np.zeros(len(positions), int) if n_levels is None else n_levels[positions]
        indicators = _indicators(raw, n_levels * ~np.isin(positions, list(ratings)))
        raw = indicators.expand(ranked(raw, positions, ratings))
        may_have_totals = remove_background and not n_levels.any()
        counts = not n_levels.any() and are_counts(raw)
        shares = may_have_totals and not counts and are_shares(raw)
        scale = RobustScale.fit(raw, counts or shares)
        varying = np.flatnonzero(scale.factors)
        scale, raw = scale.take(varying), raw.take(varying, axis=1)
        inputs = Indicators(positions[indicators.columns[varying]], indicators.levels[varying])
        values = scale.apply(raw)
        is_known = ~np.isnan(raw.T)
        known = None if is_known.all() else np.ascontiguousarray(is_known)
        columns = UnitColumns(*unit_columns(values, known), is_known.sum(axis=1).astype(float), inputs.columns, known)
        log_spreads = 1 / scale.factors if counts or shares else None
        factors: list[Factor] = []
        findings = Findings()
        if remove_background:
            columns, factors, findings = without_nuisance(columns, raw, log_spreads)
        reader, background = ColumnReader(inputs, ratings, scale), Removal.fit(factors, values)
        return cls(rows, reader, raw, values, counts and may_have_totals, shares, background, findings, columns)

    def without_background(self, X: Matrix) -> Floats:
        """Any rows, as `values` with the background taken off."""
        return self.background.apply(self.reader.read(X))


def _indicators(table: Floats, n_levels: Ints) -> Indicators:
    """Of two levels, the rarer says it all."""
    levels = {j: commonest_levels(table[:, j], MOST_LEVELS, n_levels[j]) for j in np.flatnonzero(n_levels).tolist()}
    kept = {j: some[1:] if len(some) == 2 else some for j, some in levels.items()}
    return Indicators.of(np.arange(len(n_levels)), kept)
