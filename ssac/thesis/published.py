"""The figures printed in the thesis."""

import pandas as pd

from ssac.core.files import bundled
from ssac.reports.result import Reference, Result

THESIS = "the thesis"
# Tables 4.6 to 4.8 print only the averages of the appendix's rows.
ROWS_OF = {"4.6": "A.1", "4.7": "A.2", "4.8": "A.3"}


def printed_numbers() -> list[str]:
    """The numbers of the tables on record, such as "4.2"."""
    numbers = [path.stem.removeprefix("table-") for path in (bundled("data") / "published").glob("table-*")]
    return sorted(numbers, key=lambda number: (number[0], int(number[2:])))


def printed_table(number: str) -> pd.DataFrame:
    """Data sets by methods. The last row is the printed Average."""
    return pd.read_csv(bundled("data") / "published" / f"table-{number}.csv", index_col="dataset")


def printed_rows(number: str) -> pd.DataFrame:
    """The rows behind a table's average, wherever they are printed."""
    return printed_table(ROWS_OF.get(number, number)).drop("Average")


def printed_p_values(test: str, number: str) -> pd.DataFrame:
    """A table's "nemenyi" rows (method_a, method_b, p) or "friedman" rows (methods, p)."""
    rows = pd.read_csv(bundled("data") / "published" / f"{test}.csv", dtype={"table": str})
    return rows[rows["table"] == number].drop(columns="table")


def reference(number: str) -> Reference:
    """A table with its p-values, for a report."""
    table, tests = printed_table(number), (printed_p_values(test, number) for test in ("friedman", "nemenyi"))
    return Reference(f"table {number}", THESIS, table.drop("Average"), table.loc["Average"], *tests)


def number_of(result: Result) -> str | None:
    """The number of the printed table that a result stands beside."""
    return result.reference.name.removeprefix("table ") if result.reference else None
