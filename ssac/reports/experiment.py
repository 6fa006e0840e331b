"""The files of one experiment's folder."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ssac.core.wording import counted, some
from ssac.reports import figures, paired_tables, paper, rank_tables, tables
from ssac.reports.grid import csv_text, frame_grid, markdown_text
from ssac.reports.pages import render
from ssac.reports.result import Claim, Exhibit, Result, describe
from ssac.stats import MIN_DATASETS

MAX_WARNINGS = 3  # For each method. One that holds a number can differ in every fit.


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

    @property
    def warnings(self) -> list[str]:
        return warning_lines(self.result)

    def files(self, record: str, draw: figures.Painter) -> dict[str, str | bytes]:
        """Each file's content by its name. `record` is the resolved config."""
        exhibits = [*(figures.exhibits(self.result, draw) if self.ran else ()), *self.exhibits]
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
        others = [(m, point) for m, point in tables.all_views(result) if m != result.headline or point not in twins]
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
                rank_tables.rank_grid(f"{tables.caption(result, metric, point)}, among {group}", tests)
                for metric, point in tables.all_views(result)
                for group, tests in rank_tables.comparisons(result, metric, point)
            ],
            which=rank_tables.WHICH_TO_REPORT,
            least=MIN_DATASETS,
            record=record,
        )


def warning_lines(result: Result) -> list[str]:
    """Each method's first few warnings."""
    return [
        f"{method} warned in {counted(fits, 'fit')}: {warning}"
        for method, counts in result.warnings.items()
        for warning, fits in list(counts.items())[:MAX_WARNINGS]
    ]


def table_files(result: Result) -> dict[str, str]:
    grids = [tables.score_grid(result, metric, point) for metric, point in tables.views(result)]
    files = {
        "table.csv": csv_text(result.shown(), index=True),
        "table.md": grids[0].markdown(),
        **paper.latex_files(result),
        "spread.csv": csv_text(tables.stacked(result, spread=True)),
        "scores.csv": csv_text(result.scores),
        "tests.csv": csv_text(rank_tables.all_tests(result)),
    }
    if len(grids) > 1:
        files["all-tables.csv"] = csv_text(tables.stacked(result))
        files["all-tables.md"] = "\n".join(grid.markdown() for grid in grids)
    if result.failures:
        files["failures.csv"] = csv_text(pd.DataFrame(result.failures))
    return files
