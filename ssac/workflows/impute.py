"""`ssac impute`: fills the gaps of a table, and leaves every other cell as it was."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints
from ssac.core.wording import counted, some
from ssac.datasets.source import Source, find_all
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.blanks import meant_blank
from ssac.datasets.tables.numbers import spell_like
from ssac.encoding.roles import Roles
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.imputer import EmptyColumnWarning
from ssac.reports.grid import Grid
from ssac.reports.summary import Picture, Summary
from ssac.workflows.findings import start_summary

Fills = dict[int, tuple[Ints, Any]]
"""For each column, the rows that get a value, and those values."""

_MOST_DECIMALS = 6
_FEW_VALUES = 20  # As many as a rating or a list of codes has.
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
    saved = source.read_as_saved()
    table = source.turned(saved) if source.transpose else saved
    roles = Roles.of(table, source)
    roles.set_aside(roles.of_kind("text"), "free text")
    roles.set_aside(roles.of_kind("vector"), "vector")
    js, wanted = roles.of_kind("numeric", "nominal"), _wanted(roles, columns)
    table, names = roles.table, [table.names[j] for j in js]
    X = table.frame(js, roles.kinds)
    step(f"Filling the gaps of {counted(table.n_rows, 'row')}")
    imputer, trusted = ClusterImputer(), _without_codes(X, roles, js)
    with warnings.catch_warnings(action="ignore", category=EmptyColumnWarning):
        whole = imputer.fit_transform(trusted)
    places = {j: place for place, j in enumerate(js) if j in wanted and imputer.n_filled_[place]}
    gaps = {j: rows for j, place in places.items() if len(rows := np.flatnonzero(pd.isna(_column(X, place))))}
    unasked = [] if columns else [j for j in gaps if j not in roles.given]
    meant, guesses = meant_blank(table, {j: _counts(_column(trusted, places[j])) for j in unasked})
    roles.guesses += guesses
    formulas, fills = _formula_cells(saved, source), Fills()
    computed = {j: np.isin(rows, formulas.get(j, [])) for j, rows in gaps.items() if j not in meant}
    for j, is_computed in computed.items():
        if len(rows := gaps[j][~is_computed]):
            fills[j] = rows, _spelt(roles, j, _column(whole, places[j])[rows], _column(trusted, places[j]))

    summary = start_summary(roles)
    _describe(summary, roles, js, imputer, fills)
    if kept := [f"{table.names[j]} ({cells.sum():,})" for j, cells in computed.items() if cells.any()]:
        summary.findings.insert(1, f"Not filled, since the cells hold formulas: {some(kept)}")
    summary.add_pictures(lambda: _pictures(trusted, imputer, names))
    if source.transpose:
        fills = _turned_back(table.filled(fills), fills, source.turned_columns)
    return Imputed(saved.filled(fills), summary, fills)


def _without_codes(X: Any, roles: Roles, js: list[int]) -> Any:
    """A copy with gaps for codes such as -99, so that they spoil no other cell's fill."""
    if sparse.issparse(X):
        return X
    trusted, numeric = X.copy(), [place for place, j in enumerate(js) if roles.kinds[j] == "numeric"]
    if isinstance(X, np.ndarray):
        roles.hide_codes(trusted, js)
    elif numeric:
        roles.hide_codes(numbers := X.iloc[:, numeric].to_numpy(copy=True), [js[place] for place in numeric])
        trusted.iloc[:, numeric] = numbers
    return trusted


def _wanted(roles: Roles, columns: Sequence[str]) -> set[int]:
    table, usable = roles.table, roles.of_kind("numeric", "nominal")
    if not usable:
        raise SsacError(f"{table.path}: no column is numeric or nominal. Name some with --numeric or --nominal.")
    for j in (wanted := find_all(table, columns)):
        if j in roles.reasons:
            raise SsacError(
                f"{table.path}: column {table.names[j]!r} cannot be filled ({roles.reasons[j]}). "
                "Leave it out of --columns, or name its kind with --numeric or --nominal."
            )
    return set(wanted or usable)


def _column(X: Any, place: int) -> Any:
    if not isinstance(X, pd.DataFrame):
        return X[:, place] if isinstance(X, np.ndarray) else dense(X[:, [place]])[:, 0]
    column = X.iloc[:, place]
    return column.to_numpy() if column.dtype.kind == "f" else column.array


def _counts(column: Any) -> dict[str | float, int]:
    """How often each level occurs. Of numbers, the least and the greatest tell enough."""
    if isinstance(column, np.ndarray):
        return dict.fromkeys([np.nanmin(column), np.nanmax(column)], 1)
    return {level: count for level, count in column.value_counts().items() if count}


def _formula_cells(saved: Table, source: Source) -> dict[int, list[int]]:
    """For each column of the table that is filled, which may be `saved` transposed, the rows that hold formulas."""
    if not source.transpose:
        return {j: saved.computed_rows(j).tolist() for j in range(len(saved.columns)) if saved.formulas}
    cells: dict[int, list[int]] = {}
    for case, j in enumerate(source.turned_columns):
        for row in saved.computed_rows(j).tolist():
            cells.setdefault(row + 1, []).append(case)
    return cells


def _spelt(roles: Roles, j: int, fills: Any, column: Any) -> Any:
    """The fills as the column's own cells would have them."""
    if roles.kinds[j] == "nominal":
        return np.asarray(fills)
    table, known = roles.table, np.flatnonzero(~np.isnan(column))
    values = _rounded(fills, column[known])
    if not table.columns[j].is_text:
        return values.astype(np.int64) if (values % 1 == 0).all() and np.abs(values).max() < 2**62 else values
    return spell_like(values, table.spelt(j).take(known[:: len(known) // 200 + 1]).to_pylist(), table.decimal)


def _rounded(values: Floats, known: Floats) -> Floats:
    """To the nearest of a few values that keep recurring, or else to as many digits as the known cells have."""
    distinct = np.unique(known)
    if len(distinct) <= min(_FEW_VALUES, len(known) / 3):
        return distinct[np.searchsorted((distinct[1:] + distinct[:-1]) / 2, values)]
    distinct = distinct[:: len(distinct) // 5000 + 1]
    magnitude = int(np.floor(np.log10(np.abs(distinct).max() or 1)))
    for decimals in range(max(0, _MOST_DECIMALS - min(magnitude, 0)) + 1):
        if np.allclose(distinct.round(decimals), distinct, rtol=1e-12, atol=0):
            break
    return values.round(decimals) + 0.0


def _turned_back(table: Table, fills: Fills, columns: list[int]) -> Fills:
    """The same fills for the file as it was saved, in which each of `table`'s rows is one of `columns`."""
    by_row: dict[int, list[tuple[int, str]]] = {}
    for j, (rows, _) in fills.items():
        for row, cell in zip(rows, table.spelt(j).take(rows).to_pylist(), strict=True):
            by_row.setdefault(row, []).append((j - 1, cell))
    return {columns[row]: (np.array([r for r, _ in cells]), [c for _, c in cells]) for row, cells in by_row.items()}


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
