"""Model files: zip archives of one JSON header and plain NumPy arrays, so that loading runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ssac.core.errors import SsacError

MAX_BYTES = 2**30
_HEADER, _SUFFIX = "model.json", ".npy"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, MemoryError)

Model = TypeVar("Model")
Header = dict[str, Any]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class ModelFormat:
    """One kind of model, and the newest version of its file."""

    name: str
    version: int

    def pack(self, header: Header, arrays: Mapping[str, np.ndarray]) -> bytes:
        header = {"format": self.name, "version": self.version} | header
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            # A ZipInfo has a fixed date, so one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
            for name, array in arrays.items():
                np.save(member := io.BytesIO(), array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(name + _SUFFIX), member.getvalue(), zipfile.ZIP_DEFLATED, 1)
            if _size(archive) > MAX_BYTES:
                raise SsacError(f"The model is larger than the limit of {MAX_BYTES // 2**30} GB. Use fewer columns.")
        return packed.getvalue()

    def read(self, path: Path, build: Callable[[Header, Arrays], Model]) -> Model:
        """What `build` makes of the file. If it fails on the contents, the file is reported as damaged."""
        with _opened(path, [self.name]) as (archive, header):
            if header["version"] > self.version:
                raise _Refusal(
                    f"the model has format version {header['version']}, newer than {self.version}. Upgrade ssac."
                )
            members = [name for name in archive.namelist() if name.endswith(_SUFFIX)]
            arrays = {
                name.removesuffix(_SUFFIX): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in members
            }
            return build(header, arrays)


def format_name(path: Path, known: Collection[str]) -> str:
    """Which of the known formats a model file has."""
    with _opened(path, known) as (_, header):
        return str(header["format"])


def under(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays whose names start with `prefix`, named without it."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


class _Refusal(Exception):
    """The file is whole, but not one to load."""


@contextmanager
def _opened(path: Path, known: Collection[str]) -> Iterator[tuple[zipfile.ZipFile, Header]]:
    with path.open("rb") as file:
        try:
            if file.read(2) != b"PK":
                raise _Refusal("it is not an ssac model. Name the file that --save-model wrote.")
            with zipfile.ZipFile(file) as archive:
                yield archive, _header(archive, known)
        except _Refusal as refusal:
            raise SsacError(f"{path}: {refusal}") from None
        except (*_DAMAGE, OSError):
            raise SsacError(f"{path}: the model is damaged. Copy it again, or fit and save it anew.") from None


def _header(archive: zipfile.ZipFile, known: Collection[str]) -> Header:
    if _size(archive) > MAX_BYTES:
        raise _Refusal(f"it unpacks to more than the limit of {MAX_BYTES // 2**30} GB for a model.")
    if _HEADER not in archive.namelist():
        raise _Refusal("it is an archive, but no ssac model. The model comes first, and the table second.")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise ValueError("compression")  # ssac writes no other, and each has errors of its own.
    header: Header = json.loads(archive.read(_HEADER))
    if header["version"] < 1:
        raise ValueError(header)
    if header["format"] not in known:
        raise _Refusal("it holds a kind of model that this version does not know. Upgrade ssac.")
    return header


def _size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
