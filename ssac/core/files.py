"""Atomic writes, and the files that ship with the package."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffixes, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def bundled(folder: str) -> Path:
    """The `configs` or `data` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    packaged = package / "bundled" / folder
    return packaged if packaged.is_dir() else package.parent / folder


def cache_dir() -> Path:
    """Where downloads and finished work are kept: SSAC_CACHE, or the user's cache folder."""
    return Path(os.environ.get("SSAC_CACHE") or platformdirs.user_cache_dir("ssac"))
