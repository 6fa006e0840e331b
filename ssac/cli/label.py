"""`ssac label`."""

from pathlib import Path

import click

from ssac.cli._options import FILE, labels_option, output_options, report_option, source_options, vectors_option
from ssac.cli._summary import json_option, progress, show_summary
from ssac.datasets.source import Source


@click.command("label")
@click.option("--target", metavar="COLUMN", help="The column of labels. A blank or ? is no label.")
@output_options()
@labels_option
@click.option(
    "--classes",
    multiple=True,
    metavar="CLASSES",
    help="Names to predict text from, even with no label: a,b,c, or NAME=DESCRIPTION, or a file. Repeatable.",
)
@click.option(
    "--text-model", default="auto", metavar="MODEL", help="words, a folder or a name. [default: all-MiniLM-L6-v2]"
)
@click.option("--positive", metavar="CLASS", help="Screening: suggest first the rows likeliest to be of this class.")
@click.option("--keywords", multiple=True, metavar="TEXT", help="Phrases that order the rows until one is found: a,b.")
@click.option(
    "--audit", type=click.IntRange(1), metavar="N", help="Mark N random rows to label, which measure the accuracy."
)
@click.option("--save-model", type=FILE, metavar="MODEL", help="Save the model, for `ssac predict`.")
@click.option("--clusters", type=FILE, metavar="TABLE", help="Write the attribute clusters behind each class.")
@report_option
@json_option
@vectors_option
@source_options()
def command(
    source: Source,
    target: str | None,
    out: Path,
    force: bool,
    labels_file: Path | None,
    classes: tuple[str, ...],
    text_model: str,
    positive: str | None,
    keywords: tuple[str, ...],
    audit: int | None,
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
    if target is None and not classes:
        raise click.UsageError("Missing option '--target'.")
    with progress() as step:
        from ssac.workflows.label import label
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report, save_model, clusters], force, [source.path, labels_file])
        result = label(source, target, labels_file, positive, keywords, classes, text_model, audit or 0, step)
        if source.turned_columns:
            outputs.spare(source.path)
        if labels_file and not result.labels.holds_whole_file:
            outputs.spare(labels_file)
        if not result.classifier and (save_model or clusters):
            result.summary.findings.append("There is no model yet, so none is saved, and no clusters.")
            outputs.others = [report, None, None]
        step(f"Writing {out}")
        outputs.write(result.table, result.summary.page, result.model, result.clusters)
    show_summary(result.summary, outputs.paths, as_json)
