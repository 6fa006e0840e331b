"""`ssac reproduce`."""

import re
from pathlib import Path
from typing import Any

import click

from ssac.cli._experiments import refuse_failures, run_all, run_options
from ssac.cli._terminal import show
from ssac.core.errors import SsacError


@click.command("reproduce")
@click.argument("configs", nargs=-1, metavar="[CONFIG]...")
@run_options(out="results")
def command(configs: tuple[str, ...], out: Path, **options: Any) -> None:
    """Regenerate the thesis's tables and the verdict page.

    Runs the given configs, or else every bundled one, and replaces their folders. An experiment whose data
    can't be had is marked not run.
    """
    from ssac.core.files import atomic_path
    from ssac.experiments.config import bundled_configs, load_config
    from ssac.reports.grid import Grid
    from ssac.reports.index import TITLE, index_files, tally

    for page in (out / "README.md", out / "index.html"):
        if page.exists() and TITLE.partition("'")[0].encode() not in page.read_bytes():
            raise SsacError(f"{page} is not a verdict page, and would be overwritten. Choose another --out.")
    experiments = [load_config(name) for name in configs or bundled_configs().values()]
    if not configs:
        experiments = sorted((e for e in experiments if e.common.reproduce), key=_in_printed_order)
    reports = run_all(experiments, True, out=out, **options)
    for name, text in index_files(reports).items():
        with atomic_path(out / name) as scratch:
            scratch.write_bytes(text.encode())
    rows = [[r.result.name, f"{len(r.result.datasets)} data sets" if r.ran else "not run", tally(r)] for r in reports]
    show(Grid("", ["experiment", "ran on", "claims"], rows, labels=3))
    click.echo(f"Verdicts: {out / 'index.html'}")
    refuse_failures(reports)


def _in_printed_order(experiment: Any) -> list[str]:
    """The thesis's tables by number, then the rest by name."""
    text = f"{experiment.common.compare_with or '~'} {experiment.name}"
    return [part.zfill(6) if part.isdigit() else part for part in re.findall(r"\d+|\D+", text)]
