"""The bytes of a file, compressed or not, and the text in them."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from ssac.datasets.tables.limits import TableError, check_expansion

_CODECS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.open, compresslevel=4),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_CACHED_BYTES = 2**18
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def inner_name(path: Path) -> Path:
    """The file's name without the extension of its compression."""
    return Path(path.stem if path.suffix.lower() in (*_CODECS, ".zip") else path.name)


def read_bytes(path: Path) -> tuple[bytes, str]:
    """The unpacked content, and the extension that tells its format."""
    packing, name = path.suffix.lower(), inner_name(path)
    with path.open("rb") as raw:
        if name.name == path.name:
            size = path.stat().st_size
            check_expansion(size, size)
            return raw.read(), packing
        try:
            if packing != ".zip":
                return _unpack(_CODECS[packing](raw), raw), name.suffix.lower()
            with zipfile.ZipFile(raw) as archive:
                member = _only_member(archive)
                return _unpack(archive.open(member), raw), Path(member.filename).suffix.lower()
        except TableError:
            raise
        except _DAMAGE as error:
            raise TableError(f"it can't be unpacked as a {packing} file ({error}). Copy it again.") from None


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        m for m in archive.infolist() if not m.filename.endswith("/") and not Path(m.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise TableError(f"the archive holds {len(members)} files. Unpack the one with the table.")
    if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks its other methods in one step, with no bound on the memory.
        raise TableError("the archive uses an unusual compression method. Unpack it first.")
    return members[0]


def _unpack(stream: IO[bytes], raw: IO[bytes]) -> bytes:
    content = io.BytesIO()
    with stream:
        while block := stream.read(2**22):
            content.write(block)
            check_expansion(raw.tell(), content.tell())
    return content.getvalue()


@contextmanager
def writing(path: Path, member: str) -> Iterator[IO[bytes]]:
    """A stream that compresses as the extension says. In a zip archive, the file is named `member`."""
    packing = path.suffix.lower()
    if packing == ".zip":
        archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED)
        with archive, archive.open(member, "w", force_zip64=True) as stream:
            yield stream
    else:
        with _CODECS.get(packing, open)(path, "wb") as stream:
            yield stream


def to_utf8(data: bytes, encoding: str) -> tuple[bytes, str]:
    """The text as valid UTF-8 with no byte-order mark, and the encoding that writes it as it came."""
    remedy = "Name its encoding with --encoding: cp1252 for most Windows files, or utf-16."
    try:
        encoding = codecs.lookup(encoding).name
        if encoding != "utf-8" or not data.isascii():
            text = data.decode(encoding)
            if encoding != "utf-8" or text.startswith("\ufeff"):
                data = text.removeprefix("\ufeff").encode()
                encoding = "utf-8-sig" if encoding == "utf-8" else encoding
    except LookupError:
        raise TableError(f"{encoding!r} is not an encoding. {remedy}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TableError(f"line {line} is not {encoding.upper()} text. {remedy}") from None
    if b"\0" in data[:16]:  # UTF-16 without its mark passes for UTF-8 with zeros between the letters.
        raise TableError(f"it is not {encoding.upper()} text. {remedy}")
    return data, encoding


def count_of(byte: bytes, data: bytes) -> int:
    """As `data.count`, which takes four times as long."""
    if byte not in data:
        return 0
    every = np.frombuffer(data, np.uint8)
    blocks = (every[start : start + _CACHED_BYTES] for start in range(0, len(data), _CACHED_BYTES))
    return sum(int(np.count_nonzero(block == ord(byte))) for block in blocks)


def lines_of(data: bytes) -> IO[str]:
    """The lines of UTF-8 text, with their own line ends."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
