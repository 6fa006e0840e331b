"""A user's file, and what they have said about how to read it. A usage error loads this, so it imports little."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ssac.core.errors import SsacError

if TYPE_CHECKING:
    from ssac.datasets.tables import Table

Names = tuple[str, ...]


@dataclass
class Source:
    """The fields are the command line's options of the same names."""

    path: Path
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    no_header: bool = False
    gap: Names = ()
    transpose: bool = False
    id: str | None = None
    numeric: Names = ()
    nominal: Names = ()
    text: Names = ()
    ignore: Names = ()
    use: Names = ()
    notes: list[str] = field(default_factory=list, init=False)
    """What was done to the file on the way in."""
    turned_columns: list[int] = field(default_factory=list, init=False)
    """The columns of the file that became rows, if it was transposed."""

    def read(self) -> Table:
        """The table with one row for each case."""
        table = self.read_as_saved()
        return self.turned(table) if self.transpose else table

    def read_as_saved(self) -> Table:
        from ssac.datasets.tables import read_table

        header = not self.no_header
        return read_table(self.path, self.encoding, self.separator, self.decimal, self.sheet, header, self.gap)

    def turned(self, table: Table) -> Table:
        """Rows for columns. A column that describes the genes, among columns of values, is no sample."""
        from ssac.core.wording import some
        from ssac.datasets.tables import column_kinds

        ignored = split_names(table, self.ignore)
        self.ignore = tuple(name for name in ignored if name not in table.names[1:])
        words = [j for j, kind in enumerate(column_kinds(table)) if j and kind not in ("numeric", "empty")]
        dropped = {table.names.index(name) for name in ignored if name not in self.ignore}
        dropped.update(words if len(words) < len(table.columns) / 2 else [])
        self.notes.append("Transposed: each column of the file is taken as a row.")
        if dropped:
            self.notes.append(f"Not taken as rows: {some([table.names[j] for j in sorted(dropped)])}")
        self.turned_columns = [j for j in range(1, len(table.columns)) if j not in dropped]
        if not self.turned_columns:
            raise SsacError(f"{self.path}: it has no column of values to transpose. Leave out --transpose.")
        return table.without(dropped).transposed()

    def kinds(self, table: Table) -> dict[int, str]:
        """The kinds that the user has set, by position."""
        named = {"numeric": self.numeric, "nominal": self.nominal, "text": self.text}
        kinds = {j: kind for kind, names in named.items() for j in find_all(table, names)}
        return kinds | ({table.find(self.id): "identifier"} if self.id else {})

    def left_out(self, table: Table) -> list[int]:
        unused = set(range(len(table.columns))) - set(find_all(table, self.use)) if self.use else set()
        return sorted({*find_all(table, self.ignore), *unused})


def split_names(table: Table, names: Iterable[str]) -> list[str]:
    """A value may list several columns with commas, unless it is itself a column's name."""
    return [part.strip() for name in names for part in ([name] if name in table.names else name.split(","))]


def find_all(table: Table, names: Iterable[str]) -> list[int]:
    return [table.find(name) for name in split_names(table, names)]
