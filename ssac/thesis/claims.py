"""The two usual kinds of claim, each settled by the rank tests, and the claims on attribute clustering."""

from collections.abc import Callable, Sequence
from typing import Any

from ssac.reports.grid import figure
from ssac.reports.result import Claim, Result
from ssac.stats import MIN_DATASETS, Comparison

_ONE_PASS = ("Simple", "UnSup", "Self", "Quinzan", "Frigui", "Niu")


def beats(
    result: Result, a: str, b: str, metric: str | None = None, group: Sequence[str] | None = None, **point: Any
) -> Claim:
    """Holds if `a` ranks significantly better than `b`, when tested among `group` (all methods by default)."""
    return _judge(f"{a} beats {b}", lambda tests: is_ahead(tests, a, b), result, (a, b), metric, group, point)


def level_with(
    result: Result, a: str, b: str, metric: str | None = None, group: Sequence[str] | None = None, **point: Any
) -> Claim:
    """Holds unless `a` ranks significantly worse than `b`. That is the thesis's sense; it proves no equality."""
    statement = f"{a} is level with {b}"
    return _judge(statement, lambda tests: not is_ahead(tests, b, a), result, (a, b), metric, group, point)


def is_ahead(tests: Comparison, a: str, b: str) -> bool:
    return tests.differ(a, b) and bool(tests.ranks[a] < tests.ranks[b])


def attribute_clustering(result: Result) -> list[Claim]:
    """The thesis argues, with no experiment, that iterating beats each one-pass method."""
    if result.settings["picture"]:
        return []
    rivals = [name for name in _ONE_PASS if name in result.methods and "Ours" in result.methods]
    swept = "protocol" in result.points[0]
    points = [{"protocol": protocol} for protocol in result.values("protocol")] if swept else [{}]
    return [beats(result, "Ours", rival, **point) for point in points for rival in rivals]


def _judge(
    statement: str,
    holds: Callable[[Comparison], bool],
    result: Result,
    pair: tuple[str, str],
    metric: str | None,
    group: Sequence[str] | None,
    point: dict[str, Any],
) -> Claim:
    setting = ", ".join(value if isinstance(value, str) else f"{key} {value}" for key, value in point.items())
    tests = result.comparison(metric, group, **point)
    a, b = pair
    if tests is None or not {a, b} <= set(tests.ranks.index):
        return Claim(statement, None, f"Needs scores on at least {MIN_DATASETS} data sets.", setting)
    table, about = result.table(metric, **point)[tests.ranks.index].dropna(), result.metrics[metric or result.headline]
    means, lead = table.mean(), (table[a] - table[b]).round(10) * (1 if about.higher_is_better else -1)
    evidence = (
        f"{about.title}: {figure(means[a])} against {figure(means[b])}; "
        f"better on {(lead > 0).sum()} data sets, worse on {(lead < 0).sum()}; "
        f"Nemenyi p = {tests.pairwise.loc[a, b]:.2g}, Friedman p = {tests.friedman_p:.2g} "
        f"({len(tests.ranks)} methods)."
    )
    return Claim(statement, holds(tests), evidence, setting)
