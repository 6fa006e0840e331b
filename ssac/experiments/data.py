"""A data set of a config: one of the catalogue's, or the researcher's own file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, PrivateAttr

from ssac.core.errors import SsacError
from ssac.datasets import catalogue
from ssac.datasets.store import Store, file_checksum, load_file

if TYPE_CHECKING:
    from ssac.datasets.dataset import Dataset


class Data(BaseModel):
    """`name` heads the row and seeds the draws, so one data set under two names is split two ways."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = ""
    dataset: str | None = None
    file: str | None = None
    target: str | None = None
    # How to read the file, where it can't be told from the file.
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    quotes: bool | None = None
    header: bool | None = None
    header_row: int | None = None
    skip_rows: str | int | None = None
    transpose: bool | None = None
    gaps: list[str | int] | None = None
    id: str | None = None
    numeric: list[str] | None = None
    nominal: list[str] | None = None
    text: list[str] | None = None
    exact: list[str] | None = None
    ignore_case: list[str] | None = None
    ignore: list[str] | None = None
    use: list[str] | None = None
    _path: Path | None = PrivateAttr(None)

    @classmethod
    def from_catalogue(cls, name: str) -> list[Self]:
        try:
            members = catalogue.expand([name])
        except SsacError as error:
            hint = " Give a file of your own as {file: PATH, target: COLUMN}." if "." in name else ""
            raise SsacError(f"{error}{hint}") from None
        return [cls(name=catalogue.printed_name(member), dataset=member) for member in members]

    def located(self, folder: Path) -> Self:
        """Check the entry, and find its file, whose path starts at the config's folder."""
        if (self.dataset is None) == (self.file is None) or (self.dataset and self.reading):
            raise SsacError("give either `file` and its `target` column, or a `dataset` of the catalogue.")
        if self.dataset is not None:
            catalogue.find(self.dataset)
            self.name = self.name or self.dataset
            return self
        try:
            self._path = (folder / Path(str(self.file)).expanduser()).resolve()
            found = self._path.is_file()
        except (OSError, ValueError, RuntimeError):
            found = False
        if not found:
            raise SsacError(f"there is no file {self.file!r}. A relative path starts at the config's folder.")
        self.name = self.name or Path(str(self.file).removesuffix(".gz")).stem
        return self

    @property
    def reading(self) -> dict[str, Any]:
        """What, beside its bytes, decides the rows that a file gives."""
        given = self.model_dump(exclude={"name", "dataset", "file"}, exclude_none=True)
        if self.gaps:
            given["gaps"] = list(map(str, self.gaps))
        if self.skip_rows is not None:
            given["skip_rows"] = str(self.skip_rows)
        return given

    @property
    def identity(self) -> tuple[Any, ...]:
        """The same for entries of different configs that mean the same rows and draws."""
        return self.name, self.dataset, self._path, repr(self.reading)

    def as_entry(self) -> str | dict[str, Any]:
        is_plain = self.dataset and self.name == catalogue.printed_name(self.dataset)
        return str(self.dataset) if is_plain else self.model_dump(exclude_none=True)

    def checksum(self, store: Store) -> str:
        return file_checksum(self._path) if self._path else store.checksum(str(self.dataset))

    def load(self, store: Store) -> "Dataset":
        if self._path is None:
            return replace(store.load(str(self.dataset)), name=self.name)
        try:
            dataset = load_file(self._path, **self.reading)
        except SsacError as error:
            raise SsacError(_with_keys(str(error))) from None
        return replace(dataset, name=self.name, notes=list(map(_with_keys, dataset.notes)))


def _with_keys(message: str) -> str:
    """The reader names a command's options, which a config gives as keys of the entry."""

    def key(option: re.Match[str]) -> str:
        name = {"gap": "gaps"}.get(option[2], option[2].replace("-", "_"))
        return f"the key `{name}{': false' if option[1] else ''}` " if name in Data.model_fields else option[0]

    return re.sub(r"--(no-)?([a-z][a-z-]*)[ =]?", key, message).replace("` ,", "`,").replace("` .", "`.").strip()


def rejoined(entries: list[Any]) -> Iterator[tuple[int, Any]]:
    """Each entry with its position. In [brackets], YAML splits an unquoted fbis(111,142) at the comma."""
    items = enumerate(entries)
    for index, entry in items:
        while isinstance(entry, str) and entry.count("(") > entry.count(")") and (rest := next(items, None)):
            entry = f"{entry},{rest[1]}"
        yield index, entry
