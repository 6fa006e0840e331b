"""The files of one experiment's folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ssac.core.wording import some
from ssac.reports import paired_tables, plots, rank_tables, tables
from ssac.reports.grid import csv_text, frame_grid, markdown_text
from ssac.reports.pages import render
from ssac.reports.result import Claim, Exhibit, Result, describe
from ssac.stats import MIN_DATASETS

MAX_PANELS = 12  # Four rows of three, in one picture.
# Called as draw(plot, *data). The runner's one remembers its pictures.
Painter = Callable[..., bytes]


@dataclass
class Report:
    """A result, with what its task and its config say of it."""

    result: Result
    claims: Sequence[Claim] = ()
    notes: Sequence[str] = ()
    exhibits: Sequence[Exhibit] = ()

    @property
    def ran(self) -> bool:
        """Whether any cell has a score."""
        return any(not self.result.table(metric, **point).empty for metric, point in tables.views(self.result))

    @property
    def summary(self) -> str:
        result = self.result
        if result.scores.empty:
            return "Not run: " + ("its methods are not installed." if result.datasets else "its data can't be had.")
        values = {key: " and ".join(map(str, result.values(key))) for key in result.points[0]}
        settings = {
            key: value for key, value in result.settings.items() if value is not None and value is not False
        } | values
        counts = {"data sets": len(result.datasets), "repeats": result.scores["repeat"].nunique()}
        return f"{len(result.scores):,} fits: {describe(counts | settings)}."

    @property
    def failures(self) -> list[str]:
        """One line for each method, with its first cause."""
        lines = []
        for method in dict.fromkeys(failure["method"] for failure in self.result.failures):
            own = [failure for failure in self.result.failures if failure["method"] == method]
            names = some(list(dict.fromkeys(failure["dataset"] for failure in own)), 6)
            causes = some(list(dict.fromkeys(failure["cause"] for failure in own)), 2, " | ", longest=None)
            lines.append(f"{method} failed {sum(f['fits'] for f in own)} fits on {names}: {causes}")
        return lines

    def files(self, record: str, draw: Painter) -> dict[str, str | bytes]:
        """Each file's content by its name. `record` is the resolved config."""
        exhibits = [*(_figures(self.result, draw) if self.ran else ()), *self.exhibits]
        files: dict[str, str | bytes] = {"report.html": self._page(exhibits, record)}
        if self.claims:
            files["verdicts.csv"] = csv_text(paired_tables.claims_frame(self.claims))
        if not self.result.scores.empty:
            files |= table_files(self.result)
            files["paired-tests.csv"] = csv_text(paired_tables.all_pairs(self.result))
        for exhibit in exhibits:
            if isinstance(exhibit.content, bytes):
                files[f"{exhibit.name}.png"] = exhibit.content
            else:
                files[f"{exhibit.name}.csv"] = csv_text(exhibit.content, index=True)
        return files | {"README.md": self._readme(exhibits)}

    def _readme(self, exhibits: list[Exhibit]) -> str:
        """The page that a code host shows for the folder: the outcome, without each data set's scores."""
        result = self.result
        return render(
            "experiment.md",
            md=markdown_text,
            report=self,
            not_run=some(list(result.not_run), 6),
            averages=[tables.average_grid(result, metric, spread=False) for metric in result.metrics if self.ran],
            families=paired_tables.family_grids(self.claims),
            exhibits=[(f"{e.name}.{'png' if isinstance(e.content, bytes) else 'csv'}", e.caption) for e in exhibits],
        )

    def _page(self, exhibits: list[Exhibit], record: str) -> str:
        result, twins = self.result, tables.twins(self.result)
        others = [(m, point) for m, point in tables.views(result) if m != result.headline or point not in twins]
        return render(
            "experiment.html",
            title=result.title,
            report=self,
            result=result,
            averages=[tables.average_grid(result, metric) for metric in result.metrics],
            scores=[tables.side_by_side(result), *(tables.score_grid(result, *view, spread=True) for view in others)],
            exhibits=[
                (e, None if isinstance(e.content, bytes) else frame_grid(e.caption, e.content)) for e in exhibits
            ],
            families=paired_tables.family_grids(self.claims),
            pairs=paired_tables.pair_grids(result),
            printed_tests=rank_tables.printed_grid(result),
            tests=[
                rank_tables.rank_grid(f"{tables.caption(result, result.headline, point)}, among {group}", tests)
                for point in twins
                for group, tests in rank_tables.comparisons(result, result.headline, point)
            ],
            least=MIN_DATASETS,
            record=record,
        )


def table_files(result: Result) -> dict[str, str]:
    grids = [tables.score_grid(result, metric, point) for metric, point in tables.views(result)]
    files = {
        "table.csv": csv_text(result.table(), index=True),
        "table.md": grids[0].markdown(),
        "table.tex": grids[0].latex(),
        "spread.csv": csv_text(tables.stacked(result, spread=True)),
        "scores.csv": csv_text(result.scores),
        "tests.csv": csv_text(rank_tables.all_tests(result)),
    }
    if len(grids) > 1:
        files["all-tables.csv"] = csv_text(tables.stacked(result))
        files["all-tables.md"] = "\n".join(grid.markdown() for grid in grids)
        files["all-tables.tex"] = "\n".join(grid.latex() for grid in grids)
    if result.failures:
        files["failures.csv"] = csv_text(pd.DataFrame(result.failures))
    return files


def _figures(result: Result, draw: Painter) -> Iterator[Exhibit]:
    """The plots that suit the result."""
    metric = result.metrics[result.headline].title
    points = {describe(point): point for point in tables.twins(result)}
    if panels := {title: table for title, point in points.items() if not (table := result.table(**point)).empty}:
        caption = f"{metric} of each method: one line for each data set."
        yield Exhibit("parallel-coordinates", caption, draw(plots.parallel_coordinates, panels, metric))
    if tests := {title: found for title, point in points.items() if (found := result.comparison(**point))}:
        caption = "Mean ranks among all methods; 1 is best. A bar joins methods that the tests do not separate."
        yield Exhibit("critical-difference", caption, draw(plots.critical_difference, tests))
    for key in filter(lambda key: _is_numeric(result, key), result.points[0]):
        if curves := _curve_panels(result, key):
            caption = f"The mean over data sets, against {key}."
            yield Exhibit(f"curve-{key.replace('_', '-')}", caption, draw(plots.curves, curves, key))


def _is_numeric(result: Result, key: str) -> bool:
    return sum(type(value) in (int, float) for value in result.values(key)) > 1


def _curve_panels(result: Result, key: str) -> dict[tuple[str, str], pd.DataFrame]:
    """A panel for each metric and each value of the named settings. Other numbers keep their first value."""
    first = result.points[0]
    held = [other for other in first if other != key and _is_numeric(result, other)]
    panels: dict[tuple[str, str], dict[Any, pd.Series]] = {}
    for name, metric in result.metrics.items():
        rows = tables.complete_rows(result, name)
        for point in result.points:
            if rows and type(point[key]) in (int, float) and all(point[other] == first[other] for other in held):
                title = describe({other: value for other, value in point.items() if other != key})
                panels.setdefault((title, metric.title), {})[point[key]] = result.average(rows, name, **point)[0]
    frames = {panel: pd.DataFrame(means).T.sort_index() for panel, means in list(panels.items())[:MAX_PANELS]}
    return {panel: frame for panel, frame in frames.items() if not frame.empty}
