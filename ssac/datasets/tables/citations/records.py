"""Turns the fields of an export's records into the columns of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Ints
from ssac.datasets.tables.citations.fields import first_match
from ssac.datasets.tables.citations.names import FIRST, TEXTS
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.limits import check_shape
from ssac.datasets.tables.table import Dialect, Table

Cells = dict[str, pa.ChunkedArray]


@dataclass(frozen=True)
class RecordFields:
    """Every field of a file, in its order. Field `k` is called `names[codes[k]]`, and belongs to `records[k]`."""

    names: list[str]
    codes: Ints
    records: Ints
    values: pa.Array
    n_records: int

    def named(self, *names: str) -> Bools:
        return np.array([name in names for name in self.names], bool)[self.codes]

    def renamed(self, new: Mapping[str, str]) -> Self:
        """Fields that get one name come to share a column."""
        return self.recoded([new.get(name, name) for name in self.names], self.codes)

    def recoded(self, names: Sequence[str], codes: Ints) -> Self:
        """With these names, of which some may be the same."""
        places = {name: code for code, name in enumerate(dict.fromkeys(names))}
        return replace(self, names=list(places), codes=np.array([places[name] for name in names], np.int32)[codes])

    def preferring(self, choices: Mapping[str, Sequence[str]]) -> Self:
        """In each record, the first of the choices that has a value takes their name. The others keep their own."""
        codes, is_filled = self.codes.copy(), pc.binary_length(self.values).to_numpy() > 0
        for code, sources in enumerate(choices.values(), len(self.names)):
            is_found = np.zeros(self.n_records, bool)
            for source in (source for source in sources if source in self.names):
                fields = np.flatnonzero(self.named(source))
                fields = fields[~is_found[self.records[fields]]]
                is_found[self.records[fields[is_filled[fields]]]] = True
                codes[fields] = code
        return self.recoded([*self.names, *choices], codes)

    def cells(self) -> Cells:
        """A column for each name, in the order that they first occur. A record's values are joined by semicolons."""
        used, firsts = np.unique(self.codes, return_index=True)
        check_shape(self.n_records, len(used), 10 * self.n_records * len(used))
        filled, n = np.flatnonzero(pc.binary_length(self.values).to_numpy()), self.n_records
        places = used.searchsorted(self.codes[filled]) * self.n_records + self.records[filled]
        sizes = np.bincount(places, minlength=len(used) * self.n_records)
        values, bounds = self.values.take(filled[places.argsort(kind="stable")]), np.append(0, sizes.cumsum())
        return {
            self.names[used[k]]: pa.chunked_array([join_runs(values, bounds[k * n : (k + 1) * n + 1], "; ")])
            for k in firsts.argsort().tolist()
        }


def join_runs(values: pa.Array, bounds: Ints, separator: str) -> pa.Array:
    """One string for the values between each two bounds. If no run has two values, the text is not copied."""
    if len(values) and (np.diff(bounds) <= 1).all():
        _, offsets, text = values.buffers()
        starts = np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset)[bounds]
        return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(starts), text)
    return pc.binary_join(pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), values), separator)


def with_year(cells: Cells, dates: Sequence[str]) -> Cells:
    """A record with no year takes that of its first date."""
    if not (found := [first_match(cells[name], "year") for name in dates if name in cells]):
        return cells
    return cells | {"year": first_filled([*([cells["year"]] if "year" in cells else []), *found])}


def first_filled(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pc.coalesce(*(pc.if_else(pc.equal(cells, ""), None, cells) for cells in columns)).fill_null("")


def kind_of(name: str) -> str:
    """A volume, a page or a note says nothing of a record's subject."""
    return "text" if name in TEXTS else "identifier"


def export_table(cells: Cells, first_lines: Ints, dialect: Dialect) -> Table:
    """For a format that is only read. Its output is saved as any new file is."""
    names = dict.fromkeys([*(name for name in FIRST if name in cells), *cells])
    columns = [Column(name, cells[name], kind_of(name)) for name in names]
    return Table(columns, first_lines, dialect=Dialect(dialect.extension))
