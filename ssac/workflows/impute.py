"""`ssac impute`: fills the gaps of a table, and leaves every other cell as it was."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssac.core.wording import counted
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.imputer import EmptyColumnWarning
from ssac.reports.summary import Picture, Summary
from ssac.workflows.fill_findings import describe_counts, describe_fills
from ssac.workflows.fillable import FillableTable, Fills
from ssac.workflows.findings import start_summary

_MOST_DRAWN = 60


@dataclass
class Imputed:
    table: Table
    summary: Summary
    fills: Fills
    model: bytes = b""

    def mask(self) -> Table:
        """The table's shape and names, with 1 for each cell that was filled."""
        numbers = self.table.with_skipped().row_numbers
        columns = {name: np.zeros(len(numbers), np.int8) for name in self.table.names}
        for j, (rows, _) in self.fills.items():
            columns[self.table.names[j]][numbers.searchsorted(self.table.row_numbers[rows])] = 1
        return Table.of(columns)


def impute(
    source: Source,
    columns: Sequence[str] = (),
    step: Callable[[str], None] = lambda name: None,
    *,
    fill_skipped: bool = False,
    with_model: bool = False,
) -> Imputed:
    """Only `columns` are filled, if any are named. The others still inform the fills."""
    step(f"Reading {source.path}")
    data = FillableTable.read(source, columns)
    if not data.gaps and not with_model:
        describe_counts(summary := start_summary(data.roles), data, {})
        return Imputed(data.saved, summary, {})
    step(f"Filling the gaps of {counted(data.table.n_rows, 'row')}")
    imputer, names = ClusterImputer(fill_skipped=fill_skipped), [data.table.names[j] for j in data.js]
    with warnings.catch_warnings(action="ignore", category=EmptyColumnWarning):
        fills = data.fills(imputer.fit_transform(data.X))
    summary, model = start_summary(data.roles), b""
    describe_fills(summary, data, imputer, fills, names)
    summary.add_pictures(lambda: _pictures(data.X, imputer, names))
    if with_model:
        from ssac.workflows.impute_model import pack

        model = pack(imputer, data)
        summary.findings.append(
            f"The model holds {counted(imputer.n_stored_rows_, 'row')} of this table, as neighbours for later gaps. "
            "Share it only as you would the table."
        )
    fills = data.as_saved(fills)
    return Imputed(data.saved.filled(fills), summary, fills, model)


def _pictures(X: Any, imputer: ClusterImputer, names: list[str]) -> list[Picture]:
    from ssac.reports.attributes import related_attributes

    return related_attributes(X, np.argsort(-imputer.n_filled_, kind="stable")[:_MOST_DRAWN].tolist(), names)
