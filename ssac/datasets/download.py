"""Fetches catalogue files over HTTP."""

import gzip
import hashlib
import json
import os
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit, urlunsplit

from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.datasets.catalogue import File
from ssac.datasets.refusals import OVERLOADED, openml_error, retry_after

if TYPE_CHECKING:
    import requests

OPENML = "https://www.openml.org"
MAX_BYTES = 2**30
MAX_WAIT = 120  # Seconds. A server that asks for more is left alone for this run.
MAX_FAILED_FILES = 3  # In a row, before a host that takes calls counts as down.
Result = TypeVar("Result")
# Called with the bytes so far, and the file's size if the server gives it.
OnBytes = Callable[[int, int | None], None]


class DownloadFailed(SsacError):
    """Says why, in a clause."""


class _WorthRetrying(DownloadFailed):
    pass


class _HostFault(_WorthRetrying):
    def __init__(self, message: str, url: str) -> None:
        super().__init__(message)
        self.host = urlsplit(url).netloc


class _NoConnection(_HostFault):
    pass


class _Busy(_HostFault):
    pass


@dataclass
class Downloader:
    """Retries with growing waits, and spares later files the wait for a host that is down."""

    timeout: float = 15
    waits: tuple[float, ...] = (0.5, 2)
    # A busy server is there, and so is worth more patience.
    busy_waits: tuple[float, ...] = (1, 2, 4, 8)
    on_wait: Callable[[str, float], None] = lambda cause, seconds: None
    _down: dict[str, str] = field(default_factory=dict)
    _failed_files: Counter[str] = field(default_factory=Counter)
    _reached: set[str] = field(default_factory=set)
    _descriptions: dict[File, tuple[str, str, str]] = field(default_factory=dict)
    _not_before: dict[str, float] = field(default_factory=dict)

    def fetch(
        self, file: File, path: Path, check: Callable[[Path], Result], on_bytes: OnBytes = lambda done, size: None
    ) -> Result:
        """Write `file` to `path` once its checksum matches and `check` has passed, and return what that gave."""
        with atomic_path(path) as scratch:
            try:
                self._retry(file, scratch, on_bytes)
            except _HostFault as fault:
                self._failed_files[fault.host] += 1
                if isinstance(fault, _NoConnection) and fault.host not in self._reached:
                    self._down[fault.host] = str(fault)
                elif self._failed_files[fault.host] >= MAX_FAILED_FILES:
                    self._down[fault.host] = f"{fault.host} failed for {MAX_FAILED_FILES} files in a row"
                raise
            return check(scratch)

    def sizes(self, files: list[File]) -> dict[File, int]:
        """The bytes of those files whose servers tell. A host that fails once is not asked about the rest."""
        found, silent = {}, set()
        for file in files:
            if (host := urlsplit(address(file)).netloc) in silent:
                continue
            size = None
            with suppress(DownloadFailed), self._request(self._describe(file)[0], "HEAD") as response:
                size = _length(response)
            if size:
                found[file] = size
            else:
                silent.add(host)
        return found

    def _retry(self, file: File, path: Path, on_bytes: OnBytes) -> None:
        waits, busy_waits = iter(self.waits), iter(self.busy_waits)
        while True:
            try:
                return self._attempt(file, path, on_bytes)
            except _WorthRetrying as fault:
                if (wait := next(busy_waits if isinstance(fault, _Busy) else waits, None)) is None:
                    raise
                # A wait that the host asked for comes before its next request, whichever file that is for.
                if getattr(fault, "host", None) not in self._not_before:
                    self._wait(str(fault), wait)

    def _wait(self, cause: str, seconds: float) -> None:
        self.on_wait(cause, seconds)
        time.sleep(seconds)

    def _attempt(self, file: File, path: Path, on_bytes: OnBytes) -> None:
        url, algorithm, expected = self._describe(file)
        digest, done = hashlib.new(algorithm, usedforsecurity=False), 0
        # A large file can be slow to start.
        with self._request(url, patience=4) as response, _open(path, "wb") as out:
            on_bytes(0, size := _length(response))
            for chunk in _chunks(response):
                digest.update(chunk)
                out.write(chunk)
                on_bytes(done := done + len(chunk), size)
        if expected and digest.hexdigest() != expected:
            raise _WorthRetrying(f"{url} sent a file with the wrong checksum")

    def _describe(self, file: File) -> tuple[str, str, str]:
        """The address of the bytes, the kind of their checksum and its value."""
        if not file.openml:
            return address(file), "sha256", file.sha256
        if file not in self._descriptions:
            with self._request(address(file)) as response:
                body = b"".join(_chunks(response))
            try:
                description = json.loads(body)["data_set_description"]
                self._descriptions[file] = _mirrored(description["url"]), "md5", description["md5_checksum"]
            except (ValueError, LookupError, TypeError, AttributeError):
                if openml_error(body):
                    raise self._refusal(response, body) from None
                raise DownloadFailed(f"{address(file)} sent no description of a data set") from None
        return self._descriptions[file]

    def _request(self, url: str, method: str = "GET", patience: float = 1) -> "requests.Response":
        import requests

        host = urlsplit(url).netloc
        if host in self._down:
            raise DownloadFailed(self._down[host])
        if (wait := self._not_before.pop(host, 0) - time.monotonic()) > 0:
            self._wait(f"{host} is busy", wait)
        # A size is of use only if it counts the bytes as they are saved.
        headers = {"Accept-Encoding": "identity"} if method == "HEAD" else {}
        timeouts = self.timeout / 3, self.timeout * patience
        try:
            response = requests.request(method, url, headers=headers, timeout=timeouts, stream=True)
        except requests.RequestException as error:
            raise _explained(error, getattr(error.request, "url", None) or url) from None
        self._reached.add(host)
        if response.ok:
            if method == "GET":
                del self._failed_files[host]
            return response
        with response:
            body = b""
            with suppress(requests.RequestException):
                body = next(response.iter_content(4096), b"")
        raise self._refusal(response, body)

    def _refusal(self, response: "requests.Response", body: bytes) -> DownloadFailed:
        # The address before any redirect, since that is the one to be asked again.
        status, url = response.status_code, (*response.history, response)[0].url
        code, words = (openml_error(body) if status in (200, 412) else None) or (0, "")
        message = f"{url} answered {status}{f' ({words})' if words else ''}"
        if not (code == OVERLOADED or status >= 500 or status in (408, 429)):
            return DownloadFailed(message)
        wait = retry_after(response.headers)
        if wait and wait > MAX_WAIT:
            message += f" and asks for a wait of {wait:,.0f} seconds"
            self._down[urlsplit(url).netloc] = message
            return DownloadFailed(message)
        if wait:
            self._not_before[urlsplit(url).netloc] = time.monotonic() + wait
        return (_Busy if wait or code or status in (429, 503) else _HostFault)(message, url)


def _explained(error: "requests.RequestException", url: str) -> DownloadFailed:
    """Why a request got no reply."""
    import ssl

    import requests
    from urllib3.exceptions import MaxRetryError

    host, cause = urlsplit(url).netloc, error.__context__
    # urllib3 wraps in MaxRetryError what went wrong before the request was sent.
    is_unsent = isinstance(cause, MaxRetryError)
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return DownloadFailed(
            f"the certificate of {host} is not trusted ({cause.verify_message.rstrip('.')}; check the clock, "
            "or behind a proxy, name its certificate file in REQUESTS_CA_BUNDLE)"
        )
    if isinstance(error, requests.exceptions.SSLError):
        return _NoConnection(f"no secure connection to {host} could be made", url)
    if is_unsent:
        return _NoConnection(f"{host} can't be reached", url)
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return _HostFault(f"{url} gave no answer", url)
    return DownloadFailed(f"{url} could not be asked for ({type(error).__name__})")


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
    """Where a download starts."""
    return _mirrored(f"{OPENML}/api/v1/json/data/{file.openml}" if file.openml else file.url)


def _mirrored(url: str) -> str:
    """SSAC_MIRROR names a server that stands in for every host, with their paths."""
    mirror, parts = os.environ.get("SSAC_MIRROR", "").rstrip("/"), urlsplit(url)
    if not mirror or url.startswith(f"{mirror}/"):
        return url
    return mirror + urlunsplit(("", "", parts.path, parts.query, ""))


def _length(response: "requests.Response") -> int | None:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else None


def _chunks(response: "requests.Response") -> Iterator[bytes]:
    import requests

    size = 0
    try:
        for chunk in response.iter_content(2**17):
            size += len(chunk)
            if size > MAX_BYTES:
                raise DownloadFailed(f"{response.url} sent more than {MAX_BYTES:,} bytes")
            yield chunk
    except requests.RequestException:
        raise _WorthRetrying(f"the transfer from {response.url} broke off") from None
