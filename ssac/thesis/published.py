"""The figures printed in the thesis."""

import pandas as pd

from ssac.core.files import bundled
from ssac.reports.result import Reference


def printed_numbers() -> list[str]:
    """The numbers of the tables on record, such as "4.2"."""
    numbers = [path.stem.removeprefix("table-") for path in (bundled("data") / "published").glob("table-*")]
    return sorted(numbers, key=lambda number: (number[0], int(number[2:])))


def printed_table(number: str) -> pd.DataFrame:
    """Data sets by methods. The last row is the printed Average."""
    return pd.read_csv(bundled("data") / "published" / f"table-{number}.csv", index_col="dataset")


def printed_p_values(test: str, number: str) -> pd.DataFrame:
    """A table's "nemenyi" rows (method_a, method_b, p) or "friedman" rows (methods, p)."""
    rows = pd.read_csv(bundled("data") / "published" / f"{test}.csv", dtype={"table": str})
    return rows[rows["table"] == number].drop(columns="table")


def reference(number: str) -> Reference:
    """A table with its p-values, for a report."""
    table, tests = printed_table(number), (printed_p_values(test, number) for test in ("friedman", "nemenyi"))
    return Reference(f"table {number}", "the thesis", table.drop("Average"), table.loc["Average"], *tests)
