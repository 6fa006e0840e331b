"""Writes a command's files: all of them or none, and over no file unless the user says so."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.datasets.tables import Table, check_writable, folder, read_table, write_table
from ssac.datasets.tables.genes.cell_ranger import matrices_in, own_files
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.streams import inner_name

Content = Table | Callable[[], Table | bytes]


@dataclass
class Outputs:
    """Made before the work starts, so that a bad name costs no time. A path of None was not asked for."""

    out: Path | None
    """The main table. With `force` it may replace the file that it was made from."""
    others: Sequence[Path | None] = ()
    force: bool = False
    inputs: Sequence[Path | None] = ()
    """Files that no output but `out` may replace."""

    def __post_init__(self) -> None:
        if self.out:
            check_writable(self.out)
        self._check()

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.out, *self.others) if path]

    def write(self, table: Table | None, *others: Content) -> None:
        """One content for each of `others`. A function is called only if its file was asked for."""
        with ExitStack() as unfinished:
            for path, content in zip(self.others, others, strict=True):
                if path:
                    _write(
                        content() if callable(content) else content, path, unfinished.enter_context(atomic_path(path))
                    )
            self._check()  # The work may have taken minutes.
            if self.out and table:
                write_table(table, self.out)

    def spare(self, path: Path) -> None:
        """For a table that holds only part of the file that it was made from."""
        if self.out:
            _refuse_inputs(self.out, [path])

    def _check(self) -> None:
        for path in self.paths:
            if sum(_is_same(path, other) for other in self.paths) > 1:
                raise SsacError(f"{path}: it is named for two outputs. Give each its own name.")
            if path is not self.out:
                _refuse_inputs(path, filter(None, self.inputs))
            if path.exists() and not path.is_file():
                raise SsacError(f"{path}: it is not a plain file. Choose another name.")
            if path.exists() and inner_name(path.resolve()).suffix.lower() == ".npy":
                raise SsacError(f"{path}: it holds vectors, which would be lost. Choose another name.")
            for read in filter(None, self.inputs):
                _refuse_inputs(path, own_files(read))
                if read.is_dir() and not matrices_in(read):
                    _check_beside_texts(path, read)
            if path.exists() and not self.force:
                raise SsacError(f"{path}: it exists already. Choose another name, or add --force to replace it.")


def _refuse_inputs(path: Path, inputs: Iterable[Path]) -> None:
    if any(_is_same(path, read) for read in inputs):
        raise SsacError(f"{path}: it is an input, and would be lost. Choose another name.")


def _check_beside_texts(path: Path, texts: Path) -> None:
    """An output neither becomes a row of the folder that is read, nor replaces any file there but an earlier output."""
    if path.exists():
        try:
            is_listed = any(file.exists() and file.samefile(path) for file in folder.list_files(texts))
        except TableError as error:
            raise SsacError(f"{texts}: {error}") from None
        if is_listed and not _is_earlier_output(path):
            raise SsacError(f"{path}: it is a file of {texts}, and would be lost. Choose another name.")
    if path.resolve().is_relative_to(texts.resolve()) and not folder.is_table(path.resolve()):
        raise SsacError(f"{path}: it would be read as one of the texts in {texts}. Write it outside that folder.")


def _is_earlier_output(path: Path) -> bool:
    try:
        return folder.is_table(path.resolve()) and read_table(path).names[: len(folder.NAMES)] == folder.NAMES
    except SsacError:
        return False


def _is_same(first: Path, second: Path) -> bool:
    """Also where the file system overlooks letter case."""
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _write(content: Table | bytes, path: Path, scratch: Path) -> None:
    try:
        if isinstance(content, bytes):
            scratch.write_bytes(content)
        else:
            write_table(content, scratch)
    except SsacError as error:
        raise SsacError(str(error).replace(str(scratch), str(path))) from None
