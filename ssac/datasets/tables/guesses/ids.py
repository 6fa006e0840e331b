"""Which column of a table holds the ids that a second file uses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product
from pathlib import PurePosixPath

from ssac.core.errors import SsacError
from ssac.core.wording import some
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.table import Table

HEADER = -1
"""Stands for a column where the ids are the names of a table that must be transposed."""
_FIRST_COLUMNS = 20  # Further right, only an identifier is tried.
_R_INTEGER = re.compile(r"\d(?:\.\d{1,9})?e\+(?:0[4-9]|1[0-5])")
_READS = (".bam", ".sam", ".cram")
# What aligners and later steps add to a sample's name.
_STEP = re.compile(
    r"(?i)[._-]?Aligned$|\.[a-z][^.]*$|[_-](?:sort(?:ed)?|dedup|markdup|rmdup|trimmed|filtered|mapped|merged|star|hisat2?"
    r"|(?-i:S\d+_L\d{3}|R1(?:_001)?))$"
)
_INDEX_NAME = re.compile(r"(?i)|unnamed: \d+|__index_level_\d+__|index|level_0|x|\.\.\.1|row")


@dataclass(frozen=True, eq=False)
class Ids:
    column: int
    name: str
    values: list[str]

    @cached_property
    def _places(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        folded: dict[str, list[int]] = {}
        for row, value in enumerate(self.values):
            if value:
                exact.setdefault(value, []).append(row)
                folded.setdefault(_id_key(value), []).append(row)
        return exact, folded

    @cached_property
    def _files(self) -> dict[str, list[int]]:
        """A file also goes by its bare name, with or without its extension, and a file of reads by its sample."""
        rows: dict[str, list[int]] = {}
        for row, value in enumerate(self.values):
            is_reads = value.casefold().endswith(_READS)
            if is_reads or self.name == "file":
                path = PurePosixPath(value.replace("\\", "/") if is_reads else value)
                aliases = {value, value.removesuffix(path.suffix), path.name, path.stem}
                for alias in (aliases | (_samples_in(path) if is_reads else set())) - {""}:
                    rows.setdefault(alias, []).append(row)
        return rows

    def rows(self, value: str) -> list[int]:
        """The rows with this id. Letter case is overlooked only where it tells no two ids apart."""
        exact, folded = self._places
        if value in exact:
            return exact[value]
        rows = folded.get(_id_key(value)) or self._files.get(value.replace("\\", "/").removeprefix("./"), [])
        return rows if len({self.values[row] for row in rows}) == 1 else []

    @cached_property
    def all_differ(self) -> bool:
        filled = list(filter(None, self.values))
        return len(set(filled)) == len(filled)

    @property
    def is_index(self) -> bool:
        """Whether these are row numbers, as pandas and R write them unasked."""
        return bool(_INDEX_NAME.fullmatch(self.name)) and all(map(str.isdigit, self.values))


def _samples_in(path: PurePosixPath) -> set[str]:
    """`S1` for `run/S1_sorted.bam`, `S1Aligned.out.bam` and `S1/accepted_hits.bam`, but not for `S1_2.bam`."""
    names = {path.parent.name, name := path.stem}
    while (shorter := _STEP.sub("", name)) != name:
        names.add(name := shorter)
    return names


def _id_key(value: str) -> str:
    """R writes 100000 as 1e+05. Excel's 1.23457E+11 has lost digits, and is left as it is."""
    return f"{Decimal(value):f}" if _R_INTEGER.fullmatch(value) else level_key(value)


def id_columns(table: Table, kinds: Sequence[str], names: Iterable[str] = ()) -> list[Ids]:
    """The columns that could name rows. `names` are tried wherever they stand."""
    wanted = set(map(_name_key, names))
    return [
        Ids(j, column.header.strip(), table.text(j).tolist())
        for j, (column, kind) in enumerate(zip(table.columns, kinds, strict=True))
        if not column.is_gene
        and (kind == "identifier" or (j < _FIRST_COLUMNS and kind != "vector") or _name_key(column.header) in wanted)
    ]


def match_ids(table: Table, ours: list[Ids], file: Table, theirs: list[Ids]) -> tuple[Ids, Ids] | None:
    """The column of `table` and the column of `file` that hold the same ids, or None if no two do.

    Two that share a name come first, and the file's own row numbers last. If several remain and disagree, it asks.
    """
    fits = {}
    for pair in product(ours, theirs):
        if (pair[0].all_differ or len(ours) == 1 or _share_name(*pair)) and (n := _n_found(*pair)):
            fits[pair] = n
    if any(not their.is_index for _, their in fits):
        fits = {pair: n for pair, n in fits.items() if not pair[1].is_index}
    # A column such as `site` is in both files, but names no row.
    named = [pair for pair in fits if _share_name(*pair) and (pair[0].all_differ or _is_key(pair[1], theirs))]
    pairs = [pair for pair in named if pair[0].all_differ] or named
    pairs = pairs or [pair for pair in fits if pair[0].all_differ or len(ours) == 1]
    if not pairs:
        return None
    best = max(pairs, key=lambda pair: (fits[pair], not pair[0].is_index))
    for rival in (pair for pair in pairs if fits[pair] > fits[best] / 2):
        if _disagree(best, rival):
            raise SsacError(_question(table, file, best, rival))
    return best


def _name_key(name: str) -> str:
    """The same for `patient_id` and `Patient ID`, and in a file of pairs for `patient_id_1` and `second patient id`."""
    words = re.findall(r"[^\W\d_]+", name.casefold())
    return "".join(word for word in words if word not in ("a", "b", "first", "second", "left", "right", "from", "to"))


def _share_name(ours: Ids, theirs: Ids) -> bool:
    if ours.is_index or theirs.is_index:
        return False
    if ours.name and ours.name.casefold() == theirs.name.casefold():
        return True
    letters = re.sub(r"[\W_]", "", ours.name.casefold())
    return bool(letters) and letters == _name_key(theirs.name)


def _is_key(ids: Ids, columns: list[Ids]) -> bool:
    return ids.all_differ and (len(columns) == 1 or "id" in _name_key(ids.name))


def _n_found(ours: Ids, theirs: Ids) -> int:
    return sum(bool(ours.rows(value)) for value in set(theirs.values))


def _disagree(first: tuple[Ids, Ids], second: tuple[Ids, Ids]) -> bool:
    found = (map(ours.rows, theirs.values) for ours, theirs in (first, second))
    return any(rows and others and rows != others for rows, others in zip(*found, strict=True))


def _question(table: Table, file: Table, first: tuple[Ids, Ids], second: tuple[Ids, Ids]) -> str:
    if first[0] is second[0]:
        names = some([repr(file.names[theirs.column]) for _, theirs in (first, second)])
        return f"{file.path}: columns {names} could each hold the ids. Give the right one its name in {table.path}."
    names = " or ".join(
        "its header" if ours.column == HEADER else repr(table.names[ours.column]) for ours, _ in (first, second)
    )
    return f"{file.path}: its ids could be those of {names} in {table.path}. Name the right column with --id."
