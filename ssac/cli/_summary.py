"""What the commands on a user's file show in the terminal: their progress, and then a summary."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ssac.cli._terminal import LOG_SECONDS, printable, say, show

if TYPE_CHECKING:
    from ssac.reports.summary import Summary

QUIET_SECONDS = 1.5  # Work that ends sooner needs no sign of life.
json_option = click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON, for scripts.")


def show_summary(
    summary: "Summary",
    written: Iterable[Path] = (),
    as_json: bool = False,
    most_rows: int = 10,
    drawing: Iterable[str] = (),
) -> None:
    if as_json:
        click.echo(summary.json(written))
        return
    from ssac.core.wording import cut
    from ssac.reports.summary import first_rows

    reading = (f"  {line}" for line in (*summary.columns, *summary.guesses))
    for line in [
        *summary.notices,
        *summary.answers,
        *[""] * bool(summary.answers),
        summary.title,
        *reading,
        "",
        *summary.findings,
        "",
    ]:
        click.echo(printable(line))
    width = max(44, shutil.get_terminal_size((110, 24)).columns - 36)
    for grid in (first_rows(grid, most_rows) for grid in summary.tables):
        show(replace(grid, rows=[[cut(cell, width) for cell in row] for row in grid.rows]))
    for line in [*drawing, *(f"Wrote {path}" for path in written)]:
        click.echo(printable(line))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the step under way. Quick work shows nothing."""
    steps, done = ["Starting"], threading.Event()
    watcher = threading.Thread(target=_watch, args=(steps, done), daemon=True)
    watcher.start()
    try:
        yield steps.append
    finally:
        done.set()
        watcher.join()


def _watch(steps: list[str], done: threading.Event) -> None:
    """On a terminal, one line that ticks. In a log, a line for each step, and again now and then."""
    start, on_terminal = time.monotonic(), sys.stderr.isatty()
    said, said_at, width = "", start, 0
    done.wait(QUIET_SECONDS if on_terminal else 2 * QUIET_SECONDS)
    while not done.is_set():
        now = time.monotonic()
        step = printable(steps[-1]) + (", and compiling (first run only)" if _is_compiling() else "")
        line = f"{step}... {now - start:.0f} s"
        if on_terminal:
            click.echo(f"\r{line:{width}}", err=True, nl=False)
            width = max(width, len(line))
        elif not said.startswith(step) or now - said_at > LOG_SECONDS:
            say(line)
            said, said_at = step, now
        done.wait(0.25)
    if width:
        click.echo(f"\r{'':{width}}\r", err=True, nl=False)


def _is_compiling() -> bool:
    """Looks the module up, since importing it would load Numba for every job."""
    compilations = getattr(sys.modules.get("ssac.core.compiled"), "compilations", None)
    return compilations is not None and compilations.running > 0
