"""C4.5 beside scikit-learn's entropy tree."""

from functools import partial

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.tree import DecisionTreeClassifier

from scripts.bench.harness import Job, Race
from ssac.classifiers.c45 import C45


def _table(n_rows: int, n_columns: int, kind: str, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % n_classes
    signal = rng.normal(scale=0.4, size=(n_classes, n_columns))[y]
    X = signal + rng.normal(size=signal.shape)
    if kind == "reals with gaps":
        X[rng.random(X.shape) < 0.1] = np.nan
    if kind.startswith("reals"):
        return X, y
    counts = rng.poisson(np.exp(X + signal - (6 if kind == "sparse words" else 2))).astype(float)
    if kind == "counts":
        return counts, y
    weighted = TfidfTransformer().fit_transform(counts)
    return (weighted if kind == "sparse words" else weighted.toarray()), y


def _trees() -> dict:
    return {
        "ssac": C45(),
        "DecisionTreeClassifier": DecisionTreeClassifier(criterion="entropy", random_state=0),
    }


def _fit(*shape) -> dict[str, Job]:
    X, y = _table(*shape)
    return {name: partial(tree.fit, X, y) for name, tree in _trees().items()}


def _predict(n_rows: int) -> dict[str, Job]:
    X, y = _table(2000 + n_rows, 50, "counts", 2)
    return {name: partial(t.fit(X[:2000], y[:2000]).predict_proba, X[2000:]) for name, t in _trees().items()}


def races() -> list[Race]:
    shapes = [(n_rows, 50, kind, 2) for n_rows in (5, 200, 2000) for kind in ("counts", "TF-IDF")]
    shapes += [(2000, 50, "reals", 10), (2000, 50, "reals with gaps", 2), (2000, 5000, "sparse words", 2)]
    shapes += [(100_000, 50, "counts", 2), (100_000, 50, "reals", 2)]
    label = "{:,} x {:,} {}, {} classes".format
    fits = [Race("C45.fit", label(*s), partial(_fit, *s), target=1 if s[0] > 2000 else 2) for s in shapes]
    return fits + [Race("C45.predict_proba", f"{n:,} x 50 counts", partial(_predict, n)) for n in (1, 100_000)]
