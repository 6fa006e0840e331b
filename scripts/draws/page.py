"""The page of results/draws."""

import pandas as pd

from scripts.draws import design

_TITLES = {
    "all": "All",
    "use": "Tables that the method was tuned on, and those held out",
    "estimand": "By estimand",
    "gaps": "By kind of gap",
    "table": "By table",
    "cell": "By table and kind of gap",
}
_HEADER = ("", "Samples", "No gaps", "ssac", "Paired samples", "ssac", "mice", "Width", "ssac's error", "mice's error")
_METHOD = f"""# Coverage of pooled intervals

`make draws` writes this page and [coverage.csv](coverage.csv).

A table's complete rows are the population, so its means, shares and slopes are the truth. Each sample is
{design.N_ROWS} rows drawn from it with replacement. A column with gaps loses a fifth of its cells: at random,
depending on another column, or in blocks of related columns (`scripts/gap_tables.py`). ssac and mice each make
{design.N_DRAWS} draws with their defaults, and `ssac.stats.pool` gives 95% intervals. ssac is told to fill every gap.

The estimands are each numeric column's mean, the share of each level that has 5% or more, and the nine slopes of three
linear regressions, with HC3 variances. NHANES is cut to ten columns of its adults, with weight, height and BMI,
and each UCI table to eight. A seed picks those eight and the regressions. The method was settled on
{", ".join(design.TUNED_ON)}; {", ".join(design.HELD_OUT)} were held out from tuning, though
their scores had been seen when faults with outliers and with many levels were fixed.

- **No gaps** is the coverage on the same samples before any cell is hidden. Heavy tails can keep it under 95%.
- mice is slow, so it gets only the first samples: the **paired** ones, on which both have the same gaps. Where mice
  leaves a collinear column unfilled, the estimands that need it are left out for both.
- **Width** is ssac's mean width over mice's. Each interval is first divided by that with no gaps.
- **Error** is the mean distance from the estimate with no gaps, in its standard errors.
- ± is one Monte Carlo standard error, between samples. Beside mice's coverage, it is that of the paired difference.
- A sample of a small table repeats rows, which helps any method that matches donors.
"""


def page(table: pd.DataFrame) -> str:
    parts = [_METHOD]
    for by, rows in table.groupby("by", sort=False):
        lines = [_HEADER, ("---", *["--:"] * (len(_HEADER) - 1)), *map(_cells, rows.itertuples())]
        parts.append(f"## {_TITLES[by]}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join(parts)


def _cells(row) -> tuple[str, ...]:
    return (
        row.group,
        f"{row.samples:,}",
        f"{row.complete_coverage:.1%}",
        f"{row.coverage:.1%} ± {100 * row.coverage_se:.1f}",
        f"{row.paired_samples:,}",
        f"{row.paired_coverage:.1%}",
        f"{row.mice_coverage:.1%} ± {100 * row.difference_se:.1f}",
        f"{row.width_ratio:.3f} ± {row.width_ratio_se:.3f}",
        f"{row.paired_error:.2f}",
        f"{row.mice_error:.2f}",
    )
