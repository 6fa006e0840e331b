"""`ssac label`."""

from pathlib import Path
from typing import Any

import click

from ssac.cli._job import job_options
from ssac.cli._options import FILE, output_options, report_option, source_options
from ssac.cli._summary import json_option, progress, show_summary
from ssac.datasets.source import Source


@click.command("label")
@output_options()
@job_options
@click.option("--save-model", type=FILE, metavar="MODEL", help="Save the model, for `ssac predict`.")
@click.option("--clusters", type=FILE, metavar="TABLE", help="Write the attribute clusters behind each class.")
@report_option
@json_option
@source_options()
def command(
    source: Source,
    job: dict[str, Any],
    out: Path,
    force: bool,
    save_model: Path | None,
    clusters: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Predict the blank labels of a table, from the few that are filled in.

    OUT holds FILE's rows, in order, plus predicted, confidence, p_CLASS for each class, and label_next, the order
    in which to label more. Fill those in, and run it again on OUT. The column suspect marks labels to check, and
    novel marks rows that may be of a class with no label yet.
    """
    with progress() as step:
        from ssac.workflows.job import JobOptions
        from ssac.workflows.label import label
        from ssac.workflows.outputs import Outputs

        labels_file = job["labels_file"]
        outputs = Outputs(out, [report, save_model, clusters], force, [*source.paths, labels_file])
        result = label(source, JobOptions(**job), step)
        if source.turned_columns:
            outputs.spare(source.path)
        if labels_file and not result.labels.holds_whole_file:
            outputs.spare(labels_file)
        if not result.classifier and (save_model or clusters):
            result.summary.findings.append("There is no model yet, so none is saved, and no clusters.")
            outputs.others = [report, None, None]
        step(f"Writing {out}")
        outputs.write(result.table, result.page, result.model, result.clusters)
    show_summary(result.summary, outputs.paths, as_json)
