"""The tables of rank tests."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from ssac.reports.grid import Grid, p_value
from ssac.reports.result import Result, describe
from ssac.reports.tables import all_views, twins
from ssac.stats import Comparison

COLUMNS = ["test", "method_a", "method_b", "rank_a", "rank_b", "datasets", "p"]
WHICH_TO_REPORT = (
    "Report the verdicts. The rank tests are for readers who expect them, and can disagree: their p-values are "
    "approximate, too small on very few data sets, and move with the other methods in the table."
)


def comparisons(result: Result, metric: str, point: Mapping[str, Any]) -> Iterator[tuple[str, Comparison]]:
    """The tests of each of the result's groups, and then of all methods at once."""
    ran = set(result.table(metric, **point).columns)
    for group in [*(group for group in result.test_groups if set(group) != ran), None]:
        if tests := result.comparison(metric, group, **point):
            yield " ".join(group) if group else "all", tests


def rank_rows(tests: Comparison) -> list[list[Any]]:
    """Friedman's test, then Nemenyi's for each pair, in the order of COLUMNS."""
    ranks, p = list(tests.ranks.items()), tests.pairwise.to_numpy()
    pairs = [
        ["nemenyi", a, b, rank_a, rank_b, tests.n_datasets, p[i, j]]
        for (i, (a, rank_a)), (j, (b, rank_b)) in combinations(enumerate(ranks), 2)
    ]
    return [["friedman", None, None, None, None, tests.n_datasets, tests.friedman_p], *pairs]


def all_tests(result: Result) -> pd.DataFrame:
    rows = [
        [metric, *point.values(), group, *row]
        for metric, point in all_views(result)
        for group, tests in comparisons(result, metric, point)
        for row in rank_rows(tests)
    ]
    return pd.DataFrame(rows, columns=["metric", *result.points[0], "group", *COLUMNS])


def rank_grid(heading: str, tests: Comparison) -> Grid:
    """Methods from best to worst, with their mean ranks and Nemenyi's p-values."""
    order = list(tests.ranks.sort_values(kind="stable").index)
    caption = (
        f"{heading}: Friedman p = {p_value(tests.friedman_p)} on {tests.n_datasets} data sets. "
        f"Nemenyi p-values follow; * marks those below {tests.alpha}."
    )
    grid = Grid(caption, ["method", "mean rank", *map(str, order[:-1])])
    for place, a in enumerate(order):
        cells = [("*" if tests.differ(a, b) else "") + p_value(tests.pairwise.loc[a, b]) for b in order[:place]]
        grid.rows.append([str(a), f"{tests.ranks[a]:.2f}", *cells, *[""] * (len(order) - 1 - place)])
    return grid


def printed_grid(result: Result) -> Grid | None:
    """Each printed p-value beside ours, taken within the first group that holds its methods."""
    if not (reference := result.reference):
        return None
    points = twins(result)
    ours = [[tests for _, tests in comparisons(result, result.headline, point)] for point in points]
    header = ["test", "printed", *(describe(point) or "measured" for point in points)]
    grid = Grid(f"The p-values printed with {reference.name}, and ours", header)
    for methods, p in reference.friedman.to_numpy():
        found = [result.comparison(None, methods.split(), **point) for point in points]
        grid.rows.append([f"Friedman: {methods}", p_value(p), *(p_value(t.friedman_p) if t else "" for t in found)])
    for a, b, p in reference.nemenyi.to_numpy():
        found = [next((t for t in tests if {a, b} <= set(t.ranks.index)), None) for tests in ours]
        grid.rows.append([f"{a} and {b}", p_value(p), *(p_value(t.pairwise.loc[a, b]) if t else "" for t in found)])
    return grid if grid.rows else None
