"""`ssac predict`."""

from pathlib import Path

import click

from ssac.cli._options import FILE, output_options, report_option, source_options, vectors_option
from ssac.cli._summary import json_option, progress, show_summary
from ssac.datasets.source import Source


@click.command("predict")
@click.argument("model", type=FILE)
@output_options()
@report_option
@json_option
@vectors_option
@source_options(kinds=False)
def command(model: Path, source: Source, out: Path, force: bool, report: Path | None, as_json: bool) -> None:
    """Apply a model that --save-model wrote to new rows.

    Columns are matched by name, in any order. OUT holds FILE's rows, in order. A model from `ssac label` adds
    predicted, confidence, p_CLASS for each class, and novel; columns that carry little of its weight may be missing.
    One from `ssac group` adds each row's group, and one from `ssac impute` fills the gaps.
    """
    with progress() as step:
        from ssac.workflows.models import workflow_for
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report], force, [model, source.path])
        outputs.spare(model)
        table, summary = workflow_for(model).predict(model, source, step)
        if source.turned_columns:
            outputs.spare(source.path)
        step(f"Writing {out}")
        outputs.write(table, summary.page)
    show_summary(summary, outputs.paths, as_json)
