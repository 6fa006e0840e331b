"""mice's long form: the table as it was, and then once for each draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.datasets.tables import Table, check_writable
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.formats import DELIMITED_EXTENSIONS, LABELLED_EXTENSIONS
from ssac.datasets.tables.limits import MAX_CELLS, MAX_ROWS
from ssac.workflows.fillable import FillableTable, Fills

OWN_COLUMNS = (".imp", ".id")


@dataclass
class LongForm:
    """`mark` is how it spells a gap."""

    data: FillableTable
    out: Path
    extension: str
    mark: str

    @classmethod
    def of(cls, data: FillableTable, n_draws: int, out: Path) -> Self:
        """Refuses what cannot be written, before any draw is made."""
        table, extension = data.table, check_writable(out)
        if extension in (".ris", ".h5ad"):
            raise SsacError(f"{out}: this format cannot hold several draws. End the name in .csv or .parquet.")
        if taken := [name for name in OWN_COLUMNS if name in table.given_names]:
            raise SsacError(
                f"{table.path}: it has a column named {taken[0]!r}, as the long form must. Rename it, or if the file "
                "holds draws already, give the table that they came from."
            )
        most = min(MAX_ROWS, MAX_CELLS // (len(table.columns) + 2)) // table.n_rows - 1
        if n_draws > most:
            raise SsacError(
                f"{table.path}: {n_draws:,} draws would pass the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
                + (f"Ask for {most:,} or fewer." if most > 1 else "Keep only the columns and rows that you need.")
            )
        # R reads a blank among text as a level, so gaps are NA, unless that is a level too.
        nominal = (j for j in data.js if data.roles.kinds[j] == "nominal")
        is_na = extension in DELIMITED_EXTENSIONS and not any(
            pc.index(table.trimmed(j), "NA").as_py() >= 0 for j in nominal
        )
        return cls(data, out, extension, "NA" if is_na else "")

    def stack(self, draws: Sequence[Fills]) -> tuple[Table, Fills]:
        """The long table, and its cells that were drawn."""
        table, n_rows = self._with_plain_gaps(), self.data.table.n_rows
        fills = Fills()
        for j in self.data.gaps:
            if parts := [(draw[j][0] + k * n_rows, draw[j][1]) for k, draw in enumerate(draws, 1) if j in draw]:
                places, values = zip(*parts, strict=True)
                fills[j] = np.concatenate(places), np.concatenate(values)
        numbers, rows = np.divmod(np.arange((len(draws) + 1) * n_rows), n_rows)
        long = table.take(rows).filled(fills)
        named = [replace(c, header=c.header or name) for c, name in zip(long.columns, table.names, strict=True)]
        columns = [*map(Column.of, OWN_COLUMNS, (numbers, rows + 1)), *named]
        long = replace(long, columns=columns, row_numbers=np.arange(len(rows)) + 2, formulas={}, files=())
        return long, {j + len(OWN_COLUMNS): cells for j, cells in fills.items()}

    def describe_gaps(self) -> str:
        plain = f"A gap is written as {self.mark or 'a blank'}"
        if not any(column.kept_gaps for column in self.data.table.columns):
            return f"{plain}."
        if self.extension in LABELLED_EXTENSIONS:
            return f"{plain}, and a missing code that is not filled stays declared as one."
        return f"{plain}, as is each declared missing code, since this format cannot declare any."

    def _with_plain_gaps(self) -> Table:
        """mice takes the draws only for cells that R reads as missing, which a ? or a code such as -99 is not."""
        table = self.data.table.dense()
        blanks = {j: rows for j in range(len(table.columns)) if len(rows := self._to_blank(table, j))}
        columns = [_blanked(c, blanks[j]) if j in blanks else c for j, c in enumerate(table.columns)]
        table = replace(table, columns=columns)
        if self.mark:
            table = table.filled({j: (rows, np.full(len(rows), self.mark)) for j, rows in blanks.items()})
        return replace(table, gaps=(*table.gaps, self.mark)) if self.mark else table

    def _to_blank(self, table: Table, j: int) -> Ints:
        """The gaps to draw and every coded one, in any column, but for the codes that the output declares."""
        is_coded = np.zeros(table.n_rows, bool)
        if codes := table.gaps_of(j):
            is_coded |= pc.is_in(pc.utf8_trim_whitespace(table.spelt(j)), pa.array(codes)).to_numpy()
        if j in self.data.places and (is_gap := pd.isna(self.data.column(j))).any():
            is_coded |= is_gap & pc.not_equal(table.spelt(j), "").to_numpy()
        rows, variable = np.flatnonzero(is_coded), table.columns[j].variable
        if j in self.data.gaps:
            rows = np.union1d(rows, self.data.gaps[j])
        # Stata declares codes only among numbers.
        is_declared = (
            variable and self.extension in LABELLED_EXTENSIONS and not (variable.is_string and self.extension == ".dta")
        )
        return np.setdiff1d(rows, table.kept_gaps(j)) if is_declared else rows


def _blanked(column: Column, rows: Ints) -> Column:
    is_gap = np.isin(places := np.arange(len(column.cells)), rows)
    originals = None if column.originals is None else column.originals.copy()
    if originals is not None:
        originals[rows] = None
    return replace(column, cells=column.cells.take(pa.array(places, mask=is_gap)), originals=originals)
