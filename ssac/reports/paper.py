"""The tables that go into a paper as they are."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from ssac.reports import tables
from ssac.reports.grid import Grid, row_figures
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
    title: str,
    label: str,
    table: pd.DataFrame,
    higher_is_better: bool,
    bounds: Collection[str],
    tests: Mapping[str, Grid],
) -> dict[str, str]:
    """table.tex for any frame of data sets by methods, and tests.tex for its tests, by the ends of their labels."""
    grid = Grid(title, ["dataset", *map(str, table.columns)], label=":".join(map(key, label.split(":"))))
    grid.add_block([str(name), *row_figures(row)] for name, row in zip(table.index, table.to_numpy(), strict=True))
    grid.add_block([["Average", *row_figures(table.mean().tolist())]])
    grid.mark_best(higher_is_better, bounds)
    labelled = [replace(test, label=f"{grid.label}:{name}") for name, test in tests.items()]
    return {"table.tex": latex([grid]), "tests.tex": latex(labelled)}
