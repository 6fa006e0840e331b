"""`ssac impute`: fills the gaps of a table, and leaves every other cell as it was."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.encoding.roles import Roles
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.imputer import EmptyColumnWarning
from ssac.reports.grid import Grid
from ssac.reports.summary import Picture, Summary
from ssac.workflows.fillable import FillableTable, Fills
from ssac.workflows.findings import start_summary

_MOST_DRAWN = 60


@dataclass
class Imputed:
    table: Table
    summary: Summary
    fills: Fills

    def mask(self) -> Table:
        """The table's shape and names, with 1 for each cell that was filled."""
        numbers = self.table.with_skipped().row_numbers
        columns = {name: np.zeros(len(numbers), np.int8) for name in self.table.names}
        for j, (rows, _) in self.fills.items():
            columns[self.table.names[j]][numbers.searchsorted(self.table.row_numbers[rows])] = 1
        return Table.of(columns)


def impute(source: Source, columns: Sequence[str] = (), step: Callable[[str], None] = lambda name: None) -> Imputed:
    """Only `columns` are filled, if any are named. The others still inform the fills."""
    step(f"Reading {source.path}")
    data = FillableTable.read(source, columns)
    step(f"Filling the gaps of {counted(data.table.n_rows, 'row')}")
    imputer = ClusterImputer()
    with warnings.catch_warnings(action="ignore", category=EmptyColumnWarning):
        fills = data.fills(imputer.fit_transform(data.X))
    summary = start_summary(data.roles)
    _describe(summary, data.roles, data.js, imputer, fills)
    summary.findings[1:1] = data.notes
    summary.add_pictures(lambda: _pictures(data.X, imputer, [data.table.names[j] for j in data.js]))
    fills = data.as_saved(fills)
    return Imputed(data.saved.filled(fills), summary, fills)


def _describe(summary: Summary, roles: Roles, js: list[int], imputer: ClusterImputer, fills: Fills) -> None:
    n_cells = sum(len(rows) for rows, _ in fills.values())
    summary.findings.append(f"Filled {counted(n_cells, 'gap')} in {counted(len(fills), 'column')}.")
    empty = [j for j, reason in roles.reasons.items() if reason == "empty"] + [js[p] for p in imputer.empty_columns_]
    if empty:
        summary.findings.append(f"Left blank, with no value to go by: {some([roles.table.names[j] for j in empty])}")
    if not fills:
        return
    summary.findings.append("The error is that on known cells, filled as if they were gaps, in the column's own unit.")
    grid = Grid("Filled", ["column", "kind", "filled", "expected error", "with the median or mode"], labels=2)
    for place, j in enumerate(js):
        if j in fills:
            errors = (_error(e[place], roles.kinds[j]) for e in (imputer.expected_error_, imputer.baseline_error_))
            grid.rows.append([roles.table.names[j], roles.kinds[j], f"{len(fills[j][0]):,}", *errors])
    summary.tables.append(grid)


def _error(error: float, kind: str) -> str:
    if np.isnan(error):
        return "unknown"
    return f"{error:.0%} wrong" if kind == "nominal" else f"{error:,.0f}" if error >= 100 else f"{error:.3g}"


def _pictures(X: Any, imputer: ClusterImputer, names: list[str]) -> list[Picture]:
    from ssac.reports.attributes import related_attributes

    return related_attributes(X, np.argsort(-imputer.n_filled_, kind="stable")[:_MOST_DRAWN].tolist(), names)
