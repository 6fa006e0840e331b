"""The tables of scores of a result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ssac.reports.grid import Grid, row_figures
from ssac.reports.result import Result, describe

Point = Mapping[str, Any]


def setting(result: Result, point: Point) -> dict[str, Any]:
    """Has the protocol even where it is not swept, because the published one sees hidden labels."""
    return ({"protocol": result.settings["protocol"]} if "protocol" in result.settings else {}) | dict(point)


def caption(result: Result, metric: str, point: Point) -> str:
    words = describe(setting(result, point))
    return f"{result.metrics[metric].title}{f' ({words})' if words else ''}"


def twins(result: Result) -> list[Point]:
    """The first point, and those that differ from it only in protocol."""
    first = result.points[0]
    return [point for point in result.points if all(point[key] == first[key] for key in first if key != "protocol")]


def views(result: Result) -> list[tuple[str, Point]]:
    """The main tables: the first metric at each point, and the others at the first."""
    others = [(metric, point) for metric in list(result.metrics)[1:] for point in twins(result)]
    return [(result.headline, point) for point in result.points] + others


def all_views(result: Result) -> list[tuple[str, Point]]:
    """Every metric at every point, with the main tables first."""
    rest = [point for point in result.points if point not in twins(result)] if len(result.metrics) > 1 else []
    return views(result) + [(metric, point) for metric in list(result.metrics)[1:] for point in rest]


def score_grid(result: Result, metric: str, point: Point, spread: bool = False) -> Grid:
    """Data sets by methods, with the average of the complete rows."""
    table, deviation = result.table(metric, **point), result.spread(metric, **point)
    methods = list(result.shown(metric, **point))
    grid = Grid(f"{result.title}: {caption(result, metric, point)}", ["dataset", *methods])
    grid.add_block(
        [name, *_cells(methods, table.loc[name], deviation.loc[name] if spread else None)] for name in table.index
    )
    if rows := list(table.dropna().index):
        means, deviations = result.average(rows, metric, **point)
        label = "Average" if len(rows) == len(table) else f"Average of {len(rows)} complete rows"
        grid.add_block([[label, *_cells(methods, means, deviations if spread else None)]])
    return _explained(grid, result, metric)


def side_by_side(result: Result) -> Grid:
    """For each data set, the printed figures and ours under each protocol."""
    printed, points = result.printed, twins(result)
    if printed is None and len(points) == 1:
        return score_grid(result, result.headline, points[0], spread=True)
    methods = list(result.shown())
    ours = [(describe(point) or "measured", result.table(**point), result.spread(**point)) for point in points]
    rest = describe({key: value for key, value in points[0].items() if key != "protocol"})
    title = f"{result.metrics[result.headline].title} on each data set{f' ({rest})' if rest else ''}"
    grid = Grid(title, ["dataset", "figures", *methods], labels=2)
    for name in result.datasets:
        block = [[label, *_cells(methods, table.loc[name], spread.loc[name])] for label, table, spread in ours]
        if printed is not None and name in printed.index:
            block.insert(0, ["printed", *_cells(methods, printed.loc[name])])
        grid.add_block([name if place == 0 else "", *row] for place, row in enumerate(block))
    return _explained(grid, result, result.headline)


def average_grid(result: Result, metric: str, spread: bool = True) -> Grid:
    """Means at each point, over all data sets and over each family. Each block compares like rows."""
    complete = complete_rows(result, metric)
    shown = {name for point in result.points for name in result.shown(metric, **point)}
    methods = [name for name in result.methods if name in shown]
    reference = result.reference if metric == result.headline else None
    blocks = {"all": complete}
    if reference and not set(complete) <= set(reference.scores.index):
        blocks["also printed"] = [name for name in complete if name in reference.scores.index]
    blocks |= {label: [name for name in complete if name in rows] for label, rows in result.families.items()}
    grid = Grid(
        f"{result.metrics[metric].title}, averaged over data sets", ["data sets", "figures", *methods], labels=2
    )
    for label, rows in blocks.items():
        if not rows:
            continue
        block = []
        for point in result.points:
            means, deviations = result.average(rows, metric, **point)
            block.append([describe(point) or "measured", *_cells(methods, means, deviations if spread else None)])
        if reference and set(rows) <= set(reference.scores.index):
            block.insert(0, [f"printed in {reference.name}", *_cells(methods, reference.scores.loc[rows].mean())])
        grid.add_block([f"{label} ({len(rows)})" if place == 0 else "", *row] for place, row in enumerate(block))
    if reference and set(reference.scores.index) != set(complete):
        grid.add_block([[f"all of {reference.source}'s", "its printed average", *_cells(methods, reference.average)]])
    return _explained(grid, result, metric)


def complete_rows(result: Result, metric: str) -> list[str]:
    """The data sets that every method completed at every point."""
    tables = [result.like_rows(metric, **point) for point in result.points]
    return [name for name in result.datasets if all(name in table.index for table in tables)]


def stacked(result: Result, spread: bool = False) -> pd.DataFrame:
    """Every table in one frame, under columns for the metric and the swept keys."""
    frames = []
    for metric in result.metrics:
        for point in result.points:
            table = (result.spread if spread else result.table)(metric, **point)
            keys = pd.DataFrame([{"metric": metric, **point}] * len(table), table.index, dtype=object)
            frames.append(keys.assign(dataset=table.index).join(table.reindex(columns=result.methods)))
    return pd.concat(frames, ignore_index=True)


def _explained(grid: Grid, result: Result, metric: str) -> Grid:
    if any(" ± " in cell for row in grid.rows for cell in row[grid.labels :]):
        grid.note = f"Mean ± standard deviation over {result.scores['repeat'].nunique()} repeats."
    grid.mark_best(result.metrics[metric].higher_is_better, result.bounds)
    return grid


def _cells(methods: Sequence[str], means: pd.Series, spreads: pd.Series | None = None) -> list[str]:
    deviations = {} if spreads is None else spreads
    return row_figures(
        [means.get(name, np.nan) for name in methods], [deviations.get(name, np.nan) for name in methods]
    )
