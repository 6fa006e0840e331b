"""`ssac compare`."""

import re
from pathlib import Path
from typing import Any

import click

from ssac.cli._experiments import FOLDER
from ssac.cli._options import reading_options
from ssac.cli._terminal import printable, say, show
from ssac.core.errors import SsacError

MAX_SHOWN = 45  # The pairs of ten methods. More would fill screens.


@click.command("compare")
@click.argument("scores", type=click.Path(path_type=Path))
@click.option("--lower-is-better/--higher-is-better", default=None, help="Lower for errors. [default: higher]")
@click.option("--control", multiple=True, metavar="METHOD", help="Pair only this with the others. [default: all pairs]")
@click.option("--margin", type=float, help="Also test whether each pair differs by less than this.")
@click.option("--relative", is_flag=True, help="Pair scores by their ratios, as suits errors and times.")
@click.option(
    "--bound", multiple=True, metavar="METHOD", help="Never bold in table.tex. [default: Ideal, AllLabels, Real]"
)
@click.option("--as-is", is_flag=True, help="Rank scores that look like codes, or like percentages among fractions.")
@click.option("--out", type=FOLDER, default="out", show_default=True, help="Where the folder of plots goes.")
@click.option("--method", metavar="COLUMN", help="The column that names the methods, if they are in rows.")
@click.option("--use", multiple=True, metavar="COLUMNS", help="Only these hold scores: a,b,c.")
@click.option("--ignore", multiple=True, metavar="COLUMNS", help="Leave these out.")
@reading_options
def command(
    scores: Path,
    lower_is_better: bool | None,
    control: tuple[str, ...],
    margin: float | None,
    relative: bool,
    bound: tuple[str, ...],
    as_is: bool,
    out: Path,
    method: str | None,
    **reading: Any,
) -> None:
    """Rank tests, paired tests and plots for any table of scores.

    SCORES has a row for each data set, named in the first column, and a column for each method; or a row for
    each score. Summaries, such as a row of averages, are left out.
    """
    import pandas as pd

    from ssac.datasets.source import Source, find_all
    from ssac.datasets.store import file_checksum
    from ssac.datasets.tables.guesses.score_values import assume_higher_is_better, refuse_doubtful_scores
    from ssac.datasets.tables.guesses.scores import find_scores
    from ssac.experiments.folder import FORMAT_VERSION, write_folder
    from ssac.reports import figures, paper
    from ssac.reports.grid import csv_text
    from ssac.reports.paired_tables import paired_grid
    from ssac.reports.rank_tables import COLUMNS, rank_grid, rank_rows
    from ssac.stats import compare
    from ssac.stats.paired import rows_needed

    source = Source(scores, **reading)
    file = source.read()
    file.check_gaps()
    found = find_scores(
        file, file.find(method) if method else None, find_all(file, source.ignore), find_all(file, source.use)
    )
    table = found.frame
    if not as_is:
        refuse_doubtful_scores(file, table)
    if lower_is_better is None:
        lower_is_better = False
        found.guesses.append(assume_higher_is_better(file, found.names))
    for guess in found.guesses:
        click.echo(printable(str(guess)))
    try:
        tests = compare(table, not lower_is_better, margin=margin, control=control or None, relative=relative)
    except SsacError as error:
        raise SsacError(f"{scores}: {error}") from None
    grid = rank_grid(f"{'Lower' if lower_is_better else 'Higher'} is better", tests)
    grids = [grid, *(paired_grid("Verdicts", family[:MAX_SHOWN]) for family in (tests.beats, tests.level) if family)]
    name = re.sub(r"[.][a-zA-Z]+([.]gz)?$", "", scores.name)
    latex = paper.comparison_latex(name, table, not lower_is_better, bound, grids)
    for shown in grids:
        show(shown)
    if len(tests.beats) > MAX_SHOWN:
        click.echo(f"These are the first {MAX_SHOWN} pairs; paired-tests.csv has all {len(tests.beats):,}.")
    if not control and not tests.beats[0].decidable and len(table) >= rows_needed(table.shape[1] - 1):
        click.echo(
            "These data sets are enough to test one method, chosen beforehand, against the rest: --control NAME."
        )
    files: dict[str, str | bytes] = {
        "tests.csv": csv_text(pd.DataFrame(rank_rows(tests), columns=COLUMNS)),
        "paired-tests.csv": csv_text(tests.verdicts),
        "tests.md": "\n".join(shown.markdown() for shown in grids),
        **latex,
        **figures.comparison_files(table, tests),
    }
    record = {"format": FORMAT_VERSION, "data": {scores.name: file_checksum(scores)}, "incomplete": []}
    folder = out / f"compare-{name}"
    asked = {"control": list(control), "margin": margin, "relative": relative}
    config = {"lower_is_better": lower_is_better} | {key: value for key, value in asked.items() if value}
    if aside := write_folder(folder, files, config | {"record": record}):
        say(f"An earlier comparison of that name is now in {aside}.")
    click.echo(f"Tests and plots: {folder}")
