"""A table in memory: its cells as text, numbers or levels, and edited copies of it."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.core.wording import some
from ssac.datasets.tables.column import Column, joined, split
from ssac.datasets.tables.expression import shared_matrix
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.levels import Spelling, group_spellings, single_spaced
from ssac.datasets.tables.limits import check_shape
from ssac.datasets.tables.misfits import no_number, refuse_mixed_signs
from ssac.datasets.tables.numbers import Signs, parse_with_signs
from ssac.datasets.tables.threads import in_order
from ssac.datasets.tables.vectors import is_number_list, to_matrix

_BATCH_CELLS = 2**18
EXPORTS = {".ris": "RIS", ".nbib": "a PubMed export", ".ciw": "a Web of Science export", ".bib": "BibTeX"}
_ROW_WORDS = {**dict.fromkeys([".arff", ".jsonl", *EXPORTS], "line"), ".json": "record"}


@dataclass(frozen=True)
class Dialect:
    """How a file is read, and how it was saved, so that its output is saved alike."""

    extension: str = ""
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    newline: str = "\n"
    header: bool = True
    header_row: int | None = None
    skip_rows: tuple[range, ...] | None = None
    """The rows that are no data. None leaves them to be found."""
    quotes: bool | None = None
    """Whether quotes enclose cells, or are only text."""
    short_header: bool = False
    quotes_text: bool = False
    quoted_places: frozenset[int] = frozenset()
    """The columns in which even numbers are quoted, as R's row names and factors are."""
    sheet: str | None = None
    layer: str | None = None
    """Which matrix of an AnnData file."""
    genes_in_rows: bool = False
    """Whether a text file of genes is taken as it lies, and not with a row for each sample."""


class StackedFile(NamedTuple):
    path: Path
    name: str
    """As `source_file` has it."""
    extension: str
    offset: int
    """What was added to its rows' numbers."""


@dataclass(frozen=True, eq=False)
class Table:
    """Columns go by position. A blank, `?` and each of `gaps` is a gap in any column, and `Q2=9` names one for Q2."""

    columns: list[Column] = field(repr=False)
    row_numbers: Ints = field(repr=False)
    """Where each row stands in the file."""
    path: Path = Path("table")
    dialect: Dialect = Dialect()
    gaps: tuple[str, ...] = ()
    header_number: int = 0
    """Where the header stands in the file, and 0 if it has none."""
    skipped: Mapping[int, bool] = field(default_factory=dict, repr=False)
    """The numbers of the rows that are no data, such as totals, and whether each is empty."""
    origin: Any = field(default=None, repr=False)
    """What the file holds beside the cells, for its own format's writer. None once the rows are not the file's."""
    formulas: Mapping[int, list[range]] = field(default_factory=dict, repr=False)
    """By a column's place, the numbers of the rows that a workbook's formulas compute."""
    guesses: tuple[Guess, ...] = field(default=(), repr=False)
    has_decisions: bool = False
    """Whether `included` holds the decisions of a screening, so that the output's notes must agree with it."""
    files: tuple[StackedFile, ...] = ()
    """The files that the rows came from, if there are several."""
    annotations: tuple[Column, ...] = field(default=(), repr=False)
    """What the file says of its genes, or of other columns that it held as rows: their symbols or lengths."""

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> Self:
        made = [Column.of(name, values) for name, values in columns.items()]
        return cls(made, np.arange(len(made[0].cells)) + 2)

    @property
    def n_rows(self) -> int:
        return len(self.row_numbers)

    @property
    def title(self) -> str:
        """The file, or the files, in the words of a heading."""
        return some([file.name for file in self.files], 5) if self.files else str(self.path)

    @property
    def decimal(self) -> str:
        return self.dialect.decimal or "."

    @cached_property
    def has_genes(self) -> bool:
        return any(column.is_gene for column in self.columns)

    @cached_property
    def given_names(self) -> list[str]:
        names = (single_spaced(column.header) for column in self.columns)
        return [name or (f"column {j + 1}" if j else "row") for j, name in enumerate(names)]

    @cached_property
    def names(self) -> list[str]:
        """A different name for each column: the second `TP53` is `TP53 (2)`."""
        names, taken, seen = [], set(self.given_names), Counter[str]()
        if len(taken) == len(self.columns):
            return list(self.given_names)
        for name in self.given_names:
            seen[name] += 1
            while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return names

    def find(self, name: str) -> int:
        """The position of the one column with this name, in any letter case if none has it exactly."""
        wanted = single_spaced(name)
        for fold, names in ((str, self.given_names), (str, self.names), (str.casefold, self.given_names)):
            found = [j for j, other in enumerate(names) if fold(other) == fold(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                places = " and ".join(str(j + 1) for j in found[:5])
                raise SsacError(f"{self.path}: columns {places} are each named {name!r}. Rename all but one.")
        raise SsacError(f"{self.path}: no column is named {name!r}. {did_you_mean(wanted, self.names)}")

    def gaps_of(self, j: int) -> tuple[str, ...]:
        return (*self.gaps, *self._own_gaps.get(j, ()), *self.columns[j].gaps)

    def kept_gaps(self, j: int) -> Ints:
        """The rows whose gap is a declared code that must stay, such as "not applicable"."""
        if not (kept := self.columns[j].kept_gaps):
            return np.empty(0, np.intp)
        return np.flatnonzero(pc.is_in(self.spelt(j), pa.array(kept)))

    @cached_property
    def _own_gaps(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for names, code in map(self._split_gap, self.gaps):
            for name in filter(self.has, names):
                found.setdefault(self.find(name), []).append(code.strip())
        return found

    def _split_gap(self, gap: str) -> tuple[list[str], str]:
        """The names in `Q2,Q3=9`, and its code. A name or a code may itself hold `=`."""
        names, code = list[str](), gap
        for place in (place for place, character in enumerate(gap) if character == "="):
            names, code = [gap[:place]] if self.has(gap[:place]) else gap[:place].split(","), gap[place + 1 :]
            if any(map(self.has, names)):
                break
        return names, code

    def check_gaps(self) -> None:
        """Refuses a code for a misspelt column. Not done on reading, since a join or a transposition may bring it."""
        for gap in self.gaps:
            unknown = [name for name in self._split_gap(gap)[0] if not self.has(name) and any(map(str.isalpha, name))]
            if unknown and not any(pc.index(c.cells, gap).as_py() >= 0 for c in self.columns if c.is_text):
                self.find(unknown[0])

    def row_place(self, row: int) -> str:
        """A row's place, in the words of a message."""
        number = self.row_numbers[row]
        for file in reversed(self.files):
            if number > file.offset:
                return f"{_ROW_WORDS.get(file.extension, 'row')} {number - file.offset} of {file.name}"
        return f"{_ROW_WORDS.get(self.dialect.extension, 'row')} {number}"

    def place(self, row: int, j: int) -> str:
        return f"{self.row_place(row)}, column {self.names[j]!r}"

    def computed_rows(self, j: int) -> Ints:
        """The rows in which a formula gives this column's cell."""
        place = self.columns[j].place
        blocks = [] if place is None else self.formulas.get(place, [])
        bounds = self.row_numbers.searchsorted([(block.start, block.stop) for block in blocks])
        return np.array([row for start, stop in bounds for row in range(start, stop)], np.intp)

    def spelt(self, j: int, n_rows: int | None = None) -> pa.ChunkedArray:
        """The column's cells exactly as they are written: all, or the first `n_rows`."""
        return self.columns[j].dense(self.n_rows).spelt(self.decimal, 0, n_rows)

    def trimmed(self, j: int) -> pa.ChunkedArray:
        """The column's text without outer spaces, and empty at a gap."""
        cells = pc.utf8_trim_whitespace(self.spelt(j))
        gaps = self.gaps_of(j) if "?" in self.columns[j].levels else ("?", *self.gaps_of(j))
        is_gap = pc.is_in(cells, pa.array(gaps, pa.string()))
        return pc.if_else(is_gap, "", cells) if pc.any(is_gap).as_py() else cells

    def text(self, j: int) -> np.ndarray:
        """`trimmed`, as an array of Python strings in which each accented letter has one spelling."""
        cells = self.trimmed(j).to_numpy()
        return np.fromiter((unicodedata.normalize("NFC", cell) for cell in cells), object, len(cells))

    def spellings(self, j: int) -> list[list[str]]:
        """The column's levels, each as its spellings with the commonest first."""
        if declared := self.columns[j].levels:
            return [[level] for level in declared if level not in self.gaps_of(j)]
        counted = pc.value_counts(self.trimmed(j))
        counts = dict(zip(counted.field("values").to_pylist(), counted.field("counts").to_pylist(), strict=True))
        return group_spellings(counts, self.columns[j].spelling, self.gaps_of(j))

    def codes(self, j: int) -> tuple[Ints, list[str]]:
        """Each row's index among the levels, -1 at a gap, and the levels, in their commonest spelling."""
        levels = self.spellings(j)
        spellings = pa.array([spelling for level in levels for spelling in level], pa.string())
        codes = np.append(np.repeat(np.arange(len(levels)), [len(level) for level in levels]), -1)
        return codes[pc.index_in(self.trimmed(j), spellings).fill_null(-1).to_numpy()], [level[0] for level in levels]

    def parsed(self, js: Iterable[int]) -> Iterator[tuple[int, Floats, Bools]]:
        """For each column, the values of the cells that it stores, and which of them are no numbers."""
        batches = self.batches(js)
        for batch, (values, unread, _) in zip(batches, in_order(self.parse, batches), strict=True):
            yield from ((j, values[own], unread[own]) for j, own in self.stretches(batch))

    def batches(self, js: Iterable[int]) -> list[list[int]]:
        """Runs of short columns that are parsed alike, since a call to Arrow costs more than such a column does."""
        batches: list[list[int]] = []
        size, last = 0, None
        for j in js:
            column = self.columns[j]
            manner = column.cells.type if column.is_number else None, column.gaps, self._own_gaps.get(j)
            if manner != last or size > _BATCH_CELLS:
                batches.append([])
                size, last = 0, manner
            batches[-1].append(j)
            size += len(column.cells)
        return batches

    def parse(self, batch: list[int]) -> tuple[Floats, Bools, Signs]:
        """The stored cells of one of `batches`, end to end."""
        columns = [self.columns[j] for j in batch]
        decimal = self.decimal
        cells = joined([column.cells if column.is_number else column.spelt(decimal) for column in columns])
        return parse_with_signs(cells, decimal, self.gaps_of(batch[0]))

    def stretches(self, batch: list[int]) -> Iterator[tuple[int, slice]]:
        """Where each column lies in what `parse` gives."""
        start = 0
        for j in batch:
            yield j, slice(start, start := start + len(self.columns[j].cells))

    def numbers(self, js: Sequence[int]) -> Matrix:
        """These columns as floats with NaN for gaps: a CSR array if the file is sparse."""
        columns = [self.columns[j] for j in js]
        if not self.gaps and (genes := shared_matrix(columns)):
            return genes.numbers([column.annotation_row or 0 for column in columns])
        if any(column.rows is not None for column in columns):
            return self._sparse_numbers(js)
        matrix = np.empty((self.n_rows, len(js)))
        step = max(8, _BATCH_CELLS // (self.n_rows + 1))  # Eight floats fill a cache line.

        def fill(start: int) -> None:
            some_js = js[start : start + step]
            matrix[:, start : start + step] = self._end_to_end(some_js).reshape(len(some_js), self.n_rows).T

        list(in_order(fill, range(0, len(js), step)))
        return matrix

    def _sparse_numbers(self, js: Sequence[int]) -> Matrix:
        from scipy import sparse

        every_row = np.arange(self.n_rows)
        rows = [every_row if (stored := self.columns[j].rows) is None else stored for j in js]
        starts = np.cumsum([0, *map(len, rows)])
        index = np.concatenate(rows, dtype=np.int32), starts.astype(np.int32)
        matrix = sparse.csc_array((self._end_to_end(js), *index), shape=(self.n_rows, len(js))).tocsr()
        del index
        matrix.data = matrix.data.astype(float, copy=False)
        matrix.eliminate_zeros()
        return matrix

    def _end_to_end(self, js: Sequence[int]) -> np.ndarray:
        """The stored values of these columns. Genes were checked on reading, and keep their narrow type."""
        columns = [self.columns[j] for j in js]
        if self.gaps or not all(column.is_gene for column in columns) or len({c.cells.type for c in columns}) > 1:
            return np.concatenate(list(self._checked_numbers(js)))
        return pa.concat_arrays([chunk for c in columns for chunk in c.cells.chunks]).to_numpy(zero_copy_only=False)

    def _checked_numbers(self, js: Sequence[int]) -> Iterator[Floats]:
        for batch in self.batches(js):
            values, unread, signs = self.parse(batch)
            for j, own in self.stretches(batch) if unread.any() or signs.any() else ():
                if unread[own].any():
                    raise no_number(self, j, int(unread[own].argmax()))
                if signs[own].any():
                    refuse_mixed_signs(self, j, values[own], signs[own])
            yield values

    def vectors(self, j: int) -> Floats:
        """A column of lists as floats, rows by width. A gap is a row of NaN."""
        cells = self.columns[j].cells
        lists = cells if is_number_list(cells.type) else self.trimmed(j)
        return to_matrix(lists, lambda row: f"{self.path}: {self.place(row, j)}")

    def frame(self, js: Sequence[int], kinds: Sequence[str]) -> Any:
        """As `numbers`, but a frame with categorical columns if `kinds[j]` is nominal for any of them."""
        numeric = [j for j in js if kinds[j] != "nominal"]
        if len(numeric) == len(js):
            return self.numbers(js)
        import pandas as pd

        table = self.dense()
        frame = pd.DataFrame(table.numbers(numeric), columns=[self.names[j] for j in numeric], copy=False)
        nominal = {self.names[j]: pd.Categorical.from_codes(*table.codes(j)) for j in js if kinds[j] == "nominal"}
        return pd.concat([frame, pd.DataFrame(nominal)], axis=1)[[self.names[j] for j in js]]

    def assuming(self, *guesses: Guess) -> Self:
        return replace(self, guesses=(*self.guesses, *guesses))

    def with_spelling(self, js: Iterable[int], rule: Spelling) -> Self:
        columns = list(self.columns)
        for j in js:
            columns[j] = replace(columns[j], spelling=rule)
        return replace(self, columns=columns)

    def has(self, name: str) -> bool:
        return single_spaced(name).casefold() in map(str.casefold, self.names)

    def dense(self) -> Self:
        check_shape(self.n_rows, len(self.columns))
        return replace(self, columns=[column.dense(self.n_rows) for column in self.columns])

    def with_columns(self, new: Mapping[str, Any]) -> Self:
        """Each new column replaces the one of its name, or else goes last."""
        made = {name: Column.of(name, values) for name, values in new.items()}
        kept = [made.pop(name, column) for name, column in zip(self.names, self.columns, strict=True)]
        return replace(self, columns=[*kept, *made.values()])

    def without(self, js: Iterable[int]) -> Self:
        dropped = set(js)
        return replace(self, columns=[column for j, column in enumerate(self.columns) if j not in dropped])

    def filled(self, fills: Mapping[int, tuple[Ints, Any]]) -> Self:
        """For each column, the rows to change and their new values. Every other cell stays as it is."""
        columns = list(self.columns)
        for j, (rows, values) in fills.items():
            columns[j] = columns[j].dense(self.n_rows).filled(rows, values, self.decimal)
        return replace(self, columns=columns)

    def take(self, rows: Ints) -> Self:
        columns = [replace(column.take(rows), skipped=None) for column in self.dense().columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], skipped={}, origin=None)

    def with_skipped(self, only_empty: bool = False) -> Self:
        """The table with the rows that are no data back in their places. Typed formats hold only empty ones."""
        if not self.skipped:
            return self
        numbers = np.append(self.row_numbers, list(self.skipped))
        wanted = np.append(
            np.ones(self.n_rows, bool), [is_empty or not only_empty for is_empty in self.skipped.values()]
        )
        places = np.flatnonzero(wanted)[numbers[wanted].argsort()]
        columns = [column.with_skipped(places, self.decimal) for column in self.columns]
        return replace(self, columns=columns, row_numbers=numbers[places], skipped={})

    def transposed(self) -> "Table":
        """The first column becomes the header, and the header a first column named `id`."""
        first, *others = self.dense().columns
        check_shape(len(others), self.n_rows)
        parts = split(joined([column.spelt(self.decimal) for column in others]), len(others), self.n_rows)
        ids = replace(Column.of("id", [column.header for column in others]), kind="identifier")
        named = enumerate(zip(first.spelt().to_pylist(), parts, strict=True))
        columns = [ids, *(Column(name, cells, annotation_row=row) for row, (name, cells) in named)]
        dialect = replace(self.dialect, short_header=False)
        return Table(columns, np.arange(len(others)) + 2, self.path, dialect, self.gaps, guesses=self.guesses)
