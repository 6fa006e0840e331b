"""Sets the tables that readings give beside the printed one."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

# How a reading stands to the thesis's text.
OURS = "ours"
OPEN = "allowed"
LEAK = "leaks"
AGAINST = "against the text"


class Reading(NamedTuple):
    name: str
    standing: str


PRINTED = Reading("Printed", "")


def beside_print(number: str, printed: pd.DataFrame, tables: Mapping[Reading, pd.DataFrame]) -> pd.DataFrame:
    """A row for each table of data sets by methods: each method's mean, and the mean absolute difference from print.

    `distance` is over the cells of `printed`, and `distance <method>` over one of its columns.
    """
    rows = []
    for reading, table in {PRINTED: printed, **tables}.items():
        table = table.loc[printed.index, printed.columns]
        apart = (table - printed).abs().mean(skipna=False)
        keys = {"table": number, "reading": reading.name, "standing": reading.standing}
        rows.append(keys | dict(table.mean()) | {"distance": apart.mean()} | dict(apart.add_prefix("distance ")))
    return pd.DataFrame(rows)


def by_data_set(number: str, printed: pd.DataFrame, tables: Mapping[Reading, pd.DataFrame]) -> pd.DataFrame:
    """The cells behind `beside_print`."""
    cells = {
        (number, key.name): table.loc[printed.index, printed.columns]
        for key, table in {PRINTED: printed, **tables}.items()
    }
    return pd.concat(cells, names=["table", "reading", "dataset"]).reset_index()
