"""Judges a frame's columns by the rules that judge a file's, so that the library and the commands agree."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.containers import as_table
from ssac.core.errors import SsacError, did_you_mean
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Floats
from ssac.datasets.tables import KINDS, Table
from ssac.datasets.tables.guesses.kinds import guess_kinds, has_telling_name

PLAIN = ("numeric", "nominal")
_FIRST_ROWS = 40


def is_strings(X: Any) -> bool:
    """Whether `X` is a list or series of texts, rather than a table."""
    is_flat = isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1
    return is_flat and any(isinstance(cell, str) for cell in X)


@warning_filters_lock()
def as_mixed_table(X: Any, words: Container[int] | None = None) -> Any:
    """`as_table`, which also takes a list or series of texts, as a frame of one column."""
    return pd.DataFrame({0: pd.Series(list(X), dtype=object)}) if is_strings(X) else as_table(X, words)


@warning_filters_lock()
def frame_kinds(frame: pd.DataFrame, given: Mapping[Any, str]) -> list[str]:
    """One of `KINDS` for each column. "numeric" stands for both plain kinds, which a column's type tells apart."""
    for name, kind in given.items():
        if name not in frame.columns:
            raise SsacError(f"kinds: X has no column {name!r}. {did_you_mean(str(name), map(str, frame.columns))}")
        if kind not in KINDS:
            raise SsacError(f"kinds: {kind!r} is not a kind of column. {did_you_mean(str(kind), KINDS)}")
    kinds = [given.get(name) for name in frame.columns.tolist()]
    types = frame.dtypes.tolist()
    unknown = [j for j, kind in enumerate(kinds) if not kind and types[j].kind in "OUSiu"]
    whole = [j for j in unknown if isinstance(types[j], np.dtype) and types[j].kind in "iu"]
    others = [j for j in unknown if types[j].kind in "OUS" and not isinstance(types[j], pd.CategoricalDtype)]
    for j in [*others, *_may_be_serial(frame, whole)]:
        kinds[j] = _guess(frame.iloc[:, j])
    return [kind or "numeric" for kind in kinds]


def _may_be_serial(frame: pd.DataFrame, js: list[int]) -> list[int]:
    """Most columns of whole numbers are ruled out by their first rows, all at once."""
    first = np.sort(frame.iloc[:_FIRST_ROWS, js].to_numpy(float), axis=0)
    if not first.size:
        return []
    all_differ, lie_close = (first[1:] > first[:-1]).all(axis=0), np.ptp(first, axis=0) < 10 * len(frame)
    return [js[k] for k in np.flatnonzero(all_differ) if lie_close[k] or has_telling_name(str(frame.columns[js[k]]))]


def _guess(column: pd.Series) -> str | None:
    """None for a plain column, and for one of mixed or odd objects, which the plain encoder takes or refuses."""
    try:
        table = _table_of(column)
    except pa.ArrowException:
        return None
    kind, cells = guess_kinds(table, {})[0].name, table.columns[0]
    is_judged = kind == "vector" or (kind not in PLAIN and (cells.is_text or cells.is_number))
    return kind if is_judged else None


def _table_of(column: pd.Series) -> Table:
    return Table.of({str(column.name): column})


@warning_filters_lock()
def text_cells(column: pd.Series) -> pa.ChunkedArray:
    """As the commands read a file's text: without outer spaces, and empty at a gap."""
    cells = pa.chunked_array([pa.array(column.astype("string"), pa.string(), from_pandas=True)])
    return pc.utf8_trim_whitespace(cells.fill_null(""))


@warning_filters_lock()
def vector_cells(column: pd.Series, width: int | None) -> Floats:
    """Rows by `width`, if that is known, with NaN for a gap."""
    if width and column.isna().all():
        return np.full((len(column), width), np.nan)
    try:
        vectors = _table_of(column).vectors(0)
    except pa.ArrowException:
        raise SsacError(f"Column {column.name!r} must hold a list of numbers, or a gap, in each cell.") from None
    if width and vectors.shape[1] != width:
        raise SsacError(
            f"Column {column.name!r} holds vectors of {vectors.shape[1]} numbers, but held {width} in fit. "
            "Make them with the same model."
        )
    return vectors
