"""Places where the thesis's printed figures disagree with each other, found by computing them again."""

from collections.abc import Iterator

import pandas as pd
from sklearn.datasets import load_breast_cancer

from ssac.datasets import catalogue
from ssac.stats.ranks import compare_ranks
from ssac.thesis.chapter4 import TEST_GROUPS
from ssac.thesis.published import printed_numbers, printed_p_values, printed_table

# Tables 4.6 to 4.8 print only the averages of the appendix's rows.
ROWS_OF = {"4.6": "A.1", "4.7": "A.2", "4.8": "A.3"}
# Rounding each row and the average to three decimals explains this much.
ROUNDING = 0.001
STATED_GEMLER_SETS = 42
STATED_BCWD_ATTRIBUTES = 32


def oddities() -> list[str]:
    return [*_p_values(), *_averages(), *_row_names(), *_counts()]


def p_value_gap(number: str) -> float:
    """The largest difference between a table's printed p-values and those that its printed rows give."""
    rows, pairs = _rows(ROWS_OF.get(number, number)), printed_p_values("nemenyi", number)
    groups = TEST_GROUPS if number.startswith("4.") else [sorted({*pairs["method_a"], *pairs["method_b"]})]
    tests = [compare_ranks(rows[list(group)]) for group in groups]
    gaps = [
        abs(p - next(t for t in tests if {a, b} <= set(t.ranks.index)).pairwise.loc[a, b])
        for a, b, p in pairs.to_numpy()
    ]
    friedman = printed_p_values("friedman", number).to_numpy()
    return max(gaps + [abs(p - compare_ranks(rows[methods.split()]).friedman_p) for methods, p in friedman])


def _rows(number: str) -> pd.DataFrame:
    return printed_table(number).drop("Average")


def _p_values() -> Iterator[str]:
    gaps = {number: p_value_gap(number) for number in printed_numbers() if len(printed_p_values("nemenyi", number))}
    close = {number: gap for number, gap in gaps.items() if gap <= ROUNDING}
    far = ", ".join(f"{number} by up to {gap:.3f}" for number, gap in gaps.items() if number not in close)
    yield (
        f"The printed rows give the printed p-values of tables {', '.join(close)} within {max(close.values()):.4f}. "
        f"They miss those of {far}. Rounding to three decimals makes ties, which moves p-values."
    )


def _averages() -> Iterator[str]:
    for number in printed_numbers():
        if len(rows := _rows(number)):
            printed, actual = printed_table(number).loc["Average"], rows.mean()
            off = rows.columns[(printed - actual).abs() > ROUNDING]
            if cells := [f"{name} {actual[name]:.3f}, not {printed[name]:.3f}" for name in off]:
                yield f"Table {number}: its rows do not give its averages: {'; '.join(cells)}."


def _row_names() -> Iterator[str]:
    """ADHD is the easier review in most tables, so a table that reverses the two has its rows misnamed."""
    means = pd.DataFrame({number: _rows(number).mean(axis=1) for number in ("4.1", "4.2", "4.3", "4.4", "4.5")})
    easy, hard = means.loc["ADHD"], means.loc["ACEInhibitors"]
    usual = easy > hard
    for number in means.columns[~usual]:
        yield (
            f"Table {number}: rows look misnamed. Over the methods, ADHD averages {easy[number]:.2f} and "
            f"ACEInhibitors {hard[number]:.2f}; in the other text tables they average {easy[usual].mean():.2f} and "
            f"{hard[usual].mean():.2f}."
        )


def _counts() -> Iterator[str]:
    listed, printed = list(map(catalogue.printed_name, catalogue.expand(["gemler"]))), list(_rows("A.1").index)
    yield (
        f"The text speaks of {STATED_GEMLER_SETS} GEMLeR sets, the appendix has {len(printed)} rows, and OpenML lists "
        f"{len(listed)}. Printed, but no GEMLeR name: {', '.join(name for name in printed if name not in listed)}. "
        f"Not printed: {', '.join(name for name in listed if name not in printed)}."
    )
    yield (
        f"Table 5.2 gives BCWD {STATED_BCWD_ATTRIBUTES} attributes. It has {load_breast_cancer().data.shape[1]}, "
        "besides its id and its class."
    )
