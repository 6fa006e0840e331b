"""Workers on a Dask cluster. They get the data and the researcher's modules over the wire."""

import hashlib
import sys
import threading
import time
from concurrent.futures import CancelledError
from functools import cache
from importlib import invalidate_caches, metadata
from pathlib import Path
from typing import Any

from ssac.core.errors import SsacError
from ssac.core.versions import code_digest, kernel_settings
from ssac.experiments.code import Code
from ssac.experiments.fits import Evaluator, Fit, Outcome
from ssac.experiments.workers import Batch, WorkerLost

CONNECT_SECONDS = 10  # Short, so that a wrong address is soon reported.
WAIT_SECONDS = 120  # Long, since a cluster may still be starting its workers.


class DaskPool:
    """Connects at once, so that a wrong address is found before any work."""

    def __init__(self, address: str, code: Code) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SsacError("--scheduler needs Dask. In ssac's checkout, run `pip install '.[dask]'`.") from None
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise SsacError(f"No Dask scheduler answers at {address}: {error}. Check --scheduler.") from None
        self.address, self.code = address, code
        self._workers: dict[str, _DaskWorker] = {}

    def workers(self) -> list["_DaskWorker"]:
        deadline = time.monotonic() + WAIT_SECONDS
        while not (addresses := self.addresses()):
            if time.monotonic() > deadline:
                raise SsacError(f"{self.address} had no worker for {WAIT_SECONDS} seconds. Start one, and rerun.")
            time.sleep(0.5)
        self._workers = {address: self._workers.get(address) or _DaskWorker(self, address) for address in addresses}
        return list(self._workers.values())

    def addresses(self) -> list[str]:
        """The workers that take work: not those that are retiring or paused."""
        try:
            return list(self.client.sync(self.client.scheduler.ncores_running))
        except (OSError, AttributeError, RuntimeError, CancelledError):  # A closed client has no scheduler.
            raise SsacError(f"Lost the scheduler at {self.address}. Rerun: finished work is kept.") from None

    def close(self) -> None:
        self.client.close()


class _DaskWorker:
    """A worker, which has its own copy of the data set."""

    def __init__(self, pool: DaskPool, address: str) -> None:
        self.pool, self.address = pool, address
        self._held: Evaluator | None = None
        self._copy: Any = None

    def run(self, batch: Batch) -> list[Outcome]:
        from distributed import KilledWorker

        client, here = self.pool.client, [self.address]
        try:
            if batch.evaluator is not self._held:
                (self._copy,) = client.scatter([batch.evaluator], workers=here, hash=False, timeout=CONNECT_SECONDS)
                self._held = batch.evaluator
            arguments = self._copy, _Payload(batch.fits, self.pool.code, code_digest())
            # If the worker retires, its copy moves to another, and the fits must be free to follow.
            return client.submit(_run, *arguments, workers=here, allow_other_workers=True, pure=False).result()
        except SsacError:
            raise
        except Exception as error:
            self._held = None
            if isinstance(error, CancelledError | KilledWorker) or self.address not in self.pool.addresses():
                raise WorkerLost from None
            raise SsacError(
                f"The worker {self.address} failed: {error!r:.300}. It needs the same ssac as this computer."
            ) from None


class _Payload:
    """Opaque to Dask, which would search lists and dictionaries for tasks."""

    def __init__(self, fits: list[Fit], code: Code, digest: str) -> None:
        self.fits, self.code, self.digest = fits, code, digest
        self.kernels = kernel_settings()


# Global seeds and imported modules belong to the process, so its threads take turns.
_fit_lock = threading.Lock()
_version = cache(metadata.version)


def _run(evaluator: Evaluator, payload: _Payload) -> list[Outcome]:
    from distributed import get_worker

    worker = get_worker()
    with _fit_lock:
        if payload.digest != code_digest() or not _are_installed(payload.code.versions):
            raise SsacError(
                f"The worker {worker.address} has other versions of ssac, Python or a library, "
                "which could change scores. Install the same ones there, and restart it."
            )
        if payload.kernels and payload.kernels != kernel_settings():
            wanted = " ".join(f"{name}={value!r}" for name, value in payload.kernels.items())
            raise SsacError(
                f"The worker {worker.address} uses other processor instructions than this run asks for, "
                f"which could change scores. Restart it with {wanted}."
            )
        _install(payload.code.sources, Path(worker.local_directory) / "ssac-modules")
        return evaluator.run(payload.fits)


def _are_installed(versions: dict[str, str]) -> bool:
    try:
        return all(_version(name) == version for name, version in versions.items())
    except metadata.PackageNotFoundError:
        return False


def _install(sources: dict[str, bytes], parent: Path) -> None:
    """Make these files importable, in place of an earlier run's."""
    folder = parent / hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]
    if not sources or sys.path[0] == str(folder):
        return
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source)
    tops = {Path(name).parts[0].partition(".")[0] for name in sources}
    for module in [module for module in sys.modules if module.partition(".")[0] in tops]:
        del sys.modules[module]
    sys.path[:] = [str(folder), *(entry for entry in sys.path if not entry.startswith(str(parent)))]
    invalidate_caches()
