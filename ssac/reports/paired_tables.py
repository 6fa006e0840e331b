"""The tables and wording of paired tests, and of the claims that they settle."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.wording import counted
from ssac.reports.grid import Grid, figure, p_value
from ssac.reports.result import Claim, Result
from ssac.reports.tables import all_views, caption
from ssac.stats.comparison import pair_families, verdict_frame
from ssac.stats.paired import JUST_ABOVE_ZERO, PairedTest, paired_tests, rows_needed

_TEST_COLUMNS = ["difference", "interval", "confidence", "won-tied-lost", "p", "Holm p"]
WITH_BOUNDS = ", pairs with a bound"


def statement(test: PairedTest, verb: str | None = None) -> str:
    return f"{test.a} {verb or ('beats' if test.margin is None else 'is level with')} {test.b}"


def difference(test: PairedTest, value: float) -> str:
    """With its sign, and with enough digits to show on which side of zero it lies."""
    if abs(value) == JUST_ABOVE_ZERO:
        return f"just {'above' if value > 0 else 'below'} 0"
    if test.relative:
        return f"{100 * value:+.{1 if abs(value) >= 0.001 or not value else 3}f}%"
    return f"{value + 0.0:+.{'3f' if 0.001 <= abs(value) < 1e6 or not value else '2g'}}"


def interval(test: PairedTest) -> str:
    if np.isinf(test.high) and test.low == (-1 if test.relative else -np.inf):
        return "unbounded"
    return f"{difference(test, test.low)} to {difference(test, test.high)}"


def how_tested(test: PairedTest) -> str:
    """One line for the family of this test."""
    holm = f", with Holm's correction for these {test.family} pairs" if test.family > 1 else ""
    line = f"Wilcoxon's test over data sets{holm}. A difference is the first less the second"
    line += ", as a share of the second." if test.relative else "."
    if test.margin is not None:
        line += f" Level means within {f'a factor of {1 + test.margin:g}' if test.relative else f'{test.margin:g}'}."
    return line


def paired_grid(heading: str, tests: Sequence[PairedTest], option: str = "") -> Grid:
    """One family of tests. `option` is how the user can make it smaller."""
    rows = [[statement(test), test.verdict, *_cells(test)] for test in tests]
    legend = f"{heading}: {how_tested(tests[0])}{_too_few(tests, option)}"
    return Grid(legend, ["claim", "verdict", *_TEST_COLUMNS], rows, 2)


def family_grids(claims: Sequence[Claim]) -> dict[str, Grid]:
    """For each family, a block for each statement and a row for each setting. Empty columns are left out."""
    header = ["claim", "setting", "verdict", "means", *_TEST_COLUMNS, "Friedman p", "Nemenyi p", "remark"]
    grids = {}
    for title in dict.fromkeys(claim.family for claim in claims):
        family = [claim for claim in claims if claim.family == title]
        rows = [_claim_row(claim) for claim in family]
        kept = [j for j in range(len(header)) if any(row[j] for row in rows)]
        few = _too_few([claim.test for claim in family if claim.test])
        grid = grids[title] = Grid(family[0].method + few, [header[j] for j in kept], labels=kept.index(2) + 1)
        for text in dict.fromkeys(claim.statement for claim in family):
            block = [[row[j] for j in kept[1:]] for row in rows if row[0] == text]
            grid.add_block(["" if place else text, *row] for place, row in enumerate(block))
    return grids


def claims_frame(claims: Sequence[Claim]) -> pd.DataFrame:
    """verdicts.csv."""
    rows = []
    for claim in claims:
        row = {"claims": claim.family, "claim": claim.statement, "source": claim.source, "setting": claim.setting}
        row |= {"verdict": claim.verdict} | (vars(claim.test) if claim.test else {})
        figures = (*(claim.means or (None, None)), *(claim.rank_p or (None, None)), claim.remark)
        rows.append(row | dict(zip(("mean_a", "mean_b", "friedman_p", "nemenyi_p", "remark"), figures, strict=True)))
    return pd.DataFrame(rows)


def pair_grids(result: Result) -> list[Grid]:
    """Each family of each table."""
    option = "leave methods out" if result.controls else "name a `control` in the config, or leave methods out"
    return [
        paired_grid(caption(result, metric, point) + which, tests, option)
        for metric, point in all_views(result)
        for which, tests in _families(result, metric, point)
    ]


def all_pairs(result: Result) -> pd.DataFrame:
    """paired-tests.csv."""
    found = [
        ((metric, *point.values()), test)
        for metric, point in all_views(result)
        for _, tests in _families(result, metric, point)
        for test in tests
    ]
    settings = pd.DataFrame([values for values, _ in found], columns=["metric", *result.points[0]], dtype=object)
    return pd.concat([settings, verdict_frame([test for _, test in found])], axis=1)


def _families(result: Result, metric: str, point: Mapping[str, Any]) -> list[tuple[str, list[PairedTest]]]:
    table, better = result.table(metric, **point), result.metrics[metric].higher_is_better
    families = zip(("", WITH_BOUNDS), pair_families(table, better, result.controls, result.bounds), strict=True)
    margins = dict.fromkeys([None, result.margins.get(metric)])
    return [
        (which, paired_tests(table, pairs, better, margin=margin))
        for which, pairs in families
        for margin in margins
        if pairs
    ]


def _claim_row(claim: Claim) -> list[str]:
    means = ", ".join(map(figure, claim.means or ()))
    ranks = [p_value(p) for p in claim.rank_p] if claim.rank_p else ["", ""]
    return [claim.statement, claim.setting, claim.verdict, means, *_cells(claim.test), *ranks, claim.remark]


def _cells(test: PairedTest | None) -> list[str]:
    if not (test and test.n):
        return [""] * len(_TEST_COLUMNS)
    record = f"{test.wins}-{test.n - test.wins - test.losses}-{test.losses}"
    level = f"{100 * test.confidence:.{3 if test.confidence < 0.999 else 7}g}%"
    return [difference(test, test.estimate), interval(test), level, record, p_value(test.p), p_value(test.p_holm)]


def _too_few(tests: Sequence[PairedTest], option: str = "") -> str:
    if not (short := [test for test in tests if test.n and not test.decidable]):
        return ""
    most, needed = max(test.n for test in short), rows_needed(short[0].family)
    fitting = sum(rows_needed(size) <= most for size in range(1, short[0].family))
    remedy = f"{needed} rows" + (", or fewer pairs" if fitting else "")
    if fitting and option:
        remedy += f" ({fitting} at most). For fewer, {option}"
    return f" On {counted(most, 'row')}, no scores could give a verdict: that takes {remedy}."
