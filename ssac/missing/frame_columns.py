"""Which of a frame's columns an imputer works on. The others pass through as they are."""

from typing import Any

import numpy as np
import pandas as pd

from ssac.core.containers import as_table, is_frame
from ssac.core.errors import SsacError
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Ints
from ssac.core.wording import some

_UNFILLABLE = ("text", "date", "identifier")


@warning_filters_lock()
def unfillable_columns(X: Any) -> Ints:
    """Those of free text, dates or identifiers, as the command judges them. Numbers and categories always count."""
    if not is_frame(X):
        return np.empty(0, np.intp)
    frame = as_table(X)
    types = frame.dtypes.tolist()
    passed = [j for j, dtype in enumerate(types) if dtype.kind == "M"]
    words = [j for j, dtype in enumerate(types) if dtype.kind in "OUS" and not isinstance(dtype, pd.CategoricalDtype)]
    if words:
        from ssac.encoding.frame_kinds import frame_kinds  # It loads the readers of files.

        passed += [
            j for j, kind in zip(words, frame_kinds(frame.iloc[:, words], {}), strict=True) if kind in _UNFILLABLE
        ]
    return np.array(sorted(passed), np.intp)


def blanked(X: Any, columns: Ints) -> Any:
    """`X` with nothing but gaps in these columns."""
    if not len(columns) or not isinstance(table := as_table(X), pd.DataFrame) or columns[-1] >= table.shape[1]:
        return X
    with warning_filters_lock():
        table = table.copy(deep=False)
        for j in columns.tolist():
            table.isetitem(j, np.full(len(table), np.nan))
    return table


@warning_filters_lock()
def by_names(table: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """The columns of these names, in their order. One that `table` lacks is all gaps."""
    own = table.loc[:, table.columns.isin(names)]
    if not own.columns.is_unique:
        raise SsacError(f"Two columns of X are named {own.columns[own.columns.duplicated()][0]!r}. Rename one.")
    if 2 * own.shape[1] < len(names):
        absent = some([repr(name) for name in names if name not in own.columns], 5)
        raise SsacError(f"X has only {own.shape[1]} of the model's {len(names)} columns. It lacks {absent}.")
    return own.reindex(columns=names)


@warning_filters_lock()
def with_named(table: pd.DataFrame, filled: pd.DataFrame) -> pd.DataFrame:
    """`table`, whose columns with gaps give way to those of the same name in `filled`."""
    result = table.copy()
    for j in np.flatnonzero(table.columns.isin(filled.columns) & table.isna().any().to_numpy()).tolist():
        result.isetitem(j, filled[table.columns[j]].array)
    return result
