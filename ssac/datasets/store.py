"""Finds, downloads and parses data sets. Nothing heavy is imported until one is parsed."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ssac.core.errors import SsacError
from ssac.core.files import cache_dir
from ssac.core.versions import code_digest
from ssac.datasets.catalogue import Entry, File, find, match_classes
from ssac.datasets.download import Downloader, DownloadFailed, OnBytes, is_intact
from ssac.datasets.source import Source

if TYPE_CHECKING:
    from ssac.datasets.dataset import Dataset


class DataUnavailable(SsacError):
    """A data set can't be had. The message gives the cause and the remedy."""


class Store:
    """Reads each file from `data_dir` (SSAC_DATA by default), else from the cache, else downloads it."""

    def __init__(self, data_dir: str | Path | None = None, offline: bool = False) -> None:
        folder = data_dir or os.environ.get("SSAC_DATA")
        self.data_dir = Path(folder).expanduser() if folder else None
        if self.data_dir and not self.data_dir.is_dir():
            raise SsacError(f"The data folder {self.data_dir} does not exist. Check --data-dir or SSAC_DATA.")
        self.offline = offline
        self.downloader = Downloader()
        self._digests: dict[Path, str] = {}
        self._failures: dict[File, str] = {}

    def load(self, name: str) -> "Dataset":
        """The data set of this name, or `DataUnavailable`."""
        entry, picked = find(name)
        dataset = self._parsed(entry)
        if picked:
            dataset = dataset.only(match_classes(name, picked, dataset.classes))
        return replace(dataset, name=name, checksum=self.checksum(name))

    def checksum(self, name: str) -> str:
        """Identifies what `load` would return, without parsing it. Downloads what is missing."""
        entry, picked = find(name)
        contents = [self._digest(path) for path in self.fetch(name)] or [version("scikit-learn")]
        return _hash(replace(entry, about="", credit="", files=()), picked, contents)

    def fetch(self, name: str) -> list[Path]:
        """The data set's files, downloaded if need be, or `DataUnavailable`."""
        entry, _ = find(name)
        return [self.locate(file) or self._downloaded(entry, file) for file in entry.files]

    def pending(self, names: Iterable[str]) -> dict[File, Entry]:
        """The files that fetching these data sets would download."""
        if self.offline:
            return {}
        files = {file: entry for entry, _ in map(find, names) for file in entry.files}
        return {file: entry for file, entry in files.items() if file.has_address and not self.locate(file)}

    def download(self, entry: Entry, file: File, on_bytes: OnBytes = lambda done, size: None) -> bool:
        """Whether it worked. If not, `fetch` says why, and does not try again."""
        if self.offline or file in self._failures:
            return False
        try:
            parsed = self.downloader.fetch(file, _download_path(file), partial(_check_shape, entry, file), on_bytes)
        except DownloadFailed as error:
            self._failures[file] = str(error)
            return False
        if parsed:
            self._keep(entry, parsed)
        return True

    def locate(self, file: File) -> Path | None:
        """The file in the data folder, compressed or not, or else its download if that is intact."""
        for name in (file.path, file.path.removesuffix(".gz"), f"{file.path}.gz"):
            if self.data_dir and (self.data_dir / name).is_file():
                return self.data_dir / name
        path = _download_path(file)
        return path if path in self._digests or (path.is_file() and is_intact(file, path)) else None

    def _downloaded(self, entry: Entry, file: File) -> Path:
        if not file.has_address:
            raise DataUnavailable(
                f"{file.path} is not on this computer, and has no download address. If you have a copy, put it in the "
                "--data-dir folder. Or give a config your own copy of the source, as {file: PATH, target: COLUMN}."
            )
        if self.download(entry, file):
            return _download_path(file)
        origin = f"https://www.openml.org/d/{file.openml}" if file.openml else file.url
        raise DataUnavailable(
            f"{file.path} is not on this computer, and {self._failures.get(file, 'downloads are off')}. "
            f"Run `ssac data fetch {entry.name}` {'again' if file in self._failures else 'when online'}, "
            f"or save {origin} as {file.path.removesuffix('.gz')} in the --data-dir folder."
        )

    def _parsed(self, entry: Entry) -> "Dataset":
        from ssac.datasets.dataset import load_copy

        if dataset := load_copy(*self._copy(entry)):
            return dataset
        paths = self.fetch(entry.name)
        try:
            dataset = _parse(entry, paths)
        except SsacError as error:
            files = " and ".join(map(str, paths))
            remedy = f"Remove {files}, and run `ssac data fetch {entry.name}`."
            if not all(file.has_address for file in entry.files):
                remedy = f"To use {files} as it is, give it to a config as {{file: PATH, target: COLUMN}}."
            raise DataUnavailable(f"{error} {remedy}") from None
        self._keep(entry, dataset)
        return dataset

    def _keep(self, entry: Entry, dataset: "Dataset") -> None:
        from ssac.datasets.dataset import save_copy

        with suppress(OSError):  # The copy only saves time, so a full or read-only cache stops nothing.
            save_copy(dataset, *self._copy(entry))

    def _copy(self, entry: Entry) -> tuple[Path, str]:
        """The place of the parsed copy, and the key that it must have."""
        return cache_dir() / "parsed" / f"{entry.name}.npz", _hash(self.checksum(entry.name), code_digest())

    def _digest(self, path: Path) -> str:
        if path not in self._digests:
            self._digests[path] = file_checksum(path)
        return self._digests[path]


def load_file(
    path: str | Path, target: str | None = None, gaps: Iterable[str] = (), header: bool = True, **options: Any
) -> "Dataset":
    """A researcher's own table, with the class in `target` or else last. `options` are those of the commands."""
    from ssac.datasets.layouts import parse_file

    source = Source(Path(path), gap=tuple(gaps), no_header=not header, **options)
    return replace(parse_file(source, target), checksum=file_checksum(path))


def file_checksum(path: str | Path) -> str:
    """The SHA-256 of a file, which is the checksum of the data set that `load_file` makes of it."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _parse(entry: Entry, paths: list[Path]) -> "Dataset":
    """Parse the files, and refuse them unless the rows and the class sizes are the catalogue's."""
    from ssac.datasets.layouts import parse

    dataset = parse(entry, paths)
    sizes, expected = sorted(Counter(dataset.y.tolist()).values()), sorted(entry.classes.values())
    if sum(sizes) != entry.rows:
        raise SsacError(f"{entry.name} has {entry.rows} rows, but this copy has {sum(sizes)}.")
    if expected and sizes != expected:
        raise SsacError(f"{entry.name} has classes of {expected} rows, but this copy has {sizes}.")
    return dataset


def _download_path(file: File) -> Path:
    return cache_dir() / "downloads" / file.path


def _check_shape(entry: Entry, file: File, path: Path) -> "Dataset | None":
    """A file whose checksum the catalogue lacks is known by its shape."""
    if file.sha256:
        return None
    try:
        return _parse(entry, [path])
    except SsacError as error:
        reason = str(error).replace(str(path), file.path).rstrip(".")
        raise DownloadFailed(f"the download was refused: {reason}") from None


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
