"""Atomic writes, and the files that ship with the package."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffixes, which becomes `path` only if the block succeeds.

    A symbolic link is followed, and a file that is replaced keeps its mode and owner.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{secrets.token_hex(4)}-{path.name[-60:]}")
    old = target.stat() if target.is_file() else None
    try:
        if old:
            scratch.touch(0o600)  # The content may be private.
        yield scratch
        if old:
            with suppress(OSError, AttributeError):  # Only root may give a file away, and Windows has no chown.
                os.chown(scratch, -1, old.st_gid)
                os.chown(scratch, old.st_uid, -1)
            scratch.chmod(stat.S_IMODE(old.st_mode))
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def bundled(folder: str) -> Path:
    """The `configs` or `data` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    packaged = package / "bundled" / folder
    return packaged if packaged.is_dir() else package.parent / folder


def cache_dir() -> Path:
    """Where downloads and finished work are kept: SSAC_CACHE, or the user's cache folder."""
    return Path(os.environ.get("SSAC_CACHE") or platformdirs.user_cache_dir("ssac"))
