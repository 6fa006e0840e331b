"""`ssac impute`."""

from pathlib import Path

import click

from ssac.cli._options import FILE, output_options, report_option, source_options
from ssac.cli._summary import progress, show_summary
from ssac.datasets.source import Source


@click.command("impute")
@output_options()
@click.option("--columns", multiple=True, metavar="COLUMNS", help="Fill only these: a,b,c. The rest still inform them.")
@click.option("--mask", type=FILE, metavar="TABLE", help="Write a table with 1 for each filled cell, and 0 elsewhere.")
@click.option("--fill-skipped", is_flag=True, help="Also fill the gaps that another column fully explains.")
@click.option("--save-model", type=FILE, metavar="MODEL", help="Save the model, with rows of FILE, for `ssac predict`.")
@click.option("--draws", type=click.IntRange(2), metavar="N", help="For inference: N tables, in mice's long form.")
@click.option("--iterations", type=click.IntRange(1, 1000), metavar="N", help="Rounds behind each draw.  [default: 6]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="Seeds the draws.  [default: 0]")
@report_option
@source_options()
def command(
    source: Source,
    out: Path,
    force: bool,
    columns: tuple[str, ...],
    mask: Path | None,
    fill_skipped: bool,
    save_model: Path | None,
    draws: int | None,
    iterations: int | None,
    seed: int | None,
    report: Path | None,
) -> None:
    """Fill the gaps of numeric and nominal columns, and report the error to expect.

    A gap is a blank, a ?, a code named with --gap, or NA among numbers. Every other cell stays as it is.
    """
    if draws and save_model:
        raise click.UsageError("--save-model is for a single fill. Give either it or --draws.")
    if not draws and (iterations, seed) != (None, None):
        raise click.UsageError("--iterations and --seed need --draws. A single fill draws nothing at random.")
    with progress() as step:
        from ssac.workflows.impute import impute
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report, mask, save_model], force, [source.path])
        if draws:
            from ssac.workflows.draws import impute_draws

            outputs.spare(source.path)
            result = impute_draws(
                source, columns, step, out=out, n=draws, n_iter=iterations, seed=seed or 0, fill_skipped=fill_skipped
            )
        else:
            result = impute(source, columns, step, fill_skipped=fill_skipped, with_model=bool(save_model))
        step(f"Writing {out}")
        outputs.write(result.table, result.summary.page, result.mask, lambda: result.model)
    show_summary(result.summary, outputs.paths, most_rows=100)
