"""`ssac drift`."""

from pathlib import Path

import click

from ssac.core.errors import SsacError

RESULTS = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("drift")
@click.argument("old", type=RESULTS)
@click.argument("new", type=RESULTS)
@click.option("--tolerance", type=click.FloatRange(0), default=0.002, show_default=True)
def command(old: Path, new: Path, tolerance: float) -> None:
    """Check regenerated results against earlier ones.

    Fails if a score in the tables under OLD has moved or is missing under NEW. Timings are left out.
    """
    from ssac.reports.drift import find_drift

    drift = find_drift(old, new, tolerance)
    for fault in drift.faults:
        click.echo(fault)
    if drift.faults:
        raise SsacError(f"{len(drift.faults)} scores or tables are missing or moved by more than {tolerance}.")
    click.echo(f"{drift.cells:,} scores agree; the largest change is {drift.largest:.6f}.")
