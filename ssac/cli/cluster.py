"""`ssac cluster`."""

from pathlib import Path

import click

from ssac.attributes.measures import MEASURES
from ssac.cli._options import FILE, labels_option, output_options, report_option, source_options
from ssac.cli._summary import progress, show_summary
from ssac.core.errors import SsacError
from ssac.datasets.source import Source


@click.command("cluster")
@click.option(
    "--target", metavar="COLUMN", help="A column of labels, even a few, to rank the modules and help find them."
)
@labels_option
@click.option("-k", "n_clusters", type=click.IntRange(1), metavar="K", help="Put all columns in K clusters.")
@click.option("--measure", type=click.Choice([*MEASURES]), default="auto", help="Cut a tree by this distance instead.")
@click.option("--keep-background", is_flag=True, help="Keep library size, batches and response style.")
@output_options(required=False, holds="Write each attribute's module and membership")
@click.option("--scores", type=FILE, metavar="TABLE", help="Write each module's score on each row.")
@click.option("--plot", type=FILE, metavar="PICTURE.png", help="Write the dendrogram as a picture.")
@report_option
@source_options()
def command(
    source: Source,
    target: str | None,
    labels_file: Path | None,
    n_clusters: int | None,
    measure: str,
    keep_background: bool,
    out: Path | None,
    force: bool,
    scores: Path | None,
    plot: Path | None,
    report: Path | None,
) -> None:
    """Find the modules of columns that go together, and draw them. To cluster its rows, use `ssac group`."""
    if target is None and (labels_file or measure == "partial-correlation"):
        raise click.UsageError(f"{'--labels' if labels_file else 'Partial correlation'} needs --target.")
    if plot and plot.suffix.lower() != ".png":
        raise click.UsageError("End the name of --plot in .png.")
    with progress() as step:
        from ssac.datasets.tables import check_writable
        from ssac.workflows.cluster import cluster
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report, plot, scores], force, [source.path, labels_file])
        for path in filter(None, [out, scores]):
            if (ending := check_writable(path)) in (".h5ad", ".ris"):
                raise SsacError(f"{path}: {ending} cannot hold this table. End the name in .csv.")
        for path in filter(None, outputs.inputs):
            outputs.spare(path)
        result = cluster(source, target, labels_file, n_clusters, measure, step, not keep_background)
        step("Writing")
        outputs.write(result.table() if out else None, result.summary.page, result.plot, result.score_table)
    show_summary(result.summary, outputs.paths, drawing=result.tree())
