"""Places where the thesis's printed figures disagree with each other, found by computing them again."""

from collections.abc import Iterator

import pandas as pd

from ssac.datasets import catalogue
from ssac.stats.ranks import compare_ranks
from ssac.thesis.chapter4 import TEST_GROUPS
from ssac.thesis.chapter5 import LOCAL
from ssac.thesis.claims import ALPHA
from ssac.thesis.published import ROWS_OF, printed_p_values, printed_rows, printed_table

# Rounding each row and the average to three decimals explains this much.
ROUNDING = 0.001
STATED_GEMLER_SETS = 42
STATED_BCWD_ATTRIBUTES, BCWD_ATTRIBUTES = 32, 30
_TEXT_TABLES = ("4.1", "4.2", "4.3", "4.4", "4.5")


def oddities(number: str) -> list[str]:
    """What a reader of this printed table should know."""
    return [line for check in (_p_values, _averages, _row_names, _ideal, _highest, _counts) for line in check(number)]


def p_value_gap(number: str) -> float:
    """The largest difference between a table's printed p-values and those that its printed rows give."""
    rows, pairs = printed_rows(number), printed_p_values("nemenyi", number)
    groups = TEST_GROUPS if number.startswith("4.") else [sorted({*pairs["method_a"], *pairs["method_b"]})]
    tests = [compare_ranks(rows[list(group)]) for group in groups]
    gaps = [
        abs(p - next(t for t in tests if {a, b} <= set(t.ranks.index)).pairwise.loc[a, b])
        for a, b, p in pairs.to_numpy()
    ]
    friedman = printed_p_values("friedman", number).to_numpy()
    return max(gaps + [abs(p - compare_ranks(rows[methods.split()]).friedman_p) for methods, p in friedman])


def _p_values(number: str) -> Iterator[str]:
    if not len(printed_p_values("nemenyi", number)):
        return
    if (gap := p_value_gap(number)) <= ROUNDING:
        yield f"The rows printed in table {number} give its printed p-values within {max(gap, 0.0001):.4f}."
    else:
        yield (
            f"The rows printed for table {number} miss its printed p-values by up to {gap:.3f}. "
            "Rounding to three decimals makes ties, which moves p-values."
        )


def _averages(number: str) -> Iterator[str]:
    table = printed_table(number)
    printed, actual = table.loc["Average"], table.drop("Average").mean()
    off = table.columns[(printed - actual).abs() > ROUNDING]
    if cells := [f"{name} {actual[name]:.3f}, not {printed[name]:.3f}" for name in off]:
        yield f"Table {number}: its rows do not give its averages: {'; '.join(cells)}."


def _row_names(number: str) -> Iterator[str]:
    """ADHD is the easier review in most tables, so a table that reverses the two has its rows misnamed."""
    if number not in _TEXT_TABLES:
        return
    means = pd.DataFrame({other: printed_rows(other).mean(axis=1) for other in _TEXT_TABLES})
    easy, hard = means.loc["ADHD"], means.loc["ACEInhibitors"]
    if not (usual := easy > hard)[number]:
        yield (
            f"Table {number}: rows look misnamed. Over the methods, ADHD averages {easy[number]:.2f} and "
            f"ACEInhibitors {hard[number]:.2f}; in the other text tables they average {easy[usual].mean():.2f} and "
            f"{hard[usual].mean():.2f}. So its printed rows, cut to ours by name, may be other data sets."
        )


def _ideal(number: str) -> Iterator[str]:
    for a, b, p in printed_p_values("nemenyi", number).to_numpy():
        if b == "Ideal" and a != "Ours" and p >= ALPHA:
            yield f"The text has Ideal significantly ahead of {a}, but table {number} prints p = {p:.3f}."


def _highest(number: str) -> Iterator[str]:
    """Statements of the text about which averages are higher."""
    average = printed_table(number).loc["Average"]
    if number == "4.4" and (average < printed_table("4.2").loc["Average"]).all():
        yield "The text has three methods scoring higher with J48, but every printed average is below table 4.2's."
    if "NMV" in average and set(best := average.drop("Real").nlargest(2).index) != set(LOCAL):
        yield f"The text has LGCF and LCCF highest, but table {number} prints {' and '.join(best)} highest."


def _counts(number: str) -> Iterator[str]:
    if number in {*ROWS_OF, *ROWS_OF.values()}:
        listed, printed = list(map(catalogue.printed_name, catalogue.expand(["gemler"]))), printed_rows(number).index
        yield (
            f"The text speaks of {STATED_GEMLER_SETS} GEMLeR sets, the appendix has {len(printed)} rows, and OpenML "
            f"lists {len(listed)}. Printed, but no GEMLeR name: {', '.join(n for n in printed if n not in listed)}. "
            f"Not printed: {', '.join(name for name in listed if name not in printed)}."
        )
    if "BCWD" in printed_table(number).index:
        yield (
            f"Table 5.2 gives BCWD {STATED_BCWD_ATTRIBUTES} attributes. It has {BCWD_ATTRIBUTES}, "
            "besides its id and its class."
        )
