"""Chooses the plots of a result, and the data of each."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ssac.reports import plots
from ssac.reports.result import Exhibit, Result, describe
from ssac.reports.tables import complete_rows, twins

MAX_PANELS = 12
# Called as draw(plot, *data). The runner's one remembers its pictures.
Painter = Callable[..., bytes]


def figures(result: Result, draw: Painter) -> Iterator[Exhibit]:
    metric = result.metrics[result.headline].title
    points = {describe(point): point for point in twins(result)}
    if tables := {title: table for title, point in points.items() if not (table := result.table(**point)).empty}:
        caption = f"{metric} of each method: one line for each data set."
        yield Exhibit("parallel-coordinates", caption, draw(plots.parallel_coordinates, tables, metric))
    if tests := {title: found for title, point in points.items() if (found := result.comparison(**point))}:
        caption = "Mean ranks among all methods; 1 is best. A bar joins methods that the tests do not separate."
        yield Exhibit("critical-difference", caption, draw(plots.critical_difference, tests))
    for key in filter(lambda key: _is_numeric(result, key), result.points[0]):
        if panels := _curve_panels(result, key):
            caption = f"The mean over data sets, against {key}."
            yield Exhibit(f"curve-{key.replace('_', '-')}", caption, draw(plots.curves, panels, key))


def _is_numeric(result: Result, key: str) -> bool:
    return sum(type(value) in (int, float) for value in result.values(key)) > 1


def _curve_panels(result: Result, key: str) -> dict[tuple[str, str], pd.DataFrame]:
    """A panel for each metric and each value of the named settings. Other numbers keep their first value."""
    first = result.points[0]
    held = [other for other in first if other != key and _is_numeric(result, other)]
    panels: dict[tuple[str, str], dict[Any, pd.Series]] = {}
    for name, metric in result.metrics.items():
        rows = complete_rows(result, name)
        for point in result.points:
            if rows and type(point[key]) in (int, float) and all(point[other] == first[other] for other in held):
                title = describe({other: value for other, value in point.items() if other != key})
                panels.setdefault((title, metric.title), {})[point[key]] = result.average(rows, name, **point)[0]
    frames = {panel: pd.DataFrame(means).T.sort_index() for panel, means in list(panels.items())[:MAX_PANELS]}
    return {panel: frame for panel, frame in frames.items() if not frame.empty}
