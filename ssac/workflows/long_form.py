"""mice's long form: the table as it was, and then once for each draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.datasets.tables import Table, check_writable
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.csv_writer import _separator
from ssac.datasets.tables.limits import MAX_CELLS, MAX_ROWS
from ssac.workflows.fillable import FillableTable, Fills

_OWN_COLUMNS = (".imp", ".id")
_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data")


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
        if taken := [name for name in _OWN_COLUMNS if name in table.given_names]:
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
        is_na = extension in _DELIMITED and not any(pc.index(table.trimmed(j), "NA").as_py() >= 0 for j in nominal)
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
        columns = [*map(Column.of, _OWN_COLUMNS, (numbers, rows + 1)), *named]
        long = replace(long, columns=columns, row_numbers=np.arange(len(rows)) + 2, formulas={}, files=())
        return long, {j + len(_OWN_COLUMNS): cells for j, cells in fills.items()}

    def r_code(self) -> str:
        """An expression that gives mice's object for the file."""
        name, table = '"{}"'.format(str(self.out).replace("\\", "\\\\").replace('"', '\\"')), self.data.table
        if self.extension in (".sav", ".zsav", ".dta"):
            read = f"haven::zap_labels(haven::read_{'dta' if self.extension == '.dta' else 'sav'}({name}))"
            # These formats spell a gap in text as "", which R would take for a level.
            frame = f'rapply(as.data.frame({read}), haven::zap_empty, "character", how = "replace")'
            return f'mice::as.mids({frame}, .imp = "mice_imp", .id = "mice_id")'
        if self.extension not in _DELIMITED:
            return "mice::as.mids(long), where long is the file as a data frame"
        separator = _separator(table, self.extension)
        options = [] if separator == "," else ['sep = "{}"'.format(separator.replace("\t", "\\t"))]
        options += ['dec = ","'] * (table.decimal == ",") + ['na.strings = ""'] * (not self.mark)
        return f"mice::as.mids(read.csv({', '.join([name, *options])}))"

    def _with_plain_gaps(self) -> Table:
        """mice takes the draws only for cells that R reads as missing, which a ? or a code such as -99 is not."""
        table = self.data.table.dense()
        blanks = {j: self.data.gaps[j] if j in self.data.gaps else _coded_gaps(table, j) for j in self.data.js}
        columns = [_blanked(c, blanks[j]) if len(blanks.get(j, ())) else c for j, c in enumerate(table.columns)]
        table = replace(table, columns=columns)
        if self.mark:
            table = table.filled({j: (rows, np.full(len(rows), self.mark)) for j, rows in blanks.items() if len(rows)})
        return replace(table, gaps=(*table.gaps, self.mark)) if self.mark else table


def _blanked(column: Column, rows: Ints) -> Column:
    is_gap = np.isin(places := np.arange(len(column.cells)), rows)
    originals = None if column.originals is None else column.originals.copy()
    if originals is not None:
        originals[rows] = None
    return replace(column, cells=column.cells.take(pa.array(places, mask=is_gap)), originals=originals)


def _coded_gaps(table: Table, j: int) -> Ints:
    is_coded = pc.and_(pc.equal(table.trimmed(j), ""), pc.not_equal(table.spelt(j), ""))
    return np.setdiff1d(np.flatnonzero(is_coded), table.kept_gaps(j))
