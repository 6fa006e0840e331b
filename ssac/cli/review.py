"""`ssac review`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from ssac.cli._job import job_options
from ssac.cli._options import output_options, source_options
from ssac.cli._summary import progress, show_summary
from ssac.core.errors import SsacError
from ssac.datasets.source import Source


@click.command("review")
@job_options
@output_options(required=False, holds="Keep the labels in this copy, and not in FILE")
@source_options()
def command(source: Source, job: dict[str, Any], out: Path | None, force: bool) -> None:
    """Label rows on a screen, at one key each.

    The rows come in the order that `ssac label` would suggest, and it learns as you go. Each decision is on disk at
    once, and goes into the target column when you quit. The same command carries on where you were.
    """
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise SsacError("`ssac review` needs a terminal, with nothing redirected. In a script, use `ssac label`.")
    with ExitStack() as stack:
        with progress() as step:
            from ssac.cli._screen import ReviewApp
            from ssac.workflows.job import JobOptions
            from ssac.workflows.review.sitting import sitting

            session, adviser, summary = stack.enter_context(sitting(source, JobOptions(**job), out, force, step))
        (app := ReviewApp(session, adviser, summary)).run()
    show_summary(summary)
    sys.exit(app.return_code)
