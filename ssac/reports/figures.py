"""Which plots suit a result, and the figures that they show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from ssac.reports import plots, tables
from ssac.reports.latex_text import key as slug
from ssac.reports.result import Exhibit, Result, describe
from ssac.stats import Comparison

MAX_PANELS = 12  # Four rows of three, in one picture.
# Called as draw(plot, *data). The runner's one remembers its pictures.
Painter = Callable[..., bytes]
# A file's stem, its caption, a function of `plots`, and that function's arguments before the format.
Plot = tuple[str, str, Callable[..., bytes], tuple[Any, ...]]
# For each panel's title and metric, the mean and the deviation of each line at each value of the key.
Points = dict[tuple[str, str], dict[float, dict[str, tuple[float, float]]]]


def exhibits(result: Result, draw: Painter) -> Iterator[Exhibit]:
    """The plots as PNG, for the report."""
    return (Exhibit(name, caption, draw(plot, *data, "png")) for name, caption, plot, data in _plots(result))


def vector_files(result: Result, draw: Painter, formats: Sequence[str]) -> dict[str, bytes]:
    """The same plots in other formats, by file name."""
    found = _plots(result) if formats else ()
    return {f"{name}.{form}": draw(plot, *data, form) for name, _, plot, data in found for form in formats}


def comparison_files(
    table: pd.DataFrame, tests: Comparison, formats: Sequence[str] = plots.VECTORS
) -> dict[str, bytes]:
    """The plots of any frame of data sets by methods, by file name."""
    files = {}
    for form in ("png", *formats):
        files[f"parallel-coordinates.{form}"] = plots.parallel_coordinates({"": table}, "score", form)
        files[f"critical-difference.{form}"] = plots.critical_difference({"": tests}, form)
    return files


def _plots(result: Result) -> Iterator[Plot]:
    metric = result.metrics[result.headline].title
    points = {describe(point): point for point in tables.twins(result)}
    if panels := {title: table for title, point in points.items() if not (table := result.table(**point)).empty}:
        caption = f"{metric} of each method: one line for each data set."
        yield "parallel-coordinates", caption, plots.parallel_coordinates, (panels, metric)
    if tests := {title: found for title, point in points.items() if (found := result.comparison(**point))}:
        caption = "Mean ranks among all methods; 1 is best. A bar joins methods that the tests do not separate."
        yield "critical-difference", caption, plots.critical_difference, (tests,)
    for key in filter(lambda key: _is_numeric(result, key), result.points[0]):
        yield from _curve(result, f"curve-{key.replace('_', '-')}", key, _setting_points(result, key))
    for key in dict.fromkeys(key for _, values in result.variants.values() for key in values):
        yield from _curve(result, f"curve-params-{slug(key)}", key, _parameter_points(result, key))


def _curve(result: Result, name: str, key: str, points: Points) -> Iterator[Plot]:
    panels = {}
    for panel, by_value in list(points.items())[:MAX_PANELS]:
        means, deviations = (
            pd.DataFrame({x: {line: pair[part] for line, pair in lines.items()} for x, lines in by_value.items()})
            for part in (0, 1)
        )
        if len(by_value) > 1 and not means.empty:
            panels[panel] = means.T.sort_index(), deviations.T.sort_index()
    if panels:
        unit = _unit(result)
        banded = any(deviations.notna().any(axis=None) for _, deviations in panels.values())
        band = f"Bands: ± one standard deviation of that mean, from {unit} to {unit}." if banded else ""
        caption = f"The mean over data sets, against {key}. {band}".strip()
        yield name, caption, plots.sweep_curves, (panels, key, f"Lines: the mean over data sets. {band}".strip())


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_numeric(result: Result, key: str) -> bool:
    return sum(map(_is_number, result.values(key))) > 1


def _setting_points(result: Result, key: str) -> Points:
    """A panel for each metric and each value of the named settings. Other numbers keep their first value."""
    first = result.points[0]
    held = [other for other in first if other != key and _is_numeric(result, other)]
    panels: Points = {}
    for name, metric in result.metrics.items():
        rows = tables.complete_rows(result, name)
        for point in result.points:
            if rows and _is_number(point[key]) and all(point[other] == first[other] for other in held):
                title = describe({other: value for other, value in point.items() if other != key})
                panels.setdefault((title, metric.title), {})[point[key]] = _averages(result, rows, name, point)
    return panels


def _parameter_points(result: Result, key: str) -> Points:
    """A panel for each metric at each point. A line joins the variants that differ only in `key`."""
    panels: Points = {}
    for name, point in tables.views(result):
        rows = tables.complete_rows(result, name)
        for method, pair in _averages(result, rows, name, point).items() if rows else ():
            base, values = result.variants.get(method, (method, {}))
            if _is_number(values.get(key)):
                rest = ", ".join(f"{other}={value}" for other, value in values.items() if other != key)
                panel = panels.setdefault((describe(point), result.metrics[name].title), {})
                panel.setdefault(values[key], {})[f"{base} ({rest})" if rest else base] = pair
    return panels


def _unit(result: Result) -> str:
    """What the bands vary over: the folds serve where there is only one repeat."""
    return "repeat" if result.scores["repeat"].nunique() > 1 else "fold"


def _averages(result: Result, rows: list[str], metric: str, point: Mapping[str, Any]) -> dict[str, tuple[float, float]]:
    means, deviations = result.average(rows, metric, **point)
    if _unit(result) == "fold":
        fits = result.fits(**point)
        deviations = fits[fits["dataset"].isin(rows)].groupby(["method", "fold"])[metric].mean().groupby("method").std()
    return {method: (means[method], deviations[method]) for method in means.index}
