"""Turns the files of a catalogue entry into a data set."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.datasets.catalogue import Entry
from ssac.datasets.dataset import Dataset, from_labels
from ssac.datasets.tables import Table, column_kinds, read_table
from ssac.datasets.tables.streams import inner_name


def parse(entry: Entry, paths: list[Path]) -> Dataset:
    try:
        return _LAYOUTS[entry.layout](entry, paths).shuffled()
    except SsacError:
        raise
    except Exception as error:  # The R and MATLAB readers pass on whatever a damaged file makes them raise.
        raise SsacError(f"{entry.name} can't be read ({type(error).__name__}).") from error


def parse_file(path: Path, target: str | None, **reading: Any) -> Dataset:
    """A user's table: its numeric and nominal columns, or its free text if that says much more."""
    table = read_table(path, **reading)
    j = table.find(target) if target else len(table.columns) - 1
    kinds = column_kinds(table)
    name = inner_name(path).stem
    texts = [k for k, kind in enumerate(kinds) if kind == "text" and k != j]
    n_words = sum(len(cell.split()) for k in texts for cell in table.text(k)) / table.n_rows
    n_attributes = sum(kind in ("numeric", "nominal") for k, kind in enumerate(kinds) if k != j)
    if n_words > 3 * n_attributes:
        return _word_counts(name, table, texts, _labels(table, j)).shuffled()
    return _attributes(name, table, kinds, {j}, _labels(table, j)).shuffled()


def _table(entry: Entry, paths: list[Path]) -> Dataset:
    table = read_table(paths[0], header=entry.header)
    for name, value in entry.where.items():
        table = table.take(np.flatnonzero(table.text(table.find(name)) == value))
    for j in map(table.find, entry.zero_is_gap):
        zeros = np.flatnonzero(table.numbers([j]) == 0)
        table = table.filled({j: (zeros, [""] * len(zeros))})
    target = table.find(entry.target) if entry.target else len(table.columns) - 1
    labels = [entry.merge.get(label, label) for label in _labels(table, target)]
    dropped = {target, *(j for j, name in enumerate(table.names) if name in entry.drop)}
    return _attributes(entry.name, table, column_kinds(table), dropped, labels)


def _review(entry: Entry, paths: list[Path]) -> Dataset:
    table = read_table(paths[0])
    texts = [table.find(name) for name in ("title", "abstract", "keywords") if name in table.names]
    return _word_counts(entry.name, table, texts, _labels(table, table.find(entry.target or "")))


def _labels(table: Table, j: int) -> list[str]:
    codes, levels = table.codes(j)
    if codes.min(initial=0) < 0:
        raise SsacError(
            f"{table.path}: {table.place(int(codes.argmin()), j)} has no class, and an experiment needs "
            "one in every row. Remove such rows, or fill them in with `ssac label`."
        )
    if len(np.unique(codes)) < 2:
        raise SsacError(f"{table.path}: column {table.names[j]!r} holds one class. Name another target.")
    return [levels[code] for code in codes]


def _attributes(name: str, table: Table, kinds: list[str], dropped: set[int], labels: list[str]) -> Dataset:
    used = [j for j, kind in enumerate(kinds) if kind in ("numeric", "nominal") and j not in dropped]
    if not used:
        raise SsacError(f"{table.path}: no column but the target holds numbers, levels or text to learn from.")
    return from_labels(name, table.frame(used, kinds), labels, [table.names[j] for j in used])


def _word_counts(name: str, table: Table, texts: list[int], labels: list[str]) -> Dataset:
    """Counts of the words and word pairs that two or more rows hold. Stop words count only in pairs."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    vectorizer = CountVectorizer(ngram_range=(1, 2), min_df=2, dtype=np.float64)
    documents = map(" ".join, zip(*map(table.text, texts), strict=True))
    try:
        counts = sparse.csr_array(vectorizer.fit_transform(documents))
    except ValueError:
        raise SsacError(f"{table.path}: no two rows share a word, so there is nothing to learn from.") from None
    terms = vectorizer.get_feature_names_out()
    kept = np.flatnonzero([term not in ENGLISH_STOP_WORDS for term in terms])
    return from_labels(name, counts[:, kept], labels, terms[kept], tfidf=True)


def _r_list(entry: Entry, paths: list[Path]) -> Dataset:
    """An R list of `x`, samples by genes, and `y`."""
    import rdata

    study = rdata.read_rda(paths[0], default_encoding="utf8")[entry.name]
    genes = study["x"].to_pandas() if hasattr(study["x"], "to_pandas") else pd.DataFrame(study["x"])
    names = None if isinstance(genes.columns, pd.RangeIndex) else genes.columns
    return from_labels(entry.name, genes.to_numpy(float), study["y"], names)


def _r_matrix(entry: Entry, paths: list[Path]) -> Dataset:
    """R matrices, one under the other, with the class in the first column."""
    import rdata

    matrix = np.vstack([m for path in paths for m in rdata.read_rda(path, default_encoding="utf8").values()])
    return from_labels(entry.name, matrix[:, 1:], matrix[:, 0].astype(int))


def _matlab(entry: Entry, paths: list[Path]) -> Dataset:
    from scipy.io import loadmat

    arrays = loadmat(paths[0])
    return from_labels(entry.name, arrays["X"].astype(float), arrays["Y"].ravel())


def _scikit_learn(entry: Entry, paths: list[Path]) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{entry.name.replace('-', '_')}")()
    return from_labels(entry.name, bunch.data, bunch.target, bunch.feature_names)


_LAYOUTS: dict[str, Callable[[Entry, list[Path]], Dataset]] = {
    "table": _table,
    "review": _review,
    "r-list": _r_list,
    "r-matrix": _r_matrix,
    "matlab": _matlab,
    "scikit-learn": _scikit_learn,
}
