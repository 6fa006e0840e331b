"""The decisions of `ssac review` that are not yet in the table: a file of JSON lines beside it."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ssac.core.errors import SsacError
from ssac.datasets.tables import Table
from ssac.datasets.tables.citations.fields import citation_columns
from ssac.datasets.tables.guesses.results import earlier_results
from ssac.encoding.target import Labels

VERSION = 1
_MOST_COLUMNS = 16


class JournalHeader(BaseModel):
    format: Literal["ssac journal"] = "ssac journal"
    version: int = VERSION
    target: str
    columns: list[str]
    """Those by which a row is known again."""
    is_whole_row: bool
    """Whether these are all of them, so that rows which agree in them are alike."""

    @classmethod
    def of(cls, labels: Labels, table: Table) -> "JournalHeader":
        """`table` holds the columns that are written."""
        others = {table.find(labels.name), *earlier_results(table, labels.classes)}
        js = dict.fromkeys(chain(*citation_columns(table).values(), range(len(table.columns))))
        names = [table.names[j] for j in js if j not in others and table.columns[j].is_written]
        return cls(target=labels.name, columns=names[:_MOST_COLUMNS], is_whole_row=len(names) <= _MOST_COLUMNS)


class JournalEntry(BaseModel):
    """One change to one row. An undo is a change back, and a skip changes the order alone."""

    record: int
    name: str
    """For a person who must find the row by hand."""
    was: str
    label: str
    order: int | None = Field(ge=-1, le=10**12)
    cells: list[str]
    """The `digest` of the row's cell in each of the header's columns."""


def digest(cell: str) -> str:
    """The same after a spreadsheet has respelt a number or a line break."""
    with suppress(ValueError):
        cell = f"{float(cell.replace(',', '.')):.8g}"
    return hashlib.blake2b(" ".join(cell.split()).encode(), digest_size=6).hexdigest() if cell else ""


def journal_path(table: Path) -> Path:
    real = Path(os.path.realpath(table))
    return real.parent / f"{real.name}.ssac-journal"


def read_journal(path: Path) -> tuple[JournalHeader, list[JournalEntry]] | None:
    """A last line that breaks off was torn by a crash, before its decision was shown as made."""
    lines = path.read_bytes().split(b"\n") if os.path.isfile(path) else []  # noqa: PTH113  A name may be too long.
    header, entries = None, []
    for number, line in enumerate(lines, 1):
        try:
            if header and line.strip():
                entries.append(JournalEntry.model_validate_json(line))
            elif line.strip():
                header = JournalHeader.model_validate(_of_known_version(path, json.loads(line)))
        except (ValidationError, json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            if number < len(lines):
                raise SsacError(f"{path}: line {number} is damaged. Mend it, or delete that line alone.") from None
    return (header, entries) if header and entries else None


def _of_known_version(path: Path, header: object) -> object:
    if isinstance(header, dict) and isinstance(header.get("version"), int) and header["version"] > VERSION:
        raise SsacError(f"{path}: a newer ssac wrote this journal of decisions. Upgrade ssac.")
    return header


class JournalWriter:
    """Starts a journal, where there is none."""

    def __init__(self, table: Path, header: JournalHeader) -> None:
        self.path = journal_path(table)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._file = os.open(self.path, flags, table.stat().st_mode & 0o666)  # As private as the table.
        self._size = 0
        self.append([header])
        sync(self.path.parent)

    def append(self, lines: Sequence[BaseModel]) -> None:
        """On disk when this returns. If it raises, nothing was added."""
        data = b"".join(line.model_dump_json().encode() + b"\n" for line in lines)
        try:
            done = 0
            while done < len(data):
                done += os.write(self._file, data[done:])
            os.fsync(self._file)
        except OSError:
            os.ftruncate(self._file, self._size)
            raise
        self._size += len(data)

    def close(self) -> None:
        os.close(self._file)


def sync(path: Path) -> None:
    """Of a file or a folder. Windows and some network drives can't."""
    with suppress(OSError):
        file = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(file)
        finally:
            os.close(file)


def set_aside(journal: Path) -> Path:
    """Renames a journal that could not all be applied, so that nothing in it is lost."""
    names = (journal.with_name(f"{journal.name}-{n}.old") for n in count(1))
    return journal.rename(next(name for name in names if not name.exists()))
