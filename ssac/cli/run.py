"""`ssac run`."""

from pathlib import Path
from typing import Any

import click

from ssac.cli._experiments import refuse_failures, run_all, run_options
from ssac.cli._terminal import show
from ssac.core.errors import SsacError


@click.command("run")
@click.argument("configs", nargs=-1, required=True, metavar="CONFIG...")
@run_options(out="out")
def command(configs: tuple[str, ...], out: Path, **options: Any) -> None:
    """Run experiments, and write their tables, plots and report.

    CONFIG is a YAML file, or a bundled config such as demo or benchmark. Finished fits are cached, so a run
    that was stopped carries on.
    """
    from ssac.experiments.config import load_config
    from ssac.reports.tables import average_grid, score_grid
    from ssac.thesis.published import printed_numbers

    experiments = [load_config(name, printed_numbers()) for name in dict.fromkeys(configs)]
    reports, kept = run_all(experiments, False, out=out, **options)
    for report in reports:
        result = report.result
        if report.ran:
            show(score_grid(result, result.headline, result.points[0]))
            if len(result.points) > 1 or result.families or result.reference:
                show(average_grid(result, result.headline, spread=False))
        if not result.scores.empty and result.name not in kept:
            click.echo(f"Report: {out / result.name / 'report.html'}")
    if empty := [r.result.name for r in reports if r.result.scores.empty and r.result.name not in kept]:
        raise SsacError(f"Nothing of {', '.join(empty)} could be run. The lines above give the remedy.")
    refuse_failures(reports, kept)
