"""`ssac run`."""

from pathlib import Path
from typing import Any

import click

from ssac.cli._experiments import FOLDER, computed, refuse_failures, run_all, run_options
from ssac.cli._terminal import printable, show
from ssac.core.errors import SsacError

MAX_FAULTS = 20  # One change can move every fit.


@click.command("run")
@click.argument("configs", nargs=-1, required=True, metavar="CONFIG...")
@run_options(out="out", vector="pdf,svg")
@click.option("--check", type=FOLDER, help="Fit again, and fail if a score differs from that in this folder.")
@click.option(
    "--only", multiple=True, metavar="KEY=VALUE", help="With --check: a dataset, method, swept value or repeats."
)
@click.option("--tolerance", type=click.FloatRange(0), default=0.002, show_default=True, help="For --check.")
def command(
    configs: tuple[str, ...],
    out: Path,
    vector: str,
    check: Path | None,
    only: tuple[str, ...],
    tolerance: float,
    **options: Any,
) -> None:
    """Run experiments, and write their tables, plots and report.

    CONFIG is a YAML file, or a bundled config such as demo or benchmark. Finished fits are cached, so a run
    that was stopped carries on.
    """
    from ssac.experiments.config import load_config
    from ssac.reports.tables import average_grid, score_grid
    from ssac.thesis.published import printed_numbers

    if only and not check:
        raise SsacError("--only needs --check. To run a part and keep it, list that part in a config.")
    experiments = [load_config(name, printed_numbers()) for name in dict.fromkeys(configs)]
    if check:
        return _check(experiments, check, only, tolerance, options | {"fresh": True})
    reports, kept = run_all(experiments, False, out, vector, **options)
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


def _check(experiments: list[Any], stored: Path, only: tuple[str, ...], tolerance: float, options: Any) -> None:
    from ssac.experiments.slices import check_slice, read_fits, sliced

    parts = [sliced(experiment, only) for experiment in experiments]
    fits = [read_fits(stored / part.name, part) for part in parts]
    n_faults = 0
    with computed(parts, **options) as (_, results):
        for result, old in zip(results, fits, strict=True):
            drift = check_slice(result, stored / result.name, old, tolerance)
            n_faults += len(drift.faults)
            agreed = f"{result.name}: {drift.cells:,} scores agree; the largest change is {drift.largest:.6f}."
            for line in drift.faults[:MAX_FAULTS] or [agreed]:
                click.echo(printable(line))
    if n_faults:
        raise SsacError(f"{n_faults:,} scores are missing or moved by more than {tolerance}.")
