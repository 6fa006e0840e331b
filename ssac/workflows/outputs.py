"""Writes a command's files: all of them or none, and over no file unless the user says so."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.datasets.tables import Table, check_writable, write_table

Content = Table | Callable[[], bytes]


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
                if path and isinstance(content, Table):
                    write_table(content, unfinished.enter_context(atomic_path(path)))
                elif path and callable(content):
                    unfinished.enter_context(atomic_path(path)).write_bytes(content())
            self._check()  # The work may have taken minutes.
            if self.out and table:
                write_table(table, self.out)

    def _check(self) -> None:
        read = {path.resolve() for path in self.inputs if path}
        written = [path.resolve() for path in self.paths]
        for path, place in zip(self.paths, written, strict=True):
            if written.count(place) > 1:
                raise SsacError(f"{path}: it is named for two outputs. Give each its own name.")
            if place in read and path is not self.out:
                raise SsacError(f"{path}: it is an input, and would be lost. Choose another name.")
            if path.exists() and not path.is_file():
                raise SsacError(f"{path}: it is not a plain file. Choose another name.")
            if path.exists() and not self.force:
                raise SsacError(f"{path}: it exists already. Choose another name, or add --force to replace it.")
