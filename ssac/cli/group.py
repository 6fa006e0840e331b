"""`ssac group`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ssac.cli._options import FILE, output_options, report_option, source_options
from ssac.cli._summary import progress, show_summary

if TYPE_CHECKING:
    from ssac.datasets.source import Source

METHODS = ["cop", "seeded", "pck", "mpck", "mpck-full", "cosine", "ensemble", "agglomerative", "kmedians"]


def _count(context: click.Context, option: click.Parameter, value: str | None) -> Any:
    if value is None or value == "auto":
        return value
    if not value.isdecimal() or int(value) < 1:
        raise click.BadParameter(f"give a whole number from 1 up, or auto, not {value!r}.")
    return int(value)


@click.command("group")
@click.option("-k", metavar="K", callback=_count, help="How many groups, or auto. [default: as many as the seeds name]")
@click.option("--seeds", metavar="COLUMN", help="A column with the group of some rows, and blanks elsewhere.")
@click.option("--pairs", type=FILE, metavar="TABLE", help="Lines such as a17,b4,must and a17,c2,cannot.")
@click.option("--method", type=click.Choice(METHODS), help="[default: cop, or pck if the pairs have weights]")
@output_options()
@report_option
@source_options()
def command(
    source: "Source",
    k: Any,
    seeds: str | None,
    pairs: Path | None,
    method: str | None,
    out: Path,
    force: bool,
    report: Path | None,
) -> None:
    """Cluster the rows, from seeds or from pairs that belong together or apart.

    OUT is FILE's rows, in order, plus the column ssac_group. Pairs name rows by id or, if FILE has no ids,
    by their place, counted from 1.

    The method cop keeps every seed and pair. If some may be wrong, use ensemble. With many pairs, mpck-full
    learns which columns matter.
    """
    with progress() as step:
        from ssac.workflows.group import group
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report], force, [source.path, pairs])
        if pairs:
            outputs.spare(pairs)
        result = group(source, k, seeds, pairs, method, step)
        if source.turned_columns:
            outputs.spare(source.path)
        step(f"Writing {out}")
        outputs.write(result.table, result.summary.page)
    show_summary(result.summary, outputs.paths, most_rows=30)
