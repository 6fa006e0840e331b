"""FewLabelClassifier"""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from scripts.bench.harness import Growth, Job, Race
from ssac import FewLabelClassifier

Table = tuple[Any, np.ndarray]
# LabelSpreading's search for neighbours is quadratic, and far the slower peer before this many rows.
MOST_SPREAD_ROWS = 10_000


def _three_labels_each(classes: np.ndarray, n_classes: int) -> np.ndarray:
    return np.where(np.arange(len(classes)) < 3 * n_classes, classes, -1)


@cache
def numbers(n_rows: int, n_columns: int, n_classes: int = 2) -> Table:
    """Noisy mixtures of ten factors, whose means depend on the class."""
    rng, classes = np.random.default_rng(0), np.arange(n_rows) % n_classes
    factors = rng.normal(size=(n_rows, 10)) + 0.7 * rng.normal(size=(n_classes, 10))[classes]
    X = factors @ rng.normal(size=(10, n_columns)) + 2 * rng.normal(size=(n_rows, n_columns))
    return X, _three_labels_each(classes, n_classes)


@cache
def words(n_rows: int, n_terms: int, n_classes: int = 2) -> Table:
    """100 words a row by Zipf's law, with a tenth of them swapped for the class's own."""
    rng, classes = np.random.default_rng(0), np.arange(n_rows) % n_classes
    drawn = (n_terms ** rng.random((n_rows, 100))).astype(np.int32) - 1
    own = (100 + drawn % 100 * n_classes + classes[:, None]).astype(np.int32)
    drawn = np.where(rng.random(drawn.shape) < 0.1, own, drawn)
    starts = 100 * np.arange(n_rows + 1, dtype=np.int32)
    X = sparse.csr_array((np.ones(drawn.size), drawn.ravel(), starts), (n_rows, n_terms))
    X.sum_duplicates()
    return X, _three_labels_each(classes, n_classes)


def _peers(X: Any) -> dict[str, Pipeline]:
    scaler = partial(TfidfTransformer, sublinear_tf=True) if sparse.issparse(X) else StandardScaler
    tenths = SelfTrainingClassifier(LogisticRegression(), criterion="k_best", k_best=X.shape[0] // 10)
    peers = {"self-training, 10 rounds": make_pipeline(scaler(), tenths)}
    if X.shape[0] <= MOST_SPREAD_ROWS:
        peers["LabelSpreading"] = make_pipeline(scaler(), LabelSpreading(kernel="knn"))
    return peers


def _fit(model: Any, X: Any, y: np.ndarray) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X, y)


def fitting(make: Callable[[], Table]) -> dict[str, Job]:
    X, y = make()
    return {name: partial(_fit, m, X, y) for name, m in {"ssac": FewLabelClassifier(), **_peers(X)}.items()}


def predicting(make: Callable[[], Table], n_rows: int) -> dict[str, Job]:
    X, _ = make()
    return {name: partial(fit().predict, X[:n_rows]) for name, fit in fitting(make).items()}


def races() -> list[Race]:
    inputs = {
        "500 x 20": partial(numbers, 500, 20),
        "100 x 20,000": partial(numbers, 100, 20_000),
        "10,000 x 50": partial(numbers, 10_000, 50),
        "10,000 x 50, 10 classes": partial(numbers, 10_000, 50, 10),
        "100,000 x 50": partial(numbers, 100_000, 50),
        "10,000 x 20,000 sparse": partial(words, 10_000, 20_000),
        "50,000 x 50,000 sparse": partial(words, 50_000, 50_000),
    }
    fits = [Race("FewLabelClassifier.fit", name, partial(fitting, make)) for name, make in inputs.items()]
    return fits + [
        Race("FewLabelClassifier.predict", f"{n:,} of {name}", partial(predicting, inputs[name], n))
        for name in ("10,000 x 50", "10,000 x 20,000 sparse")
        for n in (1, 10_000)
    ]


def growths() -> list[Growth]:
    inputs: dict[str, Callable[[int], Table]] = {
        "rows, to 200,000 x 50": lambda scale: numbers(20_000 * scale, 50),
        "rows, to 50,000 x 50,000 sparse": lambda scale: words(5_000 * scale, 50_000),
        "columns, to 200 x 30,000": lambda scale: numbers(200, 3_000 * scale),
        "columns, to 5,000 x 30,000 sparse": lambda scale: words(5_000, 3_000 * scale),
        "classes, to 50 in 20,000 x 50": lambda scale: numbers(20_000, 50, 5 * scale),
        "classes, to 50 in 10,000 x 20,000 sparse": lambda scale: words(10_000, 20_000, 5 * scale),
    }
    return [
        Growth("FewLabelClassifier.fit", name, lambda scale, make=make: fitting(partial(make, scale))["ssac"])
        for name, make in inputs.items()
    ]
