"""A labelled data set in memory, and its parsed copy on disk."""

import json
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.core.files import atomic_path
from ssac.core.types import Floats, Ints

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows with their classes.

    `X` is a float array, a CSR array, or a frame if a column is nominal. `y` indexes `classes`.
    The first `n_words` columns count words and word pairs, which a protocol weights on its training rows.
    """

    name: str
    X: Any
    y: Ints
    classes: list[str]
    feature_names: list[str]
    checksum: str = ""
    n_words: int = 0
    notes: list[str] = field(default_factory=list)
    """How a user's own file was taken."""
    frame: pd.DataFrame | None = None
    """Where there is free text: the same rows with that text as it was written, not counted."""

    def shuffled(self) -> Self:
        """Rows and columns in a fixed order that says nothing of the classes, as a file's order may."""
        rows = np.random.RandomState(0).permutation(len(self.y))
        keys = [blake2b(name.encode(), digest_size=8).hexdigest() for name in self.feature_names]
        return self._take(rows, np.lexsort((np.array(keys), np.arange(len(keys)) >= self.n_words)))

    def only(self, classes: list[str]) -> Self:
        """The rows of these classes, without the words that none of them holds."""
        codes = np.full(len(self.classes), -1)
        codes[[self.classes.index(name) for name in classes]] = np.arange(len(classes))
        rows = np.flatnonzero(codes[self.y] >= 0)
        columns = np.unique(self.X[rows].indices) if sparse.issparse(self.X) else np.arange(self.X.shape[1])
        return replace(self._take(rows, columns), y=codes[self.y[rows]], classes=classes)

    def _take(self, rows: Ints, columns: Ints) -> Self:
        if isinstance(self.X, pd.DataFrame):
            X = self.X.iloc[rows, columns].reset_index(drop=True)
        elif sparse.issparse(self.X):
            X = self.X[rows][:, columns].sorted_indices()
        else:
            X = self.X[np.ix_(rows, columns)]
        names, n_words = [self.feature_names[j] for j in columns], int(np.count_nonzero(columns < self.n_words))
        frame = None if self.frame is None else self.frame.iloc[rows].reset_index(drop=True)
        return replace(self, X=X, y=self.y[rows], feature_names=names, n_words=n_words, frame=frame)


def from_labels(name: str, X: Any, labels: Any, feature_names: Any = None, n_words: int = 0) -> Dataset:
    """A data set from each row's class name. Unnamed columns are numbered."""
    classes, y = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
    names = [f"V{j + 1}" for j in range(X.shape[1])] if feature_names is None else map(str, feature_names)
    return Dataset(name, X, y, classes.tolist(), list(names), n_words=n_words)


def as_frame(matrix: Floats, names: list[str], levels: dict[str, list[str]]) -> pd.DataFrame:
    """A frame in which the columns that have levels, and hold their codes, are categorical."""
    columns = {
        name: pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), levels[name])
        if name in levels
        else values
        for name, values in zip(names, matrix.T, strict=True)
    }
    return pd.DataFrame(columns)


def save_copy(dataset: Dataset, path: Path, key: str) -> None:
    X, levels = dataset.X, {}
    if isinstance(X, pd.DataFrame):
        levels = {name: X[name].cat.categories.tolist() for name in X.select_dtypes("category")}
        X = X.apply(lambda c: c.cat.codes.where(c.notna()) if c.name in levels else c).to_numpy(float)
    arrays = {"data": X.data, "indices": X.indices, "indptr": X.indptr} if sparse.issparse(X) else {"X": X}
    fields = {name: value for name, value in vars(dataset).items() if name not in ("X", "y", "frame")}
    texts = None if dataset.frame is None else dataset.frame.to_dict("list")
    record = json.dumps({"version": FORMAT_VERSION, "key": key, "levels": levels, "fields": fields, "texts": texts})
    with atomic_path(path) as scratch:
        np.savez(scratch, record=np.frombuffer(record.encode(), np.uint8), y=dataset.y, **arrays)


def load_copy(path: Path, key: str) -> Dataset | None:
    """The copy saved under this key, or None if it is absent, stale or damaged."""
    try:
        with path.open("rb") as file, np.load(file) as saved:
            record = json.loads(saved["record"].tobytes())
            if (record["version"], record["key"]) != (FORMAT_VERSION, key):
                return None
            arrays = dict(saved)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None
    names, X = record["fields"]["feature_names"], arrays.get("X")
    if X is None:
        shape = len(arrays["y"]), len(names)
        X = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=shape)
    elif record["levels"]:
        X = as_frame(X, names, record["levels"])
    frame = pd.DataFrame(record["texts"]) if record["texts"] else None
    return Dataset(X=X, y=arrays["y"], frame=frame, **record["fields"])
