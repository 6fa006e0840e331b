"""A user's files, and what they have said about how to read them. A usage error loads this, so it imports little."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ssac.core.errors import SsacError
from ssac.core.garbage import collection_paused
from ssac.core.wording import counted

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
    quotes: bool | None = None
    sheet: str | None = None
    header_row: int | None = None
    skip_rows: str | None = None
    no_header: bool = False
    gap: Names = ()
    keep_codes: bool = False
    layer: str | None = None
    transpose: bool | None = None
    id: str | None = None
    numeric: Names = ()
    nominal: Names = ()
    text: Names = ()
    vector: Names = ()
    exact: Names = ()
    ignore_case: Names = ()
    ignore: Names = ()
    use: Names = ()
    vectors: Path | None = None
    more: tuple[Path, ...] = ()
    """The files after the first, whose rows follow its own."""
    turned_columns: list[int] = field(default_factory=list, init=False)
    """The columns of the file that became rows, if it was transposed."""
    _named_by: str | None = field(default=None, init=False)
    """What `id` was, if it chose the names of the rows that became columns."""

    @property
    def paths(self) -> list[Path]:
        """Every file of rows."""
        return [self.path, *self.more]

    def read(self, genes_as_columns: bool = False) -> Table:
        """The table with one row for each case. An expression matrix is not to be written beside results.

        With `genes_as_columns`, a plain table of genes by samples is transposed unasked.
        """
        from ssac.datasets.tables.guesses.orientation import has_samples_in_columns, transposition

        table = self.read_as_saved()
        if genes_as_columns and self.transpose is None and not self.more and has_samples_in_columns(table):
            return self.turned(table).assuming(transposition("its rows have the names of genes"))
        if table.has_genes:
            with collection_paused():
                table = replace(table, columns=[c.marked(is_written=False) if c.is_gene else c for c in table.columns])
        return self.turned(table) if self.transpose else self._with_vectors(table)

    def read_as_saved(self) -> Table:
        from ssac.datasets.tables.stack import stacked

        if self.more:
            table = stacked([self._read_one_of_several(path) for path in self.paths])
        else:
            table = self._read(self.path, self.encoding)
        if table.has_genes and self.transpose:
            self.transpose = None  # Its reader has made the samples rows.
        return self._with_codes(table) if any(column.variable for column in table.columns) else table

    def _with_codes(self, table: Table) -> Table:
        """In SPSS and Stata, a column's kind decides whether its cells are labels or codes."""
        from ssac.datasets.tables.labelled.options import respelt, with_gaps

        for names, as_labels in ((self.numeric, False), (self.nominal, True)):
            table = respelt(table, map(table.find, filter(table.has, split_names(table, names))), as_labels)
        return with_gaps(table, self.keep_codes)

    def _read(self, path: Path, encoding: str) -> Table:
        from ssac.datasets.tables import read_table

        cutting = encoding, self.separator, self.decimal, self.sheet, not self.no_header, self.gap
        layout = self.header_row, self.skip_rows, self.quotes, self.layer, self.transpose is False
        table = read_table(path, *cutting, *layout)
        if self.layer and table.dialect.extension != ".h5ad":
            raise SsacError(f"{path}: only .h5ad files have layers. Leave out --layer.")
        return table

    def _read_one_of_several(self, path: Path) -> Table:
        """`encoding` is for the files that are not UTF-8."""
        if self.encoding != "utf-8" and not path.is_dir():
            with suppress(SsacError):
                return self._read(path, "utf-8")
        return self._read(path, self.encoding)

    def turned(self, table: Table) -> Table:
        """Rows for columns. `id`, `ignore` and `use` may name the file's columns as well as its rows."""
        from ssac.datasets.tables.annotations import as_annotations
        from ssac.datasets.tables.guesses.orientation import annotation_columns, leading_indexes, name_column

        if self.more:
            raise SsacError(f"{self.path}: files with their cases in columns are not stacked. Join them into one.")
        if self.vectors:
            table = table.without(j for j, column in enumerate(table.columns) if not column.is_written)
        # `id` is also the transposed table's name for its cases.
        if self.id and table.has(self.id) and self.id != "id":
            self.id, self._named_by = None, self.id
        named_by, guesses = (table.find(self._named_by), []) if self._named_by else name_column(table)
        self.ignore, ignored = _parted(table, self.ignore, named_by)
        self.use, used = _parted(table, self.use, named_by)
        indexes = set(leading_indexes(table) if named_by else ()) - used - {named_by}
        ignored |= {named_by, *indexes}
        annotations, about_annotations = annotation_columns(table, ignored | used)
        dropped = {*ignored, *annotations}
        self.turned_columns = [j for j in sorted(used) or range(len(table.columns)) if j not in dropped]
        if not self.turned_columns:
            raise SsacError(f"{self.path}: it has no column of values to transpose. Leave out --transpose.")
        cases = replace(table, columns=[table.columns[j] for j in (named_by, *self.turned_columns)]).transposed()
        described = as_annotations(table, sorted({*indexes, *annotations}))
        return self._with_vectors(
            replace(cases, annotations=described).assuming(*guesses, *about_annotations * (not used))
        )

    def _with_vectors(self, table: Table) -> Table:
        from ssac.datasets.tables import read_table

        if not self.vectors:
            return table
        given = read_table(self.vectors)
        if given.dialect.extension != ".npy":
            raise SsacError(f"{self.vectors}: --vectors takes a .npy file. Save the matrix with numpy.save.")
        if given.n_rows != table.n_rows:
            raise SsacError(
                f"{self.vectors}: it has {counted(given.n_rows, 'vector')}, but {self.path} has "
                f"{counted(table.n_rows, 'row')} of data. Give one vector for each row, in the same order."
            )
        column = replace(
            given.columns[given.find("vector")], header="vector (npy)" if table.has("vector") else "vector"
        )
        return replace(table, columns=[*table.columns, column])

    def with_spellings(self, table: Table) -> Table:
        table.check_gaps()
        table = table.with_spelling(find_all(table, self.ignore_case), "ignore-case") if self.ignore_case else table
        return table.with_spelling(find_all(table, self.exact), "exact") if self.exact else table

    def kinds(self, table: Table) -> dict[int, str]:
        """The kinds that the user has set, by position."""
        named = {"numeric": self.numeric, "nominal": self.nominal, "text": self.text, "vector": self.vector}
        kinds = {j: kind for kind, names in named.items() for j in find_all(table, names)}
        return kinds | ({table.find(self.id): "identifier"} if self.id else {})

    def left_out(self, table: Table) -> list[int]:
        unused = set(range(len(table.columns))) - set(find_all(table, self.use)) if self.use else set()
        unused = {j for j in unused if table.columns[j].is_written or table.columns[j].is_gene}  # Not --vectors.
        return sorted({*find_all(table, self.ignore), *unused})


def _parted(table: Table, names: Names, named_by: int) -> tuple[Names, set[int]]:
    """The names that are no columns of values, and the positions of those that are."""
    places = {name: j for j, name in enumerate(table.names) if j != named_by}
    listed = split_names(table, names)
    return tuple(name for name in listed if name not in places), {places[name] for name in listed if name in places}


def split_names(table: Table, names: Iterable[str]) -> list[str]:
    """A value may list several columns with commas, unless it is itself a column's name."""
    return [part.strip() for name in names for part in ([name] if name in table.names else name.split(","))]


def find_all(table: Table, names: Iterable[str]) -> list[int]:
    return [table.find(name) for name in split_names(table, names)]
