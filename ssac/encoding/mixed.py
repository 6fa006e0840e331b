"""Frames that hold free text and vectors beside their measurements and levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator

from ssac.core.containers import as_table, is_polars
from ssac.core.errors import SsacError
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.core.wording import some
from ssac.encoding.frame_kinds import PLAIN, as_mixed_table, frame_kinds, is_strings, text_cells, vector_cells
from ssac.encoding.frames import fit_matrix, new_matrix
from ssac.encoding.ngrams import NgramEncoder, SparseProduct, spelt_words
from ssac.encoding.pretrained import TextModel
from ssac.encoding.sentences import MOST_TOKENS, bounded_vectors, legibility, name_vectors
from ssac.encoding.words import Words


@dataclass
class TextRows:
    """One text of each row, read in up to three ways."""

    cells: pa.ChunkedArray
    counts: Matrix
    ngrams: SparseProduct | None = None
    vectors: np.ndarray | None = None
    legibility: float = 0
    """How well the pretrained model can read the fitted texts, from 0 to 1."""


@dataclass
class MixedRows:
    matrix: Matrix
    """Has a column for each of X's. Those that are not plain hold zeros."""
    n_levels: Ints
    kinds: list[str]
    texts: list[TextRows] = field(default_factory=list)
    vectors: list[Floats] = field(default_factory=list)
    estimated: Bools | None = None
    """The rows whose pretrained vectors were estimated from their words."""


@dataclass
class TextEncoder:
    """Reads some columns of text as one."""

    columns: Ints
    terms: list[str]
    ngrams: NgramEncoder | None = None

    def apply(self, cells: list[pa.ChunkedArray]) -> TextRows:
        words = Words.of(cells, len(cells[0]))
        return TextRows(
            cells[0], words.count(self.terms), self.ngrams.apply(spelt_words(cells[0], words)) if self.ngrams else None
        )


@dataclass
class MixedEncoder:
    kinds: list[str]
    """One of `KINDS` for each column."""
    texts: list[TextEncoder] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)
    """Of each column of vectors."""

    @classmethod
    def fit(
        cls, estimator: BaseEstimator, X: Any, given: Mapping[Any, str], words_alone: bool
    ) -> tuple[Self, MixedRows]:
        """As `fit_matrix`. With `words_alone`, all columns of text are read as one, with no n-grams."""
        table = as_mixed_table(X)
        if is_strings(X):
            given = {0: "text"}
        encoder = cls(frame_kinds(table, given) if isinstance(table, pd.DataFrame) else [])
        if given and not encoder.kinds:
            raise SsacError("kinds names the columns of a frame, but X is an array of numbers.")
        matrix = fit_matrix(estimator, encoder._plain(table))
        n_levels = estimator.columns_.n_levels
        encoder.kinds = encoder.kinds or ["numeric"] * len(n_levels)
        for j in np.flatnonzero(n_levels):
            encoder.kinds[j] = "nominal"
        vectors = [vector_cells(table.iloc[:, j], None) for j in encoder.of_kind("vector")]
        encoder.widths = [column.shape[1] for column in vectors]
        rows, js = MixedRows(matrix, n_levels, encoder.kinds, [], vectors), encoder.of_kind("text")
        for columns in [js] if words_alone and js else [[j] for j in js]:
            cells = [text_cells(table.iloc[:, j]) for j in columns]
            words = Words.of(cells, len(table))
            terms, counts = words.common_terms()
            words = words if words_alone else spelt_words(cells[0], words)
            ngrams = None if words_alone else NgramEncoder.fit(words)
            encoder.texts.append(TextEncoder(np.array(columns), terms, ngrams))
            rows.texts.append(TextRows(cells[0], counts, ngrams.apply(words) if ngrams else None))
        return encoder, rows

    def of_kind(self, kind: str) -> list[int]:
        return self._positions.get(kind, [])

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """Kept, since a pass over many columns takes longer than the prediction of one row."""
        positions: dict[str, list[int]] = {}
        for j, kind in enumerate(self.kinds):
            positions.setdefault(kind, []).append(j)
        return positions

    def select(self, X: Any, names: pd.Index | None, ignore_others: bool) -> Any:
        """`X` with the columns of `fit`. Those that were never used may be absent, and a sole one may come bare."""
        if names is None:
            return X
        used = sorted(chain.from_iterable(map(self.of_kind, (*PLAIN, "text", "vector"))))
        if len(used) == len(names) and not ignore_others and len(used) > 1:
            return X
        kinds = [self.kinds[j] for j in used]
        if (kinds == ["text"] and is_strings(X)) or (kinds == ["vector"] and _is_matrix(X)):
            return pd.DataFrame({names[used[0]]: pd.Series(list(X), dtype=object)}).reindex(columns=names)
        if "text" in kinds and is_strings(X):
            raise SsacError(
                f"X holds only texts, but the model reads {some(list(map(str, names[used])))}. Give a frame."
            )
        if not (isinstance(X, pd.DataFrame) or is_polars(X)) or names.inferred_type != "string":
            return X
        frame = as_table(X) if is_polars(X) else X
        if frame.columns.equals(names):
            return X
        if not ignore_others:
            lacks_only_unused = frame.columns.equals(names[names.isin(frame.columns) | names.isin(names[used])])
            return frame.reindex(columns=names) if lacks_only_unused else X
        if absent := names[used].difference(frame.columns, sort=False).tolist():
            raise SsacError(
                f"X lacks columns that the model reads: {some(absent)}. Name them alike, or add them as gaps."
            )
        frame = frame.loc[:, frame.columns.isin(names[used])]
        if frame.columns.has_duplicates:
            raise SsacError(f"Two columns of X are named {frame.columns[frame.columns.duplicated()][0]!r}. Keep one.")
        return frame.reindex(columns=names)

    def check(self, estimator: BaseEstimator, X: Any) -> tuple[pd.DataFrame | None, Matrix]:
        """As `new_matrix`, and also the frame from which `apply` reads text and vectors."""
        if set(self._positions) <= set(PLAIN):
            return None, new_matrix(estimator, X)
        table = pd.DataFrame(as_mixed_table(X, {j for j, kind in enumerate(self.kinds) if kind != "numeric"}))
        if not isinstance(X, pd.DataFrame) and len(self.kinds) == table.shape[1] == 1:
            table.columns = estimator.columns_.names  # One column can't be mistaken for another.
        return table, new_matrix(estimator, self._plain(table))

    def apply(self, table: Any, matrix: Matrix, n_levels: Ints, model: TextModel | None) -> MixedRows:
        texts = [text.apply([text_cells(table.iloc[:, j]) for j in text.columns]) for text in self.texts]
        for text in texts:
            text.vectors = model.encode(text.cells.to_pylist()) if model else None
        widths = zip(self.of_kind("vector"), self.widths, strict=True)
        return MixedRows(matrix, n_levels, self.kinds, texts, [vector_cells(table.iloc[:, j], n) for j, n in widths])

    def blank_row(self, n_levels: Ints) -> MixedRows:
        texts = [text.apply([pa.chunked_array([[""]])]) for text in self.texts]
        return MixedRows(
            np.zeros((1, len(self.kinds))), n_levels, self.kinds, texts, [np.zeros((1, n)) for n in self.widths]
        )

    def read_names(self, names: Sequence[str], model: TextModel | None) -> list[TextRows]:
        """The names or descriptions of classes, as each text would read them."""
        vectors = name_vectors(model, names) if model else None
        return [replace(text.apply([pa.chunked_array([names], pa.string())]), vectors=vectors) for text in self.texts]

    def _plain(self, table: Any) -> Any:
        """Zeros stand in for the other columns, so that each column keeps its position."""
        others = [j for j, kind in enumerate(self.kinds) if kind not in PLAIN]
        if not others or table.shape[1] != len(self.kinds):
            return table
        is_sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in table.dtypes)
        table, zeros = table.copy(deep=False), np.zeros(len(table))
        for j in others:
            table.isetitem(j, pd.arrays.SparseArray(zeros, fill_value=0) if is_sparse else zeros)
        return table


def _is_matrix(X: Any) -> bool:
    """Whether `X` is an array or list of rows of numbers."""
    return (
        isinstance(X, np.ndarray | list) and len(X) > 0 and np.ndim(X[0]) == 1 and np.asarray(X[0]).dtype.kind in "fiu"
    )


def add_vectors(rows: MixedRows, model: TextModel, needed: Bools) -> None:
    """Gives each legible text its pretrained vectors, within one budget. The `needed` rows are always encoded."""
    rows.estimated, budget = np.zeros(len(needed), bool), MOST_TOKENS // len(rows.texts)
    for text in rows.texts:
        cells = text.cells.to_pylist()
        text.legibility = legibility(model, cells)
        if text.legibility:
            text.vectors, encoded = bounded_vectors(model, cells, text.counts, needed, budget)
            rows.estimated |= ~encoded
