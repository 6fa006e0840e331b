"""Reads a table of scores that came from anywhere."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.columns import dense
from ssac.core.errors import SsacError
from ssac.datasets.tables import Table, read_table

MAX_METHODS = 200
_SUMMARIES = ("average", "mean", "avg")


def read_scores(path: Path, **reading: Any) -> pd.DataFrame:
    """Data sets by methods, from a table of that shape or one with a row for each fit. No Average row."""
    table = read_table(path, **reading)
    names = [name.casefold() for name in table.names]
    scores = _from_fits(table, names) if {"dataset", "method"} <= set(names) else _from_rows(table, names)
    if scores.shape[1] > MAX_METHODS:
        raise SsacError(f"{path} has {scores.shape[1]:,} methods, and at most {MAX_METHODS} can be compared.")
    return scores[~scores.index.str.casefold().isin(_SUMMARIES)]


def _from_rows(table: Table, names: list[str]) -> pd.DataFrame:
    """The data sets are named under `dataset`, or else in the first column, unless that too holds scores."""
    if {"metric", "dataset"} <= set(names):
        raise SsacError(f"{table.path} holds several tables, one under the other. Compare one at a time.")
    label = names.index("dataset") if "dataset" in names else 0
    _, values, unread = next(table.parsed([label]))
    is_named = "dataset" in names or unread.any() or not (values % 1 > 0).any()
    rows = table.text(label) if is_named else [f"row {number}" for number in table.row_numbers]
    columns = [j for j in range(len(names)) if j != label or not is_named]
    index = pd.Index(rows, dtype=object)
    if (twins := index[index.duplicated() & (index != "")]).size:
        raise SsacError(f"{table.path}: {twins[0]!r} has several rows, and the tests need one. Average them first.")
    return pd.DataFrame(dense(table.numbers(columns)), index, [table.names[j] for j in columns])


def _from_fits(table: Table, names: list[str]) -> pd.DataFrame:
    """The last column is the score. Repeats and folds are averaged; settings must not be."""
    *others, score = range(len(names))
    for j in others:
        if names[j] not in ("dataset", "method", "repeat", "fold", "seed", "run") and len(set(table.text(j))) > 1:
            raise SsacError(
                f"{table.path}: column {table.names[j]!r} varies, so these are several comparisons. "
                "Keep one setting and one score, or compare a result's table.csv."
            )
    datasets, methods = (table.text(names.index(name)) for name in ("dataset", "method"))
    cells = pd.Series(dense(table.numbers([score]))[:, 0]).groupby([datasets, methods], sort=False)
    means = cells.mean().where(cells.count() == cells.size(), np.nan).round(10)
    return means.unstack().reindex(index=pd.unique(datasets), columns=pd.unique(methods))
