"""Turns the files of a catalogue entry, or a user's own, into a data set."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.datasets.catalogue import Entry
from ssac.datasets.dataset import Dataset, as_frame, from_labels
from ssac.datasets.source import Source
from ssac.datasets.tables import Table, column_kinds, read_table
from ssac.datasets.tables.streams import inner_name
from ssac.encoding.first_table import read_inputs
from ssac.encoding.frames import Columns
from ssac.encoding.target import read_labels
from ssac.encoding.words import Words, thesis_counts


def parse(entry: Entry, paths: list[Path]) -> Dataset:
    try:
        return _LAYOUTS[entry.layout](entry, paths).shuffled()
    except SsacError:
        raise
    except Exception as error:  # The R and MATLAB readers pass on whatever a damaged file makes them raise.
        raise SsacError(f"{entry.name} can't be read ({type(error).__name__}).") from error


def parse_file(source: Source, target: str | None) -> Dataset:
    """A user's table, with the columns that `ssac label` would learn from, encoded as it encodes them."""
    labels = read_labels(source, target, may_add=False)
    inputs = read_inputs(labels.table, source, {labels.column: "the target"}, classes=labels.classes)
    schema, X = inputs.schema, inputs.X
    if isinstance(X, pd.DataFrame):
        X = as_frame(Columns.of(X, X.shape[1]).encode(X), schema.attributes, schema.nominal)
    classes = _labels(labels.table, labels.column, labels.codes, labels.classes)
    dataset = from_labels(inner_name(source.path).stem, X, classes, schema.attributes, len(schema.terms))
    lines, guesses = inputs.roles.account()
    frame = None
    if inputs.roles.of_kind("text", "vector"):
        frame = read_inputs(
            labels.table, source, {labels.column: "the target"}, classes=labels.classes, as_frame=True
        ).X
    return replace(dataset, notes=[*lines, *map(str, guesses)], frame=frame).shuffled()


def _table(entry: Entry, paths: list[Path]) -> Dataset:
    table = read_table(paths[0], header=entry.header)
    for name, value in entry.where.items():
        table = table.take(np.flatnonzero(table.text(table.find(name)) == value))
    for j in map(table.find, entry.zero_is_gap):
        zeros = np.flatnonzero(table.numbers([j]) == 0)
        table = table.filled({j: (zeros, [""] * len(zeros))})
    target = table.find(entry.target) if entry.target else len(table.columns) - 1
    labels = [entry.merge.get(label, label) for label in _labels(table, target, *table.codes(target))]
    kinds = column_kinds(table)
    used = [j for j, name in enumerate(table.names) if j != target and name not in entry.drop]
    used = [j for j in used if kinds[j] in ("numeric", "nominal")]
    return from_labels(entry.name, table.frame(used, kinds), labels, [table.names[j] for j in used])


def _review(entry: Entry, paths: list[Path]) -> Dataset:
    table = read_table(paths[0])
    texts = [table.text(table.find(name)) for name in ("title", "abstract", "keywords") if name in table.names]
    terms, counts = thesis_counts(map(" ".join, zip(*texts, strict=True)))
    j = table.find(entry.target or "")
    return from_labels(entry.name, counts, _labels(table, j, *table.codes(j)), terms, len(terms))


def _text(entry: Entry, paths: list[Path]) -> Dataset:
    """A table of `text` and `label`."""
    table = read_table(paths[0])
    texts, j = table.trimmed(table.find("text")), table.find("label")
    terms, counts = Words.of([texts], table.n_rows).common_terms()
    dataset = from_labels(entry.name, counts, _labels(table, j, *table.codes(j)), terms, len(terms))
    return replace(dataset, frame=pd.DataFrame({"text": texts.to_pylist()}))


def _labels(table: Table, j: int, codes: Ints, levels: list[str]) -> list[str]:
    if codes.min(initial=0) < 0:
        raise SsacError(
            f"{table.path}: {table.place(int(codes.argmin()), j)} has no class, and an experiment needs "
            "one in every row. Remove such rows, or fill them in with `ssac label`."
        )
    if len(np.unique(codes)) < 2:
        raise SsacError(f"{table.path}: column {table.names[j]!r} holds one class. Name another target.")
    return [levels[code] for code in codes]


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
    "text": _text,
    "r-list": _r_list,
    "r-matrix": _r_matrix,
    "matlab": _matlab,
    "scikit-learn": _scikit_learn,
}
