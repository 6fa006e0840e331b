"""The tables that go into a paper as they are."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from ssac.core.errors import SsacError, did_you_mean
from ssac.reports import tables
from ssac.reports.grid import Grid, figure
from ssac.reports.latex import latex
from ssac.reports.latex_text import key
from ssac.reports.result import Result

# As the bundled configs name the methods that see what the others may not.
USUAL_BOUNDS = ("Ideal", "AllLabels", "Real")


def latex_files(result: Result) -> dict[str, str]:
    """table.tex, and where there is more to show, all-tables.tex and averages.tex. No label comes twice."""
    stem, views = f"tab:{key(result.name)}", tables.views(result)
    grids = [tables.score_grid(result, metric, point, spread=True) for metric, point in views]
    files = {"table.tex": latex([replace(grids[0], label=stem)])}
    if len(grids) > 1:
        names = [key("-".join([metric, *(f"{k}-{v}" for k, v in point.items())])) for metric, point in views]
        labelled = [replace(grid, label=f"{stem}:{name}") for grid, name in zip(grids, names, strict=True)]
        files["all-tables.tex"] = latex(labelled)
    if len(result.points) > 1 or result.families:
        averages = {f"{stem}:average-{key(metric)}": tables.average_grid(result, metric) for metric in result.metrics}
        files["averages.tex"] = latex([replace(grid, label=label) for label, grid in averages.items() if grid.rows])
    return files


def comparison_latex(
    name: str, table: pd.DataFrame, higher_is_better: bool, bounds: Collection[str], tests: Sequence[Grid]
) -> dict[str, str]:
    """table.tex for any frame of data sets by methods, and tests.tex for the grids of its tests."""
    for bound in (bound for bound in bounds if bound not in table.columns):
        raise SsacError(f"--bound: there is no method {bound!r}. {did_you_mean(bound, table.columns)}")
    grid = Grid(f"Scores in {name}", ["dataset", *map(str, table.columns)], label=f"tab:{key(name)}")
    grid.add_block(
        [str(dataset), *map(figure, row)] for dataset, row in zip(table.index, table.to_numpy(), strict=True)
    )
    grid.add_block([["Average", *map(figure, table.mean())]])
    grid.mark_best(higher_is_better, bounds or USUAL_BOUNDS)
    labelled = [replace(test, label=f"{grid.label}:tests-{number}") for number, test in enumerate(tests, 1)]
    return {"table.tex": latex([grid]), "tests.tex": latex(labelled)}
