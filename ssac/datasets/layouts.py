"""Turns the files of a catalogue entry into a data set."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ssac.datasets.catalogue import Entry
from ssac.datasets.dataset import Dataset, from_labels


def parse(entry: Entry, paths: list[Path]) -> Dataset:
    return _LAYOUTS[entry.layout](entry, paths).shuffled()


def parse_file(path: Path, target: str | None) -> Dataset:
    entry = Entry(path.name.split(".")[0], "", "", 0, target=target)
    return parse(entry, [path])


def _table(entry: Entry, paths: list[Path]) -> Dataset:
    import gzip

    import arff

    path = paths[0]
    if path.name.endswith(".arff.gz"):
        with gzip.open(path, "rt") as file:
            d = arff.load(file, encode_nominal=True, return_type=arff.COO)
        M = sparse.csr_array((np.array(d["data"][0], float), d["data"][1:]))
        labels = np.array(d["attributes"][-1][1])[M[:, [-1]].toarray().ravel().astype(int)]
        return from_labels(entry.name, M[:, :-1], labels, [a[0] for a in d["attributes"][:-1]])
    if path.suffix == ".arff":
        d = arff.loads(path.read_text())
        frame = pd.DataFrame(d["data"], columns=[a[0] for a in d["attributes"]])
        for name, kind in d["attributes"]:
            frame[name] = pd.Categorical(frame[name], kind) if type(kind) is list else frame[name].astype(float)
    else:
        sep = r"\s+" if ".dat.gz" in path.name else ";" if "biodeg" in path.name else ","
        frame = pd.read_csv(path, sep=sep, header=0 if entry.header else None, na_values="?")
        frame.columns = [c.strip() if entry.header else f"V{c + 1}" for c in frame.columns]
    for name, value in entry.where.items():
        frame = frame[frame[name].astype(str) == value]
    labels = frame.pop(entry.target or frame.columns[-1]).astype(str).replace(entry.merge)
    frame = frame.drop(columns=entry.drop)
    for name in entry.zero_is_gap:
        frame[name] = frame[name].replace(0, np.nan)
    frame = frame.apply(lambda c: c.astype(float if c.dtype.kind in "if" else "category"))
    X = frame if len(frame.select_dtypes("category").columns) else frame.to_numpy(float)
    return from_labels(entry.name, X, labels, frame.columns)


def _review(entry: Entry, paths: list[Path]) -> Dataset:
    """Counts of the words and word pairs that two or more records hold. Stop words count only in pairs."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    frame = pd.read_csv(paths[0], dtype=str, keep_default_na=False)
    fields = [frame[name] for name in ("title", "abstract", "keywords") if name in frame]
    vectorizer = CountVectorizer(ngram_range=(1, 2), min_df=2, dtype=np.float64)
    counts = sparse.csr_array(vectorizer.fit_transform(map(" ".join, zip(*fields, strict=True))))
    terms = vectorizer.get_feature_names_out()
    kept = np.flatnonzero([term not in ENGLISH_STOP_WORDS for term in terms])
    return from_labels(entry.name, counts[:, kept], frame[entry.target], terms[kept], tfidf=True)


def _r_list(entry: Entry, paths: list[Path]) -> Dataset:
    """An R list of `x`, samples by genes, and `y`."""
    import rdata

    study = rdata.read_rda(paths[0], default_encoding="utf8")[entry.name]
    x = study["x"]
    names = x.columns if isinstance(x, pd.DataFrame) else None
    return from_labels(entry.name, np.asarray(x, dtype=float), study["y"], names)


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
