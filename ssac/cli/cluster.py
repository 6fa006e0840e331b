"""`ssac cluster`."""

from pathlib import Path

import click

from ssac.cli._options import FILE, labels_option, output_options, report_option, source_options
from ssac.cli._summary import progress, show_summary
from ssac.datasets.source import Source

MEASURES = ("auto", "correlation", "signed-correlation", "partial-correlation", "mutual-information", "euclidean")


@click.command("cluster")
@click.option("--target", metavar="COLUMN", help="A column of labels, even a few, to guide and rank the clusters.")
@labels_option
@click.option("-k", "n_clusters", type=click.IntRange(1), metavar="K", help="How many clusters. [default: chosen]")
@click.option("--measure", type=click.Choice(MEASURES), default="auto", help="How columns are compared.")
@output_options(required=False, holds="Write each attribute's cluster")
@click.option("--plot", type=FILE, metavar="PICTURE.png", help="Write the dendrogram as a picture.")
@report_option
@source_options()
def command(
    source: Source,
    target: str | None,
    labels_file: Path | None,
    n_clusters: int | None,
    measure: str,
    out: Path | None,
    force: bool,
    plot: Path | None,
    report: Path | None,
) -> None:
    """Cluster the columns of a table, and draw their tree. To cluster its rows, use `ssac group`."""
    if target is None and (labels_file or measure == "partial-correlation"):
        raise click.UsageError(f"{'--labels' if labels_file else 'Partial correlation'} needs --target.")
    if plot and plot.suffix.lower() != ".png":
        raise click.UsageError("End the name of --plot in .png.")
    with progress() as step:
        from ssac.workflows.cluster import cluster
        from ssac.workflows.outputs import Outputs

        outputs = Outputs(out, [report, plot], force, [source.path, labels_file])
        for path in filter(None, outputs.inputs):
            outputs.spare(path)
        result = cluster(source, target, labels_file, n_clusters, measure, step)
        step("Writing")
        outputs.write(result.table() if out else None, result.summary.page, result.plot)
    show_summary(result.summary, outputs.paths, drawing=result.tree())
