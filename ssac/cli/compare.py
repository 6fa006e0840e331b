"""`ssac compare`."""

import re
from pathlib import Path
from typing import Any

import click

from ssac.cli._experiments import FOLDER
from ssac.cli._options import reading_options
from ssac.cli._terminal import printable, say, show
from ssac.core.errors import SsacError, did_you_mean

MAX_SHOWN = 45  # The pairs of ten methods. More would fill screens.
_COMMON_NAMES = ("table", "scores", "results")


@click.command("compare")
@click.argument("scores", type=click.Path(path_type=Path))
@click.option(
    "--lower-is-better/--higher-is-better",
    default=None,
    help="Lower for errors. [default: as its result folder says, or higher]",
)
@click.option("--control", multiple=True, metavar="METHOD", help="Pair only this with the others. [default: all pairs]")
@click.option("--margin", type=float, help="Also test whether each pair differs by less than this.")
@click.option("--relative", is_flag=True, help="Pair scores by their ratios, as suits errors and times.")
@click.option(
    "--bound", multiple=True, metavar="METHOD", help="No rival: never bold, and tested apart. `none` for no bound."
)
@click.option(
    "--only", multiple=True, metavar="COLUMN=VALUE", help="Choose one table of several, as in all-tables.csv."
)
@click.option("--title", help="The caption of table.tex.")
@click.option("--label", help="Its LaTeX label.")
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
    only: tuple[str, ...],
    title: str | None,
    label: str | None,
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
    from ssac.datasets.tables.guesses import Guess
    from ssac.datasets.tables.guesses.score_values import assume_higher_is_better, refuse_doubtful_scores
    from ssac.datasets.tables.guesses.scores import find_scores
    from ssac.experiments.folder import FORMAT_VERSION, write_folder
    from ssac.experiments.stored_table import one_table, stored_table
    from ssac.reports import figures, paper
    from ssac.reports.grid import csv_text, markdown_text, unguarded
    from ssac.reports.latex_text import key
    from ssac.reports.rank_tables import COLUMNS, WHICH_TO_REPORT, rank_grid, rank_rows
    from ssac.stats import compare

    source = Source(scores, **reading)
    file = source.read()
    file.check_gaps()
    file, chosen = one_table(file, only)
    found = find_scores(
        file, file.find(method) if method else None, find_all(file, source.ignore), find_all(file, source.use)
    )
    table = found.frame.rename(index=unguarded, columns=unguarded)
    stored = stored_table(scores, chosen, found.names)
    if not as_is:
        refuse_doubtful_scores(file, table)
    if lower_is_better is None and stored and stored.higher_is_better is not None:
        lower_is_better = not stored.higher_is_better
        way, other = ("lower", "higher") if lower_is_better else ("higher", "lower")
        taken = f"the scores are {stored.metric}, and {way} is better, as the result folder says"
        found.guesses.append(Guess(taken, f"--{other}-is-better"))
    elif lower_is_better is None:
        lower_is_better = False
        names = [stored.metric] if stored else [*found.names, *chosen.values()]
        found.guesses.append(assume_higher_is_better(file, names))
    for name in (name for name in bound if name not in (*table, "none")):
        raise SsacError(f"--bound: there is no method {name!r}. {did_you_mean(name, table.columns)}")
    usual = paper.USUAL_BOUNDS if stored is None or stored.bounds is None else stored.bounds
    bounds = [name for name in bound or usual if name in table]
    if bounds and not bound:
        found.guesses.append(Guess(f"bounds, and no rivals: {', '.join(bounds)}", "--bound METHOD, or none"))
    name = re.sub(r"[.][a-zA-Z]+([.]gz)?$", "", scores.name)
    own = f"{scores.resolve().parent.name}/{name}" if name.lower() in _COMMON_NAMES else name
    if stored and not title:
        found.guesses.append(Guess(f"the caption is {stored.title!r}", "--title TEXT"))
    title = title or (stored.title if stored else ", ".join([f"Scores in {own}", *chosen.values()]))
    label = label or (stored.label if stored else "-".join([f"tab:{own}", *chosen.values()]))
    for guess in found.guesses:
        click.echo(printable(str(guess)))
    try:
        tests = compare(
            table, not lower_is_better, margin=margin, control=control or None, relative=relative, bounds=bounds
        )
    except SsacError as error:
        raise SsacError(f"{scores}: {error}") from None
    direction = f"{'lower' if lower_is_better else 'higher'} is better"
    grids = _verdict_grids(tests, f"Verdicts ({direction})", set(bounds) - set(control), bool(control))
    grids["ranks"] = rank_grid(f"Rank tests ({direction})", tests)
    latex = paper.comparison_latex(title, label, table, not lower_is_better, bounds, grids)
    for shown in grids.values():
        show(shown)
    click.echo(WHICH_TO_REPORT)
    files: dict[str, str | bytes] = {
        "tests.csv": csv_text(pd.DataFrame(rank_rows(tests), columns=COLUMNS)),
        "paired-tests.csv": csv_text(tests.verdicts),
        "tests.md": "\n".join([*(shown.markdown() for shown in grids.values()), markdown_text(WHICH_TO_REPORT), ""]),
        **latex,
        **figures.comparison_files(table, tests),
    }
    record = {"format": FORMAT_VERSION, "data": {scores.name: file_checksum(scores)}, "incomplete": []}
    folder = out / "-".join([f"compare-{name}", *map(key, chosen.values())])
    asked = {"control": list(control), "margin": margin, "relative": relative, "bounds": bounds, "only": chosen}
    config = {"lower_is_better": lower_is_better} | {option: value for option, value in asked.items() if value}
    if aside := write_folder(folder, files, config | {"record": record}):
        say(f"An earlier comparison of that name is now in {aside}.")
    click.echo(f"Tests and plots: {folder}")


def _verdict_grids(tests: Any, heading: str, bounds: set[str], has_control: bool) -> dict[str, Any]:
    """Each family's first pairs, by the end of its LaTeX label."""
    from ssac.reports.paired_tables import WITH_BOUNDS, paired_grid

    grids, option = {}, "add --ignore METHODS" if has_control else "add --control NAME, or --ignore METHODS"
    for name, found in {"verdicts": tests.beats, "level": tests.level}.items():
        for apart in (False, True):
            if family := [test for test in found if bool(bounds & {test.a, test.b}) == apart]:
                grid = paired_grid(heading + WITH_BOUNDS * apart, family[:MAX_SHOWN], option)
                if len(family) > MAX_SHOWN:
                    grid.caption += f" These are the first {MAX_SHOWN} pairs; paired-tests.csv has all {len(family):,}."
                grids[name + "-bounds" * apart] = grid
    return grids
