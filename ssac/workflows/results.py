"""The columns that `label`, `group` and `predict` add to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ssac.core.labels import PROBABILITY_DECIMALS
from ssac.core.types import Floats, Ints
from ssac.core.wording import some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.results import (
    CARRIED,
    CONFIDENCE,
    GROUP,
    GROUP_CONFIDENCE,
    LABEL_NEXT,
    MARKS,
    PREDICTED,
    SHARE,
    SUFFIX,
    carried_columns,
    earlier_groups,
    earlier_results,
)
from ssac.reports.summary import Summary


def result_columns(classes: Sequence[str], probabilities: Floats, order: Ints | None = None) -> dict[str, Any]:
    """Rows of NaN get no prediction. `order` lists the rows to label next."""
    best = np.where(np.isnan(probabilities).all(axis=1), -1, probabilities.argmax(axis=1) if classes else -1)
    probabilities = probabilities.round(PROBABILITY_DECIMALS)
    columns = {
        PREDICTED: np.array([*classes, ""], object)[best],
        CONFIDENCE: np.fmax.reduce(probabilities, axis=1, initial=np.nan),
        **{SHARE + name: column for name, column in zip(classes, probabilities.T, strict=True)},
    }
    if order is not None:
        columns[LABEL_NEXT] = ranks(order, len(probabilities))
    return columns


def ranks(order: Ints, n_rows: int) -> np.ma.MaskedArray:
    """A column that numbers these rows from 1, and is blank in the others."""
    column = np.ma.masked_all(n_rows, np.int64)
    column[order] = np.arange(len(order)) + 1
    return column


def with_results(table: Table, classes: Sequence[str], results: Mapping[str, Any], summary: Summary) -> Table:
    """Earlier results go. A user's own column that has the name of a result stays: one of the two gets a suffix."""
    carried = carried_columns(table)
    if earlier := [j for j in earlier_results(table, classes) if j not in carried.values()]:
        taken = f"{some([table.names[j] for j in earlier])} are from an earlier run, and are replaced"
        summary.guesses.append(Guess(taken, "rename a column to keep it"))
    table = table.without([*earlier, *(j for name, j in carried.items() if name in results)])
    results = beside_own_columns(table, results)
    columns, wanted = list(table.columns), set(map(str.casefold, results))
    in_use = set(map(str.casefold, table.names))
    for j in (j for j, name in enumerate(table.given_names) if name.casefold() in wanted):
        names = (f"{table.given_names[j]} (input{f' {n}' if n > 1 else ''})" for n in count(1))
        columns[j] = replace(columns[j], header=next(name for name in names if name.casefold() not in in_use))
        in_use.add(columns[j].header.casefold())
        summary.findings.append(f"Your column {table.names[j]!r} is kept as {columns[j].header!r}.")
    return replace(table, columns=columns).with_columns(results)


def with_groups(table: Table, groups: Any, confidence: Floats | None, marks: Mapping[str, Any]) -> Table:
    """Earlier groups give way. A user's own column stays as it is, and a result of its name gets a suffix."""
    table = table.without(earlier_groups(table))
    others = {**({} if confidence is None else {GROUP_CONFIDENCE: confidence.round(PROBABILITY_DECIMALS)}), **marks}
    own = set(map(str.casefold, table.given_names))
    named = {
        next(free for n in count() if (free := name + SUFFIX * n) not in own): cells for name, cells in others.items()
    }
    return table.with_columns({GROUP: groups} | named)


def beside_own_columns(table: Table, results: Mapping[str, Any]) -> dict[str, Any]:
    """The results, with a suffix to each everyday name that a column of the table has too."""
    own = set(map(str.casefold, table.given_names))
    return {name + SUFFIX * (name in (*MARKS, *CARRIED) and name in own): cells for name, cells in results.items()}


def result_rows(table: Table, source: Source, target: str) -> Table:
    """The rows that get the results. Of a transposed file, they are the ids and labels without all the genes."""
    if not source.turned_columns:
        return table
    return table.without(j for j, name in enumerate(table.names) if j and name.casefold() != target.casefold())


def is_apart(table: Table, source: Source) -> bool:
    """Whether the output lacks what is learnt from, and so serves the next run as its file of labels."""
    return bool(source.turned_columns) or table.has_genes or table.dialect.extension == ".npy"
