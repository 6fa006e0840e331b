"""`ssac group`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ssac.cli._job import subject_option
from ssac.cli._options import FILE, output_options, report_option, source_options
from ssac.cli._summary import json_option, progress, show_summary

if TYPE_CHECKING:
    from ssac.datasets.source import Source

METHODS = ["few-label", "cop", "seeded", "pck", "mpck", "mpck-full", "cosine", "ensemble", "agglomerative", "kmedians"]


def _count(context: click.Context, option: click.Parameter, value: str | None) -> Any:
    if value is None or value == "auto":
        return value
    if not value.isdecimal() or int(value) < 1:
        raise click.BadParameter(f"give a whole number from 1 up, or auto, not {value!r}.")
    return int(value)


@click.command("group")
@click.option("-k", metavar="K", callback=_count, help="How many groups, or auto. [default: as many as the seeds name]")
@click.option("--seeds", metavar="COLUMN", help="A column with the group of some rows, and blanks elsewhere.")
@click.option("--labels", "labels_file", type=FILE, metavar="FILE", help="A second table with the seeds, joined by id.")
@subject_option
@click.option("--pairs", type=FILE, metavar="TABLE", help="Lines such as a17,b4,must and a17,c2,cannot.")
@click.option(
    "--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True, help="The others are the survey's."
)
@click.option(
    "--text-model", default="auto", metavar="MODEL", help="The model that reads text: a name, a folder, or words."
)
@output_options()
@click.option("--save-model", type=FILE, metavar="MODEL", help="Save the groups, for `ssac predict`.")
@report_option
@json_option
@source_options()
def command(
    source: "Source",
    k: Any,
    seeds: str | None,
    labels_file: Path | None,
    subject: str | None,
    pairs: Path | None,
    method: str,
    text_model: str,
    out: Path,
    force: bool,
    save_model: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Cluster the rows, from seeds or from pairs that belong together or apart.

    OUT is FILE's rows, in order, plus ssac_group and ssac_confidence. Pairs name rows by id or, if FILE has no ids,
    by their place, counted from 1.

    The default method learns from the seeds and pairs which columns matter, and keeps every one of them. If some
    pairs may be wrong, give them weights.
    """
    if method != METHODS[0] and (save_model or text_model != "auto"):
        raise click.UsageError(f"--save-model and --text-model need the default method, not {method}.")
    if labels_file and not seeds:
        raise click.UsageError("--labels needs --seeds, which names its column of groups.")
    if subject and not (seeds and method == METHODS[0]):
        raise click.UsageError("--subject needs --seeds and the default method.")
    with progress() as step:
        from ssac.workflows.group import group
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report, save_model], force, [*source.paths, pairs, labels_file])
        for path in filter(None, [pairs, labels_file]):
            outputs.spare(path)
        result = group(source, k, seeds, pairs, method, text_model, step, labels_file, subject)
        if source.turned_columns:
            outputs.spare(source.path)
        step(f"Writing {out}")
        outputs.write(result.table, result.page, result.model)
    show_summary(result.summary, outputs.paths, as_json, most_rows=30)
