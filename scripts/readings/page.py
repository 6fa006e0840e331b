"""Fills the page of explanations with figures from the tables of readings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from jinja2 import StrictUndefined, Template

from ssac.reports.grid import Grid


def page(folder: Path) -> str:
    text = Path(__file__).with_name("page.md").read_text(encoding="utf-8")
    template = Template(text, undefined=StrictUndefined, keep_trailing_newline=True)
    return template.render(read=partial(read, folder), show=show)


def read(folder: Path, name: str, **where: str) -> pd.DataFrame:
    """The rows of a table that have these values, by reading."""
    table = pd.read_csv(folder / f"{name}.csv", dtype={"table": str})
    for column, value in where.items():
        table = table[table[column] == value]
    return table.set_index("reading") if "reading" in table else table.set_index("dataset")


def show(table: pd.DataFrame, columns: str, rows: Sequence[str] | None = None, digits: int = 3) -> str:
    """Markdown. `columns` has commas between its names."""
    table = (table if rows is None else table.loc[list(rows)])[columns.split(", ")].reset_index()
    cells = [
        ["" if pd.isna(c) else f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in row]
        for row in table.to_numpy(object)
    ]
    return Grid("", list(table.columns), cells, labels=1 + ("standing" in table)).markdown().rstrip()
