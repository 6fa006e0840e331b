"""Downloads what a command will need, after saying how much that is."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.filesize import decimal

from ssac.cli._terminal import LOG_SECONDS, printable, say
from ssac.core.files import cache_dir
from ssac.core.wording import counted
from ssac.datasets.catalogue import File, estimated_bytes
from ssac.datasets.store import Store

# Called with the file's title, and the bytes done and expected of all files.
Meter = Callable[[str, int, int], None]


def download_all(store: Store, names: Iterable[str]) -> None:
    """A file that fails is left for `Store.fetch` to explain."""
    if not (files := store.pending(names)):
        return
    store.downloader.on_wait = _say_wait
    if len(files) > 1:
        say(f"Asking the size of {len(files)} files.")
    told = store.downloader.sizes(list(files))
    sizes = {file: told.get(file) or estimated_bytes(entry) or 0 for file, entry in files.items()}
    say(f"Downloading {counted(len(files), 'file')} to {cache_dir() / 'downloads'}: {_total(sizes, len(told))}.")
    done = 0

    def count(title: str, file: File, so_far: int, size: int | None) -> None:
        sizes[file], received[file] = max(size or sizes[file], so_far), so_far
        meter(title, done + so_far, sum(sizes.values()))

    received: dict[File, int] = {}
    with _meter() as meter:
        for place, (file, entry) in enumerate(files.items(), 1):
            worked = store.download(entry, file, partial(count, f"[{place}/{len(files)}] {entry.name}", file))
            sizes[file] = received.get(file, 0) if worked else 0
            done += sizes[file]


def _say_wait(cause: str, seconds: float) -> None:
    # Unlike click's echo, this goes above a running bar.
    print(printable(f"{cause}. Trying again in {seconds:.3g} s."), file=sys.stderr)


def _total(sizes: dict[File, int], n_told: int) -> str:
    if not (total := sum(sizes.values())):
        return "the size is not known"
    unknown = list(sizes.values()).count(0)
    rest = f", and {counted(unknown, 'file')} of unknown size" if unknown else ""
    return f"{'about ' if n_told + unknown < len(sizes) else ''}{decimal(total)}{rest}"


@contextmanager
def _meter() -> Iterator[Meter]:
    """A bar on a terminal. In a log, a line for each file, and more while a long one lasts."""
    if not sys.stderr.isatty():
        last = "", 0.0

        def log(title: str, done: int, total: int) -> None:
            nonlocal last
            if title != last[0] or time.monotonic() - last[1] > LOG_SECONDS:
                last = title, time.monotonic()
                say(f"{title}: {decimal(done)}{f' of {decimal(total)}' if total > done else ''} so far")

        yield log
        return
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = progress.DownloadColumn(), progress.TransferSpeedColumn(), progress.TimeRemainingColumn(), text
    with progress.Progress(progress.BarColumn(), *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda title, done, total: bar.update(task, description=printable(title), completed=done, total=total)
