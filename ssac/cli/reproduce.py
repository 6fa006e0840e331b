"""`ssac reproduce`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from ssac.cli._experiments import refuse_failures, run_all, run_options
from ssac.cli._terminal import say, show
from ssac.core.errors import SsacError
from ssac.core.wording import some


@click.command("reproduce")
@click.argument("configs", nargs=-1, metavar="[CONFIG]...")
@run_options(out="results")
def command(configs: tuple[str, ...], out: Path, **options: Any) -> None:
    """Regenerate the thesis's tables and the verdict page.

    Runs the given configs, or else every bundled one, and replaces their folders. An experiment whose data
    can't be had is marked not run, unless its folder holds scores: those stay, and the command fails.
    """
    from ssac.experiments.config import bundled_configs, load_config
    from ssac.reports.grid import Grid
    from ssac.thesis import worked_example
    from ssac.thesis.claims import measured, tally
    from ssac.thesis.published import printed_numbers
    from ssac.thesis.verdict_page import index_files, listed_experiments

    listed = listed_experiments(out)
    experiments = [load_config(name, printed_numbers()) for name in configs or bundled_configs().values()]
    if not configs:
        experiments = sorted((e for e in experiments if e.common.reproduce), key=_in_printed_order)
    reports, kept = run_all(experiments, True, out=out, **options)
    rows = [
        [
            r.result.name,
            *((f"{len(r.result.datasets)} data sets", tally(measured(r.claims))) if r.ran else ("not run", "")),
        ]
        for r in reports
    ]
    show(Grid("", ["experiment", "ran on", "claims"], rows, labels=3))
    others = [name for name in listed if name not in {experiment.name for experiment in experiments}]
    if not kept and not others:
        if not configs:
            _write(out / worked_example.FOLDER, worked_example.files())
        _write(out, index_files(reports, out))
        click.echo(f"Verdicts: {out / 'index.html'}")
    elif kept and listed:
        say("The verdict page stays as it was.")
    elif others:
        message = (
            f"The verdict page stays as it was, since it also covers {some(others, 4)}. To renew it, reproduce "
            f"all its experiments at once, or delete README.md and index.html in {out}."
        )
        if not configs:
            raise SsacError(message)
        say(message)
    refuse_failures(reports, kept)


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    from ssac.core.files import write_bytes

    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        write_bytes(folder / name, content if isinstance(content, bytes) else content.encode())


def _in_printed_order(experiment: Any) -> list[str]:
    """The thesis's tables by number, then the rest by name."""
    text = f"{experiment.common.compare_with or '~'} {experiment.name}"
    return [part.zfill(6) if part.isdigit() else part for part in re.findall(r"\d+|\D+", text)]
