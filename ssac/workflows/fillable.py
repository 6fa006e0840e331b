"""A user's table as an imputer's input, and the way back from a completed table to the file's cells."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.matrices import dense, nearest_of
from ssac.core.types import Floats, Ints
from ssac.core.wording import some
from ssac.datasets.source import Source, find_all
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.blanks import meant_blank
from ssac.datasets.tables.numbers import spell_like
from ssac.encoding.frames import read_matrix
from ssac.encoding.roles import Roles
from ssac.missing.skip_search import find_skips
from ssac.missing.skips import SkipPatterns
from ssac.workflows.declared_skips import DeclaredSkips

Fills = dict[int, tuple[Ints, Any]]
"""For each column, the rows that get a value, and those values."""

_MOST_DECIMALS = 6
_FEW_VALUES = 20  # As many as a rating or a list of codes has.
_MOST_EXAMPLES = 200


@dataclass
class NumberStyle:
    """How a column writes its numbers: as one of a few values that keep recurring, or else to so many decimals."""

    values: list[float]
    decimals: int

    @classmethod
    def of(cls, known: Floats) -> Self:
        distinct = np.unique(known)
        if len(distinct) <= min(_FEW_VALUES, len(known) / 3):
            return cls(distinct.tolist(), 0)
        distinct = distinct[:: len(distinct) // 5000 + 1]
        magnitude = int(np.floor(np.log10(np.abs(distinct).max() or 1)))
        for decimals in range(max(0, _MOST_DECIMALS - min(magnitude, 0)) + 1):
            if (abs(distinct.round(decimals) - distinct) <= 1e-12 * abs(distinct)).all():
                break
        return cls([], decimals)

    def round(self, numbers: Floats) -> Floats:
        return nearest_of(np.array(self.values), numbers) if self.values else numbers.round(self.decimals) + 0.0


class FillableTable:
    """`X` is the imputer's input: the columns `js` of `table`, which is `saved` but for --transpose.

    `gaps` holds the rows to fill in each column. It leaves out columns that are not wanted or have no known cell,
    blanks that are meant, and formulas.
    """

    def __init__(self, source: Source, saved: Table, roles: Roles, places: dict[int, int], X: Any) -> None:
        """`places` gives the column of `X` for each of the table's."""
        self.source, self.saved, self.roles, self.table, self.X = source, saved, roles, roles.table, X
        self.places, self.js, self.to_fill = places, list(places), set(places)
        self._cells = _by_column(X)
        self.gaps: dict[int, Ints] = {}
        self.coded: dict[int, Ints] = {}  # The rows that keep a code such as "not applicable".
        self.empty: list[int] = []
        self.notes: list[str] = []
        self._styles: dict[int, NumberStyle] = {}
        self._examples: dict[int, list[str]] = {}

    @classmethod
    def read(cls, source: Source, columns: Sequence[str] = ()) -> Self:
        """Only `columns` are filled, if any are named. The others still inform the fills."""
        saved = source.read_as_saved()
        roles = Roles.of(source.turned(saved) if source.transpose else saved, source)
        roles.set_aside(roles.of_kind("text"), "free text")
        roles.set_aside(roles.of_kind("vector"), "vector")
        js, wanted = roles.of_kind("numeric", "nominal"), _wanted(roles, columns)
        cells = roles.table.frame(js, roles.kinds)
        self = cls(source, saved, roles, {j: place for place, j in enumerate(js)}, _without_codes(cells, roles, js))
        places = np.unique(cells.indices[np.isnan(cells.data)]).tolist() if sparse.issparse(cells) else range(len(js))
        cells = _by_column(cells)
        gaps = {js[place]: np.flatnonzero(pd.isna(_column(cells, place))) for place in places if js[place] in wanted}
        self.empty = [j for j, rows in gaps.items() if len(rows) and pd.isna(self.column(j)).all()]
        gaps = {j: gaps[j] for j in sorted(gaps.keys() - self.empty) if len(gaps[j])}
        unasked = [] if columns else [j for j in gaps if j not in roles.given]
        meant, guesses = meant_blank(self.table, {j: _counts(self.column(j)) for j in unasked})
        roles.guesses += guesses
        self.to_fill = wanted - meant
        self.set_gaps(gaps)
        return self

    def set_gaps(self, gaps: Mapping[int, Ints], skips: SkipPatterns | None = None) -> None:
        """Note the gaps of the columns `to_fill`, but for formulas and for declared codes such as "not applicable".

        Such codes are read by the rules `skips`, or else by this table's own.
        """
        formulas, computed, self.coded = _formula_cells(self.saved, self.source), [], self._read_codes(gaps, skips)
        for j, rows in gaps.items():
            if j in self.coded:
                rows = np.setdiff1d(rows, self.coded[j])
            if j in self.to_fill and len(rows):
                self.gaps[j] = np.setdiff1d(rows, formulas[j]) if formulas.get(j) else rows
                if count := len(rows) - len(self.gaps[j]):
                    computed.append(f"{self.table.names[j]} ({count:,})")
        if computed:
            self.notes.append(f"Not filled, since the cells hold formulas: {some(computed)}")

    def _read_codes(self, js: Iterable[int], skips: SkipPatterns | None) -> dict[int, Ints]:
        """Put into `X` the routing answers that declared codes tell. Returns each column's rows that keep a code."""
        kept = {j: rows for j in js if len(rows := self.table.kept_gaps(j))}
        if not kept or sparse.issparse(self.X):
            return kept
        columns, matrix = read_matrix(self.X)
        skips, coded = skips or find_skips(matrix, columns.n_levels), {self.places[j]: kept[j] for j in kept}
        declared = DeclaredSkips.of(matrix, columns.n_levels, skips, coded)
        told, column_at = Counter[str](), {place: j for j, place in self.places.items()}
        for place, rows, value in declared.answers:
            told[self.table.names[column_at[place]]] += len(rows) * (column_at[place] in self.to_fill)
            cells = self.X.iloc if isinstance(self.X, pd.DataFrame) else self.X
            cells[rows, place] = columns.levels[place][int(value)] if place in columns.levels else value
        if listed := [f"{name} ({count:,})" for name, count in told.items() if count]:
            self.notes.append(f"Filled by whether a later question has a code for not applicable: {some(listed)}")
        return {j: np.setdiff1d(rows, declared.unasked.get(self.places[j], [])) for j, rows in kept.items()}

    def follow(self, j: int, style: NumberStyle, examples: list[str]) -> None:
        """Round as an earlier file did, and spell as it did if this one has no cell to go by."""
        self._styles[j] = style
        if self.table.columns[j].is_text and not self.examples(j):
            self._examples[j] = examples

    def column(self, j: int) -> Any:
        """The table's column `j`, as the imputer gets it."""
        return _column(self._cells, self.places[j])

    def style(self, j: int) -> NumberStyle:
        if j not in self._styles:
            self._styles[j] = NumberStyle.of((column := self.column(j))[~np.isnan(column)])
        return self._styles[j]

    def examples(self, j: int) -> list[str]:
        """Some of a numeric column's known cells, as they are spelt."""
        if j not in self._examples:
            known = np.flatnonzero(~np.isnan(self.column(j)))
            self._examples[j] = self.table.spelt(j).take(known[:: len(known) // _MOST_EXAMPLES + 1]).to_pylist()
        return self._examples[j]

    def fills(self, completed: Any) -> Fills:
        """The cells for `table`, from a completed copy of `X`. A gap that is still one there gets none."""
        fills, completed = Fills(), _by_column(completed)
        for j, rows in self.gaps.items():
            values = _column(completed, self.places[j])[rows]
            if (is_filled := ~pd.isna(values)).any():
                fills[j] = rows[is_filled], self._spelt(j, values[is_filled])
        return fills

    def as_saved(self, fills: Fills) -> Fills:
        """The same fills for `saved`."""
        if not self.source.transpose:
            return fills
        return _turned_back(self.table.filled(fills), fills, self.source.turned_columns)

    def _spelt(self, j: int, fills: Any) -> Any:
        """The fills as the column's own cells would have them."""
        if self.roles.kinds[j] == "nominal":
            return np.asarray(fills)
        values = self.style(j).round(fills)
        if not self.table.columns[j].is_text:
            return values.astype(np.int64) if (values % 1 == 0).all() and np.abs(values).max() < 2**62 else values
        return spell_like(values, self.examples(j), self.table.decimal)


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


def _by_column(X: Any) -> Any:
    return X.tocsc() if sparse.issparse(X) else X


def _column(X: Any, place: int) -> Any:
    if not isinstance(X, pd.DataFrame):
        return X[:, place] if isinstance(X, np.ndarray) else dense(X[:, place : place + 1])[:, 0]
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


def _turned_back(table: Table, fills: Fills, columns: list[int]) -> Fills:
    """The same fills for the file as it was saved, in which each of `table`'s rows is one of `columns`."""
    by_row: dict[int, list[tuple[int, str]]] = {}
    for j, (rows, _) in fills.items():
        for row, cell in zip(rows, table.spelt(j).take(rows).to_pylist(), strict=True):
            by_row.setdefault(row, []).append((j - 1, cell))
    return {columns[row]: (np.array([r for r, _ in cells]), [c for _, c in cells]) for row, cells in by_row.items()}
