"""Fetches catalogue files over HTTP."""

import gzip
import hashlib
import os
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.datasets.catalogue import File

if TYPE_CHECKING:
    import requests

OPENML = "https://www.openml.org"
MAX_BYTES = 2**30
Result = TypeVar("Result")


class DownloadFailed(SsacError):
    """Says why, in a clause."""


class _WorthRetrying(DownloadFailed):
    pass


class _NoAnswer(_WorthRetrying):
    pass


@dataclass
class Downloader:
    """Retries with growing waits, and asks no host again that never answered."""

    timeout: float = 15
    waits: tuple[float, ...] = (0.5, 2)
    _silent_hosts: set[str] = field(default_factory=set)

    def fetch(self, file: File, path: Path, check: Callable[[Path], Result]) -> Result:
        """Write `file` to `path` once its checksum matches and `check` has passed, and return what that gave."""
        host = urlsplit(address(file)).netloc
        if host in self._silent_hosts:
            raise DownloadFailed(f"{host} can't be reached")
        with atomic_path(path) as scratch:
            try:
                self._retry(file, scratch)
            except _NoAnswer:
                self._silent_hosts.add(host)
                raise
            return check(scratch)

    def _retry(self, file: File, path: Path) -> None:
        for wait in self.waits:
            try:
                return self._attempt(file, path)
            except _WorthRetrying:
                time.sleep(wait)
        self._attempt(file, path)

    def _attempt(self, file: File, path: Path) -> None:
        import requests

        try:
            url, algorithm, expected = self._describe(file)
            digest = hashlib.new(algorithm, usedforsecurity=False)
            with self._get(url) as response, _open(path, "wb") as out:
                for chunk in _chunks(response):
                    digest.update(chunk)
                    out.write(chunk)
        except requests.RequestException:
            raise _WorthRetrying(f"the transfer from {address(file)} broke off") from None
        if expected and digest.hexdigest() != expected:
            raise _WorthRetrying(f"{url} sent a file with the wrong checksum")

    def _describe(self, file: File) -> tuple[str, str, str]:
        """The address of the bytes, the kind of their checksum and its value."""
        if not file.openml:
            return address(file), "sha256", file.sha256
        with self._get(address(file)) as response:
            try:
                description = response.json()["data_set_description"]
                return description["url"], "md5", description["md5_checksum"]
            except (ValueError, LookupError, TypeError):
                raise DownloadFailed(f"{address(file)} sent no description of a data set") from None

    def _get(self, url: str) -> "requests.Response":
        import requests

        try:
            response = requests.get(url, timeout=(self.timeout / 3, self.timeout), stream=True)
        except (requests.ConnectionError, requests.Timeout):
            raise _NoAnswer(f"{urlsplit(url).netloc} can't be reached") from None
        if response.ok:
            return response
        response.close()
        busy = response.status_code >= 500 or response.status_code in (408, 429)
        raise (_WorthRetrying if busy else DownloadFailed)(f"{url} answered {response.status_code}")


def is_intact(file: File, path: Path) -> bool:
    """Whether an earlier download still has the catalogue's checksum, where that lists one."""
    if not file.sha256:
        return True
    try:
        with _open(path, "rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256
    except (OSError, EOFError, zlib.error):
        return False


def _open(path: Path, mode: str) -> Any:
    return gzip.open(path, mode, compresslevel=1) if path.suffix == ".gz" else path.open(mode)


def address(file: File) -> str:
    """Where a download starts. SSAC_MIRROR names a server that stands in for the hosts, with their paths."""
    url = f"{OPENML}/api/v1/json/data/{file.openml}" if file.openml else file.url
    mirror = os.environ.get("SSAC_MIRROR")
    return mirror.rstrip("/") + urlsplit(url).path if mirror else url


def _chunks(response: "requests.Response") -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_content(2**20):
        size += len(chunk)
        if size > MAX_BYTES:
            raise DownloadFailed(f"{response.url} sent more than {MAX_BYTES:,} bytes")
        yield chunk
