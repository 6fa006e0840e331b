"""The columns that `label` and `predict` add to a table, and how they are known again on a rerun."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ssac.core.types import Floats, Ints
from ssac.datasets.tables import Table
from ssac.datasets.tables.table import level_key
from ssac.workflows.source import Source

NAMES = ("predicted", "confidence", "label_next")
_KEPT = " (input)"
_DECIMALS = 6


def named_as_results(table: Table, classes: Sequence[str] = ()) -> list[int]:
    """The columns that bear the names of results. A `p_value` elsewhere in the table is none."""
    names = [name.removesuffix(_KEPT).casefold() for name in table.given_names]
    shares = {j for j, name in enumerate(names) if name.startswith("p_")}
    keys = set(map(level_key, classes))
    own = {j for j, name in enumerate(names) if name in NAMES} | {j for j in shares if level_key(names[j][2:]) in keys}
    if len({names[j] for j in own}) > 1:  # Classes may have been renamed since, so go by position as well.
        for j in [j for j in own if names[j] == "confidence"]:
            own.update(takewhile(shares.__contains__, range(j + 1, len(names))))
    return sorted(own)


def earlier_results(table: Table, classes: Sequence[str] = ()) -> list[int]:
    """The columns that an earlier run wrote. A lone `confidence` is the user's own."""
    found = [j for j in named_as_results(table, classes) if not table.given_names[j].endswith(_KEPT)]
    names = {table.given_names[j].casefold() for j in found}
    return found if "label_next" in names or (len(names) > 1 and names & set(NAMES)) else []


def with_results(table: Table, classes: Sequence[str], probabilities: Floats, order: Ints | None = None) -> Table:
    """Rows of NaN get no prediction. `order` lists the rows to label next."""
    best = np.where(np.isnan(probabilities).all(axis=1), -1, probabilities.argmax(axis=1) if classes else -1)
    probabilities = probabilities.round(_DECIMALS)
    columns = {
        "predicted": np.array([*classes, ""], object)[best],
        "confidence": np.fmax.reduce(probabilities, axis=1, initial=np.nan),
        **{f"p_{name}": column for name, column in zip(classes, probabilities.T, strict=True)},
    }
    if order is not None:
        ranks = np.ma.masked_all(table.n_rows, np.int64)
        ranks[order] = np.arange(len(order)) + 1
        columns["label_next"] = ranks
    return _without_results(table, classes).with_columns(columns)


def _without_results(table: Table, classes: Sequence[str]) -> Table:
    """Earlier results go. A user's own column of such a name stays, under another."""
    if earlier := earlier_results(table, classes):
        return table.without(earlier)
    clashing = [j for j in named_as_results(table, classes) if not table.given_names[j].endswith(_KEPT)]
    columns = [replace(c, header=c.header.strip() + _KEPT) if j in clashing else c for j, c in enumerate(table.columns)]
    return replace(table, columns=columns)


def result_rows(table: Table, source: Source, target: str) -> Table:
    """The rows that get the results. Of a transposed file, they are the ids and labels without all the genes."""
    if not source.turned_columns:
        return table
    return table.without(j for j, name in enumerate(table.names) if j and name.casefold() != target.casefold())
